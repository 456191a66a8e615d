"""Coverage of the 95% intervals for omega, pooled rates, probit slopes and trait slopes.

Everything is simulated. Usage: python benchmarks/further_coverage.py [SAMPLES]
"""

import sys
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit

import plainscore as ps


def skewed_ratings(people, rng):
    loadings = np.linspace(0.5, 0.8, 6)
    noise = rng.normal(size=(people, 6)) * np.sqrt(1 - loadings**2)
    return np.digitize(rng.normal(size=(people, 1)) * loadings + noise, [0, 0.8, 1.5])


@cache
def true_omega():
    return ps.factor_model(skewed_ratings(300_000, np.random.default_rng(99))).omega


def omega(people, rng):
    model = ps.factor_model(skewed_ratings(people, rng))
    return model.omega, *model.interval, true_omega()


def sensitivity(studies, people, rng):
    seed = rng.integers(2**31)
    counts = ps.datasets.screening_studies(studies, people=people, random_state=seed).items
    return *ps.bivariate_meta_analysis(counts).to_frame().iloc[0, :3], expit(1.5)


def probit(keep_gaps, rng):
    x, u, noise = rng.normal(size=(3, 300))
    w = 0.5 * x + u
    X = pd.DataFrame({"x": x, "w": np.where(np.arange(300) < 200, np.nan, w)})
    y, first = 0.5 * x + 0.5 * w + noise > 0, 0 if keep_gaps else 200
    fit = ps.probit_with_gaps(X[first:], y[first:])
    return *fit.to_frame().loc["x", ["estimate", "low", "high"]], 0.5


def trait_slope(items, rng):
    x = rng.normal(size=300)
    side, extreme = rng.normal(size=(2, 300, 1)) + np.linspace(-1, 1, items)
    chances = expit([side, extreme + 0.5 * x[:, None]])
    high, strong = rng.random(chances.shape) < chances
    ratings = np.where(high, 3 + strong, 2 - strong)
    tree = ps.IRTree("direction").fit(ratings, predictors=pd.DataFrame({"x": x}))
    return *tree.effects_.table.loc[("extreme", "x"), ["estimate", "low", "high"]], 0.5


DESIGNS = {
    "Omega, 6 skewed ratings, 100 people": partial(omega, 100),
    "Omega, 6 skewed ratings, 400 people": partial(omega, 400),
    "Typical sensitivity, 6 studies of 40 to 150": partial(sensitivity, 6, (40, 150)),
    "Typical sensitivity, 15 studies of 150 to 600": partial(sensitivity, 15, (150, 600)),
    "Probit slope, the 100 complete rows": partial(probit, False),
    "Probit slope, with 200 incomplete rows too": partial(probit, True),
    "Slope on a trait, 4 items": partial(trait_slope, 4),
    "Slope on a trait, 14 items": partial(trait_slope, 14),
}

if __name__ == "__main__":
    samples = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    print("Design, truth, mean and SD of the estimates, coverage, samples refused")
    for seed, (name, design) in enumerate(DESIGNS.items()):
        rng, rows, refused = np.random.default_rng(seed), [], 0
        for _ in range(samples):
            try:
                rows.append(design(rng))
            except ps.InputError:
                refused += 1
        estimate, low, high, truth = np.transpose(rows)
        figures = f"{truth[0]:.3f} | {estimate.mean():.3f} | {estimate.std(ddof=1):.3f}"
        covers = np.mean((low <= truth) & (truth <= high))
        print(f"| {name} | {figures} | {covers:.1%} | {refused} |", flush=True)
