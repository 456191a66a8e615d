"""Where a card's risks fail: a pair of boxes whose people had far more cases, or far fewer.

A sum of points cannot hold an interaction. So the observed cases are compared with the expected
ones in each pair of boxes of two items. Typed points are checked in each row of the table of risks.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc

from plainscore.arrays import Array
from plainscore.coding.codebook import CodedRows
from plainscore.coding.item import Item
from plainscore.files.cells import spelled
from plainscore.model.risks import ENOUGH_PEOPLE
from plainscore.scores.card.form import answers_by_box
from plainscore.scores.card.line import Line
from plainscore.scores.card.scorecard import Scorecard
from plainscore.wording import percent

_FEWEST_PEOPLE = 20
# A large difference halves or doubles the odds, and also moves the risk by this much.
_LARGE_ODDS_RATIO, _LARGE_DIFFERENCE = 2, 0.05
_FALSE_POSITIVE_RATE = 0.05


class _Cell(NamedTuple):
    """Some ``rows`` of the sample, which are worth so many independent ``people``.

    ``observed`` and ``expected`` are weighted shares of cases. ``place`` is their row in the table
    of risks; or the two boxes that they ticked, each given as its question's place and its own.
    """

    place: Any
    rows: int
    cases: int
    people: float
    observed: float
    expected: float

    @property
    def difference(self) -> float:
        return abs(self.observed - self.expected)

    @property
    def is_large(self) -> bool:
        low, high = sorted([self.observed, self.expected])
        odds_differ = high * (1 - low) >= _LARGE_ODDS_RATIO * low * (1 - high)
        return odds_differ and self.difference >= _LARGE_DIFFERENCE

    @property
    def p_value(self) -> float:
        """Twice the binomial tail. Unequal risks vary less than equal ones, so this is cautious."""
        observed, expected = self.observed, self.expected
        if observed < expected:
            observed, expected = 1 - observed, 1 - expected
        count = observed * self.people
        return 2 * float(betainc(count, self.people - count + 1, expected))


def misfit_notes(
    card: Scorecard,
    coded: CodedRows,
    is_case: Array,
    weights: Array | float = 1.0,
    worth: float = 1.0,
) -> list[str]:
    """A note on the pair of boxes with the largest difference that is both large and clear.

    A pair is judged if its rows are worth at least 20 people, and Bonferroni's correction allows
    for the number of such pairs. ``weights`` has a weight for each row, in any unit. ``worth`` is
    how many independent people one row is worth, apart from the loss by unequal weights, which is
    allowed for here with Kish's effective sample size.
    """
    if len(card.lines) < 2:
        return []
    row_weights = np.broadcast_to(np.asarray(weights, float), is_case.shape)
    cells = list(_cells(card, coded, is_case, row_weights, worth))
    if (worst := _worst(cells)) is None:
        return []
    return [_in_words(card, worst, is_weighted=bool(np.ptp(row_weights) > 0))]


def row_misfit_notes(
    card: Scorecard, totals: Array, is_case: Array, weights: Array, worth: float = 1.0
) -> list[str]:
    """The same test for each row of the table of risks that is worth at least 10 people."""
    risks, cells = card.risk_of(totals), []
    for row in card.printed_risks.rows:
        inside = row.totals.holds(totals) & (weights > 0)
        own, y = weights[inside], is_case[inside]
        people = round(worth * own.sum() ** 2 / (own @ own), 6) if inside.any() else 0
        if people >= ENOUGH_PEOPLE:
            shares = np.average(y, weights=own), np.average(risks[inside], weights=own)
            cells.append(_Cell(row, len(y), int(y.sum()), people, *shares))
    if (worst := _worst(cells)) is None:
        return []
    # The note gives no count, because the form may withhold this row's.
    side = "low" if worst.observed > worst.expected else "high"
    weighted = " after weighting" if np.ptp(weights) > 0 else ""
    return [
        f"The risk is too {side} for a total of {worst.place.label}. In the development sample, "
        f"{percent(worst.observed)} of the people with that total had the outcome{weighted}, but "
        f"the card gave them a risk of {percent(worst.expected)}. Chance is unlikely to explain "
        "this difference, so check the typed points of the answers that give this total."
    ]


def _worst(cells: list[_Cell]) -> _Cell | None:
    """The largest difference that is both large and clear, with Bonferroni's correction."""
    misfits = [
        cell for cell in cells if cell.is_large and cell.p_value * len(cells) < _FALSE_POSITIVE_RATE
    ]
    return max(misfits, key=lambda cell: cell.difference, default=None)


def _cells(
    card: Scorecard, coded: CodedRows, is_case: Array, weights: Array, worth: float
) -> Iterator[_Cell]:
    """Every pair of boxes that has enough people."""
    risks = card.apply_coded(coded)["risk"].to_numpy()
    ticked = np.array([_ticked(*row, coded) for row in zip(card.lines, card.codebook, strict=True)])
    used = ~np.isnan(risks) & ~np.isnan(ticked).any(axis=0) & (weights > 0)
    ticked, y, weights = ticked[:, used].astype(int), is_case[used], weights[used]
    columns = [np.ones(len(y)), y, weights, weights**2, weights * y, weights * risks[used]]
    width = int(ticked.max(initial=0)) + 1
    for first, second in combinations(range(len(ticked)), 2):
        pairs = ticked[first] * width + ticked[second]
        sums = np.array([np.bincount(pairs, column) for column in columns])
        for pair in np.flatnonzero(sums[0]).tolist():
            rows, cases, weight, squares, observed, expected = sums[:, pair].tolist()
            people = round(worth * weight**2 / squares, 6)
            if people >= _FEWEST_PEOPLE:
                boxes = (first, pair // width), (second, pair % width)
                shares = observed / weight, expected / weight
                yield _Cell(boxes, round(rows), round(cases), people, *shares)


def _ticked(line: Line, item: Item, coded: CodedRows) -> Array:
    """The place of the box that each row ticks. The box for a missing answer is the last."""
    boxes = answers_by_box(line, item)
    numbers = {
        spelled(item.answers[place].value): float(number)
        for number, places in enumerate(boxes)
        for place in places
    }
    ticked = Line(item.name, numbers, None, None).earned(item, coded.codes[item.name])
    return np.where(coded.is_missing(item.name), len(boxes), ticked)


def _in_words(card: Scorecard, cell: _Cell, is_weighted: bool) -> str:
    questions = card.form().printed.questions
    first, second = (
        f"“{questions[place].subject}: {questions[place].boxes[box].text}”"
        for place, box in cell.place
    )
    side = "low" if cell.observed > cell.expected else "high"
    share = percent(cell.observed) + (" after weighting" if is_weighted else "")
    return (
        f"The risk is too {side} for people with both {first} and {second}. In the development "
        f"sample, {cell.cases:,} of {cell.rows:,} had the outcome ({share}), but the card gave "
        f"them a mean risk of {percent(cell.expected)}. The two items may interact, which a sum of "
        "points cannot show."
    )
