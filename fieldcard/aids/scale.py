"""A graduated scale, and a ruler made of two that share a line."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor
from typing import Self

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.graduation import Graduation, Tick
from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude, plain

Place = Callable[[Floats], Floats]
DIGIT_WIDTH = 1.8  # mm at 8 pt, in the widest font that is used
TICK_ROOM = 3.4  # mm for the longest tick and the space after it


@dataclass(frozen=True)
class Scale:
    ticks: tuple[Tick, ...]  # from the bottom up

    @classmethod
    def between(cls, low: float, high: float, place: Place, label_gap: float, finest: float = 0) -> Self:
        return cls(tuple(sorted(Graduation(place, low, high, label_gap, finest).ticks(), key=lambda t: t.at)))

    @classmethod
    def of_curve(cls, at: Floats, values: Floats, label_gap: float, finest: float = 0) -> Self:
        """For values that are sampled along the line. They may turn back; each turn is labelled."""
        if not np.isfinite(values).all():
            raise Unsuitable("its estimates are not finite over the whole range")
        rising = np.diff(values) >= 0
        cuts = [0, *(np.flatnonzero(np.diff(rising)) + 1).tolist(), len(at) - 1]
        ticks: list[Tick] = []
        for start, stop in pairwise(cuts):
            if at[stop] - at[start] < label_gap:
                continue
            order = slice(None, None, 1 if rising[start] else -1)
            piece = cls._of_piece(
                at[start : stop + 1][order], values[start : stop + 1][order], label_gap, finest
            )
            if ticks and piece and piece[0].at - ticks[-1].at < label_gap:
                # Both sides of a turn end on one value; a single tick between them stands for both.
                if piece[0].value == ticks[-1].value:
                    ticks[-1] = ticks[-1]._replace(at=(ticks[-1].at + piece[0].at) / 2)
                piece = piece[1:]
            ticks += piece
        if len(ticks) < 2:
            raise Unsuitable("its estimate changes too little to graduate")
        return cls(tuple(ticks))

    @staticmethod
    def _of_piece(at: Floats, values: Floats, label_gap: float, finest: float) -> list[Tick]:
        # Each end is rounded inward, by about half a millimetre; at a turn, by a share of its size.
        near = min(max(1, round(0.6 / abs(at[1] - at[0]))), len(at) - 1)
        span = values[-1] - values[0]
        slack = [
            max(abs(inner - end), min(abs(end) / 2000, span / 50), span / 1e7, finest) or 1
            for end, inner in ((values[0], values[near]), (values[-1], values[-1 - near]))
        ]
        low, high = _inward(values[0], slack[0], ceil), _inward(values[-1], slack[1], floor)
        ends = np.interp([low, high], values, at)
        if low >= high or abs(ends[1] - ends[0]) < label_gap:
            return []
        return list(Scale.between(low, high, lambda v: np.interp(v, values, at), label_gap, finest).ticks)

    @property
    def room(self) -> float:
        """The width in mm that its ticks and labels take beside the line."""
        return TICK_ROOM + DIGIT_WIDTH * max(len(plain(t.value)) for t in self.ticks if t.labelled)

    def place(self, values: Floats) -> Floats:
        """Where a person finds each value: on a tick, or halfway between two."""
        order = 1 if self.ticks[0].value < self.ticks[-1].value else -1
        marked, at = np.array([tick[:2] for tick in self.ticks[::order]]).T
        return _to_half_division(values, marked, at)

    def value_at(self, places: Floats) -> Floats:
        marked, at = np.array([tick[:2] for tick in self.ticks]).T
        return _to_half_division(places, at, marked)


@dataclass(frozen=True)
class Ruler:
    """Find a number on one side of the line, and read the other side."""

    given: Scale
    found: Scale

    def read(self, values: Floats, slip: Floats | float = 0) -> Floats:
        return self.found.value_at(self.given.place(values) + slip)


def _inward(value: float, slack: float, toward: Callable[[float], int]) -> float:
    power = magnitude(slack)
    return round(toward(round(value / 10.0**power, 6)) * 10.0**power, -power)


def _to_half_division(sought: Floats, along: Floats, across: Floats) -> Floats:
    count = np.arange(len(along), dtype=np.float64)
    # Rounding first lets an exact tie go to the even half on every machine.
    halves = np.rint(np.round(2 * np.interp(sought, along, count), 6))
    return np.asarray(np.interp(halves / 2, count, across))
