"""A translation file in memory: its entries, its plural rule, and who made and reviewed it.

Each record of who did what is bound to the text, so an edit voids it.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from gettext import c2py
from pathlib import Path
from typing import NamedTuple, Self

import polib

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint

NUMBERS_LIKE = "X-Numbers-Like"  # the header field that names the language whose numbers to use
REVIEWED_BY = "X-Reviewed-By"
_REVIEWED_TEXT = "X-Reviewed-Text"
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?")
_MILLION = 1_000_000
_COUNTS = (*range(1, 201), 1000, _MILLION)  # no card counts none of anything


class Plurals(NamedTuple):
    rule: str
    counts: tuple[tuple[int, ...], ...]  # for each form, counts that take it


@dataclass(frozen=True)
class PoEntry:
    source: str
    forms: tuple[str, ...] = ()  # the translation, or one for each plural form
    plural: str | None = None
    note: str = ""  # for the translator
    comments: str = ""  # by the translator
    flags: frozenset[str] = frozenset()
    obsolete: bool = False
    model_made: bool = False  # this and `reviewed` are set when files are laid over one another
    reviewed: bool = False
    place: str = field(default="", compare=False)  # file and line, to start a message
    as_read: polib.POEntry | None = field(default=None, compare=False)  # keeps an editor's own records

    @property
    def translated(self) -> bool:
        return any(form.strip() for form in self.forms)

    @property
    def fuzzy(self) -> bool:
        return "fuzzy" in self.flags

    def write_model_mark(self) -> str:
        """Return the comment that goes with a model's text into a user's file, until that text is changed."""
        return f"Model-made, unless since changed ({fingerprint(sorted(set(self.forms)))[:8]})."

    def write_checked_mark(self) -> str:
        """Return the comment by which a translator vouches for an entry, until either text is changed."""
        forms = sorted({form.strip() for form in self.forms} - {""})
        return f"Checked {fingerprint((self.source, forms))[:6]}"

    def find_checked_mark(self) -> str:
        # Poedit adds its own "#" to what is typed in a comment. Older marks start with "Order checked".
        mark = self.write_checked_mark()
        return mark if mark.casefold() in self.comments.casefold() else ""

    def add_comments(self, *lines: str) -> Self:
        new = (line for line in dict.fromkeys(lines) if line not in self.comments)
        return replace(self, comments="\n".join(filter(None, [self.comments, *new])))

    def keep_earlier(self, forms: tuple[str, ...]) -> Self:
        """Keep as comments a translation that is being replaced."""
        return self.add_comments(*(f'Earlier: "{polib.escape(form)}"' for form in forms if form.strip()))

    def recast(self, old: Plurals, new: Plurals) -> Self:
        """Put the plural forms in the order that another file's rule expects.

        A form for zero, fractions or round millions may be left empty. The form for 1000 stands in for it.
        """
        if self.plural is None or len(self.forms) > len(old.counts):
            return self
        written = list(zip(self.forms + ("",) * len(old.counts), old.counts, strict=False))
        general = next(form for form, counts in written if 1000 in counts)
        forms = [form if form.strip() or set(counts) - {_MILLION} else general for form, counts in written]
        if old.counts != new.counts:
            text = {count: form for form, counts in zip(forms, old.counts, strict=True) for count in counts}
            forms = [text[max(set(counts) - {_MILLION}, default=_MILLION)] for counts in new.counts]
        return replace(self, forms=tuple(forms))


@dataclass(frozen=True)
class Catalogue:
    path: Path
    header: Mapping[str, str] = field(default_factory=dict)
    entries: Mapping[str, PoEntry] = field(default_factory=dict)  # by source text
    comments: str = ""

    @property
    def translations(self) -> dict[str, PoEntry]:
        return {source: e for source, e in self.entries.items() if e.translated and not e.obsolete}

    def find_plurals(self) -> Plurals:
        """Read the header's rule. A file with none has English plurals, as in gettext."""
        stated = self.header.get("Plural-Forms", "nplurals=2; plural=n != 1;")
        with suppress(ValueError, ZeroDivisionError):
            if match := _PLURAL_FORMS.fullmatch(stated):
                forms, form_of = range(int(match[1])), c2py(match[2].strip())
                counts = tuple(tuple(count for count in _COUNTS if form_of(count) == form) for form in forms)
                if sum(map(len, counts)) == len(_COUNTS):
                    return Plurals(match[2].strip(), counts)
        cause = f'the header\'s Plural-Forms, "{stated[:80]}", does not give each count a form.'
        cure = 'For a language with a singular and a plural, write "nplurals=2; plural=(n != 1);".'
        raise InputError.of("plural rule", cause, cure, self.path)

    def is_model_made(self, entry: PoEntry) -> bool:
        return self.header.get("X-Model-Made") == "yes" or entry.write_model_mark() in entry.comments

    def find_reviewer(self) -> str | None:
        """Return the name of whoever signed for the text as it now stands."""
        name = self.header.get(REVIEWED_BY)
        return name if name and self.header.get(_REVIEWED_TEXT) == self._fingerprint_text() else None

    def record_review(self, name: str, day: date) -> Self:
        name = " ".join(name.split())
        if not name.isprintable() or not any(char.isalpha() for char in name):
            raise InputError.of("no reviewer", "A review needs the name of the person who checked the text.")
        record = {REVIEWED_BY: name, "X-Reviewed-On": str(day), _REVIEWED_TEXT: self._fingerprint_text()}
        return replace(self, header={**self.header, **record})

    def _fingerprint_text(self) -> str:
        """Fingerprint what a reviewer signs for. Editors change order and comments, so those are left out."""
        texts = sorted((e.source, e.plural or "", e.forms, e.fuzzy) for e in self.translations.values())
        # A file without marks adds nothing here, so a review that was recorded before there were marks holds.
        marked = sorted(source for source, entry in self.translations.items() if entry.find_checked_mark())
        return fingerprint((texts, self.find_plurals().counts, self.header.get(NUMBERS_LIKE), *marked))
