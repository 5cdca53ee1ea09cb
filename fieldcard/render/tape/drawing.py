"""Draw one strip of a tape, or the whole roll."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

from fieldcard.aids.tape.weigh_tape import Lane
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.svg import DIGIT_HEIGHT, LABEL_SIZE, Span, Svg, find_gaps, measure_figures
from fieldcard.render.tape.geometry import EDGE, HEAD, LIMITS, NAME, BandRun, Geometry, measure_band_number
from fieldcard.render.tape.wording import START_LETTERS

BORDER = 0.5  # mm round the picture, so that the cutting line is not clipped
OVERLAP = 12  # mm that are glued under the next strip
START_ROW = 5.2  # mm for the name of each start line
CLEAR = 0.5  # mm between a label and a join
START_BAR = 1  # mm: the black end of the tape
BLOCK = 1.2  # mm: the height of the edge's blocks
_TICKS = ((1, 0.3), (0.72, 0.22), (0.48, 0.18))  # each rank's share of the longest, and its weight


@dataclass(kw_only=True)
class StripDrawing(Svg):
    """The methods take places along the whole tape, and heights from the tape's top edge."""

    geometry: Geometry
    strip: Span

    def draw_outline(self, *, glued: bool) -> None:
        (start, stop), width = self.strip, self.geometry.width
        end = stop + OVERLAP * glued
        self._rule((start, 0), (end, 0), (end, width), (start, width), (start, 0), weight=0.3)
        if glued:
            self._rule((stop, 0), (stop, width), weight=0.3)
            for top in range(0, int(width) - 4, 3):
                self._rule((stop, top + 5), (end, top), weight=0.18)

    def draw_edge(self) -> None:
        """Draw the length in black and white blocks, like a surveyor's staff and unlike any lane."""
        edge, bottom = self.geometry.edge, self.geometry.width
        start, stop = self.strip[0], min(self.strip[1], self.geometry.span[1])
        if start >= stop:
            return
        for height in (BLOCK, EDGE):
            self._rule((start, bottom - height), (stop, bottom - height), weight=0.18)
        for count in range(floor(start / edge.block), ceil(stop / edge.block)):
            left, right = max(start, count * edge.block), min(stop, (count + 1) * edge.block)
            if count % 2:
                self._fill(left, bottom - BLOCK, right, bottom, "#000")
        step = edge.block / edge.parts
        for count in range(ceil(start / step), floor(stop / step + 1e-9) + 1):
            labelled, half = count % (edge.parts * edge.every) == 0, 2 * count % edge.parts == 0
            length = EDGE - 1.2 if labelled else BLOCK + 0.7 if half else BLOCK + 0.4
            self._rule((count * step, bottom - length), (count * step, bottom - BLOCK), weight=0.18)

    def draw_starts(self) -> None:
        """Draw each start line, and the two ends of the stretch that can be read from it."""
        tape, width = self.geometry.tape, self.geometry.width
        for row, at in enumerate(sorted(set(tape.starts))):
            if self._holds(at):
                # A line is broken where the names of the earlier ones cross it.
                names = HEAD, HEAD + START_ROW * row
                for top, bottom in find_gaps((0, width - EDGE), [names]) if row else ():
                    self._rule((at, top), (at, bottom), weight=0.6)
                if not row:
                    self._fill(0, 0, START_BAR, width, "#000")
                x, y = self._place(at, HEAD + START_ROW * (row + 0.5))
                self.background(f"M{x:.3f} {y:.3f}l3.6 -1.7v3.4Z", 'fill="#000"')  # an arrowhead
            for end, way in zip(tape.reach, (1, -1), strict=True) if tape.plan.started is not None else ():
                if self._holds(place := at + end):
                    self._rule((place, HEAD + 0.2), (place, HEAD + LIMITS), weight=0.5)
                    self._rule((place, HEAD + 0.3), (place + way * 3.6, HEAD + 0.3), weight=0.3)
                    x, y = self._place(place + way * 1.9, HEAD + LIMITS / 2 + 0.2)
                    self.bold_label(START_LETTERS[row], x, y, LABEL_SIZE)

    def draw_lane(self, lane: Lane, top: float) -> None:
        geometry, ticks = self.geometry, lane.scale.ticks
        start, stop = max(self.strip[0], geometry.span[0]), min(self.strip[1], geometry.span[1])
        if start >= stop:
            return
        line, size = top + geometry.bar, LABEL_SIZE * geometry.zoom
        if geometry.name_row_height or not geometry.has_bands:
            self._fill(start, top, stop, line, "#e6e6e6")
        self._rule((start, line), (stop, line), weight=0.3)
        for tick in (tick for tick in ticks if self._holds(tick.at)):
            share, weight = _TICKS[0 if tick.labelled else max(1, tick.rank)]
            self._rule((tick.at, line), (tick.at, line + share * geometry.longest_tick), weight=weight)
            if tick.labelled:
                half = measure_figures(text := self.digits(tick.value), size) / 2
                middle = line + geometry.longest_tick + 0.35 * geometry.zoom + DIGIT_HEIGHT * size / 2
                at = max(tick.at, max(self.strip[0], START_BAR) + half + CLEAR)  # or a join would cut it
                at = min(at, self.strip[1] - half - CLEAR)
                self._figures(text, *self._place(at, middle), "middle", size)

    def draw_bands(self, runs: Sequence[BandRun], top: float, names: Sequence[Span]) -> None:
        """Draw a lane's bands, and number them wherever its `names` leave room."""
        geometry, covered = self.geometry, self.geometry.names_cover_bands
        top, bottom = top + geometry.name_row_height, top + geometry.bar
        room = NAME if covered else bottom - top
        middle, size = top + room / 2, min(6, max(LABEL_SIZE, 0.8 * room))
        for run in runs:
            start, stop = max(run.start, self.strip[0]), min(run.stop, self.strip[1])
            if start >= stop:
                continue
            draw_band(self, run.band, (*self._place(start, top), *self._place(stop, bottom)), 0)
            for at in filter(self._holds, (run.start, run.stop)):
                self._rule((at, top), (at, bottom), weight=0.5)
            least = measure_band_number(run.band)
            if run.stop - run.start < least and run in (runs[0], runs[-1]):
                beside = run.start - least / 2 if run == runs[0] else run.stop + least / 2
                if self.strip[0] < beside - least / 2 and beside + least / 2 < self.strip[1]:
                    self._number_band(run.band, beside, middle, LABEL_SIZE)
            for left, right in find_gaps((start, stop), names if covered else ()):
                count = max(1, round((right - left) / 45)) * (right - left >= least)
                for at in (left + (right - left) * (i + 0.5) / count for i in range(count)):
                    self._number_band(run.band, at, middle, min(size, LABEL_SIZE * (right - left) / least))

    def _number_band(self, index: int, at: float, middle: float, size: float) -> None:
        text = self.digits(index + 1)
        across, down = size * (0.286 * len(text) + 0.3), size * (DIGIT_HEIGHT / 2 + 0.13)
        self._fill(at - across, middle - down, at + across, middle + down, "#fff")
        self.bold_label(text, *self._place(at, middle), size)

    def _holds(self, at: float) -> bool:
        return self.strip[0] <= at < self.strip[1]

    def _place(self, at: float, down: float) -> tuple[float, float]:
        return BORDER + at - self.strip[0], BORDER + down

    def _rule(self, *points: tuple[float, float], weight: float) -> None:
        self.line(*(self._place(*point) for point in points), weight=weight)

    def _fill(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        x, y = self._place(left, top)
        path = f"M{x:.3f} {y:.3f}h{right - left:.3f}v{bottom - top:.3f}h{left - right:.3f}Z"
        self.background(path, f'fill="{colour}"')
