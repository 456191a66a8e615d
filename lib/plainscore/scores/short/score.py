"""Short scores, and the plain total of a scale, as scikit-learn classifiers."""

import sys
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from plainscore.arrays import Array
from plainscore.coding.bands import between
from plainscore.coding.codebook import Codebook
from plainscore.coding.inputs import as_sample
from plainscore.coding.item import CATEGORY, Answer, Item
from plainscore.coding.outcomes.ordered import Ordered
from plainscore.coding.outcomes.weighting import effect_of_units
from plainscore.coding.sample import Sample
from plainscore.errors import InputError, require_count
from plainscore.files.cells import spelled
from plainscore.maths.proportional_odds import median_class
from plainscore.model.base import without_refused
from plainscore.options import as_list
from plainscore.scores.card.line import Line
from plainscore.scores.card.ordered import OrderedCard
from plainscore.scores.misfit import misfit_notes
from plainscore.scores.score_sample import ordered_sample, respondents, scored_outcome, yes_no_of
from plainscore.scores.short.boxes import Boxes
from plainscore.scores.short.candidates import FEWEST_SKIPPERS, Candidates, Row
from plainscore.scores.short.cuts import stated_cuts
from plainscore.scores.short.ordered import ordered_card, shrunken_ordered_line
from plainscore.scores.short.search import ShortSearch
from plainscore.scores.short.shrinkage import shrunken_line
from plainscore.scores.total_score import TotalScore
from plainscore.wording import counted, joined, listed

MOST_POINTS = 10
MOST_ITEMS = 30
USUAL_MAX_ITEMS, USUAL_MAX_TOTAL = 5, 20


