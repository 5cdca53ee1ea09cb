"""Write estimates as JSON, or as CSV that is safe to open in a spreadsheet. Both come in chunks of UTF-8."""

import re
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import isnan

import numpy as np

from fieldcard.dataset.reading.numbers import is_number
from fieldcard.dataset.reading.packed_cells import PackedCells
from fieldcard.dataset.reading.table import Cell, Column
from fieldcard.rule import Floats, Ints
from fieldcard.rule.digits import plain
from fieldcard.rule.json_files import to_json

_CHUNK = 5_000  # rows
_PLAIN = re.compile(r"[\w. ]*")
_NEEDS_QUOTES = re.compile(r'[,"\n]')
# Where a spreadsheet splits on semicolons or tabs, what follows one starts a cell too.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t]))(?=[\t\r]|\s*[=@＝＠]|\s*[-+－＋]\s*[^-\s])")


def write_csv(columns: Sequence[Column], order: Ints | None) -> Iterator[bytes]:
    """Write the header and the rows, which keep their own order unless one is given."""
    yield b",".join(_write_csv_cell(column.header) for column in columns) + b"\n"
    for rows in _list_chunks(columns, order, _write_csv_cells, _write_csv_numbers):
        yield b"\n".join(map(b",".join, rows)) + b"\n"


def write_json(about: Mapping[str, object], columns: Sequence[Column], order: Ints | None) -> Iterator[bytes]:
    """Write one object, with the rows under "rows". The JSON writer of pandas would alter their digits."""
    yield to_json({**about, "rows": []}, indent=None).removesuffix(b"]}\n")
    keys = [key.replace(b"%", b"%%") for key in _write_json_cells([column.header for column in columns])]
    values = [b':"%b"' if isinstance(column.cells, PackedCells) else b":%b" for column in columns]
    row = b"{" + b",".join(key + value for key, value in zip(keys, values, strict=True)) + b"}"
    for index, rows in enumerate(_list_chunks(columns, order, _write_json_cells, _write_json_numbers)):
        yield b"," * (index > 0) + b",".join(map(row.__mod__, rows))
    yield b"]}\n"


def _list_chunks(
    columns: Sequence[Column],
    order: Ints | None,
    write_cells: Callable[[Sequence[Cell]], list[bytes]],
    write_numbers: Callable[[Floats], list[bytes]],
) -> Iterator[Iterator[tuple[bytes, ...]]]:
    """Yield the text of each row's cells, for a few rows at a time."""

    def prepare(column: Column) -> Callable[[Ints], list[bytes]]:
        cells, codes = column.cells, column.codes
        if isinstance(cells, array):
            return lambda rows: write_numbers(np.frombuffer(cells)[codes[rows]])
        if isinstance(cells, PackedCells):
            return lambda rows: cells.texts[codes[rows]].tolist()
        if len(cells) > len(codes) // 4:  # too few recur to be worth a second copy of them all
            return lambda rows: write_cells([cells[code] for code in codes[rows].tolist()])
        texts = np.array(write_cells(cells), object)
        return lambda rows: texts[codes[rows]].tolist()

    writers = list(map(prepare, columns))
    order = np.arange(len(columns[0].codes)) if order is None else order
    for start in range(0, len(order), _CHUNK):
        yield zip(*(write(order[start : start + _CHUNK]) for write in writers), strict=True)


def _write_json_cells(cells: Sequence[Cell]) -> list[bytes]:
    """An indent puts each cell on a line of its own, and JSON text never holds a line break."""
    return to_json(list(cells), indent=0)[2:-3].split(b",\n")


def _write_json_numbers(values: Floats) -> list[bytes]:
    return to_json(values.tolist(), indent=None)[1:-2].split(b",")


def _write_csv_numbers(values: Floats) -> list[bytes]:
    """JSON's writer is far the quickest, and gives the same digits for a number that has few."""
    numbers = values.tolist()
    text = to_json(numbers, indent=None)[1:-2] + b","
    texts = text.replace(b".0,", b",").replace(b"null", b"").split(b",")[:-1]
    if b"e" in text or max(map(len, texts)) > 12:
        pairs = zip(numbers, texts, strict=True)
        return [_write_csv_cell(number) if len(own) > 12 or b"e" in own else own for number, own in pairs]
    return texts


def _write_csv_cells(cells: Sequence[Cell]) -> list[bytes]:
    """Do as `_write_csv_cell` does, but quickly where the cells are all plain words or all numbers."""
    kinds = set(map(type, cells))
    if kinds == {str} and _PLAIN.fullmatch("".join(map(str, cells))):
        return [str(cell).encode() for cell in cells]
    return (
        _write_csv_numbers(np.array(cells) + 0.0) if kinds == {float} else list(map(_write_csv_cell, cells))
    )


def _write_csv_cell(cell: Cell) -> bytes:
    """Write a number in plain digits, and put a ' before any text that would run as a formula."""
    if not isinstance(cell, str):
        return b"" if isnan(cell) else plain(cell).encode()
    if _FORMULA_START.search(cell) and not is_number(cell):
        cell = _FORMULA_START.sub("'", cell)
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return ('"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell).encode()
