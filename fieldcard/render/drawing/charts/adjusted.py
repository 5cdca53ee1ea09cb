"""Draw a straight-edge chart that has a scale of dots for each adjustment."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from fieldcard.aids.nomogram.adjusted import NAME_ROOM, AdjustedStraightedge
from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.charts.box_names import Name, NameColumn
from fieldcard.render.drawing.charts.frame import RIGHT, ChartFrame
from fieldcard.render.drawing.charts.scale_titles import EM
from fieldcard.render.drawing.charts.straightedge import StraightedgeDrawing
from fieldcard.render.parts.names import write_letter
from fieldcard.render.parts.steps import with_band
from fieldcard.rule.digits import significant

LEADER = 5  # mm from a dot to its name


class AdjustedDrawing(StraightedgeDrawing):
    chart: AdjustedStraightedge
    charts: Sequence[AdjustedStraightedge]

    @property
    def least_height(self) -> float:
        return max(super().least_height, sum(self._list_names(1).heights))

    def write_instructions(self) -> list[Markup]:
        """Write one instruction for each placing of the straight-edge."""
        say, steps, chart = self.say, self.inputs.steps, self.chart
        joined = [steps.measures[i] for i in chart.order] + [steps.effects[i] for i in chart.turns]
        start, *ends = map(write_letter, joined)  # `start` is empty where a placing starts from a pencil mark
        written, line = [], 0
        for count, end in enumerate(ends, 1):
            lay = say("lay_from_scale", first=start, second=end) if start else say("lay_from_mark", next=end)
            if count == len(ends):
                then = say("read_crossing", result=write_letter(steps.answer))
            elif chart.carry and count == len(chart.scales) - 1:
                start = self.result
                then = say("read_crossing", result=start) + " " + say("carry_subtotal", result=start)
            else:
                start, line = Markup(), line + 1
                then = say("mark_crossing", line=line)
            written.append(lay + " " + then)
        return written

    def describe_example(self) -> TemplateData:
        inputs, estimate = self.inputs, significant(float(self.chart.read(self.example)[0]), 9)
        answer = inputs.names.value(inputs.rule.target.column, inputs.words.number(estimate))
        return {"sums": [], "answer": with_band(inputs, answer, estimate)}

    def draw(self, width: float, height: float) -> TemplateData:
        chart, (svg, titles) = self.chart, self._start(width, height)
        left = max(each.room for each in self.charts) * svg.zoom
        frame = ChartFrame(svg, chart.size.length, left, width - NAME_ROOM * svg.zoom)
        above, turning = self._draw_scales(frame, RIGHT), list(chart.sums[:-1])
        if chart.carry:
            for i, across in enumerate((turning.pop(len(chart.scales) - 2), chart.across[-1])):
                above.append(self._draw_line(frame, across, [each.carry[i] for each in self.charts], None))
        numbers, names = self._draw_turning_lines(frame, turning), self._draw_dots(frame)
        self._draw_example(frame)
        # A title must not reach over a turning line. If it would, the titles become a key.
        rows = titles.above(above, [])
        below = [titles.row(sorted(numbers))] if numbers else []
        if len(rows) > 1 or any(abs(a.x - b.x) < 4.5 * titles.em for a in above for b in numbers):
            rows, below = titles.above(above, numbers), []
        return {**svg.image(), "above": rows, "below": below, "names": names}

    def _list_names(self, zoom: float) -> NameColumn:
        """List each adjustment's title, and then its boxes from the greatest effect down."""
        rule, names, listed = self.inputs.rule, self.inputs.names, []
        rows = zip(self.inputs.steps.effects, rule.adjustments, rule.printed.effects, strict=True)
        for letter, adjustment, effects in rows:
            listed.append(Name(names.heading(adjustment.column), letter))
            boxes = np.argsort(np.negative(effects), kind="stable")
            listed += [Name(names.group(adjustment, adjustment.groups[box])) for box in boxes]
        return NameColumn(listed, (NAME_ROOM - LEADER - 0.5) * zoom, EM * zoom)

    def _draw_dots(self, frame: ChartFrame) -> list[TemplateData]:
        """Draw each adjustment's scale, with a line from each dot to its name."""
        svg, column, x = frame.svg, self._list_names(frame.svg.zoom), frame.right
        wanted: list[float] = []
        for dots in self.chart.dots:
            downs = sorted(frame.point(1, up)[1] for up in dots.tolist())
            svg.line((x, downs[0]), (x, downs[-1]), weight=0.35)
            wanted += [downs[0] - sum(column.heights[len(wanted) : len(wanted) + 2]) / 2, *downs]
        middles, reach = column.spread(wanted, svg.height), LEADER * svg.zoom
        for name, down, middle in zip(column.names, wanted, middles, strict=True):
            if not name.letter:
                svg.dot((x, down))
                svg.line((x, down), (x + 0.75 * reach, middle), (x + reach, middle), weight=0.2)
        return column.describe(x + reach + 0.5 * svg.zoom, middles)
