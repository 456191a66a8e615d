"""Long work in counted pieces: on one thread each, and spread over joblib's workers."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Sized
from contextlib import ExitStack, contextmanager
from functools import cache
from time import monotonic
from typing import TypeVar

import numpy as np
from joblib import Parallel, cpu_count, delayed, effective_n_jobs
from joblib.parallel import LokyBackend, MultiprocessingBackend, get_active_backend
from threadpoolctl import ThreadpoolController, threadpool_limits

from plainscore.progress import current_reporter, interactive_display, reporting, stage

Task = TypeVar("Task")
Value = TypeVar("Value")

BOOK_BUILD_VARIABLE = "PLAINSCORE_BOOK_BUILD"
# A new process imports NumPy, pandas and scikit-learn before it does any work.
SECONDS_TO_START_WORKERS = 4.0
_TASKS_A_WORKER_A_ROUND = 8


def building_book() -> bool:
    """Whether this process runs a chapter for the HTML book."""
    return BOOK_BUILD_VARIABLE in os.environ


def progress(
    steps: Iterable[Task], label: str, total: int | None = None
) -> Generator[Task, None, None]:
    """Count the steps, and show the time left: in a terminal or a notebook, but not in a log.

    Inside a command or other counted work, the reporter that is already running decides what to
    show.
    """
    if total is None and isinstance(steps, Sized):
        total = len(steps)
    with ExitStack() as stack:
        if current_reporter() is None:
            display = None if building_book() else interactive_display()
            stack.enter_context(reporting(display))
        counter = stack.enter_context(stage(label, total))
        for step in steps:
            yield step
            counter.advance()


def run_tasks(
    work: Callable[[Task], Value], tasks: Sequence[Task], label: str, n_jobs: int | None = None
) -> list[Value]:
    """Apply ``work`` to each task, in order, on whichever joblib backend is active.

    A task carries its own seed and runs on one thread, so the values do not depend on ``n_jobs``.
    """
    _keep_freed_memory()
    with threadpool_limits(1):
        return list(progress(_values(work, tasks, n_jobs), label, len(tasks)))


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep linear algebra on one thread, in a block or as a decorator.

    A fit makes many small products. Threads spend longer waiting for each other than they save,
    the more so as NumPy and SciPy each bring a pool of their own.
    """
    with _linear_algebra().limit(limits=1):
        yield


@cache
def _linear_algebra() -> ThreadpoolController:
    """Finding the libraries takes as long as a small fit, so it is done once."""
    import scipy.linalg  # noqa: F401  # A library is found only once it is loaded.

    return ThreadpoolController().select(user_api="blas")


def _values(
    work: Callable[[Task], Value], tasks: Sequence[Task], n_jobs: int | None
) -> Iterator[Value]:
    """Work here until the pace shows that new processes would save more than they cost."""
    backend, workers = get_active_backend()[0], effective_n_jobs(n_jobs)
    if workers > 1 and not isinstance(backend, LokyBackend | MultiprocessingBackend):
        yield from _from_workers(work, tasks, n_jobs)  # Threads, or a cluster that is running.
        return
    began, cores = monotonic(), min(workers, cpu_count()) if workers > 1 else 1
    for done, task in enumerate(tasks, start=1):
        yield work(task)
        left = len(tasks) - done
        rounds = -(-left // cores)
        if (left - rounds) * (monotonic() - began) / done > SECONDS_TO_START_WORKERS:
            yield from _from_workers(work, tasks[done:], cores)
            return


def _from_workers(
    work: Callable[[Task], Value], tasks: Sequence[Task], n_jobs: int | None
) -> Iterator[Value]:
    calls = [delayed(_on_one_thread)(work, task) for task in tasks]
    if getattr(get_active_backend()[0], "supports_return_generator", False):
        yield from Parallel(n_jobs, return_as="generator")(calls)
        return
    # This backend returns nothing until all its tasks are done, so it gets them a few at a time.
    size = _TASKS_A_WORKER_A_ROUND * effective_n_jobs(n_jobs)
    with Parallel(n_jobs) as pool:
        for first in range(0, len(calls), size):
            yield from pool(calls[first : first + size])


def _on_one_thread(work: Callable[[Task], Value], task: Task) -> Value:
    _keep_freed_memory()
    with threadpool_limits(1):
        return work(task)


def _keep_freed_memory() -> None:
    """Each refit makes and frees the same large arrays, and should reuse their memory.

    Linux's allocator returns a freed block to the system, unless it has freed a larger one before.
    To fetch that memory again took up to a quarter of the time for a wide table.
    """
    np.empty(30_000_000, np.uint8)
