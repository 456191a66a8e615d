"""A card for classes in order: one total, and from it the chance of each class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.coding.bands import Band, in_full
from plainscore.coding.codebook import CodedRows
from plainscore.coding.item import Value
from plainscore.coding.outcomes.ordered import classes_in_words, threshold_names
from plainscore.errors import InputError
from plainscore.evaluation.usefulness.ordered import chance_columns
from plainscore.files.cells import spelled
from plainscore.maths.proportional_odds import OrderedLine, median_class, or_higher
from plainscore.model.base import without_refused
from plainscore.model.form.class_table import ClassRow, ClassTable
from plainscore.model.form.form import Form
from plainscore.model.printed_risks import PrintedRisks
from plainscore.model.risks import RiskRow, RiskTable
from plainscore.results import Summary
from plainscore.scores.card.form import instructions
from plainscore.scores.card.ordered_settings import class_settings, take_class_settings
from plainscore.scores.card.reading_boxes import Record, read_boxes
from plainscore.scores.card.scorecard import Scorecard
from plainscore.scores.card.totals import possible_totals
from plainscore.scores.card.writing_boxes import points_digest
from plainscore.wording import joined, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DEVELOPMENT_LABEL = "Chance of each class in the development sample"
_PREDICTED = (
    "The predicted class is the median: the highest class that is reached with a chance above "
    "50%. Another class may have a larger chance of its own."
)
_EDITED_LABEL = "Untested chances, from before the points were edited"
_EDITED_NOTE = "The points were edited, but the chances were not fitted again."


@dataclass(frozen=True, eq=False, repr=False)
class OrderedCard(Scorecard):
    """The card of ``ShortScore(order=...)``: one total, which gives the chance of every class.

    ``classes`` run from the lowest to the highest, and ``outcome`` is their column's name. By
    proportional odds, the log-odds of each class or higher are its own one of ``line.intercepts``,
    plus ``line.slope`` × total. The predicted class is the highest that a person reaches with a
    chance above one half. It is the median class, and may not be the most likely one.

    ``apply`` gives each row's ``total``, the chance of each class and of each class or higher, and
    the ``predicted`` class; or the row's ``problem``.

    References
    ----------
    McCullagh (1980).

    Examples
    --------
    >>> import plainscore as ps
    >>> liver = ps.datasets.liver_stage().to_sample()
    >>> card = ps.ShortScore(order=[1, 2, 3, 4]).fit(liver).card()
    >>> card.thresholds.index.tolist()
    [2, 3, 4]
    """

    classes: tuple[Value, ...] = field(kw_only=True)
    line: OrderedLine = field(kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(set(self.classes)) != len(self.line.intercepts) + 1 or len(self.classes) < 3:
            raise InputError(
                "The card needs three or more different classes, and an intercept for each class "
                "but the lowest."
            )
        if not self.is_whole:
            raise InputError("A card for classes in order needs whole points for every answer.")

    @classmethod
    def from_records(cls, records: Mapping[str, Record], title: str) -> "OrderedCard":
        """The card in the rows of :meth:`boxes`, which are named by their place."""
        others, own = take_class_settings(records)
        parts, listed_risks = read_boxes(others, title, needs_points=False)
        if listed_risks or "intercept" in parts:
            raise InputError("A card for classes in order has no single risk. Delete those rows.")
        fitted_points = parts.pop("fitted_points", "")
        card = cls(**parts | own)
        if fitted_points in ("", points_digest(card.lines)):
            # An edit of the line has removed the table, and other chances were validated.
            return card if card.risks else replace(card, about=replace(card.about, evidence=""))
        # The people were those of other totals.
        notes, about = (*card.notes, _EDITED_NOTE), replace(card.about, evidence="")
        return replace(card, risks=None, risk_label=_EDITED_LABEL, notes=notes, about=about)

    def boxes(self) -> pd.DataFrame:
        """The whole card as a table, from which ``OrderedCard.from_boxes`` makes it again."""
        shared = {one.name: getattr(self, one.name) for one in fields(Scorecard)}
        own = class_settings(self.classes, self.line, self.risks, points_digest(self.lines))
        table = pd.concat([Scorecard(**shared).boxes(), own], ignore_index=True)
        return table.fillna({name: "" for name in table if name not in ("points", "risk")})

    def chances_of(self, totals: Any) -> Array:
        """Total × class: the chances for any totals, lowest class first."""
        totals = np.asarray(totals, float)
        return self.line.chances(totals if self.risks is None else self.risks.counted_as(totals))

    def apply_coded(self, coded: CodedRows) -> pd.DataFrame:
        """Each row's ``total``, its chances and its ``predicted`` class, or its ``problem``."""
        totals, problems = self.totals_and_problems(coded)
        columns = {"total": totals, **self._results_of(totals)}
        return pd.DataFrame(columns | {"problem": problems}, coded.index)

    def by_total(self) -> pd.DataFrame:
        """A row for each row of the form's table, with the columns of ``apply`` and the people."""
        table = self._table_rows.to_frame()
        results = pd.DataFrame(self._results_of(table["lowest"].to_numpy()), table.index)
        return pd.concat([table[["lowest", "highest"]], results, table["people"]], axis=1)

    @cached_property
    def thresholds(self) -> pd.Series:
        """For each class, the lowest total at which it or a higher one is more likely than not.

        It is NaN where no total is high enough.
        """
        totals = self._table_rows.to_frame()["lowest"].to_numpy()
        predicted = median_class(self.chances_of(totals))
        places = range(1, len(self.classes))
        lowest = [min(totals[predicted >= place], default=np.nan) for place in places]
        return pd.Series(lowest, pd.Index(self.classes[1:], name="class"), float, "threshold")

    @property
    def event(self) -> str:
        return ""

    @property
    def purpose(self) -> str:
        classes = joined(list(map(spelled, self.classes)))
        return f"The model gives the chance of each class of {self.outcome}: {classes}."

    @property
    def class_names(self) -> list[str]:
        """Each class in words, such as "stage 2"."""
        return classes_in_words(self.classes, self.outcome)

    @cached_property
    def printed_risks(self) -> PrintedRisks:
        return PrintedRisks(())

    def form(self) -> Form:
        """The card as a form to print or fill in."""
        form = super().form()
        layout = replace(
            form.layout,
            instructions=instructions(
                self.lines, form.layout.questions, self.most_blanks, "chances"
            ),
            classes=self._class_table,
            small_print=f"{self._table_rows.on_people}{self.unlisted_rule}".strip(),
        )
        return replace(form, layout=layout)

    def risk_summary(self) -> Summary:
        """The chances alone."""
        return Summary(f"{self.risk_label}, by total:", self._class_table.in_words())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The chance of each class or higher, against the total."""
        from plainscore.scores.figures import plot_class_chances

        totals = self._possible_totals
        names = threshold_names(self.class_names)
        chances = pd.DataFrame(or_higher(self.chances_of(totals)), totals, names)
        return plot_class_chances(chances, ax)

    def risk_of(self, totals: Any) -> NoReturn:
        """There is no single risk; see :meth:`chances_of`."""
        raise InputError(
            "A card for classes in order has a chance for each class, and no single risk. Use "
            "chances_of(totals), or by_total()."
        )

    def risk_table(self) -> NoReturn:
        """There is no single risk; see :meth:`by_total`."""
        self.risk_of(())

    def at(self, prevalence: float) -> NoReturn:
        """Classes in order have no single prevalence."""
        raise InputError("A prevalence needs cases and controls, and this card has more classes.")

    def updated(self, *given: Any, **settings: Any) -> NoReturn:
        """Only a card for cases and controls can be updated."""
        raise InputError(
            "A card for classes in order cannot be updated. Fit a new card to these people."
        )

    @property
    def _gives_a_risk(self) -> bool:
        return False

    def _results_of(self, totals: Array) -> dict[str, Array]:
        chances = self.chances_of(totals)
        columns = chance_columns(self.classes, chances)
        predicted = pd.Series(self.classes).to_numpy()[median_class(chances)]
        return columns | {"predicted": without_refused(predicted, np.isnan(totals))}

    @cached_property
    def _possible_totals(self) -> Array:
        if (totals := possible_totals(self.lines, self.most_blanks)) is None:
            raise InputError("These points give too many totals for a table. Make them smaller.")
        return totals

    @cached_property
    def _table_rows(self) -> PrintedRisks:
        """The totals and the people of each row, without the totals that cannot occur."""
        totals = self._possible_totals
        each = tuple(RiskRow(str(Band(total, total, True, True))) for total in totals.tolist())
        return PrintedRisks.fitted(self.risks or RiskTable(each), 0, 0, totals)

    @property
    def _class_table(self) -> ClassTable:
        names, table, rows = self.class_names, self._table_rows, []
        for row in table.rows:
            chances = self.chances_of(row.totals.low)
            each, sums = _percents(chances), _percents(or_higher(chances)[:-1])
            predicted = int(median_class(chances))
            reading = (
                f"Predicted: {names[predicted]}. The chance is {_for_each(each, names)}. "
                f"So it is {_for_each(sums, threshold_names(names)[:-1])}."
            )
            people = table.people(row) if table.has_people else ""
            rows.append(ClassRow(row, each, sums, predicted, people, reading))
        return ClassTable(self.risk_label, tuple(names), tuple(rows), self._thresholds_in_words)

    @property
    def _thresholds_in_words(self) -> str:
        reached, sentences = [], []
        for side, total in zip(threshold_names(self.class_names), self.thresholds, strict=True):
            if np.isnan(total):
                sentences.append(f"At no total is {side} more likely than not.")
                break
            is_always = total == self._possible_totals[0]
            where = "at every total" if is_always else f"from a total of {in_full(total)}"
            reached.append(f"{side} {where}")
        if self.line.slope < 0:  # Then no total is a threshold from which a class is reached.
            sentences = []
        elif reached:
            sentences.insert(0, f"More likely than not: {'; '.join(reached)}.")
        return " ".join([*sentences, _PREDICTED])


def _for_each(chances: Sequence[str], names: Sequence[str]) -> str:
    return joined([f"{chance} for {name}" for chance, name in zip(chances, names, strict=True)])


def _percents(chances: Array) -> tuple[str, ...]:
    """A fitted chance is never quite 0 or 1."""
    return tuple(map(percent, chances.clip(0.001, 0.999).tolist()))
