"""From a raw table to a few rules that vote, as a scikit-learn classifier."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from plainscore.arrays import Array, Columns, Floats
from plainscore.errors import InputError, require_choice, require_count
from plainscore.evaluation.confusion import Confusion, confusion
from plainscore.evaluation.estimators import Classifier, Coding
from plainscore.questionnaire.codebook import Codebook
from plainscore.questionnaire.outcome import Classes, plain_case, read_classes
from plainscore.results import Summary
from plainscore.rough.conditions import in_words
from plainscore.rough.covering import covering_drafts
from plainscore.rough.explanation import Explanation, explain_row
from plainscore.rough.pipeline import lem2_drafts, reduct_drafts
from plainscore.rough.pruning import Drafts, pruned_rules
from plainscore.rough.rules import Poll, Rule, RuleSet, poll
from plainscore.wording import counted, listed

METHODS = ("covering", "reducts", "lem2")


class RoughClassifier(Classifier):
    """If–then rules, learnt from a table of numbers, words and gaps.

    The rules that match a row vote, each with the training rows that it matched. If none matches,
    the rules with the fewest unmet conditions vote, unless the set ends with an "otherwise" rule.
    A gap meets no condition. Nothing is imputed or random.

    Parameters
    ----------
    method
        ``"covering"`` grows rules for each class until it is covered, chooses its cuts within each
        rule, and allows exceptions. It usually predicts best. ``"reducts"`` is the pipeline of
        Hassanien et al. (2008): complete sub-tables, cuts by Boolean reasoning, reducts, and a rule
        for each block of each reduct. ``"lem2"`` covers the same cut tables with certain rules.
    min_support
        The fewest training rows for which a rule must be right.
    max_rules
        The most rules to keep, an "otherwise" rule included.
    covers
        For ``"covering"``: how many times each class is covered. One cover has about half the
        rules of two, and predicts a little worse.
    max_reducts
        For ``"reducts"``: how many of the smallest reducts of each sub-table give rules.
    shorten
        For ``"reducts"``: whether to drop a rule's conditions while that adds no exception, so
        that its confidence holds.
    coded_by
        The :class:`Codebook` that made the numbers in ``X``. It is needed only where ``X`` cannot
        carry it, as inside a Pipeline.

    Attributes
    ----------
    rules_ : RuleSet
        The rules. They print as sentences, and ``rules_.to_frame()`` is their table.
    rule_counts_ : pandas.Series
        How many rules were ``generated``, how many were ``distinct``, and how many were ``kept``.
    reducts_ : list of frozenset
        The reducts that gave rules. Only ``"reducts"`` has any.
    notes_ : tuple of str
        What a reader should doubt.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> import plainscore as ps
    >>> X = pd.DataFrame({"age": [12, 15, 17, 18, 21, 30] * 5})
    >>> ps.RoughClassifier().fit(X, np.where(X["age"] >= 18, "adult", "child")).rules_[0]
    If age ≥ 18, then class is adult (right for 15 of 15).
    """

    def __init__(
        self,
        method: str = "covering",
        *,
        min_support: int = 2,
        max_rules: int | None = None,
        covers: int = 2,
        max_reducts: int = 100,
        shorten: bool = True,
        coded_by: Codebook | None = None,
    ) -> None:
        self.method = method
        self.min_support = min_support
        self.max_rules = max_rules
        self.covers = covers
        self.max_reducts = max_reducts
        self.shorten = shorten
        self.coded_by = coded_by

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the rules. Every step, the cuts included, sees these rows only."""
        self._check_settings()
        self.coding_, columns = Coding.learn(self, X, y)
        classes = read_classes(y, X)
        drafts = self._drafts(columns, classes)
        rules = pruned_rules(drafts, columns, classes, self.min_support, self.max_rules)
        asked = {condition.attribute for rule in rules for condition in rule.conditions}
        codebook = self.coding_.codebook.only(name for name in columns if name in asked)
        self.classes_, labels = classes.labels, classes.labels.tolist()
        self.notes_ = (
            *drafts.notes,
            *_gap_notes(columns),
            *self.coding_.doubts(asked),
            *_class_notes(rules, classes),
        )
        case = plain_case(labels)
        self._rules = RuleSet(
            codebook,
            tuple(labels),
            tuple(np.bincount(classes.codes).tolist()),
            tuple(_worded(rule, codebook) for rule in rules),
            None if case is None else labels.index(case),
            self.notes_,
        )
        self.reducts_ = drafts.reducts
        counts = {"generated": drafts.generated, "distinct": len(drafts.rules), "kept": len(rules)}
        self.rule_counts_ = pd.Series(counts, name="rules")
        return self

    @property
    def rules_(self) -> RuleSet:
        check_is_fitted(self)
        self.coding_.require_known(self._asked)
        return self._rules

    def apply(self, table: Any) -> pd.DataFrame:
        """The ``predicted`` class or the ``problem`` of rows as the file has them."""
        return self.rules_.apply(table)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the rules as JSON, for :func:`plainscore.load`."""
        self.rules_.save(path)

    def predict_proba(self, X: Any) -> Floats:
        """Each class's share of the votes, with one more vote split as the training classes are.

        The shares rank rows well enough for an ROC curve. As risks they are too bold, because the
        rules were chosen to fit the very rows that they count.
        """
        votes = self._poll(X).votes
        return self._rules.shares(votes)

    def predict(self, X: Any) -> Array:
        """The class with the most votes; in a tie, the one that was commoner in training."""
        return self._winners(self._poll(X))

    def explain(self, row: Any) -> Explanation:
        """The rules that voted on one row: a Series, a dict, a list or a table of one row."""
        check_is_fitted(self)
        if isinstance(row, pd.Series | Mapping):
            row = pd.DataFrame([dict(row)])
        elif np.ndim(row) == 1:
            row = [list(row)]
        index, columns = self.coding_.read(row, self._asked)
        if len(index) != 1:
            raise InputError(f"explain takes one row, not {len(index):,}. Pick one with .iloc.")
        (winner,) = self._winners(poll(self._rules.rules, columns, 1)).tolist()
        return explain_row(self.rules_, columns, winner)

    def confusion(self, X: Any, y: Any) -> Confusion:
        """The confusion matrix on these rows, with each class's sensitivity and specificity."""
        result = self._poll(X)
        read_classes(y, X)
        table = confusion(np.ravel(y), self._winners(result), self.classes_.tolist())
        return replace(table, nearest=int(result.nearest.sum()))

    def quality(self, X: Any, y: Any) -> pd.Series:
        """Measures of the whole set of rules, on these rows.

        They are the number of ``rules``, their ``mean_length`` in conditions, the share of rows
        ``covered`` by a rule other than "otherwise", the share in ``conflict`` between rules of
        different classes, and the ``accuracy``.
        """
        result = self._poll(X)
        measures = {
            "rules": len(self._rules),
            "mean_length": np.mean([len(rule.conditions) for rule in self._rules]),
            "covered": result.matched.mean(),
            "conflict": result.conflict.mean(),
            "accuracy": self.confusion(X, y).accuracy,
        }
        return pd.Series(measures, name="quality")

    def summary(self) -> Summary:
        """The rules as sentences, with whatever a reader should doubt."""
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

    def _drafts(self, columns: Columns, classes: Classes) -> Drafts:
        if self.method == "reducts":
            return reduct_drafts(columns, classes, self.max_reducts, self.shorten)
        if self.method == "lem2":
            return lem2_drafts(columns, classes)
        return covering_drafts(columns, classes, self.min_support, self.covers)

    def _poll(self, X: Any) -> Poll:
        check_is_fitted(self)
        index, columns = self.coding_.read(X, self._asked)
        return poll(self._rules.rules, columns, len(index))

    @property
    def _asked(self) -> list[Any]:
        return [item.name for item in self._rules.codebook]

    def _winners(self, result: Poll) -> Array:
        return self.classes_[self._rules.shares(result.votes).argmax(axis=1)]


