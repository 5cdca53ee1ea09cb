"""Hold a file's cells under their headers, before any of them is given a meaning."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from math import isnan
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np

from fieldcard.dataset.reading.header_units import StatedUnit, find_stated_units, may_be_word, split_unit
from fieldcard.dataset.reading.header_words import IN_FULL, SYNONYMS, WEIGHT, split_words
from fieldcard.errors import InputError, Place, did_you_mean
from fieldcard.rule import Ints, Mask
from fieldcard.rule.digits import plain
from fieldcard.rule.units import find_unit, same_unit

Cell = str | float  # a float only where a workbook or a caller held a true number
LEAST_ID = 1e12  # a longer number, such as a microchip's, is held as text so that it keeps every digit
_KOBO_HEADERS = ("_id", "_index", "_notes", "_status", "_tags")  # its own, and never a card's Status
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad"))


def tidy(text: str) -> str:
    """Remove stray spaces, line breaks and invisible marks."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def to_cell(value: object) -> Cell:
    if type(value) is str or (type(value) is float and abs(value) < LEAST_ID):  # nearly every cell
        return value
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


def header_key(header: str) -> str:
    """Return a key that is the same whatever a header's letter case and spaces."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", tidy(header)).casefold())


def match_headers(
    headers: Sequence[str],
    *names: str,
    translations: Mapping[str, Collection[str]] | None = None,
    reach: Literal["name", "synonym", "guess"] = "name",
) -> list[int]:
    """Return the index of each header that has one of a column's names or labels, or a translation of one.

    A synonym can mislead (BW may be birth weight), so it is for callers that go on to check the values.
    A guess also takes a header that only holds the name, so it may be offered to the user but never used.
    """
    known, own = set(names), set(map(split_words, names if reach != "name" else ()))
    for family in (each.split("|") for each in SYNONYMS if own):
        known.update(family if own & set(map(split_words, family)) else ())
    known |= {text for name in known for text in (translations or {}).get(name, ())}
    found: set[int] = set()
    for name in known:
        tests = _NAME_TESTS if reach == "name" else [_has_words if reach == "synonym" else _holds_name]
        matches = ([i for i, header in enumerate(headers) if test(header, name)] for test in tests)
        found.update(next(filter(None, matches), ()))
    return sorted(found)


def _has_name(header: str, name: str) -> bool:
    """Tell whether the two differ only in the unit that they give, or that one of them leaves out."""
    (first, unit), (second, other) = split_unit(tidy(header)), split_unit(tidy(name))
    units_only = not (unit and other) or same_unit(unit, other) or bool(find_unit(unit) and find_unit(other))
    return units_only and header_key(first) == header_key(second)


def _has_words(header: str, name: str) -> bool:
    first, second = ([IN_FULL.get(word, word) for word in split_words(x).split()] for x in (header, name))
    return first == second


def _holds_name(header: str, name: str) -> bool:
    short, long = sorted((header_key(split_words(text)) for text in (header, name)), key=len)
    are_weights = all(WEIGHT.search(split_words(text)) for text in (header, name))
    return are_weights or _has_words(header, name) or (len(short) > 2 and short in long)


# The strictest test comes first, and the first that finds a header decides.
_NAME_TESTS: list[Callable[[str, str], bool]] = [
    lambda header, name: header == tidy(name),
    lambda header, name: header not in _KOBO_HEADERS and header_key(header) == header_key(name),
    lambda header, name: header not in _KOBO_HEADERS and _has_name(header, name),
]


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
        return self.where(map(bool, map(str.strip, map(str, self.cells))))

    def cell(self, index: int) -> Cell:
        return self.cells[int(self.codes[index])]

    def where(self, flags: Iterable[bool]) -> Mask:
        """Turn a flag for each different cell into a flag for each row."""
        return np.fromiter(flags, bool, len(self.cells))[self.codes]


class UnitNote(NamedTuple):
    """This is a unit that a file states in a title, a footnote, a sheet's name or a number format."""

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
        return np.asarray(np.any([column.filled for column in self.columns], axis=0))

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    def find(self, *names: str, translations: Mapping[str, Collection[str]] | None = None) -> Column | None:
        """Find the column that has one of these names. Stop if several have."""
        found = [self.columns[i] for i in match_headers(self.headers, *names, translations=translations)]
        if len(found) > 1:
            listed = quote_all([column.header for column in found])
            cause = f'{self.name} has more than one column for "{names[0]}": {listed}.'
            raise InputError.of("two columns", cause, f'Give only the right one the header "{names[0]}".')
        return found[0] if found else None

    def require(self, header: str, place: str = "") -> Column:
        if (column := self.find(header)) and column.header:
            self.check_saved(column)
            return column
        cause = self.lacks(header)
        raise InputError.of("no column", cause if place else cause[0].upper() + cause[1:], at=place)

    def check_saved(self, column: Column) -> None:
        if column.unsaved_row:
            cure = "Open the workbook in Excel or LibreOffice, let it recalculate, and save it."
            place = self.place(column, row=column.unsaved_row)
            raise InputError.of("unsaved formula", "a formula has no saved value.", cure, place)

    def lacks(self, header: str) -> str:
        """Say that there is no such column, and which may have been meant."""
        headers = list(filter(None, self.headers))
        guesses = [headers[i] for i in match_headers(headers, header, reach="guess")]
        hint = f' Did you mean "{guesses[0]}"?' if len(guesses) == 1 else ""
        hint = did_you_mean(header, headers) or hint or f" Its columns are: {quote_all(headers)}."
        return f'there is no column "{header}" in {self.name}.{hint}'

    def place(self, column: Column, index: int | None = None, row: int | None = None) -> Place:
        """Name a column, or its cell at an index of the table or in a numbered row of the file."""
        row = row if index is None else int(self.rows[index])
        where = self.name if row is None else f"{self.name}, row {row}"
        return Place(f'{where}, column "{clip_text(column.header)}"', row=row, column=column.header)


def quote_all(texts: Sequence[str], most: int = 30) -> str:
    quoted = ", ".join(f'"{clip_text(text)}"' for text in texts[:most]) or "none"
    return f"{quoted}, …" if len(texts) > most else quoted


def clip_text(text: str) -> str:
    """Make a text short and printable enough to quote in a message."""
    text = "".join(char if char.isprintable() else " " for char in text[:61])
    return text if len(text) <= 60 else f"{text[:57]}..."
