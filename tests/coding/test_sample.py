import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from plainscore import InputError, code_answers, read_table
from plainscore.coding.selection import select, shorthand
from plainscore.options import shell_spelling

EXPORTS = Path(__file__).parent / "exports"
ROWS = 60


def cycle(*values):
    return np.resize(np.array(values, dtype=object), ROWS).tolist()


def table(**columns):
    plain = {"q1": cycle(0, 1, 1), "q2": cycle(0, 0, 1, 1, 1), "ill": cycle(0, 1)}
    return pd.DataFrame(plain | columns)


def coded(frame, use="score", **options):
    return code_answers(frame, use, **({} if use == "ratings" else {"outcome": "ill"}) | options)


def reread(tmp_path, frame, **options):
    frame.to_csv(tmp_path / "export.csv", index=False)
    return read_table(tmp_path / "export.csv", keep_lines=True, **options)


def test_gaps_are_counted_by_column():
    sample = code_answers(read_table(EXPORTS / "clean.csv"), outcome="diagnosis", items="q*")
    assert (sample.rows_read, sample.rows_used, sample.outcome.sum()) == (40, 36, 17)
    assert sample.gaps.to_dict() == {"q2": 2, "q5": 1, "diagnosis": 1}
    assert "q2 (2), q5 (1), diagnosis (1)" in repr(sample)


def test_rules_lose_only_the_rows_without_an_outcome():
    frame = read_table(EXPORTS / "qualtrics_labels.csv")
    sample = code_answers(frame, "rules", outcome="diagnosis", items="site,q*")
    assert (sample.rows_used, sample.gaps.to_dict()) == (39, {"diagnosis": 1})
    assert set(sample.outcome) == {"yes", "no"}


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("q2, Q1", ["q2", "q1"]),
        ("q*", ["q1", "q2", "q10", "Q[a]"]),
        ("q1:q10", ["q1", "q2", "q10"]),
        ("Q[*]", ["Q[a]"]),
        ("a, b", ["a, b"]),
        ('"a, b",x:y', ["a, b", "x:y"]),
        ("Q[a]:x:y", ["Q[a]", "a, b", "x:y"]),
        (["q1", "q1:q2"], ["q1", "q2"]),
    ],
)
def test_columns_are_chosen_by_name_pattern_or_range(wanted, expected):
    columns = ["q1", "q2", "q10", "Q[a]", "a, b", "x:y"]
    assert select(columns, wanted, "items") == expected
    ordered = sorted(expected, key=columns.index)
    assert select(columns, shorthand(columns, ordered), "items") == ordered


def test_a_misspelt_column_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'ill'"):
        coded(table(), outcome="illl")
    with pytest.raises(InputError, match="A range is written 'q1:q2'"):
        coded(table(), items="q1-q2")


@pytest.mark.parametrize(
    ("answers", "code"),
    [
        ([0, 1], 99),
        ([0, 1], -9),
        ([0, 1], 9),
        ([0, 1], -1),
        ([1, 2, 3, 4, 5], 8),
        ([1, 2, 3, 4, 5, 6, 7], 9),
        (range(11), 88),
        ([-2, -1, 0, 1, 2], -9),
        ([1, 2, 3, 4, 5], 44),
        ([1, 2, 3, 4, 5], 2.5),
        (range(18, 70, 2), 99),
        (range(18, 70, 2), -9),
        ([-1.5, 0.25, 2.25], -99),
        (["Yes", "No"], 99),
        (["Yes", "No"], "Refused"),
        ([0, 1], "?"),
    ],
)
def test_a_stray_code_stops_until_declared(tmp_path, answers, code):
    frame = table(q3=cycle(*answers), ill=cycle(0, 1, 0, 0, 0, 1, 1))
    frame["q3"] = frame["q3"].astype(object)
    frame.loc[7, "q3"] = code
    with pytest.raises(InputError, match=r"'q3' holds.*missing=") as stop:
        coded(reread(tmp_path, frame), items="q*")
    assert str(code) in str(stop.value)
    sample = coded(reread(tmp_path, frame, missing=code), items="q*")
    assert sample.gaps.to_dict() == {"q3": 1}


