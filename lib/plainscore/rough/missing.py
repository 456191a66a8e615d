"""Which answers the rules can do without. A missing answer earns no votes, as the best one does."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from plainscore.arrays import Array, Columns, Counts, Floats
from plainscore.coding.item import Value
from plainscore.rough.rule import Rule

# The largest share of a total's votes that one missing answer may remove, and that all may.
_MOST_OF_ONE, _MOST_OF_ALL = 1 / 5, 1 / 3


def dominant_items(rules: Sequence[Rule], cast: Counts, names: Sequence[Value]) -> list[Value]:
    """The items on which a large share of some total's votes depends."""
    return [name for name in names if _shares(rules, cast, name).max() > _MOST_OF_ONE]


def safe_limit(rules: Sequence[Rule], cast: Counts, optional: Collection[Value]) -> int:
    """How many of the optional items may be missing together, whichever they are."""
    if not optional:
        return 0
    largest_first = -np.sort([-_shares(rules, cast, name) for name in optional], axis=0)
    return int((largest_first.cumsum(axis=0).max(axis=1) <= _MOST_OF_ALL + 1e-9).sum())


def average_votes(
    rules: Sequence[Rule], cast: Counts, columns: Columns, is_refused: Array
) -> Floats:
    """Row × class: the votes that a refused row would earn, on average, by its missing answers."""
    votes = np.zeros((len(is_refused), cast.shape[1]))
    for rule, own in zip(rules, cast, strict=True):
        holds, may_hold, is_known = np.ones((3, len(is_refused)), bool)
        for condition in rule.conditions:
            column = columns[condition.attribute]
            is_met, is_missing = condition.met_by(column), pd.isna(column)
            holds &= is_met
            may_hold &= is_met | is_missing
            is_known &= ~is_missing
        if is_known.any():
            votes[is_refused & may_hold & ~is_known] += own * holds[is_known].mean()
    return votes


def _shares(rules: Sequence[Rule], cast: Counts, name: Value) -> Floats:
    """For each class, the share of its votes in the rules that ask about this item."""
    asks = np.array([any(one.attribute == name for one in rule.conditions) for rule in rules])
    votes = np.abs(cast)
    return votes[asks].sum(axis=0) / np.maximum(votes.sum(axis=0), 1)
