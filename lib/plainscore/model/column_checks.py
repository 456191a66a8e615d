"""Judging each column of a new file as a whole, before any of its rows is scored.

An answer can be possible and still be wrong. If a clinic codes smoking as 1 and 2 in place of 0 and
1, every 1 looks valid. Only the rest of the column shows the fault.
"""

import math
import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.bands import in_full
from plainscore.coding.codebook import Codebook, CodedRows
from plainscore.coding.item import (
    MEASUREMENT,
    OR_OTHER,
    ORDERED,
    OTHER,
    USUAL_MISSING_CODES,
    Answer,
    Item,
)
from plainscore.coding.tables import as_floats
from plainscore.model.development import PERCENTILES, ColumnSummary, Development, measured_values
from plainscore.options import option
from plainscore.wording import counted, listed

# In fewer rows, a column shows too little to be judged.
FEWEST_ROWS = 10
_MANY_IMPOSSIBLE, _MANY_IMPOSSIBLE_SHARE = 3, 0.05
_MORE_MISSING = 0.5
# Pounds are 2.2 kilograms, and few units differ by less. Cohorts seldom differ by as much.
_UNIT_RATIO, _SKEWED_UNIT_RATIO, _BAND_RATIO = 1.8, 8, 5
# One cohort may well be three times as old as another. An age in months is twelve times as large.
_AGE = re.compile(r"(?<![a-z])age(?![a-z])", re.IGNORECASE)
_AGE_UNIT_RATIO, _OLDEST = 6, 120


def column_faults(
    coded: CodedRows, codebook: Codebook, development: Development | None
) -> dict[Any, str]:
    """For each column that should not be trusted, a sentence that says why."""
    faults = {}
    for item in codebook if len(coded.index) >= FEWEST_ROWS else ():
        usual = None if development is None else development.of(item.name)
        fault = (
            _emptiness(item, coded, usual)
            or _other_unit(item, coded, usual)
            or _other_coding(item, coded)
            or _other_words(item, coded)
            or _code_among_values(item, coded)
        )
        if fault:
            faults[item.name] = f"Column {item.name!r} {fault}"
    return faults


def code_notes(coded: CodedRows, codebook: Codebook) -> list[str]:
    """Where a word was pooled, or a number that could be true was taken as a missing answer."""
    notes = []
    for item in codebook:
        if count := _count_of_other(item, coded):
            notes.append(
                f"In {counted(count, 'row')}, {item.name} has a word that the model does not "
                f"list. It counts as {item.code_of_others}, so check the spelling."
            )
        for code, count in _possible_codes(item, coded).items():
            notes.append(
                f"In {counted(count, 'row')}, {item.name} is {in_full(code)}, which this model "
                f"takes as no answer. If it is a real value, say {option('as_is', item.name)}."
            )
    return notes


def advice_on_rows(coded: CodedRows, codebook: Codebook) -> list[str]:
    """For a command's user: what could not be checked, and how to keep a true but large value."""
    notes = []
    if len(coded.index) < FEWEST_ROWS and any(item.kind == MEASUREMENT for item in codebook):
        notes.append(
            f"With fewer than {FEWEST_ROWS} rows, a measurement in another unit cannot be "
            "detected. Check the units."
        )
    for item in codebook:
        is_refused = item.name in coded.problems
        if is_refused and (measured_values(item, coded) > item.highest).any():
            notes.append(
                f"The model takes values of {item.name} up to {in_full(item.highest)}. If the "
                f"larger values are real, say {option('as_is', item.name)}."
            )
    return notes


def warning_notes(results: pd.DataFrame) -> list[str]:
    """How many rows have each of the warnings of ``apply``."""
    texts = results["warning"][results["warning"] != ""] if "warning" in results else ()
    causes = Counter(cause for text in texts for cause in text.split("; "))
    return [
        f"In {counted(count, 'row')}, {cause}. The model is untested there."
        for cause, count in causes.items()
    ]


