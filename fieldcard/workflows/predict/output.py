"""Write estimates as JSON, or as CSV that is safe to open in a spreadsheet. Both come in chunks of UTF-8."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import isnan

import numpy as np

from fieldcard.dataset.reading.numbers import is_number
from fieldcard.dataset.reading.table import Cell, Column
from fieldcard.rule import Ints
from fieldcard.rule.digits import plain
from fieldcard.rule.json_files import to_json

_CHUNK = 50_000  # rows
# Where a spreadsheet splits on semicolons or tabs, what follows one starts a cell too.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t]))(?=[\t\r]|\s*[=@＝＠]|\s*[-+－＋]\s*[^-\s])")


def write_csv(columns: Sequence[Column], order: Ints | None) -> Iterator[bytes]:
    """Write the header and the rows, which keep their own order unless one is given."""
    header = [[_write_cell(column.header) for column in columns]]
    for rows in chain([header], _list_chunks(columns, order, _write_cell)):
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        yield text.getvalue().encode()


def write_json(about: Mapping[str, object], columns: Sequence[Column], order: Ints | None) -> Iterator[bytes]:
    """Write one object, with the rows under "rows"."""
    yield to_json({**about, "rows": []}, indent=None).removesuffix(b"]}\n")
    headers = [column.header for column in columns]
    for index, rows in enumerate(_list_chunks(columns, order, lambda cell: cell)):
        yield b"," * (index > 0) + to_json([dict(zip(headers, row, strict=True)) for row in rows], None)[1:-2]
    yield b"]}\n"


def _list_chunks(
    columns: Sequence[Column], order: Ints | None, write: Callable[[Cell], Cell]
) -> Iterator[Iterable[Sequence[Cell]]]:
    order = np.arange(len(columns[0].codes)) if order is None else order
    cells = [np.array(list(map(write, column.cells)), object) for column in columns]
    for rows in (order[start : start + _CHUNK] for start in range(0, len(order), _CHUNK)):
        yield zip(*(own[c.codes[rows]].tolist() for own, c in zip(cells, columns, strict=True)), strict=True)


def _write_cell(cell: Cell) -> str:
    """Write a number in plain digits, and put a ' before any text that would run as a formula."""
    if not isinstance(cell, str):
        text = f"{cell + 0.0:.12g}"  # as `plain` writes most numbers, in a third of the time
        return "" if isnan(cell) else plain(cell) if "e" in text else text
    if cell.replace(".", "").isalnum():  # nearly every cell
        return cell
    if _FORMULA_START.search(cell) and not is_number(cell):
        cell = _FORMULA_START.sub("'", cell)
    return cell.replace("\r\n", "\n").replace("\r", "\n")
