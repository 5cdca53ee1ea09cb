"""Every kind of nomogram has a size and units, and ends with the same adjustments."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from fieldcard.aids.nomogram.graduation import ChartGraduation
from fieldcard.aids.nomogram.round_ends import find_round_ends
from fieldcard.aids.scale import Locator, Scale, TickSpacing
from fieldcard.aids.ticks import TICK_GAP
from fieldcard.rule import Animals, Floats, Measure, Rule
from fieldcard.rule.digits import magnitude
from fieldcard.rule.units import choose_unit, convert, known_unit

END_ROOM = 1.7  # mm above and below the scales, for half a label
END_SHARE = 0.03  # of the height, at most, by which a scale of answers runs on to a round number
LABEL_REACH = 20  # mm between labels as printed, at most


class ChartSize(NamedTuple):
    """The least room, in mm, that a chart is ever given. On larger paper it is stretched, tick for tick."""

    length: float
    width: float
    label_gap: float
    tallest: float = 0  # to which A6 or A4 may stretch it; 0 in the designs of releases 0.1.0 and 0.2.0

    @property
    def is_retired(self) -> bool:
        """Whether it is kept only so that a saved verification prints the very chart that it verified."""
        return not self.tallest

    def space_ticks(self, label_gap: float, finest: float = 0, tick_gap: float = TICK_GAP) -> TickSpacing:
        if self.is_retired:
            return TickSpacing(label_gap, finest, tick_gap)
        reach = LABEL_REACH * self.length / self.tallest * TICK_GAP / tick_gap
        return TickSpacing(label_gap, finest, tick_gap, partial(ChartGraduation, reach=reach))


class Nomogram(ABC):
    """A chart of a rule, in one size and one system of units."""

    kind: str  # chooses how it is drawn

    def __init__(self, rule: Rule, size: ChartSize, system: str) -> None:
        self.rule, self.size, self.spacing = rule, size, size.space_ticks(size.label_gap)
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

    def _round_ends(self, answer: Locator, start: float, stop: float) -> tuple[float, float]:
        """Return where a scale of answers starts and stops. Both systems of units get the same ends."""
        if self.size.is_retired:
            return start, stop
        return find_round_ends(answer, (start, stop), self.size.length, [END_SHARE * self.size.length] * 2)

    def _graduate_result(self, totals: Floats, at: Floats | None = None) -> Scale:
        """Graduate the estimates before adjustments, for totals at these heights, or else evenly spaced."""
        own = self.rule.target.unit
        bases = convert(self.rule.split.result(totals), own, self.unit(own))
        at = np.linspace(0, self.size.length, len(totals)) if at is None else at
        return Scale.of_curve(at, bases, self.spacing)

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
