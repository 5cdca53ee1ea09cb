"""A spec's data file, checked and turned into a Dataset. No row is left out without being counted."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from fieldcard.dataset.categories import levels_in, read_levels
from fieldcard.dataset.fields import bad_levels, bad_numbers, find_columns, named_columns, slipped_rows
from fieldcard.dataset.keeping import apply_keep
from fieldcard.dataset.locate import require_data
from fieldcard.dataset.model import Dataset
from fieldcard.dataset.numbers import read_numbers
from fieldcard.dataset.ranges import measure_of, readings
from fieldcard.dataset.read import read_table
from fieldcard.dataset.screening import screen
from fieldcard.dataset.sieve import Sieve
from fieldcard.dataset.split import FOLDS
from fieldcard.dataset.table import Column, Mask, Table
from fieldcard.errors import InputError
from fieldcard.rule import Animals, Floats, Ints, Levels, Target
from fieldcard.rule.digits import plain
from fieldcard.rule.units import convert
from fieldcard.spec import Spec

MOST_LOST_TO_OPTIONAL = 0.2  # of the rows that could be used without it


def load_dataset(spec: Spec, data_file: Path | None = None) -> Dataset:
    path, data = require_data(spec, data_file), spec.data
    if data is None:
        raise InputError(f'{spec.where()}: to use {path}, add a [data] table with file = "{path.name}".')
    wanted = [name for name, *_ in named_columns(spec)]
    table = read_table(path, wanted, sheet=data.sheet, encoding=data.encoding, decimal=data.decimal)
    return dataset_from(spec, table)


def dataset_from(spec: Spec, table: Table) -> Dataset:
    assert spec.data
    columns = find_columns(spec, table)
    units = {part.column: part.data_unit or part.unit for part in (spec.target, *spec.measure)}
    numbers = {name: read_numbers(table, column, units.get(name, "")) for name, column in columns.items()}
    levels = {part.column: read_levels(table, columns[part.column], part.listed) for part in spec.adjust}
    limited = [name for name, keep in spec.data.keep.items() if keep.min is not None or keep.max is not None]
    numeric = list(dict.fromkeys([*units, *limited]))

    sieve = Sieve(table.rows, np.any([column.filled for column in table.columns], axis=0))
    sieve.leave_out(_repeats_header(columns[spec.target.column]), "the header is repeated")
    _stop(list(slipped_rows(table, sieve.kept)))
    for name, keep in spec.data.keep.items():
        apply_keep(sieve, name, keep, table, columns[name], numbers[name])
    missing = {name: numbers[name].missing for name in numeric} | {n: v.codes < 0 for n, v in levels.items()}
    _leave_out_missing(spec, sieve, missing)
    problems = [
        line for name in numeric for line in bad_numbers(table, columns[name], numbers[name], sieve.kept)
    ]
    for part in spec.adjust:
        name = part.column
        problems += bad_levels(table, columns[name], part, levels[name], numbers[name], sieve.kept)
    _stop(problems)

    measured = {}
    for measure in spec.measure:
        measured[measure.column] = readings(
            measure, numbers[measure.column].values, sieve.kept, spec.own_system
        )
        if measure.range:
            (low, high), values = measure.range, measured[measure.column][0]
            sieve.leave_out(
                (values < low) | (values > high), f"{measure.column} is outside {plain(low)} to {plain(high)}"
            )
    _check_rows_remain(table, sieve)
    banded = [
        a.column for a in spec.adjust if not a.groups and not numbers[a.column].unreadable[sieve.kept].any()
    ]
    screen(spec, table, {name: numbers[name].values for name in (*units, *banded)}, sieve.kept)

    rows = np.flatnonzero(sieve.kept)
    actual = convert(numbers[spec.target.column].values[rows], units[spec.target.column], spec.target.unit)
    animals = Animals(
        {name: values[rows] for name, (values, _) in measured.items()},
        {name: levels_in(found, rows) for name, found in levels.items()},
    )
    _check_spread(spec, actual, animals)
    together = spec.data.together
    return Dataset(
        system=spec.own_system,
        target=Target(spec.target.column, spec.target.unit, bool(np.all(actual > 0))),
        measures=tuple(
            measure_of(m, animals.measures[m.column], measured[m.column][1]) for m in spec.measure
        ),
        animals=animals,
        actual=actual,
        rows=table.rows[rows],
        herds=_herds(spec, read_levels(table, columns[together]), rows)
        if together
        else _copies(actual, animals),
        left_out=tuple(sieve.left_out),
    )


def _stop(problems: list[str]) -> None:
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))


def _repeats_header(column: Column) -> Mask:
    return column.where(isinstance(cell, str) and cell.strip() == column.header for cell in column.cells)


def _leave_out_missing(spec: Spec, sieve: Sieve, missing: Mapping[str, Mask]) -> None:
    optional = {name: keys for name, keys, part in named_columns(spec) if getattr(part, "optional", False)}
    for name in missing:
        if name not in optional:
            sieve.leave_out(missing[name], f"{name} is missing")
    usable = sieve.kept.copy()
    for name in optional:
        sieve.leave_out(missing[name], f"{name} is missing")
    if (lost := (usable & ~sieve.kept).sum()) > MOST_LOST_TO_OPTIONAL * usable.sum():
        worst = max(optional, key=lambda name: (missing[name] & usable).sum())
        raise InputError(
            f'{spec.where(*optional[worst])}: "{worst}" is optional, but has no value in '
            f"{(missing[worst] & usable).sum():,} of {usable.sum():,} rows, and {lost:,} rows would be lost. "
            f"Remove that [[{optional[worst][0]}]]; or, to use only the rows that have it, "
            "remove its optional line."
        )


def _check_rows_remain(table: Table, sieve: Sieve) -> None:
    if not sieve.left_out and not sieve.kept.any():
        raise InputError(f"{table.name} has no rows under its header. It needs a row for each animal.")
    if not sieve.kept.any():
        reasons = "; ".join(f"in {out.count:,}, {out.reason}" for out in sieve.left_out)
        raise InputError(
            f"{table.name}: no rows are left ({reasons}). Check those columns, and the spec's keep."
        )


def _check_spread(spec: Spec, actual: Floats, animals: Animals) -> None:
    values = {spec.target.column: actual, **animals.measures}
    ranged = {measure.column for measure in spec.measure if measure.range}
    _stop(
        [
            f'{spec.where(*keys)}: "{name}" is {plain(values[name][0])} in every row that is used '
            f"({len(actual):,}), "
            "so nothing can be learnt from it. Choose another column, or add more varied animals."
            for name, keys, part in named_columns(spec)
            if part and name in values and name not in ranged
            if np.ptp(values[name]) <= 1e-9 * max(np.abs(values[name]).max(), 1e-3)
        ]
    )


def _copies(actual: Floats, animals: Animals) -> Ints | None:
    """If every row has an exact twin, the table was pasted twice, and a twin must not test the rule."""
    columns = [actual, *animals.measures.values(), *(levels.codes for levels in animals.levels.values())]
    if (np.unique(actual, return_counts=True)[1] < 2).any():
        return None
    _, copies, counts = np.unique(np.column_stack(columns), axis=0, return_inverse=True, return_counts=True)
    return copies if counts.min() > 1 and len(counts) >= 2 * FOLDS else None


def _herds(spec: Spec, levels: Levels, rows: Ints) -> Ints:
    """A row with no value is a herd of its own."""
    codes = levels.codes[rows]
    herds = np.unique(
        np.where(codes < 0, len(levels.names) + np.arange(len(rows)), codes), return_inverse=True
    )[1]
    if not herds.any():
        raise InputError(
            f"{spec.where('data', 'together')}: every row has the same value there, "
            "so none could be set aside "
            "to test the rule. Name another column, or remove the line."
        )
    return herds
