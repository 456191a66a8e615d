"""Totals of a scale: answers checked against their range, reverse keys, and prorating."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from plainscore.coding.tables import numeric_answers
from plainscore.errors import InputError
from plainscore.options import as_list
from plainscore.wording import counted, listed

AnswerRange = tuple[float, float] | Mapping[Any, tuple[float, float]]


def scale_score(
    items: ArrayLike,
    answer_range: AnswerRange,
    *,
    reverse: Iterable[Hashable] = (),
    min_answered: int | None = None,
) -> pd.Series:
    """Each person's total over the items of one scale.

    Parameters
    ----------
    items
        A row for each person and a column for each item, with missing answers as NaN.
    answer_range
        The lowest and highest answer on the form, such as ``(1, 6)``, or a dict with a range for
        each item. Any other answer is an error. Write ``(0.0, 100.0)`` to allow fractions.
    reverse
        The reverse-keyed items. Their answer x counts as lowest + highest − x.
    min_answered
        The fewest answers that still give a total; the total of anyone with fewer is NaN. By
        default every item is needed. If you allow fewer, the total is prorated: a person gets the
        same share of the whole scale's points as they earned on the items they answered. When all
        items have one range, that is their mean answer times the number of items.

    Examples
    --------
    >>> import pandas as pd
    >>> import plainscore as ps
    >>> answers = pd.DataFrame({"sad": [3, 0], "happy": [0, 2]})
    >>> ps.scale_score(answers, (0, 3), reverse="happy").tolist()
    [6.0, 1.0]
    """
    answers = numeric_answers(items)
    lowest, highest = require_in_range(answers, answer_range)
    for item in named_items(answers, reverse):
        answers[item] = lowest[item] + highest[item] - answers[item]

    count = answers.shape[1]
    needed = count if min_answered is None else min_answered
    if needed not in range(1, count + 1):
        raise InputError(f"min_answered is {min_answered!r}. Give a number from 1 to {count}.")

    width = highest - lowest
    above_lowest = answers.to_numpy() - lowest.to_numpy()
    is_answered = ~np.isnan(above_lowest)
    earned = np.nansum(above_lowest, axis=1)
    possible = (is_answered * width.to_numpy()).sum(axis=1)
    possible[is_answered.sum(axis=1) < needed] = np.nan
    totals = lowest.sum() + earned * width.sum() / possible
    return pd.Series(totals, answers.index, name="total")


def require_in_range(
    answers: pd.DataFrame, answer_range: AnswerRange
) -> tuple[pd.Series, pd.Series]:
    """Refuse an answer that is not on the form. Return each item's lowest and highest answer."""
    ranges = [_range_of(item, answer_range) for item in answers.columns]
    for item, given, (low, high) in zip(answers, answers.to_numpy(float).T, ranges, strict=True):
        if (is_outside := (given < low) | (given > high)).any():
            outside = _described(answers[item][is_outside])
            raise InputError(
                f"Item {item!r} has {outside}, outside its range of {low} to {high}. "
                "If that is a code for no answer, replace it with NaN; if not, check the coding."
            )
        whole = isinstance(low, Integral) and isinstance(high, Integral)
        if whole and (is_between := given > np.floor(given)).any():
            between = _described(answers[item][is_between])
            raise InputError(
                f"Item {item!r} has {between}, between the steps of its range. "
                f"Correct that, or allow fractions with the range ({low:.1f}, {high:.1f})."
            )
    limits = pd.DataFrame(ranges, index=answers.columns, dtype=float)
    return limits[0], limits[1]


def named_items(answers: pd.DataFrame, names: Iterable[Hashable]) -> list[Hashable]:
    """The columns that a reverse key names, each once."""
    wanted = as_list(names)
    if unknown := [name for name in wanted if name not in answers.columns]:
        raise InputError(
            f"reverse names {listed(unknown)}, but the items are {listed(answers.columns)}. "
            "Check the spelling."
        )
    return [item for item in answers.columns if item in wanted]


def _range_of(item: Hashable, answer_range: AnswerRange) -> tuple[float, float]:
    limits = answer_range.get(item) if isinstance(answer_range, Mapping) else answer_range
    if limits is None or np.shape(limits) != (2,) or not -np.inf < limits[0] < limits[1] < np.inf:
        raise InputError(
            f"The answer range of item {item!r} is {limits!r}. "
            "Give its lowest and highest answer, such as (1, 6)."
        )
    return limits


def _described(answers: pd.Series) -> str:
    values = listed(np.format_float_positional(value, trim="-") for value in answers.unique())
    return f"the answer {values} in {counted(len(answers), 'row')} (first: {answers.index[0]})"
