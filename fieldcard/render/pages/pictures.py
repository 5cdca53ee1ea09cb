"""pictures.pdf: from the tape to the dose in digits and pictures, for someone who does not read.

Arrows lead through it, since numbered steps would be taken for the numbered bands.
"""

from collections.abc import Callable
from functools import cache, partial
from math import ceil

from fieldcard.aids.sample_animals import make_example
from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.label_pictures import SCALE_SHAPE, draw_hanging_scale, draw_sachets
from fieldcard.render.drawing.pictograms import WAIT_SHAPE, draw_pictogram, draw_wait
from fieldcard.render.drawing.svg import Svg, SvgImage
from fieldcard.render.drawing.syringes import Syringe, draw_syringes
from fieldcard.render.drawing.tablets import choose_pitch, draw_tablets
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.pictures.drug_panels import DrugPanel
from fieldcard.render.pictures.picture_layout import WARNING_FRAME, PictureLayout, PictureSizes
from fieldcard.render.pictures.picture_sides import PictureSide, list_sides

# The room for words is estimated, and then allowed more generously until the sides hold them.
ALLOWANCES = (1, 1.15, 1.6)
GRID_DRAWING = 28  # mm high, on pocket paper


def build_page(inputs: PageInputs) -> Page:
    assert inputs.rule.doses
    layout = PictureLayout(inputs, inputs.rule.doses, PictureSizes(inputs.paper))
    sides = {allowance: list_sides(layout, allowance) for allowance in ALLOWANCES}
    counts = {each: len(sides[each]) + _plan_grid(layout, each)[0] for each in sides}
    layouts = [Layout("roomy", counts[each], elastic=False, heights={"allowance": each}) for each in sides]
    flowing = layouts[-1]._replace(name="flowing", most_pages=4 * layouts[-1].most_pages)
    data: TemplateData = {
        "list_sides": cache(lambda allowance: [_describe_side(layout, side) for side in sides[allowance]]),
        "grid_side": layout.grid and cache(partial(_describe_grid, layout)),
        "lookup": layout.table,
        "trait": layout.trait,
        "small_print": layout.small_print,
        "sizes": layout.sizes,
        "scale": layout.scale,
        "small_scale": _draw_scale(layout, layout.sizes.scale),
        "pictogram": partial(_draw_sign, inputs),
    }
    return Page(inputs.paper, (*layouts, flowing), data)


def _plan_grid(layout: PictureLayout, allowance: float) -> tuple[int, float]:
    """Return the sides that a grid takes, and its height in mm."""
    if not layout.grid:
        return 0, 0
    side, words = layout.inputs.paper.text_height, allowance * layout.measure_small_print(is_full=True)
    first = side - words - GRID_DRAWING * layout.sizes.zoom - 2 * layout.sizes.gap - 2
    # No strip is split, so part of each full side is lost.
    more = max(0, ceil((layout.grid.room[0] - first) / (0.8 * side)))
    return 1 + more, first + 0.8 * side * more


def _describe_grid(layout: PictureLayout, allowance: float) -> TemplateData:
    """Describe the grid's sides. Arrows show the example's moves: along, down, and back to its band."""
    inputs, grid, shape = layout.inputs, layout.grid, layout.inputs.assets.drawing_shape
    assert grid
    height = min(GRID_DRAWING * layout.sizes.zoom, 0.6 * inputs.paper.text_width / shape)
    values, band = inputs.rule.readings(make_example(inputs.rule)), grid.example[2]
    order = {grid.plan.across: "left" if inputs.words.language.rtl else "right", 1 - grid.plan.across: "down"}
    return {
        "drawing": f"width:{height * shape:.2f}mm;height:{height:.2f}mm",
        "moves": [
            (inputs.steps.measures[i], inputs.words.number(values[i][0]), way) for i, way in order.items()
        ],
        "mark": band >= 0 and _draw_mark(layout, band, 0.7 * layout.sizes.mark),
        "strips": grid.describe(_plan_grid(layout, allowance)[1]),
    }


def _describe_side(layout: PictureLayout, side: PictureSide) -> TemplateData:
    rows = [
        {"band": band, "height": height, "mark": _draw_mark(layout, band, height - 2)}
        for band, height in side.dose_rows.items()
    ]
    return {
        "ranges": _describe_ranges(layout, side) if side.range_rows else None,
        "drugs": [_describe_drug(layout, side, index) for index in side.drugs],
        "rows": rows,
    }


