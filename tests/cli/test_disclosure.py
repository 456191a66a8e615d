"""Nothing that a command writes rests on fewer than five people."""

import json
from itertools import combinations_with_replacement
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plainscore as ps
from plainscore.model.risks import RiskTable
from plainscore.reports.disclosure import Disclosure


def result_of(finished):
    assert finished.exit_code == 0, finished.stderr
    return json.loads(finished.stdout, parse_constant=pytest.fail)


@pytest.fixture
def table(survey, tmp_path, monkeypatch):
    """Three people have HIV, two are at a third site, and one is far older than the rest."""
    monkeypatch.chdir(tmp_path)
    table = survey.assign(hiv=(survey.index < 3).astype(int))
    table.loc[[4, 5], "site"] = "lighthouse"
    table.loc[6, "age"] = 103
    table.to_csv("x.csv", index=False)
    return table


@given(st.lists(st.lists(st.integers(0, 30), min_size=2, max_size=2), min_size=2, max_size=6))
def test_no_withheld_cell_follows_from_a_total(counts):
    counts = np.array(counts)
    withheld = Disclosure(5, np.arange(1)).withheld_cells(counts)
    assert (counts[~withheld] >= 5).all()
    assert 1 not in withheld.sum(axis=0) and 1 not in withheld.sum(axis=1)


@pytest.mark.parametrize("command", ["score", "rules"])
def test_rare_levels_and_small_counts_are_withheld(run, table, command):
    options = ["--outcome=ill", "--items=q1:q4,hiv,age", "--as-is=age", "--by=site", "--json"]
    options += ["--resamples=2", "--methods=lasso"] if command == "score" else []
    done = run(command, "x.csv", *options, "--html=r.html", "--save=m.json", "--manuscript=paper")
    result = result_of(done)
    hiv = next(row for row in result["participants"] if row["item"] == "hiv")
    assert hiv["everyone"] == hiv["ill: 1"] == hiv["ill: 0"] == "–"
    other = [row for row in result["subgroups"] if row["subgroup"] == "(other)"]
    assert other and all(row["cases"] is row["people"] is row["estimate"] is None for row in other)
    files = [Path("m.json"), *Path("paper").glob("*.csv")]
    for text in (done.stdout, *(file.read_text("utf-8") for file in [*files, Path("r.html")])):
        assert "lighthouse" not in text
    assert " 103" not in Path("m.json").read_text("utf-8")
    if command == "score":
        assert next(row for row in result["items"] if row["item"] == "hiv")["sensitivity"] is None
    else:
        assert min(row["support"] for row in result["rules"]) >= 5
        assert min(row["people"] for row in result["totals"]) >= 5

    everything = result_of(run(command, "x.csv", *options, "--fewest-people=1"))
    assert "lighthouse" in json.dumps(everything) and "3 (2%)" in json.dumps(everything)


def test_one_persons_visits_make_no_rule(run, tmp_path):
    person = np.repeat(np.arange(40), 6)
    table = pd.DataFrame({"id": person, "a": person % 2, "b": 1 * (person == 0)})
    table.assign(ill=1 * ((person % 2 == 1) | (person == 0))).to_csv(
        tmp_path / "x.csv", index=False
    )
    options = ["--outcome=ill", "--items=a,b", "--as-is=a", "--group=id", "--json"]
    for fewest, has_rule in ((1, True), (5, False)):
        result = result_of(run("rules", tmp_path / "x.csv", *options, f"--fewest-people={fewest}"))
        assert any(row["matched"] == 6 for row in result["rules"]) == has_rule


def test_a_class_of_two_people_is_not_named(run, table):
    grade = np.where(table.index < 2, "kuru", np.where(table["ill"] == 1, "flu", "well"))
    table.assign(grade=grade).to_csv("x.csv", index=False)
    done = run("rules", "x.csv", "--outcome=grade", "--items=q1:q4", "--by=site", "--json")
    assert result_of(done)["left_out"] == {"a class of under 5 people": 2}
    assert "kuru" not in done.stdout


def test_assess_quotes_no_cell_and_shows_no_one_persons_outcome(run, table):
    ps.PointScore("mle", "refined").fit(table[["q1", "t1"]], table["ill"]).save("m.json")
    table.assign(q1=table["q1"].astype(object).mask(table.index == 9, "asked her priest")).to_csv(
        "x.csv", index=False
    )
    done = run("assess", "m.json", "x.csv", "--outcome=ill", "--json")
    assert "priest" not in done.stdout and "q1 has an impossible answer" in done.stdout
    cutoffs = pd.DataFrame(result_of(done)["cutoffs"])
    flagged = np.r_[149, cutoffs["tp"] + cutoffs["fp"], 0]
    assert len(cutoffs) > 5 and (-np.diff(flagged) >= 5).all()


