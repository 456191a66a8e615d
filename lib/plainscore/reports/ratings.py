"""A user's ratings as fuzzy numbers, and their regression beside the ordinary one."""

from functools import cached_property
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plainscore.errors import InputError
from plainscore.fuzzy.convergence import NotConvergedError
from plainscore.fuzzy.fuzzification import fuzzify
from plainscore.fuzzy.irtree import IRTree
from plainscore.fuzzy.numbers import FuzzyNumbers
from plainscore.fuzzy.regression import fuzzy_regression
from plainscore.options import option
from plainscore.plots.fuzzy_regression import plot_coefficients
from plainscore.plots.style import BLUE, GREY
from plainscore.publish.explorer import Slider
from plainscore.questionnaire.reliability import cronbach_alpha
from plainscore.questionnaire.sample import Sample
from plainscore.reports.forms import decimals
from plainscore.reports.report import Report, Run, explorer
from plainscore.results import Summary
from plainscore.wording import counted, interval_words

# The shape that a time gives, from an item's quickest answer to its slowest.
_PACES = {"quickest": 1.5, "median": 1.0, "slowest": 0.5}


class RatingsReport(Report):
    """A response tree, a fuzzy number for each rating, and what predicts each person's mean."""

    name = "ratings"

    def __init__(self, sample: Sample, run: Run, tree: str, one_trait: bool) -> None:
        super().__init__(sample, run)
        X = sample.items
        if X.shape[1] < 2:
            raise InputError(f"Ratings need two or more items. Name them with {option('items')}.")
        self.reliability = cronbach_alpha(X)
        scale = range(X.min().min(), X.max().max() + 1)
        fitting = "midpoint" if len(scale) % 2 else "direction"
        if tree not in ("linear", fitting):
            raise InputError(
                f"The ratings run from {scale[0]} to {scale[-1]}, which the {tree} tree does not "
                f"fit. Say {option('tree', fitting)}."
            )
        self.tree = IRTree(tree, "shared" if one_trait else "per_node", scale)
        try:
            self.tree.fit(X)
        except NotConvergedError as error:
            simpler = "" if one_trait else f" A simpler tree may fit: try {option('one_trait')}."
            raise InputError(
                f"The response tree did not converge, so there is no result.{simpler} Check for "
                "items that copy one another, and for too few people."
            ) from error
        times = None if sample.times is None else sample.times.set_axis(X.columns, axis=1)
        self.numbers = fuzzify(self.tree, X, times)
        self.composite = self.numbers.mean(axis=1)
        self.agreement = float(np.corrcoef(self.composite.centroid, self.composite.observed)[0, 1])
        self.fit = None
        if sample.predictors is not None:
            self.fit = fuzzy_regression(self.composite, list(sample.predictors), sample.predictors)

    @property
    def doubts(self) -> tuple[str, ...]:
        notes = self.composite.notes if self.fit is None else self.fit.notes
        return tuple(dict.fromkeys([*self.reliability.notes, *notes]))

    @cached_property
    def items(self) -> pd.DataFrame:
        """Each item's plain ratings, and the means of its fuzzy numbers."""
        X, times = self.sample.items, self.sample.times
        table = self.reliability.to_frame()[["sd", "item_rest"]]
        table.insert(0, "mean", X.mean())
        table["centroid"] = self.numbers.centroid.mean()
        table["width"] = (self.numbers.right - self.numbers.left).mean()
        if times is not None:
            table["time"], table["median_time"] = times.columns, times.median().to_numpy()
        return self.with_questions(table)

    @property
    def traits(self) -> pd.DataFrame:
        """Each trait's standard deviation, then its correlations."""
        table = self.tree.summary().table
        assert table is not None
        # A lone trait correlates with nothing but itself.
        return (table if len(table) > 1 else table.iloc[:, :1]).rename_axis("trait").reset_index()

    @property
    def terms(self) -> pd.DataFrame | None:
        """The regression's table, with categories named as in ``site: Geneva``."""
        if self.fit is None:
            return None
        table = self.fit.to_frame().rename_axis("term").reset_index()
        names = {
            f"{name}[T.{level}]": f"{name}: {level} (against {column.cat.categories[0]})"
            for name, column in self.fit.design.data.select_dtypes("category").items()
            for level in column.cat.categories
        }
        return table.replace({"term": names})

    def slopes_plot(self) -> Axes:
        """The regression's slopes, under the names that its table gives them."""
        assert self.terms is not None
        return plot_coefficients(self.terms.set_index("term"), None)

    def findings(self) -> list[Summary]:
        low, high = self.reliability.interval
        scale = (
            f"The mean rating is {self.composite.observed.mean():.2f}, on a scale from "
            f"{self.tree.categories_[0]} to {self.tree.categories_[-1]}. Cronbach's alpha is "
            f"{self.reliability.alpha:.3f} ({interval_words(low, high)}). A response tree "
            f"with {counted(self.tree.mapping_.shape[1], 'decision')} turned each rating into a "
            "fuzzy number: its centroid is where it balances, and its width how many steps of the "
            f"scale it spans. People's centroids correlate {self.agreement:.4f} with their plain "
            "means."
        )
        findings = [Summary(scale, self.items.drop(columns="question"))]
        if self.terms is not None:
            names = ["term", "crisp_estimate", "crisp_low", "crisp_high", "estimate", "low", "high"]
            shown = ["term", "plain", "low", "high", "fuzzy", "low", "high"]
            regression = (
                "The change in a person's mean rating for one unit of each predictor, with 95% "
                "intervals: first from the plain ratings, which is the one to report, then from "
                "the fuzzy numbers."
            )
            findings.append(
                Summary(regression, self.terms[names].set_axis(shown, axis=1), slopes=True)
            )
        return findings

    def results(self) -> dict[str, Any]:
        low, high = self.reliability.interval
        tree = {"tree": self.tree.tree, "loglik": self.tree.loglik_, "aic": self.tree.aic_}
        return {
            "items": self.items,
            "reliability": [{"alpha": self.reliability.alpha, "low": low, "high": high}],
            "tree": [tree | {"centroid_correlation": self.agreement}],
            "traits": self.traits,
            "easiness": self.tree.to_frame().reset_index(),
            "regression": [] if self.terms is None else self.terms,
        }

    def explorer(self) -> Markup:
        """The fuzzy mean of a made-up person who gives every item the same rating."""
        steps, items = self.tree.categories_, self.sample.items.columns
        people = pd.DataFrame(dict.fromkeys(items, steps), steps)
        chances = self.tree.probabilities(people).groupby(level=0).mean()
        means = fuzzify(self.tree, people).mean(axis=1)
        grid = np.linspace(steps[0], steps[-1], 241)

        def draw(rating: int, pace: float = 1.0) -> tuple[Figure, str]:
            mean = means.loc[rating]
            number = FuzzyNumbers(mean.left, mean.center, mean.right, pace)
            places = np.union1d(grid, [number.center])
            figure, ax = plt.subplots(figsize=(6.4, 3.0))
            ax.bar(steps, chances.loc[rating], 0.3, color=GREY, lw=0, label="Chance of each rating")
            ax.plot(places, number.membership(places), color=BLUE, label="Fuzzy number")
            ax.set(xlabel="Rating", ylabel="Chance, or membership", xticks=steps, ylim=(0, 1.04))
            ax.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
            left, center, right = (decimals(x, 2) for x in (mean.left, mean.center, mean.right))
            return figure, (
                f"Someone who rates every item {rating} gets a fuzzy mean from {left} to {right}, "
                f"with its peak at {center} and a fuzziness of {number.fuzziness:.2f}."
            )

        controls: dict[str, Any] = {"rating": Slider(steps.tolist(), label="Rating")}
        start: dict[str, Any] = {"rating": int(steps[len(steps) // 2])}
        if self.sample.times is not None:
            controls["pace"], start["pace"] = Slider(_PACES, label="Time taken"), 1.0
        return explorer(draw, start=start, **controls)
