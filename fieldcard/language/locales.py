"""How a language writes numbers and plurals, from the Unicode CLDR data in Babel."""

from functools import cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.units import format_unit

from fieldcard.language.codes import list_inherited_codes

NUMBERS_LIKE = "X-Numbers-Like"  # the header field that names the language whose numbers to use
FALLBACK = "en"
# Babel names a language's digits, but does not list them. Unicode keeps each set in order from its zero.
_ZEROS = {
    "adlm": 0x1E950,
    "arab": 0x660,
    "arabext": 0x6F0,
    "beng": 0x9E6,
    "cakm": 0x11136,
    "deva": 0x966,
    "gujr": 0xAE6,
    "guru": 0xA66,
    "java": 0xA9D0,
    "khmr": 0x17E0,
    "knda": 0xCE6,
    "laoo": 0xED0,
    "mlym": 0xD66,
    "mong": 0x1810,
    "mtei": 0xABF0,
    "mymr": 0x1040,
    "nkoo": 0x7C0,
    "olck": 0x1C50,
    "orya": 0xB66,
    "tamldec": 0xBE6,
    "telu": 0xC66,
    "thai": 0xE50,
    "tibt": 0xF20,
    "vaii": 0xA620,
}


class Numerals(NamedTuple):
    decimal: str
    digits: str


def find_locale(code: str) -> Locale | None:
    for each in reversed(list_inherited_codes(code)):
        try:
            return Locale.parse(each)
        except (UnknownLocaleError, ValueError):
            continue
    return None


def numerals(code: str, *, native: bool = False) -> Numerals:
    locale = find_locale(code) or Locale(FALLBACK)
    system = locale.other_numbering_systems.get("native") if native else None
    if system not in _ZEROS:
        return Numerals(locale.number_symbols["latn"]["decimal"], "0123456789")
    symbols = {**locale.number_symbols["latn"], **locale.number_symbols.get(system, {})}
    return Numerals(symbols["decimal"], "".join(chr(_ZEROS[system] + digit) for digit in range(10)))


@cache
def unit_first(code: str) -> bool:
    """Tell whether the language puts a unit before its number, as in Swahili's "miaka 5"."""
    locale = find_locale(code) or Locale(FALLBACK)
    return format_unit(5, "duration-year", locale=locale).endswith("5")


def find_plural_forms(code: str) -> str:
    """The Plural-Forms header for a new file."""
    from babel.messages.plurals import get_plural

    return get_plural(find_locale(code) or FALLBACK).plural_forms
