"""Covering rules that tolerate noise: each is grown, shortened, and kept only on good evidence.

As in MODLEM (Stefanowski), a rule chooses its own cuts. It grows by Quinlan's FOIL gain.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import xlogy

from plainscore.arrays import Array, Codes, Columns, Floats
from plainscore.evaluation.estimators import is_numeric
from plainscore.questionnaire.outcome import Classes
from plainscore.rough.bits import Bits, pack, size
from plainscore.rough.conditions import (
    Between,
    Condition,
    Equals,
    Premise,
    is_yes_no,
    nested,
    readable,
    rows_meeting,
    tidied,
)
from plainscore.rough.cuts import midpoints
from plainscore.rough.pruning import Drafts

# A small class could never clear the hurdles, so they shrink if a perfect rule would score less.
_AMPLE_EVIDENCE = 100
_GRID = 32
# The G statistics that a condition and a rule must reach: χ² at 0.5% and at 0.01%. They are
# hurdles and give no true p-values, since each condition was the best of many.
CONDITION_HURDLE = 7.88
RULE_HURDLE = 15.14


def covering_drafts(columns: Columns, classes: Classes, min_support: int, covers: int) -> Drafts:
    """Cover each class with rules, ``covers`` times over.

    A later cover may not use a condition with which an earlier rule began, so it has to find
    other grounds for the same decision. A rule that only narrows or widens an earlier one is no
    second opinion, and none is needed where a single rule describes the class exactly.
    """
    conditions = [
        one for name in columns for one in one_sided_conditions(name, columns[name], classes.codes)
    ]
    meets = rows_meeting(conditions, columns)
    rules = []
    for label, is_member in enumerate(classes.members):
        search = _Search(meets, pack(is_member), pack(~is_member), min_support)
        allowed = np.ones(len(conditions), bool)
        premises: list[Premise] = []
        for _ in range(covers):
            cover = list(search.cover(allowed))
            found = [tidied([conditions[at] for at in rule], columns) for rule in cover]
            premises += [new for new in found if not any(nested(new, old) for old in premises)]
            if len(cover) == 1 and (np.bitwise_and.reduce(meets[cover[0]]) == search.members).all():
                break
            allowed[[rule[0] for rule in cover]] = False
        rules += [(premise, label) for premise in premises]
    return Drafts.merging(rules)


@dataclass(frozen=True, eq=False)
class _Search:
    """The search for one class's rules. A rule is a list of positions in ``meets``."""

    meets: Bits
    members: Bits
    others: Bits
    min_support: int

    def cover(self, allowed: Any) -> Iterator[list[int]]:
        """Rule after rule for the members not yet covered, until one fails to earn its place."""
        members, others = size(self.members), size(self.others)
        leniency = min(1, evidence(members, 0, members, others) / _AMPLE_EVIDENCE)
        waiting = self.members
        while waiting.any() and (rule := self.grown(waiting, allowed)):
            rule = self.shortened(rule, CONDITION_HURDLE * leniency)
            matched = np.bitwise_and.reduce(self.meets[rule])
            wrong = size(matched & self.others)
            news = evidence(size(matched & waiting), wrong, size(waiting), others)
            if news < RULE_HURDLE * leniency or size(matched & self.members) <= wrong:
                return
            yield rule
            waiting = waiting & ~matched

    def grown(self, right: Bits, allowed: Any) -> list[int]:
        """Add the condition with the most rows right × log of the rise in confidence."""
        rule: list[int] = []
        wrong = self.others
        while wrong.any():
            hits, misses = size(self.meets & right), size(self.meets & wrong)
            useful = np.flatnonzero(allowed & (hits >= self.min_support) & (misses < size(wrong)))
            if not len(useful):
                break
            hits, misses = hits[useful], misses[useful]
            before = size(right) / size(right | wrong)
            rule.append(int(useful[np.argmax(hits * np.log(hits / (hits + misses) / before))]))
            right, wrong = right & self.meets[rule[-1]], wrong & self.meets[rule[-1]]
        return rule

    def shortened(self, rule: list[int], hurdle: float) -> list[int]:
        """Drop the weakest condition while it fails, judged among the rows that meet the rest."""
        while len(rule) > 1:
            shorter = [rule[:at] + rule[at + 1 :] for at in range(len(rule))]
            wider = np.bitwise_and.reduce(self.meets[shorter], axis=1)
            matched = wider[0] & self.meets[rule[0]]
            worth = evidence(*self.tally(matched), *self.tally(wider))
            if worth.min() >= hurdle:
                break
            rule = shorter[worth.argmin()]
        return rule

    def tally(self, rows: Bits) -> tuple[Any, Any]:
        return size(rows & self.members), size(rows & self.others)


