"""What the drawings of all kinds of chart share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache, cached_property, partial

import numpy as np
from markupsafe import Markup

from fieldcard.aids.nomogram.nomogram import END_ROOM, Nomogram
from fieldcard.aids.sample_animals import make_example
from fieldcard.render.document import TemplateData
from fieldcard.render.doses.band_margin import write_band_margin
from fieldcard.render.drawing.charts.scale_titles import EM, Titles
from fieldcard.render.drawing.svg import Svg
from fieldcard.render.parts.names import with_unit_after, write_letter
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.steps import describe_looked_up_example
from fieldcard.rule.dose_chart import DoseChart

# Unmarked, two Arabic units would change places, and each would stand over the other's ticks.
_BOTH_UNITS = Markup('<br><span class="ltr unit" dir="ltr">{}{mark} | {}</span>')


class ChartDrawing(ABC):
    """Draws one chart with its titles and its example, at whatever height the page can spare."""

    def __init__(self, inputs: PageInputs, charts: Sequence[Nomogram]) -> None:
        self.inputs, self.charts, self.chart, self.say = inputs, charts, charts[0], inputs.words.say
        self.example = make_example(inputs.rule)
        self.readings = inputs.rule.readings(self.example)
        self.letters = [write_letter(name) for name in inputs.steps.measures]
        self.result = write_letter(inputs.steps.base)

    @abstractmethod
    def write_instructions(self) -> list[Markup]: ...

    @abstractmethod
    def draw(self, width: float, height: float) -> TemplateData:
        """Return the picture, with the rows of titles `above` and `below` it."""

    def has_room_for_bands(self, doses: DoseChart) -> bool:
        return False

    @cached_property
    def bands(self) -> DoseChart | None:
        """The dose bands are drawn beside a final answer, if that side is free and each can be numbered."""
        doses, is_free = self.inputs.rule.doses, self.chart.ends_at_answer and not self.charts[1:]
        return doses if doses and is_free and self.has_room_for_bands(doses) else None

    @property
    def least_height(self) -> float:
        return self.chart.size.length + 2 * END_ROOM

    def describe(self, width: float, tallest: float) -> TemplateData:
        drawn = cache(partial(self.draw, width))
        return {
            "instructions": self.write_instructions(),
            "ends_at_answer": self.chart.ends_at_answer,
            "leaves_column": self.chart.least_width < 68,
            "has_bands": bool(self.bands),
            # A function, so that only a page that prints the chart works it out.
            "band_margin": cache(partial(write_band_margin, self.inputs, *self.charts)),
            "least": self.least_height,
            "most": max(tallest, self.least_height),
            "width": f"{width:.2f}mm",
            # A plain function gives a template nothing more.
            "draw": lambda height: {"names": [], "below": [], **drawn(height)},
        }

    def describe_example(self) -> TemplateData:
        return describe_looked_up_example(self.inputs, np.array(self.chart.base(self.readings, 0)), [])

    def _choose_zoom(self, width: float, stretch: float) -> float:
        """Enlarge ticks and labels with the picture, but by no more than its width can carry."""
        return max(1, min(width / self.chart.size.width, stretch, 1.1 * width / 128, 1.5))

    def _start(self, width: float, height: float, zoom: float = 0) -> tuple[Svg, Titles]:
        zoom = zoom or self._choose_zoom(width, height / self.least_height)
        svg = Svg(width, height, self.inputs.assets.fonts, self.inputs.words.digits, zoom)
        return svg, Titles(width, EM * max(zoom, self.inputs.paper.zoom))

    def _title(self, index: int | None, *charts: Nomogram, final: bool = False) -> tuple[str, Markup]:
        """Title a measure's scale, or the result's. With two systems, the units stand as their ticks do."""
        rule, words, steps = self.inputs.rule, self.inputs.words, self.inputs.steps
        part = rule.target if index is None else rule.measures[index]
        units = list(dict.fromkeys(chart.unit(part.unit) for chart in charts or self.charts))
        is_subtotal = index is None and steps.total and not final  # it must not pass for the answer
        name = words.say("subtotal") if is_subtotal else self.inputs.names.column(part.column)
        if len(units) == 1:
            text = with_unit_after(name, words, units[0])
        else:
            mark = "\N{LEFT-TO-RIGHT MARK}" * words.language.rtl
            text = name + _BOTH_UNITS.format(*map(words.unit, units), mark=mark)
        return (steps.answer if final else steps.base) if index is None else steps.measures[index], text
