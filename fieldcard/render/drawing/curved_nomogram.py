"""Draw a nomogram with curved scales into the room that its page has."""

from itertools import pairwise

import numpy as np

from fieldcard.aids.nomogram.curved import MOST_ERROR, CurvedStraightedge
from fieldcard.aids.nomogram.curved_costs import EASY_SLANT, Points
from fieldcard.aids.nomogram.curved_layout import stretch
from fieldcard.aids.nomogram.curved_marks import CurvedScale, is_legible
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.svg import LABEL_SIZE, TICK_LENGTHS, TICK_WEIGHTS, Point, Svg
from fieldcard.rule import Floats
from fieldcard.rule.dose_chart import DoseChart

BAND_WIDTH = 5.5  # mm, straight across from the answer's curve
BAND_HEIGHT = 3.2  # mm that a band needs for its number


def draw_curved(
    svg: Svg, chart: CurvedStraightedge, example: list[Floats], doses: DoseChart | None
) -> list[float]:
    """Draw the chart with its example and any bands, and return how far across each scale's top is."""
    scales = _stretch_to_fit(chart, svg)
    svg.zoom = scales[0].zoom
    if doses:
        _draw_bands(svg, scales[2], doses)
    for each, weight in zip(scales, (0.35, 0.35, 0.5), strict=True):
        svg.line(*_flip(svg, each.vertices), weight=weight)
        _draw_marks(svg, each)
    points = [each.find_points(at) for each, at in zip(scales, chart.path(example), strict=True)]
    start, end, crossing = _flip(svg, np.concatenate(points))
    svg.dashes(start, end)
    for centre in (start, end, crossing):
        svg.ring(centre)
    return [float(each.vertices[-1].real) for each in scales]


def has_room_for_bands(chart: CurvedStraightedge, doses: DoseChart) -> bool:
    """Say whether the bands keep clear of the next scale, and each whole one can be numbered."""
    first, second, answer = chart.scales
    other = first if answer.side > 0 else second
    room = np.abs(other.measure_across(answer.vertices.imag) - answer.vertices.real).min()
    heights = np.diff(_place_bands(answer, doses))
    runs = np.diff(answer.vertices)
    is_upright = (np.abs(runs.real) <= EASY_SLANT * runs.imag).all()  # or the ribbon is too thin for a number
    return bool(is_upright and room > BAND_WIDTH + 1 and (heights[heights > 0][1:-1] >= BAND_HEIGHT).all())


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
        svg.line(foot, tip, weight=TICK_WEIGHTS[tick.rank] * svg.zoom)
    labelled = [tick for tick in ticks if tick.labelled]
    for tick, centre in zip(labelled, _flip(svg, np.mean(curved.boxes, axis=0)), strict=True):
        svg.number(tick.value, centre)


def _place_bands(answer: CurvedScale, doses: DoseChart) -> Floats:
    """Return the height of each band's edge, just as `locate` reads the scale."""
    marked, at = np.array([tick[:2] for tick in answer.scale.ticks]).T
    return answer.find_points(np.interp([*doses.edges[:-1], doses.spans[-1][1]], marked, at)).imag


def _draw_bands(svg: Svg, answer: CurvedScale, doses: DoseChart) -> None:
    """Draw each band as a box, and then trim them all to a ribbon against the curve."""
    edges, reach = _place_bands(answer, doses), -answer.side * BAND_WIDTH * svg.zoom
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
