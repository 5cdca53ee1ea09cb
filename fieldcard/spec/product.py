"""The settings that say what is in a bottle, a box of tablets or a sachet, as its label gives it."""

from collections.abc import Iterator
from math import isclose
from typing import Annotated, Literal

from pydantic import Field

from fieldcard.rule.digits import plain, significant
from fieldcard.rule.routes import find_other_route, read_route
from fieldcard.spec import drug_strength as names
from fieldcard.spec.section import Mistake, Positive, Section, Text

# More than these is usually a slip of unit, so it must be stated a second way.
USUAL_PERCENT = 50
USUAL_MG_PER_ML = 1000
MOST_MG_PER_ML = 2000  # no liquid medicine weighs more than this
DENSITY = 1.35  # a mL of any liquid or paste weighs a gram, to within this ratio
_STRENGTHS = ("percent", "mg_per_ml", "mg_per_tablet", "units_per_ml", "powder", "strength")
CORRECT_ONE = "Read the label, and correct the one that is wrong."


class PowderSpec(Section):
    mg: Positive = Field(
        description="Of the drug itself in one sachet, which is less than the powder weighs."
    )
    water_ml: Positive
    makes_ml: Positive = Field(description="The liquid that one sachet makes.")

    def mistakes(self) -> Iterator[Mistake]:
        if not self.water_ml <= self.makes_ml <= 2 * self.water_ml:
            made = f"{plain(self.water_ml)} mL of water and one sachet cannot make {plain(self.makes_ml)} mL."
            yield ("makes_ml",), f"{made} {CORRECT_ONE}"


