import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf

import plainscore as ps

EXPORTS = Path(__file__).parents[1] / "coding" / "exports"
QUICK = ["--resamples", 5]


def result_of(finished):
    assert finished.exit_code == 0, finished.stderr
    return json.loads(finished.stdout, parse_constant=pytest.fail)


def test_score_gives_the_librarys_study_of_the_clean_table(run):
    codes = ["--missing=-99", "--yes=1", "--no=2", "--outcome", "Diagnosis", "--items", "q1:q6"]
    export = EXPORTS / "qualtrics_values_utf16.tsv"
    result = result_of(
        run("score", export, *codes, *QUICK, "--complete-rows", "--seed", 3, "--json")
    )
    assert (result["rows_read"], result["rows_used"], result["cases"]) == (40, 36, 17)
    assert {row["column"]: row["gaps"] for row in result["gaps"]} == {
        "q2": 2,
        "q5": 1,
        "diagnosis": 1,
    }
    clean = pd.read_csv(EXPORTS / "clean.csv").dropna()
    study = ps.cost_of_simplicity(
        clean.loc[:, "q1":"q6"], clean["diagnosis"], resamples=5, random_state=3
    )
    pd.testing.assert_frame_equal(pd.DataFrame(result["study"]), study.to_frame())
    questions = ps.read_table(export).codebook.questions
    assert result["card"]
    assert all(row["question"] == questions[row["item"]] for row in result["card"])


@pytest.mark.parametrize("command", ["score", "rules"])
def test_every_output_has_the_interval_to_cite(run, export, tmp_path, command):
    common = [command, export, "--outcome", "ill", "--items", "q1:q4"]
    common += [*QUICK, "--methods", "mle"] if command == "score" else []
    page = tmp_path / "report.html"
    result = result_of(run(*common, "--json", "--html", page))
    record, key = ("recommendation", "") if command == "score" else ("held_out", "auc_")
    low, high = (result[record][0][f"{key}published_{end}"] for end in ("low", "high"))
    ends, text = f"{low:.3f} to {high:.3f}", page.read_text(encoding="utf-8")
    assert f"{ends}, by the corrected resampled <i>t</i> method (Nadeau and Bengio, 2003)" in text
    assert "Inference for the generalization error" in text
    said = f"To cite: 95% interval {ends}"
    if command == "score":
        said = f"(95% interval {ends}). For this AUC"
    assert said in " ".join(run(*common).stdout.split())


def test_methods_keeps_those_rows_of_the_study_and_names_no_other(run, export, tmp_path):
    common = ["score", export, "--outcome", "ill", "--items", "q1:q4", *QUICK, "--json"]
    page = tmp_path / "report.html"
    whole = pd.DataFrame(result_of(run(*common))["study"])
    some = pd.DataFrame(result_of(run(*common, "--methods", "MLE, ridge", "--html", page))["study"])
    expected = whole.query("method in ['mle', 'ridge']").reset_index(drop=True)
    pd.testing.assert_frame_equal(some, expected)
    text = page.read_text(encoding="utf-8")
    assert "by maximum likelihood (MLE) and ridge." in text
    assert "LASSO" not in text
    refused = run(*common, "--methods", "mle,forest")
    assert refused.exit_code == 2
    assert "'forest'" in refused.stderr


def test_the_form_filled_in_by_hand_gives_the_scores_own_totals(run, survey, tmp_path):
    words = {1: "Never", 2: "Sometimes", 3: "Often"}
    worded = survey.assign(q1=survey["q1"].map(words), q2=(4 - survey["q2"]).map(words))
    worded.to_csv(tmp_path / "worded.csv", index=False)
    coding = ["--items", "q1,q2,age", "--order", "never,sometimes,often", "--reverse", "q2"]
    options = ["--outcome", "ill", *coding, *QUICK, "--tolerance", 0, "--json"]
    result = result_of(run("score", tmp_path / "worded.csv", *options))
    form, (chosen,) = pd.DataFrame(result["form"]), result["recommendation"]
    assert set(form["item"]) >= {"q2", "age"}

    totals = 0
    for item, choices in form.groupby("item"):
        if item == "age":
            starts = [float(band.split()[0]) for band in choices["answer"].iloc[1:]]
            totals += choices["points"].to_numpy()[np.digitize(worded["age"], starts)]
        else:
            totals += worded[item].str.lower().map(choices.set_index("answer")["points"]).to_numpy()
    X = survey[["q1", "q2", "age"]] - [1, 1, 0]
    score = ps.cost_of_simplicity(X, survey["ill"], resamples=5, tolerance=0).recommendation.score
    assert totals.tolist() == score.total(X).tolist() and chosen["items"] == form["item"].nunique()


