"""Association rules, against trying every rule."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plainscore as ps

ROWS = st.lists(st.tuples(*[st.sampled_from(["x", "y", None])] * 3), min_size=1, max_size=14)


@given(ROWS)
def test_the_rules_are_all_those_that_meet_the_definition(rows):
    def verdicts(conditions, then):
        met = [row for row in rows if all(row[k] == value for k, value in conditions)]
        return [row[then[0]] == then[1] for row in met if row[then[0]] is not None]

    answers, expected = list(product(range(3), "xy")), {}
    for then, size in product(answers, (1, 2)):
        for conditions in combinations([a for a in answers if a[0] != then[0]], size):
            found = verdicts(conditions, then)
            parts = [part for k in range(size) for part in combinations(conditions, k)]
            is_strong = sum(found) >= 0.2 * len(rows) and np.mean(found) >= 0.6
            if is_strong and all(np.mean(found) > np.mean(verdicts(part, then)) for part in parts):
                expected[conditions, then] = [len(found), sum(found)]
    ours = ps.association_rules(pd.DataFrame(rows), min_share=0.2, min_confidence=0.6)
    counts = ours.table[["matched", "support"]].to_numpy().tolist()
    assert dict(zip(ours.rules, counts, strict=True)) == expected


def test_the_whole_set_is_measured_on_other_rows():
    rules = ps.association_rules(pd.DataFrame({"a": [0, 1], "b": [0, 1], "c": [0, 1]}))
    assert rules.table["lift"].tolist() == [2] * 12
    new = pd.DataFrame({"a": [1, 1, 5, 1], "b": [1, 1, 5, None], "c": [1, 0, 5, None]})
    # Six true claims in the first row; two true and four false in the second; none in the others.
    assert rules.quality(new).tolist() == pytest.approx([12, 1, 0.5, 6, 8 / 12, 0.5, 0.25])
    assert len(rules.plot().collections[0].get_offsets()) == 12
    with pytest.raises(ps.InputError, match="lacks 'c'"):
        rules.quality(new[["a", "b"]])


def test_no_rule_is_said_plainly_and_an_explosion_is_refused():
    none = ps.association_rules(pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}))
    assert "No rule" in repr(none) and none.quality({"a": 0, "b": 0})["covered"] == 0
    with pytest.raises(ps.InputError, match="Raise min_share"):
        ps.association_rules(np.ones((5, 120)))
    with pytest.raises(ps.InputError, match="min_share is 10"):
        ps.association_rules(np.ones((5, 2)), min_share=10)
