"""95% intervals for the AUC, on new people, of the model fitted to this sample.

The expected AUC misses that target for three reasons, and the trials already made measure each:

- *The people who judged it.* The variance among the held-out folds of one repeat, divided by their
  number. Folds share their training rows, which makes this too small, so it is scaled up.
- *The people it was fitted to.* The variance of the resamples' AUCs on the original rows.
- *Luck common to all folds.* A chance pattern in the sample helps every fold alike, so no spread
  shows it. It grows with the room to overfit, and enters through the squared optimism. It
  cancels from the difference between two roundings of one fit.

The constants are empirical. ``benchmarks/interval_coverage.py`` measures the coverage, also in
populations that played no part in choosing them.
"""

import numpy as np
from scipy.special import expit, logit, ndtri

from plainscore.arrays import Array
from plainscore.evaluation.splits import REPEATS
from plainscore.evaluation.trials import EVERYONE, UNSEEN, Trials, mean, variance

TESTED_RESAMPLES = 50

_Z = ndtri(0.975)


def auc_interval(trials: Trials, center: Array | None = None) -> tuple[Array, Array]:
    """The interval around the expected AUC, or another ``center``, symmetric in log-odds."""
    center = trials.expected if center is None else center
    error = np.sqrt(1.25 * _judging(trials) + _fitting(trials) + 0.1 * trials.optimism**2)
    # However well the classes part, one more person of the smaller class could be misplaced.
    margin = 1 / trials.smaller_class
    inside = np.clip(center, margin / 4, 1 - margin / 4)
    reach = _Z * error / (inside * (1 - inside))
    low, high = expit(logit(inside) - reach), expit(logit(inside) + reach)
    return np.minimum(low, center.clip(max=1 - margin)), np.maximum(high, center.clip(min=margin))


def difference_interval(differences: Trials) -> tuple[Array, Array]:
    """The interval for the difference between two scores, from their trials' paired differences."""
    reach = _Z * np.sqrt(1.5 * _judging(differences) + 0.5 * _fitting(differences))
    return differences.expected - reach, differences.expected + reach


def _judging(trials: Trials) -> Array:
    held_out = trials.in_folds[..., UNSEEN]
    by_repeat = held_out.reshape(*held_out.shape[:-1], REPEATS, trials.folds)
    return mean(variance(by_repeat)) / trials.folds


def _fitting(trials: Trials) -> Array:
    return variance(trials.in_resamples[..., EVERYONE])
