"""The front of a dosing card: ranges of one measure, or a grid of two, that lead straight to a band."""

from itertools import product
from math import ceil

import numpy as np
from markupsafe import Markup

from fieldcard.aids.band_table import BAND_TABLE
from fieldcard.aids.band_table.band_grid import BandGrid
from fieldcard.aids.band_table.measure_ranges import MeasureRanges, Range
from fieldcard.aids.sample_animals import make_example
from fieldcard.render.document import TemplateData
from fieldcard.render.doses.band_grid import BandGridLayout
from fieldcard.render.paper import Paper
from fieldcard.render.parts.names import bold, join, write_letter
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.steps import write_sum
from fieldcard.render.parts.table_cells import name_boxes
from fieldcard.render.parts.text_size import POINT, measure_longest_word
from fieldcard.render.pictures.range_table import list_box_headings

MARK = 10  # mm across, on a pocket card
LEAST_ROW, EASY_ROW, MOST_ROW = 3.7, 5.4, 10
MOST_COLUMNS = 5
LONGEST_LIST = 12  # bands; a longer list with no tick boxes is set in two halves, side by side


def describe_band_table(inputs: PageInputs, paper: Paper) -> TemplateData | None:
    """Describe the band table, if it passed. Its `room` is its least and greatest height in mm."""
    if not inputs.result.allows(BAND_TABLE.id):
        return None
    rule, words, animal = inputs.rule, inputs.words, make_example(inputs.rule)
    assert rule.doses
    values = [float(x[0]) for x in rule.readings(animal)]
    boxes = [int(box[0]) for box in rule.groups(animal)]
    band = int(rule.doses.find_bands(inputs.steps.read(animal))[0])
    given = [words.number(value) for value in values]
    if len(rule.measures) == 1:
        data = _describe_ranges(inputs, paper, (boxes, band))
    else:
        plan = inputs.make_aid(BAND_TABLE.id, BandGrid).plan
        assert plan
        grid = BandGridLayout(inputs, plan, paper.text_width, 2.85 * paper.zoom)
        data = {"grid": grid, "room": grid.room, "how": grid.write_instructions()}
        # A grid with no boxes shows all its own limits, so a dense front need not list them.
        data["may_be_dense"] = not rule.adjustments
        data["spans"] = [words.with_unit(words.span(m.low, m.high), m.unit) for m in rule.measures]
        data["shifts"] = [[words.number(each, signed=True) for each in row.tolist()] for row in plan.shifts]
        if shifts := [float(row[box]) for row, box in zip(plan.shifts, boxes, strict=False)]:
            start = values[1 - plan.across]
            written = write_sum(inputs, words.digits(start), shifts, round(start + sum(shifts), 9))
            given[1 - plan.across] = words.unmirrored(written)
            data["shifted"] = grid.name(1 - plan.across)
            data["unit"] = words.unit(rule.measures[1 - plan.across].unit)
    said = [
        write_letter(a) + "\N{NO-BREAK SPACE}" + b for a, b in zip(inputs.steps.measures, given, strict=True)
    ]
    for adjustment, box in () if data["shifts"] else zip(rule.adjustments, boxes, strict=True):
        said.append(
            inputs.names.value(adjustment.column, inputs.names.group(adjustment, adjustment.groups[box]))
        )
    answer = (
        ("←" if words.language.rtl else "→")
        + "\N{NO-BREAK SPACE}"
        + bold(words.say("band") + "\N{NO-BREAK SPACE}" + words.number(band + 1))
    )
    return data | {"example": join([*said, answer], "\N{EN SPACE} ") if band >= 0 else ""}


