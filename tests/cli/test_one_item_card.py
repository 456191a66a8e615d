"""A form of one item has no total for a missing answer, but its fit and report use everyone."""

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


def assert_counts_everyone(cutoffs, card, table):
    assert cutoffs.index.notna().all()
    assert cutoffs.iloc[0][["flagged", "sensitivity"]].tolist() == [200, 1]
    assert (-np.diff([*cutoffs["flagged"], 0])).tolist() == card.by_total()["people"].tolist()
    assert card.apply(table)["total"].isna().sum() == 20


def test_the_cutoffs_of_a_recommendation_agree_with_its_form(sample, table):
    best = ps.cost_of_simplicity(sample, max_items=1, defer=True).recommendation
    assert_counts_everyone(best.cutoffs(), best.score.card(), table)


@pytest.mark.parametrize("points", [None, {"pain": {0: 0, 1: 10, 2: 20, 3: 30}}])
def test_the_cutoffs_of_an_edited_card_agree_with_its_form(sample, table, points):
    edited = ps.edit_score(sample, max_items=1, points=points)
    assert_counts_everyone(edited.cutoffs(), edited.card(), table)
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
def test_the_commands_count_everyone(run, table, tmp_path, words):
    table.to_csv(tmp_path / "x.csv", index=False)
    line = [tmp_path / "x.csv", "--items=pain:mood", "--max-items=1", "--save", tmp_path / "m.json"]
    done = run(*words.split(), *line, "--json")
    assert done.exit_code == 0, done.stderr
    assert json.loads(done.stdout)["rows_used"] == 200
    assert ps.load(tmp_path / "m.json").by_total()["people"].sum() == 200
