"""Columns, written as CSV that is safe to open in a spreadsheet."""

import re
from collections.abc import Iterator, Sequence
from math import isnan

import numpy as np

from fieldcard.dataset.reading.numbers import is_number
from fieldcard.dataset.reading.table import Cell, Column
from fieldcard.rule import Ints
from fieldcard.rule.digits import plain

_CHUNK = 50_000  # rows
_PLAIN = re.compile(r"[\w. ]*")
_FORMULA = re.compile(r"[\t\r]|\s*[=@＝＠]|\s*[-+－＋]\s*[^-\s]")
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')
# Where a spreadsheet splits on semicolons or tabs, what follows one starts a cell.
_INNER_FORMULA = re.compile(r"(?<=[;\t])(?=[=@])")


def write_csv_chunks(columns: Sequence[Column], order: Ints) -> Iterator[str]:
    yield ",".join(_field(column.header) for column in columns) + "\n"
    fields = [np.array(_fields(column.cells), dtype=object) for column in columns]
    for start in range(0, len(order), _CHUNK):
        rows = order[start : start + _CHUNK]
        across = [texts[column.codes[rows]].tolist() for column, texts in zip(columns, fields, strict=True)]
        yield "\n".join(map(",".join, zip(*across, strict=True))) + "\n"


def _fields(cells: Sequence[Cell]) -> Sequence[Cell]:
    """Most columns are plain throughout, which one search can tell."""
    kinds = set(map(type, cells))
    if kinds == {str} and _PLAIN.fullmatch("".join(map(str, cells))):
        return cells
    if kinds == {float}:
        texts = ("%.12g," * len(cells) % tuple(cells)).split(",")
        return [
            _field(cell) if "e" in text or text == "nan" else text
            for cell, text in zip(cells, texts, strict=False)
        ]
    return list(map(_field, cells))


def _field(cell: Cell) -> str:
    if not isinstance(cell, str):
        return "" if isnan(cell) else plain(cell)
    if _FORMULA.match(cell) and not is_number(cell):
        cell = f"'{cell}"
    if _NEEDS_QUOTES.search(cell):
        return '"' + _INNER_FORMULA.sub("'", cell).replace('"', '""') + '"'
    return cell