def taking_true_values(item: Item) -> Item:
    """The entry of a confirmed column, in which a number is true even if it is very large.

    A usual code such as 999 stays in doubt, if it lies beyond the model's range.
    """
    if item.kind != MEASUREMENT:
        return item
    codes = [code for code in item.missing if not _is_in_range(code, item)]
    doubtful = [code for code in USUAL_MISSING_CODES if code > item.highest and code not in codes]
    return replace(item, missing=tuple(codes), highest=math.inf, doubtful=tuple(doubtful))


def _emptiness(item: Item, coded: CodedRows, usual: ColumnSummary | None) -> str:
    is_missing = coded.is_missing(item.name)
    if is_missing.all():
        return "is empty."
    if usual is not None and is_missing.mean() > usual.missing + _MORE_MISSING:
        return (
            f"is empty in {is_missing.sum():,} of {len(is_missing):,} rows, but most people in the "
            "model's sample answered it."
        )
    return ""


def _other_unit(item: Item, coded: CodedRows, usual: ColumnSummary | None) -> str:
    """Values that lie apart from the model's sample, by a factor as large as a change of unit."""
    values = measured_values(item, coded)
    if len(values) < FEWEST_ROWS:
        return ""
    if usual is None or not usual.percentiles:
        return _far_from_the_bands(item, values)
    now = np.percentile(values, PERCENTILES)
    lower, higher = sorted([now, np.array(usual.percentiles)], key=lambda one: one[2])
    low_median, high_median = sorted(np.abs([lower[2], higher[2]]))
    ratio = _AGE_UNIT_RATIO if _is_age(item) else _UNIT_RATIO
    # Four people in five lie between the outer percentiles, and half between the quartiles.
    most_are_apart = lower[4] < higher[0] and high_median >= ratio * low_median
    half_are_apart = lower[3] < higher[1] and high_median >= _SKEWED_UNIT_RATIO * low_median > 0
    if not (most_are_apart or half_are_apart):
        return ""
    unit = f" {item.unit}" if item.unit else ""
    return (
        f"has a median of {_rounded(now[2])}, but in the model's sample it was about "
        f"{in_full(usual.percentiles[2])}{unit}. It may be in another unit."
    )


def _far_from_the_bands(item: Item, values: Array) -> str:
    """Without a summary of its sample, a model's own cuts show what size of value it expects."""
    cuts = [end for band in item.bands for end in (band.low, band.high) if 0 < end < math.inf]
    if not cuts:
        return ""
    median = float(np.median(values))
    if values.max() < min(cuts) and 0 < _BAND_RATIO * median <= min(cuts):
        cut = f"below the model's lowest cut, {in_full(min(cuts))}"
    elif values.min() > max(cuts) and median >= _BAND_RATIO * max(cuts):
        cut = f"above the model's highest cut, {in_full(max(cuts))}"
    else:
        return ""
    return (
        f"has a median of {_rounded(median)}, and all its values lie "
        f"{f'{cut} {item.unit}'.strip()}. It may be in another unit."
    )


def _rounded(value: float) -> str:
    return in_full(float(f"{value:.3g}"))


def _other_coding(item: Item, coded: CodedRows) -> str:
    """Many answers that the item does not list, or a scale that is shifted by one step."""
    codes, rows = coded.codes[item.name], len(coded.index)
    problems = coded.problems.get(item.name, np.full(rows, "", object))
    is_odd = problems != ""
    answered = max(int((~coded.is_missing(item.name)).sum()), 1)
    is_many = is_odd.sum() >= max(_MANY_IMPOSSIBLE, _MANY_IMPOSSIBLE_SHARE * answered)
    if is_many and _only_reaches_further(item, coded, is_odd):
        return ""
    if item.unlisted and not is_many:
        # An answer that the sample lacked is possible, but it can still show a shifted scale.
        is_odd |= (codes < item.steps[0]) | (codes > item.steps[-1])
    if not (is_many or (is_odd.sum() > 1 and _is_shifted(item, coded, is_odd))):
        return ""
    if (problems != "").any():
        example = Counter(problems[problems != ""].tolist()).most_common(1)[0][0]
    else:
        example = f"{item.name} is {in_full(codes[is_odd][0])}"
    return (
        f"has {is_odd.sum():,} of {answered:,} answers that do not fit the model. For example, "
        f"{example}. If it is coded in another way, the answers that seem to fit are wrong too."
    )


