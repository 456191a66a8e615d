"""Each person's risk by a ridge regression on all items, which varies less than their outcome.

Every predictor is a function of one item's boxes, so it is held as a row of a table: its value in
each box. The penalties come from the marginal likelihood, so nothing is random.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from plainscore.arrays import Array
from plainscore.maths.curvature import solve_under_a_ridge
from plainscore.maths.linear_ridge import LinearRidge
from plainscore.maths.newton import newton
from plainscore.maths.proportional_odds import (
    class_chances,
    fit_proportional_odds,
    residuals_and_information,
)
from plainscore.scores.short.boxes import Binned, centred
from plainscore.scores.short.curves import curved_terms

_PENALTIES = np.logspace(-0.5, 4.5, 31)
# The coefficients are taken to follow Student's t, so that a few items may stand out from the rest.
_DEGREES_OF_FREEDOM = 4
# Even where the items separate the classes, a coefficient's prior spread is at most 2.5.
_LEAST_PENALTY = 1 / 2.5**2
# A small sample says little of how far people's log-odds differ. So their standard deviation has a
# weak gamma prior, which doubts both a large signal and none at all.
_SIGNAL_SHAPE, _SIGNAL_RATE = 1.5, 1.25
# A rough fit will do.
_TOLERANCE = 0.05


@dataclass(frozen=True, eq=False)
class SmoothRisks:
    """Everyone's ``log_odds``, and item × box, the ``effects`` that add up to them.

    ``is_curved`` marks the items with good evidence against a straight line. For classes in order,
    the log-odds have no intercept, and the ``risks`` are expected ranks, on a scale from 0 to 1.
    """

    log_odds: Array
    risks: Array
    effects: Array
    is_curved: Array


def smooth_risks(binned: Binned) -> SmoothRisks:
    """Fit straight lines first, and then add curves for the items that need them."""
    rows = binned.rows
    terms, item_of = _straight_terms(binned)
    X = np.column_stack([np.ones(len(binned.bins)), _columns(binned, terms, item_of)])
    penalties = np.r_[0, _penalties(X[rows, 1:], binned)]
    people = binned.worth * len(rows)
    fit = _ridge(binned, X, penalties / people)

    curves, item_of_curve = curved_terms(binned, fit.residuals, fit.variances)
    if len(curves):
        terms, item_of = np.vstack([terms, curves]), np.r_[item_of, item_of_curve]
        X = np.column_stack([X, _columns(binned, curves, item_of_curve)])
        penalties = np.r_[penalties, np.ones(len(curves))]
        start = np.r_[fit.b, np.zeros(len(curves))]
        fit = _ridge(binned, X, penalties / people, start)

    effects = np.zeros(binned.people.shape)
    np.add.at(effects, item_of, terms * fit.b[1:, None])
    is_curved = np.isin(np.arange(len(effects)), item_of_curve)
    return SmoothRisks(X @ fit.b, fit.risks, effects, is_curved)


class _Fit(NamedTuple):
    """The coefficients, everyone's risks, and the fitted rows' residuals with their variances."""

    b: Array
    risks: Array
    residuals: Array
    variances: Array


def _ridge(binned: Binned, X: Array, l2: Array, start: Array | None = None) -> _Fit:
    """A logistic regression; or for classes in order, one with proportional odds."""
    own, weights, classes = X[binned.rows], binned.weights, binned.ordered_classes
    solve = solve_under_a_ridge
    if classes is None:
        b = newton(
            own, binned.is_case, 0 * l2, l2, _TOLERANCE, counts=weights, start=start, solve=solve
        )
        fitted = expit(own @ b)
        return _Fit(b, expit(X @ b), binned.is_case - fitted, fitted * (1 - fitted))
    intercepts, b = fit_proportional_odds(
        own[:, 1:], classes, weights, l2[1:], _TOLERANCE, solve=solve
    )
    linear, ranks = X[:, 1:] @ b, np.unique(binned.target)
    risks = class_chances(intercepts, linear) @ (ranks - ranks[0]) / np.ptp(ranks)
    residuals = residuals_and_information(intercepts, linear[binned.rows], classes)
    return _Fit(np.r_[0, b], risks, *residuals)


def _columns(binned: Binned, terms: Array, item_of: Array) -> Array:
    """Person × term."""
    return terms.take(binned.bins[:, item_of] + terms.shape[1] * np.arange(len(terms)))


def _straight_terms(binned: Binned) -> tuple[Array, Array]:
    """Term × box, centred, and each term's item.

    An item with an order has a standardised line, which is 0 for a missing answer. There is a dummy
    variable for each level of a category, and for an item's missing answer.
    """
    people, varies, is_category = binned.people, binned.boxes_used > 1, binned.boxes.is_category
    ordered = np.flatnonzero(varies & ~is_category)
    lines = np.column_stack([binned.lines[ordered], np.zeros(len(ordered))])

    has_dummy = (people > 0) & (varies & is_category)[:, None]
    has_dummy[:, -1] = people[:, -1] > 0
    item, box = np.nonzero(has_dummy)
    dummies = centred(box[:, None] == np.arange(binned.width + 1), people[item])
    # At these sizes, a difference between two boxes is penalised like that of a yes/no item.
    dummies *= np.where(box == binned.width, 2, np.sqrt(2))[:, None]
    return np.vstack([lines, dummies]), np.r_[ordered, item]


def _penalties(Z: Array, binned: Binned) -> Array:
    """A ridge penalty for each centred column, from a linear model of the outcome."""
    if not Z.size:
        return np.empty(0)
    worth, y = binned.worth, binned.target - binned.mean(binned.target)
    people = worth * len(Z)
    scale = np.sqrt(worth * binned.weights)
    ridge = LinearRidge(scale[:, None] * Z, scale * y)

    # 1. One penalty for all: the likeliest, given these outcomes.
    unexplained, log_determinants = ridge.evidence(_PENALTIES)
    deviance = people * np.log(unexplained) + log_determinants
    squares = max(ridge.products.trace(), 1e-12)  # Items may be constant.
    signal = np.sqrt(squares / unexplained / _PENALTIES)
    log_prior = (_SIGNAL_SHAPE - 1) * np.log(signal) - _SIGNAL_RATE * signal
    best = (deviance - 2 * log_prior).argmin()
    common, noise = _PENALTIES[best], unexplained[best] / people

    # 2. One step of MacKay's update gives a large coefficient a smaller penalty of its own.
    b, determined = ridge.fit(common)
    own = (_DEGREES_OF_FREEDOM + determined) / (_DEGREES_OF_FREEDOM / common + b**2 / noise)
    # As in discriminant analysis, a linear coefficient divided by the noise is one of log-odds.
    return np.maximum(own * noise, _LEAST_PENALTY)
