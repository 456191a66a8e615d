"""From a raw table to a few rules that vote, as a scikit-learn classifier."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from plainscore.arrays import Array, Columns, Floats
from plainscore.coding.codebook import Codebook
from plainscore.coding.inputs import as_sample, classes_for, classes_of
from plainscore.coding.outcomes.classes import Classes
from plainscore.coding.outcomes.reading import read_yes_no
from plainscore.coding.outcomes.yes_no import YesNo, plain_case
from plainscore.coding.sample import Sample
from plainscore.errors import InputError, require_choice, require_count
from plainscore.estimator import Classifier, FittedColumns, identifier_notes
from plainscore.evaluation.confusion import Confusion, confusion
from plainscore.files.cells import spelled
from plainscore.model.base import require_no_refusal, warn_of_refusal, without_refused
from plainscore.model.development import Development
from plainscore.model.risks import rows_for_risks
from plainscore.options import as_list, option
from plainscore.results import Summary
from plainscore.rough.conditions import in_words
from plainscore.rough.explanation import Explanation, explain_row
from plainscore.rough.induction.evidence import Limits, clearly_against, directions_of_words
from plainscore.rough.induction.learning import Learner, Learnt
from plainscore.rough.induction.pipeline import lem2_drafts, reduct_drafts
from plainscore.rough.induction.pruning import Drafts, pruned_rules
from plainscore.rough.missing import dominant_items, safe_limit
from plainscore.rough.notes import (
    class_notes,
    coding_notes,
    missing_notes,
    order_notes,
)
from plainscore.rough.polling import Poll
from plainscore.rough.refitter import RulesRefitter
from plainscore.rough.rule import Rule
from plainscore.rough.rules import RuleSet
from plainscore.rough.sets.dominance import directions_of, places_in
from plainscore.rough.weighted_rows import WeightedRows
from plainscore.wording import listed

METHODS = ("covering", "reducts", "lem2")
_CONDITIONS_A_COVER = 7.5


class RoughClassifier(Classifier):
    """If–then rules, learnt from a table of numbers, words and missing answers.

    By default there are few rules, and each casts a small whole number of votes. The user adds up
    the votes of the rules that hold, and looks up the risk of that total. Cuts are round numbers,
    and the risks are shrunk so that they are calibrated for new people. If a few rules without
    exceptions explain the whole table, those rules are the model. Nothing is imputed or random.

    A missing answer meets no condition. A person may leave up to half of the rules' items
    unanswered, or none if the sample had no missing answer. With more missing answers there is no
    result. Rules that are fitted to a sample also need each item that everyone answered, and each
    that carries over a fifth of a total's learnt votes. The missing items may carry at most a third
    together. The votes and the risks are fitted to the rows that the form accepts.

    Parameters
    ----------
    method
        ``"covering"`` adds one rule at a time, for the rows that are still badly explained, and
        learns all the votes together by logistic regression. With two classes, the rules
        approximate the risks of a ridge regression, which vary less than the outcomes. This method
        usually predicts best. ``"reducts"`` is the pipeline of Hassanien et al. (2008): complete
        sub-tables, cuts by Boolean reasoning, reducts, and a rule for each block of each reduct.
        ``"lem2"`` covers the same cut tables with certain rules. With those two methods, a rule
        casts one vote for each of the training rows that it matched, and if none holds, the rules
        with the fewest unmet conditions vote.
    class_weight
        The cost of missing a member of each class: a dict, in which an absent class has 1, or
        ``"balanced"`` for costs that make the classes count equally. It moves the decision.
        Without ``order``, it leaves the rules and the risks as they are.
    defer_cost
        For two classes: the cost of deferring a decision, in the units of ``class_weight``. It
        gives three :meth:`regions`.
    positive
        With two classes, the class whose risk the votes raise. By default it is 1, true or yes, or
        otherwise the rarer class. The rules name it.
    order
        The classes, lowest first. The rules then say "at least", and a worse answer never gives a
        lower class. Yes counts as higher than no. Of two other words, the training rows decide
        which is worse. Of three or more words, any may raise the class. Of three or more classes
        with a ``class_weight``, a rule is kept only if it changes the class of someone in the
        sample.
    falling
        With ``order``: the columns in which a *lower* answer is worse. In all others a higher one
        is, so ``[]`` says that higher is always worse. By default they are the columns that clearly
        fall as the class rises, and a note names them.
    min_support
        The fewest training rows for which a rule must be correct.
    max_rules
        The most rules to keep, an "otherwise" rule included.
    covers
        For ``"covering"``: how long the list of rules may be. The value 2 allows 15 conditions for
        each total that is added up, and 1 allows about half as many.
    max_reducts
        For ``"reducts"``: how many of the smallest reducts of each sub-table give rules.
    shorten
        For ``"reducts"``: whether to drop a rule's conditions while that adds no exception, so
        that its confidence holds.
    coded_by
        For use inside a Pipeline: the :class:`Codebook` of the sample whose ``items`` go in. The
        model is then stated in the answers as they were given. A fit to a sample does not need it.

    Attributes
    ----------
    rules_ : RuleSet
        The rules. They print as sentences, and ``rules_.to_frame()`` is their table.
    rule_counts_ : pandas.Series
        How many rules were ``generated``, how many were ``distinct``, and how many were ``kept``.
    reducts_ : list of frozenset
        The reducts that gave rules. Only ``"reducts"`` has any.
    notes_ : tuple of str
        Warnings about the result, and its limitations.

    References
    ----------
    Friedman and Popescu (2008) for weighted rules, Yao (2010) for the three regions, and Greco,
    Matarazzo and Słowiński (2001) for "at least" rules.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> import plainscore as ps
    >>> X = pd.DataFrame({"age": [12, 15, 17, 18, 21, 30] * 5})
    >>> ps.RoughClassifier().fit(X, np.where(X["age"] >= 18, "yes", "no")).rules_[0]
    If age ≥ 18, then class is yes (right for 15 of 15).
    """

    def __init__(
        self,
        method: str = "covering",
        *,
        class_weight: Mapping[Any, float] | str | None = None,
        defer_cost: float | None = None,
        positive: Any = None,
        order: Sequence[Any] | None = None,
        falling: Any = None,
        min_support: int = 2,
        max_rules: int | None = None,
        covers: int = 2,
        max_reducts: int = 100,
        shorten: bool = True,
        coded_by: Codebook | None = None,
    ) -> None:
        self.method = method
        self.class_weight = class_weight
        self.defer_cost = defer_cost
        self.positive = positive
        self.order = order
        self.falling = falling
        self.min_support = min_support
        self.max_rules = max_rules
        self.covers = covers
        self.max_reducts = max_reducts
        self.shorten = shorten
        self.coded_by = coded_by

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the rules. Every step, the cuts included, sees these rows only.

        ``X`` is a sample, or a table of answers with its outcome ``y``. The classes of a sample
        are named in the file's own words, in the rules and by ``predict``.

        A ``sample_weight`` is a survey weight, so its unit changes nothing. A sample brings its own
        weights and follow-up. The rules' counts are then weighted too. The classical methods find
        their rules in the rows as they are, and weight only the votes.
        """
        self._check_settings()
        sample = as_sample(X, y, coded_by=self.coded_by, weighted=True, sample_weight=sample_weight)
        # 1. Name the classes, and find which is the case, or their order.
        classes, order = self._classes_and_order(sample)
        rows = WeightedRows.of(sample, classes)
        weights = _weights(self.class_weight, rows)
        # 2. Induce the rules.
        if self.method == "covering" and len(classes.labels) > 1:
            # Add one rule at a time, and learn all the votes by logistic regression.
            learnt = self._covering_rules(sample, rows, order, weights)
            drafts = Drafts([], len(learnt.rules))
        else:
            # Cut the measurements, generate rules from reducts or by LEM2, and prune them.
            drafts = self._classical_rules(rows.columns, rows.classes)
            kept = pruned_rules(
                drafts, rows.columns, rows.classes, self.min_support, self.max_rules
            )
            learnt = Learnt(kept, (), drafts.notes)
        # 3. State the rules in the questionnaire's own answers, with their votes and costs.
        rules = self._rule_set(sample, rows, order, weights, learnt)
        rules = replace(rules, development=Development.of_sample(sample, rules.codebook))
        rules = rules.of_sample(sample, classes.codes)
        self.rules_ = replace(rules, notes=(*learnt.notes, *self._notes(sample, classes, rules)))

        self.columns_ = FittedColumns.record(self, sample)
        self.classes_, self.notes_, self.reducts_ = (
            classes.labels,
            self.rules_.notes,
            drafts.reducts,
        )
        distinct = len(self.rules_) if learnt.odds else len(drafts.rules)
        counts = {"generated": drafts.generated, "distinct": distinct, "kept": len(self.rules_)}
        self.rule_counts_ = pd.Series(counts, name="rules")
        return self

    def refitter(self, X: Any, y: Any = None, groups: Any = None) -> RulesRefitter | None:
        """Repeats this fit on many samples. A subclass may fit differently, so has none."""
        if type(self) is not RoughClassifier:
            return None
        sample = as_sample(X, y, groups, coded_by=self.coded_by, weighted=True)
        classes, order = self._classes_and_order(sample)
        if len(classes.labels) == 2 and order:
            classes = read_yes_no(classes, classes.labels.tolist()[order[-1]])
        return RulesRefitter(clone(self), sample, None, classes)

    def apply(self, table: Any, *, as_is: Any = None) -> pd.DataFrame:
        """Each row's ``total``, ``risk`` and ``predicted`` class, or its ``problem`` in words.

        Three or more classes in order get each step's total and each class's chance, in place of
        ``total`` and ``risk``.
        """
        check_is_fitted(self)
        return self.rules_.apply_with(partial(self.columns_.code, table, as_given=True), as_is)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the rules as JSON, for :func:`plainscore.load`."""
        check_is_fitted(self)
        self.rules_.save(path)

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, whatever the costs.

        With ``"reducts"`` and ``"lem2"`` it is the share of the votes. That share ranks rows, but
        is too extreme as a risk, because the rules were chosen to fit the same rows that they
        count.
        """
        result, is_refused = self._poll_with_warning(X)
        return np.where(is_refused[:, None], np.nan, self.rules_.voting.chances(result.votes))

    def predict(self, X: Any) -> Array:
        """The class that the rules' form gives: the most probable, weighted by the costs.

        With ``order``, it is the highest class that a row reaches with a probability above one
        half. A row that ``apply`` refuses for its missing answers gets NaN, with a warning. An
        impossible answer is an error.
        """
        result, is_refused = self._poll_with_warning(X)
        return without_refused(self._winners(result), is_refused)

    def regions(self, X: Any) -> Array:
        """Each row's least costly choice: ``"accept"`` as a case, ``"defer"`` or ``"reject"``."""
        result, is_refused = self._poll_with_warning(X)
        if self.rules_.defer_cost is None:
            raise InputError(
                "Three regions need a cost of deferring. Fit with one, such as defer_cost=0.2."
            )
        regions = self.rules_.results(result.votes)["region"].to_numpy(object)
        return without_refused(regions, is_refused)

    def explain(self, row: Any) -> Explanation:
        """The rules that voted on one row: a Series, a dict, a list or a table of one row."""
        check_is_fitted(self)
        if isinstance(row, pd.Series | Mapping):
            row = pd.DataFrame([dict(row)])
        elif np.ndim(row) == 1:
            row = [list(row)]
        coded = self.columns_.read(row, self.rules_.codebook)
        if (rows := len(coded.index)) != 1:
            raise InputError(f"explain takes one row, not {rows:,}. Pick one with .iloc.")
        return explain_row(self.rules_, coded)

    def confusion(self, X: Any, y: Any = None) -> Confusion:
        """The confusion matrix on these rows, with each class's sensitivity and specificity."""
        result = self._poll_everyone(X)
        if isinstance(X, Sample):
            y = self._true_labels(as_sample(X, y))
        else:
            classes_for(X, y)  # This refuses an outcome that is not of these rows.
        order = range(len(self.classes_)) if self.order is None else self.rules_.order or [0]
        table = confusion(np.ravel(y), self._winners(result), self.classes_[list(order)].tolist())
        return replace(table, nearest=int(result.nearest.sum()))

    def quality(self, X: Any, y: Any = None) -> pd.Series:
        """Measures of the whole set of rules, on these rows.

        They are the number of ``rules``, their ``mean_length`` in conditions, the share of rows
        ``covered`` by a rule other than "otherwise", the share in ``conflict`` between rules of
        different classes, and the ``accuracy``.
        """
        result = self._poll_everyone(X)
        measures = {
            "rules": len(self.rules_),
            "mean_length": np.mean([len(rule.conditions) for rule in self.rules_]),
            "covered": result.matched.mean(),
            "conflict": result.conflict.mean(),
            "accuracy": self.confusion(X, y).accuracy,
        }
        return pd.Series(measures, name="quality")

    def summary(self) -> Summary:
        """The rules as sentences, with notes on their limitations."""
        check_is_fitted(self)
        return self.rules_.summary()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _check_settings(self) -> None:
        require_choice("method", self.method, METHODS)
        for name in ("min_support", "covers", "max_reducts"):
            require_count(name, getattr(self, name))
        if self.max_rules is not None:
            require_count("max_rules", self.max_rules)
        if self.defer_cost is not None:
            _require_cost("defer_cost", self.defer_cost)
        for name in ("order", "defer_cost"):
            if self.method != "covering" and getattr(self, name) is not None:
                raise InputError(f"{name} needs learnt votes. Leave out method={self.method!r}.")
        if self.order is None and as_list(self.falling):
            raise InputError("falling is for classes in order. Give order too, lowest class first.")

    def _case(self, sample: Sample) -> Any:
        """The label of the cases, if the sample or ``positive`` names them."""
        outcome = classes_of(sample)
        if isinstance(outcome, YesNo):
            return _in_own_words(read_yes_no(outcome, self.positive)).positive
        return self.positive

    def _classes_and_order(self, sample: Sample) -> tuple[Classes, list[int]]:
        """The classes that occur, and their places from lowest to highest, if they have an order.

        Of two classes, the case is the higher.
        """
        outcome = _in_own_words(classes_of(sample))
        classes = Classes(outcome.name, outcome.labels, outcome.codes).without_empty_classes()
        labels, case = classes.labels.tolist(), self._case(sample)
        if self.order is not None:
            order = places_in(self.order, classes)
            if self.positive is not None and case != labels[order[-1]]:
                raise InputError(
                    "With order, the highest class is the positive one. Give only order."
                )
        elif case is not None or plain_case(labels) is not None:
            place = read_yes_no(classes, case).case
            order = [1 - place, place]
        elif len(labels) == 2 and self.method == "covering":
            rarer = int(classes.codes.mean() <= 0.5)
            order = [1 - rarer, rarer]
        else:
            order = []
        if self.defer_cost is not None and len(order) != 2:
            raise InputError(
                f"Three regions need two classes, and there are {len(labels)}. Merge classes, or "
                "leave out the cost of deferring."
            )
        return classes, order

    def _covering_rules(
        self, sample: Sample, rows: WeightedRows, order: list[int], weights: tuple[float, ...]
    ) -> Learnt:
        classes, counts = rows.classes, rows.counts
        columns, conditions = rows.columns, math.ceil(self.covers * _CONDITIONS_A_COVER)
        limits = Limits(self.min_support, self.max_rules or math.inf, conditions)

        def learnt_by(learner: Learner) -> Learnt:
            learn = partial(learner.in_steps, order, weights) if order else learner.several
            learnt = learn()
            if not sample.is_missing.any():
                return learnt
            # Only now is it known whom the form refuses. Its votes must suit the others.
            is_refused = self._rule_set(sample, rows, order, weights, learnt).refuses(columns)
            learner.accepted = rows_for_risks(is_refused, classes.codes)
            return learnt if learner.accepted.all() else learn()

        if self.order is None:
            return learnt_by(Learner(columns, classes, limits, counts))
        directions = dict(
            zip(columns, directions_of(sample.names, self.falling).values(), strict=True)
        )
        levels = classes.reordered(order).codes
        directions |= directions_of_words(columns, levels, counts)
        against = clearly_against(columns, levels, directions, counts)
        # Directions that were stated bind. Otherwise clear evidence turns a column round.
        turned, against = (against, []) if self.falling is None else ([], against)
        directions |= dict.fromkeys(turned, -1)
        learnt = learnt_by(Learner(columns, classes, limits, counts, directions))
        notes = order_notes(columns, turned, against, learnt.rules)
        return replace(learnt, notes=[*learnt.notes, *notes])

    def _classical_rules(self, columns: Columns, classes: Classes) -> Drafts:
        if self.method == "reducts":
            return reduct_drafts(columns, classes, self.max_reducts, self.shorten)
        return lem2_drafts(columns, classes)

    def _rule_set(
        self,
        sample: Sample,
        rows: WeightedRows,
        order: list[int],
        weights: tuple[float, ...],
        learnt: Learnt,
    ) -> RuleSet:
        used = {condition.attribute for rule in learnt.rules for condition in rule.conditions}
        codebook = sample.entries.only(name for name in sample.columns if name in used)
        rules = RuleSet(
            codebook,
            tuple(rows.classes.labels.tolist()),
            tuple(rows.class_counts().tolist()),
            tuple(_worded(rule, codebook) for rule in rows.recounted(learnt.rules, order)),
            order[1] if len(order) == 2 else None,
            odds=learnt.odds,
            order=tuple(order) if learnt.odds else (),
            weights=weights,
            defer_cost=None if self.defer_cost is None else float(self.defer_cost),
        )
        return _with_limits_on_missing(rules, sample)

    def _notes(self, sample: Sample, classes: Classes, rules: RuleSet) -> tuple[str, ...]:
        return (
            *missing_notes(sample.columns, classes.codes, rules),
            *identifier_notes(sample, {item.name for item in rules.codebook}),
            *coding_notes(rules),
            *class_notes(rules),
            *self._case_notes(sample, rules),
        )

    def _case_notes(self, sample: Sample, rules: RuleSet) -> list[str]:
        is_stated = self.order is not None or self._case(sample) is not None
        if is_stated or not rules.has_one_total or plain_case(list(rules.classes)) is not None:
            return []
        return [
            f"No class was named as the cases, so each risk is that of the rarer class, "
            f"{rules.classes[rules.order[1]]!r}. To choose, say {option('positive')}."
        ]

    def _true_labels(self, sample: Sample) -> Any:
        return _in_own_words(classes_of(sample)).to_series(sample.answers.index)

    def _poll(self, X: Any) -> tuple[Poll, pd.Series]:
        """The votes on each row, and why ``apply`` would give it no result."""
        check_is_fitted(self)
        coded = self.columns_.read(X, self.rules_.codebook)
        self.rules_.warn_of_columns(coded)
        return self.rules_.poll(coded), pd.Series(self.rules_.problems(coded), coded.index)

    def _poll_with_warning(self, X: Any) -> tuple[Poll, Array]:
        """The votes, and which rows are refused."""
        result, problems = self._poll(X)
        warn_of_refusal(problems)
        return result, (problems != "").to_numpy()

    def _poll_everyone(self, X: Any) -> Poll:
        result, problems = self._poll(X)
        require_no_refusal(problems)
        return result

    def _winners(self, result: Poll) -> Array:
        return self.classes_[self.rules_.voting.winners(result.votes)]


