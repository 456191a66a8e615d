import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import plainscore as ps
from plainscore.publish import notebooks
from plainscore.publish.contents import MarkupError
from plainscore.publish.notebooks import write_notebooks


@pytest.fixture(autouse=True)
def chapter(tmp_path, monkeypatch):
    """The only chapter of a small book, which stands in for the real one."""
    book = shutil.copytree(Path(__file__).parents[1] / "book/sample", tmp_path / "source") / "book"
    numbers = {"sample": {"third": "0.333", "people": "*1,200"}}
    monkeypatch.setattr(notebooks, "BOOK", book)
    monkeypatch.setattr(notebooks, "recorded_numbers", lambda: numbers)
    return book / "judging/sample.md"


def sources(folder, solutions=False):
    path, _ = write_notebooks(folder, solutions).written
    return [cell.source for cell in nbformat.read(path, as_version=4).cells]


def test_markup_becomes_plain_markdown(tmp_path):
    cells = sources(tmp_path)
    assert cells[0].startswith("# 1. Straight lines\n")
    assert cells[0].endswith(
        "> **In this chapter**\n>\n> **You need** *Terms and works* and $y = ax$."
    )
    assert cells[2] == (
        "The *slopes* average 0.333 among \\*1,200 people (First and van Second, 2002; Onlý, 2001)."
        "\nSee First et al. (2003), *Terms and works* and the figure."
    )
    assert cells[4] == "**Figure 1.1.** A *line*."
    assert cells[-3] == (
        "### Exercise 1.2: Reasons\n\nWhy does this agree with Exercise 1.1?\n\n"
        "```python\n21 + 21\n```"
    )
    assert cells[-2].endswith("- **slope.** The rise of a *line* in one step.")
    assert cells[-1].endswith("- A. Onlý. A made-up book. Nobody, 2001.")


@pytest.mark.parametrize("solutions", [False, True])
def test_solutions_come_only_when_asked_for(tmp_path, solutions):
    text = "\n".join(sources(tmp_path, solutions))
    assert "twice = ..." in text and "quote(" not in text
    for part in ("Solution to exercise 1.1", "2 * 21", "Doubling is adding", "adding is doubling"):
        assert (part in text) == solutions
    assert ("is followed by its solution" in text) != solutions


def test_a_students_edits_are_never_overwritten(tmp_path):
    folder = tmp_path / "new/folder"
    path, other = write_notebooks(folder).written
    path.write_text("my work")
    assert write_notebooks(folder) == notebooks.Written(written=(), kept=(path, other), updated=())
    assert write_notebooks(folder, solutions=True).written == (
        folder / "01-sample-solutions.ipynb",
        folder / "02-play-solutions.ipynb",
    )
    assert path.read_text() == "my work"


def test_a_notebook_with_an_earlier_number_is_kept_and_not_written_twice(tmp_path):
    (held := tmp_path / "19-play.ipynb").write_text("my work")
    done = write_notebooks(tmp_path)
    assert done.kept == (held,) and [path.name for path in done.written] == ["01-sample.ipynb"]


def test_numbers_follow_the_table_of_contents(chapter, tmp_path):
    assert "Chapter 2 comes after exercise 1.2." in "".join(sources(tmp_path / "before"))
    toc = chapter.parents[2] / "_toc.yml"
    swapped = {"sample": "play", "play": "sample"}
    toc.write_text(re.sub("sample|play", lambda name: swapped[name[0]], toc.read_text()))
    _, path = write_notebooks(tmp_path / "after").written
    assert path.name == "02-sample.ipynb"
    assert "Chapter 1 comes after exercise 2.2." in path.read_text(encoding="utf-8")


def test_a_file_in_place_of_the_folder_is_a_clear_error(chapter):
    with pytest.raises(ps.InputError, match="Choose another place"):
        write_notebooks(chapter)


@pytest.mark.parametrize(
    ("markup", "message"),
    [
        ("{glue:text}`new`", "no recorded number: new"),
        ("{term}`curve`", "no such term: curve"),
        ("{ref}`far`", "no such label: far"),
        ("{cite:p}`none1999`", "no such work: none1999"),
        ("{number}`ch-far`", "no chapter or exercise has the label ch-far"),
        ("{kbd}`Enter`", "the role {kbd}"),
        ("```{margin}\nAside\n```", "the directive {margin}"),
    ],
)
def test_what_cannot_be_translated_is_an_error(chapter, tmp_path, markup, message):
    with chapter.open("a") as file:
        file.write(f"\n{markup}\n")
    with pytest.raises(MarkupError, match=f"sample.md: .*{message}"):
        write_notebooks(tmp_path / "notebooks")
    assert not (tmp_path / "notebooks").exists()


def test_notebooks_explorers_and_checks_need_nothing_from_the_book_extra():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['sphinx', 'myst_nb', 'bs4', 'docutils']));"
        "from plainscore.publish import notebooks, explorer, exercises"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_outdated_notebook_gets_an_updated_copy_with_the_students_work(tmp_path):
    path, _ = write_notebooks(tmp_path / "course").written
    held = nbformat.read(path, as_version=4)
    held.cells.append(nbformat.v4.new_code_cell("# Mon idée\nbefore_after.loc[[5, 15, 25]]"))
    nbformat.write(held, path)
    before = path.read_bytes()

    (copy,) = write_notebooks(tmp_path / "course").updated
    *same, last = nbformat.read(copy, as_version=4).cells
    assert path.read_bytes() == before and same == held.cells[:-1]
    assert last.source == "# Mon idée\nbefore_after.loc[[4, 10, 16]]"
    copy.write_text("more work")
    assert write_notebooks(tmp_path / "course").updated == () and copy.read_text() == "more work"
