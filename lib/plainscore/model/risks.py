"""The table of risks: which totals share a row, how many people had them, and each risk's error."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

from plainscore.arrays import Array
from plainscore.coding.bands import Band, between, read_band
from plainscore.coding.outcomes.weighting import Weighting
from plainscore.coding.outcomes.yes_no import YesNo
from plainscore.coding.proposal.non_items import FEWEST_PEOPLE
from plainscore.coding.tables import require_same_rows
from plainscore.errors import InputError
from plainscore.maths.design_effect import design_effect
from plainscore.maths.rounding import round_width
from plainscore.model.small_counts import safe_cuts

# A row at either end takes in further totals until it has this many people.
ENOUGH_PEOPLE = 10
# Risks need at least this many rows of each class.
_FEWEST_OF_A_CLASS = 5
# A risk under this reads "<1%".
EXTREME_RISK = 0.005
# A few people with a far higher or lower risk than their neighbours keep their own row.
_LARGEST_GAP = 0.2
# Beyond this many whole totals, or with fractions, the totals are listed in bands.
_MOST_TOTALS, _MOST_BANDS = 60, 20
# Where the totals separate the classes, the information is 0 and the error has no bound.
_LARGEST_ERROR = 1e6


@dataclass(frozen=True)
class RiskRow:
    """Some ``totals``, such as "2 or less", and how many ``people`` of the sample had them.

    Where several totals have one risk, it is the line's risk at the total that they ``count_as``.
    ``people`` is None if the count is withheld or not known.
    """

    totals: str
    people: int | None = None
    count_as: float | None = None

    def __post_init__(self) -> None:
        is_sound = (self.people or 0) >= 0 and abs(self.count_as or 0) < 1e100
        if read_band(self.totals) is None or not is_sound:
            raise InputError(f"The row {self.totals!r} of the table of risks is damaged.")

    @cached_property
    def band(self) -> Band:
        band = read_band(self.totals)
        assert band is not None
        return band


@dataclass(frozen=True)
class LineErrors:
    """Standard errors of a line of log-odds: of its ``height`` at a total, and of its ``slope``.

    That total is the ``centre``, at which the two errors are uncorrelated.
    """

    centre: float
    height: float
    slope: float

    def __post_init__(self) -> None:
        if not all(abs(number) < 1e100 for number in (self.centre, self.height, self.slope)):
            raise InputError("The errors of the risks must be finite numbers.")

    def at(self, totals: Array) -> Array:
        """The standard error of the log-odds of these totals."""
        return np.hypot(self.height, (totals - self.centre) * self.slope)


@dataclass(frozen=True)
class RiskTable:
    """The ``rows`` into which a model's totals fall, lowest first, and the ``errors`` of its line.

    If it ``is_pooled``, all totals of a row have one risk: the mean fitted risk of its people.
    Otherwise each total keeps the risk that the line gives it, and a row has a range of risks.
    Nothing here depends on the intercept, so the table still holds when all log-odds shift alike.
    """

    rows: tuple[RiskRow, ...]
    errors: LineErrors | None = None
    is_pooled: bool = False

    def __post_init__(self) -> None:
        if not self.rows:
            raise InputError("The table of risks has no rows.")

    @classmethod
    def fit(
        cls,
        totals: Array,
        is_case: Array,
        intercept: float,
        slope: float,
        person: Array | None = None,
        *,
        pooled: bool,
        parts: Array | None = None,
        weighting: Weighting | None = None,
        groups: Array | None = None,
    ) -> "RiskTable":
        """The table for a given line, from each row's total, outcome and ``person`` (a number).

        The errors come from the line's Fisher information at these totals, and grow where one
        person has several rows. Where the points were learnt from these rows, ``parts`` has each
        row's points by item or rule, so that their error counts too. With a ``weighting``, the
        errors allow for it, and for the sampling units or clinics in ``groups``.
        """
        totals = np.asarray(totals, float)
        weights = None if weighting is None else weighting.weights
        rows = _rows(totals, intercept, slope, person, pooled, weights)
        risks = expit(intercept + slope * totals)
        units = person if weighting is None else groups
        errors = _line_errors(totals, is_case, risks, units, parts, weighting)
        return cls(rows, errors, pooled).with_people(totals, person)

    @classmethod
    def of_line(
        cls, intercept: float, slope: float, lowest: float, highest: float, is_whole: bool
    ) -> "RiskTable":
        """The table of a model that says nothing of its people, as an old or a typed one."""
        if slope:
            extreme = math.log(EXTREME_RISK / (1 - EXTREME_RISK))
            ends = np.sort((np.array([extreme, -extreme]) - intercept) / slope)
            ends = ends.clip(lowest, highest)
            if ends[0] < ends[1]:
                lowest, highest = ends.tolist()
        if is_whole:
            lowest, highest = math.floor(lowest), math.ceil(highest)
        if not math.isfinite(highest - lowest):
            lowest, highest = 0, 1  # With no slope, any bands will do.
        return cls(tuple(RiskRow(str(band)) for band in _bands(lowest, highest, is_whole)))

    def with_people(
        self,
        totals: Array,
        person: Array | None,
        fewest: int = FEWEST_PEOPLE,
        cutoffs: Iterable[float] = (),
    ) -> "RiskTable":
        """The table with each row's number of people, where that discloses nobody.

        A count under ``fewest`` is withheld together with a neighbour's, or else subtraction from
        the size of the sample would give it. ``cutoffs`` are those of another table, which says
        how many people reach each of them.
        """
        if person is not None and len(pd.unique(person)) == len(person):
            person = None  # Nobody has several rows, and rows are quicker to count.

        def count(rows: Array) -> int:
            return int(np.count_nonzero(rows)) if person is None else len(pd.unique(person[rows]))

        borders = [row.band.low for row in self.rows[1:]]
        is_safe = safe_cuts(totals, [*cutoffs, *borders], lambda rows: 0 < count(rows) < fewest)
        # A row has its count only if the totals can be cut both below it and above it.
        ends = pairwise([True, *is_safe[len(is_safe) - len(borders) :], True])
        rows = (
            replace(row, people=count(row.band.holds(totals)) if below and above else None)
            for row, (below, above) in zip(self.rows, ends, strict=True)
        )
        return replace(self, rows=tuple(rows))

    def counted_as(self, totals: Array) -> Array:
        """For any totals, those at which the line gives their risk."""
        counted = np.array(totals, float)
        for row in self.rows:
            if row.count_as is not None:
                counted[row.band.holds(totals)] = row.count_as
        return counted


def pooled_log_odds(
    training_totals: Array,
    intercept: float,
    slope: float,
    totals: Array,
    person: Array | None = None,
    weights: Array | None = None,
) -> Array:
    """The log-odds of any ``totals``, as the card of these training rows and this line has them."""
    rows = _rows(np.asarray(training_totals, float), intercept, slope, person, True, weights)
    return intercept + slope * RiskTable(rows).counted_as(np.asarray(totals, float))


def updated_table(
    old: RiskTable | None,
    totals: Array,
    outcome: YesNo,
    line: tuple[float, float],
    person: Array | None,
    groups: Array | None,
    *,
    has_new_slope: bool,
) -> RiskTable:
    """The table of the people to whom a model's risks were fitted again."""
    pooled = old is not None and old.is_pooled
    table = RiskTable.fit(
        totals,
        outcome.is_case,
        *line,
        person,
        pooled=pooled,
        weighting=outcome.weighting,
        groups=groups,
    )
    if has_new_slope or old is None or old.errors is None or table.errors is None:
        return table
    # The slope was kept, and so is its error.
    return replace(table, errors=replace(table.errors, slope=old.errors.slope))


