"""The dose gates: the chart keeps near each label, and the animals really get a dose in the safe range."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fieldcard.aids.doses.limits import SAFE_SIDES, find_dose_limits
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Drug, describe_dose
from fieldcard.rule.units import convert
from fieldcard.verify.counting import Errors
from fieldcard.verify.folds import Estimated
from fieldcard.verify.gates.accuracy import apply_accuracy_gates
from fieldcard.verify.record import Gate, Score

_DANGER = {side: danger for danger, side in SAFE_SIDES.items()}
_SAVED_DIGITS = 0.005  # format 2 saved a label's dose to three digits


def apply_label_gates(chart: DoseChart, drug: Drug, weight_unit: str) -> list[Gate]:
    """Check both ends of every band against the safe range, and against the limits around the stated dose."""
    least, most = chart.find_dose_range(drug, weight_unit)
    limits = {"bands": drug.safe_range, "label": find_dose_limits(replace(drug, safe_range=None))}
    gates = []
    for name, ends in limits.items():
        if ends:
            slack = _SAVED_DIGITS if name == "label" else 1e-9
            inside = ends[0] * (1 - slack) <= least and most <= ends[1] * (1 + slack)
            figure = f"bands give {describe_dose(drug, least, most)}"
            gates.append(Gate(name, inside, figure, f"within {describe_dose(drug, *ends)}"))
    return gates


def find_doses_given(chart: DoseChart, drug: Drug, estimated: Estimated) -> Estimated:
    """Return the dose for each kg that the animals really get, without those whose band says "No dose"."""
    rows, estimates = estimated
    kg = convert(rows.actual, rows.target.unit, "kg")
    given = drug.amount_in(chart.find_bands(estimates)) * drug.strength / kg
    kept = np.flatnonzero(np.isfinite(given) | np.isnan(estimates))  # no estimate at all is a miss
    return rows.take(kept), given[kept]


def score_doses(given: Estimated, low: float, high: float) -> Score:
    rows, doses = given
    # Negated, a dose above the range counts as "over".
    return Errors.of(-doses, rows.individuals, rows.herds).score(-high, -low)


def apply_range_gates(drug: Drug, score: Score, share: float) -> list[Gate]:
    """Apply the accuracy and safe-side gates to a drug that has a safe range, if any animal gets it."""
    if not (drug.safe_range and score.rows):
        return []
    danger = _DANGER[drug.safe_side] if drug.safe_side else None
    return apply_accuracy_gates(score, danger, share, describe_dose(drug, *drug.safe_range))


def apply_herd_gates(chart: DoseChart, estimated: Estimated, share: float) -> Iterator[Gate]:
    """Yield the range gates of every drug for these animals. Each is named for its drug."""
    for drug in chart.drugs:
        if drug.safe_range:
            score = score_doses(find_doses_given(chart, drug, estimated), *drug.safe_range)
            yield from name_gates(drug, apply_range_gates(drug, score, share))


def name_gates(drug: Drug, gates: Sequence[Gate]) -> list[Gate]:
    return [replace(gate, name=f"{drug.name} {gate.name}") for gate in gates]
