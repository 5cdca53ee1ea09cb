"""Choose the ticks and labels of a scale, however unevenly its values are spread.

Labels are chosen first. The ticks between two labels are then evenly spaced in value, at a round step,
so a reader can always count them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude

TICK_GAP = 0.8  # mm: any closer and a photocopier fills the gap
BARE = 2.5  # mm: half of a wider division is too coarse a reading
UNEVEN = 3.5  # ratio of an interval's widest part to its narrowest, past which one step cannot serve it


class Tick(NamedTuple):
    value: float
    at: float  # mm along the scale
    rank: int  # 0 long, 1 medium, 2 short
    labelled: bool
    changes_step: bool = False  # the ticks on its two sides count in different steps


def list_round_steps(largest: float, smallest: float) -> Iterator[float]:
    """Yield the steps of the series …, 10, 5, 2, 1, 0.5, … from the largest down."""
    for power in range(magnitude(largest), magnitude(smallest) - 1, -1):
        for first in (5, 2, 1):
            if smallest * (1 - 1e-9) <= (step := float(f"{first}e{power}")) <= largest * (1 + 1e-9):
                yield step


def round_down(limit: float) -> float:
    """Return the largest of …, 10, 5, 2, 1, 0.5, … that is within the limit."""
    return next(list_round_steps(limit, limit / 10))


def list_multiples(step: float, low: float, high: float) -> list[float]:
    """List the multiples of a step that lie strictly between two values."""
    first, last = floor(low / step + 1e-6) + 1, ceil(high / step - 1e-6)
    return [round(k * step, 1 - magnitude(step)) for k in range(first, last)]


def divides(step: float, value: float) -> bool:
    return abs(value / step - round(value / step)) < 1e-6


def find_rounder_step(step: float) -> float:
    """Return the next step that a reader counts in: 5 after a step of 1, and 10 after one of 2 or 5."""
    power = 10.0 ** magnitude(step)
    return 5 * power if step < 1.5 * power else 10 * power


@dataclass(frozen=True)
class Graduation:
    place: Callable[[Floats], Floats]  # value to mm; monotonic from low to high
    low: float
    high: float
    label_gap: float
    finest: float = 0  # no tick step is smaller

    def ticks(self) -> list[Tick]:
        """List the ticks in order of value, with both ends labelled."""
        labels = [self.low, *self._labels(self.low, self.high), self.high]
        marks = [(self.low, 0, True)]
        for a, b in pairwise(labels):
            step, inner = self._divide(a, b, TICK_GAP, most=10)
            medium = [value for value in inner if len(inner) > 4 and divides(find_rounder_step(step), value)]
            marks += [(value, 1 if value in medium else 2, False) for value in inner]
            # Where no tick is of the medium length, the less round labels take it.
            minor = b != self.high and not medium and not divides(find_rounder_step(b - a), b)
            marks.append((b, int(minor), True))
        places = self.place(np.array([value for value, _, _ in marks])).tolist()
        return [
            Tick(value, at, rank, labelled) for (value, rank, labelled), at in zip(marks, places, strict=True)
        ]

    def _gaps(self, values: list[float] | Floats) -> list[float]:
        return [abs(b - a) for a, b in pairwise(self.place(np.asarray(values)).tolist())]

    def _labels(self, a: float, b: float) -> list[float]:
        parts = self._gaps(np.linspace(a, b, 11))
        if sum(parts) < 2 * self.label_gap:
            return []
        uneven = max(parts) >= UNEVEN * min(parts)
        inner = [] if uneven else self._divide(a, b, self.label_gap, most=100)[1]
        if inner and max(parts) < 1.2 * min(parts):
            return inner  # on an even scale, anything finer next to an end would only look odd
        if not inner and (uneven or sum(parts) > 4 * self.label_gap or self._bare(a, b)):
            inner = self._roundest(a, b)
        labels = []
        for start, end in pairwise([a, *inner, b]) if inner else ():
            labels += [*self._labels(start, end), end]
        return labels[:-1]

    def _bare(self, a: float, b: float) -> bool:
        """Say whether the ticks between two labels would leave a gap that another label could fill."""
        step, inner = self._divide(a, b, TICK_GAP, most=10)
        return step > self.finest and max(self._gaps([a, *inner, b])) > BARE

    def _divide(self, a: float, b: float, gap: float, most: int) -> tuple[float, list[float]]:
        """Find the finest round step that fits between two labels, and the values that it gives."""
        best: tuple[float, list[float]] = (0, [])
        whole = [end for end in (a, b) if end not in (self.low, self.high)]
        # An end of the scale can displace a label, so the interval next to it may be longer.
        smallest = max((b - a) / (most if len(whole) == 2 else 2 * most), self.finest)
        coarser = 0
        for step in list_round_steps(b - a, smallest):
            inner = list_multiples(step, a, b)
            if not inner or not all(divides(step, end) for end in whole):
                continue
            count, gaps = len(inner), self._gaps([a, *inner, b])
            if b == self.high and gaps[-1] < gap and (gap > TICK_GAP or not divides(step, b)):
                inner, gaps = inner[:-1], [*gaps[:-2], gaps[-2] + gaps[-1]]
            if a == self.low and inner and gaps[0] < gap and (gap > TICK_GAP or not divides(step, a)):
                inner, gaps = inner[1:], [gaps[0] + gaps[1], *gaps[2:]]
            if inner and min(gaps) < gap:
                break
            # With a tick left out next to an end, the rest need a round label to be counted from,
            # and must not pass for those of a coarser step.
            anchored = len(inner) == count or divides(step, a) or divides(step, b)
            if inner and (gap > TICK_GAP or (anchored and len(inner) > coarser)):
                best = step, inner
            coarser = count
        return best

    def _roundest(self, a: float, b: float) -> list[float]:
        """Choose one value with room for a label: a power of ten if possible, and near the middle."""
        steps = list(list_round_steps(max(abs(a), abs(b)), max((b - a) / 1e9, self.finest)))
        single = [sign * step for step in steps for sign in (1, -1) if a < sign * step < b]
        tiers = [
            [0.0] if a < 0 < b else [],
            [v for v in single if divides(abs(v), 10.0 ** magnitude(v))],
            single,
        ]
        tiers += [list_multiples(step, a, b) for step in steps if b - a < 20 * step]
        for values in filter(None, tiers):
            start, end, *places = self.place(np.array([a, b, *values])).tolist()
            room = [min(abs(at - start), abs(at - end)) for at in places]
            if max(room) >= self.label_gap:
                return [values[int(np.argmax(np.round(room, 6)))]]
        return []
