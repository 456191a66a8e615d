"""Which rows of a file are its title, its names, its question texts, and its people."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from plainscore.errors import InputError
from plainscore.files.cells import (
    GAPS,
    NO,
    YES,
    Cell,
    key,
    looks_numeric,
    number,
    says_no_answer,
    spelled,
    tidy,
)
from plainscore.files.formats import LEADING_ROWS, Grid, RowLimit, read_grid
from plainscore.files.writing import undefused
from plainscore.options import each, option
from plainscore.wording import counted, listed

MOST_RECORD_BYTES = 5_000_000
MOST_RECORDS = 20_000

_TOTAL = re.compile(
    r"((grand|sub|column|overall)[ -]?)?(totals?|totaal|totale|totaux|sum|summe|somme|suma|gesamt"
    r"|mean|average|mittelwert|moyenne|count)( ?([:(]|n ?=).*)?",
    re.IGNORECASE,
)


def find_table(grid: Grid, rename: Mapping[int, str]) -> pd.DataFrame:
    """The people's cells, tidied, under their names and indexed by their place in the file.

    Question texts found on the way go into ``grid.questions``, and what was passed over into
    ``grid.notes``.
    """
    cells = named_cells(grid, rename)
    if grid.names is None:
        cells = _take_questions(cells, grid)
        _refuse_other_rows(cells, grid.unit)
    return cells


def named_cells(grid: Grid, rename: Mapping[int, str]) -> pd.DataFrame:
    """All the rows below the names, tidied and under those names."""
    rows = dict(grid.rows)
    if not rows:
        raise InputError("The file is empty. Export it again.")
    header = grid.names or _take_header(rows, grid)
    if 0 in rename:
        header = [rename[0], *header]
    if not rows:
        raise InputError("The file has column names but no rows of answers. Export it again.")
    _require_even(rows, header, grid.unit)
    columns = np.array(list(rows.values()), dtype=object, order="F").T
    for column in columns:
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        column[:] = np.array([tidy(cell) for cell in distinct], dtype=object)[codes]
    cells = pd.DataFrame(columns.T, pd.Index(list(rows), name=grid.unit), dtype=object, copy=False)
    return _named(cells, header, {at: name for at, name in rename.items() if at}, grid.unit)


def _places(row: Sequence[Any]) -> list[int]:
    return [place for place, cell in enumerate(row) if tidy(cell) != ""]


def _take_header(rows: dict[int, Sequence[Any]], grid: Grid) -> list[str]:
    """Remove the first row that is over half full, and any title above it."""
    filled = {at: len(_places(rows[at])) for at in islice(rows, LEADING_ROWS)}
    usual = Counter(len(rows[at]) for at in reversed(filled)).most_common(1)[0][0]
    most = max(count for at, count in filled.items() if len(rows[at]) <= usual)
    lines = list(filled)
    # A title with commas in it is cut into cells, but not into as many as the rows below.
    place = next(
        place
        for place, at in enumerate(lines)
        if filled[at] > most / 2 and (len(rows[at]) >= usual or filled[at] == most)
    )
    # If that row is a person, the names are above it, and some are blank.
    if place and _is_person(rows[lines[place]], [rows[at] for at in lines[place + 1 :]]):
        place -= 1
    at = lines[place]
    if title := [line for line in filled if line < at]:
        where = counted(len(title), grid.unit)
        grid.notes.append(f"The names are in {grid.unit} {at}. Passed over above them: {where}.")
    for line in title:
        del rows[line]
    return [spelled(cell) for cell in rows.pop(at)]


def _is_person(row: Sequence[Any], below: list[Sequence[Any]]) -> bool:
    """Whether the row has no words, or mostly values that recur below them."""
    cells = [(place, key(row[place])) for place in _places(row)]
    seen = {(place, key(cell)) for other in below for place, cell in enumerate(other)}
    words = any(not looks_numeric(cell) for _, cell in cells)
    return not words or sum(cell in seen for cell in cells) > len(cells) / 2


def _require_even(rows: Mapping[int, Sequence[Any]], header: list[str], unit: str) -> None:
    """Refuse rows that have more or fewer cells than the others."""
    named = _places(header)[-1] + 1
    lengths = Counter(map(len, rows.values()))
    fitting = [length for length, _ in lengths.most_common() if length >= named]
    width = fitting[0] if fitting and 2 * lengths[fitting[0]] > len(rows) else len(header)
    if ragged := [at for at, row in rows.items() if len(row) != width]:
        first = ragged[0]
        remedy = f"Mend it, or leave it out with {each('skip_line', ragged)}."
        if len(ragged) > 5:
            remedy = (
                f"So it is with {counted(len(ragged), unit)}. Check the names' {unit}, or name the "
                f"separator, as in {option('separator', ';')}."
            )
        elif len(ragged) > 1:
            remedy = f"Mend {unit}s {listed(ragged)}, or skip them: {each('skip_line', ragged)}."
        raise InputError(
            f"{unit.capitalize()} {first} is ragged: it has {counted(len(rows[first]), 'cell')} "
            f"where the table has {width}, so its answers may be in the wrong columns. {remedy}"
        )


def _named(
    cells: pd.DataFrame, header: list[str], rename: Mapping[int, str], unit: str
) -> pd.DataFrame:
    names = dict(enumerate([*header, *[""] * cells.shape[1]][: cells.shape[1]], start=1))
    if outside := [place for place in rename if place not in names]:
        raise InputError(
            f"{option('rename')} names column {listed(outside)}, but the columns are numbered "
            f"from 1 to {len(names)}."
        )
    names |= {place: spelled(name) for place, name in rename.items()}
    last = max((place for place, name in names.items() if name), default=0)
    for place in [place for place, name in names.items() if not name]:
        filled = cells.index[cells[place - 1] != ""]
        if filled.empty:
            del names[place]
        elif place < last:
            names[place] = f"column {place}"
        elif len(filled) > len(cells) / 2 and len(header) < place:
            raise InputError(
                f"The rows are ragged: from {unit} {filled[0]} they have more cells than the "
                f"header has names ({len(header)}). If each starts with a row number, as from R's "
                f"write.table, name that with {option('rename', {0: 'row'})}. If the last name is "
                f"the missing one, give it with {option('rename', {place: 'extra'})}."
            )
        else:
            raise InputError(
                f"{unit.capitalize()} {filled[0]} is ragged: it has a value in column {place}, "
                f"past the last name. Name that column with {option('rename', {place: 'extra'})}, "
                f"or leave the {unit} out with {option('skip_line', int(filled[0]))}."
            )
    _require_distinct(names, unit)
    return cells[[place - 1 for place in names]].set_axis(list(names.values()), axis=1)


def _require_distinct(names: dict[int, str], unit: str) -> None:
    for name, count in Counter(names.values()).items():
        if count == 1:
            continue
        places = [place for place in names if names[place] == name]
        if looks_numeric(name) or key(name) in YES | NO:
            raise InputError(
                f"The header holds answers ({listed(names.values())}), not names. "
                f"Add a first {unit} that names each column."
            )
        raise InputError(
            f"Duplicate column name: columns {listed(places)} are each called {name!r}. Rename "
            f"one, as in {option('rename', {places[1]: f'{name}_2'})}. If the true names are in "
            f"the next {unit}, pass over this one with {option('skip_line')}."
        )


def _take_questions(cells: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    """Remove the rows of question texts and of import codes that survey tools put first."""
    codes = [at for at, row in cells.head(2).iterrows() if '{"ImportId"' in str(row.tolist())]
    people = cells.drop(index=codes)
    if len(people) and (people.index[0] < max(codes, default=0) or _asks_questions(people)):
        texts = people.iloc[0].map(spelled)
        grid.questions |= {name: text for name, text in texts.items() if re.search(r"\w", text)}
        grid.notes.append(f"{grid.unit.capitalize()} {texts.name} was read as question texts.")
        people = people.iloc[1:]
    if people.empty:
        raise InputError("The file has question texts but no rows of answers. Export it again.")
    return people


def _asks_questions(cells: pd.DataFrame) -> bool:
    """Whether the first row is all words, unlike each other and unlike the answers below them."""
    first = {name: key(cell) for name, cell in cells.iloc[0].items() if key(cell) not in GAPS}
    if len(cells) == 1 or any(map(_is_plain_answer, first.values())):
        return False
    worded = {name: text for name, text in first.items() if re.search(r"\w", str(text))}
    worded = {
        name: text
        for name, text in worded.items()
        if len(str(text)) > 20 or not says_no_answer(text)
    }
    below = {name: [key(cell) for cell in cells[name].iloc[1:].unique()] for name in worded}
    if any(text in below[name] for name, text in worded.items()):
        return False
    # Names and free text differ from row to row anyway. Only answers and numbers are evidence.
    numeric = [name for name in worded if all(map(_is_plain_answer, below[name]))]
    telling = [
        worded[name] for name in worded if name in numeric or len(below[name]) < len(cells) / 2
    ]
    sentences = sum(len(str(text).split()) > 3 or "?" in str(text) for text in telling)
    varied = len(set(telling)) > max(len(telling) / 2, len(worded) > 1)
    return varied and (bool(numeric) or sentences > len(telling) / 2)


def _is_plain_answer(cell: Cell) -> bool:
    return looks_numeric(cell) or cell in GAPS | YES | NO


def _refuse_other_rows(cells: pd.DataFrame, unit: str) -> None:
    """Refuse a row of totals, and the header over again, as where files were pasted together."""
    likely = cells[cells.iloc[:, -1] == cells.columns[-1]]
    again = likely.index[(likely == cells.columns.to_numpy()).all(axis=1)]
    found = {"repeats the column names": again.tolist(), "is a total row": _total_rows(cells)}
    for what, places in found.items():
        if places:
            raise InputError(
                f"{unit.capitalize()} {places[0]} {what}, not a person. "
                f"Delete it, or leave it out with {each('skip_line', places[:10])}."
            )


def _total_rows(cells: pd.DataFrame) -> list[int]:
    places = set()
    for _, column in cells.items():
        distinct = set(column.unique()) - {""}
        words = {cell for cell in distinct if _TOTAL.fullmatch(str(cell))}
        # "Average" may be an answer, but not among numbers or identifiers, nor beside a sum.
        rest = distinct - words
        alien = words and rest and (len(rest) > len(cells) / 2 or all(map(looks_numeric, rest)))
        for at in column.index[column.isin(words)][-LEADING_ROWS:] if words else ():
            leads = (cells.loc[at, : column.name] != "").sum() == 1
            if leads and (alien or _strays(cells, at)):
                places.add(int(at))
    # A footer, or a second summary, may follow an unlabelled one.
    places |= {int(cells.index[end]) for end in _sums_up(cells)}
    return sorted(places)


def _strays(cells: pd.DataFrame, at: int) -> bool:
    """Whether most of the row's numbers are given by nobody else."""
    numeric = [name for name, cell in cells.loc[at].items() if looks_numeric(cell)]
    alone = (cells[numeric] == cells.loc[at, numeric]).sum() == 1
    return bool(alone.sum() > max(1, len(numeric) / 2))


