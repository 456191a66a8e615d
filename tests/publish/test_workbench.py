import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import plainscore as ps
from plainscore.cli import main
from plainscore.models.exports import TARGETS


@pytest.fixture
def bench():
    return ps.workbench(ps.datasets.pima().to_sample())


def save(bench, kind):
    bench.saving.kind.value = kind
    bench.saving.button.click()
    return bench.saving.report.value


def awkward_table():
    """Simulated, with words, a reversed item, a code for no answer and names that need quotes."""
    rng = np.random.default_rng(0)
    risk = rng.normal(size=400)
    words = np.array(["never", "sometimes", "often"])
    return pd.DataFrame(
        {
            "<b>Age, y=x": (50 + 8 * risk + rng.normal(0, 8, 400)).round(),
            "calm": words[np.digitize(-risk + rng.normal(size=400), [-0.5, 0.5])],
            "pain": np.where(
                rng.random(400) < 0.05, 99, np.digitize(risk + rng.normal(size=400), [-1, 0, 1])
            ),
            "unused": rng.integers(2, size=400),
            "state": np.where(risk + rng.normal(size=400) > 0.5, "ill", "well"),
            "w": rng.uniform(1, 3, 400).round(2),
        }
    )


def awkward_sample(folder, **design):
    awkward_table().to_csv(folder / "data.csv", index=False)
    coding = {"outcome": "state", "positive": "ill", "order": "never,sometimes,often"}
    table = ps.read_table(folder / "data.csv", missing=[99])
    return ps.code_answers(table, items=list(table)[:3], reverse="calm", **coding, **design)


def dataset_sample(folder, dataset, **horizon):
    dataset.to_frame().to_csv(folder / "data.csv", index=False)
    return dataset.to_sample(**horizon)


@pytest.mark.parametrize(
    "make",
    [
        awkward_sample,
        lambda folder: awkward_sample(folder, complete_rows=False, weights="w"),
        lambda folder: dataset_sample(folder, ps.datasets.pima()),
        lambda folder: dataset_sample(folder, ps.datasets.breast_cancer_cohort("gbsg"), horizon=3),
    ],
)
@pytest.mark.parametrize("types_points", [False, True])
def test_the_python_and_the_command_repeat_the_state(make, types_points, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample = make(tmp_path)
    bench, first = ps.workbench(sample, random_state=3), sample.names[0]
    bench.constraints.max_items.value, bench.constraints.another.value = 3, first
    row = bench.constraints.rows[first]
    row.use.value, row.sign.value = "include", 1
    row.cuts.value = str(sample.answers[first].median())
    if types_points:
        list(bench.points.boxes.values())[1].value += 2
    bench.words.boxes["outcome"].value, bench.words.boxes["title"].value = "a fall", "My 'card'"
    shown = bench.edited
    assert not bench.error.value and shown.is_apparent == types_points and first in shown.edits.cuts
    assert "<b>Age" not in bench.code.value + bench.form.value

    names = {"ps": ps, "sample": sample}
    exec(bench.python, names)
    pd.testing.assert_frame_equal(names["edited"].to_frame(), shown.to_frame())

    save(bench, "codebook")
    words = [*shlex.split(bench.command)[1:], "--json", "--save", "m.json", "--html", "r.html"]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    pd.testing.assert_frame_equal(
        pd.DataFrame(json.loads(result.stdout)["edited"]), shown.to_frame()
    )
    assert repr(shown.card()) == repr(names["edited"].card())
    # The command also prints cut-offs, and so may withhold other counts of people.
    saved, card = ps.load("m.json"), shown.card()
    assert saved.by_total().drop(columns="people").equals(card.by_total().drop(columns="people"))
    assert repr(replace(saved, risks=card.risks)) == repr(card)
    pd.testing.assert_frame_equal(ps.load("m.json").apply(sample), shown.card().apply(sample))


def test_undo_and_redo_restore_the_controls_and_the_form(bench):
    row, first = bench.constraints.rows["glucose"], bench.form.value
    row.use.value = "exclude"
    second = bench.form.value
    bench.undo.click()
    assert (row.use.value, bench.form.value, bench.undo.disabled) == ("free", first, True)
    bench.redo.click()
    assert (row.use.value, bench.form.value) == ("exclude", second) and first != second


def test_a_refused_edit_keeps_the_card_and_resets_its_control(bench):
    row, before = bench.constraints.rows["glucose"], bench.edited
    row.cuts.value = "7,8"
    assert "point for decimals" in bench.error.value
    assert bench.edited is before and row.cuts.value == ""


def test_a_new_constraint_removes_typed_points_and_undo_brings_them_back(bench):
    list(bench.points.boxes.values())[1].value += 1
    bench.constraints.max_items.value = 2
    assert not bench.edited.is_apparent
    bench.undo.click()
    assert bench.edited.is_apparent


def test_many_tries_get_a_warning(bench):
    for count in (1, 2, 3, 4):
        bench.constraints.max_items.value = count
    assert "You have tried" not in bench.details.value
    bench.constraints.max_total.value = 8
    assert "You have tried 6 sets" in bench.details.value


def test_every_kind_of_file_is_saved_and_a_user_s_file_is_kept(bench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for kind in ["model", "calculator", "codebook", *TARGETS]:
        assert "Not saved" not in save(bench, kind)
    assert len([path for path in tmp_path.iterdir() if path.name[0] != "."]) == 3 + len(TARGETS)
    assert "Saved as" in save(bench, "model")
    first = (tmp_path / "diabetes.json").read_text()
    another = ps.workbench(ps.datasets.pima().to_sample(), max_items=1)
    assert "Not saved" in save(another, "model")
    assert (tmp_path / "diabetes.json").read_text() == first


def test_lost_rows_and_a_small_sample_are_said_beside_the_auc():
    sample = ps.code_answers(
        ps.datasets.pima().to_frame(), outcome="diabetes", items="pregnancies:age", as_is="skinfold"
    )
    details = ps.workbench(sample).details.value
    assert "100 of 300 rows were left out" in details and "The sample is small" in details


def test_a_band_that_earns_the_same_as_its_neighbour_can_still_be_typed_over(bench):
    bench.constraints.max_total.value = 6
    bench.constraints.rows["glucose"].cuts.value = "100; 102; 104; 140"
    assert "earn the same points" in bench.details.value
    assert ("glucose", "100 to under 102") in bench.points.boxes


def test_a_part_of_a_sample_has_no_command():
    part = ps.datasets.pima().to_sample().take(slice(200))
    assert ps.workbench(part).command == ""


def test_the_second_view_has_the_study_s_figures(bench):
    bench.views.selected_index = 1
    view = bench.paper.children[1]
    view.controls["penalty"].label = "10% of the largest"
    settings = {"methods": ["lasso"], "resamples": 100, "penalty": "10%"}
    study = ps.cost_of_simplicity(ps.datasets.pima().to_sample(), **settings)
    assert f"{study.to_frame().loc[1, 'corrected']:.3f} after correction" in view.caption
