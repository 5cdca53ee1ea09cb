"""What the pages that gather all of a programme's species are built from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote

from markupsafe import Markup

from fieldcard.card_files import CardFiles
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Document, Layout, TemplateData
from fieldcard.render.drawing.measured_animal import trim_drawing
from fieldcard.render.job import Job
from fieldcard.render.paper import Paper
from fieldcard.render.parts.names import join, write_letter
from fieldcard.render.parts.notes import describe_rule
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.rule.programme import Programme

TITLE_NOTE = "The name of the programme. It may stay as it is."
_FOLDER = "species/{}/"  # in which a shared page finds a species' own pictures


def write_title(words: Words, programme: Programme) -> Markup:
    """A programme's title is a name, so it is printed as it was typed unless it has a translation."""
    is_translated = programme.title in words.language.messages
    return words.text(programme.title, TITLE_NOTE) if is_translated else words.proper(programme.title)


def share_records(species: Iterable[Words]) -> Words:
    """Return words for a programme's own sentences, which keep one record with those of all its species."""
    every = list(species)
    words = Words(every[0].language)
    for each in every:
        each.used, each.missing = words.used, words.missing
    return words


@dataclass(frozen=True)
class ProgrammeInputs:
    programme: Programme
    species: dict[str, PageInputs]
    words: Words
    job: Job  # of the first species, for what they all share

    @classmethod
    def of(cls, programme: Programme, jobs: Mapping[str, Job]) -> Self:
        species = {name: job.gather_inputs() for name, job in jobs.items()}
        words = share_records(each.words for each in species.values())
        return cls(programme, species, words, next(iter(jobs.values())))

    def locate_drawing(self, name: str) -> str:
        species = self.species[name]
        drawing, trimmed = species.assets.look.drawing, trim_drawing(species.wording, [*species.rule.ranges])
        return trimmed or (drawing and quote(_FOLDER.format(name)) + drawing)

    def make_document(
        self, name: str, paper: Paper, layouts: tuple[Layout, ...], data: TemplateData
    ) -> Document:
        """Join what one page shows to what they all show. It bears every mark that any species' card does."""
        said = [describe_rule(each) for each in self.species.values()]
        marks = join(dict.fromkeys(each.not_for_use for each in said))
        title = write_title(self.words, self.programme)
        shared = {
            key: [text for text in getattr(said[0], key) if all(text in getattr(each, key) for each in said)]
            for key in ("organisation", "dates")
        }
        data = data | shared | {"title": title, "not_for_use": marks, "credits": [], "letter": write_letter}
        data |= {"kind": f"programme {name}", "draft": self.job.draft}
        path = f"{self.words.language.code}/{'training' if name == 'measuring' else 'pack'}.pdf"
        template, assets = f"programme/{name}.html", self._gather_assets()
        return Document(path, template, data, layouts, paper, self.words, assets, is_tagged=False)

    def _gather_assets(self) -> Assets:
        """A logo is shown only if every species has it. No card's own templates apply here."""
        every = {name: each.assets for name, each in self.species.items()}
        first, held = self.job.assets, dict(self.job.assets.files.held)
        for name, assets in every.items():
            held |= {_FOLDER.format(name) + path: content for path, content in assets.files.held.items()}
        logo = first.look.logo if all(each.look.logo == first.look.logo for each in every.values()) else ""
        return replace(first, files=CardFiles(held), has_templates=False, look=first.look._replace(logo=logo))
