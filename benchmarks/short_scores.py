"""ShortScore beside FasterRisk and imodels: held-out AUC and time, on the same five folds.

Usage: short_scores.py PYTHON [reference], where PYTHON has fasterrisk. Needs the peers extra.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
from imodels import FastRiskScoreClassifier
from rough_tables import unseen
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

import plainscore as ps

MOST_ROWS = 1500


def untuned():
    """Tables that played no part in the search's design, as complete rows of numbers."""
    for name, X, y in unseen():
        if name != "modeldata/credit_data":  # One of the reference tables comes from it.
            rows = X.dropna().sample(frac=1, random_state=0).index[:MOST_ROWS]
            X = pd.get_dummies(X.loc[rows], drop_first=True).astype(float)
            yield name, X, 1 * (y[rows] == y.value_counts().idxmin())


def reference():
    for path in sorted(Path(os.environ["PLAINSCORE_REFERENCE"], "short").glob("*.csv")):
        if path.stem != "peers":
            table = pd.read_csv(path)
            yield path.stem, table.drop(columns="y").astype(float), table["y"]


def in_quartiles(X):
    """Whole points a step need small whole answers."""
    wide = [name for name in X if X[name].abs().max() > 10 or (X[name] % 1).any()]
    return X.assign(**{name: X[name].rank(pct=True).mul(3.999).astype(int) for name in wide})


def timed(model, X, y, new):
    started = time.process_time()
    model.fit(X, y)
    return time.process_time() - started, model.predict_proba(new)[:, 1]


def fasterrisk(worker, items, X, y, new):
    print(json.dumps([X.tolist(), y.tolist(), new.tolist(), items]), file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


def contest(worker, name, raw, y):
    banded, y = in_quartiles(raw), y.to_numpy()
    for fit, held in StratifiedKFold(5, shuffle=True, random_state=0).split(raw, y):
        steps, exact = (
            (X.to_numpy(float)[fit], y[fit], X.to_numpy(float)[held]) for X in (banded, raw)
        )
        for items in (3, 5, 8):
            runs = {
                "ours, quartiles": timed(ps.ShortScore(items), *steps),
                "ours, own bands": timed(ps.ShortScore(items), *exact),
                "FasterRisk": fasterrisk(worker, items, *steps),
                "imodels, per step": timed(
                    FastRiskScoreClassifier(items, 5, binarize=False), *steps
                ),
                "imodels, thresholds": timed(FastRiskScoreClassifier(items, 5), *exact),
            }
            for model, (seconds, risks) in runs.items():
                yield name, items, model, roc_auc_score(y[held], risks), 1000 * seconds


if __name__ == "__main__":
    script, pipe = Path(__file__).with_name("fasterrisk_worker.py"), subprocess.PIPE
    with subprocess.Popen([sys.argv[1], script], stdin=pipe, stdout=pipe, text=True) as worker:
        tables = reference() if "reference" in sys.argv[2:] else untuned()
        rows = [row for table in tables for row in contest(worker, *table)]
    rows = pd.DataFrame(rows, columns=["table", "items", "model", "auc", "ms"])
    print(rows.pivot_table("auc", "table", "model").round(3).to_string())
    print(rows.pivot_table("auc", "model", "items").round(4).to_string())
    # The median passes over imodels' first fit, which compiles it.
    print(rows.pivot_table("ms", "model", "items", "median").round(1).to_string())