class ShortScore(TotalScore):
    """A few items with small whole points, found by searching among such scores directly.

    Answers may be ratings, categories or measurements, and may be missing. The points of a rating
    rise steadily with the answer, and neighbouring answers may have the same points. Another
    pattern needs strong evidence for a threshold, or for a risk that is high at both ends of the
    scale. A category earns points for each level. A measurement earns points for each of up to five
    bands, with round cuts or those of its codebook. Every row of the form has a box that earns 0.

    A missing answer earns points that are learnt, if ten people or more skipped the item. If fewer
    did, it earns the item's median points, and if nobody did, the item must be answered. At most
    half of the card's answers may be missing.

    A ridge regression on all items first gives each person a smooth risk. A beam search then looks
    for the score that ranks people most like those risks. The risk of each total is fitted to the
    smooth risks too, which shrinks it towards the average. Nothing is random.

    A sum cannot hold an interaction. If the people who tick some pair of boxes had far more or far
    fewer cases than the card predicts, a note says so.

    Parameters
    ----------
    max_items
        The most items that may earn points.
    max_points
        The most points for one step of an answer, or from one band to the next.
    signs
        ``"own"`` makes each item's points follow its own relation to the outcome. ``"positive"``
        makes them all rise with the answer. A dict such as ``{"age": 1, "albumin": -1}`` states
        some, of the signs, and the data decide the others. The points of an item with a stated sign
        never change direction.
    include
        Items that must earn points.
    exclude
        Items that may not be used.
    cuts
        Where items are cut, as in ``{"glucose": [100, 126], "age": 65}``. Each number is the lowest
        value of a band. The points of such an item change only there, and it may still be left out.
    max_total
        The highest total that the form may allow, or None for no limit.
    order
        The classes of an ordered outcome, lowest first. The card then has one total, and gives the
        chance of each class by proportional odds; see :class:`OrderedCard`. As in scikit-learn,
        ``classes_`` and the columns of ``predict_proba`` are sorted. With two classes it is the
        usual card, for the higher one. A sample that has a ``class_order`` does not need it.
        With ``method="predict_proba"``, scikit-learn's ``cross_val_predict`` renumbers the classes
        from 0, so use :func:`validate` for held-out chances.
    positive
        The label of the cases. Outcomes of 0/1, true/false or yes/no do not need it.
    coded_by
        For use inside a Pipeline: the :class:`Codebook` of the sample whose ``items`` go in. The
        model is then stated in the answers as they were given. A fit to a sample does not need it.

    Attributes
    ----------
    points_
        The points for a step of each item: 0 if it is left out, and negative if lower answers earn
        more. Where steps differ it is the largest; ``card().boxes()`` has them all.
    shrinkage_
        The slope of the card's log-odds, as a share of the maximum likelihood slope.
    notes_
        Warnings about the result, and its limitations.

    References
    ----------
    Liu et al. (2022) search for short scores with a beam too, and round afterwards. Van
    Houwelingen and le Cessie (1990) shrink a model's slope by one factor.

    Examples
    --------
    >>> import plainscore as ps
    >>> twin = ps.datasets.swiss_twin().to_sample()
    >>> short = ps.ShortScore(max_items=3).fit(twin)
    >>> int((short.points_ > 0).sum())
    3
    """

    _pools_risks = True

    def __init__(
        self,
        max_items: int = USUAL_MAX_ITEMS,
        max_points: int = 5,
        signs: Any = "own",
        include: Any = (),
        *,
        exclude: Any = (),
        cuts: Mapping[Any, Any] | None = None,
        max_total: int | None = USUAL_MAX_TOTAL,
        order: Any = None,
        positive: Any = None,
        coded_by: Codebook | None = None,
    ) -> None:
        self.max_items = max_items
        self.max_points = max_points
        self.signs = signs
        self.include = include
        self.exclude = exclude
        self.cuts = cuts
        self.max_total = max_total
        self.order = order
        self.positive = positive
        self.coded_by = coded_by

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.classifier_tags.multi_class = self.order is not None
        return tags

    @property
    def class_order(self) -> Any:
        """The order by which :func:`validate` judges this model's one total."""
        return self.order

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the bands, the items and their points, what a missing answer earns, and the risks.

        ``X`` is a sample, or a table of answers with its outcome ``y``. A ``sample_weight`` is a
        survey weight, so its unit changes nothing. A sample brings its own weights and follow-up.
        """
        return self.fit_believing(self._sample(X, y, sample_weight=sample_weight), 1.0)

    def fit_believing(self, sample: Sample, believed: float) -> Self:
        """The same, with risks shrunk further where only a share of the signal is believed."""
        sample, notes = respondents(sample)
        search = self.search_in(sample)
        # 1. A ridge regression on all items gives each person a smooth risk. From those risks, each
        #    item gets its shape, and a candidate row of whole points at each height.
        candidates = search.candidates(np.arange(len(sample)))
        # 2. A beam search adds one row at a time, to rank people as the smooth risks do.
        form = search.best_form(candidates)
        on_form = [row.place for row in form]
        if lacking := [sample.names[at] for at in search.include if at not in on_form]:
            raise InputError(
                f"Too few people differ in {listed(lacking)} to fill two bands, so it cannot earn "
                "points. Give its bands in a codebook, or do not include it."
            )
        # 3. A missing answer earns points only in the items that somebody skipped.
        skippers = {at: candidates.binned.people_who_skipped(at) for at in sorted(on_form)}
        may_be_missing = [at for at in skippers if sample.is_missing[:, at].any()]
        by_rule = [sample.names[at] for at in may_be_missing if skippers[at] < FEWEST_SKIPPERS]
        if by_rule and len(form) > 1:
            notes.append(
                f"A missing answer to {joined(list(map(str, by_rule)))} earns the item's median "
                f"points, because fewer than {FEWEST_SKIPPERS} people skipped it."
            )
        # 4. Add up everyone's points, and fit the risk of each total.
        self._write_card("Short score", search, candidates, form, believed, may_be_missing, notes)
        if isinstance(outcome := scored_outcome(sample), Ordered):
            return self
        # 5. Say where the sum of points fails, if it clearly does.
        coded, binned = sample.coded_for(self._card.codebook), candidates.binned
        # It allows for unequal weights itself, so only the loss from shared units is passed on.
        residuals = binned.is_case - binned.mean(binned.is_case)
        worth = 1 / effect_of_units(residuals, binned.weights, binned.units)
        misfit = misfit_notes(self._card, coded, outcome.is_case, outcome.weights, worth)
        self.notes_ = (*self.notes_, *misfit)
        self._card = replace(self._card, notes=self.notes_)
        return self

    def with_points(self, sample: Sample, lines: Sequence[Line], note: str) -> "ShortScore":
        """A copy of this fit to the sample, with other points, and with the risks fitted again."""
        sample, _ = respondents(sample)
        lines = list(map(_with_missing_points, lines, self._as_fitted.lines))
        card, outcome = replace(self._as_fitted, lines=tuple(lines)), yes_no_of(sample)
        totals = card.add_up(sample.coded_for(card.codebook))
        smooth = self.search_in(sample).candidates(np.arange(len(sample))).log_odds
        line = shrunken_line(totals, outcome.is_case, smooth, weights=outcome.weights)
        if line.slope <= 0:
            raise InputError(
                "With these points the risk does not rise with the total. Give more points to the "
                "answers that have the higher risk."
            )
        edited, rows = copy(self), list(zip(card.codebook, lines, strict=True))
        edited.shrinkage_, points = line.factor, self.points_.to_numpy()
        most_missing = self._most_missing
        return edited._make_card(
            card.title, sample, points, rows, [note], line=line[:2], most_missing=most_missing
        )

    def predict_proba(self, X: Any) -> Array:
        """The chance of each of ``classes_``, where the classes are as common as in the sample."""
        if not isinstance(card := self.card(), OrderedCard):
            return super().predict_proba(X)
        return card.chances_of(self._results(X)["total"])[:, self._labels_in_order.argsort()]

    def predict(self, X: Any) -> Array:
        """The likelier class; or in an order, the highest that is reached more likely than not."""
        if not isinstance(card := self.card(), OrderedCard):
            return super().predict(X)
        totals = self._results(X)["total"].to_numpy()
        predicted = self._labels_in_order[median_class(card.chances_of(totals))]
        return without_refused(predicted, np.isnan(totals))

    @available_if(lambda self: not isinstance(getattr(self, "_card", None), OrderedCard))
    def decision_function(self, X: Any) -> Array:
        """The log-odds of ``classes_[1]``. For more classes, use :meth:`total`."""
        return super().decision_function(X)

    def refitter(self, X: Any, y: Any = None, groups: Any = None) -> ShortSearch | None:
        """Repeats this fit on many samples. A subclass may fit differently, so has none."""
        if type(self) is not ShortScore:
            return None
        return replace(self.search_in(self._sample(X, y)), longest_only=True)

    def search_in(self, sample: Sample) -> ShortSearch:
        """This model's search, ready for any fold or resample of the sample."""
        stated_signs, include = self._checked_settings(sample.names)
        boxes = self._boxes(sample)
        places = [sample.names.get_loc(name) for name in include]
        if constant := [sample.names[at] for at in places if not boxes.varies[at]]:
            raise InputError(
                f"Everyone gave the same answer to {listed(constant)}, so it cannot earn points."
            )
        usual_sign = 1 if self.signs == "positive" else 0
        signs = np.array([stated_signs.get(name, usual_sign) for name in sample.names], int)
        longest = min(self.max_items, len(signs))
        cap = sys.maxsize if self.max_total is None else self.max_total
        return ShortSearch(sample, boxes, longest, self.max_points, cap, signs, places)

    def _boxes(self, sample: Sample) -> Boxes:
        boxes, place_of = Boxes.of(sample), sample.names.get_loc
        barred = [place_of(name) for name in as_list(self.exclude)]
        columns, cuts = list(sample.columns.values()), {}
        for name, given in (self.cuts or {}).items():
            at = place_of(name)
            cuts[at] = stated_cuts(boxes.items[at], columns[at], given)
        return boxes.constrained(barred, cuts) if barred or cuts else boxes

    def _sample(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Sample:
        order = self.order
        if order is None and isinstance(X, Sample) and isinstance(X.target, Ordered):
            order = X.target.labels.tolist()
        if order is None:
            return super()._sample(X, y, groups, sample_weight)
        sample = as_sample(
            X,
            y,
            groups,
            coded_by=self.coded_by,
            adds_up=True,
            weighted=True,
            sample_weight=sample_weight,
        )
        return ordered_sample(sample, order, self.positive)

    def _checked_settings(self, items: pd.Index) -> tuple[Mapping[Any, int], list[Any]]:
        """The signs that are stated by item, and the items to include."""
        for name, most in (("max_items", MOST_ITEMS), ("max_points", MOST_POINTS)):
            require_count(name, getattr(self, name))
            if getattr(self, name) > most:
                raise InputError(f"{name} is {getattr(self, name)}, over the limit of {most}.")
        if not (isinstance(self.signs, Mapping) or self.signs in ("own", "positive")):
            raise InputError(f'signs is {self.signs!r}. Give "own", "positive", or a dict by item.')
        stated = self.signs if isinstance(self.signs, Mapping) else {}
        include = list(dict.fromkeys(as_list(self.include)))
        if not isinstance(self.cuts or {}, Mapping):
            raise InputError(f'cuts is {self.cuts!r}. Give a dict by item, such as {{"age": 65}}.')
        exclude = as_list(self.exclude)
        named = [*stated, *include, *exclude, *(self.cuts or ())]
        if unknown := [name for name in named if name not in items]:
            raise InputError(f"There is no item {listed(unknown)}. They are {listed(items)}.")
        if both := [name for name in include if name in exclude]:
            raise InputError(f"{listed(both)} cannot be both included and excluded.")
        if items.isin(exclude).all():
            raise InputError("Every item is excluded. Allow at least one.")
        if odd := [name for name, sign in stated.items() if sign not in (1, -1)]:
            raise InputError(f"The sign of {listed(odd)} must be 1 or -1.")
        if len(include) > self.max_items:
            raise InputError(
                f"include names {len(include)} items, but max_items is {self.max_items}."
            )
        if self.max_total is not None:
            require_count("max_total", self.max_total)
            if len(include) > self.max_total:
                raise InputError(
                    f"include names {len(include)} items, and each earns at least one point, but "
                    f"max_total is {self.max_total}."
                )
        return stated, include

    def _write_card(
        self,
        title: str,
        search: ShortSearch,
        candidates: Candidates,
        form: list[Row],
        believed: float,
        may_be_missing: list[int],
        notes: list[str],
    ) -> Self:
        sample, form = search.sample, sorted(form, key=lambda row: row.place)
        points = np.zeros(len(sample.names), int)
        points[[row.place for row in form]] = [row.step for row in form]
        most_missing = min(len(form) // 2, len(may_be_missing))
        missing = sample.is_missing[:, points != 0].sum(axis=1)
        if over := int((missing > most_missing).sum()):
            notes = [
                *notes,
                f"{counted(over, 'row')} of the sample had more missing answers than the form "
                "allows. They were fitted and validated with estimated points for those answers.",
            ]
        items = sample.entries.items
        rows = [
            _card_row(
                items[row.place],
                search.by_answer(row),
                row.place in may_be_missing,
                keeps_bands=row.place in search.boxes.stated_cuts,
            )
            for row in form
        ]
        outcome, smooth = scored_outcome(sample), candidates.log_odds
        if isinstance(outcome, Ordered):
            card, totals = self._write_points(title, sample, points, rows, notes, most_missing)
            link, self.shrinkage_ = shrunken_ordered_line(totals, outcome, smooth, believed)
            card = ordered_card(card, sample, outcome, totals, link)
            assert card.risks is not None
            self._card = replace(card, risks=self._with_counted_people(card.risks, sample, totals))
            self._labels_in_order, self.classes_ = outcome.labels, np.sort(outcome.labels)
            self.risk_slope_, self.notes_ = link.slope, self._card.notes
            return self
        line = shrunken_line(
            search.totals(form), outcome.is_case, smooth, believed, outcome.weights
        )
        self.shrinkage_ = line.factor
        return self._make_card(
            title,
            sample,
            points,
            rows,
            notes,
            line=line[:2],
            parts=search.parts(form),
            most_missing=most_missing,
        )


class PlainTotal(ShortScore):
    """One point a step for each item of a scale, however high the total."""

    def fit_believing(self, sample: Sample, believed: float) -> Self:
        """Find the items that form a scale, and fit the risk of each total."""
        sample, notes = respondents(sample)
        search, everyone = self.search_in(sample), np.arange(len(sample))
        form, may_be_missing = search.plain_total(search.keying(everyone)), []
        if sample.is_missing[:, search.scale].any():
            may_be_missing = search.scale.tolist()
            notes.append("A missing answer earns the points of the item's mean answer, rounded.")
        candidates = search.candidates(everyone)
        return self._write_card(
            "Plain total", search, candidates, form, believed, may_be_missing, notes
        )


def _with_missing_points(typed: Line, fitted: Line) -> Line:
    """A form of one item has no box for a missing answer, whose points the fit still needs.

    They follow the typed points of the answer that earned most nearly the same.
    """
    if typed.blank is not None or (blank := fitted.blank) is None:
        return typed
    nearest = min(fitted.points, key=lambda answer: abs(fitted.points[answer] - blank))
    return replace(typed, blank=typed.points[nearest])


def _card_row(item: Item, row: Row, may_be_missing: bool, keeps_bands: bool) -> tuple[Item, Line]:
    """An item's row of the card. Unless it turns, its points rise from 0."""
    *points, if_missing = row.points.tolist()
    if row.cuts is not None:
        # Neighbouring bands that earn the same become one band, unless the user gave their cut.
        changes = np.flatnonzero((np.diff(points) != 0) | keeps_bands)
        answers = tuple(Answer(str(band)) for band in between(row.cuts[changes].tolist()))
        item = replace(item, answers=answers, mirror=None)
        points = [points[0], *(points[at + 1] for at in changes)]
    elif item.mirror is not None:
        points.reverse()  # The search numbers the boxes by their codes.
    boxes = list(zip(item.answers, points, strict=True))
    if item.kind == CATEGORY:
        boxes.sort(key=lambda box: box[1])
    elif points == sorted(points, reverse=True):
        boxes.reverse()
    earned = {spelled(answer.value): float(earns) for answer, earns in boxes}
    return item, Line(item.name, earned, None, float(if_missing) if may_be_missing else None)
