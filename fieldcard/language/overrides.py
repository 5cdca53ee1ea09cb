"""A language's PO files, laid over one another entry by entry."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fieldcard.errors import InputError
from fieldcard.language.checks import Notation, find_translation_problem
from fieldcard.language.codes import is_code, normalise_code, same_language
from fieldcard.language.files import SHIPPED
from fieldcard.language.language import Language, LanguageSettings
from fieldcard.language.locales import NUMBERS_LIKE, find_locale, numerals, unit_first
from fieldcard.language.plurals import Plurals, fill_unneeded, find_plurals, recast
from fieldcard.language.po import Catalogue, PoEntry
from fieldcard.language.review import find_reviewer, is_model_made
from fieldcard.language.strings import load_product_strings
from fieldcard.language.words import is_symbol

_ENGLISH = Notation("en", ".")


class FoundTranslation(NamedTuple):
    entry: PoEntry
    model_made: bool
    reviewed: bool


def overlay_catalogues(
    catalogues: Sequence[Catalogue], plurals: Plurals, settings: LanguageSettings
) -> dict[str, FoundTranslation]:
    """Return the last translation of each source text, with its plural forms in the given order."""
    found: dict[str, FoundTranslation] = {}
    product = {source.text for source in load_product_strings().values()}
    english = same_language(settings.written_in, "en")
    for catalogue in catalogues:
        own_plurals, reviewed = find_plurals(catalogue), bool(find_reviewer(catalogue))
        for source, entry in catalogue.translations.items():
            # The bundled cards' words are English. In another language, the same spelling is another word.
            if english or catalogue.path.parent != SHIPPED or source in product or is_symbol(source):
                earlier = found.get(source)
                cast = recast(fill_unneeded(entry, own_plurals), own_plurals, plurals)
                copied = bool(earlier and earlier.model_made and earlier.entry.forms == cast.forms)
                found[source] = FoundTranslation(cast, copied or is_model_made(entry, catalogue), reviewed)
    return found


def build_language(code: str, catalogues: Sequence[Catalogue], settings: LanguageSettings) -> Language:
    """Check every translation in the files, and keep those that are safe to print."""
    ruled = [catalogue for catalogue in catalogues if "Plural-Forms" in catalogue.header]
    plurals = find_plurals(ruled[-1] if ruled else Catalogue(settings.folder))
    found = overlay_catalogues(catalogues, plurals, settings)
    like = numbers_like(code, catalogues)
    written = Notation(settings.written_in, numerals(settings.written_in).decimal)
    translated = Notation(code, numerals(like).decimal)
    counted = {source.text: source.plural for source in load_product_strings().values()}
    messages: dict[str, tuple[str, ...]] = {}
    unusable = {
        source: f'{entry.place}: "{source}" has no translation.'
        for catalogue in catalogues
        for source, entry in catalogue.entries.items()
        if source not in found and not (entry.obsolete or is_symbol(source))
        if not same_language(code, "en" if source in counted else written.code)
    }
    for source, (entry, _, _) in found.items():
        wrong = find_translation_problem(
            entry, plurals, _ENGLISH if source in counted else written, translated
        )
        if counted.get(source) and entry.plural is None:
            wrong = "lacks its plural forms. Run `fieldcard translate` again, and fill them in."
        if not wrong:
            messages[source] = tuple(form.strip() for form in entry.forms)
        if wrong or entry.fuzzy:
            cause = wrong or 'is fuzzy: it is marked "Needs work". Check it, and clear the mark.'
            unusable[source] = f'{entry.place}: "{source}" {cause}'
    decimal, digits = numerals(like, native=settings.digits == "native")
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


def numbers_like(code: str, catalogues: Sequence[Catalogue]) -> str:
    """Return the language whose decimal mark and digits are used."""
    for catalogue in reversed(catalogues):
        if stated := catalogue.header.get(NUMBERS_LIKE):
            if not (is_code(stated) and find_locale(normalise_code(stated))):
                raise InputError(
                    f'{catalogue.path}: {NUMBERS_LIKE}, "{stated[:40]}", is not a known language. '
                    'Write "en" for 2.5, or "fr" for 2,5.'
                )
            return normalise_code(stated)
    return code


def _right_to_left(text: str) -> bool:
    """Judged from the letters, since a code does not tell: Hausa and Kurdish are written both ways."""
    kinds = Counter(map(unicodedata.bidirectional, re.sub(r"\{\w+\}", "", text)))
    return kinds["R"] + kinds["AL"] > kinds["L"]
