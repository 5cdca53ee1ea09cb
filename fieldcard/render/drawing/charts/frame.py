"""Stretch a chart's upright scales, and the dose bands beside one, to the height of the picture."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fieldcard.aids.nomogram.arrangement import BAND_ROOM
from fieldcard.aids.nomogram.nomogram import END_ROOM
from fieldcard.aids.nomogram.round_ends import MOST_CUT
from fieldcard.aids.scale import Scale
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.svg import LABEL_SIZE, Point, Svg
from fieldcard.rule import Floats
from fieldcard.rule.dose_chart import DoseChart

LEFT, RIGHT = -1, 1
BAND_HEIGHT = 3.2  # mm that a band needs for its number


class ChartFrame(NamedTuple):
    """A place `across` the chart is 0 at `left` and 1 at `right`, which are mm from the picture's edge."""

    svg: Svg
    length: float  # mm, of the scales as they were designed
    left: float = 0
    right: float = 1

    def point(self, across: float, up: float = 0) -> Point:
        room, x = END_ROOM * self.svg.zoom, self.left + across * (self.right - self.left)
        return x, self.svg.height - room - up * (self.svg.height - 2 * room) / self.length

    def line(self, across: float, weight: float) -> None:
        self.svg.line(
            self.point(across, -MOST_CUT), self.point(across, self.length + MOST_CUT), weight=weight
        )

    def scale(self, scale: Scale, across: float, side: int, reach: float = 1) -> None:
        self.svg.scale(scale.ticks, partial(self.point, across), (side, 0), reach=reach)

    def bands(self, doses: DoseChart, scale: Scale, across: float, side: int) -> None:
        """Draw the dose bands against a line. One that the scale's end cuts short can lose its number."""
        edges = [self.point(across, up) for up in place_bands(doses, scale).tolist()]
        for index, ((x, bottom), (_, top)) in enumerate(pairwise(edges)):
            if bottom > top:
                left, right = sorted((x, x + side * (BAND_ROOM - 0.5) * self.svg.zoom))
                size = LABEL_SIZE * min(1.15 * self.svg.zoom, (bottom - top) / BAND_HEIGHT)
                draw_band(self.svg, index, (left, top, right, bottom), size * (size > LABEL_SIZE - 1e-6))


def place_bands(doses: DoseChart, scale: Scale) -> Floats:
    """Return the place of each band's edge along a scale, just as `locate` reads that scale."""
    return np.asarray(np.interp([*doses.edges[:-1], doses.spans[-1][1]], scale.values, scale.places))


def can_number_bands(edges: Floats) -> bool:
    """Say whether each band is tall enough for its number, apart from those that the scale's ends cut."""
    heights = np.diff(edges)
    return bool((heights[heights > 0][1:-1] >= BAND_HEIGHT).all())
