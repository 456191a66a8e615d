"""If–then rules for a user's table, judged on people whom they never saw."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from sklearn.base import clone

from plainscore.coding.inputs import classes_of
from plainscore.coding.item import Item
from plainscore.coding.outcomes.reading import read_yes_no
from plainscore.coding.outcomes.yes_no import YesNo, plain_case
from plainscore.coding.sample import Sample
from plainscore.errors import InputError
from plainscore.evaluation.clusters import read_groups, require_no_repeats
from plainscore.evaluation.held_out import HeldOut, hold_out
from plainscore.evaluation.intervals import NEAR_CHANCE, published_interval, published_words
from plainscore.evaluation.splits import MOST_FOLDS, REPEATS, Splits
from plainscore.files.cells import key
from plainscore.maths.summaries import mean
from plainscore.model.risks import rows_for_risks
from plainscore.options import join_list, option, split_list
from plainscore.parallel import progress
from plainscore.reports.cutoffs import CutoffTables
from plainscore.reports.disclosure import Disclosure
from plainscore.reports.paper import Usefulness
from plainscore.reports.participants import private_answers
from plainscore.reports.report import Report, Run, explorer
from plainscore.reports.survival import SurvivalCurves
from plainscore.results import Summary
from plainscore.rough.classifier import RoughClassifier
from plainscore.rough.polling import distances
from plainscore.rough.refitter import RulesRefitter
from plainscore.rough.rule import Rule
from plainscore.rough.rules import RuleSet
from plainscore.rough.voting import REGIONS, BySteps
from plainscore.scores.size_check import SizeCheck
from plainscore.wording import counted, listed, percent

_SIZES = (2, 3, 5, 8, 13, 21)
_FEWEST_ROWS = 10
_LEAST_SUPPORT = 2
_ON_COSTS = (
    " Where one class is much more common than the other, judge the rules by their sensitivity "
    "and specificity at each total, and move the decision with --cost-ratio."
)


class RulesReport(Report):
    """The rules learnt from everyone, and how rules learnt in the same way do in held-out folds."""

    name = "rules"

    def __init__(
        self,
        sample: Sample,
        run: Run,
        min_support: int | None,
        max_rules: int | None,
        cost_ratio: float | None = None,
        defer_cost: float | None = None,
        class_order: str | None = None,
        prevalence: float | None = None,
        falling: Any = None,
    ) -> None:
        sample = _without_rare_classes(sample, run.fewest_people)
        if run.by is not None:
            run = replace(run, table=run.table.loc[sample.answers.index])
        super().__init__(sample, run)
        self.prevalence = prevalence
        assert sample.outcome is not None
        if sample.rows_used < _FEWEST_ROWS:
            raise InputError(
                f"Rules need at least {_FEWEST_ROWS} rows to be learnt and validated, and there "
                f"are {sample.rows_used}."
            )
        if isinstance(sample.target, YesNo):
            sample = replace(sample, target=_with_named_controls(sample.target).in_words())
        # The censored have no weight, so any label will do for them.
        labelled = replace(classes_of(sample), weighting=None)
        self.in_words, self.outcome = sample, labelled.to_series(sample.answers.index)
        settings = _class_settings(sample, self.outcome, cost_ratio, defer_cost, class_order)
        support = min_support or max(run.fewest_people, _LEAST_SUPPORT)
        self.classifier = RoughClassifier(
            min_support=support, max_rules=max_rules, falling=falling, **settings
        )
        self._fit_without_disclosure()
        if prevalence is not None and not self.classifier.rules_.has_one_total:
            raise InputError(f"{option('prevalence')} needs an outcome of two classes.")
        self.model: RuleSet = self._restated(self.classifier.rules_).worded(title=run.title)

        # The classes are listed from lowest to highest, so that the cases come last.
        outcome = classes_of(sample).reordered(self.model.order or range(len(self.model.classes)))
        self.labels = outcome.labels.tolist()
        if len(self.labels) == 2:
            outcome = read_yes_no(outcome, self.labels[-1])
            # The file need not have said which class the cases are.
            self.design = self.design and replace(self.design, outcome=outcome)
        groups = read_groups(sample.groups, self.outcome)
        if groups is None:
            require_no_repeats(pd.DataFrame(sample.columns), outcome.strata)
        self.splits, self.outcome_in_order = Splits.draw(outcome, 1, run.seed, groups), outcome
        self.folds = self.splits.folds
        self.judged = judged = self._hold_out(
            self.classifier, REPEATS if len(self.labels) == 2 else 1
        )
        self.held_out = judged.confusion(self.labels)
        self.auc = float(mean(judged.in_folds.ravel()))
        self.published_interval = tuple(map(float, published_interval(judged.in_folds)))
        if not np.isnan(self.auc):
            self.usefulness = Usefulness(
                judged.assess(prevalence, restate=False),
                run.subgroups,
                self.disclosure,
                self.published_interval,
            )
        elif run.by is not None:
            raise InputError(f"{option('by')} needs an outcome of two classes.")
        self.size = self._by_total = None
        if self.usefulness is not None:
            self.size = SizeCheck.of_rules(sample, judged.is_case)
            is_weak = self.published_interval[0] < NEAR_CHANCE
            about = self.model.about.validated("AUC", self.auc, self.published_interval, is_weak)
            about = about.of_a_small_sample() if self.size.doubts(self.auc) else about
            self.model = replace(self.model, about=about)
        if self.model.has_one_total:
            totals = self._apparent(self.model)["total"].to_numpy(float)
            by_total = judged.card_cutoffs(totals, self.model.risk_table()["risk"], prevalence)
            is_counted = rows_for_risks(self.model.refuses(sample.columns), outcome.codes)
            self._by_total = CutoffTables(by_total.among(is_counted), self.disclosure, self.unit)
            self.survival = SurvivalCurves.of(self._by_total)
            self.model = self._by_total.with_people(self.model)
        self.model = self._without_small_counts(self.model)
        # Rules that each name their class print no total.
        self.cutoffs = None if self.model.is_plain else self._by_total
        if class_order is not None:
            in_order = self.held_out.matrix.loc[self.labels, self.labels]
            self.held_out = replace(self.held_out, matrix=in_order)
        self.class_sizes = self.outcome[outcome.is_known].value_counts()
        self.baseline = (outcome.members @ outcome.weights).max() / outcome.weights.sum()

    @property
    def doubts(self) -> tuple[str, ...]:
        off_the_form = self.model.notes_off_the_form
        doubts = [*self.file_doubts, *(n for n in self.model.notes if n not in off_the_form)]
        if (low := self.published_interval[0]) < NEAR_CHANCE:
            doubts.append(
                "The evidence that these rules predict is weak: the 95% interval of their "
                f"cross-validated AUC reaches down to {low:.3f}, and 0.5 is no better than chance."
            )
        if self.classifier.min_support < self.disclosure.fewest:
            doubts.append(
                f"With {option('min_support', self.classifier.min_support)}, a rule may be based "
                f"on fewer than {self.disclosure.fewest} people, and could identify one of them."
            )
        if self.prevalence is not None:
            doubts.append(
                f"The risks and the decision are for a prevalence of {100 * self.prevalence:.3g}%. "
                "The accuracy and the counts are not reweighted: they are those of the sample."
            )
        aims_at_accuracy = not self.model.weights and self.prevalence is None
        if self.held_out.interval[0] <= self.baseline and aims_at_accuracy:
            doubts.append(
                "The cross-validated accuracy is not clearly above that of always predicting the "
                f"most common class ({percent(self.baseline)})."
                + (_ON_COSTS if self.model.has_one_total and self.model[0].conditions else "")
            )
        if len(few := self.class_sizes.index[self.class_sizes < MOST_FOLDS]):
            doubts.append(
                f"Fewer than {MOST_FOLDS} {self.unit} have the class {listed(few)}, which is too "
                "few to validate the rules for that class."
            )
        if self.size is not None:
            doubts += self.size.doubts(self.auc)
        return tuple(doubts)

    @cached_property
    def rules(self) -> pd.DataFrame:
        """The rules in the questionnaire's own words, with their counts in the sample."""
        table = self.model.to_frame().astype({"support": "Int64", "matched": "Int64"})
        return table.drop(columns="importance").reset_index()

    @property
    def items(self) -> pd.DataFrame:
        """For each item, how many people answered it and how many rules ask about it."""
        asked = [one.attribute for rule in self.model for one in rule.conditions]
        names, answered = self.sample.names, (~self.sample.is_missing).sum(axis=0)
        columns = {"answered": answered, "rules": [asked.count(name) for name in names]}
        return self.with_questions(pd.DataFrame(columns, names))

    @property
    def classes(self) -> pd.DataFrame:
        """The held-out confusion matrix, with each class's sensitivity and specificity."""
        return self.held_out.to_frame().rename_axis("class").reset_index()

    @cached_property
    def steps(self) -> pd.DataFrame | None:
        """Of classes in order: the cross-validated AUC for being at least at each class."""
        if len(self.model.order) <= 2:
            return None
        in_fold = self.splits.fold_of[0] == np.arange(self.folds)[:, None]
        weights = in_fold * self.outcome_in_order.weights
        rows = []
        for level, label in enumerate(self.labels[1:], start=1):
            reached = self.splits.strata >= level
            # Rounding keeps equal chances tied, however their sums were made.
            chances = self.judged.chances[0, :, level:].sum(axis=1).round(12)
            aucs = read_yes_no(reached).concordance(chances, weights)
            low, high = map(float, published_interval(aucs[None]))
            rows.append((label, int(reached.sum()), float(mean(aucs)), low, high))
        return pd.DataFrame(rows, columns=["at_least", "people", "auc", "low", "high"])

    @property
    def cases(self) -> int:
        """Of two classes, how many are in the higher."""
        return int(self.judged.is_case.sum())

    @property
    def totals(self) -> pd.DataFrame | None:
        """For each cut-off: the people with that total, their risk and class, and its rates."""
        if self._by_total is None:
            return None
        results = self._apparent(self.model).astype({"total": int})
        if (is_counted := self._by_total.card.is_counted) is not None:
            results = results[is_counted]
        table = results.groupby("total").first()
        table.insert(0, "people", results["total"].value_counts())
        rates = self._by_total.table.astype({"cutoff": int}).set_index("cutoff")
        table = table.join(rates[["sensitivity", "specificity"]], how="inner")
        # If the next total is no cut-off, this total's people would give that one's by subtraction.
        totals = np.unique(results["total"])
        is_shown = np.append(np.isin(totals[1:], rates.index), True)
        return table[table.index.isin(totals[is_shown])].rename_axis("total").reset_index()

    @property
    def regions(self) -> pd.DataFrame | None:
        """Where the people held out land, with the share of cases in each region."""
        if self.model.defer_cost is None:
            return None
        assert isinstance(self.model.voting, BySteps)
        limits = self.model.voting.limits(self.model.defer_cost)
        passed = np.digitize(self.judged.risks[0], limits, right=True)
        members, is_case = passed == np.arange(len(REGIONS))[:, None], self.judged.is_case
        is_few = self.disclosure.is_few
        withheld = np.array([is_few(rows & is_case) or is_few(rows & ~is_case) for rows in members])
        if withheld.sum() == 1:
            # The number of all cases would give it away, so the smallest other region joins it.
            sizes = members.sum(axis=1)
            withheld[np.where(withheld | (sizes == 0), np.inf, sizes).argmin()] = True
        rows, risks = [], []
        for region, inside, hide in zip(REGIONS, members, withheld, strict=True):
            rows.append((region, inside.sum(), np.nan if hide else (inside & is_case).sum()))
            if self.design is not None:
                weights = self.outcome_in_order.weights * inside
                is_shown = weights.any() and not hide
                risks.append(np.average(is_case, weights=weights) if is_shown else np.nan)
        table = pd.DataFrame(rows, columns=["region", "people", "cases"], dtype=object)
        return table.assign(risk=risks) if risks else table

    def summaries(self) -> list[Summary]:
        return self.summaries_after(self.model.summary())

    def findings(self) -> list[Summary]:
        low, high = self.held_out.interval
        is_at_half = self.model.has_one_total and not self.model.weights
        half = " A risk above 50% counts as a case here." if is_at_half else ""
        never = "".join(f" {note}" for note in self.model.notes_off_the_form)
        judged = (
            f"In cross-validation ({self.folds} folds), rules that were learnt in this way were "
            f"correct for {percent(self.held_out.accuracy)} (95% interval {percent(low)} to "
            f"{percent(high)}). Always predicting the most common class is correct for "
            f"{percent(self.baseline)}.{half}{never} Each row "
            "below is a true class; its sensitivity is the share of that class that the rules "
            f"classified correctly.{self.held_out.on_weights}"
        )
        regions = self.regions
        by_region = f"The three regions of the {self.unit}, in cross-validation:"
        return [
            *self._auc_findings(),
            Summary(judged, self._classes_for_a_reader()),
            *self.decision_findings(),
            *(
                []
                if regions is None
                else [Summary(by_region, regions.rename(columns={"people": self.unit}))]
            ),
            *(self.usefulness.findings() if self.usefulness else []),
            *([] if self.size is None else [Summary(self.size.headline)]),
        ]

    def _classes_for_a_reader(self) -> pd.DataFrame:
        table = self.classes
        shares = [name for name in table if name.startswith("% predicted")]
        return table.assign(**table[shares].map("{:.1f}".format))

    def _auc_findings(self) -> list[Summary]:
        """These come before the accuracy, which is high for any rules where a class is rare."""
        if self.steps is not None:
            names = {"at_least": f"{self.outcome.name} at least", "people": self.unit}
            headline = (
                "The cross-validated AUC of each step, with its 95% interval. Each row compares "
                f"the {self.unit} in that class or a higher one with all the others."
            )
            return [Summary(headline, self.steps.rename(columns=names))]
        if np.isnan(self.auc):
            return []
        return [
            Summary(
                f"The cross-validated AUC is {self.auc:.3f}, from {counted(self.cases, 'case')} "
                f"among {self.sample.rows_used:,} {self.unit}. "
                + published_words(*self.published_interval)
            )
        ]

    def results(self) -> dict[str, Any]:
        low, high = self.held_out.interval
        accuracy = {"accuracy": self.held_out.accuracy, "low": low, "high": high}
        auc_low, auc_high = self.published_interval
        auc = {"auc": self.auc, "auc_published_low": auc_low, "auc_published_high": auc_high}
        return {
            "items": self.items,
            "rules": self.rules,
            "held_out": [accuracy | {"baseline": self.baseline, **auc, "folds": self.folds}],
            "steps": self.steps,
            "confusion": self.classes,
            "decision": self.model.instructions,
            "most_blanks": self.model.most_blanks,
            "totals": self.totals,
            **self.decision_results(),
            "sample_size": None if self.size is None else self.size.headline,
            "parameters": None if self.size is None else self.size.parameters,
            "regions": self.regions,
            "prevalence": self.prevalence,
            "participants": self.participants,
            **(self.usefulness.results() if self.usefulness else {}),
        }

    def explorer(self) -> Markup | None:
        """Apparent and held-out accuracy as the rules are limited, if there are enough to limit."""
        import matplotlib.pyplot as plt
        from matplotlib.figure import Figure
        from matplotlib.ticker import MaxNLocator, PercentFormatter

        from plainscore.plots.style import BLUE, GREY, INK, WIDTH
        from plainscore.publish.explorer import Slider

        count = len(self.rules)
        limits = [size for size in _SIZES if size < count]
        if not limits:
            return None
        apparent, held_out = [], []
        for size in progress(limits, "Trying fewer rules"):
            model = clone(self.classifier).set_params(max_rules=size).fit(self.in_words)
            apparent.append(self._apparent_accuracy(self._restated(model.rules_)))
            held_out.append(self._hold_out(model, 1).confusion(self.labels))
        apparent.append(self._apparent_accuracy(self.model))
        held_out.append(self.held_out)
        accuracy = [result.accuracy for result in held_out]
        labels = [*map(str, limits), f"all {count}"]

        def draw(rules: int) -> tuple[Figure, str]:
            figure, ax = plt.subplots(figsize=(WIDTH, 3.2))
            ax.axhline(self.baseline, color=INK, ls=":", lw=1, label="Most common class")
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
                f"With {labels[rules]} rules, the accuracy is {percent(apparent[rules])} in the "
                f"development sample and {percent(accuracy[rules])} in cross-validation."
            )

        places = {label: at for at, label in enumerate(labels)}
        return explorer(draw, rules=Slider(places, label="Rules"), start={"rules": len(limits)})

    def _fit_without_disclosure(self) -> None:
        """Fit the rules, with a higher support if one person's many rows would make a rule."""
        classifier = self.classifier
        limit = replace(self.disclosure, fewest=min(self.disclosure.fewest, classifier.min_support))
        while True:
            rules = classifier.fit(self.in_words).rules_
            unmet = np.vstack(list(distances(rules.rules, self.sample.columns, len(self.sample))))
            # "Otherwise" holds where it is nearer than every other rule.
            holds = (unmet < 1) & (unmet == unmet.min(axis=1, keepdims=True))
            if not rules[0].conditions or not any(map(limit.is_few, holds.T)):
                return
            classifier.min_support *= 2

    def _without_small_counts(self, model: RuleSet) -> RuleSet:
        """The rules, without the counts from which subtraction would give a small count."""
        private = [item.name for item in model.codebook if self._has_private_counts(model, item)]
        if not private or not model.odds:
            return model

        def is_private(rule: Rule) -> bool:
            # "Otherwise" has no condition, and counts those whom the other rules leave.
            items = {one.attribute for one in rule.conditions}
            return len(items) <= 1 and items <= set(private)

        rules = (rule.without_counts() if is_private(rule) else rule for rule in model)
        return replace(model, rules=tuple(rules))

    def _has_private_counts(self, model: RuleSet, item: Item) -> bool:
        """Whether the rules on this item alone set a few people apart, or split withheld cells."""
        alone = [
            rule.conditions[0]
            for rule in model
            if [one.attribute for one in rule.conditions] == [item.name]
        ]
        if not alone:
            return False
        codes = self.sample.columns[item.name]
        # The people of one band meet the same conditions.
        band = np.unique([one.met_by(codes) for one in alone], axis=1, return_inverse=True)[1]
        bands = [(band.ravel() == one) & ~pd.isna(codes) for one in np.unique(band)]
        private = private_answers(self.sample, self.sample.entries[item.name], self.disclosure)
        is_split = any(len(np.unique(one.met_by(private))) == 2 for one in alone)
        return is_split or any(map(self.disclosure.is_few_people, bands))

    def _restated(self, rules: RuleSet) -> RuleSet:
        return rules if self.prevalence is None else rules.at(self.prevalence)

    def _apparent(self, rules: RuleSet) -> pd.DataFrame:
        """The results for everyone in the sample. As in the folds, nobody is refused."""
        return rules.results(rules.poll(self.sample.coded_for(rules.codebook)).votes)

    def _apparent_accuracy(self, rules: RuleSet) -> float:
        is_right = self._apparent(rules)["predicted"].to_numpy() == self.outcome.to_numpy()
        return float(np.average(is_right, weights=self.outcome_in_order.weights))

    def _hold_out(self, classifier: RoughClassifier, repeats: int) -> HeldOut:
        # Rules gain nothing from batches, and single folds give an early estimate of the time.
        refitter = RulesRefitter(
            clone(classifier),
            self.in_words,
            None,
            self.outcome_in_order,
            batch_size=1,
            prevalence=self.prevalence,
        )
        return hold_out(refitter, self.splits, self.run.n_jobs, repeats)


