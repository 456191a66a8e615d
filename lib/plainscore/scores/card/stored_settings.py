"""A card's table of risks and its words, as settings among its boxes, and back."""

from typing import Any

import numpy as np

from plainscore.coding.bands import in_full
from plainscore.errors import InputError
from plainscore.model.about import About
from plainscore.model.risks import LineErrors, RiskRow, RiskTable

# The name of each setting in the table, and its field in About.
ABOUT = {
    "heading": "heading",
    "population": "population",
    "people": "people",
    "records": "rows",
    "share of cases": "share",
    "date": "date",
    "update": "update",
    "horizon": "horizon",
    "horizon in words": "within",
    "weighting": "weighting",
    "evidence": "evidence",
}
OF_TABLE = {"risk line": "risk_line", "risk row": "risk_rows", "risks of a row": "risks_of_a_row"}
_ONE, _SEVERAL = "one", "several"
_WITHHELD = "withheld"


def table_settings(table: RiskTable | None, intercept: Any, slope: Any) -> dict[str, Any]:
    """The line stands beside its errors, so that an edit of the intercept or slope is noticed."""
    if table is None or table.errors is None:
        return {"risk_line": None, "risk_rows": (), "risks_of_a_row": None}
    line = (intercept, slope, table.errors.centre, table.errors.height, table.errors.slope)
    return {
        "risk_line": " | ".join(map(in_full, line)),
        "risk_rows": list(map(row_in_words, table.rows)),
        "risks_of_a_row": _ONE if table.is_pooled else _SEVERAL,
    }


def take_table(fields: dict[str, Any]) -> RiskTable | None:
    """Remove the table's settings from a card's fields. With another line, there is no table."""
    line, texts, kind = (fields.pop(name, None) for name in OF_TABLE.values())
    if not (line and texts and "intercept" in fields and "slope" in fields):
        return None
    try:
        intercept, slope, centre, height, slope_error = map(float, line.split("|"))
        rows = tuple(read_row(*text.split("|")) for text in texts)
    except (ValueError, TypeError) as error:
        raise InputError(
            "The settings 'risk line' and 'risk row' were changed. Restore them, or delete them."
        ) from error
    if not np.allclose([intercept, slope], [fields["intercept"], fields["slope"]]):
        return None
    return RiskTable(rows, LineErrors(centre, height, slope_error), kind == _ONE)


def take_about(fields: dict[str, Any]) -> About:
    """Remove the settings that describe a card from its fields."""
    return About(**{name: fields.pop(name) for name in ABOUT.values() if name in fields})


def row_in_words(row: RiskRow) -> str:
    """One row of a table of risks, as a setting."""
    people = _WITHHELD if row.people is None else in_full(row.people)
    count_as = [] if row.count_as is None else [in_full(row.count_as)]
    return " | ".join([row.totals, people, *count_as])


def read_row(totals: str, people: str, count_as: str | None = None) -> RiskRow:
    """The row with these parts."""
    count = None if people.strip() == _WITHHELD else int(people)
    return RiskRow(totals.strip(), count, None if count_as is None else float(count_as))
