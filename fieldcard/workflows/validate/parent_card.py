"""Read a saved card as the starting point for checking it on other animals."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from fieldcard.bundled import CARDS, SPEC_NAME, find_spec
from fieldcard.card_files import CardFiles
from fieldcard.rule import Rule
from fieldcard.rule.card import FILE_NAME, Card, read_rule
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.wording import Wording
from fieldcard.spec import load_spec
from fieldcard.verify.format_2_doses import restore_limits
from fieldcard.verify.record import SystemResult
from fieldcard.verify.verification import Verification, read_verification
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.releases import list_releases, read_release
from fieldcard.workflows.saved_rules import find_saved_rule, names_bundled_card


@dataclass(frozen=True)
class ParentCard:
    """This is a finished card, in one system of units, to be checked on other animals or rescaled."""

    saved: Card
    rule: Rule
    verification: Verification | None
    worded: Card  # the same card; or today's version of a bundled card of format 1, which saved no words
    wording: Wording | None
    release: str = ""  # the name of the release that it was taken from

    @classmethod
    def read(cls, path: "str | Path | ParentCard", units: str | None = None) -> Self:
        """Open a saved rule or a spec's last release, or fit a bundled card that has no saved rule."""
        if isinstance(path, ParentCard):
            card = cls.of(path.saved, path.verification, units or path.rule.system)
            return replace(card, release=path.release)
        if names_bundled_card(path := Path(path)) and not (CARDS / path / FILE_NAME).is_file():
            fitted = stages.fit_and_verify(load_spec(find_spec(path)), Options(units=units))
            return cls.of(fitted.saved, fitted.verification, units)
        spec = path if path.suffix == ".toml" else path / SPEC_NAME
        if spec.is_file() and "" in (released := cls.read_last_release(CardFiles(folder=spec.parent), units)):
            return released[""]
        path = find_saved_rule(path)
        saved = read_rule(path)
        return cls.of(saved, read_verification(path, saved), units)

    @classmethod
    def read_last_release(cls, files: CardFiles, units: str | None = None) -> dict[str, Self]:
        """Open the cards that are in the field, by species. A single card has an empty name."""
        return {
            species: replace(cls.of(each.card, each.verification, units), release=name)
            for name in list_releases(files)[-1:]
            for species, each in read_release(files, name).items()
        }

    @classmethod
    def of(cls, saved: Card, verification: Verification | None, units: str | None = None) -> Self:
        rule, worded = saved.rule(units), saved
        if not rule.wording:
            bundled, code = map(read_rule, sorted(CARDS.glob("*/rule.json"))), saved.rule().numbers_code
            worded = next((card for card in bundled if card.rule().numbers_code == code), saved)
        return cls(saved, rule, verification, worded, rule.wording or worded.rule().wording)

    @property
    def result(self) -> SystemResult | None:
        return self.verification.systems[self.rule.system] if self.verification else None

    @property
    def doses(self) -> DoseChart | None:
        """Give the chart as it is printed, with each drug's safe range."""
        return self.rule.doses and restore_limits(self.rule, self.result.doses if self.result else ())

    @property
    def pictures(self) -> dict[str, bytes]:
        """Give the drawing and each level's picture, by a name that is safe for a file."""
        look, files = self.worded.look, self.worded.files
        names = dict.fromkeys(name for levels in look.pictures.values() for name in levels.values())
        named = {"drawing": look.drawing} | {f"picture-{n}": name for n, name in enumerate(names, 1)}
        return {stem + Path(name).suffix: files[name] for stem, name in named.items() if name}
