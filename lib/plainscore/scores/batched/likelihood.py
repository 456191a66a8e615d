"""Maximum likelihood, and backward selection by AIC."""

from dataclasses import replace

import numpy as np

from plainscore.arrays import Array
from plainscore.scores.batched.design import Design, Fits
from plainscore.scores.batched.newton import Problems, factorise, minimise
from plainscore.scores.logistic import TRACE_OF_RIDGE

# A finite estimate ignores the trace of a ridge. A diverging one gains about 1 in log-odds each
# time the trace is divided by e.
_LEAST_DRIFT = 0.02
_UNEXPLAINED = 1e-9


def maximum_likelihood(design: Design, counts: Array) -> Fits:
    """Logistic regression on all items, for each row of ``counts``."""
    problems, redundant = full_models(design, counts)
    coef, converged = minimise(problems, design.null_fit(problems.weights))
    return _report(problems, coef, converged, redundant)


def backward_selection(design: Design, counts: Array) -> Fits:
    """Drop the item whose removal lowers AIC most, until none does (R's ``step``).

    AIC = 2n × mean log-loss + 2 × coefficients, so a removal helps when it raises the mean
    log-loss by less than 1/n.
    """
    problems, redundant = full_models(design, counts)
    coef, converged = minimise(problems, design.null_fit(problems.weights))
    allowance = 1 / counts.sum(axis=1)
    going = np.arange(len(counts))
    while (going := going[problems.free[going, 1:].any(axis=1)]).size:
        item, helps, smaller, reached = _best_removal(
            problems[going], coef[going], allowance[going]
        )
        converged[going] &= reached
        going = going[helps]
        problems.free[going, item[helps]] = False
        coef[going] = smaller[helps]
    return _report(problems, coef, converged, redundant)


def full_models(design: Design, counts: Array) -> tuple[Problems, Array]:
    """Leave out constant items and, as R does, any that the items before it determine."""
    weights = counts / counts.sum(axis=1, keepdims=True)
    spread = design.spread(weights)
    _, reciprocal = factorise(design.gram(weights), np.ones(spread.shape, bool), _UNEXPLAINED)
    free = reciprocal.T > 0
    problems = Problems(design, weights, free, 0 * spread, TRACE_OF_RIDGE * spread**2)
    return problems, (~free & (spread > 0))[:, 1:]


def _best_removal(problems: Problems, coef: Array, allowance: Array) -> tuple[Array, ...]:
    """Each fit's best item to drop, whether that helps, the new fit, and whether all converged.

    Most items need no refit. With V the inverse Hessian, dropping item j moves the coefficients
    by about δ = −bⱼ Vⱼ / Vⱼⱼ and raises the loss by about W/2, where W = bⱼ²/Vⱼⱼ. Convex duality
    turns that into a guarantee: the rise is at least W t (1 − t), for any t ≤ ½ such that tδ
    moves nobody's log-odds by more than 1.
    """
    inverse = _inverse_hessians(problems, coef)
    shift = -coef / np.einsum("fjj->fj", inverse)
    move = shift[:, :, None] * inverse
    moved = np.abs(move @ problems.design.rows.T) * (problems.weights > 0)[:, None]
    t = 1 / np.maximum(moved.max(axis=2), 2)
    removable = problems.free & (np.arange(coef.shape[1]) > 0)
    least_rise = np.where(removable, -shift * coef * t * (1 - t), np.inf)

    # Far from the fit the quadratic guess is worse than starting afresh.
    near, null = t > 0.2, problems.design.null_fit(problems.weights)
    smaller = np.where(near[:, :, None], coef[:, None] + move, null[:, None])
    rise = np.full(coef.shape, np.inf)
    converged = np.ones(coef.shape, bool)
    loss = problems.objective(coef)

    def refit(without: Array) -> None:
        fit, item = np.nonzero(without)
        if not fit.size:
            return
        reduced = problems[fit]
        reduced = replace(reduced, free=reduced.free & (np.arange(coef.shape[1]) != item[:, None]))
        smaller[without], converged[without] = minimise(reduced, smaller[without])
        rise[without] = reduced.objective(smaller[without]) - loss[fit]

    # The likeliest item sets a mark; then only those that might beat it are tried.
    hopeful = least_rise < allowance[:, None]
    likeliest = least_rise == np.where(near, least_rise, np.inf).min(axis=1, keepdims=True)
    refit(hopeful & likeliest)
    refit(hopeful & ~likeliest & (least_rise <= rise.min(axis=1, keepdims=True)))
    # Items that tie do so to rounding error; the first of them goes.
    item = (rise <= rise.min(axis=1, keepdims=True) + 1e-13).argmax(axis=1)
    best = np.arange(len(coef)), item
    return item, rise[best] < allowance, smaller[best], np.asarray(converged.all(axis=1))


def _inverse_hessians(problems: Problems, coef: Array) -> Array:
    both_free = problems.free[:, :, None] & problems.free[:, None, :]
    hessians = problems.derivatives(coef)[1].T
    return np.linalg.inv(np.where(both_free, hessians, np.eye(coef.shape[1])))


def _report(problems: Problems, coef: Array, converged: Array, redundant: Array) -> Fits:
    design = problems.design
    drift = np.einsum("fjk,fk->fj", _inverse_hessians(problems, coef), problems.l2 * coef)
    diverging = np.abs(drift[:, 1:]) * np.ptp(design.items, axis=0) > _LEAST_DRIFT
    separated = ((coef @ design.rows.T > 0) | (problems.weights == 0)).all(axis=1)
    return Fits.of(design, coef, converged, redundant, diverging=diverging, separated=separated)
