"""One drug of a dose chart: what its label says, and the amount for each band."""

from dataclasses import dataclass
from math import ceil
from typing import Literal, NamedTuple

import numpy as np

from fieldcard.rule.animals import Floats, Ints
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.units import convert

Food = Literal["meat", "milk", "eggs"]
Withdrawal = int | Literal["never"]  # days
Side = Literal["low", "high"]
MILKING, PREGNANT = "milking", "pregnant"  # the entries of `not_for` that the product words itself


@dataclass(frozen=True)
class Powder:
    """One sachet holds `mg` of the drug. With `water_ml` of water, it makes `makes_ml` of liquid."""

    mg: float
    water_ml: float
    makes_ml: float


@dataclass(frozen=True)
class Mixture:
    """A mixture holds several drugs. Its label gives mL or tablets for each `weight` of animal."""

    strength: str  # printed as it was typed
    weight: float
    weight_unit: str


@dataclass(frozen=True)
class Course:
    doses: int
    every_hours: int


class DoseUnit(NamedTuple):
    """A dose is stated as so much of `amount` for each `weight` of animal: mg for 1 kg, or mL for 25 kg."""

    amount: Literal["mg", "units", "mL", "tablet"]
    weight: float = 1
    weight_unit: str = "kg"

    @property
    def kg(self) -> float:
        """Return the weight in kg. A dose for each kg, times this, is the figure to print."""
        return convert(self.weight, self.weight_unit, "kg")


@dataclass(frozen=True)
class Drug:
    """This holds all that a reader acts on for one drug. The version code covers every field.

    `mg_per_kg`, `strength` and `safe_range` count in `dose_unit.amount`, which is usually mg.
    """

    name: str
    route: str  # as it was typed; `read_route` says which route it is
    mg_per_kg: float
    strength: float  # in one of its unit; 1 for a mixture
    unit: Literal["mL", "tablet"]
    step: float  # the smallest mark on the syringe, or the smallest piece of a tablet
    approved_by: str
    amounts: tuple[float | None, ...]  # in its unit, for each band until it ends; None before it starts
    withdrawal: tuple[tuple[Food, Withdrawal], ...] = ()
    percent: float | None = None  # the strength, if its label gives it so
    max_mg: float | None = None
    last_is_maximum: bool = False  # max_mg holds down every band that has the last amount
    ends_at_maximum: bool = False  # the card can estimate heavier animals, and max_mg leaves them no dose
    safe_range: tuple[float, float] | None = None  # formats 1 and 2 kept it in the verification alone
    safe_side: Side | None = None
    in_units: bool = False
    powder: Powder | None = None
    mixture: Mixture | None = None
    max_ml_per_site: float | None = None
    course: Course | None = None
    not_for: tuple[str, ...] = ()
    from_kg: float | None = None
    to_kg: float | None = None
    note: str = ""

    @property
    def dose_unit(self) -> DoseUnit:
        if self.mixture:
            return DoseUnit(self.unit, self.mixture.weight, self.mixture.weight_unit)
        return DoseUnit("units" if self.in_units else "mg")

    @property
    def dosed_bands(self) -> range:
        """Return the indices of the bands that have an amount. Any other band says "No dose"."""
        return range(self.amounts.count(None), len(self.amounts))

    @property
    def exclusions(self) -> tuple[str, ...]:
        """List the animals that must not get the drug. Milk that is never safe rules out milking animals."""
        milking = (MILKING,) if ("milk", "never") in self.withdrawal else ()
        return tuple(dict.fromkeys((*milking, *self.not_for)))

    def amount_at(self, band: int) -> float | None:
        return self.amounts[band] if band in self.dosed_bands else None

    def amount_in(self, bands: Ints) -> Floats:
        """Return the amount for each band's index, or NaN where there is none."""
        return np.array([*self.amounts, None], float)[np.where(bands < len(self.amounts), bands, -1)]

    def count_days_to_wait(self, food: Food) -> Withdrawal | None:
        """Count the days from the date of the first dose to the first date on which the food is safe all day.

        A dose may be given late in the evening, so its own day does not count. None means "not stated".
        """
        if not isinstance(days := dict(self.withdrawal).get(food), int):
            return days
        course = ceil((self.course.doses - 1) * self.course.every_hours / 24) if self.course else 0
        return course + days + 1 if days else course

    def count_sites(self, amount: float) -> int:
        """Count the places on the animal among which this amount must be shared."""
        return ceil(amount / self.max_ml_per_site - 1e-9) if self.max_ml_per_site else 1


def describe_dose(drug: Drug, *per_kg: float) -> str:
    """Write a dose, or a range of two, for the terminal, as "7.5 mg/kg" or "1–1.3 mL per 25 kg"."""
    unit = drug.dose_unit
    weight = "/kg" if unit[1:] == (1, "kg") else f" per {plain(unit.weight)} {unit.weight_unit}"
    return f"{'–'.join(plain(significant(dose * unit.kg, 3)) for dose in per_kg)} {unit.amount}{weight}"
