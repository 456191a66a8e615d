"""What the default rules promise a reader: round cuts, no idle rule, and risks that come true."""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression, Ridge

import plainscore as ps
from plainscore.datasets.dataset import r_table
from plainscore.rough.conditions import Between
from plainscore.rough.induction.candidates import Candidates, ranked
from plainscore.rough.induction.selection import _LeastSquares

STAGES = [1, 2, 3, 4]


@pytest.fixture(scope="module")
def liver():
    table = r_table("survival", "pbc").dropna(subset="stage")
    return table.drop(columns=["id", "time", "status", "trt", "stage"]), table["stage"].astype(int)


@pytest.fixture(scope="module")
def staged(liver):
    return ps.RoughClassifier(order=STAGES).fit(*liver)


def ratings(people, strength, rng, classes=2):
    """Simulated: 20 ratings, of which five matter."""
    X = pd.DataFrame(rng.integers(0, 5, (people, 20))).add_prefix("q")
    latent = strength * (X.iloc[:, :5] - 2).sum(axis=1) + rng.logistic(size=people)
    return X, np.digitize(latent, [0.8] if classes == 2 else [-1, 1])


def sides(model):
    """Each item of a rule with one condition, and whether the rule holds for its high end."""
    alone = [rule.conditions[0] for rule in model.rules_ if len(rule.conditions) == 1]
    return {(one.attribute, one.high == np.inf) for one in alone if isinstance(one, Between)}


def test_the_cuts_for_the_liver_are_round(staged):
    cuts = [
        cut
        for rule in staged.rules_
        for one in rule.conditions
        if isinstance(one, Between)
        for cut in (one.low, one.high)
        if np.isfinite(cut)
    ]
    # Two digits, or three where the first is a 1, as in a clotting time of 10.5.
    assert len(cuts) > 8
    assert all(float(f"{cut:.{3 if f'{cut:e}'[0] == '1' else 2}g}") == cut for cut in cuts)


def test_the_liver_rules_point_as_the_disease_does(staged):
    high = {name for name, is_high in sides(staged) if is_high}
    low = {name for name, is_high in sides(staged) if not is_high}
    assert low == {"albumin", "platelet"} and {"bili", "protime"} <= high and not high & low
    assert "Lower values of 'albumin' and 'platelet'" in staged.notes_[0]
    assert min(rule.conditions[0].low for rule in staged.rules_ if "bili" in rule.sentence) >= 1


def test_stated_directions_bind(liver):
    model = ps.RoughClassifier(order=STAGES, falling=[]).fit(*liver)
    assert all(is_high and name not in ("albumin", "platelet") for name, is_high in sides(model))
    assert "no rule may go in that direction" in model.notes_[0]


def test_with_costs_each_ordered_rule_changes_the_stage_of_some_patient(liver):
    rules = ps.RoughClassifier(order=STAGES, class_weight="balanced").fit(*liver).rules_
    coded = rules.codebook.code(liver[0])

    def stages(some):
        return some.voting.winners(some.poll(coded).votes)

    for rule in rules:
        others = replace(rules, rules=tuple(one for one in rules if one is not rule))
        assert (stages(others) != stages(rules)).any(), rule
    assert {rule.decision for rule in rules} == {2, 3, 4}


def test_without_costs_a_step_keeps_the_rules_that_only_change_its_chance(staged, liver):
    assert {rule.decision for rule in staged.rules_} == {2, 3, 4}
    assert 1 not in set(staged.predict(liver[0].dropna()))


def test_without_rules_the_printed_class_is_the_predicted_one():
    X, y = pd.DataFrame({"q": [0, 1] * 50}), np.repeat([0, 1, 2], [40, 30, 30])
    model = ps.RoughClassifier(order=[0, 1, 2]).fit(X, y)
    assert [rule.sentence for rule in model.rules_] == ["Otherwise, class is 1"]
    assert set(model.predict(X)) == {1}


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("strength", [0.2, 3])
def test_no_rule_is_repeated_or_says_next_to_nothing(classes, strength):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X, y = ratings(800, strength, rng, classes)
        # A nearly perfect item tempts a ridge to use its rule twice, or the rule of its copy.
        X["test"] = X["copy"] = np.where(rng.random(800) < 0.06, (y + 1) % classes, y)
        rules = ps.RoughClassifier().fit(X, y).rules_
        rows = [
            (rule.decision, *np.all([c.met_by(X[c.attribute]) for c in rule.conditions], axis=0))
            for rule in rules
        ]
        assert len(set(rows)) == len(rules)
        assert classes > 2 or sum(rule.votes for rule in rules) <= 30
        for rule in rules:
            assert logit(rule.confidence) - logit(np.mean(y == rule.decision)) > np.log(1.19)


