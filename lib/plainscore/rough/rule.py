"""One rule, with its counts and its sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from plainscore.arrays import Counts
from plainscore.coding.item import Value
from plainscore.coding.outcomes.classes import Classes
from plainscore.rough.conditions import Premise, written
from plainscore.wording import counted, printable


@dataclass(frozen=True, repr=False)
class Rule:
    """If all the ``conditions`` hold, then the ``outcome`` is ``decision``.

    ``counts`` are the training rows that it matches, by class. Its ``support`` is those of its own
    class, and its ``coverage`` is their share of that class. ``importance`` is the share of reducts
    that gave the rule, and NaN if it came from none.

    A rule with learnt ``votes`` casts them for its class. Unless it is ``decisive``, it only makes
    that class more likely. An ``at_least`` rule votes for its class and all the higher ones.

    A report may withhold the counts of a rule with learnt votes. They are then all 0.

    A rule without conditions reads "Otherwise", and matches the rows that no other rule does.
    """

    conditions: Premise
    outcome: Value
    decision: Value
    counts: tuple[int, ...]
    support: int
    coverage: float
    importance: float = np.nan
    votes: int = 0
    decisive: bool = True
    at_least: bool = False

    @property
    def matched(self) -> int:
        """How many training rows meet the conditions."""
        return sum(self.counts)

    @property
    def confidence(self) -> float:
        """The share of the matched training rows for which the rule is correct."""
        return self.support / self.matched if self.matched else np.nan

    def without_counts(self) -> "Rule":
        """The rule with its counts withheld."""
        return replace(self, counts=(0,) * len(self.counts), support=0, coverage=0.0)

    @property
    def conclusion(self) -> str:
        """The class that the rule votes for, in words."""
        return f"{self.outcome} is {'at least ' if self.at_least else ''}{written(self.decision)}"

    @property
    def sentence(self) -> str:
        """The rule in words and in the table's own units."""
        premise = " and ".join(map(str, self.conditions))
        opening = f"If {premise}, then" if premise else "Otherwise,"
        votes = "" if self.decisive else f"{counted(self.votes, 'vote')} that "
        return f"{opening} {votes}{self.conclusion}"

    def __repr__(self) -> str:
        if not self.matched:
            return printable(f"{self.sentence}.")
        verb = "right" if self.decisive else "true"
        return printable(f"{self.sentence} ({verb} for {self.support:,} of {self.matched:,}).")


def counted_rule(
    premise: Premise,
    named: Sequence[int],
    counts: Counts,
    classes: Classes,
    importance: float = np.nan,
) -> Rule:
    """A rule for the first of the ``named`` classes, which is right about all of them."""
    support = int(counts[list(named)].sum())
    coverage = support / int(classes.members[list(named)].sum())
    outcome = "class" if classes.name is None else classes.name
    decision = classes.labels.tolist()[named[0]]
    return Rule(premise, outcome, decision, tuple(counts.tolist()), support, coverage, importance)
