"""Set a spec's drugs beside the weights that a rule can estimate, and refuse those that cannot be dosed."""

from dataclasses import dataclass, replace
from math import floor, inf

import numpy as np

from fieldcard.aids.doses.limits import SAFE_SIDES, USUAL_SITE, find_dose_limits, find_unshared_injection
from fieldcard.errors import InputError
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
        """The lightest weight that needs a band."""
        return min(self.lightest, self.scale_from or inf)


def count_most_steps(drug: Drug) -> float:
    """Count the marks of the syringe, or the pieces of a tablet, that max_mg allows."""
    return floor(drug.max_mg / drug.strength / drug.step + 1e-9) if drug.max_mg else inf


def plan_dosing(rule: Rule, spec: Spec) -> Dosing:
    unit = known_unit(rule.target.unit)
    if not (unit and unit.quantity == "mass"):
        raise InputError(f"{spec.where('dose')}: {NEEDS_WEIGHT}")
    lightest, heaviest = _find_weights(rule)
    if lightest <= 0:
        raise InputError(f"{spec.where('dose')}: a dose chart needs estimates that are all above zero.")
    stated_unit = spec.target.unit or choose_unit(spec.own_system, rule.target.unit)
    scale_from = spec.card.scale_from and convert(spec.card.scale_from, stated_unit, rule.target.unit)
    side, drugs = SAFE_SIDES.get(rule.loss.danger), [each.to_drug() for each in spec.drugs.values()]
    dosing = Dosing(
        tuple(replace(drug, safe_side=side or drug.safe_side) for drug in drugs),
        convert(1.0, rule.target.unit, "kg"),
        lightest,
        heaviest,
        scale_from,
        spec.verify.share,
    )
    weights = f"{plain(significant(dosing.start, 3))} to {plain(significant(heaviest, 3))} {rule.target.unit}"
    if heaviest > WIDEST_CHART * dosing.start:
        raise InputError(
            f"{spec.where('dose')}: the chart would run from {weights}, and its heaviest weight can be "
            f"at most {WIDEST_CHART} times its lightest. Check the formula, or narrow a measure's range."
        )
    if scale_from and scale_from >= heaviest:
        raise InputError(
            f"{spec.where('card', 'scale_from')}: scale_from is for young stock, but it is above all "
            f"the card's estimates, which run from {weights}. Give it in {stated_unit}."
        )
    for keys, stated, drug in zip(spec.drugs, drugs, dosing.drugs, strict=True):
        if mistake := _find_mistake(dosing, drug, stated.safe_side):
            raise InputError(f"{spec.where(*keys, mistake[0])}: {mistake[1]}")
    return dosing


def check_sites(spec: Spec, chart: DoseChart) -> None:
    """Refuse a chart that would put a large injection into one place."""
    for keys, drug in zip(spec.drugs, chart.drugs, strict=True):
        if most := find_unshared_injection(drug):
            unknown = (
                "" if read_route(drug.route).kinds else " If it is no injection, word the route plainly."
            )
            raise InputError(
                f"{spec.where(*keys, 'route')}: the chart would give up to {plain(most)} mL of {drug.name}, "
                f"and over {USUAL_SITE} mL is too much to inject at one place. Check its strength and dose, "
                f"and add max_ml_per_site from its label.{unknown}"
            )


def _find_mistake(dosing: Dosing, drug: Drug, stated_side: Side | None) -> tuple[str, str] | None:
    """Return a setting with which no chart can be made, and why."""
    if stated_side not in (None, drug.safe_side):
        return "safe_side", (
            f"{drug.name} should err {stated_side}, but the loss makes this rule err {drug.safe_side}. "
            'Use a card whose loss suits the drug, or loss = "relative" for drugs of both kinds.'
        )
    least, most = find_dose_limits(drug)
    if most <= least * (1 + 1e-9) and drug.safe_side:
        end, why = "bottom" if drug.safe_side == "low" else "top", "safe_side" if stated_side else "the loss"
        return "safe_range", (
            f"{drug.name} must err {drug.safe_side}, as {why} says, but its dose is at the {end} of its "
            "safe_range, which leaves no room for that. Check both against the label."
        )
    lightest, heaviest = dosing.start * dosing.kg, dosing.heaviest * dosing.kg
    least_mg = lightest * drug.mg_per_kg
    if not count_most_steps(drug) or (drug.max_mg or inf) < least_mg * (1 - 1e-9):
        return "max_mg", (
            f"max_mg = {drug.max_mg:g} is too little for even the lightest animal on the card, whose "
            f"dose is {plain(significant(least_mg, 3))} mg. Check max_mg, which is for a whole animal."
        )
    if (drug.from_kg or 0) >= heaviest or (drug.to_kg or inf) <= lightest:
        weights = f"{plain(significant(lightest, 3))} to {plain(significant(heaviest, 3))} kg"
        key = "from_kg" if (drug.from_kg or 0) >= heaviest else "to_kg"
        return key, f"{key} leaves {drug.name} no animal on this card, which runs from {weights}."
    return None


def _find_weights(rule: Rule) -> tuple[float, float]:
    """Return the least and greatest estimates that the card can give."""
    equation = rule.printed
    groups = [np.array([np.argmin(effects), np.argmax(effects)]) for effects in equation.effects]
    lightest, heaviest = equation.adjusted(np.array(find_extremes(equation.expression, rule.ranges)), groups)
    return significant(lightest, 10), significant(heaviest, 10)  # 399.99999999999994 must not end a chart
