"""Bias and coverage of the fuzzy regression's slope, on simulated ratings.

Usage: python benchmarks/fuzzy_slopes.py [SAMPLES]
"""

import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import plainscore as ps

PEOPLE = 300


class Design(NamedTuple):
    source: str
    items: int
    categories: int
    floor: bool = False
    gaps: str = "none"


DESIGNS = [
    Design("tree", 4, 4),
    Design("tree", 7, 4),
    Design("tree", 14, 4),
    Design("tree", 25, 3, floor=True),
    Design("thresholds", 4, 7),
    Design("thresholds", 4, 3, floor=True, gaps="random"),
    Design("tree", 7, 5, gaps="random"),
    Design("thresholds", 25, 3, gaps="random"),
    Design("tree", 4, 4, gaps="by predictor"),
    Design("thresholds", 7, 5, floor=True, gaps="by predictor"),
    Design("thresholds", 7, 4, gaps="by answer"),
    Design("tree", 4, 3, floor=True, gaps="by predictor"),
]


def complete_ratings(design, people, rng):
    """A predictor that adds 0.5 to every trait, and ratings from a linear tree or a cut-up line."""
    x, steps = rng.normal(size=people), design.categories - 1
    easiness = np.linspace(1, -1, design.items) - 2 * design.floor
    if design.source == "tree":
        traits = 0.5 * x[:, None] + rng.multivariate_normal(
            np.zeros(steps), 0.45 * np.eye(steps) + 0.55, people
        )
        chances = expit(traits[:, None, :] + easiness[:, None] + np.linspace(1, 0, steps))
        return x, 1.0 + (rng.random(chances.shape) < chances).cumprod(axis=2).sum(axis=2)
    # A skewed trait, and items that follow it unequally: no tree is true of these.
    trait = 0.5 * x + (rng.gamma(4, size=people) - 4) / 2
    feeling = np.outer(trait, np.resize([0.6, 1.4, 1.0], design.items)) + easiness
    feeling += rng.normal(size=feeling.shape)
    return x, 1.0 + np.digitize(feeling, np.linspace(-2, 2, steps + 2)[1:-1])


def with_gaps(design, x, ratings, rng):
    """A fifth or so go missing: anywhere, or in the harder items as x or the first answer rises."""
    harder = np.arange(design.items) >= design.items / 2
    chance = {
        "none": 0,
        "random": 0.2,
        "by predictor": np.outer(expit(x - 0.5), harder),
        "by answer": np.outer(expit(ratings[:, 0] - ratings[:, 0].mean() - 0.5), harder),
    }[design.gaps]
    return np.where(rng.random(ratings.shape) < chance, np.nan, ratings)


def measure(design, samples, rng):
    x, ratings = complete_ratings(design, 400_000, rng)
    truth, rows = np.polyfit(x, ratings.mean(axis=1), 1)[0], []
    for _ in range(samples):
        x, ratings = complete_ratings(design, PEOPLE, rng)
        ratings, data = with_gaps(design, x, ratings, rng), pd.DataFrame({"x": x})
        tree = ps.IRTree(categories=range(1, design.categories + 1)).fit(ratings)
        numbers = ps.fuzzify(tree, ratings).mean(axis=1)
        default = ps.fuzzy_regression(numbers, "x", data)
        paper = ps.fuzzy_regression(numbers, "x", data, correct=False)
        for name, fit in {"default": default, "plain": default.crisp, "paper": paper}.items():
            low, high = fit.conf_int().loc["x"]
            rows.append((name, fit.params["x"] / truth, low <= truth <= high))
    found = pd.DataFrame(rows, columns=["fit", "share", "covers"]).groupby("fit", sort=False)
    cells = [f"{share:.3f} | {covers:.1%}" for share, covers in found.mean().to_numpy()]
    return [*cells, f"{found['share'].sem()['default']:.3f}"]


if __name__ == "__main__":
    samples = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    print("Design, then share of the true slope and coverage: default, plain, paper; MC error")
    for seed, design in enumerate(DESIGNS):
        cells = measure(design, samples, np.random.default_rng(seed))
        print("|", " | ".join(map(str, [*design, *cells])), "|", flush=True)
