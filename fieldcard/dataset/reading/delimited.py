"""The rows of a CSV or TSV file."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice

from fieldcard.dataset.reading.header_rows import count_named, find_header_row
from fieldcard.dataset.reading.numbers import is_number
from fieldcard.dataset.reading.size_limits import TOP_ROWS
from fieldcard.errors import InputError

DELIMITERS = "\t;|,"  # on a tie the comma loses, since it may be a decimal mark
_SAMPLE = 200_000  # characters


def find_delimiter(text: str, name: str, wanted: Collection[str]) -> str:
    """The one that finds the wanted columns, and the most numbers under a header."""
    sample = text[:_SAMPLE]

    def score(delimiter: str) -> tuple[int, int, int]:
        try:
            rows = list(islice(read_rows(sample, name, delimiter), TOP_ROWS)) or [[]]
        except InputError:
            return -1, 0, 0
        header, *body = rows[find_header_row(rows, wanted) :]
        numbers = sum(is_number(cell) for row in body if not any(row[len(header) :]) for cell in row)
        return count_named(header, wanted), numbers, len(header)

    return max([mark for mark in DELIMITERS if mark in sample] + ["\t"], key=score)


def read_rows(text: str, name: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error:
        raise InputError(
            f"{name}, near line {reader.line_num}: a cell has over {csv.field_size_limit():,} characters. "
            'Look above it for a quote (") that is not closed.'
        ) from None
