"""table.pdf: a lookup table on one page where it fits, and otherwise on as many as it needs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil, prod

import numpy as np
from markupsafe import Markup

from fieldcard.aids.sample_animals import make_example
from fieldcard.aids.table import TABLE
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.paper import Paper
from fieldcard.render.parts.grid import TableGrid
from fieldcard.render.parts.net_effects import describe_net_effects
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.pairs import LEADING, Pairs
from fieldcard.render.parts.steps import describe_looked_up_example, with_band, write_points_sum, write_sum
from fieldcard.render.parts.table_cells import DIGIT, Block, find_example, write_reading_rule
from fieldcard.render.parts.text_size import POINT
from fieldcard.rule.digits import plain

# The least, the usual and the greatest height of a line in mm. The last two grow with the paper.
GRID_LINES = 3.12, 3.2, 6.4
LIST_LINES = 3.5, 3.9, 7.6
BLOCK_HEAD = 11  # mm
LARGEST_TYPE = 11.5  # pt, before it grows with the paper
REMINDER_TYPE = 8  # pt, of the limits at the head of each later page


def build_page(inputs: PageInputs) -> Page:
    paper, table = inputs.paper, inputs.make_aid(TABLE.id, LookupTable)
    effects = table.net_effects
    net = None if effects is None else describe_net_effects(inputs, effects, paper.text_width)
    height = _estimate_room(inputs, table)
    is_grid = len(table.axes) > 1 and not table.totals
    least, usual, most = GRID_LINES if is_grid else LIST_LINES
    usual, most = usual * paper.zoom, most * paper.zoom
    blocks = _cut_grids(inputs, table) if is_grid else _cut_lists(inputs, table, height, usual)
    lines = sum(block.lines for block in blocks["tight"])
    spare = height - len(blocks["tight"]) * BLOCK_HEAD

    def set_out(layout: str, room: Callable[[str, float, float], float]) -> list[TemplateData]:
        if layout not in ("roomy", "tight"):
            return [block.describe(usual) for block in blocks[layout]]
        line = room("table", lines * (usual if layout == "roomy" else least), lines * most) / lines
        return [block.describe(line) for block in blocks["tight"]]

    # A layout that is far too small is not worth the time that it takes to try.
    guides = sum(bool(inputs.wording.of(each.column).guide) for each in inputs.rule.adjustments)
    layouts = [Layout("roomy", 1)] if lines * usual + (10 + 35 * guides) * paper.zoom < spare else []
    layouts += [Layout("tight", 1)] if lines * least < spare + 45 else []
    most_pages = 30 + 2 * len(blocks["plain"]) + sum(block.lines for block in blocks["plain"]) // 10
    layouts += [Layout(name, most_pages, elastic=False) for name in ("flowing", "plain")]
    data: TemplateData = {
        "set_out": set_out,
        "body_size": lambda layout: max(9, (0.86 if layout == "tight" else 0.92) * paper.type_size),
        "instructions": _write_instructions(inputs, table),
        "is_final": table.is_final,
        "net": net,
        "example": _describe_example(inputs, table),
        "wide": paper.text_width > 150,
        "dose_room": partial(_find_dose_room, inputs),
        "reminder_height": partial(_estimate_reminder, paper),
    }
    return Page(paper, tuple(layouts), data)


def _write_instructions(inputs: PageInputs, table: LookupTable) -> list[Markup]:
    say = inputs.words.say
    sentences = [say("read_table_set")] if len(table.axes) > 2 and not table.totals else []
    sentences.append(write_reading_rule(inputs, table))
    if table.totals:
        has_grid = len(table.points) < len(table.axes)
        sentences.append(say("read_table_parts" if has_grid else "read_table_points"))
    return [*sentences, say("blank_cells")] if np.isnan(table.cells).any() else sentences


def _estimate_room(inputs: PageInputs, table: LookupTable) -> float:
    """Guess the height in mm that one page leaves for the table."""
    rule, paper = inputs.rule, inputs.paper
    taken = 72 + 3 * len(rule.measures) + (8 * len(rule.adjustments) if table.by_boxes else 0)
    if not table.is_final:
        boxes = sorted(len(adjustment.groups) for adjustment in rule.adjustments)
        taken += 18 + 4 * prod(boxes[:-1])
    if rule.doses:
        taken += 50 + 4 * len(rule.doses.drugs) + 4 * min(20, len(rule.doses.spans))
    return paper.text_height - taken * paper.zoom


def _cut_grids(inputs: PageInputs, table: LookupTable) -> dict[str, list[Block]]:
    """Cut the grids of estimates, or of points, into blocks for each layout."""
    width, largest = inputs.paper.text_width, LARGEST_TYPE * inputs.paper.zoom
    grids = [TableGrid.of_points(inputs, table, group, width) for group in table.points if group[1:]]
    if len(table.axes) > 1 and not table.totals:
        grids = TableGrid.list_estimates(inputs, table, width)
    blocks = [block for grid in grids for block in grid.cut(width, largest)]
    apart = [block for grid in grids for block in replace(grid, joined=False).cut(width, largest)]
    return {"tight": blocks, "flowing": [*blocks], "plain": apart}


def _cut_lists(inputs: PageInputs, table: LookupTable, height: float, line: float) -> dict[str, list[Block]]:
    """Cut the list, and any grids and lists of points before it, into blocks for each layout."""
    paper, last = inputs.paper, Pairs.of(inputs, table)
    width, largest = paper.text_width, LARGEST_TYPE * paper.zoom
    lists = [last.list_points(inputs, table, index) for index, *others in table.points if not others]

    def choose_sides(pairs: Pairs) -> int:
        """Take the fewest sides that let the type be as large as it can be on one page."""
        most = max(1, pairs.count_sides(width))

        def find_size(sides: int) -> float:
            line = (height - BLOCK_HEAD) / ceil(len(pairs.keys) / sides)
            return min(pairs.fit_type(width, sides, largest), line / LEADING / POINT)

        fewest = max(1, min(2, pairs.count_sides(width, largest)))
        return most if table.points or height < BLOCK_HEAD else max(range(fewest, most + 1), key=find_size)

    page = paper.text_height - (BLOCK_HEAD + 5 * len(last.traits) + 3) * paper.zoom
    limits = len(inputs.wording.cautions) + len(inputs.rule.measures) + len(inputs.rule.adjustments)
    # A block is never split, so the first is cut to fit under the steps, and each later one to fill a page.
    first = 0 if table.points else int((page - (72 + 5 * limits) * paper.zoom) / line)
    tallest = max(4, int((page - 16 - 2 * limits) / line / (2 if table.points else 1)))
    blocks = _cut_grids(inputs, table)
    for pairs in (*lists, *last.split_columns(width)):
        sides = max(1, pairs.count_sides(width, 8 * paper.zoom))
        blocks["tight"] += pairs.cut(width, choose_sides(pairs), largest, len(pairs.keys))
        blocks["flowing"] += pairs.cut(width, sides, largest, tallest, 0 if blocks["flowing"] else first)
        blocks["plain"] += pairs.cut(width, sides, largest, ceil(tallest / 3))  # under the longest headings
    return blocks


def _describe_example(inputs: PageInputs, table: LookupTable) -> TemplateData | None:
    rule, words, animal = inputs.rule, inputs.words, make_example(inputs.rule)
    if not (place := find_example(inputs, table)):
        return None
    cell, answer = table.cells.reshape(len(table.cells), -1)[place], table.read(animal)
    found = words.digits(cell, int(table.places.reshape(len(table.cells), -1)[place]))
    example = describe_looked_up_example(inputs, np.array([cell]))
    sums, result = example["sums"], example["answer"]
    if table.is_final:
        weight = inputs.names.value(rule.target.column, words.unmirrored(found))
        sums, result = [], with_band(inputs, weight, answer[0])
    elif table.net_effects is not None:
        effect = float(table.net_effects[tuple(rule.groups(animal))][0])
        sums = [words.unmirrored(write_sum(inputs, found, [effect], float(plain(answer[0], 12))))]
    points = write_points_sum(words, table.find_points(rule.readings(animal)))
    return {"sums": points + sums, "answer": result}


def _find_dose_room(inputs: PageInputs, layout: str) -> tuple[float, float, float, float]:
    paper, bands = inputs.paper, len(inputs.rule.doses.spans) if inputs.rule.doses else 0
    height = min(bands * (4.4 if layout == "tight" else 6), 90 if layout in ("roomy", "tight") else 150)
    return paper.text_width, height * paper.zoom, 9, 11 * paper.zoom


def _estimate_reminder(paper: Paper, text: Markup, layout: str) -> float:
    """Return the top margin in mm that holds this text. The last layout allows for the widest letters."""
    width = len(text.striptags()) * DIGIT * REMINDER_TYPE * (2 if layout == "plain" else 1.1)
    lines = ceil(width / paper.text_width) + (layout == "plain")
    return round(paper.margin + 3 + lines * 1.25 * REMINDER_TYPE * POINT, 1)
