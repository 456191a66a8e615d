"""How often the default rules follow a simulated table without noise to the last row.

Run: python benchmarks/rough_certain.py
"""

import numpy as np
import pandas as pd

import plainscore as ps

KINDS = ["yes or no", "ratings", "words", "measurements"]
TABLES, FEWEST_ROWS = 40, 5


def planted(kind: str, rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray] | None:
    """Eight columns, and up to three rules of two or three conditions. None if one is too rare."""
    rng = np.random.default_rng(seed)
    values = rng.random((rows, 8)).round(3).clip(max=0.999)
    if kind == "words":
        X = np.array(list("abcd"))[(4 * values).astype(int)]
        meets = rng.choice(list("abcd"), 8) == X
    else:
        X = {"yes or no": values // 0.5, "ratings": values // 0.2}.get(kind, values)
        cuts = {"yes or no": 1, "ratings": rng.integers(2, 4, 8)}.get(
            kind, rng.uniform(0.3, 0.7, 8)
        )
        meets = (cuts <= X) ^ (rng.random(8) < 0.5)
    lengths = rng.integers(2, 4, rng.integers(1, 4))
    rules = np.array([meets[:, rng.choice(8, k, False)].all(axis=1) for k in lengths])
    is_usable = rules.sum(axis=1).min() >= FEWEST_ROWS
    return (pd.DataFrame(X).add_prefix("q"), rules.any(axis=0)) if is_usable else None


if __name__ == "__main__":
    for kind in KINDS:
        cells = []
        for rows in (60, 200, 600):
            tables = [table for seed in range(TABLES) if (table := planted(kind, rows, seed))]
            right = sum(ps.RoughClassifier().fit(*table).score(*table) == 1 for table in tables)
            cells.append(f"{right} of {len(tables)}")
        print(f"| {kind} | {' | '.join(cells)} |")
