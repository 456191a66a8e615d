"""The cost of simplicity: every method at every level of rounding, on the same resamples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from plainscore.arrays import Array, is_numeric
from plainscore.coding.outcomes.horizon import has_enough_follow_up
from plainscore.coding.outcomes.words import weighting_in_words
from plainscore.coding.sample import Sample
from plainscore.errors import InputError, require_choice
from plainscore.evaluation.clusters import FEWEST_GROUPS, read_groups, require_no_repeats
from plainscore.evaluation.intervals import (
    PUBLISHED_METHOD,
    auc_interval,
    fold_difference_interval,
    own_interval_words,
    published_interval,
)
from plainscore.evaluation.splits import (
    REPEATS,
    SMALLEST_CLASS,
    Splits,
    require_enough,
)
from plainscore.evaluation.trials import UNSEEN, Trials
from plainscore.evaluation.validation import resampling_notes, stopping_note
from plainscore.maths.summaries import mean
from plainscore.options import as_list
from plainscore.results import Result, Summary
from plainscore.score_names import LEVELS, METHOD_NAMES, METHODS, PENALISED, Digits
from plainscore.scores.batched.design import Design
from plainscore.scores.batched.penalised import Penalty, check_penalty, is_cross_validated
from plainscore.scores.batched.refitter import BatchRefitter
from plainscore.scores.length_choice import USUAL_MOST_ITEMS, LengthChoice
from plainscore.scores.point_score import PointScore, fit_notes, score_name
from plainscore.scores.recommendation import Recommendation
from plainscore.scores.rounding import read_digits
from plainscore.scores.score_sample import (
    answer_matrix,
    item_notes,
    respondents,
    score_sample,
    yes_no_of,
)
from plainscore.scores.short.score import USUAL_MAX_TOTAL, ShortScore
from plainscore.scores.study_fits import StudyFits
from plainscore.wording import counted, listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

KEPT_PENALTIES: tuple[Penalty, ...] = ("cv", "cv-1se", "50%", "10%", "1%", "0.1%", "0.01%")


def cost_of_simplicity(
    X: Any,
    y: ArrayLike | None = None,
    *,
    positive: Any = None,
    methods: Sequence[str] = METHODS,
    digits: Sequence[Digits] = LEVELS,
    penalty: Penalty = "cv",
    other_penalties: Sequence[Penalty] | None = None,
    resamples: int | ArrayLike | None = None,
    tolerance: float = 0.01,
    max_items: int | None = None,
    max_total: int | None = USUAL_MAX_TOTAL,
    signs: Any = "own",
    include: Any = (),
    exclude: Any = (),
    cuts: Mapping[Any, Any] | None = None,
    groups: Any = None,
    sample_weight: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    defer: bool = False,
) -> "Study":
    """Measure what rounding a score costs, as Rousson et al. (2023) did, and recommend a short one.

    Each method gives a refined score, scores with 3, 2 and 1 digits, and a sum score. Every step
    (selection, the choice of the penalty, bands and rounding) is repeated in each of 5 × 10
    stratified folds and in each resample. These scores need complete rows of numbers.

    The recommendation is the shortest :class:`ShortScore` within ``tolerance`` of the best. It
    uses the people with missing answers, and the categories too.

    Parameters
    ----------
    X, y
        A sample; or the answers, and the two-class outcome.
    positive
        The label of the cases. Outcomes of 0/1, true/false or yes/no do not need it.
    methods
        Some of ``"mle"``, ``"backward"``, ``"lasso"`` and ``"ridge"``.
    digits
        The levels of rounding. The refined score always comes first, because costs are measured
        from it.
    penalty
        As in ``PointScore``.
    other_penalties
        The penalties to which ``Study.at`` can switch without a refit. By default it offers seven,
        and fits each when it is first asked for.
    resamples
        A count, or a matrix of row numbers with one resample a row. The default is 500, or with
        10,000 rows or more, as few as leave a negligible Monte Carlo error. A note then says so.
    tolerance
        How much cross-validated AUC the recommended score may lose by being shorter.
    max_items
        The longest score to try. By default that is 10, and the plain total of a scale is a
        candidate however long it is.
    max_total, signs, include, exclude, cuts
        For the recommended score, as in :class:`ShortScore`.
    groups
        The clinic or the person of each row; a sample has its own. Their rows stay together in
        every fold and resample.
    sample_weight
        Each row's survey weight; a sample has its own weights and follow-up. Every fit and every
        AUC uses them, and each training fold and resample estimates the censoring again.
    random_state, n_jobs
        The seed, and joblib's workers. The result does not depend on the workers.
    defer
        Leave the paper's scores until ``completed()`` is called. With many items they take
        far longer than the recommended card, which does not depend on them.

    Examples
    --------
    >>> import plainscore as ps
    >>> twin = ps.datasets.swiss_twin().to_sample()
    >>> study = ps.cost_of_simplicity(twin, methods=["mle"], resamples=50)
    >>> study.to_frame()["digits"].tolist()
    ['refined', '3', '2', '1', 'sum']
    """
    sample = score_sample(X, y, groups, positive, sample_weight=sample_weight)
    everyone, sample_notes = respondents(sample)
    outcome, members = yes_no_of(everyone), everyone.group_numbers
    read_groups(sample.groups, sample.answers)  # This refuses too few groups.
    methods = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    if not methods:
        raise InputError(f"methods is empty. Give some of {listed(METHODS)}.")
    for method in methods:
        require_choice("method", method, METHODS)
    others = KEPT_PENALTIES if other_penalties is None else as_list(other_penalties)
    for each in [*others, penalty]:
        check_penalty(each)
    offered = tuple(dict.fromkeys([*others, penalty]))
    asked = [digits] if isinstance(digits, str | Integral) else digits
    levels = list(dict.fromkeys(["refined", *map(read_digits, asked)]))
    _check_tolerance(tolerance)
    require_enough(outcome.strata[outcome.is_known])
    if members is None:
        require_no_repeats(pd.DataFrame(everyone.columns), outcome.is_case)
    splits = Splits.draw(outcome, resamples, random_state, members)

    # The short scores are fitted when the recommendation is first asked for.
    longest = USUAL_MOST_ITEMS if max_items is None else max_items
    stated = {"signs": signs, "include": include, "exclude": exclude, "cuts": cuts}
    model = ShortScore(longest, max_total=max_total, positive=outcome.positive, **stated)
    lengths = LengthChoice(
        sample, model, model.search_in(everyone), max_items is not None, splits, n_jobs
    )

    complete = _complete_rows(everyone)
    if complete is None or (_is_too_wide(complete) and not set(methods) <= set(PENALISED)):
        return Study(lengths, splits, None, penalty, (penalty,), tolerance)
    answers, own_splits = answer_matrix(complete), splits
    if len(complete) < len(everyone):
        own_splits = Splits.draw(
            yes_no_of(complete), splits.resamples, splits.seed, complete.group_numbers
        )
    has_penalty = any(method in PENALISED for method in methods)
    refitter = BatchRefitter(
        Design(answers, yes_no_of(complete).is_case),
        yes_no_of(complete),
        methods,
        [penalty] if other_penalties is None else offered,
        levels,
        splits.seed,
        groups=own_splits.groups,
        will_cross_validate=has_penalty and any(map(is_cross_validated, offered)),
    )
    run = partial(StudyFits.run, complete, refitter, own_splits, n_jobs, may_stop=resamples is None)
    study = Study(lengths, splits, None, penalty, offered, tolerance, tuple(sample_notes), run)
    return study if defer else study.completed()


def _is_too_wide(sample: Sample) -> bool:
    """Maximum likelihood needs more rows with a known outcome than items."""
    return bool(yes_no_of(sample).is_known.sum() <= len(sample.names))


def _complete_rows(everyone: Sample) -> Sample | None:
    """The numeric items, for those who answered them all; or None if too few did."""
    is_number = np.array([is_numeric(column) for column in everyone.columns.values()])
    is_complete = ~everyone.is_missing[:, is_number].any(axis=1)
    if is_number.all() and is_complete.all():
        return everyone
    if not is_number.any():
        return None
    complete = everyone.only(everyone.names[is_number]).take(is_complete)
    outcome = yes_no_of(complete)
    smaller_class = np.bincount(outcome.strata, outcome.is_known, minlength=2).min()
    has_few_groups = complete.groups is not None and complete.groups.nunique() < FEWEST_GROUPS
    if smaller_class < SMALLEST_CLASS or _is_too_wide(complete) or has_few_groups:
        return None
    return complete if has_enough_follow_up(outcome.follow_up, outcome.is_case) else None


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """What each score's simplicity costs. It keeps the answers, so that it can return its scores.

    ``penalties`` are those that :meth:`at` can switch to. If the paper's scores were deferred,
    ``pending`` is the work that fits them.
    """

    lengths: LengthChoice
    splits: Splits
    paper_fits: StudyFits | None
    penalty: Penalty
    penalties: tuple[Penalty, ...]
    tolerance: float
    sample_notes: tuple[str, ...] = ()
    pending: Callable[[], StudyFits] | None = None

    def completed(self) -> "Study":
        """The study with the paper's scores, which are fitted now if they were deferred."""
        if self.pending is None:
            return self
        fits = self.pending()
        splits = self.splits.first(min(self.resamples, fits.trials.resamples))
        return replace(self, splits=splits, paper_fits=fits, pending=None)

    @property
    def fits(self) -> StudyFits:
        """What the paper's scores did in each sample, at this study's penalty."""
        if self.paper_fits is None:
            raise InputError(self._why_no_table)
        return self.paper_fits.at(self.penalty)

    @property
    def people(self) -> Sample:
        """The complete rows, to which the paper's scores were fitted."""
        return self.fits.sample

    @property
    def methods(self) -> Sequence[str]:
        """The methods that weighted the items."""
        return self.fits.refitter.methods

    @property
    def resamples(self) -> int:
        """How many resamples were drawn."""
        return self.splits.resamples

    def at(
        self,
        *,
        penalty: Penalty | None = None,
        resamples: int | None = None,
        tolerance: float | None = None,
    ) -> "Study":
        """The study at another of its ``penalties``, fewer resamples or another tolerance.

        Nothing is refitted, except once for a penalty that ``other_penalties`` did not name.
        """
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
        splits = self.splits.first(int(resamples))
        return replace(self, splits=splits, penalty=penalty, tolerance=tolerance)

    @property
    def trials(self) -> Trials:
        """Every sample's AUCs, by method and level."""
        return self.fits.trials[self._places].first(self.resamples)

    def to_frame(self) -> pd.DataFrame:
        """A row for each method and level: the paper's Table 2, and more.

        ``items`` counts those that earn points. ``corrected`` is ``apparent`` minus ``optimism``,
        whose Monte Carlo error is ``optimism_error``. ``expected`` is the cross-validated AUC, and
        ``low`` to ``high`` a 95% interval for the AUC of this fitted score on new people. ``cost``
        is the refined score's ``expected`` minus this one's, with Nadeau and Bengio's interval from
        ``cost_low`` to ``cost_high``. The AUC's interval to cite is ``published_low`` to
        ``published_high``, as in :func:`~plainscore.validate`.
        """
        if self.paper_fits is None:
            return pd.DataFrame()
        trials = self.trials
        costs = trials[:, :1] - trials
        low, high = auc_interval(trials)
        published_low, published_high = np.where(
            np.isnan(trials.expected), np.nan, published_interval(trials.held_out)
        )
        _, cost_low, cost_high = np.where(
            np.isnan(costs.expected), np.nan, fold_difference_interval(costs.held_out)
        )
        columns = {
            "items": np.count_nonzero(self.fits.whole_table.weights[self._places], axis=2),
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
            "published_low": published_low,
            "published_high": published_high,
        }
        flat = {name: values.ravel() for name, values in columns.items()}
        return pd.DataFrame(flat, self._scores).reset_index()

    def points(self) -> pd.DataFrame:
        """Each item's coefficient or points, with a column for each method and level."""
        weights = self.fits.whole_table.weights[self._places].reshape(len(self._scores), -1)
        return pd.DataFrame(weights.T, self.people.names, self._scores)

    def by_length(self) -> pd.DataFrame:
        """The cross-validated AUC of the short score of at most 1, 2, 3 … items.

        ``low`` to ``high`` is its 95% interval, and ``cost`` how far it is below the best length's,
        with a paired interval. ``alike`` marks the lengths whose AUC is not clearly lower than the
        best. With fewer than 2,000 people the folds are repeated 20 times, so that the chosen
        length depends little on the seed.
        """
        return self.lengths.by_length()

    def selection(self, *, in_sum: bool = False) -> pd.DataFrame:
        """The share of resamples in which each method kept each item, or its sum score did.

        The last column is for the short score of the recommended length.
        """
        table = pd.DataFrame(index=self.lengths.sample.names)
        if self.paper_fits is not None:
            signs = self._in_resamples(self.fits.signs)
            kept = np.where(self._fitted[..., None], signs > 0 if in_sum else signs != 0, np.nan)
            shares = mean(kept.transpose(2, 0, 1))
            table = table.join(pd.DataFrame(shares, self.people.names, self.methods))
        table["short"] = self.lengths.selection(self.recommendation.length, self.splits)
        return table.rename_axis(columns="method")

    def score(self, method: str, digits: Digits) -> PointScore:
        """One of the study's scores, fitted to everyone. Any number of digits is allowed."""
        if method not in self.methods:
            raise InputError(f"The study has no {method!r}, only {listed(self.methods)}.")
        score = PointScore(
            method,
            read_digits(digits),
            self.penalty,
            positive=yes_no_of(self.people).positive,
            random_state=self.splits.seed,
        )
        fit = self.fits.whole_table.fits[self.fits.refitter.fit_of(method, self.penalty)]
        return score.fit_selected(self.people, fit, self.sample_notes)

    @cached_property
    def recommendation(self) -> Recommendation:
        """The shortest score within ``tolerance`` of the best, or none if nothing predicts."""
        refined = None
        if self.paper_fits is not None and self.people is self.lengths.search.sample:
            best = int(np.nan_to_num(self.trials.expected[:, 0]).argmax())
            name = score_name(self.methods[best], "refined")
            refined = name, self.trials.in_folds[best, 0, :, UNSEEN]
        return self.lengths.recommend(self.tolerance, refined)

    @property
    def omissions(self) -> tuple[str, ...]:
        """Sentences on the rows and the items that the paper's scores cannot use."""
        sentences, everyone = [], self.lengths.search.sample
        if lost := len(everyone) - len(self.people):
            sentences.append(
                f"The paper's scores need complete rows, and so omit {counted(lost, 'row')}."
            )
        if len(words := everyone.names.difference(self.people.names, sort=False)):
            sentences.append(f"The paper's scores need numbers, and so omit {listed(words)}.")
        return tuple(sentences)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Warnings about the paper's scores."""
        if self.paper_fits is None:
            return (self._why_no_table,)
        notes = [*item_notes(self.people, cannot_subtract=True), *self.omissions]
        for method, fit in zip(self.methods, self._places, strict=True):
            notes += fit_notes(self.fits.whole_table.fits[fit], self.people.names, method)
        if separated := int(self._in_resamples(self.fits.diverged).any(axis=0).sum()):
            notes.append(
                f"At least one coefficient diverged (separation) in {separated:,} of "
                f"{counted(self.resamples, 'resample')}. Those resamples were kept."
            )
        if self.paper_fits.stopped_early and self.resamples == self.paper_fits.trials.resamples:
            notes.append(stopping_note(self.trials))
        return (*notes, *resampling_notes(self.trials))

    def summary(self) -> Summary:
        """The recommendation, then each score's cross-validated AUC, cost and corrected AUC."""
        advice = self.recommendation
        if self.paper_fits is None:
            return Summary(advice.summary().headline, notes=(*advice.notes, *self.notes))
        table = self.to_frame().replace({"method": METHOD_NAMES}).set_index(["method", "digits"])
        aucs = ["expected", "low", "high", "published_low", "published_high"]
        shown = ["items", *aucs, "cost", "cost_low", "cost_high"]
        outcome = yes_no_of(self.people)
        is_case, weighted = outcome.is_case, ""
        if in_words := weighting_in_words(outcome):
            weighted = f"That table is weighted too. {in_words} "
        headline = (
            f"{advice.summary().headline} The table of the paper's scores is based on "
            f"{counted(len(is_case), 'row')} with {counted(is_case.sum(), 'case')}, {REPEATS} × "
            f"{self.trials.folds} folds and {counted(self.resamples, 'resample')}; all its "
            f"intervals are 95% intervals. {weighted}{own_interval_words()} The published "
            f"interval is the {PUBLISHED_METHOD}. The interval of the cost uses the variance of "
            "Nadeau and Bengio."
        )
        return Summary(
            headline, table[[*shown, "apparent", "corrected"]], (*advice.notes, *self.notes)
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each simple score's cost, with its interval."""
        from plainscore.scores.figures import plot_costs

        return plot_costs(self.to_frame(), ax)

    def plot_lengths(self, ax: "Axes | None" = None) -> "Axes":
        """The cross-validated AUC by length, with the recommended score and any plain total."""
        from plainscore.scores.figures import plot_lengths

        table, advice = self.by_length(), self.recommendation
        auc = None if advice.plain_total is None else advice.plain_total["expected"]
        is_short = advice.score is not None and advice.method == "short"
        length = advice.length if is_short else None
        return plot_lengths(table, ax, plain_total_auc=auc, recommended_length=length)

    def plot_points(self) -> "Figure":
        """The paper's Figure 1: the coefficients and points, a row of panels for each method."""
        from plainscore.scores.figures import plot_points

        return plot_points(self.points())

    @property
    def _why_no_table(self) -> str:
        if self.pending is not None:
            return "The paper's scores have not been fitted yet."
        followed = "" if self.splits.outcome.follow_up is None else " and enough follow-up"
        return (
            f"Too few people have a complete row of numbers{followed} for the paper's twenty "
            "scores. Maximum likelihood and backward selection need more such people than items."
        )

    @property
    def _places(self) -> list[int]:
        """Where each method's fit at this penalty stands among all the fits."""
        return [self.fits.refitter.fit_of(method, self.penalty) for method in self.methods]

    @property
    def _scores(self) -> pd.MultiIndex:
        levels = [self.methods, [str(level) for level in self.fits.refitter.levels]]
        return pd.MultiIndex.from_product(levels, names=["method", "digits"])

    @property
    def _fitted(self) -> Array:
        return np.isfinite(self.trials.optimisms[:, 0])

    def _in_resamples(self, by_fit_and_sample: Array) -> Array:
        first = 1 + REPEATS * self.fits.trials.folds
        return by_fit_and_sample[self._places, first : first + self.resamples]


def _check_tolerance(tolerance: float) -> None:
    if not 0 <= tolerance <= 0.5:
        raise InputError(
            f"tolerance={tolerance} must be an amount of AUC from 0 to 0.5, such as 0.01."
        )
