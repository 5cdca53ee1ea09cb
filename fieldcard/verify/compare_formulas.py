"""Work out a published formula for the same animals, to compare it with the rule."""

from collections.abc import Iterable

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.rare_levels import quantities
from fieldcard.errors import InputError, did_you_mean
from fieldcard.rule import Adjustment, Floats, Group
from fieldcard.rule.expression.parser import parse_formula, report_formula_errors
from fieldcard.rule.expression.tree import Expression, evaluate
from fieldcard.rule.levels import level_span, level_text
from fieldcard.rule.units import convert
from fieldcard.spec.method import CompareSpec
from fieldcard.spec.schema import Spec


def check_comparisons(spec: Spec, dataset: Dataset | None = None) -> None:
    """Refuse a [[compare]] that cannot be worked out.

    The levels of an adjustment with no `groups` are known only from the data, so pass them if there are any.
    """
    for compare in spec.compare:
        _parse_checked(spec, compare, dataset)


def evaluate_comparison(spec: Spec, compare: CompareSpec, dataset: Dataset) -> Floats:
    """Return the formula's estimates in the dataset's units, with NaN where it gives no number."""
    values = {
        measure.column: convert(dataset.animals.measures[measure.column], measure.unit, part.unit)
        for measure, part in zip(dataset.measures, spec.measure, strict=True)
    }
    estimates = evaluate(_parse_checked(spec, compare, dataset), values) + np.zeros(len(dataset))
    estimates[np.isinf(estimates)] = np.nan
    for column, amounts in compare.add.items():
        levels = dataset.animals.levels[column]
        found = _boxes(column, amounts).groups_of(levels.names)
        estimates = estimates + np.array([*amounts.values(), 0])[found][levels.codes]
    return convert(estimates, spec.target.unit, dataset.target.unit)


def _parse_checked(spec: Spec, compare: CompareSpec, dataset: Dataset | None) -> Expression:
    keys = ("compare", spec.compare.index(compare)) if compare in spec.compare else ("compare",)
    with report_formula_errors(spec.where(*keys, "formula")):
        tree = parse_formula(compare.formula, [part.column for part in spec.measure])
    parts, place = {part.column: part for part in spec.adjust}, spec.where(*keys, "add")
    for column, amounts in compare.add.items():
        if column not in parts:
            cure = f"Add an adjustment for it.{did_you_mean(column, parts)}"
            cause = f'"{column}" is not one of the adjustments.'
            raise InputError.of("unknown adjustment", cause, cure, place)
        known = [*map(level_text, parts[column].listed)]
        if dataset and quantities(parts[column], dataset.animals.levels[column]) is not None:
            known = [level for level in amounts if level_span(level)] or ["0"]  # any number or span will do
        elif dataset:
            known += dataset.animals.levels[column].names
        for level in amounts if known else ():
            covers = _boxes(column, [level]).groups_of(known).max() >= 0
            if not covers and _boxes(column, known).groups_of([level])[0] < 0:
                cure = f"Correct it, or remove it.{did_you_mean(level, known)}"
                raise InputError.of("compared level", f'"{level}" is not a level of "{column}".', cure, place)
    return tree


def _boxes(column: str, levels: Iterable[str]) -> Adjustment:
    return Adjustment(column, tuple(Group((level,)) for level in levels), 0)
