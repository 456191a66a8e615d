"""What one cell says: a missing value, a number in any usual spelling, or words."""

import math
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import numpy as np

from plainscore.arrays import Array

Cell = str | float

MISSING_MARKS = frozenset({"", ".", "na", "n/a", "nan", "null", "#n/a", "#null!"})
WORDS = tomllib.loads((files(__package__) / "words.toml").read_text(encoding="utf-8"))
_LANGUAGES = [
    {word.casefold(): bool(at) for at, words in enumerate(pair) for word in words.split("|")}
    for pair in WORDS["yes_no"].values()
]
_YES_OR_NO: dict[Cell, bool] = {word: said for one in _LANGUAGES for word, said in one.items()}
YES_NO_WORDS = tuple(word for language in _LANGUAGES for word in language)

_NO_ANSWER = re.compile(
    r"refus|do ?n.?t know|do not know|no (answer|response)|not (applicable|answered|asked|stated)"
    r"|missing|skipped|prefer not|rather not|declined|can(.?t| ?not) (say|remember)"
    r"|^(dk|n/a|unknown|not known|unsure|not sure|no opinion|does(n.?t| not) apply)$"
    r"|keine angabe|wei(ß|ss) nicht|ne sai[st] pas|sans réponse|no sabe|no contesta|weet niet",
    re.IGNORECASE,
)
_STEP, _LABEL = r"(?P<number>[-+]?\d{1,2})", r"(?P<label>[^\W\d_].*?)"
# In "2 weeks" and "3 or more" the number is an amount, and no step of a scale.
_AMOUNT = r"(or|to|and|x|times?|(second|minute|hour|day|night|week|month|year|hr|min|yr)s?|[ap]m)\b"
_NUMBERED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"[(\[]{_STEP}[)\]] ?[-–:]? ?{_LABEL}?",
        rf"{_STEP} ?\({_LABEL}\)",
        rf"{_STEP} ?[-–—=:.,)_] ?{_LABEL}",
        rf"{_STEP} (?!{_AMOUNT}){_LABEL}",
        rf"{_LABEL} ?[(\[]{_STEP}[)\]]",
        rf"{_LABEL}(?: ?=| [-–]|:) ?{_STEP}",
    )
]
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]")
# East Asian keyboards type digits and Latin letters at double width.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
# A float holds 15 digits. Longer runs are identifiers, and stay text.
_WHOLE = re.compile(r"[+-]?\d{1,15}")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_PLAIN_LINES = re.compile(r"(?:(?:-?[0-9]{1,15}(?:\.[0-9]+)?|nan)\n)*+")
_DECIMAL = {
    mark: re.compile(
        rf"[+-]?(\d{{0,15}}[{mark}]\d+|\d{{1,15}}[{mark}]?"
        rf"|[1-9]\d{{0,2}}([{groups} '’]\d{{3}})+([{mark}]\d+)?)([eE][+-]?\d{{1,2}})?"
    )
    for mark, groups in {".": ",", ",": "."}.items()
}


def tidy(cell: Any) -> Cell:
    """A finite number as a float; anything else as text, without stray or invisible characters."""
    if isinstance(cell, str) and cell.isascii() and cell.isprintable():
        return " ".join(cell.split())
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, int) and abs(cell) >= 10**15:
        return str(cell)  # An identifier, which a float would round.
    if isinstance(cell, int | float) and not isinstance(cell, bool) and math.isfinite(cell):
        return float(cell)
    text = unicodedata.normalize("NFC", str(cell)).translate(_FULL_WIDTH)
    return " ".join(_INVISIBLE.sub("", text).split())


def spelled(cell: Any) -> str:
    """A cell as a person would type it: 3.0 is ``3``."""
    if type(cell) is int:
        return str(cell)
    cell = tidy(cell)
    return f"{cell:.15g}" if isinstance(cell, float) else cell


def number(cell: Cell, decimal: str | None = None) -> float | None:
    """The cell's number, if it has one. Commas count only once the ``decimal`` mark is known."""
    if isinstance(cell, float):
        return cell
    text = cell.replace("−", "-")
    if decimal is None and "," in text:
        return None
    for mark in (decimal or ".", "."):
        if _DECIMAL[mark].fullmatch(text):
            return float(re.sub(rf"[^\d{mark}eE+-]", "", text).replace(mark, "."))
    return None


def plain_numbers(cells: Iterable[Cell]) -> Array | None:
    """Many cells at once, if each is missing or a number with at most a decimal point."""
    texts = ["nan" if cell in ("", "NA") else str(cell) for cell in cells]
    lines = "\n".join(texts) + "\n"
    return np.array(texts, float) if _PLAIN_LINES.fullmatch(lines) else None


def looks_numeric(cell: Cell) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return number(cell, ".") is not None or number(cell, ",") is not None


def key(cell: Any, decimal: str | None = None) -> Cell:
    """What two spellings of one value share: ``" YES"`` and ``"yes"``, or ``"99.0"`` and 99."""
    cell = tidy(cell)
    value = number(cell, decimal)
    return str(cell).casefold() if value is None else value


def yes_or_no(cell: Any) -> bool | None:
    """Whether a word says yes or no; None if it says neither."""
    return _YES_OR_NO.get(key(cell))


def in_one_language(cells: Iterable[Any]) -> bool:
    """Whether the words for yes and no agree. Beside "Yes", "NE" is more likely "not examined"."""
    words = {key(cell) for cell in cells if yes_or_no(cell) is not None}
    return any(words <= language.keys() for language in _LANGUAGES)


def says_no_answer(label: object) -> bool:
    """Whether a label reads like "Refused" or "Don't know"."""
    return bool(_NO_ANSWER.search(str(label)))


def numbered(cell: Any) -> tuple[float, str] | None:
    """The number and the label of ``3``, ``3 = Often`` or ``Often (3)``."""
    cell = tidy(cell)
    if (value := number(cell)) is not None:
        return value, ""
    for pattern in _NUMBERED:
        if found := pattern.fullmatch(str(cell).replace("−", "-")):
            return float(found["number"]), found["label"] or ""
    return None


def without_number(cell: Any) -> Any:
    """The "yes" of ``1_yes`` or the "No" of ``No (0)``. Any other cell stays as it is."""
    _, label = numbered(cell) or (None, "")
    return cell if yes_or_no(label) is None else label


def plain(value: Any) -> Any:
    """NumPy's scalars as Python's, and 3.0 as 3."""
    value = value.item() if hasattr(value, "item") else value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def decimal_marks(cells: Iterable[Cell]) -> set[str]:
    """The decimal marks that numbers written as text prove. ``1,234`` proves neither."""
    marks = set()
    for cell in cells:
        text = cell.replace("−", "-") if isinstance(cell, str) else "0"
        if not (_WHOLE.fullmatch(text) or _EITHER.fullmatch(text)):
            fitting = [mark for mark, pattern in _DECIMAL.items() if pattern.fullmatch(text)]
            marks.update(fitting if len(fitting) == 1 else [])
    return marks