def _describe_ranges(inputs: PageInputs, paper: Paper, example: tuple[list[int], int]) -> TemplateData:
    """One adjustment's boxes head the columns, and each way to tick the others' boxes has a table."""
    rule, words, names = inputs.rule, inputs.words, inputs.names
    assert rule.doses
    counts = [len(adjustment.groups) for adjustment in rule.adjustments]
    columns = inputs.make_aid(BAND_TABLE.id, MeasureRanges).list_ranges(rule.doses)
    cells = {
        way: _write_ranges(inputs, runs)
        for way, runs in zip(product(*map(range, counts)), columns, strict=True)
    }
    ems = 0.8 + measure_longest_word(
        *(text for own in cells.values() for texts in own.values() for text in texts)
    )
    width = (paper.text_width - MARK * paper.zoom) / (1 if counts else 2)
    most = max(1, min(MOST_COLUMNS, int(width / (ems * 0.9 * paper.type_size * POINT))))
    across = int(np.argmax([count if count <= most else 0 for count in counts] or [0]))
    others = [index for index in range(len(counts)) if index != across]
    shown = range(counts[across] if counts else 1)
    step = ceil(len(shown) / ceil(len(shown) / most))
    labels = name_boxes(inputs, rule.adjustments[across]) if counts else []
    pictures = list_box_headings(inputs, rule.adjustments[across], width / step - 2) if counts else []
    tables: list[TemplateData] = []
    for ticked, start in product(product(*(range(counts[index]) for index in others)), shown[::step]):
        part = shown[start : start + step]
        ways = [(*ticked[:across], box, *ticked[across:])[: len(counts)] for box in part]
        chosen = ((rule.adjustments[index], box) for index, box in zip(others, ticked, strict=True))
        bands = sorted({band for way in ways for band in cells[way]})
        tables.append(
            {
                "title": join(
                    (names.value(a.column, names.group(a, a.groups[at])) for a, at in chosen), " | "
                ),
                "heads": [(labels[box], pictures[box]) for box in part if counts],
                "rows": {b: [(cells[w].get(b, []), ([*w], b) == example) for w in ways] for b in bands},
            }
        )
    is_halved = not counts and len(tables[0]["rows"]) > LONGEST_LIST
    if is_halved:
        listed = list(tables[0]["rows"].items())
        middle, width = ceil(len(listed) / 2), width - MARK * paper.zoom
        tables = [tables[0] | {"rows": dict(half)} for half in (listed[:middle], listed[middle:])]
    rows = sum(
        max(len(texts) for texts, _ in row)
        for table in (tables[:1] if is_halved else tables)
        for row in table["rows"].values()
    )
    name = (
        write_letter(inputs.steps.measures[0]) + "\N{NO-BREAK SPACE}" + names.heading(rule.measures[0].column)
    )
    choices = ["ranges_choose_table"] * bool(others) + ["ranges_choose"] * bool(counts)
    how = (
        words.say("ranges_find", measure=bold(name)),
        words.say("pictures_between"),
        words.say("ranges_none"),
    )
    return {
        "grid": None,
        "may_be_dense": False,
        "shifts": [],
        "tables": [table for table in tables if table["rows"]],
        "is_halved": is_halved,
        "measure": name,
        "trait": names.heading(rule.adjustments[across].column) if counts else "",
        "room": (rows * LEAST_ROW * paper.zoom, rows * MOST_ROW * paper.zoom),
        "easy_height": rows * EASY_ROW * paper.zoom,
        "size_rows": lambda height: {
            "height": round(height / rows, 2),
            "type": round(min(14 * paper.zoom, width / step / ems / POINT, 0.8 * height / rows / POINT), 2),
            "mark": (MARK * paper.zoom - 0.5, min(height / rows - 0.5, 0.8 * MARK * paper.zoom)),
        },
        "mark_width": MARK * paper.zoom,
        "how": join([*map(words.say, choices), *how]),
    }


def _write_ranges(inputs: PageInputs, runs: list[Range]) -> dict[int, list[Markup]]:
    """Write each band's ranges. A rule that falls and then rises gives a band more than one."""
    texts: dict[int, list[Markup]] = {}
    for first, last, band in (run for run in runs if run.band >= 0):
        texts.setdefault(band, []).append(
            inputs.words.span(first, last) if first < last else inputs.words.number(first)
        )
    return texts
