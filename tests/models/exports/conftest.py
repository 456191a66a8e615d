"""Models of every kind, seeded patients for each, and the comparison with ``apply``."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import plainscore as ps
from plainscore.coding.bands import Band
from plainscore.coding.item import CATEGORY, MEASUREMENT, ORDERED, OTHER, Answer, Item, Unlisted
from plainscore.files.cells import spelled
from plainscore.model.about import About
from plainscore.model.risks import RiskRow, RiskTable
from plainscore.rough.conditions import Between, Equals, OneOf
from plainscore.rough.rule import Rule
from plainscore.rough.rules import RuleSet
from plainscore.rough.voting import Odds
from plainscore.scores.card.line import Line

STORED = Path(__file__).parents[1] / "stored"
# Each would end a text, start a formula or insert a field in one of the programs.
AWKWARD = [
    '=1+1 "so"',
    "it's | [age] {age}",
    "<b>Größe</b> \\ /* x.",
    "1-3",
    "a*",
    "long " * 55 + "end",
]


def answers(*values):
    return tuple(Answer(*one) if isinstance(one, tuple) else Answer(one) for one in values)


ITEMS = (
    Item("Q 1", ORDERED, "Sad?", answers((0, "Never"), 1, 2, (3, "Always")), (9, "Refused")),
    Item("q_1", ORDERED, answers=answers(1, 2, 3, 4, 5), mirror=6),
    Item("by", ORDERED, "=Fell, or 'slipped'.", answers("no", "yes")),
    Item("=job", CATEGORY, AWKWARD[1], answers(*AWKWARD)),
    Item("site", CATEGORY, answers=answers("north", "south", OTHER), missing=("unknown",)),
    Item(
        "Größe", MEASUREMENT, "Size", answers("<=20", "20-50", "over 51"), (-9,), None, 0, 200, "mm"
    ),
    Item("score_total", MEASUREMENT, missing=(-9,), mirror=120.5, lowest=10, highest=110.5),
    Item("2nd", MEASUREMENT, lowest=-5, doubtful=(999,)),
    Item("box", ORDERED, answers=answers(("", "no"), ("x", "yes"))),
    Item("half", ORDERED, answers=answers(-1, -0.5, 0, 0.5)),
    Item("guessed", ORDERED, answers=answers(1, 2, 4), unlisted=Unlisted(0, 6, True)),
    Item("grade", CATEGORY, answers=answers("a", "A", "b")),
)


def generated_card(seed):
    """Half of the items, with uneven and negative points. Two seeds in a row cover them all."""
    rng = np.random.default_rng(seed)
    items = tuple(
        ITEMS[at] for at in np.random.default_rng(seed // 2).permutation(12)[seed % 2 :: 2]
    )
    lines = []
    for item in items:
        points = {spelled(one.value): int(rng.integers(-30, 40)) / 10 for one in item.answers}
        step = int(rng.integers(1, 9)) / -100 if item.is_free else None
        blank = int(rng.integers(-2, 3)) / 2 if rng.random() < 0.8 else None
        lines.append(Line(item.name, points, step, blank))
    pooled = RiskTable(
        (RiskRow("under -1", 12, -2.5), RiskRow("-1 to 3", 50), RiskRow("over 3", 11, 4.2))
    )
    stated = ((Band(high=-1), 0.0), (Band(-1, 1, True, True), 0.25), (Band(3, with_high=True), 0.9))
    risks = [
        {"intercept": -0.7, "slope": 0.4, "risks": pooled},
        {"stated_risks": stated},
        {"intercept": 0.3, "slope": -2.0},
        {},
    ][seed % 4]
    return ps.Scorecard(
        AWKWARD[0],
        "ill is yes",
        ps.Codebook(items),
        tuple(lines),
        most_blanks=[1, None, 2][seed % 3],
        about=About(population=AWKWARD[2]),
        **risks,
    )


def pooled_yes_no_card():
    """Each item has a level that takes other words, and one that a plain yes must not miss."""
    items = (
        Item("aspirin", CATEGORY, answers=answers(("0_no", "0_no / (other)"), "1_yes")),
        Item("smokes", CATEGORY, answers=answers("No", "Yes, daily", OTHER)),
    )
    lines = (
        Line("aspirin", {"0_no": 0, "1_yes": 1}),
        Line("smokes", {"No": 0, "Yes, daily": 2, OTHER: 4}),
    )
    return ps.Scorecard(
        "Pooled", "ill is yes", ps.Codebook(items), lines, intercept=-0.7, slope=0.4
    )


def typed_rules(learnt):
    premises = [
        (Between("Q 1", 2), Between("q_1", high=3)),
        (OneOf("=job", tuple(AWKWARD[:2])), Equals("by", 1)),
        (Between("score_total", 40, 70.5), Equals("site", OTHER)),
        (Between("guessed", 3), Between("Größe", 1)),
        (Equals("guessed", 1), Equals("box", 0)),
        *([()] if learnt else []),
    ]
    rules = tuple(
        Rule(
            premise,
            "ill",
            ["yes", "no"][at % 2],
            (9 - at, 2 + at),
            5,
            0.1,
            votes=learnt * (at + 1),
            decisive=not learnt,
        )
        for at, premise in enumerate(premises)
    )
    asked = {one.attribute for premise in premises for one in premise}
    codebook = ps.Codebook(tuple(item for item in ITEMS if item.name in asked))
    model = RuleSet(codebook, ("yes", "no"), (40, 60), rules, 0)
    if not learnt:
        return model
    voting = {"odds": (Odds(-0.4, 0.3), Odds()), "order": (1, 0), "weights": (2, 1)}
    return replace(model, **voting, defer_cost=0.3, most_blanks=1, required=("by",))


@pytest.fixture(scope="session")
def models(raw, sample, rules):
    """The models that every program can take."""
    plain = raw[["q1", "q4", "age"]], raw["ill"]
    return {
        **{f"generated {seed}": generated_card(seed) for seed in range(4)},
        **{
            name: ps.load(STORED / name)
            for name in ("published-1.csv", "ordered-2.json", "short-form-2.json")
        },
        "pooled yes and no": pooled_yes_no_card(),
        "short score": ps.ShortScore(4).fit(sample).card(),
        "plain numbers": ps.PointScore("mle", 3).fit(*plain).card(),
        "rules": rules.rules_,
        "certain rules": ps.RoughClassifier("lem2", max_rules=5).fit(sample).rules_,
        "learnt votes": typed_rules(learnt=True),
        "counted votes": typed_rules(learnt=False),
    }


def entries(model, item, entry):
    """An item's usual entries, and the odd ones that this kind of ``entry`` can hold."""
    codes = [code for code in item.missing if not isinstance(code, str)]
    if item.kind == MEASUREMENT:
        bands = [*item.bands]
        if isinstance(model, RuleSet) and item.is_free:
            cuts = [one for rule in model for one in rule.conditions if one.attribute == item.name]
            bands = [Band(*sorted(item.mirrored(np.array([one.low, one.high])))) for one in cuts]
        ends = [item.lowest, item.highest, *(end for one in bands for end in (one.low, one.high))]
        near = [float(end + by) for end in ends if np.isfinite(end) for by in (-0.5, 0, 0.5)]
        valid = [one for one in [*near, 12.25, 33.0, 64.0] if item.lowest <= one <= item.highest]
        odd = [*near, *codes, 999.0, 4000.0]
        return valid, odd + (
            ["high", "NA", *(one.text for one in item.answers)] if entry == "typed" else []
        )
    usual = [one.value for one in item.answers]
    if entry == "ticked":
        return usual, [None]
    numbers, words = (
        [*codes, 0, 2.5, 3, 5, 6, 77],
        ["NA", "elsewhere", "77", *map(str, item.missing)],
    )
    words += [
        text
        for one in item.answers
        if one.value != ""
        for text in (one.text, f" {one.text.title()}")
    ]
    if item.code_of_others is not None:
        words += ["yes", "Yes", "ja", "oui", "no", "nein"]
    if entry == "typed":
        return usual, numbers + words
    return usual, numbers if all(one.is_number for one in item.answers) else words


