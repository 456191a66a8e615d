"""The form's words, and its look in a browser: on a phone, on paper, and beside other forms."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup

import plainscore as ps
from plainscore.coding.item import MEASUREMENT, ORDERED, Answer, Item
from plainscore.scores.card.line import Line
from plainscore.scores.short.score import PlainTotal

STORED = Path(__file__).parent / "stored"

OFTEN = ["never", "rarely", "often", "always"]
HEAT = ["under 35", "35 to under 36", "36 to under 38", "38 or more"]
CARD = ps.Scorecard(
    "Fever score",
    "died is 1",
    ps.Codebook(
        (
            Item("t", MEASUREMENT, "Temperature", tuple(map(Answer, HEAT)), unit="°C"),
            Item("calm", ORDERED, "Do you feel calm?", tuple(map(Answer, OFTEN)), mirror=3),
        )
    ),
    (
        Line("t", dict(zip(HEAT, [4, 0, 0, 2], strict=True))),
        Line("calm", {"always": 0, "often": 0, "rarely": 2, "never": 4}, blank=2),
    ),
    intercept=-3,
    slope=0.5,
    most_blanks=1,
)
# Each word of the form that begins on one line and ends on another.
BROKEN_WORDS = """() => {
  const broken = [], texts = document.createTreeWalker(document.forms[0], NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    if (text.parentElement.closest(".unstyled, .repeats .answer, table + table thead")) continue;
    for (const word of text.data.matchAll(/[\\p{L}\\d]+/gu)) {
      const range = new Range();
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      const lines = new Set([...range.getClientRects()].map((part) => part.top));
      if (lines.size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


def complete(dataset):
    sample = dataset.to_sample()
    return sample.take(~sample.is_missing.any(axis=1))


def stages():
    model = ps.RoughClassifier(order=[1, 2, 3, 4], falling=["albumin", "platelets"])
    return model.fit(ps.datasets.liver_stage().to_sample()).rules_


MODELS = {
    "measurements": lambda: ps.ShortScore().fit(ps.datasets.pima().to_sample()).card(),
    "eight ratings": lambda: ps.ShortScore(8).fit(ps.datasets.cesd().to_sample()).card(),
    "a whole scale": lambda: PlainTotal().fit(ps.datasets.cesd().to_sample()).card(),
    "the paper's": lambda: ps.PointScore().fit(complete(ps.datasets.alcohol_dependence())).card(),
    "refined": lambda: ps.PointScore("mle", "refined").fit(complete(ps.datasets.pima())).card(),
    "rules": lambda: ps.RoughClassifier().fit(ps.datasets.pima().to_sample()).rules_,
    "rules in order": stages,
    "published": lambda: ps.load(STORED / "published-1.csv"),
    "format 1": lambda: ps.load(STORED / "score-1.json"),
    "rules of format 1": lambda: ps.load(STORED / "rules-1.json"),
}


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param]()


def test_it_fits_a_phone_and_one_page_and_breaks_no_word(model, browser, tmp_path):
    ps.write_calculator(model, tmp_path / "form.html")
    page = browser.new_page()
    page.goto((tmp_path / "form.html").as_uri())
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1
    for width in (360, 720, 1280):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate("document.forms[0].scrollWidth - document.forms[0].clientWidth") == 0
        assert page.evaluate(BROKEN_WORDS) == []
    page.close()


def test_the_terminal_gets_the_same_form_in_80_columns(model):
    text, page = repr(model), BeautifulSoup(model._repr_html_(), "html.parser")
    assert max(map(len, text.splitlines())) <= 80
    flowing = " ".join(text.split())
    for asked_by_the_rules in page.select("tr.on-screen"):
        assert asked_by_the_rules.select_one(".words").text.rstrip("?.:") in flowing
        asked_by_the_rules.decompose()
    for part in page.select(".outcome, .words, .answer, .how, .risks tbody tr"):
        assert " ".join(part.get_text(" ").replace("−", "-").split()) in flowing


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_accessible(scheme, rules, browser, tmp_path):
    page = browser.new_page(color_scheme=scheme)
    for model in (CARD, rules.rules_):
        ps.write_calculator(model, tmp_path / "form.html")
        page.goto((tmp_path / "form.html").as_uri())
        for row in page.locator(".boxes").all():
            row.locator("label").last.click()
        findings = Axe().run(page).response["violations"]
        assert [one for one in findings if one["impact"] in ("serious", "critical")] == []
    page.close()


def test_forms_on_one_page_add_up_apart_even_one_that_comes_later(browser):
    page = browser.new_page()
    page.set_content(2 * CARD._repr_html_())
    # Markup that is put in like this runs no script of its own.
    page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", CARD._repr_html_())
    ticks = [("under 35", "never"), ("38 or more", "no answer"), ("38 or more", "often")]
    for form, answers in zip(page.locator("form").all(), ticks, strict=True):
        for answer in answers:
            form.locator(".answer", has_text=answer).click()
    assert page.locator("tfoot .box").all_inner_texts() == ["8", "4", "2"]
    assert page.locator(".chosen .risk").all_inner_texts() == ["73%", "27%", "12%"]
    page.close()


def test_answers_keep_their_order_and_neighbours_share_a_box():
    page = BeautifulSoup(CARD._repr_html_(), "html.parser")
    # This is what is left in a notebook that removes the style.
    assert [" ".join(box.get_text().split()) for box in page.select("label")] == [
        *("under 35 (+4 points)", "35 to under 38 (0 points)", "38 or more (+2 points)"),
        *("never (+4 points)", "rarely (+2 points)", "often / always (0 points)"),
        "no answer (+2 points)",
    ]
    assert "A question without that box must be answered." in page.select_one(".how").text
    assert [row.text for row in page.select(".risks tbody th")] == ["0", "2", "4", "6", "8"]
    assert [cell.text for cell in page.select(".risks thead th")] == ["Total", "Risk"]
    assert page.select_one(".outcome").text == "Risk of death" and not page.select("button")


def test_the_user_gives_the_words_and_they_stay_text(score, rules):
    words = {"title": "<b>FALLS", "outcome": "a fall of $1 or $2", "population": "<i>adults"}
    for model in (score.card(**words), rules.rules_.worded(**words)):
        page = BeautifulSoup(model._repr_html_(), "html.parser")
        heading = ["<b>FALLS", "Risk of a fall of $1 or $2", "For <i>adults."]
        assert list(page.select_one(".head").stripped_strings) == heading
        assert repr(model).splitlines()[:3] == heading
        assert "mathjax_ignore" in page.div["class"]
        assert "400 people, 36% of them" in page.select_one(".foot").text


def test_the_outcomes_question_heads_the_form(raw):
    table = ps.datasets.Dataset(raw, None, "", {"ill": "Relapse within a year"}).to_frame()
    sample = ps.code_answers(table, outcome="ill", items="q1:q3")
    assert ps.BestSumScore().fit(sample).card().heading == "Risk of relapse within a year"


def test_rules_with_the_same_conditions_share_a_row(rules):
    once = rules.rules_
    twice = replace(once, rules=(*once.rules, once[0]))
    doubled = replace(once, rules=(replace(once[0], votes=2 * once[0].votes), *once.rules[1:]))
    assert twice.form().layout.ballot == doubled.form().layout.ballot


def test_a_long_set_shows_its_first_sentences_and_its_form_has_every_rule():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 3, (300, 8))).add_prefix("q")
    rules = ps.RoughClassifier("reducts").fit(X, rng.integers(0, 2, 300)).rules_
    assert len(rules) > 100 and rules._repr_html_().count("<li") == 50
    assert rules.form().to_html().count('class="rule"') == len({rule.conditions for rule in rules})
