"""A Rule, from an equation and the rows that it is for."""

from collections.abc import Sequence

from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.solving import Fit
from fieldcard.rule import Adjustment, Equation, Loss, Measure, Rule


def build_rule(
    train: Dataset,
    loss: Loss,
    form: str,
    measures: Sequence[Measure],
    adjustments: Sequence[Adjustment],
    exact: Equation,
) -> Rule:
    """Not yet rounded: it prints its exact numbers."""
    return Rule(train.system, form, loss, train.target, tuple(measures), tuple(adjustments), exact, exact)


def build_fitted_rule(fit: Fit, train: Dataset, loss: Loss) -> Rule:
    shape = fit.shape
    adjustments = [grouping.adjustment for grouping in shape.groupings]
    by_column = {measure.column: measure for measure in train.measures}
    measures = [by_column[curve.column] for curve in shape.curves]
    return build_rule(train, loss, shape.form, measures, adjustments, fit.equation)
