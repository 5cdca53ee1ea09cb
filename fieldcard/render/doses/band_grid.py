"""The grid that leads from two measures to a band, with its words, for the card and for pictures.pdf."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from markupsafe import Markup

from fieldcard.aids.band_table.band_grid import GridPlan
from fieldcard.aids.sample_animals import make_example
from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.band_grid import (
    EASY_LINE,
    LEAST_LINE,
    MOST_LINE,
    BandGridDrawing,
    GridStrip,
)
from fieldcard.render.drawing.svg import LABEL_SIZE
from fieldcard.render.parts.names import bold, join, write_letter
from fieldcard.render.parts.page_inputs import PageInputs

GROWTHS = (1, 1.06, 1.13, 1.2, 1.3, 1.4, 1.55)  # of the least type
TITLE = 5.5  # mm, for the boxes that choose a grid


@dataclass(frozen=True)
class BandGridLayout:
    """The grid takes the largest type that leaves its lines easy to follow in the height that it is given."""

    inputs: PageInputs
    plan: GridPlan
    width: float  # mm
    least_type: float = LABEL_SIZE  # mm

    @property
    def room(self) -> tuple[float, float]:
        """These are the least and the greatest height in mm."""
        return self._measure(0, LEAST_LINE), self._measure(len(GROWTHS) - 1, MOST_LINE)

    def describe(self, height: float) -> list[TemplateData]:
        """Describe each strip. Its `title` names the tick boxes, if they choose among several grids."""
        fitting = (at for at in range(len(GROWTHS)) if self._measure(at, EASY_LINE) <= height)
        at = max(fitting, default=0)
        low, high = self._measure(at, LEAST_LINE), self._measure(at, MOST_LINE)
        line = float(np.interp(height - 0.1, (low, high), (LEAST_LINE, MOST_LINE)))
        (drawing, grids), (way, *ringed) = self._cuts[at], self.example
        return [
            drawing.draw(strip, line, (ringed[0], int(ringed[1])) if index == way else None)
            | {"title": self._titles[index], "alt": self._write_alt(strip)}
            for index, strips in enumerate(grids)
            for strip in strips
        ]

    def write_rounding(self) -> Markup:
        """Write "Measure to the nearest 1 cm"."""
        words = self.inputs.words
        steps = (words.with_unit(words.number(m.step), m.unit) for m in self.inputs.rule.measures)
        return words.say("measure_to", step=join(dict.fromkeys(steps), " / "))

    def write_instructions(self) -> Markup:
        words, across, down = self.inputs.words, self.name(self.plan.across), self.name(1 - self.plan.across)
        sentences = [
            words.say("grid_choose") if self.plan.grids[1:] else Markup(),
            words.say("grid_across", measure=across),
            words.say("grid_down", measure=bold(words.say("total")) if self.plan.shifts else down),
            words.say("grid_none", cross=bold(Markup("×"))),
        ]
        return join(sentences)

    def name(self, index: int) -> Markup:
        name = self.inputs.names.column(self.inputs.rule.measures[index].column)
        return write_letter(self.inputs.steps.measures[index]) + "\N{NO-BREAK SPACE}" + bold(name)

    @cached_property
    def _cuts(self) -> list[tuple[BandGridDrawing, list[list[GridStrip]]]]:
        words, letter = self.inputs.words, self.inputs.steps.measures[self.plan.across]
        look = letter, self.inputs.assets.fonts, words.digits, words.language.rtl
        drawings = (BandGridDrawing(self.width, self.least_type * growth, *look) for growth in GROWTHS)
        return [(drawing, list(map(drawing.cut, self.plan.grids))) for drawing in drawings]

    @cached_property
    def _titles(self) -> list[Markup]:
        names, adjustments = self.inputs.names, () if self.plan.shifts else self.inputs.rule.adjustments
        boxes = ([names.value(a.column, names.group(a, group)) for group in a.groups] for a in adjustments)
        return [join(way, " | ") for way in product(*boxes)]

    @cached_property
    def example(self) -> tuple[int, float, int]:
        """The example is in this grid, under this head, and in this band."""
        rule, animal = self.inputs.rule, make_example(self.inputs.rule)
        assert rule.doses
        way = 0
        for adjustment, (box,) in zip(rule.adjustments, rule.groups(animal), strict=True):
            way = way * len(adjustment.groups) + int(box)
        band = int(rule.doses.find_bands(self.inputs.steps.read(animal))[0])
        return 0 if self.plan.shifts else way, float(rule.readings(animal)[self.plan.across][0]), band

    def _measure(self, at: int, line: float) -> float:
        drawing, grids = self._cuts[at]
        titles = TITLE * sum(map(len, grids)) * bool(grids[1:])
        return titles + sum(drawing.measure_height(strips, line) for strips in grids)

    def _write_alt(self, strip: GridStrip) -> str:
        """Give a screen reader every column, since the numbers are drawn."""
        digits, band = self.inputs.words.digits, self.inputs.words.say("band").striptags()
        name = self.name(self.plan.across).striptags()
        return " ".join(
            f"{name} {digits(column.head)}: "
            + "".join(f"≥{digits(start)} {band} {digits(at + 1)}; " for at, start in column.starts.items())
            + f"≥{digits(column.stop)} ×."
            for column in strip
        )
