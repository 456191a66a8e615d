"""The form of rules as a clinician reads it: bands, counts, the result and missing answers."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import plainscore as ps
from plainscore.coding.item import CATEGORY, MEASUREMENT, Answer, Item
from plainscore.rough.conditions import Between, Equals, OneOf
from plainscore.rough.rule import Rule
from plainscore.rough.rules import RuleSet
from plainscore.rough.voting import Odds
from plainscore.wording import percent

AGE = Item("age", MEASUREMENT, lowest=0, highest=110)
JOB = Item("job", CATEGORY, answers=tuple(map(Answer, ["cook", "miner", "nurse", "pilot"])))


def rule(conditions, counts, votes, decision="low"):
    return Rule(conditions, "weight", decision, counts, counts[1], 0.5, votes=votes, decisive=False)


RULES = RuleSet(
    ps.Codebook((AGE, JOB)),
    ("normal", "low"),
    (300, 100),
    (
        rule((Between("age", 55),), (120, 80), 3),
        rule((Between("age", 60),), (50, 60), 2),
        rule((Between("age", 85),), (1, 2), 4),
        rule((Between("age", high=20),), (38, 2), 1, "normal"),
        rule((OneOf("job", ("cook", "nurse")),), (70, 40), 1),
        rule((Between("age", 70), Equals("job", "miner")), (5, 15), 2),
    ),
    case=1,
    odds=(Odds(), Odds(-2, 0.3)),
    order=(0, 1),
    most_blanks=1,
)


def text_of(rules):
    return " ".join(re.sub(r" \.{2,}", "", repr(rules.form())).split())


def test_rules_on_one_item_become_bands_with_their_own_votes_and_counts():
    rules = replace(RULES, rules=(*RULES[:2], replace(RULES[2], counts=(4, 5)), *RULES[3:]))
    assert (
        "age: tick one "
        "[ ] under 20 (2 of 40 had the outcome) -1 "
        "[ ] 20 to under 55 0 "
        "[ ] 55 to under 60 (20 of 90 had the outcome) +3 "
        "[ ] 60 to under 85 (55 of 101 had the outcome) +5 "
        "[ ] 85 or more (5 of 9 had the outcome) +9 "
        "Other rules that raise the risk "
        "[ ] job: cook / nurse (40 of 110 had the outcome) +1 "
    ) in text_of(rules)
    assert "true for" not in text_of(RULES) + RULES.form().to_html()


def test_no_band_has_a_count_if_the_others_would_give_a_small_one():
    assert "[ ] 55 to under 60 +3 [ ] 60 to under 85 +5 [ ] 85 or more +9" in text_of(RULES)
    assert "cook / nurse (40 of 110 had the outcome)" in text_of(RULES)


def test_rows_without_bands_are_numbered_in_turn():
    rules = replace(RULES, rules=tuple(RULES[at] for at in (3, 4, 4, 5)))
    assert re.findall(r"\[ \] (\d)\.", text_of(rules)) == ["1", "2", "3"]


@pytest.mark.parametrize("order", [None, ["0", "1", "2"]])
@pytest.mark.parametrize("reverse", [None, "x"])
def test_each_answer_has_one_band_with_the_votes_and_the_people_of_the_sample(order, reverse):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.integers(0, 81, 900) / 2})
    signal = table["x"] * (-1 if reverse else 1) + rng.normal(0, 9, 900)
    table["stage"] = pd.qcut(signal, 3, labels=False)
    sample = ps.code_answers(table, "rules", outcome="stage", items="x", reverse=reverse)
    rules = ps.RoughClassifier(order=order).fit(sample).rules_
    ballot, votes = rules.form().layout.ballot, rules.poll(sample.coded_for(rules.codebook)).votes
    (group,) = ballot.groups
    fits = [row.clauses[0].band.holds(table["x"].to_numpy()) for row in group.rows]
    assert (sum(fits) == 1).all() and all(tally.letter for tally in ballot.tallies)
    assert any(row.evidence for row in group.rows)
    for row, people in zip(group.rows, fits, strict=True):
        printed = {vote.place: vote.count for vote in row.votes}
        assert (votes[people] == [printed.get(place, 0) for place in range(3)]).all()
        if row.evidence:
            stages, named = table["stage"][people], int(re.search(r"stage (\d)", row.evidence)[1])
            count = (stages >= named if "or higher" in row.evidence else stages == named).sum()
            assert row.evidence.startswith(f"{count} of {len(stages)} were")


def test_a_class_is_named_only_where_costs_were_stated_and_then_with_its_outcome():
    assert "result is" not in text_of(RULES)
    for costs in ({"weights": (1.0, 3.0)}, {"defer_cost": 0.2}):
        assert "the result is “weight: low”." in text_of(replace(RULES, **costs))


def test_the_form_says_which_way_a_missing_answer_may_mislead():
    assert "the true total and risk may be higher or lower." in text_of(RULES)
    assert "the true total and risk may be higher." in text_of(
        replace(RULES, rules=RULES.rules[:3])
    )


def test_the_calculator_gives_the_risks_that_missing_answers_allow(browser, tmp_path):
    ps.write_calculator(RULES, tmp_path / "form.html")
    page = browser.new_page()
    jobs = [answer.value for answer in JOB.answers]
    for age, job in [(None, "miner"), (None, "cook"), (75, None), (10, None)]:
        page.goto((tmp_path / "form.html").as_uri())
        if job:
            page.locator(".answer", has_text=job).click()
        else:
            page.fill(".number", str(age))
        people = [(age, job), *product([age] if age else range(111), [job] if job else jobs)]
        results = pd.concat([RULES.apply({"age": a, "job": j}) for a, j in people])
        own, (totals, risks) = results.iloc[0], results.iloc[1:][["total", "risk"]].to_numpy().T
        assert page.inner_text("output").replace("−", "-") == (
            f"Total {own['total']:g}. Risk {own['risk']:.0%}. With every question answered, the "
            f"total would be {min(totals):g} to {max(totals):g}, and the risk {min(risks):.0%} to "
            f"{max(risks):.0%}. Missing: 1 of 2."
        )
    page.close()


@pytest.fixture(scope="module")
def liver():
    sample = ps.datasets.liver_stage().to_sample()
    return sample, ps.RoughClassifier(order=[1, 2, 3, 4]).fit(sample).rules_


def test_ordered_rules_print_the_chances_of_each_step_and_no_result(liver):
    sample, rules = liver
    assert "Chance of stage 3 or higher: Total B Approximate chance" in text_of(rules)
    assert not re.search(r"result is|needs \d|% with", text_of(rules))
    votes = rules.poll(sample.coded_for(rules.codebook)).votes
    chances, printed = rules.voting.chances(votes), np.zeros((len(votes), 2))
    for tally, step in reversed(rules.form().layout.ballot.steps):
        rows = step.table.rows
        fits = np.array([row.totals.holds(votes[:, tally.place]) for row in rows])
        assert all(row.least == row.most for row in rows) and (fits.sum(axis=0) == 1).all()
        printed = np.maximum(printed, fits.T @ [(row.least, row.most) for row in rows])
        own = chances[:, tally.place :].sum(axis=1)
        assert np.abs(printed[:, 0] - own).max() <= 0.05  # They are rounded to the nearest tenth.
    assert "The result is the last class" in text_of(replace(rules, weights=(1.0, 1.0, 2.0, 3.0)))


def test_the_calculator_gives_the_chance_of_each_step(liver, browser, tmp_path):
    sample, rules = liver
    ps.write_calculator(rules, tmp_path / "form.html")
    page = browser.new_page()
    page.goto((tmp_path / "form.html").as_uri())
    coded = sample.coded_for(rules.codebook)
    chances = rules.voting.chances(rules.poll(coded).votes)
    for person in np.flatnonzero(~sample.is_missing.any(axis=1))[:4]:
        for place, item in enumerate(rules.codebook):
            inputs, code = page.locator(f"[name=item-{place}]"), coded.codes[item.name][person]
            if item.is_free:
                inputs.fill(f"{item.mirrored(code):g}")
            else:
                inputs.nth(item.codes.index(code)).click()
        assert page.inner_text("output") == (
            f"Chance of stage 2 or higher: {percent(chances[person, 1:].sum())}. "
            f"Chance of stage 3 or higher: {chances[person, 2:].sum():.0%}. "
            f"Chance of stage 4: {chances[person, 3]:.0%}."
        )
        assert page.locator(".chances .chosen").count() == 3
    page.close()


def test_the_form_of_ordered_rules_fits_one_page(liver, browser, tmp_path):
    ps.write_calculator(liver[1], tmp_path / "form.html")
    page = browser.new_page()
    page.goto((tmp_path / "form.html").as_uri())
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
    page.close()


def test_ordered_rules_have_one_heading_and_count_one_stage(liver):
    text = text_of(liver[1])
    assert text.count("Other rules") == 1 and "Other rules for" not in text
    assert set(re.findall(r"\d were (.*?)\)", text)) == {"stage 4"}


def test_a_class_that_is_never_predicted_is_noted_only_on_a_form_that_names_classes(liver):
    rules, note = liver[1], "No total is low enough to predict stage 1."
    assert note in rules.notes and note not in text_of(rules) + rules.form().to_html()
    assert note in text_of(replace(rules, weights=(1.0, 1.0, 2.0, 3.0)))


def test_a_combination_follows_the_lines_that_it_adds_to():
    rules = replace(RULES, rules=(RULES[5], RULES[4]))
    assert re.search(r"1\. job: cook.* 2\. In addition, if age: 70 or more and", text_of(rules))
    assert "In addition, if" in rules.form().to_html()
    assert "In addition" not in text_of(replace(RULES, rules=(RULES[5],)))


def test_only_a_question_too_long_for_its_line_is_printed_apart():
    assert "____ job" not in text_of(RULES) and "cook | miner" not in text_of(RULES)
    question = "Which of these kinds of paid work have you done for the most years of your life?"
    rules = replace(RULES, codebook=ps.Codebook((AGE, replace(JOB, question=question))))
    assert f"{question} [job]: cook | miner" in text_of(rules)


def test_there_is_one_place_to_answer_on_a_screen_and_one_on_paper(browser, tmp_path):
    ps.write_calculator(RULES, tmp_path / "form.html")
    page = browser.new_page()
    page.goto((tmp_path / "form.html").as_uri())
    for media, is_paper in [("screen", False), ("print", True)]:
        page.emulate_media(media=media)
        border = page.locator(".tick").first.evaluate("box => getComputedStyle(box).borderColor")
        assert (border != "rgba(0, 0, 0, 0)") == is_paper
        assert ("tick one" in page.inner_text("form")) == is_paper
        assert page.locator(".number").is_visible() != is_paper
    page.close()