def test_one_option_settles_a_code_in_every_item_and_spares_other_columns(tmp_path):
    frame = pd.DataFrame({name: cycle(0, 1, 2, 3, 9) for name in "abc"})
    frame = frame.assign(school=cycle(7, 8, 9, 10), ill=cycle(0, 1))
    with pytest.raises(InputError, match=r"missing=\['a:c=9'\].*as_is='a:c'"):
        coded(frame, items="a:school")
    sample = coded(reread(tmp_path, frame, missing="a:c=9"), items="a:school")
    assert sample.gaps.to_dict() == dict.fromkeys("abc", ROWS / 5)


def test_people_with_several_rows_are_noted():
    assert not coded(table(record_id=range(ROWS), site_id=cycle(11, 12)), items="q*").notes
    (note,) = coded(table(record_id=cycle(*range(40))), items="q*").notes
    assert "'record_id' is repeated in 20 rows" in note


def test_a_stop_names_the_line_and_the_option_as_typed(tmp_path):
    frame = table()
    frame.loc[7, "q2"] = -9
    with (
        shell_spelling(),
        pytest.raises(InputError, match=r"\(line 9\).* --missing=-9.* --as-is=q2"),
    ):
        coded(reread(tmp_path, frame))
    assert coded(frame, as_is="q2").items["q2"].min() == -9


@pytest.mark.parametrize(
    "answers",
    [range(11), range(1, 10), [-2, -1, 0, 1, 2], [-1, 1], [7, 8, 9], range(60, 100), [0, 3]],
)
def test_true_answers_are_not_taken_for_codes(answers):
    values = np.random.default_rng(0).permutation(cycle(*answers))
    assert coded(table(q3=values), items="q*").items["q3"].tolist() == values.tolist()


def test_a_hole_is_part_of_the_scale_if_other_items_fill_it():
    scale = {name: cycle(*range(10)) for name in ["a", "b"]}
    assert coded(table(**scale, c=cycle(0, 1, 5, 9)), items="a:c").items["c"].max() == 9


def test_a_third_code_keeps_yes_and_no_from_being_half_recoded(tmp_path):
    frame = table(q1=cycle(1, 2, 2), q2=cycle(1, 2, 2, 1, 3), ill=cycle(1, 2))
    with pytest.raises(InputError, match=r"'q2' holds 3.*missing='q2=3'"):
        coded(reread(tmp_path, frame, yes=1, no=2))
    sample = coded(reread(tmp_path, frame, yes=1, no=2, missing="q2=3"))
    assert sample.items["q2"].tolist()[:4] == [1, 0, 0, 1]


def test_unusual_labels_need_an_order_and_get_no_guess_to_paste():
    frame = table(q3=cycle("Frantic", "Calm", "Edgy"), q4=cycle("Calm", "Frantic", "Calm"))
    with pytest.raises(
        InputError, match=r"'q3'.*order is unknown. Likewise 'q4'.*order=\."
    ) as stop:
        coded(frame)
    assert "Calm," not in str(stop.value)
    with pytest.raises(InputError, match=r"'q3' holds 'Edgy'.*lacks"):
        coded(frame, order="calm,frantic")
    for order in [
        "calm, edgy, frantic",
        ["Calm", "Edgy", "Frantic"],
        [["a", "b"], "calm,edgy,frantic"],
    ]:
        sample = coded(frame, order=order)
        assert sample.items[["q3", "q4"]].head(3).to_numpy().T.tolist() == [[2, 0, 1], [0, 2, 0]]


def test_yes_keeps_its_place_in_an_item_where_nobody_said_perhaps(tmp_path):
    frame = pd.DataFrame({"a": cycle("no", "perhaps", "yes"), "b": cycle("no", "yes")})
    sample = coded(reread(tmp_path, frame), "ratings", order="no,perhaps,yes")
    assert sample.items.head(2).to_numpy().tolist() == [[1, 1], [2, 3]]


def test_labels_that_carry_their_number_need_no_order():
    sample = coded(table(q3=cycle("3 = Often", "2", "1 - Never")), items="q*")
    assert sample.items["q3"].tolist()[:3] == [3, 2, 1]
    sample = coded(table(q3=cycle("3 (very much)", "2", "1 (not at all)")), items="q*")
    assert sample.items["q3"].tolist()[:3] == [3, 2, 1]
    with pytest.raises(InputError, match="order is unknown"):
        coded(table(q3=cycle("1 week", "2 months", "3 days")), items="q*")


