"""What a fit ends in: a model that can be applied to new rows, and saved."""

import warnings
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.bands import Band
from plainscore.coding.codebook import Codebook, CodedRows, first_problem
from plainscore.coding.item import Item
from plainscore.coding.missing_codes import unsafe_code_doubts
from plainscore.coding.proposal.doubts import refuse
from plainscore.coding.sample import Sample
from plainscore.coding.selection import select
from plainscore.coding.tables import as_table
from plainscore.errors import InputError
from plainscore.files.model_json import write_model
from plainscore.model.about import About, default_heading, heading_from
from plainscore.model.column_checks import code_notes, column_faults, taking_true_values
from plainscore.model.development import Development, fingerprint, measured_by_row, row_hashes
from plainscore.model.form.form import Form
from plainscore.model.form.layout import Question
from plainscore.model.printed_risks import PrintedRisks
from plainscore.model.risks import RiskTable
from plainscore.options import option
from plainscore.results import Result


class Model(Result):
    """A frozen dataclass with a ``codebook``. It alone turns answers into a result."""

    codebook: Codebook
    development: Development | None
    title: str
    about: About
    risks: RiskTable | None

    def apply(self, table: Any, *, as_is: Any = None) -> pd.DataFrame:
        """The result for each row as the file has it, or the row's ``problem`` in words.

        ``table`` may also be a sample. Only the columns that the model uses are needed. A row with
        an impossible answer, or with more missing answers than the model allows, gets no result.
        ``problem`` is empty for every other row. A model that was fitted to measurements also gives
        a ``warning``, which names any value outside the range that was studied.

        In ten rows or more, each column is judged first. One that is empty, that has many
        impossible answers, or that seems to be in another unit raises ``InputError``. ``as_is``
        names the columns that are right as they are.
        """
        if isinstance(table, Sample):
            return self.apply_with(table.coded_for, as_is)
        return self.apply_with(partial(Codebook.code, table=as_table(table)), as_is)

    def apply_with(self, code: Callable[[Codebook], CodedRows], as_is: Any) -> pd.DataFrame:
        """The same, for a table that ``code(codebook)`` reads."""
        coded, notes = self.checked(code, as_is)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return self.with_warnings(self.apply_coded(coded), coded)

    def with_warnings(self, results: pd.DataFrame, coded: CodedRows) -> pd.DataFrame:
        """The results, and a ``warning`` if the model knows the range that was studied."""
        found, is_scored = [], (results["problem"] == "").to_numpy()
        for item in self.codebook:
            if studied := self._studied(item):
                values = measured_by_row(item, coded)
                is_outside = (values < studied.low) | (values > studied.high)
                words = f"{item.name} is outside the range that was studied ({studied})"
                found.append(np.full(len(results), "", object))
                found[-1][is_outside & is_scored] = words
        return results.assign(warning=joined_problems(found, len(results))) if found else results

    def checked(
        self, code: Callable[[Codebook], CodedRows], as_is: Any
    ) -> tuple[CodedRows, list[str]]:
        """The coded rows, if every column can be trusted, and notes on codes for no answer."""
        confirmed = select([item.name for item in self.codebook], as_is, "as_is")
        entries = [
            taking_true_values(one) if one.name in confirmed else one for one in self.codebook
        ]
        coded = code(Codebook(tuple(entries)))
        unconfirmed = Codebook(tuple(item for item in entries if item.name not in confirmed))
        if faults := column_faults(coded, unconfirmed, self.development):
            advice = (
                "No row was scored. Correct the file; or, if the file is correct, say "
                f"{option('as_is', list(faults))}."
            )
            raise InputError("\n".join([*faults.values(), advice]))
        return coded, code_notes(coded, unconfirmed)

    def checked_file(self, table: pd.DataFrame, as_is: Any) -> tuple[CodedRows, list[str]]:
        """The same for a command's file, whose codes for no answer must erase no true value."""
        coded, notes = self.checked(partial(Codebook.code, table=table), as_is)
        refuse(unsafe_code_doubts(table, [name for name in coded.codes if name in table]))
        return coded, notes

    def warn_of_columns(self, coded: CodedRows) -> None:
        """For ``predict``, which has no way to confirm a column at which ``apply`` would stop."""
        for fault in column_faults(coded, self.codebook, self.development).values():
            warnings.warn(f"{fault} Check it before you use these results.", stacklevel=4)

    def has_seen(self, coded: CodedRows, *subsets: Array) -> bool | None:
        """Whether it was fitted to just these rows, or to one of these subsets of them.

        None if the model does not say, as a published score does not.
        """
        if self.development is None or not self.development.fingerprints:
            return None
        hashes = row_hashes(coded, self.codebook)
        candidates = [hashes, *(hashes[rows] for rows in subsets)]
        return any(fingerprint(one) in self.development.fingerprints for one in candidates)

    @property
    @abstractmethod
    def event(self) -> str:
        """What a risk is the chance of, such as "died is yes"; or "" if the model does not say."""

    @property
    def purpose(self) -> str:
        """The same as a sentence."""
        event = f"{self.event} {self.about.within}".rstrip()
        return f"The model gives the chance that {event}." if self.event else ""

    @property
    @abstractmethod
    def printed_risks(self) -> PrintedRisks:
        """The form's table of risks. It has no rows if the model has no risk for a total."""

    @abstractmethod
    def form(self) -> Form:
        """The model as a form, which a notebook shows, and a terminal prints as plain text."""

    @property
    def heading(self) -> str:
        """The outcome in words, such as "Risk of relapse"; or "" if the model does not say."""
        if self.about.heading or not self.event:
            return self.about.heading
        name, is_said, case = self.event.rpartition(" is ")
        return default_heading(name, case) if is_said else heading_from(self.event, has_risk=True)

    def by_total(self) -> pd.DataFrame:
        """A row for each row of the form's table of risks.

        It has the ``lowest`` and ``highest`` of its totals, their ``risk`` with a 95% interval from
        ``low`` to ``high``, and the number of ``people`` who had them. Where the totals of a row
        keep their own risks, ``risk`` is NaN, and those run from ``least`` to ``most``.
        ``people`` is NaN where the form withholds it.
        """
        return self.printed_risks.to_frame()

    def worded(
        self, *, title: str | None = None, outcome: str | None = None, population: str | None = None
    ) -> Self:
        """The same model, with your own words on its form.

        ``outcome`` follows "Risk of", as in "relapse within a year", unless it begins with "Chance
        of" or the like. ``population`` follows "For", as in "adults in primary care".
        """
        about = self.about.worded(outcome, population, self._gives_a_risk)
        return replace(self, title=title or self.title, about=about)  # type: ignore[type-var]

    def _with_range(self, question: Question) -> Question:
        """A measurement's range in the sample, in place of a valid range that may be a guess."""
        item = question.item
        summary = self.development.of(item.name) if self.development else None
        question = replace(question, is_whole=summary is not None and summary.is_whole)
        if studied := self._studied(item):
            return replace(question, studied=studied)
        if summary is None and item.is_free and np.isfinite([item.lowest, item.highest]).any():
            return replace(question, valid=Band(item.lowest, item.highest, True, True))
        return question

    def _studied(self, item: Item) -> Band | None:
        summary = self.development.of(item.name) if self.development else None
        if summary is None or not summary.studied:
            return None
        low, high = np.clip(summary.studied, item.lowest, item.highest).tolist()
        return Band(low, high, True, True)

    @property
    def _gives_a_risk(self) -> bool:
        return True

    @abstractmethod
    def apply_coded(self, coded: CodedRows) -> pd.DataFrame:
        """The same, for answers that its codebook has coded."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, for :func:`plainscore.load`. It replaces no edited file."""
        write_model(self, Path(path).expanduser())


