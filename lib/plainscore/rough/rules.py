"""A set of rules as it is printed, saved and applied."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import logit

from plainscore.arrays import Array, Columns, Counts, Floats
from plainscore.coding.bands import Band
from plainscore.coding.codebook import Codebook, CodedRows
from plainscore.coding.inputs import classes_of
from plainscore.coding.item import CATEGORY, Value
from plainscore.coding.rare_levels import person_of_each_row
from plainscore.coding.sample import Sample
from plainscore.errors import InputError, require_prevalence
from plainscore.evaluation.usefulness import calibration
from plainscore.evaluation.usefulness.updating import NewPeople
from plainscore.files.cells import spelled
from plainscore.model.about import About, default_heading
from plainscore.model.base import Model, joined_problems
from plainscore.model.development import Development, development_label
from plainscore.model.form.form import Form
from plainscore.model.form.layout import Box, Layout, Question
from plainscore.model.form.words import missing_limit
from plainscore.model.printed_risks import PrintedRisks
from plainscore.model.risks import RiskTable, rows_for_risks
from plainscore.results import Sentences, Summary
from plainscore.rough.conditions import Between, written
from plainscore.rough.form import RulesOnForm
from plainscore.rough.instructions import by_class_in_words, one_total_in_words, regions_in_words
from plainscore.rough.missing import dominant_items
from plainscore.rough.polling import Poll, distances, poll
from plainscore.rough.rule import Rule
from plainscore.rough.steps import step_columns
from plainscore.rough.totals import ByPooledTotal, PooledOdds, possible_totals, sums_of
from plainscore.rough.voting import REGIONS, ByLargestTotal, BySteps, BySupport, Odds, Voting
from plainscore.wording import counted, joined

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The first words of the notes on a class that no total gives.
NEVER_PREDICTED = "No total is"
_EDITED_LABEL = "Untested risk, from before the rules were edited"
_EDITED_NOTE = "The rules were edited after they were fitted, so their results are untested."
_SHOWN = 50
_MOST_ON_A_FORM = 30
_OF_THE_COUNTS = (
    "The counts in brackets are of the people in the sample who meet that line's conditions."
)
_OF_WEIGHTED_VOTES = (
    "A rule's votes are a weighted count of the people in the sample who met its conditions, so "
    "the votes overstate how often the rule is correct for new people."
)
_OF_COUNTED_VOTES = (
    "A rule's votes count the people in the sample who met its conditions, so the votes overstate "
    "how often the rule is correct for new people."
)


@dataclass(frozen=True, eq=False, repr=False)
class RuleSet(Model):
    """A codebook, rules, and their votes. It has a length, and can be looped over.

    The rules are listed strongest first within each class. ``classes`` are those of each rule's
    ``counts``, and ``sizes`` their numbers of training rows. Of two, ``case`` is the place of the
    one whose risk is given.

    Learnt votes come with the ``odds`` of each class; without those, rules vote by their counts.
    ``order`` holds the places of the classes, lowest first, where a total decides each step up.
    ``weights`` are the costs of missing a member of each class, and ``defer_cost`` is the cost of
    deferring a decision. ``development`` is a coarse summary of the sample that gave the rules.
    Risks that were adjusted or updated have their ``prevalence``, and a ``stated_label`` that says
    so. ``most_blanks`` limits how many of its items a person may leave unanswered, and the
    ``required`` items may not be among them. With one total, the table of ``risks`` gives one risk
    to the totals that few people reached. ``about`` says for whom and when the rules were made.
    If somebody changed the rules in their table, the set ``is_edited``, and shows no counts.

    ``apply`` gives each row's ``total``, ``risk`` and ``predicted`` class, or its ``problem``. For
    three or more classes in order, it gives the total of each step and the chance of each class in
    place of the first two. A fitted classifier's predictions, its form and its calculator all come
    from its rule set.
    """

    codebook: Codebook
    classes: tuple[Value, ...]
    sizes: tuple[int, ...]
    rules: tuple[Rule, ...]
    case: int | None = None
    notes: tuple[str, ...] = ()
    development: Development | None = field(default=None, kw_only=True)
    prevalence: float | None = field(default=None, kw_only=True)
    stated_label: str = field(default="", kw_only=True)
    title: str = field(default="Rules", kw_only=True)
    about: About = field(default=About(), kw_only=True)
    risks: RiskTable | None = field(default=None, kw_only=True)
    is_edited: bool = field(default=False, kw_only=True)
    odds: tuple[Odds, ...] = ()
    order: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()
    defer_cost: float | None = None
    most_blanks: int | None = None
    required: tuple[Value, ...] = ()

    def __post_init__(self) -> None:
        if not self.rules or self.case not in (None, *range(len(self.classes))):
            raise InputError("There must be rules, and the cases must be one of the classes.")
        # Learnt votes do not need the counts, so those may be withheld.
        withheld = (0,) * len(self.classes) if self.odds else None
        tallies = [rule.counts for rule in self if rule.counts != withheld]
        for tally in [self.sizes, *tallies]:
            if len(tally) != len(self.classes) or not 0 < sum(tally) < 10**12 or min(tally) < 0:
                raise InputError("Each rule must have its votes for every class.")
        if any(rule.decision not in self.classes for rule in self):
            raise InputError("A rule names a class that the model lacks.")
        for condition in (one for rule in self for one in rule.conditions):
            item = self.codebook.get(condition.attribute)
            if item is None or (item.kind == CATEGORY and isinstance(condition, Between)):
                raise InputError(f"The condition {str(condition)!r} does not fit the codebook.")
        self._check_voting()

    def _check_voting(self) -> None:
        places = list(range(len(self.classes)))
        costs = [*self.weights, *([] if self.defer_cost is None else [self.defer_cost])]
        is_sound = [
            {len(self.odds), len(self.weights)} <= {0, len(places)},
            min(self.sizes) > 0,
            all(1e-9 < one.step < 1e9 and abs(one.intercept) < 1e9 for one in self.odds),
            all(0 <= rule.votes < 10**6 for rule in self),
            all(1e-7 <= cost <= 1e7 for cost in costs),
            not self.order or (self.odds and sorted(self.order) == places),
            not self.has_one_total or self.case == self.order[1],
            self.defer_cost is None or self.has_one_total,
            self.risks is None or self.has_one_total,
        ]
        if not all(is_sound):
            raise InputError("The votes, the order or the costs do not fit the classes.")

    @property
    def event(self) -> str:
        return (
            "" if self.case is None else f"{self[0].outcome} is {written(self.classes[self.case])}"
        )

    @property
    def has_one_total(self) -> bool:
        """Whether there are two classes and learnt votes, so that one total gives the risk."""
        return len(self.order) == 2

    @property
    def has_steps(self) -> bool:
        """Whether there are three or more classes in order, so that each step has a total."""
        return len(self.order) > 2

    @property
    def classes_in_order(self) -> tuple[Value, ...]:
        """The classes from lowest to highest, or none if they have no order."""
        return tuple(self.classes[at] for at in self.order)

    @property
    def purpose(self) -> str:
        if not self.has_steps:
            return super().purpose
        classes = joined(list(map(spelled, self.classes_in_order)))
        return f"The model gives the chance of each class of {self[0].outcome}: {classes}."

    @cached_property
    def voting(self) -> Voting:
        """The way from the votes to the chances and the decision."""
        sizes, weights = np.array(self.sizes), np.array(self.weights or [1.0] * len(self.sizes))
        if self.risks is not None:
            odds, case = list(self.odds), self.order[1]
            votes = self.cast[:, case]
            totals = range(votes[votes < 0].sum(), votes[votes > 0].sum() + 1)
            odds[case] = PooledOdds(*self._line, table=self.risks, totals=totals)
            return ByPooledTotal(tuple(odds), weights, sizes, list(self.order))
        if self.order:
            return BySteps(self.odds, weights, sizes, list(self.order))
        return ByLargestTotal(self.odds, weights) if self.odds else BySupport(sizes, weights)

    @cached_property
    def cast(self) -> Counts:
        """Rule × class: the votes that each rule casts. Against the cases, they are negative."""
        if not self.odds:
            return np.array([rule.counts for rule in self])
        cast = np.zeros((len(self), len(self.classes)), np.int64)
        for row, rule in zip(cast, self, strict=True):
            side = self.classes.index(rule.decision)
            if self.has_one_total and side != self.case:
                row[self.case] = -rule.votes
            else:
                row[side] = rule.votes
        return cast

    @property
    def deferred(self) -> range | None:
        """The totals at which to defer, if that has a cost. Lower ones reject, higher accept."""
        if self.defer_cost is None or not isinstance(self.voting, BySteps):
            return None
        return self.voting.deferred(self.defer_cost)

    def poll(self, coded: CodedRows) -> Poll:
        """Add up the votes on each row. Every total comes from here."""
        codes = dict(coded.codes)
        for item in self.codebook:
            if item.unlisted:
                # A number just beyond a guessed scale counts as the nearest end.
                codes[item.name] = np.clip(codes[item.name], item.steps[0], item.steps[-1])
        return poll(self.rules, codes, len(coded.index), self.cast if self.odds else None)

    def apply_coded(self, coded: CodedRows) -> pd.DataFrame:
        """The ``predicted`` class of each row, or its ``problem``.

        ``total`` is the votes for the cases and ``risk`` their chance. With a cost of deferring
        there is a ``region`` too. Of several classes with no order, both are the predicted class's.

        Classes in order have neither column. Each step has a total, such as ``total for 2 or
        higher``, and the chances have names such as ``chance of 2`` and ``chance of 2 or higher``.
        """
        problem = self.problems(coded)
        result = self.results(self.poll(coded).votes).set_axis(coded.index)
        result.loc[problem != ""] = np.nan
        return result.assign(problem=problem)

    def problems(self, coded: CodedRows) -> Array:
        """Why each row gets no result, or "" where it gets one.

        A missing answer meets no condition. But a row needs some answer, every ``required`` one,
        no impossible one, and no more missing ones than ``most_blanks``.
        """
        problems = list(coded.problems.values())
        is_missing = {item.name: coded.is_missing(item.name) for item in self.codebook}
        missing_answers = sum(is_missing.values(), np.zeros(len(coded.index), int))
        for name, rows in is_missing.items():
            if self.most_blanks == 0 or name in self.required:
                problems.append(np.where(rows, f"{name} is not answered", ""))
        if self.most_blanks:
            reason = f"more than {self.most_blanks} of the answers are missing"
            problems.append(np.where(missing_answers > self.most_blanks, reason, ""))
        problem = joined_problems(problems, len(coded.index))
        if self.codebook:
            problem[missing_answers == len(self.codebook)] = "none of the rules' items is answered"
        return problem

    def refuses(self, columns: Columns) -> Array:
        """Which rows of a sample lack a ``required`` answer, or more answers than are allowed."""
        is_missing = {item.name: pd.isna(columns[item.name]) for item in self.codebook}
        rows = len(next(iter(columns.values())))
        missing_answers = sum(is_missing.values(), np.zeros(rows, int))
        is_refused = missing_answers > (np.inf if self.most_blanks is None else self.most_blanks)
        for name in self.required:
            is_refused |= is_missing[name]
        return is_refused

    def results(self, votes: Floats) -> pd.DataFrame:
        """The columns of :meth:`apply`, from row × class votes."""
        winners, rows = self.voting.winners(votes), np.arange(len(votes))
        chances, order = self.voting.chances(votes), list(self.order)
        if self.has_steps:
            results = step_columns(self.classes_in_order, votes[:, order], chances[:, order])
        else:
            shown = winners if self.case is None else self.case
            results = {"total": votes[rows, shown], "risk": chances[rows, shown]}
        results["predicted"] = np.array(self.classes, object)[winners]
        if (deferred := self.deferred) is not None:
            passed = np.digitize(results["total"], [deferred.start, deferred.stop])
            results["region"] = np.array(REGIONS, object)[passed]
        return pd.DataFrame(results)

    def of_sample(self, sample: Sample, codes: Array) -> "RuleSet":
        """The rules with what their form says of the sample that gave them.

        ``codes`` has the place of each row's class.
        """
        if self.case is None:
            return replace(self, about=About.of_sample(sample, None, None))
        is_case, risks = codes == self.case, None
        if self.has_one_total:
            counts = rows_for_risks(self.refuses(sample.columns), codes)
            accepted = sample if counts.all() else sample.take(np.flatnonzero(counts))
            coded = accepted.coded_for(self.codebook)
            risks = RiskTable.fit(
                self.poll(coded).votes[:, self.case],
                is_case[counts],
                *self._line,
                person_of_each_row(accepted),
                pooled=True,
                parts=np.vstack([*distances(self.rules, coded.codes, len(accepted))]) == 0,
                weighting=classes_of(accepted).weighting,
                groups=accepted.group_numbers,
            )
        about = About.of_sample(sample, is_case, written(self.classes[self.case]))
        return replace(self, risks=risks, about=about)

    def updated(
        self,
        totals: Any,
        y: Any,
        positive: Any = None,
        *,
        slope: bool = False,
        person: Any = None,
        **design: Any,
    ) -> "RuleSet":
        """The same rules and votes, with the risks recalibrated to these totals and outcomes.

        All log-odds shift equally; or, with ``slope=True``, both the intercept and the slope are
        fitted again. The table of risks then counts these people, and pools its ends by their
        numbers. If some have several rows, ``person`` says whose each row is.

        ``y`` may be a sample. Otherwise ``design`` may hold ``time``, ``horizon``, ``weights``,
        ``strata`` and ``groups``, as in :func:`plainscore.assess`.
        """
        if not self.has_one_total or self.case is None:
            raise InputError("Only the default rules for two classes have one total to update.")
        people = NewPeople.read(totals, y, positive, person, **design)
        step = self.odds[self.case].step
        if slope:
            step = calibration.slope(people.totals, people.observed)[0]
        if not step > 0:
            raise InputError(
                "In these people the risk does not rise with the votes. Update only the intercept."
            )
        odds = list(self.odds)
        odds[self.case] = Odds.of(people.shift_of(step * people.totals), step)
        line = odds[self.case].intercept, odds[self.case].step
        return replace(
            self,
            odds=tuple(odds),
            prevalence=people.outcome.share,
            stated_label=people.risk_label,
            notes=tuple(note for note in self.notes if note != _EDITED_NOTE),
            risks=people.table(self.risks, line, has_new_slope=slope),
            about=self.about.updated(people.outcome, people.person),
        )

    def as_edited(self) -> "RuleSet":
        """The rules without what was found for them before somebody changed them."""
        notes = [one for one in self.notes if one != _EDITED_NOTE]
        return replace(
            self,
            is_edited=True,
            risks=None,
            stated_label=_EDITED_LABEL,
            about=replace(self.about, evidence=""),
            notes=(*(one for one in notes if not one.startswith(NEVER_PREDICTED)), _EDITED_NOTE),
        )

    def at(self, prevalence: float) -> "RuleSet":
        """The rules for a population with this share of cases. All log-odds shift equally.

        The total from which a person is classed as a case moves with the risks.
        """
        require_prevalence(prevalence)
        if not self.has_one_total or self.case is None:
            raise InputError(
                "Only the default rules for two classes have risks to adjust to a prevalence."
            )
        odds = list(self.odds)
        shift = logit(prevalence) - logit(self._share_of_cases)
        odds[self.case] = Odds.of(odds[self.case].intercept + shift, odds[self.case].step)
        label = f"Risk at a prevalence of {100 * prevalence:.3g}%"
        return replace(self, odds=tuple(odds), prevalence=prevalence, stated_label=label)

    @property
    def risk_label(self) -> str:
        """Whose risks these are."""
        return self.stated_label or development_label(self._share_of_cases)

    @property
    def _share_of_cases(self) -> float:
        if self.prevalence is None and self.about.weighting and self.about.share:
            return self.about.share  # Weighted sizes are rounded.
        return self.prevalence or self.sizes[self.case or 0] / sum(self.sizes)

    @property
    def _gives_a_risk(self) -> bool:
        return self.case is not None

    @property
    def _line(self) -> tuple[float, float]:
        """With one total, the intercept and the slope of its log-odds."""
        odds = self.odds[self.order[1]]
        return odds.intercept, odds.step

    @cached_property
    def _possible_totals(self) -> Array:
        votes = self.cast[:, self.case].tolist()
        return possible_totals(self.rules, votes, self.codebook, self.most_blanks, self.required)

    @cached_property
    def printed_risks(self) -> PrintedRisks:
        if not self.has_one_total:
            return PrintedRisks(())
        totals = self._possible_totals
        table = self.risks or RiskTable.of_line(*self._line, totals[0], totals[-1], is_whole=True)
        return PrintedRisks.fitted(table, *self._line, totals)

    def risk_table(self) -> pd.DataFrame:
        """For each sum of some rules' votes, its ``risk`` and its decision.

        ``by_total()`` has only the totals that some answers give, as the form prints them.
        """
        if not self.has_one_total:
            raise InputError(
                "Only the default rules for two classes have one total. Use predict_proba for "
                "each class's probability."
            )
        totals = sums_of(self.cast[:, self.case].tolist())
        votes_by_class = np.zeros((len(totals), 2))
        votes_by_class[:, self.case] = totals
        table = self.results(votes_by_class)
        return table.astype({"total": int}).set_index("total")

    @property
    def missing_rule(self) -> str:
        """A sentence on the most missing answers allowed, after a space; or nothing."""
        if self.most_blanks is None:
            return ""
        limit = f" {missing_limit(self.most_blanks, 'result')}"
        if not self.required or self.most_blanks == 0:
            return limit
        optional = [str(item.name) for item in self.codebook if item.name not in self.required]
        if self.most_blanks >= len(optional):
            limit = ""  # Nobody could pass it.
        if 0 < len(optional) < len(self.required):
            return f" An answer is needed for every item except {joined(optional)}.{limit}"
        return f" An answer is needed for {joined(list(map(str, self.required)))}.{limit}"

    @property
    def instructions(self) -> str:
        """In words: how the rules that hold give a class, and the limit on missing answers."""
        voting, names = self.voting, list(map(written, self.classes))
        if isinstance(voting, BySteps) and self.has_one_total:
            risks = self.risk_table()["risk"].loc[self._possible_totals]
            words = one_total_in_words(voting, names, self.event, risks)
        else:
            words = by_class_in_words(voting, names, self.weights, not self[-1].conditions)
        return f"{words} {self.regions_in_words}".rstrip() + self.missing_rule

    @property
    def regions_in_words(self) -> str:
        """The totals at which to reject, accept and defer; or nothing."""
        if not self.deferred:
            return ""
        return regions_in_words(self.deferred, self._possible_totals[0], self._possible_totals[-1])

    @property
    def is_plain(self) -> bool:
        """Whether the rules need no instructions: each names its class, and there are no costs."""
        has_costs = bool(self.weights) or self.defer_cost is not None
        return all(rule.decisive for rule in self) and not (has_costs and self[0].conditions)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, position: int) -> Rule:
        return self.rules[position]

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule, numbered from 1: its sentence, its decision and its measures.

        A rule that votes by its counts has its support as its ``votes``.
        """
        measures = ["support", "matched", "confidence", "coverage", "importance"]
        rows = [
            (rule.sentence, rule.decision, len(rule.conditions), *attrgetter(*measures)(rule))
            for rule in self
        ]
        index = pd.RangeIndex(1, len(self) + 1, name="number")
        table = pd.DataFrame(rows, index, ["rule", "decision", "conditions", *measures])
        if self.is_edited:
            table[measures] = np.nan
        elif not table["matched"].all():
            table[measures] = table[measures].where(table["matched"] > 0, axis=0)
        return table.assign(votes=[rule.votes if self.odds else rule.support for rule in self])

    def form(self) -> Form:
        """The questions, the votes of the rules, and how the votes give a risk or a class.

        With learnt votes, several rules on one item are printed as bands, with their votes summed.
        Two classes get a risk, and classes in order the chance of each step. The form then names
        a class only if costs were stated or the rules are certain.
        """
        risks, totals = self.printed_risks, None
        if self.has_one_total:
            totals = Band(self._possible_totals[0], self._possible_totals[-1], True, True)
        on_form = RulesOnForm(
            self.rules,
            self.cast,
            self.codebook,
            self.classes,
            self.voting,
            self._form_decides,
            bool(self.about.weighting) or self.is_edited,
        )
        questions = tuple(
            Question(
                item,
                tuple(Box(answer.text) for answer in item.answers),
                is_required=item.name in self.required,
            )
            for item in self.codebook
        )
        heading = self.heading or default_heading(self[0].outcome, None)
        ballot = on_form.ballot(totals, self.deferred, self.regions_in_words)
        has_counts = any(row.evidence for group in ballot.groups for row in group.rows)
        sentences = [_OF_THE_COUNTS] if has_counts else []
        if not self.odds:
            sentences.append(_OF_COUNTED_VOTES)
        if not all(rule.matched for rule in self):
            sentences.append("For privacy, some counts are withheld.")
        small_print = " ".join(sentences)
        if self.about.weighting:
            small_print = "" if self.odds else _OF_WEIGHTED_VOTES
        if self.is_edited:
            small_print = ""
        layout = Layout(
            self.title,
            heading,
            self.about,
            self._how_to_answer,
            tuple(map(self._with_range, questions)),
            self.most_blanks,
            risks,
            self.risk_label,
            self._line if risks.has_ranges else None,
            ballot,
            small_print if self.codebook else "",
        )
        notes = tuple(note for note in self.notes if note not in self.notes_off_the_form)
        return Form(f"{self.title}: {heading}", notes=notes, layout=layout)

    @property
    def notes_off_the_form(self) -> tuple[str, ...]:
        """The notes on classes that are never predicted, if the form names no class."""
        if self._form_decides:
            return ()
        return tuple(note for note in self.notes if note.startswith(NEVER_PREDICTED))

    @property
    def _form_decides(self) -> bool:
        """Without stated costs, a class would only say whether the risk is above a half."""
        has_costs = bool(self.weights) or self.defer_cost is not None
        is_certain = bool(self[0].conditions) and all(rule.decisive for rule in self)
        return has_costs or is_certain or not self.order

    @property
    def _how_to_answer(self) -> str:
        if not self.codebook:
            return ""
        if self.most_blanks == 0:
            return self.missing_rule.strip()
        limit = self.missing_rule or " With no answer at all, there is no result."
        if self.has_one_total:
            votes = self.cast[:, self.case]
            way = (
                "lower" if votes.max() <= 0 else "higher or lower" if votes.min() < 0 else "higher"
            )
            doubt = f"earns no votes, so the true total and risk may be {way}"
        elif not self._form_decides:
            doubt = "earns no votes, so the true totals and chances may be higher"
        elif self.odds:
            doubt = "earns no votes, so the true totals may be higher, and the result may be wrong"
        else:
            doubt = "meets no condition, so the true totals and result may be different"
        words = f"A missing answer {doubt}.{limit}"
        if self.required:
            words = f"{limit.strip()} Where a missing answer is allowed, it {doubt}."
        return words + self._unsafe_if_missing

    @property
    def _unsafe_if_missing(self) -> str:
        """A sentence on dominant items that are not required, after a space; or nothing."""
        optional = [item.name for item in self.codebook if item.name not in self.required]
        dominant = dominant_items(self.rules, self.cast, optional) if self.odds else []
        if not dominant or len(self.codebook) == 1:
            return ""
        names = joined(list(map(str, dominant)))
        return f" Many votes depend on {names}. If such an answer is missing, do not use the total."

    def summary(self) -> Summary:
        """The form. More than 30 rules that it cannot print as bands are given as sentences."""
        fits_a_page = bool(self.order) or len(self) <= _MOST_ON_A_FORM
        return self.form() if fits_a_page else self.sentences()

    def sentences(self) -> Summary:
        """The rules as numbered sentences; of a long set, the first 50."""
        part = f" The first {_SHOWN} follow; to_frame() has all." if len(self) > _SHOWN else ""
        limit = self.missing_rule if self.is_plain else ""  # Or else the instructions have it.
        sample = "weighted development" if self.about.weighting else "development"
        origin = "edited by hand" if self.is_edited else f"counted in the {sample} sample"
        headline = f"{counted(len(self), 'rule')}, {origin}.{limit}{part}"
        texts = [f"{one.sentence}." if self.is_edited else repr(one) for one in self.rules[:_SHOWN]]
        lines = tuple(enumerate(texts, start=1))
        sequel = None if self.is_plain else Summary(self.instructions)
        return Sentences(headline, notes=self.notes, sequel=sequel, lines=lines)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each rule's confidence against its support."""
        from plainscore.rough.figures import plot_rules

        return plot_rules(self.to_frame(), self[0].outcome, ax)
