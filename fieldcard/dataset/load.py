"""A spec's data file, checked and turned into a Dataset."""

from pathlib import Path

import numpy as np

from fieldcard.dataset.categories import levels_in, read_levels
from fieldcard.dataset.locate import require_data
from fieldcard.dataset.model import Dataset
from fieldcard.dataset.numbers import read_numbers
from fieldcard.dataset.ranges import measure_of
from fieldcard.dataset.read import read_table
from fieldcard.dataset.sieve import Sieve
from fieldcard.rule import Animals, Target
from fieldcard.rule.units import convert
from fieldcard.spec import Spec


def load_dataset(spec: Spec, data_file: Path | None = None) -> Dataset:
    table = read_table(require_data(spec, data_file))
    sieve = Sieve(table.rows)
    for name, keep in spec.data.keep.items():
        x = read_numbers(table, table.find(name)).values
        if keep.min is not None:
            sieve.leave_out(~(x >= keep.min), f"{name} is below {keep.min:g}")
        if keep.max is not None:
            sieve.leave_out(~(x <= keep.max), f"{name} is above {keep.max:g}")
    numbers = {
        p.column: convert(read_numbers(table, table.find(p.column)).values, p.data_unit or p.unit, p.unit)
        for p in (spec.target, *spec.measure)
    }
    levels = {
        a.column: read_levels(table, table.find(a.column), [v for g in a.groups or () for v in g])
        for a in spec.adjust
    }
    for name, x in numbers.items():
        sieve.leave_out(np.isnan(x), f"{name} is missing")
    for name, found in levels.items():
        sieve.leave_out(found.codes < 0, f"{name} is missing")
    rows = np.flatnonzero(sieve.kept)
    actual = numbers.pop(spec.target.column)[rows]
    animals = Animals(
        {k: v[rows] for k, v in numbers.items()}, {k: levels_in(v, rows) for k, v in levels.items()}
    )
    return Dataset(
        spec.own_system,
        Target(spec.target.column, spec.target.unit, bool(np.all(actual > 0))),
        tuple(measure_of(m, animals.measures[m.column], None) for m in spec.measure),
        animals,
        actual,
        table.rows[rows],
        None,
        tuple(sieve.left_out),
    )
