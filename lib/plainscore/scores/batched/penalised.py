"""LASSO and ridge along glmnet's path, with the penalty chosen by cross-validation.

The objective is the mean log-loss plus λ Σ|b| or λ ½Σb², on items standardised within each fit
(divisor n), with a free intercept.
"""

import re
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline

from plainscore.arrays import Array
from plainscore.errors import InputError
from plainscore.scores.batched.design import Design, Fits
from plainscore.scores.batched.newton import Problems, log_loss, minimise

Penalty = str | float

PATH_LENGTH = 100
# Ridge's path is smooth: solving every third point and interpolating loses about 1e-7 of deviance.
_STRIDE = {"lasso": 1, "ridge": 3}
# The path only ranks penalties, so it runs in single precision. The chosen fit is then made exact.
_PATH_PRECISION = np.float32
_PATH_TOLERANCE = 1e-2
# glmnet's conventions: held-out risks stay within 1e-5 of 0 and 1, and LASSO's path ends when the
# share of deviance explained has stopped growing.
_WORST_LOSS = -np.log(1e-5)
_LEAST_GAIN, _MOST_EXPLAINED, _SHORTEST_PATH = 1e-5, 0.999, 5


def check_penalty(penalty: Any) -> None:
    """Refuse anything but ``"cv"``, ``"cv-1se"``, a positive λ, or a share such as ``"10%"``."""
    if isinstance(penalty, str):
        is_share = re.fullmatch(r"\d+(\.\d+)?%", penalty) and float(penalty[:-1]) > 0
        if is_share or is_cross_validated(penalty):
            return
    elif isinstance(penalty, Real) and 0 < float(penalty) < np.inf:
        return
    raise InputError(
        f'penalty={penalty!r} is not known. Use "cv", "cv-1se", a positive number (glmnet\'s λ), '
        'or a share of the path\'s largest λ such as "10%". For no penalty, use method="mle".'
    )


def is_cross_validated(penalty: Penalty) -> bool:
    """Whether this penalty is chosen on held-out folds."""
    return penalty in ("cv", "cv-1se")


@dataclass(frozen=True, eq=False)
class Path:
    """Each sample's penalties, rough fits at them, and cross-validated deviance with its error.

    The deviance is infinite where a path has ended, and everywhere if there were no folds.
    """

    problems: Problems
    redundant: Array
    penalties: Array
    starts: Array
    deviance: Array
    error: Array

    def choose(self, penalty: Penalty) -> Array:
        """Each sample's λ."""
        if not isinstance(penalty, str):
            return np.full(len(self.penalties), float(penalty))
        if not is_cross_validated(penalty):
            return self.penalties[:, 0] * float(penalty[:-1]) / 100
        sample = np.arange(len(self.penalties))
        step = self.deviance.argmin(axis=1)
        if penalty == "cv-1se":
            limit = (self.deviance + self.error)[sample, step]
            step = (self.deviance <= limit[:, None]).argmax(axis=1)
        return self.penalties[sample, step]

    def fit(self, penalty: Penalty) -> Fits:
        """The exact fit of each sample at this penalty."""
        chosen = self.choose(penalty)
        step = np.minimum((self.penalties > chosen[:, None]).sum(axis=1), PATH_LENGTH - 1)
        start = self.starts[np.arange(len(chosen)), step].astype(float)
        coef, converged = minimise(_at(self.problems, chosen), start)
        return Fits.of(self.problems.design, coef, converged, self.redundant, penalty=chosen)


def trace_path(design: Design, counts: Array, method: str, train: Array, test: Array) -> Path:
    """Walk down the path of each sample and of its folds, whose counts are sample × fold × row."""
    weights = counts / counts.sum(axis=1, keepdims=True)
    redundant = _copies(design, weights) & (method == "lasso")
    whole = _unit_penalty(design, weights, method, redundant)
    penalties = _penalties(whole, method, counts.sum(axis=1))

    # A sample's family is its folds and, last, itself: judged on its own rows.
    fold_sizes, size = test.sum(axis=2, keepdims=True, dtype=float), test.shape[1] + 1
    train, test = (np.concatenate([part, counts[:, None]], axis=1) for part in (train, test))
    train = train.reshape(-1, train.shape[2])
    family = _unit_penalty(
        design, train / train.sum(axis=1, keepdims=True), method, redundant.repeat(size, axis=0)
    )
    starts, losses = _walk(family, test / test.sum(axis=2, keepdims=True), penalties, method)

    deviance, error = np.full((2, *penalties.shape), np.inf)
    if size > 1:
        by_fold, share = 2 * losses[:, :-1], fold_sizes / fold_sizes.sum(axis=1, keepdims=True)
        deviance = (share * by_fold).sum(axis=1)
        error = np.sqrt((share * (by_fold - deviance[:, None]) ** 2).sum(axis=1) / max(size - 2, 1))
        deviance = np.where(np.isnan(deviance), np.inf, deviance)
    return Path(whole, redundant, penalties, starts, deviance, error)


