"""Kaplan–Meier curves by risk group, with the numbers at risk, in a form that discloses nobody."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.outcomes.follow_up import FollowUp
from plainscore.evaluation.observed import Observed
from plainscore.evaluation.roc.weighted import share_interval
from plainscore.model.small_counts import WITHHELD
from plainscore.reports.cutoffs import CutoffTables
from plainscore.reports.disclosure import Disclosure
from plainscore.results import Summary
from plainscore.wording import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEWEST_IN_A_GROUP = 20
# A curve has points only at this many even times, so that it gives nobody's own time.
_TIMES = 60
_WHOLE_TIMES_FROM = 50


@dataclass(frozen=True, eq=False)
class SurvivalCurves:
    """Up to three groups by the totals of a table of ``cutoffs``. Totals may be ``are_risks``."""

    cutoffs: CutoffTables
    are_risks: bool = False

    @classmethod
    def of(cls, cutoffs: CutoffTables | None, are_risks: bool = False) -> "SurvivalCurves | None":
        """None without follow-up."""
        weighting = None if cutoffs is None else cutoffs.card.weighting
        if cutoffs is None or weighting is None or weighting.follow_up is None:
            return None
        return cls(cutoffs, are_risks)

    @property
    def name(self) -> str:
        """The estimator's name."""
        return "Aalen–Johansen" if self._follow_up.competing else "Kaplan–Meier"

    @property
    def reading(self) -> str:
        """What the table shows."""
        card = self.cutoffs.card
        words = f"The observed risk is the {self.name} estimate {self._follow_up.within}."
        if card.folds or card.was_seen:
            words += (
                " The model was fitted to these same people, so the groups will probably differ "
                "less in a new sample."
            )
        if card.prevalence is not None:
            words += " These risks are not reweighted to the stated prevalence."
        if self.groups["observed"].isna().any():
            words += " A dash means that too few in the group were followed so long."
        return words

    @property
    def caption(self) -> str:
        """What the figure shows."""
        words = f"{self.name} curves by risk group, with the numbers still at risk."
        if (fewest := self._disclosure.fewest) <= 1:
            return words
        return (
            f"{words} The dots are exact. At least {fewest} events lie between two dots, so that "
            "nobody's own time is shown. A curve "
            f"ends where fewer than {fewest} people remain. A dash stands for a "
            f"number that is under {fewest}, or differs from the one before by less than {fewest}."
        )

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each group's people and cases, and its predicted and observed risk at the horizon."""
        card, rows = self.cutoffs.card, []
        risks = card.totals if self.are_risks else card.risk.reindex(card.totals).to_numpy(float)
        for name, members in self._members.items():
            predicted = np.average(risks[members], weights=self._survey_weights[members])
            predicted = predicted if card.prevalence is None else np.nan
            counts = members.sum(), (members & card.is_case).sum()
            rows.append((name, *counts, predicted, *self._observed(members)))
        columns = ["group", "people", "cases", "predicted", "observed", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The ``observed`` risk of each group by each ``time``."""
        parts = [self._curve(members).assign(group=name) for name, members in self._members.items()]
        return pd.concat(parts, ignore_index=True)[["group", "time", "observed"]]

    @cached_property
    def at_risk(self) -> pd.DataFrame:
        """How many of each group are still followed without an event, at some round times."""
        rows, is_few = [], self._disclosure.is_few_people
        for name, members in self._members.items():
            last_shown = members
            for time in _round_times(self._follow_up.horizon):
                remain = members & (self._follow_up.time >= time)
                is_shown = not (is_few(remain) or is_few(last_shown & ~remain))
                rows.append((name, time, int(remain.sum()) if is_shown else None))
                last_shown = remain if is_shown else last_shown
        return pd.DataFrame(rows, columns=["group", "time", "at_risk"], dtype=object)

    def in_words(self) -> pd.DataFrame:
        """The table of groups, for a reader."""
        groups = self.groups
        shares = groups.loc[:, "predicted":].map(
            lambda one: WITHHELD if np.isnan(one) else percent(one)
        )
        interval = (shares["low"] + " to " + shares["high"]).where(groups["low"].notna(), WITHHELD)
        table = pd.DataFrame(
            {
                "Group": groups["group"],
                self.cutoffs.unit.capitalize(): groups["people"].map("{:,}".format),
                "Cases": groups["cases"].map("{:,}".format),
                "Predicted risk": shares["predicted"],
                "Observed risk": shares["observed"],
                "95% interval": interval,
            }
        )
        return table if groups["predicted"].notna().any() else table.drop(columns="Predicted risk")

    def summary(self) -> Summary:
        """For a terminal."""
        return Summary(f"Risk groups. {self.reading}", self.in_words())

    def results(self) -> dict[str, Any]:
        """The tables, by name."""
        return {"risk_groups": self.groups, "risk_by_time": self.curves, "at_risk": self.at_risk}

    def plot(self) -> "Axes":
        """The curves, over the numbers at risk."""
        from plainscore.evaluation.usefulness.figures import plot_risk_by_time, write_at_risk

        curves = self.curves.merge(self.groups[["group", "people", "predicted"]])
        ax = plot_risk_by_time(curves, self._follow_up.horizon, self._follow_up.unit, None)
        write_at_risk(ax, self.at_risk, WITHHELD)
        return ax

    @property
    def _disclosure(self) -> Disclosure:
        return self.cutoffs.disclosure

    @property
    def _follow_up(self) -> FollowUp:
        weighting = self.cutoffs.card.weighting
        assert weighting is not None and weighting.follow_up is not None
        return weighting.follow_up

    @property
    def _survey_weights(self) -> Array:
        assert self.cutoffs.card.weighting is not None
        return self.cutoffs.card.weighting.survey_weights

    @cached_property
    def _members(self) -> dict[str, Array]:
        """Thirds, as nearly as possible. They are cut only where the table of cut-offs is."""
        totals, cuts = self.cutoffs.card.totals, [-np.inf]
        for share in (1 / 3, 2 / 3):
            possible = [
                cut
                for cut in self.cutoffs.table["cutoff"]
                if self._is_large((cuts[-1] <= totals) & (totals < cut))
                and self._is_large(totals >= cut)
            ]
            if possible:
                misses = [abs((totals < cut).mean() - share) for cut in possible]
                cuts.append(possible[np.argmin(misses)])
        return {
            self._name(low, high): (low <= totals) & (totals < high)
            for low, high in pairwise([*cuts, np.inf])
        }

    def _is_large(self, members: Array) -> bool:
        disclosure = self._disclosure
        has_people = disclosure.people(members) >= max(_FEWEST_IN_A_GROUP, disclosure.fewest)
        return has_people and not disclosure.is_few(members & self.cutoffs.card.is_case)

    def _name(self, low: float, high: float) -> str:
        if np.isinf(low) and np.isinf(high):
            return "Everyone"
        what, shown = ("Risk", percent) if self.are_risks else ("Total", "{:.4g}".format)
        if np.isinf(high):
            return f"{what} {shown(low)} or more"
        if (self.cutoffs.card.totals % 1).any():
            start = "" if np.isinf(low) else f"{shown(low)} to "
            return f"{what} {start}under {shown(high)}"
        if np.isinf(low):
            return f"{what} {shown(high - 1)} or less"
        return f"{what} {shown(low)}" + ("" if high - 1 == low else f" to {shown(high - 1)}")

    def _end(self, members: Array) -> float:
        """The last of the even times at which enough of the group remain."""
        times, disclosure = self._times, self._disclosure
        remain = [disclosure.people(members & (self._follow_up.time >= time)) for time in times]
        return float(times[np.array(remain) >= disclosure.fewest].max(initial=0))

    @property
    def _times(self) -> Array:
        return np.linspace(0, self._follow_up.horizon, _TIMES + 1)

    def _observed(self, members: Array) -> tuple[float, float, float]:
        card, follow_up = self.cutoffs.card, self._follow_up
        assert card.weighting is not None
        if self._end(members) < follow_up.horizon:
            return np.nan, np.nan, np.nan
        people = Observed(card.is_case, card.groups, card.weighting.within(members))
        return share_interval(people, card.is_case)

    def _curve(self, members: Array) -> pd.DataFrame:
        follow_up, is_case, end = self._follow_up, self.cutoffs.card.is_case, self._end(members)
        events, fewest = members & is_case & (follow_up.time <= end), self._disclosure.fewest
        steps, waiting = [], events
        for time in self._times:
            passed, later = waiting & (follow_up.time <= time), waiting & (follow_up.time > time)
            # A step waits until it has enough events, and leaves enough for the next.
            if self._disclosure.people(passed) >= fewest and not self._disclosure.is_few(later):
                steps.append(time)
                waiting = later
        times = np.array([*steps, end] if not waiting.any() else [])
        exact_times, risks = follow_up.risk_by_time(is_case, self._survey_weights * members)
        observed = risks[np.searchsorted(exact_times, times, side="right") - 1]
        return pd.DataFrame(
            {"time": np.r_[0, times], "observed": np.r_[0, observed]}
        ).drop_duplicates()


def _round_times(horizon: float) -> Array:
    """From 0 to the horizon, in four to six equal parts: those that need the fewest digits."""
    parts = min((5, 4, 6), key=lambda parts: len(f"{horizon / parts:.6g}".strip("0.")))
    times = np.linspace(0, horizon, parts + 1)
    # 1,826 days have no round parts, and nobody wants to read 365.2.
    return np.append(times[:-1].round(), horizon) if horizon >= _WHOLE_TIMES_FROM else times
