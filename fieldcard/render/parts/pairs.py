"""A list that pairs each value with what is found for it, set in columns that are read downward."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby, product
from math import ceil
from typing import Self

from markupsafe import Markup

from fieldcard.aids.table.headings import count_digits
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.render.document import TemplateData
from fieldcard.render.parts import table_cells
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.table_cells import DIGIT, LEAST_TYPE, Block
from fieldcard.render.parts.text_size import BOLD, POINT, measure_longest_word
from fieldcard.rule import Ints

GUTTER = 2.5  # mm between two sides, as styles/table.css sets it
MARK = 7.6  # mm for a band's mark, which holds two digits
APART = 1.7  # mm of that which are left white, so that the mark cannot pass for the next column's
PADDING = 1.2  # digits around a cell
NARROW = 150  # mm, under which a side may have its two headings one above the other
FEWEST_LINES = 4  # in a side
LEADING = 1.3  # the least height of a line, in ems


@dataclass(frozen=True)
class Pairs:
    """This is a whole list. Each of its "sides" is a run of rows under headings of their own."""

    given: Markup
    found: Markup
    keys: list[str]
    cells: list[list[str]]  # for each key, one cell, or one for each way to tick the boxes
    heading_size: float  # pt
    traits: tuple[Markup, ...] = ()  # the adjustments' names, if their boxes head the columns
    ways: tuple[tuple[Markup, ...], ...] = ()  # the boxes that head each column
    bands: Ints | None = None
    example: tuple[int, int] | None = None

    @classmethod
    def of(cls, inputs: PageInputs, table: LookupTable) -> Self:
        """List the estimates by the one measure, or by the total of the points."""
        rule, words, names = inputs.rule, inputs.words, inputs.names
        ticked = rule.adjustments if table.by_boxes else ()
        return cls(
            words.say("total") if table.totals else names.heading(rule.measures[0].column),
            table_cells.name_cells(inputs, table),
            [words.digits(value) for value in (table.totals or table.axes[0]).values.tolist()],
            table_cells.write_cells(inputs, table),
            max(9, 0.86 * inputs.paper.type_size),
            tuple(names.heading(each.column) for each in ticked),
            tuple(product(*(table_cells.name_boxes(inputs, each) for each in ticked))),
            table_cells.find_bands(inputs, table),
            table_cells.find_example(inputs, table),
        )

    def list_points(self, inputs: PageInputs, table: LookupTable, index: int) -> "Pairs":
        """List one measure's points, under headings as large as this list's."""
        words, name = inputs.words, inputs.names.heading(inputs.rule.measures[index].column)
        keys = [*map(words.digits, table.axes[index].values.tolist())]
        cells = [[words.digits(points)] for points in table.points[index,].tolist()]
        example = table_cells.find_example_rows(table)[index], 0
        return Pairs(name, words.say("points"), keys, cells, self.heading_size, example=example)

    def count_sides(self, width: float, size: float = LEAST_TYPE) -> int:
        """Count the sides that fit this width in mm, with cells in type of this size."""
        needs = self._measure_columns(size, stacked=width < NARROW and not self.traits)
        return int((width + GUTTER) / (sum(needs) + GUTTER))

    def split_columns(self, width: float) -> list["Pairs"]:
        """Halve the columns between lists, until each list fits this width in mm."""
        count = len(self.cells[0])
        if count == 1 or self.count_sides(width):
            return [self]

        def take(start: int, stop: int) -> Pairs:
            row, column = self.example or (0, -1)
            return replace(
                self,
                cells=[cells[start:stop] for cells in self.cells],
                ways=self.ways[start:stop],
                bands=None if self.bands is None else self.bands[:, start:stop],
                example=(row, column - start),
            )

        halves = take(0, ceil(count / 2)), take(ceil(count / 2), count)
        return [part for half in halves for part in half.split_columns(width)]

    def fit_type(self, width: float, sides: int, largest: float) -> float:
        """Return the largest size of type at which this many sides fit the width."""
        sizes = (largest - step / 2 for step in range(int(2 * (largest - LEAST_TYPE)) + 1))
        return next((size for size in sizes if self.count_sides(width, size) >= sides), LEAST_TYPE)

    def cut(self, width: float, sides: int, largest: float, tallest: int, first: int = 0) -> list[Block]:
        """Cut the list into blocks of at most `tallest` lines. The first may have a limit of its own."""
        count, start, blocks = len(self.keys), 0, []
        describe = partial(
            self._describe, (width + GUTTER) / sides - GUTTER, self.fit_type(width, sides, largest)
        )
        while left := count - start:
            down = max(ceil(left / sides / ceil(left / sides / tallest)), min(left, tallest, FEWEST_LINES))
            if first >= FEWEST_LINES and not start:
                down = min(first, max(down, ceil(left / sides)))
            stop = min(count, start + sides * down)
            runs = [range(at, min(stop, at + down)) for at in range(start, stop, down)]
            blocks.append(Block(down, partial(describe, runs)))
            start = stop
        return blocks

    @cached_property
    def _digits(self) -> tuple[float, float]:
        return max(map(count_digits, self.keys)), max(count_digits(c) for row in self.cells for c in row)

    def _measure_columns(self, size: float, *, stacked: bool) -> list[float]:
        """Return the least width in mm of the keys, and of each column of cells with its bands."""
        key, cell = ((digits + PADDING) * DIGIT * size for digits in self._digits)
        em, count = BOLD * POINT * self.heading_size, len(self.cells[0])
        names = [name for way in self.ways for name in way]
        shared = measure_longest_word(self.found, *self.traits) / count
        heading = em * (max(shared, measure_longest_word(*names) / BOLD) + 0.3)
        cell += 0 if self.bands is None else MARK
        if stacked:
            lacking = max(0, em * measure_longest_word(self.given, self.found) - key - cell)
            return [key + lacking / 2, cell + lacking / 2]
        return [max(key, em * (measure_longest_word(self.given) + 0.3)), *[max(cell, heading)] * count]

    def _describe(self, width: float, largest: float, runs: list[range], line: float) -> TemplateData:
        size = max(LEAST_TYPE, min(largest, line / LEADING / POINT))
        stacked = not self.traits and sum(self._measure_columns(size, stacked=False)) > width
        needs, mark = self._measure_columns(size, stacked=stacked), 0 if self.bands is None else MARK
        key, *cells = (
            need + (width - sum(needs)) / len(needs) if width > sum(needs) else need * width / sum(needs)
            for need in needs
        )
        widths = [key, *(each for cell in cells for each in ((cell - mark, mark) if mark else (cell,)))]
        heads = []
        for depth in range(1, len(self.traits) + 1):
            spans = [(way[-1], len(list(run))) for way, run in groupby(way[:depth] for way in self.ways)]
            heads.append([(box, count * (2 if mark else 1)) for box, count in spans])
        return {
            "grid": False,
            "given": self.given,
            "found": self.found,
            "heads": heads,
            "stacked": stacked,
            "span": len(widths),
            "traits": Markup(" / ").join(self.traits),
            "head_lines": 2 + len(heads) if heads else 1,
            "columns": len(widths) - 1,
            "widths": [f"{each:.2f}mm" for each in widths],
            "style": f"width:{width:.2f}mm;font-size:{size:.2f}pt",
            "heading_size": f"{self.heading_size:.2f}pt",
            "line": f"{line:.2f}mm",
            "banded": bool(mark),
            "sides": [[(self.keys[row], self._describe_row(run, row, line)) for row in run] for run in runs],
        }

    def _describe_row(self, run: range, row: int, line: float) -> list[TemplateData]:
        """A band's mark is in the first of its rows, and reaches down over the rest."""
        described = []
        for column, text in enumerate(self.cells[row]):
            cell: TemplateData = {"text": text, "in_example": (row, column) == self.example, "rows": 0}
            if self.bands is not None:
                bands = self.bands[:, column]
                cell["style"] = table_cells.tint_cell(int(bands[row]))
                if row == run.start or bands[row - 1] != bands[row]:
                    stop = next((at for at in range(row, run.stop) if bands[at] != bands[row]), run.stop)
                    size = MARK - APART, (stop - row) * line - 0.02
                    cell |= {"rows": stop - row, "band": int(bands[row]), "size": size}
            described.append(cell)
        return described
