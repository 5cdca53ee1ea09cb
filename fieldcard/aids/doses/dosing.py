"""Design a dose table, which gives mL by band of estimated weight, and read it as a person would."""

from dataclasses import dataclass
from math import floor, inf, log
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from fieldcard.aids.aid import SAMPLES, find_total_range
from fieldcard.aids.ticks import list_multiples, list_round_steps
from fieldcard.errors import InputError
from fieldcard.rule import Floats, Rule
from fieldcard.rule.digits import magnitude, plain, significant
from fieldcard.rule.dose_table import DoseTable
from fieldcard.rule.units import convert

if TYPE_CHECKING:
    from fieldcard.spec import Spec
    from fieldcard.spec.dose import DoseSpec

BAND_WIDTH = 0.08  # about how much a fine band spans, as a share of its weight
MOST_BANDS = 90
# The most that one syringe mark may be, as a share of a middling animal's dose and of the lightest's.
COARSEST = (0.10, 0.25)
_SAFE_SIDE = {"over": "low", "under": "high"}


@dataclass(frozen=True)
class Dosing:
    """One drug, and the weights that a card can estimate. Weights are in the card's unit."""

    drug: "DoseSpec"
    side: str | None  # "low" or "high": which way volumes are rounded
    kg: float  # in one of the card's unit
    lightest: float
    heaviest: float

    @classmethod
    def of(cls, rule: Rule, spec: "Spec") -> Self:
        drug = spec.dose
        assert drug
        side = _SAFE_SIDE.get(rule.loss.danger or "", drug.safe_side)
        if drug.safe_side not in (None, side):
            raise InputError(
                f"{spec.where('dose', 'safe_side')}: {drug.drug} should err {drug.safe_side}, but the loss "
                f"makes this rule err {side}. Use a card whose loss suits the drug."
            )
        dosing = cls(drug, side, convert(1.0, rule.target.unit, "kg"), *_weights(rule))
        if dosing.lightest <= 0:
            raise InputError(f"{spec.where('dose')}: a dose table needs estimates that are all above zero.")
        least_mg = dosing.lightest * dosing.kg * drug.mg_per_kg
        undosed = dosing.heaviest_dosed(drug.safe_range[0] if drug.safe_range else 0) <= dosing.lightest
        if undosed or (drug.max_mg or inf) < least_mg * (1 - 1e-9):
            raise InputError(
                f"{spec.where('dose', 'max_mg')}: max_mg = {drug.max_mg:g} is too little for even the "
                f"lightest animal on the card, whose dose is {plain(significant(least_mg, 3))} mg. "
                "Check max_mg, which is for a whole animal."
            )
        if not drug.safe_range:
            dosing._refuse_coarse_syringe(spec.where("dose", "syringe_step"))
        return dosing

    @property
    def most_marks(self) -> float:
        """The syringe marks that max_mg allows."""
        drug = self.drug
        return floor(drug.max_mg / drug.mg_per_ml / drug.syringe_step + 1e-9) if drug.max_mg else inf

    def marks(self, mg_per_kg: float, weights: Floats) -> Floats:
        """Return the syringe marks, not yet whole, that give these weights this dose."""
        return np.round(weights * self.kg * mg_per_kg / self.drug.mg_per_ml / self.drug.syringe_step, 9)

    def stated_marks(self, starts: Floats, ends: Floats) -> Floats:
        """Return the whole marks for the stated dose, at the end of each band where an error is worse."""
        dose = self.drug.mg_per_kg
        if self.side == "low":
            return np.floor(self.marks(dose, starts))
        if self.side == "high":
            return np.ceil(self.marks(dose, ends))
        return np.rint(self.marks(dose, (starts + ends) / 2))

    def heaviest_dosed(self, mg_per_kg: float) -> float:
        """Return the weight past which max_mg gives under this dose, or too little if it must err high."""
        least = max(mg_per_kg, self.drug.mg_per_kg if self.side == "high" else 0)
        ml = self.most_marks * self.drug.syringe_step
        return round(ml * self.drug.mg_per_ml / least / self.kg, 9) if least else inf

    def table(self, edges: Floats, marks: Floats, resolution: float, *, cut: bool) -> DoseTable:
        """Join neighbouring bands that have one volume. `cut` says that max_mg ends the table early."""
        drug, starts = self.drug, np.flatnonzero(np.diff(marks, prepend=-1))
        return DoseTable(
            drug.drug,
            drug.route,
            drug.mg_per_kg,
            drug.mg_per_ml,
            drug.approved_by,
            edges=tuple(np.append(edges[starts], edges[-1]).tolist()),
            volumes=tuple(np.round(marks[starts] * drug.syringe_step, 6).tolist()),
            max_mg=drug.max_mg,
            resolution=resolution,
            last_is_maximum=bool(marks[-1] == self.most_marks),
            ends_at_maximum=cut,
        )

    def fine_table(self, width: float = BAND_WIDTH) -> DoseTable:
        """Make narrow bands, which keep near the stated dose where nothing says how far from it is safe."""
        edges = _edges(self.lightest, self.heaviest, width)
        if (limit := self.heaviest_dosed(0)) < edges[-1]:
            step = min(1, 10.0 ** magnitude(np.diff(edges).min()))
            end = round(floor(limit / step + 1e-9) * step, 9)
            edges = np.append(edges[edges < end], end) if end > edges[0] else np.array([edges[0] - step, end])
        marks = np.minimum(self.stated_marks(edges[:-1], edges[1:]), self.most_marks)
        resolution = min(1, 10.0 ** magnitude(np.diff(edges).min()))
        return self.table(edges, marks, resolution, cut=bool(edges[-1] <= self.heaviest))

    def _refuse_coarse_syringe(self, where: str) -> None:
        drug = self.drug
        for weight, limit in zip(((self.lightest + self.heaviest) / 2, self.lightest), COARSEST, strict=True):
            volume = min(weight * self.kg * drug.mg_per_kg, drug.max_mg or inf) / drug.mg_per_ml
            if drug.syringe_step > limit * volume:
                raise InputError(
                    f"{where}: marks of {plain(drug.syringe_step)} mL are too coarse for a dose of "
                    f"{volume:.2g} mL. Use a finer syringe or a weaker solution, or state the drug's "
                    "safe_range, which then decides."
                )


