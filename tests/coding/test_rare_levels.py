"""A level that few people have must identify nobody."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from click.testing import CliRunner

import plainscore as ps
from plainscore.cli import main
from plainscore.coding.item import CATEGORY, Answer, Item
from plainscore.coding.rare_levels import pool_rare_levels

RARE = Path(__file__).parents[1] / "cases" / "models" / "rare_answers.csv"


def jobs(**counts):
    job = np.repeat(list(counts), list(counts.values()))
    rng = np.random.default_rng(0)
    ill = rng.random(len(job)) < np.where(job == "nurse", 0.8, 0.2)
    ratings = {f"q{at}": rng.integers(1, 4, len(job)) for at in (1, 2, 3)}
    return pd.DataFrame({"job": job, **ratings, "ill": ill.astype(int)})


def pooled(table, fewest=5, **options):
    return pool_rare_levels(
        ps.code_answers(table, outcome="ill", items="job,q1", **options), fewest
    )


def counts(sample):
    return sample.items["job"].value_counts().to_dict()


def test_rare_levels_are_pooled_without_a_trace():
    sample = pooled(jobs(nurse=60, driver=50, diver=3, spy=2))
    assert counts(sample) == {"nurse": 60, "driver": 50, "(other)": 5}
    assert "(other) stands for 2 rare levels" in repr(sample)
    everything = repr([sample.codebook.items, sample.notes, sample.answers.to_dict()])
    assert "spy" not in everything
    assert "diver" not in everything


def test_a_pool_that_is_too_small_joins_the_largest_level():
    table = jobs(nurse=60, driver=50, cook=7, spy=1)
    assert counts(pooled(table)) == {"nurse / (other)": 61, "driver": 50, "cook": 7}
    assert counts(pooled(table, fewest=1))["spy"] == 1


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"Yes": 20, "No": 90, "Unknown": 1}, {"Yes": 20, "No / (other)": 91}),
        ({"Yes": 90, "No": 20, "Unknown": 1}, {"Yes": 90, "No / (other)": 21}),
        ({"Yes": 3, "No": 90, "Unknown": 3}, {"Yes": 3, "No / (other)": 93}),
        ({"1_yes": 90, "0_no": 20, "NA_NA": 1}, {"yes": 90, "no / (other)": 21}),
        ({"1_yes": 3, "0_no": 90, "NA_NA": 1}, {"yes": 3, "no / (other)": 91}),
        ({"Yes": 3, "No": 90, "Unknown": 9}, {"Yes": 3, "No": 90, "Unknown": 9}),
        (
            {"Yes": 20, "No": 90, "Unknown": 9, "Secret": 1},
            {"Yes": 20, "No": 90, "Unknown / (other)": 10},
        ),
    ],
)
def test_yes_keeps_a_level_of_its_own(given, expected):
    table = jobs(**given)
    assert counts(pooled(table, codebook=ps.propose_codebook(table))) == expected


@pytest.mark.parametrize(("no", "yes"), [("0_no", "1_yes"), ("No (2)", "Yes (1)")])
def test_a_word_for_yes_is_read_as_the_numbered_level_of_that_meaning(no, yes):
    pool = f"{no} / (other)"
    item = Item("aspirin", CATEGORY, answers=(Answer(no, pool), Answer(yes)))
    codes, problems = item.code(pd.Series([yes, "yes", "Y", "ja", "no", "perhaps"]))
    assert codes.tolist() == [yes] * 4 + [pool] * 2
    assert problems is None


def test_a_plain_yes_is_refused_beside_a_longer_one():
    item = Item("smokes", CATEGORY, answers=(Answer("No", "No / (other)"), Answer("Yes, daily")))
    codes, problems = item.code(pd.Series(["yes", "1_yes", "pipe"]))
    assert pd.isna(codes[:2]).all() and codes[2] == "No / (other)"
    assert ["not among its answers" in problem for problem in problems] == [True, True, False]


def test_a_card_with_a_joined_level_scores_its_own_file_wherever_it_goes(tmp_path):
    table = jobs(nurse=60, No=90, Unknown=1).replace("nurse", "Yes")
    card = ps.ShortScore(1).fit(pooled(table, codebook=ps.propose_codebook(table))).card()
    assert card.by_answer()["answer"].tolist() == ["No / (other)", "Yes"]
    card.save(tmp_path / "card.json")
    assert "Unknown" not in (tmp_path / "card.json").read_text("utf-8") + repr(card.form())
    earned = card.by_answer()["points"].max()
    for copy in (card, ps.load(tmp_path / "card.json"), ps.Scorecard.from_boxes(card.boxes())):
        with pytest.warns(UserWarning, match="In 1 row, job has a word .* counts as No / "):
            totals = copy.apply(table)["total"]
        assert totals.tolist() == [earned] * 60 + [0] * 91
        assert copy.has_seen(copy.codebook.code(table))


def test_a_joined_level_keeps_its_label_where_the_file_has_numbers(tmp_path):
    table = jobs(nurse=60, driver=50, spy=1)
    table["job"] = table["job"].map({"nurse": 1, "driver": 2, "spy": 3})
    labels = {"job": {1: "nurse", 2: "driver", 3: "spy"}}
    nominal = {"variable_value_labels": labels, "variable_measure": {"job": "nominal"}}
    pyreadstat.write_sav(table, tmp_path / "x.sav", **nominal)
    table = ps.read_table(tmp_path / "x.sav")
    sample = pooled(table, codebook=ps.propose_codebook(table))
    expected = ["nurse / (other)"] * 60 + ["driver"] * 50 + ["nurse / (other)"]
    assert sample.items["job"].tolist() == expected
    assert ps.Codebook((sample.codebook["job"],)).apply(table)["job"].tolist() == expected


def test_people_are_counted_and_not_rows():
    table = jobs(nurse=60, driver=50, cook=10, spy=10)
    table["person"] = np.arange(130).clip(max=120)
    assert counts(pooled(table, group="person"))["nurse / (other)"] == 70


def test_a_level_of_rows_that_were_left_out_costs_no_other_level():
    table = jobs(nurse=60, driver=50, spy=1)
    table.loc[110, "ill"] = np.nan
    sample = pooled(table)
    assert sample.codebook["job"].codes == ["driver", "nurse"]


def test_declared_levels_are_pooled_too_unless_nobody_has_them(tmp_path):
    table = jobs(nurse=60, driver=50, spy=3, cook=2)
    book = ps.propose_codebook(table)
    assert counts(pooled(table, codebook=book))["(other)"] == 5
    assert "spy" in pooled(table[:110], codebook=book).codebook["job"].codes
    table["job"] = table["job"].str[0]
    labels = {"job": {"n": "nurse", "d": "driver", "s": "spy", "c": "cook"}}
    pyreadstat.write_sav(table, tmp_path / "x.sav", variable_value_labels=labels)
    assert counts(pooled(ps.read_table(tmp_path / "x.sav")))["(other)"] == 5


def test_a_level_in_few_clinics_is_not_rare():
    table = jobs(nurse=90, driver=90, cook=30).assign(clinic=np.arange(210) // 30)
    assert counts(pooled(table, group="clinic"))["cook"] == 30


def test_a_column_of_new_spellings_stops_and_a_few_are_counted():
    card = ps.ShortScore(1).fit(pooled(jobs(nurse=90, driver=80, diver=4, spy=4))).card()
    with pytest.raises(ps.InputError, match="none of the words that the model lists"):
        card.apply(jobs(verpleger=20, chauffeur=20))
    with pytest.warns(UserWarning, match="In 3 rows, job has a word that the model does not list"):
        card.apply(jobs(nurse=20, nurze=3))


@pytest.mark.filterwarnings("ignore:In 3 rows, job has a word")
def test_the_pool_takes_any_unlisted_word_wherever_the_model_goes(tmp_path):
    sample = pooled(jobs(nurse=90, driver=80, diver=4, spy=4))
    card = ps.ShortScore(1).fit(sample).card()
    card.save(tmp_path / "card.json")
    new = pd.DataFrame({"job": ["(other)", "spy", "Astronaut", "NURSE", 2], "q1": 1})
    expected = card.apply(new)
    assert expected["total"][:3].nunique() == 1
    assert expected["total"][3] > expected["total"][0]
    assert (expected["problem"] != "").tolist() == [False] * 4 + [True]
    for copy in (ps.load(tmp_path / "card.json"), ps.Scorecard.from_boxes(card.boxes())):
        pd.testing.assert_frame_equal(copy.apply(new), expected)
    sample.codebook.write(tmp_path / "book.csv")
    coded = ps.Codebook.read(tmp_path / "book.csv").apply(new[:4])
    assert coded["job"].tolist() == ["(other)"] * 3 + ["nurse"]


@pytest.mark.parametrize("is_pair", [False, True])
@pytest.mark.parametrize(
    "words",
    [
        "score --outcome=ill --items=q1,q2,job --resamples=2 --save=model.json",
        "rules --outcome=ill --items=q1,q2,job --save=model.json",
        "ratings --items=q1,q2 --predictors=job,age --one-trait",
    ],
)
def test_no_command_names_a_job_that_one_person_has(words, is_pair, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.read_csv(RARE)
    if is_pair:
        table["job"] = table["job"].replace(["driver", "teacher"], "nurse")
    table.to_csv("x.csv", index=False)
    arguments = [*words.split(), "x.csv", "--json", "--html=report.html"]
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    written = [path.read_text("utf-8") for path in tmp_path.iterdir() if path.suffix != ".csv"]
    assert "(other)" in done.output
    assert not any("lighthouse" in text for text in [done.output, *written])
