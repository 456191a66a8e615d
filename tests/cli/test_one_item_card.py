"""A form of one item has no total for a missing answer, so its counts leave those people out."""

import json

import numpy as np
import pandas as pd
import pytest

import plainscore as ps


@pytest.fixture(scope="module")
def table():
    """Simulated: one rating predicts, and a tenth of the people skipped it."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 4, (200, 3)), columns=["pain", "sleep", "mood"])
    table["ill"] = rng.binomial(1, np.array([0.05, 0.25, 0.6, 0.9])[table["pain"]])
    table["stage"] = table["ill"] + rng.binomial(1, 0.1 + 0.2 * table["pain"])
    return table.assign(pain=table["pain"].astype("Int64").mask(table.index < 20))


@pytest.fixture(scope="module")
def sample(table):
    return ps.code_answers(table, outcome="ill", items="pain:mood", complete_rows=False)


def assert_counts_those_with_a_total(cutoffs, card, table):
    assert cutoffs.index.notna().all()
    assert cutoffs.iloc[0][["flagged", "sensitivity"]].tolist() == [180, 1]
    assert (-np.diff([*cutoffs["flagged"], 0])).tolist() == card.by_total()["people"].tolist()
    totals = card.apply(table)["total"]
    assert totals.isna().sum() == 20
    assert cutoffs["flagged"].tolist() == [(totals >= one).sum() for one in cutoffs.index]


def test_the_cutoffs_of_a_recommendation_agree_with_its_form(sample, table):
    best = ps.cost_of_simplicity(sample, max_items=1, defer=True).recommendation
    assert_counts_those_with_a_total(best.cutoffs(), best.score.card(), table)


@pytest.mark.parametrize("points", [None, {"pain": {0: 0, 1: 10, 2: 20, 3: 30}}])
def test_the_cutoffs_of_an_edited_card_agree_with_its_form(sample, table, points):
    edited = ps.edit_score(sample, max_items=1, points=points)
    assert_counts_those_with_a_total(edited.cutoffs(), edited.card(), table)
    if points:
        assert edited.cutoffs().index.tolist() == [0, 10, 20, 30]


@pytest.mark.parametrize(
    "words",
    [
        "score --outcome=ill --methods=ridge --resamples=2",
        "score --outcome=stage --class-order=0,1,2",
        "edit --outcome=ill --points=pain=3=9",
    ],
)
def test_the_commands_fit_everyone_and_count_those_with_a_total(run, table, tmp_path, words):
    table.to_csv(tmp_path / "x.csv", index=False)
    line = [tmp_path / "x.csv", "--items=pain:mood", "--max-items=1", "--save", tmp_path / "m.json"]
    done = run(*words.split(), *line, "--json")
    assert done.exit_code == 0, done.stderr
    assert json.loads(done.stdout)["rows_used"] == 200
    assert ps.load(tmp_path / "m.json").by_total()["people"].sum() == 180


@pytest.mark.parametrize("command", ["score --max-items=1 --methods=ridge --resamples=2", "rules"])
@pytest.mark.parametrize(
    "design", ["", "--weights=weight --group=clinic", "--time=years --horizon=3"]
)
def test_a_reports_cutoffs_count_whom_its_saved_model_flags(run, table, tmp_path, command, design):
    rng = np.random.default_rng(1)
    years = np.where(table["ill"], rng.uniform(0, 4, 200), rng.uniform(1, 9, 200)).round(2)
    table = table.assign(weight=rng.uniform(1, 3, 200), clinic=table.index % 25, years=years)
    table.to_csv(tmp_path / "x.csv", index=False)
    line = [tmp_path / "x.csv", "--outcome=ill", "--items=pain:mood", "--save", tmp_path / "m.json"]
    done = run(*command.split(), *line, *design.split(), "--json", "--html", tmp_path / "a.html")
    assert done.exit_code == 0, done.stderr
    totals = ps.load(tmp_path / "m.json").apply(table)["total"]
    cutoffs = pd.DataFrame(json.loads(done.stdout)["cutoffs"])
    assert totals.isna().sum() == 20
    assert cutoffs["flagged"].tolist() == [(totals >= one).sum() for one in cutoffs["cutoff"]]
    assert "180 rows to which the form gives a total" in (tmp_path / "a.html").read_text("utf-8")
