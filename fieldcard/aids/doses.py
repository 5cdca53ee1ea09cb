"""A dose table: mL by band of estimated weight."""

from dataclasses import dataclass
from math import floor, log
from typing import TYPE_CHECKING, Self

import numpy as np

from fieldcard.aids.aid import total_range
from fieldcard.aids.graduation import multiples, round_steps
from fieldcard.errors import InputError
from fieldcard.rule import Floats, Rule
from fieldcard.rule.digits import magnitude, plain
from fieldcard.rule.doses import DoseTable
from fieldcard.rule.units import convert

if TYPE_CHECKING:
    from fieldcard.spec import Spec
    from fieldcard.spec.dose import DoseSpec

BAND_WIDTHS = (0.08, 0.04)  # about how much a band spans, as a share of its weight: coarse, then fine
MOST_BANDS = 90
# The most that one syringe mark may be, as a share of a middling animal's dose and of the lightest's.
COARSEST = (0.10, 0.25)
_SAFE_SIDE = {"over": "low", "under": "high"}


@dataclass(frozen=True)
class Doses:
    rule: Rule
    drug: "DoseSpec"
    side: str | None  # "low" or "high": which way volumes are rounded
    edges: Floats  # band i runs from edges[i] up to, but not including, edges[i + 1]
    volumes: Floats
    resolution: float  # of the weights that name the bands

    @classmethod
    def of(cls, rule: Rule, spec: "Spec", width: float) -> Self:
        drug = spec.dose
        assert drug
        side = _SAFE_SIDE.get(rule.loss.danger or "", drug.safe_side)
        if drug.safe_side not in (None, side):
            raise InputError(
                f"{spec.where('dose', 'safe_side')}: {drug.drug} should err {drug.safe_side}, but the loss "
                f"makes this rule err {side}. Use a card whose loss suits the drug."
            )
        lightest, heaviest = _weights(rule)
        if lightest <= 0:
            raise InputError(f"{spec.where('dose')}: a dose table needs estimates that are all above zero.")
        per_unit = convert(1.0, rule.target.unit, "kg") * drug.mg_per_kg / drug.mg_per_ml
        cap = (drug.max_mg or np.inf) / drug.mg_per_ml
        for weight, limit in zip(((lightest + heaviest) / 2, lightest), COARSEST, strict=True):
            if drug.syringe_step > limit * (volume := min(per_unit * weight, cap)):
                raise InputError(
                    f"{spec.where('dose', 'syringe_step')}: marks of {plain(drug.syringe_step)} mL are too "
                    f"coarse for a dose of {volume:.2g} mL. Use a finer syringe, or a weaker solution."
                )
        edges = _edges(lightest, heaviest, max(width, 2 * log(heaviest / lightest) / MOST_BANDS))
        # Each volume suits the end of its band at which an error would do more harm.
        weights = {"low": edges[:-1], "high": edges[1:], None: (edges[:-1] + edges[1:]) / 2}[side]
        marks = np.round(per_unit * weights / drug.syringe_step, 6)
        marks = {"low": np.floor, "high": np.ceil, None: np.rint}[side](marks)
        volumes = np.round(np.minimum(marks, np.floor(cap / drug.syringe_step + 1e-9)) * drug.syringe_step, 6)
        if drug.safe_range and volumes.max() + drug.syringe_step > cap:
            # Past this weight, the capped dose is under the safe range, so the table gives none.
            limit = volumes.max() * drug.mg_per_ml / drug.safe_range[0] / convert(1.0, rule.target.unit, "kg")
            edges = edges[: max(2, int(np.searchsorted(edges, limit, side="right")))]
            volumes = volumes[: len(edges) - 1]
        starts = np.flatnonzero(np.diff(volumes, prepend=-1))
        resolution = min(1, 10.0 ** magnitude(np.diff(edges).min()))
        return cls(rule, drug, side, np.append(edges[starts], edges[-1]), volumes[starts], resolution)

    @property
    def table(self) -> DoseTable:
        drug = self.drug
        return DoseTable(
            drug.drug,
            drug.route,
            drug.mg_per_kg,
            drug.mg_per_ml,
            drug.approved_by,
            tuple(self.edges.tolist()),
            tuple(self.volumes.tolist()),
            drug.max_mg,
            self.resolution,
        )

    def volume(self, estimates: Floats) -> Floats:
        band = np.searchsorted(self.edges, estimates * (1 + 1e-12), side="right")
        return np.concatenate([[np.nan], self.volumes, [np.nan]])[band]

    def given(self, estimates: Floats, actual: Floats) -> Floats:
        """The mg/kg that each animal really gets."""
        return self.volume(estimates) * self.drug.mg_per_ml / convert(actual, self.rule.target.unit, "kg")


def _weights(rule: Rule) -> tuple[float, float]:
    """The least and greatest estimates that the card can give."""
    equation = rule.printed
    groups = [np.array([np.argmin(effects), np.argmax(effects)]) for effects in equation.effects]
    lightest, heaviest = equation.adjusted(equation.base_of(total_range(rule)), groups)
    return float(lightest), float(heaviest)


def _edges(lightest: float, heaviest: float, width: float) -> Floats:
    def step_at(weight: float) -> float:
        return next(round_steps(weight * width, weight * width / 10))

    first = step_at(lightest)
    edges = [round(floor(lightest / first) * first, 9)]
    while edges[-1] <= heaviest:
        step = step_at(edges[-1])
        edges.append(multiples(step, edges[-1] + step / 2, edges[-1] + 2 * step)[0])
    return np.array(edges)
