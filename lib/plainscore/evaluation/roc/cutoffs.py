"""The counts, rates and cost of each cut-off."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from plainscore.arrays import Array, Floats
from plainscore.errors import InputError
from plainscore.evaluation.clusters import critical_value
from plainscore.evaluation.roc.tally import ROUNDING, Tally


def cutoff_table(
    tally: Tally,
    at: ArrayLike | None,
    prevalence: float | None,
    cost_ratio: float | None,
    intervals: bool,
) -> pd.DataFrame:
    """A row for each cut-off. The columns are described at ``RocCurve.cutoffs``."""
    share = tally.prevalence(prevalence)
    cutoffs = tally.cutoffs[::-1] if at is None else _stated_cutoffs(at)
    lowered = cutoffs if at is None else lowered_by_rounding(tally, cutoffs)
    scores_flagged = np.searchsorted(-tally.scores, -lowered, side="right")
    tp, fp = tally.true_positives[scores_flagged], tally.false_positives[scores_flagged]
    counts = {"tp": tp, "fn": tally.n_cases - tp, "fp": fp, "tn": tally.n_controls - fp}
    table = pd.DataFrame(counts | _rates(share, **counts), pd.Index(cutoffs, name="cutoff"))
    if intervals:
        table = with_intervals(table, prevalence)
    if cost_ratio is None:
        return table
    if not 0 < cost_ratio < np.inf:
        raise InputError(
            f"cost_ratio is {cost_ratio!r}. Give a positive number: how many false positives are "
            "as bad as one missed case."
        )
    missed, false_positives = (
        share * (1 - table["sensitivity"]),
        (1 - share) * (1 - table["specificity"]),
    )
    return table.assign(cost=cost_ratio * missed + false_positives)


def lowered_by_rounding(tally: Tally, cutoffs: Floats) -> Floats:
    """A score that is below a cut-off only by rounding error is still flagged."""
    return cutoffs * (1 - ROUNDING * np.sign(cutoffs)) if (tally.scores % 1).any() else cutoffs


def rates(counts: pd.DataFrame, share: float) -> pd.DataFrame:
    """The counts ``tp``, ``fn``, ``fp`` and ``tn``, with their rates at this share of cases."""
    cells = {name: counts[name].to_numpy() for name in ("tp", "fn", "fp", "tn")}
    return counts.assign(**_rates(share, **cells))


@np.errstate(invalid="ignore")  # If nobody is flagged, there is no positive predictive value.
def _rates(share: float, tp: Array, fn: Array, fp: Array, tn: Array) -> dict[str, Array]:
    sensitivity, specificity = tp / (tp + fn), tn / (tn + fp)

    # Bayes' rule: the four cells as shares of a population with this prevalence.
    found, missed = share * sensitivity, share * (1 - sensitivity)
    cleared, false_positives = (1 - share) * specificity, (1 - share) * (1 - specificity)
    return {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": found / (found + false_positives),
        "npv": cleared / (cleared + missed),
        "youden": sensitivity + specificity - 1,
    }


def with_intervals(
    table: pd.DataFrame, prevalence: float | None, inflation: Array | int = 1
) -> pd.DataFrame:
    """Add the likelihood ratios and 95% intervals, with variances ``inflation`` times the usual.

    Shares get Wilson's interval, and likelihood ratios one on the log scale. At a stated
    prevalence, predictive values get theirs from the likelihood ratios. ``inflation`` may have a
    row for each of sensitivity, specificity, PPV and NPV.
    """
    counts = table[["tp", "fn", "fp", "tn"]].to_numpy().T
    of_cases, of_controls, of_flagged, of_cleared = np.broadcast_to(inflation, counts.shape)
    tp, fn, fp, tn = counts / [of_cases, of_cases, of_controls, of_controls]
    with np.errstate(divide="ignore", invalid="ignore"):
        lr_positive, *positive_interval = _likelihood_ratio(tp, fn, fp, tn)
        lr_negative, *negative_interval = _likelihood_ratio(fn, tp, tn, fp)
        if prevalence is None:
            ppv_interval = wilson(counts[0] / of_flagged, counts[2] / of_flagged)
            npv_interval = wilson(counts[3] / of_cleared, counts[1] / of_cleared)
        else:
            # Bayes' rule: the odds after the test are the odds before it times the ratio.
            ppv_interval = expit(logit(prevalence) + np.log(positive_interval))
            risk_if_negative = expit(logit(prevalence) + np.log(negative_interval))
            npv_interval = 1 - risk_if_negative[::-1]
        intervals: dict[str, Array | list[Array]] = {
            "sensitivity": wilson(tp, fn),
            "specificity": wilson(tn, fp),
            "ppv": ppv_interval,
            "npv": npv_interval,
            "lr_positive": positive_interval,
            "lr_negative": negative_interval,
        }
    columns = {"lr_positive": lr_positive, "lr_negative": lr_negative}
    for name, (low, high) in intervals.items():
        columns[f"{name}_low"] = low
        columns[f"{name}_high"] = high
    return pd.concat([table, pd.DataFrame(columns, table.index)], axis=1)


def wilson(hits: Array | float, misses: Array | float) -> Array:
    """Wilson's 95% interval for a share. The counts need not be whole."""
    hits = np.asarray(hits)
    z, people = critical_value(None), hits + np.asarray(misses)
    margin = z * np.sqrt(hits * (people - hits) / people + z**2 / 4)
    center = hits + z**2 / 2
    ends = np.array([center - margin, center + margin]) / (people + z**2)
    return ends.clip(0, 1)


def _likelihood_ratio(a: Array, b: Array, c: Array, d: Array) -> Array:
    """a/(a + b) over c/(c + d), and the low and high ends of its interval.

    If a or c is zero, the interval is computed with ½ added to every count.
    """
    ratio = a / (a + b) / (c / (c + d))
    a, b, c, d = np.array([a, b, c, d]) + 0.5 * ((a == 0) | (c == 0))
    center = a / (a + b) / (c / (c + d))
    factor = np.exp(critical_value(None) * np.sqrt(b / a / (a + b) + d / c / (c + d)))
    return np.array([ratio, np.minimum(center / factor, ratio), np.maximum(center * factor, ratio)])


def rows_with_least(table: pd.DataFrame, loss: pd.Series) -> pd.DataFrame:
    """Every row with the least loss. Losses that differ only by rounding error are equal."""
    return table[np.isclose(loss, loss.min(), rtol=1e-13, atol=1e-15)]


def _stated_cutoffs(at: ArrayLike) -> Floats:
    cutoffs = np.ravel(at)
    if cutoffs.dtype.kind not in "iuf" or np.isnan(cutoffs).any():
        raise InputError(f"The cut-off is {at!r}. Give a number, or a list of numbers.")
    return cutoffs.astype(float)
