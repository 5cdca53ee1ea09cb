"""A verification holds the findings for each system of units, and names the rule that they are for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.rule.card import FORMAT, Card
from fieldcard.rule.json_files import Content, parse_content, read_content
from fieldcard.verify.record import SystemResult

FILE_NAME = "verification.json"


@dataclass(frozen=True)
class Verification:
    format: int
    passed: bool
    rule: str  # fingerprint of the rules
    spec: str  # fingerprint of the settings that shape the verdict
    systems: dict[str, SystemResult]
    seal: str = ""  # fingerprint of all the above, which shows a stray edit

    def sealed(self) -> "Verification":
        return replace(self, seal=fingerprint(replace(self, seal="")))


def fingerprint_rules(saved: Card) -> str:
    return fingerprint((saved.rules, saved.spec, saved.data))


def read_verification(rule_path: Path, saved: Card, held: Mapping[str, bytes] = {}) -> Verification | None:
    """Read the verification beside a rule.json. Return None if it is missing, edited or of another rule."""
    path = (rule_path if rule_path.is_dir() else rule_path.parent) / FILE_NAME
    try:
        content = read_content(path, FORMAT, held.get(FILE_NAME))
        found = parse_content(_migrate(content), Verification, path)
    except (InputError, LookupError, TypeError, AttributeError):
        return None
    whole = found.seal == fingerprint(content | {"seal": ""})
    of_this_rule = found.rule in (fingerprint_rules(saved), saved.format_1_fingerprint or None)
    return found if whole and of_this_rule else None


def _migrate(content: Content) -> Content:
    """Format 1 had room for the result of one drug, and format 2 held a copy of the rule's dose chart."""
    systems = {name: dict(result) for name, result in content["systems"].items()}
    for result in systems.values():
        result.pop("dose_chart", None)
        if dose := result.pop("dose", None):
            result["doses"] = [dose]
    return content | {"systems": systems}
