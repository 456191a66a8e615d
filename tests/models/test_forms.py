"""Every kind of form, filled in from its HTML: with a pen, and in a browser."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

import plainscore as ps
from plainscore.reports.report import Run
from plainscore.reports.score import ScoreReport

TESTS = Path(__file__).parents[1]
KINDS = {
    "short": ps.ShortScore(6),
    "points": ps.PointScore("mle", 3),
    "many points": ps.PointScore("mle", 40),
    "sum": ps.PointScore("ridge", "sum", 0.1),
    "refined": ps.PointScore("mle", "refined"),
    "best sum": ps.BestSumScore(),
    "rules": ps.RoughClassifier(),
    "certain rules": ps.RoughClassifier("lem2", max_rules=9),
    "weighed certain rules": ps.RoughClassifier("lem2", max_rules=9, class_weight="balanced"),
    "rules with costs": ps.RoughClassifier(class_weight={"yes": 2}, defer_cost=0.3),
    "graded rules": ps.RoughClassifier(class_weight="balanced"),
    "graded rules in order, with costs": ps.RoughClassifier(
        order=["low", "mid", "high"], class_weight={"high": 1.2}
    ),
}
PEOPLE = st.fixed_dictionaries(
    dict.fromkeys(["q1", "q2", "q3", "q4"], st.integers(1, 5))
    | {"sleep": st.sampled_from(["never", "sometimes", "often"])}
    | {"age": st.integers(15, 95) | st.integers(150, 950).map(lambda tenths: tenths / 10)}
)


@pytest.fixture(
    scope="module",
    params=[*((k, "q4") for k in list(KINDS)[:8]), *((k, "q4:age") for k in KINDS), None],
    ids=str,
)
def form(request, raw, tmp_path_factory):
    """A model, and the page of its form."""
    if request.param is None:
        model = ps.load(TESTS / "models" / "stored" / "published-1.csv")
    else:
        kind, reverse = request.param
        coding = {"items": "q1:age", "order": "never,sometimes,often", "reverse": reverse}
        sample = ps.code_answers(raw, outcome="ill", **coding)
        if "graded" in kind:
            grade = (sample.outcome + (raw["q1"] > 3)).map({0: "low", 1: "mid", 2: "high"})
            sample = ps.code_answers(raw.assign(grade=grade), "rules", outcome="grade", **coding)
        model = KINDS[kind].fit(sample)
        model = model.rules_ if "rules" in kind else model.card()
        if "rules" in kind and reverse == "q4:age":
            model = replace(model, most_blanks=1)  # This sample has no missing answer.
    path = tmp_path_factory.mktemp("form") / "form.html"
    ps.write_calculator(model, path)
    return model, path


def words(tag):
    return " ".join(tag.get_text().replace("−", "-").split())


def fits(text, answer):
    """Whether a box is this answer's, read as a person would."""
    if " / " in text:
        return any(fits(part, answer) for part in text.split(" / "))
    if isinstance(answer, str):
        return text == answer
    for wording, code in [
        (r"under (N)", r"x < \1"),
        (r"over (N)", r"x > \1"),
        (r"(N) or more", r"x >= \1"),
        (r"(N) or less", r"x <= \1"),
        (r"(N) to under (N)", r"\1 <= x < \2"),
        (r"(N) to (N)", r"\1 <= x <= \2"),
        (r"(N) or (N)", r"x in (\1, \2)"),
        (r"over (N) up to (N)", r"\1 < x <= \2"),
        (r"(N)", r"x == \1"),
    ]:
        if found := re.fullmatch(wording.replace("N", r"-?[\d.]+"), text):
            return eval(found.expand(code), {"x": answer})
    return text == "any"


def risk_with_a_pen(page, total):
    rows = page.select(".risks tbody tr")
    (risk,) = [words(row.td) for row in rows if fits(words(row.th), total)]
    if " to " not in risk:
        return risk
    formula = re.search(r"exact log-odds are (.*? total)", words(page.select_one(".foot")))[1]
    exact = 1 / (1 + np.exp(-eval(formula.replace("×", "*"), {"total": total})))
    assert_risk_as_printed(risk, exact)
    return f"{exact:.0%}"


def score_with_a_pen(page, person):
    total = 0
    for row in page.select(".questions tbody tr"):
        answer = person[words(row.select_one(".words"))]
        if boxes := row.select("label"):
            (box,) = [box for box in boxes if fits(words(box.span), answer)]
            total += float(words(box.b))
        else:
            cell = re.sub(r"<input[^>]*>", "x", str(row.select_one(".written")))
            total += eval(
                words(BeautifulSoup(cell, "html.parser")).replace("×", "*"), {"x": answer}
            )
    return total, risk_with_a_pen(page, total)


