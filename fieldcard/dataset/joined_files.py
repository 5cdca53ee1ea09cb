"""Join the tables of several files or sheets into one, by the names of their columns."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from fieldcard.dataset.cases.cases import Cases
from fieldcard.dataset.reading.amounts import find_cell_unit
from fieldcard.dataset.reading.numbers import read_numbers
from fieldcard.dataset.reading.table import LEAST_ID, Cell, Column, Table, header_key
from fieldcard.errors import InputError
from fieldcard.rule import Mask
from fieldcard.rule.digits import magnitude
from fieldcard.rule.units import comparable, same_unit
from fieldcard.spec.columns import FILE_COLUMN

_LIKE_ANOTHER_UNIT = 1.7  # no breed is this much heavier than another; pounds for kg are 2.2 times
_LEAST_ROWS = 3


def name_files(tables: Sequence[Table]) -> list[str]:
    """Name each table as briefly as tells it from the others."""
    for names in (
        [PurePath(table.name).stem for table in tables],
        [table.sheet or "" for table in tables],
        [f"{table.name} {table.sheet or ''}".strip() for table in tables],
    ):
        if all(names) and len(set(map(header_key, names))) == len(names):
            return names
    cause = f'Two of the data files are both "{max(names, key=names.count)}".'
    raise InputError.of("file twice", cause, "List each once, and give each its own name.")


def add_file_column(table: Table, name: str) -> Table:
    if not table.filled.any():
        raise InputError.of("no rows", f'"{name}" has no rows under its header.', "Fill it in, or remove it.")
    if table.find(FILE_COLUMN):
        cause = f'{table.name} has a column "{FILE_COLUMN}", which is for the names of the files.'
        raise InputError.of("reserved column", cause, "Rename it.")
    names = Column(FILE_COLUMN, ["", name], table.filled.astype(np.intp))
    return replace(table, columns=(*table.columns, names))


def join_tables(parts: Sequence[Cases], wanted: Collection[str]) -> Table:
    """Join tables that have each been read alone, so that each keeps its own decimal mark and headers."""
    tables = [part.table for part in parts]
    _check_units(parts)
    found: dict[str, list[Column | None]] = {name: [t.require(name) for t in tables] for name in wanted}
    taken = {id(column) for columns in found.values() for column in columns}
    for index, table in enumerate(tables):
        # A column that no setting names may still show which rows are of one animal.
        for column in (column for column in table.columns if id(column) not in taken):
            found.setdefault(f" {header_key(column.header)}", [None] * len(tables))[index] = column
    units = [{id(each.cells): each.file_unit for each in part.columns} for part in parts]
    columns = {id(each[0] or each): _join_columns(tables, each, units) for each in found.values()}
    stride = 10 ** (magnitude(max(table.rows.max(initial=1) for table in tables)) + 1)
    starts = ", ".join(f"{stride * number} for {table.name}" for number, table in enumerate(tables, 1))
    return Table(
        f"the data files (whose row numbers start from {starts})",
        tuple(columns.values()),
        rows=np.concatenate([table.rows + stride * number for number, table in enumerate(tables, 1)]),
        overfull=np.concatenate([table.overfull for table in tables]),
        points_may_group=any(table.points_may_group for table in tables),
    )


def _check_units(parts: Sequence[Cases]) -> None:
    for part in parts[1:]:
        for first, other in zip(parts[0].columns, part.columns, strict=True):
            if not same_unit(first.file_unit, other.file_unit):
                one, two = (each.file_unit or "no stated unit" for each in (first, other))
                cause = (
                    f'"{first.name}" is in {one} in {parts[0].table.name}, but in {two} in {part.table.name}.'
                )
                cure = "Convert one of them, or state the unit that they share."
                raise InputError.of("mixed units", cause, cure, first.expected.place)


def check_same_scale(parts: Sequence[Cases], kept: Sequence[Mask]) -> None:
    """Stop if one file's animals are far heavier for their size than another's, and headers give no units."""
    if not comparable(parts[0].columns[0].unit, "kg"):
        return
    files = []
    for name, part, rows in zip(name_files([part.table for part in parts]), parts, kept, strict=True):
        columns = [part.columns[0], *part.having("measure")]
        values = np.column_stack([column.values[rows] for column in columns])
        if len(values := values[(values > 0).all(axis=1)]) >= _LEAST_ROWS:
            is_stated = all(column.cells.stated_unit or not column.unit for column in columns)
            files.append((name, np.log(values), is_stated))
    if len(files) < 2:
        return
    # The slopes come from within each file, so that a file of young animals is no lighter for its size.
    within = np.concatenate([logs - np.median(logs, axis=0) for _, logs, _ in files])
    slopes = np.linalg.lstsq(within[:, 1:], within[:, 0])[0]
    levels = [float(np.median(logs[:, 0] - logs[:, 1:] @ slopes)) for _, logs, _ in files]
    (light, _, one), (heavy, _, other) = (files[pick(levels)] for pick in (np.argmin, np.argmax))
    if (factor := np.exp(np.ptp(levels))) > _LIKE_ANOTHER_UNIT and not (one and other):
        cause = (
            f'For their size, the animals of "{heavy}" weigh {factor:.2g} times as much as those of '
            f'"{light}", as if the files were in different units.'
        )
        cure = 'Convert one of them. If the units are alike, give them in both headers, as in "Weight (kg)".'
        raise InputError.of("mixed units", cause, cure)


def _join_columns(
    tables: Sequence[Table], columns: Sequence[Column | None], units: Sequence[dict[int, str]]
) -> Column:
    """Put one column's cells end to end. Those that their own file reads as numbers become numbers."""
    cells: list[Cell] = []
    for table, column, unit in zip(tables, columns, units, strict=True):
        own = np.array(column.cells, object)[column.codes] if column else np.full(len(table), "", object)
        if column and column.header != FILE_COLUMN:
            values = read_numbers(table, column, unit.get(id(column), "")).values
            own = np.where(np.abs(values) < LEAST_ID, values, own)
        cells += own.tolist()
    codes, distinct = pd.factorize(np.array(cells, object), use_na_sentinel=False)
    first = next(column for column in columns if column)
    # The cells are bare numbers from here on, so the column must hold any unit that they stated.
    in_cells = find_cell_unit(first.cells) if units[0].get(id(first)) else ""
    return Column(first.header, distinct.tolist(), codes, first.unit or in_cells)
