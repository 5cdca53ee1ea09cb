"""Read the cells of a CSV or TSV file, whatever its encoding and its delimiter."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import filterfalse, islice

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from fieldcard.dataset.reading.header_rows import count_named, find_header_row
from fieldcard.dataset.reading.numbers import is_number
from fieldcard.dataset.reading.size_limits import TOP_ROWS, check_shape
from fieldcard.dataset.reading.table import Table, clip_text
from fieldcard.errors import InputError, Place
from fieldcard.rule import Ints

DELIMITERS = "\t;|,"  # on a tie the comma loses, since it may be a decimal mark
_SAMPLE = 200_000  # characters
# What spreadsheets save in.
_ENCODINGS = ["ascii", "utf_8", "utf_16", *(f"cp{page}" for page in range(1250, 1259))]
_NAME_ENCODING = "Save the file as CSV in UTF-8, or name its encoding."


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
        cause, row = 'a quote (") opens here, and is never closed.', len(lengths)
        place = Place(f"{name}, row {row}", row=row)
        raise InputError.of("open quote", cause, "Close it or remove it.", place) from None
    return cells, lengths


def _read_rows(content: bytes, name: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error:
        cause = f"a cell has over {csv.field_size_limit():,} characters."
        cure = 'Look above it for a quote (") that is not closed.'
        raise InputError.of("open quote", cause, cure, f"{name}, near line {reader.line_num}") from None


def check_words(table: Table, headers: Collection[str]) -> None:
    """Stop if the likely encodings read the header or a cell of one of these columns in different ways."""
    for column in filter(None, map(table.find, headers if table.encodings[1:] else ())):
        for word in filterfalse(str.isascii, map(str, (column.header, *column.cells))):
            content = word.encode(table.encodings[0], "replace")
            readings: dict[str, str] = {}
            for encoding in table.encodings:
                readings.setdefault(content.decode(encoding, "replace"), encoding)
            if len(readings) > 1:
                shown = "".join(f'\n  {name}: "{clip_text(text)}"' for text, name in readings.items())
                cause = f"the file does not name its encoding, and a word could be any of these:{shown}\n"
                values = {"options": {"encoding": table.encodings[0]}, "readings": readings}
                raise InputError.of("encoding", cause, _NAME_ENCODING, table.place(column), **values)


def decode(content: bytes, name: str, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    """Return the text, and the likely encodings, starting with the one that was used."""
    check_shape(name, max(content.count(b"\n"), content.count(b"\r")), 1)
    best, *rivals = [encoding] if encoding else _guess_encodings(content)
    try:
        text = content.decode(best)
    except (LookupError, ValueError):
        text = "\0"
    if "\0" in text:
        cause = f'{name} cannot be read as "{best}": it holds bytes that are not text.'
        raise InputError.of("encoding", cause, _NAME_ENCODING, options={"encoding": "cp1252"})
    return text.removeprefix("\ufeff").replace("\r\r\n", "\n").removesuffix("\x1a"), (best, *rivals)


def _guess_encodings(content: bytes) -> list[str]:
    """List the likeliest encodings. Text in a code page is hardly ever valid UTF-8, so UTF-8 has no rival."""
    is_utf_8 = b"\0" not in content and content.decode(errors="ignore").encode() == content
    guesses = [] if is_utf_8 else list(from_bytes(content, cp_isolation=_ENCODINGS, threshold=1))
    if not guesses:
        return ["utf-8"]
    most_chaos, least_coherence = guesses[0].chaos + 0.01, guesses[0].coherence - 0.2
    return [g.encoding for g in guesses if g.chaos <= most_chaos and g.coherence >= least_coherence]
