"""pictures.pdf: from the tape to the dose in digits and pictures, for someone who does not read.

Arrows lead through it, since numbered steps would be taken for the numbered bands.
"""

from collections.abc import Callable
from functools import cache, partial

from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.pictograms import WAIT_SHAPE, draw_pictogram, draw_wait
from fieldcard.render.drawing.svg import Svg, SvgImage
from fieldcard.render.drawing.syringes import Syringe, draw_syringes
from fieldcard.render.drawing.tablets import choose_pitch, draw_tablets
from fieldcard.render.parts.drug_words import write_strength
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.picture_layout import PictureLayout, Side, Sizes
from fieldcard.rule.drug import Drug

# The room for words is estimated, and then allowed more generously until the sides hold them.
ALLOWANCES = (1, 1.15, 1.6)


def build_page(inputs: PageInputs) -> Page:
    assert inputs.rule.doses
    layout = PictureLayout(inputs, inputs.rule.doses, Sizes.of(inputs.paper))
    sides = {allowance: layout.list_sides(allowance) for allowance in ALLOWANCES}
    layouts = [
        Layout("roomy", len(sides[each]), elastic=False, heights={"allowance": each}) for each in sides
    ]
    flowing = layouts[-1]._replace(name="flowing", most_pages=4 * layouts[-1].most_pages)
    data: TemplateData = {
        "list_sides": cache(lambda allowance: [_describe_side(layout, side) for side in sides[allowance]]),
        "lookup": layout.table,
        "trait": layout.trait,
        "small_print": layout.small_print,
        "sizes": layout.sizes,
        "pictogram": partial(_draw_sign, inputs),
    }
    return Page(inputs.paper, (*layouts, flowing), data)


def _describe_side(layout: PictureLayout, side: Side) -> TemplateData:
    shape = layout.inputs.assets.drawing_shape
    drawing = min(layout.drawing_width - 1, side.top * shape)
    rows = [
        {
            "band": band,
            "height": height,
            "mark": _draw_mark(layout, band, height - 2),
            "lookup_height": side.range_rows[band],
            "lookup_mark": _draw_mark(layout, band, side.range_rows[band] - 1.2),
        }
        for band, height in side.dose_rows.items()
    ]
    return {
        "drugs": [_describe_drug(layout, side, index) for index in side.drugs],
        "rows": rows,
        "top": side.top,
        "drawing_width": layout.drawing_width,
        "drawing": f"width:{drawing:.2f}mm;height:{drawing / shape:.2f}mm",
        "no_dose_height": side.range_rows[-1],
    }


def _describe_drug(layout: PictureLayout, side: Side, index: int) -> TemplateData:
    inputs, drug, (height, across) = (
        layout.inputs,
        layout.chart.drugs[index],
        layout.measure_waits(side.drugs),
    )
    periods = dict(drug.withdrawal)
    waits = [
        _draw(inputs, WAIT_SHAPE * height, height, partial(draw_wait, food=food, days=periods.get(food)))
        | {"alt": inputs.words.say(f"food_{food}")}
        for food in layout.foods
    ]
    return {
        "index": index,
        "tablet_strength": write_strength(inputs.words, drug) if drug.unit == "tablet" else "",
        "amounts": _draw_amounts(layout, side, drug),
        "waits": [waits[start : start + across] for start in range(0, len(waits), across)],
    }


def _draw_amounts(layout: PictureLayout, side: Side, drug: Drug) -> dict[int, SvgImage]:
    """Draw a drug's amount for each band of a side, or a cross where it has none."""
    inputs, width = layout.inputs, layout.measure_dose_width(side.drugs)
    cells = {
        b: (drug.amounts[b], height - 1) for b, height in side.dose_rows.items() if b < len(drug.amounts)
    }
    if drug.unit == "tablet":
        draw = partial(draw_tablets, pitch=choose_pitch(width, cells.values()))
    else:
        draw = partial(draw_syringes, syringe=Syringe.of(drug))
    drawn = dict.fromkeys(side.dose_rows, _draw_sign(inputs, "no", layout.sizes.wait))
    for band, (amount, height) in cells.items():
        drawn[band] = _draw(inputs, width, height, partial(draw, amount=amount))
    return drawn


def _draw_mark(layout: PictureLayout, band: int, room: float) -> SvgImage:
    width, height = layout.sizes.mark, min(room, layout.sizes.mark)
    size = min(0.66 * height, (0.45 if band < 9 else 0.36) * width)
    box = 0.1, 0.1, width - 0.1, height - 0.1
    return _draw(layout.inputs, width, height, lambda svg: draw_band(svg, band, box, size))


def _draw_sign(inputs: PageInputs, name: str, size: float) -> SvgImage:
    return _draw(inputs, size, size, lambda svg: draw_pictogram(svg, name, size / 2, size / 2, size))


def _draw(inputs: PageInputs, width: float, height: float, draw: Callable[[Svg], None]) -> SvgImage:
    draw(svg := Svg(width, height, inputs.assets.fonts, inputs.words.digits))
    return svg.image()