def rows_for_risks(is_refused: Array, classes: Array) -> Array:
    """The rows that a form's risks describe: those that it accepts, if they are enough.

    A refused row has no total on the form. If its missing answers earned nothing, it would make
    low totals look dangerous.
    """
    accepted = np.bincount(classes, ~is_refused)
    needed = np.minimum(np.bincount(classes), _FEWEST_OF_A_CLASS)
    return ~is_refused if (accepted >= needed).all() else np.ones(len(classes), bool)


def numbered_people(person: Any, is_case: Array) -> Array | None:
    """Each row's person as a number, from a column of any labels."""
    if person is None:
        return None
    require_same_rows(y=is_case, person=person)
    return pd.factorize(np.asarray(person, object), use_na_sentinel=False)[0]


def _rows(
    totals: Array,
    intercept: float,
    slope: float,
    person: Array | None,
    pooled: bool,
    weights: Array | None,
) -> tuple[RiskRow, ...]:
    """The rows, without their people. The censored do not decide what is pooled."""
    all_people, all_totals = np.arange(len(totals)) if person is None else person, totals
    weights = np.ones(len(totals)) if weights is None else weights
    person, totals, weights = (one[weights > 0] for one in (all_people, totals, weights))
    log_odds = intercept + slope * totals
    risks, distinct = expit(log_odds), np.unique(totals)

    # The two ends never meet, so that totals which differ keep at least two rows.
    at_low_end = min(totals_at_end(totals, risks, person), max(len(distinct) - 1, 1))
    at_high_end = min(totals_at_end(-totals, risks, person), max(len(distinct) - at_low_end, 1))
    is_whole = bool((all_totals % 1 == 0).all())

    rows = []
    for band in _bands(distinct[at_low_end - 1], distinct[-at_high_end], is_whole):
        inside, count_as = band.holds(totals), None
        if pooled and slope and band.low < band.high:
            count_as = (band.low + band.high) / 2
            if inside.any():
                mean = _log_odds_of_mean_risk(log_odds[inside], weights[inside])
                count_as = (mean - intercept) / slope
            count_as = round(float(count_as), 6) + 0.0  # Adding 0 turns −0 into 0.
        rows.append(RiskRow(str(band), count_as=count_as))
    return tuple(rows)


