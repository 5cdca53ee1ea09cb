"""What the lists and grids of a lookup table share: the text of their cells, and each cell's dose band."""

from collections.abc import Callable
from math import isnan
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from fieldcard.aids.sample_animals import make_example
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.render.document import TemplateData
from fieldcard.render.doses.band_margin import write_band_margin
from fieldcard.render.drawing.bands import COLOURS
from fieldcard.render.parts.names import with_unit_after
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.score_words import write_score_word
from fieldcard.render.parts.text_size import POINT
from fieldcard.rule import Adjustment, Ints

DIGIT = 0.572 * POINT  # mm for each pt of type size
LEAST_TYPE = 8.02  # pt


class Block(NamedTuple):
    """A block is a part of a table that has its own headings."""

    lines: int
    describe: Callable[[float], TemplateData]  # given the height of a line in mm


def write_cells(inputs: PageInputs, table: LookupTable) -> list[list[str]]:
    """Write the cells in rows, one for each heading of the first measure or for each total of points."""
    values: list[list[float]] = table.cells.reshape(len(table.cells), -1).tolist()
    places: list[list[int]] = table.places.reshape(len(values), -1).tolist()
    return [
        ["" if isnan(value) else inputs.words.digits(value, count) for value, count in zip(*row, strict=True)]
        for row in zip(values, places, strict=True)
    ]


def find_bands(inputs: PageInputs, table: LookupTable) -> Ints | None:
    """Return each cell's dose band, or -1, in the same rows. A subtotal has no band."""
    if not (inputs.rule.doses and table.is_final):
        return None
    return inputs.rule.doses.find_bands(table.cells.reshape(len(table.cells), -1))


def tint_cell(band: int) -> str:
    """Return the style of a cell in its band's colour, made paler so that digits survive a photocopy."""
    pale = bytes((value + 255) // 2 for value in bytes.fromhex(COLOURS[band % len(COLOURS)][1:]))
    return f"background:#{pale.hex() if band >= 0 else 'fff'}"


def find_example(inputs: PageInputs, table: LookupTable) -> tuple[int, int] | None:
    """Return the row and column of the example's cell. It has no cell if its measures cannot go together."""
    animal = make_example(inputs.rule)
    index = table.cell(inputs.rule.readings(animal))
    index += tuple(inputs.rule.groups(animal)) if table.by_boxes else ()
    if np.isnan(table.cells[index][0]):
        return None
    return divmod(int(np.ravel_multi_index(index, table.cells.shape)[0]), int(table.cells[0].size))


def find_example_rows(table: LookupTable) -> list[int]:
    return [int(rows[0]) for rows in table.find_rows(table.rule.readings(make_example(table.rule)))]


def name_cells(inputs: PageInputs, table: LookupTable) -> Markup:
    if table.is_final:
        return inputs.names.heading(inputs.rule.target.column)
    return with_unit_after(inputs.words.say("subtotal"), inputs.words, inputs.rule.target.unit)


def name_boxes(inputs: PageInputs, adjustment: Adjustment) -> list[Markup]:
    """Name each of an adjustment's boxes, after its word if it is a score that has one."""
    stated = inputs.wording.of(adjustment.column)
    names = []
    for box, group in enumerate(adjustment.groups):
        word = write_score_word(inputs.words, stated, adjustment, box)
        name = inputs.names.group(adjustment, group)
        names.append(Markup('<span class="score-word">{}</span> {}').format(word, name) if word else name)
    return names


def write_reading_rule(inputs: PageInputs, table: LookupTable) -> Markup:
    if table.axes[0].rounds_down:
        return inputs.words.say("pictures_between")
    nearest = inputs.words.say("read_table_up" if table.axes[0].ties_up else "read_table_down")
    margin = write_band_margin(inputs, table, sentence="rounded_near_band_edge")
    return Markup("{} <b>{}</b>").format(nearest, margin) if margin else nearest
