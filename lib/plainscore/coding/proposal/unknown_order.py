"""Words whose order is unknown, and what to ask about them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from plainscore.coding.item import Answer, Item
from plainscore.coding.proposal.doubts import Doubt, holds
from plainscore.coding.proposal.guesses import Order
from plainscore.files.cells import key, says_no_answer, without_number, yes_or_no
from plainscore.options import each, option
from plainscore.wording import listed


def words_of(item: Item) -> set[Any]:
    """Its answers, in the form in which two columns' are compared."""
    return {key(answer.text) for answer in item.answers}


def is_beyond_chance(shared_words: int, item: Item) -> bool:
    """One word among many may be shared by chance, as S is by south and by secondary school."""
    return shared_words > 1 or (shared_words == 1 and len(item.answers) <= 3)


def unknown_order(
    column: pd.Series, item: Item, categories: Sequence[Item], orders: Sequence[Order]
) -> Doubt:
    """The doubt about one category. The others may show more words of its scale."""
    name = item.name
    for order in orders:
        named = set(map(key, order))
        lacking = [
            _as_in_file(one)
            for one in item.answers
            if not named & {key(one.text), key(_as_in_file(one))}
        ]
        if is_beyond_chance(len(item.answers) - len(lacking), item):
            return Doubt(
                name,
                f"Column {name!r} {holds(column, lacking)}, which {option('order', order)} lacks.",
                f"Add it there; or if it means no answer, say {each('missing', lacking[:6])}. "
                f"Another scale needs an {option('order')} of its own.",
            )
    labels = [answer.text for answer in item.answers]
    are_own = True
    for other in categories:
        # Only a column with mostly the same words is on the same scale.
        if 2 * len(words_of(other) & words_of(item)) > min(len(other.answers), len(item.answers)):
            labels += [answer.text for answer in other.answers]
            are_own &= words_of(other) == words_of(item)
    labels = sorted({key(label): label for label in labels}.values())
    neither = [label for label in labels if yes_or_no(label) is None]
    is_third = len(neither) == 1 and len(labels) > 2
    no_answers = neither if is_third else [label for label in labels if says_no_answer(label)]
    advice = f"If they have an order, list them from lowest to highest in {option('order')}."
    in_codebook = (
        "If these answers have an order, put the lowest first and change the kind to ordered."
    )
    if no_answers:
        advice += f" If {listed(no_answers)} means no answer, say {each('missing', no_answers)}."
        in_codebook += f" If {listed(no_answers)} means no answer, move it to the column missing."
    whose = "They are" if are_own else "Together, the columns with similar labels hold"
    return Doubt(
        name,
        f"Column {name!r} holds labels whose order is unknown.",
        f"{whose} {listed(labels, 21)}. {advice} Labels that have no order need a yes/no "
        "column each.",
        in_codebook,
    )


def _as_in_file(answer: Answer) -> str:
    """An answer's text, but "1_yes" where that was labelled "yes"."""
    return str(answer.value) if without_number(answer.value) == answer.label else answer.text
