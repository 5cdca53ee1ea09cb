"""Use printed lookup tables."""

import re
from itertools import pairwise

import numpy as np

from .counting import number, require


def blocks(pages, after):
    """Each table or part of one that follows some words: the runs of its heading, and its rows of numbers."""
    start = next(i for i, page in enumerate(pages) if re.search(after, page.text))
    for page in pages[start:]:
        top = max((run.baseline for run in page.runs if re.search(after, run.text)), default=0)
        rows = []
        for run in sorted(
            (run for run in page.runs if run.baseline > top + 0.5), key=lambda run: run.baseline
        ):
            if not rows or run.baseline > rows[-1][0].baseline + 1:
                rows.append([])
            rows[-1].append(run)
        heading, body = [], []
        for row in rows:
            numbers, words = (
                [run for run in sorted(row, key=lambda run: run.x) if run.is_number == wanted]
                for wanted in (True, False)
            )
            if words and body and not (len(body) == 1 and all(run.bold for run in body[0])):
                yield sorted(heading, key=page.runs.index), body
                heading, body = [], []
            heading += words
            if numbers:
                require(heading, "a page of the table has no heading")
                require(min(run.points for run in numbers) >= 8, "a cell is under 8 pt")
                require(all(b.left - a.right > 1 for a, b in pairwise(numbers)), "two cells run together")
                body.append(numbers)
        if body:
            yield sorted(heading, key=page.runs.index), body


class Tables:
    def __init__(self, pages, equation, names):
        self.equation, text = equation, " ".join(page.text for page in pages)
        self.ties_up = {"larger": True, "smaller": False}[re.search(r"use the (larger|smaller)", text)[1]]
        self.grid, self.heads, self.lists = {}, [set(), set()], {}
        for heading, rows in blocks(pages, "are within|accuracy of this"):
            words = "".join(run.text for run in heading).replace(" ", "")
            found = {name: words.rfind(name.replace(" ", "")) for name in (*names, "Total")}
            *_, before, last = sorted(found, key=found.get)
            if rows[0][0].bold:
                self._add_grid(rows, transposed=(before, last) == tuple(names[::-1]))
            else:
                self._add_list(self.lists.setdefault((*names, "Total").index(last), {}), rows)

    def _add_grid(self, rows, transposed):
        columns, *body = rows
        self.heads[not transposed].update(number(run.text) for run in columns)
        for head, *cells in body:
            require(head.bold and not any(cell.bold for cell in cells), "a row has no heading")
            self.heads[transposed].add(number(head.text))
            for cell in cells:
                (column,) = [run for run in columns if abs(run.x - cell.x) < 0.5]
                key = (number(head.text), number(column.text))[:: -1 if transposed else 1]
                require(key not in self.grid, f"{key} is printed twice")
                self.grid[key] = number(cell.text)

    def _add_list(self, found, rows):
        pairs = [pair for row in rows for pair in zip(row[::2], row[1::2], strict=True)]
        for key, cell in sorted(
            pairs, key=lambda pair: (sum(run.x < pair[0].x - 3 for run in rows[0]), pair[0].y)
        ):
            require(cell.bold and not key.bold, "a pair is out of step")
            require(not found or number(key.text) > max(found), f"{key.text} is out of order")
            found[number(key.text)] = number(cell.text)

    def _nearest(self, heads, value):
        sign = -1 if self.ties_up else 1
        return min(heads, key=lambda head: (abs(head - number(f"{value:.12g}")), sign * head))

    def read(self, *values):
        """For one animal; NaN at an empty cell."""
        if self.grid:
            return float(self.grid.get(tuple(map(self._nearest, self.heads, values)), "nan"))
        found = sum(self.lists[i][self._nearest(self.lists[i], x)] for i, x in enumerate(values))
        totals = self.lists.get(len(values))
        return float(totals[self._nearest(totals, found)] if totals else found)

    def check_cells(self):
        """Each is the equation's value, rounded to the digits that it shows."""
        equation, count = self.equation, len(self.equation.measures)
        for index, measure in enumerate(equation.measures):
            heads = self.lists.get(index) or self.heads[index]
            reach = float(min(heads)), float(max(heads))
            require(
                reach == (measure["low"], measure["high"]) or "blank" in self.shape, "a range is cut short"
            )
        if self.grid:
            return _agree(self.grid.values(), equation.base(np.array(list(self.grid), dtype=float).T))
        keys = [np.array(list(self.lists[index]), dtype=float) for index in sorted(self.lists)]
        if count == 1:
            return _agree(self.lists[0].values(), equation.base(keys))
        ranges = [equation.term_range(index) for index in range(count)]
        most = max(max(self.lists[index].values()) for index in range(count))
        rate = float(f"{float(most) / np.ptp(ranges, axis=1).max():.1g}")
        for index in range(count):
            points = rate * (equation.term(index, keys[index]) - ranges[index][0])
            require(
                np.abs(points - np.array([*self.lists[index].values()], float)).max() < 0.52, "wrong points"
            )
        return _agree(
            self.lists[count].values(), equation.of_total(sum(low for low, _ in ranges) + keys[-1] / rate)
        )

    @property
    def shape(self):
        if not self.grid:
            return "list" if len(self.lists) == 1 else "points"
        return "grid" if len(self.grid) == len(self.heads[0]) * len(self.heads[1]) else "grid with blanks"


def _agree(cells, true):
    for cell, value in zip(cells, true, strict=True):
        digit = cell.as_tuple().exponent or cell.normalize().as_tuple().exponent
        # Noughts at the end may be rounding, but never of more than a hundredth.
        slack = min(0.51 * 10.0**digit, max(abs(value), np.ptp(true) / 10) / 100 * 1.001)
        require(abs(float(cell) - value) <= slack, f"a cell says {cell} for {value}")
