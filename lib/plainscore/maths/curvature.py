"""Two ways to find a step of Newton's method, where the curvature is S′S + diag(l2).

The rows of S are the rows of the design, each scaled by the root of its weight in the fit.
"""

from collections.abc import Callable

import numpy as np

from plainscore.arrays import Array

Solver = Callable[[Array, Array, Array], Array]

_FEWEST_COLUMNS_TO_ITERATE = 250


def solve_directly(scaled: Array, l2: Array, pull: Array) -> Array:
    """Form the curvature, and solve for the step. This suits any penalty."""
    # A matrix times its own transpose takes half the work of another product.
    curvature = scaled.T @ scaled
    curvature[np.diag_indices(len(l2))] += l2
    return np.linalg.solve(curvature, pull)


def solve_under_a_ridge(scaled: Array, l2: Array, pull: Array) -> Array:
    """The same step, where a real ridge keeps the curvature far from singular.

    In a wide table, a few dozen conjugate gradients then cost less than forming the curvature.
    """
    rows, columns = scaled.shape
    if columns < max(_FEWEST_COLUMNS_TO_ITERATE, rows / 4):
        return solve_directly(scaled, l2, pull)
    from scipy.sparse.linalg import LinearOperator, cg  # Slow to load.

    shape, diagonal = (columns, columns), np.einsum("ij,ij->j", scaled, scaled) + l2
    curvature = LinearOperator(shape, lambda b: (scaled @ b) @ scaled + l2 * b, dtype=float)
    rough_inverse = LinearOperator(shape, lambda b: b / diagonal, dtype=float)
    step, _ = cg(curvature, pull, rtol=1e-8, M=rough_inverse)
    return np.asarray(step)
