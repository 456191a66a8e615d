"""Newton's method for many penalised logistic regressions at once.

Each fit minimises  Σᵢ wᵢ log(1 + exp(−marginᵢ)) + Σⱼ (l1ⱼ |bⱼ| + ½ l2ⱼ bⱼ²),  with Σ wᵢ = 1.

LAPACK takes one matrix at a time, and at this size its overhead exceeds the arithmetic. So the
steps come from a Cholesky factorisation of our own, each line of which works on all fits at once.
"""

from dataclasses import dataclass

import numpy as np

from plainscore.arrays import Array
from plainscore.scores.batched.design import Design

_MOST_STEPS = 300
# A step that moves no standardised coefficient further than this needs no check for overshoot.
_SHORT_STEP = 0.1
_FEW_SYSTEMS = 40


@dataclass(frozen=True)
class Problems:
    """A batch of regressions on one design. A coefficient that is not ``free`` stays at zero."""

    design: Design
    weights: Array
    free: Array
    l1: Array
    l2: Array

    def __getitem__(self, which: Array) -> "Problems":
        parts = self.weights, self.free, self.l1, self.l2
        return Problems(self.design, *(part[which] for part in parts))

    def astype(self, precision: type) -> "Problems":
        """The same problems, for arithmetic in another precision."""
        parts: list[Array] = [part.astype(precision) for part in (self.weights, self.l1, self.l2)]
        weights, l1, l2 = parts
        return Problems(self.design.astype(precision), weights, self.free, l1, l2)

    def objective(self, coef: Array) -> Array:
        """The mean log-loss plus the penalty."""
        loss = np.einsum("fr,fr->f", self.weights, log_loss(coef @ self.design.rows.T))
        return loss + (self.l1 * np.abs(coef) + self.l2 * coef**2 / 2).sum(axis=1)

    def derivatives(self, coef: Array) -> tuple[Array, Array]:
        """Minus the gradient, and the Hessian, of all but the l1 term."""
        # In place: these arrays are large, and this is where the time goes.
        one_over_miss = coef @ self.design.rows.T
        with np.errstate(over="ignore"):
            np.exp(one_over_miss, out=one_over_miss)
        one_over_miss += 1
        residual = self.weights / one_over_miss
        pull = residual @ self.design.rows - self.l2 * coef
        residual -= np.divide(residual, one_over_miss, out=one_over_miss)
        hessian = self.design.gram(residual)
        _diagonal(hessian)[:] += self.l2.T
        return pull, hessian


def log_loss(margin: Array) -> Array:
    """log(1 + exp(−margin)), without overflow, and faster than ``numpy.logaddexp``."""
    return np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)


def minimise(problems: Problems, start: Array, tolerance: float = 1e-5) -> tuple[Array, Array]:
    """The coefficients at each minimum, and whether each was reached.

    A fit stops after a step shorter than ``tolerance``, which leaves an error near its square.
    A step that raises the objective is tried again with more damping (Levenberg and Marquardt).
    """
    coef = start * problems.free
    rounding = 10 * np.finfo(coef.dtype).eps
    damping = np.zeros(len(coef), coef.dtype)
    unfinished = np.arange(len(coef))
    for attempt in range(_MOST_STEPS):
        current = coef[unfinished]
        proposal, same_items = _newton_step(problems, current, damping + rounding)
        length = np.abs(proposal - current).max(axis=1)
        finished = same_items & (length < tolerance) & (damping == 0)
        # Early short steps go unchecked; later ones could be items going in and out for ever.
        doubtful = ~finished & (length > (_SHORT_STEP if attempt < 3 else 0))
        worse = np.zeros(len(current), bool)
        if doubtful.any():
            checked = problems[doubtful]
            # Large coefficients, as under separation, bring as large a rounding error.
            size = np.abs(current[doubtful]).sum(axis=1).clip(1)
            limit = checked.objective(current[doubtful]) * (1 + rounding * size)
            worse[doubtful] = ~(checked.objective(proposal[doubtful]) <= limit)
        coef[unfinished] = np.where(worse[:, None], current, proposal)
        eased = np.where(damping > 1e-9, damping / 5, 0)
        damping = np.where(worse, 10 * damping + 1e-6, eased)
        unfinished, damping = unfinished[~finished], damping[~finished]
        if not unfinished.size:
            break
        problems = problems[~finished]
    return coef, ~np.isin(np.arange(len(coef)), unfinished)


def _newton_step(problems: Problems, coef: Array, damping: Array) -> tuple[Array, Array]:
    """One step, and whether it found the right items to be in the model.

    While no coefficient changes sign, |b| is linear and the step is an ordinary one. So an item
    takes part if it is in already or pulls harder than its penalty, and stops at zero if it
    would cross.
    """
    pull, hessian = problems.derivatives(coef)
    diagonal = _diagonal(hessian)
    diagonal += damping * diagonal.max(axis=0)
    if not problems.l1.any():
        return coef + solve_free(hessian, pull, problems.free), np.ones(len(coef), bool)
    sign = np.sign(np.where(coef == 0, pull, coef))
    active = problems.free & ((coef != 0) | (np.abs(pull) >= problems.l1))
    step = solve_free(hessian, pull - problems.l1 * sign, active)
    proposal = coef + step
    crossed = (proposal * sign < 0) & (problems.l1 > 0)
    pull_after = pull - np.einsum("jkf,kf->fj", hessian, np.ascontiguousarray(step.T))
    overlooked = problems.free & ~active & (np.abs(pull_after) > problems.l1 * (1 + 1e-9))
    return proposal * ~crossed, ~(crossed | overlooked).any(axis=1)


def _diagonal(matrices: Array) -> Array:
    return np.einsum("jjf->jf", matrices)


def solve_free(matrices: Array, right: Array, free: Array) -> Array:
    """Solve each system for its ``free`` unknowns, holding the others at zero.

    ``matrices`` is width × width × systems; ``right`` and ``free`` are systems × width.
    """
    if len(right) <= _FEW_SYSTEMS:
        both_free = free[:, :, None] & free[:, None, :]
        reduced = np.where(both_free, matrices.T, np.eye(right.shape[1], dtype=right.dtype))
        return np.linalg.solve(reduced, (right * free)[..., None])[..., 0]
    lower, reciprocal = factorise(matrices, free)
    solution = right.T.copy()
    for j in range(len(solution)):
        solution[j] -= np.einsum("ks,ks->s", lower[j, :j], solution[:j])
        solution[j] *= reciprocal[j]
    for j in reversed(range(len(solution))):
        solution[j] -= np.einsum("ks,ks->s", lower[j + 1 :, j], solution[j + 1 :])
        solution[j] *= reciprocal[j]
    return solution.T


def factorise(matrices: Array, free: Array, least_pivot: float = 0) -> tuple[Array, Array]:
    """Cholesky's factor, and the reciprocals of its diagonal.

    A column that is not free, or that the earlier ones explain to within ``least_pivot``, is
    passed over and has reciprocal zero.
    """
    lower = np.empty_like(matrices)
    reciprocal = np.empty_like(matrices[0])
    for j, is_free in enumerate(np.ascontiguousarray(free.T)):
        column = lower[j:, j]
        np.einsum("iks,ks->is", lower[j:, :j], lower[j, :j], out=column)
        np.subtract(matrices[j:, j], column, out=column)
        pivot = np.where(is_free & (column[0] > least_pivot), column[0], np.inf)
        reciprocal[j] = 1 / np.sqrt(pivot)
        column *= reciprocal[j]
    return lower, reciprocal
