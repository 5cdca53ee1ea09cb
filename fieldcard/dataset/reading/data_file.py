"""Read a data file, however it was saved, or a DataFrame into a Table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fieldcard.card_files import MOST_DATA_BYTES, NamedFile
from fieldcard.dataset.reading.delimited import check_words, decode, find_delimiter, read_cells
from fieldcard.dataset.reading.header_rows import find_header_row, find_units, read_headers
from fieldcard.dataset.reading.size_limits import TOP_ROWS, check_shape
from fieldcard.dataset.reading.table import Column, Table, cell_text, to_cell
from fieldcard.dataset.reading.unit_notes import find_units_in_lines
from fieldcard.dataset.reading.workbook import read_sheet
from fieldcard.errors import InputError
from fieldcard.rule import Ints

DataSource = Path | NamedFile | pd.DataFrame
GivenData = DataSource | str | PathLike[str] | BinaryIO
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_data(data: GivenData) -> DataSource:
    """Turn text into a path, and read a stream, which can be read only once."""
    if isinstance(data, NamedFile | pd.DataFrame):
        return data
    if isinstance(data, str | PathLike):
        return Path(data)
    if not hasattr(data, "read"):
        cause = f"The data must be a path, a binary stream or a DataFrame, not a {type(data).__name__}."
        raise InputError.of("not data", cause)
    return NamedFile.of_stream(data)


def read_table(
    data: GivenData,
    wanted: Collection[str] = (),
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Table:
    """Read a table, and stop if the encoding leaves a word of a wanted column in doubt.

    The wanted columns tell the header from a title, and the sheet of data from one of notes.
    """
    if isinstance(source := open_data(data), pd.DataFrame):
        return replace(_read_frame(source, wanted), decimal=decimal)
    content, name = _read_bytes(source), source.name
    if content.startswith(_WORKBOOK_STARTS):
        title, cells, notes, unsaved = read_sheet(content, name, sheet, wanted)
        table = _build_table(name, pd.DataFrame(cells, dtype=object), wanted, unsaved=unsaved)
        notes += (*table.unit_notes, *find_units_in_lines([title], table.headers))
        return replace(table, decimal=decimal, sheet=title, unit_notes=notes)
    text, encodings = decode(content, name, encoding)
    delimiter = find_delimiter(text, name, wanted)
    (grid, lengths), has_quotes = read_cells(text, name, delimiter), '"' in text
    del content, text  # they can be large
    table = _build_table(name, grid, wanted, lengths=lengths)
    table = replace(table, decimal=decimal, points_may_group=delimiter != ",", encodings=encodings)
    if has_quotes:
        _check_quotes(table, delimiter)
    check_words(table, wanted)
    return table


def _read_frame(frame: pd.DataFrame, wanted: Collection[str]) -> Table:
    """Read the cells that a workbook of the frame would hold. An index that names animals is a column."""
    name, numbers = "the DataFrame (counting rows from 0)", np.arange(len(frame))
    if frame.index.dtype.kind in "iu" and frame.index.is_unique and not frame.index.hasnans:
        name, numbers = "the DataFrame", frame.index.to_numpy(np.intp)
    check_shape(name, *frame.shape)
    depth, columns = frame.columns.nlevels, []
    for index in map(frame.index.get_level_values, list_naming_levels(frame)):
        columns.append(_list_cells((*[None] * (depth - 1), index.name), index.to_series()))
    columns += [_list_cells(label if depth > 1 else (label,), values) for label, values in frame.items()]
    grid = pd.DataFrame(dict(enumerate(columns)), dtype=object)
    return _build_table(name, grid, wanted, numbers=np.concatenate([np.zeros(depth, np.intp), numbers]))


def list_naming_levels(frame: pd.DataFrame) -> list[int]:
    """List the levels of the index that count as columns: those that do more than number the rows."""
    levels = enumerate(map(frame.index.get_level_values, range(frame.index.nlevels)))
    return [i for i, x in levels if (x.dtype.kind not in "iu" if x.name is None else x.name not in frame)]


def _list_cells(headers: object, values: pd.Series) -> NDArray[np.object_]:
    assert isinstance(headers, tuple)
    if values.dtype == object:  # it may hold lists, which cannot be counted as they are
        values = values.map(to_cell, na_action="ignore")
    codes, distinct = pd.factorize(values)
    cells = np.array([*map(to_cell, distinct.array), ""], object)  # a missing value has the code -1
    return np.concatenate([np.array(list(map(to_cell, headers)), object), cells[codes]])


def _read_bytes(source: Path | NamedFile) -> bytes:
    try:
        if isinstance(source, Path) and source.stat().st_size <= MOST_DATA_BYTES:
            with source.open("rb") as file:  # a pipe has no size, so what is read is measured too
                source = NamedFile.of_stream(file)
    except OSError as error:
        cure = "Give the path of a CSV file or a workbook."
        raise InputError.of("no data file", f"{error.strerror}.", cure, source) from None
    if isinstance(source, Path) or len(source.content) > MOST_DATA_BYTES:
        cause = f"{source.name} is over the limit of {MOST_DATA_BYTES // 10**6} MB."
        raise InputError.of("large data", cause, "Use a sample of its rows.")
    return source.content


def _build_table(
    name: str,
    grid: pd.DataFrame,
    wanted: Collection[str],
    *,
    lengths: Ints | None = None,
    numbers: Ints | None = None,
    unsaved: Mapping[int, int] | None = None,
) -> Table:
    """Find the header among the cells. The rows of a CSV file have lengths; a DataFrame's have numbers."""
    lengths = np.full(len(grid), grid.shape[1]) if lengths is None else lengths
    top = [row[:length] for row, length in zip(grid[:TOP_ROWS].to_numpy().tolist(), lengths, strict=False)]
    if not any(cell_text(cell) for row in top for cell in row):
        raise InputError.of("no rows", f"{name} is empty.", "It needs headers, and a row for each animal.")
    first = find_header_row(top, wanted)
    headers, end = read_headers(top, first, wanted)
    units, start = find_units(top, first, end)
    columns = []
    for index, (_, cells) in enumerate(grid[start:].items()):
        codes, distinct = pd.factorize(cells.to_numpy())
        header = cell_text(headers[index]) if index < len(headers) else ""
        unsaved_row = unsaved[index] if unsaved and unsaved.get(index, 0) > start else 0
        columns.append(Column(header, distinct.tolist(), codes, units.get(index, ""), unsaved_row))
    filled = np.array([column.filled for column in columns])
    # Empty rows among the data stay, so that answers line up with them. Blank lines are not rows.
    count = np.flatnonzero(filled.any(axis=0)).max(initial=-1) + 1 if numbers is None else len(grid)
    kept = np.flatnonzero(lengths[start:][:count] >= min(len(headers) - 1, 1))
    check_shape(name, len(kept) + TOP_ROWS, 1)
    lone = np.flatnonzero(filled.sum(axis=0) == 1)[-TOP_ROWS:].tolist()  # footnotes
    lines = [*chain(*top[:first]), *(column.cell(row) for row in lone for column in columns)]
    used = [column for column in columns[: len(headers)] if column.header or column.filled.any()]
    return Table(
        name,
        tuple(replace(column, codes=column.codes[kept]) for column in used),
        rows=kept + start + 1 if numbers is None else numbers[kept + start],
        overfull=filled[len(headers) :, kept].sum(axis=0) > 0,
        unit_notes=tuple(find_units_in_lines(filter(None, map(cell_text, lines)), headers)),
    )


def _check_quotes(table: Table, delimiter: str) -> None:
    """Stop on a quote that swallows the rows after it, since they would not be missed."""
    least = max(len(table.columns) - 1, 1)
    for column in table.columns:
        swallowed = column.where(
            "\n" in text and text.partition("\n")[2].count(delimiter) >= least and any(map(str.isdigit, text))
            for text in map(str, column.cells)
        )
        if swallowed.any():
            cause, first = 'a quote (") opens here, and takes in the rows below it.', int(swallowed.argmax())
            raise InputError.of("open quote", cause, "Close it or remove it.", table.place(column, first))
