"""Where a curved scale's ticks and labels stand. Points are complex numbers in mm, with y upward."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fieldcard.aids.nomogram.curves.lines import Points, stretch
from fieldcard.aids.scale import TICK_ROOM, Scale, measure_width
from fieldcard.rule import Floats, Mask
from fieldcard.rule.digits import plain

LONGEST_TICK = 2.7  # mm
LABEL_HEIGHT = 2.1  # mm, of digits at 8 pt
NARROWED = 0.91  # a scale's digits are written to a set width, which is less than the widest font's
CLEAR = 0.3  # mm around a label


@dataclass(frozen=True)
class CurvedScale:
    """A scale along a curve. Its places stay those of the chart as designed, however it is stretched."""

    scale: Scale
    length: float  # mm, as designed
    vertices: Points  # evenly spaced as designed, from the foot up
    side: int  # -1 if its ticks stand on the left, and 1 if on the right
    zoom: float = 1  # of ticks and labels

    def move(self, across: float, up: float, corner: complex, zoom: float) -> Self:
        return replace(self, vertices=stretch(self.vertices, across, up) + corner, zoom=zoom)

    def find_points(self, places: Floats) -> Points:
        return np.asarray(np.interp(places, self._places, self.vertices))

    def find_normals(self, places: Floats) -> Points:
        """Return the direction of a tick at each place, which is square to the curve."""
        headings = np.interp(places, self._places, np.gradient(self.vertices, edge_order=2))
        return np.asarray(-1j * self.side * headings / np.abs(headings))

    def find_crossings(self, starts: Points, ends: Points) -> Floats:
        """Return the place at which each ruler crosses the curve, or the end that it passes."""
        across = np.conj(ends - starts)
        offsets = (starts * across).imag

        def measure_rise(vertex: NDArray[np.intp]) -> Floats:
            return np.asarray((self.vertices[vertex] * across).imag - offsets)

        below, stride = np.zeros(len(starts), np.intp), len(self.vertices) - 1
        while stride := stride // 2:
            below += stride * (measure_rise(below + stride) <= 0)
        under, over = measure_rise(below), measure_rise(below + 1)
        return np.asarray((below + np.clip(under / (under - over), 0, 1)) * self._places[1])

    def measure_across(self, heights: Floats) -> Floats:
        return np.asarray(np.interp(heights, self.vertices.imag, self.vertices.real))

    @cached_property
    def boxes(self) -> tuple[Points, Points]:
        """The lower left and the upper right corner of each label."""
        labelled = [tick for tick in self.scale.ticks if tick.labelled]
        places, widths = np.array([(tick.at, measure_width(plain(tick.value))) for tick in labelled]).T
        normals, halves = self.find_normals(places), (NARROWED * widths + 1j * LABEL_HEIGHT) / 2
        # A tick points at the near end of its label, or at its middle where the curve is nearly level.
        shifts = halves.real * np.clip(2 * normals.real, -1, 1) + 1j * halves.imag * normals.imag
        depths = halves.real * np.abs(normals.real) + halves.imag * np.abs(normals.imag)
        away = TICK_ROOM + depths - (shifts * normals.conj()).real
        centres = self.find_points(places) + self.zoom * (away * normals + shifts)
        return centres - self.zoom * halves, centres + self.zoom * halves

    @cached_property
    def outline(self) -> Points:
        """Points close together along the curve, and along the tips of the longest ticks."""
        places = np.linspace(0, self.length, 2 * len(self.vertices))
        points = self.find_points(places)
        return np.append(points, points + self.zoom * LONGEST_TICK * self.find_normals(places))

    @property
    def has_labels_apart(self) -> bool:
        low, high = self.boxes
        return int(_overlap(low, high, low, high).sum()) == len(low)

    @cached_property
    def _places(self) -> Floats:
        return np.linspace(0, self.length, len(self.vertices))


def is_legible(scales: list[CurvedScale], width: float, height: float) -> bool:
    """Say whether all is inside the picture, and no label is near another, a tick or a curve."""
    low, high = (np.concatenate(corners) for corners in zip(*(each.boxes for each in scales), strict=True))
    outline = np.concatenate([each.outline for each in scales])
    points = np.concatenate([low, high, outline])
    first, second, answer = scales
    others = second if answer.side > 0 else first
    tips = answer.outline[len(answer.outline) // 2 :]
    return bool(
        min(points.real.min(), points.imag.min(), width - points.real.max(), height - points.imag.max()) >= 0
        and (answer.side * (others.measure_across(tips.imag) - tips.real)).min() > CLEAR
        and _overlap(low, high, low, high).sum() == len(low)
        and not _overlap(low, high, outline, outline).any()
    )


def _overlap(low: Points, high: Points, other_low: Points, other_high: Points) -> Mask:
    """Mark each pair of boxes, one from each list, that are less than `CLEAR` apart."""
    across, up = (
        (part(low)[:, None] - CLEAR < part(other_high)) & (part(high)[:, None] + CLEAR > part(other_low))
        for part in (np.real, np.imag)
    )
    return np.asarray(across & up)