def joined_problems(problems: Iterable[Array], rows: int) -> Array:
    """Each row's problems, from several columns of them, as one text."""
    texts = np.full(rows, "", object)
    for column in problems:
        for row in np.flatnonzero(column != ""):
            texts[row] = f"{texts[row]}; {column[row]}" if texts[row] else str(column[row])
    return texts


def refusal(problems: pd.Series) -> str:
    """A sentence on the rows to which ``apply`` gives no result, or "" if there are none."""
    texts = problems.to_numpy(object)
    return first_problem(texts, problems.index) if (texts != "").any() else ""


def require_no_refusal(problems: pd.Series) -> None:
    """For a caller that needs a result for every row."""
    if reason := refusal(problems):
        raise InputError(
            f"{reason} The model gives no result where these answers are missing (NaN). To score "
            "the other rows, use apply(table). To validate the model, use validate, or put an "
            "imputer before it in a Pipeline."
        )


def warn_of_refusal(problems: pd.Series) -> None:
    """For a caller that returns bare numbers, with NaN where a row has no result."""
    if reason := refusal(problems):
        warnings.warn(
            f"{reason} Such rows get no result, only NaN. apply(table) gives the reason for each "
            "row, and validate accepts a table that has such rows.",
            stacklevel=4,
        )


def without_refused(labels: Array, is_refused: Array) -> Array:
    """Predicted labels, with NaN for the rows that get no result."""
    if not is_refused.any():
        return labels
    labels = labels.astype(float if labels.dtype.kind in "iuf" else object)
    labels[is_refused] = np.nan
    return labels