def totals_at_end(totals: Array, risks: Array, person: Array) -> int:
    """How many of the lowest distinct totals share the first row."""
    enough = min(ENOUGH_PEOPLE, len(pd.unique(person)) // 8)
    # Where the outcome is rare, risks under 1% still differ in a way that matters.
    tiny = min(EXTREME_RISK, risks.mean() / 5)
    huge = 1 - min(EXTREME_RISK, (1 - risks.mean()) / 5)

    order = np.argsort(totals, kind="stable")
    starts = np.unique(totals[order], return_index=True)[1]
    pool: set[int] = set()
    for taken, (start, stop) in enumerate(pairwise([*starts, len(totals)])):
        newcomers, risk = set(person[order[start:stop]].tolist()), risks[order[start]]
        first_risk = risks[order[0]]
        reads_alike = max(first_risk, risk) < tiny or min(first_risk, risk) >= huge
        if pool and not reads_alike:
            is_far = abs(risks[order[:start]].mean() - risk) > _LARGEST_GAP
            if len(pool) >= enough or (is_far and len(newcomers) >= enough):
                return taken
        pool |= newcomers
    return len(starts)


def _bands(low_end: float, high_end: float, is_whole: bool) -> list[Band]:
    """A band for the totals up to ``low_end``, one for those from ``high_end``, and the rest."""
    if low_end >= high_end:
        return [Band(low_end, low_end, True, True)]
    if is_whole and high_end - low_end < _MOST_TOTALS:
        cuts = np.arange(low_end + 1, high_end + 1)
    else:
        width = round_width((high_end - low_end) / _MOST_BANDS)
        cuts = width * np.arange(low_end // width + 1, high_end // width + 1)
    bands = between([float(f"{cut:.12g}") for cut in cuts])
    return [Band(band.low, band.high - 1, True, True) for band in bands] if is_whole else bands


def _log_odds_of_mean_risk(log_odds: Array, weights: Array) -> float:
    """Worked in logarithms, so that risks very near 0 or 1 keep their digits."""
    cases = np.logaddexp.reduce(np.log(weights) + log_expit(log_odds))
    controls = np.logaddexp.reduce(np.log(weights) + log_expit(-log_odds))
    return float(cases - controls)


def _line_errors(
    totals: Array,
    is_case: Array,
    risks: Array,
    units: Array | None,
    parts: Array | None,
    weighting: Weighting | None,
) -> LineErrors:
    """About the centre, the Fisher information of the height and the slope is diagonal."""
    row_weights = np.ones(len(totals)) if weighting is None else weighting.weights
    weights = row_weights * np.maximum(risks * (1 - risks), 1e-100)
    centre = np.average(totals, weights=weights)
    columns = np.column_stack([np.ones(len(totals)), totals - centre])
    information = np.maximum(weights @ columns**2, _LARGEST_ERROR**-2)
    variances = 1 / information
    if np.ptp(totals) == 0:
        variances[1] = 0
    if parts is not None:
        variances[0] += _variance_of_points(totals, parts, columns, weights)
    influence = (row_weights * (is_case - risks))[:, None] * columns
    if weighting is not None:
        # The sandwich variance. A shrunken line leaves residuals whose sums are not quite 0.
        influence -= np.outer(row_weights, influence.sum(axis=0)) / row_weights.sum()
        variances *= weighting.variance(influence, units) / information
    elif units is not None:
        numbered = np.unique(units, return_inverse=True)[1]
        variances *= design_effect(influence - influence.mean(axis=0), numbered)
    height, slope = np.sqrt(variances)
    # Rounded, so that a saved model is the same on every machine.
    return LineErrors(round(float(centre), 6), float(f"{height:.6g}"), float(f"{slope:.6g}"))


def _variance_of_points(totals: Array, parts: Array, line: Array, weights: Array) -> float:
    """The mean variance that a total's log-odds would gain if each part had a free coefficient.

    It is small where people reach a total in many ways, since errors in the points then cancel.
    """
    root = np.sqrt(weights)[:, None]
    beside_line = parts - line @ np.linalg.lstsq(root * line, root * parts, rcond=None)[0]
    beside_line[np.abs(beside_line) < 1e-9] = 0
    covariance = np.linalg.pinv((beside_line.T * weights) @ beside_line, 1e-10, hermitian=True)
    level = pd.factorize(totals)[0]
    by_total = np.zeros((level.max() + 1, parts.shape[1]))
    for part, values in enumerate(beside_line.T):
        by_total[:, part] = np.bincount(level, values) / np.bincount(level)
    variances = ((by_total @ covariance) * by_total).sum(axis=1)
    return float(np.average(variances[level], weights=weights))
