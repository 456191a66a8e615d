"""Which score to use, if any, and its AUC with that choice repeated in every fold."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from plainscore.arrays import Array
from plainscore.coding.sample import Sample
from plainscore.errors import InputError
from plainscore.evaluation.held_out import HeldOut
from plainscore.evaluation.intervals import PUBLISHED_METHOD, published_interval, published_words
from plainscore.evaluation.roc.cutoffs import wilson
from plainscore.evaluation.splits import Splits, small_class_in_words
from plainscore.evaluation.usefulness.assessment import Assessment
from plainscore.evaluation.usefulness.card_cutoffs import CardCutoffs
from plainscore.evaluation.usefulness.net_benefit import NetBenefit
from plainscore.evaluation.validation import FEW_CASES, all_weighted
from plainscore.maths.summaries import mean
from plainscore.results import Result, Summary
from plainscore.scores.short.score import ShortScore
from plainscore.wording import interval_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Recommendation(Result):
    """The recommended ``score``, or None if the items do not clearly predict, and the ``reason``.

    ``expected``, ``low`` and ``high`` describe the cross-validated AUC of the whole procedure, in
    which the score is chosen again without each fold. A card is recommended only if ``low`` is
    above one half, so the AUC of a card that only just passes is probably overestimated.
    ``expected`` is then lowered to allow for that, and ``uncorrected`` is the plain mean over the
    folds. That mean is the value to report, with ``published_interval``, and both intervals belong
    to it. ``cost`` is how far that mean is below the AUC of the ``refined`` score, an unrounded
    regression, on the same folds.

    ``method`` is ``"short"`` or ``"total"``, and ``digits`` is the
    most points for a step. ``plain_total`` has the AUC of the items' total, if they form a scale.
    ``held_out`` has each person's risks from the scores that were chosen without that person.
    ``in_folds`` holds the held-out AUCs, by repeat and fold, and ``sample`` holds the people.
    """

    method: str
    digits: str
    score: ShortScore | None
    length: int
    reason: str
    expected: float
    low: float
    high: float
    refined: str
    cost: float
    cost_low: float
    cost_high: float
    plain_total: pd.Series | None
    held_out: HeldOut
    in_folds: Array
    sample: Sample

    @property
    def items(self) -> int:
        """How many items earn points."""
        return 0 if self.score is None else int(np.count_nonzero(self.score.points_))

    @property
    def uncorrected(self) -> float:
        """The mean of the held-out AUCs."""
        return float(mean(self.in_folds.ravel()))

    @property
    def published_interval(self) -> tuple[float, float]:
        """The 95% interval to cite, as in :func:`~plainscore.validate`, around ``uncorrected``.

        It plays no part in the choice, and can include one half although there is a card.
        """
        low, high = published_interval(self.in_folds)
        return float(low), float(high)

    @property
    def notes(self) -> tuple[str, ...]:
        """Warnings about the result, and its limitations."""
        notes = () if self.score is None else self.score.notes_
        if (smaller := self.splits.smaller_class) < FEW_CASES:
            small = small_class_in_words(smaller, self.splits.is_weighted)
            notes += (f"{small}, so every estimate is imprecise.",)
        if self.expected < self.uncorrected:
            notes += (
                "The evidence that these items predict is weak, so sampling error has probably "
                "favoured this card. For that reason its risks were moved closer to the average. "
                f"Report the cross-validated {self.splits.outcome.measure} of "
                f"{self.uncorrected:.3f}, and add as a "
                f"limitation that it falls to {self.expected:.3f} when it is corrected for this "
                "selection. The corrected value has no interval.",
            )
        return notes

    @property
    def splits(self) -> Splits:
        """The folds."""
        return self.held_out.splits

    def assess(self, prevalence: float | None = None) -> Assessment:
        """Calibration, net benefit and the rest of :func:`assess`, from the held-out risks."""
        return self.held_out.assess(prevalence, self.in_folds)

    def cutoffs(self, *, prevalence: float | None = None) -> pd.DataFrame:
        """The card's rates and likelihood ratios for "this total or more", with their intervals.

        There is a row for each total that somebody has, with the number of rows ``flagged``. The
        rates are the card's own in this sample, minus their optimism: how much better the score of
        each fold did on its training rows than on its held-out rows, when it flagged as many
        people.
        """
        table = self.card_cutoffs(prevalence).rates()
        return table.drop(columns=["tp", "fn", "fp", "tn"])

    def net_benefit(
        self, thresholds: ArrayLike | None = None, *, prevalence: float | None = None
    ) -> NetBenefit:
        """For each threshold risk: the lowest total that is flagged, and the net benefit.

        The estimates are corrected for optimism, as those of :meth:`cutoffs` are.
        """
        return self.card_cutoffs(prevalence).net_benefit(thresholds)

    def card_cutoffs(self, prevalence: float | None = None) -> CardCutoffs:
        """What both of those tables are made from."""
        if self.score is None:
            raise InputError(f"{self.reason} So there are no cut-offs.")
        card = self.score.card(prevalence)
        totals = self.score.fitted_totals(self.sample)
        cutoffs = self.held_out.card_cutoffs(totals, card.possible_risks, prevalence)
        return cutoffs.among(self.score.counted_rows(self.sample))

    def calibration(self) -> pd.DataFrame:
        """The ``predicted`` and ``observed`` share of cases in five held-out groups, by risk."""
        return self.held_out.calibration()

    def to_frame(self) -> pd.DataFrame:
        """The choice and its estimates, as one row."""
        names = [
            "method",
            "digits",
            "items",
            "expected",
            "low",
            "high",
            "cost",
            "cost_low",
            "cost_high",
        ]
        row = {name: getattr(self, name) for name in names}
        row["uncorrected"] = self.uncorrected
        row["published_low"], row["published_high"] = self.published_interval
        return pd.DataFrame([row])

    def summary(self, with_cost: bool = True) -> Summary:
        """The reason, the AUC to report, and the cost beside an unrounded score."""
        measure = self.splits.outcome.measure
        result, method = self._to_report()
        comparisons = [self.cost_in_words if with_cost else "", *self._beside_plain_total()]
        if self.splits.is_weighted:
            method += f" {all_weighted(measure)}"
        paragraphs = [f"{self.reason} {result}", method, " ".join(filter(None, comparisons))]
        return Summary("\n\n".join(filter(None, paragraphs)), notes=self.notes)

    def _to_report(self) -> tuple[str, str]:
        """The one AUC to report, with the interval to cite; and how they were computed."""
        low, high = self.published_interval
        measure = self.splits.outcome.measure
        auc = f"a cross-validated {measure} of {self.uncorrected:.3f}"
        auc += f" ({interval_words(low, high)})" if low < high else ""
        report, decision = f"Report {auc}.", "to recommend a score"
        if self.score is None:
            report = f"A score made in this way has {auc}, where 0.5 is no better than chance."
            decision = "to recommend no score"
        how = f"For this {measure}, the whole choice was repeated in every fold."
        own = (
            f"The decision {decision} used plainscore's own interval, {self.low:.3f} to "
            f"{self.high:.3f}"
        )
        if np.isnan(self.low):
            own = "Too few folds give plainscore's own interval"
        if not low < high:
            return report, f"{how} {published_words(low, high, measure=measure)} {own}."
        how += f" The interval is by the {PUBLISHED_METHOD}. {own}, which is not the one to cite."
        return report, how

    @property
    def cost_in_words(self) -> str:
        """How the recommended score compares with the refined one; or "" if there is no score."""
        if self.score is None:
            return ""
        side = "below" if self.cost > 0 else "above"
        words = (
            f"On the same folds, the {self.splits.outcome.measure} of the recommended score is "
            f"{abs(self.cost):.3f} {side} that of the {self.refined}."
        )
        if self.refined.startswith("refined"):
            words += (
                " A refined score is a logistic regression that may use every item, and whose "
                "weights are not rounded."
            )
        return words

    def _beside_plain_total(self) -> list[str]:
        sentences: list[str] = []
        if (total := self.plain_total) is None:
            return sentences
        auc = f"a cross-validated {self.splits.outcome.measure} of {total['expected']:.3f}"
        if self.score is None or self.method != "total":
            sentences.append(f"The plain total of {total['items']} items has {auc}.")
        elif f"{total['expected']:.3f}" != f"{self.uncorrected:.3f}":
            sentences.append(
                f"The plain total on its own has {auc}. Report {self.uncorrected:.3f}, because "
                "that value allows for the total having been chosen from among several scores."
            )
        return sentences

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The held-out calibration, with the 95% Wilson interval of each observed share.

        With weights, each interval is computed from its group's effective size.
        """
        from plainscore.scores.figures import plot_calibration

        groups = self.calibration()
        people = self.held_out.calibration_sizes().clip(1)
        low, high = wilson(groups["observed"] * people, (1 - groups["observed"]) * people)
        return plot_calibration(groups, low, high, ax)
