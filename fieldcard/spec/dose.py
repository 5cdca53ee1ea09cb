"""The [[dose]] tables: each is one drug, as its label gives it."""

from collections.abc import Iterator
from math import isclose
from typing import Annotated, Literal

from pydantic import Field

from fieldcard.rule.digits import plain, significant
from fieldcard.rule.drug import Food
from fieldcard.rule.routes import read_route
from fieldcard.spec.drug_strength import find_disagreement, find_tablet_disagreement
from fieldcard.spec.label_dose import find_doses, read_dose
from fieldcard.spec.section import Mistake, Positive, Section, Text, Whole

AGREEMENT = 0.05  # a label rounds "1 mL per 13.3 kg" to 13 kg
# More than these is usually a slip of unit, so it must be stated a second way.
USUAL_PERCENT = 50
USUAL_PER_KG = {"mL": 10, "tablet": 1}  # an infusion can be a few mL; a slip of unit is a thousand times
_STRENGTHS = ("percent", "mg_per_ml", "mg_per_tablet")
Days = Annotated[Whole, Field(ge=0, le=999)] | Literal["never"]


class WithdrawalSpec(Section):
    meat: Days | None = None
    milk: Days | None = None
    eggs: Days | None = None

    @property
    def periods(self) -> tuple[tuple[Food, Days], ...]:
        foods: dict[Food, Days | None] = {"meat": self.meat, "milk": self.milk, "eggs": self.eggs}
        return tuple((food, days) for food, days in foods.items() if days is not None)


