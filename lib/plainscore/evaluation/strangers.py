"""Whether a fitted model comes from other people than those in a table."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from plainscore.arrays import Array
from plainscore.evaluation.held_out import fit_anew


def is_of_strangers(model: Any, X: Any, y: Any, groups: Array | None) -> bool:
    """Whether it was fitted to these items, but to other people.

    A model of other items is only a recipe here, as is one that was fitted to some of these rows.
    """
    method = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    try:
        check_is_fitted(model)
        with warnings.catch_warnings(action="ignore"):
            given = np.asarray(getattr(model, method)(X))
    except (NotFittedError, TypeError, AttributeError):
        return False
    except ValueError:
        names = set(getattr(model, "feature_names_in_", ()))
        return bool(names) and names <= set(getattr(X, "columns", ()))
    if hasattr(model, "coding_") and model.coding_.has_met(X):
        return False

    def is_refit(together: Array | None) -> bool:
        # A model with no seed differs from fit to fit, but by less than one of other people.
        recipes = (with_blanks_filled(model, random_state=seed) for seed in (1, 2))
        one, other = (getattr(fit_anew(recipe, X, y, together), method)(X) for recipe in recipes)
        if given.shape != one.shape:
            return False
        return bool(np.abs(given - one).mean() <= 1e-9 + 1.5 * np.abs(one - other).mean())

    return not (is_refit(None) or (groups is not None and is_refit(groups)))


def with_blanks_filled(estimator: Any, **settings: Any) -> Any:
    """An unfitted copy, with these settings wherever it has None."""
    blanks = {
        name: settings[setting]
        for name, value in estimator.get_params().items()
        if (setting := name.rpartition("__")[2]) in settings and value is None
    }
    return clone(estimator).set_params(**blanks)
