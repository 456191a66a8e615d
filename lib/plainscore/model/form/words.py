"""Numbers, answers and small print, as both the page and the terminal word them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from plainscore.coding.bands import in_full
from plainscore.coding.item import CATEGORY, Item
from plainscore.model.form.layout import Layout
from plainscore.wording import counted

NO_ANSWER = "no answer"
TICK_ONE = ": tick one"
IN_ADDITION = "In addition, if"
CAUTION = "Validate this model in a new sample before you use it for a decision about a person."


def in_digits(points: float) -> str:
    """Points to seven digits, so that a sum done by hand gives the same risk in percent."""
    return in_full(float(f"{points:.7g}"))


def signed(points: float) -> str:
    """Points with their sign, so that nobody takes them for an answer."""
    return f"+{in_digits(points)}" if points > 0 else in_digits(points)


def answers_in_words(item: Item, places: Sequence[int]) -> str:
    """Some of an item's answers, given by their places: "1 to 3", or "never / rarely"."""
    texts = [item.answers[place].text for place in places]
    are_neighbours = all(second == first + 1 for first, second in pairwise(places))
    if len(places) == 1 or not are_neighbours or item.kind == CATEGORY:
        return " / ".join(texts)
    answers = [item.answers[place] for place in places]
    if any(answer.label for answer in answers):
        return " / ".join(texts)
    if item.bands:
        bands = [item.bands[place] for place in places]
        meet = all(a.high == b.low and a.with_high != b.with_low for a, b in pairwise(bands))
        is_everything = len(bands) == len(item.bands)
        if meet and not is_everything:
            return str(replace(bands[0], high=bands[-1].high, with_high=bands[-1].with_high))
    elif all(answer.is_number for answer in answers):
        if len(texts) == 2:
            return " or ".join(texts)
        if all(float(b.value) == float(a.value) + 1 for a, b in pairwise(answers)):
            return f"{texts[0]} to {texts[-1]}"
    return " / ".join(texts)


def missing_limit(most_missing: int, result: str) -> str:
    """A sentence on how many answers may be missing."""
    if most_missing == 0:
        return f"If any answer is missing, there is no {result}."
    return f"With more than {counted(most_missing, 'missing answer')}, there is no {result}."


def small_print(layout: Layout) -> str:
    """How to read the table of risks, and where the form came from."""
    sentences = []
    if any(question.studied for question in layout.questions):
        sentences.append(
            "“Studied” is the sample's range, rounded outwards. Outside it, the model is untested."
        )
    sentences.append(layout.risks.on_people)
    if layout.line is not None:
        intercept, slope = map(in_digits, layout.line)
        term = "total" if slope == "1" else f"{slope} × total"
        sentences.append(
            "Where a row has a range of risks, the exact log-odds are "
            f"{intercept} + {term}.".replace("+ -", "- ")
        )
    return " ".join(filter(None, [*sentences, layout.small_print, layout.about.made_from]))