def test_a_saved_summary_is_coarse_and_a_small_sample_has_none(table):
    X, y = table[["t1"]], table["ill"]
    (summary,) = ps.ShortScore(1, include="t1").fit(X, y).card().development.columns
    expected = np.percentile(X, [10, 25, 50, 75, 90])
    assert summary.percentiles == tuple(float(f"{value:.2g}") for value in expected)
    (small,) = ps.PointScore("mle", "refined").fit(X[:19], y[:19]).card().development.columns
    assert small.percentiles == ()


def test_a_choice_that_one_person_wrote_in_is_not_named(run, table):
    picks = np.resize(["Work;Rest;", "Rest;", "Work;Sport;", "Sport;"], len(table)).astype(object)
    picks[7] = "Work;Visiting my son in prison;"
    table.assign(pick=picks).to_csv("x.csv", index=False)
    options = ["--outcome=ill", "--items=q1,pick", "--choices=pick", "--html=r.html", "--json"]
    done = run("rules", "x.csv", *options)
    assert len(result_of(done)["items"]) == 4 and "Left out 1 choice" in done.stdout
    assert "prison" not in done.stdout + Path("r.html").read_text("utf-8")


def test_a_reversed_measurement_does_not_show_its_extremes(table):
    sample = ps.code_answers(table.assign(age=table["age"] + 0.37), items="age", reverse="age")
    exact = table["age"].min() + 103.74
    assert 0 < abs(sample.codebook["age"].mirror - exact) <= 5


def test_a_model_with_pooled_levels_recognises_its_file(run, tmp_path):
    rare = Path(__file__).parents[1] / "cases" / "models" / "rare_answers.csv"
    options = [rare, "--outcome=ill", "--json"]
    fit = ["--items=q1,q2,job", "--include=job", "--resamples=2", "--methods=ridge"]
    result_of(run("score", *options, *fit, "--save", tmp_path / "m.json"))
    assert result_of(run("assess", tmp_path / "m.json", *options))["apparent"]


def test_no_subgroups_cases_follow_from_the_total(run, table):
    ward = np.resize(["a", "b"], len(table)).astype(object)
    ward[[*table.index[table["ill"] == 0][:12], table.index[table["ill"] == 1][0]]] = "c"
    table.assign(ward=ward).to_csv("x.csv", index=False)
    done = run("rules", "x.csv", "--outcome=ill", "--items=q1:q4", "--by=ward", "--json")
    cases = {row["subgroup"]: row["cases"] for row in result_of(done)["subgroups"]}
    assert cases["c"] is None and list(cases.values()).count(None) == 2


def test_no_band_rests_on_one_persons_visits():
    person = np.r_[np.zeros(40, int), np.repeat(np.arange(1, 61), 4)]
    age = np.r_[22, np.arange(40, 100)][person]
    ill = (person > 0) & ((person % 4 > 0) | (person > 45))
    table = pd.DataFrame({"id": person, "age": age, "ill": ill})

    def people_in_lowest_band(**group):
        sample = ps.code_answers(table, items="age", outcome="ill", **group)
        lowest = ps.ShortScore(1).fit(sample).card().codebook["age"].bands[0]
        return len(set(person[lowest.holds(age)]))

    assert people_in_lowest_band() < 5 <= people_in_lowest_band(group="id")


def follows(known, wanted):
    """Whether adding and subtracting the known sums gives this one. Each is a mask of people."""
    known = np.array(known, float).T
    return np.allclose(known @ np.linalg.lstsq(known, wanted.astype(float))[0], wanted)


def small_counts_that_follow(known, totals, fewest):
    """The runs of totals that too few people have, and whose count follows from the known sums."""
    ends = combinations_with_replacement(np.unique(totals), 2)
    runs = {(low, high): (low <= totals) & (totals <= high) for low, high in ends}
    return [ends for ends, run in runs.items() if run.sum() < fewest and follows(known, run)]


def counts_on_form(model, totals):
    known = [np.ones(len(totals), bool)]
    for row in model.risks.rows:
        if row.people is not None:
            known.append(row.band.holds(totals))
            assert known[-1].sum() == row.people
    return known


@given(st.lists(st.integers(0, 12), min_size=2, max_size=10).filter(lambda one: sum(one) >= 5))
def test_no_small_count_follows_from_a_table_of_risks(counts):
    totals = np.repeat(np.arange(len(counts)), counts).astype(float)
    risks = RiskTable.fit(totals, totals > 3, -2, 0.5, pooled=True)
    known = counts_on_form(SimpleNamespace(risks=risks), totals)
    assert small_counts_that_follow(known, totals, 5) == []


def test_a_small_count_is_withheld_with_one_neighbour_wherever_the_card_goes(tmp_path):
    x = np.repeat(np.arange(5), [30, 20, 3, 25, 22])
    card = ps.PointScore("mle", 1).fit(pd.DataFrame({"x": x}), np.arange(100) % 5 < x).card()
    card.save(tmp_path / "m.json")
    for one in (card, ps.load(tmp_path / "m.json"), ps.Scorecard.from_boxes(card.boxes())):
        assert [row.people for row in one.risks.rows] == [30, 20, None, None, 22]
        assert one.printed_risks.in_words()["People"].tolist() == ["30", "20", "–", "–", "22"]
    assert "A dash is a count that is withheld" in " ".join(repr(card.form()).split())


