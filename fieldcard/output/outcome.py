"""What a build did for one card."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from fieldcard.errors import FieldcardError, Problem
from fieldcard.file_fingerprints import Fingerprints

if TYPE_CHECKING:
    from fieldcard.rule.card import Card
    from fieldcard.rule.programme import Programme
    from fieldcard.verify.verification import Verification


@dataclass
class Outcome:
    card: str
    folder: Path | None = None
    rule: "Card | None" = None
    verification: "Verification | None" = None
    programme: "Programme | None" = None  # in place of a rule and a verification
    written: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    stale: list[Path] = field(default_factory=list)  # what a check found out of date
    inputs: Fingerprints = field(default_factory=dict)  # the files that can change it, as they were found
    pages: dict[Path, int] = field(default_factory=dict)
    summary: list[str] = field(default_factory=list)  # the rule, and its uses, in words
    notes: list[Problem] = field(default_factory=list)
    passed_over: bool = False  # it is a bundled card that was not asked for by name, and has no data here
    error: FieldcardError | None = None

    def note_overdue_review(self, review_by: str) -> None:
        """Add a note if the day of the card's review, an ISO date or empty, has passed."""
        if review_by and date.fromisoformat(review_by) < date.today():
            cause = f"This card was due for review by {review_by}."
            self.notes.append(Problem("overdue", cause, "Check it, and set a later date."))

    def load_saved(self) -> None:
        """Read the rule and its verification, since a build with nothing to do loads neither."""
        from fieldcard.rule.card import FILE_NAME, read_rule
        from fieldcard.verify.verification import read_verification

        if self.folder and not self.rule and (self.folder / FILE_NAME).is_file():
            self.rule = read_rule(self.folder)
            self.verification = read_verification(self.folder, self.rule)

    @contextmanager
    def catch_error(self) -> Iterator[None]:
        try:
            yield
        except FieldcardError as error:
            self.error = error
