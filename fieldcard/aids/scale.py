"""A graduated scale, and a ruler made of two that share a line."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple, Self

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.ticks import TICK_GAP, Graduation, Tick
from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude, plain

Locator = Callable[[Floats], Floats]
DIGIT_WIDTH = 1.8  # mm at 8 pt, in the widest font that is used
END_SLACK = (0.45, 2.3)  # mm that an end may fall short: for a shorter label, and to be on the finest step
TICK_ROOM = 3.4  # mm for the longest tick and the space after it


class TickSpacing(NamedTuple):
    label_gap: float  # mm, at least
    finest: float = 0  # no step between ticks is smaller
    tick_gap: float = TICK_GAP
    graduation: Callable[[Locator, float, float, float, float], Graduation] = Graduation


@dataclass(frozen=True)
class Scale:
    ticks: tuple[Tick, ...]  # from the bottom up

    @classmethod
    def between(cls, low: float, high: float, place: Locator, spacing: TickSpacing) -> Self:
        # Ticks come out further apart on a smaller copy of the scale.
        shrink, graduate = TICK_GAP / spacing.tick_gap, spacing.graduation
        small = graduate(lambda v: shrink * place(v), low, high, shrink * spacing.label_gap, spacing.finest)
        return cls(tuple(sorted((t._replace(at=t.at / shrink) for t in small.ticks()), key=lambda t: t.at)))

    @classmethod
    def of_curve(cls, at: Floats, values: Floats, spacing: TickSpacing, end_step: float = 0) -> Self:
        """Graduate values that are sampled along the line. Where they turn back, a tick is labelled.

        An end may fall a little short to be on `end_step`, which saves it a digit or two.
        """
        if not np.isfinite(values).all():
            raise Unsuitable("its estimates are not finite over the whole range")
        stops = _stops(at, values, spacing.label_gap, END_SLACK[bool(end_step)])
        ends = [_end(at, values, stops, index, end_step) for index in range(len(stops))]
        ticks = ends[:1]
        for (start, stop), (first, last) in zip(pairwise(stops), pairwise(ends), strict=True):
            if (last.value - first.value) * (values[stop] - values[start]) > 0:
                low, high = sorted((first.value, last.value))
                ticks += cls.between(low, high, _along(at, values, start, stop), spacing).ticks[1:-1]
            ticks.append(last)
        if len({tick.value for tick in ticks}) < 2:
            raise Unsuitable("its estimate changes too little to graduate")
        return cls(tuple(ticks))

    @cached_property
    def values(self) -> Floats:
        return np.array([tick.value for tick in self.ticks], dtype=np.float64)

    @cached_property
    def places(self) -> Floats:
        return np.array([tick.at for tick in self.ticks], dtype=np.float64)

    @property
    def widest(self) -> float:
        """The width in mm of its widest label."""
        return max(measure_width(plain(tick.value)) for tick in self.ticks if tick.labelled)

    @property
    def room(self) -> float:
        """The width in mm that its ticks and labels take beside the line."""
        return TICK_ROOM + self.widest

    def place(self, values: Floats) -> Floats:
        """Return where a person finds each value: on a tick, or halfway between two."""
        order = 1 if self.ticks[0].value < self.ticks[-1].value else -1
        return _to_half_division(values, self.values[::order], self.places[::order])

    def value_at(self, places: Floats) -> Floats:
        return _to_half_division(places, self.places, self.values)

    def exact_value_at(self, places: Floats) -> Floats:
        """Return the value at each very spot, before it is read as a number."""
        return np.asarray(np.interp(places, self.places, self.values))


@dataclass(frozen=True)
class Ruler:
    given: Scale
    found: Scale

    def read(self, values: Floats, slip: Floats | float = 0) -> Floats:
        return self.found.value_at(self.given.place(values) + slip)


def measure_width(number: str) -> float:
    """Return the width in mm at 8 pt, allowing for the fourth decimal that "1.234" is printed with."""
    whole, _, decimals = number.partition(".")
    padded = len(decimals) == 3 and whole.lstrip("-−") != "0"
    return DIGIT_WIDTH * (len(whole) + len(decimals) + padded + (0.55 if decimals else 0))


def _stops(at: Floats, values: Floats, label_gap: float, end_slack: float) -> list[int]:
    """Find the samples at which the curve starts, turns and ends, but no turn without room for a label."""
    moving = np.flatnonzero(np.diff(values))
    turns: list[int] = []
    for turn in moving[1:][np.diff(np.diff(values)[moving] > 0)].tolist():
        if turns and at[turn] - at[turns[-1]] < label_gap:
            turns.pop()
        else:
            turns.append(turn)
    room = label_gap + end_slack
    first = [] if turns and at[turns[0]] - at[0] < room else [0]
    last = [] if turns and at[-1] - at[turns[-1]] < room else [len(at) - 1]
    return [*first, *turns, *last]


def _along(at: Floats, values: Floats, start: int, stop: int) -> Locator:
    """Find the place of each value between two stops."""
    order = slice(None, None, 1 if values[start] < values[stop] else -1)
    places, rising = at[start : stop + 1][order], np.maximum.accumulate(values[start : stop + 1][order])
    return lambda sought: np.interp(sought, rising, places)


def _end(at: Floats, values: Floats, stops: list[int], index: int, finest: float) -> Tick:
    """Make a stop's tick, with as few digits as keep it close. At an end it is rounded inward."""
    stop, others = stops[index], [stops[i] for i in (index - 1, index + 1) if 0 <= i < len(stops)]
    end, inward = float(values[stop]), 1 if others[0] > stop else -1
    span = min(abs(values[other] - end) for other in others)
    near, far = (abs(values[stop + inward * ceil(mm / (at[1] - at[0]))] - end) for mm in END_SLACK)
    # Where the curve is level, a whole stretch has one value, and the tick stays at the stop.
    level = 0 < stop < len(at) - 1 or values[stop + inward] == end
    slack = max(span / 50, min(finest, span / 4)) if level else max(near, min(finest, far))
    power = magnitude(max(slack, min(abs(end), span) / 2000))
    digits = round(end / 10.0**power, 4)
    kept = round(digits) if level else ceil(digits) if values[others[0]] > end else floor(digits)
    value = round(kept * 10.0**power, -power)
    place = at[stop] if level else _along(at, values, *sorted((stop, others[0])))(np.array([value]))[0]
    return Tick(value, float(place), 0, True)


def _to_half_division(sought: Floats, along: Floats, across: Floats) -> Floats:
    count = np.arange(len(along), dtype=np.float64)
    # Rounding first lets an exact tie go to the even half on every machine.
    halves = np.rint(np.round(2 * np.interp(sought, along, count), 6))
    table = np.append(np.interp(np.arange(2 * len(along) - 1) / 2, count, across), np.nan)
    return np.asarray(table[np.fmin(halves, len(table) - 1).astype(np.intp)])  # faster than a second search
