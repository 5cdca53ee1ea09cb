"""Graduate one side of a grid. Every tick has a grid line."""

from math import ceil, floor
from typing import Self

import numpy as np

from fieldcard.aids.axis import ValueAxis
from fieldcard.aids.scale import Scale
from fieldcard.aids.ticks import Tick, round_down
from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude

SPARE = 2  # mm beyond the curves, for the label of one that runs along the frame


class GridAxis(ValueAxis):
    def measure_rate(self, values: Floats) -> Floats:
        """Return how much the value changes in a mm."""
        if self.logarithmic:
            return np.asarray(values * np.log(self.high / self.low) / self.length)
        return np.full(len(values), (self.high - self.low) / self.length)

    def widen(self) -> Self:
        """Widen the axis to a round number a little beyond each end."""
        low, high = self.value_at(np.array([-SPARE, self.length + SPARE])).tolist()
        ends = []
        for end, rounder in ((low, floor), (high, ceil)):
            reach = 5 * float(self.measure_rate(np.array([end]))[0])
            step = round_down(1.001 * (min(reach, end / 2) if self.logarithmic else reach))
            ends.append(round(rounder(end / step) * step, -magnitude(step)))
        return type(self)(ends[0], ends[1], self.length, self.logarithmic)

    def divide_evenly(self, tick_gap: float) -> Scale:
        """Return ticks without numbers, for grid lines that only lead from one chart to the next."""
        places = np.linspace(0, self.length, 5 * int(self.length / tick_gap / 5) + 1)
        marks = enumerate(zip(self.value_at(places).tolist(), places.tolist(), strict=True))
        return Scale(tuple(Tick(value, at, 2 if count % 5 else 0, False) for count, (value, at) in marks))
