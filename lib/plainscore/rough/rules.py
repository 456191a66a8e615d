"""Rules and sets of rules: as sentences, as a table, and as votes on a row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from plainscore.arrays import Columns, Floats
from plainscore.errors import InputError
from plainscore.questionnaire.codebook import Codebook
from plainscore.questionnaire.item import CATEGORY, Value
from plainscore.questionnaire.saving import Model, joined_problems
from plainscore.questionnaire.tables import as_table
from plainscore.results import Summary
from plainscore.rough.conditions import Between, Premise, written
from plainscore.wording import counted, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN = 50
_CELLS_AT_ONCE = 2**22


@dataclass(frozen=True, repr=False)
class Rule:
    """If all the ``conditions`` hold, then the ``outcome`` is ``decision``.

    ``counts`` are the training rows that it matches, by class. Its ``support`` is those of its own
    class, and its ``coverage`` is their share of that class. ``importance`` is the share of reducts
    that gave the rule, and NaN if it came from none.

    A rule without conditions reads "Otherwise", and matches the rows that no other rule does.
    """

    conditions: Premise
    outcome: Value
    decision: Value
    counts: tuple[int, ...]
    support: int
    coverage: float
    importance: float = np.nan

    @property
    def matched(self) -> int:
        """How many training rows meet the conditions."""
        return sum(self.counts)

    @property
    def confidence(self) -> float:
        """The share of the matched training rows for which the rule is right."""
        return self.support / self.matched

    @property
    def sentence(self) -> str:
        """The rule in words and in the table's own units."""
        premise = " and ".join(map(str, self.conditions))
        opening = f"If {premise}, then" if premise else "Otherwise,"
        return f"{opening} {self.outcome} is {written(self.decision)}"

    def __repr__(self) -> str:
        return printable(f"{self.sentence} (right for {self.support:,} of {self.matched:,}).")


@dataclass(frozen=True, eq=False, repr=False)
class RuleSet(Model):
    """A codebook, rules, and their votes. It has a length, and can be looped over.

    The rules stand strongest first within each class. ``classes`` are those of each rule's
    ``counts``, and ``sizes`` their numbers of training rows. Of two, ``case`` is the place of the
    one whose risk is given.
    """

    codebook: Codebook
    classes: tuple[Value, ...]
    sizes: tuple[int, ...]
    rules: tuple[Rule, ...]
    case: int | None = None
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.rules or self.case not in (None, *range(len(self.classes))):
            raise InputError("There must be rules, and the cases must be one of the classes.")
        for tally in [self.sizes, *(rule.counts for rule in self)]:
            if len(tally) != len(self.classes) or not 0 < sum(tally) < 10**12 or min(tally) < 0:
                raise InputError("Each rule must have its votes for every class.")
        if any(rule.decision not in self.classes for rule in self):
            raise InputError("A rule names a class that the model lacks.")
        for condition in (one for rule in self for one in rule.conditions):
            item = self.codebook.get(condition.attribute)
            if item is None or (item.kind == CATEGORY and isinstance(condition, Between)):
                raise InputError(f"The condition {str(condition)!r} does not fit the codebook.")

    def apply(self, table: Any) -> pd.DataFrame:
        """The ``predicted`` class of each row as the file has it, or its ``problem`` in words.

        ``total`` is the votes for the cases and ``risk`` their share of all votes; with more than
        two classes, both are the predicted class's. A gap meets no condition, but a row with an
        impossible answer, or with no answer at all, gets no result.
        """
        table = as_table(table)
        columns, problems = self.codebook.code(table)
        problem = joined_problems(problems, len(table))
        if columns:
            unanswered = np.all([pd.isna(column) for column in columns.values()], axis=0)
            problem[unanswered & (problem == "")] = "none of the rules' items is answered"
        votes = poll(self.rules, columns, len(table)).votes
        shares, rows = self.shares(votes), np.arange(len(table))
        winners = shares.argmax(axis=1)
        shown = winners if self.case is None else self.case
        scored = {
            "total": votes[rows, shown],
            "risk": shares[rows, shown],
            "predicted": np.array(self.classes, object)[winners],
        }
        result = pd.DataFrame(scored, table.index)
        result.loc[problem != ""] = np.nan
        return result.assign(problem=problem)

    @property
    def by_size(self) -> list[Any]:
        """The classes, commonest first. A tied vote goes to the earlier one."""
        return [self.classes[at] for at in np.argsort(np.negative(self.sizes), kind="stable")]

    def shares(self, votes: Floats) -> Floats:
        """Each class's share of the votes, with one more vote split as the training classes are."""
        votes = votes + np.array(self.sizes) / sum(self.sizes)
        return votes / votes.sum(axis=1, keepdims=True)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, position: int) -> Rule:
        return self.rules[position]

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule, numbered from 1: its sentence, its decision and its measures."""
        measures = ["support", "matched", "confidence", "coverage", "importance"]
        rows = [
            (rule.sentence, rule.decision, len(rule.conditions), *attrgetter(*measures)(rule))
            for rule in self
        ]
        index = pd.RangeIndex(1, len(self) + 1, name="number")
        return pd.DataFrame(rows, index, ["rule", "decision", "conditions", *measures])

    def summary(self) -> Summary:
        """The rules as numbered sentences; of a long set, the first 50."""
        part = f" The first {_SHOWN} follow; to_frame() has all." if len(self) > _SHOWN else ""
        headline = f"{counted(len(self), 'rule')}, with counts from the training rows.{part}"
        lines = tuple(enumerate(map(repr, self.rules[:_SHOWN]), start=1))
        return Sentences(headline, notes=self.notes, lines=lines)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each rule's confidence against its support."""
        from plainscore.plots.rough import plot_rules

        return plot_rules(self, ax)


