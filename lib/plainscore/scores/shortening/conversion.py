"""The full total to expect at each short total, and the range in which 95% of people fall.

The full total is the short total plus the points of the other items. Those points have a floor and
a ceiling, near which they vary less. So they get a beta-binomial distribution, whose mean is a
quadratic curve in the short total that never falls.
"""

from dataclasses import dataclass

import numpy as np

from plainscore.arrays import Floats


@dataclass(frozen=True)
class Converted:
    """A short ``total``, the mean ``full_total`` of people who have it, and a range for 95%."""

    total: float
    full_total: float
    low: float
    high: float


def conversion_table(
    short: Floats,
    rest: Floats,
    totals: Floats,
    rest_ends: tuple[float, float],
    step: int,
    inflation: float,
) -> tuple[Converted, ...]:
    """A row for each of the possible short ``totals``. The other items' sum moves by ``step``.

    The items were chosen to fit these people, so new people vary more around the curve. Their
    variance is ``inflation`` times as large.
    """
    # These are slow to load, and a saved form does not need them.
    from scipy.optimize import minimize
    from scipy.stats import betabinom

    lowest, trials = rest_ends[0], round((rest_ends[1] - rest_ends[0]) / step)
    pairs, people = np.unique([short, (rest - lowest) / step], axis=1, return_counts=True)

    def shapes(parameters: Floats, at: Floats) -> tuple[Floats, Floats]:
        # Three heights between 0 and 1, each above the last, define the curve.
        first, middle, last = 1 - np.cumprod(1 - parameters[:3])
        u = (at - totals[0]) / (totals[-1] - totals[0])
        mean = (1 - u) ** 2 * first + 2 * u * (1 - u) * middle + u**2 * last
        return mean * np.exp(parameters[3]), (1 - mean) * np.exp(parameters[3])

    def misfit(parameters: Floats) -> float:
        chances = betabinom.logpmf(pairs[1], trials, *shapes(parameters, pairs[0]))
        return -float(np.average(chances, weights=people))

    bounds = [(1e-4, 0.999)] * 3 + [(-2, 9)]
    best = minimize(misfit, [0.1, 0.4, 0.7, 3], method="L-BFGS-B", bounds=bounds).x
    if trials > 1:
        # The variance is proportional to 1 + (trials − 1) × share, for share = 1 / (1 + a + b).
        spread = inflation * (1 + (trials - 1) / (1 + np.exp(best[3])))
        best[3] = np.log(1 / min((spread - 1) / (trials - 1), 0.9) - 1)
    a, b = shapes(best, totals)
    at_most = betabinom.pmf(np.arange(trials + 1)[:, None], trials, a, b).cumsum(axis=0)
    steps = [trials * a / (a + b), (at_most < 0.025).sum(axis=0), (at_most < 0.975).sum(axis=0)]
    columns = [totals, *((totals + lowest + step * one).round(1) for one in steps)]
    return tuple(Converted(*row) for row in np.transpose(columns).tolist())
