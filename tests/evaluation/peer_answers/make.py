"""Writes the simulated cohort.csv, and dcurves.csv from it. Needs dcurves; run in this folder."""

import numpy as np
import pandas as pd
from dcurves import dca
from scipy.special import expit

rng = np.random.default_rng(0)
log_odds = rng.normal(-1, 1.3, 400)
y = rng.random(400) < expit(0.3 + 0.7 * log_odds)
cohort = pd.DataFrame({"y": 1 * y, "risk": expit(log_odds).round(2).clip(0.01, 0.99)})
cohort.to_csv("cohort.csv", index=False)
curves = [
    dca(cohort, "y", ["risk"], [0.1, 0.25, 0.5], prevalence=share).assign(prevalence=share)
    for share in (None, 0.1)
]
columns = ["model", "prevalence", "threshold", "net_benefit"]
pd.concat(curves)[columns].to_csv("dcurves.csv", index=False)
