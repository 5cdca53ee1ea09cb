"""What was checked in one unit system, and what was found."""

from dataclasses import dataclass, field
from typing import Literal

from fieldcard.rule import Group
from fieldcard.rule.dose_table import DoseTable

Method = Literal["test rows", "cross-validation", "all rows", "no data"]


@dataclass(frozen=True)
class Gate:
    name: str
    passed: bool
    figure: str
    limit: str

    def __str__(self) -> str:
        return f"{self.name}: {self.figure} (limit: {self.limit})"


@dataclass(frozen=True)
class Score:
    """Counts of animals, each once however many rows it has. No estimate is a miss, on neither side."""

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
    """A band of sizes or a level, scored on held-out estimates."""

    kind: Literal["estimate", "measure", "level", "box"]
    column: str
    group: Group  # its levels, or its band of numbers
    score: Score
    weak: bool = False


@dataclass(frozen=True)
class Comparison:
    """How the rule, or a formula under [[compare]], does on the same animals."""

    score: Score
    of_actual: tuple[tuple[float, Score], ...]  # within each of these percents of the actual value
    bias: float | None = None  # the median error, in percent
    formula: str = ""
    citation: str = ""


@dataclass(frozen=True)
class SupportedRange:
    """The part of one measure's range in which the animals pass the gates."""

    column: str
    unit: str
    low: float
    high: float


@dataclass(frozen=True)
class AidResult:
    passed: bool
    design: str = ""
    reason: str = ""  # why it may not be printed
    gates: tuple[Gate, ...] = ()
    score: Score | None = None  # on the rows that the gates judge
    cross_validated: Score | None = None
    accuracy: int | None = None  # the figure on paper, in 100
    holds_at: int | None = None  # the least whole tolerance that passes
    stresses: dict[str, float] = field(
        default_factory=dict
    )  # percent within the tolerance when the reading is careless
    readings: str = ""  # fingerprint of what it reads across the valid range
    # Percent: the furthest that it reads from the rule. None for the steps, and if estimates can be zero.
    reading_error: float | None = None
    supported: SupportedRange | None = None  # for steps with a weak spot at an end of a range


@dataclass(frozen=True)
class DoseResult:
    band_width: float
    low: float  # mg/kg: the safe range, or else the tolerance around the dose
    high: float
    gates: tuple[Gate, ...]
    score: Score | None
    accuracy: int | None
    table: str  # fingerprint of the drug, its strength, and every band's volume
    printed: DoseTable | None = None  # format 1 kept only the fingerprint


@dataclass(frozen=True)
class SystemResult:
    passed: bool
    code: str
    tolerance: float
    share: float
    method: Method
    rows: int  # kept from the data
    likely: tuple[int, int] | None  # percent to add to the estimate, to span 9 in 10 held-out animals
    aids: dict[str, AidResult]
    dose: DoseResult | None = None
    errs_safe: bool = False  # it was fitted to miss on its loss's safe side, or the data show that it does
    # By column: what a formula's data span, where that is clearly less than its range.
    checked: dict[str, tuple[float, float]] = field(default_factory=dict)
    subgroups: tuple[Subgroup, ...] = ()  # as the steps read them
    tested: Comparison | None = None  # the rule on its test rows
    comparisons: tuple[Comparison, ...] = ()  # on every row: the rule held out, then each [[compare]]