class DoseSpec(Section):
    drug: Text = Field(min_length=1, max_length=200)
    percent: Annotated[Positive, Field(le=100)] | None = Field(None, description="Grams in 100 mL.")
    mg_per_ml: Positive | None = None
    mg_per_tablet: Positive | None = None
    mg_per_kg: Positive | None = None
    per_weight: Text = Field("", description='The dose as a label gives it, such as "1 mL per 10 kg".')
    route: Text = Field(min_length=1, max_length=200)
    syringe_step: Positive | None = Field(None, description="The smallest mark on the syringe, in mL.")
    tablet_step: Positive | None = Field(
        None, description="The smallest piece: 1, 0.5 or 0.25. By default, 1."
    )
    max_mg: Positive | None = Field(None, description="The most that any animal may get.")
    safe_range: tuple[Positive, Positive] | None = Field(None, description="Lowest and highest, in mg/kg.")
    safe_side: Literal["low", "high"] | None = Field(
        None, description="Which way this drug should err. By default, as the loss does."
    )
    withdrawal: WithdrawalSpec | None = Field(None, description='Days, or "never", for meat, milk and eggs.')
    approved_by: Text = Field(min_length=1)

    @property
    def unit(self) -> Literal["mL", "tablet"]:
        return "tablet" if self.mg_per_tablet else "mL"

    @property
    def strength(self) -> float:
        """The mg in one of its unit."""
        return self.mg_per_tablet or self.mg_per_ml or round(10 * (self.percent or 0), 9)

    @property
    def step(self) -> float:
        return self.syringe_step or self.tablet_step or 1

    @property
    def step_key(self) -> str:
        return "tablet_step" if self.mg_per_tablet else "syringe_step"

    @property
    def dose(self) -> float:
        """The stated dose, in mg/kg."""
        return self.mg_per_kg or self._dose_per_weight()

    def mistakes(self) -> Iterator[Mistake]:
        for key in ("drug", "route", "approved_by"):
            if not getattr(self, key).strip():
                yield (key,), f"{key} is blank. It is printed with every dose."
        # Each kind of check relies on those before it.
        yield from (
            [*self._strength_mistakes()] or [*self._step_mistakes(), *self._dose_mistakes()] or self._slips()
        )

    def _strength_mistakes(self) -> Iterator[Mistake]:
        keys = [key for key in _STRENGTHS if getattr(self, key)]
        if not keys:
            yield (), f"{self.drug} has no strength. Add percent, mg_per_ml or mg_per_tablet, from its label."
        elif self.mg_per_tablet and keys[1:]:
            yield (keys[0],), f"{keys[0]} is for a liquid, and mg_per_tablet for tablets. Remove one."
        elif self.percent and not isclose(10 * self.percent, self.strength, rel_tol=0.01):
            means = f"percent = {plain(self.percent)} means {plain(10 * self.percent)} mg/mL"
            yield ("mg_per_ml",), f"{means}, not {plain(self.strength)}. Correct the one that is wrong."
        elif named := (find_tablet_disagreement if self.mg_per_tablet else find_disagreement)(
            self.drug, self.strength
        ):
            strengths = " or ".join(plain(significant(value, 4)) for value in named.mg)
            stated = f"{keys[0]} is {plain(getattr(self, keys[0]))}"
            stated += f" ({plain(self.strength)} mg/mL)" if self.percent else ""
            stock = ' If the name\'s strength is the one after dilution, write "diluted to" before it.'
            yield (
                (keys[0],),
                f'"{named.text}" in the drug\'s name means {strengths} mg/{named.unit}, but {stated}. '
                "Read the label, and correct the one that is wrong." + (stock if named.diluted else ""),
            )

    def _step_mistakes(self) -> Iterator[Mistake]:
        other = "syringe_step" if self.mg_per_tablet else "tablet_step"
        if getattr(self, other):
            yield (other,), f"the strength is in mg/{self.unit}, so use {self.step_key} in place of {other}."
        elif self.mg_per_tablet and self.step not in (1, 0.5, 0.25):
            yield ("tablet_step",), "tablet_step must be 1, 0.5 or 0.25."
        elif not (self.mg_per_tablet or self.syringe_step):
            yield (), f'{self.drug} has no "syringe_step". Add the smallest mark on the syringe, in mL.'
        elif len(plain(self.step).partition(".")[2]) > 2:
            yield ("syringe_step",), "syringe_step can have at most 2 decimals, such as 0.05."

    def _dose_mistakes(self) -> Iterator[Mistake]:
        if self.per_weight and not self._dose_per_weight():
            example = "1 tablet per 40 kg" if self.mg_per_tablet else "1 mL per 10 kg"
            forms = f'"{example}" or "5 mg per lb"'
            yield ("per_weight",), f"with a strength in mg/{self.unit}, write per_weight as {forms}."
        elif not self.dose:
            yield (), f"{self.drug} has no dose. Add mg_per_kg or per_weight, from its label."
        elif self.per_weight and not isclose(self._dose_per_weight(), self.dose, rel_tol=AGREEMENT):
            yield (
                ("per_weight",),
                f'"{self.per_weight}" at {plain(self.strength)} mg/{self.unit} is '
                f"{self._dose_per_weight():.3g} mg/kg, but mg_per_kg is {plain(self.dose)}. "
                "Read the label, and correct the one that is wrong.",
            )
        elif self.safe_range and not self.safe_range[0] <= self.dose <= self.safe_range[1]:
            yield (
                ("safe_range",),
                f"safe_range must be [lowest, highest] in mg/kg, around the dose of {self.dose:.4g} mg/kg.",
            )

    def _slips(self) -> Iterator[Mistake]:
        """Yield what agrees with the other numbers, but is unlikely, or at odds with the drug's words."""
        label, per_kg = read_dose(self.per_weight), self.dose / self.strength
        if (self.percent or 0) > USUAL_PERCENT and not self.mg_per_ml and "%" not in self.drug:
            percent, strength = plain(self.percent or 0), plain(self.strength)
            yield (
                ("percent",),
                f"percent = {percent} means {strength} mg/mL, which few liquids are. If the label says "
                f"{percent} mg/mL, write mg_per_ml = {percent}. If it says {percent}%, "
                f"add mg_per_ml = {strength}.",
            )
        if per_kg > USUAL_PER_KG[self.unit] and not (label and label.unit == self.unit):
            amount = f"{plain(significant(per_kg, 3))} {'tablets' if self.mg_per_tablet else 'mL'}"
            yield (
                ("mg_per_kg" if self.mg_per_kg else "per_weight",),
                f"{self.dose:.4g} mg/kg at {plain(self.strength)} mg/{self.unit} is {amount} for each kg of "
                "the animal. Check the label for mcg, g or %. If it does give so much, say so in "
                f"per_weight, in {'tablets' if self.mg_per_tablet else 'mL'}.",
            )
        # In a route, mg/kg is more often a limit for the day than the dose.
        routed = [dose for dose in find_doses(self.route) if dose.unit != "mg"]
        for key, doses in (("drug", find_doses(self.drug)), ("route", routed)):
            given = [dose.mg_per_kg(self.strength, self.unit) for dose in doses]
            if given and not any(isclose(each, self.dose, rel_tol=AGREEMENT) for each in given):
                yield (
                    (key,),
                    f'{key} says "{doses[0].text}", but the chart would give {self.dose:.4g} mg/kg, at '
                    f"{plain(self.strength)} mg/{self.unit}. Correct the one that is wrong.",
                )
        if self.mg_per_tablet and read_route(self.route).is_injected:
            yield ("route",), f'"{self.route}" is an injection, but the strength is that of a tablet.'

    def _dose_per_weight(self) -> float:
        """Return `per_weight` in mg/kg, or 0 if it cannot be read or is in another unit than the strength."""
        label = read_dose(self.per_weight)
        return label.mg_per_kg(self.strength, self.unit) if label else 0
