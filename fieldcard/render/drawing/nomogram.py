"""Draw a nomogram into the room that its page has."""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from fieldcard.aids.nomogram.adjusted import NAME_ROOM, AdjustedStraightedge
from fieldcard.aids.nomogram.arrangement import BAND_ROOM
from fieldcard.aids.nomogram.curved import CurvedStraightedge
from fieldcard.aids.nomogram.curves.curve_chart import CurveChart
from fieldcard.aids.nomogram.nomogram import Nomogram
from fieldcard.aids.nomogram.rulers import SHORT_TICKS, Rulers
from fieldcard.aids.nomogram.straightedge import Straightedge
from fieldcard.aids.sample_animals import make_example
from fieldcard.aids.scale import TICK_ROOM, Scale
from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.box_names import Name, NameColumn
from fieldcard.render.drawing.curve_chart import CurveDrawing
from fieldcard.render.drawing.curved_nomogram import draw_curved, has_room_for_bands
from fieldcard.render.drawing.scale_titles import Title, Titles
from fieldcard.render.drawing.svg import LABEL_SIZE, Point, Svg
from fieldcard.render.parts.band_margin import write_band_margin
from fieldcard.render.parts.names import with_unit_after, write_letter
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.rule.dose_chart import DoseChart

LEFT, RIGHT = (-1, 0), (1, 0)
END_ROOM = 1.7  # mm above and below the scales, for half a label
RULER_GAP = 3  # mm
LEADER = 5  # mm from a dot to its name
BAND_HEIGHT = 3.2  # mm that a band needs for its number
EM = 3.18  # mm, of 9 pt type
# Unmarked, two Arabic units would change places, and each would stand over the other's ticks.
_BOTH_UNITS = Markup('<br><span class="ltr unit" dir="ltr">{}{mark} | {}</span>')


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

    def bands(self, doses: DoseChart, scale: Scale, x: float, toward: Point) -> None:
        """Draw the dose bands against a line. One that the scale's end cuts short can lose its number."""
        edges = [self.point(x, up)[1] for up in _place_bands(doses, scale)]
        left, right = sorted((x, x + toward[0] * (BAND_ROOM - 0.5) * self.svg.zoom))
        for index, (bottom, top) in enumerate(pairwise(edges)):
            if bottom > top:
                size = min(LABEL_SIZE * 1.15 * self.svg.zoom, (bottom - top) * LABEL_SIZE / BAND_HEIGHT)
                draw_band(
                    self.svg, index, (left, top, right, bottom), size if size > LABEL_SIZE - 1e-6 else 0
                )


def _place_bands(doses: DoseChart, scale: Scale) -> list[float]:
    """Return the height of each band's edge, just as `locate` reads the scale."""
    marked, at = np.array([tick[:2] for tick in scale.ticks]).T
    return list(map(float, np.interp([*doses.edges[:-1], doses.spans[-1][1]], marked, at)))


