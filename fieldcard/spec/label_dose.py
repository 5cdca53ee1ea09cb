"""Read a dose as a label words it, such as "1 mL per 10 kg", "1½ tablets per 40 kg" or "9 mg/lb"."""

import re
from typing import NamedTuple

from fieldcard.rule.units import convert

_MG = {"mcg": 1e-3, "μg": 1e-3, "ug": 1e-3, "mg": 1, "g": 1e3}
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5, "1/4": 0.25, "3/4": 0.75}
# "1,000" and "1.000" are one to some and a thousand to others, so neither matches.
_NUMBER = r"(?:0[.,]\d+|[1-9]\d*(?:[.,]\d\d?)?)"
_DOSE = re.compile(
    r"(?<![\d.,/–-])"
    rf"(?:(?:(?P<whole>[1-9]\d*)(?: |(?!\d)))?(?P<part>{'|'.join(_FRACTIONS)})|(?P<amount>{_NUMBER}))"
    rf" ?(?:(?P<liquid>ml|cc)|(?P<mass>{'|'.join(_MG)})|tablets?|bolus(?:es)?)"
    rf" ?(?:/|per|for(?: each| every)?) ?(?P<weight>{_NUMBER})? ?(?P<unit>kg|lb)s?"
    r"(?: (?:of )?(?:b\.?w|(?:body|live) ?weight))?\.?"
)


class LabelDose(NamedTuple):
    text: str
    per_kg: float
    unit: str  # "mg", "mL" or "tablet"

    def mg_per_kg(self, strength: float, unit: str) -> float:
        """Return the dose of a product with this many mg in one of its unit, or 0 if it is in another."""
        return round(self.per_kg * {"mg": 1, unit: strength}.get(self.unit, 0), 12)


def read_dose(text: str) -> LabelDose | None:
    """Read a text that is one dose and nothing else."""
    found = _DOSE.fullmatch(_tidy(text))
    return _read(found) if found else None


def find_doses(text: str) -> list[LabelDose]:
    return [_read(found) for found in _DOSE.finditer(_tidy(text))]


def _tidy(text: str) -> str:
    return " ".join(text.casefold().split())  # which also makes the micro sign a mu


def _read(found: re.Match[str]) -> LabelDose:
    def number(group: str, default: str) -> float:
        return float((found[group] or default).replace(",", "."))

    amount = number("amount", "0") + number("whole", "0") + _FRACTIONS.get(found["part"], 0)
    kg = convert(number("weight", "1"), found["unit"], "kg")
    unit = "mg" if found["mass"] else "mL" if found["liquid"] else "tablet"
    return LabelDose(found[0], amount * _MG.get(found["mass"], 1) / kg if kg else 0, unit)
