"""One side of a grid. Every tick has a grid line."""

from dataclasses import dataclass
from math import ceil, floor
from typing import Self

import numpy as np

from fieldcard.aids.scale import Scale
from fieldcard.aids.ticks import TICK_GAP, Tick
from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude

SPARE = 2  # mm beyond the curves, for the label of one that runs along the frame


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    length: float  # mm
    logarithmic: bool

    def place(self, values: Floats) -> Floats:
        stretch = np.log if self.logarithmic else np.asarray
        start, end = stretch([self.low, self.high])
        return np.asarray(self.length * (stretch(values) - start) / (end - start))

    def value_at(self, places: Floats) -> Floats:
        share = places / self.length
        if self.logarithmic:
            return np.asarray(self.low * (self.high / self.low) ** share)
        return self.low + share * (self.high - self.low)

    def measure_rate(self, values: Floats) -> Floats:
        """Return how much the value changes in a mm."""
        if self.logarithmic:
            return np.asarray(values * np.log(self.high / self.low) / self.length)
        return np.full(len(values), (self.high - self.low) / self.length)

    def widen(self) -> Self:
        """Return it with round ends, a little beyond its own."""
        low, high = self.value_at(np.array([-SPARE, self.length + SPARE])).tolist()
        ends = []
        for end, rounder in ((low, floor), (high, ceil)):
            reach = 5 * float(self.measure_rate(np.array([end]))[0])
            reach = min(reach, end / 2) if self.logarithmic else reach
            power = magnitude(reach)
            step = max(first for first in (1, 2, 5) if first * 10.0**power <= reach * 1.001) * 10.0**power
            ends.append(round(rounder(end / step) * step, -power))
        return type(self)(ends[0], ends[1], self.length, self.logarithmic)

    def graduate(self, tick_gap: float, label_gap: float, finest: float) -> Scale:
        """Graduate it as a nomogram's scale is, but with its ticks further apart."""
        times = tick_gap / TICK_GAP
        small = Scale.between(self.low, self.high, lambda v: self.place(v) / times, label_gap / times, finest)
        return Scale(tuple(tick._replace(at=tick.at * times) for tick in small.ticks))

    def divide_evenly(self, tick_gap: float) -> Scale:
        """Return ticks without numbers, for grid lines that only lead from one chart to the next."""
        places = np.linspace(0, self.length, 5 * int(self.length / tick_gap / 5) + 1)
        marks = enumerate(zip(self.value_at(places).tolist(), places.tolist(), strict=True))
        return Scale(tuple(Tick(value, at, 2 if count % 5 else 0, False) for count, (value, at) in marks))
