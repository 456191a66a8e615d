"""Answers as boxes on a form.

An item's boxes are its answers, the bands of a measurement, or the levels of a category. A missing
answer is one more box.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.item import CATEGORY, ORDERED, Item
from plainscore.coding.outcomes.ordered import Ordered
from plainscore.coding.outcomes.weighting import worth_of_a_row
from plainscore.coding.outcomes.yes_no import YesNo
from plainscore.coding.rare_levels import independent_units, person_of_each_row
from plainscore.coding.sample import Sample
from plainscore.scores.short.cuts import round_cuts

_WIDEST_RATING = 20


@dataclass(frozen=True, eq=False)
class Boxes:
    """Person × item ``values``: a measurement in the file's units, or else the number of a box.

    A missing answer is NaN. ``is_rating`` marks the items whose answers are a short scale of equal
    steps. ``person_of`` numbers each row's person, and is None if each person has one row.
    ``unit_of`` numbers the rows that are not independent, as a survey's sampling units are.

    A measurement may have ``stated_cuts``. An ordered item that the user has cut has a box for each
    part, and ``box_of_answer`` gives the box of each of its answers, in the order of their codes.
    """

    items: Sequence[Item]
    values: Array
    is_rating: Array
    is_category: Array
    person_of: Array | None
    unit_of: Array | None
    stated_cuts: Mapping[int, Array] = field(default_factory=dict)
    box_of_answer: Mapping[int, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, sample: Sample) -> "Boxes":
        items = sample.entries.items
        values = np.array([_box_values(item, sample.columns[item.name]) for item in items]).T
        is_rating = np.array([_is_rating(item) for item in items])
        is_category = np.array([item.kind == CATEGORY for item in items])
        person_of = person_of_each_row(sample)
        has_repeats = person_of.max() + 1 < len(sample)
        people = person_of if has_repeats else None
        return cls(items, values, is_rating, is_category, people, independent_units(sample))

    def constrained(self, barred: Sequence[int], cuts: Mapping[int, Array]) -> "Boxes":
        """The boxes with these cuts. A ``barred`` item gets one box, and so can predict nothing."""
        items, values, is_rating = list(self.items), self.values.copy(), self.is_rating.copy()
        stated_cuts, box_of_answer = {}, {}
        for at, own in cuts.items():
            if (item := items[at]).is_free:
                stated_cuts[at] = own
                continue
            parts = np.searchsorted(own, item.steps, side="right")
            box_of_answer[at] = parts if item.mirror is None else (len(own) - parts)[::-1]
            answered = ~np.isnan(values[:, at])
            values[answered, at] = box_of_answer[at][values[answered, at].astype(int)]
            items[at], is_rating[at] = replace(item, answers=item.answers[: len(own) + 1]), False
        values[:, barred] = 0
        stated: dict[str, Any] = {"stated_cuts": stated_cuts, "box_of_answer": box_of_answer}
        return replace(self, items=items, values=values, is_rating=is_rating, **stated)

    @cached_property
    def varies(self) -> Array:
        """Which items were given more than one answer."""
        return np.fmax.reduce(self.values) > np.fmin.reduce(self.values)


class Binned:
    """Everyone's boxes, with each measurement cut into narrow bands that are learnt from ``rows``.

    ``bins`` is person × item, and ``counts`` has each item's number of boxes. A table of item × box
    has ``width`` columns for the answers, and a last one for the missing answer. ``people`` is such
    a table, of the weight of the ``rows`` in each box, and ``rows_in_box`` counts them.

    The censored leave the ``rows`` once they have given their weight to the others. The ``weights``
    have a mean of 1, and ``worth`` is how many independent people one row is worth.

    The ``target`` is 1 for a case and 0 for a control. For classes in order it is twice the
    mid-rank, which also differs by 1 between two classes. A test of its covariance with an item is
    the score test of proportional odds. ``ordered_classes`` then has each row's class.
    """

    def __init__(self, boxes: Boxes, rows: Array, outcome: YesNo | Ordered) -> None:
        self.weights, self.is_weighted = np.ones(len(rows)), False
        if outcome.weighting is not None:
            rows, self.weights = outcome.weighting.of_rows(rows)
            self.is_weighted = bool((self.weights != 1).any())
        self.boxes, self.rows = boxes, rows
        self.ordered_classes = None
        if isinstance(outcome, Ordered):
            own = outcome.take(rows)
            self.ordered_classes, self.target = own.codes, 2 * own.mid_ranks[own.codes]
            self.variance = self.mean((self.target - 1) ** 2)
            self.is_case = own.in_upper_half  # This serves only to find where a risk jumps.
        else:
            self.is_case = self.target = outcome.is_case[rows]
            self.variance = self.mean(self.is_case) * (1 - self.mean(self.is_case))
        self.person_of = None if boxes.person_of is None else boxes.person_of[rows]
        self.units = units = None if boxes.unit_of is None else boxes.unit_of[rows]
        self.worth = worth_of_a_row(self.target - self.mean(self.target), self.weights, units)

        bins = boxes.values.copy()
        self.counts = np.array([len(item.answers) for item in boxes.items])
        self.cuts = {}
        for at, item in enumerate(boxes.items):
            if item.is_free:
                if at in boxes.stated_cuts:
                    self.cuts[at] = boxes.stated_cuts[at]
                else:
                    self.cuts[at] = round_cuts(
                        bins[rows, at], self.is_case, self.person_of, self.worth, self.weights
                    )
                bins[:, at] = np.searchsorted(self.cuts[at], bins[:, at], side="right")
                self.counts[at] = len(self.cuts[at]) + 1
        self.width = max(int(self.counts.max()), 1)
        self.bins = np.where(np.isnan(boxes.values), self.width, bins).astype(np.intp)

        self._cells = (self.bins[rows] + (self.width + 1) * np.arange(len(self.counts))).ravel()
        self.people = self.sums(np.ones(len(rows)))
        self.rows_in_box = self.sums(1 / self.weights).round() if self.is_weighted else self.people
        self.boxes_used = np.count_nonzero(self.people[:, :-1], axis=1)

    def mean(self, values: Array) -> float:
        """The weighted mean of a value for each of the ``rows``."""
        return float((self.weights * values).mean())

    def sums(self, values: Array) -> Array:
        """Item × box: the weighted sum of a value for each of the ``rows``."""
        items = len(self.counts)
        sums = np.bincount(
            self._cells, np.repeat(self.weights * values, items), items * (self.width + 1)
        )
        return sums.reshape(items, -1)

    @cached_property
    def lines(self) -> Array:
        """Item × answer: a straight line through the boxes, with a mean of 0 and a spread of 1.

        A measurement's line lies between its own units and its ranks, so that neither a long tail
        nor a crowd of normal values rules it.
        """
        people = self.people[:, :-1]
        lines = standardised(np.arange(self.width), people)
        if measured := list(self.cuts):
            people, rows = people[measured], self.rows_in_box[measured, :-1]
            ordered = np.sort(self.boxes.values[:, measured][self.rows].T)
            middle_rows = (rows.cumsum(axis=1) - rows / 2).astype(int).clip(max=len(self.rows) - 1)
            medians = np.nan_to_num(np.take_along_axis(ordered, middle_rows, axis=1))
            middle_ranks = people.cumsum(axis=1) - people / 2
            own_units, ranks = standardised(medians, people), standardised(middle_ranks, people)
            lines[measured] = standardised(own_units + ranks, people)
        return lines

    def people_who_skipped(self, at: int) -> int:
        """How many different people left this item unanswered."""
        if self.person_of is None:
            return int(self.rows_in_box[at, -1])
        return len(np.unique(self.person_of[self.bins[self.rows, at] == self.width]))


def centred(table: Array, weights: Array) -> Array:
    """Each row of a table, less its weighted mean."""
    total = np.maximum(weights.sum(axis=-1, keepdims=True), 1e-12)
    return table - (table * weights).sum(axis=-1, keepdims=True) / total


def spread(table: Array, weights: Array) -> Array:
    """The weighted standard deviation of each row of a table."""
    total = np.maximum(weights.sum(axis=-1), 1e-12)
    return np.sqrt((centred(table, weights) ** 2 * weights).sum(axis=-1) / total)


def standardised(table: Array, weights: Array) -> Array:
    """Each row of a table, with a weighted mean of 0 and a standard deviation of 1."""
    return centred(table, weights) / np.maximum(spread(table, weights), 1e-12)[..., None]


def _box_values(item: Item, codes: Array) -> Array:
    if item.is_free:
        return item.mirrored(codes)
    if _is_rating(item):
        return np.round((codes - min(item.codes)) / _step(item)).clip(0, len(item.codes) - 1)
    order = item.codes if item.kind == CATEGORY else sorted(item.codes)
    boxes = pd.Index(order, dtype=codes.dtype).get_indexer(codes)
    return np.where(boxes < 0, np.nan, boxes)


def _is_rating(item: Item) -> bool:
    """Whether the answers are a short scale of equal steps."""
    if item.kind != ORDERED:
        return False
    width = item.steps[-1] - item.steps[0]
    return width == _step(item) * (len(item.steps) - 1) and width <= _WIDEST_RATING


def _step(item: Item) -> float:
    return item.steps[1] - item.steps[0] if len(item.steps) > 1 else 1
