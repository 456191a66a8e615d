"""Every figure that pROC, precrec, hmeasure and mada give on the reference tables."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import trapezoid

import plainscore as ps


def close(expected, tolerance=1e-9):
    return pytest.approx(expected, abs=tolerance, rel=0)


def load(reference, name):
    folder = reference / "roc"
    return pd.read_csv(folder / f"{name}.csv"), json.loads((folder / f"{name}.json").read_text())


@pytest.fixture(params=["s100b", "wfns", "ndka"])
def marker(request, reference):
    patients, answers = load(reference, "asah")
    curve = ps.roc(patients["outcome"], patients[request.param], positive="Poor")
    return curve, answers["markers"][request.param]


def test_areas_and_their_uncertainty(marker):
    curve, r = marker
    tally, pairs = curve.tally, r["n_positive"] * r["n_negative"]
    assert (tally.n_cases, tally.n_controls) == (r["n_positive"], r["n_negative"])
    assert len(tally.scores) == r["distinct_values"]
    assert curve.auc_lower * pairs == close(r["pairs_concordant"])
    assert (curve.auc_upper - curve.auc_lower) * pairs == close(r["pairs_tied"])
    for name in ("auc", "auc_lower", "auc_upper"):
        assert getattr(curve, name) == close(r[name])
    assert curve.hull().auc == close(r["auc_convex_hull"])
    assert curve.variance == close(r["delong_variance"])
    assert list(curve.delong_interval) == close(r["delong_ci95"])


def test_partial_areas(marker):
    curve, r = marker
    for area in r["partial_auc"]:
        limits = {area["focus"]: area["range"]}
        assert curve.partial_auc(**limits) == close(area["raw"])
        assert curve.partial_auc(**limits, standardized=True) == close(area["mcclish"])


def test_youden(marker):
    curve, r = marker
    best, observed = curve.youden().rename(columns={"youden": "j"}), curve.cutoffs().index
    for (cutoff, row), expected in zip(best.iterrows(), r["youden"], strict=True):
        midpoint = (cutoff + observed[observed < cutoff].max()) / 2
        ours = {**row, "positive_if_at_least": cutoff, "midpoint_threshold": midpoint}
        assert {name: ours[name] for name in expected} == close(expected)


def test_precision_recall(marker):
    curve, r = marker
    assert curve.pr_auc == close(r["pr_auc"]["exact_integral"])
    assert curve.pr_auc == close(r["pr_auc"]["precrec_default"], 1e-6)
    # The two rougher areas are not offered, but the table of cut-offs must lead to them.
    table = curve.cutoffs()[::-1]
    recall, precision = table["sensitivity"], table["ppv"].fillna(1)
    assert np.diff(recall) @ precision.iloc[1:] == close(r["pr_auc"]["average_precision"])
    assert trapezoid(precision, recall) == close(r["pr_auc"]["linear_trapezoid"])


def test_h_measure(marker):
    curve, r = marker
    for h in r["h_measure"]:
        assert curve.h_measure((h["a"], h["b"])) == close(h["h"])
    by_prior = {h["prior"]: h["h"] for h in r["h_measure"]}
    assert curve.h_measure() == close(by_prior["mode_at_prevalence"])


@pytest.mark.parametrize("pair", range(3))
def test_paired_delong(reference, pair):
    patients, answers = load(reference, "asah")
    r = answers["paired_delong"][pair]
    ours = ps.compare_auc(patients["outcome"], patients[r["first"]], patients[r["second"]], "Poor")
    assert [ours.difference, ours.covariance, ours.z, ours.p_value, *ours.interval] == close(
        [r["difference"], r["covariance"], r["z"], r["p_two_sided"], *r["ci95"]]
    )


def test_summary_roc(reference):
    studies, r = load(reference, "auditc")
    pooled, weighted = ps.summary_roc(studies), ps.summary_roc(studies, weighted=True)
    assert len(pooled.studies) == r["studies"]
    assert [pooled.intercept, pooled.slope, pooled.q_star] == close([r["a"], r["b"], r["q_star"]])
    assert pooled.sensitivity(r["fpr"]) == close(r["sensitivity"])
    assert pooled.auc == close(r["auc"], 1e-7)
    assert {"a": weighted.intercept, "b": weighted.slope} == close(r["weighted"])
