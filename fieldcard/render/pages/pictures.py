"""pictures.pdf: from the tape to the dose in digits and pictures, for someone who does not read.

Arrows lead through it, since numbered steps would be taken for the numbered bands.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import ceil

from markupsafe import Markup

from fieldcard.aids.pictures import PICTURES
from fieldcard.aids.pictures.measure_ranges import MeasureRanges
from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.drawing import syringes, tablets
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.pictograms import WAIT_SHAPE, draw_pictogram, draw_wait
from fieldcard.render.drawing.svg import Svg, SvgImage
from fieldcard.render.drawing.syringes import Syringe, draw_syringes
from fieldcard.render.drawing.tablets import choose_pitch, draw_tablets
from fieldcard.render.parts.doses import write_strength
from fieldcard.render.parts.notes import describe_rule
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.range_table import POINT, RangeTable
from fieldcard.rule.dose_chart import DoseChart, Drug, Food

# Room for words is first estimated, and then allowed more generously until the pages hold them.
ALLOWANCES = (0.85, 1, 1.2, 1.5, 2.2)
PADDING = 1.5  # mm, at each side of a dose


def build_page(inputs: PageInputs) -> Page:
    assert inputs.rule.doses
    sides = _Sides(inputs, inputs.rule.doses)
    layouts = [
        Layout("roomy", len(sides.divide(each)), elastic=False, heights={"allowance": each})
        for each in ALLOWANCES
    ]
    flowing = Layout("flowing", 4 * layouts[-1].most_pages, elastic=False, heights=layouts[-1].heights)
    data: TemplateData = {
        "list_sides": sides.describe,
        "lookup": sides.table,
        "sizes": sides.sizes,
        "pictogram": sides.draw_pictogram,
    }
    return Page(inputs.paper, (*layouts, flowing), data)


@dataclass(frozen=True)
class _Sides:
    """Shares the drugs and the bands among sides, each of which is complete in itself. Sizes are in mm."""

    inputs: PageInputs
    chart: DoseChart

    @cached_property
    def sizes(self) -> dict[str, float]:
        zoom = (self.inputs.paper.text_width / 95) ** 0.6
        return {
            "zoom": zoom,
            "mark": 9 * zoom,
            "arrow": 4.5 * zoom,
            "cross": 3.6 * zoom,
            "tape": 14 * zoom,
            "gap": 2.2 * zoom,
            "picture": 9 * zoom**1.5,
            "wait": 6.5 * zoom,
            "name": 10 * zoom**0.8,  # pt
            "small": 7 if zoom < 1.2 else round(5.3 * zoom, 1) if zoom > 1.6 else 8,  # pt
        }

    @cached_property
    def table(self) -> RangeTable:
        columns = self.inputs.make_aid(PICTURES.id, MeasureRanges).list_ranges(self.chart)
        share = min(0.35 + 0.08 * len(columns), 0.65) if self.inputs.assets.look.drawing else 0.65
        widths = share * self._top_width, 0.73 * self._top_width
        return RangeTable.of(self.inputs, columns, widths, 11 * self.sizes["zoom"])

    @property
    def _top_width(self) -> float:
        """The width that the drawing and the columns of ranges share."""
        return self.inputs.paper.text_width - self.sizes["mark"] - self.sizes["arrow"]

    @property
    def _drawing_width(self) -> float:
        return self._top_width - self.table.column_width * (len(self.table.headings) or 1)

    @cached_property
    def foods(self) -> list[Food]:
        """Once any period is stated, meat and milk or eggs are all shown, so that none is taken for free."""
        stated = {food for drug in self.chart.drugs for food, _ in drug.withdrawal}
        shown = stated and stated | {"meat", "eggs" if "eggs" in stated else "milk"}
        every: tuple[Food, ...] = ("meat", "milk", "eggs")
        return [food for food in every if food in shown]

    def divide(self, allowance: float) -> list[tuple[list[int], list[int]]]:
        """List each side's drugs and bands, by index, on as few sides as will hold them."""
        drugs, room = self.chart.drugs, self.inputs.paper.text_width - self.sizes["mark"]
        widths = [Syringe.of(d).least_width if d.unit == "mL" else tablets.LEAST_WIDTH for d in drugs]

        def fit_across(chosen: list[int]) -> bool:
            return len(chosen) * (max(widths[index] for index in chosen) + 2 * PADDING) <= room

        def fit_down(chosen: list[int], bands: list[int]) -> bool:
            return self._measure_spare_height(chosen, bands, allowance) >= 0

        return [
            (chosen, bands)
            for chosen in _split_evenly(range(len(drugs)), fit_across)
            for bands in _split_evenly(self.table.bands, partial(fit_down, chosen))
        ]

    def describe(self, allowance: float) -> list[TemplateData]:
        return [self._describe_side(drugs, bands, allowance) for drugs, bands in self.divide(allowance)]

    def draw_pictogram(self, name: str, size: float) -> SvgImage:
        return self._draw(size, size, lambda svg: draw_pictogram(svg, name, size / 2, size / 2, size))

    def _describe_side(self, drugs: list[int], bands: list[int], allowance: float) -> TemplateData:
        sizes, width = self.sizes, self._measure_column(drugs) - 2 * PADDING
        needs = {band: self._measure_dose_row(drugs, band) for band in bands}
        spare = max(0, self._measure_spare_height(drugs, bands, allowance))
        # The drawing and the ranges take a part of the spare height, and the doses grow by the rest.
        taken = min(0.4 * spare, 35 * sizes["zoom"])
        top, growth = self._measure_top(bands) + taken, 1 + (spare - taken) / sum(needs.values())
        more = min((top - self._measure_lookup(bands)) / (len(bands) + 0.5), 7 * sizes["zoom"])
        heights = {band: growth * need - 1 for band, need in needs.items()}
        doses = [self._draw_doses(self.chart.drugs[index], width, heights) for index in drugs]
        rows = [
            {
                "band": band,
                "height": height + 1,
                "mark": self._draw_mark(band, height - 1),
                "doses": [drawn[band] for drawn in doses],
                "lookup_height": self.table.measure_row(band) + more,
                "lookup_mark": self._draw_mark(band, self.table.measure_row(band) + more - 1.2),
            }
            for band, height in heights.items()
        ]
        drawing = min(self._drawing_width - 1, top * self.inputs.assets.drawing_shape)
        return {
            "drugs": [self._describe_drug(index, drugs) for index in drugs],
            "rows": rows,
            "top": top,
            "drawing_width": self._drawing_width,
            "drawing": f"width:{drawing:.2f}mm;height:{drawing / self.inputs.assets.drawing_shape:.2f}mm",
            "no_dose_height": self.table.measure_row(-1) + more / 2,
        }

    def _describe_drug(self, index: int, drugs: list[int]) -> TemplateData:
        drug, (height, across) = self.chart.drugs[index], self._measure_waits(drugs)
        periods = dict(drug.withdrawal)
        waits = [
            self._draw(WAIT_SHAPE * height, height, partial(draw_wait, food=food, days=periods.get(food)))
            | {"alt": self.inputs.words.say(f"food_{food}")}
            for food in self.foods
        ]
        return {
            "index": index,
            "tablet_strength": write_strength(self.inputs.words, drug) if drug.unit == "tablet" else "",
            "waits": [waits[start : start + across] for start in range(0, len(waits), across)],
        }

    def _draw(self, width: float, height: float, draw: Callable[[Svg], None]) -> SvgImage:
        draw(svg := Svg(width, height, self.inputs.assets.fonts, self.inputs.words.digits))
        return svg.image()

    def _draw_mark(self, band: int, room: float) -> SvgImage:
        width, height = self.sizes["mark"], min(room, self.sizes["mark"])
        box, size = (
            (0.1, 0.1, width - 0.1, height - 0.1),
            min(0.62 * height, (0.45 if band < 9 else 0.36) * width),
        )
        return self._draw(width, height, lambda svg: draw_band(svg, band, box, size))

    def _draw_doses(self, drug: Drug, width: float, heights: dict[int, float]) -> dict[int, SvgImage]:
        """Draw one drug's amount for each band, in the height that the band has."""
        dosed = {band: height for band, height in heights.items() if band < len(drug.amounts)}
        if drug.unit == "tablet":
            pitch = choose_pitch(width, [(drug.amounts[band], height) for band, height in dosed.items()])
            draw = partial(draw_tablets, pitch=pitch)
        else:
            draw = partial(draw_syringes, syringe=Syringe.of(drug))
        drawn = {b: self._draw(width, h, partial(draw, amount=drug.amounts[b])) for b, h in dosed.items()}
        return dict.fromkeys(heights, self.draw_pictogram("no", 7 * self.sizes["zoom"])) | drawn

    def _measure_column(self, drugs: list[int]) -> float:
        return (self.inputs.paper.text_width - self.sizes["mark"]) / len(drugs)

    def _measure_waits(self, drugs: list[int]) -> tuple[float, int]:
        """Return the height of one withdrawal period's picture, and how many stand side by side."""
        width = self._measure_column(drugs) - 2 * PADDING
        height = min(self.sizes["wait"], (width - 2) / WAIT_SHAPE)
        return height, max(1, int(width / (WAIT_SHAPE * height + 4)))

    def _measure_dose_row(self, drugs: list[int], band: int) -> float:
        def count_lines(drug: Drug) -> int:
            is_drawn_up = drug.unit == "mL" and band < len(drug.amounts)
            return len(Syringe.of(drug).list_fills(drug.amounts[band])) if is_drawn_up else 1

        return 1 + syringes.LEAST_HEIGHT * max(count_lines(self.chart.drugs[index]) for index in drugs)

    def _measure_lookup(self, bands: list[int]) -> float:
        table, sizes = self.table, self.sizes
        names = [_measure_text(each.name, 9, table.column_width) for each in table.headings]
        has_picture = not names or any(each.pictures for each in table.headings)
        heading = 1.5 + max(names, default=0) + sizes["picture"] * has_picture
        return heading + sum(map(table.measure_row, (*bands, -1)))

    def _measure_top(self, bands: list[int]) -> float:
        drawing = min(self._drawing_width / self.inputs.assets.drawing_shape, 30 * self.sizes["zoom"])
        return max(drawing, self._measure_lookup(bands))

    def _measure_spare_height(self, drugs: list[int], bands: list[int], allowance: float) -> float:
        paper, sizes, (wait, across) = self.inputs.paper, self.sizes, self._measure_waits(drugs)
        chosen, column = [self.chart.drugs[index] for index in drugs], self._measure_column(drugs)
        names = max(_measure_text(Markup.escape(drug.name), sizes["name"], column) for drug in chosen)
        small = self._small_print + sum(
            _measure_text(Markup.escape(drug.name + drug.route + 60 * "x"), sizes["small"], paper.text_width)
            for drug in chosen
        )
        fixed = (
            2 * sizes["gap"]
            + 1.2 * paper.type_size * POINT
            + 2
            + ceil(len(self.foods) / across) * (wait + 1.5)
        )
        doses = sum(self._measure_dose_row(drugs, band) for band in bands)
        used = fixed + allowance * (names + small) + self._measure_top(bands) + doses
        return paper.height - paper.margin - paper.foot - used

    @cached_property
    def _small_print(self) -> float:
        """Estimate the height of the words that are the same on every side."""
        said = describe_rule(self.inputs)
        keys = ("title", "not_for_use", "population", "cautions", "ranges", "accuracy", "credits", "dates")
        text = Markup(" ".join(str(said[key]) for key in keys).replace("Markup", "") + 130 * "x")
        size = self.sizes["small"]
        return _measure_text(text, size, self.inputs.paper.text_width) + 2 * 1.2 * size * POINT


def _measure_text(text: Markup, points: float, width: float) -> float:
    """Estimate the height of a text that wraps within a width."""
    return ceil(0.54 * points * POINT * len(text.striptags()) / width) * 1.2 * points * POINT


def _split_evenly(indices: Sequence[int], fits: Callable[[list[int]], bool]) -> list[list[int]]:
    """Split a list into the fewest parts of like length that all fit, or else into single items."""
    total = len(indices)
    for count in range(1, total):
        parts = [list(indices[ceil(i * total / count) : ceil((i + 1) * total / count)]) for i in range(count)]
        if all(map(fits, parts)):
            return parts
    return [[index] for index in indices]
