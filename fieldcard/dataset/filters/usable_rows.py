"""Choose the cases that a rule is fitted to or judged on. No row is left out without being counted."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from fieldcard.dataset.cases.cases import CaseColumn, Cases
from fieldcard.dataset.cases.expected_columns import ExpectedColumn
from fieldcard.dataset.cases.row_faults import find_missing_values, find_slipped_rows, find_unreadable_cells
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.impossible_rows import find_keep, refuse_impossible_rows
from fieldcard.dataset.filters.rejected_records import REJECTED, find_rejected
from fieldcard.dataset.filters.row_filter import RowFilter
from fieldcard.dataset.reading.levels import read_levels, select_levels
from fieldcard.dataset.reading.numbers import read_numbers
from fieldcard.dataset.reading.size_limits import MOST_LEVELS
from fieldcard.dataset.reading.table import Table, cell_text, clip_text
from fieldcard.dataset.repeats.recurring_animals import find_recurring
from fieldcard.errors import InputError, Problem
from fieldcard.rule import Animals, Mask, Target
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_key, level_text
from fieldcard.spec.columns import Keep

MOST_LOST_TO_OPTIONAL = 0.2  # of the rows that could be used without it


def find_readable_rows(
    cases: Cases, keeps: Mapping[str, Keep], place_of_keep: Callable[[str], str]
) -> RowFilter:
    """Leave out rejected rows, rows that `keep` drops and rows with gaps. Stop on an unreadable cell."""
    table, first = cases.table, cases.columns[0].cells
    row_filter = RowFilter(table.rows, table.filled)
    is_header = first.where(isinstance(cell, str) and cell.strip() == first.header for cell in first.cells)
    row_filter.leave_out(is_header, "the header is repeated")
    asked_for = [name for name, keep in keeps.items() if keep.levels]
    row_filter.leave_out(find_rejected(table, asked_for), REJECTED)
    if (slipped := find_slipped_rows(table, row_filter.kept)).rows.any():
        raise InputError(*slipped.problems)
    columns = list(cases.columns)
    for name, keep in keeps.items():
        column = _read_keep_column(cases, name, place_of_keep(name))
        _apply_keep(row_filter, table, column, keep)
        if keep.min is not None or keep.max is not None:
            columns.append(column)
    _leave_out_missing(row_filter, columns)
    if unread := [each for c in columns for each in _explain_unreadable(table, c, row_filter.kept, keeps)]:
        raise InputError(*unread)
    for column in cases.columns:
        count = len(np.unique(column.levels.codes[row_filter.kept])) if column.levels else 0
        if count > MOST_LEVELS and column.numbers.unreadable[row_filter.kept].any():
            cause = f"{count:,} different values, and an adjustment can have at most {MOST_LEVELS}."
            cure = "If it is a name or a note, do not use it as an adjustment."
            raise InputError.of("too many levels", cause, cure, table.place(column.cells))
    return row_filter


def _explain_unreadable(
    table: Table, column: CaseColumn, kept: Mask, keeps: Mapping[str, Keep]
) -> Iterator[Problem]:
    """Yield a column's problems. One of text among numbers holds the change that leaves its rows out."""
    cells, (name, keep) = column.cells, find_keep(keeps, table, column.cells.header)
    for fault in find_unreadable_cells(table, column, kept):
        for problem in fault.problems:
            if problem.kind == "not a number":
                rows = fault.rows if len(fault.problems) == 1 else table.rows == problem.place.row
                texts = [cell_text(cells.cells[code]) for code in np.unique(cells.codes[rows])]
                problem.values["changes"] = [(("data", "keep", name, "without"), [*keep.without, *texts])]
            yield problem


