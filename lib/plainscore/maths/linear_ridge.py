"""Ridge regression of a centred outcome on centred columns, by least squares.

With more columns than rows, the same figures come from the smaller matrix ZZ′ in place of Z′Z.
"""

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from plainscore.arrays import Array


class LinearRidge:
    """The regression of ``y`` on ``Z``, at any penalty."""

    def __init__(self, Z: Array, y: Array) -> None:
        self.Z, self.y = Z, y
        self.is_wide = Z.shape[1] > len(Z)
        self.products = Z @ Z.T if self.is_wide else Z.T @ Z
        self.right_side = y if self.is_wide else y @ Z

    def evidence(self, penalties: Array) -> tuple[Array, Array]:
        """The two parts of the marginal likelihood, at each penalty λ.

        They are the least penalised sum of squares, and the log-determinant of I + Z′Z/λ.
        """
        pivots = _pivots(self.products, self.right_side, penalties)
        solved = self.right_side @ self.right_side / pivots[:, -1]
        unexplained = penalties * solved if self.is_wide else self.y @ self.y - solved
        return unexplained, np.log(pivots / penalties[:, None]).sum(axis=1)

    def fit(self, penalty: float) -> tuple[Array, Array]:
        """The coefficients, and how far the data determine each of them, from 0 to 1."""
        penalised = self.products + penalty * np.eye(len(self.products))
        # The inverse of the penalised matrix is root′ root.
        root, _ = lapack.dtrtri(cholesky(penalised, lower=True, check_finite=False), lower=True)
        if self.is_wide:
            columns = blas.dtrmm(1, root, self.Z, lower=True)  # This is root @ Z, in half the time.
            return (root @ self.y) @ columns, np.einsum("ij,ij->j", columns, columns)
        return (root @ self.right_side) @ root, 1 - penalty * (root**2).sum(axis=0)


def _pivots(A: Array, v: Array, penalties: Array) -> Array:
    """Penalty × pivot. A row's product is det(A + λI), and its last pivot is v′v / v′(A + λI)⁻¹v.

    One rotation makes A tridiagonal and turns v into an axis. It serves every λ, at a quarter of
    the cost of A's eigenvectors. LAPACK finds that rotation if v is put as a border around A.
    """
    bordered = np.zeros((len(v) + 1, len(v) + 1), order="F")
    bordered[1:, 0], bordered[1:, 1:] = v, A
    _, diagonal, beside, _, _ = lapack.dsytrd(bordered, lower=True, lwork=8 * len(bordered))

    # Without the border, and reversed so that v's axis is last. The matrices of all penalties then
    # stand on one long diagonal, with zeros between them.
    diagonals = diagonal[:0:-1] + penalties[:, None]
    between = np.tile(np.append(beside[:0:-1], 0), len(penalties))[:-1]
    pivots, _, _ = lapack.dpttrf(diagonals.ravel(), between)
    return pivots.reshape(diagonals.shape)
