"""Write estimates as JSON, or as CSV that is safe to open in a spreadsheet. Both come in chunks of UTF-8."""

import csv
import io
import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import isnan

import numpy as np

from fieldcard.dataset.reading.numbers import is_number
from fieldcard.dataset.reading.table import Cell, Column
from fieldcard.rule import Ints
from fieldcard.rule.digits import plain
from fieldcard.rule.json_files import to_json

_CHUNK = 20_000  # rows
_PLAIN = re.compile(r"[\w. ]*")
# Where a spreadsheet splits on semicolons or tabs, what follows one starts a cell too.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t]))(?=[\t\r]|\s*[=@＝＠]|\s*[-+－＋]\s*[^-\s])")


def write_csv(columns: Sequence[Column], order: Ints | None) -> Iterator[bytes]:
    """Write the header and the rows, which keep their own order unless one is given."""
    yield _write_row([column.header for column in columns])
    if len(columns[0].codes) == 1:  # importing pandas would take longer than all the rest
        yield _write_row([column.cell(0) for column in columns])
        return
    import pandas as pd

    for chunk in _list_chunks([replace(c, cells=_to_safe_texts(c.cells)) for c in columns], order):
        frame = pd.DataFrame(dict(enumerate(chunk)), dtype=object)
        yield frame.to_csv(header=False, index=False, lineterminator="\n").encode()


def write_json(about: Mapping[str, object], columns: Sequence[Column], order: Ints | None) -> Iterator[bytes]:
    """Write one object, with the rows under "rows". The JSON writer of pandas would alter their digits."""
    yield to_json({**about, "rows": []}, indent=None).removesuffix(b"]}\n")
    headers = [column.header for column in columns]
    for index, chunk in enumerate(_list_chunks(columns, order)):
        rows = [dict(zip(headers, row, strict=True)) for row in zip(*chunk, strict=True)]
        yield (b"," if index else b"") + to_json(rows, indent=None)[1:].removesuffix(b"]\n")
    yield b"]}\n"


def _list_chunks(columns: Sequence[Column], order: Ints | None) -> Iterator[list[list[Cell]]]:
    """Yield the cells of each column, for a few rows at a time."""
    cells = [np.asarray(c.cells, float if isinstance(c.cells, array) else object) for c in columns]
    order = np.arange(len(columns[0].codes)) if order is None else order
    for start in range(0, len(order), _CHUNK):
        rows = order[start : start + _CHUNK]
        yield [own[column.codes[rows]].tolist() for column, own in zip(columns, cells, strict=True)]


def _write_row(cells: Sequence[Cell]) -> bytes:
    csv.writer(line := io.StringIO(), lineterminator="\n").writerow(map(_to_safe_text, cells))
    return line.getvalue().encode()


def _to_safe_texts(cells: Sequence[Cell]) -> Sequence[Cell]:
    """Do as `_to_safe_text` does, but quickly where the cells are all plain words or all numbers."""
    kinds = set(map(type, cells))
    if kinds == {str} and _PLAIN.fullmatch("".join(map(str, cells))):
        return cells
    if kinds == {float}:
        texts = ("%.12g," * len(cells) % tuple(cells)).replace("nan", "").split(",")
        return [
            _to_safe_text(cell) if "e" in text else text for cell, text in zip(cells, texts, strict=False)
        ]
    return list(map(_to_safe_text, cells))


def _to_safe_text(cell: Cell) -> str:
    """Write a number in plain digits, and put a ' before any text that would run as a formula."""
    if not isinstance(cell, str):
        return "" if isnan(cell) else plain(cell)
    if _FORMULA_START.search(cell) and not is_number(cell):
        cell = _FORMULA_START.sub("'", cell)
    return cell.replace("\r\n", "\n").replace("\r", "\n")  # a lone return would not be quoted
