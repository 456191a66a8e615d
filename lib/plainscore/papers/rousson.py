"""The figures that Rousson et al. (2023) print in their text, and our test of the intervals."""

import pandas as pd

from plainscore.bundled import DATA


def printed_figures() -> pd.DataFrame:
    """The results that the paper's text quotes for its real sample, by method and digits."""
    table = pd.read_csv(DATA / "rousson2023_printed.csv", dtype={"digits": str})
    return table.set_index(["method", "digits"])


def interval_coverage() -> pd.DataFrame:
    """The simulation that ``benchmarks/interval_coverage.py`` wrote: a row per cell and score."""
    return pd.read_csv(DATA / "coverage.csv", dtype={"digits": str})


def recommendation_record() -> pd.DataFrame:
    """The simulation that ``benchmarks/recommendation.py`` wrote: a row for each world."""
    return pd.read_csv(DATA / "recommendation.csv")


def published_intervals() -> pd.DataFrame:
    """The simulation that ``benchmarks/published_intervals.py`` wrote: a row for each interval."""
    return pd.read_csv(DATA / "intervals.csv")