def _with_limits_on_missing(rules: RuleSet, sample: Sample) -> RuleSet:
    """The rules, with how many answers may be missing, and with those that may not."""
    names = [item.name for item in rules.codebook]
    if not names:
        return rules
    most_missing = len(names) // 2 if sample.is_missing.any() else 0
    if sample.origin is not None:
        # A plain table may be a fold, and scikit-learn needs a result for each held-out row.
        return replace(rules, most_blanks=most_missing)

    # A missing answer earns no votes. That is safe only where the fit has seen one, and where
    # few votes are at stake.
    required = {name for name in names if not pd.isna(sample.columns[name]).any()}
    if rules.odds:
        required.update(dominant_items(rules.rules, rules.cast, names))
    optional = [name for name in names if name not in required]
    if rules.odds:
        most_missing = min(most_missing, safe_limit(rules.rules, rules.cast, optional))
    if not (most_missing and optional):
        return replace(rules, most_blanks=0)
    in_order = tuple(name for name in names if name in required)
    return replace(rules, most_blanks=most_missing, required=in_order)


def _in_own_words(outcome: Any) -> Any:
    """A sample's cases and controls are 1 and 0, but a rule must name them as the file does."""
    if isinstance(outcome, YesNo) and outcome.words != tuple(map(spelled, outcome.stratum_labels)):
        return outcome.in_words()
    return outcome


