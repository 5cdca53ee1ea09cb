"""Parallel scales joined by a straight-edge: three for two measures, and turning lines for more.

Each measure's scale runs the full height. A line between two scales then crosses their weighted mean,
so a sum stands at the weighted mean of their places across the page.
"""

from itertools import permutations

import numpy as np

from fieldcard.aids.aid import SAMPLES, Unsuitable, find_total_range, sweep_measures
from fieldcard.aids.nomogram.nomogram import ChartSize, Nomogram, draw_slips
from fieldcard.aids.scale import Place
from fieldcard.rule import Animals, Floats, Rule
from fieldcard.rule.expression.split import Part

CLOSEST = 2.5  # mm between two lines whose labels face away from each other
SLOTS = 9  # places across the page that a measure may take
Placing = tuple[tuple[float, Floats], ...]


class Straightedge(Nomogram):
    """A chart that is read by laying a straight-edge across its scales."""

    def __init__(self, rule: Rule, size: ChartSize, system: str) -> None:
        super().__init__(rule, size, system)
        curves = sweep_measures(rule)
        if len(curves) < 2 or any(np.diff(c).min() <= 0 <= np.diff(c).max() for c in curves):
            raise Unsuitable(
                "a straight-edge needs two measures or more, each with an effect that never turns"
            )
        self.scales = [
            self._graduate_measure(measure, place_by_effect(part, curve, size.length))
            for measure, part, curve in zip(rule.measures, rule.split.parts, curves, strict=True)
        ]
        least, most = find_total_range(rule)
        self.result = self._graduate_result(np.linspace(least, most, SAMPLES))
        self.room = max(scale.room for scale in (*self.scales, self.result))
        # The measures are joined in `order`. `across` places each of them on the page, from 0 to 1,
        # and `sums` places each turning line, and last the result.
        self.order, self.across, self.sums = _arrange(np.array([np.ptp(curve) for curve in curves]))
        closest = np.diff(sorted(self.across + self.sums)).min() * (size.width - 2 * self.room)
        sides = 1 if system == rule.system else 2  # of each line that have ticks
        if closest < (CLOSEST if len(curves) == 2 and sides == 1 else sides * self.room + 1):
            raise Unsuitable("its scales would stand too close together")

    def path(self, readings: list[Floats], slip: float = 0) -> list[Placing]:
        """List where each laying of the straight-edge starts, ends and crosses, as (across, mm up)."""
        first, *others = (
            (self.across[i], self.scales[i].place(readings[i]) + draw_slips(len(readings[i]), slip, i))
            for i in self.order
        )
        path: list[Placing] = []
        for other, crossing in zip(others, self.sums, strict=True):
            share = (crossing - first[0]) / (other[0] - first[0])
            path.append((first, other, (crossing, first[1] + share * (other[1] - first[1]))))
            first = path[-1][2]
        return path

    def base(self, readings: list[Floats], slip: float) -> Floats:
        return self.result.value_at(self.path(readings, slip)[-1][2][1])

    def locate(self, animals: Animals) -> Floats:
        if self.rule.adjustments:  # no band stands beside a subtotal
            return self.read(animals)
        up = self.path(self._list_readings(animals))[-1][2][1]
        return self._to_own_unit(self.result.exact_value_at(up))


def place_by_effect(part: Part, curve: Floats, length: float) -> Place:
    least, span = curve.min(), np.ptp(curve)
    return lambda x: length * (part(x) - least) / span


def _arrange(spans: Floats) -> tuple[tuple[int, ...], tuple[float, ...], tuple[float, ...]]:
    """Find the order of joining, and the places across the page, that keep the lines furthest apart."""
    slots = [p for p in permutations(range(SLOTS), len(spans)) if {0, SLOTS - 1} <= set(p)]
    layouts = np.array(slots) / (SLOTS - 1)
    best = []
    for order in permutations(range(len(spans))):
        weights = spans[list(order)]
        sums = (np.cumsum(layouts[:, order] * weights, axis=1) / np.cumsum(weights))[:, 1:]
        gaps = np.diff(np.sort(np.hstack([layouts, sums])), axis=1).min(axis=1).round(6)
        row = int(gaps.argmax())
        best.append((gaps[row], order, tuple(layouts[row].tolist()), tuple(sums[row].tolist())))
    return max(best, key=lambda found: found[0])[1:]
