"""A model knows how its answers were coded: each route gives the right result, or an error."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import plainscore as ps

CASES = Path(__file__).parents[1] / "cases" / "models"
RATINGS = ["q1", "q2", "q3", "q4"]
REVERSED = "reversed: use 6 minus the answer"


def by_hand(raw, score):
    coded = raw[RATINGS].assign(q4=6 - raw["q4"])
    coded["sleep"] = raw["sleep"].map({"never": 0, "sometimes": 1, "often": 2})
    starts = [float(band.split()[0]) for band in score.card().bands["age"][1:]]
    return coded.assign(age=np.digitize(raw["age"], starts)) @ score.points_


def test_raw_rows_are_scored_rightly_or_refused(raw, sample, score, tmp_path):
    totals = by_hand(raw, score).tolist()
    raw.to_csv(tmp_path / "raw.csv", index=False)
    read = ps.read_table(tmp_path / "raw.csv")
    for table in (sample.items, read, sample.codebook.apply(raw)):
        assert score.total(table).tolist() == totals
    for table in (raw, read, sample.items, pl.from_pandas(raw)):
        assert score.apply(table)["total"].tolist() == totals
    for bare in (raw, pd.DataFrame(sample.items), sample.items.to_numpy()):
        with pytest.raises(ps.InputError, match=r"reversed or recoded.*apply"):
            score.total(bare)


def test_a_second_sample_that_was_not_reversed_is_reversed_by_the_model(raw, sample, score):
    other = ps.code_answers(raw, items="q1:age", order="often,sometimes,never")
    assert score.total(other.items).equals(score.total(sample.items))


KEEPING = {
    "join": lambda X, more: X.join(more),
    "merge": lambda X, more: X.merge(more, left_index=True, right_index=True),
    "concat": lambda X, more: pd.concat([X, more], axis=1),
    "halves": lambda X, more: pd.concat([X[:200], X[200:]]),
    "assign": lambda X, more: X.assign(z=more["z"], q4=X["q4"].fillna(3)),
    "select": lambda X, more: X.loc[:, ::-1].drop(columns="q3").astype(float).copy(),
    "pickle": lambda X, more: pickle.loads(pickle.dumps(X)),
}


@pytest.mark.parametrize("change", KEEPING)
def test_the_card_keeps_a_reversal_through_pandas(sample, change):
    X = KEEPING[change](sample.items, pd.DataFrame({"z": np.arange(400) % 3}))
    card = ps.PointScore("mle").fit(X, sample.outcome.to_numpy()).card()
    assert card.points.loc["q4", "answers"] == REVERSED


def test_a_renamed_item_is_still_reversed(sample):
    X = sample.items.rename(columns={"q4": "calm"}).add_prefix("t1_")
    card = ps.PointScore("mle").fit(X, sample.outcome).card()
    assert card.points.loc["t1_calm", "answers"] == REVERSED


LOSING = {
    "join to a plain table": lambda X: pd.DataFrame({"z": np.arange(400) % 3}).join(X),
    "arithmetic": lambda X: X - 1,
    "turned back by hand": lambda X: X.assign(q4=6 - X["q4"]),
    "an array": lambda X: X.to_numpy(),
}


@pytest.mark.parametrize("change", LOSING)
def test_a_lost_reversal_is_never_printed_or_saved(sample, change, tmp_path):
    X = LOSING[change](sample.items)
    score, rules = (m.fit(X, sample.outcome) for m in (ps.PointScore("mle"), ps.RoughClassifier()))
    for tell in (score.card, rules.summary, lambda: score.save(tmp_path / "score.json")):
        with pytest.raises(ps.InputError, match=r"coded_by=sample\.codebook"):
            tell()
    assert ps.roc(sample.outcome, score.total(X)).auc > 0.8


def test_a_pipeline_is_told_its_codebook(raw, sample, score):
    def last_step(**settings):
        steps = SimpleImputer(strategy="most_frequent"), ps.PointScore("mle", **settings)
        pipeline = make_pipeline(*steps).set_output(transform="pandas")
        return pipeline.fit(sample.items, sample.outcome)[-1]

    with pytest.raises(ps.InputError, match="coded_by"):
        last_step().card()
    assert last_step(coded_by=sample.codebook).apply(raw).equals(score.apply(raw))


@pytest.mark.parametrize("rows", [[3], [3, 4]])
def test_a_few_new_people_are_reversed_on_the_studys_scale(raw, sample, rows):
    people = raw.loc[rows, RATINGS]
    with pytest.raises(ps.InputError, match=r"cannot show where the scale of 'q4' ends.*codebook"):
        ps.code_answers(people, reverse="q4")
    coded = ps.code_answers(people, items="q*", codebook=sample.codebook).items
    assert coded["q4"].tolist() == (6 - people["q4"]).tolist()


def test_rules_speak_of_the_answers_as_ticked(raw, rules):
    assert any("q4 is" in rule.sentence for rule in rules.rules_)
    for rule in (rule for rule in rules.rules_ if rule.conditions):
        holds = pd.Series(True, raw.index)
        for words in re.fullmatch(r"If (.*), then .*", rule.sentence)[1].split(" and "):
            name, ticked, answers = words.partition(" is ")
            code = words.replace("≥", ">=").replace("≤", "<=")
            holds &= raw[name].astype(str).isin(answers.split(" / ")) if ticked else raw.eval(code)
        assert holds.sum() == rule.matched


@pytest.mark.parametrize("answer", [99, -9, 6, 0, 2.5])
@pytest.mark.parametrize("model", [ps.PointScore("mle"), ps.BestSumScore(), ps.RoughClassifier()])
def test_an_answer_off_the_scale_is_refused(raw, model, answer):
    X = raw[["q1", "q2"]]
    model.fit(X, raw["ill"])
    with pytest.raises(ps.InputError, match=f"q1 is {answer}, which is not among"):
        model.predict_proba(X.head(1).assign(q1=answer))


@pytest.mark.parametrize("code", [-9, 99, 9, -1, 44])
@pytest.mark.parametrize("fit", [ps.PointScore().fit, ps.RoughClassifier().fit, ps.item_table])
def test_codes_for_no_answer_are_refused_at_fit(raw, fit, code):
    X = raw[RATINGS].copy()
    X.loc[:7, "q4"] = code
    with pytest.raises(ps.InputError, match=f"'q4' holds {code} in 8 rows"):
        fit(X, raw["ill"])


@pytest.mark.parametrize("fit", [ps.PointScore().fit, ps.RoughClassifier().fit, ps.item_table])
def test_an_identifier_and_a_code_in_the_outcome_are_refused(raw, fit):
    for name, values in {"nr": 1000 + raw.index, "patient_id": 37.0 * raw.index}.items():
        with pytest.raises(ps.InputError, match=f"'{name}', as with an identifier"):
            fit(raw[RATINGS].assign(**{name: values}), raw["ill"])
    with pytest.raises(ps.InputError, match="99"):
        fit(raw[RATINGS], np.where(raw.index < 5, 99, raw["ill"] == "yes"))


def test_an_answer_that_the_sample_lacked_is_scored():
    table = pd.read_csv(CASES / "unused_answers.csv")
    sample = ps.code_answers(table, outcome="mdd")
    assert table["phq9"].max() == 1
    for X in (sample.items, table.drop(columns="mdd")):
        score = ps.PointScore("mle", "sum").fit(X, table["mdd"])
        worst = table.head(1).assign(**dict.fromkeys(X, 3))
        assert score.points_["phq9"] == 1
        assert score.total(worst).item() == score.apply(worst)["total"].item()
        assert score.total(worst).item() == 3 * score.points_.sum() == score.card().risk.index[-1]


def test_a_yes_no_item_does_not_take_its_neighbours_scale(raw):
    table = raw[RATINGS].assign(smokes=(raw["age"] > 65).astype(int)) - [1, 1, 1, 1, 0]
    assert ps.code_answers(table).codebook["smokes"].codes == [0, 1]


def test_a_fold_may_lack_a_rare_answer(raw):
    X = raw[RATINGS].assign(falls=np.r_[5, np.resize([0] * 6 + [1] * 3 + [2], 396), 3, 3, 3])
    assert np.isfinite(cross_val_score(ps.PointScore("mle", 1), X, raw["ill"], cv=8)).all()


def test_words_are_matched_whatever_their_case(raw):
    X = raw[["sleep"]]
    model = ps.RoughClassifier().fit(X, raw["ill"])
    assert len(set(model.predict(X))) == 2
    assert (
        model.predict(X.assign(sleep=X["sleep"].str.title())).tolist() == model.predict(X).tolist()
    )


@pytest.mark.parametrize("model", [ps.PointScore("mle"), ps.RoughClassifier(), ps.IRTree()])
def test_a_polars_frame_is_matched_by_name(raw, model):
    X = pl.from_pandas(raw[RATINGS])
    model.fit(X, raw["ill"])
    use = model.transform if isinstance(model, ps.IRTree) else model.predict_proba
    np.testing.assert_array_equal(use(X.select(RATINGS[::-1])), use(raw[RATINGS]))


def test_value_labels_survive_a_rename():
    table = ps.read_table(CASES / "dont_know.sav").rename(columns=str.upper)
    with pytest.raises(ps.InputError, match="Don't know"):
        ps.code_answers(table, outcome=table.columns[-1])
