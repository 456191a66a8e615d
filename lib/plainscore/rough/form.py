"""Rules as the rows of a form: each once, by item and by class, in the questions' own words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from string import ascii_uppercase

import numpy as np

from plainscore.arrays import Counts
from plainscore.coding.bands import Band, in_full
from plainscore.coding.codebook import Codebook
from plainscore.coding.item import CATEGORY, ORDERED, Item, Value
from plainscore.coding.outcomes.yes_no import plain_case
from plainscore.coding.proposal.non_items import FEWEST_PEOPLE
from plainscore.files.cells import looks_numeric
from plainscore.model.form.layout import Ballot, Clause, Question, RuleGroup, RuleRow, Tally, Vote
from plainscore.model.form.words import TICK_ONE, answers_in_words
from plainscore.rough.bands import Stretch, counts_in, stretches_of
from plainscore.rough.conditions import Between, Condition, Equals, written
from plainscore.rough.rule import Rule
from plainscore.rough.steps import chances_of_step
from plainscore.rough.totals import possible_totals
from plainscore.rough.voting import ByLargestTotal, BySteps, BySupport, Voting
from plainscore.wording import joined

_FIND_THE_RISK = "Find the total in the table of risks."


@dataclass(frozen=True)
class RulesOnForm:
    """The parts of a rule set that its form needs. ``cast`` is rule × class.

    Unless it ``decides``, the form gives the risk or the chance of each total, and names no class.
    """

    rules: Sequence[Rule]
    cast: Counts
    codebook: Codebook
    classes: Sequence[Value]
    voting: Voting
    decides: bool
    hides_counts: bool = False

    def ballot(self, totals: Band | None, deferred: range | None, regions: str) -> Ballot:
        """``totals`` is the range of the one total, where there is one."""
        voting, groups = self.voting, self._groups()
        decision = self._decision(totals) if self.decides else self._how_to_read_off()
        has_lowest = isinstance(voting, BySteps) and self.decides
        return Ballot(
            self._instructions(groups),
            groups,
            tuple(map(self._tally, self._tallied)),
            f"{decision} {regions}".rstrip(),
            decides=self.decides,
            nearest=isinstance(voting, BySupport),
            lowest=self._result(self._steps[0]) if has_lowest else None,
            deferred=deferred,
        )

    @property
    def _has_one_total(self) -> bool:
        return isinstance(self.voting, BySteps) and len(self.voting.order) == 2

    @property
    def _gives_chances(self) -> bool:
        return not (self.decides or self._has_one_total)

    def _name(self, place: int) -> str:
        """A class in words. A bare number would not say of what."""
        name, labels = written(self.classes[place]), list(self.classes)
        if (case := plain_case(labels)) is not None:
            return "“yes”" if labels[place] == case else "“no”"
        return f"{self._outcome} {name}" if looks_numeric(name) else f"“{name}”"

    def _result(self, place: int) -> str:
        """A class with its outcome. Beside a risk, a bare "low" would read as a low risk."""
        name = self._name(place)
        return f"“{self._outcome}: {name[1:]}" if name.startswith("“") else name

    @property
    def _outcome(self) -> str:
        return str(self.rules[0].outcome).replace("_", " ")

    def _side(self, place: int) -> str:
        """What the votes for a class speak for."""
        is_step = isinstance(self.voting, BySteps) and place != self.voting.order[-1]
        return f"{self._name(place)} or higher" if is_step else self._name(place)

    def _instructions(self, groups: Sequence[RuleGroup]) -> str:
        if not groups:
            return "There is no rule to tick, so nobody gets any votes."
        rules = [row for group in groups if not group.is_banded for row in group.rows]
        words = "Tick each rule whose conditions all hold."
        if self._banded:
            words = (
                f"Where it says “tick one”, tick the line of the answer. {words if rules else ''}"
            )
        words = words.rstrip()
        asked = [one.place for row in rules for one in row.clauses]
        asked += [group.rows[0].clauses[0].place for group in groups if group.is_banded]
        if len(set(asked)) < len(asked):
            words += " One answer may meet several rules, and each of them counts."
        clauses = [one for group in groups for row in group.rows for one in row.clauses]
        if any(" / " in clause.answers for clause in clauses):
            words += " A slash means “or”."
        if isinstance(self.voting, BySupport) and self.rules[-1].conditions:
            words += " If none holds, tick those with the fewest unmet conditions."
        by_class = "" if self._has_one_total else ", class by class"
        by_class = ", letter by letter" if self._letters else by_class
        ticked = "lines" if self._banded else "rules"
        words += f" Add up the votes of the ticked {ticked}{by_class}."
        if self._letters:
            sides = [f"{letter} is for {self._side(at)}" for at, letter in self._letters.items()]
            words += f" {joined(sides)}."
        return words

    @cached_property
    def _alike(self) -> list[list[int]]:
        """The places of the rules, in lists of those with the same conditions."""
        alike: dict[frozenset[Condition], list[int]] = {}
        for at, rule in enumerate(self.rules):
            if self.cast[at, self._tallied].any():  # With learnt votes, "otherwise" casts none.
                alike.setdefault(frozenset(rule.conditions), []).append(at)
        return list(alike.values())

    @cached_property
    def _banded(self) -> dict[Value, list[list[int]]]:
        """For each item that is printed in bands, those lists of rules that ask about it alone."""
        conditions = [self.rules[places[0]].conditions for places in self._alike]
        # Counted votes and "otherwise" depend on which other rules hold, so they cannot be summed.
        if isinstance(self.voting, BySupport) or not all(conditions):
            return {}
        on: dict[Value, list[list[int]]] = {}
        for places, (first, *others) in zip(self._alike, conditions, strict=True):
            if not others:
                on.setdefault(first.attribute, []).append(places)
        return {name: alike for name, alike in on.items() if self._needs_bands(name, alike)}

    def _needs_bands(self, name: Value, alike: list[list[int]]) -> bool:
        """Certain rules that exclude each other read best under their classes, as they are."""
        if len(alike) == 1:
            return False
        overlap = any(sum(one.meets) > 1 for one in self._stretches(name, alike))
        return overlap or not all(self.rules[places[0]].decisive for places in alike)

    def _stretches(self, name: Value, alike: list[list[int]]) -> list[Stretch]:
        conditions = [self.rules[places[0]].conditions[0] for places in alike]
        return stretches_of(self.codebook[name], conditions)

    @cached_property
    def _steps(self) -> list[int]:
        """Of classes in order: the lowest that anyone gets, and those above it that votes reach."""
        assert isinstance(self.voting, BySteps)
        order, needs = self.voting.order, self.voting.needs
        if self._has_one_total:
            return order
        if self._gives_chances:
            voted = [at for at in order[1:] if self.cast[:, at].any()]
            return [order[0], *(voted or order[1:])]
        # Everyone reaches a class that needs no votes, so no total up to there matters.
        start = max(level for level, at in enumerate(order[:-1]) if needs.get(at, 0) == 0)
        voted = [at for at in order[start + 1 :] if self.cast[:, at].any() or needs[at] == 0]
        return [order[start], *(voted or order[-1:])]

    @cached_property
    def _tallied(self) -> list[int]:
        """The places of the classes that have a total, in the order of the form."""
        return self._steps[1:] if isinstance(self.voting, BySteps) else self.voting.ties.tolist()

    @cached_property
    def _letters(self) -> dict[int, str]:
        """A letter for each total, unless every row votes only for the class of its group."""
        sides = np.array([self.classes.index(rule.decision) for rule in self.rules])
        for_others = self.cast * (sides[:, None] != np.arange(len(self.classes)))
        is_shared = any(len(set(sides[places])) > 1 for places in self._alike)
        has_steps = self._gives_chances and len(self._tallied) > 1
        if self._has_one_total or not (is_shared or for_others.any() or self._banded or has_steps):
            return {}
        # After Z come AA, BB and so on.
        return {at: ascii_uppercase[n % 26] * (n // 26 + 1) for n, at in enumerate(self._tallied)}

    def _groups(self) -> tuple[RuleGroup, ...]:
        """The items in bands, and then the other rules. Only a form without bands has numbers."""
        if self._banded:
            return (*map(self._bands, self._banded), *self._by_class())
        numbers = count(1)
        return tuple(
            replace(group, rows=tuple(replace(row, number=next(numbers)) for row in group.rows))
            for group in self._by_class()
        )

    def _bands(self, name: Value) -> RuleGroup:
        """Each band of an item has the votes of all the rules that it meets."""
        item, alike = self.codebook[name], self._banded[name]
        stretches = self._stretches(name, alike)
        cast = np.array([self.cast[places].sum(axis=0) for places in alike])
        counts = np.array([self.rules[places[0]].counts for places in alike])
        by_band = counts_in(stretches, counts)
        # The other bands would give a small or withheld count by subtraction, so none has its own.
        has_few = any(one is not None and 0 < one.sum() < FEWEST_PEOPLE for one in by_band)
        has_counts = counts.any(axis=1).all() and not has_few
        rows = []
        for stretch, people in zip(stretches, by_band, strict=True):
            votes = cast[list(stretch.meets)].sum(axis=0)
            evidence = ""
            if people is not None and has_counts:
                evidence = self._evidence(people, max(self._tallied, key=votes.__getitem__))
            clause = self._clause_of(item, stretch.boxes, stretch.band)
            rows.append(RuleRow((clause,), self._votes(votes), evidence))
        return RuleGroup(f"{rows[0].clauses[0].subject}{TICK_ONE}", tuple(rows), is_banded=True)

    def _evidence(self, people: Counts, side: int) -> str:
        """How many of some people, who are counted by class, had the class of ``side``."""
        if self.hides_counts or not people.any():
            return ""  # Weighted counts are no numbers of people, and edited rules have none.
        if isinstance(self.voting, BySteps) and self._letters:
            side = self._tallied[-1]  # All the lines count one class, so that they can be compared.
        places, words = [side], f"were {self._side(side)}"
        if isinstance(self.voting, BySteps):
            order = self.voting.order
            places = order[order.index(side) :]
            if self._has_one_total:
                places, words = order[1:], "had the outcome"
        return f"{people[places].sum():,} of {people.sum():,} {words}"

    def _by_class(self) -> tuple[RuleGroup, ...]:
        """Rules with the same conditions become one row, under the class of the first."""
        distinct = {one for rule in self.rules for one in rule.conditions}
        clauses = {one: self._clause(one) for one in distinct}
        in_bands = {places[0] for alike in self._banded.values() for places in alike}
        by_class: dict[int, dict[Value | None, list[RuleRow]]] = {}
        for places in self._alike:
            if places[0] in in_bands:
                continue
            rule = self.rules[places[0]]
            side = self.classes.index(rule.decision)
            row = RuleRow(
                tuple(clauses[one] for one in rule.conditions),
                self._votes(self.cast[places].sum(axis=0)),
                self._evidence(np.array(rule.counts), side),
                is_extra=self._is_extra(rule),
            )
            item = rule.conditions[0].attribute if rule.conditions else None
            by_class.setdefault(side, {}).setdefault(item, []).append(row)

        order = self.voting.order if isinstance(self.voting, BySteps) else list(by_class)
        groups = []
        for side in reversed(order) if self._has_one_total else order:
            if rows := [row for some in by_class.get(side, {}).values() for row in some]:
                groups.append(RuleGroup(self._heading(side), _extras_last(rows)))
        if groups and self._letters and (self._banded or isinstance(self.voting, BySteps)):
            # The letters say which totals a line adds to.
            rows = [row for group in groups for row in group.rows]
            return (RuleGroup("Other rules" if self._banded else "Rules", _extras_last(rows)),)
        return tuple(groups)

    def _is_extra(self, rule: Rule) -> bool:
        """Whether a combination could be read as an alternative to a line on one of its items."""
        if len(rule.conditions) < 2 or rule.decisive or isinstance(self.voting, BySupport):
            return False
        alone = {one.conditions[0].attribute for one in self.rules if len(one.conditions) == 1}
        return any(one.attribute in alone for one in rule.conditions)

    def _heading(self, side: int) -> str:
        rules = "Other rules" if self._banded else "Rules"
        if isinstance(self.voting, BySteps) and self._has_one_total:
            return f"{rules} that {'raise' if side == self.voting.order[1] else 'lower'} the risk"
        return f"{rules} for {self._side(side)}"

    def _votes(self, counts: Counts) -> tuple[Vote, ...]:
        voted = [place for place in self._tallied if counts[place]]
        return tuple(Vote(at, int(counts[at]), self._letters.get(at, "")) for at in voted)

    def _clause(self, condition: Condition) -> Clause:
        item = self.codebook[condition.attribute]
        if item.answers:
            meets = condition.met_by(np.array(item.codes, object))
            return self._clause_of(item, np.flatnonzero(meets).tolist(), None)
        if isinstance(condition, Between):
            band = Band(condition.low, condition.high)
        else:
            assert isinstance(condition, Equals)  # Words always have boxes.
            band = Band(float(condition.value), float(condition.value), True, True)
        band = band if item.mirror is None else band.mirrored(item.mirror)
        return self._clause_of(item, (), band)

    def _clause_of(self, item: Item, boxes: Sequence[int], band: Band | None) -> Clause:
        place = [one.name for one in self.codebook].index(item.name)
        subject = Question(item, ()).subject
        unit = f" ({item.unit})" if item.unit and item.unit not in subject else ""
        if band is not None:
            return Clause(subject + unit, str(band), place, band=band)
        met, others = list(boxes), [at for at in range(len(item.answers)) if at not in boxes]
        answers = answers_in_words(item, met) if met else "none of its answers"
        is_long_run = len(met) > 2 and met == list(range(met[0], met[-1] + 1))
        if item.kind == ORDERED and is_long_run and " / " in answers:
            answers = f"“{item.answers[met[0]].text}” to “{item.answers[met[-1]].text}”"
        elif item.kind == CATEGORY and 0 < 2 * len(others) < len(met):
            answers = f"any answer but {answers_in_words(item, others)}"
        return Clause(subject + unit, answers, place, tuple(met))

    def _tally(self, place: int) -> Tally:
        voting, letter = self.voting, self._letters.get(place, "")
        label = f"{letter}: votes" if letter else "Votes"
        label += f" for {self._side(place)}"
        start, weight, need = 0, 1.0, None
        chances = None
        if isinstance(voting, BySteps) and self._gives_chances:
            votes = self.cast[:, place].tolist()
            totals = possible_totals(self.rules, votes, self.codebook, None, ())
            chances = chances_of_step(voting, place, self._event(place), totals)
        elif isinstance(voting, BySteps):
            need = voting.needs[place]
            label = "Total" if self._has_one_total else f"{label} (needs {need})"
        elif isinstance(voting, ByLargestTotal):
            start = int(voting.starts[place])
            label += f", plus {start}" if start else ""
        elif (voting.weights != 1).any():
            start, weight = 1, float(voting.weights[place])
            label += f", plus 1, times {in_full(weight)}"
        return Tally(place, self._result(place), label, start, weight, need, letter, chances)

    def _event(self, place: int) -> str:
        """A step with its outcome, as it follows "Chance of"."""
        return self._side(place).replace(self._name(place), self._result(place), 1)

    def _how_to_read_off(self) -> str:
        if not self._gives_chances:
            return _FIND_THE_RISK
        assert isinstance(self.voting, BySteps)
        words = "Find the total in the table of chances."
        if len(self._tallied) > 1:
            words = (
                "Find each total in its own table of chances. If a later table gives a higher "
                "chance, use that chance for the earlier table too."
            )
        if others := [self._side(at) for at in self.voting.order[1:] if at not in self._tallied]:
            words += f" The form has no rules, and so gives no chance, for {joined(others)}."
        return words

    def _decision(self, totals: Band | None) -> str:
        voting = self.voting
        if not isinstance(voting, BySteps):
            return (
                "The result is the class with the highest total. In a tie, the result is the "
                "class that is listed first."
            )
        lowest = self._result(self._steps[0])
        if totals is None:
            return (
                "The result is the last class that has the votes it needs. If no class has enough "
                f"votes, the result is {lowest}."
            )
        ((case, need),) = voting.needs.items()
        highest = self._result(case)
        if need <= totals.low or need > totals.high:
            return f"At every total, the result is {lowest if need > totals.high else highest}."
        return f"From a total of {need}, the result is {highest}. Below that, it is {lowest}."


def _extras_last(rows: Sequence[RuleRow]) -> tuple[RuleRow, ...]:
    return tuple(sorted(rows, key=lambda row: row.is_extra))
