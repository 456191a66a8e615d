import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from plainscore.bundled import BOOK
from plainscore.publish.site.execution import cache_folder

ROOT = BOOK.parent


@pytest.fixture(scope="session")
def build():
    """The build folder of the real book."""
    folder = ROOT / "_build"
    if not cache_folder(folder).exists() or (folder / "unfinished").exists():
        pytest.skip("the book is not built, or is older than the library: run make book")
    return folder


@pytest.fixture(scope="session")
def build_sample():
    """Builds the one-chapter book, with the real configuration, in a given folder."""

    def run(folder, *options):
        if not (folder / "book").exists():
            shutil.copytree(Path(__file__).parent / "sample", folder, dirs_exist_ok=True)
            shutil.copy(ROOT / "_config.yml", folder)
        command = [sys.executable, "-m", "plainscore.publish.site", folder, *options]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    return run


@pytest.fixture(scope="session")
def sample(build_sample, tmp_path_factory):
    """The folder of the one-chapter book, built."""
    folder = tmp_path_factory.mktemp("sample")
    done = build_sample(folder, "--record")
    assert done.returncode == 0, done.stdout
    return folder