def _describe_ranges(layout: PictureLayout, side: PictureSide) -> TemplateData:
    """A side whose bands no tape reaches shows the hanging scale in place of the drawing."""
    table, shape = layout.table, layout.inputs.assets.drawing_shape
    drawing = min(layout.drawing_width - 1, side.top * shape)
    heights = {band: height for band, height in side.range_rows.items() if band >= 0}
    is_measured = any(band in table.cells for band in heights)
    scale_height = min(side.top, layout.drawing_width / SCALE_SHAPE)
    rows = [
        {
            "band": band,
            "height": height,
            "cells": table.cells.get(band, [[]] * (len(table.headings) or 1)),
            "mark": _draw_mark(layout, band, height - 1.2),
        }
        for band, height in heights.items()
    ]
    return {
        "rows": rows,
        "top": side.top,
        "is_measured": is_measured,
        "large_scale": None if is_measured else _draw_scale(layout, scale_height),
        "drawing_width": layout.drawing_width,
        "drawing": f"width:{drawing:.2f}mm;height:{drawing / shape:.2f}mm",
        "no_dose_height": side.range_rows[-1],
    }


def _describe_drug(layout: PictureLayout, side: PictureSide, index: int) -> TemplateData:
    inputs, drug = layout.inputs, layout.chart.drugs[index]
    height, across = layout.size_withdrawal_pictures(side.drugs)
    periods = dict(drug.withdrawal)
    waits = [
        _draw(inputs, WAIT_SHAPE * height, height, partial(draw_wait, food=food, days=periods.get(food)))
        | {"alt": inputs.words.say(f"food_{food}")}
        for food in layout.foods
    ]
    columns, width, _ = layout.arrange_panels(index, layout.measure_dose_width(side.drugs))
    return {
        "text": layout.texts[index],
        "panels": [[_describe_panel(inputs, panel, width) for panel in column] for column in columns],
        "panel_width": width,
        "amounts": _draw_amounts(layout, side, index),
        "waits": [waits[start : start + across] for start in range(0, len(waits), across)],
        "wait_words": layout.write_under_amounts(index),
    }


def _describe_panel(inputs: PageInputs, panel: DrugPanel, width: float) -> TemplateData:
    width -= 2 * WARNING_FRAME * panel.is_warning
    picture = panel.draw and _draw(inputs, width, panel.height * width, panel.draw)
    return {"picture": picture, "words": panel.words, "is_warning": panel.is_warning}


def _draw_amounts(layout: PictureLayout, side: PictureSide, index: int) -> dict[int, TemplateData]:
    """Draw a drug's amount for each band of a side, or a cross where it has none."""
    inputs, drug, width = layout.inputs, layout.chart.drugs[index], layout.measure_dose_width(side.drugs)
    cells = {b: (amount, height - 1) for b, height in side.dose_rows.items() if (amount := drug.amount_at(b))}
    over = {band: layout.measure_over_amount(index, amount) for band, (amount, _) in cells.items()}
    rooms = {band: height - sum(over[band]) for band, (_, height) in cells.items()}
    if drug.unit == "tablet":
        pitch = choose_pitch(width, cells.values())
        draws = {b: partial(draw_tablets, amount=amount, pitch=pitch) for b, (amount, _) in cells.items()}
    else:
        syringe = Syringe.of(drug)
        fills = {b: syringe.list_fills(amount, drug.count_sites(amount)) for b, (amount, _) in cells.items()}
        # One size serves every band, since two sizes would be two syringes.
        line = min((rooms[b] / syringe.count_lines(fills[b], width) for b in fills), default=0)
        draws = {b: partial(draw_syringes, syringe=syringe, fills=fills[b], height=line) for b in fills}
    cross = _draw_sign(inputs, "no", layout.sizes.wait)
    drawn: dict[int, TemplateData] = {
        band: {"picture": cross, "sachets": None, "is_shared": False} for band in side.dose_rows
    }
    for band, (sachets, words) in over.items():
        drawn[band] |= {"picture": _draw(inputs, width, rooms[band], draws[band]), "is_shared": bool(words)}
        if drug.powder and sachets:
            draw = partial(draw_sachets, powder=drug.powder, amount=cells[band][0])
            drawn[band]["sachets"] = _draw(inputs, width, sachets, draw)
    return drawn


def _draw_mark(layout: PictureLayout, band: int, room: float) -> SvgImage:
    width, height = layout.sizes.mark, min(room, layout.sizes.mark)
    size = min(0.66 * height, (0.45 if band < 9 else 0.36) * width)
    box = 0.1, 0.1, width - 0.1, height - 0.1
    return _draw(layout.inputs, width, height, lambda svg: draw_band(svg, band, box, size))


def _draw_scale(layout: PictureLayout, height: float) -> SvgImage:
    draw = partial(draw_hanging_scale, animal=layout.animal)
    return _draw(layout.inputs, SCALE_SHAPE * height, height, draw)


def _draw_sign(inputs: PageInputs, name: str, size: float) -> SvgImage:
    return _draw(inputs, size, size, lambda svg: draw_pictogram(svg, name, size / 2, size / 2, size))


def _draw(inputs: PageInputs, width: float, height: float, draw: Callable[[Svg], None]) -> SvgImage:
    draw(svg := Svg(width, height, inputs.assets.fonts, inputs.words.digits))
    return svg.image()
