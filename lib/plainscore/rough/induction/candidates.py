"""Every condition that a search may try, and sums over the rows that meet each one."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plainscore.arrays import Array, Codes, Columns, Floats, is_numeric
from plainscore.coding.outcomes.yes_no import plain_case
from plainscore.maths.rounding import roundest
from plainscore.rough.conditions import (
    Between,
    Condition,
    Equals,
    OneOf,
    Premise,
    is_yes_no,
    readable,
    tidied,
)
from plainscore.rough.induction.bin_sums import BinSums
from plainscore.rough.sets.cuts import midpoints

Mask = NDArray[np.bool_]
# A rule under construction: the positions of its conditions among the candidates.
Path = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Ranked:
    """A column as its distinct ``values``, and each row's place among them, missing ones last."""

    name: Any
    values: Array
    ranks: Array

    @classmethod
    def of(cls, name: Hashable, column: Array) -> "Ranked":
        if is_numeric(column) and len(column) and 0 <= column.min() <= column.max() < 256:
            small = column.astype(np.uint8)
            if (small == column).all():  # To count ratings is quicker than to look each one up.
                is_seen = np.bincount(small) > 0
                values = np.flatnonzero(is_seen).astype(column.dtype)
                return cls(name, values, (is_seen.cumsum() - 1).astype(np.int16).take(small))
        places, values = pd.factorize(column)
        order = np.argsort(values if is_numeric(column) else values.astype(str))
        return cls(name, values[order], np.append(np.argsort(order), len(values))[places])

    def cuts(self, most: int | None, span: int = 1) -> Floats:
        """Where a number may be cut: at ``most`` so many round places, or between any two values.

        Each is the roundest number in its own stretch of the people. The stretches are shorter in
        the tails, where a rare class is often found. A ``span`` of several gives rounder cuts.
        """
        if most is None:
            return midpoints(self.values)
        if len(self.values) <= most + 1:
            return np.array([roundest(*ends) for ends in pairwise(self.values.tolist())])
        below = np.bincount(self.ranks)[: len(self.values)].cumsum()
        shares = (1 - np.cos(np.pi * np.arange(most + 1) / most)) / 2
        ends = self.values[np.unique(np.searchsorted(below, shares * below[-1]))].tolist()
        return np.unique([roundest(*pair) for pair in zip(ends, ends[span:], strict=False)])

    def edges(self, cuts: Floats) -> Codes:
        """The rank at which each bin begins, and then that of the missing answers."""
        if not is_numeric(self.values) or not len(self.values):
            return np.arange(len(self.values) + 1)
        return np.concatenate([[0], np.searchsorted(self.values, cuts), [len(self.values)]])

    def side(self, cut: float, above: bool) -> Condition:
        """The numbers from this cut upwards, or those below it."""
        if is_yes_no(self.values):
            return Equals(self.name, int(above))
        return Between(self.name, low=cut) if above else Between(self.name, high=cut)


