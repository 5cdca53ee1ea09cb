"""A language's PO files, laid over one another entry by entry."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from fieldcard.errors import InputError, Problem
from fieldcard.language.catalogue import NUMBERS_LIKE, Catalogue, Plurals, PoEntry
from fieldcard.language.checks import Notation, find_translation_problem
from fieldcard.language.codes import CODE, normalise_code, same_language
from fieldcard.language.language import SHIPPED, Language, LanguageSettings
from fieldcard.language.locales import find_locale, find_numerals, unit_first
from fieldcard.language.strings import list_template_strings
from fieldcard.language.words import is_symbol


def overlay_catalogues(
    catalogues: Sequence[Catalogue], plurals: Plurals, settings: LanguageSettings
) -> dict[str, PoEntry]:
    """Return the last translation of each source text, with its plural forms in the given order."""
    found: dict[str, PoEntry] = {}
    product = {source.text for source in list_template_strings()}
    english = same_language(settings.written_in, "en")
    for catalogue in catalogues:
        own_plurals, reviewed = catalogue.find_plurals(), bool(catalogue.find_reviewer())
        for source, entry in catalogue.translations.items():
            # The bundled cards' words are English. In another language, the same spelling is another word.
            if english or catalogue.path.parent != SHIPPED or source in product or is_symbol(source):
                cast, earlier = entry.recast(own_plurals, plurals), found.get(source)
                copied = bool(earlier and earlier.model_made and earlier.forms == cast.forms)
                model_made = copied or catalogue.is_model_made(entry)
                found[source] = replace(cast, model_made=model_made, reviewed=reviewed)
    return found


def build_language(catalogues: Sequence[Catalogue], settings: LanguageSettings) -> Language:
    """Check every translation in the files, and keep those that are safe to print."""
    ruled = [catalogue for catalogue in catalogues if "Plural-Forms" in catalogue.header]
    code, plurals = settings.code, (ruled[-1] if ruled else Catalogue(SHIPPED)).find_plurals()
    found = overlay_catalogues(catalogues, plurals, settings)
    like = _find_numbers_like(catalogues) or code
    written = Notation(settings.written_in, find_numerals(settings.written_in)[0])
    translated = Notation(code, find_numerals(like)[0])
    counted = {source.text: source.plural for source in list_template_strings()}
    messages: dict[str, tuple[str, ...]] = {}
    unusable = {
        source: Problem("no translation", f'"{source}" has no translation.', at=entry.place)
        for catalogue in catalogues
        for source, entry in catalogue.entries.items()
        if source not in found and not (entry.obsolete or is_symbol(source))
        if not same_language(code, "en" if source in counted else written.code)
    }
    for source, entry in found.items():
        notation = Notation("en", ".") if source in counted else written
        wrong = find_translation_problem(entry, plurals, notation, translated)
        if counted.get(source) and entry.plural is None:
            wrong = "lacks its plural forms. Update the file for this card, and fill them in."
        if not wrong:
            messages[source] = tuple(form.strip() for form in entry.forms)
        if wrong or entry.fuzzy:
            cause = wrong or 'is fuzzy: it is marked "Needs work". Check it, and clear the mark.'
            unusable[source] = Problem(
                "unsafe translation", f'"{source}" {cause}', at=entry.place, source=source, is_fuzzy=not wrong
            )
    decimal, digits = find_numerals(like, native=settings.digits == "native")
    return Language(
        code,
        _right_to_left(" ".join(forms[0] for forms in messages.values())),
        decimal,
        digits,
        plurals.rule,
        messages,
        unusable,
        model_made=frozenset(source for source in messages if found[source].model_made),
        unreviewed=frozenset(source for source in messages if not found[source].reviewed),
        wrong=frozenset(found.keys() - messages.keys()),
        unit_first=unit_first(like),
    )


def _find_numbers_like(catalogues: Sequence[Catalogue]) -> str | None:
    """Return the language whose decimal mark and digits a header asks for."""
    for catalogue in reversed(catalogues):
        if stated := catalogue.header.get(NUMBERS_LIKE):
            if not (CODE.fullmatch(stated) and find_locale(normalise_code(stated))):
                cause = f'{NUMBERS_LIKE}, "{stated[:40]}", is not a known language.'
                cure = 'Write "en" for 2.5, or "fr" for 2,5.'
                raise InputError.of("numbers like", cause, cure, catalogue.path)
            return normalise_code(stated)
    return None


def _right_to_left(text: str) -> bool:
    """Tell from its letters whether a text runs right to left. Hausa and Kurdish are written both ways."""
    kinds = Counter(map(unicodedata.bidirectional, re.sub(r"\{\w+\}", "", text)))
    return kinds["R"] + kinds["AL"] > kinds["L"]
