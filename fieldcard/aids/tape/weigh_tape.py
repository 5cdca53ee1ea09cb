"""A weigh tape: the estimate is marked at its true distance from the start."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fieldcard.aids.aid import SAMPLES, Unsuitable
from fieldcard.aids.scale import DIGIT_WIDTH, Scale
from fieldcard.rule import Animals, Floats, Rule
from fieldcard.rule.digits import plain
from fieldcard.rule.units import convert, known_unit

LONGEST = 4000  # mm
SHORTEST = 50


def has_tape(rule: Rule) -> bool:
    unit = known_unit(rule.measures[0].unit)
    return len(rule.measures) == 1 and unit is not None and unit.quantity == "length"


@dataclass(frozen=True)
class Tape:
    rule: Rule
    scale: Scale  # mm from the start of the tape

    @classmethod
    def of(cls, rule: Rule, *, fine: bool) -> Self:
        if not has_tape(rule):
            raise Unsuitable("a tape needs a rule with one measure, and that a length")
        (measure,) = rule.measures
        x = np.linspace(measure.low, measure.high, SAMPLES)
        at = convert(x, measure.unit, "mm")
        if at[0] < 0 or at[-1] > LONGEST or at[-1] - at[0] < SHORTEST:
            raise Unsuitable(f"a tape must span {SHORTEST} mm or more, and end within {LONGEST // 1000} m")
        bases = rule.split.result(rule.split.total([x]))
        finest = 0 if fine else float(np.abs(bases).min()) / 200
        # Labels lie along the tape, so their length sets the gap.
        draft = Scale.of_curve(at, bases, 12, finest)
        longest = max(len(plain(tick.value)) for tick in draft.ticks if tick.labelled)
        return cls(rule, Scale.of_curve(at, bases, max(12, 1.5 * DIGIT_WIDTH * (longest + 2)), finest))

    def read(self, animals: Animals) -> Floats:
        (x,) = self.rule.readings(animals)
        bases = self.scale.value_at(convert(x, self.rule.measures[0].unit, "mm"))
        return self.rule.printed.adjusted(bases, self.rule.groups(animals))
