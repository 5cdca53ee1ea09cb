"""A language, ready to print."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from gettext import c2py
from typing import NamedTuple, Self

from fieldcard.bundled import TEMPLATES
from fieldcard.card_files import CardFiles
from fieldcard.errors import Problem
from fieldcard.language.codes import normalise_code

SHIPPED = TEMPLATES / "locale"


class LanguageSettings(NamedTuple):
    """The language that is wanted, and the little that translating needs to know of a card."""

    code: str
    files: CardFiles  # among which the user's translations are kept
    written_in: str
    digits: str  # "latin" or "native"
    title: str

    @classmethod
    def of(cls, files: CardFiles, written_in: str, digits: str, title: str, code: str = "en") -> Self:
        return cls(normalise_code(code), files, normalise_code(written_in), digits, title)


@dataclass(frozen=True)
class Language:
    """The translations of one language, and the way in which it writes numbers."""

    code: str = "en"  # the output folder's name
    rtl: bool = False
    decimal: str = "."
    digits: str = "0123456789"
    plural_rule: str = "n != 1"
    # By source text, one for each plural form. A fuzzy text is both here and in `unusable`.
    messages: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    unusable: Mapping[str, Problem] = field(default_factory=dict)  # by source text
    model_made: frozenset[str] = frozenset()  # source texts whose translation came from a model
    unreviewed: frozenset[str] = frozenset()  # source texts whose translation nobody has signed for
    wrong: frozenset[str] = frozenset()  # the unusable ones that not even a draft may print
    unit_first: bool = False  # as in Swahili's "miaka 5"

    @property
    def tag(self) -> str:
        return self.code.replace("_", "-")

    def form(self, count: int) -> int:
        return c2py(self.plural_rule)(count)