def _weights(class_weight: Any, rows: WeightedRows) -> tuple[float, ...]:
    labels, sizes = rows.classes.labels.tolist(), np.bincount(rows.classes.codes, rows.stands_for)
    if class_weight is None:
        return ()
    if isinstance(class_weight, str) and class_weight == "balanced":
        # To three digits, as a form prints them.
        return tuple(float(f"{weight:.3g}") for weight in sizes.mean() / sizes)
    # A resample may lack a class, so a strange name is an error only beside a class without one.
    if not isinstance(class_weight, Mapping) or (
        set(class_weight) - set(labels) and set(labels) - set(class_weight)
    ):
        raise InputError(
            f"class_weight is {class_weight!r}. Give 'balanced', or a dict of costs for any of the "
            f"classes {listed(labels)}."
        )
    for label, weight in class_weight.items():
        _require_cost(f"The class_weight of {label!r}", weight)
    return tuple(float(class_weight.get(label, 1)) for label in labels)


def _require_cost(name: str, cost: Any) -> None:
    if not isinstance(cost, Real) or not 1e-6 <= float(cost) <= 1e6:
        raise InputError(f"{name} is {cost!r}. Give a positive number, from 1e-6 to 1e6.")


def _worded(rule: Rule, codebook: Codebook) -> Rule:
    conditions = (in_words(one, codebook[one.attribute]) for one in rule.conditions)
    return replace(rule, conditions=tuple(conditions))