@dataclass(frozen=True, eq=False, repr=False)
class Sentences(Summary):
    """A summary whose body is a numbered list, which wraps where a table would not."""

    lines: tuple[tuple[int, str], ...] = ()

    def __repr__(self) -> str:
        body = "\n".join(f"{number:>3}. {line}" for number, line in self.lines)
        return repr(Summary(f"{self.headline}\n\n{body}", self.table, self.notes))

    def _repr_html_(self) -> str:
        body = "".join(f'<li value="{number}">{escape(line)}</li>' for number, line in self.lines)
        return super()._repr_html_().replace("</p>", f"</p><ol>{body}</ol>", 1)


class Poll(NamedTuple):
    """For each row: the votes by class, and how the voters stood.

    ``matched`` says that a rule with conditions matched, ``nearest`` that the nearest rules had to
    vote, and ``conflict`` that the matching rules named different classes.
    """

    votes: Floats
    matched: NDArray[np.bool_]
    nearest: NDArray[np.bool_]
    conflict: NDArray[np.bool_]


def distances(rules: Sequence[Rule], columns: Columns, rows: int) -> Iterator[NDArray[np.float32]]:
    """Row × rule, a batch of rows at a time: how many of the rule's conditions the row fails.

    "Otherwise" stands at a half, behind every rule that matches and ahead of all that do not.
    """
    number: dict = {}
    uses = [number.setdefault(one, len(number)) for rule in rules for one in rule.conditions]
    starts = np.cumsum([0, *(len(rule.conditions) for rule in rules)])
    shape = len(rules), len(number)
    needs = sparse.csr_array((np.ones(len(uses), np.float32), uses, starts), shape)
    otherwise = np.where(np.diff(starts) == 0, np.float32(0.5), np.float32(0))
    step = max(1, _CELLS_AT_ONCE // max(shape))
    for start in range(0, rows, step):
        fails = np.empty((len(number), min(step, rows - start)), np.float32)
        for condition, at in number.items():
            fails[at] = ~condition.met_by(columns[condition.attribute][start : start + step])
        yield (needs @ fails).T + otherwise


def poll(rules: Sequence[Rule], columns: Columns, rows: int) -> Poll:
    """Let the rules with the fewest failed conditions vote on each row.

    A rule casts its support for its own class, and one vote for the class of each exception to it.
    """
    counts = np.array([rule.counts for rule in rules], float)
    sides = list(dict.fromkeys(rule.decision for rule in rules))
    side_of = np.eye(len(sides))[[sides.index(rule.decision) for rule in rules]]
    batches = []
    for distance in distances(rules, columns, rows):
        least = distance.min(axis=1)
        voters = (distance == least[:, None]).astype(float)
        divided = (voters @ side_of > 0).sum(axis=1) > 1
        batches.append((voters @ counts, least == 0, least >= 1, divided & (least == 0)))
    return Poll(*map(np.concatenate, zip(*batches, strict=True)))
