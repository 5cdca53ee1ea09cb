"""Graduate a chart's scale as finely as print allows, with a label always near.

Each stretch between two round values has a cost: for coarse ticks, and for labels that are crowded or far
apart. The labels are those of the cheapest path from one end to the other.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from math import ceil, floor, log
from typing import NamedTuple

import numpy as np

from fieldcard.aids.ticks import (
    TICK_GAP,
    Graduation,
    Tick,
    divides,
    find_rounder_step,
    list_multiples,
    list_round_steps,
)
from fieldcard.rule.digits import magnitude

WIDE = 3  # mm: a division that is wider is split, even if a measure is not read so finely
SPLIT_GAP = 1.3  # mm between the ticks that split it
LEAPS = 1, 2, 3, 4, 5
MOST_DIVISIONS = 10  # between two labels; half as many again next to an end
# Costs, in which 1 is what a millimetre of scale costs if its ticks are a millimetre apart.
LABEL_SPACING, STEP_CHANGE, ODD_END, IRREGULAR, TOO_FAR = 0.3, 1.5, 0.5, 4, 100


class _Stretch(NamedTuple):
    start: float
    stop: float
    label_step: float  # 0 unless the two labels are neighbouring multiples of it
    step: float
    inner: list[float]
    cost: float


@dataclass(frozen=True)
class ChartGraduation(Graduation):
    reach: float = 20  # mm between labels, at most
    _places: dict[float, float] = field(default_factory=dict)

    def ticks(self) -> list[Tick]:
        path = self._find_path()
        ticks = self._list_ticks(path) if path else super().ticks()
        labelled = [index for index, tick in enumerate(ticks) if tick.labelled]
        for first, last in pairwise(labelled):
            self._add_labels(ticks, first, last)
        return ticks

    def _add_labels(self, ticks: list[Tick], first: int, last: int) -> None:
        """Where no even run of labels is close enough, label the roundest tick near the middle."""
        start, stop = ticks[first].at, ticks[last].at
        rooms = {i: min(abs(ticks[i].at - start), abs(ticks[i].at - stop)) for i in range(first + 1, last)}
        roomy = [i for i, room in rooms.items() if room >= self.label_gap]
        if roomy and abs(stop - start) > self.reach:
            middle = min(roomy, key=lambda i: (ticks[i].rank, -round(rooms[i], 6)))
            ticks[middle] = ticks[middle]._replace(rank=1, labelled=True)
            self._add_labels(ticks, first, middle)
            self._add_labels(ticks, middle, last)

    def _list_ticks(self, path: list[_Stretch]) -> list[Tick]:
        marks = [(self.low, 0, True)]
        changes = {a.stop for a, b in pairwise(path) if a.step != b.step and (a.inner or b.inner)}
        for each in path:
            rounder = find_rounder_step(each.step)
            medium = [value for value in each.inner if each.inner[1:] and divides(rounder, value)]
            marks += [(value, 1 if value in medium else 2, False) for value in each.inner]
            # Where no tick is of the medium length, the less round labels take it.
            is_plain = not medium and not divides(find_rounder_step(each.stop - each.start), each.stop)
            marks.append((each.stop, int(is_plain and each.stop not in (*changes, self.high)), True))
        return [
            Tick(value, self._places[value], rank, named, value in changes) for value, rank, named in marks
        ]

    def _find_path(self) -> list[_Stretch]:
        paths: dict[float, list[tuple[float, list[_Stretch]]]] = defaultdict(list, {self.low: [(0, [])]})
        for start, stop, label_step in sorted(self._list_pairs()):
            if paths[start]:
                stretch = self._make_stretch(start, stop, label_step)
                costs = [round(cost + _cost_change(path, stretch), 6) for cost, path in paths[start]]
                best = paths[start][costs.index(min(costs))][1]
                paths[stop].append((min(costs) + stretch.cost, [*best, stretch]))
        return min(paths[self.high], key=lambda each: round(each[0], 6), default=(0, []))[1]

    def _list_pairs(self) -> Iterator[tuple[float, float, float]]:
        """Yield the values that may be neighbouring labels, and the round step between them if it is one."""
        low, high, steps = self.low, self.high, self._list_label_steps()
        labels = {value for pair in steps for value in pair}
        # Where a scale is crowded, labels leap, as in 1, 2, 3, 5, 10.
        least, most = sorted((abs(low), abs(high)))
        powers = range(magnitude(least if low * high > 0 else most / 1e3), magnitude(most) + 1)
        leaps = {
            sign * float(f"{first}e{power}") for power in powers for first in LEAPS for sign in (-1, 0, 1)
        }
        leaps = {value + 0.0 for value in leaps if low < value < high}
        self._locate([low, high, *leaps])
        pairs = {pair for value in labels | leaps for pair in ((low, value), (value, high))} | {(low, high)}
        pairs |= {(a, b) for a in leaps for b in leaps}
        for a, b in pairs | steps.keys():
            if a < b and self.label_gap <= self._measure(a, b) <= max(2 * self.reach, 3 * self.label_gap):
                yield a, b, steps.get((a, b), 0)

    def _list_label_steps(self) -> dict[tuple[float, float], float]:
        """Split the scale by ever finer round steps, for as long as the pieces have room for labels."""
        low, high = self.low, self.high
        found: dict[tuple[float, float], float] = {}
        pieces = [(low, high)]
        for step in list_round_steps(high - low, (high - low) / 1e9):
            digits = 1 - magnitude(step)
            counts = {k for a, b in pieces for k in range(floor(a / step + 1e-6), ceil(b / step - 1e-6))}
            whole = [(round(k * step, digits), round((k + 1) * step, digits)) for k in counts]
            pieces = [(max(a, low), min(b, high)) for a, b in whole]
            self._locate([value for piece in pieces for value in piece])
            found |= {piece: step for piece, uncut in zip(pieces, whole, strict=True) if piece == uncut}
            if not (pieces := [each for each in pieces if self._measure(*each) >= 1.5 * self.label_gap]):
                break
        return found

    def _make_stretch(self, a: float, b: float, label_step: float) -> _Stretch:
        step, inner, gaps = self._split(a, b, TICK_GAP, self.finest)
        if max(gaps) > WIDE + 1e-7:
            step, inner, gaps = self._split(a, b, SPLIT_GAP, 0)
        length, is_end = sum(gaps), a == self.low or b == self.high
        # Ticks between a measure's own steps cost as much as none, so they have no say in the labels.
        cost = sum(gap**3 for gap in gaps) * max(1, self.finest / step) ** 2
        cost += LABEL_SPACING * length * log(length / (1.7 * self.label_gap)) ** 2
        cost += (0 if label_step else ODD_END * length if is_end else IRREGULAR) + TOO_FAR * (
            length > self.reach
        ) * length
        cost += TOO_FAR * (0 < label_step < self.finest)
        return _Stretch(a, b, label_step, step, inner, cost)

    def _split(self, a: float, b: float, gap: float, finest: float) -> tuple[float, list[float], list[float]]:
        """Find the finest round step whose ticks can be counted between two labels."""
        places = self._places
        best: tuple[float, list[float], list[float]] = b - a, [], [self._measure(a, b)]
        coarser = 0
        for step, values, is_on in _list_divisions(a, b, a == self.low, b == self.high):
            if step < finest * (1 - 1e-9) or (len(values) - 2) * gap > sum(best[2]):
                break
            self._locate(inner := list(values))
            # A tick that would crowd an odd end is left out.
            if inner and not is_on[1] and self._measure(inner[-1], b) < gap:
                inner = inner[:-1]
            if inner and not is_on[0] and self._measure(a, inner[0]) < gap:
                inner = inner[1:]
            gaps = [abs(places[y] - places[x]) for x, y in pairwise([a, *inner, b])]
            if min(gaps) < gap - 1e-7:
                break
            # The rest then need a round label to be counted from, and must not pass for a coarser step's.
            if (len(inner) == len(values) or any(is_on)) and (len(inner) > coarser or not values):
                best = step, inner, gaps
            coarser = len(values)
        return best

    def _locate(self, values: list[float]) -> None:
        if new := [value for value in values if value not in self._places]:
            self._places.update(zip(new, self.place(np.array(new)).tolist(), strict=True))

    def _measure(self, a: float, b: float) -> float:
        """Return the distance in mm, rounded so that every machine makes the same choices."""
        return round(abs(self._places[b] - self._places[a]), 7)


@lru_cache(maxsize=8192)  # the charts of every size, and of every fold, ask about the same labels
def _list_divisions(
    a: float, b: float, a_is_end: bool, b_is_end: bool
) -> list[tuple[float, list[float], tuple[bool, bool]]]:
    """List the steps between two labels from coarse to fine, their ticks, and which labels are on them."""
    most = MOST_DIVISIONS * (1.5 if a_is_end or b_is_end else 1)
    steps = ((step, (divides(step, a), divides(step, b))) for step in list_round_steps(b - a, (b - a) / most))
    return [
        (step, list_multiples(step, a, b), is_on)
        for step, is_on in steps
        if (is_on[0] or a_is_end) and (is_on[1] or b_is_end)
    ]


def _cost_change(path: list[_Stretch], after: _Stretch) -> float:
    if not path:
        return 0
    before = path[-1]
    relabels = before.label_step and after.label_step and before.label_step != after.label_step
    return STEP_CHANGE * (bool(relabels) + (before.step != after.step))
