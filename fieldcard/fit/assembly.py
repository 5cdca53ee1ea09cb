"""A Rule, from an equation and the rows that it is for."""

from collections.abc import Sequence

from fieldcard.dataset.model import Dataset
from fieldcard.fit.solving import Fit
from fieldcard.rule import Adjustment, Equation, Loss, Rule


def rule_for(
    train: Dataset,
    loss: Loss,
    form: str,
    columns: Sequence[str],
    adjustments: Sequence[Adjustment],
    exact: Equation,
) -> Rule:
    """Not yet rounded: it prints its exact numbers."""
    by_column = {measure.column: measure for measure in train.measures}
    measures = tuple(by_column[column] for column in columns)
    return Rule(train.system, form, loss, train.target, measures, tuple(adjustments), exact, exact)


def rule_of(fit: Fit, train: Dataset, loss: Loss) -> Rule:
    shape = fit.shape
    adjustments = [grouping.adjustment for grouping in shape.groupings]
    return rule_for(
        train, loss, shape.form, [curve.column for curve in shape.curves], adjustments, fit.equation
    )