def _only_reaches_further(item: Item, coded: CodedRows, is_odd: Array) -> bool:
    """Whether the odd answers are ages, or first steps of a scale, that the model's sample lacked.

    Their own rows get no result, but they cast no doubt on the other rows.
    """
    cells = coded.cells.get(item.name)
    if cells is None or cells.dtype.kind not in "iuf":
        return False
    values = as_floats(cells)
    odd = values[is_odd]
    if item.kind == MEASUREMENT:
        return _is_age(item) and odd.min() >= 0 and odd.max() <= _OLDEST
    if not (listed_values := _numbers_of_scale(item)):
        return False
    first_steps = np.arange(1, min(listed_values))
    return bool(np.isin(odd, first_steps).all()) and max(listed_values) in values


def _numbers_of_scale(item: Item) -> list[float]:
    """The answers of an ordered item, if they are all numbers."""
    if item.kind != ORDERED or not all(answer.is_number for answer in item.answers):
        return []
    return [float(answer.value) for answer in item.answers]


def _is_age(item: Item) -> bool:
    return bool(_AGE.search(str(item.name)))


def _is_shifted(item: Item, coded: CodedRows, is_odd: Array) -> bool:
    """Whether all odd answers are one step past one end, while nobody has the other end."""
    cells = coded.cells.get(item.name)
    listed_values = _numbers_of_scale(item)
    if not listed_values or cells is None or cells.dtype.kind not in "iuf":
        return False
    low, high, values = min(listed_values), max(listed_values), as_floats(cells)
    odd = set(values[is_odd].tolist())
    return (odd == {low - 1} and high not in values) or (odd == {high + 1} and low not in values)


def _other_words(item: Item, coded: CodedRows) -> str:
    """A category takes any unlisted word as "(other)", so no row shows a new spelling."""
    answered = int((~coded.is_missing(item.name)).sum())
    if len(item.answers) < 2 or _count_of_other(item, coded) < answered:
        return ""
    levels = [answer.text for answer in item.answers if answer.text != OTHER]
    return f"has none of the words that the model lists ({listed(levels)})."


def _count_of_other(item: Item, coded: CodedRows) -> int:
    if item.code_of_others is None:
        return 0
    is_other = coded.codes[item.name] == item.code_of_others
    if item.code_of_others == OTHER:
        return int(is_other.sum())
    if item.name not in coded.cells:
        return 0
    # The level has a word of its own too. Without the end of its label, it takes only that word.
    answers = (replace(one, label=one.label.removesuffix(OR_OTHER)) for one in item.answers)
    codes, _ = replace(item, answers=tuple(answers)).code(coded.cells[item.name])
    return int((is_other & pd.isna(codes)).sum())


def _code_among_values(item: Item, coded: CodedRows) -> str:
    """A code for no answer, such as 999, in a column that has larger and smaller true values."""
    for code, count in _possible_codes(item, coded).items():
        values = measured_values(item, coded)
        if len(values) and values.min() < code < values.max():
            declared = option("missing", f"{item.name}={in_full(code)}")
            return (
                f"holds {in_full(code)} in {counted(count, 'row')}, which the model takes as no "
                f"answer, but it also holds larger values. If it means no answer, say {declared}."
            )
    return ""


def _possible_codes(item: Item, coded: CodedRows) -> dict[float, int]:
    """How often each code for no answer occurs, among those that lie within the item's range."""
    codes = [float(code) for code in item.missing if _is_in_range(code, item)]
    if item.kind != MEASUREMENT or not codes or item.name not in coded.cells:
        return {}
    values = Item(item.name, MEASUREMENT).code(coded.cells[item.name])[0]
    return {code: count for code in codes if (count := int((values == code).sum()))}


def _is_in_range(code: Any, item: Item) -> bool:
    """A negative code is no true value, unless the item's range is stated to reach that far."""
    lowest = item.lowest if math.isfinite(item.lowest) else 0
    return Answer(code).is_number and lowest <= code <= item.highest
