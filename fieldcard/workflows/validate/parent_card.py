"""A saved card, as the starting point for checking it on other animals."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from fieldcard.bundled import CARDS, list_bundled_cards
from fieldcard.fingerprint import fingerprint
from fieldcard.rule import Rule
from fieldcard.rule.card import Card, read_rule
from fieldcard.rule.wording import Wording
from fieldcard.verify.record import SystemResult
from fieldcard.verify.verification import read_verification


@dataclass(frozen=True)
class ParentCard:
    saved: Card
    rule: Rule
    result: SystemResult | None  # if its verification lies beside it
    worded: Card  # the same card; or, for a bundled one of format 1, today's, which has its words

    @classmethod
    def read(cls, path: Path, units: str | None = None) -> Self:
        saved = worded = read_rule(path)
        rule, verification = saved.rule(units), read_verification(path, saved)
        if not rule.wording:
            bundled = (
                read_rule(CARDS / name)
                for name in list_bundled_cards()
                if (CARDS / name / "rule.json").is_file()
            )
            worded = next(
                (card for card in bundled if card.rule().numbers_code == saved.rule().numbers_code), saved
            )
        return cls(saved, rule, verification.systems[rule.system] if verification else None, worded)

    @property
    def wording(self) -> Wording | None:
        return self.rule.wording or self.worded.rule().wording

    @property
    def units(self) -> dict[str, str]:
        """For each of the rule's columns: the target, the measures, then the adjustments."""
        rule = self.rule
        measured = {rule.target.column: rule.target.unit} | {m.column: m.unit for m in rule.measures}
        return measured | {adjustment.column: adjustment.unit for adjustment in rule.adjustments}

    def table(self, column: str) -> dict[str, Any]:
        """The settings that describe a column in a spec."""
        settings: dict[str, Any] = {"column": column, "label": column, "unit": self.units[column]}
        if self.wording:
            words = self.wording.of(column)
            settings |= {"label": words.label, "how": words.how, "mark": words.mark}
            settings |= {"names": dict(words.names), "guide": dict(words.guide)}
        return {key: value for key, value in settings.items() if value or key == "unit"}

    def look(self) -> dict[str, Any]:
        """The settings under [card] that a rescaled card takes over."""
        settings = {key: getattr(self.wording, key, "") for key in ("purpose", "credit", "cautions", "uses")}
        settings["written_in"] = self.wording and self.wording.written_in != "en" and self.wording.written_in
        settings["drawing"] = self.worded.drawing and f"drawing{Path(self.worded.drawing.name).suffix}"
        return {key: value for key, value in settings.items() if value}

    def pictures(self, column: str) -> dict[str, str]:
        """Name the file for each level of a column that has a picture."""
        names = {fingerprint(content): name for name, content in self.files().items()}
        shown = self.wording.of(column).pictures if self.wording else ()
        return {level: names[mark] for level, mark in shown if mark in names}

    def files(self) -> dict[str, bytes]:
        """The files that those settings name."""
        stems = {f"picture-{number}": each for number, each in enumerate(self.worded.pictures, 1)}
        stems |= {"drawing": self.worded.drawing} if self.worded.drawing else {}
        return {stem + Path(each.name).suffix: each.content for stem, each in stems.items()}
