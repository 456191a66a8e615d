"""The entry of a codebook that a column's own values suggest."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.codebook_file import read_value
from plainscore.coding.item import CATEGORY, MEASUREMENT, ORDERED, Answer, Item
from plainscore.coding.proposal.amounts import by_amount
from plainscore.coding.proposal.scale_ends import (
    Neighbours,
    Numbers,
    is_code,
    is_ticked,
    scale_labels,
)
from plainscore.coding.proposal.wordings import unshuffled
from plainscore.files.cells import (
    in_one_language,
    key,
    numbered,
    plain,
    says_no_answer,
    spelled,
    without_number,
    yes_or_no,
)
from plainscore.wording import listed

Order = Sequence[str]
NO_AND_YES = (Answer("no"), Answer("yes"))


def worded_scale(
    column: pd.Series, stated: Item, orders: Sequence[Order], first: int
) -> Item | None:
    """The item, if its answers are labels of one of the ``orders``, or yes and no.

    Ratings count from 1, and other answers from 0.
    """
    if column.dtype.kind in "iuf" and not (orders or stated.answers):
        return None
    given = [stated.given(cell) for cell in column.dropna().unique().tolist()]
    texts = [answer.text for answer in given]
    says_yes_or_no = None not in map(yes_or_no, texts) and in_one_language(texts)
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        orders = [*orders, list(map(spelled, column.cat.categories))]
    if says_yes_or_no and first == 0:
        # Ratings share one scale, but elsewhere a yes/no item is not a longer one with holes.
        orders = [[label for label in order if yes_or_no(label) is not None] for order in orders]
        orders = [order for order in orders if len(order) == 2]
    own = {key(answer.text): answer for answer in stated.answers}
    for order in orders:
        if {key(answer.text) for answer in given} <= set(map(key, order)):
            answers = tuple(own.get(key(label), Answer(read_value(label))) for label in order)
            return replace(stated, kind=ORDERED, answers=answers).counted_from(first)
    # Messages name "1_yes" as "yes", so an order may name it in that way too. A column whose
    # answers all have numbers has its order already.
    labelled = {key(answer.text): answer for answer in _with_plain_yes_no(given)}
    is_numbered = all(numbered(answer.value) for answer in given)
    for order in orders:
        if not is_numbered and labelled.keys() <= set(map(key, order)):
            answers = tuple(labelled.get(key(label), Answer(read_value(label))) for label in order)
            return replace(stated, kind=ORDERED, answers=answers).counted_from(first)
    if says_yes_or_no and stated.kind != ORDERED:
        return replace(stated, kind=ORDERED, answers=NO_AND_YES)
    return None


def scale_of_amounts(column: pd.Series, stated: Item, first: int) -> Item | None:
    """The item, if its answers are amounts such as "0", "1-2" and "3 or more"."""
    given = [stated.given(cell) for cell in column.dropna().unique().tolist()]
    labelled = {answer.text: answer for answer in given if answer.label}
    if (order := by_amount([answer.text for answer in given])) is None:
        return None
    answers = tuple(labelled.get(text) or Answer(read_value(text)) for text in order)
    # In 1, 2 and "3 or more", each number should count as itself.
    if answers[0].value in (0, 1):
        first = int(answers[0].value)
    return replace(stated, kind=ORDERED, answers=answers).counted_from(first)


def shuffled_scale(numbers: Numbers, stated: Item, first: int) -> Item | None:
    """The item in the order of its labels, if those are a usual scale whose codes are shuffled.

    Survey programs give such codes to an answer that was added to the form later.
    """
    labels = {code: text for code, text in numbers.labels.items() if not isinstance(code, str)}
    steps = sorted(code for code in labels if not says_no_answer(labels[code]))
    others = [value for value in numbers.values if value not in labels] if steps else []
    if not steps or not all(map(is_code, others)):
        return None
    if (order := unshuffled([labels[code] for code in steps])) is None:
        return None
    codes = {labels[code]: code for code in steps}
    answers = tuple(Answer(plain(codes[label]), label) for label in order)
    # Other items of the form may have the same codes in their right order.
    first = int(steps[0]) if steps[0] in (0, 1) else first
    return replace(stated, kind=ORDERED, answers=answers).counted_from(first)


def is_no_tick(mark: str) -> bool:
    """Whether a column's only answer is one that no ticked box gives, such as "no" or 0."""
    return yes_or_no(mark) is False or key(mark) in (0, "none", "never") or says_no_answer(mark)


