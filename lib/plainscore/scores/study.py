"""The cost of simplicity: every method at every level of rounding, on the same resamples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from plainscore.arrays import Array
from plainscore.errors import InputError
from plainscore.evaluation.held_out import run_trials
from plainscore.evaluation.intervals import auc_interval, difference_interval
from plainscore.evaluation.splits import REPEATS, Splits, require_enough
from plainscore.evaluation.trials import Trials, mean
from plainscore.evaluation.validation import resampling_notes
from plainscore.results import Result, Summary
from plainscore.scores.batched.batch import METHOD_NAMES, METHODS
from plainscore.scores.batched.design import Design, Fits
from plainscore.scores.batched.penalised import Penalty, check_penalty
from plainscore.scores.batched.recipes import Recipes
from plainscore.scores.point_score import PointScore, check_method, fit_notes
from plainscore.scores.recommendation import Recommendation, recommend
from plainscore.scores.rounding import LEVELS, Digits, read_digits
from plainscore.scores.total_score import Training
from plainscore.wording import counted, listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

KEPT_PENALTIES: tuple[Penalty, ...] = ("cv", "cv-1se", "50%", "10%", "1%", "0.1%", "0.01%")


def cost_of_simplicity(
    X: Any,
    y: ArrayLike,
    *,
    positive: Any = None,
    methods: Sequence[str] = METHODS,
    penalty: Penalty = "cv",
    resamples: int | ArrayLike = 500,
    tolerance: float = 0.01,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> "Study":
    """Measure what rounding a score costs, as Rousson et al. (2023) did, with intervals.

    Each method gives a refined score, scores with 3, 2 and 1 digits, and a sum score. Every step
    (selection, the choice of the penalty, bands and rounding) is repeated in each of 5 × 10
    stratified folds and in each resample.

    Parameters
    ----------
    X, y
        Numeric answers with no gaps, and the two-class outcome.
    positive
        The label of the cases. Outcomes of 0/1, true/false or yes/no need none.
    methods
        Some of ``"mle"``, ``"backward"``, ``"lasso"`` and ``"ridge"``.
    penalty
        As in ``PointScore``. ``Study.at`` switches to another without refitting.
    resamples
        A count, or a matrix of row numbers with one resample a row.
    tolerance
        How much expected AUC the recommended score may give up for its simplicity.
    random_state, n_jobs
        The seed, and joblib's workers. The result does not depend on the workers.

    Examples
    --------
    >>> import plainscore as ps
    >>> twin = ps.datasets.swiss_twin()
    >>> study = ps.cost_of_simplicity(twin.items, twin.outcome, methods=["mle"], resamples=50)
    >>> study.to_frame()["digits"].tolist()
    ['refined', '3', '2', '1', 'sum']
    """
    people = Training.read(X, y, positive, PointScore())
    methods = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    if not methods:
        raise InputError(f"methods is empty. Give some of {listed(METHODS)}.")
    for method in methods:
        check_method(method, people.answers)
    check_penalty(penalty)
    _check_tolerance(tolerance)
    require_enough(people.is_case)
    splits = Splits.draw(people.is_case, resamples, random_state)
    penalties = list(dict.fromkeys([*KEPT_PENALTIES, penalty]))
    recipes = Recipes(
        Design(people.answers, people.is_case), methods, penalties, LEVELS, splits.seed
    )
    trials, refits = run_trials(recipes, splits, n_jobs)
    signs = np.zeros((len(recipes.fits), len(splits), len(people.items)), np.int8)
    diverged = np.zeros(signs.shape[:2], bool)
    for number, refit in refits.items():
        signs[:, number], diverged[:, number] = refit.details.signs, refit.details.diverged
    repetitions = Repetitions(trials, signs, diverged, *refits[0].details.whole)
    return Study(people, splits, recipes, repetitions, penalty, tolerance)


@dataclass(frozen=True, eq=False)
class Repetitions:
    """What each fit did in each sample.

    ``trials`` is by fit and level, ``signs`` fit × sample × item, and ``diverged`` fit × sample.
    ``everyone`` holds the fits to the whole table, and ``weights`` (fit × level × item) their
    scores.
    """

    trials: Trials
    signs: Array
    diverged: Array
    everyone: list[Fits]
    weights: Array


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """What each score's simplicity costs. It keeps the answers, to hand out its scores."""

    people: Training
    splits: Splits
    recipes: Recipes
    repetitions: Repetitions
    penalty: Penalty
    tolerance: float

    @property
    def resamples(self) -> int:
        """How many resamples were drawn."""
        return self.splits.resamples

    @property
    def penalties(self) -> tuple[Penalty, ...]:
        """The penalties that :meth:`at` can switch to."""
        return tuple(self.recipes.penalties)

    def at(
        self,
        *,
        penalty: Penalty | None = None,
        resamples: int | None = None,
        tolerance: float | None = None,
    ) -> "Study":
        """The study at another kept penalty, fewer resamples or another tolerance: no refit."""
        penalty = self.penalty if penalty is None else penalty
        resamples = self.resamples if resamples is None else resamples
        tolerance = self.tolerance if tolerance is None else tolerance
        if penalty not in self.penalties:
            raise InputError(
                f"penalty={penalty!r} was not kept. Use one of {listed(self.penalties, 9)}, or run "
                "the study again with it."
            )
        if not (isinstance(resamples, Integral) and 1 <= resamples <= self.resamples):
            raise InputError(f"resamples={resamples} must be from 1 to the {self.resamples} drawn.")
        _check_tolerance(tolerance)
        splits = replace(self.splits, resamples=resamples)
        return replace(self, splits=splits, penalty=penalty, tolerance=tolerance)

    @property
    def trials(self) -> Trials:
        """Every sample's AUCs, by method and level."""
        return self.repetitions.trials[self._fits].first(self.resamples)

    def to_frame(self) -> pd.DataFrame:
        """A row for each method and level: the paper's Table 2, and more.

        ``items`` counts those that earn points. ``corrected`` is ``apparent`` minus ``optimism``,
        whose Monte Carlo error is ``optimism_error``. ``expected`` is the held-out AUC, and ``low``
        to ``high`` a 95% interval for the AUC of this very score on new people. ``cost`` is the
        refined score's ``expected`` minus this one's, with an interval from ``cost_low`` to
        ``cost_high``.
        """
        trials = self.trials
        costs = trials[:, :1] - trials
        low, high = auc_interval(trials)
        cost_low, cost_high = difference_interval(costs)
        columns = {
            "items": np.count_nonzero(self.repetitions.weights[self._fits], axis=2),
            "apparent": trials.apparent,
            "optimism": trials.optimism,
            "corrected": trials.apparent - trials.optimism,
            "expected": trials.expected,
            "low": low,
            "high": high,
            "cost": costs.expected,
            "cost_low": cost_low,
            "cost_high": cost_high,
            "optimism_error": trials.optimism_error,
        }
        flat = {name: values.ravel() for name, values in columns.items()}
        return pd.DataFrame(flat, self._scores).reset_index()

    def points(self) -> pd.DataFrame:
        """Each item's coefficient or points, with a column for each method and level."""
        weights = self.repetitions.weights[self._fits].reshape(len(self._scores), -1)
        return pd.DataFrame(weights.T, self.people.items, self._scores)

    def selection(self, *, in_sum: bool = False) -> pd.DataFrame:
        """The share of resamples in which each method kept each item, or its sum score did."""
        signs = self._in_resamples(self.repetitions.signs)
        kept = np.where(self._fitted[..., None], signs > 0 if in_sum else signs != 0, np.nan)
        return pd.DataFrame(
            mean(kept.transpose(2, 0, 1)),
            self.people.items,
            pd.Index(self.recipes.methods, name="method"),
        )

    def score(self, method: str, digits: Digits) -> PointScore:
        """One of the study's scores, fitted to everyone. Any number of digits will do."""
        if method not in self.recipes.methods:
            raise InputError(f"The study has no {method!r}, only {listed(self.recipes.methods)}.")
        score = PointScore(
            method,
            read_digits(digits),
            self.penalty,
            positive=self.people.positive,
            random_state=self.splits.seed,
        )
        fit = self.repetitions.everyone[self.recipes.fit_of(method, self.penalty)]
        return score.fit_chosen(self.people, fit)

    @cached_property
    def recommendation(self) -> Recommendation:
        """The simplest score expected to come within ``tolerance`` of the best refined one."""
        return recommend(
            self.to_frame(), self.trials, self.tolerance, self.score, self.recipes, self.splits
        )

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader should doubt."""
        notes = [*self.recommendation.notes, *self.people.notes(cannot_subtract=True)]
        for method, fit in zip(self.recipes.methods, self._fits, strict=True):
            notes += fit_notes(self.repetitions.everyone[fit], self.people.items, method)
        if separated := int(self._in_resamples(self.repetitions.diverged).any(axis=0).sum()):
            notes.append(
                f"Some coefficient diverged (separation) in {separated:,} of "
                f"{counted(self.resamples, 'resample')}. Those resamples were kept."
            )
        return (*notes, *resampling_notes(self.trials))

    def summary(self) -> Summary:
        """The recommendation, then each score's expected AUC, cost and corrected AUC."""
        table = self.to_frame().replace({"method": METHOD_NAMES}).set_index(["method", "digits"])
        shown = ["items", "expected", "low", "high", "cost", "cost_low", "cost_high"]
        is_case = self.splits.is_case
        headline = (
            f"{self.recommendation.summary().headline} The table rests on "
            f"{counted(len(is_case), 'row')} with {counted(is_case.sum(), 'case')}, "
            f"{REPEATS} × {self.splits.folds} folds and {counted(self.resamples, 'resample')}; "
            "its intervals are 95%."
        )
        return Summary(headline, table[[*shown, "apparent", "corrected"]], self.notes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each simple score's cost, with its interval."""
        from plainscore.plots.scores import plot_costs

        return plot_costs(self, ax)

    def plot_points(self) -> "Figure":
        """The paper's Figure 1: the coefficients and points, a row of panels for each method."""
        from plainscore.plots.scores import plot_points

        return plot_points(self)

    @property
    def _fits(self) -> list[int]:
        return [self.recipes.fit_of(method, self.penalty) for method in self.recipes.methods]

    @property
    def _scores(self) -> pd.MultiIndex:
        levels = [self.recipes.methods, [str(level) for level in LEVELS]]
        return pd.MultiIndex.from_product(levels, names=["method", "digits"])

    @property
    def _fitted(self) -> Array:
        return np.isfinite(self.trials.optimisms[:, 0])

    def _in_resamples(self, by_fit_and_sample: Array) -> Array:
        return by_fit_and_sample[self._fits, len(self.splits) - self.resamples : len(self.splits)]


def _check_tolerance(tolerance: float) -> None:
    if not 0 <= tolerance <= 0.5:
        raise InputError(
            f"tolerance={tolerance} must be an amount of AUC from 0 to 0.5, such as 0.01."
        )
