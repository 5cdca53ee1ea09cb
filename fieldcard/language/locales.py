"""How a language writes numbers, from the Unicode CLDR data in Babel."""

import unicodedata
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.units import format_unit

from fieldcard.language.codes import list_inherited_codes

FALLBACK = "en"
# Babel names a set of digits by the code of its script, but for these.
_DIGIT_NAMES = {"arab": "Arabic-Indic", "arabext": "Extended Arabic-Indic", "tamldec": "Tamil"}


def find_locale(code: str) -> Locale | None:
    for each in reversed(list_inherited_codes(code)):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(each)
    return None


def find_numerals(code: str, *, native: bool = False) -> tuple[str, str]:
    """Return a language's decimal mark and its ten digits."""
    locale = find_locale(code) or Locale(FALLBACK)
    symbols = locale.number_symbols
    if native and (system := locale.other_numbering_systems.get("native")):
        from fontTools.unicodedata import script_name

        with suppress(KeyError):  # the script has no digits of its own
            name = _DIGIT_NAMES.get(system) or script_name(system.title())
            zero = ord(unicodedata.lookup(f"{name} digit zero"))
            decimal = symbols.get(system, {}).get("decimal", symbols["latn"]["decimal"])
            return decimal, "".join(map(chr, range(zero, zero + 10)))
    return symbols["latn"]["decimal"], "0123456789"


@cache
def unit_first(code: str) -> bool:
    """Tell whether the language puts a unit before its number, as in Swahili's "miaka 5"."""
    locale = find_locale(code) or Locale(FALLBACK)
    return format_unit(5, "duration-year", locale=locale).endswith("5")
