"""The rows of a tape from top to bottom, and what stands along each of them. All lengths are in mm."""

from dataclasses import dataclass
from functools import cached_property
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


@dataclass(frozen=True)
class Geometry:
    tape: Tape
    may_band: bool = True

    @cached_property
    def span(self) -> tuple[float, float]:
        """The lanes begin and end at these places."""
        return self.tape.reach[0], self.tape.reach[1] + max(self.tape.starts)

    @cached_property
    def is_short(self) -> bool:
        """Short lanes are named at their ends, and long ones all along."""
        return self.span[1] - self.span[0] <= SHORT_SCALE

    @cached_property
    def bands(self) -> list[list[BandRun]]:
        """Each lane's bands, or none if a sum is left or any band is too narrow for its number."""
        chart, none = self.tape.rule.doses, [list[BandRun]() for _ in self.tape.lanes]
        if not chart or not self.may_band or self.tape.plan.summed:
            return none
        runs = [find_band_runs(lane, chart, self.span) for lane in self.tape.lanes]
        # The first and last can be slivers, whose numbers stand past the end of the lane.
        inner = (run for lane in runs for run in lane[1:-1])
        return runs if all(r.stop - r.start >= measure_band_number(r.band) for r in inner) else none

    @cached_property
    def has_bands(self) -> bool:
        return any(self.bands)

    @cached_property
    def first_lane_top(self) -> float:
        return HEAD + LIMITS * (self.tape.plan.started is not None)

    @cached_property
    def width(self) -> float:
        least = WIDTHS[2 if self.tape.rule.doses else len(self.tape.lanes) > 1]
        lanes = len(self.tape.lanes) * (self._least_bar + LEAST_SCALE)
        return max(least, ceil(self.first_lane_top + lanes + EDGE))

    @cached_property
    def lane_height(self) -> float:
        return (self.width - self.first_lane_top - EDGE) / len(self.tape.lanes)

    @cached_property
    def names_cover_bands(self) -> bool:
        """Say whether the lanes are too many for their names to have rows of their own."""
        return self.has_bands and not self.is_short and self.lane_height < NAME + BAND_NUMBER + LEAST_SCALE

    @cached_property
    def name_row_height(self) -> float:
        return NAME * (self.has_bands and not self.is_short and not self.names_cover_bands)

    @cached_property
    def bar(self) -> float:
        """A lane's ticks hang this far below its top, under its name and its bands."""
        if not self.has_bands or self.names_cover_bands:
            return self._least_bar
        return self.name_row_height + max(BAND_NUMBER, 0.34 * (self.lane_height - self.name_row_height))

    @cached_property
    def _least_bar(self) -> float:
        if self.is_short:
            return BAND_NUMBER if self.has_bands else 0.8
        return NAME + 0.9 * self.has_bands  # a ribbon of each band shows under the name

    @cached_property
    def _scale_height(self) -> float:
        return max(LEAST_SCALE, self.lane_height - self.bar - BETWEEN)

    @cached_property
    def zoom(self) -> float:
        """The labels are this many times 8 pt: as large as the lanes' height and the labels' gaps allow."""
        zooms = [LARGEST, self._scale_height / LEAST_SCALE]
        for lane in self.tape.lanes:
            labels = [(t.at, measure_width(plain(t.value))) for t in lane.scale.ticks if t.labelled]
            zooms += [(b - a) / (LABEL_ROOM * max(v, w)) for (a, v), (b, w) in pairwise(labels)]
        return max(1, min(zooms))

    @cached_property
    def longest_tick(self) -> float:
        return min(12, self._scale_height - self.zoom * (DIGIT_HEIGHT * LABEL_SIZE + 0.8))

    @cached_property
    def edge(self) -> RulerEdge:
        unit, small = known_unit(self.tape.rule.measures[0].unit), self.span[1] <= 400
        if unit and unit.symbol in ("in", "ft", "yd"):
            return RulerEdge("in", inch := convert(1, "in", "mm"), inch, 8 if small else 4, 1 if small else 2)
        name, size = ("mm", 1) if unit and unit.symbol == "mm" else ("cm", 10)
        return RulerEdge(name, size, 10, 10 if small else 2, 2 if small else 5)

    def list_edge_labels(self) -> list[float]:
        step = self.edge.block * self.edge.every
        return [step * count for count in range(1, floor(self.span[1] / step + 1e-9) + 1)]
