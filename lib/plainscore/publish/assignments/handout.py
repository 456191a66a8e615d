"""A student's notebook, made from the page of the book that shows the assignment."""

import re
from functools import cache

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from plainscore.bundled import BOOK
from plainscore.publish.assignments.parts import MODULES
from plainscore.publish.contents import Numbering

CODE = re.compile(r"\bcopy-([IV]+)-[0-9a-f]{12}\b")
WRITING_HEADING = "## Your piece of writing"
PLACEHOLDER = "*Double-click here, and write in place of this line.*"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_RULES = """\
This is the copy of **{who}**. Its data are simulated for you alone, so nobody else's answers fit.

- Keep this notebook in one folder with its data.
- Replace each `...` with your code or with a value. Give counts exactly, names in quotes, and other
  numbers to at least three decimals. Round only at the end.
- Each step earns 2 marks if all its answers are right. `record` shows what will be marked, and does
  not say whether it is right.
- Run all the cells, save, and hand in this `.ipynb` file. You may rename it."""


@cache
def page(part: str) -> str:
    """The assignment's Markdown, from its title on."""
    text = (BOOK / "teaching" / "assignments" / f"{MODULES[part]}.md").read_text(encoding="utf-8")
    return Numbering(BOOK).as_text(text[text.index("# ") :])


def writing_task(part: str) -> str:
    """The last section, with its rubric."""
    return WRITING_HEADING + page(part).partition(WRITING_HEADING)[2]


def handout(part: str, who: str, code: str) -> str:
    """The text of the notebook. The code is in it twice, as some editors drop the metadata."""
    title, _, text = page(part).partition("\n")
    who = re.sub(r"([^\w\s.,'@()-]|_)", r"\\\1", who)
    cells = [new_markdown_cell(f"{title}\n\n{_RULES.format(who=who)}\n\nLeave this in: `{code}`")]
    for place, piece in enumerate(re.split(r"^```(?:python)?\n", text, flags=re.MULTILINE)):
        cells.append((new_code_cell if place % 2 else new_markdown_cell)(piece.strip()))
    cells.append(new_markdown_cell(PLACEHOLDER))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    metadata = {"kernelspec": _KERNEL, "plainscore": code}
    return str(nbformat.writes(new_notebook(cells=cells, metadata=metadata))) + "\n"
