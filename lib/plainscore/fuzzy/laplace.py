"""The Laplace approximation to a response tree's marginal likelihood, with exact derivatives.

Person i says yes at node k of item j with probability π = logistic(ηᵢₖ + αⱼₖ). The traits are
ηᵢ = Λuᵢ with uᵢ standard normal, so their covariance is Σ = ΛΛ′, which may be singular. Let û
maximise f(u) = log P(decisions | Λu) − u′u/2, let D hold each node's sum of π(1 − π) on its
diagonal, and let H = I + Λ′DΛ. The person's log-likelihood is then about

    ℓ = f(û) − ½ log det H.

Arrays run person × node × item, and ``signs`` is 1 for a yes, −1 for a no and 0 for no decision.
Predictors add xᵢ′bₖ to the traits, which is the same as adding it to that person's α at the node.
"""

import numpy as np
from numpy import einsum

from plainscore.arrays import Floats
from plainscore.fuzzy.convergence import NotConvergedError

_MOST_STEPS = 500


def conditional_modes(
    signs: Floats, easiness: Floats, loadings: Floats, start: Floats | None = None
) -> Floats:
    """Each person's û, by Newton's method for everyone at once."""
    u = np.zeros((len(signs), loadings.shape[1])) if start is None else start
    for _ in range(_MOST_STEPS):
        residual, weight = _residual_and_weight(signs, u @ loadings.T, easiness)
        slope = residual.sum(axis=2) @ loadings - u
        step = np.linalg.solve(_curvature(weight.sum(axis=2), loadings), slope[..., None])[..., 0]
        # Shortening a move of δ log odds to log(1 + δ) keeps a logistic fit from overshooting.
        move = np.abs(step @ loadings.T).max(axis=1, keepdims=True) + 1e-300
        u = u + step * np.log1p(move) / move
        if np.abs(step).max() < 1e-7:
            return u
    raise NotConvergedError("The people's traits did not converge. Try traits='shared'.")


class Laplace:
    """ℓ and its derivatives for a group of people, at one α and Λ.

    Below, e is a decision minus π, and w = π(1 − π) has the derivatives w′ and w″ in the log odds.
    R holds each node's sum of e. C = ΛH⁻¹Λ′ is the covariance of a person's traits given their
    answers, and M = I − DC. The pull of log det H on the traits is τ = qΣⱼw′, for q = −½ diag C.
    """

    def __init__(
        self, signs: Floats, easiness: Floats, loadings: Floats, start: Floats | None = None
    ) -> None:
        self.modes = u = conditional_modes(signs, easiness, loadings, start)
        traits = u @ loadings.T
        self.e, self.w = _residual_and_weight(signs, traits, easiness)
        self.R, self.D = self.e.sum(axis=2), self.w.sum(axis=2)
        H = _curvature(self.D, loadings)

        log_chances = -np.logaddexp(0, -signs * (traits[:, :, None] + easiness)) * np.abs(signs)
        f = log_chances.sum(axis=(1, 2)) - (u**2).sum(axis=1) / 2
        self.logliks = f - np.linalg.slogdet(H).logabsdet / 2

        self.covariance = loadings @ loadings.T
        self.C = loadings @ np.linalg.inv(H) @ loadings.T
        self.M = np.eye(len(loadings)) - self.D[:, :, None] * self.C
        self.MD = self.M * self.D[:, None, :]
        self.w1 = self.w * (2 * self.e - signs)
        self.q = -einsum("ikk->ik", self.C)[:, :, None] / 2
        tau = self.q * self.w1.sum(axis=2, keepdims=True)
        self.C_tau, self.M_tau = self.C @ tau, (self.M @ tau)[..., 0]

    def gradient(self) -> tuple[Floats, Floats]:
        """Each person's ∂ℓ/∂α = e + qw′ − wCτ, and the total ∂ℓ/∂Σ = ½(RR′ + MτR′ + Rτ′M′ − MD)."""
        by_easiness = self.e + self.q * self.w1 - self.w * self.C_tau
        pull = self.M_tau.T @ self.R
        return by_easiness, (self.R.T @ self.R + pull + pull.T - self.MD.sum(axis=0)) / 2

    def hessian(self, d_covariance: Floats, d_mean: Floats) -> Floats:
        """The second derivatives of ℓ: in every α, along each given change dΣ of Σ, and along each
        given change dμ of the people's mean traits.

        A change in the parameters moves the modes by dη = M′(dΣR + dμ) − CΣⱼw dα, and the log odds
        by dx = dα + dη. With dR = −Σⱼw dx and dD = Σⱼw′dx, differentiating ℓ twice gives

            Σⱼₖ(qw″ − w − w′Cτ)dx² − dR′ΣdR + ½dD′(C∘C)dD
            + 2dR′dΣMτ − diag(M′dΣM)′dD + ½tr(MDdΣMDdΣ).

        Arrays whose names start with ``d`` run person × node × parameter.
        """
        people, nodes, items = self.w.shape
        cells = nodes * items
        M_transposed = self.M.transpose(0, 2, 1)
        in_node = np.repeat(np.eye(nodes), items, axis=1)

        def direct(values: Floats) -> Floats:
            return values.reshape(people, 1, cells) * in_node

        def times(vectors: Floats) -> Floats:
            return np.tensordot(vectors, d_covariance.T, 1)

        def summed(values: Floats) -> Floats:
            total = values.sum(axis=2, keepdims=True) * d_traits
            total[:, :, :cells] += direct(values)
            return total

        pushes = np.concatenate([times(self.R), d_mean], axis=2)
        d_traits = np.concatenate([-self.C @ direct(self.w), M_transposed @ pushes], axis=2)
        dR, dD = -summed(self.w), summed(self.w1)
        bend = self.q * self.w * (1 - 6 * self.w) - self.w - self.w1 * self.C_tau

        result = _inner(d_traits, summed(bend))
        result[:cells] += _inner(direct(bend), d_traits)
        result[range(cells), range(cells)] += bend.sum(axis=0).ravel()
        result += _inner(dD, self.C**2 @ dD) / 2 - _inner(dR, self.covariance @ dR)

        outer = M_transposed[:, :, :, None] * M_transposed[:, :, None, :]
        d_variances = np.tensordot(outer, d_covariance.T, 2)
        mixed = _inner(times(self.M_tau), dR) - _inner(d_variances, dD) / 2
        spread = slice(cells, cells + len(d_covariance))
        result[spread] += mixed
        result[:, spread] += mixed.T
        pairs = np.tensordot(self.MD, self.MD, (0, 0))
        paired = einsum("klmn,alm->akn", pairs, d_covariance)
        result[spread, spread] += einsum("akn,bnk->ab", paired, d_covariance) / 2
        return result


def _residual_and_weight(signs: Floats, traits: Floats, easiness: Floats) -> tuple[Floats, Floats]:
    """e and w, which are zero where no decision was made."""
    # This is 2π − 1. Unlike an exponential it cannot overflow.
    lean = np.tanh((traits[:, :, None] + easiness) / 2)
    made = signs * signs
    return (signs - made * lean) / 2, made * (1 - lean * lean) / 4


def _curvature(D: Floats, loadings: Floats) -> Floats:
    return np.eye(loadings.shape[1]) + (loadings.T * D[:, None, :]) @ loadings


def _inner(first: Floats, second: Floats) -> Floats:
    """Products of every pair of parameters' changes, summed over people and nodes."""
    return first.reshape(-1, first.shape[2]).T @ second.reshape(-1, second.shape[2])
