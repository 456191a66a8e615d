"""Choosing the length of a short score by nested cross-validation."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.sample import Sample
from plainscore.evaluation.clusters import read_groups, require_no_repeats
from plainscore.evaluation.held_out import HeldOut
from plainscore.evaluation.intervals import (
    NEAR_CHANCE,
    fold_difference_interval,
    fold_error,
    fold_interval,
    published_interval,
)
from plainscore.evaluation.nested import Fold, Nested, nest
from plainscore.evaluation.refitting import Prediction, Ranking, refit_all
from plainscore.evaluation.splits import REPEATS, Splits, require_enough
from plainscore.evaluation.winners_curse import given_that_it_passed
from plainscore.maths.proportional_odds import median_class
from plainscore.maths.summaries import mean
from plainscore.scores.recommendation import Recommendation
from plainscore.scores.score_sample import respondents, scored_outcome
from plainscore.scores.short.score import PlainTotal, ShortScore
from plainscore.scores.short.search import PLAIN_TOTAL, RIDGE, SearchDetails, ShortSearch
from plainscore.wording import counted

USUAL_MOST_ITEMS = 10
# In a small sample, five repeats would let the random folds decide the length.
_STEADY_REPEATS, _SMALL_SAMPLE = 20, 2000
_MOST_RESAMPLES = 200
_ROUNDING_ERROR = 1e-12
# A smaller correction is not worth a second figure.
_LEAST_CORRECTION = 0.005
_NO_SCORE = (
    "No score is recommended, because there is no clear evidence that these items predict the "
    "outcome."
)


@dataclass(frozen=True, eq=False)
class LengthChoice:
    """Short scores of every length, and the plain total, on the folds of one sample.

    A model is known by its length, or as ``PLAIN_TOTAL`` or ``RIDGE``. If ``limits_total``, the
    plain total too may have at most the ``model``'s ``max_items``.
    """

    sample: Sample
    model: ShortScore
    search: ShortSearch
    limits_total: bool
    study_splits: Splits
    n_jobs: int | None
    _in_resamples: dict[int, list[SearchDetails]] = field(default_factory=dict)

    @cached_property
    def splits(self) -> Splits:
        """Their first five repeats are the folds that every other model of the study has."""
        study = self.study_splits
        repeats = _STEADY_REPEATS if len(study.outcome) < _SMALL_SAMPLE else REPEATS
        return Splits.draw(study.outcome, 1, study.seed, study.groups, repeats)

    @cached_property
    def nested(self) -> Nested[SearchDetails]:
        return nest(self.search, self.search.models, self.splits, self.n_jobs)

    @cached_property
    def mean_aucs(self) -> dict[Hashable, float]:
        """Each model's cross-validated AUC."""
        return {name: float(mean(aucs.ravel())) for name, aucs in self.nested.outer.items()}

    @property
    def allowed_lengths(self) -> range:
        """A score cannot be shorter than the items that it must include."""
        return range(max(len(self.search.include), 1), self.search.max_items + 1)

    def choose(
        self, tolerance: float, aucs: Mapping[Hashable, float], total_is_valid: bool
    ) -> Hashable:
        """The shortest model whose AUC is within ``tolerance`` of the best."""
        sizes: dict[Hashable, float] = {length: length for length in self.allowed_lengths}
        scale_size = len(self.search.scale)
        is_too_long = self.limits_total and scale_size > self.model.max_items
        if total_is_valid and not is_too_long:
            # The plain total is simpler than a searched score of the same length.
            sizes[PLAIN_TOTAL] = scale_size - 0.5
        known = {name: np.nan_to_num(aucs[name]) for name in sizes}
        least = max(known.values()) - tolerance - _ROUNDING_ERROR
        return min((name for name in sizes if known[name] >= least), key=lambda name: sizes[name])

    def by_length(self) -> pd.DataFrame:
        """See :meth:`plainscore.scores.study.Study.by_length`."""
        lengths = self.allowed_lengths
        aucs = np.array([self.nested.outer[length] for length in lengths])
        expected = np.array([self.mean_aucs[length] for length in lengths])
        best = np.nan_to_num(expected).argmax()
        low, high = fold_interval(aucs, self.splits.smaller_class)
        cost, cost_low, cost_high = fold_difference_interval(aucs[best] - aucs)
        columns = {"expected": expected, "low": low, "high": high}
        columns |= {"cost": cost, "cost_low": cost_low, "cost_high": cost_high}
        table = pd.DataFrame(columns, pd.RangeIndex(lengths.start, lengths.stop, name="length"))
        return table.assign(alike=table["cost_low"] <= 0)

    def selection(self, length: int, resamples: Splits) -> Array:
        """The share of up to 200 resamples in which the score of this length has each item."""
        count = min(resamples.resamples, _MOST_RESAMPLES)
        if count not in self._in_resamples:
            first = len(resamples) - resamples.resamples
            refits = refit_all(
                self.search.scores,
                _details_only,
                resamples,
                range(first, first + count),
                batch_size=self.search.batch_size,
                fewest=self.search.fewest,
                n_jobs=self.n_jobs,
                label="Resampling the short score",
            )
            self._in_resamples[count] = list(refits.kept.values())
        searches = self._in_resamples[count]
        places = [place for one in searches for place in one.items_by_length[length]]
        return np.bincount(places, minlength=len(self.sample.names)) / max(len(searches), 1)

    def recommend(self, tolerance: float, refined: tuple[str, Array] | None) -> Recommendation:
        """``refined`` names the best refined score on these folds, with its AUC in each."""
        # 1. Choose a length without each fold, and judge that choice on the fold.
        choices = self.nested.choices(
            lambda aucs, details: self.choose(tolerance, aucs, details.total_is_valid)
        )
        aucs = self.nested.aucs_of(choices)
        in_folds = float(mean(aucs.ravel()))
        low, high = map(float, fold_interval(aucs, self.splits.smaller_class))
        expected = _given_a_card(in_folds, low, fold_error(aucs)) if low > 0.5 else in_folds

        # 2. Make the same choice on everyone, and fit that score. Chance that has helped the AUC
        #    over the bar has made the risks too extreme as well.
        everyone = np.arange(len(self.splits.outcome))
        name = self.choose(tolerance, self.mean_aucs, self.search.keying(everyone).is_valid)
        length = name if isinstance(name, int) else self.search.max_items
        kind = PlainTotal if name == PLAIN_TOTAL else ShortScore
        believed = (expected - 0.5) / (in_folds - 0.5) if expected < in_folds else 1.0
        score = kind(**self.model.get_params() | {"max_items": length})
        score.fit_believing(self.sample, believed)
        interval = published_interval(aucs)
        is_weak = expected < in_folds or bool(interval[0] < NEAR_CHANCE)
        score.record_validation(self.splits.outcome.measure, in_folds, interval, is_weak)

        # 3. Compare with a score that uses every item and is not rounded.
        if refined is None:
            refined = "ridge regression on all items", self.nested.outer[RIDGE][:REPEATS]
        rival, rival_aucs = refined
        cost, cost_low, cost_high = fold_difference_interval(rival_aucs.reshape(aucs.shape) - aucs)

        predicts = low > 0.5 and score.points_.any() and score.risk_slope_ > 0
        return Recommendation(
            method="total" if name == PLAIN_TOTAL else "short",
            digits=str(int(score.points_.abs().max())),
            score=score if predicts else None,
            length=length,
            reason=self._reason(score, tolerance) if predicts else _NO_SCORE,
            expected=expected if predicts else in_folds,
            low=low,
            high=high,
            refined=rival,
            cost=float(cost),
            cost_low=float(cost_low),
            cost_high=float(cost_high),
            plain_total=self._plain_total(),
            held_out=self._held_out(choices, believed),
            in_folds=aucs,
            sample=self.search.sample,
        )

    def _reason(self, score: ShortScore, tolerance: float) -> str:
        items, measure = int(np.count_nonzero(score.points_)), self.splits.outcome.measure
        if isinstance(score, PlainTotal):
            return (
                f"The plain total of {items} items is recommended, because no shorter score comes "
                f"within {tolerance:g} of its cross-validated {measure}."
            )
        if self.search.max_items == 1:
            return "A score of 1 item is recommended. Longer scores were not tried."
        return (
            f"A score of {counted(items, 'item')} is recommended, because it is the shortest "
            f"score whose cross-validated {measure} is within {tolerance:g} of the best score of "
            f"at most {counted(self.search.max_items, 'item')}."
        )

    def _plain_total(self) -> pd.Series | None:
        if not len(self.search.scale):
            return None
        low, high = fold_interval(self.nested.outer[PLAIN_TOTAL], self.splits.smaller_class)
        figures = {"expected": self.mean_aucs[PLAIN_TOTAL], "low": float(low), "high": float(high)}
        return pd.Series({"items": len(self.search.scale)} | figures, dtype=object)

    def _held_out(self, choices: Mapping[Fold, Hashable], believed: float) -> HeldOut:
        """Each person's risk by the score that was chosen and fitted without their fold."""
        by_fold = {}
        for repeat, fold in np.ndindex(REPEATS, self.splits.folds):
            in_fold = self.splits.fold_of[repeat] == fold
            classes = len(scored_outcome(self.search.sample).labels)
            chances = np.full((in_fold.sum(), classes), 1 / classes)
            if (repeat, fold) in choices:
                models = self.nested.scores[repeat, fold]
                totals, smooth = models[choices[repeat, fold]], models[RIDGE].astype(float)
                fitted = np.flatnonzero(~in_fold)
                fit = self.search.prediction(totals.astype(float), smooth, fitted, believed)
                chances = fit.chances[in_fold]
            by_fold[repeat, fold] = Prediction(chances, median_class(chances))
        scores = {fold: self.nested.scores[fold][name] for fold, name in choices.items()}
        return HeldOut.from_folds(self.splits, by_fold, scores)


def lengths_in_order(
    sample: Sample,
    max_items: int | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    **settings: Any,
) -> LengthChoice:
    """The choice for a sample whose classes have an order. ``settings`` are a short score's."""
    everyone, _ = respondents(sample)
    outcome, groups = scored_outcome(everyone), read_groups(everyone.groups, everyone.answers)
    require_enough(outcome.strata)
    if groups is None:
        require_no_repeats(pd.DataFrame(everyone.columns), outcome.strata)
    model = ShortScore(max_items or USUAL_MOST_ITEMS, order=outcome.labels.tolist(), **settings)
    splits = Splits.draw(outcome, 1, random_state, groups)
    search = model.search_in(everyone)
    return LengthChoice(sample, model, search, max_items is not None, splits, n_jobs)


def _given_a_card(auc: float, low: float, error: float) -> float:
    """The AUC, corrected for the rule that there is a card only if ``low`` is above one half."""
    corrected = 0.5 + given_that_it_passed(auc - 0.5, error, bar=auc - low)
    return corrected if corrected < auc - _LEAST_CORRECTION else auc


def _details_only(number: int, rows: Array, fit: Ranking[SearchDetails]) -> SearchDetails:
    return fit.details
