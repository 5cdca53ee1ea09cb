"""The parts of pictures.pdf, and the room that each needs."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, pairwise
from math import ceil, pow

from markupsafe import Markup

from fieldcard.aids.band_table.band_grid import BandGrid
from fieldcard.aids.band_table.measure_ranges import MeasureRanges
from fieldcard.aids.pictures import PICTURES
from fieldcard.render.doses.band_grid import BandGridLayout
from fieldcard.render.doses.drug_words import FOODS, DrugText, describe_drug, list_foods
from fieldcard.render.drawing import syringes
from fieldcard.render.drawing.artwork import Landmarks, find_landmarks
from fieldcard.render.drawing.band_grid import list_bands
from fieldcard.render.drawing.pictograms import WAIT_SHAPE
from fieldcard.render.drawing.syringes import Syringe
from fieldcard.render.paper import Paper
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.text_size import POINT, measure_height
from fieldcard.render.pictures.drug_panels import DrugPanel, list_panels
from fieldcard.render.pictures.range_table import HEADING_TYPE, RangeTable, ScaleColumn
from fieldcard.render.pictures.small_print import SmallPrint
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Food

PADDING = 1.5  # mm, at each side of a dose
LEAST_PANEL = 40  # mm wide, at which the five routes can still be told apart
PANEL_GAP = 1.5
WARNING_FRAME = 1  # mm, with its padding, as styles/pictures.css sets it
SACHET_HEIGHT = 7


class PictureSizes:
    """These sizes grow more slowly than the paper, so that a larger page also holds more."""

    def __init__(self, paper: Paper) -> None:
        self.zoom = zoom = pow(paper.text_width / 95, 0.6)
        self.mark, self.arrow, self.sign, self.gap = 9 * zoom, 4.5 * zoom, 3.6 * zoom, 2 * zoom  # mm
        self.tape, self.picture, self.scale, self.wait = 14 * zoom, 9 * pow(zoom, 1.5), 16 * zoom, 6.5 * zoom
        self.name_type = 10 * pow(zoom, 0.8)  # pt
        self.small_type = 7 if zoom < 1.2 else max(8, round(5.2 * zoom, 1))
        self.caption_type = max(8, round(5.9 * zoom, 1))


@dataclass(frozen=True)
class PictureLayout:
    inputs: PageInputs
    chart: DoseChart
    sizes: PictureSizes

    @cached_property
    def grid(self) -> BandGridLayout | None:
        """A card with two measures has this on sides of its own, and no ranges."""
        if len(self.inputs.rule.measures) == 1:
            return None
        plan = self.inputs.make_aid(PICTURES.id, BandGrid).plan
        assert plan
        return BandGridLayout(self.inputs, plan, self.inputs.paper.text_width)

    @cached_property
    def table(self) -> RangeTable:
        if self.grid:
            return RangeTable([], {}, 0.5 * self._top_width, 11 * self.sizes.zoom)
        columns = self.inputs.make_aid(PICTURES.id, MeasureRanges).list_ranges(self.chart)
        share = min(0.35 + 0.08 * len(columns), 0.65) if self.inputs.assets.look.drawing else 0.65
        widths = share * self._top_width, 0.73 * self._top_width
        return RangeTable.of(self.inputs, columns, widths, 11 * self.sizes.zoom)

    @cached_property
    def small_print(self) -> SmallPrint:
        return SmallPrint.of(self.inputs, self.grid, is_brief=self.sizes.small_type < 8)

    @cached_property
    def animal(self) -> Landmarks:
        return find_landmarks(self.inputs.wording.drawing)

    @cached_property
    def texts(self) -> list[DrugText]:
        unit = self.inputs.rule.target.unit
        return [describe_drug(self.inputs.words, self.chart, drug, unit) for drug in self.chart.drugs]

    @cached_property
    def scale(self) -> ScaleColumn:
        return ScaleColumn.of(self.inputs, self.chart, 7 * self.sizes.zoom)

    @cached_property
    def foods(self) -> list[Food]:
        """Once any period is stated, meat and milk or eggs are shown, so that no gap passes for no wait."""
        stated = {food for drug in self.chart.drugs for food, _ in drug.withdrawal}
        shown = stated and stated | {"meat", "eggs" if "eggs" in stated else "milk"}
        return [food for food in FOODS if food in shown]

    @cached_property
    def trait(self) -> Markup:
        """The adjustment is named over columns without pictures, or their scores could pass for bands."""
        is_pictured = any(heading.pictures for heading in self.table.headings)
        columns = [] if is_pictured else [each.column for each in self.inputs.rule.adjustments]
        return Markup().join(map(self.inputs.names.heading, columns))

    @property
    def drawing_width(self) -> float:
        return self._top_width - self.table.column_width * (len(self.table.headings) or 1)

    @property
    def bands(self) -> list[int]:
        """The bands that a tape or a scale reaches."""
        taped = list_bands(self.grid.plan.grids[0]) if self.grid else self.table.cells
        return sorted({*taped, *self.scale.cells} - {-1})

    def arrange_panels(self, index: int, width: float) -> tuple[list[list[DrugPanel]], float, float]:
        """Stack a drug's panels in columns. Return these, the width of a panel, and their height."""
        panels = list_panels(self.inputs.words, self.chart.drugs[index], self.texts[index], self.animal)
        across = max(1, min(len(panels), int((width + PANEL_GAP) / (LEAST_PANEL + PANEL_GAP))))
        each = min((width + PANEL_GAP) / across - PANEL_GAP, max(LEAST_PANEL + 5, 36 * self.sizes.zoom))

        def measure(panel: DrugPanel) -> float:
            frame = 2 * WARNING_FRAME * panel.is_warning
            words = _measure_text(panel.words, self.sizes.caption_type, 0.94 * (each - frame))
            return panel.height * (each - frame) + words + frame + PANEL_GAP

        ways = (
            [panels[start:end] for start, end in pairwise((0, *cuts, len(panels)))]
            for cuts in combinations(range(1, len(panels)), across - 1)
        )
        heights = [(max(sum(map(measure, column)) for column in way), way) for way in ways]
        height, columns = min(heights, key=lambda pair: pair[0])
        return columns, each, height

    def write_under_amounts(self, index: int) -> list[Markup]:
        """Write the lines under a drug's amounts: its greatest amount, and its withdrawal periods."""
        words, text = self.inputs.words, self.texts[index]
        held = [amount for amount, is_held in zip(text.amounts, text.at_maximum, strict=True) if is_held]
        foods = zip(list_foods(self.chart), text.withdrawal, strict=True)
        periods = Markup(" · ").join(words.say(f"food_{food}") + ": " + days for food, days in foods)
        most = [words.say("dose_most", amount=amount) for amount in held[:1]]
        return most + ([words.say("pictures_wait"), periods] if periods else [])

    def measure_over_amount(self, index: int, amount: float) -> tuple[float, float]:
        """Return the heights of the sachets and of the words for several places, or 0 for none."""
        drug = self.chart.drugs[index]
        takes_several = drug.powder and max(filter(None, drug.amounts)) > drug.powder.makes_ml
        line = 1.2 * self.sizes.caption_type * POINT + 0.5
        return SACHET_HEIGHT * bool(takes_several), line * (drug.count_sites(amount) > 1)

    def measure_dose_width(self, drugs: list[int]) -> float:
        return (self.inputs.paper.text_width - self.sizes.mark) / len(drugs) - 2 * PADDING

    def size_withdrawal_pictures(self, drugs: list[int]) -> tuple[float, int]:
        """Return the height of one withdrawal period's picture, and how many stand side by side."""
        width = self.measure_dose_width(drugs)
        height = min(self.sizes.wait, (width - 2) / WAIT_SHAPE)
        return height, max(1, int(width / (WAIT_SHAPE * height + 4)))

    @cached_property
    def _syringes(self) -> dict[int, Syringe]:
        return {index: Syringe.of(drug) for index, drug in enumerate(self.chart.drugs) if drug.unit == "mL"}

    @property
    def _top_width(self) -> float:
        """The width that the drawing and the columns of ranges share."""
        return self.inputs.paper.text_width - self.sizes.mark - self.sizes.arrow - self.scale.width

    def measure_dose_row(self, drugs: list[int], band: int) -> float:
        heights = [syringes.LEAST_HEIGHT]
        for index in drugs:
            drug = self.chart.drugs[index]
            if drug.unit == "mL" and (amount := drug.amount_at(band)):
                syringe = self._syringes[index]
                fills = syringe.list_fills(amount, drug.count_sites(amount))
                lines = syringe.count_lines(fills, self.measure_dose_width(drugs))
                heights.append(lines * syringes.LEAST_HEIGHT + sum(self.measure_over_amount(index, amount)))
        return 1 + max(heights)

    def measure_range_row(self, band: int) -> float:
        on_tape = self.table.measure_row(band) if band in self.table.cells else 0
        return max(on_tape, self.scale.measure_row(band))

    def measure_ranges(self, bands: list[int]) -> float:
        table = self.table
        names = [_measure_text(each.name, HEADING_TYPE, table.column_width) for each in table.headings]
        has_picture = not names or any(each.pictures for each in table.headings)
        heading = 1.2 + max(names, default=0) + self.sizes.picture * has_picture
        if self.trait:
            heading += _measure_text(self.trait, HEADING_TYPE, table.column_width * len(names))
        if self.scale.cells:
            heading = max(heading, 1.2 + self.sizes.scale + 4.5 * bool(self.trait))
        return heading + sum(map(self.measure_range_row, (*bands, -1)))

    def measure_top(self, bands: list[int]) -> float:
        drawing = min(self.drawing_width / self.inputs.assets.drawing_shape, 27 * self.sizes.zoom)
        return max(drawing, self.measure_ranges(bands))

    def measure_small_print(self, *, is_full: bool) -> float:
        small, width = self.small_print, self.inputs.paper.text_width
        width *= 0.92 if self.inputs.assets.look.logo else 1
        paragraphs = *(small.full if is_full else small.short), *small.credits
        return sum(_measure_text(paragraph, self.sizes.small_type, width) for paragraph in paragraphs)

    def measure_around_doses(self, *drugs: int) -> tuple[float, float]:
        """Return the heights of the words and of the pictures that stand around these drugs' amounts."""
        column, points = self.measure_dose_width([*drugs]), self.sizes.small_type
        over = max(self._measure_heading(index, column) for index in drugs)
        under = max(sum(_measure_text(s, points, column) for s in self.write_under_amounts(i)) for i in drugs)
        panels = max(self.arrange_panels(index, column)[2] for index in drugs)
        wait, across = self.size_withdrawal_pictures([*drugs])
        return over + under, panels + ceil(len(self.foods) / across) * (wait + 1.4)

    def _measure_heading(self, index: int, width: float) -> float:
        text, sizes = self.texts[index], self.sizes
        points = sizes.name_type, self.inputs.paper.type_size, sizes.small_type
        return sum(map(partial(_measure_text, width=width), (text.name, text.strength, text.dose), points))


def _measure_text(text: Markup, points: float, width: float) -> float:
    return measure_height(text, points, width / 0.95) if text else 0
