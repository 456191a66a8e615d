"""What every estimator shares: it remembers the columns of its fit, and reads later tables."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score

from plainscore.arrays import Array, is_numeric
from plainscore.coding.codebook import Codebook, CodedRows
from plainscore.coding.inputs import as_sample, classes_of
from plainscore.coding.item import CATEGORY
from plainscore.coding.proposal.scale_ends import ENOUGH_ROWS
from plainscore.coding.sample import PlainOrigin, Sample
from plainscore.coding.table_labels import file_entries, recoded_entries
from plainscore.coding.tables import as_table, has_names, require_same_rows
from plainscore.errors import InputError
from plainscore.wording import counted, listed

_ADVICE = (
    "Correct that. To score the other rows, use apply(table). If it is a true "
    "answer, fit the model "
    "to a sample whose codebook lists it."
)


class Classifier(ClassifierMixin, BaseEstimator):
    """A classifier whose ``score`` takes a sample, and checks the rows as ``fit`` does."""

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of rows that ``predict`` gets right. A sample brings its own weights."""
        if isinstance(X, Sample):
            sample = as_sample(X, y, weighted=True)
            y = self._true_labels(sample)
            if (outcome := classes_of(sample)).weighting is not None:
                if sample_weight is not None:
                    raise InputError("The sample holds its own weights. Leave out sample_weight.")
                known = outcome.is_known
                X, sample_weight = sample.take(known), outcome.weights[known]
                y = y[known]
        elif isinstance(X, pd.DataFrame):
            require_same_rows(X=X, y=y)
        predicted = self.predict(X)
        if refused := int(pd.isna(predicted).sum()):
            raise InputError(
                f"The model gives no result for {counted(refused, 'row')}, where answers are "
                "missing. Leave those rows out, or validate the model with validate."
            )
        return float(accuracy_score(y, predicted, sample_weight=sample_weight))

    def _true_labels(self, sample: Sample) -> Any:
        """The sample's outcome, in the labels that ``predict`` gives."""
        return sample.outcome


@dataclass(frozen=True, eq=False)
class FittedColumns:
    """The ``codebook`` of the items that an estimator was fitted to, and their ``names`` there."""

    estimator: str
    codebook: Codebook
    names: pd.Index
    origin: PlainOrigin | None

    @classmethod
    def record(cls, estimator: Any, sample: Sample) -> "FittedColumns":
        """Remember a sample's columns, and note them on the estimator as scikit-learn does."""
        columns = cls(type(estimator).__name__, sample.entries, sample.names, sample.origin)
        record_columns(estimator, sample.names, columns.has_names)
        return columns

    @property
    def has_names(self) -> bool:
        return self.origin is None or self.origin.has_names

    @property
    def coded_names(self) -> list[Any]:
        """The items' names for a result that is stated in codes, as in ``sample.items``."""
        if self.origin is not None:
            return list(self.names)
        return [item.coded_name for item in self.codebook]

    def code(self, X: Any, needed: Codebook, *, as_given: bool = False) -> CodedRows:
        """The ``needed`` items of a later table: by name, or for an array by position.

        After a fit with ``coded_by``, the table holds codes again, unless it is ``as_given``.
        """
        if isinstance(X, Sample):
            if self.origin is None or X.origin is not None:
                return X.coded_for(needed)
            X = X.items  # A model of plain numbers does not know the answers behind them.
        table = as_table(X)
        if not (has_names(X) and (self.has_names or as_given)):
            if has_names(X) and list(table.columns) != list(self.names):
                warnings.warn(
                    f"{self.estimator} was fitted to an array, so it takes these columns by their "
                    "position and not by their names. Check their order and their coding.",
                    stacklevel=2,
                )
            table = self._by_position(table)
        sources = file_entries(table)[0] | recoded_entries(table)
        if self.origin is not None:
            holds_codes = self.origin.is_coded and not as_given
            for item, name in zip(self.codebook, self.names, strict=True):
                if name != item.name or (holds_codes and not item.is_recoded):
                    sources.setdefault(name, item)
        return needed.code(table, sources)

    def read(self, X: Any, needed: Codebook | None = None) -> CodedRows:
        """The same, but an impossible answer is an error."""
        coded = self.code(X, self.codebook if needed is None else needed)
        coded.require_no_problems(_ADVICE)
        return coded

    def read_with_new_words(self, X: Any) -> CodedRows:
        """The same, for a method in which a word that is new is simply a category of its own."""
        coded = self.code(X, self.codebook)
        table = X.answers if isinstance(X, Sample) else as_table(X)
        for place, item in enumerate(self.codebook):
            if item.kind == CATEGORY and item.name in coded.problems:
                column = table[item.name] if item.name in table else table.iloc[:, place]
                is_new = coded.problems.pop(item.name) != ""
                coded.codes[item.name][is_new] = column[is_new].to_numpy(object)
        coded.require_no_problems(_ADVICE)
        return coded

    def _by_position(self, table: pd.DataFrame) -> pd.DataFrame:
        require_width(self.estimator, table.shape[1], len(self.names))
        if self.origin is None and (recoded := [i.name for i in self.codebook if i.is_recoded]):
            raise InputError(
                f"The model reverses or recodes {listed(recoded)}, and an array does not say "
                "whether that was done already. Give it a sample, or a table with named columns."
            )
        return pd.DataFrame(table).set_axis(self.names, axis=1)


def identifier_notes(sample: Sample, used: Collection[Any]) -> list[str]:
    """A note on the plain columns in a model that may only number the rows."""
    if sample.origin is None or len(sample) < ENOUGH_ROWS:
        return []

    def numbers_the_rows(column: Array) -> bool:
        if not is_numeric(column):
            return False
        values = column[~np.isnan(column)]
        return ENOUGH_ROWS <= len(values) == len(np.unique(values)) and (values % 1 == 0).all()

    guessed = [name for name in sample.columns if name in used and name in sample.origin.guessed]
    unique = [name for name in guessed if numbers_the_rows(sample.columns[name])]
    if not unique:
        return []
    return [
        f"The model uses {listed(unique)}, in which every row has its own whole number. If that "
        "is an identifier, drop it: the model will not hold for new rows."
    ]


def record_columns(estimator: Any, columns: pd.Index, named: bool) -> None:
    """Set ``n_features_in_``, and ``feature_names_in_`` if the user ``named`` them all in text."""
    estimator.n_features_in_ = len(columns)
    vars(estimator).pop("feature_names_in_", None)
    if named and all(isinstance(name, str) for name in columns):
        estimator.feature_names_in_ = columns.to_numpy(object, copy=True)


def require_width(estimator: str, given: int, fitted: int) -> None:
    """Refuse another number of columns, in the words that scikit-learn's checks look for."""
    if given != fitted:
        raise InputError(
            f"X has {given} features, but {estimator} is expecting {fitted} features as input. "
            "Give the columns it was fitted to."
        )
