"""What the reports say of the printed model, and in which order."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

import plainscore as ps
from plainscore.datasets.dataset import r_table
from plainscore.reports.cutoffs import _interval
from plainscore.reports.disclosure import Disclosure
from plainscore.scores.size_check import SizeCheck

QUICK = {"score": ["--resamples=2", "--methods=ridge"], "rules": []}
ITEMS = ["--outcome=ill", "--items=q1:q4,age", "--as-is=age"]


def words(text):
    return " ".join(text.split())


@pytest.fixture(scope="module", params=QUICK)
def reported(request, run, survey, tmp_path_factory):
    """A command's terminal text, JSON, page and model."""
    folder, command = tmp_path_factory.mktemp("report"), request.param
    survey.to_csv(folder / "x.csv", index=False)
    line = [command, folder / "x.csv", *ITEMS, *QUICK[command]]
    text = run(*line, "--html", folder / "r.html", "--save", folder / "m.json").stdout
    page = BeautifulSoup((folder / "r.html").read_text("utf-8"), "html.parser")
    return text, json.loads(run(*line, "--json").stdout), page, folder


def test_the_cut_offs_count_the_people_whom_the_saved_model_flags(reported, survey):
    _, result, page, folder = reported
    totals = ps.load(folder / "m.json").apply(survey)["total"]
    table = pd.DataFrame(result["cutoffs"])
    assert len(table) > 2 and set(table["cutoff"]) <= set(totals)
    assert table["flagged"].tolist() == [(totals >= at).sum() for at in table["cutoff"]]
    assert (-np.diff([*table["flagged"], 0]) >= 5).all()
    rows = page.select('[aria-label="Cut-offs"] tbody tr')
    assert [int(row.td.text) for row in rows] == table["flagged"].tolist()[1:]
    assert "corrected for optimism" in page.select_one("#cutoffs + p").text


def test_net_benefit_is_the_same_in_the_terminal_the_json_and_the_page(reported):
    text, result, page, _ = reported
    rows = page.select('[aria-label="Net benefit"] tbody tr')
    assert len(rows) == len(result["net_benefit"]) >= 3
    for row, record in zip(rows, result["net_benefit"], strict=True):
        names = ("net_benefit", "low", "high", "everyone", "flagged", "cases_flagged")
        cells = "{} {} to {} {} 0 {} {}".format(*(f"{100 * record[name]:z.1f}" for name in names))
        assert cells in words(text)
        assert cells in words(row.get_text(" ")).replace("−", "-")


def test_assess_gives_the_net_benefit_that_a_count_by_hand_does(reported, run, survey):
    folder = reported[-1]
    line = ["assess", folder / "m.json", folder / "x.csv", "--outcome=ill"]
    table = json.loads(run(*line, "--json", "--html", folder / "a.html").stdout)["net_benefit"]
    risks, y = ps.load(folder / "m.json").apply(survey)["risk"].astype(float), survey["ill"] == 1
    assert len(table) >= 3
    for row in table:
        treated, odds = (
            risks.round(2) >= row["threshold"],
            row["threshold"] / (1 - row["threshold"]),
        )
        by_hand = (treated & y).mean() - (treated & ~y).mean() * odds
        assert row["net_benefit"] == pytest.approx(by_hand)
    assert 'aria-label="Net benefit"' in (folder / "a.html").read_text("utf-8")
    assert "Net benefit, per 100 people" in run(*line).stdout


def test_a_report_leads_with_the_model_and_its_own_doubts(reported):
    text, result, page, folder = reported
    form = repr(ps.load(folder / "m.json")).partition("Note:")[0]
    assert words(text).startswith(words(form))
    places = [words(text).index(part) for part in ("Limitations", "rows read", "Cut-offs")]
    assert places == sorted(places)
    parts = [one.get("id", "doubts") for one in page.select("#form, div.doubts, #cutoffs, #sample")]
    assert parts == ["form", "doubts", "cutoffs", "sample"]
    assert "The sample is small" in page.select_one("div.doubts").text
    if result["command"] == "score":
        note = "fewer than 50 resamples"
        assert note not in page.select_one("div.doubts").text
        assert note in page.select_one("#cost").find_next("ul").text
        assert words(text).index(note) > words(text).index("Rousson")
        assert any(note in one for one in result["notes"])


def test_the_caution_is_on_the_screen_once(reported, browser):
    text, _, _, folder = reported
    ps.write_calculator(ps.load(folder / "m.json"), folder / "calculator.html")
    page, shown = browser.new_page(), [text]
    for name in ("r.html", "calculator.html"):
        page.goto((folder / name).as_uri())
        shown.append(page.inner_text("body"))
    page.close()
    assert [words(one).count("for a decision about a person") for one in shown] == [1, 1, 1]


def test_in_print_the_form_opens_the_first_page_with_its_caution(reported, browser):
    page = browser.new_page(viewport={"width": 672, "height": 994})  # A4, less its margins.
    page.goto((reported[-1] / "r.html").as_uri())
    page.emulate_media(media="print")
    form, figures = (page.locator(one).first.bounding_box() for one in (".ps-form", ".figures"))
    assert form["y"] < 100 and form["y"] + form["height"] < min(figures["y"], 994)
    assert "before you use it for a decision about a person" in page.inner_text(".ps-form")
    page.evaluate("document.querySelectorAll('.front ~ *, .figures').forEach(one => one.remove())")
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1
    page.close()


def test_the_ends_of_an_interval_are_rounded_as_its_estimate_is():
    assert _interval(0.996, 0.9995) == ">99 to >99"
    assert _interval(0.001, 0.02) == "<1 to 2"
    assert _interval(0.83, 1 - 1e-16) == "83–100"
    assert _interval(-1e-17, 0.17) == "0–17"


