"""What each cut-off of one printed card achieves, corrected for optimism where it was fitted.

The card in each fold of a cross-validation has other items and other totals, so its held-out rates
are not those of the printed card. The folds can still measure the optimism (Harrell, Lee and Mark,
1996): how much better a card does on the people who made it than on the people left out. That is
taken off the printed card's own, apparent, rates.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from plainscore.arrays import Array
from plainscore.coding.outcomes.weighting import Weighting
from plainscore.evaluation.observed import Observed
from plainscore.evaluation.usefulness.flagging import Flagging
from plainscore.evaluation.usefulness.net_benefit import NetBenefit, benefit_thresholds
from plainscore.wording import counted

_CORRECTED = (
    "The estimates are for the printed form in this sample, corrected for optimism by "
    "cross-validation."
)
_APPARENT = "The estimates are apparent, because the model was fitted to these same people."


class FoldScores(NamedTuple):
    """Everyone's ``scores`` by the model of one fold, and who was ``held_out`` of its fit."""

    scores: Array
    held_out: Array


@dataclass(frozen=True, eq=False)
class CardCutoffs:
    """People's ``totals`` on a card, and the printed ``risk`` of each total.

    ``folds`` are the refits of a card that was made from these people. A card that was fixed
    beforehand has none, and needs no correction. If it ``was_seen``, its estimates are apparent.
    If these are only some of a sample's rows, ``is_counted`` says which.
    """

    totals: Array
    is_case: Array
    risk: pd.Series
    groups: Array | None = None
    prevalence: float | None = None
    folds: Sequence[FoldScores] = ()
    was_seen: bool = False
    weighting: Weighting | None = None
    is_counted: Array | None = None

    def among(self, is_counted: Array) -> "CardCutoffs":
        """The cut-offs among the rows to which the form gives a total."""
        if is_counted.all():
            return self
        rows = np.flatnonzero(is_counted)
        return replace(
            self,
            totals=self.totals[rows],
            is_case=self.is_case[rows],
            groups=None if self.groups is None else pd.factorize(self.groups[rows])[0],
            folds=[FoldScores(scores[rows], held_out[rows]) for scores, held_out in self.folds],
            weighting=None if self.weighting is None else self.weighting.take(rows),
            is_counted=is_counted,
        )

    @cached_property
    def people(self) -> Observed:
        """The outcomes with their weights."""
        return Observed(self.is_case, self.groups, self.weighting, self.prevalence)

    @property
    def basis(self) -> str:
        """What kind of estimates these are, where that needs saying."""
        words = _CORRECTED if self.folds else _APPARENT if self.was_seen else ""
        if self.is_counted is not None:
            words += (
                f" They are for the {counted(len(self.totals), 'row')} to which the form gives a "
                "total. The others have too many missing answers."
            )
        return words

    def rates(self, cutoffs: Array | None = None) -> pd.DataFrame:
        """The rows ``flagged`` from each cut-off, and its rates with their 95% intervals.

        By default the cut-offs are the totals that somebody has, so no two flag the same people.
        """
        cutoffs = np.unique(self.totals) if cutoffs is None else cutoffs
        table = self._flagging(cutoffs).rates()
        table.insert(0, "flagged", self._flagged_counts(cutoffs))
        return table

    def net_benefit(self, thresholds: ArrayLike | None = None) -> NetBenefit:
        """The net benefit of acting from the lowest total whose risk reaches each threshold."""
        at = benefit_thresholds(thresholds, self.people.share)
        cutoffs = np.array([self.acts_from(threshold) for threshold in at], float)
        return NetBenefit.of(self._flagging(cutoffs), at, cutoffs, self.basis)

    def acts_from(self, threshold: float) -> float:
        """The lowest total whose risk reaches the threshold, or infinity if none does."""
        # A reader sees whole percents, so 29.6% reaches 30%. Risks under 1% keep their digits.
        printed = self.risk.where(self.risk < 0.0095, self.risk.round(2))
        return min(self.risk.index[printed >= threshold - 1e-12], default=np.inf)

    def _flagged_counts(self, cutoffs: Array) -> Array:
        return len(self.totals) - np.searchsorted(np.sort(self.totals), cutoffs)

    def _flagging(self, cutoffs: Array) -> Flagging:
        y, inflation = self.is_case, np.ones(len(cutoffs))
        if self.folds:
            at = np.searchsorted(np.unique(self.totals), cutoffs)
            flagged, tp, fp, inflation = (part[..., at] for part in self._corrected)
        else:
            flagged = self.totals[:, None] >= cutoffs
            tp, fp = (self._in_people(flagged, who) for who in (y, ~y))
        controls, cases = self.people.class_sizes
        columns = {"tp": tp, "fn": cases - tp, "fp": fp, "tn": controls - fp}
        counts = pd.DataFrame(columns, pd.Index(cutoffs, name="cutoff"))
        if self.weighting is not None:
            weights = self.people.weights
            per_person = np.repeat([weights[y].sum() / cases, weights[~y].sum() / controls], 2)
            counts = counts.round(9) * per_person
        is_plain = self.groups is None and self.weighting is None
        return Flagging(counts, self.people, None if is_plain else flagged, inflation)

    def _in_people(self, flagged: Array, in_class: Array) -> Array:
        """The share of a class that is flagged, times the number of people known to be in it."""
        if self.weighting is None:
            return flagged[in_class].sum(axis=0)
        weights = self.people.weights * in_class
        return weights @ flagged / weights[weights > 0].mean()

    @cached_property
    def _corrected(self) -> tuple[Array, ...]:
        """Who is flagged, the true and false positives, and their variances' inflation.

        They are found at every total and above the highest, so that all tables agree.
        """
        cutoffs = np.append(np.unique(self.totals), np.inf)
        optimism = self._optimism(self._flagged_counts(cutoffs))
        apparent: Array = self.totals[:, None] >= cutoffs
        flagged, is_known = apparent - optimism, self.people.weights > 0
        cases, controls = is_known & self.is_case, is_known & ~self.is_case
        tp, fp = (_falling(self._in_people(flagged, who), who.sum()) for who in (cases, controls))
        # The optimism is an estimate too, so its variance is added to the binomial one.
        added = np.maximum(
            _variance_ratio(optimism[cases], tp), _variance_ratio(optimism[controls], fp)
        )
        return flagged, tp, fp, 1 + added

    def _optimism(self, counts: Array) -> Array:
        """Person × cut-off: how much more often the folds flag a person whom they have seen.

        Each fold's model flags as many people as the printed card does at that cut-off.
        """
        seen, unseen = np.zeros((2, len(self.totals), len(counts)))
        times_unseen = np.zeros((len(self.totals), 1))
        for scores, held_out in self.folds:
            flagged = _highest(scores, counts)
            seen[~held_out] += flagged[~held_out]
            unseen[held_out] += flagged[held_out]
            times_unseen[held_out] += 1
        times_seen = len(self.folds) - times_unseen
        optimism = seen / times_seen.clip(1) - unseen / times_unseen.clip(1)
        # Somebody whose every fold failed to fit says nothing of the optimism.
        return np.where((times_seen > 0) & (times_unseen > 0), optimism, 0)


def _highest(scores: Array, counts: Array) -> Array:
    """Person × count: who has one of that many highest scores. Ties share the last places."""
    _, level_of, tied = np.unique(scores, return_inverse=True, return_counts=True)
    above = len(scores) - np.cumsum(tied)
    return ((counts - above[:, None]) / tied[:, None]).clip(0, 1)[level_of]


def _variance_ratio(optimism: Array, flagged: Array) -> Array:
    """The variance of the optimism in one class, over that of being flagged."""
    # Agresti and Coull's share, which is never 0 or 1.
    share = (flagged + 2) / (len(optimism) + 4)
    return optimism.var(axis=0) / (share * (1 - share))


def _falling(counts: Array, most: int) -> Array:
    """The nearest counts that never rise with the cut-off, by isotonic regression.

    They are whole, since a likelihood ratio that rests on a tenth of a person means nothing.
    """
    from sklearn.isotonic import isotonic_regression  # Slow to load.

    return isotonic_regression(counts.round(9), y_min=0, y_max=most, increasing=False).round()
