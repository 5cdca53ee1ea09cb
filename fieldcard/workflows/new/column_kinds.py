"""Guess what each column of an unknown file is, for a person to confirm."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from fieldcard.dataset.filters.rejected_records import find_rejected
from fieldcard.dataset.reading.amounts import find_cell_unit
from fieldcard.dataset.reading.header_words import CALENDAR, HERD, ID, SIZE, WEIGHT, split_words
from fieldcard.dataset.reading.levels import is_date, read_levels
from fieldcard.dataset.reading.numbers import is_missing, is_number, parse_number, read_numbers
from fieldcard.dataset.reading.table import Column, Table, cell_text
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.errors import InputError
from fieldcard.rule import Mask
from fieldcard.rule.units import known_unit
from fieldcard.workflows.new.form_exports import explain_bookkeeping, make_labels

ColumnKind = Literal["number", "score", "category", "other"]
LEAST_FILLED = 0.8
MOST_SCORES = 9  # a number with no more values than this is a score or a code
MOST_BOXES = 12
NAME_OR_ID = "is a name or an id"
_PHONE = re.compile(r"\b(phone|telephone|tel|mobile)\b")
_SAMPLE = 500  # different cells


@dataclass(frozen=True)
class SurveyedColumn:
    header: str
    unit: str
    kind: ColumnKind
    values: "pd.Series[float]"  # numbers, or the codes of a category's levels, by the table's row index
    numeric: bool
    note: str  # why a column of the "other" kind is of no use
    label: str  # the header without its unit, or the groups of a form

    @property
    def words(self) -> str:
        return split_words(self.label)

    @property
    def quantity(self) -> str | None:
        return unit.quantity if (unit := known_unit(self.unit)) else None

    @property
    def is_weight(self) -> bool:
        return bool(WEIGHT.search(self.words)) or self.quantity == "mass"

    @property
    def is_size(self) -> bool:
        return bool(SIZE.search(self.words)) or self.quantity == "length"

    def explains(self, target: "SurveyedColumn") -> float:
        """Return the share of the target's spread that this column explains. Ranks withstand typing slips."""
        frame = pd.DataFrame({"x": self.values, "y": target.values}).dropna().rank()
        if (frame.nunique() < 2).any():
            return 0
        if self.kind == "number":
            return float(frame["x"].corr(frame["y"]) ** 2)
        return float(frame.groupby("x")["y"].transform("mean").var() / frame["y"].var())


def survey_columns(table: Table, units: Mapping[str, str]) -> list[SurveyedColumn]:
    """Guess what each column is. The units are those that the user stated, by column."""
    headed = [column for column in table.columns if column.header]
    if not len(table) or 2 * sum(is_number(column.header) for column in headed) >= len(headed):
        cause = f"{table.name} needs a row of headers, such as Weight and Girth, with the animals under it."
        raise InputError.of("no headers", cause)
    stated = {table.require(name, "").header: unit for name, unit in units.items()}
    labels, rows = make_labels(table), table.filled & ~find_rejected(table)
    if table.filled.any() and not rows.any():
        cause = f"Every record in {table.name} was rejected in review."
        raise InputError.of("all rejected", cause, "Export some that were not.")
    return [
        _survey(table, column, rows, labels[column.header], stated.get(column.header, column.stated_unit))
        for column in headed
    ]


def _survey(table: Table, column: Column, rows: Mask, label: str, unit: str) -> SurveyedColumn:
    words = split_words(label)
    # Under another header, cells such as "2M" and "3M" are more likely codes than metres.
    if not unit and (found := find_cell_unit(column.cells)):
        unit = found if len(found) > 1 or WEIGHT.search(words) or SIZE.search(words) else ""
    unit = known.symbol if (known := known_unit(unit)) else unit
    has_months = any(other.header.casefold() == "month" for other in table.columns)
    numeric, values = _read_values(table, column, rows, unit)
    count, distinct = int(values.count()), values.nunique()
    steps = values.dropna().diff().dropna()
    texts = [cell_text(cell) for cell in column.cells[:_SAMPLE] if not is_missing(cell)]
    counts_up = numeric and values.min() <= 1 and len(steps) > 5 and (steps == 1).mean() > 0.95
    is_id = ID.search(words) or (counts_up and not re.search("day|week|age|time", words))
    is_phone = _PHONE.search(words) or (numeric and values.min() > 1e8 and not unit)
    is_name = HERD.search(words) or (not numeric and distinct > max(count / 2, MOST_SCORES))
    is_calendar = CALENDAR.search(words) or (has_months and words == "day")
    is_sparse = count < min(LEAST_FILLED * len(values), MIN_TEST_ROWS)
    reasons = {
        "has formulas with no saved value: open the workbook and save it": column.unsaved_row > 0,
        f"has a value in only {count:,} of {len(values):,} rows": is_sparse,
        "is the same in every row": distinct < 2,
        "is a date": is_calendar or sum(map(is_date, texts)) > 0.8 * len(texts),
        NAME_OR_ID: is_id or is_phone or is_name,
        f"has {distinct:,} levels, too many for tick boxes": not numeric and distinct > MOST_BOXES,
    }
    note = explain_bookkeeping(table, column.header) or next(filter(reasons.get, reasons), "")
    is_score = distinct <= MOST_SCORES and distinct < count / 2 and not known
    kind: ColumnKind = "other" if note else "category" if not numeric else "score" if is_score else "number"
    return SurveyedColumn(column.header, unit, kind, values, numeric, note, label)


def _read_values(table: Table, column: Column, rows: Mask, unit: str) -> "tuple[bool, pd.Series[float]]":
    """Return whether the column holds numbers, and those numbers or else a code for each level."""
    if any(not np.isnan(parse_number(cell, ".", unit)) for cell in column.cells[:_SAMPLE]):
        # A wrong guess at the decimal mark does no harm here: the build asks.
        numbers = read_numbers(table, column, unit)
        if numbers.ambiguous.any():
            numbers = read_numbers(replace(table, decimal=","), column, unit)
        if np.isfinite(numbers.values[rows]).sum() > 0.9 * (~numbers.missing[rows]).sum():
            return True, pd.Series(numbers.values[rows], np.flatnonzero(rows))
    few = len(column.cells) <= _SAMPLE  # beyond that, spellings are not worth merging
    codes = (read_levels(table, column).codes if few else np.where(column.filled, column.codes, -1))[rows]
    return False, pd.Series(codes, np.flatnonzero(rows), dtype=float).where(codes >= 0)