class Candidates:
    """Each side of each cut of a number, each word, and all words but one.

    A column's values are put into bins, and a condition is a run of bins or the rest of its column.
    So one running sum over the bins gives a sum for every condition. ``directions`` keeps only the
    high side of a column marked 1, and the low side of one marked −1. The high side of two words is
    their :func:`higher_word`, and a column marked 0 keeps all its conditions. ``counts`` says how
    many independent people each row counts as, which is 1 unless the rows have weights.
    """

    def __init__(
        self,
        columns: list[Ranked],
        most_cuts: int | None = None,
        directions: Mapping[Any, int] | None = None,
        counts: Floats | None = None,
    ) -> None:
        self.columns, self.people = columns, len(columns[0].ranks)
        self.counts = np.ones(self.people) if counts is None else counts
        self._most_cuts = most_cuts
        self._cuts = [
            column.cuts(most_cuts) if is_numeric(column.values) else np.empty(0)
            for column in columns
        ]
        self._edges = list(map(Ranked.edges, columns, self._cuts))
        widths = np.array([len(edges) for edges in self._edges])
        self._first = widths.cumsum() - widths
        self._missing_bin = self._first + widths - 1
        # A large table has tens of millions of cells, so their bins take as few bytes as they can.
        self._bins = np.empty((len(columns), self.people), np.min_scalar_type(widths.max()))
        for at, (edges, one) in enumerate(zip(self._edges, columns, strict=True)):
            bin_of_rank = np.repeat(np.arange(len(edges)), np.diff(edges, append=edges[-1] + 1))
            self._bins[at] = bin_of_rank.astype(self._bins.dtype).take(one.ranks)
        self._in_bins = BinSums(self._bins, widths.tolist())

        # A number has a run from each cut upwards, and a word a run of its own bin.
        column = np.repeat(np.arange(len(columns)), widths)
        bins, first, missing_bin = (
            np.arange(len(column)),
            self._first[column],
            self._missing_bin[column],
        )
        is_word = np.array([not is_numeric(one.values) for one in columns])[column]
        is_run = (bins < missing_bin) & (is_word | (bins > first)) & (missing_bin - first > 1)
        has_rest = is_run & (~is_word | (missing_bin - first > 2))
        if directions:
            wanted = np.array([directions.get(one.name, 0) for one in columns])[column]
            is_high = np.concatenate(list(map(_is_higher_word, columns, widths)))
            has_rest &= wanted <= 0
            is_run &= np.where(is_word, wanted * np.where(is_high, 1, -1), wanted) >= 0
        self._start = np.concatenate([bins[is_run], bins[has_rest]])
        self._stop = np.where(is_word, bins + 1, missing_bin)[self._start]
        self._column = column[self._start]
        self._runs = int(is_run.sum())
        self.cuts = max(2, len(np.unique(self._start)))

    def __len__(self) -> int:
        return len(self._start)

    @property
    def column_of(self) -> Codes:
        """For each condition, the place of its column."""
        return self._column

    @property
    def is_high_side(self) -> Mask:
        """For each condition on a number, whether it holds from its cut upwards."""
        return np.arange(len(self)) < self._runs

    @cached_property
    def cut_of(self) -> Floats:
        """For each condition on a number, its cut. One on words has NaN."""
        by_bin = np.full(self._missing_bin[-1] + 1, np.nan)
        for cuts, first in zip(self._cuts, self._first, strict=True):
            by_bin[first + 1 : first + 1 + len(cuts)] = cuts
        return by_bin[self._start]

    @cached_property
    def is_roundest(self) -> Mask:
        """Which conditions have no rounder cut next to theirs."""
        by_bin = np.ones(self._missing_bin[-1] + 1, bool)
        for column, cuts, first in zip(self.columns, self._cuts, self._first, strict=True):
            if 0 < len(cuts) < len(column.values) - 1:
                rounder = column.cuts(self._most_cuts, span=4)
                by_bin[first + 1 : first + 1 + len(cuts)] = np.isin(cuts, rounder)
        return by_bin[self._start]

    def bins(self, place: int) -> tuple[Codes, int]:
        """Each row's bin in one column, and how many bins there are. The last is for no answer."""
        return self._bins[place].astype(np.intp), len(self._edges[place])

    def middles(self, place: int) -> Floats:
        """The middle one of the distinct values in each bin of a number."""
        edges = self._edges[place]
        return self.columns[place].values[(edges[:-1] + edges[1:] - 1) // 2].astype(float)

    def sums(self, weights: Floats) -> Floats:
        """Condition × kind of weight, from row × kind of weight."""
        running = np.vstack([np.zeros(weights.shape[1]), self._in_bins(weights)]).cumsum(axis=0)
        sums = running.take(self._stop, axis=0) - running.take(self._start, axis=0)
        answered = running[self._missing_bin] - running[self._first]
        sums[self._runs :] = answered.take(self._column[self._runs :], axis=0) - sums[self._runs :]
        return sums

    def weighted_sums(self, *values: Array) -> Floats:
        """Kind of value × condition, with each row counted as often as ``counts`` says."""
        return self.sums(np.column_stack(values) * self.counts[:, None]).T

    def mean(self, values: Array) -> float:
        """The weighted mean of a value for each row."""
        return float(self.counts @ values / self.counts.sum())

    def meeting(self, at: int) -> Mask:
        """The rows that meet one condition."""
        place = self._column[at]
        bins, first = self._bins[place], self._first[place]
        inside = (int(self._start[at] - first) <= bins) & (bins < int(self._stop[at] - first))
        return inside if at < self._runs else ~inside & (bins < len(self._edges[place]) - 1)

    def matching(self, path: Iterable[int]) -> Mask:
        """The rows that meet all these conditions."""
        rows = np.ones(self.people, bool)
        for at in path:
            rows &= self.meeting(at)
        return rows

    def premise(self, path: Iterable[int]) -> Premise:
        """The conditions in the table's own units."""
        return tidied(map(self._condition, path), (column.name for column in self.columns))

    def _condition(self, at: int) -> Condition:
        place = self._column[at]
        column = self.columns[place]
        rank = self._start[at] - self._first[place]
        if is_numeric(column.values):
            cut = float(self._cuts[place][rank - 1])
            if self._most_cuts is None:
                (cut,) = readable([cut], column.values)
            return column.side(cut, above=at < self._runs)
        if at < self._runs:
            return Equals(column.name, column.values[rank])
        return OneOf(column.name, tuple(np.delete(column.values, rank)))


def ranked(columns: Columns) -> list[Ranked]:
    """Every column of a table, ranked."""
    return [Ranked.of(name, column) for name, column in columns.items()]


def higher_word(words: list[Any]) -> Any:
    """Of two words, the one that means yes, or else the later in the alphabet."""
    yes = plain_case(words)
    return max(words, key=str, default=None) if yes is None else yes


def _is_higher_word(column: Ranked, width: int) -> Mask:
    """Which of a column's bins holds its higher word."""
    if is_numeric(column.values):
        return np.zeros(width, bool)
    return np.append(column.values == higher_word(column.values.tolist()), False)
