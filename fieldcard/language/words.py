"""Sentences and numbers in one language, as HTML in which everyone's text stays text."""

import re

from markupsafe import Markup, escape

from fieldcard.errors import InputError
from fieldcard.language.codes import same_language
from fieldcard.language.language import Language
from fieldcard.language.strings import SourceText, load_product_strings
from fieldcard.rule import ErrorUnit
from fieldcard.rule.digits import plain
from fieldcard.rule.units import known_unit

PLACEHOLDER = re.compile(r"\{(\w+)\}")
# "1.234" is a thousand times larger to half the world, so it is never printed.
_LIKE_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d)")
_NUMBER = r"(?:\d+(?:[.,٫٬]\d+|\s\d{3}(?!\d))*(?:\s\d+[/⁄]\d+|\s?[¼-¾⅐-⅞])?|[¼-¾⅐-⅞])[%٪+]?"
# After a right-to-left word, "<" stays between its two sides, where the page mirrors it.
_SIGN = r"(?:(?<![\u0590-\u08ff])(?<![\u0590-\u08ff]\s)[<>≤≥]=?\s?)?(?:[+−±]\s?|(?<!\w)-)?"
_FIGURES = re.compile(rf"({_SIGN}{_NUMBER}(?:(?:\s?[-–/⁄×]\s?|\s:\s|:){_SIGN}{_NUMBER})*)")
# Figures and the Latin words that touch them, such as "1 mL/10 kg", "-5 °C" and "Oxy 10% LA".
_LATIN = r"(?:[°º]?[A-Za-zµμ]+[²³]?|[℃℉])"
_PIECE = rf"(?:{_FIGURES.pattern[1:-1]}|{_LATIN})"
_LEFT_TO_RIGHT = re.compile(rf"({_PIECE}(?:(?:\s?/\s?|[\s-]|){_PIECE})*)")
_LONGEST_UNBROKEN = 20  # characters
# Even in a left-to-right box, two numbers in Arabic digits would change places around a sign.
_ARABIC_NUMBER = re.compile(r"[٠-٩٫٬]+(?=[^٠-٩٫٬.,])")
DOSE_UNITS = ("mL", "mg", "mcg", "mg/kg", "mg/mL", "mcg/kg", "mcg/mL")
STATUS_KEYS = ("model_made", "not_reviewed", "draft")  # say how far a translation can be trusted
_MOST_LISTED = 12


def pad_three_decimals(digits: str) -> str:
    return _LIKE_THOUSANDS.sub(r"\g<0>0", digits)


def is_symbol(unit: str) -> bool:
    """Tell whether a unit is a standard symbol, which may be translated but need not be."""
    known = known_unit(unit)
    return bool(known and known.symbol == unit)


