"""Draw a nomogram into the room that its page has."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from markupsafe import Markup

from fieldcard.aids.nomogram.nomogram import Nomogram
from fieldcard.aids.nomogram.rulers import SHORT_TICKS, Rulers
from fieldcard.aids.nomogram.straightedge import Straightedge
from fieldcard.aids.sample_animals import make_example
from fieldcard.aids.scale import TICK_ROOM, Scale
from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.scale_titles import Title, Titles
from fieldcard.render.drawing.svg import Point, Svg
from fieldcard.render.parts.names import with_unit_after, write_letter
from fieldcard.render.parts.page_inputs import PageInputs

LEFT, RIGHT = (-1, 0), (1, 0)
END_ROOM = 1.7  # mm above and below the scales, for half a label
RULER_GAP = 3  # mm
EM = 3.18  # mm, of 9 pt type
_BOTH_UNITS = Markup('<br><span class="ltr unit" dir="ltr">{} | {}</span>')


@dataclass(frozen=True)
class ChartFrame:
    """Stretches one chart's scales to the height of the picture."""

    svg: Svg
    length: float  # mm, of the scales as they were designed

    def point(self, x: float, up: float) -> Point:
        room = END_ROOM * self.svg.zoom
        return x, self.svg.height - room - up * (self.svg.height - 2 * room) / self.length

    def line(self, x: float, weight: float) -> None:
        self.svg.line(self.point(x, 0), self.point(x, self.length), weight=weight)

    def scale(self, scale: Scale, x: float, toward: Point, reach: float = 1) -> None:
        self.svg.scale(scale.ticks, partial(self.point, x), toward, reach=reach)


