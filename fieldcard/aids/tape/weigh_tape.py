"""A weigh tape: each lane's estimates are marked at their true distance from the start."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from fieldcard.aids.aid import SAMPLES, Unsuitable
from fieldcard.aids.scale import Scale
from fieldcard.aids.tape.lane_plan import LanePlan, merge_boxes, plan_lanes
from fieldcard.aids.tape.lane_scale import graduate_lane
from fieldcard.rule import Animals, Floats, Rule
from fieldcard.rule.units import convert, known_unit

LONGEST = 4000  # mm
SHORTEST = 50


class Lane(NamedTuple):
    boxes: tuple[tuple[int, ...], ...]  # for each adjustment that has lanes, those that read this one
    scale: Scale  # mm from the end of the tape
    at: Floats  # closely spaced places along the whole lane, in the same mm
    values: Floats  # the estimate at each of those

    def interpolate(self, places: Floats) -> Floats:
        """Return the value at each very spot, before it is read as a number."""
        return np.asarray(np.interp(places, self.at, self.values))


def has_tape(rule: Rule) -> bool:
    unit = known_unit(rule.measures[0].unit)
    return len(rule.measures) == 1 and unit is not None and unit.quantity == "length"


@dataclass(frozen=True)
class Tape:
    rule: Rule
    plan: LanePlan
    lanes: tuple[Lane, ...]
    reach: tuple[float, float]  # the measure's valid range, in mm

    @classmethod
    def of(cls, rule: Rule, *, fine: bool) -> Self:
        if not has_tape(rule):
            raise Unsuitable("a tape needs a rule with one measure, and that a length")
        (measure,), equation = rule.measures, rule.printed
        x = np.linspace(measure.low, measure.high, SAMPLES)
        at = convert(x, measure.unit, "mm")
        reach = float(at[0]), float(at[-1])
        if at[0] < 0 or at[-1] > LONGEST or at[-1] - at[0] < SHORTEST:
            raise Unsuitable(f"a tape must span {SHORTEST} mm or more, and end within {LONGEST // 1000} m")
        bases = rule.split.result(rule.split.total([x]))
        plan = plan_lanes(equation, at, bases)
        if plan.started is not None:
            # The lanes run on, so that the whole range can be read from every start line.
            at = np.linspace(at[0], at[-1] + max(plan.shifts) - min(plan.shifts), SAMPLES)
            shares = (at + min(plan.shifts) - reach[0]) / (reach[1] - reach[0])
            first, last = bases[[0, -1]]
            adds = equation.adjust == "add"
            bases = first + (last - first) * shares if adds else first * (last / first) ** shares
        lanes, choices = [], list(product(*(merge_boxes(equation.effects[i]) for i in plan.laned)))
        for boxes in choices:
            effects = [equation.effects[i][each[0]] for i, each in zip(plan.laned, boxes, strict=True)]
            values = bases + sum(effects) if equation.adjust == "add" else bases * np.prod(effects)
            lanes.append(Lane(boxes, graduate_lane(at, values, few=len(choices) <= 2, fine=fine), at, values))
        return cls(rule, plan, tuple(lanes), reach)

    @property
    def starts(self) -> list[float]:
        """For each box of the adjustment that has start lines, its line's mm from the end of the tape."""
        return [shift - min(self.plan.shifts) for shift in self.plan.shifts]

    def read(self, animals: Animals) -> Floats:
        printed, groups, summed = self.rule.printed, self.rule.groups(animals), self.plan.summed
        left = replace(printed, effects=tuple(printed.effects[index] for index in summed))
        return left.adjusted(self.read_lanes(animals), [groups[index] for index in summed])

    def locate(self, animals: Animals) -> Floats:
        """Where a sum is left, no band stands beside a lane, and so the reader goes by the number."""
        return self.read(animals) if self.plan.summed else self._look_up(animals, Lane.interpolate)

    def read_lanes(self, animals: Animals) -> Floats:
        return self._look_up(animals, lambda lane, places: lane.scale.value_at(places))

    def _look_up(self, animals: Animals, read: Callable[[Lane, Floats], Floats]) -> Floats:
        (x,), groups = self.rule.readings(animals), self.rule.groups(animals)
        places = convert(x, self.rule.measures[0].unit, "mm")
        if self.plan.started is not None:
            places = places + np.append(self.starts, np.nan)[groups[self.plan.started]]
        found = np.full(len(x), np.nan)
        for lane in self.lanes:
            own = np.ones(len(x), bool)
            for index, boxes in zip(self.plan.laned, lane.boxes, strict=True):
                own &= np.isin(groups[index], boxes)
            found[own] = read(lane, places[own])
        return found
