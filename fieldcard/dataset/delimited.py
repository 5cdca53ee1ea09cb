"""The rows of a CSV or TSV file."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice

from charset_normalizer import CharsetMatch, from_bytes

from fieldcard.dataset.header import header_index, named
from fieldcard.dataset.limits import TOP_ROWS, check_shape
from fieldcard.dataset.numbers import is_number
from fieldcard.errors import InputError

# Not cp1250: offered both, the library takes Spanish and Portuguese for it. A spec can state it.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "cp1256"]
DELIMITERS = "\t;|,"  # on a tie the comma loses, since it may be a decimal mark
_SAMPLE = 200_000  # characters


def decode(content: bytes, name: str, encoding: str | None) -> str:
    check_shape(name, max(content.count(b"\n"), content.count(b"\r")), 1)
    try:
        text = content.decode(encoding) if encoding else _likeliest(content)
    except (LookupError, ValueError):
        raise InputError(
            f'{name} cannot be read as "{encoding}". Name another encoding, such as "cp1252".'
        ) from None
    if text is None or "\0" in str(text):
        raise InputError(
            f"{name} holds bytes that are not text. Save it as CSV in UTF-8, or as xlsx; "
            "or state its encoding."
        )
    return str(text).removeprefix("\ufeff").replace("\r\r\n", "\n").removesuffix("\x1a")


def _likeliest(content: bytes) -> CharsetMatch | None:
    """Left to itself, the library ranks a few Chinese words in sound UTF-8 below their Cyrillic garble."""
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=1)
    return min(matches, key=lambda match: match.encoding != "utf_8" or b"\0" in content, default=None)


def delimiter_of(text: str, name: str, wanted: Collection[str]) -> str:
    """The one that finds the wanted columns, and the most numbers under a header."""
    sample = text[:_SAMPLE]

    def score(delimiter: str) -> tuple[int, int, int]:
        try:
            rows = list(islice(rows_of(sample, name, delimiter), TOP_ROWS)) or [[]]
        except InputError:
            return -1, 0, 0
        header, *body = rows[header_index(rows, wanted) :]
        numbers = sum(is_number(cell) for row in body if not any(row[len(header) :]) for cell in row)
        return named(header, wanted), numbers, len(header)

    return max([mark for mark in DELIMITERS if mark in sample] + ["\t"], key=score)


def rows_of(text: str, name: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error:
        raise InputError(
            f"{name}, near line {reader.line_num}: a cell has over {csv.field_size_limit():,} characters. "
            'Look above it for a quote (") that is not closed.'
        ) from None
