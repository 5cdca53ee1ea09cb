"""The report's words. They have PO files of their own, so that a new language need not translate them.

A verification saves its findings as English phrases. Each is matched to an entry whose placeholders say what
may stand in them, and then written again from that entry's translation.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from markupsafe import Markup

from fieldcard.language.language import SHIPPED, Language
from fieldcard.language.words import PLACEHOLDER, Words

FOLDER = SHIPPED / "report"
SAVED = "A saved phrase."  # how the note of such an entry starts
_JOINED = ("{phrase}; {other}", "{phrase}: {other}", "{phrase}, {other}", "{phrase} + {other}")
_NUMBER = r"[-+−]?\d[\d.,]*(?:e[-+]?\d+)?"
_AMOUNT = rf"{_NUMBER}(?:–{_NUMBER})?%?(?: [^\s,;:]+(?: per {_NUMBER} \w+)?)?"
_FIGURES = dict.fromkeys("nmk", _NUMBER) | dict.fromkeys("xyz", _AMOUNT) | {"rows": r"[\d, ]+"}


class ReportWords(Words):
    """Whatever has no translation stays in English, and is listed in `untranslated`."""

    def __init__(self, language: Language, written_in: str = "en", names: Collection[str] = ()) -> None:
        """`names` are those of the columns and drugs that a saved phrase may speak of."""
        sound = {text: forms for text, forms in language.messages.items() if text not in language.unusable}
        super().__init__(replace(language, messages=sound, unusable={}), written_in)
        self.card = Words(self.language, written_in)  # for the spec's own text
        self.untranslated: set[str] = set()
        self._names = names
        self._texts: dict[str, str] = {}
        self._patterns: list[str] = []
        self._known: dict[str, str | None] = {}
        if language.code != "en":
            from fieldcard.language.po import read_po

            entries = read_po(FOLDER / f"{language.code}.po").translations
            self._texts = {text: entry.forms[0] for text, entry in entries.items()}
            saved = [text for text, entry in entries.items() if entry.note.startswith(SAVED)]
            # The entry with most words of its own is tried first, and then the first in the file.
            saved.sort(key=lambda text: -len(PLACEHOLDER.sub("", text).replace(" ", "")))
            self._patterns = [*saved, *_JOINED]

    def text(self, text: str, note: str = "") -> Markup:
        if self._texts and text and text not in self._texts:
            self.untranslated.add(text)
        return self._running(self._texts.get(text, text))

    def unit(self, unit: str) -> Markup:
        return self.card.unit(unit)

    def refuse_gaps(self, card: str, *, draft: bool = False) -> None:
        """A report is printed whatever it lacks, since a rule that fails must have one."""

    def phrase(self, text: str) -> str:
        """Write a phrase that a fit or a verification saved."""
        found = self._translate(text) if self._texts and text else text
        if found is None:
            self.untranslated.add(text)
        return found or text

    def paragraph(self, text: str) -> str:
        return " ".join(map(self.phrase, re.split(r"(?<=\.) (?=[A-Z])", text)))

    def formula(self, text: str) -> str:
        """Write an expression or a list of effects. Beside decimal commas, a list takes semicolons."""
        for word in ("if", "else", "adjustments"):
            text = text.replace(f" {word} ", f" {self._texts.get(word, word)} ")
        return self._mark_decimals(text.replace(", ", "; ") if self.language.decimal == "," else text)

    def _mark_decimals(self, text: str) -> str:
        return re.sub(r"(?<=\d)\.(?=\d)", self.language.decimal, text)

    def _translate(self, text: str) -> str | None:
        if text not in self._known:
            written = (
                self._texts.get(pattern, pattern).format_map(values)
                for pattern in self._patterns
                for values in self._match(PLACEHOLDER.split(pattern), text)
            )
            self._known[text] = next(written, None)
        return self._known[text]

    def _match(self, parts: Sequence[str], text: str) -> Iterator[dict[str, str]]:
        """Yield each way to fill the placeholders. `parts` are words and placeholders by turns."""
        if len(parts) == 1:
            yield from [{}] if text == parts[0] else []
        elif text.startswith(parts[0]) and text.endswith(parts[-1]):
            before, key, *rest = parts
            for end in range(len(before) + 1, len(text) + 1):
                for values in self._match(rest, text[end:]):
                    if value := self._fill(key, text[len(before) : end]):
                        yield {key: value, **values}

    def _fill(self, key: str, text: str) -> str | None:
        """Return the text as it is to be printed, or None if it cannot stand in this placeholder."""
        if key in _FIGURES:
            if not re.fullmatch(_FIGURES[key], text):
                return None
            figure, *rest = text.split(" ") if key in "xyz" else [text]
            figure = re.sub(r"(?<=\d),(?=\d{3})", "\N{NO-BREAK SPACE}", figure)
            units = (self.language.messages.get(unit, (unit,))[0] for unit in rest)
            written = self._mark_decimals(" ".join([figure, *units]))
            return re.sub(r"\b(units|tablet|per)\b", lambda word: self._texts[word[0]], written)
        if key == "value":  # levels, as the file spells them
            return text.replace(" or ", f" {self._texts['or']} ")
        if key == "header":  # any of the file's, between quotes
            return None if '"' in text else text
        if text in self._names:
            return text
        return None if key == "name" else self._translate(text)
