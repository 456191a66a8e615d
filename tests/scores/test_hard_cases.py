"""Tables that go wrong: each gets a right result or a clear error."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

import plainscore as ps
from plainscore.scores import logistic
from plainscore.scores.batched import likelihood

METHODS = ["mle", "backward", "lasso", "ridge"]


def with_separating_item(X, y):
    return X.assign(rare=X.index.isin(y[y == 1].index[:6]).astype(int))


def test_a_diverging_item_takes_the_top_points_and_leaves_the_scale_alone(small):
    X, y = with_separating_item(*small), small[1]
    score = ps.PointScore("mle", 3).fit(X, y)
    rest = X["rare"] == 0
    finite = sm.Logit(y[rest], sm.add_constant(X[rest].drop(columns="rare"))).fit(disp=0).params[1:]
    assert list(score.coef_[:-1]) == pytest.approx(list(finite), abs=1e-6)
    points = np.sign(finite) * np.ceil(3 * (finite.abs() / finite.abs().max()))
    assert list(score.points_) == [*points, 3]
    assert "Separation" in repr(score.card()) and "'rare'" in score.notes_[0]


@pytest.mark.parametrize("trace", [1e-8, 1e-12])
def test_points_do_not_depend_on_how_far_a_coefficient_diverged(small, monkeypatch, trace):
    X, y = with_separating_item(*small), small[1]
    usual = ps.PointScore("mle", 3).fit(X, y)
    for module in (likelihood, logistic):
        monkeypatch.setattr(module, "TRACE_OF_RIDGE", trace)
    other = ps.PointScore("mle", 3).fit(X, y)
    assert abs(other.coef_["rare"] - usual.coef_["rare"]) > 3
    assert other.points_.equals(usual.points_)


@pytest.mark.parametrize("method", ["mle", "backward"])
@pytest.mark.parametrize("digits", [3, 1, "sum"])
def test_a_perfect_item_is_not_swamped_by_the_others(small, method, digits):
    X, y = small
    score = ps.PointScore(method, digits).fit(X.assign(perfect=y), y)
    assert list(score.card().points.index) == ["perfect"]
    assert "every case from every control" in score.notes_[0]


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_item_earns_nothing_and_changes_nothing(small, method):
    X, y = small
    score = ps.PointScore(method).fit(X.assign(same=1), y)
    assert list(score.coef_) == pytest.approx([*ps.PointScore(method).fit(X, y).coef_, 0], abs=1e-7)
    assert score.points_["same"] == 0 and "'same'" in score.notes_[0]


def test_an_item_that_is_constant_in_a_resample_is_left_out_there(small):
    X, y = small
    X = X.assign(once=(X.index == 0).astype(int))
    without_row_0 = np.random.default_rng(0).integers(1, len(X), (3, len(X)))
    study = ps.cost_of_simplicity(X, y, resamples=without_row_0)
    assert (study.selection().loc["once"] == 0).all()
    plain = ps.cost_of_simplicity(X.drop(columns="once"), y, resamples=without_row_0)
    assert study.trials.optimisms == pytest.approx(plain.trials.optimisms)


@pytest.mark.parametrize("method", ["mle", "backward", "lasso"])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_duplicate_item_is_not_counted_twice(small, method, mirrored):
    X, y = small
    score = ps.PointScore(method).fit(X.assign(copy=abs(mirrored - X["Q3"])), y)
    assert list(score.points_) == [*ps.PointScore(method).fit(X, y).points_, 0]
    assert "'copy'" in score.notes_[-1]


def test_ridge_shares_a_weight_between_duplicates(small):
    X, y = small
    coef = ps.PointScore("ridge").fit(X.assign(copy=X["Q3"]), y).coef_
    assert coef["copy"] == pytest.approx(coef["Q3"])


def test_a_table_with_more_items_than_rows_gets_its_card_but_not_the_papers_scores():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 2, (60, 70))).add_prefix("q")
    y = X["q5"] ^ (rng.random(60) < 0.05)
    study = ps.cost_of_simplicity(X, y, max_items=2)
    points = study.recommendation.score.points_
    assert points[points != 0].index.tolist() == ["q5"]
    assert "more such people than items" in study.notes[0]
    with pytest.raises(ps.InputError, match="more such people than items"):
        study.score("mle", 1)


def test_more_items_than_rows():
    X, y = ps.datasets.population(40).sample(30)
    for fit in (ps.PointScore("mle").fit, ps.PointScore("backward").fit):
        with pytest.raises(ps.InputError, match=r"40 items but only 30 rows.*lasso"):
            fit(X, y)
    # The conditions that define LASSO's minimum.
    score = ps.PointScore("lasso", "refined", "2%").fit(X, y)
    pull = (y - expit(score.decision_function(X))) @ X / len(X) / X.std(ddof=0)
    kept = score.coef_ != 0
    assert list(pull[kept]) == pytest.approx(list(score.penalty_ * np.sign(score.coef_[kept])))
    assert pull[~kept].abs().max() <= score.penalty_ * (1 + 1e-6)
    study = ps.cost_of_simplicity(X, y, methods=["lasso", "ridge"], resamples=5)
    assert study.trials.resamples_used.min() == 5


@pytest.mark.parametrize("digits", ["refined", 3, "sum"])
def test_a_lasso_that_keeps_nothing(small, digits):
    X, y = small
    score = ps.PointScore("lasso", digits, penalty=10).fit(X, y)
    assert not score.points_.any()
    assert score.predict_proba(X)[:, 1] == pytest.approx(y.mean())
    assert list(score.card().risk) == pytest.approx([y.mean()])
    assert "No item earns points" in repr(score.card())
    assert ps.validate(score, X, y, resamples=3).expected == 0.5


def test_an_item_unrelated_to_the_outcome_gets_no_point_from_rounding_error():
    rows = [(a, b, y) for b in (0, 1) for a, y in [(0, 0), (0, 0), (0, 1), (1, 0), (1, 1), (1, 1)]]
    table = pd.DataFrame(rows * 3, columns=["a", "b", "y"])
    assert list(ps.PointScore("mle", 1).fit(table[["a", "b"]], table["y"]).points_) == [1, 0]


def test_a_resample_with_one_class_is_left_out_and_counted(small):
    X, y = small
    rng = np.random.default_rng(0)
    resamples = rng.integers(len(X), size=(40, len(X)))
    resamples[7] = rng.choice(np.flatnonzero(y == 0), len(X))
    study = ps.cost_of_simplicity(X, y, resamples=resamples)
    clean = ps.cost_of_simplicity(X, y, resamples=np.delete(resamples, 7, axis=0))
    pd.testing.assert_frame_equal(study.to_frame(), clean.to_frame())
    pd.testing.assert_frame_equal(study.selection(), clean.selection())
    assert "39 of 40 resamples" in repr(study)


def test_a_reversed_item_is_named_and_not_flipped(sim233):
    X, y = sim233
    turned = X.assign(Q4=1 - X["Q4"])
    score = ps.PointScore("mle", 3).fit(turned, y)
    assert score.points_["Q4"] == -ps.PointScore("mle", 3).fit(X, y).points_["Q4"] < 0
    total = ps.PointScore("mle", "sum").fit(turned, y)
    assert total.points_["Q4"] == 0
    assert "fewer cases in 'Q4'" in total.notes_[0]


@pytest.mark.parametrize("digits", [3, 1, "sum"])
def test_age_in_years_is_banded_and_does_not_swamp_the_score(small, digits):
    X, y = small
    aged = X.assign(age=np.random.default_rng(0).normal(45 + 5 * y, 12).round())
    score = ps.PointScore("mle", digits).fit(aged, y)
    card = score.card()
    starts = [float(band.split()[0]) for band in card.bands["age"][1:]]
    band = sum(aged["age"] >= start for start in starts)
    assert band.value_counts().between(30, 45).all() and len(starts) == 3
    assert score.total(aged).equals(aged.assign(age=band) @ score.points_)
    without_age = ps.roc(y, ps.PointScore("mle", digits).fit(X, y).total(X)).auc
    assert ps.roc(y, score.total(aged)).auc > without_age - 0.05
    in_decades = ps.PointScore("mle", digits).fit(aged.assign(age=aged["age"] / 10), y)
    assert in_decades.total(aged.assign(age=aged["age"] / 10)).equals(score.total(aged))


@pytest.mark.parametrize(
    ("bad", "message"),
    [(np.nan, r"missing.*'Q2', in 1 row"), (np.inf, "'Q2' holds infinity"), ("x", "not numbers")],
)
def test_unusable_answers_name_their_column(small, bad, message):
    X, y = small
    spoilt = X.assign(Q2=[bad, *X["Q2"][1:]])
    for use in (ps.PointScore().fit, ps.BestSumScore().fit):
        with pytest.raises(ps.InputError, match=message):
            use(spoilt, y)
    with pytest.raises(ps.InputError, match="Q2"):
        ps.PointScore("mle").fit(X, y).total(spoilt)


def test_answers_of_other_types_give_the_same_score(small):
    X, y = small
    other = X.astype({"Q1": bool, "Q2": "Int64", "Q3": "category", "Q4": object, "Q5": "boolean"})
    assert ps.PointScore("mle").fit(other, y).coef_.equals(ps.PointScore("mle").fit(X, y).coef_)


@pytest.mark.parametrize("case", [1, 2])
def test_an_outcome_coded_1_and_2_needs_positive(small, case):
    X, y = small
    coded = y.map({1: case, 0: 3 - case})
    for fit in (ps.PointScore().fit, ps.cost_of_simplicity):
        with pytest.raises(ps.InputError, match="positive="):
            fit(X, coded)
    score, plain = ps.PointScore("mle", positive=case).fit(X, coded), ps.PointScore("mle").fit(X, y)
    assert score.points_.equals(plain.points_)
    assert score.predict_proba(X)[:, case - 1] == pytest.approx(plain.predict_proba(X)[:, 1])
    assert list(score.predict(X) == case) == list(plain.predict(X) == 1)


def test_the_outcome_among_the_items_and_misaligned_rows_are_refused(small):
    X, y = small
    with pytest.raises(ps.InputError, match="among the items"):
        ps.PointScore().fit(X.join(y), y)
    with pytest.raises(ps.InputError, match="different indexes"):
        ps.PointScore().fit(X, y[::-1])


@pytest.mark.parametrize(
    "setting",
    [
        {"method": "ols"},
        {"digits": 0},
        {"digits": 1.5},
        {"penalty": -1},
        {"penalty": "x"},
        {"cv": 1},
    ],
)
def test_a_bad_setting_is_named(small, setting):
    with pytest.raises(ps.InputError, match=f"{next(iter(setting))}(=| is )"):
        ps.PointScore(**setting).fit(*small)


@pytest.mark.parametrize(("people", "cases"), [(12, 3), (25, 12), (60, 4)])
def test_tiny_samples_give_a_whole_study(people, cases):
    X, y = ps.datasets.population(8).sample(people, cases=cases)
    study = ps.cost_of_simplicity(X, y, resamples=20)
    assert np.isfinite(study.to_frame().select_dtypes("number")).all(axis=None)
    assert np.isfinite(study.trials.in_folds).all()
    assert f"only {cases} rows" in repr(study)
