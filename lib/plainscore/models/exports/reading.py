"""From what is entered for a question to the number of its answer."""

import math
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import pandas as pd

from plainscore.coding.bands import Band
from plainscore.coding.item import MEASUREMENT, Answer, Item, Value
from plainscore.files.cells import MISSING_MARKS, YES_NO_WORDS, key, plain, spelled
from plainscore.models.exports.formula import Case, Formula, Given, Says, any_of, op, within

# The listed answers are numbered from 1.
MISSING, IMPOSSIBLE = 0, -1
_YES_AND_NO = ("yes", "no", "y", "n", "true", "false", 0, 1)


class Entry(Enum):
    """How a program takes its answers."""

    TICKED = "a listed answer is chosen, or a number is written in"
    STORED = "a variable holds only numbers, or only words"
    TYPED = "a cell holds anything"


@dataclass(frozen=True)
class Reading:
    """How the entry for the ``item`` at a ``place`` is read."""

    item: Item
    place: int
    entry: Entry

    @property
    def is_measured(self) -> bool:
        """Whether a number is written in. The formulas then find its band."""
        return self.item.kind == MEASUREMENT

    @property
    def holds_numbers(self) -> bool:
        return self.is_measured or all(
            one.is_number or one.value == "" for one in self.item.answers
        )

    @property
    def takes_unlisted(self) -> bool:
        return self.item.unlisted is not None and self.entry != Entry.TICKED

    @property
    def own_number(self) -> int:
        """The answer's number where the entry counts as itself, and not as a listed answer."""
        return len(self.item.answers) + 1

    @cached_property
    def choices(self) -> list[str]:
        """A text for each answer, which can be taken for no other."""
        return [
            answer.text
            if self._number_of(answer.text) == number or answer == Answer("")
            else f"{spelled(answer.value)} = {answer.text}".strip()
            for number, answer in enumerate(self.item.answers, 1)
        ]

    def minds_case(self, text: str) -> bool:
        """Whether only capital letters tell this answer from another."""
        return [spelled(one.value).lower() for one in self.item.answers].count(text.lower()) > 1

    def cases(self) -> list[Case]:
        """The number of the answer. Where no case holds, the answer is impossible."""
        # The empty entry comes first, because programs disagree on how it compares with a number.
        spellings = sorted(self._spellings().items(), key=lambda pair: "" not in pair[1])
        cases: list[Case] = [(Says(self.place, tuple(said)), number) for number, said in spellings]
        given, item = Given(self.place), self.item
        if self.entry == Entry.TYPED and (self.is_measured or self.takes_unlisted):
            cases.append((op("is text", given), IMPOSSIBLE))
        if self.is_measured:
            cases += self._measured(given)
        elif item.unlisted and self.takes_unlisted:
            holds = [within(given, Band(item.unlisted.lowest, item.unlisted.highest, True, True))]
            holds += [] if item.unlisted.fractions else [op("=", given, op("whole", given))]
            cases.append((op("and", *holds), self.own_number))
        elif item.code_of_others is not None and self.entry != Entry.TICKED:
            takes_numbers = self._number_of(math.pi) != IMPOSSIBLE
            is_other = op("=", 0, 0) if takes_numbers else op("is word", given)
            cases.append((is_other, item.codes.index(item.code_of_others) + 1))
        return cases

    def _measured(self, given: Formula) -> list[Case]:
        item = self.item
        faults = [op("=", given, code) for code in item.doubtful]
        faults += [op("<", given, item.lowest)] if math.isfinite(item.lowest) else []
        faults += [op(">", given, item.highest)] if math.isfinite(item.highest) else []
        cases: list[Case] = [(any_of(faults), IMPOSSIBLE)] if faults else []
        bands = item.bands or [Band()]
        return cases + [(within(given, band), number) for number, band in enumerate(bands, 1)]

    def _spellings(self) -> dict[int, list[Value]]:
        """For each answer's number, the entries that give it. The codebook decides which."""
        item = self.item
        tried: list[Value] = ["", *item.missing, *(answer.value for answer in item.answers)]
        if self.entry != Entry.TICKED:
            tried += [*(answer.text for answer in item.answers), *sorted(MISSING_MARKS)]
            tried += _YES_AND_NO if len(item.answers) == 2 and not self.is_measured else ()
        numbers = {one: self._number_of(one) for one in map(_plainest, tried)}
        if self.entry == Entry.TYPED:
            numbers |= {_plainest(text): number for number, text in enumerate(self.choices, 1)}
        found: dict[int, list[Value]] = {}
        for spelling, number in numbers.items():
            if number != IMPOSSIBLE and self._can_be_entered(spelling, number):
                found.setdefault(number, []).append(spelling)
        for word, number in self._unpooled_words().items():
            if word not in found.get(number, []):
                found.setdefault(number, []).append(word)
        return found

    def _unpooled_words(self) -> dict[str, int]:
        """The words for yes and no that must not count as "(other)", though they are not listed."""
        item = self.item
        if item.code_of_others is None or self.entry == Entry.TICKED:
            return {}
        pool = item.codes.index(item.code_of_others) + 1
        numbers = {word: self._number_of(word) for word in YES_NO_WORDS}
        return {
            word: number
            for word, number in numbers.items()
            if number != pool and self._can_be_entered(word, number)
        }

    def _can_be_entered(self, spelling: Value, number: int) -> bool:
        is_number = not isinstance(spelling, str)
        if spelling == "" or self.entry == Entry.TYPED:
            return True
        if self.entry == Entry.TICKED and not self.is_measured:
            return number != MISSING
        return is_number or not self.holds_numbers

    def _number_of(self, spelling: Value) -> int:
        codes, problems = self.item.code(pd.Series([spelling], dtype=object))
        if problems is None and pd.isna(codes[0]):
            return MISSING
        return self.item.codes.index(codes[0]) + 1 if codes[0] in self.item.codes else IMPOSSIBLE


def _plainest(spelling: Value) -> Value:
    """The text "3" is the number 3. But "03" stays, since it may be another answer."""
    text, meaning = spelled(spelling), key(spelling)
    return plain(meaning) if isinstance(meaning, float) and spelled(meaning) == text else text
