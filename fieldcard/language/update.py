"""Bring a user's PO file up to date with what a card prints. No translation is ever dropped."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

from fieldcard.language.language import LanguageSettings
from fieldcard.language.locales import FALLBACK, NUMBERS_LIKE, find_locale, find_plural_forms
from fieldcard.language.overrides import FoundTranslation, overlay_catalogues
from fieldcard.language.plurals import find_plurals
from fieldcard.language.po import Catalogue, PoEntry
from fieldcard.language.review import is_checked, write_checked_mark, write_model_mark
from fieldcard.language.strings import SourceText, load_product_strings
from fieldcard.language.words import is_symbol

_ADVICE = (
    "# A translation for fieldcard. Keep each {placeholder} and each number as it is in the source.",
    "# Entries marked Model-made were written by an AI model. Cards say so until a person reviews this file.",
)


def update_catalogue(
    own: Catalogue,
    inherited: Sequence[Catalogue],
    code: str,
    printed: Sequence[SourceText],
    settings: LanguageSettings,
) -> Catalogue:
    """`inherited` are the files that `own` overrides. Its empty entries start from their text."""
    own = replace(own, header=_header(own, inherited, code), comments=own.comments or _ADVICE)
    plurals = find_plurals(own)
    found = overlay_catalogues(inherited, plurals, settings)
    texts = {source.text for source in printed}
    # Another card in the same folder may print these, so they stay as they are.
    others = {
        text: entry
        for text, entry in own.entries.items()
        if text not in texts and (entry.translated or entry.comments)
    }
    entries, product = {}, {source.text for source in load_product_strings().values()}
    for source in printed:
        entry = own.entries.get(source.text) or _suggestion(source, others, found)
        if not entry.translated and source.text in found:
            entry = _started(entry, found[source.text])
            # A donkey's "Girth" is its chest; a tree's is not.
            if source.text not in product and not is_symbol(source.text) and settings.title not in found:
                entry = replace(entry, flags=entry.flags | {"fuzzy"})
        entries[source.text] = _shaped(entry, source, len(plurals.counts))
    return replace(own, entries=entries | others)


def _header(own: Catalogue, inherited: Sequence[Catalogue], code: str) -> dict[str, str]:
    above = {key: value for catalogue in inherited for key, value in catalogue.header.items()}
    header = {
        "Project-Id-Version": "fieldcard",
        "Language": code,
        "MIME-Version": "1.0",
        "Content-Type": "",
        "Content-Transfer-Encoding": "8bit",
        "Plural-Forms": above.get("Plural-Forms") or find_plural_forms(code),
    }
    if NUMBERS_LIKE in above or not find_locale(code):
        header[NUMBERS_LIKE] = above.get(NUMBERS_LIKE, FALLBACK)
    return {**header, **own.header, "Language": code, "Content-Type": "text/plain; charset=UTF-8"}


def _suggestion(
    source: SourceText, others: Mapping[str, PoEntry], found: Mapping[str, FoundTranslation]
) -> PoEntry:
    """When a source text is reworded, its old translation is offered, and marked as needing work."""
    similar = [text for text, entry in others.items() if entry.translated and entry.plural == source.plural]
    close = [] if source.text in found else get_close_matches(source.text, similar, n=1, cutoff=0.75)
    if not close:
        return PoEntry(source.text)
    old = others[close[0]]
    marks = tuple(line for line in old.comments if line == write_model_mark(old))
    return PoEntry(source.text, old.forms, comments=marks, flags=frozenset(["fuzzy"]))


def _started(entry: PoEntry, start: FoundTranslation) -> PoEntry:
    marks = [write_model_mark(start.entry)] if start.model_made else []
    marks += [write_checked_mark(start.entry)] if is_checked(start.entry) else []
    return replace(
        entry,
        forms=start.entry.forms,
        comments=tuple(dict.fromkeys([*entry.comments, *marks])),
        flags=start.entry.flags,
    )


def _shaped(entry: PoEntry, source: SourceText, plural_count: int) -> PoEntry:
    """With the source's note, and a place for each form."""
    count = plural_count if source.plural else 1
    forms = entry.forms + ("",) * (count - len(entry.forms))
    while len(forms) > count and not forms[-1]:
        forms = forms[:-1]
    flags = set(entry.flags)
    if "{" in source.text and not source.plural:  # editors then check placeholders as they are typed
        flags.add("python-brace-format")
    if entry.translated and entry.plural not in (None, source.plural):
        flags.add("fuzzy")
    return replace(
        entry, forms=forms, plural=source.plural, note=source.note, flags=frozenset(flags), obsolete=False
    )
