"""Curves from distributions, against closed forms."""

import pytest
from scipy import stats

import plainscore as ps


@pytest.mark.parametrize(
    ("cases", "controls", "auc"),
    [
        (stats.norm(1, 2), stats.norm(0, 1), stats.norm.cdf(1 / 5**0.5)),
        (stats.norm(2, 1e-4), stats.norm(0, 1), stats.norm.cdf(2)),
        (stats.gamma(3, scale=2), stats.gamma(0.5), stats.beta(0.5, 3).cdf(2 / 3)),
        (stats.uniform(0, 1), stats.uniform(2, 1), 0),
        (stats.norm(50), stats.norm(0), 1),
    ],
)
def test_the_area_is_the_chance_that_a_case_scores_higher(cases, controls, auc):
    assert ps.distribution_roc(cases=cases, controls=controls).auc == pytest.approx(auc, abs=1e-6)


def test_exponential_scores_give_a_power_curve_and_unequal_normals_a_hook():
    curve = ps.distribution_roc(cases=stats.expon(scale=4), controls=stats.expon())
    rates, heights = curve.plot().lines[-1].get_data()
    assert heights == pytest.approx(rates**0.25) and curve.notes == ()
    assert "diagonal" in repr(ps.distribution_roc(cases=stats.norm(1, 3), controls=stats.norm()))


@pytest.mark.parametrize("bad", [stats.poisson(3), stats.gamma, stats.norm(0, -1), [1, 2]])
def test_only_one_continuous_distribution_will_do(bad):
    with pytest.raises(ps.InputError, match="cases must be"):
        ps.distribution_roc(cases=bad, controls=stats.norm())