def build_dataset(
    cases: Cases,
    keeps: Mapping[str, Keep],
    row_filter: RowFilter,
    keep_place: str,
    system: str,
    *,
    signed: bool,
) -> Dataset:
    """Make a dataset, with no ranges yet, of the rows that are left. Stop on none, or on impossible rows.

    A `signed` target may be zero or less, whatever its unit.
    """
    table, target, rows = cases.table, cases.columns[0], np.flatnonzero(row_filter.kept)
    if not len(rows) and row_filter.left_out:
        cure = "Check those columns, and the limits on which rows to keep."
        raise InputError.of("no rows", f"no rows are left ({row_filter}).", cure, table.name)
    if not len(rows):
        raise InputError.of("no rows", f"{table.name} has no rows under its header.", "Add the animals.")
    refuse_impossible_rows(cases, keeps, row_filter.kept, keep_place, signed)
    actual, measures = target.values[rows], cases.animals.take(rows).measures
    levels = {name: select_levels(found, rows) for name, found in cases.animals.levels.items()}
    weighed, left_out = Target(target.name, target.unit, bool(np.all(actual > 0))), tuple(row_filter.left_out)
    animals = Animals(measures, levels)
    dataset = Dataset(system, weighed, (), animals, actual, table.rows[rows], left_out=left_out)
    used = {column.cells.header for column in cases.columns}
    if not (found := find_recurring(table, rows, {target.name: actual, **measures}, used)):
        return dataset
    if found.are_groups:
        groups = f"{found.individuals.max() + 1:,} groups that are alike"
        note = f'The {len(rows):,} animals are in {groups}, as "{clip_text(found.column or "")}" shows.'
        return replace(dataset, herds=found.individuals, notes=(Problem("alike groups", note),))
    dataset = replace(dataset, herds=found.individuals, individuals=found.individuals)
    sign = f'as "{clip_text(found.column)}" shows' if found.column else "since rows are copies of one another"
    note = f"The {len(rows):,} rows are of {dataset.count_animals():,} animals, {sign}. Each counts once."
    return replace(dataset, notes=(Problem("recurring animals", note),))


def _read_keep_column(cases: Cases, name: str, place: str) -> CaseColumn:
    """Read a column that `keep` names as numbers in the file's own unit."""
    cells = cases.table.require(name, place)
    read = next((column for column in cases.columns if column.cells is cells), None)
    numbers = read.numbers if read else read_numbers(cases.table, cells, cells.stated_unit)
    return CaseColumn(ExpectedColumn(name, "measure", name), cells, "", "", numbers, numbers.values, None)


def _apply_keep(row_filter: RowFilter, table: Table, column: CaseColumn, keep: Keep) -> None:
    for listed, is_wanted, verb in ((keep.without, False, "is"), (keep.levels, True, "is not")):
        if listed:
            levels, keys = read_levels(table, column.cells, listed), set(map(level_key, listed))
            named = [code for code, name in enumerate(levels.names) if level_key(name) in keys]
            reason = f"{column.name} {verb} {' or '.join(map(level_text, listed))}"
            row_filter.leave_out(np.isin(levels.codes, named, invert=is_wanted), reason)
    if keep.min is not None:
        row_filter.leave_out(column.values < keep.min, f"{column.name} is below {plain(keep.min)}")
    if keep.max is not None:
        row_filter.leave_out(column.values > keep.max, f"{column.name} is above {plain(keep.max)}")


def _leave_out_missing(row_filter: RowFilter, columns: list[CaseColumn]) -> None:
    """Leave out the rows that lack a value. Stop if the optional columns cost too many of them."""
    optional = [column for column in columns if column.expected.optional]
    required = [column for column in columns if all(column.cells is not other.cells for other in optional)]
    for fault in map(find_missing_values, required):
        row_filter.leave_out(fault.rows, fault.status)
    usable = row_filter.kept.copy()
    for fault in map(find_missing_values, columns):
        row_filter.leave_out(fault.rows, fault.status)
    if (lost := (usable & ~row_filter.kept).sum()) > MOST_LOST_TO_OPTIONAL * usable.sum():
        gaps = [int((find_missing_values(column).rows & usable).sum()) for column in optional]
        worst = optional[int(np.argmax(gaps))].expected
        cause = (
            f'"{worst.name}" is optional, but has no value in '
            f"{max(gaps):,} of {usable.sum():,} rows, and {lost:,} rows would be lost."
        )
        cure = f"Remove that [[{worst.role}]]. To use only the rows that have it, remove its optional line."
        raise InputError.of("sparse column", cause, cure, worst.place)
