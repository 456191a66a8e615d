"""The default learner: its votes, its certain rules, its costs and its ordered classes."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

import plainscore as ps
from plainscore.rough.induction.candidates import Candidates, ranked
from plainscore.rough.induction.regression import RIDGE, fit_weights

CASES = Path(__file__).parents[1] / "cases" / "models"
seeds = st.integers(0, 10**6)


def graded(seed, edges=(-1, 0.5, 2), rows=300):
    """Simulated: ratings, a measurement, words and gaps, and classes cut from a noisy sum."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(0, 4, (rows, 3)), columns=["a", "b", "calm"])
    X["dose"], X["smokes"] = rng.normal(size=rows).round(2), rng.choice(["no", "yes"], rows)
    signal = X["a"] - X["calm"] + X["dose"] - (X["b"] == 2) + rng.normal(0, 0.8, rows)
    y = np.digitize(signal - (X["smokes"] == "yes"), edges)
    return X.mask(rng.random(X.shape) < 0.03), y


def with_a_result(model, X):
    """The rows that have no more blanks than the rules allow."""
    return X[model.apply(X)["problem"] == ""]


def holds(rule, X):
    return np.all([one.met_by(X[one.attribute].to_numpy()) for one in rule.conditions], axis=0)


@settings(max_examples=10)
@given(seeds, st.sampled_from([None, 3]))
def test_the_sums_over_candidates_are_those_of_their_conditions(seed, most_cuts):
    X, y = graded(seed, rows=40)
    X["ward"] = np.random.default_rng(seed).choice(np.array(["n", "s", "e", None]), 40)
    columns = {
        name: X[name].to_numpy(float if X[name].dtype.kind in "if" else object) for name in X
    }
    candidates = Candidates(ranked(columns), most_cuts)
    for at, (found,) in enumerate(candidates.sums(y[:, None] + 0.5)):
        (condition,) = candidates.premise([at])
        rows = condition.met_by(columns[condition.attribute])
        assert (rows == candidates.meeting(at)).all() and found == (y[rows] + 0.5).sum()


@pytest.mark.parametrize("classes", [2, 3])
def test_the_regression_is_at_its_optimum(classes):
    rng = np.random.default_rng(0)
    matches = (rng.random((4, 200)) < 0.4).astype(float)
    y = (matches[0] + matches[1] + rng.integers(0, 2, 200)).astype(int) % classes
    members, sides = (y == np.arange(classes)[:, None]) * 1.0, np.arange(4) % (classes - 1) + 1
    fit = fit_weights(members, matches, sides, np.zeros(classes + 3), tolerance=1e-10)
    slopes = ((members - fit.chances)[sides] * matches).sum(axis=1)
    np.testing.assert_allclose(slopes, RIDGE * fit.weights[-4:], atol=1e-6)
    if classes == 2:
        theirs = LogisticRegression(C=1 / RIDGE, tol=1e-10).fit(matches.T, y)
        np.testing.assert_allclose(fit.weights, [*theirs.intercept_, *theirs.coef_[0]], atol=1e-5)


@pytest.mark.parametrize("name", ["exact_rule", "narrow_rule"])
def test_a_table_without_noise_gets_its_certain_rules(name):
    table = pd.read_csv(CASES / f"{name}.csv")
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    model = ps.RoughClassifier().fit(X, y)
    assert model.score(X, y) == 1 and len(model.rules_) <= 4
    assert all(rule.confidence == 1 for rule in model.rules_)
    assert model.set_params(class_weight="balanced").fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("kind", ["ratings", "words", "measurements"])
def test_three_planted_rules_are_followed_without_error(kind):
    for seed in range(7):
        rng = np.random.default_rng(seed)
        values = rng.random((600, 8)).round(3)
        sides = (values >= rng.choice([0.25, 0.5, 0.75], 8)) ^ (rng.random(8) < 0.5)
        y = np.any([sides[:, rng.choice(8, k, False)].all(axis=1) for k in (2, 2, 3)], axis=0)
        X = {"ratings": values // 0.25, "words": np.where(sides, "u", "v")}.get(kind, values)
        assert ps.RoughClassifier().fit(X, y).score(X, y) == 1


def test_a_large_table_gets_its_exact_thresholds():
    X = pd.DataFrame(np.random.default_rng(0).random((12_000, 3)), columns=["a", "b", "c"])
    y = ((X["a"] > 0.371) & (X["b"] < 0.613)) | (X["c"] > 0.999)
    model = ps.RoughClassifier().fit(X, y)
    assert model.score(X, y) == 1 and len(model.rules_) == 3


def test_no_poisonous_mushroom_is_called_edible(known):
    X, y, _ = known("mushroom")
    model = ps.RoughClassifier().fit(X, y)
    assert model.score(X, y) == 1 and len(model.rules_) < 10


def test_a_sure_rule_wins_among_noisy_rare_cases():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"q": rng.integers(0, 4, 2000), "flag": (np.arange(2000) < 5) * 1})
    y = (rng.random(2000) < 0.01 + 0.02 * X["q"]) | (X["flag"] == 1)
    assert ps.RoughClassifier().fit(X, y).predict(X[:5]).all()


