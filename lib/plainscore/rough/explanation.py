"""Why the rules gave one row its class."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from plainscore.arrays import Columns
from plainscore.results import Result, Summary
from plainscore.rough.conditions import written
from plainscore.rough.rules import RuleSet, Sentences, distances
from plainscore.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """The ``prediction`` for a row, the ``votes`` for each class, and the rules that cast them.

    ``nearest`` is true when no rule matched, so that those with the fewest unmet conditions voted.
    """

    prediction: Any
    votes: pd.Series
    voters: pd.DataFrame
    nearest: bool

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should doubt."""
        if (self.votes == self.votes.max()).sum() > 1:
            return ("The vote is tied. A tie goes to the class that was commoner in training.",)
        return ()

    def to_frame(self) -> pd.DataFrame:
        """The voters, under their numbers in ``rules_``, with any ``unmet`` conditions."""
        return self.voters.copy()

    def summary(self) -> Summary:
        """The votes, then the voters as sentences, strongest first."""
        votes = ", ".join(f"{count:,} for {written(label)}" for label, count in self.votes.items())
        rules = counted(len(self.voters), "rule")
        who = f"No rule matches, so the nearest {rules} voted" if self.nearest else f"{rules} voted"
        part = f" The strongest {_SHOWN}:" if len(self.voters) > _SHOWN else ""
        lines = tuple(
            (
                voter.Index,
                f"{voter.rule} (right for {voter.support:,} of {voter.matched:,})."
                + (f" Not met: {voter.unmet}." if voter.unmet else ""),
            )
            for voter in self.voters.nlargest(_SHOWN, "support").itertuples()
        )
        headline = f"Predicted: {written(self.prediction)}. {who}: {votes}.{part}"
        return Sentences(headline, notes=self.notes, lines=lines)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """A bar for each class's votes."""
        from plainscore.plots.rough import plot_votes

        return plot_votes(self, ax)


def explain_row(rules: RuleSet, row: Columns, prediction: Any) -> Explanation:
    """Gather the voters on a table of one row."""
    distance = next(distances(rules.rules, row, 1))[0]
    positions = np.flatnonzero(distance == distance.min())
    voters = replace(rules, rules=tuple(rules[at] for at in positions.tolist()))
    unmet = [
        ", ".join(
            f"{one} (not answered)" if pd.isna(row[one.attribute][0]) else str(one)
            for one in rule.conditions
            if not one.met_by(row[one.attribute])[0]
        )
        for rule in voters
    ]
    table = voters.to_frame().assign(unmet=unmet).set_axis(pd.Index(positions + 1, name="number"))
    votes = pd.Series(
        np.sum([rule.counts for rule in voters], axis=0), list(rules.classes), name="votes"
    )
    return Explanation(prediction, votes, table, bool(distance.min() >= 1))