def test_the_example_is_called_simulated_and_takes_a_prevalence(run, tmp_path):
    options = ["--items", "Q1:Q4", "--reverse", "Q4", "--tolerance", 0, "--prevalence", 0.05]
    shown = run("score", "--example", *options, *QUICK, "--save", tmp_path / "m.json").stdout
    card = ps.load(tmp_path / "m.json")
    points = card.by_answer().set_index(["item", "answer"])["points"]
    assert points["Q2", "1"] > 0 and points["Q4", "1"] > 0
    assert "simulated" in shown
    assert "78 cases" in " ".join(shown.split())
    assert "prevalence of 5%" in shown


def test_rules_are_the_librarys_and_are_judged_on_everyone_once(run, survey, export):
    result = result_of(run("rules", export, "--outcome", "ill", "--items", "q*,site", "--json"))
    model = ps.RoughClassifier().fit(survey[["q1", "q2", "q3", "q4", "site"]], survey["ill"])
    assert [row["rule"] for row in result["rules"]] == [rule.sentence for rule in model.rules_]
    matrix = pd.DataFrame(result["confusion"]).filter(like="predicted").to_numpy()
    assert matrix.sum(axis=1).tolist() == survey["ill"].value_counts().sort_index().tolist()
    assert result["held_out"][0]["accuracy"] == pytest.approx(np.trace(matrix) / len(survey))


def test_held_out_rules_find_nothing_in_noise(run, tmp_path):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.integers(0, 4, (300, 6))).add_prefix("q")
    noise.assign(ill=np.arange(300) % 2).to_csv(tmp_path / "noise.csv", index=False)
    result = result_of(run("rules", tmp_path / "noise.csv", "--outcome", "ill", "--json"))
    assert result["held_out"][0]["low"] < 0.5
    assert any("not clearly above" in note for note in result["notes"])


def test_a_rule_on_a_reversed_item_speaks_of_the_answers_as_ticked(run, tmp_path):
    answers = ["never", "sometimes", "often"] * 9
    table = pd.DataFrame({"calm": answers, "ill": [answer == "never" for answer in answers]})
    table.to_csv(tmp_path / "x.csv", index=False)
    coding = ["--order", "never,sometimes,often", "--reverse", "calm", "--json"]
    result = result_of(run("rules", tmp_path / "x.csv", "--outcome", "ill", *coding))
    assert result["rules"][0]["conditions"] == 1
    for rule in result["rules"]:
        if ticked := re.match(r"If calm is (.*), then", rule["rule"]):
            people = table.loc[table["calm"].isin(ticked[1].split(" / ")), "ill"]
            assert len(people) == rule["matched"]
            assert (people == (rule["decision"] == "yes")).sum() == rule["support"]


def test_ratings_lead_with_the_ordinary_regression(run, survey, export):
    columns = ["--items", "q*", "--times", "t1:t4", "--predictors", "age,site"]
    result = result_of(run("ratings", export, *columns, "--json"))
    terms = pd.DataFrame(result["regression"])
    assert terms["term"].tolist() == ["Intercept", "age", "site: south (against north)"]
    means = survey.assign(mean=survey.filter(like="q").mean(axis=1))
    ordinary = smf.ols("mean ~ age + site", means).fit(cov_type="HC3")
    order = ["Intercept", "age", "site[T.south]"]
    np.testing.assert_allclose(terms["crisp_estimate"], ordinary.params[order])
    np.testing.assert_allclose(terms["crisp_se"], ordinary.bse[order])
    np.testing.assert_allclose(terms["estimate"], ordinary.params[order])


