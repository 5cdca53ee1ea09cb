"""All that a programme's export says, in one language."""

from dataclasses import dataclass
from importlib import import_module

from markupsafe import Markup

from fieldcard.exports.card_text import CardText
from fieldcard.exports.registry import Export
from fieldcard.language.words import Words
from fieldcard.render.programme.inputs import write_title
from fieldcard.rule.programme import Programme


@dataclass(frozen=True)
class ProgrammeText:
    programme: Programme
    species: dict[str, CardText]  # by name, in the programme's order
    words: Words  # shares its record of used and missing texts with every species' words

    @property
    def title(self) -> Markup:
        return write_title(self.words, self.programme)

    @property
    def not_for_use(self) -> Markup:
        """This is the warning of a draft or an example, if any of the species has one."""
        return next(filter(None, (each.said.not_for_use for each in self.species.values())), Markup())


def write_programme_export(kind: str, texts: list[ProgrammeText]) -> Export:
    """Write one export, given the programme's text in each language. The first language is the main one."""
    module = import_module(f"fieldcard.exports.programme.{kind.replace('-', '_')}")
    content: Export = module.write_export(texts)
    return content
