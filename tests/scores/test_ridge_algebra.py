"""The short cuts of a wide ridge regression, beside the textbook's formulas."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from plainscore.maths.curvature import solve_under_a_ridge
from plainscore.maths.linear_ridge import LinearRidge
from plainscore.maths.newton import newton
from plainscore.maths.proportional_odds import fit_proportional_odds


def related_columns(rows, columns):
    rng = np.random.default_rng([rows, columns])
    trait = rng.normal(size=rows)
    Z, y = trait[:, None] + rng.normal(size=(rows, columns)), trait + rng.normal(size=rows)
    return Z - Z.mean(axis=0), y - y.mean()


@pytest.mark.parametrize("shape", [(30, 1), (30, 2), (50, 20), (20, 20), (20, 21), (15, 60)])
@pytest.mark.parametrize("has_a_copy", [False, True])
def test_linear_ridge_has_the_textbook_values(shape, has_a_copy):
    Z, y = related_columns(*shape)
    if has_a_copy:
        Z[:, -1] = Z[:, 0]
    ridge, penalties, identity = LinearRidge(Z, y), np.array([0.3, 20, 3e4]), np.eye(shape[1])
    for penalty, unexplained, log_det in zip(penalties, *ridge.evidence(penalties), strict=True):
        inverse = np.linalg.inv(Z.T @ Z + penalty * identity)
        b = inverse @ Z.T @ y
        assert unexplained == pytest.approx(((y - Z @ b) ** 2).sum() + penalty * b @ b)
        assert log_det == pytest.approx(np.linalg.slogdet(identity + Z.T @ Z / penalty)[1])
        assert ridge.fit(penalty)[0] == pytest.approx(b)
        assert ridge.fit(penalty)[1] == pytest.approx(np.diag(inverse @ Z.T @ Z))


def test_columns_of_zeros_explain_nothing():
    y = np.array([-1.0, 0, 1])
    unexplained, log_determinants = LinearRidge(np.zeros((3, 2)), y).evidence(np.array([1.0, 5]))
    assert unexplained.tolist() == [2, 2]
    assert log_determinants.tolist() == [0, 0]


@pytest.mark.parametrize("penalty", [0.16, 100])
def test_a_wide_logistic_ridge_agrees_with_scikit_learn(penalty):
    Z, y = related_columns(120, 300)
    X, l2 = np.column_stack([np.ones(120), Z]), np.r_[0, np.full(300, penalty / 120)]
    b = newton(X, y > 0, 0 * l2, l2, solve=solve_under_a_ridge)
    peer = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-12).fit(Z, y > 0)
    assert b == pytest.approx(np.r_[peer.intercept_, peer.coef_[0]], abs=1e-6)


def test_both_solvers_give_one_fit_for_classes_in_order():
    Z, y = related_columns(120, 300)
    arguments = Z, np.digitize(y, [-1, 0, 1]), np.ones(120), np.full(300, 0.1)
    iterated = fit_proportional_odds(*arguments, solve=solve_under_a_ridge)
    assert np.r_[iterated] == pytest.approx(np.r_[fit_proportional_odds(*arguments)], abs=1e-7)
