"""A rule in one system of units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fieldcard.fingerprint import fingerprint
from fieldcard.rule.adjustments import Adjustment
from fieldcard.rule.animals import Animals, Floats, Ints, Mask
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.equation import Equation
from fieldcard.rule.error_unit import PERCENT, ErrorUnit
from fieldcard.rule.expression.split import NoSplitError, Split, split_into_parts
from fieldcard.rule.expression.tree import list_columns
from fieldcard.rule.forms import FORMS, Link
from fieldcard.rule.loss import Loss
from fieldcard.rule.pair_limits import Footprint, PairLimit
from fieldcard.rule.units import find_unit
from fieldcard.rule.wording import Wording

# No 0, 1, I, L, O or U: the code is read from photocopies and over the phone.
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"


@dataclass(frozen=True)
class Target:
    column: str
    unit: str
    positive: bool  # the estimate must be above zero, as every value in the data was

    @property
    def is_weight(self) -> bool:
        """A weight stays above zero under any tolerance. A change in weight need not."""
        return self.positive and bool((unit := find_unit(self.unit)) and unit.quantity == "mass")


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
    """This says where a rule came from, if it was not fitted afresh."""

    citation: str = ""
    formula: str = ""
    population: str = ""  # of the rule that was recalibrated
    code: str = ""
    cautions: tuple[str, ...] = ()  # that rule's, which hold here too unless the spec lists its own
    is_rescaled: bool = False  # the formula has one number that was fitted to these animals


@dataclass(frozen=True)
class Rule:
    """A rule is all that one version of a card tells its reader, in one system of units."""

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
    doses: DoseChart | None = None  # known once the rule has passed its verification
    tolerance: float | None = None  # in the error unit, as the card states it
    format_1_code: str = ""  # the code that its cards bear, if it was opened from format 1

    def __post_init__(self) -> None:
        sizes = [len(adjustment.groups) for adjustment in self.adjustments]
        for equation in (self.printed, self.exact):
            if list(map(len, equation.effects)) != sizes:
                raise ValueError("each group needs one effect")
            if not self.measures or list_columns(equation.expression) - self.ranges.keys():
                raise ValueError("the equation may use only the rule's measures")

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return {measure.column: (measure.low, measure.high) for measure in self.measures}

    @cached_property
    def _split(self) -> Split | None:
        return split_into_parts(self.printed.expression, self.ranges)

    @property
    def splits(self) -> bool:
        """Say whether a function of the printed expression is a sum of one-measure parts, as in any fit."""
        return self._split is not None

    @property
    def split(self) -> Split:
        if not self._split:
            raise NoSplitError("its formula does not split into one part for each measure")
        return self._split

    @property
    def link(self) -> Link:
        """A least-squares loss is taken on this scale."""
        return FORMS[self.form].link if self.form in FORMS else "identity"

    @property
    def error_unit(self) -> ErrorUnit:
        return ErrorUnit(True, self.target.unit) if self.loss.absolute else PERCENT

    def readings(self, animals: Animals) -> list[Floats]:
        """Return each measure's values, with NaN outside its valid range, where there is no estimate."""
        values = [(measure, animals.measures[measure.column]) for measure in self.measures]
        return [np.where((x >= measure.low) & (x <= measure.high), x, np.nan) for measure, x in values]

    def groups(self, animals: Animals) -> list[Ints]:
        return [adjustment.group_of(animals.levels[adjustment.column]) for adjustment in self.adjustments]

    def estimate(self, animals: Animals, *, exact: bool = False) -> Floats:
        readings = dict(zip(self.ranges, self.readings(animals), strict=True))
        return (self.exact if exact else self.printed)(readings, self.groups(animals))

    def unlikely(self, animals: Animals) -> Mask:
        """Mark the animals whose measures do not go together. They get no estimate."""
        unlikely = np.zeros(np.shape(animals.measures[self.measures[0].column]), bool)
        for limit in self.pair_limits:
            unlikely |= limit.excludes(animals.measures)
        return unlikely

    @property
    def numbers_code(self) -> str:
        """This code covers the numbers, ranges and tick boxes alone."""
        ranges = [(m.column, m.unit, m.low, m.high) for m in self.measures]
        return make_code((self.target.unit, self.loss, ranges, self.adjustments, self.printed))

    @property
    def code(self) -> str:
        """The version code on every page covers all that changes what a reader does, and nothing else."""
        if not self.wording:
            return self.format_1_code or self.numbers_code
        instructions = self.wording.instructions
        return make_code((self.numbers_code, self.pair_limits, instructions, self.doses, self.tolerance))


def make_code(content: object) -> str:
    number = int(fingerprint(content), 16)
    letters = [_CODE_LETTERS[number // 30**place % 30] for place in range(6)]
    return "".join([*letters[:3], "-", *letters[3:]])
