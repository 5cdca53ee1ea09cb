"""Bring a user's PO file up to date with what a card prints. No translation is ever dropped."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

from babel.messages.plurals import get_plural

from fieldcard.language.catalogue import NUMBERS_LIKE, Catalogue, PoEntry
from fieldcard.language.language import LanguageSettings
from fieldcard.language.locales import FALLBACK, find_locale
from fieldcard.language.overrides import overlay_catalogues
from fieldcard.language.strings import SourceText, load_product_strings
from fieldcard.language.words import is_symbol

_ADVICE = (
    "A translation for fieldcard. Keep each {placeholder} and each number as it is in the source.\n"
    "Entries marked Model-made were written by an AI model. Cards say so until a person reviews this file."
)


def update_catalogue(
    own: Catalogue, inherited: Sequence[Catalogue], printed: Sequence[SourceText], settings: LanguageSettings
) -> Catalogue:
    """Give `own` an entry for each printed text. An empty entry starts from the files that it overrides."""
    own = replace(own, header=_header(own, inherited, settings.code), comments=own.comments or _ADVICE)
    plurals = own.find_plurals()
    found = overlay_catalogues(inherited, plurals, settings)
    texts = {source.text for source in printed}
    # Another card in the same folder may print these, so they stay as they are.
    others = {s: e for s, e in own.entries.items() if s not in texts and (e.translated or e.comments)}
    entries, product = {}, {source.text for source in load_product_strings().values()}
    for source in printed:
        start = found.get(source.text)
        entry = own.entries.get(source.text) or _suggest_entry(source, {} if start else others)
        if start and not entry.translated:
            # A donkey's "Girth" is its chest; a tree's is not.
            apt = source.text in product or is_symbol(source.text) or settings.title in found
            entry = replace(entry, forms=start.forms, flags=start.flags if apt else start.flags | {"fuzzy"})
            made = start.write_model_mark() if start.model_made else ""
            entry = entry.add_comments(made, start.find_checked_mark())
        entries[source.text] = _shape_entry(entry, source, len(plurals.counts))
    return replace(own, entries=entries | others)


def _header(own: Catalogue, inherited: Sequence[Catalogue], code: str) -> dict[str, str]:
    above = {key: value for catalogue in inherited for key, value in catalogue.header.items()}
    header = {
        "Project-Id-Version": "fieldcard",
        "Language": code,
        "MIME-Version": "1.0",
        "Content-Type": "",
        "Content-Transfer-Encoding": "8bit",
        "Plural-Forms": above.get("Plural-Forms") or get_plural(find_locale(code) or FALLBACK).plural_forms,
    }
    if NUMBERS_LIKE in above or not find_locale(code):
        header[NUMBERS_LIKE] = above.get(NUMBERS_LIKE, FALLBACK)
    return {**header, **own.header, "Language": code, "Content-Type": "text/plain; charset=UTF-8"}


def _suggest_entry(source: SourceText, others: Mapping[str, PoEntry]) -> PoEntry:
    """When a source text is reworded, its old translation is offered, and marked as needing work."""
    similar = [text for text, entry in others.items() if entry.translated and entry.plural == source.plural]
    if not (close := get_close_matches(source.text, similar, n=1, cutoff=0.75)):
        return PoEntry(source.text)
    old = others[close[0]]
    made = old.write_model_mark() if old.write_model_mark() in old.comments else ""
    return PoEntry(source.text, old.forms, comments=made, flags=frozenset(["fuzzy"]))


def _shape_entry(entry: PoEntry, source: SourceText, plural_count: int) -> PoEntry:
    """Give an entry the source's note, and a place for each form."""
    count = plural_count if source.plural else 1
    forms = entry.forms + ("",) * (count - len(entry.forms))
    while len(forms) > count and not forms[-1]:
        forms = forms[:-1]
    flags = entry.flags
    if "{" in source.text and not source.plural:  # editors then check placeholders as they are typed
        flags |= {"python-brace-format"}
    if entry.translated and entry.plural not in (None, source.plural):
        flags |= {"fuzzy"}
    return replace(entry, forms=forms, plural=source.plural, note=source.note, flags=flags, obsolete=False)
