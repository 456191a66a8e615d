"""What an author copies from a report and from the manuscript's folder."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import plainscore as ps
from plainscore.reports.paper import with_interval_to_cite


def words(text):
    return " ".join(text.split())


def page_of(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def rows_of(page, table):
    rows = page.select(f'[aria-label="{table}"] tbody tr')
    return [[words(cell.get_text(" ")) for cell in row.select("th, td")] for row in rows]


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    """Simulated: death goes with a high grade, a low pressure and an emergency."""
    rng = np.random.default_rng(1)
    grade = np.repeat(np.arange(5), [70, 70, 44, 2, 14])
    died = rng.random(200) < np.array([0.05, 0.25, 0.55, 0.7, 0.9])[grade]
    elective = ~died & (rng.random(200) < 0.4)
    elective[np.flatnonzero(died)[:2]] = True
    table = {
        "grade": grade,
        "pressure": rng.normal(135 - 15 * died, 25).round(),
        "sex": np.where(rng.random(200) < 0.4 + 0.2 * died, "Male", "Female"),
        "admission": np.where(elective, "Elective", "Emergency"),
        "died": 1 * died,
    }
    folder = tmp_path_factory.mktemp("ward")
    pd.DataFrame(table).to_csv(folder / "x.csv", index=False)
    (folder / "c.csv").write_text(
        "column,kind,answers\ngrade,ordered,0 | 1 | 2 | 3 | 4\npressure,measurement,\n"
        "sex,ordered,Female | Male\nadmission,ordered,Elective | Emergency\n"
    )
    return folder


def test_a_cut_off_that_flags_few_has_a_row_and_a_withheld_one_has_its_reason(run, ward):
    def cutoffs(*options):
        points = [f"--points=grade={grade}={grade}" for grade in range(5)]
        line = ["--outcome=died", "--items=grade", *points, *options]
        done = run("edit", ward / "x.csv", *line, "--html", ward / "typed.html")
        assert done.exit_code == 0, done.stderr
        page = page_of(ward / "typed.html")
        return [int(row[1]) for row in rows_of(page, "Cut-offs")], words(page.text), done.stdout

    flagged, *texts = cutoffs()
    # Two people have a total of 3, so only one of the cut-offs 3 and 4 may be shown.
    assert flagged in ([130, 60, 16], [130, 60, 14])
    for text in map(words, texts):
        assert "Some cut-offs are withheld, because fewer than 5 people" in text
        assert "Where fewer than 30 people are flagged" in text
    flagged, text, _ = cutoffs("--fewest-people=1")
    assert flagged == [130, 60, 16, 14] and "cut-offs are withheld" not in text


@pytest.fixture(scope="module")
def written(request, run, ward):
    """A command's terminal text, JSON, page and manuscript."""
    command, folder = request.param, ward / request.param
    line = [command, ward / "x.csv", "--outcome=died", "--codebook", ward / "c.csv"]
    line += {"score": ["--resamples=2", "--methods=ridge"], "edit": ["--exclude=sex"]}.get(
        command, []
    )
    done = run(*line, "--html", ward / f"{command}.html", "--manuscript", folder)
    assert done.exit_code == 0, done.stderr
    result = json.loads(run(*line, "--json").stdout)
    return words(done.stdout), result, page_of(ward / f"{command}.html"), folder


@pytest.mark.parametrize(
    ("written", "table", "prefix"),
    [
        ("score", "recommendation", "published_"),
        ("edit", "edited", ""),
        ("rules", "held_out", "auc_published_"),
    ],
    indirect=["written"],
)
def test_the_table_of_performance_has_the_interval_to_cite(written, table, prefix):
    text, result, page, folder = written
    low, high = (result[table][0][prefix + end] for end in ("low", "high"))
    interval = f"{low:.3f} to {high:.3f}"
    assert rows_of(page, "Performance")[0][3].endswith(interval) and interval in text
    assert interval in page.select_one("#usefulness + p").text
    assert "cross-validated AUC is the one to cite" in page.text
    auc, slope = pd.read_csv(folder / "performance.csv").to_dict("records")[:2]
    assert (auc["published_low"], auc["published_high"]) == pytest.approx((low, high))
    assert auc["low"] != pytest.approx(low)
    assert auc["to_cite"].startswith("published_low to") and slope["to_cite"] == "low to high"


@pytest.mark.parametrize("published", [(1.0, 1.0), (np.nan, np.nan)])
def test_a_published_interval_of_no_width_is_not_cited(published):
    (row,) = with_interval_to_cite(pd.DataFrame({"low": [0.9]}), published).to_dict("records")
    assert np.isnan(row["published_low"]) and "own formula" in row["to_cite"]


def assert_the_key_and_the_methods_are_whole(folder, page):
    key = (folder / "README.txt").read_text("utf-8")
    named = set(re.findall(r"(?m)(?:^|(?<=pdf, ))(\w+\.(?:csv|pdf|png|txt))(?=,|$)", key))
    assert named == {path.name for path in folder.iterdir()} - {"README.txt", ".plainscore"}
    on_page = [page.select_one("#methods + p"), *page.select(".methods li")]
    methods = (folder / "methods.txt").read_text("utf-8").split("\n\n")
    assert list(map(words, methods)) == [words(one.text) for one in on_page]


