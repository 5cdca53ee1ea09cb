"""What a formula from the literature gives for the same animals. It need not have a card's shape."""

from collections.abc import Callable

import numpy as np

from fieldcard.dataset.model import Dataset
from fieldcard.errors import InputError, did_you_mean
from fieldcard.fit.syntax import Column, FormulaError, fold, parse
from fieldcard.rule import Adjustment, Floats, Group
from fieldcard.rule.units import convert
from fieldcard.spec.method import CompareSpec
from fieldcard.spec.schema import Spec

_OPERATIONS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "exp": np.exp,
    "ln": np.log,
    "log10": np.log10,
    "sqrt": np.sqrt,
}


def compared(spec: Spec, compare: CompareSpec, dataset: Dataset) -> Floats:
    """In the dataset's units. NaN where the formula gives no number."""
    keys = ("compare", spec.compare.index(compare)) if compare in spec.compare else ("compare",)
    values = {
        measure.column: convert(dataset.animals.measures[measure.column], measure.unit, part.unit)
        for measure, part in zip(dataset.measures, spec.measure, strict=True)
    }
    try:
        tree = parse(compare.formula, list(values))
    except FormulaError as error:
        raise InputError(f"{spec.where(*keys, 'formula')}: this formula cannot be used: {error}") from None

    def leaf(part: float | Column) -> Floats:
        return values[part.name] if isinstance(part, Column) else np.full(len(dataset), part)

    with np.errstate(all="ignore"):
        estimates = fold(tree, leaf, _OPERATIONS)
        for column, amounts in compare.add.items():
            if column not in dataset.animals.levels:
                raise InputError(
                    f'{spec.where(*keys, "add")}: "{column}" is not one of the adjustments.'
                    f" Add an [[adjust]] for it.{did_you_mean(column, dataset.animals.levels)}"
                )
            levels = dataset.animals.levels[column]
            found = Adjustment(column, tuple(Group((name,)) for name in amounts), 0).groups_of(levels.names)
            estimates = estimates + np.array([*amounts.values(), 0])[found][levels.codes]
        return convert(
            np.where(np.isfinite(estimates), estimates, np.nan), spec.target.unit, dataset.target.unit
        )
