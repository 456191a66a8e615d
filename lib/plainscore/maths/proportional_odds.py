"""McCullagh's (1980) proportional odds model, for classes numbered from 0, lowest first.

The log-odds of "class k or higher" are ``intercepts[k - 1]`` plus a person's linear predictor. So
every threshold between two classes has its own intercept, and all share the coefficients.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit, log_expit, logit

from plainscore.arrays import Array
from plainscore.errors import InputError
from plainscore.maths.curvature import Solver, solve_directly
from plainscore.maths.newton import TRACE_OF_RIDGE, ZERO

_MOST_STEPS = 1000


@dataclass(frozen=True)
class OrderedLine:
    """The log-odds of each class or higher are its one of the ``intercepts`` + ``slope`` × total.

    The lowest class has no intercept, because everyone is in it or in a higher one.
    """

    intercepts: tuple[float, ...]
    slope: float

    def __post_init__(self) -> None:
        if not all(abs(number) < 1e100 for number in (*self.intercepts, self.slope)):
            raise InputError("The intercepts and the slope must be finite numbers.")
        if any(lower < higher for lower, higher in pairwise(self.intercepts)):
            raise InputError("The intercepts must fall from each class to the next higher one.")

    def chances(self, totals: Array) -> Array:
        """Person × class."""
        return class_chances(np.array(self.intercepts), self.slope * totals)


def class_chances(intercepts: Array, linear: Array) -> Array:
    """Person × class. Each is the difference between two neighbouring chances of "or higher"."""
    at_least = expit(np.r_[np.inf, intercepts, -np.inf] + linear[..., None])
    return at_least[..., :-1] - at_least[..., 1:]


def or_higher(chances: Array) -> Array:
    """From the chance of each class, that of each class or higher, without the lowest class."""
    return chances[..., :0:-1].cumsum(axis=-1)[..., ::-1].clip(0, 1)


def median_class(chances: Array) -> Array:
    """The highest class that is reached with a chance above one half."""
    return (or_higher(chances) > 0.5).sum(axis=-1)


def fit_proportional_odds(
    X: Array,
    classes: Array,
    weights: Array,
    l2: Array,
    tolerance: float = 1e-7,
    offset: Array | float = 0,
    solve: Solver = solve_directly,
) -> tuple[Array, Array]:
    """The intercepts and the coefficients, by Newton's method with a ridge penalty ``l2``.

    ``X`` has no column of ones. Every class must have some weight.
    """
    share, thresholds = weights / weights.sum(), int(classes.max())
    # A person's class lies between two thresholds: one that was reached, and one that was not.
    indicators = np.eye(thresholds + 1)[classes]
    reached, missed = np.c_[indicators[:, 1:], X], np.c_[indicators[:, :-1], X]
    # The log of a person's chance is a sum of three terms, and each bends along one direction.
    directions = np.vstack([reached, missed, reached - missed])
    below_all = np.where(classes == 0, np.inf, offset)
    above_all = np.where(classes == thresholds, -np.inf, offset)
    l2 = np.r_[np.full(thresholds, TRACE_OF_RIDGE), l2]

    def loss(b: Array) -> float:
        if (np.diff(b[:thresholds]) >= 0).any():
            return np.inf
        upper, lower = reached @ b + below_all, missed @ b + above_all
        # This is log(expit(upper) − expit(lower)), in a form that keeps its digits.
        log_chance = log_expit(upper) + log_expit(-lower) + np.log(-np.expm1(lower - upper))
        return float(-share @ log_chance + l2 @ b**2 / 2)

    b = np.r_[logit(or_higher(share @ indicators)), np.zeros(X.shape[1])]
    least = loss(b)
    for _ in range(_MOST_STEPS):
        upper, lower = reached @ b + below_all, missed @ b + above_all
        up, down = expit(-upper), expit(lower)
        apart = np.exp(lower - upper) / -np.expm1(lower - upper)
        pull = reached.T @ (share * (up + apart)) - missed.T @ (share * (down + apart)) - l2 * b
        bends = share * np.array([up * (1 - up), down * (1 - down), apart * (1 + apart)])
        step = solve(np.sqrt(bends).reshape(-1, 1) * directions, l2, pull)
        while (lowered := loss(b + step)) > least * (1 + 1e-14 * max(np.abs(b).sum(), 1)):
            step /= 2
        b, least = b + step, lowered
        if np.abs(step).max() < tolerance:
            return b[:thresholds], b[thresholds:]
    raise InputError("The regression did not converge. Look for extreme values among the items.")


def residuals_and_information(
    intercepts: Array, linear: Array, classes: Array
) -> tuple[Array, Array]:
    """The slope of each person's log-likelihood in the predictor, and its expected curvature.

    With two classes they are y − p and p(1 − p).
    """
    ends = np.r_[np.inf, intercepts, -np.inf]
    residuals = expit(-ends[classes] - linear) - expit(ends[classes + 1] + linear)
    return residuals, (1 - (class_chances(intercepts, linear) ** 3).sum(axis=1)) / 3


def ordered_line(totals: Array, people: Array) -> OrderedLine:
    """The regression on a total. ``people`` is total × class: the weight of those in each."""
    at, classes = np.nonzero(people > 0)
    centre, scale = totals.mean(dtype=float), totals.std(dtype=float) or 1
    X = ((totals - centre) / scale)[at, None]
    intercepts, b = fit_proportional_odds(X, classes, people[at, classes], np.r_[TRACE_OF_RIDGE])
    slope = 0.0 if abs(b[0]) < ZERO else float(b[0] / scale)
    return OrderedLine(tuple((intercepts - slope * centre).tolist()), slope)