@pytest.mark.parametrize("written", ["score", "edit", "rules"], indirect=True)
def test_the_folder_has_a_key_to_every_file_and_the_pages_methods(written):
    *_, page, folder = written
    assert_the_key_and_the_methods_are_whole(folder, page)


def test_classes_in_order_and_their_assessment_have_a_key_too(run, ward, tmp_path):
    table = pd.read_csv(ward / "x.csv")
    table.assign(stage=table["died"] + (table["grade"] > 0)).to_csv(tmp_path / "x.csv", index=False)
    data = [tmp_path / "x.csv", "--outcome=stage"]
    fit = ["--class-order=0,1,2", "--items=grade,pressure", "--save", tmp_path / "m.json"]
    for line in (["score", *data, *fit], ["assess", tmp_path / "m.json", *data]):
        done = run(*line, "--html", tmp_path / "r.html", "--manuscript", tmp_path / line[0])
        assert done.exit_code == 0, done.stderr
        assert_the_key_and_the_methods_are_whole(tmp_path / line[0], page_of(tmp_path / "r.html"))
    cited, chosen = (
        pd.read_csv(tmp_path / "score" / f"{name}.csv").loc[0, "published_low"]
        for name in ("performance", "recommendation")
    )
    assert cited == pytest.approx(chosen)


def test_the_performance_of_classes_in_order_has_the_interval_to_cite(run, ward, tmp_path):
    table = pd.read_csv(ward / "x.csv")
    table.assign(stage=table["died"] + (table["grade"] > 0)).to_csv(tmp_path / "x.csv", index=False)
    line = ["--outcome=stage", "--class-order=0,1,2", "--items=grade,pressure"]
    files = ["--html", tmp_path / "r.html", "--manuscript", tmp_path / "paper"]
    done = run("score", tmp_path / "x.csv", *line, *files)
    row = pd.read_csv(tmp_path / "paper" / "performance.csv").iloc[0]
    assert f"{row['low']:.3f}" != f"{row['published_low']:.3f}"
    ends = f"{row['published_low']:.3f} to {row['published_high']:.3f}"
    for text in (done.stdout, page_of(tmp_path / "r.html").text):
        assert f"classes: concordance {row['estimate']:.3f} (95% interval {ends})" in words(text)
        assert "cross-validated concordance is the one to cite" in words(text)


def test_without_a_score_the_interval_to_cite_comes_first():
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.integers(0, 3, (120, 4))).add_prefix("q"), np.arange(120) % 2
    best = ps.cost_of_simplicity(X, y, methods=["ridge"], resamples=2).recommendation
    first, second = re.findall(r"\d\.\d{3} to \d\.\d{3}", best.summary().headline)
    assert best.score is None and first != second
    assert first == "{:.3f} to {:.3f}".format(*best.published_interval)
    assert f"own interval, {best.low:.3f} to {best.high:.3f}, which is not the one" in words(
        best.summary().headline
    )


@pytest.mark.parametrize("written", ["score"], indirect=True)
def test_each_item_alone_names_its_level_and_gives_no_backward_cut_off(written, ward):
    _, result, page, _ = written
    table = pd.read_csv(ward / "x.csv")
    rows = {row[0]: row[1:] for row in rows_of(page, "Items")}
    _, odds, interval, *as_a_test, auc = rows["pressure"]
    assert as_a_test == ["–"] * 3 and "low values go with the outcome" in page.text
    assert auc == f"{ps.roc(table['died'], table['pressure']).auc:.3f}" < "0.5"
    assert re.fullmatch(r"0\.\d{3} 0\.\d{3} to 0\.\d{3}", f"{odds} {interval}")
    is_male = table["sex"] == "Male"
    assert rows["sex: Male"][0] == f"{is_male.mean():.2f}"
    assert rows["sex: Male"][3:5] == ["Male", f"{is_male[table['died'] == 1].mean():.0%}"]
    assert [row["level"] for row in result["items"]] == [None, None, "Male", None]
    assert (
        "low values go with" in ps.item_table(table[["pressure"]], table["died"]).summary().headline
    )


@pytest.mark.parametrize("written", ["score"], indirect=True)
def test_an_item_whose_counts_are_withheld_has_no_results(written, run, ward):
    _, result, page, _ = written
    assert rows_of(page, "Participants")[-1][3:5] == ["–", "–"]
    assert not any("Emergency" in row for row in rows_of(page, "Items"))
    for name in ("mean", "odds_ratio", "auc", "p_value", "sensitivity", "specificity"):
        assert result["items"][-1][name] is None
    for name in ("Participants", "Items"):
        notes = page.select_one(f'[aria-label="{name}"]').find_next_siblings("p", limit=2)
        assert any("--fewest-people=1" in note.text for note in notes)
    assert "does not guarantee anonymity" in page.text
    line = ["--outcome=died", "--codebook", ward / "c.csv", "--resamples=2", "--methods=ridge"]
    shown = json.loads(run("score", ward / "x.csv", *line, "--fewest-people=1", "--json").stdout)
    assert shown["items"][-1]["sensitivity"] == pytest.approx(1 - 2 / shown["cases"])