def rules_with_a_pen(page, person):
    def holds(text):
        name, answers = text.removeprefix("and ").split(": ")
        return person[name] is not None and fits(answers, person[name])

    rules, text = page.select(".rule"), words(page.form)
    missing = sum(person[words(name)] is None for name in page.select(".questions .words"))
    limit = re.search(r"If any answer is missing|With more than (\d+) missing answer", text)
    if missing > int(limit[1] or 0):
        return None
    asked = []
    for rule in rules:
        item, is_band, _ = words(rule.parent.th).partition(": tick one")
        subject = f"{item}: " if is_band else ""
        asked.append([subject + words(one) for one in rule.select(".premise > span")])
    assert len(set(map(frozenset, asked))) == len(asked), "a rule is shown twice"
    unmet = [sum(not holds(one) for one in some) if some else None for some in asked]
    fewest = min(left for left in unmet if left is not None) if "fewest unmet" in text else 0
    ticked = [rule for rule, left in zip(rules, unmet, strict=True) if left == fewest]
    for group in page.select(".votes tbody"):
        item, is_band, _ = words(group.th).partition(": tick one")
        if is_band:
            assert sum(rule.parent is group for rule in ticked) == (person[item] is not None)
    votes = Counter()  # By the letter above a column, or else by the heading of a group.
    for rule in ticked or [rule for rule in rules if "No other rule holds" in words(rule)]:
        heading, *columns = map(words, rule.parent.select("th"))
        for column, cell in zip(columns, rule.select("td.cast"), strict=True):
            votes[heading.removeprefix("Rules for ") if column == "Votes" else column] += int(
                words(cell) or 0
            )
    decision = words(page.select_one(".decision"))
    if page.select(".risks"):
        total = sum(votes.values())
        result = {"total": total}
        wording = r"From a total of (\S+), the result is “ill: (\w+)”. Below.*?“ill: (\w+)"
        if found := re.match(wording, decision):
            result["predicted"] = found[2 if total >= int(found[1]) else 3]
        if ends := re.search(r"reject under (-?\d+), accept from (-?\d+)", decision):
            passed = sum(total >= int(end) for end in ends.groups())
            result["region"] = ["reject", "defer", "accept"][passed]
        return result | {"risk": risk_with_a_pen(page, total)}
    totals, needs = {}, {}
    wording = r"(?:(\w): )?[Vv]otes for (“(\w+)”(?: or higher)?)(?:, plus (\d+))?(?:, times (\S+))?"
    for line in map(words, page.select(".totals > div")):
        letter, side, name, start, weight = re.match(wording, line).groups()
        totals[name] = (votes[letter or side] + int(start or 0)) * float(weight or 1)
        needs[name] = re.search(r"needs (\d+)", line)
    if found := re.search("If no class has enough votes, the result is “grade: (\\w+)", decision):
        reached = [name for name in totals if totals[name] >= int(needs[name][1])]
        return {"predicted": [found[1], *reached][-1]}
    return {"predicted": max(totals, key=totals.get)}


def assert_rules_agree(said, expected):
    assert (said is None) == bool(expected["problem"])
    if said is None:
        return
    assert "total" in said or "predicted" in said
    if "predicted" in said:
        assert said["predicted"] == str(expected["predicted"])
    if "total" in said:
        assert int(said["total"]) == expected["total"]
    assert said.get("region") == expected.get("region")
    if said.get("risk"):
        assert_risk_as_printed(said["risk"], expected["risk"])


def assert_risk_as_printed(printed, risk):
    ends = [float(end.strip("<>%")) / 100 for end in printed.split(" to ")]
    low, high = 0 if printed[0] == "<" else ends[0], 1 if ">" in printed else ends[-1]
    # Half a percent is the form's rounding. The rest allows for its seven digits.
    assert low - 0.00505 <= risk <= high + 0.00505


@settings(max_examples=25)
@given(PEOPLE, st.sampled_from([None, "q4", "age"]))
def test_a_person_with_a_pen_gets_the_models_answer(form, person, blank):
    model, path = form
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    if isinstance(model, ps.Scorecard):
        total, risk = score_with_a_pen(page, person)
        expected = model.apply(person).iloc[0]
        assert total == pytest.approx(expected["total"], abs=1e-4)
        assert_risk_as_printed(risk, expected["risk"])
    else:
        person = person | {blank: None} if blank else person
        assert_rules_agree(rules_with_a_pen(page, person), model.apply(person).iloc[0])


