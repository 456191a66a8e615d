"""What a user waits for: a command's first words, and a fit on several threads or processes.

These are times by the clock, so run it on an idle machine.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, process_time, sleep

from joblib.externals.loky import get_reusable_executor
from simulated_table import Table
from threadpoolctl import threadpool_limits

import plainscore as ps

COMMANDS = {"score": ["--outcome=y"], "rules": ["--outcome=y"], "ratings": []}
START = [sys.executable, "-c", "from plainscore.cli import main; main()"]
# A promise, as in "about 25 s left".
ESTIMATE = re.compile(r"\] (.*): \d+%, about ([\d.]+) (s|min|h) left")
SECONDS_IN = {"s": 1, "min": 60, "h": 3600}


def signs(folder: Path) -> None:
    print("| Command | Table | First line | First estimate | End foreseen at | Ended at |")
    print("|---|---|--:|--:|--:|--:|")
    for name, (rows, items) in {
        "score": (740, 19),
        "rules": (7400, 190),
        "ratings": (7400, 190),
    }.items():
        words = [name, Table(rows, items, folder).file, "--items=q*", *COMMANDS[name]]
        began, pipes = monotonic(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen([*START, *words], text=True, **pipes) as process:
            lines = [(monotonic() - began, line) for line in process.stderr]
        ended = monotonic() - began
        assert process.returncode == 0, lines
        promises = [(at, found) for at, line in lines if (found := ESTIMATE.search(line))]
        # An estimate is for one step, so the end is foreseen by the first estimate of the last.
        ends = [
            at + float(found[2]) * SECONDS_IN[found[3]]
            for at, found in promises
            if found[1] == promises[-1][1][1]
        ]
        firsts = [[at for at, _ in lines], [at for at, _ in promises], ends, [ended]]
        times = [one[0] if one else None for one in firsts]
        cells = " | ".join("none" if one is None else f"{one:.1f} s" for one in times)
        print(f"| `{name}` | {rows:,} × {items} | {cells} |", flush=True)


def cards(folder: Path) -> None:
    """How soon `score` has saved its card and written its report. It is then stopped."""
    print("| Table | Ratings | With missing answers | Measurements | With missing | Categories |")
    print("|---|--:|--:|--:|--:|--:|")
    for rows, items in [(233, 20), (500, 120), (150, 200), (500, 200)]:
        table, cells = Table(rows, items, folder), []
        files = table.file, table.export, table.measurements, table.incomplete_measurements
        for source in [*([one] for one in files), [table.file, "--codebook", table.as_categories]]:
            card, report = table.new("card.json"), table.new("report.html")
            words = ["score", *source, "--items=q*", "--outcome=y"]
            words += ["--save", card, "--html", report]
            began, pipes = monotonic(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen([*START, *words], **pipes) as process:
                while not report.exists() and process.poll() is None:
                    sleep(0.05)
                cells.append(f"{monotonic() - began:.1f} s" if card.exists() else "no card")
                process.terminate()
        print(f"| {rows} × {items} | {' | '.join(cells)} |", flush=True)


def threads(folder: Path) -> None:
    print("| `IRTree.fit` | One thread | A thread a core |\n|---|--:|--:|")
    for rows, items in [(740, 19), (740, 190)]:
        fit, cells = partial(ps.IRTree().fit, Table(rows, items, folder).X), []
        fit()  # The first fit pays for imports.
        for count in (1, os.cpu_count()):
            with threadpool_limits(count):
                cells.append("{:.2f} s, CPU {:.2f} s".format(*min(_took(fit) for _ in range(3))))
        print(f"| {rows:,} × {items} | {' | '.join(cells)} |", flush=True)


def jobs(folder: Path) -> None:
    print("| `validate` of rules | `n_jobs=1` | `n_jobs=2` |\n|---|--:|--:|")
    table = Table(740, 19, folder)
    work = partial(ps.validate, ps.RoughClassifier(), table.X, table.y)
    work(resamples=1)
    for resamples in (50, 600):
        cells = [f"{_took(partial(work, resamples=resamples, n_jobs=n))[0]:.1f} s" for n in (1, 2)]
        get_reusable_executor().shutdown()  # Each run pays for starting its workers.
        print(f"| {resamples:,} resamples | {' | '.join(cells)} |", flush=True)


def _took(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds by the clock, and CPU seconds."""
    began, used = monotonic(), process_time()
    work()
    return monotonic() - began, process_time() - used


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cards, signs, threads, jobs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    with TemporaryDirectory() as scratch:
        for part in [parts[only]] if only else parts.values():
            part(Path(scratch))
