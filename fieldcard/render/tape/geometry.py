"""The rows of a tape from top to bottom, and what stands along each of them. All lengths are in mm."""

from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from fieldcard.aids.scale import measure_width
from fieldcard.aids.tape.lane_plan import SHORT_SCALE
from fieldcard.aids.tape.lane_scale import LABEL_ROOM
from fieldcard.aids.tape.weigh_tape import Lane, Tape
from fieldcard.render.drawing.svg import DIGIT_HEIGHT, LABEL_SIZE
from fieldcard.rule.digits import plain
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.units import convert, known_unit

WIDTHS = (40, 45, 47)  # with one lane, with several, and with doses
HEAD = 3.6  # the row with the strip's number and the version
EDGE = 5.2  # the row that measures length
LIMITS = 3.2  # the row with the ends of each start line's range
NAME = 3.4  # the height of a lane's name
BAND_NUMBER = 3.2
LEAST_SCALE = 4.7  # ticks and 8 pt labels
BETWEEN = 0.7  # of white under each lane
LARGEST = 2  # times 8 pt


class BandRun(NamedTuple):
    band: int
    start: float
    stop: float


class RulerEdge(NamedTuple):
    unit: str
    size: float  # mm in its unit
    block: float  # mm: the black and white blocks
    parts: int  # into which ticks divide a block
    every: int  # blocks from one label to the next


def measure_band_number(index: int) -> float:
    return LABEL_SIZE * (0.572 * len(str(index + 1)) + 0.6) + 0.6


def find_band_runs(lane: Lane, chart: DoseChart, span: tuple[float, float]) -> list[BandRun]:
    """Return the stretches of a lane that lie in each band, just as `Tape.locate` reads them."""
    values, at = lane.values, lane.at
    cuts = set(span)
    for edge in (*chart.edges[:-1], chart.spans[-1][1]):
        (crossed,) = np.nonzero((values[:-1] < edge) != (values[1:] < edge))
        shares = (edge - values[crossed]) / np.diff(values)[crossed]
        cuts.update((at[crossed] + shares * np.diff(at)[crossed]).tolist())
    parts = [(a, b) for a, b in pairwise(sorted(cuts)) if b - a > 1e-6]
    bands = chart.find_bands(lane.interpolate(np.mean(parts, axis=1))).tolist()
    return [BandRun(band, *part) for band, part in zip(bands, parts, strict=True) if band >= 0]


class Geometry:
    def __init__(self, tape: Tape, may_band: bool = True) -> None:
        self.tape, lanes = tape, len(tape.lanes)
        self.span = tape.reach[0], tape.reach[1] + max(tape.starts)  # where the lanes begin and end
        # Short lanes are named at their ends, and long ones all along.
        self.is_short = self.span[1] - self.span[0] <= SHORT_SCALE
        self.bands = (may_band and self._find_bands()) or [[] for _ in tape.lanes]
        self.has_bands = any(self.bands)
        self.edge = self._choose_edge()

        self.first_lane_top = HEAD + LIMITS * (tape.plan.started is not None)
        # A lane's ticks hang `bar` below its top, under its name and its bands.
        self.bar = NAME + 0.9 * self.has_bands  # a ribbon of each band shows under the name
        if self.is_short:
            self.bar = BAND_NUMBER if self.has_bands else 0.8
        least = WIDTHS[2 if tape.rule.doses else lanes > 1]
        self.width = max(least, ceil(self.first_lane_top + lanes * (self.bar + LEAST_SCALE) + EDGE))
        self.lane_height = height = (self.width - self.first_lane_top - EDGE) / lanes

        is_long_banded = self.has_bands and not self.is_short
        # The lanes can be too many for their names to have rows of their own.
        self.names_cover_bands = is_long_banded and height < NAME + BAND_NUMBER + LEAST_SCALE
        self.name_row_height = NAME * (is_long_banded and not self.names_cover_bands)
        if self.has_bands and not self.names_cover_bands:
            self.bar = self.name_row_height + max(BAND_NUMBER, 0.34 * (height - self.name_row_height))

        scale_height = max(LEAST_SCALE, height - self.bar - BETWEEN)
        self.zoom = self._choose_zoom(scale_height)
        self.longest_tick = min(12, scale_height - self.zoom * (DIGIT_HEIGHT * LABEL_SIZE + 0.8))

    def _find_bands(self) -> list[list[BandRun]]:
        """Return each lane's bands, unless a sum is left or any band is too narrow for its number."""
        if not (chart := self.tape.rule.doses) or self.tape.plan.summed:
            return []
        runs = [find_band_runs(lane, chart, self.span) for lane in self.tape.lanes]
        # The first and last can be slivers, whose numbers stand past the end of the lane.
        inner = (run for lane in runs for run in lane[1:-1])
        return runs if all(r.stop - r.start >= measure_band_number(r.band) for r in inner) else []

    def _choose_zoom(self, scale_height: float) -> float:
        """The labels are this many times 8 pt: as large as the lanes' height and the labels' gaps allow."""
        zooms = [LARGEST, scale_height / LEAST_SCALE]
        for lane in self.tape.lanes:
            labels = [(t.at, measure_width(plain(t.value))) for t in lane.scale.ticks if t.labelled]
            zooms += [(b - a) / (LABEL_ROOM * max(v, w)) for (a, v), (b, w) in pairwise(labels)]
        return max(1, min(zooms))

    def _choose_edge(self) -> RulerEdge:
        unit, small = known_unit(self.tape.rule.measures[0].unit), self.span[1] <= 400
        if unit and unit.symbol in ("in", "ft", "yd"):
            return RulerEdge("in", inch := convert(1, "in", "mm"), inch, 8 if small else 4, 1 if small else 2)
        name, size = ("mm", 1) if unit and unit.symbol == "mm" else ("cm", 10)
        return RulerEdge(name, size, 10, 10 if small else 2, 2 if small else 5)

    def list_edge_labels(self) -> list[float]:
        step = self.edge.block * self.edge.every
        return [step * count for count in range(1, floor(self.span[1] / step + 1e-9) + 1)]
