"""A file's cells under their headers, before any of them is given a meaning."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcard.dataset.reading.header_units import split_unit as split_unit
from fieldcard.errors import InputError, did_you_mean
from fieldcard.rule import Ints
from fieldcard.rule.digits import plain
from fieldcard.rule.units import find_unit, same_unit

Cell = str | float  # a float only where a workbook or a caller held a true number
Mask = NDArray[np.bool_]
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad"))


def tidy(text: str) -> str:
    """Without stray spaces, line breaks or invisible marks."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def cell_text(cell: Cell) -> str:
    return tidy(cell) if isinstance(cell, str) else plain(cell)


def header_key(header: str) -> str:
    """Equal for every spelling of a header."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", tidy(header)).casefold())


def _same_name(first: str, second: str) -> bool:
    """Whether two headers differ only in the unit that they give, or that one of them leaves out."""
    (name, unit), (other_name, other) = split_unit(tidy(first)), split_unit(tidy(second))
    units_only = not (unit and other) or same_unit(unit, other) or bool(find_unit(unit) and find_unit(other))
    return units_only and header_key(name) == header_key(other_name)


@dataclass(frozen=True)
class Column:
    """A cell that recurs is held once, so it is parsed once however long the file is."""

    header: str
    cells: Sequence[Cell]
    codes: Ints  # index into cells
    unit: str = ""  # from a row of units under or over the header

    @property
    def stated_unit(self) -> str:
        return split_unit(self.header)[1] or self.unit

    @cached_property
    def filled(self) -> Mask:
        return self.where(map(bool, map(str.strip, map(str, self.cells))))

    def cell(self, index: int) -> Cell:
        return self.cells[int(self.codes[index])]

    def where(self, flags: Iterable[bool]) -> Mask:
        """For each row, the flag of its cell."""
        return np.fromiter(flags, bool, len(self.cells))[self.codes]


class UnitNote(NamedTuple):
    """A unit that a file states away from its headers."""

    unit: str
    source: str  # where it is stated, as a message words it
    headers: tuple[str, ...]  # of the columns that it names; empty if it may be about any


@dataclass(frozen=True)
class Table:
    """A file's columns, with what is needed to read their cells and to name their places."""

    name: str
    columns: tuple[Column, ...]
    rows: Ints  # as a spreadsheet numbers them
    overfull: Mask  # the row has cells past the last header, so its values may have slipped sideways
    decimal: str | None = None  # as the user stated it
    sheet: str | None = None
    points_may_group: bool = False  # it may be from a place that writes 1.234 for 1234
    unit_notes: tuple[UnitNote, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, header: str) -> Column | None:
        """By its exact header; else whatever its case and spaces; else with or without its unit."""
        for found in (
            [column for column in self.columns if column.header == tidy(header)],
            [column for column in self.columns if header_key(column.header) == header_key(header)],
            [column for column in self.columns if _same_name(column.header, header)],
        ):
            if len(found) > 1:
                names = ", ".join(f'"{column.header}"' for column in found)
                raise InputError(
                    f'{self.name} has more than one column for "{header}": {names}. Rename all but one.'
                )
            if found:
                return found[0]
        return None

    def lacks(self, header: str) -> str:
        """What to say of a column that is not here."""
        headers = [column.header for column in self.columns if column.header]
        longer = [h for h in headers if header_key(header) and header_key(header) in header_key(h)]
        listed = ", ".join(f'"{clip_text(h)}"' for h in headers[:30]) + (", ..." if headers[30:] else "")
        hint = did_you_mean(header, headers) or (f' Did you mean "{longer[0]}"?' if len(longer) == 1 else "")
        return f'there is no column "{header}" in {self.name}.{hint or f" Its columns are: {listed}."}'

    def place(self, column: Column, index: int) -> str:
        return f'{self.name}, row {self.rows[index]}, column "{column.header}"'


def clip_text(text: str) -> str:
    """Short and printable enough to quote in a message."""
    text = "".join(char if char.isprintable() else " " for char in text[:61])
    return text if len(text) <= 60 else f"{text[:57]}..."
