"""Feedback on exercises: right or wrong, with a hint, and nothing given away."""

import csv
import json
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from IPython.display import HTML, display

from plainscore.bundled import BOOK
from plainscore.errors import InputError
from plainscore.parallel import building_book
from plainscore.publish import answers
from plainscore.publish.contents import chapters
from plainscore.publish.templates import TEMPLATES
from plainscore.wording import printable

Compute = TypeVar("Compute", bound=Callable[[], Any])

RIGHT, WRONG, UNANSWERED = "✓", "✗", "○"
_AS_A_SHARE = " Give a share from 0 to 1, not a percentage."


@dataclass(frozen=True)
class Answer:
    """How to work out one exercise's answer. It is worked out once, at the first check."""

    compute: Callable[[], Any]
    hint: str
    tolerance: float
    box: str | None = None
    parts: Sequence[str] = ()
    choices: Sequence[str] = ()

    @cached_property
    def value(self) -> Any:
        return _plain(self.compute())

    @property
    def names(self) -> list[str]:
        """What to call each value of a list."""
        return list(self.parts) or [f"value {place + 1}" for place in range(len(self.value))]


_ANSWERS: dict[str, Answer] = {}


def answer(
    exercise: str,
    *,
    hint: str,
    tolerance: float = 1e-9,
    box: str | None = None,
    parts: Sequence[str] = (),
    choices: Sequence[str] = (),
) -> Callable[[Compute], Compute]:
    """Register the function that computes an exercise's number, word, list or set.

    ``box`` labels the answer box of an exercise that needs no Python. ``parts`` names the values
    of a list, and ``choices`` are the words that the box offers.
    """

    def register(compute: Compute) -> Compute:
        _ANSWERS[exercise] = Answer(compute, hint, tolerance, box, parts, choices)
        return compute

    return register


def check(exercise: str, given: Any) -> None:
    """Say whether your answer to an exercise is right, and give a hint if it is not.

    Parameters
    ----------
    exercise
        Its name, as the exercise's cell gives it.
    given
        Your answer: a number, a word, a list or a set. Capital letters do not matter.

    Examples
    --------
    >>> import plainscore as ps
    >>> ps.check("questionnaires-prorate", ...)
    ○ Exercise 1.1 has no answer yet. Replace the ... with your code.
    """
    known, number = _find(str(exercise))
    given = _plain(given)
    if _is_blank(given) and building_book():
        display(HTML(_for_the_page(known)))
    elif _is_blank(given):
        _say(f"{UNANSWERED} Exercise {number} has no answer yet. Replace the ... with your code.")
    elif _agrees(given, known.value, known.tolerance):
        _say(f"{RIGHT} Exercise {number}: right.")
    elif _is_rounded(given, known.value):
        _say(f"{WRONG} Exercise {number}: right, but rounded too much. Give more decimals.")
    else:
        _say(f"{WRONG} Exercise {number}: not yet.{_fault(given, known)} Hint: {known.hint}")


def reveal(exercise: str, found: Any) -> None:
    """End a worked solution: print its answer, which must be one that ``check`` accepts.

    Examples
    --------
    >>> import plainscore as ps
    >>> ps.reveal("optimism-left-out", (1 - 1 / 397) ** 397)
    Answer to exercise 7.1: 0.3674
    """
    known, number = _find(str(exercise))
    found = _plain(found)
    if not _agrees(found, known.value, known.tolerance):
        raise InputError(
            f"This is not the answer to exercise {number}. If you changed an earlier cell, "
            "restart the kernel and run the cells in order."
        )
    in_order = sorted(found, key=_naturally) if isinstance(known.value, Set) else found
    _say(f"Answer to exercise {number}: {_written(in_order)}")


def _fault(given: Any, known: Answer) -> str:
    """Which part of a wrong answer is at fault, as far as that gives nothing away."""
    right, tolerance = known.value, known.tolerance
    if isinstance(right, Set) and isinstance(given, list | Set):
        extra = [one for one in given if not any(_agrees(one, r, tolerance) for r in right)]
        if extra:
            return f" Leave out: {_written(sorted(extra, key=_naturally))}."
        return " Something is missing."
    if _kind(given) != _kind(right):
        return f" The answer is {_kind(right)}."
    if not isinstance(right, list):
        return _AS_A_SHARE if _is_percentage(given, right) else ""
    if len(given) != len(right):
        return f" The list needs {len(right)} values: {', '.join(known.names)}."
    triples = zip(known.names, given, right, strict=True)
    wrong = [name for name, one, other in triples if not _agrees(one, other, tolerance)]
    unit = _AS_A_SHARE if any(map(_is_percentage, given, right)) else ""
    return f" Look again at: {', '.join(wrong)}.{unit}"


