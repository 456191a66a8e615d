"""Feedback on exercises: right or wrong, with a hint, and nothing given away."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from plainscore.errors import InputError
from plainscore.publish import answers
from plainscore.wording import printable

Compute = TypeVar("Compute", bound=Callable[[], Any])

RIGHT, WRONG, UNANSWERED = "✓", "✗", "○"


@dataclass(frozen=True)
class Answer:
    """How to work out one exercise's answer. It is worked out once, at the first check."""

    compute: Callable[[], Any]
    hint: str
    tolerance: float

    @cached_property
    def value(self) -> Any:
        return _plain(self.compute())


_ANSWERS: dict[str, Answer] = {}


def answer(exercise: str, *, hint: str, tolerance: float = 1e-9) -> Callable[[Compute], Compute]:
    """Register the function that computes an exercise's number, word, list or set."""

    def register(compute: Compute) -> Compute:
        _ANSWERS[exercise] = Answer(compute, hint, tolerance)
        return compute

    return register


def check(exercise: str, given: Any) -> None:
    """Say whether your answer to an exercise is right, and give a hint if it is not.

    Parameters
    ----------
    exercise
        Its number, in quotes: ``"6.1"``.
    given
        Your answer: a number, a word, a list or a set. Capital letters do not matter.

    Examples
    --------
    >>> import plainscore as ps
    >>> ps.check("18.1", ...)
    ○ Exercise 18.1 has no answer yet. Replace the ... with your code.
    """
    known = _find(str(exercise))
    given = _plain(given)
    if _is_blank(given):
        _say(f"{UNANSWERED} Exercise {exercise} has no answer yet. Replace the ... with your code.")
    elif _agrees(given, known.value, known.tolerance):
        _say(f"{RIGHT} Exercise {exercise}: right.")
    elif _is_rounded(given, known.value):
        _say(f"{WRONG} Exercise {exercise}: right as far as it goes. Give more decimals.")
    else:
        wanted = _kind(known.value)
        form = "" if _kind(given) == wanted else f" The answer is {wanted}."
        _say(f"{WRONG} Exercise {exercise}: not yet.{form} Hint: {known.hint}")


def _say(verdict: str) -> None:
    print(printable(verdict))


def _find(exercise: str) -> Answer:
    chapter = exercise.partition(".")[0]
    for part, chapters in answers.CHAPTERS.items():
        if exercise not in _ANSWERS and chapter in map(str, chapters):
            import_module(f"{answers.__name__}.{part}")
    if exercise not in _ANSWERS:
        raise InputError(
            f"Exercise {exercise!r} has no check. Give the number that the exercise shows, "
            'in quotes, as in ps.check("6.1", ...).'
        )
    return _ANSWERS[exercise]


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