def test_the_calculator_gives_the_models_answer_and_sends_nothing(form, raw, browser, watch):
    model, path = form
    page = browser.new_page(viewport={"width": 375, "height": 700})
    faults = watch(page, path.as_uri())
    page.goto(path.as_uri())
    assert not re.search("Total|Result", page.inner_text("output"))
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    tick = """(answers) => answers.forEach(([box, number], at) => {
        const input = document.getElementsByName(`item-${at}`)[box];
        if (number === null) return input.click();
        input.value = number;
        input.dispatchEvent(new Event("input", {bubbles: true}));
    })"""
    rows = BeautifulSoup(page.content(), "html.parser").select(".questions tbody tr")
    for person in raw.head(8).to_dict("records"):
        answers = []
        for item, row in zip(model.codebook, rows, strict=True):
            texts = map(words, row.select(".answer"))
            boxes = [at for at, text in enumerate(texts) if fits(text, person[item.name])]
            answers.append((boxes[0], None) if boxes else (0, person[item.name]))
        page.evaluate(tick, answers)
        said, expected = page.inner_text("output").replace("−", "-"), model.apply(person).iloc[0]
        if isinstance(model, ps.Scorecard):
            total, risk = re.fullmatch(r"Total (.*)\. Risk (\S*)\.", said).groups()
            assert float(total) == pytest.approx(expected["total"], abs=1e-5)
            assert_risk_as_printed(risk, expected["risk"])
        else:
            parts = r"(Result: “(ill|grade): (?P<predicted>\w+)”|Total (?P<total>\S+))\."
            parts += r"( Risk (?P<risk>\S+)\.)?"
            parts += r"( Region: (?P<region>\w+)\.)?"
            found = re.fullmatch(parts, said).groupdict()
            assert_rules_agree({name: part for name, part in found.items() if part}, expected)
    # On a phone, every vote is in view.
    edges = (
        "[...document.querySelectorAll('[data-votes]')].map(v => v.getBoundingClientRect().right)"
    )
    assert max(page.evaluate(edges), default=0) <= 375
    if page.locator(".number").count():
        page.locator(".number").first.fill("-9")
        assert page.inner_text(".reading").startswith("This is outside the")
        assert re.match("No (total|result): correct", page.inner_text("output"))
    assert faults == []
    page.close()


@pytest.mark.parametrize(
    ("name", "outcome", "tolerance"),
    [("measurements", "diabetes", 0), ("unused_answers", "mdd", 0.01)],
)
def test_a_reports_form_agrees_with_its_model_for_everyone(name, outcome, tolerance, monkeypatch):
    monkeypatch.setattr(ScoreReport, "explorer", lambda _: "")  # Its frames are slow to draw.
    table = pd.read_csv(TESTS / "cases" / "models" / f"{name}.csv")
    sample = ps.code_answers(table, outcome=outcome, items=list(table)[:-1])
    report = ScoreReport(sample, Run("file", []), resamples=5, tolerance=tolerance)
    page = BeautifulSoup(report.to_html(), "html.parser")
    people = pd.concat([table.head(40), table.max().to_frame().T], ignore_index=True)
    if name == "unused_answers":
        people.loc[len(people)] = 3
    risks = report.model.apply(people)["risk"]
    for person, risk in zip(people.to_dict("records"), risks, strict=True):
        assert_risk_as_printed(score_with_a_pen(page, person)[1], risk)
    assert bool(report.card.bands) == (name == "measurements")
    assert np.isfinite(risks).all()


def test_the_calculator_pays_for_blanks_up_to_the_cards_limit(raw, browser, tmp_path):
    X = raw[["q1", "q2", "q3"]]
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    card = ps.ShortScore(3, include=list(X)).fit(X, raw["ill"]).card()
    ps.write_calculator(card, tmp_path / "form.html")
    page = browser.new_page()
    page.goto((tmp_path / "form.html").as_uri())
    rows = page.locator(".questions tbody tr").all()
    for row, text in zip(rows, ["no answer", "1", "5"], strict=True):
        row.locator(".answer", has_text=text).click()
    total = card.apply({"q1": None, "q2": 1, "q3": 5})["total"].item()
    assert page.inner_text("output").startswith(f"Total {total:g}.")
    assert page.inner_text("output").endswith("Missing: 1 of 3.")
    rows[1].locator(".missing").click()
    assert page.inner_text("output").startswith("No total")
    page.close()