def _for_the_page(known: Answer) -> str:
    """The box that checks an answer without Python, or a line to say that there is none."""
    template = TEMPLATES.get_template("answer.html")
    if known.box is None:
        return template.render()
    is_list = isinstance(known.value, list)
    fields = zip(known.names, known.value, strict=True) if is_list else [(known.box, known.value)]
    parts = [
        {"name": name, "value": list(value) if isinstance(value, Set) else value}
        for name, value in fields
    ]
    key = {"parts": parts, "tolerance": known.tolerance, "hint": known.hint}
    # Not a secret: it only keeps a glance at the page's source from spoiling the exercise.
    packed = b64encode(json.dumps(key, allow_nan=False).encode()).decode()
    return template.render(answer=known, parts=parts, is_list=is_list, key=packed)


def _written(value: Any) -> str:
    if isinstance(value, list | Set):
        return ", ".join(map(_written, value)) or "none"
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    return format(value, "z,.0f" if abs(float(value)) >= 1000 else "z.4g").replace("-", "−")


def _naturally(member: Any) -> tuple[int, str]:
    """So that Q9 comes before Q10."""
    return len(str(member)), str(member)


def _say(verdict: str) -> None:
    print(printable(verdict))


def _find(exercise: str) -> tuple[Answer, str]:
    """The answer, and the number that the student's notebook shows."""
    name, number = _released_names().get(exercise, exercise), exercise
    for chapter in chapters(BOOK):
        if name in (numbers := chapter.exercises()):
            # A chapter has a module of its own, or shares that of its part.
            own, shared = (
                f"{answers.__name__}.{one.replace('-', '_')}"
                for one in (chapter.name, chapter.folder)
            )
            import_module(own if find_spec(own) else shared)
            number = numbers[name] if name == exercise else exercise
    if name not in _ANSWERS:
        import_module(f"{answers.__name__}.retired")
    if name not in _ANSWERS:
        raise InputError(
            f"Exercise {exercise!r} has no check. Keep the name that the exercise's cell gives, "
            'as in ps.check("points-by-hand", ...).'
        )
    return _ANSWERS[name], number


def _released_names() -> dict[str, str]:
    """The name of each exercise, by the number that it has in notebooks of earlier releases."""
    table = (files(answers) / "released_numbers.csv").read_text(encoding="utf-8")
    return {row["number"]: row["name"] for row in csv.DictReader(table.splitlines())}


def _plain(value: Any) -> Any:
    """Arrays, Series and tuples as lists, and NumPy's scalars as Python's."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str | Set | Mapping) or not isinstance(value, Iterable):
        return value
    return [_plain(part) for part in value]


def _is_blank(given: Any) -> bool:
    if isinstance(given, list | Set):
        return any(part is ... for part in given)
    return given is ... or given is None


def _is_rounded(given: Any, right: Any) -> bool:
    if not (isinstance(given, float) and isinstance(right, float) and given):
        return False
    return any(given == round(right, decimals) for decimals in (2, 3))


def _is_percentage(given: Any, right: Any) -> bool:
    """Whether the answer is a share, and the number is 100 times it, but for rounding."""
    if not (isinstance(given, int | float) and isinstance(right, float) and 0 < right < 1):
        return False
    return abs(given - 100 * right) <= min(0.5, 10 * right) + 1e-9


def _kind(value: Any) -> str:
    kinds = {bool: "True or False", Real: "a number", str: "a word", list: "a list", Set: "a set"}
    return next((name for kind, name in kinds.items() if isinstance(value, kind)), "")


def _agrees(given: Any, right: Any, tolerance: float) -> bool:
    def agree(one: Any, other: Any) -> bool:
        return _agrees(_plain(one), _plain(other), tolerance)

    if isinstance(right, Set):
        return (
            isinstance(given, list | Set)
            and all(any(agree(one, other) for other in right) for one in given)
            and all(any(agree(one, other) for one in given) for other in right)
        )
    if isinstance(right, list):
        return (
            isinstance(given, list) and len(given) == len(right) and all(map(agree, given, right))
        )
    if isinstance(right, str):
        return str(given).strip().casefold() == right.casefold()
    return isinstance(given, Real) and (given == right or abs(given - right) <= tolerance)