@pytest.mark.parametrize("max_rules", [None, 1, 6])
def test_rare_cases_get_rules_that_raise_the_risk(max_rules):
    X, y = graded(0, edges=[3], rows=900)
    model = ps.RoughClassifier(max_rules=max_rules).fit(X, np.where(y, "bad", "fine"))
    assert y.mean() < 0.1 and len(model.rules_) <= (max_rules or 15)
    assert all(rule.decision == "bad" and 1 <= rule.votes <= 9 for rule in model.rules_)
    totals = sum(rule.votes * holds(rule, X) for rule in model.rules_)
    risks = model.rules_.risk_table()["risk"]
    scored = with_a_result(model, X)
    np.testing.assert_allclose(risks[totals[scored.index]], model.predict_proba(scored)[:, 0])
    assert risks.is_monotonic_increasing
    assert risks[totals[scored.index]].mean() == pytest.approx(y[scored.index].mean(), 1e-3)


def test_the_reference_tables_are_ranked_better_than_by_the_peers(reference):
    peers = pd.read_csv(reference / "rules/peers.csv").groupby("method")[["auc"]].mean()["auc"]
    folds, aucs = StratifiedKFold(5, shuffle=True, random_state=0), []
    for name in ("alcohol", "biopsy", "email", "hmda", "icu", "nwtco", "pima", "titanic"):
        X = pd.read_csv(reference / f"rules/{name}.csv")
        y = X.pop("y")
        model = ps.RoughClassifier(coded_by=ps.RoughClassifier().fit(X, y).columns_.codebook)
        aucs.append(cross_val_score(model, X, y, cv=folds, scoring="roc_auc").mean())
    assert np.mean(aucs) > max(peers.drop("RuleFit").max(), peers["RuleFit"] - 0.02)


@pytest.mark.parametrize("edges", [[1], [-1, 1]], ids=["two", "three"])
@settings(max_examples=8)
@given(seeds, st.floats(0.1, 20))
def test_weights_move_the_decision_and_not_the_risks(edges, seed, weight):
    X, y = graded(seed, edges)
    plain = ps.RoughClassifier().fit(X, y)
    model = ps.RoughClassifier(class_weight={1: weight}).fit(X, y)
    X = with_a_result(plain, X)
    chances = plain.predict_proba(X)
    assert (model.predict_proba(X) == chances).all()
    gains = chances * [1, weight, 1][: len(edges) + 1]
    np.testing.assert_allclose(gains[np.arange(len(X)), model.predict(X)], gains.max(axis=1))


@settings(max_examples=10)
@given(seeds, st.floats(0.5, 10), st.floats(0.02, 1.5))
def test_each_row_lands_in_its_cheapest_region(seed, miss, defer):
    X, y = graded(seed, [1])
    model = ps.RoughClassifier(class_weight={1: miss}, defer_cost=defer).fit(X, y)
    X = with_a_result(model, X)
    risk = model.predict_proba(X)[:, 1]
    costs = pd.DataFrame({"reject": miss * risk, "defer": defer, "accept": 1 - risk})
    assert model.regions(X).tolist() == costs.idxmin(axis=1).tolist()


@settings(max_examples=8)
@given(seeds, st.sampled_from([None, "balanced"]), st.sampled_from([None, 4]))
def test_a_worse_answer_never_gives_a_better_class(seed, class_weight, max_rules):
    X, levels = graded(seed)
    order = ["none", "mild", "bad", "dire"]
    model = ps.RoughClassifier(
        order=order, falling="calm", class_weight=class_weight, max_rules=max_rules
    ).fit(X, np.array(order)[levels])
    assert all("is at least" in rule.sentence for rule in model.rules_)
    assert len(model.rules_) <= (max_rules or 45)
    axes = [range(4), range(4), range(3, -1, -1), np.linspace(-2, 2, 9), ["no", "yes"]]
    grid, shape = pd.DataFrame(product(*axes), columns=X.columns), list(map(len, axes))
    predicted = pd.Index(order).get_indexer(model.predict(grid))
    chances = pd.DataFrame(model.predict_proba(grid), columns=model.classes_)[order]
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    at_least = chances.to_numpy()[:, ::-1].cumsum(axis=1).T
    assert len(set(predicted)) > 1
    for values, axis in product([predicted, *at_least], range(len(axes))):
        assert np.diff(values.reshape(shape), axis=axis).min() > -1e-12
    if class_weight is None:
        assert (predicted == (at_least > 0.5).sum(axis=0) - 1).all()


