"""Which totals share a row in the table of a card for classes in order."""

import math

import numpy as np

from plainscore.arrays import Array
from plainscore.coding.bands import Band, between
from plainscore.maths.proportional_odds import OrderedLine, or_higher
from plainscore.model.risks import RiskRow, RiskTable, totals_at_end

# Enough for each total from 0 to 20. The table cannot run on in two parts, and must fit one page.
_MOST_ROWS = 21


def class_rows(totals: Array, line: OrderedLine, person: Array | None, weights: Array) -> RiskTable:
    """A row for each whole total, but the few people at either end share one, as in any card.

    With very many totals, neighbours share a row too. A row counts as its people's mean total.
    """
    person = np.arange(len(totals)) if person is None else person
    distinct, heights = np.unique(totals), or_higher(line.chances(totals)).mean(axis=1)
    at_low_end = min(totals_at_end(totals, heights, person), max(len(distinct) - 1, 1))
    at_high_end = min(totals_at_end(-totals, heights, person), max(len(distinct) - at_low_end, 1))
    low, high = distinct[at_low_end - 1], distinct[-at_high_end]
    if low >= high:
        return RiskTable((RiskRow(str(Band(low, low, True, True))),)).with_people(totals, person)

    width = math.ceil((high - low) / (_MOST_ROWS - 1))
    rows = []
    for wide in between(np.arange(low + 1, high + 1, width).tolist()):
        band = Band(wide.low, wide.high - 1, True, True)
        inside, count_as = band.holds(totals), None
        if band.low < band.high:
            count_as = (band.low + band.high) / 2
            if inside.any():
                count_as = round(float(np.average(totals[inside], weights=weights[inside])), 6)
        rows.append(RiskRow(str(band), count_as=count_as))
    return RiskTable(tuple(rows), is_pooled=True).with_people(totals, person)
