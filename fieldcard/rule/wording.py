"""The words and the drawing that go with a rule, in the language of its spec."""

from dataclasses import dataclass
from datetime import date

Texts = tuple[tuple[str, str], ...]  # a text for each of some levels


@dataclass(frozen=True)
class ColumnWording:
    column: str
    label: str
    how: str = ""
    mark: tuple[float, float] | None = None  # where its letter goes on the drawing
    names: Texts = ()
    guide: Texts = ()
    pictures: Texts = ()  # a fingerprint of each level's picture, by level key
    is_reading: bool = False  # its spec says that these degrees are a reading, and not a difference


@dataclass(frozen=True)
class Wording:
    title: str
    columns: tuple[ColumnWording, ...]  # the target, the measures, then the adjustments
    purpose: str = ""
    population: str = ""
    cautions: tuple[str, ...] = ()
    drawing: str = ""  # a fingerprint of the picture, since it shows the landmarks
    credit: str = ""
    uses: tuple[str, ...] = ()
    written_in: str = "en"
    issued: date | None = None
    review_by: date | None = None
    templates: str = ""  # a fingerprint of the card's own templates, if it has any
    not_for_use: bool = False

    def of(self, column: str) -> ColumnWording:
        return next(each for each in self.columns if each.column == column)

    @property
    def instructions(self) -> tuple[object, ...]:
        """List the parts that change what a reader does, in an order that does not depend on the spec's."""
        columns = [(c.label, c.how, c.mark, sorted(c.names), sorted(c.guide)) for c in self.columns]
        words = self.title, self.purpose, self.population, sorted(self.cautions), self.not_for_use
        return *words, columns, self.drawing, [sorted(c.pictures) for c in self.columns]
