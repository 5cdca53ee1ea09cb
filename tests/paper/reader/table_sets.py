"""Use printed tables of several parts: a set of grids, or points from grids and lists."""

from itertools import pairwise, product

import numpy as np

from .counting import number, require
from .tables import SPAN, Tables, check_rounding, list_cells


class TableSet(Tables):
    """Each measure's name must be one word."""

    def __init__(self, *details):
        self.parts = {}  # each part's cells by their headings, under the measures that head them
        super().__init__(*details)
        for index in range(len(self.names)):
            if rows := self.lists.get(index):
                self.parts[index,] = {(key,): row[()] for key, row in rows.items()}
        self.totals = self.lists.get(len(self.names))
        self.heads = {
            index: sorted({key[at] for key in cells})
            for group, cells in self.parts.items()
            for at, index in enumerate(group)
        }
        require(sorted(i for group in self.parts for i in group) == list(range(len(self.names))), "bad parts")

    def _read_grid(self):
        lists = []
        for heading, lines in self._list_blocks():
            if "cells:" not in [word.text for word in heading]:
                lists.append((heading, lines))
                continue
            words = pairwise([*heading, heading[0]])
            named = [(word, after) for word, after in words if word.text.lower() in self.names]
            fixed = {
                self.names.index(word.text.lower()): tuple(map(number, after.text.split("–")))
                for word, after in named
                if SPAN.fullmatch(after.text)
            }
            down, across = (self.names.index(word.text.lower()) for word, _ in named[-2:])
            for row, column, cell in list_cells(lines):
                group, key = zip(*sorted((fixed | {down: row, across: column}).items()), strict=True)
                require(key not in self.parts.setdefault(group, {}), f"{key} is printed twice")
                self.parts[group][key] = cell
        self._read_lists(lists)

    def find_cell(self, values, boxes):
        heads = [self._nearest(self.heads[index], x) for index, x in enumerate(values)]
        cells = [cells[tuple(heads[index] for index in group)] for group, cells in self.parts.items()]
        if not self.totals:
            return cells[0]
        return self.totals[self._nearest(self.totals, sum(number(cell.text) for cell in cells))][()]

    def check_cells(self):
        """Every combination has a cell. An estimate is the equation's; points come within 3% of it."""
        for index, measure in enumerate(self.equation.measures):
            reach = float(self.heads[index][0][0]), float(self.heads[index][-1][-1])
            require(reach == (measure["low"], measure["high"]), "a range is cut short")
        for group, cells in self.parts.items():
            require(set(cells) == set(product(*(self.heads[index] for index in group))), "a cell is missing")
        if not self.totals:
            (cells,) = self.parts.values()
            return check_rounding(cells.values(), self.equation.base(np.transpose(list(map(_middle, cells)))))
        totals, estimates = np.array(
            [(key[0], number(row[()].text)) for key, row in self.totals.items()], float
        ).T
        parts, random = [list(cells.items()) for cells in self.parts.values()], np.random.RandomState(0)
        count, order = max(map(len, parts)), np.argsort([index for group in self.parts for index in group])
        for places in zip(*(random.permutation(count) % len(cells) for cells in parts), strict=True):
            chosen = [cells[at] for cells, at in zip(parts, places, strict=True)]
            true = self.equation.base(np.concatenate([_middle(key) for key, _ in chosen])[order])
            found = np.interp(sum(float(cell.text) for _, cell in chosen), totals, estimates)
            require(abs(found / true - 1) < 0.03, f"points give {found} for {true}")
        return None

    @property
    def shape(self):
        return sorted(self.parts)


def _middle(key):
    return [float(sum(head) / len(head)) for head in key]
