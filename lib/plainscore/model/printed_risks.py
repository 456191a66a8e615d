"""The table of risks as a form prints it: only the totals that can occur, in whole percents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from plainscore.arrays import Array
from plainscore.coding.bands import Band
from plainscore.model.risks import EXTREME_RISK, RiskTable
from plainscore.model.small_counts import WITHHELD
from plainscore.wording import percent

# With a larger standard error of the log-odds, the totals separate the classes.
_USELESS_ERROR = 20


@dataclass(frozen=True)
class PrintedRow:
    """The ``totals`` of a row, the ``least`` and the ``most`` of their risks, and an interval."""

    totals: Band
    least: float
    most: float
    low: float = math.nan
    high: float = math.nan
    people: int | None = None

    @property
    def label(self) -> str:
        """The totals in words."""
        is_any = self.totals.low == -math.inf and self.totals.high == math.inf
        return "any" if is_any else str(self.totals)


@dataclass(frozen=True)
class PrintedRisks:
    """The rows of the table, lowest total first. Risks that ``are_stated`` keep their digits."""

    rows: tuple[PrintedRow, ...]
    are_stated: bool = False

    @classmethod
    def stated(cls, risks: Sequence[tuple[Band, float]]) -> "PrintedRisks":
        """The table of a published score."""
        return cls(tuple(PrintedRow(band, risk, risk) for band, risk in risks), are_stated=True)

    @classmethod
    def fitted(
        cls, table: RiskTable, intercept: float, slope: float, possible: Array | Band
    ) -> "PrintedRisks":
        """The table of a line. ``possible`` lists the totals that can occur, or is their range."""
        lowest, highest = (
            (possible.low, possible.high) if isinstance(possible, Band) else possible[[0, -1]]
        )
        rows = []
        for row in table.rows:
            if (totals := _within(row.band, possible)) is None:
                continue
            ends = np.array([totals.low, totals.high] if row.count_as is None else [row.count_as])
            if row.count_as is None:
                ends = ends.clip(max(lowest, -1e100), min(highest, 1e100))
            log_odds = intercept + slope * ends
            low = high = math.nan
            if table.errors is not None and table.errors.at(ends).min() < _USELESS_ERROR:
                margin = ndtri(0.975) * table.errors.at(ends)
                low, high = expit(min(log_odds - margin)), expit(max(log_odds + margin))
            if totals.low < totals.high and row.band.high == math.inf:
                totals = Band(totals.low)  # "14 or more"
            least, most = expit(min(log_odds)), expit(max(log_odds))
            rows.append(PrintedRow(totals, least, most, low, high, row.people))
        return cls(tuple(rows))

    @property
    def has_people(self) -> bool:
        return any(row.people is not None for row in self.rows)

    @property
    def has_intervals(self) -> bool:
        return any(not math.isnan(row.low) for row in self.rows)

    @property
    def has_ranges(self) -> bool:
        """Whether some row shows a range of risks."""
        return any(self.percent(row.least) != self.percent(row.most) for row in self.rows)

    @property
    def has_tenths(self) -> bool:
        """Whether risks near 0 or 1 get a decimal, or else several rows would read alike."""
        tiny = sum(row.most < EXTREME_RISK for row in self.rows)
        huge = sum(row.least >= 1 - EXTREME_RISK for row in self.rows)
        return max(tiny, huge) > 1

    def percent(self, risk: float) -> str:
        """One risk. A fitted one is never quite 0 or 1."""
        if self.are_stated:
            return f"{100 * risk:.4g}%"
        if min(risk, 1 - risk) < 0.0095 and self.has_tenths:
            return "<0.1%" if risk < 0.0005 else ">99.9%" if risk >= 0.9995 else f"{risk:.1%}"
        return percent(min(max(risk, 0.001), 0.999))

    def risk(self, row: PrintedRow) -> str:
        """A row's risk, or its range of risks."""
        return self._from_to(row.least, row.most)

    def interval(self, row: PrintedRow) -> str:
        return "–" if math.isnan(row.low) else self._from_to(row.low, row.high)

    def people(self, row: PrintedRow) -> str:
        return WITHHELD if row.people is None else f"{row.people:,}"

    @property
    def on_people(self) -> str:
        """How to read the column of people, if there is one."""
        if not self.has_people:
            return ""
        words = "“People” is how many in the sample had that total."
        if any(row.people is None for row in self.rows):
            words += " A dash is a count that is withheld for privacy."
        return words

    def to_frame(self) -> pd.DataFrame:
        """The numbers of each row, at full precision."""
        columns = ["lowest", "highest", "risk", "least", "most", "low", "high", "people"]
        records = []
        for row in self.rows:
            risk = row.least if row.least == row.most else math.nan
            ends = row.totals.low, row.totals.high
            people = math.nan if row.people is None else row.people
            records.append((*ends, risk, row.least, row.most, row.low, row.high, people))
        index = pd.Index([row.label for row in self.rows], name="total")
        return pd.DataFrame(records, index, columns)

    def in_words(self) -> pd.DataFrame:
        """The cells as they are printed, without the columns that would be empty."""
        cells = {"Total": [row.label for row in self.rows], "Risk": list(map(self.risk, self.rows))}
        if self.has_intervals:
            cells["95% interval"] = list(map(self.interval, self.rows))
        if self.has_people:
            cells["People"] = list(map(self.people, self.rows))
        return pd.DataFrame(cells)

    def _from_to(self, low: float, high: float) -> str:
        first, last = self.percent(low), self.percent(high)
        return first if first == last else f"{first.removesuffix('%')} to {last}"


def _within(band: Band, possible: Array | Band) -> Band | None:
    """The band if some of it can occur, and if those totals are whole, only as far as they go."""
    if not isinstance(possible, Band):
        inside = possible[band.holds(possible)]
        if not len(inside):
            return None
        if (inside % 1 == 0).all() or (len(inside) == 1 and inside[0] == inside[0].round(3)):
            return Band(float(inside.min()), float(inside.max()), True, True)
        return band
    return band if band.low <= possible.high and possible.low <= band.high else None
