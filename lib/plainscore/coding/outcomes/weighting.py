"""A weight for each row, which is the one mechanism for censoring and for surveys."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from plainscore.arrays import Array
from plainscore.coding.outcomes.follow_up import FollowUp
from plainscore.coding.outcomes.survey import Survey
from plainscore.maths.design_effect import design_effect
from plainscore.wording import counted


@dataclass(frozen=True, eq=False)
class Weighting:
    """A row's weight is its ``survey`` weight times its weight for incomplete ``follow_up``.

    At least one of the two is given. Only the ratios of the weights mean anything.
    """

    survey: Survey | None = None
    follow_up: FollowUp | None = None

    @cached_property
    def survey_weights(self) -> Array:
        """The weights for anything that is known of the censored too, such as their answers."""
        if self.survey is not None:
            return self.survey.weights
        assert self.follow_up is not None
        return np.ones(len(self.follow_up.time))

    @cached_property
    def weights(self) -> Array:
        """The weights for anything that needs the outcome."""
        return self.weigh(np.ones(len(self.survey_weights)))

    @property
    def changes_nothing(self) -> bool:
        """Whether there is no survey and nobody was censored, so that every weight is 1."""
        if self.survey is not None:
            return False
        return self.follow_up is None or not self.follow_up.is_censored.any()

    @property
    def method(self) -> str:
        """For a summary: how the estimates allow for the censored and the survey."""
        sentences = []
        if self.follow_up is not None:
            how = "nobody was censored before then"
            if censored := int(self.follow_up.is_censored.sum()):
                people = counted(censored, "person", "people")
                how = f"inverse probability weights allow for the {people} censored before then"
            sentences.append(f"The outcome is the event {self.follow_up.within}, and {how}.")
        if self.survey is not None:
            sentences.append("The estimates and their intervals allow for the survey design.")
        return " ".join(sentences)

    def weigh(self, counts: Array) -> Array:
        """The weights in a fold or a resample, which has each row so many times."""
        counts = counts * self.survey_weights
        return counts if self.follow_up is None else self.follow_up.weights(counts)

    def of_rows(self, rows: Array) -> tuple[Array, Array]:
        """Those rows of a fold or a resample that have a weight, and their weights, of mean 1."""
        counts = np.bincount(rows, minlength=len(self.survey_weights))
        weights = self.weigh(counts)[rows] / counts[rows]
        has_weight = weights > 0
        return rows[has_weight], (weights[has_weight] / weights[has_weight].mean()).round(12)

    def take(self, rows: Array) -> "Weighting":
        """The weighting of some rows, in which the chance of censoring is estimated again."""
        return Weighting(
            None if self.survey is None else self.survey.take(rows),
            None if self.follow_up is None else self.follow_up.take(rows),
        )

    def within(self, is_member: Array) -> "Weighting":
        """The weighting of a subgroup. The others stay, with a weight of 0.

        Dropping them could drop whole sampling units, and make the variance too small.
        """
        one_stratum = np.zeros(len(is_member), int)
        survey = self.survey or Survey(self.survey_weights, one_stratum, np.array([""], object))
        return replace(self, survey=replace(survey, weights=survey.weights * is_member))

    def variance(self, parts: Array, groups: Array | None, of_everyone: Array | float = 0) -> Array:
        """The variance of the sum of ``parts``, which has a row for each person.

        ``parts`` already include ``weights``. Any further terms ``of_everyone`` include only the
        ``survey_weights``. This is the usual variance for sampling units that were drawn with
        replacement within strata, as in R's survey package.
        """
        influence = parts.reshape(len(parts), -1)
        if self.follow_up is not None:
            extra = self.follow_up.influence_through_weights(influence, self.survey_weights)
            influence = influence + extra
        influence = (influence.reshape(parts.shape) + of_everyone).reshape(len(parts), -1)
        if self.survey is not None:
            variance = _between_units(influence, *self.survey.units(groups))
        else:
            rows = np.arange(len(parts))
            variance = _between_units(influence, rows, 0 * rows)
            if groups is not None:
                # As without weights, clinics or repeated visits never make an interval narrower.
                one_stratum = np.zeros(groups.max() + 1, int)
                variance = np.maximum(variance, _between_units(influence, groups, one_stratum))
        return variance.reshape(parts.shape[1:])

    def degrees_of_freedom(self, groups: Array | None) -> int:
        """The number of sampling units, less the number of strata."""
        if self.survey is None:
            return len(self.weights) - 1 if groups is None else int(groups.max())
        stratum_of_unit = self.survey.units(groups)[1]
        return len(stratum_of_unit) - len(np.unique(stratum_of_unit))


def effective_size(weights: Array) -> float:
    """Kish's effective sample size: how many equal weights would give a mean as precisely."""
    return float(weights.sum() ** 2 / (weights @ weights))


def worth_of_a_row(residuals: Array, weights: Array, units: Array | None) -> float:
    """How many independent people of equal weight one row is worth, in a regression.

    ``weights`` have a mean of 1, and ``residuals`` are the outcomes less their weighted mean. Where
    the weights have nothing to do with the outcome, this is Kish's effective size per row.
    """
    influence = weights * residuals
    worth = float(influence @ residuals / max(influence @ influence, 1e-300))
    return worth / effect_of_units(residuals, weights, units)


def effect_of_units(residuals: Array, weights: Array, units: Array | None) -> float:
    """The design effect of rows that share a unit, apart from that of unequal weights."""
    if units is None:
        return 1.0
    return float(design_effect(weights * residuals, np.unique(units, return_inverse=True)[1]))


def size_in_regression(is_case: Array, weights: Array) -> float:
    """The effective sample size of a logistic regression. Weights may have any unit."""
    residuals = is_case - np.average(is_case, weights=weights)
    return len(weights) * worth_of_a_row(residuals, weights / weights.mean(), None)


def _between_units(influence: Array, unit_of: Array, stratum_of_unit: Array) -> Array:
    totals = _sums_by(unit_of, influence)
    units = np.bincount(stratum_of_unit).clip(1)
    squares = _sums_by(stratum_of_unit, totals**2)
    squares -= _sums_by(stratum_of_unit, totals) ** 2 / units[:, None]
    return (units / (units - 1).clip(1) @ squares).clip(0)


def _sums_by(numbers: Array, table: Array) -> Array:
    return csr_array((np.ones(len(numbers)), (numbers, np.arange(len(numbers))))) @ table