@pytest.mark.parametrize("fewest", [1, 5, 12])
@pytest.mark.parametrize("command", ["score", "edit", "rules", "assess"])
def test_no_small_count_follows_from_the_form_and_the_cutoffs(run, table, command, fewest):
    options = ["x.csv", "--outcome=ill", f"--fewest-people={fewest}", "--json", "--save=m.json"]
    if command == "assess":
        ps.PointScore("mle", 3).fit(table[["q1", "q2", "q3", "q4"]], table["ill"]).save("old.json")
        options = ["old.json", *options, "--update=slope"]
    else:
        options += ["--items=q1:q4,age", "--as-is=age"]
    options += ["--resamples=2", "--methods=ridge"] if command == "score" else []
    result, model = result_of(run(command, *options)), ps.load("m.json")
    totals = model.apply(table)["total"].to_numpy(float)
    known = counts_on_form(model, totals)
    assert len(known) > 1 or fewest > 5
    if fewest == 1:
        assert len(known) == 1 + len(model.risks.rows)
    known += [totals >= row["cutoff"] for row in result["cutoffs"]]
    known += [totals == row["total"] for row in result.get("totals", [])]
    assert small_counts_that_follow(known, totals, fewest) == []


def test_the_form_of_ordered_classes_follows_the_option(run, table):
    table.assign(grade=table["ill"] + (table["q4"] == 3)).to_csv("x.csv", index=False)
    options = ["x.csv", "--outcome=grade", "--class-order=0,1,2", "--items=q1:q3,age", "--json"]
    for fewest in (1, 20):
        saving = ["--as-is=age", f"--fewest-people={fewest}", "--save=m.json"]
        result, card = result_of(run("score", *options, *saving)), ps.load("m.json")
        totals = card.apply(table)["total"].to_numpy(float)
        assert small_counts_that_follow(counts_on_form(card, totals), totals, fewest) == []
        assert any(row["people"] is None for row in result["chances"]) == (fewest == 20)


def test_two_withheld_cells_are_not_one_person_each():
    counts = np.array([[1], [1], [30], [9]])
    withheld = Disclosure(5, np.arange(1)).withheld_cells(counts)
    assert withheld.ravel().tolist() == [True, True, False, True]


def by_ward(**cases_and_controls):
    rows = [
        (ward, ill)
        for ward, counts in cases_and_controls.items()
        for ill in np.repeat([1, 0], counts)
    ]
    table = pd.DataFrame(rows, columns=["ward", "ill"])
    noise = np.random.default_rng(0).normal(size=len(table))
    return table.assign(q1=np.digitize(table["ill"] + noise, [0, 1]))


def test_the_subgroups_do_not_show_what_the_participants_withhold(run, tmp_path):
    by_ward(a=(2, 40), b=(30, 20), c=(10, 50)).to_csv(tmp_path / "x.csv", index=False)
    book = ps.propose_codebook(pd.read_csv(tmp_path / "x.csv"))
    book.write(tmp_path / "c.csv")
    options = ["--outcome=ill", "--codebook", tmp_path / "c.csv", "--by=ward", "--json"]
    result = result_of(run("rules", tmp_path / "x.csv", *options))
    wards = [row for row in result["participants"] if row["item"] == "ward"]
    withheld = {row["shown"] for row in wards if row["ill: 1"] == "–"}
    assert withheld == {row["subgroup"] for row in result["subgroups"] if row["cases"] is None}
    assert "a" in withheld and len(withheld) == 2


def test_a_rule_has_no_counts_that_would_give_a_withheld_cell(run, tmp_path, monkeypatch):
    """Of all 42 cases, 40 were emergencies. So the other 2 would follow."""
    monkeypatch.chdir(tmp_path)
    table = by_ward(no=(2, 70), yes=(40, 80)).rename(columns={"ward": "emergency"})
    table.to_csv("x.csv", index=False)
    options = ["rules", "x.csv", "--outcome=ill", "--items=emergency,q1"]
    result = result_of(run(*options, "--json", "--save=m.json"))
    alone = [row for row in result["rules"] if row["rule"].startswith("If emergency is yes, then")]
    assert [row["matched"] for row in alone] == [None]
    model = ps.load("m.json")
    ps.export(model, "rules.csv", to="table")
    for one in (model, ps.load("rules.csv")):
        assert one[alone[0]["number"] - 1].counts == (0, 0) and not one.is_edited
        assert "of 120" not in repr(one.form()) + repr(one.sentences())
        assert "had the outcome" in repr(one.form())
    assert "40 of 120" in run(*options, "--fewest-people=1", "--save=all.json").stdout
    pd.testing.assert_frame_equal(model.apply(table), ps.load("all.json").apply(table))
