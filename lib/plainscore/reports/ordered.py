"""Classes in order: how one score is made, and how a score or rules do in another cohort."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from plainscore.coding.outcomes.ordered import Ordered
from plainscore.coding.sample import Sample
from plainscore.errors import InputError
from plainscore.evaluation.splits import REPEATS
from plainscore.evaluation.usefulness.any_outcome import assess
from plainscore.evaluation.usefulness.ordered import OrderedAssessment, chance_column
from plainscore.options import option
from plainscore.reports.cohort import Cohort, classes_in_order, validation_status
from plainscore.reports.paper import which_interval, with_interval_to_cite
from plainscore.reports.report import Report, Run
from plainscore.results import Summary
from plainscore.rough.rules import RuleSet
from plainscore.scores.card.ordered import OrderedCard
from plainscore.scores.card.scorecard import Scorecard
from plainscore.scores.length_choice import lengths_in_order
from plainscore.scores.short.search import RIDGE
from plainscore.wording import joined, listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CONCORDANCE = (
    "Of two people in different classes, the concordance is the probability that the one in the "
    "higher class has the higher score, where a tie counts as one half: 0.5 is no better than "
    "chance, and 1 is perfect."
)
_RIVAL = "ridge regression with proportional odds on all items"


def refuse_options(**given: Any) -> None:
    """Stop at any of these options that was given, since they need cases and controls."""
    if names := [option(name) for name, value in given.items() if value not in (None, ())]:
        raise InputError(
            f"A model for three or more classes in order cannot use {joined(names)}, so leave "
            f"{'that' if len(names) == 1 else 'those'} out."
        )


class OrderedReport(Report):
    """What both reports share. Without a ``model``, nothing is ``judged``."""

    model: Scorecard | RuleSet | None
    judged: OrderedAssessment | None
    reading: ClassVar[str] = CONCORDANCE

    @property
    def outcome(self) -> Ordered:
        assert isinstance(self.sample.target, Ordered)
        return self.sample.target

    @property
    def card(self) -> OrderedCard | None:
        """The model, if it has one total for all the classes."""
        return self.model if isinstance(self.model, OrderedCard) else None

    @property
    def imputation(self) -> str:
        if not self.sample.is_missing.any() or self.model is None:
            return super().imputation
        if isinstance(self.model, RuleSet):
            return "A missing answer earned no votes."
        return "A missing answer earned the points that the form gives it."

    @property
    def assessment(self) -> Summary:
        """The concordance and the other measures, as a reader sees them."""
        assert self.judged is not None
        return replace(self.judged.summary(), notes=())

    def performance(self) -> list[Summary]:
        """The assessment, for a terminal."""
        if self.judged is None:
            return []
        by_class = Summary(
            "Each class's observed share and mean predicted chance:", self.judged.by_class()
        )
        return [self.assessment, by_class, Summary(CONCORDANCE)]

    def results(self) -> dict[str, Any]:
        card, judged = self.card, self.judged
        return {
            "classes": self.outcome.labels.tolist(),
            "participants": self.participants,
            "form": [] if card is None else card.by_answer(),
            "chances": [] if card is None else card.by_total().reset_index(),
            "thresholds": [] if card is None else card.thresholds.reset_index(),
            "performance": [] if judged is None else judged.to_frame().reset_index(),
            "by_class": [] if judged is None else judged.by_class().reset_index(),
        }

    def figures(self) -> dict[str, "Axes"]:
        if self.judged is None:
            return {}
        of_card = {} if self.card is None else {"chances": self.card.plot()}
        return of_card | {"calibration": self.judged.plot()}

    def _require_enough_in_each_class(self) -> None:
        outcome = self.outcome
        is_few = [self.disclosure.is_few(members) for members in outcome.members]
        if any(is_few):
            raise InputError(
                f"Fewer than {self.disclosure.fewest} people have the class "
                f"{listed(outcome.labels[is_few].tolist())}, so a result could identify them. "
                "Merge that class with its neighbour in the file, or lower "
                f"{option('fewest_people')}."
            )


class OrderedScoreReport(OrderedReport):
    """The recommended score, with its length chosen by nested cross-validation."""

    name, template, repeats = "score", "ordered_score", REPEATS

    def __init__(self, sample: Sample, run: Run, tolerance: float, **settings: Any) -> None:
        super().__init__(sample, run)
        self._require_enough_in_each_class()
        self.tolerance = tolerance
        self.lengths = lengths_in_order(
            sample, random_state=run.seed, n_jobs=run.n_jobs, **settings
        )
        rival = _RIVAL, self.lengths.nested.outer[RIDGE][:REPEATS]
        self.best = best = self.lengths.recommend(tolerance, rival)
        self.model = self.judged = None
        if best.score is not None:
            card = best.score.card(title=run.title)
            assert isinstance(card, OrderedCard)
            totals, is_counted = best.score.fitted_totals(sample), best.score.counted_rows(sample)
            card = self.disclosure.among(is_counted).with_people(card, totals[is_counted])
            self.model, self.judged = card, best.held_out.assess_in_order(best.in_folds)

    @property
    def doubts(self) -> tuple[str, ...]:
        of_chances = () if self.judged is None else self.judged.notes
        return (*self.run.doubts, *self.best.notes, *of_chances)

    @property
    def assessment(self) -> Summary:
        """The same, with the interval to cite for the concordance."""
        assert self.judged is not None
        low, high = self.best.published_interval
        cited = self.judged
        if low < high:
            cited = replace(cited, expected=(cited.concordance[0], low, high))
        found, which = cited.summary(), which_interval((low, high), "concordance")
        return replace(found, headline=f"{found.headline} {which}", notes=())

    def summaries(self) -> list[Summary]:
        return (
            super().summaries() if self.model is None else self.summaries_after(self.model.form())
        )

    def findings(self) -> list[Summary]:
        lengths = Summary(
            "The cross-validated concordance by number of items. A length is near the best if its "
            "concordance is not clearly lower than the highest.",
            self.lengths.by_length()[["expected", "low", "high", "alike"]],
            headings={"expected": "Concordance"},
        )
        return [Summary(self.best.summary().headline), *self.performance(), lengths]

    def results(self) -> dict[str, Any]:
        results = super().results()
        if self.judged is not None:
            published = self.best.published_interval
            results["performance"] = with_interval_to_cite(results["performance"], published)
        return results | {
            "recommendation": self.best.to_frame().assign(reason=self.best.reason),
            "most_blanks": None if self.model is None else self.model.most_blanks,
            "by_length": self.lengths.by_length().reset_index(),
            "tolerance": self.tolerance,
        }

    def figures(self) -> dict[str, "Axes"]:
        from plainscore.scores.figures import plot_lengths

        best, total = self.best, self.best.plain_total
        is_short = best.score is not None and best.method == "short"
        lengths = plot_lengths(
            self.lengths.by_length(),
            None,
            plain_total_auc=None if total is None else total["expected"],
            recommended_length=best.length if is_short else None,
            measure=self.outcome.measure,
        )
        return super().figures() | {"lengths": lengths}


class OrderedCohortReport(OrderedReport):
    """How a saved card or saved rules do in a cohort."""

    name, template = "assess", "ordered_assess"
    model: Scorecard | RuleSet
    judged: OrderedAssessment

    def __init__(self, cohort: Cohort, run: Run, given: Scorecard | RuleSet) -> None:
        super().__init__(cohort.sample, run)
        self._require_enough_in_each_class()
        chances = cohort.scored[list(map(chance_column, classes_in_order(given)))]
        # The file may spell the classes in another way than the model does.
        judged = assess(self.sample, chances.set_axis(self.outcome.labels, axis=1))
        assert isinstance(judged, OrderedAssessment)
        self.model, self.was_seen = given, cohort.was_seen
        self.judged = replace(judged, apparent=bool(cohort.was_seen))
        self.status = validation_status(cohort.was_seen)

    @property
    def doubts(self) -> tuple[str, ...]:
        doubts = [*self.run.doubts, *([self.status] if self.was_seen else [])]
        if self.judged.concordance[0] < 0.5:
            doubts.append("The higher classes have the lower totals. Check how they are coded.")
        if isinstance(self.model, RuleSet) and self.model.weights:
            doubts.append(
                "These results take the median class as the predicted class. They do not use the "
                "costs of the rules, so the form may name another class."
            )
        return (*doubts, *self.judged.notes)

    def findings(self) -> list[Summary]:
        status = "" if self.was_seen else f" {self.status}"
        return [Summary(self.model.purpose + status), *self.performance()]

    def results(self) -> dict[str, Any]:
        results = super().results() | {"apparent": self.was_seen, "purpose": self.model.purpose}
        if isinstance(self.model, RuleSet):
            results["rules"] = self.model.to_frame().drop(columns="importance").reset_index()
        return results
