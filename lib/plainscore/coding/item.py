"""One column of a questionnaire: what may stand in it, and the number that each answer becomes."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.bands import Band, in_full, read_band, read_bands
from plainscore.coding.tables import as_floats
from plainscore.errors import InputError, require_choice
from plainscore.files.cells import (
    MISSING_MARKS,
    Cell,
    decimal_marks,
    in_one_language,
    key,
    looks_numeric,
    number,
    numbered,
    plain,
    says_no_answer,
    spelled,
    tidy,
    without_number,
    yes_or_no,
)
from plainscore.wording import listed

ORDERED, CATEGORY, MEASUREMENT, UNUSED = KINDS = ("ordered", "category", "measurement", "unused")
# The kind of a column that stands as the file has it, with whatever labels the file gave.
UNCODED = "uncoded"
BLANK = "(blank)"
# The level of a category that takes every word which the category does not list.
OTHER = "(other)"
# The end of a label, such as "No / (other)", whose level takes those words besides its own.
OR_OTHER = f" / {OTHER}"
USUAL_MISSING_CODES = (99, 999, 9999, 99999)
_MOST_YES_NO_SPELLINGS = 20
# What a file may show of a column, kept as the note of its entry.
BOOKKEEPING = "Unused, because the survey program added this column."
SPLIT = "Unused, because each of its choices has a column."
NOMINAL = "The file gives its labels no order."
POINT_IN_DOUBT = "The dot in its numbers may mark thousands or decimals."

# What a saved model may hold as a name, an answer or a class.
Value = str | int | float | bool


@dataclass(frozen=True)
class Answer:
    """An answer's ``value`` in the file, and the ``label`` that it stands for, if that differs."""

    value: Value
    label: str = ""

    @property
    def text(self) -> str:
        """The answer as a form shows it."""
        return self.label or spelled(self.value) or BLANK

    @property
    def is_number(self) -> bool:
        return isinstance(self.value, int | float) and not isinstance(self.value, bool)


@dataclass(frozen=True)
class Unlisted:
    """The numbers that an item takes besides its listed answers.

    A plain table does not say where its scales end, and a fold of cross-validation may lack a rare
    answer. ``fractions`` allows numbers between two answers too, such as an imputed mean.
    """

    lowest: float
    highest: float
    fractions: bool = False

    def holds(self, value: float) -> bool:
        return self.lowest <= value <= self.highest and (self.fractions or value % 1 == 0)


