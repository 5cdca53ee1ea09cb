"""A spec's `keep`: applying it, and writing a new one for the user to paste."""

from collections.abc import Iterable, Mapping

import numpy as np

from fieldcard.dataset.filters.row_filter import RowFilter
from fieldcard.dataset.reading.levels import read_levels
from fieldcard.dataset.reading.numbers import Numbers
from fieldcard.dataset.reading.table import Column, Mask, Table
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_key, level_text
from fieldcard.spec.columns import Keep
from fieldcard.spec.toml_writing import toml_value


def apply_keep(
    row_filter: RowFilter, name: str, keep: Keep, table: Table, column: Column, numbers: Numbers
) -> None:
    if keep.without:
        row_filter.leave_out(_among(table, column, keep.without), f"{name} is {_either(keep.without)}")
    if keep.levels:
        row_filter.leave_out(~_among(table, column, keep.levels), f"{name} is not {_either(keep.levels)}")
    if keep.min is not None:
        row_filter.leave_out(numbers.values < keep.min, f"{name} is below {plain(keep.min)}")
    if keep.max is not None:
        row_filter.leave_out(numbers.values > keep.max, f"{name} is above {plain(keep.max)}")


def write_keep(keeps: Mapping[str, Keep]) -> str:
    return toml_value({name: keep.model_dump(exclude_defaults=True) for name, keep in keeps.items()})


def _among(table: Table, column: Column, wanted: tuple[str | float, ...]) -> Mask:
    levels, keys = read_levels(table, column, wanted), set(map(level_key, wanted))
    return np.array([*(level_key(name) in keys for name in levels.names), False])[levels.codes]


def _either(levels: Iterable[str | float]) -> str:
    return " or ".join(map(level_text, levels))
