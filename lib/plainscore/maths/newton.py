"""Newton's method for a logistic regression, with LASSO and ridge penalties."""

import numpy as np
from scipy.special import expit, log_expit, logit

from plainscore.arrays import Array
from plainscore.errors import InputError
from plainscore.maths.curvature import Solver, solve_directly

# Under separation the likelihood has no maximum. This trace of a ridge gives every fit exactly
# one, so nothing depends on where a solver stopped. It moves finite estimates by about 1e-8.
TRACE_OF_RIDGE = 1e-10
# Below this a standardised coefficient is rounding error, and must not earn a point.
ZERO = 1e-8
_MOST_STEPS = 1000


def newton(
    X: Array,
    is_case: Array,
    l1: Array,
    l2: Array,
    tolerance: float = 1e-7,
    *,
    counts: Array | None = None,
    start: Array | None = None,
    solve: Solver = solve_directly,
) -> Array:
    """The coefficients at which the penalised loss is least. The first column of ``X`` is ones.

    ``counts`` says how many people each row stands for.
    """
    side = np.where(is_case, 1, -1)
    share = np.full(len(X), 1 / len(X)) if counts is None else counts / counts.sum()

    def loss(b: Array) -> float:
        log_likelihood = share @ log_expit(side * (X @ b))
        return float(-log_likelihood + l1 @ np.abs(b) + l2 @ b**2 / 2)

    b = np.r_[logit(share @ is_case), np.zeros(X.shape[1] - 1)] if start is None else start
    least = loss(b)
    for _ in range(_MOST_STEPS):
        missed = expit(-side * (X @ b))  # each person's chance of what did not happen
        pull = X.T @ (share * side * missed) - l2 * b
        scaled = X * np.sqrt(share * missed * (1 - missed))[:, None]

        # LASSO holds an item at 0 until it pulls harder than its penalty, and stops it there again.
        sign = np.sign(np.where(b == 0, pull, b))
        moving = (b != 0) | (np.abs(pull) > l1)
        step = np.zeros(len(b))
        among_moving = scaled if moving.all() else scaled[:, moving]
        step[moving] = solve(among_moving, l2[moving], (pull - l1 * sign)[moving])
        while True:
            better = np.where((l1 > 0) & ((b + step) * sign < 0), 0, b + step)
            if (reached := loss(better)) <= least * (1 + 1e-14 * max(np.abs(b).sum(), 1)):
                break
            step /= 2
        b, least, moved = better, reached, np.abs(better - b).max()
        if moved < tolerance:
            return b
    raise InputError("The regression did not converge. Look for extreme values among the items.")


def risk_line(totals: Array, is_case: Array, counts: Array | None = None) -> tuple[float, float]:
    """The intercept and slope of the logistic regression of the outcome on a total."""
    if np.ptp(totals) == 0:
        return float(logit(np.average(is_case, weights=counts))), 0.0
    center, scale = totals.mean(dtype=float), totals.std(dtype=float)
    X = np.column_stack([np.ones(len(totals)), (totals - center) / scale])
    b = newton(X, is_case, np.zeros(2), np.array([0, TRACE_OF_RIDGE]), counts=counts)
    slope = 0.0 if abs(b[1]) < ZERO else float(b[1] / scale)
    return float(b[0] - slope * center), slope
