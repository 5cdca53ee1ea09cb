"""Read a table as checked cases. Building, predicting, validating and recalibrating all start here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fieldcard.dataset.cases.expected_columns import ExpectedColumn, Role, settle_units
from fieldcard.dataset.reading.levels import read_levels
from fieldcard.dataset.reading.numbers import Numbers, read_numbers
from fieldcard.dataset.reading.table import Column, Table, cell_text
from fieldcard.errors import InputError, Problem
from fieldcard.rule import Animals, Floats, Levels
from fieldcard.rule.units import convert


@dataclass(frozen=True)
class CaseColumn:
    """This is an expected column, as it was found. It has an entry for every row of the table."""

    expected: ExpectedColumn
    cells: Column
    file_unit: str
    unit: str  # the card's; or the header's, if the card names none
    numbers: Numbers  # in the file's unit
    values: Floats  # in `unit`
    levels: Levels | None  # of an adjustment

    @property
    def name(self) -> str:
        return self.expected.name


@dataclass(frozen=True)
class Cases:
    """This is a table whose expected columns have been found and read. Every row is still in."""

    table: Table
    columns: tuple[CaseColumn, ...]

    def having(self, role: Role) -> list[CaseColumn]:
        return [column for column in self.columns if column.expected.role == role]

    @property
    def actual(self) -> Floats | None:
        return next((column.values for column in self.having("target")), None)

    @property
    def animals(self) -> Animals:
        return Animals(
            {column.name: column.values for column in self.having("measure")},
            {column.name: column.levels for column in self.columns if column.levels},
        )


def read_cases(table: Table, expected: Iterable[ExpectedColumn]) -> Cases:
    """Find and read each column. Stop on what is wrong with a whole column; bad rows are found later."""
    columns: list[CaseColumn] = []
    problems: list[Problem] = []
    for each in expected:
        try:
            columns.append(_read_column(table, each, columns))
        except InputError as error:
            problems += error.args
    if problems:
        raise InputError(*problems)
    return Cases(table, tuple(columns))


def _read_column(table: Table, expected: ExpectedColumn, earlier: list[CaseColumn]) -> CaseColumn:
    cells = table.require(expected.header, expected.place)
    if twin := next((other.name for other in earlier if other.cells is cells), None):
        cause = f'"{expected.name}" and "{twin}" are one column: "{cells.header}" cannot be both.'
        raise InputError.of("one column", cause, "Use it once.", expected.place)
    file_unit, unit = settle_units(expected, cells, table)
    read = cells
    if expected.renamed:
        read = replace(cells, cells=[expected.renamed.get(cell_text(cell), cell) for cell in cells.cells])
    numbers = read_numbers(table, read, file_unit)
    converted = convert(numbers.values, file_unit, unit)
    values = converted if converted is numbers.values else np.round(converted, 10)
    levels = read_levels(table, read, expected.levels, numbers) if expected.role == "adjust" else None
    return CaseColumn(expected, cells, file_unit, unit, numbers, values, levels)
