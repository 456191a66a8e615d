"""The chapters as notebooks for students: plain Markdown, and no cell that only the build needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from plainscore.bundled import BOOK
from plainscore.files.drafts import making, writing
from plainscore.files.writing import NEW_FILE
from plainscore.publish.contents import ChapterFile, MarkupError, chapters
from plainscore.publish.notebooks.markup import Translator
from plainscore.publish.notebooks.migration import updated_copy
from plainscore.publish.notebooks.pieces import Chapter, Piece
from plainscore.publish.notebooks.sources import Sources
from plainscore.publish.numbers import recorded_numbers

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_ADVICE = (
    "*Run the cells in order, with Shift+Enter. The numbers in the text are those of the book, "
    "and do not follow your changes to the code.*"
)
_SOLUTIONS = "*In the book, each exercise of this chapter is followed by its solution.*"


@dataclass(frozen=True)
class Written:
    """The files that were ``written``, and those that were ``kept`` because they were there.

    ``updated`` are new copies of those kept notebooks that would no longer run.
    """

    written: tuple[Path, ...]
    kept: tuple[Path, ...]
    updated: tuple[Path, ...]


def write_notebooks(folder: Path, solutions: bool = False) -> Written:
    """Write every chapter into ``folder`` as a notebook. No file is ever overwritten.

    With ``solutions``, each exercise is followed by its solution, and the files' names end in
    ``-solutions``. To get a fresh copy of a notebook, delete or rename the old one.
    """
    folder, sources, numbers = Path(folder), Sources(BOOK), recorded_numbers()
    suffix = "-solutions.ipynb" if solutions else ".ipynb"
    texts, kept = {}, []
    for chapter in chapters(BOOK):
        # A student's copy may bear the number that the chapter had in an earlier release.
        if held := sorted(folder.glob(f"[0-9][0-9]-{chapter.name}{suffix}")):
            kept += held
        else:
            text = notebook(chapter, sources, numbers.get(chapter.name, {}), solutions)
            texts[folder / (chapter.notebook_stem + suffix)] = text
    with writing(folder), making(folder):
        for path, text in texts.items():
            NEW_FILE.write(path, text)
        updated = tuple(filter(None, map(updated_copy, kept)))
    return Written(tuple(texts), tuple(kept), updated)


def notebook(
    file: ChapterFile, sources: Sources, numbers: Mapping[str, str], solutions: bool
) -> str:
    """The text of one chapter's ``.ipynb`` file."""
    chapter = Chapter(file)
    translator = Translator(file.path, sources, chapter.numbered, numbers)
    shown = [
        piece
        for piece in chapter.pieces
        if not piece.tagged("remove-cell") and (solutions or not piece.is_solution)
    ]
    cells: list[nbformat.NotebookNode] = []
    try:
        for (is_code, *_), run in groupby(shown, lambda p: (p.is_code, p.exercise, p.is_solution)):
            if is_code:
                cells += map(_code_cell, run)
            elif text := "\n\n".join(translator.plain(piece.source) for piece in run).strip():
                cells.append(new_markdown_cell(text))
        cells += map(new_markdown_cell, translator.appendices())
    except MarkupError as error:
        raise MarkupError(f"{file.path.name}: {error}") from None

    title, _, opening = cells[0].source.removeprefix("# ").partition("\n")
    lacks_solutions = not solutions and any(piece.is_solution for piece in chapter.pieces)
    advice = f"{_ADVICE} {_SOLUTIONS}" if lacks_solutions else _ADVICE
    cells[0].source = f"# {chapter.number}. {title}\n\n{advice}\n{opening}"
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return str(nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": _KERNEL}))) + "\n"


def _code_cell(piece: Piece) -> nbformat.NotebookNode:
    folded = {"jupyter": {"source_hidden": True}} if piece.tagged("hide-input") else {}
    return new_code_cell(piece.source, metadata=folded)
