"""FasterRisk needs NumPy 1, so short_scores.py runs this in an environment of its own.

It reads a fit from each line of its input, and answers with the seconds and the held-out risks.
"""

import contextlib
import json
import sys
import time

import numpy as np
from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer

for line in sys.stdin:
    X, y, new, items = map(np.array, json.loads(line))
    varies, started = np.ptp(X, axis=0) > 0, time.process_time()
    with contextlib.redirect_stdout(sys.stderr):
        search = RiskScoreOptimizer(
            X[:, varies] * 1.0, 2.0 * y - 1, k=min(int(items), varies.sum())
        )
        search.optimize()
    seconds = time.process_time() - started
    best = RiskScoreClassifier(*(part[0] for part in search.get_models()))
    print(json.dumps([seconds, best.predict_prob(new[:, varies] * 1.0).tolist()]), flush=True)
