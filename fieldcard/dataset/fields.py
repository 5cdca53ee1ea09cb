"""The columns that a spec names, found in a table and checked against what the spec says of them."""

from collections.abc import Iterator

import numpy as np

from fieldcard.dataset.categories import is_date
from fieldcard.dataset.limits import MOST_LEVELS
from fieldcard.dataset.numbers import Numbers, complaint
from fieldcard.dataset.sieve import LISTED_ROWS, row_list
from fieldcard.dataset.table import Column, Mask, Table, clipped
from fieldcard.errors import InputError
from fieldcard.rule import Levels
from fieldcard.rule.levels import level_key, level_number, level_span
from fieldcard.rule.units import known_unit
from fieldcard.spec import Spec
from fieldcard.spec.columns import AdjustSpec, ColumnSpec, TargetSpec
from fieldcard.spec.section import Keys

_DAY_NUMBERS = range(36526, 55000)  # how a spreadsheet holds the dates of 2000 to 2050


def named_columns(spec: Spec) -> Iterator[tuple[str, Keys, ColumnSpec | None]]:
    """Each mention of a column, and where in the spec it is."""
    assert spec.data
    yield spec.target.column, ("target", "column"), spec.target
    for table, parts in (("measure", spec.measure), ("adjust", spec.adjust)):
        for index, part in enumerate(parts):
            yield part.column, (table, index, "column"), part
    for name in spec.data.keep:
        yield name, ("data", "keep", name), None
    if spec.data.together:
        yield spec.data.together, ("data", "together"), None


def find_columns(spec: Spec, table: Table) -> dict[str, Column]:
    """By the spec's spelling."""
    found: dict[str, Column] = {}
    taken: dict[int, str] = {}
    mistakes = []
    for name, keys, part in named_columns(spec):
        column = table.find(name)
        if column is None:
            mistakes.append(f"{spec.where(*keys)}: {table.lacks(name)}")
            continue
        found[name] = column
        if part and taken.setdefault(id(column), name) != name:
            mistakes.append(
                f'{spec.where(*keys)}: "{name}" and "{taken[id(column)]}" are one column. Use it once.'
            )
        if isinstance(part, TargetSpec):
            stated, written = known_unit(part.data_unit or part.unit), known_unit(column.stated_unit)
            if stated and written and stated != written and stated.quantity == written.quantity:
                mistakes.append(
                    f'{spec.where(*keys)}: {table.name} gives "{name}" in {written.symbol}, '
                    f"not {stated.symbol}. "
                    f'To convert it, set data_unit = "{written.symbol}". If the header is wrong, correct it.'
                )
    if mistakes:
        raise InputError("\n".join(mistakes))
    return found


def slipped_rows(table: Table, kept: Mask) -> Iterator[str]:
    if len(rows := table.rows[table.overfull & kept]):
        yield (
            f"{table.name}, {row_list(rows, len(rows))}: more cells than there are headers, "
            "so values may be in "
            "the wrong columns. Put quotes around any cell that holds a comma, or give every column a header."
        )


def bad_numbers(table: Table, column: Column, numbers: Numbers, kept: Mask) -> Iterator[str]:
    bad = np.flatnonzero(numbers.unreadable & kept)
    if len(bad) > LISTED_ROWS:
        others = row_list(table.rows[bad[1 : LISTED_ROWS + 1]], len(bad) - 1)
        yield f"{complaint(table, column, int(bad[0]), numbers)} (Likewise in {others}.)"
    else:
        yield from (complaint(table, column, index, numbers) for index in bad.tolist())


def bad_levels(
    table: Table, column: Column, adjust: AdjustSpec, levels: Levels, numbers: Numbers, kept: Mask
) -> Iterator[str]:
    used = np.unique(levels.codes[kept]).tolist()
    if np.isfinite(numbers.values[kept]).all() and not adjust.groups:
        return
    listed = set(map(level_key, adjust.listed))
    unlisted = {code: levels.names[code] for code in used if level_key(levels.names[code]) not in listed}
    has_bands = any(map(_is_band, (*levels.names, *listed)))
    dates = [c for c, name in unlisted.items() if is_date(name) or (has_bands and _is_day_number(name))]
    words = [code for code, name in unlisted.items() if not level_span(name)]
    if dates:
        rows = np.flatnonzero(np.isin(levels.codes, dates) & kept)
        yield (
            f'{table.place(column, rows[0])}: "{levels.names[levels.codes[rows[0]]]}" is a date '
            f"({len(rows)} in all). "
            "A spreadsheet turns a band such as 2-5 into one. Format the column as text, and type them again."
        )
    elif numbers.ambiguous[kept].any():
        yield from bad_numbers(table, column, numbers, kept & numbers.ambiguous)
    elif words and np.isfinite(numbers.values[kept]).mean() > 0.9:
        yield from bad_numbers(table, column, numbers, kept & np.isin(levels.codes, words))
    elif len(used) <= 8 and (pairs := _abbreviated(list(unlisted.values()))):
        yield (
            f'{table.name}, column "{clipped(column.header)}": it has both {pairs[0]}, which may be one '
            "level. Write them alike, or list the levels in `groups` under its [[adjust]]."
        )
    elif len(used) > MOST_LEVELS and numbers.unreadable[kept].any():
        yield (
            f'{table.name}, column "{clipped(column.header)}": {len(used):,} different values, '
            "and an adjustment can "
            f"have at most {MOST_LEVELS}. If it is a name or a note, remove its [[adjust]] from the spec."
        )


def _abbreviated(names: list[str]) -> list[str]:
    """Such as "Y" beside "yes"."""
    words = [name for name in names if name.isalpha() and name.isascii()]
    pairs = [(a, b) for a in words for b in words if len(a) == 1 < len(b) and b.lower().startswith(a.lower())]
    return [f'"{short}" and "{long}"' for short, long in pairs]


def _is_band(level: str) -> bool:
    return level_span(level) is not None and level_number(level) is None


def _is_day_number(level: str) -> bool:
    return level.isdecimal() and len(level) == 5 and int(level) in _DAY_NUMBERS
