"""Keeping out of a report whatever rests on so few people that it could disclose one of them."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.item import BLANK, OTHER
from plainscore.coding.rare_levels import person_of_each_row
from plainscore.coding.sample import Sample
from plainscore.model.base import Model
from plainscore.model.small_counts import safe_cuts
from plainscore.options import option

AnyModel = TypeVar("AnyModel", bound=Model)


@dataclass(frozen=True, eq=False)
class Disclosure:
    """Counts people, where one person may have several rows, against the ``fewest`` allowed.

    Where some are censored, only the rows whose outcome ``is_known`` can hide an outcome.
    """

    fewest: int
    person_of: Array
    is_known: Array | bool = True

    @classmethod
    def of(cls, sample: Sample, fewest: int) -> "Disclosure":
        is_known = True if sample.target is None else sample.target.is_known
        return cls(fewest, person_of_each_row(sample), is_known)

    def among(self, is_counted: Array | None) -> "Disclosure":
        """The same for a table of only these rows. None stands for all."""
        if is_counted is None:
            return self
        is_known = np.broadcast_to(self.is_known, is_counted.shape)
        return Disclosure(self.fewest, self.person_of[is_counted], is_known[is_counted])

    def people(self, rows: Array) -> int:
        """How many people have these rows."""
        return int(np.count_nonzero(np.bincount(self.person_of[rows])))

    def is_few(self, rows: Array) -> bool:
        """Whether these rows are those of too few people, or of too few with a known outcome."""
        return self.is_few_people(rows) or self.is_few_people(rows & self.is_known)

    def is_few_people(self, rows: Array) -> bool:
        """Whether somebody has these rows, but too few people do."""
        return 0 < self.people(rows) < self.fewest

    def parts_safely(self, values: Array, cutoffs: Any) -> Array:
        """Which cut-offs leave enough people, or nobody, above, below and between them.

        Two cut-offs that differ by one person would show that person's outcome.
        """
        return safe_cuts(values, cutoffs, self.is_few)

    def with_people(self, model: AnyModel, totals: Array, cutoffs: Any = ()) -> AnyModel:
        """The model, whose table of risks gives no small count, even beside these cut-offs."""
        if model.risks is None:
            return model
        risks = model.risks.with_people(totals, self.person_of, self.fewest, cutoffs)
        return replace(model, risks=risks)  # type: ignore[type-var]

    def inner_range(self, values: Array) -> tuple[float, float]:
        """The values beyond which only too few people lie."""
        rows = np.broadcast_to(self.is_known, len(values))
        by_person = pd.Series(values[rows]).groupby(self.person_of[rows])
        lows, highs = np.sort(by_person.min()), np.sort(by_person.max())
        place = min(self.fewest, len(lows))
        return float(lows[place - 1]), float(highs[-place])

    def pooled(self, levels: pd.Series) -> pd.Series:
        """The levels, with the rare ones as "(other)". A missing level is one too."""
        levels = levels.astype(object).where(levels.notna(), BLANK)
        sizes = {level: self.people((levels == level).to_numpy()) for level in levels.unique()}
        rare = [level for level, size in sizes.items() if size < self.fewest]
        return levels.mask(levels.isin(rare), OTHER).map(str)

    def withheld_cells(self, people: Array) -> Array:
        """Which cells of a level × class table of people to withhold.

        Those are the small ones, and then the next smallest in any row or column whose total
        would give a withheld cell, or would show that the withheld cells have few people together.
        """
        is_withheld = people < self.fewest if self.fewest > 1 else np.zeros(people.shape, bool)
        # Each line shares its cells with is_withheld, so a change to it changes the table.
        lines = [*zip(people, is_withheld, strict=True), *zip(people.T, is_withheld.T, strict=True)]
        while exposed := [line for line in lines if self._is_exposed(*line)]:
            counts, withheld = exposed[0]
            withheld[np.where(withheld, np.inf, counts).argmin()] = True
        return is_withheld

    def withheld_table(self, people: Array) -> Array:
        """The same for a table whose first column is everyone, and whose others are the classes."""
        # A level that nobody has discloses nobody.
        occurs = people[:, 0] > 0
        is_withheld = np.zeros(people.shape, bool)
        is_withheld[occurs, :1] = self.withheld_cells(people[occurs, :1])
        is_withheld[occurs, 1:] = self.withheld_cells(people[occurs, 1:])
        is_withheld[is_withheld[:, 0]] = True
        return is_withheld

    def _is_exposed(self, counts: Array, withheld: Array) -> bool:
        is_small = 0 < counts[withheld].sum() < self.fewest
        return bool((withheld.sum() == 1 or is_small) and not withheld.all())

    @property
    def how_to_show(self) -> str:
        """A sentence to follow one that says what is withheld."""
        return f"To show them, use {option('fewest_people', 1)}."

    @property
    def on_thresholds(self) -> str:
        """A sentence for a table of net benefit that lacks some rows."""
        return (
            f"A threshold is left out where it would identify fewer than {self.fewest} people. "
            f"To show it, use {option('fewest_people', 1)}."
        )

    @property
    def note(self) -> str:
        """A sentence for the end of a report."""
        if self.fewest <= 1:
            return "Small counts were not withheld, so a count or a rule may rest on one person."
        return (
            f"Levels, counts, extreme values and rules that are based on fewer than {self.fewest} "
            "people are pooled or withheld. Counts from which subtraction would give them are "
            "withheld too. This does not guarantee anonymity: rates such as a sensitivity are "
            "shown, and can imply a small number of cases. To withhold less, use "
            f"{option('fewest_people', 1)}."
        )
