"""Columns, written as CSV that is safe to open in a spreadsheet."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from fieldcard.dataset.numbers import is_number
from fieldcard.dataset.table import Cell, Column
from fieldcard.rule import Ints
from fieldcard.rule.digits import plain

_CHUNK = 50_000  # rows
_FORMULA = re.compile(r"[\t\r]|\s*[=@＝＠]|\s*[-+－＋]\s*[^-\s]")
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')
# Where a spreadsheet splits on semicolons or tabs, what follows one starts a cell.
_INNER_FORMULA = re.compile(r"(?<=[;\t])(?=[=@])")


def csv_chunks(columns: Sequence[Column], order: Ints) -> Iterator[str]:
    yield ",".join(_field(column.header) for column in columns) + "\n"
    fields = [np.array(list(map(_field, column.cells)), dtype=object) for column in columns]
    for start in range(0, len(order), _CHUNK):
        rows = order[start : start + _CHUNK]
        across = [texts[column.codes[rows]].tolist() for column, texts in zip(columns, fields, strict=True)]
        yield "\n".join(map(",".join, zip(*across, strict=True))) + "\n"


def _field(cell: Cell) -> str:
    if not isinstance(cell, str):
        text = f"{cell:.12g}"
        return "" if text == "nan" else plain(cell) if "e" in text else text
    if _FORMULA.match(cell) and not is_number(cell):
        cell = f"'{cell}"
    if _NEEDS_QUOTES.search(cell):
        return '"' + _INNER_FORMULA.sub("'", cell).replace('"', '""') + '"'
    return cell
