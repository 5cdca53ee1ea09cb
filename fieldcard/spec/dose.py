"""The [[dose]] tables: each is one product, and how its label says that one species gets it."""

import re
from collections.abc import Iterator
from math import ceil, isclose
from typing import Annotated

from pydantic import Field

from fieldcard.rule.digits import plain, significant
from fieldcard.rule.drug import MILKING, PREGNANT, Course, Drug, Food, Mixture, Powder, Side, Withdrawal
from fieldcard.rule.routes import find_ban_on_route, read_route
from fieldcard.spec.drug_strength import is_whole_sachet
from fieldcard.spec.label_dose import find_doses, read_dose, read_hours
from fieldcard.spec.product import CORRECT_ONE, ProductSpec
from fieldcard.spec.section import Mistake, Positive, Section, Text, Whole

NEEDS_WEIGHT = "a dose chart needs a weight. Set the unit of [target] to kg, g, lb or oz."
AGREEMENT = 0.05  # a label rounds "1 mL per 13.3 kg" to 13 kg
# More than these for each kg is usually a slip of unit, so it must be stated a second way.
USUAL_PER_KG = {"mL": 10, "tablet": 1}
USUAL_INJECTION = 0.5  # mL
MOST_DAYS = 999
_SHARE = re.compile(r"\s*(\d{1,4}(?:\.\d+)?)\s*%\s*")
_EXCLUSIONS = {"milking": MILKING, "lactating": MILKING, "pregnant": PREGNANT}
Period = Annotated[Whole, Field(ge=0, le=MOST_DAYS)] | Text
Exclusion = Annotated[str, Field(min_length=1, max_length=120)]


class WithdrawalSpec(Section):
    meat: Period | None = None
    milk: Period | None = None
    eggs: Period | None = None

    @property
    def periods(self) -> tuple[tuple[Food, Withdrawal], ...]:
        stated: dict[Food, Period | None] = {"meat": self.meat, "milk": self.milk, "eggs": self.eggs}
        return tuple((food, days) for food in stated if (days := _read_days(stated[food])) is not None)

    def mistakes(self) -> Iterator[Mistake]:
        for food, period in self:
            if period is not None and _read_days(period) is None:
                yield (food,), f'{food} must be a number of days, a period such as "60 hours", or "never".'


class CourseSpec(Section):
    doses: Whole = Field(ge=2, le=30)
    every: Text

    def mistakes(self) -> Iterator[Mistake]:
        hours = read_hours(self.every) or 0
        if hours % 1 or not 1 <= hours <= 24 * MOST_DAYS:
            yield ("every",), 'every must be one period, in whole hours or days, such as "24 hours".'


