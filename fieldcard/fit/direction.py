"""Decide which way the estimate must run as each measure grows, and find where a rule does not."""

import re
from dataclasses import replace

import numpy as np

from fieldcard.fit.settings import FitSettings
from fieldcard.rule import Measure, Rule
from fieldcard.rule.digits import plain, significant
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


def with_direction(measure: Measure, spec: Spec | FitSettings, inherited: str = "") -> Measure:
    """Give a measure its stated direction. If none is stated, a weight rises with a length."""
    part = next(part for part in spec.measure if part.column == measure.column)
    usual = "rises" if _is_a("mass", spec.target) and _is_a("length", part) else ""
    direction = part.direction or inherited or usual
    return replace(measure, direction="" if direction == "any" else direction)


@np.errstate(all="ignore")
def find_wrong_direction(rule: Rule, *, cure: bool = False) -> str | None:
    """Say where the printed rule runs against a measure's direction, and return None if it never does."""
    split = rule.split
    for index, (measure, x) in enumerate(zip(rule.measures, split.samples.values(), strict=True)):
        if not measure.direction:
            continue
        # A square turns where its root is zero, so the other terms are tried at both their extremes.
        extremes = (np.array([[c.min()], [c.max()]]) for i, c in enumerate(split.curves) if i != index)
        bases = split.result(sum(extremes, np.zeros((2, 1))) + split.curves[index])
        steps = np.diff(bases) * (1 if measure.direction == "rises" else -1)
        wrong = np.asarray((steps < -1e-12 * np.abs(bases[:, 1:])).any(axis=0))
        if wrong.any():
            start = int(np.argmax(wrong))
            end = start + int(np.argmin(np.append(wrong[start:], False)))
            return _describe_stretch(rule, measure, x[start], x[end], cure=cure and bool(wrong.all()))
    return None


def _describe_stretch(rule: Rule, measure: Measure, start: float, end: float, *, cure: bool) -> str:
    runs, must = ("falls", "rise") if measure.direction == "rises" else ("rises", "fall")
    stretch = f"{plain(significant(start, 4))} to {plain(significant(end, 4))} {measure.unit}".strip()
    fault = f"it {runs} as {measure.column} goes from {stretch}, where it must {must}"
    if not cure:
        return fault
    stated = f'state direction = "{runs}" for it if that is right'
    if rule.origin:
        return f"{fault}. Check the rule's signs, or {stated}"
    return (
        f"{fault}. In these rows {measure.column} has only a backwards effect: remove that [[measure]],"
        f" mark it optional = true, or {stated}"
    )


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
