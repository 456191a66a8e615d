"""Levels of a category that few people have, pooled so that a report identifies nobody."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.choices import JOINTS
from plainscore.coding.codebook import Codebook
from plainscore.coding.item import CATEGORY, OR_OTHER, ORDERED, OTHER, SPLIT, Answer, Item
from plainscore.coding.proposal.guesses import order_notes
from plainscore.coding.proposal.non_items import FEWEST_PEOPLE
from plainscore.coding.sample import Sample
from plainscore.errors import InputError, require_count
from plainscore.files.cells import key, says_no_answer, without_number, yes_or_no
from plainscore.wording import counted

# A few large groups are clinics. Many groups, or small ones, may each be one person.
_MOST_CLINICS, _MOST_VISITS = 20, 20


def person_of_each_row(sample: Sample) -> Array:
    """A number for each row's person. A group counts as one, unless it is plainly a clinic.

    The sampling units of a survey are places or households, and not people.
    """
    if (groups := sample.group_numbers) is not None and not _is_survey(sample):
        sizes = np.bincount(groups)
        if len(sizes) > _MOST_CLINICS or np.median(sizes) <= _MOST_VISITS:
            return groups
    return np.arange(len(sample))


def independent_units(sample: Sample) -> Array | None:
    """The rows that a fit must not count as independent: a survey's units, or a person's visits.

    It is None if every row is a unit of its own.
    """
    units = sample.group_numbers if _is_survey(sample) else person_of_each_row(sample)
    return units if units is not None and units.max() + 1 < len(sample) else None


def _is_survey(sample: Sample) -> bool:
    return sample.target is not None and sample.target.survey is not None


def pool_rare_levels(sample: Sample, fewest: int = FEWEST_PEOPLE) -> Sample:
    """The sample, with the levels that under ``fewest`` people have merged into "(other)".

    If those are still too few, they join a level that keeps its name, as in "No / (other)". Yes
    and no are never merged into another level, and the steps of a scale stay.
    """
    require_count("fewest", fewest, least=1)
    people = person_of_each_row(sample)
    pooled = sample
    for item in filter(_has_names_for_levels, sample.codebook):
        if (codes := _codes(sample, item.name)) is None:
            continue
        places = pd.Index(item.codes, dtype=object).get_indexer(codes.astype(object))
        rare, host = _rare_places(item, places, people, fewest, item.name in sample.from_data)
        if rare:
            pooled = _with_pool(pooled, item, places, rare, host, fewest)
    return _without_old_orders(pooled, sample)


def without_rare_choices(sample: Sample, described: Codebook, fewest: int) -> Sample:
    """The sample, without the columns of choices that too few ticked. One may be written in."""
    split = [item.name for item in described if item.note == SPLIT]
    starts = tuple(f"{name}{joint}" for name in split for joint in JOINTS)
    people = person_of_each_row(sample)
    rare = [
        item.name
        for item in sample.codebook
        if str(item.name).startswith(starts)
        and (codes := _codes(sample, item.name)) is not None
        and len(np.unique(people[codes == 1])) < fewest
    ]
    if not rare or fewest == 1:
        return sample
    note = f"Left out {counted(len(rare), 'choice')} that fewer than {fewest} people ticked."
    if not (kept := [name for name in sample.columns if name not in rare]):
        raise InputError(f"{note} No item remains.")
    predictors = sample.predictors
    if predictors is not None:
        predictors = predictors.drop(columns=rare, errors="ignore")
    return replace(
        sample.only(kept),
        codebook=Codebook(tuple(item for item in sample.codebook if item.name not in rare)),
        predictors=predictors if predictors is not None and predictors.shape[1] else None,
        notes=(*sample.notes, note),
    )


def _has_names_for_levels(item: Item) -> bool:
    """A category, or a pair of words other than yes and no."""
    words = [one for one in item.answers if not one.is_number and yes_or_no(one.text) is None]
    return item.kind == CATEGORY or (item.kind == ORDERED and len(words) == len(item.answers) == 2)


def _codes(sample: Sample, name: Any) -> Array | None:
    if sample.predictors is not None and name in sample.predictors:
        return sample.predictors[name].to_numpy(object)
    return sample.columns.get(name)


def _rare_places(
    item: Item, places: Array, people: Array, fewest: int, is_from_data: bool
) -> tuple[list[int], int | None]:
    """The places of the answers to pool, and of the answer that they join, if they need one.

    ``places`` has the place of each row's answer, or −1 for a missing one.
    """

    def count(chosen: list[int]) -> int:
        return len(np.unique(people[np.isin(places, chosen)]))

    counts = {place: count([place]) for place in range(len(item.answers))}
    if not is_from_data:
        # A codebook may list a level that nobody has, for the people who come later.
        counts = {place: size for place, size in counts.items() if size}
    texts = [without_number(answer.text) for answer in item.answers]
    # The words yes and no identify nobody, and to count one as the other would be wrong.
    rare = [at for at in counts if counts[at] < fewest and yes_or_no(texts[at]) is None]
    if count(rare) == 0:
        return rare, None  # Only rows that were left out had these, so there is nobody to hide.
    if item.code_of_others is not None:
        # The codebook says already where unlisted words go.
        host = item.codes.index(item.code_of_others)
        if texts[host] != OTHER and host not in rare:
            return rare, host
    rare += [at for at in counts if key(texts[at]) == OTHER and at not in rare]
    hosts = [at for at in counts if at not in rare and counts[at] >= fewest]
    if count(rare) >= fewest or not hosts:
        return rare, None

    def suitability(place: int) -> tuple[bool, bool, int]:
        """Best is "Other" or "Unknown", then "No", and then the level that a few change least."""
        is_vague = key(texts[place]) == "other" or says_no_answer(texts[place])
        return is_vague, yes_or_no(texts[place]) is False, counts[place]

    return rare, max(hosts, key=suitability)


def _with_pool(
    sample: Sample, item: Item, places: Array, rare: list[int], host: int | None, fewest: int
) -> Sample:
    name, in_pool = item.name, np.isin(places, rare)
    answers, pool = list(item.answers), Answer(OTHER)
    if host is not None:
        label = answers[host].text.removesuffix(OR_OTHER) + OR_OTHER
        pool = answers[host] = replace(answers[host], label=label)
    kept = [answer for place, answer in enumerate(answers) if place not in rare]
    levels = (*kept, pool) if in_pool.any() and host is None else tuple(kept)
    # The note of a proposed entry may quote a rare answer.
    entry = replace(item, kind=CATEGORY, answers=levels, first=None, mirror=None, note="")
    # The place −1 of a missing answer picks the last of these.
    words = [*(answer.label or answer.value for answer in answers), np.nan]
    codes = np.where(in_pool, pool.text, np.array(words, object)[places])

    notes = sample.notes
    if in_pool.any():
        joins = "" if host is None else f" It is joined to {item.answers[host].text!r}."
        notes += (
            f"In {name!r}, {OTHER} stands for {counted(len(rare), 'rare level')}, so that no "
            f"answer of fewer than {fewest} people is named.{joins} Any word that is not listed "
            f"counts as {pool.text}.",
        )
    book = Codebook(tuple(entry if one.name == name else one for one in sample.codebook))
    sample = replace(sample, codebook=book, notes=notes)
    if sample.predictors is None or name in sample.columns:
        answers = sample.answers.copy()
        answers[name] = answers[name].astype(object).mask(in_pool, pool.value)
        return replace(sample, answers=answers, columns=sample.columns | {name: codes})
    predictors = sample.predictors.copy()
    # The pool comes last, since a regression compares the other levels with the first.
    predictors[name] = pd.Categorical(codes, entry.codes)
    if len(levels) > 1:
        return replace(sample, predictors=predictors)
    predictors = predictors.drop(columns=name)
    note = f"The predictor {name!r} was left out, because it then has one level only."
    return replace(
        sample, predictors=predictors if predictors.shape[1] else None, notes=(*notes, note)
    )


def _without_old_orders(pooled: Sample, before: Sample) -> Sample:
    """A pair of words has a note that names both, so those notes are written again."""

    def notes_on_pairs(sample: Sample) -> list[str]:
        entries = map(sample.codebook.get, sample.from_data)
        return order_notes(item for item in entries if item and item.kind == ORDERED)

    old, new = notes_on_pairs(before), notes_on_pairs(pooled)
    if old == new:
        return pooled
    return replace(pooled, notes=(*(note for note in pooled.notes if note not in old), *new))
