"""One logistic regression, written as its definition. The engine in ``batched/`` must agree.

A person with answers x is a case with chance p = 1 / (1 + exp(−b₀ − b·x)). The fit minimises

    −mean( y log p + (1 − y) log(1 − p) )  +  lasso · Σ|bⱼ|  +  ridge · ½ Σbⱼ²

on standardised items, which is glmnet's objective. The first term is the log-likelihood, turned
into a loss.
"""

import numpy as np
from scipy.special import expit, log_expit, logit

from plainscore.arrays import Array
from plainscore.errors import InputError

# Under separation the likelihood has no maximum. This trace of a ridge gives every fit exactly
# one, so nothing depends on where a solver stopped. It moves finite estimates by about 1e-8.
TRACE_OF_RIDGE = 1e-10
# Below this a standardised coefficient is rounding error, and must not earn a point.
ZERO = 1e-8
_MOST_STEPS = 1000


def fit_logistic(
    answers: Array, is_case: Array, lasso: float = 0.0, ridge: float = 0.0
) -> tuple[float, Array]:
    """The intercept, and the coefficients in the units of the answers, by Newton's method."""
    center = answers.mean(axis=0)
    scale = np.where(np.ptp(answers, axis=0) > 0, answers.std(axis=0), np.inf)
    X = np.column_stack([np.ones(len(answers)), (answers - center) / scale])
    is_item = np.arange(X.shape[1]) > 0
    l1 = np.where(is_item, lasso, 0.0)
    l2 = np.where(is_item, ridge if lasso or ridge else TRACE_OF_RIDGE, 0.0)
    b = newton(X, is_case, l1, l2)
    coef = np.where(np.abs(b[1:]) < ZERO, 0, b[1:]) / scale
    return float(b[0] - coef @ center), coef


def newton(X: Array, is_case: Array, l1: Array, l2: Array, tolerance: float = 1e-7) -> Array:
    """The coefficients at which the penalised loss is least. The first column of ``X`` is ones."""
    side = np.where(is_case, 1, -1)

    def loss(b: Array) -> float:
        log_likelihood = log_expit(side * (X @ b)).mean()
        return float(-log_likelihood + l1 @ np.abs(b) + l2 @ b**2 / 2)

    b = np.zeros(X.shape[1])
    b[0] = logit(is_case.mean())
    least = loss(b)
    for _ in range(_MOST_STEPS):
        missed = expit(-side * (X @ b))  # each person's chance of what did not happen
        pull = X.T @ (side * missed) / len(X) - l2 * b
        curvature = (X.T * (missed * (1 - missed))) @ X / len(X) + np.diag(l2)

        # LASSO holds an item at 0 until it pulls harder than its penalty, and stops it there again.
        sign = np.sign(np.where(b == 0, pull, b))
        moving = (b != 0) | (np.abs(pull) > l1)
        step = np.zeros(len(b))
        step[moving] = np.linalg.solve(
            curvature[np.ix_(moving, moving)], (pull - l1 * sign)[moving]
        )
        while True:
            better = np.where((l1 > 0) & ((b + step) * sign < 0), 0, b + step)
            if (reached := loss(better)) <= least * (1 + 1e-14 * max(np.abs(b).sum(), 1)):
                break
            step /= 2
        b, least, moved = better, reached, np.abs(better - b).max()
        if moved < tolerance:
            return b
    raise InputError("The regression did not converge. Look for extreme values among the items.")


def risk_line(totals: Array, is_case: Array) -> tuple[float, float]:
    """The intercept and slope of the logistic regression of the outcome on a total."""
    intercept, (slope,) = fit_logistic(totals[:, None].astype(float), is_case)
    return intercept, float(slope)
