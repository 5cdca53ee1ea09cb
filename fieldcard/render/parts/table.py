"""Cut a lookup table into blocks that fit the width of the page."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil, isnan
from typing import Any

from markupsafe import Markup

from fieldcard.aids.scale import width_of
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.language.words import Words
from fieldcard.render.job import Job
from fieldcard.render.paper import Paper
from fieldcard.render.parts.names import heading, with_unit_after
from fieldcard.rule import Floats

CELL_PADDING = 1.7  # mm
PAIR_WIDTH = 44  # mm for a value and its estimate, with their headings


def cut_into_blocks(job: Job, words: Words, table: LookupTable, paper: Paper) -> list[dict[str, Any]]:
    rule = job.rule
    names = [heading(job.spec, words, m.column, m.unit) for m in rule.measures]
    target = heading(job.spec, words, rule.target.column, rule.target.unit)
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
        return _two_way(names, target, heads, rows, paper)
    lists = [
        (name, words.say("points"), head, texts(points))
        for name, head, points in zip(names, heads, table.points, strict=False)
    ]
    lists.append(
        (words.say("total"), target, texts(table.totals.values), cells)
        if table.totals
        else (names[0], target, heads[0], cells)
    )
    return [block for each in lists for block in _one_way(*each, paper)]


def _one_way(
    given: Markup, found: Markup, keys: list[str], cells: list[str], paper: Paper
) -> list[dict[str, Any]]:
    """Pairs of columns, read downward. No block is taller than a page, so the order never breaks."""
    across = int(paper.text_width / (PAIR_WIDTH * min(1, paper.zoom) * max(1, paper.zoom / 1.2)))
    tallest = int((paper.height - 60) / (6 * paper.zoom))
    pairs = list(zip(keys, cells, strict=True))
    size = ceil(len(pairs) / ceil(len(pairs) / (across * tallest)))
    found_blocks = []
    for start in range(0, len(pairs), size):
        part = pairs[start : start + size]
        found_blocks.append(
            {"two_way": False, "given": given, "found": found, "rows": arrange_in_columns(part, across)}
        )
    return found_blocks


def arrange_in_columns(pairs: Sequence[tuple[str, str]], across: int) -> list[list[tuple[str, str]]]:
    """Rows of a table whose pairs are read downward."""
    down = ceil(len(pairs) / across)
    columns = ceil(len(pairs) / down)
    return [[*pairs[row::down], ("", "")][:columns] for row in range(down)]


def _two_way(
    names: list[Markup], target: Markup, heads: list[list[str]], rows: list[list[str]], paper: Paper
) -> list[dict[str, Any]]:
    zoom = max(1, paper.zoom / 1.17)
    widest = zoom * max(width_of(text) for texts in (heads[1], *rows) for text in texts)
    stub = max(18 * zoom, zoom * max(map(width_of, heads[0])) + 4)
    most = max(1, int((paper.text_width - stub) / (widest + CELL_PADDING)))
    across = ceil(len(heads[1]) / ceil(len(heads[1]) / most))
    return [
        {
            "two_way": True,
            "down": names[0],
            "across": names[1],
            "found": target,
            "stub": f"{stub:.1f}mm",
            "heads": heads[1][start : start + across],
            "rows": [
                (head, _runs(row[start : start + across])) for head, row in zip(heads[0], rows, strict=True)
            ],
        }
        for start in range(0, len(heads[1]), across)
    ]


def _runs(cells: list[str]) -> list[tuple[str, int]]:
    """Each cell with its span. Blank neighbours become one, since an empty cell costs as much to lay out."""
    runs = [list(run) for _, run in groupby(cells, key=bool)]
    return [each for run in runs for each in ([(text, 1) for text in run] if run[0] else [("", len(run))])]
