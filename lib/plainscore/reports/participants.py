"""The table that describes the people: each item in everyone, and in each class."""

from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.inputs import classes_of
from plainscore.coding.item import CATEGORY, MEASUREMENT, Item
from plainscore.coding.outcomes.classes import Classes
from plainscore.coding.outcomes.yes_no import YesNo
from plainscore.coding.sample import Sample
from plainscore.model.small_counts import WITHHELD
from plainscore.reports.disclosure import Disclosure
from plainscore.wording import percent

_QUARTERS = (0.25, 0.5, 0.75)


def participants(sample: Sample, disclosure: Disclosure) -> pd.DataFrame:
    """A count and a share for each level, or a median and quartiles. Small cells are withheld.

    Counts are never weighted. In a survey, the shares and the quartiles are.
    """
    outcome = classes_of(sample)
    columns = {"everyone": np.ones(len(sample), bool), **_classes(outcome)}
    headings, parts = list(columns), list(columns.values())
    weights = None if outcome.survey is None else outcome.survey.weights
    unit = "People" if sample.groups is None or weights is not None else "Rows"
    basis = "" if outcome.weighting is None else "all unweighted"
    basis = basis if weights is None else "counts unweighted; shares and medians weighted"
    rows: list[tuple[Any, ...]] = [(unit, basis, *(f"{part.sum():,}" for part in parts), 0)]
    described = [(item, sample.columns[item.name]) for item in sample.entries]
    if (follow_up := outcome.follow_up) is not None:
        unit = follow_up.unit and f"{follow_up.unit}s"
        described.append((Item("Follow-up time", MEASUREMENT, unit=unit), follow_up.time))
    for item, codes in described:
        answered = [part & ~pd.isna(codes) for part in parts]
        describe = _levels if _has_levels(item) else _quartiles
        missing = int(pd.isna(codes).sum())
        for at, (shown, cells) in enumerate(describe(item, codes, answered, disclosure, weights)):
            rows.append((item.name, shown, *cells, 0 if at else missing))
    return pd.DataFrame(rows, columns=["item", "shown", *headings, "blank"])


def private_answers(sample: Sample, item: Item, disclosure: Disclosure) -> Array:
    """The codes of the answers whose cells the table withholds, in order to hide a small count.

    Another table that counts some of these answers without the others would give that count.
    """
    if not _has_levels(item):
        return np.array([])
    parts = [np.ones(len(sample), bool), *_classes(classes_of(sample)).values()]
    people = _people(item, sample.columns[item.name], parts, disclosure)
    has_small_count = ((people > 0) & (people < disclosure.fewest)).any()
    is_withheld = disclosure.withheld_table(people).any(axis=1)
    return np.array(item.codes, object)[is_withheld & has_small_count]


def _people(item: Item, codes: Array, parts: list[Array], disclosure: Disclosure) -> Array:
    """Answer × part: the number of people."""
    return np.array(
        [[disclosure.people(part & (codes == code)) for part in parts] for code in item.codes]
    )


def _classes(outcome: Classes) -> dict[str, Array]:
    """The rows of each class, by its heading. The censored are in neither class."""
    if isinstance(outcome, YesNo):
        outcome = outcome.in_words()
    headings = [f"{outcome.name}: {label}" for label in outcome.labels]
    if (follow_up := outcome.follow_up) is None:
        return dict(zip(headings, outcome.members, strict=True))
    others, cases = outcome.members
    ended_early = others & (follow_up.time < follow_up.horizon)
    classes = {
        f"no event {follow_up.within}": others & ~ended_early,
        f"{headings[1]} {follow_up.within}": cases,
        "competing event": ended_early & ~follow_up.is_censored,
        "censored": follow_up.is_censored,
    }
    return {heading: rows for heading, rows in classes.items() if rows.any()}


def _has_levels(item: Item) -> bool:
    return bool(item.kind == CATEGORY or item.bands or item.labels or len(item.answers) == 2)


def _levels(
    item: Item, codes: Array, parts: list[Array], disclosure: Disclosure, weights: Array | None
) -> list[tuple[str, list[str]]]:
    members = [[part & (codes == code) for part in parts] for code in item.codes]
    is_withheld = disclosure.withheld_table(_people(item, codes, parts, disclosure))
    table, weights = [], np.ones(len(codes)) if weights is None else weights
    for answer, level, withheld in zip(item.answers, members, is_withheld, strict=True):
        cells = [
            WITHHELD
            if hide
            else f"{rows.sum():,} ({percent(weights @ rows / (weights @ part or 1))})"
            for rows, part, hide in zip(level, parts, withheld, strict=True)
        ]
        table.append((answer.text, cells))
    # Of two answers, the share of one gives that of the other.
    return table[1:] if len(table) == 2 else table


def _quartiles(
    item: Item, codes: Array, parts: list[Array], disclosure: Disclosure, weights: Array | None
) -> list[tuple[str, list[str]]]:
    cells = []
    for rows in parts:
        people = disclosure.people(rows)
        if people < disclosure.fewest:
            cells.append(WITHHELD)
            continue
        values = item.mirrored(codes[rows].astype(float))
        if weights is None:
            quartiles = np.quantile(values, _QUARTERS)
        else:
            order = values.argsort()
            below = np.cumsum(weights[rows][order]) / weights[rows].sum()
            quartiles = values[order][np.searchsorted(below, _QUARTERS)]
        low, middle, high = (f"{float(f'{value:.4g}'):g}" for value in quartiles)
        # A quartile of a small class is nearly one of its extreme values.
        cells.append(f"{middle} ({low} to {high})" if people >= 4 * disclosure.fewest else middle)
    return [("median (quartiles)" + (f", {item.unit}" if item.unit else ""), cells)]
