"""From a file to rows of cells. The file's first bytes say what it is, whatever its name."""

import csv
import io
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import clevercsv
import pyreadstat
from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from plainscore.errors import InputError
from plainscore.files.cells import key, spelled, tidy
from plainscore.options import option
from plainscore.wording import counted, listed

MOST_BYTES = 200_000_000
# Titles, the header and question texts are looked for among this many rows.
LEADING_ROWS = 50

# A table has too little text to tell code pages apart: left free, "2 à 4" is read as Russian.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SEPARATORS = ",;\t|"
_ZIP, _OLD_EXCEL, _SPSS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", (b"$FL2", b"$FL3")
# Before version 13, a Stata file began with its format number, its byte order and a 1.
_STATA = (b"<stata_dta>", *(bytes([n, order, 1]) for n in range(104, 116) for order in (1, 2)))


@dataclass
class Grid:
    """The rows that hold anything, by their number in the file.

    ``unit`` is what the user's program calls one of them. SPSS and Stata files come with their
    ``names``, ``questions`` and value ``labels``; in other files the names are among the rows.
    """

    rows: dict[int, Sequence[Any]]
    unit: str
    notes: list[str] = field(default_factory=list)
    names: list[str] | None = None
    questions: dict[str, str] = field(default_factory=dict)
    labels: dict[str, dict[Any, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class RowLimit:
    """The ``most`` people to read. A longer file is refused, unless only its ``head`` is wanted."""

    most: int | None
    head: bool = False

    def check(self, people: int) -> None:
        if self.most and people > self.most and not self.head:
            raise InputError(
                f"The table has more than {self.most:,} rows, the limit. Draw a random sample."
            )


def read_grid(
    path: Path, sheet: str | None, encoding: str | None, separator: str | None, limit: RowLimit
) -> Grid:
    """Read a text file, a workbook, or an SPSS or Stata file."""
    try:
        _require_small(path, path.stat().st_size, "is")
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {str(path)!r}: {error.strerror}. Check the path.") from error
    _require_small(path, len(data), "is")
    if data.startswith((_ZIP, _OLD_EXCEL)):
        return _workbook(path, data, sheet, limit)
    if sheet is not None:
        raise InputError(f"{path.name!r} is not a workbook. Leave out {option('sheet')}.")
    if data.startswith(_SPSS):
        return _labelled(path, data, pyreadstat.read_sav, encoding, limit)
    if data.startswith(_STATA):
        return _labelled(path, data, pyreadstat.read_dta, encoding, limit)
    return _text(path, data, encoding, separator, limit)


def _require_small(path: Path, size: int, verb: str) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{path.name!r} {verb} over the limit of {MOST_BYTES // 10**6} MB. "
            "Export only the columns that you need."
        )


def _filled(rows: Iterable[tuple[int, Sequence[Any]]], limit: RowLimit) -> dict[int, Sequence[Any]]:
    filled = ((at, row) for at, row in rows if any(tidy(cell) != "" for cell in row))
    kept = dict(islice(filled, limit.most and limit.most + LEADING_ROWS + 1))
    limit.check(len(kept) - LEADING_ROWS)
    return kept


def _text(
    path: Path, data: bytes, encoding: str | None, separator: str | None, limit: RowLimit
) -> Grid:
    among: dict[str, Any] = {"include_encodings": _ENCODINGS, "max_bytes": len(data) + 1}
    chosen = encoding or chardet.detect(data, **among)["encoding"]
    if chosen is None:
        raise InputError(
            f"{path.name!r} is not text, a workbook, or an SPSS or Stata file. Export it as CSV."
        )
    try:
        text = data.decode(chosen)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{path.name!r} cannot be read as {chosen}: {error}. Save it as UTF-8, or name its "
            f"encoding, as in {option('encoding', 'cp1250')}."
        ) from error
    lines = io.StringIO(text, newline=None)
    separator = {"tab": "\t", "\\t": "\t"}.get(separator or "", separator) or _separator(lines)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{option('separator', separator)} must be one character, or 'tab'.")
    lines.seek(0)
    grid = Grid(_filled(_records(lines, separator), limit), "line")
    if encoding is None and chosen.startswith("Windows") and not text.isascii():
        grid.notes.append(
            f"The file was read as {chosen}. If letters look wrong, set {option('encoding')}."
        )
    return grid


def _separator(lines: Iterable[str]) -> str:
    # clevercsv refuses the NUL that some databases leave in a text.
    sample = "".join(islice(filter(str.strip, lines), LEADING_ROWS))[:50_000].replace("\0", "")
    signs = [sign for sign in _SEPARATORS if sample.count(sign) >= sample.count("\n") / 2]
    dialect = clevercsv.Detector().detect(sample, delimiters=signs) if len(signs) > 1 else None
    # Spaces separate only where nothing else could: answers are full of them.
    spaced = " " if sample.count(" ") >= 2 * sample.count("\n") else ","
    return (dialect and dialect.delimiter) or max(signs, key=sample.count, default=spaced)


def _records(lines: Iterable[str], separator: str) -> Iterable[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line, width = 1, 0
    try:
        for row in reader:
            # A quotation mark left open takes the next people into one cell. Prose with line
            # breaks looks different: its commas have spaces after them.
            for cell in row if reader.line_num > line and width > 1 else ():
                if "\n" in cell and cell.replace(separator + " ", "").count(separator) >= width - 1:
                    raise csv.Error("a quotation mark is never closed")
            yield line, row
            line, width = reader.line_num + 1, len(row) or width
    except csv.Error as error:
        raise InputError(
            f"Line {line} cannot be split into cells: {error}. "
            "Close or remove the quotation mark that opens on that line."
        ) from error


def _workbook(path: Path, data: bytes, sheet: str | None, limit: RowLimit) -> Grid:
    try:
        if data.startswith(_ZIP):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            _require_small(path, sum(part.file_size for part in parts), "unpacks to")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [name for name in book.sheet_names if sheet is None or key(name) == key(sheet)]
        sheets = {name: _sheet_rows(book, name, limit) for name in names}
    except PasswordError as error:
        raise InputError(f"{path.name!r} has a password. Save a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name!r} cannot be read as a workbook: {error}. "
            "If it is a zip archive, unpack it; otherwise save the sheet as CSV."
        ) from error
    if not sheets:
        raise InputError(
            f"There is no sheet {sheet!r}. Give {option('sheet')} one of "
            f"{listed(book.sheet_names, 20)}."
        )
    tables = [name for name, rows in sheets.items() if _holds_table(rows.values())]
    if len(tables) > 1:
        raise InputError(
            f"Several sheets hold data: {listed(tables, 20)}. "
            f"Choose one, as in {option('sheet', tables[0])}."
        )
    name = tables[0] if tables else max(sheets, key=lambda name: len(sheets[name]))
    others = any(rows for other, rows in sheets.items() if other != name)
    notes = [f"Only the sheet {name!r} holds a table, and was read."] if others else []
    return Grid(sheets[name], "row", notes)


def _sheet_rows(book: CalamineWorkbook, name: str, limit: RowLimit) -> dict[int, Sequence[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    plain = ([getattr(cell, "value", cell) for cell in row] for row in rows)
    return _filled(enumerate(plain, start=1), limit)


def _holds_table(rows: Iterable[Sequence[Any]]) -> bool:
    """A sheet of notes has no two rows of two cells."""
    wide = (row for row in rows if sum(cell != "" for cell in row) > 1)
    return len(list(islice(wide, 2))) == 2


def _labelled(path: Path, data: bytes, read: Any, encoding: str | None, limit: RowLimit) -> Grid:
    try:
        most = limit.most + 1 if limit.most else 0
        frame, meta = read(io.BytesIO(data), encoding=encoding, row_limit=most)
        _, declared = read(io.BytesIO(data), encoding=encoding, row_limit=1, user_missing=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"{path.name!r} cannot be read: {error}. "
            f"Save it again, or name its encoding, as in {option('encoding', 'cp1250')}."
        ) from error
    limit.check(len(frame))
    rows = _filled(enumerate(frame.itertuples(index=False, name=None), start=1), limit)
    empty = len(frame) - len(rows)
    return Grid(
        rows,
        "row",
        [f"Passed over: {counted(empty, 'empty row')}."] if empty else [],
        list(frame.columns),
        {name: spelled(text) for name, text in meta.column_names_to_labels.items() if text},
        {
            name: _answer_labels(labels, declared.missing_ranges.get(name, []))
            for name, labels in meta.variable_value_labels.items()
        },
    )


def _answer_labels(labels: dict[Any, str], missing: list[dict[str, Any]]) -> dict[Any, str]:
    """The value labels, but for those of the codes that the file declares missing."""
    return {
        tidy(code): spelled(label)
        for code, label in labels.items()
        if not any(ends["lo"] <= code <= ends["hi"] for ends in missing)
    }
