"""The recommended score for a user's table, and the cost of simplicity."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from plainscore.arrays import is_numeric
from plainscore.coding.codebook import Codebook
from plainscore.coding.sample import Sample
from plainscore.coding.selection import select
from plainscore.errors import InputError
from plainscore.evaluation.intervals import PUBLISHED_METHOD, own_interval_words
from plainscore.evaluation.paired import compare_models
from plainscore.evaluation.splits import REPEATS
from plainscore.model.base import Model
from plainscore.reports.cutoffs import CutoffTables
from plainscore.reports.paper import Usefulness
from plainscore.reports.participants import private_answers
from plainscore.reports.report import Report, Run
from plainscore.reports.survival import SurvivalCurves
from plainscore.results import Summary
from plainscore.score_names import SHORT_NAMES, level_name
from plainscore.scores.card.scorecard import Scorecard
from plainscore.scores.editing.edits import Edits
from plainscore.scores.item_table import ItemTable, item_table
from plainscore.scores.score_sample import yes_no_of
from plainscore.scores.short.candidates import FEWEST_SKIPPERS
from plainscore.scores.size_check import SizeCheck
from plainscore.scores.study import cost_of_simplicity
from plainscore.wording import counted, joined, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_METHODS_IN_PROSE = {
    "mle": "maximum likelihood (MLE)",
    "backward": "backward elimination by AIC",
    "lasso": "LASSO",
    "ridge": "ridge",
}


class ScoreReport(Report):
    """The recommended score as a form, how well it does, and then the paper's twenty scores.

    ``rival`` is a model that was fixed beforehand, with its name. With ``defer`` among the
    settings, the resamples and the paper's scores wait for :meth:`complete`.
    """

    name = "score"
    repeats = REPEATS

    def __init__(
        self,
        sample: Sample,
        run: Run,
        prevalence: float | None = None,
        rival: tuple[str, Model] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(sample, run)
        self.cases, self.prevalence = int(yes_no_of(sample).is_case.sum()), prevalence
        rival_totals = None
        if rival is not None:
            rival_totals, self.rival_has_seen = _rival_totals(*rival, run)
        self.study = cost_of_simplicity(
            sample, random_state=run.seed, n_jobs=run.n_jobs, **settings
        )
        self._is_waiting = bool(settings.get("defer"))
        self.best = self.study.recommendation
        self.card = None
        if self.best.score is not None:
            self.card = self.best.score.card(prevalence).worded(title=run.title)
        self.size = SizeCheck.of_score(sample, yes_no_of(sample).is_case, self.card)
        if self.card is not None and self.size.doubts(self.best.expected):
            self.card = replace(self.card, about=self.card.about.of_a_small_sample())
        self.withheld_items: list[Any] = []
        self.items = self._item_table() if any(map(is_numeric, sample.columns.values())) else None
        if self.card is not None:
            self.usefulness = Usefulness(
                self.best.assess(prevalence),
                run.subgroups,
                self.disclosure,
                self.best.published_interval,
            )
            by_total = self.best.card_cutoffs(prevalence)
            self.cutoffs = CutoffTables(by_total, self.disclosure, self.unit)
            self.survival = SurvivalCurves.of(self.cutoffs)
            self.card = self.cutoffs.with_people(self.card)
        self.model = self.card
        self.comparison = None
        if rival is not None and rival_totals is not None:
            self.comparison = compare_models(self.best, rival_totals, ("this score", rival[0]))

    @property
    def is_complete(self) -> bool:
        return not self._is_waiting

    def complete(self) -> list[Summary]:
        # The card and its validation stay. Only its cost, beside the best refined score, is new.
        study = self.study.completed()
        self.study, self.best = study, study.recommendation
        findings = self._paper_findings()
        self._is_waiting = False
        return findings

    @property
    def table(self) -> pd.DataFrame:
        """The paper's scores."""
        return self.study.to_frame()

    @property
    def lead(self) -> str:
        """The recommendation in words."""
        return self.best.summary(with_cost=self.is_complete).headline

    @property
    def doubts(self) -> tuple[str, ...]:
        if self.card is None:
            return (*self.file_doubts, *self.best.notes)
        return (*self.file_doubts, *self.best.notes, *self.size.doubts(self.best.expected))

    @property
    def paper_notes(self) -> tuple[str, ...]:
        """What to doubt in the paper's scores."""
        return self.study.notes

    @property
    def item_notes(self) -> tuple[str, ...]:
        """What to doubt in the table of single items."""
        notes = self.items.notes if self.items else ()
        return tuple(note for note in notes if note not in (*self.doubts, *self.paper_notes))

    @property
    def notes(self) -> tuple[str, ...]:
        of_paper = [
            note if "paper's" in note else f"On the paper's scores: {note}"
            for note in self.paper_notes
        ]
        return (*self.doubts, *of_paper, *self.item_notes)

    @property
    def which_scores(self) -> str:
        """All the paper's scores, or only those of some methods."""
        is_whole = len(self.study.methods) == len(_METHODS_IN_PROSE)
        return "The twenty scores" if is_whole else "Some of the twenty scores"

    @property
    def methods(self) -> str:
        """The study's methods, as a paper would list them."""
        return joined([_METHODS_IN_PROSE[method] for method in self.study.methods])

    @property
    def beside(self) -> str:
        """The comparison with the rival, and what kind of estimate the rival's AUC is."""
        assert self.comparison is not None
        name = self.comparison.names[1]
        if self.rival_has_seen:
            status = (
                f"{name!r} was fitted to this same file, so its AUC is apparent, and the "
                "comparison favours it."
            )
        else:
            status = (
                f"{name!r} was not refitted, so the comparison is fair only if none of these "
                "people were in its development sample."
            )
        return f"{self.comparison.summary().headline} This score's AUC is cross-validated. {status}"

    @property
    def imputation(self) -> str:
        if not self.sample.is_missing.any() or self.card is None:
            return super().imputation
        if self.best.method == "total":
            return "In the plain total, a missing answer was imputed as the item's mean, rounded."
        return (
            f"Where {FEWEST_SKIPPERS} or more people had skipped an item, a missing answer earned "
            "points that were estimated from the risk of those people. Where fewer people had "
            "skipped the item, a missing answer earned the item's median points. An item that "
            "nobody had skipped must be answered."
        )

    @property
    def of_lengths(self) -> str:
        """Why the AUC of the recommended length is not the one to report."""
        return (
            "The AUC of each length serves to compare the lengths. It does not allow for the "
            f"choice among them, so report {self.best.uncorrected:.3f}."
        )

    @property
    def constraints(self) -> list[str]:
        """What the user asked of single items."""
        return Edits.of(self.study.lengths.model).on_items

    @property
    def max_total(self) -> int | None:
        """The cap of the search."""
        return self.study.lengths.model.max_total

    def _item_table(self) -> ItemTable:
        """An item has no results if too few people are on one side of its cut-off.

        Its sensitivity and specificity would give its 2 × 2 table, so a small cell withholds them.
        With only two answers, its odds ratio and its AUC would give that table too.
        """
        items = item_table(self.sample)
        table, classes = items.to_frame(), yes_no_of(self.sample).members
        for name, cutoff in table["cutoff"].dropna().items():
            codes = self.sample.columns[name]
            sides = codes >= cutoff, codes < cutoff
            cells = [side & rows & self.disclosure.is_known for side in sides for rows in classes]
            people = np.reshape([self.disclosure.people(rows) for rows in cells], (2, 2))
            given = pd.Series(codes).dropna().unique()
            is_two_by_two = len(given) == 2 and any(map(self.disclosure.is_few, cells))
            private = private_answers(self.sample, self.sample.entries[name], self.disclosure)
            is_split = len(np.unique(private >= cutoff)) == 2
            if is_two_by_two or any(map(self.disclosure.is_few, sides)):
                table.loc[name] = np.nan
                self.withheld_items.append(name)
            elif is_split or self.disclosure.withheld_cells(people).any():
                table.loc[name, ["sensitivity", "specificity"]] = np.nan
            if any(self.disclosure.is_few_people(codes == one) for one in private):
                table.loc[name, "mean"] = np.nan  # It would give the count of a rare answer.
        return replace(items, table=table)

    @property
    def single_items(self) -> pd.DataFrame:
        """The table of items. Of two answers, ``level`` is the one that is coded higher."""
        assert self.items is not None
        table = self.items.to_frame()
        levels = {
            item.name: item.answers[int(np.argmax(item.codes))].text
            for item in self.sample.entries
            if len(item.answers) == 2 and table["cutoff"][item.name] == max(item.codes)
        }
        return self.with_questions(table.assign(level=[levels.get(name) for name in table.index]))

    @property
    def item_rows(self) -> list[dict[str, Any]]:
        """The items that have results, with the ``places`` of their odds ratio and its interval."""
        return [
            row
            | {"places": _odds_places(row["odds_ratio"], row["odds_low"], row["odds_high"])}
            | {"is_withheld": np.isnan(row["mean"]) or np.isnan(row["sensitivity"])}
            for row in self.single_items.dropna(subset="auc").to_dict("records")
        ]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The study's table, with names for a reader."""
        return [
            row | {"method": SHORT_NAMES[row["method"]], "level": level_name(row["digits"])}
            for row in self.table.to_dict("records")
        ]

    @property
    def chosen(self) -> pd.DataFrame:
        """The items that short scores of the recommended length most often have, in resamples."""
        shares = self.study.selection()["short"].sort_values(ascending=False, kind="stable")
        on_card = [line.item for line in self.card.lines] if self.card else []
        table = shares.to_frame("chosen").assign(on_card=shares.index.isin(on_card))
        return self.with_questions(table[(table["chosen"] >= 0.1) | table["on_card"]])

    def summaries(self) -> list[Summary]:
        if self.card is None:
            return super().summaries()
        return self.summaries_after(self.card.summary())

    def findings(self) -> list[Summary]:
        found = [Summary(self.best.summary(with_cost=False).headline)]
        if self.usefulness is not None:
            lengths = self.study.by_length()[["expected", "low", "high", "alike"]]
            by_length = (
                "The cross-validated AUC by number of items. A length is near the best if its AUC "
                f"is not clearly lower than the highest. {self.of_lengths}"
            )
            found += [*self.decision_findings(), *self.usefulness.findings()]
            found.append(Summary(by_length, lengths))
        if self.comparison is not None:
            found.append(replace(self.comparison.summary(), headline=self.beside))
        found.append(Summary(self.size.headline))
        if self.item_notes:
            found.append(Summary("Notes on the single items:", notes=self.item_notes))
        return [*found, *self._paper_findings()] if self.is_complete else found

    def _paper_findings(self) -> list[Summary]:
        cost = []
        if self.card is not None:
            shares = ", ".join(
                f"{one.item} {percent(one.chosen)}" for one in self.chosen.itertuples()
            )
            chosen = f"The share of resamples in which the search chose an item: {shares}."
            cost = [Summary(f"{chosen}\n\n{self.best.cost_in_words}")]
        if self.study.paper_fits is None:
            return [*cost, *map(Summary, self.paper_notes)]
        costs = pd.DataFrame(
            {
                "method": row["method"],
                "score": row["level"],
                "items": row["items"],
                "cross-validated AUC": _with_interval(row["expected"], row["low"], row["high"]),
                "cost": ""
                if row["digits"] == "refined"
                else _with_interval(row["cost"], row["cost_low"], row["cost_high"]),
            }
            for row in self.rows
        )
        reading = (
            f"{self.which_scores} of Rousson et al. The AUC is the probability that a case scores "
            "above a control, and the cross-validated AUC is measured on people left out of the "
            "fit. A score's cost is the AUC lost by rounding its weights. Intervals are 95%. "
            f"{own_interval_words()} The interval of the cost uses Nadeau and Bengio's variance."
        )
        other_notes = tuple(one for one in self.paper_notes if one not in self.study.omissions)
        to_cite = f"To cite: the 95% intervals of these AUCs by the {PUBLISHED_METHOD}."
        return [
            *cost,
            Summary(" ".join([reading, *self.study.omissions]), costs),
            Summary(to_cite, self._published_table(), other_notes),
        ]

    def _published_table(self) -> pd.DataFrame:
        """A column for each method. Beside the costs, these would not fit in a terminal."""
        by_level: dict[str, dict[str, str]] = {}
        for row in self.rows:
            cells = by_level.setdefault(row["level"], {"score": row["level"]})
            cells[row["method"]] = _ends(row["published_low"], row["published_high"])
        return pd.DataFrame(list(by_level.values()))

    def results(self) -> dict[str, Any]:
        card: dict[str, Any] = {name: [] for name in ("card", "form", "risk", "calibration")}
        if self.best.score is not None and self.card is not None and self.usefulness is not None:
            points = self.best.score.points_
            card = {
                "card": self.with_questions(points[points != 0].to_frame()),
                "form": self.card.by_answer(),
                "most_blanks": self.card.most_blanks,
                "risk": self.card.risk.reset_index(),
                "calibration": self.best.calibration().reset_index(),
                **self.usefulness.results(),
            }
        total, rival = self.best.plain_total, self.comparison
        return {
            "cases": self.cases,
            "participants": self.participants,
            "recommendation": self.best.to_frame().assign(reason=self.best.reason),
            **card,
            **self.decision_results(),
            "by_length": self.study.by_length().reset_index(),
            "plain_total": None if total is None else total.to_dict(),
            "beside_is_apparent": None if rival is None else bool(self.rival_has_seen),
            "beside": None if rival is None else rival.to_frame().reset_index(names="model"),
            "items": self.single_items if self.items else [],
            "study": self.table,
            "selection": self.with_questions(self.study.selection()) if self.is_complete else [],
            "sample_size": self.size.headline,
            "parameters": self.size.parameters,
            "resamples": self.study.resamples,
            "tolerance": self.study.tolerance,
            "prevalence": self.prevalence,
        }

    def figures(self) -> dict[str, "Axes"]:
        costs = {} if self.study.paper_fits is None else {"costs": self.study.plot()}
        return super().figures() | {"lengths": self.study.plot_lengths()} | costs

    def explorer(self) -> Markup:
        """The points and the cross-validated AUC of each method at each number of digits."""
        from plainscore.reports.score_explorer import digits_explorer

        return digits_explorer(self.study)