class ProductSpec(Section):
    drug: Text = Field(min_length=1, max_length=200)
    percent: Annotated[Positive, Field(le=100)] | None = Field(None, description="Grams in 100 mL.")
    mg_per_ml: Positive | None = None
    mg_per_tablet: Positive | None = None
    units_per_ml: Positive | None = Field(None, description="For a drug that is dosed in units, or IU.")
    powder: PowderSpec | None = Field(None, description="What one sachet holds, and how it is mixed.")
    strength: Text = Field(
        "", max_length=80, description="For a mixture, which is dosed by per_weight alone."
    )
    route: Text = Field(min_length=1, max_length=200)
    syringe_step: Positive | None = Field(None, description="The smallest mark on the syringe, in mL.")
    tablet_step: Positive | None = Field(
        None, description="The smallest piece: 1, 0.5 or 0.25. By default, 1."
    )
    pack: Positive | None = Field(None, description="The mL, tablets or sachets in one pack.")

    @property
    def unit(self) -> Literal["mL", "tablet"]:
        return "tablet" if self.mg_per_tablet or (self.strength and not self.syringe_step) else "mL"

    @property
    def counted_in(self) -> str:
        """The unit in which the product's strength and doses are stated."""
        return self.unit if self.strength else "units" if self.units_per_ml else "mg"

    @property
    def content(self) -> float:
        """How much of `counted_in` one mL or one tablet holds."""
        if self.powder or self.strength:
            return self.powder.mg / self.powder.makes_ml if self.powder else 1
        return self.mg_per_tablet or self.mg_per_ml or self.units_per_ml or round(10 * (self.percent or 0), 9)

    @property
    def step(self) -> float:
        return self.syringe_step or self.tablet_step or 1

    @property
    def _strength_key(self) -> str:
        return next(key for key in _STRENGTHS if getattr(self, key))

    def describe_strength(self) -> str:
        return self.strength or f"{plain(significant(self.content, 6))} {self.counted_in}/{self.unit}"

    def mistakes(self) -> Iterator[Mistake]:
        for key in ("drug", "route"):
            if not getattr(self, key).strip():
                yield (key,), f"{key} is blank. It is printed with every dose."
        # Each kind of check relies on those before it.
        yield from (
            [*self._strength_mistakes()] or [*self._step_mistakes(), *self._name_mistakes()] or self._slips()
        )

    def _strength_mistakes(self) -> Iterator[Mistake]:
        keys = [key for key in _STRENGTHS if getattr(self, key)]
        if not keys:
            choices = ", ".join(_STRENGTHS)
            yield (), f"{self.drug} has no strength. Add one of these, from its label: {choices}."
        elif keys[1:] and keys != ["percent", "mg_per_ml"]:
            yield (keys[0],), f"{keys[0]} and {keys[-1]} are for different kinds of product. Remove one."
        elif self.percent and not isclose(10 * self.percent, self.content, rel_tol=0.01):
            means = f"percent = {plain(self.percent)} means {plain(10 * self.percent)} mg/mL"
            yield ("mg_per_ml",), f"{means}, not {plain(self.content)}. Correct the one that is wrong."

    def _step_mistakes(self) -> Iterator[Mistake]:
        own, other = ("syringe_step", "tablet_step") if self.unit == "mL" else ("tablet_step", "syringe_step")
        if getattr(self, other):
            cause = f"the product is measured by the {self.unit}"
            yield (other,), f"{cause}, so use {own} in place of {other}."
        elif self.unit == "tablet" and self.step not in (1, 0.5, 0.25):
            yield ("tablet_step",), "tablet_step must be 1, 0.5 or 0.25."
        elif self.unit == "mL" and not self.syringe_step:
            yield (), f'{self.drug} has no "syringe_step". Add the smallest mark on the syringe, in mL.'
        elif len(plain(self.step).partition(".")[2]) > 2:
            yield ("syringe_step",), "syringe_step can have at most 2 decimals, such as 0.05."
        elif self.mg_per_tablet and read_route(self.route).is_injected:
            yield ("route",), f'"{self.route}" is an injection, but the strength is that of a tablet.'

    def _name_mistakes(self) -> Iterator[Mistake]:
        """Yield a route or a strength in the drug's name that disagrees with the settings."""
        if word := find_other_route(self.drug, self.route):
            cure = f'{CORRECT_ONE} If it is really given so, take "{word}" out of the name.'
            yield ("route",), f'the drug\'s name says "{word}", but its route is "{self.route}". {cure}'
        key, stated = self._strength_key, self.describe_strength()
        if self.powder:
            named = names.find_powder_disagreement(self.drug, self.powder.mg)
            stated = f"{plain(self.powder.mg)} mg"
        elif self.units_per_ml:
            named = names.find_units_disagreement(self.drug, self.content)
        elif self.mg_per_tablet:
            named, stated = names.find_tablet_disagreement(self.drug, self.content), plain(self.content)
        elif self.strength:
            named = names.find_mixture_disagreement(self.drug, self.strength)
        else:
            named = names.find_disagreement(self.drug, self.content)
            stated = f"{plain(self.percent)} ({stated})" if self.percent else plain(self.content)
        if named:
            strengths = " or ".join(dict.fromkeys(plain(significant(value, 4)) for value in named.mg))
            stock = ' If the name\'s strength is the one after dilution, write "diluted to" before it.'
            unit = f"{'units' if self.units_per_ml else 'mg'}/{named.unit}"
            means = f'"{named.text}" in the drug\'s name means {strengths} {unit}'
            yield (key,), f"{means}, but {key} is {stated}. {CORRECT_ONE}{stock * named.diluted}"

    def _slips(self) -> Iterator[Mistake]:
        """Yield the first sign that the strength was taken from the wrong figure on the label."""
        if not self.strength and (slip := next(self._find_slips(), None)):
            yield (self._strength_key,), slip

    def _find_slips(self) -> Iterator[str]:
        content, strength = self.content, self.describe_strength()
        confirm = f'If it really is {strength}, add "{strength}" to the drug\'s name.'
        if self.counted_in == "mg" and self.unit == "mL" and not self.powder:
            is_confirmed = names.states_strength(self.drug, content)
            in_units = "If the label gives units or IU, use units_per_ml and units_per_kg."
            if content > MOST_MG_PER_ML:
                yield f"no liquid holds {strength}. {in_units}"
            if is_confirmed:
                return
            if content > USUAL_MG_PER_ML:
                yield f"{strength} is more than almost any liquid holds. {in_units} {confirm}"
            if names.names_units(self.drug):
                yield f"the drug's name speaks of units, but its strength is in mg. {in_units} {confirm}"
            if names.names_powder(self.drug):
                yield (
                    "the drug's name speaks of a powder, whose strength is not that of the liquid. Copy "
                    f"the label as powder = {{ mg = ..., water_ml = ..., makes_ml = ... }}. {confirm}"
                )
            by_mass = names.find_strength_by_mass(self.drug)
            if by_mass and not any(1 / DENSITY <= content / mg <= DENSITY for mg in by_mass.mg if mg):
                about = f"about {plain(significant(by_mass.mg[0], 4))} mg/mL, not {strength}"
                yield f'"{by_mass.text}" in the drug\'s name is {about}. {CORRECT_ONE} {confirm}'
            if (self.percent or 0) > USUAL_PERCENT and not self.mg_per_ml and "%" not in self.drug:
                percent = plain(self.percent or 0)
                yield (
                    f"percent = {percent} means {strength}, which few liquids are. If the label says "
                    f"{percent} mg/mL, write mg_per_ml = {percent}. If it says {percent}%, "
                    f"add mg_per_ml = {plain(content)}."
                )
        in_mg = names.find_disagreement(self.drug, 0)
        if self.units_per_ml and content <= USUAL_MG_PER_ML and in_mg and not names.names_units(self.drug):
            yield (
                f'"{in_mg.text}" in the drug\'s name is not a strength in units. Unless the label gives '
                f"units or IU, use percent or mg_per_ml. {confirm}"
            )
        # A tenth of a liquid's mg/mL is its percentage, which a name may well give.
        is_liquid = self.counted_in == "mg" and self.unit == "mL"
        tenth = (
            (content / 100, f"{plain(significant(content / 10, 6))}%")
            if is_liquid
            else (content / 10, strength)
        )
        for number in () if self._is_named() else names.list_bare_numbers(self.drug):
            for slip, stated, ratio in ((10 * content, strength, "ten times"), (*tenth, "a tenth of")):
                if isclose(number, slip, rel_tol=0.01):
                    yield (
                        f"the {plain(number)} in the drug's name is {ratio} {stated}. Such a number is "
                        f"usually the strength, and the chart would then give {ratio} the dose. {confirm}"
                    )

    def _is_named(self) -> bool:
        """Say whether the name gives a strength with its unit. One that disagrees was refused earlier."""
        if self.unit == "tablet" or self.units_per_ml:
            find = names.find_units_disagreement if self.units_per_ml else names.find_tablet_disagreement
            return find(self.drug, 0) is not None
        return names.states_strength(self.drug, self.content, or_percent=True)
