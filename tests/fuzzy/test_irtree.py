import json
import pickle
from unittest import SkipTest

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import plainscore as ps
from plainscore import InputError, IRTree, NotConvergedError


def noted(tree, words):
    return any(words in note for note in tree.notes_) and words in repr(tree.summary())


@pytest.mark.parametrize("name", ["dass", "verbagg"])
@pytest.mark.parametrize(("traits", "suffix"), [("per_node", ""), ("shared", "_one_trait")])
def test_estimates_match_glmmtmb(reference, reference_table, name, traits, suffix):
    known = json.loads((reference / "fuzzy" / f"{name}_irtree{suffix}.json").read_text())
    ratings = reference_table(name).filter(regex=r"^rating_|^S\d")
    tree = IRTree(known["tree"], traits).fit(ratings)
    assert tree.loglik_ == pytest.approx(known["loglik"], abs=1e-4)
    assert tree.aic_ == pytest.approx(2 * known["n_parameters"] - 2 * known["loglik"], abs=2e-4)
    assert_allclose(tree.easiness_, known["alpha"], atol=2e-3, rtol=0)
    assert_allclose(tree.easiness_se_, known["alpha_se"], atol=2e-3, rtol=0)
    assert_allclose(tree.covariance_, known["Sigma"], atol=2e-3, rtol=0)
    assert_allclose(tree.transform(ratings), known["eta"], atol=2e-3, rtol=0)


def test_a_tree_is_recovered_from_its_own_simulation(twin_tree):
    again = IRTree().fit(twin_tree.simulate(2000))
    z = (again.easiness_ - twin_tree.easiness_) / again.easiness_se_
    assert z.abs().max(axis=None) < 4
    assert_allclose(again.covariance_, twin_tree.covariance_, rtol=0.2)
    assert twin_tree.simulate(5).equals(twin_tree.simulate(5))
    assert not twin_tree.simulate(5).equals(twin_tree.simulate(5, random_state=1))


def test_new_people_get_the_traits_of_their_ratings(twin, twin_tree):
    traits = twin_tree.transform(twin.items)
    shuffled = twin.items.iloc[[7, 3], ::-1]
    assert_allclose(twin_tree.transform(shuffled), traits.iloc[[7, 3]])
    assert_allclose(twin_tree.transform(twin.items.to_numpy()), traits)
    assert_allclose(pickle.loads(pickle.dumps(twin_tree)).transform(twin.items), traits)
    assert twin_tree.score(twin.items) * 160 == pytest.approx(twin_tree.loglik_)
    with pytest.raises(InputError, match="differ from the model's in 'Q3'"):
        twin_tree.transform(twin.items.drop(columns="Q3"))
    with pytest.raises(InputError, match="'Q3' holds 5"):
        twin_tree.transform(twin.items.assign(Q3=5))


def test_probabilities_follow_from_traits_and_easiness(twin, twin_tree):
    log_odds = twin_tree.transform(twin.items).loc[9] + twin_tree.easiness_.loc["Q10"]
    a, b, c = 1 / (1 + np.exp(-log_odds))
    expected = [1 - a, a * (1 - b), a * b * (1 - c), a * b * c]
    assert_allclose(twin_tree.probabilities(twin.items).loc[9, "Q10"], expected)
    assert twin_tree.to_frame().loc[("Q10", "above 2"), "se"] == twin_tree.easiness_se_.iloc[2, 1]


def test_ratings_coded_from_zero_give_the_same_tree(twin, twin_tree):
    tree = IRTree().fit(twin.items - 1)
    assert tree.categories_.tolist() == [0, 1, 2, 3]
    assert_allclose(tree.easiness_, twin_tree.easiness_)


def test_a_missing_rating_contributes_nothing(twin, twin_tree):
    blank_row = pd.DataFrame(np.nan, [0], twin.items.columns)
    ratings = pd.concat([twin.items, blank_row]).astype("Int64")
    tree = IRTree().fit(ratings)
    assert tree.loglik_ == pytest.approx(twin_tree.loglik_)
    assert tree.transform(ratings).loc[0].isna().all()
    assert tree.probabilities(ratings).loc[0].isna().all(axis=None)
    assert noted(tree, "14 ratings") and noted(tree, "No item was rated in 1 row")

    one_answer = blank_row.assign(Q3=4)
    assert (
        0 < tree.transform(one_answer).iloc[0, 0] < tree.transform(blank_row.fillna(4)).iloc[0, 0]
    )


def test_an_item_with_one_answer_changes_nothing_else(twin, twin_tree):
    ratings = twin.items.assign(same=2)
    tree = IRTree().fit(ratings)
    assert_allclose(tree.easiness_.loc["same"], [np.inf, -np.inf, np.nan])
    assert tree.easiness_se_.loc["same"].isna().all()
    assert_allclose(tree.easiness_se_.drop("same"), twin_tree.easiness_se_)
    assert tree.aic_ == pytest.approx(twin_tree.aic_)
    assert tree.probabilities(ratings).loc[1, "same"].tolist() == [0, 1, 0, 0]
    assert (tree.simulate(50)["same"] == 2).all()
    assert tree.score(ratings.assign(same=3)) == -np.inf
    assert noted(tree, "On item 'same'")


