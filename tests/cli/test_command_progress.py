import json
import subprocess
import sys

import pytest

import plainscore as ps

# A command whose counted work lasts for several reports.
SLOW = """
import time
from plainscore.cli import main
from plainscore.cli.running import Outputs
from plainscore.parallel import progress
from plainscore.progress import reporter

class Report:
    is_complete, summaries = True, None

    def to_json(self):
        return '{"done": true}'

@main.command()
def slow():
    outputs = Outputs.checked({"as_json": True}, [])
    for seconds in progress([1.2], "Waiting"):
        time.sleep(seconds)
    outputs.deliver(Report())

reporter.SECONDS_BEFORE_FIRST_REPORT = 0.4
main()
"""


@pytest.mark.parametrize(
    ("words", "errors", "said"),
    [
        (["slow"], subprocess.PIPE, "Waiting...\n"),
        (["--quiet", "slow"], subprocess.PIPE, ""),
        (["slow"], subprocess.STDOUT, ""),
    ],
)
def test_a_log_gets_a_first_line_unless_it_is_quiet_or_holds_the_json(
    words, errors, said, monkeypatch
):
    monkeypatch.delenv("PLAINSCORE_QUIET")
    command = [sys.executable, "-c", SLOW, *words]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=errors, text=True, check=True)
    assert json.loads(done.stdout) == {"done": True}
    assert (done.stderr or "").rpartition("] ")[2] == said


def test_to_apply_a_model_does_not_wait_for_the_libraries_that_fit_it(survey, export, tmp_path):
    ps.ShortScore().fit(survey[["q1", "q2"]], survey["ill"]).save(tmp_path / "m.json")
    words = ["apply", str(tmp_path / "m.json"), str(export), "--out", str(tmp_path / "out.csv")]
    script = (
        "import sys; from plainscore.cli import main;"
        f"main({words!r}, standalone_mode=False); "
        "sys.exit('sklearn' in sys.modules or 'scipy.stats' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
    assert (tmp_path / "out.csv").exists()


def test_a_run_that_draws_nothing_does_not_wait_for_matplotlib():
    script = (
        "import sys; from plainscore.cli import main;"
        "main(['score', '--example', '--resamples=5', '--methods=mle'], standalone_mode=False);"
        "sys.exit('matplotlib' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert "recommended" in done.stdout and done.returncode == 0