@dataclass(frozen=True)
class NomogramDrawing:
    """Draws one chart with its titles and its example, at whatever height the page can spare."""

    inputs: PageInputs
    nomogram: Nomogram
    second: Nomogram | None = None  # the same chart in the other system of units

    @property
    def least_height(self) -> float:
        return self.nomogram.size.length + 2 * END_ROOM

    def describe(self, width: float, tallest: float) -> TemplateData:
        drawn = cache(partial(self._draw, width))
        return {
            "instructions": self._write_instructions(),
            "least": self.least_height,
            "most": max(tallest, self.least_height),
            "width": f"{width:.2f}mm",
            "draw": lambda height: drawn(height),  # a plain function, which gives a template nothing more
        }

    def _write_instructions(self) -> list[Markup]:
        say, chart, result = self.inputs.words.say, self.nomogram, write_letter(self.inputs.steps.base)
        letters = [write_letter(name) for name in self.inputs.steps.measures]
        if len(letters) == 1:
            return [say("read_ruler", first=letters[0], result=result)]
        if not isinstance(chart, Straightedge):
            return [say("read_points", result=result)]
        first, second, *others = (letters[i] for i in chart.order)
        if not others:
            return [say("read_straightedge", first=first, second=second, result=result)]
        return [
            say("read_first_turn", first=first, second=second, line=1),
            *(say("read_next_turn", next=name, line=n) for n, name in enumerate(others[:-1], 2)),
            say("read_last_turn", next=others[-1], result=result),
        ]

    def _draw(self, width: float, height: float) -> TemplateData:
        size = self.nomogram.size
        zoom = max(1, min(width / size.width, height / self.least_height, 1.1 * width / 128, 1.5))
        svg = Svg(width, height, self.inputs.assets.fonts, self.inputs.words.digits, zoom)
        titles = Titles(width, EM * max(zoom, self.inputs.paper.zoom))
        if isinstance(self.nomogram, Straightedge):
            rows = {"above": titles.above(*self._draw_straightedge(self.nomogram, svg)), "below": []}
        else:
            above, below = self._draw_rulers(svg)
            rows = {"above": titles.above(above, []), "below": [titles.row(below)] if below else []}
        return {**svg.image(), **rows}

    def _title(self, index: int | None, *charts: Nomogram | None) -> tuple[str, Markup]:
        """Title a measure's scale, or the result's. With two systems, the units stand as their ticks do."""
        rule, words, steps = self.inputs.rule, self.inputs.words, self.inputs.steps
        part = rule.target if index is None else rule.measures[index]
        units = list(dict.fromkeys(chart.unit(part.unit) for chart in charts if chart))
        is_subtotal = index is None and steps.total  # it must not pass for the answer
        name = words.say("subtotal") if is_subtotal else self.inputs.names.column(part.column)
        if len(units) == 1:
            text = with_unit_after(name, words, units[0])
        else:
            text = name + _BOTH_UNITS.format(*map(words.unit, units))
        return steps.base if index is None else steps.measures[index], text

    def _draw_straightedge(self, chart: Straightedge, svg: Svg) -> tuple[list[Title], list[Title]]:
        """Draw the chart, and return the titles of the scales and the numbers of the turning lines."""
        frame = ChartFrame(svg, chart.size.length)
        second = self.second if isinstance(self.second, Straightedge) else None
        edge = max(chart.room, second.room if second else 0) * svg.zoom

        def x_of(across: float) -> float:
            return edge + across * (svg.width - 2 * edge)

        titles, turning = [], []
        for number, across in enumerate(chart.sums[:-1], 1):
            frame.line(x_of(across), 0.2)
            turning.append(Title(x_of(across), "", self.inputs.words.number(number)))
        for index in (*range(len(chart.scales)), None):
            across = chart.sums[-1] if index is None else chart.across[index]
            # Outer scales face outward, clear of the straight-edge; the result faces the wider gap.
            side = LEFT if across == 0 or (len(chart.scales) == 2 and 0.5 < across < 1) else RIGHT
            x, charts = x_of(across), (chart, second)
            frame.line(x, 0.5 if index is None else 0.35)
            for each, toward in zip(charts, (side, (-side[0], 0)), strict=True):
                if each:
                    scale = each.result if index is None else each.scales[index]
                    ChartFrame(svg, each.size.length).scale(scale, x, toward)
            titles.append(Title(x, *self._title(index, *charts[:: -side[0]])))
        for laying in chart.path(self.inputs.rule.readings(make_example(self.inputs.rule))):
            start, end, crossing = (frame.point(x_of(across), float(up[0])) for across, up in laying)
            svg.dashes(start, end)
            for centre in (start, end, crossing):
                svg.ring(centre)
        return titles, turning

    def _draw_rulers(self, svg: Svg) -> tuple[list[Title], list[Title]]:
        """Draw the rulers, and return the titles for above and for below."""
        say = self.inputs.words.say
        charts = [chart for chart in (self.nomogram, self.second) if isinstance(chart, Rulers)]
        rulers = [(chart, index, ruler) for chart in charts for index, ruler in enumerate(chart.all)]
        # Ticks give way before the space that tells one ruler's labels from the next one's.
        labels = sum(ruler.given.widest + ruler.found.widest for _, _, ruler in rulers)
        free = (svg.width / svg.zoom - labels) / len(rulers)
        reach = min(1, max(SHORT_TICKS, (free - RULER_GAP) / (2 * TICK_ROOM)))
        readings = self.inputs.rule.readings(make_example(self.inputs.rule))
        shown = [*readings, np.sum(charts[0].found(readings), axis=0)]
        above, below, left = [], [], 0.0
        for chart, index, ruler in rulers:
            x = left + (free / 2 + ruler.given.widest) * svg.zoom
            left = x + (free / 2 + ruler.found.widest) * svg.zoom
            frame = ChartFrame(svg, chart.size.length)
            frame.line(x, 0.4)
            frame.scale(ruler.given, x, LEFT, reach)
            frame.scale(ruler.found, x, RIGHT, reach)
            if not chart.total:
                above += [Title(x, *self._title(index, chart), -1), Title(x, *self._title(None, chart), 1)]
            else:
                last = ruler is chart.total
                above.append(Title(x, *self._title(None if last else index, chart)))
                below.append(Title(x, "", say("total" if last else "points"), -1 if last else 1))
            if chart is self.nomogram:
                up = float(ruler.given.place(shown[index])[0])
                # Dashes that met those of the next ruler would pass for a straight-edge.
                out = min(free / 2 + 1, 7 if chart.total else 20) * svg.zoom
                for way in (-1, 1):
                    svg.dashes(frame.point(x, up), frame.point(x + way * out, up))
                svg.ring(frame.point(x, up))
        return above, below