def _sums_up(cells: pd.DataFrame) -> list[int]:
    """The last rows whose numbers are mostly a sum or mean of those above, and no one's answer."""
    verdicts: dict[int, list[bool]] = {end: [] for end in range(max(len(cells) - 3, 5), len(cells))}
    for _, column in cells.items():
        codes, distinct = pd.factorize(column)
        either = [number(cell, ".") or number(cell, ",") for cell in distinct]
        values = np.array(either, float)[codes]
        for end, verdict in verdicts.items():
            above, last = values[:end][~np.isnan(values[:end])], values[end]
            if len(above) and not np.isnan(last):
                is_mean = last % 1 != 0 and abs(last - above.mean()) <= 0.051
                verdict.append(last not in above and (np.isclose(last, above.sum()) or is_mean))
    return [end for end, verdict in verdicts.items() if sum(verdict) > max(1, len(verdict) / 2)]


def read_records(
    path: Path, kind: str, needed: Sequence[str], known: Sequence[str], version: int
) -> dict[str, dict[str, str]]:
    """The rows of a small table that a person keeps, by their place, with a text for each field.

    Its ``format`` field, where it has one, may be at most ``version``.
    """
    if path.is_file() and path.stat().st_size > MOST_RECORD_BYTES:
        raise InputError(
            f"{path.name!r} is over {MOST_RECORD_BYTES // 10**6} MB, too large for a {kind}."
        )
    grid = read_grid(path, None, None, None, RowLimit(MOST_RECORDS))
    rows = {at: [undefused(spelled(cell)) for cell in row] for at, row in grid.rows.items()}
    lowered = {at: [cell.casefold() for cell in row] for at, row in rows.items()}
    start = next((at for at in rows if set(needed) <= set(lowered[at])), None)
    if start is None:
        raise InputError(
            f"{path.name!r} is not a {kind}: no row names the columns {listed(needed)}."
        )
    fields, records = lowered[start], {}
    for at, row in rows.items():
        place = f"{grid.unit.capitalize()} {at}"
        cells = list(zip_longest(fields, row, fillvalue=""))
        if at > start and any(cell and not field for field, cell in cells):
            raise InputError(f"{place} of {path.name!r} has a cell under no heading. Remove it.")
        if at > start:
            records[place] = dict.fromkeys(known, "") | dict(cells)
    formats = {record["format"] for record in records.values()} - {""}
    if newer := formats - set(map(str, range(1, version + 1))):
        raise InputError(
            f"{path.name!r} is a {kind} of format {listed(sorted(newer))}, and this plainscore "
            f"reads up to format {version}. If a newer plainscore wrote it, upgrade."
        )
    if odd := [name for name in fields if name and (name not in known or fields.count(name) > 1)]:
        raise InputError(
            f"{path.name!r} has the unknown or repeated heading {listed(dict.fromkeys(odd))}. "
            f"Those of a {kind} are {listed(known, len(known))}."
        )
    if not records:
        raise InputError(f"{path.name!r} has headings, but no row below them.")
    return records