def _worded(rule: Rule, codebook: Codebook) -> Rule:
    conditions = (in_words(one, codebook[one.attribute]) for one in rule.conditions)
    return replace(rule, conditions=tuple(conditions))


def _gap_notes(columns: Columns) -> list[str]:
    """Columns that nobody answered, and rows with gaps."""
    gaps = {name: pd.isna(column) for name, column in columns.items()}
    empty = [name for name in gaps if gaps[name].all()]
    notes = [f"Nobody answered {listed(empty)}, so no rule uses it."] if empty else []
    if rows := int(np.any([gaps[name] for name in gaps if name not in empty], axis=0).sum()):
        notes.append(f"{counted(rows, 'row')} had gaps. All were used; a gap meets no condition.")
    return notes


def _class_notes(rules: list[Rule], classes: Classes) -> list[str]:
    """Classes that the rules cannot predict."""
    if len(classes.labels) == 1:
        return [f"There is one class only, so every row is given {listed(classes.labels)}."]
    if not rules[0].conditions:
        return ["No rule with conditions was kept, so every row is given the commonest class."]
    named = {rule.decision for rule in rules}
    if unnamed := [label for label in classes.labels.tolist() if label not in named]:
        return [f"No rule names the class {listed(unnamed)}, so it is seldom or never predicted."]
    return []