def test_an_item_is_reversed_on_the_whole_scale_though_nobody_ticked_one_end():
    frame = table(a=cycle(1, 2, 3, 4, 5), b=cycle(5, 1, 3, 2, 2), c=cycle(2, 3, 5))
    sample = coded(frame, items="a:c,q1", reverse="c,q1")
    assert sample.items["c_reversed"].tolist()[:3] == [4, 3, 1]
    assert sample.items["q1_reversed"].tolist()[:3] == [1, 0, 0]
    assert sample.labels["c"][4] == "2"


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("x", range(101, 101 + ROWS), "an identifier"),
        ("x", np.random.default_rng(0).permutation(ROWS), "an identifier"),
        ("x", np.random.default_rng(0).integers(10**5, 10**6, ROWS), "an identifier"),
        ("PatientID", cycle(*range(11, 41)), "an identifier"),
        ("x", [f"R_{at}" for at in range(ROWS)], "an identifier"),
        ("x", cycle("2024-03-04 09:05", "2024-03-05 10:00"), "a date"),
        ("x", cycle("04/03/2024", "05/03/2024"), "a date"),
        ("x", cycle(20240304, 20240305), "a date"),
        ("x", pd.date_range("2024", periods=ROWS), "a date"),
        ("x", [f"{at}.5 kg" for at in range(ROWS)], "numbers with their unit"),
        ("x", [f"slept {at} hours" for at in range(ROWS)], "free text"),
    ],
)
@pytest.mark.parametrize("use", ["score", "rules"])
def test_what_is_no_item_is_refused_among_them(name, values, kind, use):
    with pytest.raises(InputError, match=f"'{name}' looks like {kind}.*items="):
        coded(table(**{name: values}), use, items=["q*", name])


@pytest.mark.parametrize(
    "name", ["clean.csv", "limesurvey.csv", "qualtrics_labels.csv", "spss_user_missing.sav"]
)
def test_without_items_a_list_is_proposed(name):
    with shell_spelling(), pytest.raises(InputError, match=r"look like items: --items=q1:q6\."):
        code_answers(read_table(EXPORTS / name), outcome="diagnosis")


def test_a_total_is_not_plainly_an_item():
    frame = table()
    assert list(coded(frame).items) == ["q1", "q2"]
    with pytest.raises(InputError, match="'both' is the sum of other columns"):
        coded(frame.assign(both=frame["q1"] + frame["q2"]))


def test_the_outcome_is_refused_among_the_items_under_any_name():
    with pytest.raises(InputError, match="'ill' is among the items"):
        coded(table(), items="q1:ill")
    with pytest.raises(InputError, match="'well' matches the outcome"):
        coded(table(well=cycle(1, 0)))


def test_an_outcome_must_be_binary_and_say_who_is_a_case():
    with pytest.raises(InputError, match="positive=1 or positive=2"):
        coded(table(ill=cycle(1, 2)))
    assert coded(table(ill=cycle(1, 2)), positive="2").outcome.tolist()[:2] == [0, 1]
    with pytest.raises(InputError, match=r"not binary.*missing=\['ill=99'\]"):
        coded(table(ill=cycle(0, 1, 99)), positive=1)
    three = table(ill=cycle("none", "mild", "severe", "none"))
    with pytest.raises(InputError, match=r"not binary.*negative='mild,none'"):
        coded(three, positive="severe")
    merged = coded(three, positive="mild,severe", negative="None")
    assert merged.outcome.tolist()[:4] == [0, 1, 1, 0]
    assert coded(three, "rules").outcome.nunique() == 3


@pytest.mark.parametrize(("positive", "first"), [(None, 0), (1, 1), (2, 0), ("yes", 0)])
def test_positive_is_spelled_as_in_the_file(tmp_path, positive, first):
    frame = table(q1=cycle(1, 2, 2), q2=cycle(1, 1, 2, 2, 2), ill=cycle(1, 2))
    sample = coded(reread(tmp_path, frame, yes=2, no=1), positive=positive)
    assert sample.outcome.iloc[0] == first


