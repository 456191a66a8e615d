"""A score under a user's constraints, with what they cost."""

from typing import Any

from plainscore.evaluation.splits import REPEATS
from plainscore.reports.cutoffs import CutoffTables
from plainscore.reports.paper import Usefulness
from plainscore.reports.report import Report, Run
from plainscore.reports.survival import SurvivalCurves
from plainscore.results import Summary
from plainscore.scores.card.scorecard import Scorecard
from plainscore.scores.editing.edited import EditedScore
from plainscore.scores.score_sample import yes_no_of


class EditReport(Report):
    """The edited card as a form, its AUC beside that of the free search, and its usefulness."""

    name = "edit"
    repeats = REPEATS

    def __init__(self, edited: EditedScore, run: Run, prevalence: float | None) -> None:
        super().__init__(sample := edited.folds.sample, run)
        self.edited, self.prevalence = edited, prevalence
        self.cases = int(yes_no_of(sample).is_case.sum())
        self.size = edited.size
        published = None if edited.is_apparent else edited.interval
        self.usefulness: Usefulness = Usefulness(
            edited.assess(prevalence), run.subgroups, self.disclosure, published
        )
        self.cutoffs = CutoffTables(edited.card_cutoffs(prevalence), self.disclosure, self.unit)
        self.survival = SurvivalCurves.of(self.cutoffs)
        card = edited.card(prevalence).worded(title=run.title)
        self.model: Scorecard = self.cutoffs.with_people(card)

    @property
    def doubts(self) -> tuple[str, ...]:
        return (*self.file_doubts, *self.edited.notes)

    @property
    def imputation(self) -> str:
        if not self.sample.is_missing.any():
            return super().imputation
        return "A missing answer earned the points that the form gives for no answer."

    def summaries(self) -> list[Summary]:
        return self.summaries_after(self.model.summary())

    def findings(self) -> list[Summary]:
        result = Summary(f"{self.edited.auc_in_words}\n\n{self.edited.cost_in_words}")
        whole, *subgroups = self.usefulness.findings()
        # The AUC has just been given, with the interval to cite.
        assert whole.table is not None
        calibration = Summary("Calibration and overall accuracy:", whole.table.iloc[1:])
        return [result, *self.decision_findings(), calibration, *subgroups]

    def results(self) -> dict[str, Any]:
        return {
            "cases": self.cases,
            "participants": self.participants,
            "edited": self.edited.to_frame(),
            "constraints": self.edited.edits.in_words,
            "form": self.model.by_answer(),
            "most_blanks": self.model.most_blanks,
            "risk": self.model.risk.reset_index(),
            **self.usefulness.results(),
            **self.decision_results(),
            "sample_size": self.size.headline,
            "prevalence": self.prevalence,
        }
