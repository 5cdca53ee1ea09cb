"""Set a spec's drugs beside the weights that a rule can estimate, and refuse those that cannot be dosed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import floor, inf

import numpy as np

from fieldcard.aids.doses.limits import SAFE_SIDES, USUAL_SITE, find_dose_limits, find_unshared_injection
from fieldcard.errors import InputError, Place
from fieldcard.rule import Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Drug, Side
from fieldcard.rule.expression.tree import find_extremes
from fieldcard.rule.routes import read_route
from fieldcard.rule.units import choose_unit, convert, known_unit
from fieldcard.spec import Spec
from fieldcard.spec.dose import NEEDS_WEIGHT

WIDEST_CHART = 1000  # the ratio of its heaviest weight to its lightest
_NARROW = "Check the formula, or narrow a measure's range."


@dataclass(frozen=True)
class Dosing:
    """A card's drugs, with no amounts yet, and the weights that they must cover, in the card's unit."""

    drugs: tuple[Drug, ...]
    kg: float  # in one of the card's unit
    lightest: float  # of the estimates
    heaviest: float
    scale_from: float | None = None
    share: float = 90  # percent of animals that must get a dose within a drug's safe range

    @property
    def start(self) -> float:
        return min(self.lightest, self.scale_from or inf)


def count_most_steps(drug: Drug) -> float:
    """Count the marks of the syringe, or the pieces of a tablet, that max_mg allows."""
    return floor(drug.max_mg / drug.strength / drug.step + 1e-9) if drug.max_mg else inf


def plan_dosing(rule: Rule, spec: Spec) -> Dosing:
    unit = known_unit(rule.target.unit)
    if not (unit and unit.quantity == "mass"):
        raise InputError.of("dose without weight", NEEDS_WEIGHT, at=spec.where("dose"))
    lightest, heaviest = _find_weights(rule)
    if lightest <= 0:
        cause = "a dose chart needs estimates that are all above zero."
        raise InputError.of("dose for no weight", cause, _NARROW, spec.where("dose"))
    stated_unit = spec.target.unit or choose_unit(spec.own_system, rule.target.unit)
    scale_from = spec.card.scale_from and convert(spec.card.scale_from, stated_unit, rule.target.unit)
    side, drugs = SAFE_SIDES.get(rule.loss.danger), [each.to_drug() for each in spec.drugs.values()]
    sided = tuple(replace(drug, safe_side=side or drug.safe_side) for drug in drugs)
    dosing = Dosing(
        sided, convert(1.0, rule.target.unit, "kg"), lightest, heaviest, scale_from, spec.verify.share
    )
    weights = f"{_round(dosing.start)} to {_round(heaviest)} {rule.target.unit}"
    if heaviest > WIDEST_CHART * dosing.start:
        cause = f"the chart would run from {weights}, and its heaviest weight can be at most "
        cause += f"{WIDEST_CHART} times its lightest."
        raise InputError.of("dose chart too wide", cause, _NARROW, spec.where("dose"))
    if scale_from and scale_from >= heaviest:
        cause = f"the scale is for young stock, but it starts above all the card's estimates of {weights}."
        cure = f"Give its least weight in {stated_unit}."
        raise InputError.of("scale above estimates", cause, cure, spec.where("card", "scale_from"))
    for keys, stated, drug in zip(spec.drugs, drugs, sided, strict=True):
        _check_drug(dosing, drug, stated.safe_side, partial(spec.where, *keys))
    return dosing


def check_sites(spec: Spec, chart: DoseChart) -> None:
    """Refuse a chart that would put a large injection into one place."""
    for keys, drug in zip(spec.drugs, chart.drugs, strict=True):
        if most := find_unshared_injection(drug):
            cause = f"the chart would give up to {plain(most)} mL of {drug.name}, "
            cause += f"and over {USUAL_SITE} mL is too much to inject at one place."
            cure = "Check its strength and dose, and add max_ml_per_site from its label."
            cure += "" if read_route(drug.route).kinds else " If it is no injection, word the route plainly."
            raise InputError.of("large injection", cause, cure, spec.where(*keys, "route"))


def _check_drug(dosing: Dosing, drug: Drug, stated_side: Side | None, at: Callable[[str], Place]) -> None:
    """Refuse a setting with which no chart can be made."""
    if stated_side not in (None, drug.safe_side):
        cause = f"{drug.name} should err {stated_side}, but the loss makes this rule err {drug.safe_side}."
        cure = 'Use a card whose loss suits the drug, or loss = "relative" for drugs of both kinds.'
        raise InputError.of("opposite safe side", cause, cure, at("safe_side"))
    least, most = find_dose_limits(drug)
    if most <= least * (1 + 1e-9) and drug.safe_side:
        end = "bottom" if drug.safe_side == "low" else "top"
        why = "its safe side" if stated_side else "the loss"
        cause = f"{drug.name} must err {drug.safe_side}, as {why} says, but its dose is at the {end} of its "
        cause += "safe range, which leaves no room for that."
        raise InputError.of("no room to err", cause, "Check both against the label.", at("safe_range"))
    lightest, heaviest = dosing.start * dosing.kg, dosing.heaviest * dosing.kg
    if not count_most_steps(drug) or (drug.max_mg or inf) < lightest * drug.mg_per_kg * (1 - 1e-9):
        cause = f"a maximum of {drug.max_mg:g} mg is too little for even the lightest animal on the card, "
        cause += f"whose dose is {_round(lightest * drug.mg_per_kg)} mg."
        cure = "Check the maximum, which is for a whole animal."
        raise InputError.of("low maximum", cause, cure, at("max_mg"))
    if (drug.from_kg or 0) >= heaviest or (drug.to_kg or inf) <= lightest:
        key = "from_kg" if (drug.from_kg or 0) >= heaviest else "to_kg"
        cause = f"this limit leaves {drug.name} no animal on this card, "
        cause += f"which runs from {_round(lightest)} to {_round(heaviest)} kg."
        raise InputError.of("no animal to dose", cause, "Check it against the label.", at(key))


def _round(amount: float) -> str:
    return plain(significant(amount, 3))


def _find_weights(rule: Rule) -> tuple[float, float]:
    """Return the least and greatest estimates that the card can give."""
    equation = rule.printed
    groups = [np.array([np.argmin(effects), np.argmax(effects)]) for effects in equation.effects]
    lightest, heaviest = equation.adjusted(np.array(find_extremes(equation.expression, rule.ranges)), groups)
    return significant(lightest, 10), significant(heaviest, 10)  # 399.99999999999994 must not end a chart
