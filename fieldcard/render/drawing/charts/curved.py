"""Draw a nomogram with curved scales."""

from itertools import pairwise

import numpy as np
from markupsafe import Markup

from fieldcard.aids.nomogram.curved import MOST_ERROR, CurvedStraightedge
from fieldcard.aids.nomogram.curved_costs import EASY_SLANT
from fieldcard.aids.nomogram.curved_marks import CurvedScale, is_legible
from fieldcard.aids.nomogram.curves.lines import Points, stretch
from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.charts.chart_drawing import ChartDrawing
from fieldcard.render.drawing.charts.frame import BAND_HEIGHT, can_number_bands, place_bands
from fieldcard.render.drawing.charts.scale_titles import Title
from fieldcard.render.drawing.svg import LABEL_SIZE, TICK_LENGTHS, Point, Svg, weigh_tick
from fieldcard.rule.dose_chart import DoseChart

BAND_WIDTH = 5.5  # mm, straight across from the answer's curve


class CurvedDrawing(ChartDrawing):
    chart: CurvedStraightedge

    def write_instructions(self) -> list[Markup]:
        first, second = self.letters
        return [self.say("read_straightedge", first=first, second=second, result=self.result)]

    def has_room_for_bands(self, doses: DoseChart) -> bool:
        first, second, answer = self.chart.scales
        other, runs = first if answer.side > 0 else second, np.diff(answer.vertices)
        room = np.abs(other.measure_across(answer.vertices.imag) - answer.vertices.real).min()
        is_upright = (np.abs(runs.real) <= EASY_SLANT * runs.imag).all()  # or the ribbon is too thin
        edges = answer.find_points(place_bands(doses, answer.scale)).imag
        return bool(is_upright and room > BAND_WIDTH + 1 and can_number_bands(edges))

    def draw(self, width: float, height: float) -> TemplateData:
        svg, titles = self._start(width, height)
        scales, named = _stretch_to_fit(self.chart, svg), []
        svg.zoom = scales[0].zoom
        if self.bands:
            _draw_bands(svg, scales[2], self.bands)
        for each, index in zip(scales, (0, 1, None), strict=True):
            svg.line(*_flip(svg, each.vertices), weight=0.5 if index is None else 0.35)
            _draw_marks(svg, each)
            named.append(Title(float(each.vertices[-1].real), *self._title(index)))
        places = zip(scales, self.chart.path(self.readings), strict=True)
        centres = _flip(svg, np.concatenate([each.find_points(at) for each, at in places]))
        svg.dashes(*centres[:2])
        for centre in centres:
            svg.ring(centre)
        return {**svg.image(), "above": titles.above(named, [])}


def _stretch_to_fit(chart: CurvedStraightedge, svg: Svg) -> list[CurvedScale]:
    """Fill the picture as far as the labels stay clear, and the chart stays within its limit of error."""
    picture, most = complex(svg.width, svg.height), MOST_ERROR / max(chart.error, 1e-9)
    zoom = min(svg.zoom, most)
    room = picture - zoom * chart.margins.sum()
    widest, tallest = min(room.real / chart.inner.real, most), min(room.imag / chart.inner.imag, most)
    # At the last, all is enlarged alike, which is as legible as the design itself.
    for share, marks in ((1, zoom), (1, (1 + zoom) / 2), (1, 1), (0.7, 1), (0.4, 1), (0, zoom)):
        across, up = zoom + share * (widest - zoom), zoom + share * (tallest - zoom)
        spare = room - complex(chart.inner.real * across, chart.inner.imag * up)
        # Any spare height is left below, so that the scales start at their titles.
        corner = (
            zoom * chart.margins[0] - stretch(chart.margins[0], across, up) + stretch(np.array(spare), 0.5, 1)
        )
        scales = [each.move(across, up, complex(corner), marks) for each in chart.scales]
        if is_legible(scales, svg.width, svg.height):
            break
    return scales


def _flip(svg: Svg, points: Points) -> list[Point]:
    return [(point.real, svg.height - point.imag) for point in points.tolist()]


def _draw_marks(svg: Svg, curved: CurvedScale) -> None:
    ticks = curved.scale.ticks
    places, lengths = np.array([(tick.at, TICK_LENGTHS[tick.rank] * svg.zoom) for tick in ticks]).T
    feet = curved.find_points(places)
    tips = feet + lengths * curved.find_normals(places)
    for tick, foot, tip in zip(ticks, _flip(svg, feet), _flip(svg, tips), strict=True):
        svg.line(foot, tip, weight=weigh_tick(tick) * svg.zoom)
    labelled = [tick for tick in ticks if tick.labelled]
    for tick, centre in zip(labelled, _flip(svg, np.mean(curved.boxes, axis=0)), strict=True):
        svg.number(tick.value, centre)


def _draw_bands(svg: Svg, answer: CurvedScale, doses: DoseChart) -> None:
    """Draw each band as a box, and then trim them all to a ribbon against the curve."""
    edges = answer.find_points(place_bands(doses, answer.scale)).imag
    reach = -answer.side * BAND_WIDTH * svg.zoom
    for index, (bottom, top) in enumerate(pairwise(edges.tolist())):
        if top > bottom:
            across = answer.measure_across(np.linspace(bottom, top, 33)) + reach / 2
            half = np.abs(across - across[16]).max() + abs(reach) / 2 + 0.5
            box = across[16] - half, svg.height - top, across[16] + half, svg.height - bottom
            size = LABEL_SIZE * svg.zoom if top - bottom >= BAND_HEIGHT * svg.zoom - 1e-6 else 0
            draw_band(svg, index, box, size)
    heights = np.linspace(edges[0], edges[-1], len(answer.vertices))
    near = answer.measure_across(heights) + 1j * heights
    svg.trim_backgrounds(_flip(svg, np.append(near, near[::-1] + reach)))
    svg.line(*_flip(svg, np.concatenate([near[:1], near + reach, near[-1:]])), weight=0.2)
