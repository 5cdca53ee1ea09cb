"""A programme whose species are all verified, ready to be printed in any language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from fieldcard.exports.programme.text import ProgrammeText
from fieldcard.language.words import Words
from fieldcard.rule.programme import FORMAT, KitProduct, Programme, Species
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.pack.export_tasks import gather_text
from fieldcard.workflows.pack.printable import PrintableCard
from fieldcard.workflows.pack.stages import FittedCard


@dataclass(frozen=True)
class PrintableProgramme:
    programme: Programme
    cards: dict[str, PrintableCard]  # by species

    @classmethod
    def of(cls, spec: ProgrammeSpec, fitted: Mapping[str, FittedCard]) -> Self:
        cards, species = {}, []
        for stated, (name, (card, verification, *_)) in zip(spec.species, fitted.items(), strict=True):
            assert verification
            cards[name] = PrintableCard(card, verification, spec.specs[name])
            rounds = stated.rounds or spec.rounds
            species.append(Species(name, card.rule().code, stated.head, stated.usual_kg, rounds))
        given = {dose.product for each in spec.species for dose in each.dose}
        products = tuple(KitProduct(each.drug, each.pack) for each in spec.product if each.drug in given)
        dates = spec.issued, spec.review_by
        return cls(Programme(FORMAT, spec.title, tuple(species), products, spec.wastage, *dates), cards)

    @property
    def first(self) -> PrintableCard:
        """Every card holds the programme's look and translations, so its own pages take them from here."""
        return next(iter(self.cards.values()))

    def list_codes(self, asked: tuple[str, ...]) -> list[str]:
        """List the languages that were asked for, or else its own. "all" is those that every species has."""
        first, *others = (card.list_codes(asked) for card in self.cards.values())
        return [code for code in first if all(code in codes for codes in others)]

    def gather_text(self, code: str) -> ProgrammeText:
        texts = {name: gather_text(card, card.card.system, code) for name, card in self.cards.items()}
        words = Words(self.first.load_language(code))
        for text in texts.values():
            text.words.used, text.words.missing = words.used, words.missing
        return ProgrammeText(self.programme, texts, words)
