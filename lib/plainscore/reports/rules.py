"""If–then rules for a user's table, judged on people whom they never saw."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.base import clone

from plainscore.errors import InputError
from plainscore.evaluation.held_out import HeldOut, hold_out, refitter_of
from plainscore.evaluation.splits import MOST_FOLDS, Splits
from plainscore.plots.style import BLUE, GREY, INK
from plainscore.publish.explorer import Slider
from plainscore.questionnaire.sample import Sample
from plainscore.reports.report import Report, Run, explorer
from plainscore.results import Summary
from plainscore.rough.classifier import RoughClassifier
from plainscore.rough.rules import RuleSet
from plainscore.wording import counted, listed, percent

_SIZES = (2, 3, 5, 8, 13, 21)
_RULES_SHOWN = 50
_FEWEST_ROWS = 10


class RulesReport(Report):
    """The rules learnt from everyone, and how rules learnt in the same way do in held-out folds."""

    name = "rules"

    def __init__(self, sample: Sample, run: Run, min_support: int, max_rules: int | None) -> None:
        super().__init__(sample, run)
        assert sample.outcome is not None
        if sample.rows_used < _FEWEST_ROWS:
            raise InputError(
                f"Rules need at least {_FEWEST_ROWS} rows to be learnt and judged, and there are "
                f"{sample.rows_used}."
            )
        y = sample.outcome
        self.outcome = y.map(dict(enumerate(sample.classes))) if sample.classes else y
        self.classifier = RoughClassifier(min_support=min_support, max_rules=max_rules)
        self.model: RuleSet = self.classifier.fit(sample.items, self.outcome).rules_
        if sample.classes:
            self.model = replace(self.model, case=self.model.classes.index(sample.classes[1]))
        # As in validate, the cases come last.
        self.labels = list(self.model.classes[:: -1 if self.model.case == 0 else 1])
        self.splits = Splits.draw(pd.Index(self.labels).get_indexer(self.outcome), 1, run.seed)
        self.folds = self.splits.folds
        judged = self._hold_out(self.classifier, None if len(self.labels) == 2 else 1)
        self.held_out, self.auc = judged.confusion(self.labels), judged.auc
        self.class_sizes = self.outcome.value_counts()
        self.baseline = self.class_sizes.max() / sample.rows_used

    @property
    def doubts(self) -> tuple[str, ...]:
        doubts = list(self.model.notes)
        if self.held_out.interval[0] <= self.baseline:
            doubts.append(
                "The held-out accuracy is not clearly above that of always naming the commonest "
                f"class ({percent(self.baseline)})."
            )
        if len(few := self.class_sizes.index[self.class_sizes < MOST_FOLDS]):
            doubts.append(
                f"Under {MOST_FOLDS} people have the class {listed(few)}: too few to judge."
            )
        return tuple(doubts)

    @cached_property
    def rules(self) -> pd.DataFrame:
        """The rules in the questionnaire's own words, with their counts in the sample."""
        return self.model.to_frame().drop(columns="importance").reset_index()

    @property
    def items(self) -> pd.DataFrame:
        """For each item, how many people answered it and how many rules ask about it."""
        asked = [one.attribute for rule in self.model for one in rule.conditions]
        X = self.sample.items
        table = pd.DataFrame({"answered": X.count(), "rules": [asked.count(item) for item in X]})
        return self.with_questions(table)

    @property
    def classes(self) -> pd.DataFrame:
        """The held-out confusion matrix, with each class's sensitivity and specificity."""
        return self.held_out.to_frame().rename_axis("class").reset_index()

    def findings(self) -> list[Summary]:
        low, high = self.held_out.interval
        lines = "".join(
            f"\n{row.number:>3}. {row.rule} (right for {row.support:,} of {row.matched:,})."
            for row in self.rules.head(_RULES_SHOWN).itertuples()
        )
        part = f" The first {_RULES_SHOWN} follow." if len(self.rules) > _RULES_SHOWN else ""
        voting = "The rules that hold for a person vote, with the people whom they matched."
        if self.model[-1].conditions:
            voting += " If none holds, those with the fewest unmet conditions vote."
        used = self.items.query("rules > 0").dropna(subset="question")
        asked = "".join(f"\n  {row.item}: {row.question}" for row in used.itertuples())
        ranking = f" Ranked by their votes, people have a held-out AUC of {self.auc:.3f}."
        judged = (
            f"On people left out of the fit ({self.folds} folds), such rules were right for "
            f"{percent(self.held_out.accuracy)} (95% interval {percent(low)} to {percent(high)}). "
            f"Always naming the commonest class is right for {percent(self.baseline)}."
            f"{'' if np.isnan(self.auc) else ranking} Each row below is a true class; its "
            "sensitivity is the share of it that the rules found."
        )
        return [
            Summary(
                f"{counted(len(self.rules), 'rule')}, with counts from the people who gave rise to "
                f"them. {voting}{part}\n{lines}"
            ),
            *([Summary(f"The items in the rules:\n{asked}")] if asked else []),
            Summary(judged, self.classes),
        ]

    def results(self) -> dict[str, Any]:
        low, high = self.held_out.interval
        accuracy = {"accuracy": self.held_out.accuracy, "low": low, "high": high}
        return {
            "items": self.items,
            "rules": self.rules,
            "held_out": [
                accuracy | {"baseline": self.baseline, "auc": self.auc, "folds": self.folds}
            ],
            "confusion": self.classes,
        }

    def explorer(self) -> Markup | None:
        """Apparent and held-out accuracy as the rules are limited, if there are enough to limit."""
        X, y, count = self.sample.items, self.outcome, len(self.rules)
        limits = [size for size in _SIZES if size < count]
        if not limits:
            return None
        models = [clone(self.classifier).set_params(max_rules=size).fit(X, y) for size in limits]
        apparent = [model.score(X, y) for model in [*models, self.classifier]]
        held_out = [self._hold_out(model, 1).confusion(self.labels) for model in models]
        held_out.append(self.held_out)
        accuracy = [result.accuracy for result in held_out]
        labels = [*map(str, limits), f"all {count}"]

        def draw(rules: int) -> tuple[Figure, str]:
            figure, ax = plt.subplots(figsize=(6.4, 3.2))
            ax.axhline(self.baseline, color=INK, ls=":", lw=1, label="Commonest class")
            ax.plot(labels, apparent, "s--", color=GREY, ms=4, label="Apparent")
            ax.plot(labels, accuracy, "o-", color=BLUE, ms=4, label="Held out")
            ax.vlines(rules, *held_out[rules].interval, color=BLUE)
            ax.plot(rules, accuracy[rules], "o", color=BLUE, ms=10)
            lowest = min(self.baseline, *(result.interval[0] for result in held_out))
            ax.set(xlabel="Most rules allowed", ylabel="Accuracy", ylim=(lowest - 0.03, 1.01))
            ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            ax.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
            return figure, (
                f"With {labels[rules]} rules, the accuracy is {percent(apparent[rules])} on the "
                f"people who gave rise to them and {percent(accuracy[rules])} on people held out."
            )

        places = {label: at for at, label in enumerate(labels)}
        return explorer(draw, rules=Slider(places, label="Rules"), start={"rules": len(limits)})

    def _hold_out(self, fitted: RoughClassifier, repeats: int | None) -> HeldOut:
        refitter = refitter_of(fitted, self.sample.items, self.outcome, self.labels)
        return hold_out(refitter, self.splits, self.run.n_jobs, repeats)
