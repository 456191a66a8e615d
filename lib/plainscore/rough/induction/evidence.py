"""What a rule must show in the sample itself before it is printed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array, Codes, Columns, Floats, is_numeric
from plainscore.coding.outcomes.yes_no import plain_case
from plainscore.rough.induction.candidates import Candidates, Mask, higher_word

# In standard errors: how much commoner the class must be where a condition holds than elsewhere.
_WITH_THE_TREND = 1.28
_AGAINST_THE_TREND = 3.0
# By clinical convention, a finding with this likelihood ratio is strong evidence for a diagnosis.
_STRONG_RATIO = 10
# As many as a rating from 0 to 10 has.
_FEW_ANSWERS = 11


@dataclass(frozen=True)
class Limits:
    """The fewest rows that a rule must get right, and the most rules and conditions in all.

    Where a rule holds, the odds of its class must be ``lift`` times those of everyone. With
    ``by_absence``, it is also enough that the odds are much lower where a lone condition fails.
    """

    support: int
    rules: float
    conditions: int
    lift: float = 1.2
    by_absence: bool = True


def says_enough(support: Array, matched: Array, share: float, limits: Limits) -> Mask:
    """Whether a class with this ``share`` of all rows is clearly commoner in the ``matched``."""
    return support * (1 - share) >= limits.lift * share * (matched - support)


def credible_conditions(candidates: Candidates, is_case: Mask, limits: Limits) -> Mask:
    """Which conditions may stand alone as a rule for the cases.

    One that runs against its item's overall trend, as one end of a U does, needs strong evidence.
    """
    share, people = candidates.mean(is_case), candidates.counts.sum()
    support, matched = candidates.weighted_sums(is_case, np.ones(len(is_case)))
    # The least support protects people, so it counts rows whatever their weights.
    has_enough = candidates.sums(is_case[:, None].astype(float))[:, 0] >= limits.support
    error = np.sqrt(share * (1 - share) * matched * (1 - matched / people))
    trends = _trends(candidates, is_case)[candidates.column_of]
    is_against = np.where(candidates.is_high_side, trends < 0, trends > 0)
    least = np.where(is_against, _AGAINST_THE_TREND, _WITH_THE_TREND)
    is_clear = support - share * matched >= least * error
    is_telling = says_enough(support, matched, share, limits)
    if limits.by_absence:
        is_telling |= _is_rare_without(candidates, is_case, support, matched, limits)
    return is_clear & is_telling & has_enough


def _is_rare_without(
    candidates: Candidates, is_case: Mask, support: Floats, matched: Floats, limits: Limits
) -> Mask:
    """Whether the odds of a case are at most half of everyone's in those who fail a condition.

    A condition that most people meet cannot raise their odds much, however well it separates them
    from the others. People who gave no answer are not counted among the others. This is for
    items with few answers, since a measurement can be cut where fewer people meet the condition.
    """
    counts = candidates.counts
    weights = np.array([counts * is_case, counts])
    answered = np.array([weights @ (one.ranks < len(one.values)) for one in candidates.columns])
    cases, others = answered[candidates.column_of].T - [support, matched]
    is_lowered = 2 * cases * (counts @ ~is_case) <= (others - cases) * (counts @ is_case)
    has_few = np.array([len(column.values) <= _FEW_ANSWERS for column in candidates.columns])
    is_lowered &= has_few[candidates.column_of]
    return is_lowered & (others - cases >= limits.support)


def strongest_sign(candidates: Candidates, is_case: Mask) -> int | None:
    """The yes/no answer with the highest likelihood ratio, if that is high and beyond chance."""
    cases, controls = candidates.weighted_sums(is_case, ~is_case)
    share, matched = candidates.mean(is_case), cases + controls
    error = np.sqrt(share * (1 - share) * matched * (1 - matched / candidates.counts.sum()))
    is_two_valued = np.array([len(column.values) == 2 for column in candidates.columns])
    is_sign = is_two_valued[candidates.column_of]
    is_sign &= cases - share * matched >= _AGAINST_THE_TREND * error
    # Half a person keeps the ratio finite where no control has the sign.
    ratios = np.where(is_sign, cases / (controls + 0.5) * (1 - share) / share, 0)
    return int(ratios.argmax()) if ratios.max(initial=0) >= _STRONG_RATIO else None


def clearly_against(
    columns: Columns, levels: Codes, directions: Mapping[Any, int], counts: Floats
) -> list[Any]:
    """The columns whose ranks clearly run against the classes, if read in these directions."""
    return [
        name
        for name, column in columns.items()
        if directions[name] * _rank_trend(column, levels, counts) < -_AGAINST_THE_TREND
    ]


def directions_of_words(columns: Columns, levels: Codes, counts: Floats) -> dict[Any, int]:
    """The direction of each column whose words have no order.

    Neither of two such words is expected to be worse, so any trend decides. More words get 0, which
    lets each of them raise the class.
    """
    directions = {}
    for name, column in columns.items():
        if is_numeric(column) or plain_case(words := _words(column)) is not None:
            continue
        if len(words) == 2:
            directions[name] = -1 if _rank_trend(column, levels, counts) < 0 else 1
        else:
            directions[name] = 0
    return directions


def _words(column: Array) -> list[Any]:
    return list(pd.unique(column[~pd.isna(column)]))


def _rank_trend(column: Array, levels: Codes, counts: Floats) -> float:
    """In standard errors, how the class rises with a number, or with the higher of two words."""
    known = ~pd.isna(column)
    values, levels, counts = column[known], levels[known], counts[known]
    if not is_numeric(column):
        if len(words := _words(values)) != 2:
            return 0.0
        values = (values == higher_word(words)).astype(float)
    if not (known.any() and np.ptp(values) and np.ptp(levels)):
        return 0.0
    spread = np.cov(pd.Series(values).rank(), levels, aweights=counts)
    return float(spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]) * np.sqrt(counts.sum()))


def _trends(candidates: Candidates, is_case: Mask) -> Floats:
    """For each number, the pairs in which the case is higher less those in which it is lower."""
    trends = np.zeros(len(candidates.columns))
    for place, column in enumerate(candidates.columns):
        if is_numeric(column.values):
            bins, count = candidates.bins(place)
            counts = np.bincount(2 * bins + is_case, candidates.counts, 2 * count).reshape(count, 2)
            controls, cases = counts[:-1].T
            trends[place] = cases @ controls.cumsum() - controls @ cases.cumsum()
    return trends
