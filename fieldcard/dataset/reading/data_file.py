"""A data file, however it was saved, read into a Table."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from fieldcard.dataset.reading.columns import gather_columns
from fieldcard.dataset.reading.delimited import find_delimiter, read_rows
from fieldcard.dataset.reading.encoding import Decoding, decode
from fieldcard.dataset.reading.header_rows import find_header_row, find_headers, find_units_above, is_unit_row
from fieldcard.dataset.reading.size_limits import MOST_BYTES, MOST_ROWS, TOP_ROWS, check_shape
from fieldcard.dataset.reading.table import Cell, Table, cell_text
from fieldcard.dataset.reading.unit_notes import find_units_in_lines
from fieldcard.dataset.reading.workbook import read_sheet
from fieldcard.errors import InputError

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    path: Path,
    wanted: Collection[str] = (),
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    printed: Collection[str] | None = None,
) -> Table:
    """The wanted columns, if known, tell the header from a title, and the data sheet from the notes.

    No word may be in doubt in the printed columns, which by default are all of the wanted ones.
    """
    table, decoding = read_with_decoding(path, wanted, sheet=sheet, encoding=encoding)
    decoding.check_words(table, wanted if printed is None else printed)
    return replace(table, decimal=decimal)


def read_with_decoding(
    path: Path, wanted: Collection[str], *, sheet: str | None, encoding: str | None
) -> tuple[Table, Decoding]:
    """Read a table for a caller that will check its words later, once it knows which columns it uses."""
    content = _content(path)
    if content.startswith(_WORKBOOK_STARTS):
        title, cells, notes = read_sheet(content, path.name, sheet, wanted)
        table = _table(path.name, iter(cells), wanted)
        notes += (*table.unit_notes, *find_units_in_lines([title], [c.header for c in table.columns]))
        return replace(table, sheet=title, unit_notes=notes), Decoding("utf-8")
    text, decoding = decode(content, path.name, encoding)
    delimiter = find_delimiter(text, path.name, wanted)
    if (lines := text.count("\n")) > TOP_ROWS:  # a rough count, so that the refusal is quick
        check_shape(path.name, lines, text.count(delimiter) // lines)
    table = _table(path.name, read_rows(text, path.name, delimiter), wanted)
    if '"' in text:
        _check_quotes(table, delimiter)
    return replace(table, points_may_group=delimiter != ","), decoding


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > MOST_BYTES
            content = b"" if too_large else file.read(MOST_BYTES + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a CSV file or a workbook.") from None
    if too_large or len(content) > MOST_BYTES:
        raise InputError(
            f"{path.name} is over the limit of {MOST_BYTES // 10**6} MB. Use a sample of its rows."
        )
    return content


def _table(name: str, rows: Iterator[Sequence[Cell]], wanted: Collection[str]) -> Table:
    top = list(islice(rows, TOP_ROWS))
    check_shape(name, len(top), max(map(len, top), default=0))
    if not any(cell_text(cell) for row in top for cell in row):
        raise InputError(f"{name} is empty. It needs a row of headers, and a row for each animal.")
    headers, start = find_headers(top, wanted)
    above = top[: find_header_row(top, wanted)]
    units = find_units_above(above)
    below = next((i for i in range(start, len(top)) if any(map(cell_text, top[i]))), None)
    if below and is_unit_row(top[below], top[below + 1 :]):
        units |= {i: text for i, cell in enumerate(top[below]) if (text := cell_text(cell).strip("()[] "))}
        start = below + 1
    columns, lengths = gather_columns(chain(top[start:], rows), name, len(headers))
    filled = [column.filled for column in columns]
    # Empty rows among the data stay, so that answers line up with them. Blank lines are not rows.
    last = np.flatnonzero(np.any(filled, axis=0)).max(initial=-1)
    kept = np.flatnonzero((lengths >= min(len(headers) - 1, 1))[: last + 1])
    if len(kept) > MOST_ROWS:
        check_shape(name, len(kept) + TOP_ROWS, 1)
    lone = np.flatnonzero(np.sum(filled, axis=0) == 1)[-TOP_ROWS:].tolist()  # footnotes
    lines = [*chain(*above), *(column.cell(row) for row in lone for column in columns)]
    return Table(
        name,
        tuple(
            replace(column, header=cell_text(header), codes=column.codes[kept], unit=units.get(index, ""))
            for index, (column, header, used) in enumerate(zip(columns, headers, filled, strict=False))
            if cell_text(header) or used.any()
        ),
        rows=kept + start + 1,
        overfull=np.any([np.zeros(len(lengths), bool), *filled[len(headers) :]], axis=0)[kept],
        unit_notes=tuple(find_units_in_lines(filter(None, map(cell_text, lines)), headers)),
    )


def _check_quotes(table: Table, delimiter: str) -> None:
    """A quote that is never closed would swallow the rows after it, and they would not be missed."""
    least = max(len(table.columns) - 1, 1)
    for column in table.columns:
        swallowed = column.where(
            "\n" in text and text.partition("\n")[2].count(delimiter) >= least and any(map(str.isdigit, text))
            for text in map(str, column.cells)
        )
        if swallowed.any():
            raise InputError(
                f'{table.place(column, int(swallowed.argmax()))}: a quote (") opens here, '
                "and takes in the rows "
                "below it. Close it or remove it."
            )
