"""Draw parallel scales that are joined by a straight-edge."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from fieldcard.aids.nomogram.arrangement import BAND_ROOM
from fieldcard.aids.nomogram.straightedge import Straightedge
from fieldcard.aids.scale import Scale
from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.charts.chart_drawing import ChartDrawing
from fieldcard.render.drawing.charts.frame import LEFT, RIGHT, ChartFrame, can_number_bands, place_bands
from fieldcard.render.drawing.charts.scale_titles import Title
from fieldcard.rule.dose_chart import DoseChart


class StraightedgeDrawing(ChartDrawing):
    chart: Straightedge
    charts: Sequence[Straightedge]

    def write_instructions(self) -> list[Markup]:
        first, second, *others = (self.letters[i] for i in self.chart.order)
        if not others:
            return [self.say("read_straightedge", first=first, second=second, result=self.result)]
        return [
            self.say("read_first_turn", first=first, second=second, line=1),
            *(self.say("read_next_turn", next=name, line=n) for n, name in enumerate(others[:-1], 2)),
            self.say("read_last_turn", next=others[-1], result=self.result),
        ]

    def has_room_for_bands(self, doses: DoseChart) -> bool:
        chart = self.chart
        lines = np.array(chart.across + chart.sums[:-1])
        nearest = np.abs(lines - chart.sums[-1]).min() * (chart.size.width - 2 * chart.room)
        is_clear = chart.turns or nearest >= BAND_ROOM + 1 + chart.room * (len(chart.scales) > 2)
        rises = np.diff(chart.result.values).min() > 0
        return bool(is_clear and rises) and can_number_bands(place_bands(doses, chart.result))

    def draw(self, width: float, height: float) -> TemplateData:
        chart, (svg, titles) = self.chart, self._start(width, height)
        edge = max(each.room for each in self.charts) * svg.zoom
        frame = ChartFrame(svg, chart.size.length, edge, width - edge)
        # Outer scales face outward, clear of the straight-edge. The result faces the wider gap.
        named = self._draw_scales(frame, LEFT if len(chart.scales) == 2 and chart.sums[-1] > 0.5 else RIGHT)
        turning = self._draw_turning_lines(frame, chart.sums[:-1])
        self._draw_example(frame)
        return {**svg.image(), "above": titles.above(named, turning)}

    def _draw_scales(self, frame: ChartFrame, side: int) -> list[Title]:
        """Draw the measures and the result, whose ticks stand on this side, and return their titles."""
        chart, charts, final = self.chart, self.charts, bool(self.chart.turns)
        titles = [
            self._draw_line(frame, across, [each.scales[i] for each in charts], i, RIGHT if across else LEFT)
            for i, across in enumerate(chart.across[: len(chart.scales)])
        ]
        if self.bands:
            frame.bands(self.bands, chart.result, chart.sums[-1], -side)
        frame.line(chart.sums[-1], 0.6 if final else 0.5)
        results = [each.result for each in charts]
        return [*titles, self._draw_line(frame, chart.sums[-1], results, None, side)]

    def _draw_line(
        self, frame: ChartFrame, across: float, scales: list[Scale], index: int | None, side: int = RIGHT
    ) -> Title:
        """Draw a line with a scale for each system of units, and return its title."""
        if not (is_last := across == self.chart.sums[-1]):
            frame.line(across, 0.35)
        for scale, toward in zip(scales, (side, -side), strict=False):
            frame.scale(scale, across, toward)
        title = self._title(index, *self.charts[::-side], final=is_last and self.chart.ends_at_answer)
        return Title(frame.point(across)[0], *title)

    def _draw_turning_lines(self, frame: ChartFrame, places: Sequence[float]) -> list[Title]:
        for across in places:
            frame.line(across, 0.2)
        return [Title(frame.point(x)[0], "", self.inputs.words.number(n)) for n, x in enumerate(places, 1)]

    def _draw_example(self, frame: ChartFrame) -> None:
        chart, svg = self.chart, frame.svg
        for placing in chart.path(self.readings, self.inputs.rule.groups(self.example)):
            start, end, crossing = (frame.point(across, float(up[0])) for across, up in placing)
            svg.dashes(start, end)
            if placing[0][0] in chart.across:
                svg.ring(start)
            svg.ring(end, 1.15 if chart.turns and placing[1][0] == 1 else 0.75)
            svg.ring(crossing)
        if chart.turns:  # the earlier lines cross the last scale too, and must not pass for the answer
            svg.ring(crossing, 1.5)
            svg.dot(crossing)
