"""The lookup table of a rule with one measure, where it is short enough for a card or a sheet."""

from math import ceil

from fieldcard.aids.table import TABLE
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.render.document import TemplateData
from fieldcard.render.parts.notes import write_aid_accuracy
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.pairs import Pairs
from fieldcard.render.parts.table_cells import write_reading_rule

LEAST_LINE = 3.5  # mm
MOST_LINE = 6.5
AMPLE_SIDE = 38  # mm
AMPLE_ROWS = 20


def describe_short_table(inputs: PageInputs, width_mm: float, most_rows: int) -> TemplateData | None:
    """Describe the verified table, unless it needs more than this width and this many rows."""
    if len(inputs.rule.measures) != 1 or not inputs.result.allows(TABLE.id):
        return None
    table = inputs.make_aid(TABLE.id, LookupTable)
    pairs, zoom = Pairs.of(inputs, table), inputs.paper.zoom
    sides = ceil(len(pairs.keys) / max(1, most_rows))
    if most_rows < 1 or sides > pairs.count_sides(width_mm):
        return None
    # More sides leave each row more height, so long as the type need not shrink for them.
    wanted = max(int(width_mm / AMPLE_SIDE / zoom), ceil(len(pairs.keys) / AMPLE_ROWS))
    sides = max(sides, min(wanted, pairs.count_sides(width_mm, 11 * zoom)))
    (block,) = pairs.cut(width_mm, sides, 11 * zoom, most_rows)
    return {
        "is_final": table.is_final,
        "rows": block.lines,
        "room": (block.lines * LEAST_LINE, block.lines * MOST_LINE * zoom),
        # These are functions, so that only a page that prints them needs them translated.
        "how": lambda: write_reading_rule(inputs, table),
        "accuracy": lambda: write_aid_accuracy(inputs, TABLE.id, "table"),
        "set_out": lambda height: block.describe(height / block.lines),
    }
