"""Fit the dose chart to a page: its tables, its columns, the size of its type and the height of its rows."""

from functools import cache
from itertools import combinations, pairwise
from math import ceil, inf
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.render.doses.dose_table_size import LOWEST_ROW, MARK, DrugColumn, TableSize, measure_table
from fieldcard.render.doses.drug_words import DrugText
from fieldcard.render.parts.text_size import POINT, measure_longest_word

# In ems of the chart's type, as styles/doses.css sets them.
_HIGHEST_ROW = 3.3
_EASY_ROWS = (2.4, 2, 1.7, 1.45, 1.3)  # to try, where the rows cannot stretch
_HEADING = 2.2  # above the first table
_BETWEEN = 1.5
_NOTES = 7  # below the last
_LEAST_BODY = 8  # that a table's head and foot should leave on a side
_SPLIT_COST = 0.6  # in sides, of a table that runs onto another


class ChartBlock(NamedTuple):
    """One table of the chart holds some of its drugs. Each row lists the bands that stand side by side."""

    drugs: list[DrugText]
    rows: list[list[int]]
    widths: list[str]  # of the band's mark, its weights, and each drug
    columns: int
    together: bool  # it stays on one side


class ChartLayout(NamedTuple):
    blocks: list[ChartBlock]
    em: float  # mm
    facts_size: float  # pt, of a sheet's strengths and routes; at most one em, so they fit their columns
    sides: float  # an estimate, for the chart by itself; a half is for notes that spill onto another
    easy_height: float  # mm: the most for all its rows together that should take no further side

    @property
    def room(self) -> tuple[float, float]:
        """The least and greatest height of all its rows together, in mm."""
        rows = sum(len(block.rows) for block in self.blocks)
        return rows * LOWEST_ROW * self.em, rows * _HIGHEST_ROW * self.em

    def row(self, height: float) -> dict[str, object]:
        """Size one row, so that all of them take as near this height in mm as they can."""
        least, most = self.room
        ems = LOWEST_ROW * min(max(height, least), most) / least
        mark_size = (MARK - 0.2) * self.em, (ems - 0.07 - 0.25 * (ems - LOWEST_ROW)) * self.em
        fonts = f"font-size:{self.em / POINT:.2f}pt;--facts:{self.facts_size:.2f}pt"
        return {"style": f"{fonts};--row:{ems * self.em:.2f}mm", "mark_size": mark_size}


def arrange_chart(
    drugs: list[DrugText],
    weights: list[Markup],
    captions: list[Markup],
    side: float,
    width: float,
    height: float,
    least: float,
    most: float,
) -> ChartLayout:
    """Set the chart in this width in mm, in type from `least` to `most` pt, with rows that suit `height`.

    The drugs are shared among tables so as to take the fewest sides, each `side` mm high. Every table has
    the `captions`. A long chart of narrow rows goes in several columns.
    """
    stub, columns = 0.6 + max(measure_longest_word(*weights), 3.6), [DrugColumn.of(drug) for drug in drugs]
    smallest = least * POINT

    @cache
    def measure(start: int, stop: int, em: float, across: int = 1) -> TableSize:
        return measure_table(columns[start:stop], captions, stub, width / em, across)

    def rank(groups: list[tuple[int, int]]) -> tuple[float, ...]:
        tables = [measure(*group, smallest) for group in groups]
        if not all(table.fits for table in tables):
            return (inf,)
        heights = [table.find_height(LOWEST_ROW) for table in tables]
        split = sum(each > side / smallest for each in heights)
        crowded = sum(max(0, table.frame + _LEAST_BODY - side / smallest) for table in tables)
        sides = _count_sides(tables, LOWEST_ROW, side / smallest) + _SPLIT_COST * split
        return crowded, sides, len(tables), *sorted(heights, reverse=True)

    cuts = (each for count in range(len(drugs)) for each in combinations(range(1, len(drugs)), count))
    groups = min((list(pairwise((0, *each, len(drugs)))) for each in cuts), key=rank)
    widest = MARK + stub + max(sum(column.wanted for column in columns[slice(*group)]) for group in groups)
    lowest = len(groups) * LOWEST_ROW * smallest
    across = max(1, min(int(width / smallest / widest), ceil(len(weights) * lowest / max(height, lowest))))
    down = ceil(len(weights) / across)
    across = ceil(len(weights) / down)

    def count_sides(em: float, row: float) -> float:
        return _count_sides([measure(*group, em, across) for group in groups], row, side / em)

    sides = count_sides(smallest, LOWEST_ROW)
    em = max(smallest, min(most * POINT, width / across / widest, height / len(groups) / down / 1.5))
    em = em if count_sides(em, LOWEST_ROW) == sides else smallest
    bands, blocks = list(range(len(weights))), []
    for group in groups:
        table = measure(*group, em, across)
        together = table.find_height(LOWEST_ROW) + _HEADING <= side / em < inf
        # Bands that run down the columns must stay on one side, or each side has a gap in its weights,
        # and a weight in the gap would get the lighter band's dose. So a long table runs along its rows.
        rows = [bands[row::down] if together else bands[row * across :][:across] for row in range(down)]
        widths = [f"{each * em:.2f}mm" for each in table.widths]
        blocks.append(ChartBlock(drugs[slice(*group)], rows, widths, across * len(widths), together))
    easy = next((row for row in _EASY_ROWS if count_sides(em, row) == sides), LOWEST_ROW)
    easy_height = len(groups) * min(down * easy * em, height * min(ceil(sides), 2))
    return ChartLayout(blocks, em, min(em / POINT, 1.22 * least), sides, easy_height)


def _count_sides(tables: list[TableSize], row: float, side: float) -> float:
    """Count the sides that these tables take, with rows this high. Notes that spill count as half."""
    sides, used = 1, _HEADING
    for number, table in enumerate(tables):
        if number and used + table.find_height(row) > side:
            sides, used = sides + 1, 0
        used += table.frame
        for height in table.rows:
            if (used := used + max(row, height)) > side:
                sides, used = sides + 1, table.frame + max(row, height)
        used += _BETWEEN
    return sides + 0.5 * (used - _BETWEEN + _NOTES > side)
