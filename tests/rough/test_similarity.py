"""Similarity in place of equality."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plainscore as ps

ROWS = st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=2, max_size=12)


@given(ROWS)
def test_no_tolerance_is_pawlaks_table_and_more_tolerance_only_widens_the_boundary(rows):
    table = pd.DataFrame(rows, columns=["a", "b", "y"])
    X, y = table[["a", "b"]], table["y"] % 2
    equal, strict, loose = ps.DecisionTable(X, y), *(ps.SimilarityTable(X, y, t) for t in (0, 1))
    assert strict.dependency() == pytest.approx(equal.dependency())
    for label in equal.classes:
        assert strict.lower(label).equals(equal.lower(label))
        assert strict.upper(label).equals(equal.upper(label))
        assert set(loose.boundary(label)) >= set(equal.boundary(label))


def test_likeness_is_not_passed_on_and_a_gap_is_like_anything():
    X = pd.DataFrame({"t": [36.8, 37.1, 37.4, np.nan, 37.1], "sex": list("ffffm")}, list("ABCDE"))
    table = ps.SimilarityTable(X, ["well", "well", "ill", "well", "ill"], {"t": 0.3})
    assert ["".join(table.neighbours(row)) for row in X.index] == [
        "ABD",
        "ABCD",
        "BCD",
        "ABCD",
        "E",
    ]
    assert table.lower("well").tolist() == ["A"] and table.dependency() == 0.4
    for tolerance, message in [({"sex": 1}, "no numeric column"), (-1, "0 or more")]:
        with pytest.raises(ps.InputError, match=message):
            ps.SimilarityTable(X, [0, 0, 1, 0, 1], tolerance)
