"""Read the strengths that a drug's name states, such as "10%", "1 g/10 mL" or "1:1000"."""

import re
import unicodedata
from itertools import chain, pairwise, product
from math import isclose
from typing import NamedTuple

_MG = {"mcg": 1e-3, "μg": 1e-3, "ug": 1e-3, "microgram": 1e-3, "мкг": 1e-3, "g": 1e3, "gm": 1e3, "gram": 1e3}
_MG |= {"г": 1e3, "mg": 1, "milligram": 1, "мг": 1, "ملغ": 1, "مجم": 1, "ملجم": 1, "ملغم": 1}
_ML = {"ml": 1, "cc": 1, "cm3": 1, "millilitre": 1, "milliliter": 1, "мл": 1, "مل": 1, "dl": 100}
_ML |= {"l": 1000, "litre": 1000, "liter": 1000}
_NUMBER = r"(?:\d+(?: \d{3}(?!\d))*(?:[.,]\d+)*|(?<!\w)[.,]\d+)"
_MASS = "|".join(sorted(_MG, key=len, reverse=True))
_PERCENT = r"(?:%|per ?cent\b|pour ?cent\b|por ci?ento\b)"
_PER = "per|in|par|pour|dans|por|para|en|em|cada|pro|je|kwa|katika|في|لكل|в|на"
_MASSES = rf"(?P<masses>(?:{_NUMBER} ?(?:{_MASS})? ?[/+] ?)*{_NUMBER} ?(?P<mass>{_MASS}))s?"
_TABLET = re.compile(rf"{_MASSES}(?![^\W\d]| ?/ ?kg)")
_STRENGTH = re.compile(
    rf"(?P<percents>{_NUMBER}(?: ?{_PERCENT}? ?[/+] ?{_NUMBER})*)[ -]?{_PERCENT}(?: ?[wmp]/v)?"
    rf"|{_MASSES}"
    # Before a spoonful, any word means "per". Before more, it may be part of the name of a bottle.
    rf" ?(?:[/.·]|(?:(?:{_PER}) ?){{1,2}}|(?:[^\W\d]+ ){{1,2}}(?=\d ?[^\W\d])|)"
    rf" ?(?P<volume>{_NUMBER})? ?(?P<unit>{'|'.join(_ML)})s?(?![^\W\d])"
    rf"|(?<![\d.,/])1 ?(?P<sign>[:/+]|in|en|sur) ?(?P<parts>(?>{_NUMBER}))(?! ?(?:kg|lb))"
)
_DILUTED = re.compile(r"dilut(?:ed|ion)|dilu[ée]e?\b|dilu[ií]d|diluci|\bdil\b|verdünn|مخفف|تخفيف|развед")
_UNITS = r"(?:i\.?u|u\.?i|units?|unités?|unidades)\b"
_MILLION = r"m(?:illions?|ega)? ?"
_UNITS_PER_ML = re.compile(
    rf"(?P<count>{_NUMBER}) ?(?P<million>{_MILLION})?{_UNITS}\.? ?(?:/|(?:{_PER}) )"
    rf" ?(?P<volume>{_NUMBER})? ?ml"
)
_IN_UNITS = re.compile(rf"(?<![^\W\d])(?:{_MILLION})?{_UNITS}")
_POWDER = re.compile(r"(?<![^\W\d])(?:sachets?|powder|granul[eé]s|poudre|polvo|sobres|pó|sachê|saqueta)\b")
_BY_MASS = re.compile(
    rf"(?P<count>{_NUMBER}) ?(?P<mass>{_MASS}) ?(?:/|(?:{_PER}) ) ?(?P<grams>{_NUMBER})? ?g(?:ram)?\b"
)
_BARE_NUMBER = re.compile(
    rf"(?<![\d.,:/])(?>{_NUMBER})(?! ?(?:[:/+]|{_PERCENT}|(?:{_MASS}|{'|'.join(_ML)}|kg|lb)s?\b|{_UNITS}))"
)
_SAME_SIGNS = str.maketrans("٪٫٬⁄∕", "%.,//")
_LEAST_PARTS = 100  # a smaller ratio is that of two drugs, or a dilution, and not grams in mL
_TRACE = 0.01  # of the first drug's strength: anything weaker is an additive, such as adrenaline


class Strength(NamedTuple):
    text: str
    mg: tuple[float, ...]  # each that it can mean: one for each drug of a combination, and their sum
    diluted: bool = False
    unit: str = "mL"

    def admits(self, mg: float) -> bool:
        return any(isclose(meaning, mg, rel_tol=0.01) for meaning in self.mg)