def test_value_labels_expose_an_undeclared_refusal_and_name_categories(tmp_path):
    frame = pd.DataFrame(
        {"a": cycle(1, 2, 3, 4), "b": cycle(1, 2, 3), "home": cycle(1, 2, 3, 3, 1)}
    )
    labels = {"a": {1: "Low", 4: "Don't know"}, "home": {1: "town", 2: "village", 3: "city"}}
    pyreadstat.write_sav(frame, tmp_path / "x.sav", variable_value_labels=labels)
    with pytest.raises(InputError, match=r"'a' holds 4 \(labelled \"Don't know\"\)"):
        coded(read_table(tmp_path / "x.sav"), "ratings", items="a,b")
    sample = coded(read_table(tmp_path / "x.sav", missing="a=4"), "ratings", predictors="home")
    assert sample.predictors["home"].tolist()[:2] == ["town", "village"]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"c": cycle(0, 1)}, {}, "'c' runs from 0 to 1"),
        ({"c": cycle(1, 2), "d": cycle(2, 1, 1)}, {}, "'c' runs from 1 to 2"),
        ({"c": cycle(10, 35, 60)}, {"items": "a:c"}, "'c' runs from 10 to 60"),
        ({"t": cycle(2.5, 3.5)}, {"times": "t"}, "2 items but 1 time"),
        ({"t": cycle(2.5, 0), "u": cycle(2.5, 3)}, {"times": "t,u"}, "missing='t=0'"),
        ({}, {"items": "a,b", "predictors": "a"}, "'a' is among the items"),
    ],
)
def test_ratings_need_one_scale_and_a_time_each(columns, options, message):
    frame = pd.DataFrame({"a": cycle(1, 2, 3, 4), "b": cycle(1, 2, 4), **columns})
    with pytest.raises(InputError, match=message):
        coded(frame, "ratings", **options)


@pytest.mark.parametrize(
    ("answers", "stops"),
    [
        (range(11), True),
        ([0, 1], True),
        ([*[0, 1, 2, 3] * 14, 4], True),
        ([0, 0, 0, 0, 0, 1], False),
        ([1, 2, 3], False),
    ],
    ids=["longer scale", "yes or no", "one slip", "rare symptom", "common symptom"],
)
def test_an_item_on_another_scale_is_told_from_a_skewed_one(answers, stops):
    frame = pd.DataFrame({name: cycle(0, 1, 2, 3) for name in "abc"}).assign(d=cycle(*answers))
    if stops:
        with pytest.raises(InputError, match=r"'d' runs .* from 0 to 3.*as_is='d'"):
            coded(frame, "ratings")
    assert coded(frame, "ratings", as_is="d" if stops else None).items.equals(frame)


def test_times_in_alphabetical_order_are_not_paired_with_the_wrong_items():
    times = {f"t{number}": cycle(number + 0.5, 1.5) for number in (1, 10, 2)}
    frame = pd.DataFrame({f"q{number}": cycle(1, 2, 3) for number in (1, 2, 10)} | times)
    with pytest.raises(InputError, match=r"times=\['t1', 't2', 't10'\]"):
        coded(frame, "ratings", times="t*")
    assert coded(frame, "ratings", times="t1,t2,t10").times.iloc[0].tolist() == [1.5, 2.5, 10.5]


def test_gaps_that_leave_nobody_are_named():
    text = "a,b,ill\n1,,0\n,1,1\n0,,1\n,0,0\n"
    with pytest.raises(InputError, match=r"no complete row.*a \(2\), b \(2\)"):
        coded(pd.read_csv(io.StringIO(text)))


def test_more_than_200_items_are_refused():
    with pytest.raises(InputError, match="202 items, over the limit of 200"):
        coded(table(**{f"x{at}": cycle(0, 1) for at in range(200)}))


FIVE = dict(enumerate(["Never", "Rarely", "Sometimes", "Often", "Always"], start=1))


def labelled(tmp_path, answers, labels, declared=None, **options):
    frame = table(a=answers).astype(float)
    pyreadstat.write_sav(
        frame, tmp_path / "x.sav", variable_value_labels={"a": labels}, missing_ranges=declared
    )
    return read_table(tmp_path / "x.sav", **options)


@pytest.mark.parametrize(
    ("code", "label", "used", "declared", "missing"),
    [
        (6, "Ei vastausta", True, {"a": [6]}, ()),
        (6, "Ei vastausta", True, {"a": [{"lo": 6, "hi": 99}]}, ()),
        (6, "Ei vastausta", True, None, 6),
        (6, "Ei vastausta", True, None, "ei vastausta"),
        (6, "Refused", False, None, ()),
        (9, "Ei vastausta", False, None, ()),
        (-1, "Ei vastausta", False, None, ()),
        (99, "Ei vastausta", False, None, ()),
    ],
)
def test_a_code_for_no_answer_is_no_step_of_the_scale(
    tmp_path, code, label, used, declared, missing
):
    answers = cycle(1, 2, 3, 4, *[code] * used)
    read = labelled(tmp_path, answers, FIVE | {code: label}, declared, missing=missing)
    assert coded(read).labels["a"] == FIVE
    assert coded(read, reverse="a").mirrors == {"a": 6}


