"""Which score to use, and how well to expect it to do, given that the same data chose it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from plainscore.arrays import Array
from plainscore.evaluation.curve import roc
from plainscore.evaluation.held_out import HeldOut, hold_out
from plainscore.evaluation.intervals import auc_interval
from plainscore.evaluation.splits import REPEATS, Splits
from plainscore.evaluation.trials import UNSEEN, Trials, mean
from plainscore.results import Result, Summary
from plainscore.scores.batched.recipes import Recipes
from plainscore.scores.point_score import PointScore, score_name
from plainscore.scores.rounding import Digits
from plainscore.wording import counted, interval_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def choose(expected: Array, items: Array, tolerance: float) -> Array:
    """The place, in a flattened table of methods × levels, of the score to recommend.

    Levels run from refined to sum. Of the scores within ``tolerance`` of the best refined one, take
    the last level, then the fewest items, then the highest AUC.
    """
    best_refined = expected[..., 0].max(axis=-1)[..., None, None]
    close = expected >= best_refined - tolerance - 1e-12
    rank = items - expected / 2 - np.arange(items.shape[1]) * (items.max() + 1)
    return np.where(close, rank, np.inf).reshape(*expected.shape[:-2], -1).argmin(axis=-1)


def selection_allowance(trials: Trials, items: Array, tolerance: float) -> float:
    """How much the choice flatters the chosen score's expected AUC.

    For each fold, the rule chooses on the other folds of its repeat; the choice does better there
    than on the fold that had no say. That gap shows only about half of the luck, because the fold
    did help to train the other folds' scores, so it is doubled. ``benchmarks/interval_coverage.py``
    tests this.
    """
    held_out = np.moveaxis(trials.in_folds[..., UNSEEN], -1, 0)
    held_out = np.where(np.isnan(held_out), trials.expected, held_out)
    own = held_out.reshape(REPEATS, trials.folds, *items.shape)
    others = (own.sum(axis=1, keepdims=True) - own) / (trials.folds - 1)
    chosen = choose(others, items, tolerance)[..., None]
    gaps = np.take_along_axis((others - own).reshape(REPEATS, trials.folds, -1), chosen, axis=-1)
    return max(2 * float(mean(gaps.ravel())), 0)


def recommend(
    table: pd.DataFrame,
    trials: Trials,
    tolerance: float,
    fitted: Callable[[str, Digits], PointScore],
    recipes: Recipes,
    splits: Splits,
) -> "Recommendation":
    """Apply the rule to a study's table."""
    items = table["items"].to_numpy().reshape(trials.expected.shape)
    place = int(choose(trials.expected, items, tolerance))
    row = table.iloc[place]
    best = table.loc[table.loc[table["digits"] == "refined", "expected"].idxmax()]
    allowance = selection_allowance(trials, items, tolerance)
    expected = max(row["expected"] - allowance, 0.0)
    # The allowance is itself uncertain, so it lowers the interval's foot and leaves its head.
    low, _ = auc_interval(trials[np.unravel_index(place, items.shape)], np.array(expected))
    reason = (
        f"The {score_name(row['method'], row['digits'])} ({counted(row['items'], 'item')}) is "
        f"recommended: of the scores whose expected AUC is within {tolerance:g} of the best "
        f"refined score's, it has the fewest digits, then the fewest items ({row['expected']:.3f} "
        f"against {best['expected']:.3f} for the {score_name(best['method'], 'refined')})."
    )
    score = fitted(row["method"], row["digits"])
    figures = float(expected), float(low), float(row["high"]), allowance
    recipe = replace(
        recipes, methods=[score.method], penalties=[score.penalty], levels=[score.digits]
    )
    return Recommendation(row["method"], row["digits"], score, reason, *figures, recipe, splits)


@dataclass(frozen=True, eq=False, repr=False)
class Recommendation(Result):
    """The recommended ``score``, and the ``reason`` in a sentence.

    ``expected``, ``low`` and ``high`` are the figures to report. The first two are lower than in
    the study's table by about ``allowance``, since the winner of a comparison owes some of its AUC
    to luck.
    """

    method: str
    digits: str
    score: PointScore
    reason: str
    expected: float
    low: float
    high: float
    allowance: float
    _recipe: Recipes
    _splits: Splits

    @property
    def items(self) -> int:
        """How many items earn points."""
        return int(np.count_nonzero(self.score.points_))

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should doubt."""
        if self.low <= 0.5:
            return ("The interval reaches 0.5: these items may predict nothing.",)
        return ()

    def cutoffs(self, *, prevalence: float | None = None) -> pd.DataFrame:
        """Held-out sensitivity, specificity and predictive values for "this total or more".

        Each fold's score has totals of its own, so it flags the people whose risk reaches the one
        at which the card's cut-off begins. The figures take the choice of the recipe as given.
        """
        totals = self.score.card().risk.index
        begins = totals.to_numpy() - (0 if self.digits == "refined" else 0.5)
        at = self.score.risk_intercept_ + max(self.score.risk_slope_, 0) * begins
        at[0] = -np.inf
        is_case, risks = np.tile(self._splits.is_case, REPEATS), self.held_out.risks.ravel()
        table = roc(is_case, risks, held_out=True).cutoffs(expit(at), prevalence=prevalence)
        return table.drop(columns=["tp", "fn", "fp", "tn"]).set_axis(totals.rename("cutoff"))

    def calibration(self) -> pd.DataFrame:
        """The ``predicted`` and ``observed`` share of cases in five held-out groups, by risk."""
        return self.held_out.calibration()

    def to_frame(self) -> pd.DataFrame:
        """The choice and its figures, as one row."""
        names = ["method", "digits", "items", "expected", "low", "high", "allowance"]
        return pd.DataFrame([{name: getattr(self, name) for name in names}])

    def summary(self) -> Summary:
        """The reason, and the AUC to report."""
        headline = (
            f"{self.reason} Allowing for that choice, its expected AUC on new people is "
            f"{self.expected:.3f} ({interval_words(self.low, self.high)})."
        )
        return Summary(headline, notes=self.notes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The held-out calibration."""
        from plainscore.plots.scores import plot_calibration

        return plot_calibration(self, ax)

    @cached_property
    def held_out(self) -> HeldOut:
        """Each person's risks from this recipe, fitted without their fold."""
        return hold_out(self._recipe, self._splits)