def find_disagreement(name: str, mg_per_ml: float) -> Strength | None:
    """Return a strength in the name that rules out `mg_per_ml`, if there is one.

    A combination may be dosed by any one of its drugs, or by their sum.
    """
    name = _tidy(name)
    # "In 0.9% saline" is what the drug is dissolved in.
    matches = [
        m
        for m in _STRENGTH.finditer(name)
        if not (m["percents"] and f" {name[: m.start()]}".endswith(" in "))
    ]
    found = [(m, Strength(m[0], meanings)) for m in matches if (meanings := _meanings(m))]
    if not found:
        return None
    if diluted := _after_dilution(name, matches):
        return None if diluted.admits(mg_per_ml) else diluted
    found = [pair for pair in found if max(pair[1].mg) >= _TRACE * min(found[0][1].mg)]
    for (first, one), (second, other) in pairwise(found):
        # "10% (100 mg/mL)" says one thing twice, so both must be right.
        gap, rest = name[first.end() : second.start()], name[second.end() :]
        restated = first.lastgroup != second.lastgroup and not gap.strip(" ([=,") and rest[:1] in ")]"
        if restated and not (one.admits(mg_per_ml) and other.admits(mg_per_ml)):
            return other if one.admits(mg_per_ml) else one
    strengths = [strength for _, strength in found]
    total = Strength(name, (sum(strength.mg[0] for strength in strengths),))
    return None if any(each.admits(mg_per_ml) for each in (*strengths, total)) else strengths[0]


def find_mixture_disagreement(name: str, strength: str) -> Strength | None:
    """Return a strength in the name that rules out every drug of a liquid mixture, and their sum."""
    drugs = [meanings for match in _STRENGTH.finditer(_tidy(strength)) if (meanings := _meanings(match))]
    found = [find_disagreement(name, mg) for mg in (*chain(*drugs), sum(each[0] for each in drugs))]
    return found[0] if drugs and all(found) else None


def find_tablet_disagreement(name: str, mg_per_tablet: float) -> Strength | None:
    """Return a strength in the name that rules out `mg_per_tablet`: another mass, or that of a liquid."""
    name = _tidy(name)
    for liquid in _STRENGTH.finditer(name):
        if meanings := _meanings(liquid):
            return Strength(liquid[0], meanings)
    if not (matches := list(_TABLET.finditer(name))):
        return None
    drugs = [drug for match in matches for drug in _list_masses(match["masses"], match["mass"])]
    named = Strength(name[matches[0].start() : matches[-1].end()], _with_sums(drugs), unit="tablet")
    return None if named.admits(mg_per_tablet) else named


def find_units_disagreement(name: str, units_per_ml: float) -> Strength | None:
    """Return a strength in the name, such as "300,000 IU/mL", that rules out `units_per_ml`."""
    if not (found := _UNITS_PER_ML.search(_tidy(name))):
        return None
    counts = [count * (1e6 if found["million"] else 1) for count in _values(found["count"])]
    named = Strength(found[0], tuple(n / ml for n in counts for ml in _values(found["volume"] or "1") if ml))
    return None if named.admits(units_per_ml) else named


def states_strength(name: str, mg_per_ml: float, *, or_percent: bool = False) -> bool:
    """Say whether the name gives this very strength as a mass in a volume, which confirms an unusual one."""
    matches = (m for m in _STRENGTH.finditer(_tidy(name)) if m["masses"] or (or_percent and m["percents"]))
    return any(Strength(m[0], _meanings(m)).admits(mg_per_ml) for m in matches)


def names_units(name: str) -> bool:
    return bool(_IN_UNITS.search(_tidy(name)))


def names_powder(name: str) -> bool:
    return bool(_POWDER.search(_tidy(name)))


def find_strength_by_mass(name: str) -> Strength | None:
    """Return a strength such as "18.7 mg/g", in mg for each gram."""
    if not (found := _BY_MASS.search(_tidy(name))):
        return None
    masses, grams = _list_masses(found["count"], found["mass"])[0], _values(found["grams"] or "1")
    return Strength(found[0], tuple(mg / each for mg in masses for each in grams if each), unit="g")


def find_powder_disagreement(name: str, mg: float) -> Strength | None:
    """Return what the name says a sachet holds, if it rules out `mg`. A powder can outweigh its drug."""
    name = _tidy(name)
    masses = [m for m in _TABLET.finditer(name) if not name[m.end() :].lstrip().startswith("/")]
    weights = [each for m in masses for drug in _list_masses(m["masses"], m["mass"]) for each in drug]
    shares = [each / 1000 for m in _STRENGTH.finditer(name) if m["percents"] for each in _meanings(m)]
    meanings = tuple(weight * share for weight in weights for share in shares or [1])
    if not weights or (shares and any(isclose(meaning, mg, rel_tol=0.02) for meaning in meanings)):
        return None
    return Strength(name, meanings, unit="sachet") if shares or mg > 1.01 * max(weights) else None


