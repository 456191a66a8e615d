"""An edited card, with its AUC and with what the edits cost."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.outcomes.weighting import effect_of_units
from plainscore.coding.rare_levels import independent_units
from plainscore.coding.sample import MISSING_ANSWER, Sample
from plainscore.coding.selection import select
from plainscore.errors import InputError
from plainscore.evaluation.intervals import (
    NEAR_CHANCE,
    fold_difference_interval,
    published_interval,
)
from plainscore.evaluation.usefulness.assessment import Assessment
from plainscore.evaluation.usefulness.card_cutoffs import CardCutoffs
from plainscore.maths.summaries import mean
from plainscore.options import as_list
from plainscore.results import Result, Summary
from plainscore.scores.card.scorecard import Scorecard
from plainscore.scores.editing.edits import Edits
from plainscore.scores.editing.folds import Folds
from plainscore.scores.editing.typed_points import typed_lines
from plainscore.scores.misfit import row_misfit_notes
from plainscore.scores.score_sample import yes_no_of
from plainscore.scores.short.score import USUAL_MAX_ITEMS, USUAL_MAX_TOTAL, ShortScore
from plainscore.scores.size_check import SizeCheck
from plainscore.wording import counted, interval_words, listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TYPED = (
    "Some points were typed after the data were seen, so no cross-validation can test them. "
    "Assess this card in new people."
)


@dataclass(frozen=True, eq=False, repr=False)
class EditedScore(Result):
    """A short ``score`` under some ``edits``. Its figures are computed when they are first needed.

    Constraints are part of the method, so the search is repeated under them in 5 × 10 folds. Typed
    points cannot be repeated in a fold, so with any of those the result ``is_apparent``.
    ``searched`` is the score before any points were typed.
    """

    folds: Folds
    edits: Edits
    searched: ShortScore
    score: ShortScore

    @classmethod
    def of(cls, folds: Folds, edits: Edits) -> "EditedScore":
        """Fit the card, which is quick."""
        searched = score = edits.model.fit(folds.sample)
        lines = typed_lines(searched.card(), edits.points)
        if lines != list(searched.card().lines):
            score = searched.with_points(folds.sample, lines, TYPED)
        return cls(folds, edits, searched, score)

    @property
    def is_apparent(self) -> bool:
        """Whether points were typed, so that the AUC and the calibration are not held out."""
        return self.score is not self.searched

    @property
    def auc(self) -> float:
        """The cross-validated AUC; or with typed points, the apparent one."""
        return self.assess().auc[0] if self.is_apparent else float(mean(self._aucs.ravel()))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of ``auc``. If it is cross-validated, this is the interval to cite."""
        low, high = self.assess().auc[1:] if self.is_apparent else published_interval(self._aucs)
        return float(low), float(high)

    @property
    def free_auc(self) -> float:
        """The cross-validated AUC of the free search, on the same folds."""
        return float(mean(self.folds.validated(self.edits.free).aucs.ravel()))

    @property
    def cost(self) -> float:
        """The cross-validated AUC that the constraints lose. It ignores any typed points."""
        return self._cost[0]

    @property
    def cost_interval(self) -> tuple[float, float]:
        """The 95% interval of ``cost``, from Nadeau and Bengio's variance of paired differences."""
        return self._cost[1:]

    @property
    def notes(self) -> tuple[str, ...]:
        """What to doubt: the ``limitations`` of the sample, and then the card's own notes."""
        return (*self.limitations, *self.score.notes_, *self._notes_on_edits(), *self._misfit)

    @property
    def limitations(self) -> tuple[str, ...]:
        """Whether rows were lost, the sample is small, or the evidence is weak."""
        sample, doubts = self.folds.sample, list(self.size.doubts(self.auc))
        if sample.made_with.get("complete_rows") and (lost := sample.left_out.get(MISSING_ANSWER)):
            doubts.append(
                f"{lost:,} of {sample.rows_read:,} rows were left out because of a missing answer, "
                "although a short score can use such rows. To keep them, give complete_rows=False "
                "to code_answers, or do not give --complete-rows to a command."
            )
        if self.interval[0] < NEAR_CHANCE:
            doubts.append(
                "The interval of the AUC comes near 0.5, so this card may be no better than chance."
            )
        return tuple(doubts)

    @cached_property
    def size(self) -> SizeCheck:
        """Whether the sample is large enough for the items that the search could use."""
        sample = self.folds.sample
        allowed = sample.only([name for name in sample.names if name not in self.edits.exclude])
        return SizeCheck.of_score(allowed, yes_no_of(sample).is_case, self.score.card())

    def card(self, prevalence: float | None = None) -> Scorecard:
        """The card, which states its AUC. A ``prevalence`` restates its risks."""
        card, low = self.score.card(prevalence, **self.edits.words), self.interval[0]
        about = card.about.validated("AUC", self.auc, self.interval, low < NEAR_CHANCE)
        if self.is_apparent:
            about = replace(about, evidence=f"Apparent AUC, probably too high: {self.auc:.2f}.")
        return replace(
            card, about=about.of_a_small_sample() if self.size.doubts(self.auc) else about
        )

    def _notes_on_edits(self) -> Iterator[str]:
        edits, lines = self.edits, {line.item: line for line in self.score.card().lines}
        stated = dict.fromkeys([*edits.cuts, *edits.signs])
        if unused := [one for one in stated if one not in lines and one not in edits.exclude]:
            yield (
                f"The search did not choose {listed(unused)}. A cut or a direction does not put an "
                "item on the card, but including the item does."
            )
        for name, cuts in edits.cuts.items():
            if name in lines and len(set(lines[name].points.values())) <= len(as_list(cuts)):
                yield (
                    f"Some bands of {name!r} earn the same points, so the form does not show every "
                    "cut that you gave. You can type other points for them."
                )

    @cached_property
    def _misfit(self) -> list[str]:
        """Typed points can put people with very different risks at neighbouring totals."""
        if not self.is_apparent:
            return []
        people, card = self.folds.people, self.score.card()
        outcome = yes_no_of(people)
        residuals, weights = outcome.is_case - outcome.share, outcome.weights
        # The test allows for unequal weights itself, so only the loss from shared units is given.
        worth = 1 / effect_of_units(residuals, weights, independent_units(people))
        return row_misfit_notes(card, self._totals, outcome.is_case, weights, worth)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the card as JSON, for :func:`plainscore.load`."""
        self.card().save(path)

    def assess(self, prevalence: float | None = None) -> Assessment:
        """Calibration and net benefit, from the held-out risks; or with typed points, apparent."""
        if not self.is_apparent:
            return self.folds.validated(self.edits.constraints).held_out.assess(
                prevalence, self._aucs
            )
        outcome, risks = (
            yes_no_of(self.folds.people),
            self.score.card(prevalence).risk_of(self._totals),
        )
        return Assessment(
            outcome.is_case,
            risks[None],
            self.folds.splits.groups,
            prevalence,
            apparent=True,
            weighting=outcome.weighting,
        )

    def cutoffs(self, *, prevalence: float | None = None) -> pd.DataFrame:
        """The rates for "this total or more": corrected for optimism, unless points were typed."""
        return self.card_cutoffs(prevalence).rates().drop(columns=["tp", "fn", "fp", "tn"])

    def card_cutoffs(self, prevalence: float | None = None) -> CardCutoffs:
        """What that table, and the one of net benefit, are made from."""
        risk = self.score.card(prevalence).possible_risks
        is_counted = self.score.counted_rows(self.folds.people)
        if not self.is_apparent:
            held_out = self.folds.validated(self.edits.constraints).held_out
            return held_out.card_cutoffs(self._totals, risk, prevalence).among(is_counted)
        outcome, groups = yes_no_of(self.folds.people), self.folds.splits.groups
        return CardCutoffs(
            self._totals, outcome.is_case, risk, groups, prevalence, (), True, outcome.weighting
        ).among(is_counted)

    def to_frame(self) -> pd.DataFrame:
        """The AUC and the cost with their intervals, as one row."""
        row: dict[str, Any] = {
            "items": len(self.score.card().lines),
            "is_apparent": self.is_apparent,
        }
        row |= dict(zip(["auc", "low", "high"], [self.auc, *self.interval], strict=True))
        row |= dict(zip(["cost", "cost_low", "cost_high"], self._cost, strict=True))
        return pd.DataFrame([row | {"free_auc": self.free_auc}])

    def summary(self) -> Summary:
        """The AUC, the cost of the constraints, and the calibration slope."""
        sentences = [self.auc_in_words, self.cost_in_words, self.calibration_in_words]
        return Summary("\n\n".join(sentences), notes=self.notes)

    @property
    def auc_in_words(self) -> str:
        """The AUC in a sentence."""
        auc = f"{self.auc:.3f} ({interval_words(*self.interval)})"
        if not self.is_apparent:
            return f"The cross-validated AUC is {auc}."
        return (
            f"The apparent AUC is {auc}, which is probably too high. Before points were typed, the "
            f"cross-validated AUC was {mean(self._aucs.ravel()):.3f}. Do not compare these two."
        )

    @property
    def cost_in_words(self) -> str:
        """The cost in a sentence."""
        free = self.edits.free
        if self.edits.constraints == free:
            return f"This is the free search: {free.in_words}."
        low, high = self.cost_interval
        verdict = f"So a loss is not certain, but it may be as large as {high:.3f}."
        if self.cost < 0:
            verdict = "A negative cost means that the constraints helped, which may be chance."
        if low == high == 0:
            verdict = "So the constraints changed nothing in any fold."
        if low > 0 or high < 0:
            verdict = f"So the constraints clearly {'lower' if low > 0 else 'raise'} the AUC."
        cost = f"{self.cost:z.3f} (95% interval {low:z.3f} to {high:z.3f})".replace("-", "−")
        before = ", before points were typed," if self.is_apparent else ""
        return (
            f"The free search, with at most {counted(free.max_items, 'item')}, has a "
            f"cross-validated AUC of {self.free_auc:.3f}. The cost of the constraints{before} is "
            f"{cost}. {verdict}"
        )

    @property
    def calibration_in_words(self) -> str:
        """The calibration slope in a sentence."""
        slope, low, high = self.assess().to_frame().loc["slope", ["estimate", "low", "high"]]
        if np.isnan(slope):
            return "The risks vary too little for a calibration slope."
        kind = "apparent" if self.is_apparent else "held-out"
        estimate = f"{slope:.2f} ({low:.2f} to {high:.2f})".replace("-", "−")
        words = f"The {kind} calibration slope is {estimate}, where 1 is right."
        if self.is_apparent and slope > 1:
            words += " It exceeds 1 here because the risks are shrunk to suit new people."
        return words

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The calibration curve."""
        return self.assess().plot(ax)

    @property
    def _aucs(self) -> Array:
        return self.folds.validated(self.edits.constraints).aucs

    @cached_property
    def _cost(self) -> tuple[float, float, float]:
        cost, low, high = fold_difference_interval(
            self.folds.validated(self.edits.free).aucs - self._aucs
        )
        return float(cost), float(low), float(high)

    @cached_property
    def _totals(self) -> Array:
        return self.score.fitted_totals(self.folds.people)


