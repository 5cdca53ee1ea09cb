"""Parallel scales joined by a straight-edge: three for two measures, and turning lines for more.

Each measure's scale runs the full height. A line between two scales then crosses their weighted mean,
so a sum stands at the weighted mean of their places across the page.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from fieldcard.aids.aid import SAMPLES, Unsuitable, find_total_range, sweep_measures
from fieldcard.aids.nomogram.nomogram import ChartSize, Nomogram, draw_slips
from fieldcard.aids.scale import Locator, Scale
from fieldcard.rule import Animals, Floats, Ints, Rule
from fieldcard.rule.expression.split import Part

CLOSEST = 2.5  # mm between two lines whose labels face away from each other
SLOTS = 9  # places across the page that a measure may take
PENCIL = 0.5  # mm: a mark on a turning line is made, and found again, to the nearest step of this size
Placing = tuple[tuple[float, Floats], ...]


class Straightedge(Nomogram):
    """A chart that is read by laying a straight-edge across its scales."""

    kind = "straightedge"
    turns: Sequence[int] = ()  # the adjustments that it takes in, in the order in which they are joined
    dots: Sequence[Floats] = ()  # the height in mm of each of their boxes
    carry: tuple[Scale, ...] = ()  # a subtotal is read on the first of these, and found again on the second

    def __init__(self, rule: Rule, size: ChartSize, system: str) -> None:
        super().__init__(rule, size, system)
        self._lay_out(rule, size, sweep_measures(rule))

    def _lay_out(self, rule: Rule, size: ChartSize, curves: list[Floats]) -> None:
        if len(curves) < 2 or any(map(has_turn, curves)):
            raise Unsuitable(
                "a straight-edge needs two measures or more, each with an effect that never turns"
            )
        totals, places = self._place_measures(curves)
        self.scales = list(map(self._graduate_measure, rule.measures, places))
        self.result = self._graduate_result(totals)
        self.room = max(scale.room for scale in (*self.scales, self.result))
        spans = np.array([np.ptp(curve) for curve in curves])
        # The measures are joined in `order`. `across` places each of them on the page, from 0 to 1,
        # and `sums` places each turning line, and last the result.
        self.order, self.across, self.sums = _arrange(spans, is_retired=size.is_retired)
        closest = np.diff(sorted(self.across + self.sums)).min() * (size.width - 2 * self.room)
        sides = 1 if self.system == rule.system else 2  # of each line that have ticks
        if closest < (CLOSEST if len(curves) == 2 and sides == 1 else sides * self.room + 1):
            raise Unsuitable("its scales would stand too close together")

    def _place_measures(self, curves: list[Floats]) -> tuple[Floats, list[Locator]]:
        """Return totals that run on to round answers, and the measures' places, which leave room for that."""
        split, (least, most) = self.rule.split, find_total_range(self.rule).tolist()
        start, stop = self._round_ends(split.result, least, most)
        foot, length = (self.size.length * (part / (stop - start)) for part in (least - start, most - least))
        places = [
            place_by_effect(part, curve, length, foot)
            for part, curve in zip(split.parts, curves, strict=True)
        ]
        return np.linspace(start, stop, SAMPLES), places

    def path(self, readings: list[Floats], groups: list[Ints], slip: float = 0) -> list[Placing]:
        """List where each placing of the straight-edge starts, ends and crosses, as (across, mm up)."""
        stops = [(self.across[i], self.scales[i].place(readings[i])) for i in self.order]
        stops += [(1.0, np.append(self.dots[i], np.nan)[groups[i]]) for i in self.turns]
        start, *ends = ((x, up + draw_slips(len(up), slip, i)) for i, (x, up) in enumerate(stops))
        path: list[Placing] = []
        for end, crossing in zip(ends, self.sums, strict=True):
            up = start[1] + (end[1] - start[1]) * (crossing - start[0]) / (end[0] - start[0])
            path.append((start, end, (crossing, up)))
            if self.carry and len(path) == len(self.scales) - 1:
                start = self.across[-1], self.carry[1].place(self.carry[0].value_at(up))
            else:
                start = crossing, PENCIL * np.rint(np.round(up / PENCIL, 6)) if self.turns else up
        return path

    def base(self, readings: list[Floats], slip: float) -> Floats:
        groups = [np.full(len(readings[0]), each.baseline) for each in self.rule.adjustments]
        return self.result.value_at(self.path(readings, groups, slip)[-1][2][1])

    def locate(self, animals: Animals) -> Floats:
        if not self.ends_at_answer:  # no band stands beside a subtotal
            return self.read(animals)
        return self._to_own_unit(self.result.exact_value_at(self._reach(animals, 0)))

    def _reach(self, animals: Animals, slip: float) -> Floats:
        return self.path(self._list_readings(animals), self.rule.groups(animals), slip)[-1][2][1]


def has_turn(curve: Floats) -> bool:
    return bool(np.diff(curve).min() <= 0 <= np.diff(curve).max())


def place_by_effect(part: Part, curve: Floats, length: float, foot: float = 0) -> Locator:
    least, span = curve.min(), np.ptp(curve)
    return lambda x: foot + length * (part(x) - least) / span


def _arrange(
    spans: Floats, *, is_retired: bool
) -> tuple[tuple[int, ...], tuple[float, ...], tuple[float, ...]]:
    """Find the order of joining, and the places across the page, that keep the lines furthest apart."""
    slots = [p for p in permutations(range(SLOTS), len(spans)) if {0, SLOTS - 1} <= set(p)]
    layouts = np.array(slots) / (SLOTS - 1)
    best = []
    for order in permutations(range(len(spans))) if is_retired else [tuple(range(len(spans)))]:
        weights = spans[list(order)]
        sums = (np.cumsum(layouts[:, order] * weights, axis=1) / np.cumsum(weights))[:, 1:]
        gaps = np.diff(np.sort(np.hstack([layouts, sums])), axis=1).min(axis=1).round(6)
        row = int(gaps.argmax())
        best.append((gaps[row], order, tuple(layouts[row].tolist()), tuple(sums[row].tolist())))
    return max(best, key=lambda found: found[0])[1:]