class DoseSpec(ProductSpec):
    mg_per_kg: Positive | None = None
    units_per_kg: Positive | None = None
    per_weight: Text = Field("", description='The dose as a label gives it, such as "1 mL per 10 kg".')
    max_mg: Positive | None = Field(None, description="The most that any animal may get.")
    max_ml_per_site: Positive | None = Field(None, description="The most to inject at one place.")
    safe_range: tuple[Positive | Text, Positive | Text] | None = Field(
        None, description='Lowest and highest: for each kg, or as shares of the dose, such as "90%".'
    )
    safe_side: Side | None = Field(
        None, description="Which way this drug should err. By default, as the loss does."
    )
    course: CourseSpec | None = Field(None, description="How many doses, and how far apart.")
    withdrawal: WithdrawalSpec | None = Field(None, description='Days, hours or "never", for each food.')
    not_for: Annotated[tuple[Exclusion, ...], Field(max_length=6)] | Exclusion = Field(
        (), description='"milking", "pregnant", or any text.'
    )
    from_kg: Positive | None = Field(None, description="A lighter animal gets no dose.")
    to_kg: Positive | None = Field(None, description="A heavier animal gets no dose.")
    note: Text = Field("", max_length=300, description="Any other instruction on the label.")
    approved_by: Text = Field(min_length=1)

    @property
    def dose(self) -> float:
        """This is the stated dose for each kg, in the unit that `counted_in` names."""
        return self.mg_per_kg or self.units_per_kg or self._dose_per_weight()

    def to_drug(self) -> Drug:
        """Return what the card says of this drug, with no amounts yet."""
        label, course = read_dose(self.per_weight), self.course
        stated = [self.not_for] if isinstance(self.not_for, str) else self.not_for
        not_for = tuple(_EXCLUSIONS.get(text.strip().casefold(), text.strip()) for text in stated)
        periods = dict(self.withdrawal.periods if self.withdrawal else ())
        if MILKING in not_for:
            periods.setdefault("milk", "never")
        return Drug(
            name=self.drug,
            route=self.route,
            mg_per_kg=self.dose,
            strength=self.content,
            unit=self.unit,
            step=self.step,
            approved_by=self.approved_by,
            amounts=(),
            withdrawal=tuple(periods.items()),
            percent=self.percent,
            max_mg=self.max_mg,
            safe_range=self._read_range(),
            safe_side=self.safe_side,
            in_units=bool(self.units_per_ml),
            powder=Powder(**self.powder.model_dump()) if self.powder else None,
            mixture=Mixture(self.strength, label.weight, label.weight_unit)
            if self.strength and label
            else None,
            max_ml_per_site=self.max_ml_per_site,
            course=Course(course.doses, int(read_hours(course.every) or 0)) if course else None,
            not_for=tuple(dict.fromkeys(filter(None, not_for))),
            from_kg=self.from_kg,
            to_kg=self.to_kg,
            note=self.note.strip(),
        )

    def mistakes(self) -> Iterator[Mistake]:
        if not self.approved_by.strip():
            yield ("approved_by",), "approved_by is blank. It is printed with every dose."
        # Each kind of check relies on those before it.
        yield from (
            [*super().mistakes()] or [*self._dose_mistakes(), *self._limit_mistakes()] or self._dose_slips()
        )

    def _dose_mistakes(self) -> Iterator[Mistake]:
        key = {"mg": "mg_per_kg", "units": "units_per_kg"}.get(self.counted_in, "")
        wrong = [each for each in ("mg_per_kg", "units_per_kg") if getattr(self, each) and each != key]
        settings, label = " or ".join(filter(None, (key, "per_weight"))), read_dose(self.per_weight)
        strength = self.describe_strength()
        if wrong:
            cause = f"with a strength of {strength}, the dose cannot be {wrong[0]}."
            yield (wrong[0],), f"{cause} Use {settings}, from the label."
        elif self.strength and label and label.unit == "mL" and not self.syringe_step:
            yield (), f'{self.drug} has no "syringe_step". Add the smallest mark on the syringe, in mL.'
        elif self.per_weight and not self._dose_per_weight():
            forms = '"1 tablet per 40 kg"' if self.unit == "tablet" else '"1 mL per 10 kg"'
            forms += ' or "5 mg per lb"' * (self.counted_in == "mg")
            yield ("per_weight",), f"with a strength of {strength}, write per_weight as {forms}."
        elif not self.dose:
            yield (), f"{self.drug} has no dose. Add {settings}, from its label."
        elif self.per_weight and not isclose(self._dose_per_weight(), self.dose, rel_tol=AGREEMENT):
            means = f'"{self.per_weight}" at {strength} is {self._write(self._dose_per_weight())}'
            yield ("per_weight",), f"{means}, but {key} is {plain(self.dose)}. {CORRECT_ONE}"
        elif self.safe_range and not ((ends := self._read_range()) and ends[0] <= self.dose <= ends[1]):
            shares = 'shares of the dose, such as ["90%", "160%"]'
            amounts = f"in {self.counted_in}/kg, around the dose of {self._write(self.dose)}, or "
            yield ("safe_range",), f"safe_range must be [lowest, highest] {amounts * bool(key)}in {shares}."

    def _limit_mistakes(self) -> Iterator[Mistake]:
        if self.max_mg and self.counted_in != "mg":
            yield ("max_mg",), "this product is not dosed in mg. Limit it with to_kg in place of max_mg."
        if self.from_kg and self.to_kg and self.from_kg >= self.to_kg:
            yield ("to_kg",), "to_kg must be above from_kg. Correct one of them."
        if self.max_ml_per_site and (self.unit != "mL" or not read_route(self.route).may_be_injected):
            cure = "Remove it, or correct the route."
            yield ("max_ml_per_site",), f"max_ml_per_site is for an injection. {cure}"
        elif self.max_ml_per_site and not isclose(marks := self.max_ml_per_site / self.step, round(marks)):
            cause = f"a syringe with marks of {plain(self.step)} mL cannot measure max_ml_per_site."
            yield ("max_ml_per_site",), f"{cause} Give a whole number of its marks."

    def _dose_slips(self) -> Iterator[Mistake]:
        """Yield a dose that is unusually large, or that contradicts the drug's name, route or note."""
        label, strength = read_dose(self.per_weight), self.describe_strength()
        per_kg = self.dose / self.content
        is_injected = self.unit == "mL" and read_route(self.route).may_be_injected
        usual = USUAL_INJECTION if is_injected else USUAL_PER_KG[self.unit]
        # A mixture's only dose is its per_weight, so that cannot confirm itself.
        second, stated = ("note", find_doses(self.note)) if self.strength else ("per_weight", [label])
        if per_kg > usual * (1 + 1e-9) and not any(each and each.unit == self.unit for each in stated):
            unit = "tablets" if self.unit == "tablet" else "mL"
            yield (
                (next(key for key in ("mg_per_kg", "units_per_kg", "per_weight") if getattr(self, key)),),
                f"{self._write(self.dose)} at {strength} is {plain(significant(per_kg, 3))} {unit} for "
                f"each kg of the animal{', which is far more than most injections' * is_injected}. "
                f"Check the label for mcg, g or %. If it does give so much, say so in {second}, in {unit}.",
            )
        is_checked = self.mg_per_kg and label and label.unit != "mg"
        if self.powder and is_whole_sachet(self.drug, self.powder.mg) and not is_checked:
            yield (
                ("powder",),
                "the grams in a sachet's name are often the weight of the powder, and the drug in it is "
                'less. If it is all drug, give both mg_per_kg and per_weight, such as "1 mL per 20 kg".',
            )
        if ban := find_ban_on_route(self.note, self.route):
            yield ("route",), f'the note says "{ban}", but the route is "{self.route}". {CORRECT_ONE}'
        for key in ("drug", "route", "note"):
            # Outside the name, mg/kg is more often a limit for the day than the dose.
            doses = [dose for dose in find_doses(getattr(self, key)) if key == "drug" or dose.unit != "mg"]
            agrees = (isclose(each.per_kg(self._contents), self.dose, rel_tol=AGREEMENT) for each in doses)
            if doses and not any(agrees):
                given = f"the chart would give {self._write(self.dose)}, at {strength}"
                yield (key,), f'{key} says "{doses[0].text}", but {given}. Correct the one that is wrong.'

    @property
    def _contents(self) -> dict[str, float]:
        """How much of `counted_in` is in each unit by which a label can give this product's dose."""
        sachet = {"sachet": self.powder.mg} if self.powder else {}
        return {self.counted_in: 1, self.unit: self.content, **sachet}

    def _dose_per_weight(self) -> float:
        """Return `per_weight` for each kg, or 0 if it cannot be read or does not suit the product."""
        label = read_dose(self.per_weight)
        return label.per_kg(self._contents) if label else 0

    def _read_range(self) -> tuple[float, float] | None:
        """Return `safe_range` for each kg, or None if there is none or it cannot be read."""
        ends = []
        for end in self.safe_range or ():
            if isinstance(end, str) and (share := _SHARE.fullmatch(end)):
                ends.append(round(float(share[1]) / 100 * self.dose, 12))
            elif not isinstance(end, str) and not self.strength:  # a mixture has no one dose in mg/kg
                ends.append(end)
        return (ends[0], ends[1]) if len(ends) == 2 and ends[0] > 0 else None

    def _write(self, dose: float) -> str:
        return f"{plain(significant(dose, 4))} {self.counted_in}/kg"


