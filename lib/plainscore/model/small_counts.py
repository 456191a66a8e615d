"""Where totals can be cut, so that no subtraction gives a count of a few people."""

from collections.abc import Callable, Iterable

import numpy as np

from plainscore.arrays import Array

WITHHELD = "–"


def safe_cuts(values: Array, cuts: Iterable[float], is_few: Callable[[Array], bool]) -> Array:
    """Which cuts leave enough people, or nobody, above, below and between them.

    ``is_few`` judges some rows. Of two cuts that are too close, the one listed first is kept.
    """
    is_safe, kept = [], [-np.inf, np.inf]
    for cut in cuts:
        below = max(one for one in kept if one <= cut)
        above = min(one for one in kept if one >= cut)
        parts = (below <= values) & (values < cut), (cut <= values) & (values < above)
        is_safe.append(not any(map(is_few, parts)))
        if is_safe[-1]:
            kept.append(cut)
    return np.array(is_safe, bool)
