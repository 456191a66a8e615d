"""Every step from answers to scores, carried out for a batch of samples at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from plainscore.arrays import Array
from plainscore.errors import InputError
from plainscore.evaluation.splits import deal_folds
from plainscore.scores.batched.design import Design, Fits
from plainscore.scores.batched.likelihood import backward_selection, maximum_likelihood
from plainscore.scores.batched.penalised import Path, Penalty, is_cross_validated, trace_path
from plainscore.scores.rounding import Bands, Digits, is_wide, refined_totals, to_points

METHOD_NAMES = {
    "mle": "maximum likelihood",
    "backward": "backward selection",
    "lasso": "LASSO",
    "ridge": "ridge",
}
METHODS = tuple(METHOD_NAMES)
PENALISED = ("lasso", "ridge")
INNER_FOLDS = 10


def batch_size(design: Design) -> int:
    """Enough samples to keep numpy busy, and few enough to stay in the processor's cache."""
    return int(np.clip(65_000 // (len(design.rows) + design.width**2), 2, 110))


@dataclass(frozen=True, eq=False)
class Batch:
    """Samples of one table, each given as row numbers. Every sample holds both classes."""

    design: Design
    samples: Sequence[Array]
    cv: Any
    seed: int
    groups: Array | None = None

    def fit(self, method: str, penalties: Sequence[Penalty]) -> list[Fits]:
        """The fits at each penalty. A method without penalty gives one."""
        if method not in PENALISED:
            solve = maximum_likelihood if method == "mle" else backward_selection
            return [solve(self.design, self._counts)]
        path = self.path(method, any(map(is_cross_validated, penalties)))
        return [path.fit(penalty) for penalty in penalties]

    def path(self, method: str, with_folds: bool) -> Path:
        """The path of LASSO or ridge in each sample."""
        none = np.empty((2, len(self.samples), 0, len(self.design.rows)))
        train, test = self._fold_counts if with_folds else none
        return trace_path(self.design, self._counts, method, train, test)

    def scores(
        self, fits: Sequence[Fits], levels: Sequence[Digits], rounding: str = "up"
    ) -> Iterator[tuple[Array, Array]]:
        """For each sample, its weights (fit × level × item) and the totals of each distinct row."""
        answers = self.design.answers
        coef, diverging, separated = (
            np.stack([getattr(fit, name) for fit in fits], axis=1)
            for name in ("coef", "diverging", "separated")
        )
        bands = [Bands.none(answers.shape[1])] * len(self.samples)
        if is_wide(answers).any():
            bands = [Bands.learn(answers[self.design.row_of[sample]]) for sample in self.samples]
        per_step = coef * np.array([[band.step] for band in bands])
        weights = np.stack(
            [
                coef
                if level == "refined"
                else to_points(per_step, level, diverging, separated, rounding)
                for level in levels
            ],
            axis=2,
        )
        for sample_weights, band in zip(weights, bands, strict=True):
            totals = sample_weights @ band.apply(answers).T
            if "refined" in levels:
                refined = levels.index("refined")
                totals[:, refined] = refined_totals(sample_weights[:, refined], answers)
            yield sample_weights, totals

    @cached_property
    def _counts(self) -> Array:
        return np.array([self.design.count(sample) for sample in self.samples])

    @cached_property
    def _fold_counts(self) -> Array:
        """(training, test) × sample × fold × distinct row."""
        return np.stack([self._folds(sample) for sample in self.samples], axis=1)

    def _folds(self, sample: Array) -> Array:
        rows = self.design.row_of[sample]
        is_case = self.design.is_case[rows]
        groups = None if self.groups is None else self.groups[sample]
        if isinstance(self.cv, Integral):
            count = int(self.cv)
            fold = deal_folds(is_case, count, np.random.default_rng(self.seed), groups)
            distinct = len(self.design.rows)
            test = np.bincount(fold * distinct + rows, minlength=count * distinct).reshape(
                count, -1
            )
            # A sample smaller than the count tests some rows twice, rather than none.
            test = test[np.arange(count) % (fold.max() + 1)]
            train = self.design.count(sample) - test
        else:
            splits = self.cv.split(
                self.design.answers[rows], is_case, *([] if groups is None else [groups])
            )
            counts = [[self.design.count(sample[part]) for part in split] for split in splits]
            train, test = np.swapaxes(counts, 0, 1)
        if not ((train @ self.design.is_case) * (train @ ~self.design.is_case)).all():
            raise InputError(
                "A fold left only one class to train on, so cross-validation cannot choose the "
                "penalty. Use stratified folds with two or more of each class, or a fixed penalty."
            )
        return np.array([train, test], np.float32)