def _unit_penalty(design: Design, weights: Array, method: str, redundant: Array) -> Problems:
    """The problems at λ = 1. Scaling an item's penalty by its spread standardises it."""
    spread = design.spread(weights)
    free = np.column_stack([np.ones(len(weights), bool), (spread[:, 1:] > 0) & ~redundant])
    l1, l2 = (spread, 0 * spread) if method == "lasso" else (0 * spread, spread**2)
    return Problems(design, weights, free, l1, l2)


def _at(unit: Problems, penalty: Array) -> Problems:
    times = penalty[:, None].astype(unit.l1.dtype)
    return Problems(unit.design, unit.weights, unit.free, unit.l1 * times, unit.l2 * times)


def _copies(design: Design, weights: Array) -> Array:
    """Items that repeat or mirror an earlier one. LASSO could split their weight in any way."""
    gram = design.gram(weights).T
    covariance = gram[:, 1:, 1:] - gram[:, 1:, :1] * gram[:, :1, 1:]
    spread = design.spread(weights)[:, 1:]
    bound = spread[:, :, None] * spread[:, None, :]
    return np.tril((bound > 0) & (np.abs(covariance) > bound * (1 - 1e-10)), -1).any(axis=2)


def _penalties(problems: Problems, method: str, rows: Array) -> Array:
    """From the least λ at which LASSO keeps nothing (1,000 times that for ridge), downwards."""
    design = problems.design
    pull = problems.derivatives(design.null_fit(problems.weights))[0]
    spread = design.spread(problems.weights)
    largest = np.maximum((np.abs(pull) / np.where(spread > 0, spread, np.inf)).max(axis=1), 1e-9)
    largest *= 1 if method == "lasso" else 1000
    span = np.where(rows < design.width - 1, 1e-2, 1e-4)
    return largest[:, None] * span[:, None] ** np.linspace(0, 1, PATH_LENGTH)


def _walk(family: Problems, test: Array, penalties: Array, method: str) -> tuple[Array, Array]:
    """Each sample's coefficients, and each fit's mean loss on its test rows, along the path."""
    samples, size, _ = test.shape
    coef = previous = family.design.null_fit(family.weights).astype(_PATH_PRECISION)
    family = family.astype(_PATH_PRECISION)
    judge = _Judge(family.design, test.reshape(samples * size, -1))
    steps = np.arange(0, PATH_LENGTH, _STRIDE[method])
    starts = np.empty((samples, PATH_LENGTH, family.design.width), _PATH_PRECISION)
    losses = np.full((samples, size, PATH_LENGTH), np.nan)
    going = np.ones(samples, bool)
    for step in steps:
        guess = 2 * coef - previous
        if method == "lasso":
            guess[:, 1:] *= (guess * coef > 0)[:, 1:]
        previous, coef = coef, coef.copy()
        live = going.repeat(size)
        problems = _at(family, penalties[going, step].repeat(size))
        coef[live] = minimise(problems, guess[live], _PATH_TOLERANCE)[0]
        starts[:, step:] = coef[size - 1 :: size, None]
        losses[going, :, step] = judge.losses(coef).reshape(samples, size)[going]
        if method == "lasso" and step + 1 >= _SHORTEST_PATH:
            before, now = 1 - losses[:, -1, step - 1 : step + 1].T / losses[:, -1, 0]
            if (ended := going & ((now - before < _LEAST_GAIN) | (now > _MOST_EXPLAINED))).any():
                family = family[~ended[going].repeat(size)]
                going &= ~ended
            if not going.any():
                break
    if len(steps) < PATH_LENGTH:
        losses = CubicSpline(steps, losses[:, :, steps], axis=2)(np.arange(PATH_LENGTH))
    return starts, losses


class _Judge:
    """Mean losses on test rows, which are a tenth of all rows and so worth picking out."""

    def __init__(self, design: Design, test: Array) -> None:
        self.rows = design.rows
        self.cells = np.flatnonzero(test)
        self.weights = test.ravel()[self.cells].astype(float)
        self.first_of_fit = np.searchsorted(self.cells, np.arange(len(test)) * test.shape[1])

    def losses(self, coef: Array) -> Array:
        loss = np.minimum(log_loss((coef @ self.rows.T).take(self.cells)), np.float32(_WORST_LOSS))
        return np.add.reduceat(self.weights * loss, self.first_of_fit)
