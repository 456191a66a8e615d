"""Where a measurement may be cut: at round numbers, with enough people between them."""

import math
from bisect import bisect_left
from itertools import pairwise
from typing import Any

import numpy as np

from plainscore.arrays import Array
from plainscore.coding.bands import between
from plainscore.coding.item import CATEGORY, Item
from plainscore.coding.proposal.non_items import FEWEST_PEOPLE
from plainscore.errors import InputError
from plainscore.maths.rounding import roundest, unit_of
from plainscore.options import as_list

MOST_BANDS = 5
# A band with more than this share of the rows is cut again.
_WIDE_BAND = 0.2
# So is a narrower one whose two parts differ by this much, in chi-square and in their odds.
_CLEAR_CHI_SQUARE, _LARGE_ODDS_RATIO = 10, 2


def fewest_in_a_band(people: int) -> int:
    """How many people a band must hold: 5% of the sample, but from 10 to 30, and never under 1%."""
    if people < 40:
        return max(people // 4, FEWEST_PEOPLE)
    usual = min(max(math.ceil(0.05 * people), 10), 30)
    return max(usual, people // 100)


def stated_cuts(item: Item, codes: Array, given: Any) -> Array:
    """A user's cuts, in order. Each is the lowest value of a band, in the file's units."""
    if item.kind == CATEGORY or item.bands:
        why = "its codebook already gives its bands" if item.bands else "its answers have no order"
        raise InputError(f"{item.name!r} cannot be cut, because {why}.")
    try:
        cuts = np.unique(np.array(as_list(given), float))
    except (TypeError, ValueError):
        cuts = np.empty(0)
    if not (0 < len(cuts) < MOST_BANDS and np.isfinite(cuts).all()):
        raise InputError(
            f"The cuts of {item.name!r} are {given!r}. Give from 1 to {MOST_BANDS - 1} numbers."
        )
    values = item.mirrored(codes[~np.isnan(codes)])
    for band in between(cuts.tolist()):
        if band.holds(values).sum() < FEWEST_PEOPLE:
            raise InputError(
                f"Fewer than {FEWEST_PEOPLE} people have a value of {item.name!r} that is {band}. "
                "Check the cut and its unit."
            )
    return cuts


def round_cuts(
    values: Array, is_case: Array, person_of: Array | None, worth: float, weights: Array
) -> Array:
    """The cuts that a card may use.

    The values are cut at the roundest number near their middle, and then so is each wide part.
    Risks often change in the tails, so those are cut for as long as a round number leaves enough
    people beyond it. Any other part is cut only if the risk clearly jumps inside it.

    ``person_of`` numbers the people, where some have several rows, and one row is ``worth`` so many
    independent people. The ``weights`` have a mean of 1.
    """
    answered = np.flatnonzero(~np.isnan(values))
    order, rows = answered[values[answered].argsort()], len(answered)
    # The search reads one number at a time, which is far quicker from a view than from an array.
    ordered = values[order].data
    weight_before = _sums_before(weights[order]).data
    cases_before = _sums_before((weights * is_case)[order]).data

    def people(start: int, end: int) -> int:
        return end - start if person_of is None else len(np.unique(person_of[order[start:end]]))

    def cases_and_controls(start: int, end: int) -> tuple[float, float]:
        cases = cases_before[end] - cases_before[start]
        return worth * cases, worth * (weight_before[end] - weight_before[start] - cases)

    def roundest_cut(start: int, end: int) -> tuple[float, int] | None:
        """The cut, and the first row above it."""
        # Where most values are equal, there may be no cut near the middle.
        for margin in (max((end - start) // 5, fewest), fewest):
            low, high = ordered[start + margin - 1], ordered[end - margin]
            if low < high:
                cut = roundest(low, high)
                middle = bisect_left(ordered, cut, start, end)
                if people(start, middle) >= fewest and people(middle, end) >= fewest:
                    return cut, middle
        return None

    def cuts_between(start: int, end: int, last_cut: float) -> list[float]:
        if end - start < 2 * fewest or not (found := roundest_cut(start, end)):
            return []
        cut, middle = found
        is_wide = end - start > _WIDE_BAND * rows
        # After a cut at 10, one at 15 or 20 is round, and one at 19 is not.
        is_round_tail = (start == 0 or end == rows) and abs(cut - last_cut) < 3.5 * unit_of(cut)
        if (
            is_wide
            or is_round_tail
            or _jumps(*cases_and_controls(start, middle), *cases_and_controls(middle, end))
        ):
            return [*cuts_between(start, middle, cut), cut, *cuts_between(middle, end, cut)]
        return []

    fewest = fewest_in_a_band(people(0, rows))
    return np.array(cuts_between(0, rows, math.nan))


def _sums_before(values: Array) -> Array:
    sums = np.zeros(len(values) + 1)
    values.cumsum(out=sums[1:])
    return sums


def _jumps(a: float, b: float, c: float, d: float) -> bool:
    """Whether two bands differ clearly and by much, given the cases and controls of each."""
    margins = (a + b) * (c + d) * (a + c) * (b + d)
    is_clear = (a + b + c + d) * (a * d - b * c) ** 2 > _CLEAR_CHI_SQUARE * margins
    return is_clear and max(a * d, b * c) > _LARGE_ODDS_RATIO * min(a * d, b * c)


def in_bands(shape: Array, people: Array, cuts: Array) -> Array:
    """A measurement's shape in at most five bands. The most alike neighbours merge first.

    A cut that is ten times as round counts as twice as useful, so that 1 is kept before 0.8.
    """
    units = np.array([unit_of(cut) for cut in cuts.tolist()])
    roundness = (units.clip(max=np.abs(cuts).max() or 1) ** math.log10(2)).tolist()
    bands = [(value, size, 1) for value, size in zip(shape.tolist(), people.tolist(), strict=True)]
    while len(bands) > MOST_BANDS:
        # Ward's criterion: how much the merger adds to the sum of squares.
        squares = [(a - b) ** 2 * m * n / (m + n) for (a, m, _), (b, n, _) in pairwise(bands)]
        losses = [one * weight for one, weight in zip(squares, roundness, strict=True)]
        at = losses.index(min(losses))
        (a, m, boxes_of_a), (b, n, boxes_of_b) = bands[at : at + 2]
        bands[at : at + 2] = [((a * m + b * n) / (m + n), m + n, boxes_of_a + boxes_of_b)]
        del roundness[at]
    return np.repeat([value for value, _, _ in bands], [boxes for _, _, boxes in bands])
