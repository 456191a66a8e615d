import csv
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import plainscore as ps
from plainscore.publish import exercises
from plainscore.publish.numbers import quote

REDUCTS = {frozenset("ab"), frozenset("c")}


@pytest.fixture
def feedback(monkeypatch, capsys):
    monkeypatch.setattr(exercises, "_ANSWERS", {})

    def say(right, given):
        exercises.answer("0.1", hint="Look again.", tolerance=0.001)(lambda: right)
        ps.check("0.1", given)
        return capsys.readouterr().out

    return say


@pytest.mark.parametrize(
    ("right", "given"),
    [
        (0.8414, 0.841),
        (np.int64(3), np.float32(3)),
        (np.inf, np.inf),
        (np.True_, True),
        ("LASSO", " lasso"),
        ("3", 3),
        ([1, 0.5], pd.Series([1, 0.5])),
        (np.eye(2), [(1, 0), (0, 1)]),
        ({"a", "b"}, pd.Index(["b", "a"])),
        (REDUCTS, [["c"], {"b", "a"}]),
        (set(), []),
    ],
)
def test_a_right_answer_in_any_container(feedback, right, given):
    assert feedback(right, given) == "✓ Exercise 0.1: right.\n"


@pytest.mark.parametrize(
    ("right", "given"),
    [
        (0.8414, 0.843),
        (0.8414, np.nan),
        (0.8414, "high"),
        (0.8414, pd.DataFrame({"auc": [0.8414]})),
        (True, False),
        ("LASSO", ["lasso", "ridge"]),
        ([7, 8], [8, 7]),
        ([7, 8], [7]),
        ([7, 8], {7, 8}),
        ({"x", "z"}, "xz"),
        ({"x", "z"}, {"x"}),
        ({"x", "z"}, {"x", "y", "z"}),
        (REDUCTS, [{"a"}, {"b", "c"}]),
    ],
)
def test_a_wrong_answer_gets_the_hint_and_not_the_answer(feedback, right, given):
    said = feedback(right, given)
    assert said.startswith("✗") and said.endswith("Hint: Look again.\n")
    assert said.count("\n") == 1 and str(right) not in said


def test_a_percentage_is_asked_for_as_a_share(feedback):
    for right, given in [(0.45, 45), (0.4537, 45), (0.4537, 45.4), ([3, 0.45], [3, 45])]:
        assert "Give a share from 0 to 1, not a percentage." in feedback(right, given)
    for right, given in [(0.45, 60), (0.45, 0.6), (4.5, 450), (0.004, 0), (1, 100)]:
        assert "percentage" not in feedback(right, given)


def test_an_answer_rounded_too_far_is_asked_for_decimals_and_not_sent_back(feedback):
    assert feedback(0.8434, 0.84).endswith("Give more decimals.\n")
    assert "Hint" in feedback(0.8434, 0.85) and "Hint" in feedback(0.004, 0.0)


def test_an_answer_of_the_wrong_kind_is_told_the_right_kind(feedback):
    assert "The answer is a number." in feedback(3, [3])
    assert "The answer is" not in feedback(3, 4.5)


@pytest.mark.parametrize("given", [..., None, [..., ...], {...}])
def test_an_untouched_exercise_is_not_judged(feedback, given):
    assert "no answer yet" in feedback(0, given)


@pytest.mark.parametrize("exercise", ["1.99", "99.1", "six"])
def test_an_unknown_exercise_is_an_error(exercise):
    with pytest.raises(ps.InputError, match="has no check"):
        ps.check(exercise, 1)


def test_every_number_of_a_released_notebook_has_a_check_that_speaks_with_that_number(capsys):
    table = (files("plainscore.publish.answers") / "released_numbers.csv").read_text()
    rows = list(csv.DictReader(table.splitlines()))
    for row in rows:
        ps.check(row["number"], ...)
        assert f"Exercise {row['number']} has no answer" in capsys.readouterr().out
    assert len({row["name"] for row in rows}) == len(rows) == 88


def test_an_exercise_that_has_moved_takes_one_answer_by_its_name_and_by_its_old_number(capsys):
    ps.check("19.1", 27500)
    ps.check("short-count", 27500)
    assert capsys.readouterr().out == "✓ Exercise 19.1: right.\n✓ Exercise 10.1: right.\n"


def test_quoted_numbers_are_written_for_a_reader(monkeypatch):
    shown = []
    monkeypatch.setattr("plainscore.publish.numbers.display", lambda data, **_: shown.append(data))
    quote(a=np.float64(0.84149), b=np.int64(12000), c=-0.25, d=-1e-9, e="1-2%")
    written = [text.strip("'") for data in shown for text in data.values()]
    assert written == ["0.841", "12,000", "−0.250", "0.000", "1-2%"]
    for value in (np.nan, [1, 2]):
        with pytest.raises(ps.InputError, match="Cannot quote auc="):
            quote(auc=value)


@pytest.mark.parametrize(
    ("right", "given", "fault"),
    [
        ([7, 8, 9], [7, 1, 2], "Look again at: value 2, value 3."),
        ([7, 8], [7], "The list needs 2 values"),
        ({"x", "z"}, ["x", "y"], "Leave out: y."),
        ({"x", "z"}, ["x"], "Something is missing."),
    ],
)
def test_feedback_names_the_wrong_part(feedback, right, given, fault):
    assert fault in feedback(right, given)


def test_a_solution_states_its_answer_and_cannot_state_a_wrong_one(feedback, capsys):
    feedback({"Q9", "Q10"}, ...)
    ps.reveal("0.1", pd.Index(["Q10", "Q9"]))
    assert capsys.readouterr().out == "Answer to exercise 0.1: Q9, Q10\n"
    with pytest.raises(ps.InputError, match="not the answer"):
        ps.reveal("0.1", ["Q9"])
