"""Score the rule and the formulas under [[compare]] on the same animals."""

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Floats, percent_error
from fieldcard.spec import Spec
from fieldcard.verify.compare_formulas import evaluate_comparison
from fieldcard.verify.counting import Errors
from fieldcard.verify.record import Comparison

CLINICAL = (10, 20)  # percent of the actual value


def compare_formulas(
    spec: Spec, rows: Dataset, estimates: Floats, tolerance: float
) -> tuple[Comparison, ...]:
    """Return the figures of the rule's estimates, and then those of each formula."""
    formulas = (
        summarise(rows, evaluate_comparison(spec, each, rows), tolerance, each.formula, each.citation)
        for each in spec.compare
    )
    return summarise(rows, estimates, tolerance), *formulas


def summarise(
    rows: Dataset, estimates: Floats, tolerance: float, formula: str = "", citation: str = ""
) -> Comparison:
    errors = Errors.in_percent(rows, estimates)
    known = errors.values[np.isfinite(errors.values)]
    # With the two exchanged, the error is a share of the actual value.
    of_actual = Errors.of(percent_error(estimates, rows.actual), rows.individuals)
    return Comparison(
        errors.within(tolerance),
        tuple((float(limit), of_actual.within(limit)) for limit in CLINICAL),
        round(float(np.median(known)), 3) if known.size else None,
        formula,
        citation,
    )
