"""A verified card, ready to be printed in any language."""

from dataclasses import dataclass, field
from functools import cached_property

from fieldcard.card_files import CardFiles
from fieldcard.errors import Problem
from fieldcard.language.language import Language, LanguageSettings
from fieldcard.language.load import list_language_codes, load_language
from fieldcard.render.assets import Assets
from fieldcard.render.job import Job
from fieldcard.rule.card import Card
from fieldcard.spec import Spec
from fieldcard.verify.failure_messages import explain_aid_failure
from fieldcard.verify.verification import Verification
from fieldcard.workflows.pack.items import PrintSettings


@dataclass(frozen=True)
class PrintableCard:
    """All that is printed comes from the card. A spec only lets messages name its files, and advise on it."""

    card: Card
    verification: Verification
    spec: Spec | None = None
    languages: dict[str, Language] = field(default_factory=dict)  # those that have been loaded, by code
    has_data: bool = False  # the records that it was checked on are at hand

    @cached_property
    def assets(self) -> Assets:
        return Assets.of(self.card.look, self.card.files, self.spec.source.files if self.spec else None)

    @cached_property
    def language_settings(self) -> LanguageSettings:
        card, wording = self.card, self.card.rule().wording
        assert wording
        files = CardFiles(card.files, self.spec.source.translations.folder if self.spec else None)
        return LanguageSettings.of(files, wording.written_in, card.look.digits, card.title)

    def list_codes(self, asked: tuple[str, ...]) -> list[str]:
        """List the languages that were asked for, or else the card's own."""
        return list_language_codes(asked or self.card.look.languages, self.language_settings)

    def load_language(self, code: str) -> Language:
        if code not in self.languages:
            self.languages[code] = load_language(code, self.language_settings)
        return self.languages[code]

    def make_job(self, settings: PrintSettings) -> Job:
        rule, result = self.card.rule(settings.units), self.verification.systems[settings.units]
        finish = settings.kind, settings.paper, settings.draft, settings.bleed, self.has_data
        return Job(self.assets, rule, result, self.load_language(settings.lang), *finish)

    def explain_failed_aid(self, name: str, outcome: str) -> list[Problem]:
        """Say why an aid failed, after a sentence on the `outcome`, such as that it "is left out"."""
        result = self.verification.systems[self.card.system]
        outcome = outcome.replace("is ", "are ") if name.endswith("s") else outcome
        return [*explain_aid_failure(self.spec, result, self.card.system, name, f"The {name} {outcome}.")]


def describe_languages(spec: Spec, code: str = "en") -> LanguageSettings:
    """Return what translating needs to know of a card that has not been fitted."""
    return LanguageSettings.of(
        spec.source.translations, spec.card.written_in, spec.card.digits, spec.title, code
    )
