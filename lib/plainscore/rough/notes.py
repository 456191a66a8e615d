"""What a reader should doubt in learnt rules."""

from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Codes, Columns, is_numeric
from plainscore.coding.item import ORDERED
from plainscore.coding.outcomes.yes_no import plain_case
from plainscore.files.cells import looks_numeric
from plainscore.model.risks import rows_for_risks
from plainscore.model.turning import both_ends_notes
from plainscore.options import option
from plainscore.rough.conditions import written
from plainscore.rough.rule import Rule
from plainscore.rough.rules import NEVER_PREDICTED, RuleSet
from plainscore.rough.voting import BySteps
from plainscore.wording import counted, joined, listed


def missing_notes(columns: Columns, classes: Codes, rules: RuleSet) -> list[str]:
    """Columns that nobody answered, and rows with missing answers in the rules' items."""
    missing = {name: pd.isna(column) for name, column in columns.items()}
    empty = [name for name in missing if missing[name].all()]
    notes = [f"Nobody answered {listed(empty)}, so no rule uses it."] if empty else []
    unanswered = np.sum([missing[item.name] for item in rules.codebook], axis=0)
    if not (rows := int(np.count_nonzero(unanswered))):
        return notes
    note = (
        f"{counted(rows, 'row')} had missing answers in the rules' items. The answers that they "
        "gave were used to find the rules, and a missing answer met no condition."
    )
    is_refused = rules.refuses(columns)
    if refused := int(is_refused.sum()):
        which = "those rows" if refused == rows else f"{refused:,} of those rows"
        note += f" The form needs more answers, and would give no result for {which}."
        if rules.odds and not rules[0].decisive and not rows_for_risks(is_refused, classes).all():
            note += (
                " So its risks come from the other rows. When plainscore cross-validates such "
                "a row, it imputes the mean votes for each missing answer."
            )
    return [*notes, note]


def order_notes(
    columns: Columns, turned: list[Any], against: list[Any], rules: list[Rule]
) -> list[str]:
    """Items that were ``turned`` or run ``against`` their direction, and words with no order."""
    asked = {one.attribute for rule in rules for one in rule.conditions}
    words = {
        name: pd.unique(column[~pd.isna(column)]).tolist()
        for name, column in columns.items()
        if name in asked and not is_numeric(column)
    }
    pairs = [name for name, own in words.items() if len(own) == 2 and plain_case(own) is None]
    unordered = [name for name, own in words.items() if len(own) > 2]
    notes = []
    if turned:
        notes.append(
            f"Lower values of {listed(turned)} are clearly associated with a higher class, so the "
            "rules treat lower values as worse there. To give the directions yourself, use "
            f"{option('falling')}."
        )
    if against:
        notes.append(
            f"The class tends to fall with worse values of {listed(against)}, but no rule may go "
            "in that direction. If lower values of a column are worse, reverse the column, or "
            f"list it in {option('falling')}."
        )
    if pairs:
        notes.append(
            f"The two words of {listed(pairs)} have no order, so the sample decided which of them "
            "raises the class."
        )
    if unordered:
        notes.append(
            f"The words of {listed(unordered)} have no order, so any of them may raise the class."
        )
    return notes


def coding_notes(rules: RuleSet) -> list[str]:
    """Ordered items whose own rules raise the one total at both ends."""
    if not rules.has_one_total:
        return []
    notes = []
    for item in rules.codebook:
        if item.kind != ORDERED:
            continue
        earned = np.zeros(len(item.codes))
        for rule, votes in zip(rules, rules.cast[:, rules.case], strict=True):
            if [one.attribute for one in rule.conditions] == [item.name]:
                earned += votes * rule.conditions[0].met_by(np.array(item.codes))
        notes += both_ends_notes(item, earned.tolist())
    return notes


def class_notes(rules: RuleSet) -> list[str]:
    """Classes that the rules cannot predict, and a choice that they never make."""
    if len(rules.classes) == 1:
        return [f"There is one class only, so every row is given {listed(rules.classes)}."]
    if not rules[0].conditions:
        return ["No rule with conditions was kept, so every row is given the same class."]
    notes = []
    if isinstance(rules.voting, BySteps):
        most = rules.cast.clip(0).sum(axis=0)
        if short := [rules.classes[at] for at, n in rules.voting.needs.items() if most[at] < n]:
            names = joined([_class_in_words(rules, label) for label in short])
            notes.append(
                f"{NEVER_PREDICTED} high enough to predict {names}. Read the risks, or give a "
                "missed case a higher cost."
            )
        least = rules.cast.clip(max=0).sum(axis=0)
        if any(least[at] >= need for at, need in rules.voting.needs.items()):
            lowest = _class_in_words(rules, rules.classes[rules.order[0]])
            notes.append(f"{NEVER_PREDICTED} low enough to predict {lowest}.")
        if rules.deferred is not None and not rules.deferred:
            notes.append(
                "At every total, deferring costs more than deciding, so no decision is deferred."
            )
        return notes
    named = {rule.decision for rule in rules}
    if rules.odds:
        named.add(rules.classes[rules.voting.winners(np.zeros((1, len(rules.classes))))[0]])
    if unnamed := [label for label in rules.classes if label not in named]:
        return [f"No rule names the class {listed(unnamed)}, so it is seldom or never predicted."]
    return []


def _class_in_words(rules: RuleSet, label: Any) -> str:
    """A class with its outcome, because a bare number would not say of what."""
    if rules.has_one_total:
        return "a case" if label == rules.classes[rules.order[1]] else "a control"
    name, outcome = written(label), str(rules[0].outcome).replace("_", " ")
    return f"{outcome} {name}" if looks_numeric(name) else f"“{outcome}: {name}”"
