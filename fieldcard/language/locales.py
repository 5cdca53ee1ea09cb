"""How a language writes numbers and names units, from the Unicode CLDR data in Babel."""

import re
import unicodedata
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.units import format_unit

from fieldcard.language.codes import list_inherited_codes

FALLBACK = "en"
# Babel names a set of digits by the code of its script, but for these.
_DIGIT_NAMES = {"arab": "Arabic-Indic", "arabext": "Extended Arabic-Indic", "tamldec": "Tamil"}
# By CLDR's name for a unit: its symbols, which mean the same in every language, and names that CLDR lacks.
_UNITS = {
    "mass-microgram": ("mcg μg ug", ""),
    "mass-milligram": ("mg", "مجم ملجم ملغم"),
    "mass-gram": ("g", "غ غم جم"),
    "mass-kilogram": ("kg", "kilo kilos كغ كجم ኪግ"),
    "mass-ounce": ("oz", ""),
    "mass-pound": ("lb lbs", "पाउंड"),
    "volume-milliliter": ("ml cc", "cm3 mls مل"),
    "volume-centiliter": ("cl", ""),
    "volume-deciliter": ("dl", ""),
    "volume-liter": ("l", ""),
    "volume-cubic-meter": ("m3", ""),
    "volume-cubic-foot": ("ft3", ""),
    "length-millimeter": ("mm", ""),
    "length-centimeter": ("cm", "ሳሜ सेमी"),
    "length-meter": ("m", "م"),
    "length-kilometer": ("km", ""),
    "length-foot": ("ft", "ጫማ"),
    "length-inch": ("", "pulg"),
    "duration-hour": ("", "h hrs"),
    "temperature-celsius": ("°c", ""),
    "temperature-fahrenheit": ("°f", ""),
    "concentr-percent": ("% ٪", ""),
}
_OTHER_UNITS = (
    *("length-yard", "length-mile", "mass-tonne", "mass-stone", "volume-gallon"),
    *(f"volume-{name}" for name in ("teaspoon", "tablespoon", "drop")),
    *(f"duration-{name}" for name in ("second", "minute", "day", "week", "month", "year")),
)
SYMBOLS = {symbol: unit for unit, (symbols, _) in _UNITS.items() for symbol in symbols.split()}
SYMBOLS |= {"iu": "activity-unit", "ui": "activity-unit"}
_COUNTS = (1, 2, 3, 5, 11, 100)  # between them, they take every plural form
_SHORTEST_STEM = 4  # letters; a name this long is known with any ending


def find_locale(code: str) -> Locale | None:
    for each in reversed(list_inherited_codes(code)):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(each)
    return None


def name_language(code: str, *, own: bool = False) -> str:
    """Name a language in its own words, or else as ODK asks: "Swahili (sw)"."""
    locale, tag = find_locale(code), code.replace("_", "-")
    name = (locale and locale.get_display_name(None if own else FALLBACK)) or tag
    return name[0].upper() + name[1:] if own else f"{name.partition(' (')[0]} ({tag})"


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


def simplify_spelling(text: str) -> str:
    """Drop the case, the dots of abbreviations and the Arabic vowel signs."""
    text = unicodedata.normalize("NFKC", re.sub("[º˚]", "°", text)).casefold()
    return re.sub("(?<=[^\\d\\s])[.॰]|[\u064b-\u0652]|(?<=°) ", "", text)


@cache
def list_unit_names(code: str) -> dict[str, str]:
    """Return the unit for each symbol, each English name, and each name in this language."""
    names = {name: unit for unit, (_, spellings) in _UNITS.items() for name in spellings.split()}
    for locale in dict.fromkeys(map(find_locale, (FALLBACK, "en_GB", code))):
        for length in ("short", "long") if locale else ():
            for unit in (*_UNITS, *_OTHER_UNITS):
                written = (format_unit(count, unit, length, locale=locale) for count in _COUNTS)
                names |= {simplify_spelling(re.sub(r"\d+", "", text)).strip(): unit for text in written}
    return {name: unit for name, unit in names.items() if name} | SYMBOLS


@cache
def compile_unit_names(code: str) -> re.Pattern[str]:
    """Return a pattern whose first group is any name of a unit, in simplified spelling."""
    names = sorted(list_unit_names(code), key=len, reverse=True)
    letter = r"(?:[^\W\d\u0e00-\u0eff\u2e80-\ud7ff]|[\u0900-\u0963'’])"  # of a script that has spaces
    stems = "|".join(re.escape(name) for name in names if len(name) >= _SHORTEST_STEM)
    whole = "|".join(re.escape(name) for name in names if len(name) < _SHORTEST_STEM)
    # `letter` is slow to compile, so the short names share one.
    return re.compile(rf"(?<!{letter})({stems}|(?:{whole})(?!{letter})|[%٪]){letter}*")
