"""A file's cells under their headers, before any of them is given a meaning."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from fieldcard.errors import InputError, did_you_mean
from fieldcard.rule import Ints

Cell = str | float  # a float only where a workbook or a caller held a true number
Mask = NDArray[np.bool_]
_CHUNK = 500  # rows at a time: small enough to stay in the processor's cache
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad"))


def tidy(text: str) -> str:
    """Without stray spaces, line breaks or invisible marks."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def header_key(header: str) -> str:
    """Equal for every spelling of a header."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", tidy(header)).casefold())


def split_unit(header: str) -> tuple[str, str]:
    """The name and the unit of a header such as "Heart girth (cm)"."""
    match = re.fullmatch(r"(.+?) ?[(\[] ?([^()\[\]]+?) ?[)\]]", header)
    return (match[1], match[2]) if match else (header, "")


@dataclass(frozen=True)
class Column:
    """Each distinct cell is held once, so it is parsed once however long the file is."""

    header: str
    cells: Sequence[Cell]
    codes: Ints  # index into cells
    unit: str = ""  # from a row of units under the header

    def cell(self, index: int) -> Cell:
        return self.cells[self.codes[index]]

    def where(self, flags: Iterable[bool]) -> Mask:
        """For each row, the flag of its cell."""
        return np.fromiter(flags, bool, len(self.cells))[self.codes]


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    rows: Ints  # as a spreadsheet numbers them
    overfull: Mask  # the row has cells past the last header, so its values may have slipped sideways
    decimal: str | None = None  # as the user stated it
    commas_are_decimal: bool = False  # it may be from a place that writes 1.234 for 1234

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, header: str) -> Column | None:
        for spelling in (tidy, header_key):
            found = [column for column in self.columns if spelling(column.header) == spelling(header)]
            if len(found) > 1:
                raise InputError(
                    f'{self.name} has {len(found)} columns named "{header}". Rename all but one.'
                )
            if found:
                return found[0]
        return None

    def lacks(self, header: str) -> str:
        """What to say of a column that is not here."""
        headers = [column.header for column in self.columns if column.header]
        longer = [h for h in headers if header_key(header) and header_key(header) in header_key(h)]
        listed = ", ".join(f'"{clipped(h)}"' for h in headers[:30]) + (", ..." if headers[30:] else "")
        hint = did_you_mean(header, headers) or (f' Did you mean "{longer[0]}"?' if len(longer) == 1 else "")
        return f'there is no column "{header}" in {self.name}.{hint or f" Its columns are: {listed}."}'

    def place(self, column: Column, index: int) -> str:
        return f'{self.name}, row {self.rows[index]}, column "{column.header}"'


def clipped(text: str) -> str:
    """Short and printable enough to quote in a message."""
    text = "".join(char if char.isprintable() else " " for char in text[:61])
    return text if len(text) <= 60 else f"{text[:57]}..."


def columns_of(rows: Iterator[Sequence[Cell]]) -> list[Column]:
    """Rows of any lengths, turned into columns with no headers yet."""
    seen: list[defaultdict[Cell, int]] = []
    parts: list[list[Ints]] = []
    done = 0
    while chunk := list(islice(rows, _CHUNK)):
        across = list(zip_longest(*chunk, fillvalue=""))
        while len(seen) < len(across):
            seen.append(defaultdict(count(1).__next__, {"": 0}))
            parts.append([np.zeros(done, np.intp)])
        for codes, part, cells in zip_longest(seen, parts, across, fillvalue=None):
            assert codes is not None and part is not None
            part.append(np.fromiter(map(codes.__getitem__, cells or [""] * len(chunk)), np.intp, len(chunk)))
        done += len(chunk)
    return [Column("", list(codes), np.concatenate(part)) for codes, part in zip(seen, parts, strict=True)]