@dataclass(frozen=True)
class Item:
    """One column's entry in a codebook.

    Attributes
    ----------
    kind
        ``"ordered"`` answers become numbers. A ``"category"`` stays words. A ``"measurement"`` is
        any number from ``lowest`` to ``highest``, in its ``unit``. An ``"unused"`` column is
        ignored.
    answers
        The possible answers, lowest first. Those of a measurement are bands, such as "under 50".
        A category that lists "(other)" takes any unlisted word as that. So does an answer whose
        label ends in " / (other)".
    first
        The number of the first answer. By default rising numbers are used unchanged, and anything
        else counts from 0.
    missing
        The values that mean no answer.
    mirror
        For a reverse-keyed item: its code is this number minus its answer's.
    note
        What a person should check in a proposed entry.
    doubtful
        For a published score: numbers such as 999, which may be real values or may mean no answer.
    unlisted
        Only in an entry that was guessed from plain numbers: the other numbers that it takes.
    """

    name: Value
    kind: str = UNCODED
    question: str = ""
    answers: tuple[Answer, ...] = ()
    missing: tuple[Value, ...] = ()
    mirror: float | None = None
    lowest: float = -math.inf
    highest: float = math.inf
    unit: str = ""
    first: int | None = None
    note: str = field(default="", compare=False)
    unlisted: Unlisted | None = None
    doubtful: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        require_choice(f"The kind of {self.name!r}", self.kind, (*KINDS, UNCODED))
        if not self.lowest <= self.highest:
            raise InputError(f"The lowest value of {self.name!r} is above its highest.")
        if self.kind == CATEGORY and self.mirror is not None:
            raise InputError(f"{self.name!r} has no order to reverse. Give its answers an order.")

    def check(self) -> None:
        """Refuse a typed entry whose answers are absent, repeated or overlapping."""
        if self.kind in (ORDERED, CATEGORY) and not self.answers:
            raise InputError(f"{self.name!r} is {self.kind}, but lists no answers.")
        said = Counter(spelled(answer.value) for answer in self.answers)
        said.update({spelled(code) for code in self.missing})
        if twice := [text for text, count in said.items() if count > 1]:
            raise InputError(f"{listed(twice)} appears twice among the answers of {self.name!r}.")
        _ = self.bands  # Reading the bands refuses any that overlap.

    @cached_property
    def bands(self) -> list[Band]:
        """The answers of a measurement."""
        texts = [spelled(answer.value) for answer in self.answers]
        return read_bands(texts, self.name) if self.kind == MEASUREMENT else []

    @cached_property
    def steps(self) -> list[Any]:
        """The number of each answer, before any reversal."""
        values: list[Any] = [answer.value for answer in self.answers]
        numbers = all(answer.is_number for answer in self.answers)
        if self.first is None and numbers and all(a < b for a, b in pairwise(values)):
            return values
        return [(self.first or 0) + place for place in range(len(values))]

    @cached_property
    def codes(self) -> list[Any]:
        """What each answer becomes."""
        if self.kind == CATEGORY:
            return [answer.label or answer.value for answer in self.answers]
        return [plain(self.mirrored(step)) for step in self.steps]

    @cached_property
    def code_of_others(self) -> Any:
        """In a category, what any unlisted word becomes; or None if such a word is impossible."""
        codes = self.codes if self.kind == CATEGORY else []
        return next((one for one in codes if one == OTHER or str(one).endswith(OR_OTHER)), None)

    @property
    def is_free(self) -> bool:
        """Whether it is a number to write in, and not a box to tick."""
        return self.kind == MEASUREMENT and not self.answers

    @cached_property
    def is_recoded(self) -> bool:
        """Whether some number means one answer in the file and another once it is coded."""
        if self.mirror is not None or self.bands:
            return True
        if self.kind != ORDERED:
            return False
        pairs = zip(self.answers, self.codes, strict=True)
        return any(
            one.is_number and one.value != code and one.value in self.codes for one, code in pairs
        )

    @property
    def coded_name(self) -> Value:
        """The name of its column of codes, with a suffix if those could pass for the answers."""
        if self.mirror is not None:
            return f"{self.name}_reversed"
        if self.bands:
            return f"{self.name}_band"
        return f"{self.name}_recoded" if self.is_recoded else self.name

    @property
    def labels(self) -> dict[Any, str]:
        """The answer behind each code, where the two are written differently."""
        if self.kind == UNCODED:
            return {answer.value: answer.label for answer in self.answers}
        return {
            code: answer.text
            for answer, code in zip(self.answers, self.codes, strict=True)
            if self.kind != CATEGORY and answer.text != spelled(code)
        }

    @property
    def span(self) -> str:
        """The valid values of a measurement, in words."""
        if (self.lowest, self.highest) == (-math.inf, math.inf):
            return self.unit
        return f"{Band(self.lowest, self.highest, True, True)} {self.unit}".strip()

    def mirrored(self, values: Any) -> Any:
        """The values reversed, if the item is. Doing it twice undoes it."""
        return values if self.mirror is None else np.round(self.mirror - values, 10)

    def reversed(self) -> "Item":
        """The item turned round between the ends of its scale."""
        ends = [self.lowest, self.highest] if self.is_free else self.steps
        return replace(self, mirror=min(ends) + max(ends))

    def counted_from(self, first: int) -> "Item":
        """The item with its answers numbered in turn from ``first``."""
        renumbered = replace(self, first=first)
        return self if renumbered.steps == self.steps else renumbered

    def given(self, code: Any) -> Answer:
        """The answer behind a cell of a column that this item coded."""
        if pd.isna(code):
            # In a tick box a blank means no, so a missing answer needs another spelling.
            is_tick_box = Answer("", "no") in self.answers
            return Answer("NA" if is_tick_box else "")
        if code in self._by_code:
            return self._by_code[code]
        if self.is_free and Answer(code).is_number:
            return Answer(plain(self.mirrored(code)))
        if self.is_recoded:
            return Answer(f"{spelled(code)} in {self.coded_name}")
        return Answer(plain(code))

    def decode(self, codes: pd.Series) -> pd.Series:
        """A column that this item coded, with the file's own values again."""
        if self.is_free:
            return self.mirrored(codes)
        values = {code: self.given(code).value for code in codes.dropna().unique().tolist()}
        is_same = all(code == value for code, value in values.items())
        return codes if is_same else codes.map(values)

    def code(self, column: pd.Series, source: "Item | None" = None) -> tuple[Array, Array | None]:
        """The code of each cell. This is the only place where an answer becomes a number.

        The second result has each cell's problem in words, or is None if no cell has one. A missing
        and an impossible answer both get the code NaN. The cells are the file's own values. If they
        have labels, or were coded already, ``source`` is the entry that says what they stand for.
        """
        source = source or Item(self.name)
        if column.dtype.kind in "iuf":
            codes = self._code_numbers(as_floats(column), source)
            if codes is not None:
                return codes, None
        places, distinct = pd.factorize(column, use_na_sentinel=False)
        answers = [source.given(cell) for cell in distinct.tolist()]
        codes = np.full(len(answers), np.nan, object if self.kind == CATEGORY else float)
        problems = np.full(len(answers), "", object)
        unclear = self._unclear(answers)
        for at, answer in enumerate(answers):
            code = None if answer in unclear else self._code_of(answer)
            if code is None:
                problems[at] = unclear.get(answer) or self._problem(answer)
            else:
                codes[at] = code
        return codes[places], problems[places] if problems.any() else None

    def _code_numbers(self, values: Array, source: "Item") -> Array | None:
        """A whole column of numbers at once. None if its cells must be looked at one by one."""
        is_missing = np.isnan(values)
        if self.kind == ORDERED and source == self:
            return values if (np.isin(values, self.codes) | is_missing).all() else None
        if self.kind != MEASUREMENT or source.answers:
            return None
        values = source.mirrored(values)
        is_missing |= np.isin(values, self._missing_numbers)
        values = np.where(is_missing, np.nan, values)
        is_outside = np.isinf(values) | (values < self.lowest) | (values > self.highest)
        if is_outside.any() or (self.doubtful and np.isin(values, self.doubtful).any()):
            return None
        if self.is_free:
            return self.mirrored(values)
        in_band = [band.holds(values) for band in self.bands]
        codes = np.select(in_band, self.codes, np.nan)
        return codes if (np.isnan(codes) == is_missing).all() else None

    def _unclear(self, answers: list[Answer]) -> dict[Answer, str]:
        """The answers that the rest of their column puts in doubt, each with its problem."""
        if self.kind != ORDERED or len(answers) >= _MOST_YES_NO_SPELLINGS:
            return {}
        if not in_one_language(answer.value for answer in answers):
            foreign = [one for one in answers if not in_one_language([one.value, "yes"])]
            return {answer: self._problem(answer) for answer in foreign}
        cells = set(answers) - {Answer("")}
        if len(self.answers) != 2 or len(cells) != 2 or Answer(1) not in cells:
            return {}
        # A 1 is the higher answer beside a 0, and the lower answer beside a 2.
        (other,) = cells - {Answer(1)}
        code = self._code_of(other)
        is_impossible = code not in self.codes and not (code is not None and np.isnan(code))
        if other in (Answer(0), Answer(2)) and is_impossible:
            own = listed(answer.value for answer in self.answers)
            problem = f"{self.name} is 1, but the file codes it as 1 and {other.value}, not {own}"
            return {Answer(1): problem, other: self._problem(other)}
        return {}

    def _code_of(self, answer: Answer) -> Any:
        """None for an impossible answer. A label counts for more than its number."""
        if answer.label and (code := self._by_label.get(key(answer.label))) is not None:
            return code
        if says_no_answer(answer.label) and answer not in self.answers:
            return np.nan
        forms = [spelled(answer.value), key(answer.value), _meaning(answer.value)]
        if yes_or_no(answer.label) is not None:
            forms.insert(0, _meaning(answer.label))
        for form in forms:
            if form in self._by_spelling:
                return self._by_spelling[form]
        if self.kind == MEASUREMENT:
            return self._code_of_measurement(tidy(answer.value))
        if self.unlisted and answer.is_number and self.unlisted.holds(float(answer.value)):
            return answer.value
        is_words = not answer.label and isinstance(key(answer.value), str)
        if is_words and (number_and_label := numbered(answer.value)):
            return self._code_of(Answer(*number_and_label))
        return self.code_of_others if self._is_other(answer) else None

    def _is_other(self, answer: Answer) -> bool:
        """A bare number among words is no other level: it shows that the column was recoded."""
        if self.code_of_others is None:
            return False
        # Beside "Yes, daily", a plain yes must not be pooled, perhaps with those who said no.
        said = {yes_or_no(answer.value), yes_or_no(answer.label)} - {None}
        if any(_opens_with_yes_or_no(one.text) in said for one in self.answers):
            return False
        has_numbers = any(looks_numeric(one.text.removesuffix(OR_OTHER)) for one in self.answers)
        return has_numbers or not looks_numeric(answer.text)

    def _code_of_measurement(self, cell: Cell) -> Any:
        has_decimal_comma = decimal_marks([cell]) == {","}
        value = number(cell, "," if has_decimal_comma else None)
        if value in self._missing_numbers:
            return np.nan
        if value is None or value in self.doubtful or not self.lowest <= value <= self.highest:
            return None
        if self.is_free:
            return self.mirrored(value)
        for band, code in zip(self.bands, self.codes, strict=True):
            if band.holds(value):
                return code
        return None

    def _problem(self, answer: Answer) -> str:
        cell = tidy(answer.value)
        shown = in_full(cell) if isinstance(cell, float) and abs(cell) < 1e15 else repr(cell)[:60]
        if self.kind != MEASUREMENT:
            texts = [plain(key(one.text)) if one.is_number else one.text for one in self.answers]
            return f"{self.name} is {shown}, which is not among its answers ({listed(texts, 11)})"
        if (value := number(cell)) is None:
            return f"{self.name} is {shown}, which is not a number"
        if value in self.doubtful:
            return f"{self.name} is {shown}, which may be a code for no answer or a real value"
        if self.lowest <= value <= self.highest:
            return f"{self.name} is {shown}, which lies in none of its bands"
        return f"{self.name} is {shown}, outside its range ({self.span})"

    @cached_property
    def _by_code(self) -> dict[Any, Answer]:
        if self.kind == UNCODED:
            return {answer.value: answer for answer in self.answers}
        return dict(zip(self.codes, self.answers, strict=True))

    @cached_property
    def _by_label(self) -> dict[Any, Any]:
        labels = [key(one.label.removesuffix(OR_OTHER) or one.value) for one in self.answers]
        pairs = zip(labels, self.answers, self.codes, strict=True)
        worded = [(label, code) for label, one, code in pairs if one.label or not one.is_number]
        return {label: code for label, code in worded if labels.count(label) == 1}

    @cached_property
    def _missing_numbers(self) -> list[float]:
        return [code for code in map(key, self.missing) if isinstance(code, float)]

    @cached_property
    def _by_spelling(self) -> dict[Any, Any]:
        """The code of each way to write an answer. Case counts only where it tells two apart."""
        exact: dict[Any, Any] = {}
        loose: dict[Any, Any] = {}
        for answer, code in zip(self.answers, self.codes, strict=True):
            exact[spelled(answer.value)] = code
            own = answer.text.removesuffix(OR_OTHER)
            bare = without_number(own) if self.kind == CATEGORY else own
            for spelling in (answer.value, own, bare, answer.text):
                for form in (key(spelling), _meaning(spelling)):
                    loose[form] = code if loose.get(form, code) == code else None
        # A question of yes or no is saved in words by one program, and as 0 and 1 by the next.
        values = [answer.value for answer in self.answers]
        if {yes_or_no(value) for value in values} == {False, True}:
            loose |= {0.0: loose[_meaning("no")], 1.0: loose[_meaning("yes")]}
        elif values == [0, 1]:
            loose = {_meaning("no"): loose[0.0], _meaning("yes"): loose[1.0]} | loose
        missing = dict.fromkeys([*MISSING_MARKS, *map(key, self.missing)], np.nan)
        return missing | loose | exact


def _opens_with_yes_or_no(text: str) -> bool | None:
    """What the first word of an answer such as "Yes, daily" says; None if it says neither."""
    first = re.search(r"[^\W\d_]+", text)
    return yes_or_no(first[0]) if first else None


def _meaning(spelling: Any) -> Any:
    """What "Y" shares with "true", "≤ 20" with "20 or less", and "NotAtAll" with "not at all"."""
    if (said := yes_or_no(spelling)) is not None:
        return ("yes or no", said)
    if not isinstance(words := key(spelling), str):
        return words
    if band := read_band(words):
        return str(band)
    return ("letters", re.sub(r"(?<=[a-z])[ _.-](?=[a-z])", "", words))
