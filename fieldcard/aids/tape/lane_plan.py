"""Decide which adjustments a tape takes in as lanes, which as start lines, and which are left to a sum."""

from collections.abc import Iterator
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from fieldcard.rule import Equation, Floats
from fieldcard.rule.expression.split import is_straight

MOST_LANES = 5  # any more are too wide for the hand
SHORT_SCALE = 130  # mm: such lanes are named at their ends, which leaves room for one more
MOST_STARTS = 5
START_GAP = 5  # mm between two start lines, so that each has room for its letter
LAST_START = 150  # mm from the end of the tape
START_ROOM = 100  # mm between the last start line and the lanes, for the lines' names


class LanePlan(NamedTuple):
    """Each adjustment is given by its place in the rule."""

    laned: tuple[int, ...]
    summed: tuple[int, ...]
    started: int | None = None
    shifts: tuple[float, ...] = (0,)  # mm by which each of its boxes moves the reading along the tape


def merge_boxes(effects: tuple[float, ...]) -> list[tuple[int, ...]]:
    """List the sets of an adjustment's boxes that have the same effect."""
    return [tuple(i for i, each in enumerate(effects) if each == effect) for effect in dict.fromkeys(effects)]


def plan_lanes(equation: Equation, at: Floats, bases: Floats) -> LanePlan:
    """Leave as little to a sum as possible, and use start lines only where they save one."""
    most = MOST_LANES + (at[-1] - at[0] <= SHORT_SCALE)
    counts = [len(set(effects)) for effects in equation.effects]
    even = np.asarray if equation.adjust == "add" else np.log
    with np.errstate(all="ignore"):
        effects, curve = [even(np.array(row)) for row in equation.effects], even(bases)
    # An adjustment with a single effect needs no lane of its own, so every plan takes it in.
    plain = tuple(i for i, count in enumerate(counts) if count == 1)
    varied = [i for i, count in enumerate(counts) if count > 1]

    def list_plans() -> Iterator[LanePlan]:
        for size in range(3):  # three adjustments would take at least eight lanes
            for laned in (c for c in combinations(varied, size) if prod(counts[i] for i in c) <= most):
                rest = tuple(i for i in varied if i not in laned)
                yield LanePlan((*laned, *plain), rest)
                if len(rest) == 1 and (shifts := _find_shifts(effects[rest[0]], at, curve)):
                    yield LanePlan((*laned, *plain), (), rest[0], shifts)

    def rank(plan: LanePlan) -> tuple[bool, bool, float]:
        spread = round(sum(float(np.ptp(effects[i])) for i in plan.laned), 9)
        return bool(plan.summed), plan.started is not None, -spread

    return min(list_plans(), key=rank)


def _find_shifts(effects: Floats, at: Floats, curve: Floats) -> tuple[float, ...]:
    """An effect is the same distance all along the tape only if the curve is straight."""
    if not np.ptp(curve) or not is_straight(at, curve):
        return ()
    shifts = effects * (at[-1] - at[0]) / (curve[-1] - curve[0])
    lines = np.unique(shifts - shifts.min())
    apart = len(lines) <= MOST_STARTS and np.diff(lines).min() >= START_GAP
    return tuple(shifts.tolist()) if apart and lines[-1] <= min(LAST_START, at[0] - START_ROOM) else ()
