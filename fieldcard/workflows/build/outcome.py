"""What a build did for one card."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from fieldcard.errors import FieldcardError

if TYPE_CHECKING:
    from fieldcard.rule.card import Card
    from fieldcard.verify.verification import Verification


@dataclass
class Outcome:
    card: str
    folder: Path | None = None
    rule: "Card | None" = None
    verification: "Verification | None" = None
    written: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    stale: list[Path] = field(default_factory=list)  # what a check found out of date
    inputs: list[str] = field(default_factory=list)  # the files that can change it, whether they exist or not
    pages: dict[Path, int] = field(default_factory=dict)
    summary: list[str] = field(default_factory=list)  # the rule, and its uses, in words
    notes: list[str] = field(default_factory=list)
    error: FieldcardError | None = None