@dataclass(frozen=True)
class NomogramDrawing:
    """Draws one chart with its titles and its example, at whatever height the page can spare."""

    inputs: PageInputs
    nomogram: Nomogram
    second: Nomogram | None = None  # the same chart in the other system of units

    @property
    def least_height(self) -> float:
        names = sum(self._list_names(1).heights) if isinstance(self.nomogram, AdjustedStraightedge) else 0
        return max(self.nomogram.size.length + 2 * END_ROOM, names)

    @property
    def ends_at_answer(self) -> bool:
        return isinstance(self.nomogram, AdjustedStraightedge) or not self.inputs.rule.adjustments

    @cached_property
    def bands(self) -> DoseChart | None:
        """The dose bands are drawn beside a final answer, if that side is free and each can be numbered."""
        chart, doses = self.nomogram, self.inputs.rule.doses
        if not doses or self.second or not self.ends_at_answer:
            return None
        if isinstance(chart, CurvedStraightedge):
            return doses if has_room_for_bands(chart, doses) else None
        if isinstance(chart, Straightedge):
            lines = np.array(chart.across + chart.sums[:-1])
            nearest = np.abs(lines - chart.sums[-1]).min() * (chart.size.width - 2 * chart.room)
            if nearest < BAND_ROOM + 1 + chart.room * (len(chart.scales) > 2):
                return None
        elif not isinstance(chart, AdjustedStraightedge):
            return None
        if np.diff([tick.value for tick in chart.result.ticks]).min() <= 0:
            return None
        heights = np.diff(_place_bands(doses, chart.result))
        return doses if (heights[heights > 0][1:-1] >= BAND_HEIGHT).all() else None

    def describe(self, width: float, tallest: float) -> TemplateData:
        drawn = cache(partial(self._draw, width))
        return {
            "instructions": self._write_instructions(),
            "ends_at_answer": self.ends_at_answer,
            "leaves_column": self.nomogram.least_width < 68,
            "has_bands": bool(self.bands),
            # A function, so that only a page that prints the chart works it out.
            "band_margin": cache(partial(write_band_margin, self.inputs, self.nomogram, self.second)),
            "least": self.least_height,
            "most": max(tallest, self.least_height),
            "width": f"{width:.2f}mm",
            "draw": lambda height: drawn(height),  # a plain function, which gives a template nothing more
        }

    def _write_instructions(self) -> list[Markup]:
        say, chart, result = self.inputs.words.say, self.nomogram, write_letter(self.inputs.steps.base)
        if isinstance(chart, CurveChart):
            return self._curves(chart).write_instructions()
        letters = [write_letter(name) for name in self.inputs.steps.measures]
        if isinstance(chart, AdjustedStraightedge):
            return self._write_placings(chart)
        if isinstance(chart, CurvedStraightedge):
            return [say("read_straightedge", first=letters[0], second=letters[1], result=result)]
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

    def _write_placings(self, chart: AdjustedStraightedge) -> list[Markup]:
        """Write one instruction for each placing of the straight-edge."""
        say, steps = self.inputs.words.say, self.inputs.steps
        joined = [steps.measures[i] for i in chart.order] + [steps.effects[i] for i in chart.turns]
        first, *ends = map(write_letter, joined)
        subtotal, written, line = write_letter(steps.base), [], 0
        start: Markup | None = first  # None where the placing starts from a pencil mark
        for count, end in enumerate(ends, 1):
            lay = say("lay_from_scale", first=start, second=end) if start else say("lay_from_mark", next=end)
            if count == len(ends):
                then = say("read_crossing", result=write_letter(steps.answer))
            elif chart.carry and count == len(chart.scales) - 1:
                then = say("read_crossing", result=subtotal) + " " + say("carry_subtotal", result=subtotal)
                start = subtotal
            else:
                start, line = None, line + 1
                then = say("mark_crossing", line=line)
            written.append(lay + " " + then)
        return written

    def _draw(self, width: float, height: float) -> TemplateData:
        if isinstance(self.nomogram, CurveChart):
            return self._curves(self.nomogram).draw(width, height)
        size = self.nomogram.size
        zoom = max(1, min(width / size.width, height / self.least_height, 1.1 * width / 128, 1.5))
        svg = Svg(width, height, self.inputs.assets.fonts, self.inputs.words.digits, zoom)
        titles = Titles(width, EM * max(zoom, self.inputs.paper.zoom))
        rows: TemplateData
        if isinstance(self.nomogram, AdjustedStraightedge):
            rows = self._draw_adjusted(self.nomogram, svg, titles)
        elif isinstance(self.nomogram, CurvedStraightedge):
            example = self.inputs.rule.readings(make_example(self.inputs.rule))
            tops = zip(draw_curved(svg, self.nomogram, example, self.bands), (0, 1, None), strict=True)
            named = [Title(x, *self._title(index, self.nomogram)) for x, index in tops]
            rows = {"above": titles.above(named, []), "below": []}
        elif isinstance(self.nomogram, Straightedge):
            rows = {"above": titles.above(*self._draw_straightedge(self.nomogram, svg)), "below": []}
        else:
            above, below = self._draw_rulers(svg)
            rows = {"above": titles.above(above, []), "below": [titles.row(below)] if below else []}
        return {**svg.image(), "names": [], **rows}

    def _curves(self, chart: CurveChart) -> CurveDrawing:
        return CurveDrawing(self.inputs, chart, lambda index: self._title(index, chart))

    def _title(self, index: int | None, *charts: Nomogram | None, final: bool = False) -> tuple[str, Markup]:
        """Title a measure's scale, or the result's. With two systems, the units stand as their ticks do."""
        rule, words, steps = self.inputs.rule, self.inputs.words, self.inputs.steps
        part = rule.target if index is None else rule.measures[index]
        units = list(dict.fromkeys(chart.unit(part.unit) for chart in charts if chart))
        is_subtotal = index is None and steps.total and not final  # it must not pass for the answer
        name = words.say("subtotal") if is_subtotal else self.inputs.names.column(part.column)
        if len(units) == 1:
            text = with_unit_after(name, words, units[0])
        else:
            mark = "\N{LEFT-TO-RIGHT MARK}" * words.language.rtl
            text = name + _BOTH_UNITS.format(*map(words.unit, units), mark=mark)
        return (steps.answer if final else steps.base) if index is None else steps.measures[index], text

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
            if index is None and self.bands:
                frame.bands(self.bands, chart.result, x, (-side[0], 0))
            titles.append(Title(x, *self._title(index, *charts[:: -side[0]])))
        for laying in chart.path(self.inputs.rule.readings(make_example(self.inputs.rule))):
            start, end, crossing = (frame.point(x_of(across), float(up[0])) for across, up in laying)
            svg.dashes(start, end)
            for centre in (start, end, crossing):
                svg.ring(centre)
        return titles, turning

    def _draw_adjusted(self, chart: AdjustedStraightedge, svg: Svg, titles: Titles) -> TemplateData:
        """Draw the chart, and return its titles, the numbers of its turning lines, and its boxes' names."""
        frame, count = ChartFrame(svg, chart.size.length), len(chart.scales)
        charts = [each for each in (chart, self.second) if isinstance(each, AdjustedStraightedge)]
        left, right = max(each.room for each in charts) * svg.zoom, svg.width - NAME_ROOM * svg.zoom

        def x_of(across: float) -> float:
            return left + across * (right - left)

        def draw(across: float, scales: list[Scale], index: int | None, final: bool = False) -> Title:
            side = RIGHT if across else LEFT
            frame.line(x_of(across), 0.6 if final else 0.35)
            for scale, toward in zip(scales, (side, (-side[0], 0)), strict=False):
                frame.scale(scale, x_of(across), toward)
            return Title(x_of(across), *self._title(index, *charts[:: -side[0]], final=final))

        above = [draw(chart.across[i], [each.scales[i] for each in charts], i) for i in range(count)]
        above.append(draw(chart.sums[-1], [each.result for each in charts], None, final=True))
        turning = list(chart.sums[:-1])
        if chart.carry:
            for i, across in enumerate((turning.pop(count - 2), chart.across[-1])):
                above.append(draw(across, [each.carry[i] for each in charts if each.carry], None))
        for across in turning:
            frame.line(x_of(across), 0.2)
        if self.bands:
            frame.bands(self.bands, chart.result, x_of(chart.sums[-1]), LEFT)
        names = self._draw_dots(chart, frame, right)
        rule, example = self.inputs.rule, make_example(self.inputs.rule)
        for placing in chart.path(rule.readings(example), rule.groups(example)):
            start, end, crossing = (frame.point(x_of(across), float(up[0])) for across, up in placing)
            svg.dashes(start, end)
            svg.ring(end, 1.15 if placing[1][0] == 1 else 0.75)
            svg.ring(crossing)
            if placing[0][0] in chart.across:
                svg.ring(start)
        svg.ring(crossing, 1.5)  # the earlier lines cross this scale too, and must not pass for the answer
        svg.dot(crossing)
        numbers = [
            Title(x_of(across), "", self.inputs.words.number(n)) for n, across in enumerate(turning, 1)
        ]
        # A title must not reach over a turning line. If it would, the titles become a key.
        rows = titles.above(above, [])
        if len(rows) > 1 or any(abs(a.x - b.x) < 4.5 * titles.em for a in above for b in numbers):
            rows = titles.above(above, numbers)
        return {"above": rows, "below": [titles.row(sorted(numbers))] if numbers else [], "names": names}

    def _list_names(self, zoom: float) -> NameColumn:
        """List each adjustment's title, and then its boxes from the greatest effect down."""
        rule, names, listed = self.inputs.rule, self.inputs.names, []
        rows = zip(self.inputs.steps.effects, rule.adjustments, rule.printed.effects, strict=True)
        for letter, adjustment, effects in rows:
            listed.append(Name(names.heading(adjustment.column), letter))
            boxes = np.argsort(np.negative(effects), kind="stable")
            listed += [Name(names.group(adjustment, adjustment.groups[box])) for box in boxes]
        return NameColumn(listed, (NAME_ROOM - LEADER - 0.5) * zoom, EM * zoom)

    def _draw_dots(self, chart: AdjustedStraightedge, frame: ChartFrame, x: float) -> list[TemplateData]:
        """Draw each adjustment's scale, with a line from each dot to its name."""
        svg, column = frame.svg, self._list_names(frame.svg.zoom)
        wanted: list[float] = []
        for dots in chart.dots:
            downs = sorted(frame.point(x, up)[1] for up in dots.tolist())
            svg.line((x, downs[0]), (x, downs[-1]), weight=0.35)
            wanted += [downs[0] - sum(column.heights[len(wanted) : len(wanted) + 2]) / 2, *downs]
        middles, reach = column.spread(wanted, svg.height), LEADER * svg.zoom
        for name, down, middle in zip(column.names, wanted, middles, strict=True):
            if not name.letter:
                svg.dot((x, down))
                svg.line((x, down), (x + 0.75 * reach, middle), (x + reach, middle), weight=0.2)
        return column.describe(x + reach + 0.5 * svg.zoom, middles)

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