def test_certain_rules_in_order():
    X = pd.DataFrame(list(product(range(5), repeat=2)) * 4, columns=["a", "b"])
    y = np.select([(X["a"] >= 3) & (X["b"] >= 2), (X["a"] >= 2) | (X["b"] >= 4)], [3, 2], 1)
    model = ps.RoughClassifier(order=[0, 1, 2, 3]).fit(X, y)
    assert [rule.sentence for rule in model.rules_] == [
        "If a ≥ 2, then class is at least 2",
        "If b ≥ 4, then class is at least 2",
        "If a ≥ 3 and b ≥ 2, then class is at least 3",
        "Otherwise, class is 1",
    ]
    assert model.score(X, y) == 1
    assert "'a' and 'b'" in ps.RoughClassifier(order=[3, 2, 1]).fit(X, y).notes_[0]


def test_a_rule_names_the_answers_as_given():
    X = pd.DataFrame({"q": list(range(6)) * 10, "ward": list("abcde") * 12})
    for is_case, words in [
        (X["q"] == 3, "q = 3"),
        (X["q"] == 0, "q = 0"),
        (X["q"] < 3, "q ≤ 2"),
        (X["q"].between(2, 3), "2 ≤ q ≤ 3"),
        (X["ward"] != "c", "ward is not c"),
    ]:
        model = ps.RoughClassifier().fit(X, is_case.to_numpy())
        assert model.rules_[0].sentence == f"If {words}, then class is True"


def test_a_third_answer_to_a_yes_no_item_is_never_multiplied():
    X = pd.DataFrame({"school": [0, 1] * 30, "mood": [1, 2, 3, 4, 5] * 12})
    y, later = X["school"].rename("y"), X.assign(school=[0, 1] * 29 + [0, 2])
    with pytest.raises(ps.InputError, match="school is 2"):
        ps.ShortScore().fit(X, y).predict(later)
    # Beside a longer scale it may be a rare top answer, which rules only compare.
    assert ps.RoughClassifier().fit(X, y).predict(later).tolist() == y.tolist()
    with pytest.raises(ps.InputError, match="school is 2"):
        ps.RoughClassifier().fit(X[["school"]], y).predict(later)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"class_weight": "equal"}, "balanced"),
        ({"class_weight": {"1": 5}}, "classes 0, 1 and 2"),
        ({"class_weight": {1: 0}}, "positive number"),
        ({"defer_cost": np.nan}, "positive number"),
        ({"defer_cost": 0.2}, "two classes"),
        ({"order": [0, 1]}, "each class once"),
        ({"order": [0, 1, 1, 2]}, "each class once"),
        ({"order": [0, 1, 2], "method": "lem2"}, "learnt votes"),
        ({"order": [0, 1, 2], "falling": "clam"}, "'clam'"),
        ({"falling": "calm"}, "Give order"),
        ({"positive": 1}, "not binary"),
    ],
)
def test_settings_that_cannot_be_used(given, message):
    with pytest.raises(ps.InputError, match=message):
        ps.RoughClassifier(**given).fit(*graded(0, [-1, 1]))


def trial(words):
    """The first word raises the class."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"arm": rng.choice(words, 300), "age": rng.integers(20, 80, 300)})
    return X, np.digitize(2 * (X["arm"] == words[0]) + rng.logistic(size=300), [0.5, 1.5])


@pytest.mark.parametrize(
    ("words", "note"),
    [
        (["treated", "placebo"], "the sample decided which"),
        (["placebo", "treated"], "the sample decided which"),
        (["no", "yes"], "treat lower values as worse"),
        (["north", "east", "south"], "any of them may raise the class"),
    ],
)
def test_ordered_rules_use_words_in_the_direction_of_the_sample(words, note):
    model = ps.RoughClassifier(order=[0, 1, 2]).fit(*trial(words))
    highest = model.predict_proba(pd.DataFrame({"arm": words, "age": 50}))[:, 2]
    assert highest[0] > highest[1:].max() + 0.2
    assert any(note in one and "'arm'" in one for one in model.notes_)


def test_stated_directions_leave_two_words_without_an_order_to_the_sample():
    model = ps.RoughClassifier(order=[0, 1, 2], falling=[]).fit(*trial(["placebo", "treated"]))
    asked = [one for rule in model.rules_ for one in rule.conditions if one.attribute == "arm"]
    assert {one.value for one in asked} == {"placebo"}


def test_a_form_explains_its_counts_only_if_it_prints_some():
    rules = ps.RoughClassifier(order=[0, 1, 2]).fit(*trial(["treated", "placebo"])).rules_
    withheld = replace(rules, rules=tuple(rule.without_counts() for rule in rules))
    texts = [" ".join(repr(one.form()).split()) for one in (rules, withheld)]
    assert ["The counts in brackets" in text for text in texts] == [True, False]
