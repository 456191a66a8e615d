"""Long work in pieces: spread over joblib's workers, with a progress bar."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

Task = TypeVar("Task")
Value = TypeVar("Value")

BOOK_BUILD_VARIABLE = "PLAINSCORE_BOOK_BUILD"


def building_book() -> bool:
    """Whether this process runs a chapter for the HTML book."""
    return BOOK_BUILD_VARIABLE in os.environ


def progress(steps: Iterable[Task], label: str, total: int | None = None) -> Iterable[Task]:
    """Show a bar with the time left, after two seconds: in a terminal or notebook, not a log."""
    hidden = True if building_book() else None
    return tqdm(steps, desc=label, total=total, delay=2, leave=False, disable=hidden)


def run_tasks(
    work: Callable[[Task], Value], tasks: Sequence[Task], label: str, n_jobs: int | None = None
) -> list[Value]:
    """Apply ``work`` to each task, in order, on whichever joblib backend is active.

    A task carries its own seed and runs on one thread, so the values do not depend on ``n_jobs``.
    """
    calls = (delayed(_on_one_thread)(work, task) for task in tasks)
    values = Parallel(n_jobs=n_jobs, return_as="generator")(calls)
    return list(progress(values, label, len(tasks)))


def _on_one_thread(work: Callable[[Task], Value], task: Task) -> Value:
    with threadpool_limits(1):
        return work(task)
