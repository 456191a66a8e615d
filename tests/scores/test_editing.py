import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import plainscore as ps
from plainscore.errors import InputError

CONSTRAINTS = {"exclude": ["glucose"], "cuts": {"bmi": [25, 30]}, "signs": {"age": 1}}


@pytest.fixture(scope="module")
def pima():
    return ps.datasets.pima().to_sample()


@pytest.fixture(scope="module")
def edited(pima):
    return ps.edit_score(pima, max_items=3, **CONSTRAINTS)


def test_an_excluded_item_is_as_if_it_had_not_been_given(pima):
    without = ps.ShortScore().fit(pima.only(pima.names.drop(["glucose", "pressure"]))).card()
    barred = ps.ShortScore(exclude=["glucose", "pressure"]).fit(pima).card()
    assert barred.lines == without.lines
    assert barred.slope == pytest.approx(without.slope)


def test_an_excluded_item_is_no_part_of_the_plain_total():
    sample = ps.datasets.alcohol_dependence().to_sample()
    settings = {"methods": ["ridge"], "resamples": 2, "max_items": 1}
    free, barred = (ps.cost_of_simplicity(sample, **settings, exclude=one) for one in ((), "L3"))
    assert (
        free.recommendation.plain_total["items"] == barred.recommendation.plain_total["items"] + 1
    )
    assert barred.recommendation.score.points_["L3"] == 0 != free.recommendation.score.points_["L3"]


def typed_for_three_signs(seed, points, copies=1):
    """The true log-odds are a line in a + 2b + 3c."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(0, 2, (600 // copies, 3)), columns=list("abc"))
    table["ill"] = 1 * (rng.logistic(size=len(table)) < 0.7 * (table @ [1, 2, 3]) - 3)
    table = table.loc[table.index.repeat(copies)].reset_index(names="id")
    sample = ps.code_answers(
        table, items="a,b,c", outcome="ill", group="id" if copies > 1 else None
    )
    typed = {name: {"0": 0, "1": earns} for name, earns in zip("abc", points, strict=True)}
    return table, ps.edit_score(sample, include=list("abc"), points=typed)


def test_a_note_names_the_total_that_typed_points_fit_badly():
    table, edited = typed_for_three_signs(0, [6, 2, 3])
    (note,) = [note for note in edited.notes if "for a total of" in note]
    # A total of 5 means b and c, whose true risk is far above that of a alone, with 6.
    observed = table.query("a == 0 and b == 1 and c == 1")["ill"].mean()
    assert note.startswith("The risk is too low for a total of 5.")
    assert f"{observed:.0%} of the people" in note
    assert f"a risk of {edited.card().risk[5]:.0%}" in note


@pytest.mark.parametrize("copies", [1, 4])
def test_typed_points_that_are_true_seldom_get_that_note(copies):
    """The test's level is 5%, also where each person has several rows."""
    cards = [typed_for_three_signs(seed, [3, 6, 9], copies)[1] for seed in range(40)]
    assert sum(card.is_apparent for card in cards) >= 35
    assert sum(bool(card._misfit) for card in cards) <= 2


def test_a_measurement_is_cut_only_where_stated(edited):
    assert edited.card().bands["bmi"] == ["under 25", "25 to under 30", "30 or more"]


@pytest.mark.parametrize("reverse", [None, "q"])
def test_a_rating_is_cut_by_its_answers_as_given(reverse):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"q": rng.integers(1, 6, 400), "other": rng.integers(1, 6, 400)})
    table["ill"] = (table["q"] + rng.normal(size=400) > 3.5).astype(int)
    sample = ps.code_answers(table, outcome="ill", reverse=reverse)
    score = ps.ShortScore(1, cuts={"q": 3}).fit(sample)
    assert score.total(table).tolist() == (table["q"] >= 3).astype(int).tolist()


def test_the_cost_is_that_of_fitting_each_search_afresh_in_every_fold(pima, edited):
    splits, aucs = edited.folds.splits, []
    for fold_of in splits.fold_of:
        for fold in range(splits.folds):
            unseen, pair = fold_of == fold, []
            for model in (ps.ShortScore(), ps.ShortScore(3, **CONSTRAINTS)):
                search = model.search_in(pima)
                totals = search.totals(search.best_form(search.candidates(np.flatnonzero(~unseen))))
                pair.append(roc_auc_score(pima.outcome[unseen], totals[unseen]))
            aucs.append(pair)
    free, own = np.transpose(aucs)
    assert (edited.auc, edited.cost) == pytest.approx((own.mean(), (free - own).mean()))
    error = np.sqrt((1 / 50 + 1 / 9) * (free - own).var(ddof=1))
    assert np.diff(edited.cost_interval)[0] == pytest.approx(2 * 2.262157 * error)


def test_the_auc_is_that_of_validate(pima, edited):
    validated = ps.validate(ps.ShortScore(3, **CONSTRAINTS), pima, resamples=1)
    assert edited.auc == pytest.approx(validated.expected)
    assert edited.interval == pytest.approx(validated.published_interval)


def test_typed_points_get_new_risks_and_only_apparent_figures(pima, edited):
    typed = ps.edit_score(pima, max_items=3, **CONSTRAINTS, points={"bmi": {"30 or more": 12}})
    card = typed.card()
    scored, before = card.apply(pima).dropna(), edited.card().apply(pima).dropna()
    is_obese = pima.answers.loc[scored.index, "bmi"] >= 30
    assert (scored["total"] > before["total"]).equals(is_obese)
    assert scored["risk"].mean() == pytest.approx((pima.outcome == "Yes").mean(), abs=0.02)
    assert typed.auc == pytest.approx(
        ps.roc(pima.outcome[scored.index], scored["total"]).auc, abs=0.01
    )
    printed = " ".join(repr(card).split())
    assert typed.is_apparent and "Apparent AUC" in printed and "Cross-val" not in printed
    assert card.most_blanks == edited.card().most_blanks


def test_typing_the_same_points_changes_nothing(pima):
    same = ps.edit_score(pima, max_items=3, **CONSTRAINTS, points={"bmi": {"under 25": 0}})
    assert not same.is_apparent


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"cuts": {"glucose": 7.8}}, "Check the cut and its unit"),
        ({"cuts": {"glucose": "high"}}, "from 1 to 4 numbers"),
        ({"cuts": [140]}, "a dict by item"),
        ({"cuts": {"sugar": 140}}, "no item 'sugar'"),
        ({"include": "age", "exclude": "age"}, "both included and excluded"),
        ({"exclude": "*"}, "Every item is excluded"),
        ({"max_items": 1, "points": {"age": {"old": 1}}}, "not on the card"),
        ({"points": {"glucose": {"high": 1}}}, "no answer 'high'"),
        (
            {"max_items": 1, "cuts": {"glucose": 120}, "points": {"glucose": {"under 120": 0.5}}},
            "whole",
        ),
        (
            {"max_items": 1, "cuts": {"glucose": 120}, "points": {"glucose": {"under 120": 9}}},
            "not rise",
        ),
    ],
)
def test_a_mistake_is_named(pima, given, message):
    with pytest.raises(InputError, match=message):
        ps.edit_score(pima, **given)
