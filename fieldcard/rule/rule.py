"""A rule in one system of units."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fieldcard.fingerprint import fingerprint
from fieldcard.rule.adjustments import Adjustment
from fieldcard.rule.animals import Animals, Floats, Ints
from fieldcard.rule.dose_table import DoseTable
from fieldcard.rule.equation import Equation, Link
from fieldcard.rule.loss import Loss
from fieldcard.rule.pair_limits import Footprint, PairLimit
from fieldcard.rule.wording import Wording

# No 0, 1, I, L, O or U: the code is read from photocopies and over the phone.
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"


@dataclass(frozen=True)
class Target:
    column: str
    unit: str
    positive: bool  # every value in the data was above zero


@dataclass(frozen=True)
class Measure:
    column: str
    unit: str
    low: float
    high: float
    step: float  # how finely it is read
    typical: float  # a round value near the middle of the data, for the worked example
    direction: str = ""  # "rises" or "falls": how the estimate must run as it grows; empty if it is free

    def __post_init__(self) -> None:
        if not (self.low < self.high and self.step > 0):
            raise ValueError(f'"{self.column}" needs a low below its high, and a step above 0')


@dataclass(frozen=True)
class Origin:
    """Where a rule came from, if it was not fitted afresh."""

    citation: str = ""
    formula: str = ""
    population: str = ""  # of the rule that was recalibrated
    code: str = ""
    cautions: tuple[str, ...] = ()  # that rule's, which hold here too unless the spec lists its own


@dataclass(frozen=True)
class Rule:
    """All that one version of a card tells its reader, in one system of units."""

    system: str  # "metric" or "imperial"
    form: str
    loss: Loss
    target: Target
    measures: tuple[Measure, ...]
    adjustments: tuple[Adjustment, ...]
    printed: Equation
    exact: Equation
    footprint: Footprint | None = None
    origin: Origin | None = None
    pair_limits: tuple[PairLimit, ...] = ()
    wording: Wording | None = None  # format 1 did not save it
    doses: tuple[DoseTable, ...] = ()  # known once the rule is verified
    tolerance: float | None = None  # percent, as the card states it

    def __post_init__(self) -> None:
        sizes = [len(adjustment.groups) for adjustment in self.adjustments]
        for equation in (self.printed, self.exact):
            if not 0 < len(equation.terms) == len(self.measures) or list(map(len, equation.effects)) != sizes:
                raise ValueError("each measure needs one term, and each group one effect")

    @property
    def link(self) -> Link:
        """The scale on which a least-squares loss is taken."""
        return self.printed.link

    def readings(self, animals: Animals) -> list[Floats]:
        """Each measure's values, NaN outside its valid range: there is no estimate there."""
        return [
            np.where((x >= measure.low) & (x <= measure.high), x, np.nan)
            for measure in self.measures
            for x in [animals.measures[measure.column]]
        ]

    def groups(self, animals: Animals) -> list[Ints]:
        return [adjustment.group_of(animals.levels[adjustment.column]) for adjustment in self.adjustments]

    def estimate(self, animals: Animals, *, exact: bool = False) -> Floats:
        return (self.exact if exact else self.printed)(self.readings(animals), self.groups(animals))

    def unlikely(self, animals: Animals) -> NDArray[np.bool_]:
        """Mark the animals whose measures do not go together. They get no estimate."""
        unlikely = np.zeros(np.shape(animals.measures[self.measures[0].column]), bool)
        for limit in self.pair_limits:
            unlikely |= limit.excludes(animals.measures)
        return unlikely

    @property
    def numbers_code(self) -> str:
        """A code for the numbers, ranges and tick boxes alone. Cards of format 1 print this one."""
        return self._code()

    @property
    def code(self) -> str:
        """The version code on every page. It covers all that changes what a reader does, and nothing else."""
        return (
            self._code(self.pair_limits, self.wording.instructions, self.doses, self.tolerance)
            if self.wording
            else self._code()
        )

    def _code(self, *more: object) -> str:
        ranges = [(m.column, m.unit, m.low, m.high) for m in self.measures]
        number = int(
            fingerprint((self.target.unit, self.loss, ranges, self.adjustments, self.printed, *more)), 16
        )
        letters = [_CODE_LETTERS[number // 30**place % 30] for place in range(6)]
        return "".join([*letters[:3], "-", *letters[3:]])
