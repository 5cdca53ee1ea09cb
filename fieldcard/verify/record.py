"""What was checked in one unit system, and what was found."""

from typing import Literal

from msgspec import Struct

from fieldcard.rule.doses import DoseTable

Method = Literal["test rows", "cross-validation", "all rows", "no data"]


class Gate(Struct, frozen=True):
    name: str
    passed: bool
    figure: str
    limit: str

    def __str__(self) -> str:
        return f"{self.name}: {self.figure} (limit: {self.limit})"


class Score(Struct, frozen=True):
    """Counts of rows. A row with no estimate is a miss, on neither side."""

    rows: int
    within: int
    over: int
    under: int

    @property
    def share(self) -> float:
        return 100 * self.within / self.rows


class AidResult(Struct, frozen=True, omit_defaults=True):
    passed: bool
    design: str = ""
    reason: str = ""  # why it may not be printed
    gates: tuple[Gate, ...] = ()
    score: Score | None = None  # on the rows that the gates judge
    cross_validated: Score | None = None
    accuracy: int | None = None  # the figure on paper, in 100
    holds_at: int | None = None  # the least whole tolerance that passes
    stresses: dict[str, float] = {}  # percent within the tolerance when the reading is careless
    readings: str = ""  # fingerprint of what it reads across the valid range


class DoseResult(Struct, frozen=True):
    band_width: float
    low: float  # mg/kg: the safe range, or else the tolerance around the dose
    high: float
    gates: tuple[Gate, ...]
    score: Score | None
    accuracy: int | None
    table: str  # fingerprint of the drug, its strength, and every band's volume
    printed: DoseTable | None = None  # format 1 kept only the fingerprint


class SystemResult(Struct, frozen=True):
    passed: bool
    code: str
    tolerance: float
    share: float
    method: Method
    rows: int  # kept from the data
    likely: tuple[int, int] | None  # percent to add to the estimate, to span 9 in 10 held-out animals
    aids: dict[str, AidResult]
    dose: DoseResult | None = None
    errs_safe: bool = (
        False  # the rule was fitted to miss on its loss's safe side, or the data show that it does
    )
    checked: dict[
        str, tuple[float, float]
    ] = {}  # by measure: a formula's data, where they span less than its range
