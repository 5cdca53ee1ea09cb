"""Rows, gathered into columns as they are read, so that a long file is never held cell by cell."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice, repeat, zip_longest

import numpy as np

from fieldcard.dataset.reading.size_limits import check_shape
from fieldcard.dataset.reading.table import Cell, Column
from fieldcard.rule import Ints

_CHUNK = 500  # rows at a time: few enough to stay in the processor's cache
_MOST_REMEMBERED = 50_000  # a column with more different cells has too few repeats to be worth finding


class _Growing:
    def __init__(self, empty_rows: int) -> None:
        self.known: defaultdict[Cell, int] = defaultdict(count(1).__next__, {"": 0})
        self.later: list[Cell] = []
        self.codes = [np.zeros(empty_rows, np.intp)]

    def add(self, cells: Sequence[Cell]) -> None:
        if len(self.known) < _MOST_REMEMBERED:
            self.codes.append(np.fromiter(map(self.known.__getitem__, cells), np.intp, len(cells)))
        else:
            self.codes.append(np.arange(len(cells)) + len(self.known) + len(self.later))
            self.later += cells

    def column(self) -> Column:
        return Column("", [*self.known, *self.later], np.concatenate(self.codes))


def gather_columns(rows: Iterator[Sequence[Cell]], name: str, width: int) -> tuple[list[Column], Ints]:
    """Rows of any lengths, as at least so many columns with no headers yet; and each row's length."""
    growing = [_Growing(0) for _ in range(width)]
    lengths: list[int] = []
    while chunk := list(islice(rows, _CHUNK)):
        width = max(width, *map(len, chunk))
        check_shape(name, len(lengths) + len(chunk), width)
        growing += [_Growing(len(lengths)) for _ in range(width - len(growing))]
        across = chain(zip_longest(*chunk, fillvalue=""), repeat([""] * len(chunk)))
        for column, cells in zip(growing, across, strict=False):
            column.add(cells)
        lengths += map(len, chunk)
    return [column.column() for column in growing], np.array(lengths, np.intp)
