"""Choose the cases that a rule is fitted to or judged on. No row is left out without being counted."""

from collections.abc import Callable, Mapping

import numpy as np

from fieldcard.dataset.cases.cases import CaseColumn, Cases, require_column
from fieldcard.dataset.cases.expected_columns import ExpectedColumn
from fieldcard.dataset.cases.row_faults import find_missing_values, find_slipped_rows, find_unreadable_cells
from fieldcard.dataset.filters.keep import apply_keep
from fieldcard.dataset.filters.row_filter import RowFilter
from fieldcard.dataset.reading.numbers import read_numbers
from fieldcard.dataset.reading.size_limits import MOST_LEVELS
from fieldcard.dataset.reading.table import Column, Mask, Table, clip_text
from fieldcard.dataset.repeats.recurring_animals import find_recurring
from fieldcard.errors import InputError, Problem
from fieldcard.rule import Ints
from fieldcard.spec.columns import Keep

MOST_LOST_TO_OPTIONAL = 0.2  # of the rows that could be used without it


def find_readable_rows(
    cases: Cases, keeps: Mapping[str, Keep], place_of_keep: Callable[[str], str]
) -> RowFilter:
    """Leave out the rows that `keep` drops or that lack a value. Stop on any other that cannot be read."""
    table = cases.table
    row_filter = RowFilter(table.rows, table.filled)
    row_filter.leave_out(_repeats_header(cases.columns[0].cells), "the header is repeated")
    _stop([problem for fault in find_slipped_rows(table, row_filter.kept) for problem in fault.problems])
    columns = list(cases.columns)
    for name, keep in keeps.items():
        limited = _keep_column(cases, name, place_of_keep(name))
        apply_keep(row_filter, name, keep, table, limited.cells, limited.numbers)
        if keep.min is not None or keep.max is not None:
            columns.append(limited)
    _leave_out_missing(row_filter, columns)
    faults = [fault for column in columns for fault in find_unreadable_cells(table, column, row_filter.kept)]
    _stop([problem for fault in faults for problem in fault.problems])
    for column in cases.having("adjust"):
        _check_level_count(table, column, row_filter.kept)
    return row_filter


def check_rows_remain(table: Table, row_filter: RowFilter) -> None:
    if not row_filter.left_out and not row_filter.kept.any():
        raise InputError(f"{table.name} has no rows under its header. It needs a row for each animal.")
    if not row_filter.kept.any():
        reasons = "; ".join(f"in {out.count:,}, {out.reason}" for out in row_filter.left_out)
        cure = "Check those columns, and the spec's keep."
        raise InputError(Problem("no rows", table.name, f"no rows are left ({reasons}).", cure))


def find_individuals(cases: Cases, rows: Ints) -> tuple[Ints | None, tuple[str, ...]]:
    """Number these rows by their animal, and say what was found. Give None if no animal recurs."""
    values = {c.name: c.values[rows] for c in (*cases.having("target"), *cases.having("measure"))}
    found = find_recurring(cases.table, rows, values, {column.cells.header for column in cases.columns})
    if not found:
        return None, ()
    sign = f'as "{clip_text(found.column)}" shows' if found.column else "since rows are copies of one another"
    count = len(np.unique(found.individuals))
    return found.individuals, (f"The {len(rows):,} rows are of {count:,} animals, {sign}. Each counts once.",)


def _stop(problems: list[Problem]) -> None:
    if problems:
        raise InputError(*problems)


def _keep_column(cases: Cases, name: str, place: str) -> CaseColumn:
    """Read a column that `keep` names as numbers in the file's own unit."""
    cells = require_column(cases.table, name, place)
    read = next((column for column in cases.columns if column.cells is cells), None)
    numbers = read.numbers if read else read_numbers(cases.table, cells, cells.stated_unit)
    return CaseColumn(ExpectedColumn(name, "measure", name), cells, "", "", numbers, numbers.values, None)


def _repeats_header(column: Column) -> Mask:
    return column.where(isinstance(cell, str) and cell.strip() == column.header for cell in column.cells)


def _leave_out_missing(row_filter: RowFilter, columns: list[CaseColumn]) -> None:
    optional = [column for column in columns if column.expected.optional]
    for column in columns:
        if not any(column.cells is other.cells for other in optional):
            fault = find_missing_values(column)
            row_filter.leave_out(fault.rows, fault.status)
    usable = row_filter.kept.copy()
    for column in columns:
        fault = find_missing_values(column)
        row_filter.leave_out(fault.rows, fault.status)
    if (lost := (usable & ~row_filter.kept).sum()) > MOST_LOST_TO_OPTIONAL * usable.sum():
        gaps = [int((find_missing_values(column).rows & usable).sum()) for column in optional]
        worst = optional[int(np.argmax(gaps))].expected
        raise InputError(
            f'{worst.place}: "{worst.name}" is optional, but has no value in '
            f"{max(gaps):,} of {usable.sum():,} rows, and {lost:,} rows would be lost. "
            f"Remove that [[{worst.role}]]; or, to use only the rows that have it, remove its optional line."
        )


def _check_level_count(table: Table, column: CaseColumn, kept: Mask) -> None:
    if column.levels and column.numbers.unreadable[kept].any():
        count = len(np.unique(column.levels.codes[kept]))
        if count > MOST_LEVELS:
            raise InputError(
                Problem(
                    "too many levels",
                    f'{table.name}, column "{clip_text(column.cells.header)}"',
                    f"{count:,} different values, and an adjustment can have at most {MOST_LEVELS}.",
                    "If it is a name or a note, remove its [[adjust]] from the spec.",
                )
            )
