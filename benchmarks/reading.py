"""Reading a large CSV, and scoring it from the command line, as ratios to pandas' read_csv."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import plainscore as ps
from plainscore.cli import main

ROWS, ITEMS = 100_000, 200


def tables():
    """Simulated tables: ratings, the same with gaps and a few other columns, and words."""
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame(rng.integers(1, 6, (ROWS, ITEMS))).add_prefix("q")
    yield "ratings", ratings
    others = {
        "id": [f"R_{row:x}" for row in range(ROWS)],
        "age": rng.integers(18, 90, ROWS),
        "weight": rng.normal(75, 12, ROWS).round(3),
    }
    gaps = ratings.astype("Int64").mask(rng.random(ratings.shape) < 0.03)
    yield "gaps, identifiers and measurements", pd.concat([gaps, pd.DataFrame(others)], axis=1)
    words = np.array(["", "Never", "Rarely", "Sometimes", "Often", "Always"], object)
    yield "words", pd.DataFrame(words[ratings], columns=ratings.columns)


def seconds(work, *arguments):
    """The least processor time of three runs."""
    times = []
    for _ in range(3):
        began = time.process_time()
        work(*arguments)
        times.append(time.process_time() - began)
    return min(times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        file, model, out = (str(Path(folder, name)) for name in ("x.csv", "x.json", "out.csv"))
        for name, table in tables():
            table.to_csv(file, index=False)
            people = ps.code_answers(ps.read_table(file).head(500), items="q0:q9").items
            ps.PointScore("mle").fit(people, people["q0"] + people["q1"] > 5).save(model)
            peer, ours = seconds(pd.read_csv, file), seconds(ps.read_table, file)
            applying = seconds(main.main, ["apply", model, file, "--out", out], "", "", False)
            print(
                f"{name}: pandas {peer:.2f} s; read_table {ours / peer:.1f} times that; "
                f"apply {applying / ours:.1f} times read_table"
            )
