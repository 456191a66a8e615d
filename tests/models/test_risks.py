"""The table of risks, against statsmodels, brute force and what the model itself predicts."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

import plainscore as ps
from plainscore.model.about import default_heading
from plainscore.model.risks import RiskTable, pooled_log_odds


@pytest.fixture(scope="module")
def small(sample):
    return sample.take(slice(150))


def finished(estimator, sample):
    estimator.fit(sample)
    return estimator.card() if hasattr(estimator, "card") else estimator.rules_


def rows_of(table, totals):
    """Row of the table × person: who has one of its totals."""
    ends = table[["lowest", "highest"]].to_numpy()
    return (ends[:, :1] <= np.asarray(totals)) & (np.asarray(totals) <= ends[:, 1:])


def test_the_intervals_are_those_of_statsmodels(score, sample):
    table = score.card().by_total().query("lowest == highest")
    totals = score.total(sample).to_numpy(float)
    fit = sm.GLM(sample.outcome.to_numpy(), sm.add_constant(totals), sm.families.Binomial()).fit()
    expected = fit.get_prediction(sm.add_constant(table["lowest"].to_numpy())).conf_int()
    assert len(table) > 5
    np.testing.assert_allclose(table[["low", "high"]], expected, atol=1e-5)


def test_copies_of_a_person_make_no_risk_surer():
    rng = np.random.default_rng(0)
    totals = rng.binomial(12, 0.4, 2000).astype(float)
    is_case = rng.random(2000) < expit(totals / 2 - 3)
    once = RiskTable.fit(totals, is_case, -3, 0.5, pooled=True)
    person = np.repeat(np.arange(2000), 4)
    copied = RiskTable.fit(totals[person], is_case[person], -3, 0.5, person, pooled=True)
    assert [row.people for row in copied.rows] == [row.people for row in once.rows]
    np.testing.assert_allclose(copied.errors.at(totals), once.errors.at(totals), rtol=0.001)


@pytest.mark.filterwarnings("ignore:Perfect separation")  # The risks lie on the line.
def test_where_each_total_is_one_pattern_the_errors_are_those_of_a_regression_on_the_items():
    rng = np.random.default_rng(0)
    parts = rng.integers(0, 2, (2000, 3)) * [1, 2, 4]
    totals = parts.sum(axis=1).astype(float)
    risks = expit(totals / 2 - 2)
    table = RiskTable.fit(totals, rng.random(2000) < risks, -2, 0.5, pooled=True, parts=parts)
    fit = sm.GLM(risks, sm.add_constant(parts), sm.families.Binomial()).fit()
    variances = fit.get_prediction(which="linear").se ** 2
    weights = risks * (1 - risks)
    assert weights @ table.errors.at(totals) ** 2 == pytest.approx(weights @ variances, rel=1e-4)


@pytest.mark.parametrize("estimator", [ps.ShortScore(), ps.RoughClassifier()], ids=repr)
def test_every_way_to_a_risk_gives_that_of_the_printed_row(estimator, small, monkeypatch):
    monkeypatch.setattr("plainscore.model.risks._MOST_TOTALS", 4)  # So that inner rows pool too.
    monkeypatch.setattr("plainscore.model.risks._MOST_BANDS", 3)
    model = finished(estimator, small)
    table, scored = model.by_total(), model.apply(small)
    inside = rows_of(table, scored["total"])
    assert len(table) < scored["total"].nunique() and (inside.sum(axis=0) == 1).all()
    assert table["people"].tolist() == inside.sum(axis=1).tolist()
    printed = table["risk"].to_numpy() @ inside
    np.testing.assert_allclose(scored["risk"], printed)
    np.testing.assert_allclose(estimator.predict_proba(small)[:, 1], printed)
    assert ((estimator.predict(small) == estimator.classes_[1]) == (printed > 0.5)).all()


def test_a_pooled_risk_is_the_mean_fitted_risk_and_a_fold_gets_the_same(small):
    short = ps.ShortScore().fit(small)
    card, totals = short.card(), short.total(small).to_numpy()
    on_line, table = expit(card.intercept + card.slope * totals), card.by_total()
    for row, inside in zip(table.itertuples(), rows_of(table, totals), strict=True):
        assert not inside.any() or row.risk == pytest.approx(on_line[inside].mean(), abs=1e-6)
    assert table["people"].iloc[[0, -1]].min() >= 10
    log_odds = pooled_log_odds(totals, card.intercept, card.slope, totals)
    np.testing.assert_allclose(short.decision_function(small), log_odds)


def test_the_papers_scores_keep_the_risk_of_each_total(score):
    card = score.card()
    np.testing.assert_allclose(card.risk, expit(card.intercept + card.slope * card.risk.index))
    first = card.by_total().iloc[0]
    assert np.isnan(first["risk"]) and first["highest"] > first["lowest"]
    assert [first["least"], first["most"]] == card.risk[[0, first["highest"]]].tolist()


def test_few_people_with_a_far_higher_risk_keep_it():
    totals = np.repeat([0.0, 1, 9], [100, 100, 4])
    assert pooled_log_odds(totals, -3, 0.6, [1, 9]) == pytest.approx([-2.4, 2.4])


def test_a_run_of_extreme_risks_is_one_row_unless_the_outcome_is_rare():
    totals = np.repeat(np.arange(21.0), 30)
    risks = expit(np.unique(pooled_log_odds(totals, -10, 1, totals)))
    assert (risks < 0.005).sum() == (risks > 0.995).sum() == 1
    assert len(np.unique(pooled_log_odds(totals, -8, 0.1, totals))) == 21


@pytest.mark.parametrize("estimator", [ps.ShortScore(3), ps.RoughClassifier()], ids=repr)
@pytest.mark.parametrize("has_missing", [False, True])
def test_only_totals_that_some_answers_give_are_listed(estimator, has_missing, raw):
    table = raw[["q1", "q4", "sleep", "age", "ill"]].copy()
    if has_missing:
        table.loc[::7, "q4"], table.loc[::9, "age"] = np.nan, np.nan
    coding = {"reverse": "q4", "order": "never,sometimes,often", "complete_rows": False}
    model = finished(estimator, ps.code_answers(table, outcome="ill", items="q1:age", **coding))
    answers = [
        [*(range(100) if item.name == "age" else raw[item.name].unique()), None]
        for item in model.codebook
    ]
    names = [item.name for item in model.codebook]
    everyone = pd.DataFrame(itertools.product(*answers), columns=names)
    totals = model.apply(everyone, as_is=names)["total"].dropna().unique()
    # Without the fitted table, every total has a row of its own but for extreme risks.
    for table in (model.by_total(), replace(model, risks=None).by_total()):
        assert (rows_of(table, totals).sum(axis=0) == 1).all()
        assert set(table["lowest"]) | set(table["highest"]) <= {*totals, np.inf}


def test_a_decision_never_changes_within_a_row(small):
    for cost in (0.02, 0.06, 0.1, 1, 10, 20, 50):
        rules = ps.RoughClassifier(class_weight={"yes": cost}).fit(small).rules_
        by_total = rules.risk_table()
        assert ((by_total["predicted"] == "yes") == (by_total["risk"] > 1 / (1 + cost))).all()


@pytest.mark.parametrize("estimator", [ps.ShortScore(), ps.RoughClassifier()], ids=repr)
def test_restating_keeps_the_people_and_updating_counts_the_new_ones(estimator, sample, tmp_path):
    model = finished(estimator, sample.take(slice(150)))
    before, after = model.by_total(), model.at(0.05).by_total()
    shift = logit(0.05) - logit(sample.outcome[:150].mean())
    columns = ["risk", "low", "high"]
    np.testing.assert_allclose(logit(after[columns]) - logit(before[columns]), shift, atol=1e-5)
    assert after["people"].equals(before["people"])

    later = sample.take(slice(150, None))
    updated = model.updated(model.apply(later)["total"], later.outcome)
    shown = updated.by_total().dropna(subset="people")
    assert shown["people"].tolist() == rows_of(shown, model.apply(later)["total"]).sum(1).tolist()
    assert len(shown) > 5 and "250 people" in updated.about.update
    assert updated.apply(later)["risk"].mean() == pytest.approx(later.outcome.mean(), abs=1e-5)
    updated.save(tmp_path / "model.json")
    loaded = ps.load(tmp_path / "model.json")
    assert loaded.by_total().equals(updated.by_total()) and loaded.about == updated.about


def test_boxes_carry_the_table_until_the_points_or_the_line_are_edited(small):
    card = ps.ShortScore().fit(small).card(population="adults")
    boxes = card.boxes()
    again = ps.Scorecard.from_boxes(boxes)
    assert again.by_total().equals(card.by_total()) and again.about == card.about
    other_points = boxes.assign(points=boxes["points"].mask(boxes.index == 0, 7))
    other_line = boxes.assign(value=boxes["value"].mask(boxes["answer"] == "slope", 0.1))
    for edited in (other_points, other_line.query("item != 'total'")):
        assert ps.Scorecard.from_boxes(edited).by_total()[["people", "low"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("name", "case", "heading"),
    [
        ("relapse", "1", "Risk of relapse"),
        ("ill", "yes", "Risk of illness"),
        ("heart_failure", "True", "Risk of heart failure"),
        ("Died within a year", "Yes", "Risk of death within a year"),
        ("HIV infection", "1", "Risk of HIV infection"),
        ("depressed", "1", "Risk of being depressed"),
        ("status", "dead", "Risk of death"),
        ("Diagnosis", "malignant", "Risk that diagnosis is malignant"),
        ("Did you fall?", "1", "Did you fall? Risk of “yes”"),
        (None, "1", "Risk of the outcome"),
        ("stage", None, "Stage"),
    ],
)
def test_the_outcome_is_put_into_words(name, case, heading):
    assert default_heading(name, case) == heading


def test_a_model_says_for_whom_and_when_it_was_made(sample, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    person = pd.Series(np.arange(400) // 2)
    described = replace(sample, population="Adults", outcome_words="a fall", groups=person)
    for estimator in (ps.ShortScore(), ps.RoughClassifier()):
        about = finished(estimator, described.take(slice(None))).about
        assert (about.heading, about.made_for) == ("Risk of a fall", "For adults.")
        assert about.made_from.startswith("Made on 2 January 1970 from 400 records of 200 people")
