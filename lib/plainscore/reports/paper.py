"""What a paper on a prediction model reports, whichever model it is."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from plainscore.evaluation.intervals import PUBLISHED_METHOD
from plainscore.evaluation.usefulness.assessment import FIGURES, Assessment
from plainscore.evaluation.usefulness.net_benefit import NetBenefit
from plainscore.model.small_counts import WITHHELD
from plainscore.reports.disclosure import Disclosure
from plainscore.results import Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def with_interval_to_cite(table: pd.DataFrame, published: tuple[float, ...]) -> pd.DataFrame:
    """A table of performance whose first row is cross-validated, with each row's ``to_cite``."""
    table = table.assign(published_low=np.nan, published_high=np.nan, to_cite="low to high")
    if published[0] < published[1]:
        words = f"published_low to published_high: the {PUBLISHED_METHOD}"
        table.loc[0, ["published_low", "published_high", "to_cite"]] = [*published, words]
    else:
        table.loc[0, "to_cite"] = "low to high: plainscore's own formula"
    return table


def which_interval(published: tuple[float, ...], measure: str) -> str:
    """A sentence on the interval that a report prints for a cross-validated measure."""
    interval = f"interval of the cross-validated {measure}"
    if published[0] < published[1]:
        return f"The {interval} is the one to cite: the {PUBLISHED_METHOD}."
    return (
        f"The folds give no published interval, so the {interval} comes from plainscore's own "
        "formula."
    )


@dataclass(frozen=True, eq=False)
class Usefulness:
    """A report's section on calibration and net benefit, overall and by any ``subgroups``.

    ``published`` is the interval to cite, if the AUC is cross-validated.
    """

    assessment: Assessment
    subgroups: pd.Series | None
    disclosure: Disclosure
    published: tuple[float, ...] | None = None

    @cached_property
    def cited(self) -> Assessment:
        """The assessment as a reader sees it, with the interval to cite for its AUC."""
        if self.published is None or not self.published[0] < self.published[1]:
            return self.assessment
        low, high = self.published
        return replace(self.assessment, expected=(self.assessment.auc[0], low, high))

    @property
    def on_interval(self) -> str:
        """Which interval a cross-validated AUC has."""
        if self.published is None:
            return ""
        has_two_methods = self.subgroups is not None and self.cited is not self.assessment
        of_subgroups = " The subgroups do not use that method." if has_two_methods else ""
        return which_interval(self.published, "AUC") + of_subgroups

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The estimates for a reader: a row for everyone, and then for each subgroup."""
        y = self.assessment.is_case
        parts = [("Everyone", self.cited.to_frame().assign(people=len(y), cases=y.sum()))]
        if self._by is not None and self.subgroups is not None:
            by_name = self._by.groupby("subgroup", sort=False)
            parts += [(f"{self.subgroups.name}: {name}", one.droplevel(0)) for name, one in by_name]
        return [
            {"who": who, "people": one["people"].iloc[0], "cases": one["cases"].iloc[0]}
            | {name: tuple(one.loc[name, "estimate":"high"]) for name in FIGURES}
            for who, one in parts
        ]

    @property
    def net_benefit(self) -> NetBenefit:
        """The table by risk alone, for a model that does not act from a total."""
        whole = self.assessment.net_benefit()
        table = self._without_extremes(whole.table)
        notes = () if len(table) == len(whole.table) else (self.disclosure.on_thresholds,)
        return replace(whole, table=table, notes=notes)

    def findings(self) -> list[Summary]:
        """For a terminal."""
        whole = self.cited.summary()
        found = [Summary(f"{whole.headline} {self.on_interval}".rstrip(), whole.table)]
        if self._by is not None and self.subgroups is not None:
            table = self._by.rename(FIGURES, level=1)
            counts = table[["people", "cases"]].map("{:.0f}".format).replace("nan", WITHHELD)
            table = table.assign(**counts)
            weighting = self.assessment.weighting
            if self.assessment.groups is not None and not (weighting and weighting.survey):
                table = table.rename(columns={"people": "rows"})
            found.append(Summary(f"By {self.subgroups.name}:", table, self.notes))
        return found

    @property
    def notes(self) -> tuple[str, ...]:
        """How to read the table, where it has weights."""
        if (weighting := self.assessment.weighting) is None:
            return ()
        notes = ("The estimates are weighted, but the numbers of people and cases are not.",)
        if weighting.follow_up is None or self._by is None:
            return notes
        return (
            *notes,
            "Censoring is estimated within each subgroup. A subgroup has no results if nobody in "
            "it was followed to the horizon, or if it has too few cases or controls.",
        )

    def results(self) -> dict[str, Any]:
        """The tables, by name."""
        performance = self.assessment.to_frame().reset_index()
        if self.published is not None:
            performance = with_interval_to_cite(performance, self.published)
        return {
            "performance": performance,
            "subgroups": None if self._by is None else self._by.reset_index(),
            "calibration_curve": self._calibration_curve.reset_index(),
            "decision_curve": self._without_extremes(
                self.assessment.decision_curve()
            ).reset_index(),
        }

    def figures(self) -> dict[str, "Axes"]:
        """The figures, by name."""
        from plainscore.evaluation.usefulness.figures import (
            plot_calibration_curve,
            plot_decision_curve,
        )

        judged = self.assessment
        decisions = self._without_extremes(judged.decision_curve(judged.shown_thresholds))
        risks = judged.risks.clip(*self._risk_range)
        return {
            "calibration": plot_calibration_curve(self._calibration_curve, risks, None),
            "decision_curve": plot_decision_curve(decisions, judged.share, None),
        }

    @cached_property
    def _risk_range(self) -> tuple[float, float]:
        return self.disclosure.inner_range(self.assessment.risks.mean(axis=0))

    @cached_property
    def _calibration_curve(self) -> pd.DataFrame:
        return self.assessment.calibration_curve(within=self._risk_range)

    def _without_extremes(self, curve: pd.DataFrame) -> pd.DataFrame:
        """Where only a few people are flagged, or only a few are not, it shows their outcomes."""
        risks, is_few = self.assessment.risks.mean(axis=0), self.disclosure.is_few
        return curve[[not (is_few(risks >= at) or is_few(risks < at)) for at in curve.index]]

    @cached_property
    def _by(self) -> pd.DataFrame | None:
        """A subgroup with too few cases or controls has no results.

        If there is only one such, a second has none, since the totals would give the first away.
        """
        if self.subgroups is None:
            return None
        levels, is_case = self.disclosure.pooled(self.subgroups), self.assessment.is_case
        table = self.assessment.by(levels).astype(float)
        names = table.index.unique("subgroup")
        members = [(levels == name).to_numpy() for name in names]
        parts = np.ones(len(levels), bool), ~is_case & self.disclosure.is_known, is_case
        people = [[self.disclosure.people(rows & part) for part in parts] for rows in members]
        # The table of participants may have the same column, so both withhold the same cells.
        is_withheld = self.disclosure.withheld_table(np.array(people))
        for columns, hidden in (
            (["estimate", "low", "high", "cases"], is_withheld.any(axis=1)),
            (["people"], is_withheld[:, 0]),
        ):
            table.loc[table.index.isin(names[hidden], "subgroup"), columns] = np.nan
        return table
