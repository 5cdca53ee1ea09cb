"""These records hold what was checked in one system of units, and what was found."""

from dataclasses import dataclass, field, replace
from typing import Literal

from fieldcard.aids.doses.error_spread import ErrorSpread
from fieldcard.aids.steps import STEPS, TOO_LONG
from fieldcard.rule import PERCENT, ErrorUnit, Group
from fieldcard.rule.digits import plain

Method = Literal["test rows", "cross-validation", "all rows", "no data"]
Interval = tuple[float, float]  # percent: the 95% limits of a score's share
UNKNOWN = (0.0, 100.0)
YARDSTICK = 10  # percent; every verdict gives the share within this too, so that cards can be compared


@dataclass(frozen=True)
class Gate:
    """A gate is one check, with what it found and what it allows, in words."""

    name: str
    passed: bool
    figure: str
    limit: str

    def __str__(self) -> str:
        return f"{self.name}: {self.figure} (limit: {self.limit})"


@dataclass(frozen=True)
class Score:
    """A score counts each animal once. An animal with no estimate is neither within, over nor under."""

    rows: int
    within: int
    over: int
    under: int
    independent: int | None = None  # what they are worth, if fewer: the animals of one herd miss alike

    @property
    def share(self) -> float:
        return 100 * self.within / self.rows


@dataclass(frozen=True)
class Subgroup:
    """A subgroup is a band of sizes or a level, scored on held-out estimates."""

    kind: Literal["estimate", "measure", "level", "box"]
    column: str
    group: Group  # its levels, or its band of numbers
    score: Score
    weak: bool = False  # it falls short so clearly that it fails the weak-spot gate
    short: bool = False  # alone, it would miss the accuracy or the safe-side gate
    interval: Interval = UNKNOWN


@dataclass(frozen=True)
class Comparison:
    """This says how the rule, or a formula under [[compare]], does on the same animals."""

    score: Score
    of_actual: tuple[tuple[float, Score], ...]  # within each of these percents of the actual value
    bias: float | None = None  # the median error
    formula: str = ""
    citation: str = ""
    interval: Interval = UNKNOWN


@dataclass(frozen=True)
class Firmness:
    """This says how near the calculator steps came to the opposite verdict on accuracy."""

    close: bool  # another sample of this size could well have given it
    spare_misses: int  # that the gates would still allow; below zero if they fail
    folds_fail: bool  # the cross-validated score would not pass


@dataclass(frozen=True)
class SupportedRange:
    """This is the part of one measure's range in which the animals pass the gates."""

    column: str
    unit: str
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.column} from {plain(self.low)} to {plain(self.high)} {self.unit}".strip()


@dataclass(frozen=True)
class AidResult:
    """This holds the design that was chosen for one aid, and how it did at the gates."""

    passed: bool
    design: str = ""
    reason: str = ""  # why it may not be printed
    gates: tuple[Gate, ...] = ()
    score: Score | None = None  # on the rows that the gates judge
    cross_validated: Score | None = None
    accuracy: int | None = None  # the figure on paper, in 100
    holds_at: int | float | None = None  # the least round tolerance that passes
    stresses: dict[str, float] = field(default_factory=dict)  # percent within it, if read carelessly
    readings: str = ""  # fingerprint of what it reads across the valid range
    # The furthest that it reads from the rule. None for the steps, and for percent of what can be zero.
    reading_error: float | None = None
    supported: SupportedRange | None = None  # for steps with a weak spot at an end of a range
    interval: Interval = UNKNOWN
    cross_validated_interval: Interval = UNKNOWN


@dataclass(frozen=True)
class DoseResult:
    """This says what doses of one drug the animals really get from the chart."""

    low: float  # for each kg: the safe range, or else the tolerance around the dose
    high: float
    gates: tuple[Gate, ...]
    drug: str = ""
    score: Score | None = None  # by the printed aid that does worst
    accuracy: int | None = None
    interval: Interval = UNKNOWN
    given: tuple[float, ...] = ()  # by that aid: the least, the 5th, 50th and 95th percentiles, the most
    basis: Literal["weighed", "saved check", "assumed"] = "weighed"  # the last two are simulated animals
    # Format 1 saved these two in place of the chart.
    band_width: float | None = None
    table: str = ""

    @property
    def passed(self) -> bool:
        return all(gate.passed for gate in self.gates)


@dataclass(frozen=True)
class SystemResult:
    """This is the verdict on one rule, with every figure that a page may print about it."""

    passed: bool
    code: str
    tolerance: float
    share: float
    method: Method
    rows: int  # kept from the data
    likely: tuple[int | float, int | float] | None  # the errors that span 9 in 10 held-out animals
    aids: dict[str, AidResult]
    doses: tuple[DoseResult, ...] = ()
    errs_safe: bool = False  # it was fitted to miss on its loss's safe side, or the data show that it does
    # By column: what a formula's data span, where that is clearly less than its range.
    checked: dict[str, tuple[float, float]] = field(default_factory=dict)
    subgroups: tuple[Subgroup, ...] = ()  # as the steps read them
    tested: Comparison | None = None  # the rule on its test rows
    comparisons: tuple[Comparison, ...] = ()  # on every row: the rule held out, then each [[compare]]
    firmness: Firmness | None = None
    yardstick: Score | None = None  # the steps, on the judged rows, if errors are in percent
    error_unit: ErrorUnit = PERCENT  # of the tolerance, and of every error here
    needs_within: bool = False  # errors are in percent, although the target reaches zero
    spread: ErrorSpread | None = None  # of a weight's held-out errors; doses can be added from it

    @property
    def steps(self) -> AidResult:
        return self.aids[STEPS.id]

    @property
    def is_too_long_to_key(self) -> bool:
        return self.steps.design == TOO_LONG

    @property
    def gates(self) -> list[Gate]:
        """List the gates that decide whether anything is printed."""
        named = (
            replace(g, name=f"{dose.drug or 'dose'} {g.name}") for dose in self.doses for g in dose.gates
        )
        return [*self.steps.gates, *named]

    def allows(self, aid: str) -> bool:
        return self.passed and aid in self.aids and self.aids[aid].passed
