"""Options as the user types them, so that a message can name the one that settles it."""

import csv
import io
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_IN_SHELL = ContextVar("in_shell", default=False)


@contextmanager
def shell_spelling() -> Iterator[None]:
    """Within this, messages say ``--missing=99`` where they would say ``missing=99``."""
    token = _IN_SHELL.set(True)
    try:
        yield
    finally:
        _IN_SHELL.reset(token)


def option(name: str, value: Any = ...) -> str:
    """An option and its value, ready to paste into a call or a command."""
    if not _IN_SHELL.get():
        typed = f"{name}=" if value is ... else f"{name}={value!r}"
        # Most messages that call for it come from a later step, which does not take it.
        return f"{typed} in read_table" if name == "missing" else typed
    flag = "--" + name.replace("_", "-")
    if value is ...:
        return flag
    if isinstance(value, Mapping):
        value = "=".join(map(str, *value.items()))
    elif isinstance(value, list):
        value = join_list(value)
    return f"{flag}={quoted(str(value))}"


def quoted(text: str) -> str:
    """The text as one word of a command."""
    # Double quotes work in Windows' shell too, but a Unix shell expands these signs inside them.
    word = shlex.quote(text)
    if word == text or any(sign in text for sign in '"$`\\!'):
        return word
    return f'"{text}"'


def each(name: str, values: Iterable[Any]) -> str:
    """An option that is repeated in a command, and takes a list in a call."""
    values = list(values)
    if _IN_SHELL.get():
        return " ".join(option(name, value) for value in values)
    return option(name, values)


def renaming(names: Mapping[int, str]) -> str:
    """The option that gives these columns these names."""
    if _IN_SHELL.get():
        return each("rename", [{place: name} for place, name in names.items()])
    return f"{option('rename', dict(names))} in read_table"


def as_list(values: Any) -> list[Any]:
    """One value or several, as a list."""
    if values is None:
        return []
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def split_list(text: str) -> list[str]:
    """The parts of ``a, b, "c, d"``."""
    parts = next(csv.reader([" ".join(text.split())], skipinitialspace=True), [])
    return [part.strip() for part in parts if part.strip()]


def join_list(parts: Iterable[object]) -> str:
    """The text that :func:`split_list` splits into these parts."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(parts)
    return text.getvalue()
