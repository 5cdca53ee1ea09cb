"""A plot's axes, graduated as a nomogram's scales are, and the dots that stand for its rows."""

from math import ceil, floor
from typing import Self

import numpy as np

from fieldcard.aids.axis import ValueAxis
from fieldcard.aids.scale import DIGIT_WIDTH, Scale, TickSpacing
from fieldcard.aids.ticks import Tick, list_round_steps, round_down
from fieldcard.render.drawing.svg import Svg
from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude, plain, significant

CELL = 1  # mm: rows are counted into squares of this size, so none can be read back
DOTS = (0.6, 0.8, 1.0, 1.2, 1.4, 1.6)  # mm across, from the emptiest squares to the fullest
SPARSE = 2  # of those sizes are skipped while no square is full enough to need them
TICK_SIZE = 0.55
LOGARITHMIC = 30  # ratio of the greatest value to the least, past which even spacing hides the small ones


class PlotAxis(ValueAxis):
    @classmethod
    def around(cls, low: float, high: float) -> Self:
        """Make an axis with round ends, which give away no row's own value."""
        low, high = significant(low, 9), significant(high, 9)
        if high > LOGARITHMIC * low > 0:
            return cls(round_down(low), min(list_round_steps(10 * high, high)), logarithmic=True)
        span = high - low or abs(high) or 1
        step = round_down(span / 6)
        first, last = floor(round(low / step, 6)), ceil(round(high / step, 6))
        low, high = (round(k * step, 1 - magnitude(step)) for k in (first, max(last, first + 1)))
        return cls(low, high)

    def share(self, values: Floats) -> Floats:
        """Place values from 0 at the low end to 1 at the high end. What lies beyond an end is drawn at it."""
        return self.place(np.clip(values, self.low, self.high))

    def points(self) -> Floats:
        spread = np.geomspace if self.logarithmic else np.linspace
        return np.asarray(spread(self.low, self.high, 41), dtype=np.float64)

    def ticks(self, length: float, label_gap: float) -> list[Tick]:
        """Return only the labelled ticks, since a plot is not read as finely as a nomogram."""
        spacing = TickSpacing(label_gap)
        scale = Scale.between(self.low, self.high, lambda v: np.round(length * self.share(v), 6), spacing)
        labelled = [tick._replace(rank=0) for tick in scale.ticks if tick.labelled]
        return [tick for tick in labelled if not self.logarithmic or significant(tick.value, 1) == tick.value]


def _label_width(ticks: list[Tick]) -> float:
    return DIGIT_WIDTH * max(len(plain(tick.value)) for tick in ticks)


class PlotFrame:
    def __init__(self, svg: Svg, across: PlotAxis, up: PlotAxis) -> None:
        self.svg, self.across, self.up = svg, across, up
        self.top, self.bottom = 1.5, svg.height - 5
        up_ticks = up.ticks(self.bottom - self.top, 5.5)
        label_width = _label_width(across.ticks(60, 7))
        self.left = max(_label_width(up_ticks) + 2.5, label_width / 2)
        self.right = svg.width - label_width / 2 - 0.5
        across_ticks = across.ticks(self.right - self.left, label_width + 4)
        for tick in up_ticks:
            y = self.bottom - tick.at
            svg.line((self.left, y), (self.right, y), weight=0.15, style='stroke="#d4d4d4"')
        svg.line((self.left, self.top), (self.left, self.bottom), (self.right, self.bottom), weight=0.25)
        draw_ticks(svg, up_ticks, (self.left, self.bottom), upright=True)
        draw_ticks(svg, across_ticks, (self.left, self.bottom), upright=False)

    def place(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return (
            np.round(self.left + (self.right - self.left) * self.across.share(x), 6),
            np.round(self.bottom - (self.bottom - self.top) * self.up.share(y), 6),
        )

    def curve(self, x: Floats, y: Floats, weight: float = 0.28, *, dashed: bool = False) -> None:
        """Draw the part of a curve that lies inside the frame."""
        inside = np.isclose(y, np.clip(y, self.up.low, self.up.high), rtol=1e-8, atol=0)
        if inside.sum() > 1:
            points = zip(*(mm.round(2).tolist() for mm in self.place(x[inside], y[inside])), strict=True)
            self.svg.line(*points, weight=weight, style='stroke-dasharray="1.4 1"' if dashed else "")

    def dots(self, x: Floats, y: Floats, missed: Floats) -> None:
        """Draw hits in grey and misses in black. The more rows in a square, the larger its dot."""
        column, row = (np.rint(mm / CELL).astype(np.intp) for mm in self.place(x, y))
        squares, counts = np.unique((missed.astype(np.intp) * 1000 + column) * 1000 + row, return_counts=True)
        # Doubling at each size, or faster where the fullest square would otherwise look like any other.
        fullest = float(counts.max(initial=1))
        ratio, skipped = max(2.0, fullest ** (1 / len(DOTS))), SPARSE * (fullest < 2 ** (len(DOTS) - SPARSE))
        sizes = np.round(np.log(counts) / np.log(ratio), 6).astype(np.intp) + skipped
        sizes = np.minimum(sizes, len(DOTS) - 1)
        for square, size in zip(squares.tolist(), sizes.tolist(), strict=True):
            across, down = divmod(square % 10**6, 1000)
            draw_dot(self.svg, across * CELL, down * CELL, DOTS[size], grey=square < 10**6)


def draw_dot(svg: Svg, x: float, y: float, size: float, *, grey: bool = False) -> None:
    """Draw a very short line with round ends, so that all the dots of one look share a path."""
    colour = ' stroke="#8c8c8c"' if grey else ""
    svg.line((x, y), (x + 0.01, y), weight=size, style=f'stroke-linecap="round"{colour}')


def draw_ticks(svg: Svg, ticks: list[Tick], origin: tuple[float, float], *, upright: bool) -> None:
    x, y = origin
    at = (lambda mm: (x, y - mm)) if upright else (lambda mm: (x + mm, y))
    svg.scale(ticks, at, (-1, 0) if upright else (0, 1), TICK_SIZE)