def list_dose_settings(drug: Drug) -> dict[str, object]:
    """Return the [[dose]] table that gives this drug, for a card that is made from a saved one."""
    unit, dose, course = drug.dose_unit, drug.mg_per_kg, drug.course
    settings: dict[str, object] = {"drug": drug.name, "percent": drug.percent}
    if drug.mixture:
        settings["strength"] = drug.mixture.strength
    elif drug.powder:
        settings |= {"powder": vars(drug.powder), "mg_per_kg": dose}
    else:
        settings |= {f"{unit.amount}_per_{drug.unit.lower()}": drug.strength, f"{unit.amount}_per_kg": dose}
    if drug.mixture or drug.powder or dose / drug.strength > USUAL_INJECTION:  # these may need confirming
        amount = plain(significant(dose / drug.strength * unit.kg, 3))
        settings["per_weight"] = f"{amount} {drug.unit} per {plain(unit.weight)} {unit.weight_unit}"
    shares = [f"{plain(100 * end / dose, 1)}%" for end in drug.safe_range or ()]
    limits = ("max_mg", "max_ml_per_site", "safe_side", "not_for", "from_kg", "to_kg")
    return settings | {
        "syringe_step" if drug.unit == "mL" else "tablet_step": drug.step,
        "safe_range": shares if drug.mixture else drug.safe_range,
        "course": course and {"doses": course.doses, "every": f"{course.every_hours} hours"},
        "withdrawal": dict(drug.withdrawal),
        **{key: getattr(drug, key) for key in ("route", *limits, "note", "approved_by")},
    }


def _read_days(period: int | str | None) -> Withdrawal | None:
    """Return a withdrawal period in whole days, rounded up, or None if it cannot be read."""
    if not isinstance(period, str):
        return period
    if (hours := read_hours(period)) is not None and hours <= 24 * MOST_DAYS:
        return ceil(hours / 24)
    return "never" if period.strip().casefold() == "never" else None
