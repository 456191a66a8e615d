"""Which cuts of one number may stand together, so that its bands are few and none is a sliver."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from plainscore.arrays import Floats
from plainscore.rough.induction.candidates import Candidates, Mask, Path, Ranked

# Five bands, as on a card.
MOST_CUTS = 4
# A band is a sliver if it is narrow, in interquartile ranges, and also holds few of the people.
_NARROW, _FEW = 0.4, 0.2
# Amounts are compared by their ratio, so a band from 1 to 2 days is never narrow.
_WIDE_RATIO = 1.5


class Spacing:
    """The limits on the rules with one condition, which a form prints as bands.

    A condition is known by its position among the ``candidates``.
    """

    def __init__(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self._clashes: dict[int, Mask] = {}

    def allows(self, chosen: Iterable[int]) -> Mask:
        """Which conditions may join the ``chosen`` ones."""
        cuts, columns = self.candidates.cut_of, self.candidates.column_of
        allowed = np.ones(len(cuts), bool)
        taken: dict[int, set[float]] = {}
        for at in chosen:
            if not np.isnan(cuts[at]):
                allowed &= ~self._too_near(at)
                taken.setdefault(columns[at], set()).add(cuts[at])
        for place, own in taken.items():
            if len(own) >= MOST_CUTS:
                allowed &= (columns != place) | np.isin(cuts, list(own))
        return allowed

    def shared(self, worth: Mapping[int, float]) -> Mask | None:
        """The conditions to which several lists of rules must keep, to share one set of bands.

        ``worth`` has each condition that they use now. None says that those already fit together.
        """
        kept: list[int] = []
        for at in sorted(worth, key=worth.__getitem__, reverse=True):
            if self.allows(kept)[at]:
                kept.append(at)
        if len(kept) == len(worth):
            return None
        allowed = np.isnan(self.candidates.cut_of)
        allowed[kept] = True
        return allowed

    def repeats_bands(self, path: Path, paths: Sequence[Path]) -> bool:
        """Whether this is a combination whose every cut is at or near that of a rule by itself."""
        lone = [one[0] for one in paths if len(one) == 1]
        near = [any(self._too_near(other)[at] for other in lone) or at in lone for at in path]
        return len(path) > 1 and all(near)

    def _too_near(self, at: int) -> Mask:
        """The conditions whose cuts would leave a sliver beside this one's."""
        if at not in self._clashes:
            place = self.candidates.column_of[at]
            is_same_item = self.candidates.column_of == place
            cuts, column = self.candidates.cut_of, self.candidates.columns[place]
            self._clashes[at] = np.zeros(len(cuts), bool)
            if not np.isnan(cuts[at]):  # A condition on words has no cut.
                others = cuts[is_same_item]
                self._clashes[at][is_same_item] = _leaves_sliver(column, cuts[at], others)
        return self._clashes[at]


def _leaves_sliver(column: Ranked, cut: float, others: Floats) -> Mask:
    values = column.values.astype(float)
    people = np.bincount(column.ranks)[: len(values)]
    below = np.append(0, people.cumsum()) / people.sum()
    lower, upper = values[np.searchsorted(below[1:], [0.25, 0.75])]
    between = np.abs(below[values.searchsorted(others)] - below[values.searchsorted(cut)])
    is_narrow = np.abs(others - cut) < _NARROW * (upper - lower)
    if values[0] >= 0:
        is_narrow &= np.maximum(others, cut) / _WIDE_RATIO < np.minimum(others, cut)
    return (others != cut) & is_narrow & (between < _FEW)
