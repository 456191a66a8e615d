"""A report's tables of cut-offs and of net benefit, both for the model that it prints."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from plainscore.arrays import Array
from plainscore.evaluation.usefulness.card_cutoffs import CardCutoffs
from plainscore.evaluation.usefulness.net_benefit import NetBenefit
from plainscore.reports.disclosure import AnyModel, Disclosure
from plainscore.results import Summary
from plainscore.wording import percent

_MOST_SHOWN = 20
_MOST_TRIED = 200
# A predictive value from fewer people than this can seem to contradict the printed risks.
_FEW_FLAGGED = 30
_SHARES = {"Sensitivity": "sensitivity", "Specificity": "specificity", "PPV": "ppv", "NPV": "npv"}
_RATIOS = {"LR+": "lr_positive", "LR−": "lr_negative"}


@dataclass(frozen=True, eq=False)
class CutoffTables:
    """The rows of both tables that disclose nobody. ``unit`` is "people" or "rows"."""

    card: CardCutoffs
    of_sample: Disclosure
    unit: str

    @cached_property
    def disclosure(self) -> Disclosure:
        """What may be shown of the rows in these tables."""
        return self.of_sample.among(self.card.is_counted)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every cut-off with enough people above, below and between it and the next."""
        table = self.card.rates(self._safe[np.isfinite(self._safe)]).reset_index()
        # Corrected or weighted counts would be taken for the sample's own.
        are_counts = not self.card.folds and self.card.weighting is None
        return table if are_counts else table.drop(columns=["tp", "fn", "fp", "tn"])

    def with_people(self, model: AnyModel) -> AnyModel:
        """The model, with no count on its form that would give a small one beside these tables."""
        return self.disclosure.with_people(model, self.card.totals, self._safe)

    @property
    def basis(self) -> str:
        """What kind of estimates these are, where that needs saying."""
        if (weighting := self.card.weighting) is None or weighting.changes_nothing:
            return self.card.basis
        censored = "" if weighting.follow_up is None else ", and it includes the censored"
        counts = f"The rates are weighted. The number of {self.unit} is not weighted{censored}."
        return f"{self.card.basis} {counts}".lstrip()

    @cached_property
    def shown(self) -> pd.DataFrame:
        """The cut-offs that do not flag everyone. Of too many, an even choice and net benefit's."""
        table = self._dividing
        spaced = _thinned(table["cutoff"].to_numpy(), _MOST_SHOWN)
        return table[table["cutoff"].isin([*spaced, *self._acted_on])].reset_index(drop=True)

    @property
    def notes(self) -> tuple[str, ...]:
        """Why a total has no row. A withheld total is not named, as it may be one person's."""
        notes = ["A total has no row if nobody has that total, or if it flags everyone."]
        if not np.isin(self._wanted, self._safe).all():
            known = "" if np.all(self.disclosure.is_known) else " with a known outcome"
            notes.append(
                f"Some cut-offs are withheld, because fewer than {self.disclosure.fewest} people"
                f"{known} lie above them, below them, or between them and another cut-off. "
                f"{self.disclosure.how_to_show}"
            )
        if len(self.shown) < len(self._dividing) or len(np.unique(self.card.totals)) > _MOST_TRIED:
            notes.append("There are too many cut-offs to list, so the table shows a selection.")
        if (self.shown["flagged"] < _FEW_FLAGGED).any():
            notes.append(
                f"Where fewer than {_FEW_FLAGGED} {self.unit} are flagged, the positive predictive "
                "value is imprecise, and can be far from the model's risk for those totals."
            )
        return tuple(notes)

    @cached_property
    def net_benefit(self) -> NetBenefit | None:
        """None unless the model has risks that rise with its total."""
        if self._every_benefit is None:
            return None
        table = self._every_benefit.table
        is_safe = np.isin(self._first_flagged(table["cutoff"]), self._safe)
        notes = () if is_safe.all() else (self.disclosure.on_thresholds,)
        return replace(self._every_benefit, table=table[is_safe], notes=notes)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Each row that is shown, in words. An estimate is a pair, with its 95% interval."""
        rows = []
        for row in self.shown.to_dict("records"):
            cells: dict[str, Any] = {
                "total": f"{row['cutoff']:.4g}",
                "flagged": f"{row['flagged']:,}",
            }
            for name in _SHARES.values():
                interval = _interval(row[f"{name}_low"], row[f"{name}_high"])
                cells[name] = _percentage(row[name]), interval
            for name in _RATIOS.values():
                ends = (_ratio(row[f"{name}_{end}"]) for end in ("low", "high"))
                cells[name] = _ratio(row[name]), "–".join(ends)
            rows.append(cells)
        return rows

    def findings(self) -> list[Summary]:
        """For a terminal, which has no room for the intervals of the likelihood ratios."""
        if self.shown.empty:
            return [Summary("No cut-off has enough people on both sides.")]
        table = pd.DataFrame(
            {"From total": row["total"], self.unit.capitalize(): row["flagged"]}
            | {heading: "{} ({})".format(*row[name]) for heading, name in _SHARES.items()}
            | {heading: row[name][0] for heading, name in _RATIOS.items()}
            for row in self.rows
        )
        headline = (
            f"Cut-offs. Each row flags the {self.unit} with that total or more. Rates are "
            "percentages, with 95% intervals. PPV and NPV are the positive and negative "
            f"predictive values, and LR+ and LR− are the likelihood ratios. {self.basis}"
        )
        return [Summary(headline.rstrip(), table, self.notes)]

    @property
    def _dividing(self) -> pd.DataFrame:
        return self.table[self.table["flagged"].between(1, len(self.card.totals) - 1)]

    @cached_property
    def _every_benefit(self) -> NetBenefit | None:
        risk = self.card.risk
        return self.card.net_benefit() if len(risk) and risk.is_monotonic_increasing else None

    @cached_property
    def _acted_on(self) -> Array:
        """The cut-offs in the table of net benefit."""
        benefit = self._every_benefit
        return self._first_flagged([] if benefit is None else benefit.table["cutoff"])

    @cached_property
    def _wanted(self) -> Array:
        """Two tables could disclose what neither does alone. Net benefit has the first choice."""
        return np.concatenate([self._acted_on, _thinned(np.unique(self.card.totals), _MOST_TRIED)])

    @cached_property
    def _safe(self) -> Array:
        wanted = self._wanted
        return np.unique(wanted[self.disclosure.parts_safely(self.card.totals, wanted)])

    def _first_flagged(self, cutoffs: Any) -> Array:
        """For each cut-off, the lowest total from there that somebody has."""
        totals = np.append(np.unique(self.card.totals), np.inf)
        return totals[np.searchsorted(totals, cutoffs)]


def _thinned(values: Array, most: int) -> Array:
    places = np.linspace(0, len(values) - 1, min(len(values), most))
    return values[places.round().astype(int)]


def _percentage(share: float) -> str:
    """An end that is 0 or 1 but for the error of arithmetic counts as that."""
    return percent(round(share, 12) + 0.0).removesuffix("%")


def _interval(low: float, high: float) -> str:
    """The ends are rounded as the estimate is. After a dash, ">99" would look like an arrow."""
    ends = ["" if np.isnan(end) else _percentage(end) for end in (low, high)]
    return (" to " if any(end.startswith(("<", ">")) for end in ends) else "–").join(ends)


def _ratio(ratio: float) -> str:
    if not np.isfinite(ratio):
        return "∞" if ratio > 0 else "–"
    decimals = 2 if ratio < 1 else 1 if ratio < 10 else 0
    return f"{ratio:,.{decimals}f}"