@pytest.fixture(scope="session")
def patients():
    """Makes people who answer all, some or none of a model's questions, at times impossibly."""

    def make(model, entry, rows):
        rng, columns = np.random.default_rng(0), {}
        missing = np.r_[0, 1, np.resize([0, 0.15, 0, 0.4], rows - 2)]
        odd = np.r_[0, 0, np.resize([0, 0, 0.3, 0, 0.15], rows - 2)]
        for item in model.codebook:
            usual, others = entries(model, item, entry)
            pools = [
                [None]
                if rng.random() < missing[row]
                else others
                if rng.random() < odd[row]
                else usual
                for row in range(rows)
            ]
            columns[item.name] = [pool[rng.integers(len(pool))] for pool in pools]
        return pd.DataFrame(columns, dtype=object)

    return make


@pytest.fixture(scope="session")
def agree():
    """Holds a program's results, which have the names that follow ``score_``, to ``apply``'s."""

    def check(model, people, found, label):
        coded = model.codebook.code(people)
        expected = model.with_warnings(model.apply_coded(coded), coded)
        is_untested = (
            expected.pop("warning") != "" if "warning" in expected else [False] * len(people)
        )
        found = pd.DataFrame(found).replace({"": None})
        numbers = [name for name in expected if name not in ("predicted", "region", "problem")]
        if expected.get("risk", pd.Series([0])).isna().all():
            numbers.remove("risk")  # The score states none.
        own = [name for name in found if name not in ("predicted", "region", "problem", "warning")]
        assert len(own) == len(numbers), label
        pair = found[own].to_numpy(float), expected[numbers].to_numpy(float)
        differs = ~np.isclose(*pair, rtol=0, atol=1e-8, equal_nan=True).all(axis=1)
        assert not differs.any(), "\n".join(
            [label, *(one[differs].head().to_string() for one in (people, found, expected))]
        )
        has_problem = [not pd.isna(one) and one != 0 for one in found["problem"]]
        assert has_problem == (expected["problem"] != "").tolist(), label
        warnings = found.get("warning", [0] * len(people))
        is_warned = [not pd.isna(one) and one != 0 for one in warnings]
        assert is_warned == list(is_untested), label
        for name in {"predicted", "region"} & set(found):
            words = {"region": ["reject", "defer", "accept"], "predicted": model.classes}[name]
            if isinstance(model, RuleSet) and name == "predicted":
                words = model.classes[1 - model.case], model.classes[model.case]
            for one, right in zip(found[name], expected[name], strict=True):
                assert pd.isna(one) == pd.isna(right), label
                if not pd.isna(one):
                    said = one if isinstance(one, str) else spelled(words[int(one)])
                    assert said.endswith(spelled(right)), label
        return expected

    return check


@pytest.fixture(scope="session")
def engine():
    """Finds another project's program or folder. In CI, its absence is a failure."""

    def find(name, advice):
        found = shutil.which(name) or os.environ.get(name)
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)
        return found

    return find
