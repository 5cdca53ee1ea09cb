"""The animals in a table, as an existing rule needs them. A bad row is noted, and never stops the rest."""

from dataclasses import dataclass

import numpy as np

from fieldcard.dataset.categories import read_levels
from fieldcard.dataset.numbers import Numbers, read_numbers
from fieldcard.dataset.table import Column, Mask, Table, header_key, split_unit
from fieldcard.errors import InputError
from fieldcard.rule import Animals, Floats, Rule
from fieldcard.rule.digits import plain
from fieldcard.rule.units import comparable, convert, known_unit


@dataclass(frozen=True)
class Observed:
    animals: Animals
    actual: Floats | None  # None if the table has no target column
    faults: dict[str, Mask]  # why these rows can have no estimate


def observe(table: Table, rule: Rule) -> Observed:
    found = {name: table.find(name) for name in inputs_of(rule)}
    columns = {name: column for name, column in found.items() if column}
    if lacking := [table.lacks(name) for name in found if name not in columns]:
        lines = [line[0].upper() + line[1:] for line in lacking]
        raise InputError("\n".join([*lines, f"This rule needs: {', '.join(found)}."]))
    faults, measures, levels = {}, {}, {}
    for measure in rule.measures:
        name = measure.column
        numbers, values = _in_unit(table, columns[name], name, measure.unit)
        valid = f"{plain(measure.low)} to {plain(measure.high)} {measure.unit}".strip()
        measures[name] = values
        faults[f"{name} is missing"] = numbers.missing
        faults[f"{name} is not a number"] = numbers.unreadable & ~numbers.ambiguous
        faults[f"{name} could be read two ways: give --decimal"] = numbers.ambiguous
        faults[f"{name} is outside the range {valid}"] = (values < measure.low) | (values > measure.high)
    for adjustment in rule.adjustments:
        name = adjustment.column
        _checked_unit(columns[name], name, adjustment.unit, converts=False)
        known = [level for group in adjustment.groups for level in group.levels]
        levels[name] = read_levels(table, columns[name], known)
        faults[f"{name} is missing"] = missing = levels[name].codes < 0
        faults[f"{name} has a level that is not on the card"] = (
            adjustment.group_of(levels[name]) < 0
        ) & ~missing
    faults["the row has more cells than there are headers"] = table.overfull
    target = table.find(rule.target.column)
    actual = _in_unit(table, target, rule.target.column, rule.target.unit)[1] if target else None
    return Observed(Animals(measures, levels), actual, faults)


def inputs_of(rule: Rule) -> list[str]:
    return [measure.column for measure in rule.measures] + [part.column for part in rule.adjustments]


def usable_unit(unit: str, name: str, wanted: str, *, converts: bool) -> str | None:
    """The unit to read a column in, given the one stated for it. None if it cannot give the card's."""
    spellings = {header_key(each).removesuffix("s") for each in (wanted, split_unit(name)[1])}
    if not unit or (not known_unit(unit) and header_key(unit).removesuffix("s") in spellings):
        return wanted
    return unit if comparable(unit, wanted) and (converts or known_unit(unit) == known_unit(wanted)) else None


def _checked_unit(column: Column, name: str, wanted: str, *, converts: bool = True) -> str:
    if (unit := usable_unit(column.stated_unit if wanted else "", name, wanted, converts=converts)) is None:
        raise InputError(
            f'"{column.header}" is in "{column.stated_unit}", and the card needs "{wanted}". '
            "Convert the column, or correct its header."
        )
    return unit


def _in_unit(table: Table, column: Column, name: str, unit: str) -> tuple[Numbers, Floats]:
    source = _checked_unit(column, name, unit)
    numbers = read_numbers(table, column, source)
    converted = convert(numbers.values, source, unit)
    return numbers, converted if converted is numbers.values else np.round(converted, 10)
