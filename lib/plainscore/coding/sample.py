"""The people of a study, with all that is known of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array, Columns
from plainscore.coding.codebook import Codebook, CodedRows, table_of_codes
from plainscore.coding.item import MEASUREMENT
from plainscore.coding.outcomes.classes import Classes
from plainscore.coding.outcomes.ordered import Ordered
from plainscore.coding.outcomes.words import weighting_in_words
from plainscore.coding.outcomes.yes_no import YesNo
from plainscore.coding.selection import select
from plainscore.coding.table_labels import attach_unreached_scales
from plainscore.coding.tables import require_same_rows
from plainscore.results import Result, Summary
from plainscore.wording import counted

# A key of `left_out`, and so of the commands' JSON, which users' scripts read.
MISSING_ANSWER = "a gap in the answers"


@dataclass(frozen=True, eq=False)
class PlainOrigin:
    """The table ``X`` from which a sample was made, where a method was called with ``X, y``.

    ``names`` has the column of each item, and ``has_names`` is false for an array. ``guessed`` are
    the items whose entries came from their values. ``is_coded`` says that ``coded_by`` was given.
    """

    names: dict[Any, Any]
    has_names: bool
    guessed: frozenset[Any]
    is_coded: bool


@dataclass(frozen=True, eq=False, repr=False)
class Sample(Result):
    """Answers, their codebook, the outcome and the groups, as one value.

    :func:`code_answers` makes it. Every estimator takes it in place of ``X, y``, as do
    :func:`validate` and :func:`cost_of_simplicity`. A model that is fitted to a sample is stated in
    the answers as they were given, and reads new rows as the file has them.

    Attributes
    ----------
    answers
        The items, as they were given.
    codebook
        How each column becomes numbers.
    columns
        Those numbers, as an array for each item. ``items`` has them as a table.
    target
        The outcome, with its kind: cases and controls, or several classes. ``outcome`` has it as a
        column. It also holds any follow-up and survey design, which give each row its ``weights``.
    groups
        The clinic, the person or the sampling unit of each row.
    times, predictors
        For ratings: the response times, and the columns to regress the ratings on.
    left_out
        The rows that were left out, counted by the first reason that applies.
    left_out_answers
        Their answers, by which a model can recognise the whole file later.
    gaps
        The number of missing values in each column that caused rows to be left out. One row may
        have several.
    from_data
        The columns of words whose levels were read from the answers, and not from a codebook or a
        file's labels. A rare level of those may identify a person.
    population, outcome_words
        For a model's form: who the people are, as in "adults in primary care", and the outcome as
        it follows "Risk of", as in "relapse within a year". Either may be empty.
    made_with
        The arguments that chose its outcome and its rows from a whole table, by which a command can
        make the same sample. A part of a sample has none.

    Examples
    --------
    >>> import pandas as pd
    >>> import plainscore as ps
    >>> table = pd.DataFrame({"sad": [3, 0, 2], "happy": [0, 3, 3], "ill": ["yes", "no", "no"]})
    >>> sample = ps.code_answers(table, outcome="ill", reverse="happy")
    >>> sample.take([0]).answers
       sad  happy
    0    3      0
    >>> sample.take([0]).items
       sad  happy_reversed
    0    3               3
    """

    answers: pd.DataFrame
    codebook: Codebook
    columns: Columns
    target: Classes | None = None
    groups: pd.Series | None = None
    times: pd.DataFrame | None = None
    predictors: pd.DataFrame | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    gaps: pd.Series = field(default_factory=lambda: missing_counts(pd.Series()))
    notes: tuple[str, ...] = ()
    origin: PlainOrigin | None = None
    left_out_answers: pd.DataFrame | None = None
    from_data: tuple[Any, ...] = ()
    population: str = ""
    outcome_words: str = ""
    made_with: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.answers)

    @cached_property
    def items(self) -> pd.DataFrame:
        """The coded items, as a plain table. A reversed column is called ``q4_reversed``.

        Any other column whose codes could pass for its answers ends in ``_band`` or ``_recoded``.
        """
        table = table_of_codes(self.columns, self.entries, self.answers.index)
        attach_unreached_scales(table, self.entries)
        return table

    @cached_property
    def outcome(self) -> pd.Series | None:
        """The outcome as a column: 1 for a case and 0 for a control, or else each row's class.

        If 0 or 1 means the other class in the file, the column's name ends in ``_recoded``. The
        outcome of a censored person is missing.
        """
        return None if self.target is None else self.target.to_series(self.answers.index)

    @cached_property
    def weights(self) -> pd.Series | None:
        """Each row's survey weight times its censoring weight, with a mean of 1; or None.

        A censored person has the weight 0. A method that cannot use weights refuses the sample.
        """
        if self.target is None or self.target.weighting is None:
            return None
        weights = self.target.weights
        return pd.Series(weights / weights.mean(), self.answers.index, name="weight")

    @cached_property
    def group_numbers(self) -> Array | None:
        """Each row's group, as a number from 0."""
        return None if self.groups is None else pd.factorize(self.groups.to_numpy(object))[0]

    @property
    def classes(self) -> tuple[str, str] | None:
        """The file's words for the controls and for the cases."""
        return self.target.words if isinstance(self.target, YesNo) else None

    @cached_property
    def entries(self) -> Codebook:
        """The part of the codebook that is about the items."""
        return self.codebook.only(self.columns)

    @cached_property
    def names(self) -> pd.Index:
        """The names by which results list the items: those of the file, or of ``X``."""
        names = list(self.columns)
        if self.origin is not None:
            names = [self.origin.names[name] for name in names]
        return pd.Index(names, name="item", tupleize_cols=False)

    @cached_property
    def is_missing(self) -> Array:
        """Person × item: which answers are missing."""
        return np.array([pd.isna(column) for column in self.columns.values()]).T

    @property
    def rows_used(self) -> int:
        """How many rows are left."""
        return len(self)

    @property
    def rows_read(self) -> int:
        """How many rows the table had."""
        return len(self) + sum(self.left_out.values())

    @property
    def questions(self) -> dict[Any, str]:
        """The question of each column that has one."""
        return self.codebook.questions

    @property
    def labels(self) -> dict[Any, dict[float, str]]:
        """For each item, what its numbers stand for."""
        return {item.name: item.labels for item in self.entries}

    @property
    def mirrors(self) -> dict[Any, float]:
        """For each reversed item, the number that its answers were subtracted from."""
        return {item.name: item.mirror for item in self.codebook if item.mirror is not None}

    @property
    def reasons(self) -> str:
        """Why rows were left out, in words."""
        return ", ".join(
            f"{count:,} with {'a missing answer' if reason == MISSING_ANSWER else reason}"
            for reason, count in self.left_out.items()
        )

    def take(self, rows: Any) -> "Sample":
        """Some of the people, with the same codebook.

        ``rows`` holds positions, which may repeat, or is a slice, or is true for the rows to keep.
        """
        if isinstance(rows, pd.Series) and rows.dtype.kind == "b":
            require_same_rows(sample=self.answers, rows=rows)
        rows = np.arange(len(self))[rows]

        def taken(table: Any) -> Any:
            return None if table is None else table.iloc[rows]

        return Sample(
            taken(self.answers),
            self.codebook,
            {name: column[rows] for name, column in self.columns.items()},
            None if self.target is None else self.target.take(rows),
            taken(self.groups),
            taken(self.times),
            taken(self.predictors),
            notes=self.notes,
            origin=self.origin,
            from_data=self.from_data,
            population=self.population,
            outcome_words=self.outcome_words,
        )

    def only(self, names: Any) -> "Sample":
        """The same people, with only these items: a list, or text such as ``"q1:q9"``."""
        places = [self.names.get_loc(name) for name in select(self.names, names, "items")]
        chosen = [list(self.columns)[place] for place in places]
        return replace(
            self,
            answers=self.answers[chosen],
            columns={name: self.columns[name] for name in chosen},
            times=None if self.times is None else self.times.iloc[:, places],
        )

    def coded_for(self, codebook: Codebook) -> CodedRows:
        """The answers as a model with this codebook reads them. Nothing is coded twice."""
        others = tuple(item for item in codebook if self.entries.get(item.name) != item)
        coded = Codebook(others).code(self.answers)
        codes = self.columns | coded.codes
        measured = [item.name for item in codebook if item.kind == MEASUREMENT]
        cells = {name: self.answers[name] for name in measured if name in self.answers}
        codes = {item.name: codes[item.name] for item in codebook}
        return replace(coded, codes=codes, cells=cells | coded.cells)

    def to_frame(self) -> pd.DataFrame:
        """The coded columns, side by side."""
        return pd.concat([self.items, self.times, self.predictors, self.outcome], axis=1)

    def summary(self) -> Summary:
        """The rows read and used, the missing answers by column, and how answers were coded."""
        headline = (
            f"{counted(self.rows_read, 'row')} read and {self.rows_used:,} used, with "
            f"{counted(len(self.columns), 'item')}."
        )
        if self.groups is not None:
            headline += f" They come from {self.groups.nunique():,} values of {self.groups.name}."
        if isinstance(self.target, YesNo):
            cases = counted(int(self.target.is_case.sum()), "case")
            headline += f" There are {cases}, for whom {self.target.event_in_time}."
        if isinstance(self.target, Ordered):
            sizes = pd.Series(self.target.members.sum(axis=1), self.target.labels)
            headline += f" The classes, lowest first, are {by_column(sizes)}."
        if self.target is not None and self.target.weighting is not None:
            headline += f" {weighting_in_words(self.target)}"
        if left_out := self.rows_read - self.rows_used:
            headline += f" Left out: {counted(left_out, 'row')} ({self.reasons})."
            if len(self.gaps):
                gaps = by_column(self.gaps)
                headline += f" Missing answers in the rows left out, by column: {gaps}."
        if incomplete := int(self.is_missing.any(axis=-1).sum()):
            headline += f" Kept despite a missing answer: {counted(incomplete, 'row')}."
        return Summary(headline, notes=self.notes)


def count_by_reason(reasons: Mapping[str, Array]) -> tuple[Array, dict[str, int]]:
    """The rows to which no reason applies, and the others counted by the first that does."""
    kept, left_out = np.ones(len(next(iter(reasons.values()))), bool), {}
    for reason, applies in reasons.items():
        if count := int((kept & applies).sum()):
            left_out[reason] = count
            kept &= ~applies
    return kept, left_out


def missing_counts(by_name: pd.Series) -> pd.Series:
    """The columns that have missing cells, as :attr:`Sample.gaps` lists them."""
    return by_name[by_name > 0].astype(int).rename("gaps").rename_axis("column")


def by_column(counts: pd.Series) -> str:
    """Counts in words: ``q1 (3), q2 (12)``."""
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())


def skipped_nearly_all(is_missing: Array) -> Array:
    """Who skipped four items in five, given person × item. Empty columns do not count."""
    asked = is_missing[:, ~is_missing.all(axis=0)]
    return asked.sum(axis=1) >= max(0.8 * asked.shape[1], 1)
