"""A programme whose species are all verified, ready to be printed in any language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from fieldcard.exports.programme.text import ProgrammeText
from fieldcard.fingerprint import fingerprint
from fieldcard.language.language import Language
from fieldcard.render.programme.inputs import share_records
from fieldcard.render.summary import summarise_species
from fieldcard.rule.programme import FORMAT, KitProduct, Programme, Species
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.pack.export_tasks import gather_text
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.printable import PrintableCard
from fieldcard.workflows.pack.stages import FittedCard, can_verify


@dataclass(frozen=True)
class PrintableProgramme:
    programme: Programme
    cards: dict[str, PrintableCard]  # by species

    @classmethod
    def of(cls, spec: ProgrammeSpec, fitted: Mapping[str, FittedCard], options: Options) -> Self:
        cards, species, loaded = {}, [], dict[str, dict[str, Language]]()
        for stated, (name, (card, verification, *_)) in zip(spec.species, fitted.items(), strict=True):
            assert verification
            # Loading a language is slow, so the species that have the same translations load each once.
            own, settings = spec.specs[name], spec.specs[name].card
            translations = [content for path, content in card.files.items() if path.endswith(".po")]
            languages = loaded.setdefault(
                fingerprint((translations, settings.written_in, settings.digits)), {}
            )
            cards[name] = PrintableCard(card, verification, own, languages, can_verify(own, options))
            rounds = stated.rounds or spec.rounds
            species.append(Species(name, card.rule().code, stated.head, stated.usual_kg, rounds))
        given = {dose.product for each in spec.species for dose in each.dose}
        products = tuple(KitProduct(each.drug, each.pack) for each in spec.product if each.drug in given)
        dates = spec.issued, spec.review_by
        return cls(Programme(FORMAT, spec.title, tuple(species), products, spec.wastage, *dates), cards)

    def list_codes(self, asked: tuple[str, ...]) -> list[str]:
        """List the languages that were asked for, or else its own. "all" is those that every species has."""
        first, *others = (card.list_codes(asked) for card in self.cards.values())
        return [code for code in first if all(code in codes for codes in others)]

    def summarise(self) -> list[str]:
        """Give each species' version code and verdict, and what its chart gives."""
        lines = []
        for name, each in self.cards.items():
            rule, result = each.card.rule(), each.verification.systems[each.card.system]
            lines += [
                f"{name}  version {rule.code}",
                *(f"  {line}" for line in summarise_species(rule, result)),
            ]
        return lines

    def gather_text(self, code: str) -> ProgrammeText:
        texts = {name: gather_text(card, card.card.system, code) for name, card in self.cards.items()}
        return ProgrammeText(self.programme, texts, share_records(text.words for text in texts.values()))
