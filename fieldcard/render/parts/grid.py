"""A two-way table, cut into blocks that fit the page and hold no empty row or column.

Neighbouring cells are set as one line of text, which WeasyPrint lays out several times faster.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations, groupby
from math import ceil
from typing import NamedTuple, Self

import numpy as np
from markupsafe import Markup

from fieldcard.aids.table.headings import GAP, HEAD_LINES, STUB_GAP, count_columns, count_digits
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.render.assets import SYSTEM_FONTS
from fieldcard.render.document import TemplateData
from fieldcard.render.parts import table_cells
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.table_cells import DIGIT, LEAST_TYPE, Block
from fieldcard.render.parts.text_size import POINT
from fieldcard.rule import Ints

RULED = 5  # columns between two upright lines, which lead the eye down
MOST_BANDS = 12  # more would be too narrow to hold their marks, and the dose chart gives them anyway
MARKED = 9  # rows between two lines of band marks
MARK_LINE = 4.4  # mm, the least height of such a line
SPACE = 0.26  # ems
LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}"  # or numbers in Arabic digits would change places


class _CellRun(NamedTuple):
    """Neighbouring cells that look alike are set as one."""

    text: str
    columns: int
    classes: str
    style: str = ""
    band: int = -1  # whose mark it holds
    label: str = ""  # each number after its column's heading, for a screen reader


class _GridEdge(NamedTuple):
    name: Markup
    heads: list[list[str]]  # each has one number, or two


def _describe_edge(inputs: PageInputs, table: LookupTable, index: int) -> _GridEdge:
    spans = zip(*(ends.tolist() for ends in table.axes[index].spans), strict=True)
    heads = [[inputs.words.digits(value) for value in sorted(set(span))] for span in spans]
    return _GridEdge(inputs.names.heading(inputs.rule.measures[index].column), heads)


@dataclass(frozen=True)
class TableGrid:
    down: _GridEdge
    across: _GridEdge
    found: Markup
    cells: list[list[str]]
    bands: Ints | None
    example: tuple[int, int] | None
    rtl: bool
    joined: bool  # neighbouring cells share a line of text, which needs digits of one known width
    title: Markup | None = None  # the values of the other measures, if it is one of a set

    @classmethod
    def list_estimates(cls, inputs: PageInputs, table: LookupTable, width: float) -> list["TableGrid"]:
        """Make a grid of two measures for each value of any others. The pair is the one that is shortest."""
        shape, columns = table.cells.shape, list(inputs.rule.ranges)
        cells = np.reshape(table_cells.write_cells(inputs, table), shape)
        found = table_cells.name_cells(inputs, table)
        bands, in_example = table_cells.find_bands(inputs, table), np.zeros(shape, bool)
        if example := table_cells.find_example(inputs, table):
            in_example.reshape(len(cells), -1)[example] = True
        if bands is not None and len(np.unique(bands[bands >= 0])) > MOST_BANDS:
            bands = None
        sides = [_describe_edge(inputs, table, index) for index in range(len(shape))]

        def make(pair: tuple[int, int], place: tuple[int, ...]) -> "TableGrid":
            heads = dict(zip((index for index in range(len(shape)) if index not in pair), place, strict=True))
            at = tuple(heads.get(index, slice(None)) for index in range(len(shape)))
            texts = {columns[index]: "–".join(sides[index].heads[head]) for index, head in heads.items()}
            values = (inputs.names.value(column, inputs.words.unmirrored(t)) for column, t in texts.items())
            return replace(
                cls._of(inputs, sides[pair[0]], sides[pair[1]], found, cells[at].tolist()),
                bands=None if bands is None else bands.reshape(shape)[at],
                example=next(((row, column) for row, column in np.argwhere(in_example[at]).tolist()), None),
                title=Markup("&emsp;").join(values),
            )

        def list_places(pair: tuple[int, int]) -> list[tuple[int, ...]]:
            return list(np.ndindex(*(count for index, count in enumerate(shape) if index not in pair)))

        def count_lines(pair: tuple[int, int]) -> int:
            grid, places = make(pair, list_places(pair)[0]), list_places(pair)
            return len(places) * min(grid._count_lines(width), grid._turn()._count_lines(width))

        pairs = list(combinations(range(len(shape)), 2))
        pair = min(pairs, key=count_lines) if pairs[1:] else pairs[0]
        grids = [make(pair, place) for place in list_places(pair)]
        return [grid._turn() for grid in grids] if grids[0]._is_better_turned(width, len(grids)) else grids

    @classmethod
    def of_points(cls, inputs: PageInputs, table: LookupTable, group: tuple[int, ...], width: float) -> Self:
        down, across = (_describe_edge(inputs, table, index) for index in group)
        cells = [list(map(inputs.words.digits, row)) for row in table.points[group].tolist()]
        rows = table_cells.find_example_rows(table)
        grid = cls._of(inputs, down, across, inputs.words.say("points"), cells)
        grid = replace(grid, example=(rows[group[0]], rows[group[1]]))
        return grid._turn() if grid._is_better_turned(width, 1) else grid

    @classmethod
    def _of(
        cls, inputs: PageInputs, down: _GridEdge, across: _GridEdge, found: Markup, cells: list[list[str]]
    ) -> Self:
        joined = inputs.words.digits(0) == "0" and inputs.assets.fonts == SYSTEM_FONTS
        return cls(down, across, found, cells, None, None, inputs.words.language.rtl, joined)

    def _turn(self) -> Self:
        return replace(
            self,
            down=self.across,
            across=self.down,
            cells=[list(row) for row in zip(*self.cells, strict=True)],
            bands=None if self.bands is None else self.bands.T,
            example=self.example and (self.example[1], self.example[0]),
        )

    def _count_lines(self, width: float) -> int:
        return sum(block.lines + HEAD_LINES for block in self.cut(width, 0))

    def _is_better_turned(self, width: float, grids: int) -> bool:
        """The first measure runs down the page, unless the grid is much shorter the other way round."""
        upright, turned = (grids * each._count_lines(width) for each in (self, self._turn()))
        return upright > 40 and turned < (0.85 if turned > 60 and grids == 1 else 1) * upright

    def cut(self, width: float, largest: float) -> list[Block]:
        """Cut the grid for this width in mm. Its type grows to at most `largest` pt."""
        filled = np.array(self.cells) != ""
        used = np.flatnonzero(filled.any(axis=0)).tolist()
        across = ceil(len(used) / ceil(len(used) / count_columns(width / DIGIT / LEAST_TYPE, *self._digits)))
        blocks = []
        for start in range(0, len(used), across):
            columns = used[start : start + across]
            rows = np.flatnonzero(filled[:, columns].any(axis=1)).tolist()
            marked = self._choose_marked_rows(rows, columns)
            describe = partial(self._describe, rows, columns, marked, width, across, largest)
            blocks.append(Block(len(rows) + ceil(1.3 * len(marked)) + 2 * bool(self.title), describe))
        return blocks

    @cached_property
    def _digits(self) -> tuple[float, float]:
        """The widths of the longest heading of a row, and of the longest cell."""
        stub = max(count_digits("–".join(head)) for head in self.down.heads)
        return stub, max(count_digits(text) for row in (*self.cells, *self.across.heads) for text in row)

    def _choose_marked_rows(self, rows: list[int], columns: list[int]) -> set[int]:
        """Choose the rows that get a line of band marks above them, so that no band goes without one."""
        if self.bands is None:
            return set()
        bands, marked = self.bands[:, columns], set(rows[MARKED // 2 :: MARKED])
        for band in np.unique(bands[bands >= 0]):
            if band not in bands[sorted(marked)]:
                marked.add(int((bands == band).sum(axis=1).argmax()))
        return marked

    def _describe(
        self,
        rows: list[int],
        columns: list[int],
        marked: set[int],
        width: float,
        across: int,
        largest: float,
        line: float,
    ) -> TemplateData:
        stub, cell = self._digits
        airy = width / DIGIT / (stub + 2 * STUB_GAP + across * (cell + 1.7 * GAP))
        size = max(LEAST_TYPE, min(largest, airy, line / 1.25 / POINT))
        digit = DIGIT * size
        spare = width - digit * (stub + STUB_GAP + across * (cell + GAP))
        stub_width = digit * (stub + STUB_GAP) + max(0, min(spare / 5, 3 * digit))
        pitch = (width - stub_width) / across
        lines = []
        for row in rows:
            above = row - 1 if row > rows[0] else row
            if row in marked:
                lines.append(("", self._describe_marks(row, above, columns)))
            head = self._keep_order("–", self.down.heads[row])
            lines.append((head, self._describe_row(row, row if row in marked else above, columns)))
        depth = max(len(self.across.heads[column]) for column in columns)
        heads = [[[*head, ""][at] for head in self.across.heads] for at in range(depth)]
        groups = [list(run) for _, run in groupby(columns, lambda column: self._group(column, columns))]
        spacing = pitch - cell * digit - SPACE * size * POINT
        mark_line = max(MARK_LINE, line)
        return {
            "grid": True,
            "title": self.title,
            "down": self.down.name,
            "across": self.across.name,
            "found": self.found,
            "banded": self.bands is not None,
            "stub": f"{stub_width:.2f}mm",
            "columns": len(columns),
            "span": len(columns) + 1,
            "style": f"width:{stub_width + pitch * len(columns):.2f}mm;font-size:{size:.2f}pt;"
            f"word-spacing:{spacing * self.joined:.3f}mm",
            "line": f"{line:.2f}mm",
            # Heads that grew with the type would take room that the sizing of the page did not see.
            "head_line": f"{max(LEAST_TYPE, min(largest, airy)):.2f}pt",
            "mark_line": f"{mark_line:.2f}mm",
            "heads": [
                [_CellRun(self._join(texts, run), len(run), self._rule(run[0], columns)) for run in groups]
                for texts in heads
            ],
            "lines": lines,
            "mark_size": lambda count: (min(count * pitch - 0.7, 16), mark_line - 0.6),
        }

    def _describe_row(self, row: int, above: int, columns: list[int]) -> list[_CellRun]:
        def look(column: int) -> tuple[object, ...]:
            alike = self._band(row, column), self._band(above, column), (row, column) == self.example
            return self._group(column, columns), bool(self.cells[row][column]), *alike

        runs = []
        for _, group in groupby(columns, look):
            run = list(group)
            text = self._join(self.cells[row], run) if self.cells[row][run[0]] else ""
            classes, style = self._paint(row, above, run[0], columns)
            classes += " ringed" * ((row, run[0]) == self.example)
            said = (f"{'–'.join(self.across.heads[column])}: {self.cells[row][column]}" for column in run)
            label = "; ".join(said) if text and self.joined else ""
            runs.append(_CellRun(text, len(run), classes, style, label=label))
        return runs

    def _describe_marks(self, row: int, above: int, columns: list[int]) -> list[_CellRun]:
        """Carry a row's bands up into one more line, with a mark in the middle of each."""
        runs = []
        for band, group in groupby(columns, partial(self._band, row)):
            alike = groupby(group, lambda column: self._band(above, column))
            parts = [list(part) for _, part in alike]
            for part in parts:
                held = band if part is max(parts, key=len) else -1
                runs.append(_CellRun("", len(part), *self._paint(row, above, part[0], columns), held))
        return runs

    def _paint(self, row: int, above: int, column: int, columns: list[int]) -> tuple[str, str]:
        """Return a cell's classes and style. A heavy line runs wherever one band meets another."""
        band, classes = self._band(row, column), self._rule(column, columns)
        if column != columns[0] and band != self._band(row, column - 1):
            classes = "band-side"
        if band != self._band(above, column):
            classes += " band-top"
        return classes, table_cells.tint_cell(band) if band >= 0 else ""

    def _band(self, row: int, column: int) -> int:
        return -1 if self.bands is None else int(self.bands[row, column])

    def _group(self, column: int, columns: list[int]) -> int:
        return (column - columns[0]) // (RULED if self.joined else 1)

    def _rule(self, column: int, columns: list[int]) -> str:
        return "" if (column - columns[0]) % RULED else "ruled"

    def _join(self, texts: list[str], columns: list[int]) -> str:
        """Pad each number to the width of a cell, and set them in the page's direction."""
        if not self.joined:
            return texts[columns[0]]
        return self._keep_order(
            " ", [self._pad(texts[column]) for column in columns[:: -1 if self.rtl else 1]]
        )

    def _pad(self, text: str) -> str:
        whole, half = divmod(self._digits[1] - count_digits(text), 1)
        return "\N{FIGURE SPACE}" * int(whole) + "\N{PUNCTUATION SPACE}" * (half > 0) + text

    def _keep_order(self, between: str, numbers: list[str]) -> str:
        return (LEFT_TO_RIGHT * self.rtl + between).join(numbers)