def test_ratings_regress_the_traits_and_lose_no_row_to_a_missing_rating(run, survey, tmp_path):
    survey = survey.assign(q1=survey["q1"].mask(survey.index % 5 == 0))
    survey.to_csv(tmp_path / "x.csv", index=False)
    words = ["ratings", tmp_path / "x.csv", "--items", "q*", "--predictors", "age,site"]
    result = result_of(run(*words, "--reference", "site=south", "--json"))
    assert result["rows_used"] == len(survey)
    effects, items = pd.DataFrame(result["effects"]), survey.filter(like="q")
    tree = ps.IRTree("midpoint" if items.stack().nunique() % 2 else "direction")
    tree.fit(items, predictors=survey[["age", "site"]], reference={"site": "south"})
    assert effects["term"][:2].tolist() == ["age", "site: north (against south)"]
    np.testing.assert_allclose(effects["estimate"], tree.effects_.table["estimate"])
    for wrong, message in [("site=east", "Nobody in the analysis"), ("south", "no predictor")]:
        assert message in " ".join(run(*words, "--reference", wrong).stderr.split())


@pytest.mark.parametrize(
    "command", [["score", *QUICK, "--complete-rows"], ["rules"]], ids=lambda c: c[0]
)
def test_the_summary_counts_gaps_by_column(run, command):
    outcome = ["--outcome", "diagnosis"]
    finished = run(*command, EXPORTS / "spss_user_missing.sav", "--items", "q1:q3", *outcome)
    if command == ["ratings"]:
        assert "Left out because" not in finished.stdout
        assert "Left out as missing: 2 ratings" in " ".join(finished.stdout.split())
        return
    expected = "diagnosis (1)" if command == ["rules"] else "q2 (2)"
    assert f"in the rows left out, by column: {expected}" in " ".join(finished.stdout.split())


def test_one_stop_names_every_problem_and_its_advice_leads_to_a_result(run, survey, tmp_path):
    messy = survey.drop(columns=["t1", "t2", "t3", "t4"]).rename(columns={"q3": "q2"})
    messy.iloc[5, 1] = messy.iloc[6, 4] = -9
    messy["ill"] += 1
    path = tmp_path / "messy export.csv"
    path.write_text(messy.to_csv(index=False) + "Total,1,2,3,4,5,,6\n")
    words = ["rules", path, "--outcome", "ill", "--items=q*", "--json"]
    finished = run(*words, "--negative=3")
    assert (finished.exit_code, finished.stdout) == (1, "")
    assert "Likewise 'q4'" in finished.stderr and "--negative=3 matches no row" in finished.stderr
    advice = ["--skip-line=152", "--missing=-9", "--rename=3=q2_3", "--rename=4=q2_4"]
    assert all(option in finished.stderr for option in advice)
    assert result_of(run(*words, *advice))["rows_used"] == 150


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("score", "either a FILE or --example"),
        ("score FILE --example", "either a FILE or --example"),
        ("score FILE", "--outcome"),
        ("score nowhere.csv --outcome ill", "Cannot open 'nowhere.csv'"),
        ("score FILE --outcome age --items q*", "not binary"),
        ("score FILE --outcome site --items q*", "--positive=north or --positive=south"),
        ("score FILE --outcome ill --items q1:ill", "among the items"),
        ("score FILE --outcome ill --items id:q4", "identifier"),
        ("score FILE --outcome ill --items q* --prevalence 5", "not in the range"),
        ("score FILE --outcome ill --items q* --tolerance nan", "not a number"),
        ("score FILE --outcome ill --items q* --yes 1", "both --yes and --no"),
        ("score FILE --outcome ill --items q* --reverse age", "--reverse asks for 'age'"),
        ("score FILE --outcome ill --items q* --order never", "two or more"),
        ("score FILE --outcome ill --rename q1", "number and a name"),
        ("score FILE --outcome ill --sheet data", "not a workbook"),
        ("score FILE --outcome ill --encoding klingon", "cannot be read as klingon"),
        ("score FILE --outcome ill --separator ;;", "one character"),
        ("rules FILE --outcome age --items q*", "too many to be classes"),
        ("ratings FILE --items q1", "two or more items"),
        ("ratings FILE --items q* --predictors id", "identifier"),
        ("ratings FILE --items q* --tree direction", "--tree=midpoint"),
    ],
)
def test_a_mistake_gets_a_message(run, export, words, message):
    finished = run(*(export if word == "FILE" else word for word in words.split()))
    assert finished.exit_code in (1, 2)
    assert message in finished.stderr


