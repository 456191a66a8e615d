"""What every fitted score can do. It does all of it through its card."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from plainscore.arrays import Array
from plainscore.coding.codebook import Codebook
from plainscore.coding.inputs import classes_of
from plainscore.coding.item import Item
from plainscore.coding.rare_levels import person_of_each_row
from plainscore.coding.sample import Sample
from plainscore.estimator import Classifier, FittedColumns, identifier_notes
from plainscore.evaluation.roc.tally import NO_SCORE
from plainscore.files.cells import spelled
from plainscore.model.about import About
from plainscore.model.base import refusal, require_no_refusal, warn_of_refusal, without_refused
from plainscore.model.development import Development, development_label
from plainscore.model.risks import RiskTable, rows_for_risks
from plainscore.model.turning import both_ends_notes
from plainscore.scores.card.line import Line
from plainscore.scores.card.scorecard import Scorecard
from plainscore.scores.score_sample import score_sample, yes_no_of


class TotalScore(Classifier):
    """A classifier that adds up points. A subclass's ``fit`` ends by calling ``_make_card``."""

    positive: Any
    coded_by: Codebook | None
    _card: Scorecard
    # Whether the totals that share a row of the card's table share one risk too.
    _pools_risks = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def card(
        self,
        prevalence: float | None = None,
        *,
        questions: Mapping[Any, str] | None = None,
        title: str | None = None,
        outcome: str | None = None,
        population: str | None = None,
    ) -> Scorecard:
        """The items with their points, and the risk for each total.

        Studies often oversample cases. ``prevalence`` restates the risks for a population with that
        share of cases, by shifting the log-odds. ``questions`` says what each item asks.
        ``title``, ``outcome`` and ``population`` head the form; see :meth:`Scorecard.worded`.
        """
        check_is_fitted(self, "points_")
        card = self._card.asking(questions) if questions else self._card
        if title or outcome or population is not None:
            card = card.worded(title=title, outcome=outcome, population=population)
        return card if prevalence is None else card.at(prevalence)

    def record_validation(self, measure: str, value: float, interval: Any, is_weak: bool) -> None:
        """Print a cross-validated result on the card."""
        about = self._card.about.validated(measure, value, interval, is_weak)
        self._card = replace(self._card, about=about)

    def apply(self, table: Any, *, as_is: Any = None) -> pd.DataFrame:
        """Each row's ``total`` and ``risk`` by the card, as :meth:`Scorecard.apply` gives them."""
        card = self.card()
        return card.apply_with(partial(self.columns_.code, table, as_given=True), as_is)

    def total(self, X: Any) -> Any:
        """Each person's total, higher for likelier cases: a Series for a sample or a DataFrame.

        Named columns may come in any order, and only the items that earn points are needed. This
        and every prediction refuse the rows that ``apply`` does. An impossible answer is an error.
        So is a missing one, except in a :class:`ShortScore`: there a row with too many missing
        answers gets NaN, with a warning.
        """
        results = self._results(X)
        totals = results["total"]
        if reason := refusal(results["problem"]):
            totals.attrs[NO_SCORE] = reason
        elif self.points_.dtype.kind == "i" and (totals % 1 == 0).all():
            totals = totals.astype(int)
        return totals if isinstance(X, pd.DataFrame | Sample) else totals.to_numpy()

    def fitted_totals(self, sample: Sample) -> Array:
        """The totals of the people to whom the score was fitted, as the fit counted them.

        The fit gives points to every missing answer, even where the form would give no total.
        """
        return self._as_fitted.add_up(sample.coded_for(self._as_fitted.codebook))

    def counted_rows(self, sample: Sample) -> Array:
        """Which of those people the form's counts and cut-offs describe: those who get a total."""
        on_form = sample.names.isin([line.item for line in self._as_fitted.lines])
        is_refused = sample.is_missing[:, on_form].sum(axis=1) > self._most_missing
        outcome = classes_of(sample)
        # The censored are a class of their own, so that enough known outcomes remain.
        return rows_for_risks(is_refused, np.where(outcome.is_known, outcome.codes + 1, 0))

    def decision_function(self, X: Any) -> Array:
        """The log-odds of ``classes_[1]``, as scikit-learn expects."""
        return self._log_odds(self._results(X))

    def predict_proba(self, X: Any) -> Array:
        """The chance of each of ``classes_``, where cases are as common as in the sample."""
        log_odds = self._log_odds(self._results(X))
        return expit(np.column_stack([-log_odds, log_odds]))

    def predict(self, X: Any) -> Array:
        """The likelier class. For another cut-off, use :meth:`total`."""
        log_odds = self._log_odds(self._results(X))
        return without_refused(self.classes_[(log_odds > 0).astype(int)], np.isnan(log_odds))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the card as JSON, for :func:`plainscore.load`."""
        self.card().save(path)

    def _results(self, X: Any) -> pd.DataFrame:
        card = self.card()
        coded = self.columns_.read(X, card.codebook)
        card.warn_of_columns(coded)
        results = card.apply_coded(coded)
        if self.__sklearn_tags__().input_tags.allow_nan:
            warn_of_refusal(results["problem"])
        else:
            require_no_refusal(results["problem"])
        return results

    def _log_odds(self, results: pd.DataFrame) -> Array:
        log_odds = self._card.log_odds_of(results["total"])
        return log_odds if self.classes_[1] == self.positive_ else -log_odds

    def _sample(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Sample:
        return score_sample(X, y, groups, self.positive, self.coded_by, sample_weight)

    def _make_card(
        self,
        title: str,
        sample: Sample,
        points: Array,
        rows: Sequence[tuple[Item, Line]],
        notes: Sequence[str],
        *,
        line: tuple[float, float] | None = None,
        parts: Array | None = None,
        most_missing: int = 0,
    ) -> Self:
        """Write the ``rows`` on a card, add up everyone's points, and fit the risk of a total.

        ``points`` has a number for each item. A refined or a shrunken score brings its own
        ``line``: the intercept and the slope of the log-odds. ``parts`` are the points of a
        searched score, by person and item. A person may leave at most ``most_missing`` items
        unanswered.
        """
        outcome = yes_no_of(sample)
        is_known = outcome.is_known
        card, totals = self._write_points(title, sample, points, rows, notes, most_missing)
        link = outcome.fit_link(totals) if line is None else line
        risks = RiskTable.fit(
            totals,
            outcome.is_case,
            *link,
            person_of_each_row(sample),
            pooled=self._pools_risks,
            parts=parts,
            weighting=outcome.weighting,
            groups=sample.group_numbers,
        )
        risks = self._with_counted_people(risks, sample, totals)

        self.classes_, self.positive_ = outcome.labels, outcome.positive
        self.prevalence_ = outcome.share
        self.risk_intercept_, self.risk_slope_ = link
        self.notes_ = (
            *card.notes,
            *_total_notes(totals[is_known], outcome.is_case[is_known], len(rows), self.risk_slope_),
        )
        self._card = replace(
            card,
            outcome=outcome.event,
            intercept=self.risk_intercept_,
            slope=self.risk_slope_,
            prevalence=self.prevalence_,
            risk_label=development_label(self.prevalence_),
            notes=self.notes_,
            risks=risks,
            about=About.of_sample(sample, outcome.is_case, outcome.words[1]),
        )
        return self

    def _with_counted_people(self, risks: RiskTable, sample: Sample, totals: Array) -> RiskTable:
        if (is_counted := self.counted_rows(sample)).all():
            return risks
        return risks.with_people(np.where(is_counted, totals, np.nan), person_of_each_row(sample))

    def _write_points(
        self,
        title: str,
        sample: Sample,
        points: Array,
        rows: Sequence[tuple[Item, Line]],
        notes: Sequence[str],
        most_missing: int,
    ) -> tuple[Scorecard, Array]:
        """The card before it has any risks, and everyone's total."""
        self.columns_ = FittedColumns.record(self, sample)
        self.points_ = pd.Series(points, sample.names, name="points")
        codebook = Codebook(tuple(item for item, _ in rows))
        card = self._as_fitted = Scorecard(title, "", codebook, tuple(one for _, one in rows))
        totals, self._most_missing = self.fitted_totals(sample), most_missing
        if not most_missing:
            card = replace(card, lines=tuple(replace(one, blank=None) for one in card.lines))
        names = [item.name for item in codebook]
        card = replace(
            card,
            most_blanks=most_missing or None,
            development=Development.of_sample(sample, codebook),
            notes=(*notes, *identifier_notes(sample, names), *_coding_notes(rows)),
        )
        return card, totals


def _coding_notes(rows: Sequence[tuple[Item, Line]]) -> list[str]:
    notes = []
    for item, line in rows:
        points = [line.points[spelled(answer.value)] for answer in item.answers]
        notes += both_ends_notes(item, points)
    return notes


def _total_notes(totals: Array, is_case: Array, items: int, slope: float) -> list[str]:
    if not items:
        return ["No item earns points, so everyone has the same total and the same risk."]
    if slope < 0:
        return ["The risk falls as the total rises, so these points are too coarse to use."]
    if totals[is_case].min() >= totals[~is_case].max():
        return ["The totals separate the classes in this sample, so the risks are extreme."]
    return []
