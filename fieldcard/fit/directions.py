"""Decide whether the estimate must rise or fall as a measure grows."""

import re
from dataclasses import replace

from fieldcard.rule import Measure
from fieldcard.rule.units import known_unit
from fieldcard.spec.columns import ColumnSpec
from fieldcard.spec.schema import Spec

# Words that tell a column's quantity where its unit does not. Each may end a longer one: "Heartgirth".
_WORDS = {
    "mass": "weight|wt|wgt|mass|masse|poids|peso|gewicht|uzito|kg|lb|tonne|ton|bw|lw",
    "length": "length|len|girth|height|ht|circumference|circ|diameter|width|depth|muac|dbh|cm|mm|hands"
    "|longueur|hauteur|taille|longitud|largo|altura|talla|comprimento|per[ií]metro|umfang|länge|urefu",
}
_LEAST_COMPOUND = 5  # letters; a shorter word must stand alone, or "ht" would be found in "light"


def with_direction(measure: Measure, spec: Spec, inherited: str = "") -> Measure:
    """Give a measure its stated direction. If none is stated, a weight rises with a length."""
    part = next(part for part in spec.measure if part.column == measure.column)
    usual = "rises" if _is_a("mass", spec.target) and _is_a("length", part) else ""
    direction = part.direction or inherited or usual
    return replace(measure, direction="" if direction == "any" else direction)


def _is_a(quantity: str, part: ColumnSpec) -> bool:
    if unit := known_unit(part.unit):
        return unit.quantity == quantity
    if re.search(r"[/%]|\b(per|(sec(ond)?|min(ute)?|hour|day|week|month|year)s?)\b", part.unit.casefold()):
        return False
    # A label is wording, which must not change the fit.
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{part.column} {part.unit}").casefold()
    if re.search(r"loss|change|ratio|percent|index|score", name):
        return False
    return any(
        re.fullmatch(f"{'.*' if len(known) >= _LEAST_COMPOUND else '(body|live)?'}{known}s?", word)
        for word in re.findall(r"[^\W\d_]+", name)
        for known in _WORDS[quantity].split("|")
    )
