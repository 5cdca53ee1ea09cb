"""Draw two-sided scales side by side."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from fieldcard.aids.nomogram.rulers import SHORT_TICKS, Rulers
from fieldcard.aids.scale import TICK_ROOM
from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.charts.chart_drawing import ChartDrawing
from fieldcard.render.drawing.charts.frame import LEFT, RIGHT, ChartFrame
from fieldcard.render.drawing.charts.scale_titles import Title
from fieldcard.render.parts.steps import describe_looked_up_example

RULER_GAP = 3  # mm


class RulersDrawing(ChartDrawing):
    chart: Rulers
    charts: Sequence[Rulers]

    def write_instructions(self) -> list[Markup]:
        if self.chart.total:
            return [self.say("read_points", result=self.result)]
        return [self.say("read_ruler", first=self.letters[0], result=self.result)]

    def describe_example(self) -> TemplateData:
        points = self.chart.found(self.readings) if self.chart.total else []
        return describe_looked_up_example(self.inputs, self.chart.base(self.readings, 0), points)

    def draw(self, width: float, height: float) -> TemplateData:
        svg, titles = self._start(width, height)
        frame = ChartFrame(svg, self.chart.size.length)
        rulers = [(chart, index, ruler) for chart in self.charts for index, ruler in enumerate(chart.all)]
        # Ticks give way before the space that tells one ruler's labels from the next one's.
        labels = sum(ruler.given.widest + ruler.found.widest for _, _, ruler in rulers)
        free = (svg.width / svg.zoom - labels) / len(rulers)
        reach = min(1, max(SHORT_TICKS, (free - RULER_GAP) / (2 * TICK_ROOM)))
        shown = np.concatenate(self.chart.place_on_rulers(self.readings)).tolist()
        above, below, left = [], [], 0.0
        for chart, index, ruler in rulers:
            x = left + (free / 2 + ruler.given.widest) * svg.zoom
            left = x + (free / 2 + ruler.found.widest) * svg.zoom
            frame.line(x, 0.4)
            frame.scale(ruler.given, x, LEFT, reach)
            frame.scale(ruler.found, x, RIGHT, reach)
            if not chart.total:
                above += [Title(x, *self._title(0, chart), -1), Title(x, *self._title(None, chart), 1)]
            else:
                last = ruler is chart.total
                above.append(Title(x, *self._title(None if last else index, chart)))
                below.append(Title(x, "", self.say("total" if last else "points"), -1 if last else 1))
            if chart is self.chart and np.isfinite(up := shown[index]):
                # Dashes that met those of the next ruler would pass for a straight-edge.
                out = min(free / 2 + 1, 7 if chart.all[1:] else 20) * svg.zoom
                for way in (LEFT, RIGHT):
                    svg.dashes(frame.point(x, up), frame.point(x + way * out, up))
                svg.ring(frame.point(x, up))
        rows = [titles.row(below)] if below else []
        return {**svg.image(), "above": titles.above(above, []), "below": rows}
