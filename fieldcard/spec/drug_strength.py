"""Read the strengths that a drug's name states, such as "10%", "1 g/10 mL" or "1:1000"."""

import re
import unicodedata
from itertools import pairwise, product
from math import isclose
from typing import NamedTuple

_MG = {"mcg": 1e-3, "μg": 1e-3, "ug": 1e-3, "microgram": 1e-3, "мкг": 1e-3, "g": 1e3, "gm": 1e3, "gram": 1e3}
_MG |= {"г": 1e3, "mg": 1, "milligram": 1, "мг": 1, "ملغ": 1, "مجم": 1, "ملجم": 1, "ملغم": 1}
_ML = {"ml": 1, "cc": 1, "cm3": 1, "millilitre": 1, "milliliter": 1, "мл": 1, "مل": 1, "dl": 100}
_ML |= {"l": 1000, "litre": 1000, "liter": 1000}
_NUMBER = r"(?:\d+(?: \d{3}(?!\d))*(?:[.,]\d+)*|(?<!\w)[.,]\d+)"
_MASS = "|".join(sorted(_MG, key=len, reverse=True))
_PERCENT = r"(?:%|per ?cent\b|pour ?cent\b|por ci?ento\b)"
_STRENGTH = re.compile(
    rf"(?P<percents>{_NUMBER}(?: ?{_PERCENT}? ?[/+] ?{_NUMBER})*)[ -]?{_PERCENT}(?: ?[wmp]/v)?"
    rf"|(?P<masses>(?:{_NUMBER} ?(?:{_MASS})? ?[/+] ?)*{_NUMBER} ?(?P<mass>{_MASS}))s?"
    rf" ?(?:/|per|in|par|por|en|[.·]|) ?(?P<volume>{_NUMBER})? ?(?P<unit>{'|'.join(_ML)})s?(?![^\W\d])"
    rf"|(?<![\d.,])1 ?(?::|in) ?(?P<parts>(?=[\d., ]{{3}}){_NUMBER})"
)
_SAME_SIGNS = str.maketrans("٪٫٬⁄∕", "%.,//")


class Strength(NamedTuple):
    text: str
    mg_per_ml: tuple[float, ...]  # each that it can mean: one for each drug of a combination, and their sum


def find_disagreement(name: str, mg_per_ml: float) -> Strength | None:
    """Return a strength in the name that rules out `mg_per_ml`, if there is one.

    A combination may be dosed by any one of its drugs, or by their sum.
    """
    name = " ".join(unicodedata.normalize("NFKC", name).translate(_SAME_SIGNS).lower().split())
    # "In 0.9% saline" is what the drug is dissolved in.
    matches = [
        m
        for m in _STRENGTH.finditer(name)
        if not (m["percents"] and f" {name[: m.start()]}".endswith(" in "))
    ]
    found = [(m, Strength(m[0], meanings)) for m in matches if (meanings := _meanings(m))]

    def agrees(*meanings: float) -> bool:
        return any(isclose(meaning, mg_per_ml, rel_tol=0.01) for meaning in meanings)

    for (first, one), (second, other) in pairwise(found):
        # "10% (100 mg/mL)" says one thing twice, so both must be right.
        gap, rest = name[first.end() : second.start()], name[second.end() :]
        kinds = {first.lastgroup, second.lastgroup}
        restated = kinds == {"percents", "unit"} and not gap.strip(" ([=,") and rest[:1] in ("", ")", "]")
        if restated and not (agrees(*one.mg_per_ml) and agrees(*other.mg_per_ml)):
            return other if agrees(*one.mg_per_ml) else one
    total = sum(strength.mg_per_ml[0] for _, strength in found)
    if not found or agrees(total) or any(agrees(*strength.mg_per_ml) for _, strength in found):
        return None
    return found[0][1]


def _meanings(match: re.Match[str]) -> tuple[float, ...]:
    if match["parts"]:  # grams in mL; a small ratio is that of two drugs, or a dilution
        return tuple(1000 / parts for parts in _values(match["parts"]) if parts >= 100)
    meanings = []
    for ml in filter(None, _values(match["volume"] or "1")):
        drugs = [
            [
                10 * value
                if match["percents"]
                else value * _MG[mass or match["mass"]] / ml / _ML[match["unit"]]
                for value in _values(number)
            ]
            for number, mass in re.findall(rf"({_NUMBER}) ?({_MASS})?", match["percents"] or match["masses"])
        ]
        meanings += [*(value for drug in drugs for value in drug), *map(sum, product(*drugs[:6]))]
    return tuple(dict.fromkeys(meanings))


def _values(number: str) -> list[float]:
    """Each way to read a number: "1,250" is 1.25 or 1250, and "200 100" may be a brand's number and 100."""
    values = []
    for text in dict.fromkeys([number.replace(" ", ""), number.split()[-1]]):
        *whole, last = re.split("[.,]", text)
        if len(whole) == 1 or len(last) != 3:
            values.append(float(f"{''.join(whole)}.{last}" if whole else last))
        if not whole or (len(last) == 3 and whole[0] and int(whole[0])):
            values.append(float("".join([*whole, last])))
    return values