def test_the_rules_stand_together_by_class_and_item(staged):
    keys = [(rule.decision, *(one.attribute for one in rule.conditions)) for rule in staged.rules_]
    assert len(list(groupby(keys))) == len(set(keys)) < len(keys)
    assert [key[0] for key in keys] == sorted(key[0] for key in keys)


def test_both_ends_of_an_item_get_rules_only_on_evidence():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(400, 4)), columns=["heat", "age", "u", "v"])
        y = rng.random(400) < expit(-2 + X["heat"] ** 2 + X["age"])
        found = sides(ps.RoughClassifier().fit(X, y))
        assert {("heat", True), ("heat", False), ("age", True)} <= found
        assert ("age", False) not in found
        assert not any({(name, True), (name, False)} <= found for name in "uv")


def test_a_certain_rule_is_cut_at_a_round_number_where_its_rows_allow():
    dose = [1.113, 2.274, 4.871, 7.126, 7.731, 8.312, 3.006, 3.392, 9.7]
    X = pd.DataFrame({"dose": dose * 5, "smokes": [1, 1, 0, 0, 1, 1, 0, 0, 0] * 5})
    y = (X["dose"] > 7) & (X["smokes"] == 1)
    (rule, _) = ps.RoughClassifier().fit(X, y).rules_
    assert str(rule.conditions[0]) == "dose ≥ 5"


def test_the_gains_are_those_of_least_squares():
    rng = np.random.default_rng(0)
    columns = {name: rng.integers(0, 4, 200).astype(float) for name in "abc"}
    risks = expit(columns["a"] - columns["b"] / 2 + rng.normal(size=200))
    candidates = Candidates(ranked(columns), 16)
    fit = _LeastSquares(candidates, np.arange(len(candidates)), [(0, 4)], risks)

    def ridge(chosen):
        rows = np.array([candidates.matching(fit.paths[at]) for at in chosen], float).T
        model = Ridge(alpha=1).fit(rows, logit(risks), sample_weight=fit.weights)
        left = fit.weights @ (logit(risks) - model.predict(rows)) ** 2
        return left + model.coef_ @ model.coef_, model.coef_[-1]

    gains = fit.gains([1, 13])
    for at in set(range(len(fit.paths))) - {1, 13}:
        loss, weight = ridge([1, 13, at])
        rows = [candidates.matching(fit.paths[one]) for one in (at, 1, 13)]
        shared = np.cov(rows, aweights=fit.weights)
        if (shared[0] / np.sqrt(shared[0, 0] * shared.diagonal()))[1:].max() > 0.8:
            weight = 0  # It would nearly repeat a chosen rule.
        assert gains[at] == pytest.approx((ridge([1, 13])[0] - loss) * (weight > 0), abs=1e-8)


@pytest.mark.parametrize(("people", "strength"), [(80, 0.4), (120, 0.2), (500, 0.4)])
def test_the_risks_come_true_for_new_people(people, strength):
    rng = np.random.default_rng(0)
    new, truth = ratings(4000, strength, rng)
    slopes = []
    for _ in range(60):
        model = ps.RoughClassifier().fit(*ratings(people, strength, rng))
        if model.rules_[0].conditions:
            log_odds = logit(model.predict_proba(new)[:, 1:])
            slopes.append(LogisticRegression(C=1e6).fit(log_odds, truth).coef_[0, 0])
    assert len(slopes) > 50 and 0.8 < np.median(slopes) < 1.25


def cuts_by_item(rules):
    cuts = {}
    for first, *others in (rule.conditions for rule in rules):
        if not others and isinstance(first, Between):
            cuts.setdefault(first.attribute, set()).update({first.low, first.high})
    return {name: sorted(filter(np.isfinite, ends)) for name, ends in cuts.items()}


