"""Read the numbers in a sentence, each with its unit and the signs beside it."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from fieldcard.language.locales import compile_unit_names, list_unit_names, simplify_spelling, unit_first

BRACES = re.compile(r"\{[^{}]*\}")
_NUMBER = re.compile(r"((?<![^\s(<>≤≥])[-−])?(\d{1,3}(?:[ \xa0\u202f]\d{3}(?!\d))+|\d+)((?:[.,٫٬]\d+)*)")
_PER = re.compile(r"(/|\b(per|par|por|pro|kwa|kila|cada|لكل|प्रति))\s*$")


class Figure(NamedTuple):
    value: Decimal
    start: int
    end: int


class NamedUnit(NamedTuple):
    unit: str  # as CLDR names it, such as "mass-kilogram"
    name: str  # as the text spells it
    divides: bool  # as "kg" does in "mg/kg"

    @property
    def kind(self) -> str:
        return self.unit.partition("-")[0]


class Quantity(NamedTuple):
    value: Decimal
    unit: NamedUnit | None
    before: str  # the text since the number before it


def find_figures(text: str, mark: str) -> list[Figure]:
    """Return the numbers in order, in any script's digits, as a reader with this decimal mark takes them."""
    text = BRACES.sub("_", text)
    found = [
        Figure(Decimal(unicodedata.numeric(char)).quantize(Decimal("0.001")), place, place + 1)
        for place, char in enumerate(text)
        if unicodedata.category(char) in ("No", "Nl")  # such as ½, ³ and Ethiopic ፲
    ]
    for match in _NUMBER.finditer(text):
        minus, whole, rest = match.groups()
        digits, further = "".join(whole.split()), []
        for separator, group in re.findall(r"(\D)(\d+)", rest):
            thousands = len(group) == 3 and separator not in (mark, "٫") and Decimal(digits) != 0
            if "." in digits:  # a list or a date, not one number
                further.append(group)
            else:
                digits += group if thousands else f".{group}"
        found += [Figure(Decimal(n), *match.span()) for n in (f"-{digits}" if minus else digits, *further)]
    return sorted(found, key=lambda figure: figure.start)


def read_quantities(text: str, code: str, mark: str) -> tuple[list[Quantity], list[NamedUnit]]:
    """Return the numbers of a text in this language, and all the units that it names."""
    text = simplify_spelling(BRACES.sub("_", text))
    units = {
        m.span(): NamedUnit(list_unit_names(code)[m[1]], m[1], bool(_PER.search(text, 0, m.start())))
        for m in compile_unit_names(code).finditer(text)
    }
    figures, quantities = find_figures(text, mark), list[Quantity]()
    edges = zip([0, *(f.end for f in figures)], [*(f.start for f in figures), len(text)], strict=True)
    gaps = [text[start:end] for start, end in edges]
    for index, (value, start, end) in reversed(list(enumerate(figures))):
        after = [u for (a, _), u in units.items() if a >= end and not text[end:a].strip(" -")]
        before = [u for (_, b), u in units.items() if b <= start and not text[b:start].strip()]
        beside = [*before, *after] if unit_first(code) else after or [u for u in before if u.name == "%"]
        # In "2 to 5 days" and "de 2 a 5 días", the last unit is also the first number's.
        if quantities and re.fullmatch(r" ?[-–] ?| (to|or|à|a|y|e|ou|o|et|and|bis|إلى|से) ", gaps[index + 1]):
            beside = [u for u in (*(before if unit_first(code) else ()), quantities[0].unit) if u]
        quantities.insert(0, Quantity(value, next(iter(beside), None), gaps[index]))
    return quantities, list(units.values())