@given(st.lists(st.integers(0, 12), min_size=5, max_size=80), st.permutations(range(14)))
def test_cut_offs_in_any_order_leave_no_few_people_between_them(totals, cutoffs):
    totals = np.array(totals)
    is_safe = Disclosure(5, np.arange(len(totals))).parts_safely(totals, cutoffs)
    between = np.bincount(np.digitize(totals, np.sort(np.array(cutoffs)[is_safe])))
    assert ((between == 0) | (between >= 5)).all()


def test_repeated_visits_are_not_called_people(run, tmp_path):
    items = [f"F1{letter}" for letter in "CFIR"]
    r_table("mosaicData", "HELPfull")[["ID", "G1B_REC", *items]].to_csv(
        tmp_path / "x.csv", index=False
    )
    for command, quick in QUICK.items():
        options = ["--outcome=G1B_REC", "--items=F1*", "--group=ID", "--html", tmp_path / "r.html"]
        text = run(command, tmp_path / "x.csv", *options, *quick).stdout
        page = BeautifulSoup((tmp_path / "r.html").read_text("utf-8"), "html.parser")
        for shown in (words(text), words(page.get_text(" "))):
            assert "1,462 rows" in shown and "470" in shown
            assert "1,462 people" not in shown and "People flagged" not in shown


def test_the_size_check_counts_cuts_bands_and_shapes(survey, tmp_path):
    (tmp_path / "c.csv").write_text(
        "column,kind,answers\nq1,ordered,1 | 2 | 3\nq2,ordered,1 | 2 | 3\nage,measurement,\n"
        "t1,measurement,under 2 | 2 to under 3 | 3 to under 4 | 4 or more\n"
        "site,category,north | south\n"
    )
    sample = ps.code_answers(survey, outcome="ill", codebook=tmp_path / "c.csv")
    y = survey["ill"].to_numpy() == 1

    def with_q1_earning(*points):
        boxes = pd.DataFrame({"item": "q1", "answer": [1, 2, 3], "points": points})
        return SizeCheck.of_score(sample, y, ps.Scorecard.from_boxes(boxes))

    # Two ratings, four cuts of age, four bands, and two sites.
    assert (
        with_q1_earning(0, 2, 4).parameters == with_q1_earning(0, 1, 1).parameters == 2 + 4 + 3 + 1
    )
    assert with_q1_earning(2, 0, 2).parameters == with_q1_earning(0, 0, 3).parameters == 11
    for skipped, count in ((9, 10), (10, 11)):
        table = survey.assign(q2=survey["q2"].mask(survey.index < skipped))
        incomplete = ps.code_answers(
            table, outcome="ill", complete_rows=False, codebook=tmp_path / "c.csv"
        )
        assert SizeCheck.of_score(incomplete, y, None).parameters == count
    check = SizeCheck.of_rules(sample, y)
    assert check.parameters == 4 + 4 + 3 + 1
    assert f"require {ps.sample_size(12, y.mean(), auc=0.7).people:,}," in check.headline
    assert check.doubts(0.7)
    many = np.tile(np.arange(len(y)), 20)
    assert not SizeCheck.of_rules(sample.take(many), y[many]).doubts(0.7)


@pytest.mark.parametrize("command", QUICK)
def test_the_users_words_reach_the_terminal_the_page_and_the_saved_model(run, export, command):
    given = ["--title=Ward score", "--risk-of=a fall in a year", "--population=adults on ward 3"]
    model, page = export.with_name("m.json"), export.with_name("r.html")
    done = run(command, export, *ITEMS, *QUICK[command], *given, "--save", model, "--html", page)
    saved = ps.load(model)
    assert (saved.title, saved.about.heading) == ("Ward score", "Risk of a fall in a year")
    assert saved.about.made_for == "For adults on ward 3."
    html = BeautifulSoup(page.read_text("utf-8"), "html.parser")
    assert html.h1.text == "Ward score"
    for shown in (done.stdout, html.select_one("section").text):
        assert "Risk of a fall in a year" in shown and "For adults on ward 3." in shown


def test_an_update_counts_people_and_not_their_visits(reported, run, survey):
    folder = reported[-1]
    pd.concat([survey, survey]).to_csv(folder / "twice.csv", index=False)
    options = ["--outcome=ill", "--group=id", "--update=intercept", "--save", folder / "new.json"]
    run("assess", folder / "m.json", folder / "twice.csv", *options)
    assert "300 records of 150 people" in ps.load(folder / "new.json").about.update


def test_rules_that_print_no_total_get_no_table_by_total(run, survey, tmp_path):
    survey.assign(sure=1 * ((survey["q1"] == 3) & (survey["q2"] > 1))).to_csv(
        tmp_path / "x.csv", index=False
    )
    text = run("rules", tmp_path / "x.csv", "--outcome=sure", "--items=q1:q4", "--as-is=q1").stdout
    assert "Net benefit" in text and "Cut-offs" not in text and "From total" not in text


def test_max_total_caps_the_card_and_the_methods_say_so(run, export):
    def highest_total(*options):
        page = export.with_name("r.html")
        line = [*ITEMS, *QUICK["score"], "--tolerance=0", "--max-items=3", "--html", page, "--json"]
        result = json.loads(run("score", export, *line, *options).stdout)
        return max(row["total"] for row in result["risk"]), words(page.read_text("utf-8"))

    total, page = highest_total()
    assert 4 < total <= 20 and "a highest total of at most 20," in page
    total, page = highest_total("--max-total=4")
    assert total <= 4 and "a highest total of at most 4," in page
