"""Read a dose or a period as a label words it, such as "1½ tablets per 40 kg", "9 mg/lb" or "60 hours"."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from fieldcard.rule.units import convert

_MG = {"mcg": 1e-3, "μg": 1e-3, "ug": 1e-3, "mg": 1, "g": 1e3}
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5, "1/4": 0.25, "3/4": 0.75}
# "1,000" and "1.000" are one to some and a thousand to others, so neither matches.
_NUMBER = r"(?:0[.,]\d+|[1-9]\d*(?:[.,]\d\d?)?)"
_DOSE = re.compile(
    r"(?<![\d.,/–-])"
    rf"(?:(?:(?P<whole>[1-9]\d*)(?: |(?!\d)))?(?P<part>{'|'.join(_FRACTIONS)})|(?P<amount>{_NUMBER}))"
    rf" ?(?:(?P<liquid>ml|cc)|(?P<mass>{'|'.join(_MG)})|(?P<sachet>sachets?)|tablets?|bolus(?:es)?)"
    rf" ?(?:/|per|for(?: each| every)?) ?(?P<weight>{_NUMBER})? ?(?P<unit>kg|lb)s?"
    r"(?: (?:of )?(?:b\.?w|(?:body|live) ?weight))?\.?"
)
_HOURS = {"h": 1, "hr": 1, "hour": 1, "d": 24, "day": 24, "week": 168}
_PERIOD = re.compile(rf"(?:every )?(?P<count>{_NUMBER}|0) ?(?P<unit>{'|'.join(_HOURS)})s?\.?")


class LabelDose(NamedTuple):
    text: str
    amount: float
    unit: str  # "mg", "mL", "tablet" or "sachet"
    weight: float
    weight_unit: str

    def per_kg(self, contents: Mapping[str, float]) -> float:
        """Return the dose for each kg, given how much drug each unit holds. It is 0 for any other unit."""
        kg = convert(self.weight, self.weight_unit, "kg")
        return round(self.amount / kg * contents.get(self.unit, 0), 12) if kg else 0


def read_dose(text: str) -> LabelDose | None:
    """Read a text that is one dose and nothing else."""
    found = _DOSE.fullmatch(_tidy(text))
    return _read(found) if found else None


def find_doses(text: str) -> list[LabelDose]:
    return [_read(found) for found in _DOSE.finditer(_tidy(text))]


def read_hours(text: str) -> float | None:
    """Read a text that is one period and nothing else."""
    found = _PERIOD.fullmatch(_tidy(text))
    return float(found["count"].replace(",", ".")) * _HOURS[found["unit"]] if found else None


def _tidy(text: str) -> str:
    return " ".join(text.casefold().split())  # which also makes the micro sign a mu


def _read(found: re.Match[str]) -> LabelDose:
    def number(group: str, default: str) -> float:
        return float((found[group] or default).replace(",", "."))

    amount = number("amount", "0") + number("whole", "0") + _FRACTIONS.get(found["part"], 0)
    unit = "mg" if found["mass"] else "mL" if found["liquid"] else "sachet" if found["sachet"] else "tablet"
    return LabelDose(found[0], amount * _MG.get(found["mass"], 1), unit, number("weight", "1"), found["unit"])