@pytest.mark.parametrize("classes", [2, 4])
def test_an_item_has_at_most_five_bands_and_no_sliver(classes):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(35, 4, 2000).round(1)})
    y = pd.qcut(X["x"] / 2 + rng.logistic(size=2000), classes, labels=False)
    rules = ps.RoughClassifier(order=range(classes)).fit(X, y).rules_
    cuts = cuts_by_item(rules)["x"]
    assert 3 <= len(cuts) <= 4 and np.diff(cuts).min() >= 2
    assert {rule.decision for rule in rules} == set(range(1, classes))


def test_the_far_end_of_a_long_tail_keeps_most_of_its_risk():
    printed, true = [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame({"x": rng.lognormal(0, 0.8, 1000).round(1), "z": rng.normal(size=1000)})
        risks = expit(-3.8 + 0.6 * X["x"] + 0.4 * X["z"])
        model = ps.RoughClassifier().fit(X, rng.random(1000) < risks)
        highest = X["x"].nlargest(15).index
        printed.append(model.predict_proba(X)[highest, 1].mean())
        true.append(risks[highest].mean())
    assert np.mean(printed) > 0.68 * np.mean(true)


def test_an_item_that_adds_next_to_nothing_is_not_asked():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"strong": rng.normal(size=30_000), "weak": rng.integers(0, 2, 30_000)})
    y = rng.random(30_000) < expit(2 * X["strong"] + 0.3 * X["weak"])
    rules = ps.RoughClassifier().fit(X, y).rules_
    assert [item.name for item in rules.codebook] == ["strong"]


@pytest.mark.parametrize("kind", [ps.RoughClassifier, ps.ShortScore])
@pytest.mark.parametrize(("first", "is_doubted"), [(0.5, True), (0.05, False)])
def test_a_coded_item_that_is_high_at_both_ends_gets_a_note(kind, first, is_doubted):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(1, 5, (1000, 2)), columns=["grade", "other"])
    y = rng.random(1000) < np.array([first, 0.1, 0.2, 0.6])[X["grade"] - 1]
    assert ("Both ends of 'grade' (1 and 4)" in " ".join(kind().fit(X, y).notes_)) == is_doubted


def test_the_liver_rules_share_few_items_and_keep_the_rare_strong_sign(staged):
    items = [item.name for item in staged.rules_.codebook]
    assert len(items) <= 7 and "ascites" in items
    assert all(len(rule.conditions) == 1 for rule in staged.rules_)


TOO_LONG = pytest.mark.xfail(strict=True, reason="one more band makes this form print at 7.5 pt")


@pytest.mark.parametrize("without", [["sex"], pytest.param([], marks=TOO_LONG)])
def test_the_liver_rules_print_at_a_readable_size(liver, without):
    X, y = liver
    rules = ps.RoughClassifier(order=STAGES).fit(X.drop(columns=without), y).rules_
    in_a_report = rules.form().to_html(with_notes=False)
    assert float(re.search(r"--ps-print-size:([\d.]+)pt", in_a_report)[1]) >= 8


def test_ordered_rules_keep_a_true_interaction():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 2, (3000, 2)), columns=["a", "b"])
    latent = X["a"] + X["b"] + 3 * X["a"] * X["b"] + rng.logistic(size=3000)
    rules = ps.RoughClassifier(order=[0, 1, 2]).fit(X, np.digitize(latent, [1, 3])).rules_
    assert any(len(rule.conditions) == 2 for rule in rules)


def test_an_answer_that_most_people_give_earns_votes_if_the_others_are_far_safer():
    depth = np.repeat([1, 2, 3], [120, 820, 60])
    is_case = np.concatenate([np.arange(n) < k for n, k in [(120, 30), (820, 430), (60, 42)]])
    model = ps.RoughClassifier().fit(pd.DataFrame({"depth": depth}), is_case)
    risks = model.predict_proba(pd.DataFrame({"depth": [1, 2]}))[:, 1]
    assert risks == pytest.approx([30 / 120, 430 / 820], abs=0.07)