def edit_score(
    sample: Sample,
    *,
    max_items: int = USUAL_MAX_ITEMS,
    max_total: int = USUAL_MAX_TOTAL,
    include: Any = (),
    exclude: Any = (),
    signs: Mapping[Any, int] | None = None,
    cuts: Mapping[Any, Any] | None = None,
    points: Mapping[Any, Mapping[Any, int]] | None = None,
    title: str | None = None,
    outcome: str | None = None,
    population: str | None = None,
    random_state: Any = 0,
) -> EditedScore:
    """Make a short score under a clinic's constraints, and measure what they cost.

    The cost is measured against the free search, on the same folds. That search has no constraint
    on any item. It may use five items and a total of 20, or more if this score may.

    The estimates hold for constraints that come from outside the data, such as a guideline. If you
    try many and keep the best, its AUC is too high.

    Parameters
    ----------
    sample
        From :func:`code_answers`, with cases and controls. It may have follow-up or weights.
    max_items, max_total, include, exclude, signs, cuts
        The constraints, as in :class:`ShortScore`.
    points
        Whole points to put in place of the search's, by item and by the answer's words, as in
        ``{"age": {"65 or more": 3}}``. The risks are fitted again, and the AUC is apparent.
        A note says if the risk of a total is then clearly far from its observed share of cases.
    title, outcome, population
        The words at the head of the card, as in a score's ``card``.
    random_state
        The seed of the folds.

    Examples
    --------
    >>> import plainscore as ps
    >>> edited = ps.edit_score(ps.datasets.pima().to_sample(), exclude="glucose")
    >>> edited.cost_interval[0] > 0
    True
    """
    folds = Folds(sample, random_state)
    asked: dict[str, Any] = {"signs": signs, "cuts": cuts, "points": points}
    asked |= {"title": title, "outcome": outcome, "population": population}
    edits = read_edits(sample, max_items, max_total, include, exclude, **asked)
    return EditedScore.of(folds, edits)


def read_edits(
    sample: Sample,
    max_items: int = USUAL_MAX_ITEMS,
    max_total: int = USUAL_MAX_TOTAL,
    include: Any = (),
    exclude: Any = (),
    signs: Any = None,
    cuts: Any = None,
    points: Any = None,
    **words: str | None,
) -> Edits:
    """The arguments of :func:`edit_score` as one value."""
    by_item = {"signs": signs or {}, "cuts": cuts or {}, "points": points or {}}
    for name, given in by_item.items():
        if not isinstance(given, Mapping):
            raise InputError(f"{name} is {given!r}. Give a dict by item.")
    if unknown := [name for name in words if name not in ("title", "outcome", "population")]:
        raise InputError(f"{listed(unknown)} is not an argument of edit_score.")
    if max_total is None:
        raise InputError("max_total is None. Give the highest total that the card may have.")
    kept, barred = (
        select(sample.names, include, "include"),
        select(sample.names, exclude, "exclude"),
    )
    return Edits(
        max_items,
        max_total,
        tuple(kept),
        tuple(barred),
        **{name: dict(given) for name, given in by_item.items()},
        words={name: text for name, text in words.items() if text},
    )