class Words:
    """Words writes text in one language, and records each text used, which a translator must supply."""

    def __init__(self, language: Language, written_in: str = "en") -> None:
        self.language = language
        self.written_in = written_in  # the language of the spec's own text
        self.used: dict[str, SourceText] = {}
        self.missing: dict[str, SourceText] = {}
        self._local = str.maketrans("0123456789.-", f"{language.digits}{language.decimal}−")

    def say(self, key: str, /, **values: object) -> Markup:
        """Write one of the product's sentences. A `count` picks the plural form."""
        source = load_product_strings()[key]
        count = values.get("count")
        forms = self._forms(source, "en")
        if forms and source.plural and isinstance(count, int):
            text = forms[min(self.language.form(count), len(forms) - 1)]
        else:
            text = forms[0] if forms else source.plural if source.plural and count != 1 else source.text
        filled = {name: self.number(v) if isinstance(v, int) else escape(v) for name, v in values.items()}
        parts = PLACEHOLDER.split(text)
        return Markup().join(filled[p] if i % 2 else self._running(p) for i, p in enumerate(parts))

    def text(self, text: str, note: str = "Text from the card's spec or templates.") -> Markup:
        """Write the spec's own words. Text with no letters, such as "<2", is the same in any language."""
        if not any(char.isalpha() for char in text):
            return self._running(text)
        forms = self._forms(SourceText(text, note), self.written_in)
        return self._running(forms[0] if forms else text)

    def unit(self, unit: str) -> Markup:
        unit = unit.replace("Δ°", "°")  # a difference in temperature converts otherwise, but is written alike
        if unit in DOSE_UNITS:  # never translated: "L" for "mL" would kill
            return self.unmirrored(unit)
        if is_symbol(unit) and unit not in self.language.messages and unit not in self.language.unusable:
            self.used.setdefault(unit, SourceText(unit, "The symbol of a unit. It may stay as it is."))
            return self.unmirrored(unit)
        return self.text(unit, "A unit, printed after a number or as a heading.")

    def digits(self, value: float, places: int | None = None, *, signed: bool = False) -> str:
        """Write a number as plain text, for scales and table cells."""
        text = pad_three_decimals(plain(value, places))
        return ("+" if signed and float(text) > 0 else "") + text.translate(self._local)

    def number(
        self, value: float, places: int | None = None, *, signed: bool = False, after: str = ""
    ) -> Markup:
        return self.unmirrored(self.digits(value, places, signed=signed) + after)

    def span(self, low: float, high: float, before: str = "") -> Markup:
        return self.unmirrored(before + (" – " if low < 0 else "–").join(map(self.digits, (low, high))))

    def with_unit(self, number: Markup, unit: str) -> Markup:
        if unit and self.language.unit_first and not (is_symbol(unit) or unit in DOSE_UNITS):
            return self.unit(unit) + "\N{NO-BREAK SPACE}" + number
        return number + "\N{NO-BREAK SPACE}" + self.unit(unit) if unit else number

    def error(self, value: float, unit: ErrorUnit, *, signed: bool = False) -> Markup:
        """Write an error or a tolerance, such as "10%" or "2 °C"."""
        number = self.number(value, signed=signed, after="" if unit.absolute else "%")
        return self.with_unit(number, unit.unit)

    def unmirrored(self, text: str, *, wraps: bool = False) -> Markup:
        """Keep the text left to right, and on one line. Unmarked, Arabic would turn "−6" into "6−"."""
        if self.language.rtl:
            marked = _ARABIC_NUMBER.sub("\\g<0>\N{LEFT-TO-RIGHT MARK}", text)
            return Markup('<span class="ltr{}" dir="ltr">{}</span>').format(" wraps" if wraps else "", marked)
        return Markup('<span class="whole">{}</span>' if {"–", "/"} & set(text) else "{}").format(text)

    def proper(self, text: str) -> Markup:
        """Write a name, an address or a citation, which no one translates."""
        latin = self.language.rtl and not re.search("[\u0590-\u08ff]", text)
        return self.unmirrored(text, wraps=True) if latin else escape(text)

    def notice(self) -> list[Markup]:
        """Warn, in this language and in English, for as long as what was printed is unreviewed."""
        strings = load_product_strings()
        unreviewed = (self.language.unreviewed & self.used.keys()) - {strings[k].text for k in STATUS_KEYS}
        if not unreviewed:
            return []
        key = "model_made" if unreviewed & self.language.model_made else "not_reviewed"
        own, english = self.say(key), self.proper(strings[key].text)
        return [english] if own == strings[key].text else [own, english]

    def refuse_gaps(self, part: str, *, draft: bool = False) -> None:
        """Refuse an unfinished translation of the "pages", the "form" or the "exports".

        A draft may lack a text or use a fuzzy one, but never one with a wrong number or placeholder.
        """
        wrong, code = self.language.wrong, self.language.code
        if not (gaps := [text for text in self.missing if not draft or text in wrong]):
            return
        lines = [self.language.unusable.get(text, f'"{text}" has no translation.') for text in gaps]
        if len(lines) > _MOST_LISTED:
            lines[_MOST_LISTED:] = [f"… and {len(lines) - _MOST_LISTED} more."]
        cause = "\n  ".join([f'The "{code}" translation is not ready:', *lines]) + "\n"
        if code != "en" and not self.language.messages and not self.language.unusable:
            cause = f'There is no "{code}" translation yet.'
        elif part == "pages" and not wrong.intersection(gaps):
            part = "draft"
        raise InputError.of(f"untranslated {part}", cause, "Finish the translation.", lang=code)

    def _forms(self, source: SourceText, written_in: str) -> tuple[str, ...] | None:
        """Look up a translation. A fuzzy one is counted as missing, so that only a draft prints it."""
        own = same_language(self.language.code, written_in)
        forms = self.language.messages.get(source.text)
        if forms or not own:
            self.used.setdefault(source.text, source)
        if source.text in self.language.unusable or not (forms or own):
            self.missing[source.text] = source
        return forms

    def _running(self, text: str) -> Markup:
        """Escape a sentence, write its figures in the card's digits, and keep those figures in order."""
        if not self.language.rtl and self.language.digits[0] == "0":
            return escape(text)
        native = str.maketrans("0123456789", self.language.digits)
        parts = (_LEFT_TO_RIGHT if self.language.rtl else _FIGURES).split(text)
        return Markup().join(self._run(p.translate(native)) if i % 2 else p for i, p in enumerate(parts))

    def _run(self, text: str) -> Markup:
        if all(char.isalpha() or char in " -" for char in text):
            return escape(text)
        return self.unmirrored(text, wraps=len(text) > _LONGEST_UNBROKEN)
