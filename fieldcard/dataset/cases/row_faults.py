"""Find the rows of some cases that cannot be read, and those for which a rule has no estimate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fieldcard.dataset.cases.cases import CaseColumn, Cases
from fieldcard.dataset.cases.misspelling import find_misspellings
from fieldcard.dataset.dataset import LISTED_ROWS
from fieldcard.dataset.filters.other_cards import OTHER_CARD, find_other_cards
from fieldcard.dataset.filters.rejected_records import REJECTED, find_rejected
from fieldcard.dataset.filters.row_filter import name_rows, write_row_list
from fieldcard.dataset.reading.levels import is_date
from fieldcard.dataset.reading.numbers import explain_bad_number
from fieldcard.dataset.reading.table import Table, clip_text, quote_all
from fieldcard.errors import Problem
from fieldcard.rule import Adjustment, Animals, Levels, Mask, Rule
from fieldcard.rule.digits import write_range
from fieldcard.rule.levels import level_key, level_number, level_span

DAY_NUMBERS = range(36526, 55000)  # how a spreadsheet holds the dates of 2000 to 2050
_MOSTLY_NUMBERS = 0.9


@dataclass(frozen=True)
class RowFault:
    """These rows are bad in one way. `predict` gives the status; other commands stop or count them."""

    status: str
    rows: Mask
    problems: tuple[Problem, ...] = ()  # what to say when stopping
    detail: str = ""  # what to say when counting, if there is more to it than the status


def find_faults(cases: Cases, rule: Rule) -> list[RowFault]:
    """List every reason that a row has no estimate, column by column. A cell has only its first fault."""
    table, everyone = cases.table, np.ones(len(cases.table), bool)
    outside = list(find_rows_outside_limits(rule, cases.animals))
    inputs = cases.having("measure") + cases.having("adjust")
    faults = [RowFault(REJECTED, find_rejected(table)), RowFault(OTHER_CARD, find_other_cards(table, rule))]
    for column, beyond in zip(inputs, outside, strict=False):
        unread = [find_missing_values(column), *find_unreadable_cells(table, column, everyone)]
        faults += [*unread, replace(beyond, rows=beyond.rows & ~np.any([f.rows for f in unread], axis=0))]
    return [*faults, *outside[len(inputs) :], find_slipped_rows(table, everyone)]


def find_missing_values(column: CaseColumn) -> RowFault:
    rows = column.levels.codes < 0 if column.levels else column.numbers.missing
    return RowFault(f"{column.name} is missing", rows)


def find_slipped_rows(table: Table, among: Mask) -> RowFault:
    rows = table.overfull & among
    cause = "more cells than there are headers, so values may be in the wrong columns."
    cure = "Put quotes around any cell that holds a comma, or give every column a header."
    problem = Problem("slipped row", cause, cure, name_rows(table, rows))
    return RowFault("the row has more cells than there are headers", rows, (problem,))


def find_unreadable_cells(table: Table, column: CaseColumn, among: Mask) -> Iterator[RowFault]:
    if column.levels:
        return _find_bad_levels(table, column, column.levels, among & (column.levels.codes >= 0))
    return _find_bad_numbers(table, column, among)


def find_rows_outside_limits(rule: Rule, animals: Animals) -> Iterator[RowFault]:
    """Find values that get no estimate: a fault for each measure, each adjustment, and then the pairs."""
    in_range = np.isfinite(rule.readings(animals)).all(axis=0)
    for measure in rule.measures:
        values = animals.measures[measure.column]
        valid = write_range(measure.low, measure.high, measure.unit)
        yield RowFault(
            f"{measure.column} is outside the range {valid}", (values < measure.low) | (values > measure.high)
        )
    for adjustment in rule.adjustments:
        yield find_rows_without_box(adjustment, animals.levels[adjustment.column])
    for limit in rule.pair_limits:
        yield RowFault(str(limit), limit.excludes(animals.measures) & in_range)


def find_rows_without_box(boxes: Adjustment, levels: Levels) -> RowFault:
    rows = (boxes.group_of(levels) < 0) & (levels.codes >= 0)
    detail = f"{boxes.column} has no box for {quote_levels(levels, rows)}"
    return RowFault(f"{boxes.column} has a level that is not on the card", rows, detail=detail)


def quote_levels(levels: Levels, rows: Mask) -> str:
    codes = sorted(set(levels.codes[rows].tolist()))  # np.unique would import numpy.ma, which is slow
    return quote_all([levels.names[code] for code in codes], 5)


def _find_bad_numbers(table: Table, column: CaseColumn, among: Mask) -> Iterator[RowFault]:
    numbers, unit = column.numbers, "" if column.levels else column.file_unit
    for status, rows in (
        ("is not a number", numbers.unreadable & ~numbers.ambiguous & among),
        ("could be read two ways: state the decimal mark", numbers.ambiguous & among),
    ):
        bad = np.flatnonzero(rows)
        problems = [explain_bad_number(table, column.cells, row, numbers, unit) for row in bad[:LISTED_ROWS]]
        if len(bad) > LISTED_ROWS:
            others = write_row_list(table.rows[bad[1:]])
            first = problems[0]
            cause = f"{first.cause} (Likewise in {others}.)"
            problems = [Problem(first.kind, cause, first.cure, first.place, **first.values)]
        if problems:
            yield RowFault(f"{column.name} {status}", rows, tuple(problems))


def _find_bad_levels(table: Table, column: CaseColumn, levels: Levels, among: Mask) -> Iterator[RowFault]:
    """Find dates, slips and text among numbers. A level that a box names is never in doubt."""
    numeric = np.isfinite(column.numbers.values)
    listed = set(map(level_key, column.expected.levels))
    if not among.any() or (numeric[among].all() and not listed):
        return
    counts = np.bincount(levels.codes[among], minlength=len(levels.names)).tolist()
    used = {name: count for name, count in zip(levels.names, counts, strict=True) if count}
    unlisted = {name for name in used if level_key(name) not in listed}

    def rows_of(names: set[str]) -> Mask:
        return np.isin(levels.codes, [i for i, name in enumerate(levels.names) if name in names]) & among

    has_bands = any(level_span(name) and level_number(name) is None for name in (*used, *listed))
    days = {name for name in unlisted if has_bands and name.isdecimal() and len(name) == 5}
    dates = rows_of({*filter(is_date, unlisted), *(day for day in days if int(day) in DAY_NUMBERS)})
    if dates.any():
        first = int(dates.argmax())
        cause = f'"{levels.names[levels.codes[first]]}" is a date ({dates.sum()} in all).'
        cure = "A spreadsheet turns a band such as 2-5 into one. Format the column as text, and retype them."
        problem = Problem("date", cause, cure, table.place(column.cells, first))
        yield RowFault(f"{column.name} is a date", dates, (problem,))
    doubtful = rows_of(unlisted) & column.numbers.ambiguous
    if numeric[among].mean() > _MOSTLY_NUMBERS:
        doubtful |= rows_of({name for name in unlisted if not level_span(name)})
    yield from _find_bad_numbers(table, column, doubtful & ~dates)
    slips = find_misspellings(used, unlisted)
    for odd, usual in slips.items():
        status = f'{column.name} has a level that is not on the card, and may be "{usual}"'
        place = name_rows(table, rows_of({odd}), column.cells.header)
        cause = f'it has both "{clip_text(odd)}" and "{clip_text(usual)}", which may be one level.'
        cure = "Write them alike, or leave those rows out. If they differ, a spec can list both in `groups`."
        problem = Problem("misspelt level", cause, cure, place)
        # Every slip for one level has the same status, so each fault holds the rows of them all.
        yield RowFault(status, rows_of({name for name in slips if slips[name] == usual}), (problem,))