def test_more_items_than_rows_leave_out_only_the_paper_s_scores(run, export):
    X, y = ps.datasets.population(30).sample(30)
    X.assign(ill=y).to_csv(export, index=False)
    done = run("score", export, "--outcome=ill", "--items=Q*", "--max-items=1")
    assert done.exit_code == 0, done.stderr
    assert "need more such people than items" in " ".join(done.stdout.split())


def test_a_study_of_over_100_000_rows_is_refused(run, tmp_path):
    (tmp_path / "long.csv").write_text("a,b,ill\n" + "1,0,1\n0,1,0\n" * 50_100)
    assert (
        "more than 100,000 rows" in run("score", tmp_path / "long.csv", "--outcome", "ill").stderr
    )


def test_over_200_items_are_refused_from_the_names_alone(run, tmp_path):
    names = ",".join(f"q{number}" for number in range(1, 202))
    people = ("1," * 201 + "0\n" + "0," * 201 + "1\n") * 700
    (tmp_path / "wide.csv").write_text(f"A title\n{names},ill\n{people}ragged,end\n")
    command = ["score", tmp_path / "wide.csv", "--outcome", "ill"]
    for items in ([], ["--items", "q*"]):
        assert "201 items, over the limit" in run(*command, *items).stderr
    assert "Line 1403 has the wrong length" in run(*command, "--items", "q1:q200").stderr


@pytest.mark.parametrize(
    "command", ["score", "edit", "rules", "ratings", "scale", "assess", "fetch", "notebooks"]
)
def test_help_is_short_and_has_an_example(run, command):
    text = run(command, "--help").stdout
    assert f"  plainscore {command} " in text
    assert len(text.splitlines()) < 48


def test_notebooks_are_written_once(run, tmp_path):
    assert run("notebooks", tmp_path).exit_code == 0
    notebook = next(tmp_path.rglob("*.ipynb"))
    notebook.write_text("a student's work")
    assert notebook.name in run("notebooks", tmp_path).stdout
    assert notebook.read_text() == "a student's work"


def test_fetch_takes_the_authors_file_and_no_other(run, export, reference, tmp_path, monkeypatch):
    monkeypatch.setattr("plainscore.datasets.dass.cached_file", lambda: tmp_path / "cache" / "dass")
    assert run("fetch", "dass", "--from", export).exit_code == 1
    copy = reference / "fuzzy" / "dass_authors.RData"
    assert run("fetch", "dass", "--from", copy).exit_code == 0
    assert (tmp_path / "cache" / "dass").read_bytes() == copy.read_bytes()


def test_a_reversed_measurement_is_banded_in_the_files_own_units(run, survey, tmp_path):
    table = survey.assign(youth=100 - survey["age"])
    table.to_csv(tmp_path / "x.csv", index=False)
    options = ["--outcome", "ill", "--items", "youth", "--reverse", "youth", *QUICK, "--json"]
    form = pd.DataFrame(
        result_of(run("score", tmp_path / "x.csv", *options, "--tolerance", 0.5))["form"]
    )
    tops = [float(band.split()[0]) for band in form["answer"][:-1]]
    by_hand = form["points"].to_numpy()[np.digitize(table["youth"], tops)]
    sample = ps.code_answers(table, items="youth", outcome="ill", reverse="youth")
    score = ps.ShortScore().fit(sample.items, sample.outcome)
    assert by_hand.tolist() == score.total(sample.items).tolist()
    assert ps.roc(table["ill"], by_hand).auc > 0.7


@pytest.mark.parametrize("reverse", [[], ["--reverse", "age"]])
def test_a_rule_on_a_measurement_holds_as_printed(run, survey, tmp_path, reverse):
    labels = {"age": {45: "Middle age", 999: "Refused"}}
    pyreadstat.write_sav(survey, tmp_path / "x.sav", variable_value_labels=labels)
    options = ["--outcome", "ill", "--items", "age", *reverse, "--json"]
    rules = result_of(run("rules", tmp_path / "x.sav", *options))["rules"]
    worded = [rule for rule in rules if rule["conditions"]]
    assert worded
    for rule in worded:
        premise = re.match(r"If (.*), then", rule["rule"])[1]
        assert len(survey.query(premise.replace("≤", "<=").replace("≥", ">="))) == rule["matched"]
