"""verification.json: what was checked, what was found, and the rule that it vouches for."""

from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.rule.doses import DoseTable
from fieldcard.rule.saved import SavedRule, read_json

FILE_NAME = "verification.json"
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


class Verification(Struct, frozen=True):
    format: int
    passed: bool
    rule: str  # fingerprint of the rules
    spec: str  # fingerprint of the settings that shape the verdict
    systems: dict[str, SystemResult]
    seal: str = ""  # fingerprint of all the above, which shows a stray edit

    def sealed(self) -> "Verification":
        return replace(self, seal=fingerprint(replace(self, seal="")))

    def vouches_for(self, saved: SavedRule) -> bool:
        return self == self.sealed() and self.rule == rule_fingerprint(saved)


def rule_fingerprint(saved: SavedRule) -> str:
    return fingerprint((saved.rules, saved.spec, saved.data))


def verification_for(rule_path: Path, saved: SavedRule) -> Verification | None:
    """The verification beside a rule.json, if there is one and it is of this very rule."""
    try:
        found = read_json((rule_path if rule_path.is_dir() else rule_path.parent) / FILE_NAME, Verification)
    except InputError:
        return None
    return found if found.vouches_for(saved) else None