@pytest.mark.parametrize("used", [[1, 2, 3, 4], [2, 3, 4, 5], [1, 2, 4, 5]])
@pytest.mark.parametrize("traits", ["per_node", "shared"])
def test_a_category_nobody_chose_gets_probability_zero(twin, used, traits):
    ratings = twin.items.map(lambda rating: used[rating - 1])
    (unused,) = {1, 2, 3, 4, 5} - set(used)
    tree = IRTree(traits=traits, categories=range(1, 6)).fit(ratings)
    without = IRTree(traits=traits).fit(twin.items)
    chances = tree.probabilities(ratings)
    assert (chances[unused] == 0).all()
    assert_allclose(chances[used], without.probabilities(twin.items), atol=1e-7)
    assert tree.aic_ == pytest.approx(without.aic_)
    assert tree.transform(ratings).isna().all().sum() == (traits == "per_node")
    assert noted(tree, f"Nobody chose category {unused}")


def test_people_with_one_answer_have_finite_traits(twin, twin_tree):
    traits = twin_tree.transform(twin.items)
    always_top = (twin.items == 4).all(axis=1)
    assert always_top.any() and np.isfinite(traits).all(axis=None)
    assert traits.sum(axis=1)[always_top].min() == pytest.approx(traits.sum(axis=1).max())
    assert noted(twin_tree, "gave one answer throughout")


def test_a_sample_in_which_nobody_varies_is_flagged():
    tree = IRTree().fit(np.repeat(np.arange(30)[:, None] % 2, 10, axis=1))
    assert noted(tree, "do not interpret")


def test_a_singular_covariance_is_an_ordinary_fit():
    # Every row has as many yeses as noes, so people differ less than chance would have it.
    ratings = np.random.default_rng(0).permuted(np.tile([0, 1], (80, 4)), axis=1)
    tree, share = IRTree().fit(ratings), ratings.mean(axis=0)
    assert tree.covariance_.iloc[0, 0] == pytest.approx(0, abs=1e-10)
    assert_allclose(tree.easiness_.iloc[:, 0], np.log(share / (1 - share)), atol=1e-6)
    assert_allclose(tree.easiness_se_.iloc[:, 0], (80 * share * (1 - share)) ** -0.5, atol=1e-6)
    assert noted(tree, "singular")


def test_one_true_trait_often_gives_a_singular_fit_that_is_no_worse(twin):
    source, singular = IRTree(traits="shared").fit(twin.items), 0
    for seed in range(4):
        ratings = source.simulate(160, random_state=seed)
        tree = IRTree().fit(ratings)
        assert tree.loglik_ >= IRTree(traits="shared").fit(ratings).loglik_
        assert np.isfinite(tree.easiness_se_).all(axis=None)
        assert noted(tree, "singular") == (np.linalg.eigvalsh(tree.covariance_)[0] < 1e-6)
        singular += noted(tree, "singular")
    assert singular


def test_a_reversed_item_is_pointed_out(twin, twin_tree):
    assert noted(IRTree().fit(twin.items.assign(Q5=5 - twin.items["Q5"])), "'Q5' fall")
    assert not noted(twin_tree, "fall as")


def test_a_fit_that_did_not_converge_leaves_no_estimates(twin):
    tree = IRTree().fit(twin.items)
    with pytest.raises(NotConvergedError, match="did not converge in 2 steps"):
        tree.set_params(max_iter=2).fit(twin.items)
    with pytest.raises(NotFittedError):
        ps.fuzzify(tree, twin.items)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda r: r.assign(Q5=r["Q5"].replace(4, 9)), {}, "'Q5' holds 9 .* no answer"),
        (lambda r: r.assign(Q5=r["Q5"].replace(4, -1)), {}, "'Q5' holds -1"),
        (lambda r: r.assign(Q5=2.5), {}, "'Q5' holds 2.5 .* whole numbers"),
        (lambda r: r.assign(Q5="often"), {}, "'Q5' holds 'often'"),
        (lambda r: r.assign(Q5=np.nan), {}, "Nobody rated item 'Q5'"),
        (lambda r: r * 0 + 2, {}, "1 category"),
        (lambda r: r.assign(Q5=range(160)), {}, "needs 2 to 11"),
        (lambda r: r[["Q5"]], {}, "at least two items"),
        (lambda r: r.head(1), {"categories": [1, 2, 3, 4]}, "at least two items"),
        (lambda r: r["Q5"], {}, "must be a table"),
        (lambda r: np.tile(r.head(9), 60), {}, "exceed the limit"),
        (lambda r: r, {"categories": [1, 2, 3]}, "holds 4"),
        (lambda r: r, {"categories": [4, 3, 2, 1]}, "rising numbers"),
        (lambda r: r, {"traits": "two"}, "'per_node' and 'shared'"),
    ],
)
def test_bad_input_is_refused(twin, change, settings, message):
    with pytest.raises(InputError, match=message):
        IRTree(**settings).fit(change(twin.items))


def test_it_works_in_pipelines_and_searches(twin):
    model = make_pipeline(IRTree(traits="shared"), LinearRegression())
    assert cross_val_score(model, twin.items, twin.background["true_mean"], cv=2).min() > 0.9
    search = GridSearchCV(IRTree(), {"tree": ["direction", "linear"]}, cv=2).fit(twin.items)
    assert search.best_params_ == {"tree": "linear"}


OUR_WORDS = "the input is refused, but not in scikit-learn's words"
EXPECTED_FAILURES = {
    "check_positive_only_tag_during_fit": "its values are fractions, and ratings are not",
    "check_dtype_object": OUR_WORDS,
    "check_fit2d_1sample": OUR_WORDS,
    "check_fit2d_1feature": OUR_WORDS,
}


# The checks' tables have as few as two items, which cannot support a trait at each of many nodes.
@parametrize_with_checks(
    [IRTree(traits="shared")], expected_failed_checks=lambda tree: EXPECTED_FAILURES
)
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
def test_scikit_learn_checks(estimator, check):
    try:
        check(estimator)
    except SkipTest as reason:
        pytest.xfail(f"the check does not apply: {reason}")
