"""Work out how much of one drug a band of weights should get."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, inf
from typing import TYPE_CHECKING

import numpy as np

from fieldcard.errors import InputError
from fieldcard.rule import Floats, Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Drug
from fieldcard.rule.expression.tree import find_extremes
from fieldcard.rule.units import convert

if TYPE_CHECKING:
    from fieldcard.spec import Spec
    from fieldcard.spec.dose import DoseSpec

# The most that one step may be, as a share of a middling animal's dose and of the lightest's.
COARSEST = (0.10, 0.25)
_SAFE_SIDE = {"over": "low", "under": "high"}


@dataclass(frozen=True)
class Dosing:
    """One drug, and the weights that a card can estimate. Weights are in the card's unit.

    Amounts are counted in steps: the marks of a syringe, or the pieces of a tablet.
    """

    drug: "DoseSpec"
    side: str | None  # "low" or "high": which way amounts are rounded
    kg: float  # in one of the card's unit
    lightest: float
    heaviest: float

    @property
    def most_steps(self) -> float:
        """The steps that max_mg allows."""
        drug = self.drug
        return floor(drug.max_mg / drug.strength / drug.step + 1e-9) if drug.max_mg else inf

    def count_steps(self, mg_per_kg: float, weights: Floats) -> Floats:
        """Return the steps, not yet whole, that give these weights this dose."""
        return np.round(weights * self.kg * mg_per_kg / self.drug.strength / self.drug.step, 9)

    def count_stated_steps(self, starts: Floats, ends: Floats) -> Floats:
        """Return the whole steps for the stated dose, at the end of each band where an error is worse."""
        dose = self.drug.dose
        if self.side == "low":
            steps = np.floor(self.count_steps(dose, starts))
        elif self.side == "high":
            steps = np.ceil(self.count_steps(dose, ends))
        else:
            steps = np.rint(self.count_steps(dose, (starts + ends) / 2))
        return np.minimum(steps, self.most_steps)

    def find_heaviest_dosed(self, mg_per_kg: float = 0) -> float:
        """Return the weight past which max_mg gives under this dose, or too little if it must err high."""
        least = max(mg_per_kg, self.drug.dose if self.side == "high" else 0)
        mg = self.most_steps * self.drug.step * self.drug.strength
        return round(mg / least / self.kg, 9) if least else inf

    def describe_step(self, step: float) -> str:
        if self.drug.unit == "mL":
            return f"marks of {plain(step)} mL"
        return {1: "whole tablets", 0.5: "half tablets"}.get(step, "quarter tablets")

    def find_mistake(self) -> tuple[str, str] | None:
        """Return a setting with which no chart can be made, and why."""
        drug = self.drug
        if drug.safe_side not in (None, self.side):
            return "safe_side", (
                f"{drug.drug} should err {drug.safe_side}, but the loss makes this rule err {self.side}. "
                'Use a card whose loss suits the drug, or loss = "relative" for drugs of both kinds.'
            )
        least_mg = self.lightest * self.kg * drug.dose
        undosed = self.find_heaviest_dosed(drug.safe_range[0] if drug.safe_range else 0) <= self.lightest
        if undosed or not self.most_steps or (drug.max_mg or inf) < least_mg * (1 - 1e-9):
            return "max_mg", (
                f"max_mg = {drug.max_mg:g} is too little for even the lightest animal on the card, whose "
                f"dose is {plain(significant(least_mg, 3))} mg. Check max_mg, which is for a whole animal."
            )
        for weight, limit in zip(((self.lightest + self.heaviest) / 2, self.lightest), COARSEST, strict=True):
            amount = min(weight * self.kg * drug.dose, drug.max_mg or inf) / drug.strength
            if not drug.safe_range and drug.step > limit * amount:
                return drug.step_key, (
                    f"{self.describe_step(drug.step)} are too coarse for a dose of {amount:.2g} {drug.unit}. "
                    "State the drug's safe_range, which then decides, or use finer steps or a weaker product."
                )
        return None


def list_dosings(rule: Rule, spec: "Spec") -> list[Dosing]:
    """Set each of a spec's drugs beside a rule's weights, and refuse one that cannot be dosed by them."""
    lightest, heaviest = _find_weights(rule)
    if lightest <= 0:
        raise InputError(f"{spec.where('dose')}: a dose chart needs estimates that are all above zero.")
    dosings = []
    for keys, drug in spec.drugs.items():
        side = _SAFE_SIDE.get(rule.loss.danger or "", drug.safe_side)
        dosings.append(Dosing(drug, side, convert(1.0, rule.target.unit, "kg"), lightest, heaviest))
        if mistake := dosings[-1].find_mistake():
            raise InputError(f"{spec.where(*keys, mistake[0])}: {mistake[1]}")
    return dosings


def make_chart(dosings: Sequence[Dosing], edges: Floats, steps: Floats, resolution: float) -> DoseChart:
    """Make a chart from a row of steps for each drug, with 0 once it has ended. Like bands are joined."""
    starts = np.flatnonzero(np.diff(steps, prepend=-1).any(axis=0))
    drugs = []
    for dosing, own in zip(dosings, steps[:, starts], strict=True):
        drug, given = dosing.drug, own[own > 0]
        drugs.append(
            Drug(
                drug.drug,
                drug.route,
                drug.mg_per_kg or significant(drug.dose, 3),
                drug.strength,
                drug.unit,
                drug.step,
                drug.approved_by,
                amounts=tuple(np.round(given * drug.step, 6).tolist()),
                withdrawal=drug.withdrawal.periods if drug.withdrawal else (),
                percent=drug.percent,
                max_mg=drug.max_mg,
                last_is_maximum=bool(given[-1] == dosing.most_steps),
                ends_at_maximum=bool(len(given) < len(own) or edges[-1] <= dosing.heaviest),
            )
        )
    return DoseChart(tuple(np.append(edges[starts], edges[-1]).tolist()), resolution, tuple(drugs))


def _find_weights(rule: Rule) -> tuple[float, float]:
    """Return the least and greatest estimates that the card can give."""
    equation = rule.printed
    groups = [np.array([np.argmin(effects), np.argmax(effects)]) for effects in equation.effects]
    lightest, heaviest = equation.adjusted(np.array(find_extremes(equation.expression, rule.ranges)), groups)
    return significant(lightest, 10), significant(heaviest, 10)  # 399.99999999999994 must not end a chart