def is_declared(item: Item, stated: Item | None) -> bool:
    """Whether the file itself lists every answer of the item."""
    return stated is not None and set(item.answers) <= set(stated.answers)


def as_numbers(column: pd.Series, stated: Item) -> tuple[Array, dict[Any, str]] | None:
    """The column's numbers and their labels, if every cell is a number or carries one."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan), stated.labels
    places, cells = pd.factorize(column)
    parts = [numbered(cell) for cell in cells]
    if None in parts:
        return None
    numbers = [number for number, _ in filter(None, parts)]
    labels = {number: label for number, label in filter(None, parts) if label}
    if any(label and key(label) != key(labels[number]) for number, label in filter(None, parts)):
        return None
    if len(set(map(key, labels.values()))) < len(labels):
        return None
    stated_labels = {key(value): label for value, label in stated.labels.items()}
    return np.array([*numbers, np.nan])[places], stated_labels | labels


def numeric_items(columns: Mapping[Any, Numbers], stated: Mapping[Any, Item]) -> dict[Any, Item]:
    """Ticked answers get every step of their scale, and measurements a generous range."""
    neighbours, items = Neighbours(columns), {}
    for name, numbers in columns.items():
        labels = scale_labels(numbers.labels, numbers.values)
        labelled = bool(labels) and all(value in labels for value in numbers.values)
        steps = set(labels) if labelled else set()
        if numbers.are_ticked:
            ends = [*(numbers.ends if labels else neighbours.scale_of(name))]
            ends += [code for code in labels if is_ticked(code)]
            steps = set(range(int(min(ends)), int(max(ends)) + 1))
        elif numbers.are_half_steps:
            steps = set(numbers.values)
        if steps:
            answers = tuple(Answer(plain(step), labels.get(step, "")) for step in sorted(steps))
            items[name] = replace(stated[name], kind=ORDERED, answers=answers)
        else:
            low, high = _generous_range(numbers)
            items[name] = replace(
                stated[name], kind=MEASUREMENT, answers=(), lowest=low, highest=high
            )
    return items


def category_item(words: Sequence[Any], stated: Item) -> Item:
    """Words without an order. They are listed alphabetically, which hides who came first."""
    answers = sorted(_with_plain_yes_no(map(stated.given, words)), key=lambda answer: answer.text)
    return replace(stated, kind=CATEGORY, answers=tuple(answers))


def _with_plain_yes_no(given: Iterable[Answer]) -> list[Answer]:
    """Label "1_yes" as "yes", as on a scale, unless two answers would then read the same."""
    answers = list(given)
    texts = [without_number(answer.text) for answer in answers]
    uses = Counter(map(key, texts))
    return [
        replace(answer, label=text) if text != answer.text and uses[key(text)] == 1 else answer
        for answer, text in zip(answers, texts, strict=True)
    ]


def order_notes(items: Iterable[Item]) -> list[str]:
    """The number that each word of these items became. Items with one scale share a note."""
    by_order: dict[str, list[Any]] = {}
    for item in items:
        pairs = zip(item.steps, item.answers, strict=True)
        order = ", ".join(f"{step} = {answer.text}" for step, answer in pairs)
        by_order.setdefault(order, []).append(item.name)
    return [f"In {listed(names)}: {order}." for order, names in by_order.items()]


def _generous_range(numbers: Numbers) -> tuple[float, float]:
    """The observed range, widened by its own length at each end, and rounded outwards.

    It stops at 0 if no value is negative.
    """
    if len(numbers.values) < 2:
        return -math.inf, math.inf
    low, high = numbers.ends
    spread = high - low
    decimals = -math.floor(math.log10(spread))
    lowest = round(math.floor((low - spread) * 10.0**decimals) / 10.0**decimals, decimals)
    highest = round(math.ceil((high + spread) * 10.0**decimals) / 10.0**decimals, decimals)
    return (max(lowest, 0.0) if low >= 0 else lowest), highest
