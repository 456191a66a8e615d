"""A saved or a published model, judged on a file of people."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from plainscore.errors import InputError
from plainscore.evaluation.clusters import read_groups
from plainscore.evaluation.roc.curve import roc
from plainscore.evaluation.usefulness.assessment import Assessment, assess
from plainscore.evaluation.usefulness.card_cutoffs import CardCutoffs
from plainscore.model.development import Development
from plainscore.options import option
from plainscore.reports.cohort import Cohort, validation_status
from plainscore.reports.cutoffs import CutoffTables
from plainscore.reports.horizons import horizon_doubts, require_own_horizon
from plainscore.reports.paper import Usefulness
from plainscore.reports.report import Report, Run
from plainscore.reports.survival import SurvivalCurves
from plainscore.results import Summary
from plainscore.rough.rules import RuleSet
from plainscore.scores.card.scorecard import Scorecard
from plainscore.scores.score_sample import yes_no_of
from plainscore.wording import counted, interval_words


class CohortReport(Report):
    """How a model does in a cohort. With ``update``, its ``model`` has the risks of this cohort."""

    name = "assess"

    def __init__(
        self,
        cohort: Cohort,
        run: Run,
        given: Scorecard | RuleSet,
        prevalence: float | None,
        update: str | None,
    ) -> None:
        sample, scored = cohort.sample, cohort.scored
        super().__init__(sample, run)
        if update is None:
            require_own_horizon(given.about, yes_no_of(sample).follow_up)
        is_case, groups = yes_no_of(sample).is_case, read_groups(sample.groups, sample.answers)
        weighting = yes_no_of(sample).weighting
        self.given, self.update, self.prevalence = given, update, prevalence
        self.cases, self.was_seen = int(is_case.sum()), cohort.was_seen

        # Where rules vote by their counts, a class's votes alone do not rank people.
        ranks_by = "risk" if isinstance(given, RuleSet) and not given.has_one_total else "total"
        totals = scored[ranks_by].to_numpy(float)
        self.curve = roc(is_case if weighting is None else sample, totals)
        # The AUC needs only the order of the totals, so their ranks stand in.
        levels, ranks = np.unique(totals, return_inverse=True)
        self._ranking = Assessment(
            is_case, ranks[None] / len(levels), groups, prevalence, weighting=weighting
        )
        risk = _risk_by_total(given, scored) if ranks_by == "total" else pd.Series()
        by_total = CardCutoffs(
            totals, is_case, risk, groups, prevalence, (), bool(self.was_seen), weighting
        )
        self.cutoffs: CutoffTables = CutoffTables(by_total, self.disclosure, self.unit)
        self.survival = SurvivalCurves.of(self.cutoffs, are_risks=ranks_by == "risk")

        if scored["risk"].notna().all():
            judged = assess(sample, scored["risk"].to_numpy(float), prevalence=prevalence)
            judged = replace(judged, apparent=bool(self.was_seen))
            self.usefulness = Usefulness(judged, run.subgroups, self.disclosure)
        elif run.subgroups is not None:
            raise InputError(
                f"{option('by')} needs risks, and this score states none. Fit risks to it with "
                f"{option('update', 'slope')} and {option('save')}."
            )
        self.model: Scorecard | RuleSet = given
        if update:
            if self.curve.auc < 0.5:
                raise InputError(
                    f"{self.purpose} But the cases have the lower totals, so there are no risks "
                    f"to update. Check {option('outcome')} and {option('positive')}."
                )
            model = given.updated(
                scored["total"].to_numpy(float),
                is_case if weighting is None else sample,
                slope=update == "slope",
                person=self.disclosure.person_of,
            )
            if isinstance(model, Scorecard):
                model = replace(model, outcome=yes_no_of(sample).event)
            model = model if prevalence is None else model.at(prevalence)
            # Its risks are now fitted to this file, so it must recognise this one too.
            known = model.development or Development(())
            seen = replace(known, fingerprints=(*known.fingerprints, cohort.fingerprint))
            self.model = replace(model, development=seen)
        if update or self._is_sample_of_the_form:
            self.model = self.cutoffs.with_people(self.model)

    @property
    def _is_sample_of_the_form(self) -> bool:
        """Whether the given form counts the same people as the table of cut-offs does."""
        about = self.given.about
        has_same_size = len(self.sample) == (about.rows or about.people)
        return bool(self.was_seen) and has_same_size and not about.update

    @property
    def setting(self) -> str:
        """Whose file this is, for a title."""
        if self.was_seen is None:
            return f"in {self.run.source}"
        return "in the file that it was fitted to" if self.was_seen else "in another file"

    @property
    def status(self) -> str:
        """What kind of estimates these are."""
        return validation_status(self.was_seen)

    @property
    def purpose(self) -> str:
        """What the model predicts, and what it is judged against."""
        own = self.given.purpose or "The model does not say what it predicts."
        return f"{own} Here the cases are those for whom {yes_no_of(self.sample).event_in_time}."

    @property
    def whose_risks(self) -> str:
        """Whose risks the form shows."""
        if self.update:
            return self.updating
        if not self.usefulness:
            return "The score states no risks."
        if self.was_seen:
            return "The form shows the model's own risks, which were fitted to these people."
        return "The form shows the model's own risks. They are not those observed in this file."

    @property
    def ranking(self) -> str:
        """The AUC in a sentence, for a score without risks."""
        auc, low, high = self._ranking.auc
        kind = "Apparent AUC" if self.was_seen else "AUC"
        rows = f"{counted(len(self.sample), 'row')} with {counted(self.cases, 'case')}"
        return f"{kind} {auc:.3f} ({interval_words(low, high)}), from {rows}."

    @property
    def imputation(self) -> str:
        if not self.sample.is_missing.any():
            return super().imputation
        return "A missing answer was treated as the model prescribes."

    @property
    def doubts(self) -> tuple[str, ...]:
        doubts = [
            *horizon_doubts(self.given.about, yes_no_of(self.sample).follow_up),
            *self.file_doubts,
        ]
        doubts += [self.status] if self.was_seen else []
        if self.curve.auc < 0.5:
            doubts.append(f"The cases have the lower totals. Check {option('positive')}.")
        else:
            doubts += self.curve.notes
        if self.usefulness:
            doubts += self.usefulness.assessment.notes
        else:
            doubts.append(
                "This score states no risks, so only its discrimination is assessed. "
                f"{option('update', 'slope')} fits risks to this cohort."
            )
        if self.prevalence is not None:
            doubts.append(
                f"The people were reweighted to a prevalence of {100 * self.prevalence:.3g}%. The "
                "model's risks were assessed unchanged, and were not adjusted to that prevalence."
            )
        if lost := self.sample.left_out.get("no outcome"):
            doubts.append(
                f"The outcome is missing in {counted(lost, 'row')}. If that is because follow-up "
                "ended early, those people are censored, and leaving them out makes the outcome "
                f"look more common than it is. {option('time')} and {option('horizon')} use them."
            )
        return tuple(doubts)

    @property
    def updating(self) -> str:
        """What the update did, in words."""
        what = "intercept and slope" if self.update == "slope" else "intercept"
        return (
            f"The {what} of the risks {'were' if self.update == 'slope' else 'was'} fitted to "
            "this cohort, and the points are unchanged. The results above are for the model "
            "before this update. The updated risks must be validated in a further cohort."
        )

    def findings(self) -> list[Summary]:
        found = [Summary(self.purpose if self.was_seen else f"{self.purpose} {self.status}")]
        found += self.usefulness.findings() if self.usefulness else [Summary(self.ranking)]
        found += self.decision_findings()
        if self.update:
            model = self.model
            risks = (
                model.risk_summary()
                if isinstance(model, Scorecard)
                else Summary("By total:", model.risk_table())
            )
            found.append(Summary(self.updating, sequel=risks))
        return found

    def results(self) -> dict[str, Any]:
        model, updated = self.model, None
        if self.update:
            updated = (
                model.risk if isinstance(model, Scorecard) else model.risk_table()
            ).reset_index()
        return {
            "cases": self.cases,
            "participants": self.participants,
            "auc": self.curve.auc,
            "apparent": self.was_seen,
            "purpose": self.purpose,
            **(self.usefulness.results() if self.usefulness else {}),
            **self.decision_results(),
            "cutoffs": self.cutoffs.shown,
            "updated_risk": updated,
            "prevalence": self.prevalence,
        }


def _risk_by_total(model: Scorecard | RuleSet, scored: pd.DataFrame) -> pd.Series:
    """The risk of each total on the form or in the cohort. Empty if somebody has no risk."""
    if scored["risk"].isna().any():
        return pd.Series()
    risk = scored["risk"].astype(float).groupby(scored["total"].astype(float)).first()
    if isinstance(model, RuleSet):
        return risk.combine_first(model.risk_table()["risk"])
    return risk.combine_first(model.possible_risks.dropna()) if model.is_whole else risk
