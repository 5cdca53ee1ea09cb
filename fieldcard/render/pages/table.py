"""table.pdf: a lookup table, cut into blocks that fit the width of the page."""

from itertools import groupby
from math import ceil, isnan

import numpy as np
from markupsafe import Markup

from fieldcard.aids.sample_animals import make_example
from fieldcard.aids.scale import measure_width
from fieldcard.aids.table import TABLE
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.paper import Paper
from fieldcard.render.parts.names import with_unit_after
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.pairs import arrange_in_columns
from fieldcard.render.parts.steps import describe_looked_up_example
from fieldcard.rule import Floats

CELL_PADDING = 1.7  # mm
PAIR_WIDTH = 44  # mm for a value and its estimate, with their headings

Block = tuple[int, TemplateData]  # its number of rows, and what the template prints


def build_page(inputs: PageInputs) -> Page:
    paper, table = inputs.paper, inputs.make_aid(TABLE.id, LookupTable)
    blocks = _cut_into_blocks(inputs, table)
    base = table.cells[table.cell(inputs.rule.readings(make_example(inputs.rule)))]
    keys = ["read_table_points"] if table.totals else []
    keys.append("read_table_up" if table.axes[0].ties_up else "read_table_down")
    keys += ["blank_cells"] if np.isnan(table.cells).any() else []
    data: TemplateData = {
        "blocks": [block for _, block in blocks],
        "instructions": [inputs.words.say(key) for key in keys],
        # The typical values of two measures need not make a typical animal.
        "example": None if np.isnan(base[0]) else describe_looked_up_example(inputs, base),
    }
    rows = sum(count + 6 for count, _ in blocks)
    most_pages = 2 + len(blocks) + int(rows * 7 * paper.zoom / (paper.height - 40))
    return Page(paper, (Layout("flowing", most_pages, elastic=False),), data)


def _cut_into_blocks(inputs: PageInputs, table: LookupTable) -> list[Block]:
    rule, words, paper = inputs.rule, inputs.words, inputs.paper
    names = [inputs.names.heading(m.column) for m in rule.measures]
    target = inputs.names.heading(rule.target.column)
    if rule.adjustments:  # they are on the first page only, so a cell must not pass for the answer
        target = with_unit_after(words.say("subtotal"), words, rule.target.unit)
    cells = [
        "" if isnan(value) else words.digits(value, places)
        for value, places in zip(table.cells.ravel().tolist(), table.places.ravel().tolist(), strict=True)
    ]

    def texts(values: Floats) -> list[str]:
        return [words.digits(value) for value in values.tolist()]

    heads = [texts(axis.values) for axis in table.axes]
    if table.cells.ndim == 2:
        rows = [cells[i : i + len(heads[1])] for i in range(0, len(cells), len(heads[1]))]
        if len(heads[1]) > len(heads[0]):
            names, heads, rows = names[::-1], heads[::-1], [list(row) for row in zip(*rows, strict=True)]
        return _cut_two_way(names, target, heads, rows, paper)
    lists = [
        (name, words.say("points"), head, texts(points))
        for name, head, points in zip(names, heads, table.points, strict=False)
    ]
    lists.append(
        (words.say("total"), target, texts(table.totals.values), cells)
        if table.totals
        else (names[0], target, heads[0], cells)
    )
    return [block for each in lists for block in _cut_one_way(*each, paper)]


def _cut_one_way(
    given: Markup, found: Markup, keys: list[str], cells: list[str], paper: Paper
) -> list[Block]:
    """Set a list in pairs of columns. No block is taller than a page, so the order never breaks."""
    across = int(paper.text_width / (PAIR_WIDTH * min(1, paper.zoom) * max(1, paper.zoom / 1.2)))
    tallest = int((paper.height - 60) / (6 * paper.zoom))
    pairs = list(zip(keys, cells, strict=True))
    size = ceil(len(pairs) / ceil(len(pairs) / (across * tallest)))
    blocks = [arrange_in_columns(pairs[start : start + size], across) for start in range(0, len(pairs), size)]
    return [(len(rows), {"two_way": False, "given": given, "found": found, "rows": rows}) for rows in blocks]


def _cut_two_way(
    names: list[Markup], target: Markup, heads: list[list[str]], rows: list[list[str]], paper: Paper
) -> list[Block]:
    zoom = max(1, paper.zoom / 1.17)
    widest = zoom * max(measure_width(text) for texts in (heads[1], *rows) for text in texts)
    stub = max(18 * zoom, zoom * max(map(measure_width, heads[0])) + 4)
    most = max(1, int((paper.text_width - stub) / (widest + CELL_PADDING)))
    across = ceil(len(heads[1]) / ceil(len(heads[1]) / most))
    shared = {"two_way": True, "down": names[0], "across": names[1], "found": target, "stub": f"{stub:.1f}mm"}

    def block(columns: slice) -> TemplateData:
        cells = [(head, _join_blanks(row[columns])) for head, row in zip(heads[0], rows, strict=True)]
        return {**shared, "heads": heads[1][columns], "rows": cells}

    return [(len(rows), block(slice(start, start + across))) for start in range(0, len(heads[1]), across)]


def _join_blanks(cells: list[str]) -> list[tuple[str, int]]:
    """Give each cell its span. Blank neighbours become one, since each costs as much to lay out."""
    runs = [list(run) for _, run in groupby(cells, key=bool)]
    return [each for run in runs for each in ([(text, 1) for text in run] if run[0] else [("", len(run))])]
