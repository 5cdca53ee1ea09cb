"""Read the cells of a CSV or TSV file."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice

import numpy as np
import pandas as pd

from fieldcard.dataset.reading.header_rows import count_named, find_header_row
from fieldcard.dataset.reading.numbers import is_number
from fieldcard.dataset.reading.size_limits import TOP_ROWS, check_shape
from fieldcard.errors import InputError
from fieldcard.rule import Ints

DELIMITERS = "\t;|,"  # on a tie the comma loses, since it may be a decimal mark
_SAMPLE = 200_000  # characters


def find_delimiter(text: str, name: str, wanted: Collection[str]) -> str:
    """Return the delimiter that finds the wanted columns, and the most numbers under a header."""
    sample = text[:_SAMPLE].encode(errors="replace")

    def score(delimiter: str) -> tuple[int, int, int]:
        try:
            rows = list(islice(_read_rows(sample, name, delimiter), TOP_ROWS)) or [[]]
        except InputError:
            return -1, 0, 0
        header, *body = rows[find_header_row(rows, wanted) :]
        numbers = sum(is_number(cell) for row in body if not any(row[len(header) :]) for cell in row)
        return count_named(header, wanted), numbers, len(header)

    return max([mark for mark in DELIMITERS if mark.encode() in sample] + ["\t"], key=score)


def read_cells(text: str, name: str, delimiter: str) -> tuple[pd.DataFrame, Ints]:
    """Return every row as text, with the short ones padded, and the number of cells that each had."""
    content = text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")
    # pandas must be told the widest row, and it cannot tell a blank line from a row of empty cells.
    lengths = np.fromiter(map(len, _read_rows(content, name, delimiter)), np.intp)
    width = int(lengths.max(initial=1))
    check_shape(name, len(lengths), width)
    try:
        cells = pd.read_csv(
            io.BytesIO(content),
            sep=delimiter,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError:
        raise InputError(
            f'{name}, row {len(lengths)}: a quote (") opens here, and is never closed. Close it or remove it.'
        ) from None
    return cells, lengths


def _read_rows(content: bytes, name: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error:
        raise InputError(
            f"{name}, near line {reader.line_num}: a cell has over {csv.field_size_limit():,} characters. "
            'Look above it for a quote (") that is not closed.'
        ) from None
