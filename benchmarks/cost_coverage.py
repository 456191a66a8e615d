"""Does Nadeau and Bengio's interval cover each of a study's sixteen costs?"""

import pandas as pd
from interval_coverage import CELLS, population_of

import plainscore as ps

for cell in "GE":
    population, rows = population_of(cell), []
    for number in range(150):
        X, y = population.sample(CELLS[cell][0], [ord(cell), number])
        study = ps.cost_of_simplicity(X, y, resamples=1, random_state=number)
        true = population.auc_of_weights(study.points().T).reshape(4, 5)
        rows.append(study.to_frame().assign(true=(true[:, :1] - true).ravel()))
    table = pd.concat(rows).query("abs(true) > 1e-9")
    table["covered"] = table["true"].between(table["cost_low"], table["cost_high"])
    print(cell, table.pivot_table("covered", "method", "digits").round(3), sep="\n", flush=True)