def is_whole_sachet(name: str, mg: float) -> bool:
    """Say whether `mg` is all the grams that the name gives, which are often the powder's weight."""
    grams = (m for m in _TABLET.finditer(_tidy(name)) if _MG[m["mass"]] == _MG["g"])
    return any(isclose(each, mg) for m in grams for each in _list_masses(m["masses"], m["mass"])[0])


def list_bare_numbers(name: str) -> list[float]:
    """List the numbers that have no unit, as in "Fictamycin 200 LA". Such a number is often the strength."""
    return [value for found in _BARE_NUMBER.finditer(_tidy(name)) for value in _values(found[0])]


def _tidy(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", name).translate(_SAME_SIGNS).lower().split())
    name = re.sub(r"(?<=\d)[·∙⋅•'’](?=\d)|(?<= )·(?=\d)", ".", name)
    name = re.sub(r"\bp\. ?100\b", "%", name)
    return re.sub(rf"(?<!\d )(?<!\S)%({_NUMBER})", r"\1%", name)  # as Turkish and Arabic write it


def _after_dilution(name: str, matches: list[re.Match[str]]) -> Strength | None:
    """Return the strength in the syringe, for "2% diluted 1:10" or "2% diluted to 2 mg/mL"."""
    if not (word := _DILUTED.search(name)):
        return None
    for match in matches:
        if _meanings(match) and re.search(r" (to|à|a|au|auf|إلى|до) $", name[word.start() : match.start()]):
            return Strength(match[0], _meanings(match))
    ratios = [m for m in matches if m["parts"] and (m.start() > word.start() or not _meanings(m))]
    ratio = min(ratios, key=lambda m: abs(m.start() - word.start()), default=None)
    stocks = [m for m in matches if m is not ratio and _meanings(m)]
    if not (ratio and stocks):
        return None
    stock = min(stocks, key=lambda m: (m.start() > ratio.start(), abs(m.start() - ratio.start())))
    parts = _parts(ratio)
    if parts >= 10 * _LEAST_PARTS:  # "diluted 1:10,000" states the final strength
        return Strength(ratio[0], _meanings(ratio))
    # "1:10" is one part in ten to some, and one part and ten to others.
    totals = [parts + 1] if ratio["sign"] == "+" or parts <= 1 else [parts, parts + 1]
    text = name[min(m.start() for m in (stock, ratio, word)) : max(m.end() for m in (stock, ratio, word))]
    return Strength(text, tuple(each / total for each in _meanings(stock) for total in totals), diluted=True)


def _meanings(match: re.Match[str]) -> tuple[float, ...]:
    if match["parts"]:
        return (1000 / _parts(match),) if _parts(match) >= _LEAST_PARTS else ()
    if match["percents"]:
        return tuple(10 * mg for mg in _with_sums(_list_masses(match["percents"], "mg")))
    masses = _with_sums(_list_masses(match["masses"], match["mass"]))
    volumes = [ml * _ML[match["unit"]] for ml in _values(match["volume"] or "1") if ml]
    return tuple(dict.fromkeys(mg / ml for ml in volumes for mg in masses))


def _list_masses(text: str, last_unit: str) -> list[list[float]]:
    """Return the mg that each number can mean. One with no unit of its own has the last one's."""
    found = re.findall(rf"({_NUMBER}) ?({_MASS})?", text)
    return [[value * _MG[unit or last_unit] for value in _values(number)] for number, unit in found]


def _with_sums(drugs: list[list[float]]) -> tuple[float, ...]:
    return tuple(dict.fromkeys([*(mg for drug in drugs for mg in drug), *map(sum, product(*drugs[:6]))]))


def _parts(ratio: re.Match[str]) -> float:
    return max(_values(ratio["parts"]), default=0)


def _values(number: str) -> list[float]:
    """List the readings of a number: "1,250" is 1.25 or 1250, and "200 100" may be a brand and 100."""
    values = []
    for text in dict.fromkeys([number.replace(" ", ""), number.split()[-1]]):
        *whole, last = re.split("[.,]", text)
        if len(whole) == 1 or len(last) != 3:
            values.append(float(f"{''.join(whole)}.{last}" if whole else last))
        if not whole or (len(last) == 3 and whole[0] and int(whole[0])):
            values.append(float("".join([*whole, last])))
    return values