def _with_named_controls(outcome: YesNo) -> YesNo:
    """With follow-up, the file's word for "no event" may be untrue of the controls.

    They were not censored before the horizon, and some may have had a competing event.
    """
    if (follow_up := outcome.follow_up) is None:
        return outcome
    control, case = outcome.words
    if follow_up.competing or "censor" in control.casefold():
        control = f"not {case}"
    return replace(outcome, words=(control, case))


def _without_rare_classes(sample: Sample, fewest: int) -> Sample:
    """Among three or more classes, one that too few people have would name them."""
    outcome, disclosure = classes_of(sample), Disclosure.of(sample, fewest)
    is_rare = np.array([disclosure.is_few(members) for members in outcome.members])
    if not is_rare.any() or (~is_rare).sum() < 2:
        return sample
    leaves = is_rare[outcome.codes]
    rest = sample.take(~leaves)
    return replace(
        rest,
        target=classes_of(rest).without_empty_classes(),
        left_out=sample.left_out | {f"a class of under {fewest} people": int(leaves.sum())},
        gaps=sample.gaps,
    )


def _class_settings(
    sample: Sample,
    outcome: pd.Series,
    cost_ratio: float | None,
    defer_cost: float | None,
    class_order: str | None,
) -> dict[str, Any]:
    """The classifier's settings for the order of the classes, their case and their costs."""
    labels = sorted(outcome.unique().tolist())
    case = sample.classes[1] if sample.classes else plain_case(labels)
    settings: dict[str, Any] = {"positive": case}
    if class_order is not None:
        spelt = {key(label): label for label in labels}
        # The list may name a class that is too rare to be used.
        order = [spelt[key(word)] for word in split_list(class_order) if key(word) in spelt]
        if len(order) != len(labels) or set(order) != set(labels):
            raise InputError(
                f"{option('class_order')} must name each class once, lowest first, and the outcome "
                f"holds {listed(labels, 20)}. If that is their order, say "
                f"{option('class_order', join_list(labels))}."
            )
        settings, case = {"order": order}, order[-1]
    if cost_ratio is None and defer_cost is None:
        # The rarer class of the whole sample, so that no fold chooses the other.
        if case is None and len(labels) == 2:
            settings["positive"] = outcome.value_counts()[labels[::-1]].idxmin()
        return settings
    if len(labels) > 2 or case is None:
        raise InputError(
            f"A cost needs cases and controls, and the outcome holds {listed(labels)}. Say which "
            f"value marks a case with {option('positive')}"
            + (
                f", and which marks a control with {option('negative')}."
                if len(labels) > 2
                else "."
            )
        )
    weights = None if cost_ratio is None else {case: cost_ratio}
    return settings | {"class_weight": weights, "defer_cost": defer_cost}