def test_statas_lettered_gaps_are_no_steps_either(tmp_path):
    pyreadstat.write_dta(
        table(a=cycle(1, 2, 3, 4, 5, "a")),
        tmp_path / "x.dta",
        variable_value_labels={"a": FIVE | {"a": "Absent"}},
        missing_user_values={"a": ["a"]},
    )
    assert coded(read_table(tmp_path / "x.dta")).labels["a"] == FIVE


@pytest.mark.parametrize(
    ("code", "label"),
    [(6, "Does not apply"), (6, "Not sure"), (6, "weiß nicht"), (9, "Muu"), (-1, "Muu")],
)
def test_a_label_does_not_vouch_for_a_code(tmp_path, code, label):
    with pytest.raises(InputError, match=f"'a' holds {code} .labelled"):
        coded(labelled(tmp_path, cycle(1, 2, 3, 4, 5, code), FIVE | {code: label}))


@pytest.mark.parametrize(
    ("answers", "labels"),
    [
        ((1, 2, 3, 4, 5), {1: "Not at all", 7: "Very"}),
        ((1, 2, 3, 7), {1: "Not at all", 7: "Very"}),
        ((1, 2, 3, 7), dict(enumerate("abcdefg", start=1))),
        ((-1, 0, 1), {-1: "Worse", 0: "Same", 1: "Better"}),
        ((0, 1, 2, 3), {-3: "Bad", 3: "Good"}),
    ],
)
def test_the_labelled_ends_of_a_scale_stay(tmp_path, answers, labels):
    assert coded(labelled(tmp_path, cycle(*answers), labels)).labels["a"] == labels


@pytest.mark.parametrize("mark", ["x", "1", "Yes"])
@pytest.mark.parametrize("use", ["score", "rules"])
def test_tick_boxes_stop_until_a_blank_is_said_to_mean_no(tmp_path, mark, use):
    frame = table(a=cycle(mark, "", ""), b=cycle("yes", "yes", "", "no"))
    with pytest.raises(InputError, match=r"'a' holds only .* tick box"):
        coded(reread(tmp_path, frame), use)
    read = reread(tmp_path, frame, yes=mark, no="")
    assert read["a"].tolist() == cycle(1, 0, 0) and read["b"].isna().sum() == ROWS / 4
    assert "a" in coded(read, use).items


def test_a_yes_no_item_keeps_two_steps_beside_longer_ones(tmp_path):
    read = reread(tmp_path, table(a=cycle("no", "perhaps", "yes"), b=cycle("no", "yes", "yes")))
    for order, first in [("no,perhaps,yes", [0, 1]), ("yes,perhaps,no", [1, 0])]:
        sample = coded(read, items="a,b", order=order)
        assert sample.items["b"].tolist()[:2] == first and len(sample.labels["b"]) == 2


def test_a_column_is_not_said_to_hold_the_labels_of_another():
    table = pd.DataFrame(
        {
            "writes": ["Left", "Right"] * 30,
            "claps": ["Left", "Neither", "Right"] * 20,
            "ill": [0, 0, 1, 1] * 15,
        }
    )
    together = "Together, the columns with similar labels hold 'Left', 'Neither' and 'Right'"
    with pytest.raises(InputError, match=f"'writes'.*Likewise 'claps'. {together}"):
        code_answers(table, outcome="ill", items="writes,claps")


@pytest.mark.parametrize("order", ["no,partly,yes", "0_no,partly,1_yes"])
def test_an_order_may_name_a_numbered_yes_with_or_without_its_number(order):
    table = pd.DataFrame({"takes": cycle("1_yes", "0_no", "partly"), "ill": cycle(0, 1)})
    sample = code_answers(table, outcome="ill", items="takes", order=order)
    assert sample.items["takes"].tolist() == cycle(2, 0, 1)


@pytest.mark.parametrize("order", ["no,partly", "0_no,partly"])
def test_an_order_that_lacks_a_numbered_yes_is_told_the_files_spelling(order):
    table = pd.DataFrame({"takes": cycle("1_yes", "0_no", "partly"), "ill": cycle(0, 1)})
    with pytest.raises(InputError, match="holds '1_yes' in 20 rows"):
        code_answers(table, outcome="ill", items="takes", order=order)