def read_volumes(table: DoseTable, estimates: Floats) -> Floats:
    """Look up each estimate. Between two rows it takes the lighter, and outside the rows it gets NaN."""
    band = np.searchsorted(table.edges, estimates * (1 + 1e-12), side="right")
    return np.where(is_too_heavy(table, estimates), np.nan, np.array([np.nan, *table.volumes, np.nan])[band])


def is_too_heavy(table: DoseTable, estimates: Floats) -> NDArray[np.bool_]:
    """Say whether each estimate is above the last weight that the table names."""
    return estimates * (1 - 1e-12) > table.rows[-1][1]


def _weights(rule: Rule) -> tuple[float, float]:
    """Return the least and greatest estimates that the card can give."""
    equation = rule.printed
    groups = [np.array([np.argmin(effects), np.argmax(effects)]) for effects in equation.effects]
    least, greatest = find_total_range(rule)
    bases = rule.split.result(np.linspace(least, greatest, SAMPLES))
    lightest, heaviest = equation.adjusted(np.array([bases.min(), bases.max()]), groups)
    return float(lightest), float(heaviest)


def _edges(lightest: float, heaviest: float, width: float) -> Floats:
    width = max(width, 2 * log(heaviest / lightest) / MOST_BANDS)

    def step_at(weight: float) -> float:
        return next(list_round_steps(weight * width, weight * width / 10))

    first = step_at(lightest)
    edges = [round(floor(lightest / first) * first, 9)]
    while edges[-1] <= heaviest:
        step = step_at(edges[-1])
        edges.append(list_multiples(step, edges[-1] + step / 2, edges[-1] + 2 * step)[0])
    return np.array(edges)