def _odds_places(*ratios: float) -> int:
    """An odds ratio for one small unit, such as a gram, must not read as 1.00."""
    away = max((abs(ratio - 1) for ratio in ratios if np.isfinite(ratio)), default=0)
    return 1 - int(np.floor(np.log10(away))) if 1e-9 < away < 0.1 else 2


def _ends(low: float, high: float) -> str:
    return "" if np.isnan(low) else f"{low:z.3f} to {high:z.3f}"


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{value:z.3f}" + ("" if np.isnan(low) else f" ({_ends(low, high)})")


def _rival_totals(name: str, rival: Model, run: Run) -> tuple[pd.Series, bool | None]:
    """A rival's ranking of these people, and whether it was fitted to them."""
    own_items = [item.name for item in rival.codebook]
    confirmed = [one for one in select(run.table.columns, run.as_is, "as_is") if one in own_items]
    coded, _ = rival.checked(partial(Codebook.code, table=run.table), confirmed)
    scored = rival.apply_coded(coded)
    if len(problems := scored["problem"][scored["problem"] != ""]):
        raise InputError(
            f"{name!r} cannot score {counted(len(problems), 'row')}. In the first of them, "
            f"{problems.iloc[0]}. Both scores must be compared on the same people, so correct or "
            "delete those rows."
        )
    return scored["total" if isinstance(rival, Scorecard) else "risk"], rival.has_seen(coded)
