"""Hold a file's cells under their headers, before any of them is given a meaning."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from math import isnan
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcard.dataset.reading.header_units import StatedUnit, find_stated_units, may_be_word, split_unit
from fieldcard.dataset.reading.packed_cells import PackedCells
from fieldcard.errors import InputError, Problem, did_you_mean
from fieldcard.rule import Ints
from fieldcard.rule.digits import plain
from fieldcard.rule.units import find_unit, same_unit

Cell = str | float  # a float only where a workbook or a caller held a true number
Mask = NDArray[np.bool_]
LEAST_ID = 1e12  # a longer number, such as a microchip's, is held as text so that it keeps every digit
_KOBO_HEADERS = ("_id", "_index", "_notes", "_status", "_tags")  # its own, and never a card's Status
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad"))


def tidy(text: str) -> str:
    """Remove stray spaces, line breaks and invisible marks."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def to_cell(value: object) -> Cell:
    """Turn a value from a workbook or from Python into a cell."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00").replace("NaT", "")
    if isinstance(value, Real):
        number = float(str(value) if isinstance(value, np.float32) else value)  # 55.6, not 55.599998
        if abs(number) < LEAST_ID:
            return number
        return "" if isnan(number) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def cell_text(cell: Cell) -> str:
    return tidy(cell) if isinstance(cell, str) else plain(cell)


def drop_accents(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))


def header_key(header: str) -> str:
    """Return a key that is the same whatever a header's letter case and spaces."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", tidy(header)).casefold())


def _same_name(first: str, second: str) -> bool:
    """Tell whether two headers differ only in the unit that they give, or that one of them leaves out."""
    (name, unit), (other_name, other) = split_unit(tidy(first)), split_unit(tidy(second))
    units_only = not (unit and other) or same_unit(unit, other) or bool(find_unit(unit) and find_unit(other))
    return units_only and header_key(name) == header_key(other_name)


@dataclass(frozen=True)
class Column:
    """A column is held as pandas factorizes it: a cell that recurs is held once, and so is parsed once.

    It holds no pandas object, so that an estimate for one animal need not import pandas.
    """

    header: str
    cells: Sequence[Cell]
    codes: Ints  # index into cells
    unit: str = ""  # from a row of units under or over the header
    unsaved_row: int = 0  # the number of a row in which it has a formula with no saved value

    @property
    def stated_unit(self) -> str:
        named = split_unit(self.header)[1]
        is_guess = StatedUnit(named, True) not in find_stated_units(self.header) and may_be_word(named)
        return self.unit if not named or (is_guess and find_unit(self.unit)) else named

    @cached_property
    def filled(self) -> Mask:
        if isinstance(self.cells, PackedCells):
            return np.asarray(self.cells.texts != b"")[self.codes]
        return self.where(map(bool, map(str.strip, map(str, self.cells))))

    def cell(self, index: int) -> Cell:
        return self.cells[int(self.codes[index])]

    def where(self, flags: Iterable[bool]) -> Mask:
        """Turn a flag for each different cell into a flag for each row."""
        return np.fromiter(flags, bool, len(self.cells))[self.codes]


class UnitNote(NamedTuple):
    """This is a unit that a file states away from its headers."""

    unit: str
    source: str  # where it is stated, as a message words it
    headers: tuple[str, ...]  # of the columns that it names; empty if it may be about any


@dataclass(frozen=True)
class Table:
    """A table holds a file's columns, with what is needed to read their cells and to name their places."""

    name: str
    columns: tuple[Column, ...]
    rows: Ints  # as a spreadsheet numbers them, or as a DataFrame's index does
    overfull: Mask  # the row has cells past the last header, so its values may have slipped sideways
    decimal: str | None = None  # as the user stated it
    sheet: str | None = None
    points_may_group: bool = False  # it may be from a place that writes 1.234 for 1234
    unit_notes: tuple[UnitNote, ...] = ()
    encodings: tuple[str, ...] = ()  # the one that it was read in, and then any that are as likely

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def filled(self) -> Mask:
        """This is true of each row that has any cell."""
        return np.asarray(np.any([column.filled for column in self.columns], axis=0))

    def find(self, header: str) -> Column | None:
        """Find a column by its exact header, or else in any letter case, or else with any unit."""
        own = [column for column in self.columns if column.header not in _KOBO_HEADERS]
        found = (
            [column for column in self.columns if column.header == tidy(header)]
            or [column for column in own if header_key(column.header) == header_key(header)]
            or [column for column in own if _same_name(column.header, header)]
        )
        if len(found) > 1:
            cause = f'has more than one column for "{header}": {quote_all([c.header for c in found])}.'
            raise InputError(f"{self.name} {cause} Rename all but one.")
        return found[0] if found else None

    def require(self, header: str, place: str) -> Column:
        if (column := self.find(header)) and column.header:
            self.check_saved(column)
            return column
        cause = self.lacks(header)
        raise InputError(Problem("no column", cause if place else cause[0].upper() + cause[1:], "", place))

    def check_saved(self, column: Column) -> None:
        if column.unsaved_row:
            place = f'{self.name}, row {column.unsaved_row}, column "{column.header}"'
            cure = "Open the workbook in Excel or LibreOffice, let it recalculate, and save it."
            raise InputError(Problem("unsaved formula", "a formula has no saved value.", cure, place))

    def lacks(self, header: str) -> str:
        """Say that there is no such column, and which may have been meant."""
        headers = [column.header for column in self.columns if column.header]
        longer = [h for h in headers if header_key(header) and header_key(header) in header_key(h)]
        hint = did_you_mean(header, headers) or (f' Did you mean "{longer[0]}"?' if len(longer) == 1 else "")
        hint = hint or f" Its columns are: {quote_all(headers)}."
        return f'there is no column "{header}" in {self.name}.{hint}'

    def place(self, column: Column, index: int) -> str:
        return f'{self.name}, row {self.rows[index]}, column "{column.header}"'


def quote_all(texts: Sequence[str], most: int = 30) -> str:
    """Quote the first few of these texts, as a list for a message."""
    quoted = ", ".join(f'"{clip_text(text)}"' for text in texts[:most]) or "none"
    return f"{quoted}, …" if len(texts) > most else quoted


def clip_text(text: str) -> str:
    """Make a text short and printable enough to quote in a message."""
    text = "".join(char if char.isprintable() else " " for char in text[:61])
    return text if len(text) <= 60 else f"{text[:57]}..."
