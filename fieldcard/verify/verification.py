"""verification.json: what was found in each unit system, and the rule that it vouches for."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.rule.card import Card, read_json
from fieldcard.verify.record import SystemResult

FILE_NAME = "verification.json"


class Verification(Struct, frozen=True):
    format: int
    passed: bool
    rule: str  # fingerprint of the rules
    spec: str  # fingerprint of the settings that shape the verdict
    systems: dict[str, SystemResult]
    seal: str = ""  # fingerprint of all the above, which shows a stray edit

    def sealed(self) -> "Verification":
        return replace(self, seal=fingerprint(replace(self, seal="")))

    def vouches_for(self, saved: Card) -> bool:
        return self == self.sealed() and self.rule == rule_fingerprint(saved)


def rule_fingerprint(saved: Card) -> str:
    return fingerprint((saved.rules, saved.spec, saved.data))


def verification_for(rule_path: Path, saved: Card) -> Verification | None:
    """The verification beside a rule.json, if there is one and it is of this very rule."""
    try:
        found = read_json((rule_path if rule_path.is_dir() else rule_path.parent) / FILE_NAME, Verification)
    except InputError:
        return None
    return found if found.vouches_for(saved) else None
