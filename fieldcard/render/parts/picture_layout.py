"""Share the drugs and bands of pictures.pdf among its sides, each of which is complete in itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from math import ceil
from typing import NamedTuple, Self

from markupsafe import Markup

from fieldcard.aids.pictures import PICTURES
from fieldcard.aids.pictures.measure_ranges import MeasureRanges
from fieldcard.render.drawing import syringes, tablets
from fieldcard.render.drawing.pictograms import WAIT_SHAPE
from fieldcard.render.drawing.syringes import Syringe
from fieldcard.render.paper import Paper
from fieldcard.render.parts.doses import describe_doses
from fieldcard.render.parts.drug_words import FOODS
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.range_table import HEADING_TYPE, POINT, RangeTable
from fieldcard.render.parts.small_print import SmallPrint
from fieldcard.render.parts.text_width import measure_longest_word
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Food

PADDING = 1.5  # mm, at each side of a dose


class Sizes(NamedTuple):
    """They grow more slowly than the paper, so that a larger one also holds more."""

    zoom: float
    mark: float  # mm, as are the rest but for the two sizes of type
    arrow: float
    sign: float
    tape: float
    gap: float
    picture: float
    wait: float
    name_type: float  # pt
    small_type: float

    @classmethod
    def of(cls, paper: Paper) -> Self:
        zoom = (paper.text_width / 95) ** 0.6
        return cls(
            zoom,
            mark=9 * zoom,
            arrow=4.5 * zoom,
            sign=3.6 * zoom,
            tape=14 * zoom,
            gap=2 * zoom,
            picture=9 * zoom**1.5,
            wait=6.5 * zoom,
            name_type=10 * zoom**0.8,
            small_type=7 if zoom < 1.2 else max(8, round(5.2 * zoom, 1)),
        )


class Side(NamedTuple):
    """What one side holds, by index, and the heights of its parts in mm."""

    drugs: list[int]
    dose_rows: dict[int, float]  # by band
    range_rows: dict[int, float]  # by band, with -1 for no dose
    top: float  # of the drawing and the ranges


@dataclass(frozen=True)
class PictureLayout:
    inputs: PageInputs
    chart: DoseChart
    sizes: Sizes

    @cached_property
    def table(self) -> RangeTable:
        columns = self.inputs.make_aid(PICTURES.id, MeasureRanges).list_ranges(self.chart)
        share = min(0.35 + 0.08 * len(columns), 0.65) if self.inputs.assets.look.drawing else 0.65
        widths = share * self._top_width, 0.73 * self._top_width
        return RangeTable.of(self.inputs, columns, widths, 11 * self.sizes.zoom)

    @cached_property
    def small_print(self) -> SmallPrint:
        doses = describe_doses(self.inputs)
        assert doses
        return SmallPrint.of(self.inputs, doses, is_brief=self.sizes.small_type < 8)

    @cached_property
    def foods(self) -> list[Food]:
        """Once any period is stated, meat and milk or eggs are shown, so that no gap passes for no wait."""
        stated = {food for drug in self.chart.drugs for food, _ in drug.withdrawal}
        shown = stated and stated | {"meat", "eggs" if "eggs" in stated else "milk"}
        return [food for food in FOODS if food in shown]

    @cached_property
    def trait(self) -> Markup:
        """The name over columns that have no pictures, whose bare scores could pass for bands."""
        is_pictured = any(heading.pictures for heading in self.table.headings)
        columns = [] if is_pictured else [each.column for each in self.inputs.rule.adjustments]
        return Markup().join(map(self.inputs.names.heading, columns))

    @property
    def drawing_width(self) -> float:
        return self._top_width - self.table.column_width * (len(self.table.headings) or 1)

    def list_sides(self, allowance: float) -> list[Side]:
        """Use as few sides as will do, if words take this multiple of their estimated height."""
        drugs = self.chart.drugs
        widths = [Syringe.of(d).least_width if d.unit == "mL" else tablets.LEAST_WIDTH for d in drugs]

        def fit_across(chosen: list[int]) -> bool:
            return max(widths[index] for index in chosen) <= self.measure_dose_width(chosen)

        def fit_down(chosen: list[int], bands: list[int]) -> bool:
            return self._measure_spare_height(chosen, bands, allowance) >= 0

        return [
            self._fill_side(chosen, bands, allowance)
            for chosen in _split_evenly(range(len(drugs)), fit_across)
            for bands in _split_evenly(self.table.bands, partial(fit_down, chosen))
        ]

    def measure_dose_width(self, drugs: list[int]) -> float:
        return (self.inputs.paper.text_width - self.sizes.mark) / len(drugs) - 2 * PADDING

    def measure_waits(self, drugs: list[int]) -> tuple[float, int]:
        """Return the height of one withdrawal period's picture, and how many stand side by side."""
        width = self.measure_dose_width(drugs)
        height = min(self.sizes.wait, (width - 2) / WAIT_SHAPE)
        return height, max(1, int(width / (WAIT_SHAPE * height + 4)))

    @property
    def _top_width(self) -> float:
        """The width that the drawing and the columns of ranges share."""
        return self.inputs.paper.text_width - self.sizes.mark - self.sizes.arrow

    def _fill_side(self, drugs: list[int], bands: list[int], allowance: float) -> Side:
        """The drawing and the ranges take a part of the spare height, and the doses grow by the rest."""
        needs = {band: self._measure_dose_row(drugs, band) for band in bands}
        spare = max(0, self._measure_spare_height(drugs, bands, allowance))
        taken = min(0.4 * spare, 35 * self.sizes.zoom)
        top, growth = self._measure_top(bands) + taken, 1 + (spare - taken) / sum(needs.values())
        more = min((top - self._measure_ranges(bands)) / (len(bands) + 0.5), 7 * self.sizes.zoom)
        ranges = {band: self.table.measure_row(band) + more / (1 + (band < 0)) for band in (*bands, -1)}
        return Side(drugs, {band: growth * need for band, need in needs.items()}, ranges, top)

    def _measure_dose_row(self, drugs: list[int], band: int) -> float:
        liquids = (drug for index in drugs if (drug := self.chart.drugs[index]).unit == "mL")
        fills = (
            Syringe.of(drug).list_fills(amount) for drug in liquids for amount in drug.amounts[band:][:1]
        )
        return 1 + syringes.LEAST_HEIGHT * max(map(len, fills), default=1)

    def _measure_ranges(self, bands: list[int]) -> float:
        table = self.table
        names = [_measure_text(each.name, HEADING_TYPE, table.column_width) for each in table.headings]
        has_picture = not names or any(each.pictures for each in table.headings)
        heading = 1.2 + max(names, default=0) + self.sizes.picture * has_picture
        if self.trait:
            heading += _measure_text(self.trait, HEADING_TYPE, table.column_width * len(names))
        return heading + sum(map(table.measure_row, (*bands, -1)))

    def _measure_top(self, bands: list[int]) -> float:
        drawing = min(self.drawing_width / self.inputs.assets.drawing_shape, 27 * self.sizes.zoom)
        return max(drawing, self._measure_ranges(bands))

    def _measure_spare_height(self, drugs: list[int], bands: list[int], allowance: float) -> float:
        paper, sizes, small = self.inputs.paper, self.sizes, self.small_print
        names, column = (
            (Markup.escape(self.chart.drugs[i].name) for i in drugs),
            self.measure_dose_width(drugs),
        )
        words = max(_measure_text(name, sizes.name_type, column) for name in names)
        width = paper.text_width * (0.92 if self.inputs.assets.look.logo else 1)
        for paragraph in (*small.shared, *(small.drugs[index] for index in drugs), *small.credits):
            words += _measure_text(paragraph, sizes.small_type, width)
        wait, across = self.measure_waits(drugs)
        waits, strengths = ceil(len(self.foods) / across) * (wait + 1.4), 1.15 * paper.type_size * POINT
        doses = sum(self._measure_dose_row(drugs, band) for band in bands)
        used = self._measure_top(bands) + 2 * sizes.gap + strengths + doses + waits + allowance * words
        return paper.height - paper.margin - paper.foot - used - 3  # for ruled lines and padding


@lru_cache(maxsize=256)
def _measure_text(text: Markup, points: float, width: float) -> float:
    """Estimate the height in mm of a text that wraps within a width."""
    room, lines, used = width / points / POINT, 1, 0.0
    for word in text.striptags().split():
        ems = 0.95 * measure_longest_word(Markup.escape(word))
        if used and used + ems > room:
            lines, used = lines + 1, 0
        breaks, used = divmod(used + ems, room)
        lines, used = lines + int(breaks), used + 0.26
    return lines * 1.22 * points * POINT


def _split_evenly(indices: Sequence[int], fits: Callable[[list[int]], bool]) -> list[list[int]]:
    """Split a list into the fewest parts of like length that all fit, or else into single items."""
    total = len(indices)
    for count in range(1, total):
        parts = [list(indices[ceil(i * total / count) : ceil((i + 1) * total / count)]) for i in range(count)]
        if all(map(fits, parts)):
            return parts
    return [[index] for index in indices]
