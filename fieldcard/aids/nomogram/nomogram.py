"""Every kind of nomogram has a size and units, and ends with the same adjustments."""

from abc import ABC, abstractmethod
from dataclasses import replace
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from fieldcard.aids.scale import Locator, Scale, TickSpacing
from fieldcard.rule import Animals, Floats, Measure, Rule
from fieldcard.rule.digits import magnitude
from fieldcard.rule.units import choose_unit, convert, known_unit

END_ROOM = 1.7  # mm above and below the scales, for half a label


class ChartSize(NamedTuple):
    """The least room, in mm, that a chart is ever given. On larger paper it is stretched, tick for tick."""

    length: float
    width: float
    label_gap: float


class Nomogram(ABC):
    """A chart of a rule, in one size and one system of units."""

    kind: str  # chooses how it is drawn

    def __init__(self, rule: Rule, size: ChartSize, system: str) -> None:
        self.rule, self.size, self.spacing = rule, size, TickSpacing(size.label_gap)
        self.system = system  # of the scales; the rule's own unless these are the second scales of a chart

    @abstractmethod
    def base(self, readings: list[Floats], slip: float) -> Floats:
        """Read the answer before adjustments, with the straight-edge `slip` mm out of place."""

    @property
    def least_width(self) -> float:
        return self.size.width

    @property
    def ends_at_answer(self) -> bool:
        """Whether its last scale gives the estimate, with no adjustment left to make."""
        return not self.rule.adjustments

    def unit(self, own: str) -> str:
        return own if self.system == self.rule.system else choose_unit(self.system, own)

    @property
    def effects(self) -> tuple[tuple[float, ...], ...]:
        """The adjustments as printed beside these scales."""
        own, printed = self.rule.target.unit, self.rule.printed
        if self.unit(own) == own or printed.adjust == "multiply":
            return printed.effects
        ratio = convert(1.0, own, self.unit(own)) - convert(0.0, own, self.unit(own))
        places = 1 - magnitude(ratio * max((abs(e) for row in printed.effects for e in row), default=1))
        return tuple(tuple(round(ratio * effect, places) for effect in row) for row in printed.effects)

    def read(self, animals: Animals, slip: float = 0) -> Floats:
        equation = replace(self.rule.printed, effects=self.effects)
        base = self.base(self._list_readings(animals), slip)
        return self._to_own_unit(equation.adjusted(base, self.rule.groups(animals)))

    def _list_readings(self, animals: Animals) -> list[Floats]:
        pairs = zip(self.rule.readings(animals), self.rule.measures, strict=True)
        return [convert(x, measure.unit, self.unit(measure.unit)) for x, measure in pairs]

    def _to_own_unit(self, estimates: Floats) -> Floats:
        return convert(estimates, self.unit(self.rule.target.unit), self.rule.target.unit)

    def _graduate_result(self, totals: Floats) -> Scale:
        """Graduate the estimates before adjustments, for totals that are evenly spaced up the chart."""
        own = self.rule.target.unit
        bases = convert(self.rule.split.result(totals), own, self.unit(own))
        return Scale.of_curve(np.linspace(0, self.size.length, len(totals)), bases, self.spacing)

    def _graduate_measure(self, measure: Measure, place: Locator) -> Scale:
        """Graduate a measure's valid range in the chart's unit. `place` takes values in the measure's own."""
        own, unit = measure.unit, self.unit(measure.unit)
        low, high, step = measure.low, measure.high, measure.step
        if unit != own and (other := known_unit(unit)):
            low, high = convert(low, own, unit), convert(high, own, unit)
            step = min(other.read_to, 10.0 ** magnitude((high - low) / 100))
            low, high = round(ceil(low / step) * step, 9), round(floor(high / step) * step, 9)
        spacing = self.spacing._replace(finest=step)
        return Scale.between(low, high, lambda v: place(convert(v, unit, own)), spacing)


def draw_slips(count: int, slip: float, seed: int) -> Floats:
    """Make the ruler slip up or down, at random for each animal."""
    return np.random.RandomState(seed).choice([-slip, slip], count) if slip else np.zeros(count)
