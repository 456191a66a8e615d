"""The cost of simplicity on a user's table, and the recommended score as a form."""

from functools import cached_property
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plainscore.errors import InputError
from plainscore.evaluation.splits import REPEATS
from plainscore.options import option
from plainscore.plots.scores import SHORT_NAMES, plot_weights
from plainscore.plots.style import BLUE, GREY
from plainscore.publish.explorer import Menu, Slider
from plainscore.questionnaire.bands import in_full
from plainscore.questionnaire.item import Item
from plainscore.questionnaire.sample import Sample
from plainscore.reports.forms import decimals
from plainscore.reports.report import Report, Run, explorer
from plainscore.results import Summary
from plainscore.scores.item_table import item_table
from plainscore.scores.point_score import score_name
from plainscore.scores.rounding import level_name
from plainscore.scores.scorecard import Line, in_digits
from plainscore.scores.study import cost_of_simplicity
from plainscore.wording import counted, interval_words

_CUTOFFS_SHOWN = 25
_NAMED_BARS = 30


class ScoreReport(Report):
    """Every method at every level of rounding, and the simplest score that loses little."""

    name = "score"
    repeats = REPEATS

    def __init__(
        self, sample: Sample, run: Run, resamples: int, tolerance: float, prevalence: float | None
    ) -> None:
        super().__init__(sample, run)
        assert sample.outcome is not None
        X, y = sample.items, sample.outcome
        if X.shape[1] >= len(X):
            raise InputError(
                f"There are {counted(X.shape[1], 'item')} but only {counted(len(X), 'row')} with "
                f"no gap, and a score needs more rows. Choose fewer with {option('items')}."
            )
        self.cases, self.prevalence = int(y.sum()), prevalence
        self.study = cost_of_simplicity(
            X, y, resamples=resamples, tolerance=tolerance, random_state=run.seed, n_jobs=run.n_jobs
        )
        self.table = self.study.to_frame()
        self.best = self.study.recommendation
        self.model = self.card = self.best.score.card(prevalence)
        self.items = item_table(X, y)

    @property
    def doubts(self) -> tuple[str, ...]:
        notes = (*self.best.notes, *self.study.notes, *self.card.notes, *self.items.notes)
        return tuple(dict.fromkeys(notes))

    @property
    def score_name(self) -> str:
        """The recommended score in words."""
        return score_name(self.best.method, self.best.digits)

    @cached_property
    def cutoffs(self) -> pd.DataFrame:
        """The held-out figures for each cut-off."""
        return self.best.cutoffs(prevalence=self.prevalence).reset_index()

    @property
    def telling_cutoffs(self) -> pd.DataFrame:
        """The cut-offs that flag some people but not all. Of too many, an even choice."""
        table = self.cutoffs.query("sensitivity > 0 and specificity > 0")
        if len(table) > _CUTOFFS_SHOWN:
            table = table.query("sensitivity > 0.05 and specificity > 0.05")
        places = np.linspace(0, len(table) - 1, min(len(table), _CUTOFFS_SHOWN))
        return table.iloc[places.round().astype(int)]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The study's table, with names for a reader."""
        chosen = self.best.method, self.best.digits
        return [
            row
            | {"chosen": (row["method"], row["digits"]) == chosen}
            | {"method": SHORT_NAMES[row["method"]], "level": level_name(row["digits"])}
            for row in self.table.to_dict("records")
        ]

    def findings(self) -> list[Summary]:
        costs = pd.DataFrame(
            {
                "method": row["method"],
                "score": f"{row['level']} *" if row["chosen"] else row["level"],
                "items": row["items"],
                "expected AUC": _with_interval(row["expected"], row["low"], row["high"]),
                "cost": ""
                if row["digits"] == "refined"
                else _with_interval(row["cost"], row["cost_low"], row["cost_high"]),
            }
            for row in self.rows
        )
        reading = (
            "The AUC is the chance that a case scores above a control: 0.5 is a coin toss and 1 is "
            "perfect. The expected AUC is measured on people left out of the fit. A score's cost "
            "is the AUC lost by rounding its weights. Intervals are 95%; * is recommended."
        )
        lines = "".join(
            f"\n{_in_words(line, self.card.codebook[line.item])}" for line in self.card.lines
        )
        form = f"To score a person, add up these points.\n{lines}"
        risks = self.card.risk_summary()
        return [
            Summary(reading, costs),
            Summary(" ".join([self.best.summary().headline, *self.best.notes])),
            *([Summary(form, sequel=risks)] if self.card.lines else []),
        ]

    def results(self) -> dict[str, Any]:
        points = self.best.score.points_
        return {
            "cases": self.cases,
            "items": self.with_questions(self.items.to_frame()),
            "study": self.table,
            "recommendation": self.best.to_frame().assign(reason=self.best.reason),
            "card": self.with_questions(points[points != 0].to_frame()),
            "form": self.card.by_answer(),
            "risk": self.card.risk.reset_index(),
            "cutoffs": self.cutoffs,
            "calibration": self.best.calibration().reset_index(),
            "selection": self.with_questions(self.study.selection()),
            "resamples": self.study.resamples,
            "tolerance": self.study.tolerance,
            "prevalence": self.prevalence,
        }

    def calibration_plot(self) -> Axes:
        """The calibration, enlarged where cases are so rare that every risk is low."""
        ax = self.best.plot()
        highest = self.best.calibration()[["predicted", "observed"]].max(axis=None)
        ends = (0, min(1, np.ceil(4 * highest + 0.1) / 4))
        ax.set(xlim=ends, ylim=ends)
        return ax

    def explorer(self) -> Markup:
        """The points and the expected AUC of each method at each number of digits."""
        table, points = self.table.set_index(["method", "digits"]), self.study.points()
        levels = {level_name(level): level for level in table.index.unique("digits")}
        ends = table[["low", "high", "expected"]].stack()

        def draw(method: str, digits: str) -> tuple[Figure, str]:
            figure, (bars, aucs) = plt.subplots(2, figsize=(6.4, 4.4), height_ratios=[3, 2])
            names = points.index.astype(str)
            short = names.str.len().max() <= 12
            weights = points[method, digits].set_axis(names if short else range(1, len(names) + 1))
            plot_weights(weights, bars, named=len(names) <= _NAMED_BARS)
            bars.set(ylabel="Weight" if digits == "refined" else "Points")
            if not short or len(names) > _NAMED_BARS:
                bars.set_title("Items, in the order of their table")
            if digits != "refined":
                bars.set(ylim=(-3.2, 3.2), yticks=range(-3, 4))
            for at, level in enumerate(levels.values()):
                row, colour = table.loc[method, level], BLUE if level == digits else GREY
                aucs.vlines(at, row["low"], row["high"], color=colour)
                aucs.plot(at, row["expected"], "o", color=colour, ms=9 if level == digits else 4)
            aucs.set(ylabel="Expected AUC", ylim=(ends.min() - 0.02, ends.max() + 0.02))
            aucs.set_xticks(range(len(levels)), list(levels))
            row = table.loc[method, digits]
            cost = (
                "" if digits == "refined" else f" The cost of rounding is {decimals(row['cost'])}."
            )
            return figure, (
                f"The {score_name(method, digits)} uses {row['items']:.0f} of {len(names)} items. "
                f"Its expected AUC is {row['expected']:.3f} "
                f"({interval_words(row['low'], row['high'])}).{cost}"
            )

        return explorer(
            draw,
            method=Menu({SHORT_NAMES[method]: method for method in table.index.unique("method")}),
            digits=Slider(levels, label="Digits"),
            start={"method": self.best.method, "digits": self.best.digits},
        )


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{value:z.3f}" + ("" if np.isnan(low) else f" ({low:z.3f} to {high:z.3f})")


def _in_words(line: Line, item: Item) -> str:
    name = f"{item.name}" + "".join(f" ({part})" for part in (item.question, item.unit) if part)
    if item.is_free:
        first = "" if item.mirror is None else f"take it from {in_full(item.mirror)}, then "
        return f"  {name}: {first}multiply by {in_digits(line.step or 0)}"
    # Where the answers are the very numbers that the score multiplies, a list says nothing more.
    pairs = list(zip(item.answers, line.points.values(), strict=True))
    is_even = [points for _, points in pairs] == [code * line.step for code in item.codes]
    if is_even and not item.labels:
        return f"  {name}: multiply by {in_digits(line.step or 0)}"
    return f"  {name}: " + "; ".join(f"{one.text} earns {in_digits(n)}" for one, n in pairs)
