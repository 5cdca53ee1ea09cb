"""Draw a chart of labelled curves."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from fieldcard.aids.nomogram.curves.curve_chart import BETWEEN, FOOT, TITLES, CurveChart
from fieldcard.aids.nomogram.curves.labels import MARGIN, LevelCurve, move_labels
from fieldcard.aids.nomogram.curves.lines import Points, find_points, measure_along
from fieldcard.aids.nomogram.curves.panel import CurvePanel
from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.charts.chart_drawing import ChartDrawing
from fieldcard.render.drawing.charts.scale_titles import Title, Titles
from fieldcard.render.drawing.svg import LABEL_SIZE, Point, Svg, write_path
from fieldcard.render.parts.names import write_letter
from fieldcard.render.parts.steps import describe_looked_up_example
from fieldcard.rule.digits import magnitude, plain

CARRIED = "X"  # the letter of the number that a reader carries from one picture to the next
END_ROOM = 1.5  # mm above and below a picture's panels, for half a label
TICK_REACH = 0.7  # of a tick's usual length
BOLD, THIN = 0.42, 0.24  # mm, of curves
GRID_GREYS = ("#8c8c8c", "#a8a8a8", "#c8c8c8")


@dataclass(frozen=True)
class PanelFrame:
    """The frame stretches one panel to its place in a picture."""

    svg: Svg
    panel: CurvePanel
    origin: complex  # its bottom left corner
    width: float
    height: float

    def stretch(self, points: Points) -> Points:
        corner = self.panel.corner
        across, up = self.width * points.real / corner.real, self.height * points.imag / corner.imag
        return np.asarray(self.origin + across - 1j * up)

    def point(self, across: float, up: float) -> Point:
        return _list_points(self.stretch(np.array([complex(across, up)])))[0]

    def draw_grid(self, lead_in: float) -> None:
        """The upright lines start `lead_in` mm above the panel, where they leave the one before."""
        svg, panel, corner = self.svg, self.panel, self.panel.corner
        across, up = panel.scales[panel.across].ticks, panel.scales[panel.up].ticks
        (left, bottom), (right, top) = self.point(0, 0), self.point(corner.real, corner.imag)
        for rank, grey in reversed(list(enumerate(GRID_GREYS))):
            xs = (self.point(tick.at, 0)[0] for tick in across if tick.rank == rank)
            ys = (self.point(0, tick.at)[1] for tick in up if tick.rank == rank)
            lines = [f"M{x:.3f} {top - lead_in:.3f}V{bottom:.3f}" for x in xs]
            lines += [f"M{left:.3f} {y:.3f}H{right:.3f}" for y in ys]
            if lines:
                svg.background("".join(lines), f'fill="none" stroke="{grey}" stroke-width="0.16"')
        svg.line((left, top), (left, bottom), (right, bottom), (right, top), (left, top), weight=0.25)
        svg.scale(up, lambda at: self.point(0, at), (-1, 0), reach=TICK_REACH)
        if across[0].labelled:
            svg.scale(across, lambda at: self.point(at, 0), (0, 1), reach=TICK_REACH)

    def draw_curve(self, curve: LevelCurve) -> None:
        svg, line = self.svg, self.stretch(curve.line)
        along, half = measure_along(line), curve.half_gap * svg.zoom
        middle = np.interp(curve.label_at, measure_along(curve.line), along)
        start, end = find_points(line, middle + np.array([-half, half]))
        for piece in (np.r_[line[along < middle - half], start], np.r_[end, line[along > middle + half]]):
            svg.line(*_list_points(piece), weight=(BOLD if curve.is_bold else THIN) * svg.zoom)
        inset = (end - start) * MARGIN / curve.half_gap / 4
        blank = write_path(_list_points(np.r_[start + inset, end - inset]))
        svg.background(blank, f'stroke="#fff" stroke-width="{0.95 * LABEL_SIZE * svg.zoom:.2f}"')
        svg.slanted_label(svg.digits(curve.value), *_list_points(np.r_[start, end]))


class CurvesDrawing(ChartDrawing):
    """Draws two joined panels as one picture, and every other panel as a picture of its own."""

    chart: CurveChart

    def describe_example(self) -> TemplateData:
        """Between curves, the eye gives three digits: of the number, or of the span if that is smaller."""
        link, base = self.chart.panels[-1].link, float(self.chart.base(self.readings, 0)[0])
        span = float(np.ptp(link.spans[link.output]))
        seen = float(plain(base, 2 - magnitude(min(abs(base) or span, span))))
        return describe_looked_up_example(self.inputs, np.array([seen]), [])

    def write_instructions(self) -> list[Markup]:
        say = self.say
        sentences: list[Markup] = []
        for panel in self.chart.panels:
            is_lower = self.chart.is_joined and panel is self.chart.panels[-1]
            if is_lower:
                key = "read_down_to_level" if panel.reads_curves else "read_down_to_curve"
            elif panel.reads_curves:
                key = "read_on_curves"
            else:
                key = "read_up_to_curve" if panel.given == panel.across else "read_to_curve"
            quantities = {"bottom": panel.across, "side": panel.up, "curves": panel.family}
            move = say(key, **{place: write_letter(self._name(i)[0]) for place, i in quantities.items()})
            if not sentences:
                move += " " + say("read_between_curves")
            elif not is_lower:
                move = say("read_next_chart") + " " + move
            sentences.append(move)
        return sentences

    def draw(self, width: float, height: float) -> TemplateData:
        panels = self.chart.panels
        last = panels[-2:] if self.chart.is_joined else panels[-1:]
        groups = [*([panel] for panel in panels if panel not in last), last]
        designed = [sum(panel.corner.imag for panel in group) for group in groups]
        around = [2 * END_ROOM + (FOOT - END_ROOM if len(group) == 1 else BETWEEN) for group in groups]
        height -= TITLES * (len(groups) - 1)
        zoom = self._choose_zoom(width, height / sum(designed + around))
        stretch = (height - zoom * sum(around)) / sum(designed)
        pictures = []
        for group, own, margins in zip(groups, designed, around, strict=True):
            svg, titles = self._start(width, stretch * own + zoom * margins, zoom)
            self._draw_panels(svg, group, stretch)
            pictures.append({**svg.image(), **self._set_titles(titles, group)})
        return {**pictures[-1], "before": pictures[:-1]}

    def _name(self, quantity: int) -> tuple[str, Markup]:
        if quantity < len(self.inputs.rule.measures):
            return self._title(quantity)
        is_result = quantity == self.chart.panels[-1].link.output
        return self._title(None) if is_result else (CARRIED, self.say("points"))

    def _set_titles(self, titles: Titles, panels: list[CurvePanel]) -> TemplateData:
        """Each panel's side scale is named at the left, and its curves at the right."""
        rows = []
        for panel in panels:
            letter, text = self._name(panel.family)
            curves = self.say("curves_of", name=write_letter(letter) + " " + text)
            rows.append([Title(-3, *self._name(panel.up), 1), Title(titles.width + 3, "", curves, -1)])
        if len(panels) == 1:
            rows.append([Title(titles.width / 2, *self._name(panels[0].across))])
        return {"above": [titles.row(rows[0])], "below": [titles.row(rows[1])]}

    def _draw_panels(self, svg: Svg, panels: list[CurvePanel], stretch: float) -> None:
        left, top = self.chart.left * svg.zoom, END_ROOM * svg.zoom
        width = svg.width - left - self.chart.right * svg.zoom
        turns, values = [], self.chart.follow(self.readings)
        for index, panel in enumerate(panels):
            height = stretch * panel.corner.imag
            frame = PanelFrame(svg, panel, complex(left, top + height), width, height)
            frame.draw_grid(index * BETWEEN * svg.zoom)
            turn = panel.locate(values)[0]
            example = np.array([1j * turn.imag, turn, turn.real + 1j * index * panel.corner.imag])
            for curve in move_labels(panel.curves, panel.corner, example):
                frame.draw_curve(curve)
            turns.append(_list_points(frame.stretch(example)))
            top += height + BETWEEN * svg.zoom
        path = turns[0] if len(turns) == 1 else [*turns[0][:2], *turns[1][1::-1]]
        for start, end in pairwise(path):
            svg.dashes(start, end)
        for centre in path:
            svg.ring(centre)


def _list_points(points: Points) -> list[Point]:
    return list(zip(points.real.tolist(), points.imag.tolist(), strict=True))
