"""Parallel scales joined by a straight-edge: three for two measures, and turning lines for more.

Each measure's scale runs the full height. A line between two scales then crosses their weighted mean,
so a sum stands at the weighted mean of their places across the page.
"""

from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np

from fieldcard.aids.aid import SAMPLES, Unsuitable, find_total_range, sweep_measures
from fieldcard.aids.nomogram.nomogram import ChartSize, Nomogram, draw_slips, graduate, graduate_result
from fieldcard.aids.scale import Place, Scale
from fieldcard.rule import Floats, Rule
from fieldcard.rule.expression.split import Part

CLOSEST = 2.5  # mm between two lines whose labels face away from each other
SLOTS = 9  # places across the page that a measure may take


@dataclass(frozen=True)
class Straightedge(Nomogram):
    """A chart that is read by laying a straight-edge across its scales."""

    order: tuple[int, ...]  # in which the measures are joined
    scales: tuple[Scale, ...]  # of the measures
    across: tuple[float, ...]  # of the measures, from 0 to 1
    sums: tuple[float, ...]  # across: each turning line, and last the result
    result: Scale

    @classmethod
    def of(cls, rule: Rule, size: ChartSize, system: str) -> Self:
        curves = sweep_measures(rule)
        if len(curves) < 2 or any(np.diff(c).min() <= 0 <= np.diff(c).max() for c in curves):
            raise Unsuitable(
                "a straight-edge needs two measures or more, each with an effect that never turns"
            )

        scales = tuple(
            graduate(rule, size, system, measure, _by_effect(part, curve, size.length))
            for measure, part, curve in zip(rule.measures, rule.split.parts, curves, strict=True)
        )
        least, most = find_total_range(rule)
        result = graduate_result(rule, size, system, np.linspace(least, most, SAMPLES))
        order, across, sums = _arrange(np.array([np.ptp(curve) for curve in curves]))
        chart = cls(rule, size, system, order, scales, across, sums, result)
        closest = np.diff(sorted(across + sums)).min() * (size.width - 2 * chart.room)
        sides = 1 if system == rule.system else 2  # of each line that have ticks
        if closest < (CLOSEST if len(curves) == 2 and sides == 1 else sides * chart.room + 1):
            raise Unsuitable("its scales would stand too close together")
        return chart

    @property
    def room(self) -> float:
        return max(scale.room for scale in (*self.scales, self.result))

    def path(self, readings: list[Floats], slip: float = 0) -> list[tuple[tuple[float, Floats], ...]]:
        """List where each laying of the straight-edge starts, ends and crosses, as (across, mm up)."""
        first, *others = (
            (self.across[i], self.scales[i].place(readings[i]) + draw_slips(len(readings[i]), slip, i))
            for i in self.order
        )
        path: list[tuple[tuple[float, Floats], ...]] = []
        for other, crossing in zip(others, self.sums, strict=True):
            share = (crossing - first[0]) / (other[0] - first[0])
            path.append((first, other, (crossing, first[1] + share * (other[1] - first[1]))))
            first = path[-1][2]
        return path

    def base(self, readings: list[Floats], slip: float) -> Floats:
        return self.result.value_at(self.path(readings, slip)[-1][2][1])


def _by_effect(part: Part, curve: Floats, length: float) -> Place:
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
