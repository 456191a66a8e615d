"""The study of the cost of simplicity, timed beside R; its growth with the rows; the best sum.

Each measurement runs on one thread in a process of its own, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import resource
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

import plainscore as ps

HERE = Path(__file__).parent
SIM233 = HERE.parent / "tests/scores/r_answers/sim233.csv"
RESAMPLES = 500


def timed(work, X, y):
    with threadpool_limits(1):
        start = time.process_time()
        work(X, y)
        seconds = time.process_time() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def alone(work, X, y):
    """CPU seconds, and the peak megabytes of a fresh process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(timed, work, X, y).result()


def study(X, y):
    return ps.cost_of_simplicity(X, y, resamples=RESAMPLES).to_frame()


def short_study(X, y):
    return ps.cost_of_simplicity(X, y, resamples=10).to_frame()


def best_sum(X, y):
    return ps.BestSumScore().fit(X, y)


def beside_r():
    table = pd.read_csv(SIM233)
    X, y = table.drop(columns="y"), table["y"]
    seconds, megabytes = alone(study, X, y)
    command = ["Rscript", HERE / "study.R", SIM233, str(RESAMPLES)]
    in_r = float(subprocess.run(command, capture_output=True, check=True).stdout)
    print(f"study: {seconds:.1f} s, {megabytes:.0f} MB; R {in_r:.0f} s; ratio {in_r / seconds:.1f}")
    print("best sum of 20 items: {:.2f} s, {:.0f} MB".format(*alone(best_sum, X, y)))


def simulated(rows):
    """Twenty correlated yes/no items. A ``Population`` would repeat its rows at these sizes."""
    rng = np.random.default_rng(0)
    X = (0.65 * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 20)) > 0.4).astype(int)
    return X, rng.random(rows) < expit(X @ np.linspace(0, 0.7, 20) - 3.5)


def growth():
    before = None
    for rows in (1_000, 10_000, 100_000):
        seconds, megabytes = alone(short_study, *simulated(rows))
        ratio = f" ({seconds / before:.1f} times)" if before else ""
        print(f"{rows:,} rows: {seconds:.1f} s{ratio}, {megabytes:.0f} MB")
        before = seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["r", "growth"])
    {"r": beside_r, "growth": growth}[parser.parse_args().part]()
