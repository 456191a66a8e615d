"""The search for the best few rows of whole points.

1. A ridge regression on all items gives each person a smooth risk t.
2. Scores grow by one item at a time. At each length a beam keeps those whose totals correlate most
   with t and its ranks, taken equally. That needs only the covariances of the rows on offer,
   however many people there are.
3. The best of the beam are judged by their AUC, where each person counts as t of a case and 1 − t
   of a control. Of those that tie, the one with the smallest points wins.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit
from scipy.stats import rankdata

from plainscore.arrays import Array
from plainscore.scores.short.offers import Offers

BEAM = 60
FINALISTS = 16
# No sample can tell AUCs this close apart.
TIE = 2e-4


def search(offers: Offers, rows: Array, max_items: int, include: Sequence[int] = ()) -> list[Array]:
    """The offers in the best score of at most 1, 2, … items. Those to ``include`` come first."""
    risks = expit(offers.log_odds[rows])
    basis = offers.basis[rows]
    centred = basis - basis.mean(axis=0)
    covariance = offers.weights.T @ (centred.T @ centred) @ offers.weights
    ranks = rankdata(risks)
    target = risks / (risks.std() or 1) + ranks / (ranks.std() or 1)
    with_risk = target @ centred @ offers.weights
    own_variance, reach = covariance.diagonal(), offers.weights.max(axis=0, initial=0)
    same_item = offers.places[:, None] == offers.places
    # Sums of these tell sets of offers apart, in whichever order they were gathered.
    tokens = np.sqrt(np.arange(2, len(offers.places) + 2) + np.pi) ** 3 % 1

    beam = np.empty((1, 0), int)
    best, best_auc, path = beam[0], 0.5, []
    for length in range(max_items):
        shared = covariance[beam].sum(axis=1)
        variance = np.take_along_axis(shared, beam, axis=1).sum(axis=1, keepdims=True)
        variance = variance + 2 * shared + own_variance
        merit = (with_risk[beam].sum(axis=1, keepdims=True) + with_risk) / np.sqrt(
            variance.clip(1e-12)
        )
        merit[same_item[beam].any(axis=1)] = -np.inf
        if length < len(include):
            merit[:, offers.places != include[length]] = -np.inf
        if np.isfinite(merit).any():
            beam = _fittest(beam, merit, tokens)
            finalists = beam[:FINALISTS]
            weights = offers.weights[:, finalists].sum(axis=2)
            aucs = smooth_aucs(weights.T @ basis.T, risks)
            sizes = np.where(aucs >= aucs.max() - TIE, reach[finalists].sum(axis=1), np.inf)
            winner = sizes.argmin()
            if aucs[winner] > best_auc + TIE or length < len(include):
                best, best_auc = finalists[winner], aucs[winner]
        path.append(best)
    return path


def smooth_aucs(totals: Array, risks: Array) -> Array:
    """The AUC of each row of whole totals, if each person is ``risks`` of a case."""
    levels = int(totals.max()) + 2
    cells = (totals + (0.5 + levels * np.arange(len(totals))[:, None])).astype(np.intp).ravel()
    cases = np.bincount(cells, np.tile(risks, len(totals)), len(totals) * levels).reshape(
        -1, levels
    )
    controls = np.bincount(cells, minlength=cases.size).reshape(-1, levels) - cases
    beaten = controls.cumsum(axis=1) - controls / 2
    return (cases * beaten).sum(axis=1) / (risks.sum() * (1 - risks).sum())


def _fittest(beam: Array, merit: Array, tokens: Array) -> Array:
    """The best extensions of the beam's scores, best first and each once."""
    # Doubling all points changes no merit. Rounding lets the smaller ones come first.
    flat = merit.ravel().round(10)
    count = min(3 * BEAM, int(np.isfinite(flat).sum()))
    top = np.sort(np.argpartition(-flat, count - 1)[:count])
    top = top[np.argsort(-flat[top], kind="stable")]
    grown = np.column_stack([beam[top // merit.shape[1]], top % merit.shape[1]])
    firsts = np.unique(tokens[grown].sum(axis=1).round(10), return_index=True)[1]
    return grown[np.sort(firsts)[:BEAM]]