def one_sided_conditions(name: Any, column: Array, classes: Codes) -> list[Condition]:
    """Each word that occurs twice or more, or each side of each candidate cut of a number."""
    if not is_numeric(column):
        codes, words = pd.factorize(column)
        return [Equals(name, word) for word in words[np.bincount(codes[codes >= 0]) > 1]]
    values = np.unique(column[~np.isnan(column)])
    if is_yes_no(values):
        return [Equals(name, 0), Equals(name, 1)]
    return [
        side
        for threshold in readable(candidate_cuts(column, classes), values)
        for side in (Between(name, low=threshold), Between(name, high=threshold))
    ]


def candidate_cuts(column: Array, classes: Codes) -> Floats:
    """Every midpoint, or if there are many, 32 quantiles and the sharp edges that those miss.

    A coarse grid gives noise few chances. But alone it would blur a true threshold, and pass over
    a rare class that lies between two of its cuts.
    """
    known = ~np.isnan(column)
    values, ranks = np.unique(column[known], return_inverse=True)
    cuts = midpoints(values)
    if len(cuts) <= _GRID:
        return cuts
    # Edge e has e distinct values below it. The first and the last edge are no cuts.
    below = np.r_[0, np.bincount(ranks).cumsum()]
    quantiles = np.searchsorted(below[:-2], np.linspace(0, len(ranks), _GRID + 2)[1:-1])
    grid = np.unique([0, *quantiles, len(values)])
    edges = set(grid)
    for label in np.unique(classes[known]):
        members_below = np.r_[0, np.bincount(ranks, classes[known] == label).cumsum()]
        edges.update(_sharp_edges(members_below, below - members_below, grid))
    return cuts[np.array(sorted(edges))[1:-1] - 1]


def _sharp_edges(members: Array, others: Array, grid: Codes) -> Iterator[int]:
    """The ends of a class's best interval, where they beat the grid by a condition's hurdle.

    ``members`` and ``others`` count the rows below each edge.
    """

    def merit(one: Any, other: Any) -> Any:
        right, wrong = abs(members[one] - members[other]), abs(others[one] - others[other])
        return evidence(right, wrong, members[-1], others[-1])

    everywhere = np.arange(len(members))
    start = grid[merit(grid[:, None], grid).max(axis=1).argmax()]
    first = merit(everywhere, start).argmax()
    second = merit(everywhere, first).argmax()
    for end, other_end in ((first, second), (second, first)):
        if merit(end, other_end) >= merit(grid, other_end).max() + CONDITION_HURDLE:
            yield end


def evidence(right: Any, wrong: Any, all_right: Any, all_wrong: Any) -> Any:
    """The G statistic for picking ``right`` and ``wrong`` rows out of all those on offer.

    It is negative if the picked rows are right less often than the rest.
    """

    def loglik(hits: Any, misses: Any) -> Any:
        return xlogy(hits, hits) + xlogy(misses, misses) - xlogy(hits + misses, hits + misses)

    apart = loglik(right, wrong) + loglik(all_right - right, all_wrong - wrong)
    direction = np.sign(right * all_wrong - wrong * all_right)
    return 2 * (apart - loglik(all_right, all_wrong)) * direction
