"""Read a saved card as the starting point for checking it on other animals."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fieldcard.bundled import CARDS, find_spec
from fieldcard.fingerprint import fingerprint
from fieldcard.rule import Adjustment, Measure, Rule, Target
from fieldcard.rule.card import FILE_NAME, Card, read_rule
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.wording import ColumnWording, Wording
from fieldcard.spec import Spec, load_spec
from fieldcard.spec.load import make_spec
from fieldcard.verify.format_2_doses import restore_limits
from fieldcard.verify.record import SystemResult
from fieldcard.verify.verification import Verification, read_verification
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.saved_rules import find_saved_rule, names_bundled_card

_INHERITED = ("purpose", "credit", "cautions", "uses", "written_in", "not_for_use")


@dataclass(frozen=True)
class ParentCard:
    saved: Card
    rule: Rule
    result: SystemResult | None  # if its verification lies beside it
    worded: Card  # the same card; or, for a bundled one of format 1, today's, which has its words
    wording: Wording | None

    @classmethod
    def read(cls, path: Path, units: str | None = None) -> Self:
        """Open a saved rule, or make that of a bundled card."""
        if names_bundled_card(path) and not (CARDS / path / FILE_NAME).is_file():
            fitted = stages.fit_and_verify(load_spec(find_spec(path)), Options(units=units))
            return cls.of(fitted.saved, fitted.verification, units)
        path = find_saved_rule(path)
        saved = read_rule(path)
        return cls.of(saved, read_verification(path, saved), units)

    @classmethod
    def of(cls, saved: Card, verification: Verification | None, units: str | None = None) -> Self:
        rule, worded = saved.rule(units), saved
        if not rule.wording:
            bundled, code = map(read_rule, sorted(CARDS.glob("*/rule.json"))), saved.rule().numbers_code
            worded = next((card for card in bundled if card.rule().numbers_code == code), saved)
        result = verification.systems[rule.system] if verification else None
        return cls(saved, rule, result, worded, rule.wording or worded.rule().wording)

    @property
    def doses(self) -> DoseChart | None:
        """The chart as it is printed, with each drug's safe range."""
        return self.rule.doses and restore_limits(self.rule, self.result.doses if self.result else ())

    @property
    def pictures(self) -> dict[str, bytes]:
        """The content of the drawing and of each level's picture, by a name that is safe for a file."""
        look, files = self.worded.look, self.worded.files
        names = dict.fromkeys(name for levels in look.pictures.values() for name in levels.values())
        named = {f"picture-{number}": name for number, name in enumerate(names, 1)} | {
            "drawing": look.drawing
        }
        return {stem + Path(name).suffix: files[name] for stem, name in named.items() if name}

    def to_spec(self) -> Spec:
        """Describe the card's columns, and the words that a rescaled card takes over."""
        files = {fingerprint(content): name for name, content in self.pictures.items()}

        def describe(part: Target | Measure | Adjustment) -> dict[str, object]:
            words = self.wording.of(part.column) if self.wording else ColumnWording(part.column, part.column)
            settings = {"column": part.column, "label": words.label, "unit": part.unit, "how": words.how}
            more = {"mark": words.mark, "names": dict(words.names), "guide": dict(words.guide)}
            pictures = {level: files[mark] for level, mark in words.pictures if mark in files}
            return {key: value for key, value in {**settings, **more, "pictures": pictures}.items() if value}

        drawing = next((name for name in self.pictures if name.startswith("drawing")), None)
        return make_spec(
            {
                "data": {"file": "animals.csv"},
                "title": self.saved.title,
                "card": {key: getattr(self.wording, key) for key in _INHERITED if self.wording}
                | {"drawing": drawing},
                "target": describe(self.rule.target),
                "measure": list(map(describe, self.rule.measures)),
                "adjust": list(map(describe, self.rule.adjustments)),
            },
            self.pictures,
        )
