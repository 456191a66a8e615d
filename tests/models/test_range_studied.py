"""The range of a measurement that a form prints, and the calculator's warning outside it."""

import re

import numpy as np
import pandas as pd
import pytest

import plainscore as ps
from plainscore.model.development import _coarse_range


@pytest.fixture(scope="module")
def ages():
    rng = np.random.default_rng(0)
    age = np.r_[26, 78, rng.integers(27, 78, 300)]
    table = pd.DataFrame({"age": age, "ill": 1 * (age + rng.normal(0, 15, 302) > 55)})
    return ps.code_answers(table, outcome="ill", items="age")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.arange(26, 79), (20, 80)),
        (np.arange(20, 81), (15, 90)),
        (np.arange(0, 10), (0, 10)),
        (np.arange(3, 281) / 10, (0.2, 30)),
        (np.arange(-37, -11), (-40, -10)),
    ],
)
def test_the_range_is_rounded_beyond_everyone(values, expected):
    assert _coarse_range(values) == expected


@pytest.mark.parametrize("kind", [ps.ShortScore, ps.PointScore, ps.RoughClassifier])
def test_a_form_gives_the_range_studied_and_keeps_it_in_its_file(kind, ages, tmp_path):
    kind().fit(ages).save(tmp_path / "model.json")
    model = ps.load(tmp_path / "model.json")
    if isinstance(model, ps.Scorecard):
        model = ps.Scorecard.from_boxes(model.boxes())
    for form in (repr(model.form()), model.form().to_html()):
        assert re.search("studied: 20 to 80|Studied: age, 20 to 80", form) and "valid: " not in form


def test_a_small_sample_shows_no_range(ages):
    form = ps.PointScore().fit(ages.take(np.arange(19))).card().form().to_html()
    assert 'class="range"' not in form


def test_the_calculator_warns_outside_the_range_and_still_adds_up(ages, browser, tmp_path):
    ps.write_calculator(ps.RoughClassifier().fit(ages), tmp_path / "form.html")
    page = browser.new_page()
    page.goto((tmp_path / "form.html").as_uri())
    for age, warns, start in [(8, True, "Total"), (80, False, "Total"), (500, True, "No result")]:
        page.fill(".number", str(age))
        assert ("outside the range that was studied" in page.inner_text(".reading")) == warns
        assert page.inner_text("output").startswith(start)
    page.close()
