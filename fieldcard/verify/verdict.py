"""Verify a rule and all its aids in one system of units."""

from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np

from fieldcard.aids.registry import AIDS, list_aids
from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule import Floats, Rule, percent_error
from fieldcard.rule.digits import significant
from fieldcard.spec import Spec
from fieldcard.verify.aid_results import Judge
from fieldcard.verify.comparisons import compare_formulas, summarise
from fieldcard.verify.counting import Errors
from fieldcard.verify.folds import Refit, Trial
from fieldcard.verify.gates import accuracy as gates
from fieldcard.verify.gates.doses import judge_doses
from fieldcard.verify.gates.weak_spots import WeakSpots
from fieldcard.verify.intervals import lower_bound
from fieldcard.verify.record import AidResult, SystemResult

UNCHECKED_END = 0.1  # of a range: data that stop further than this from an end have not checked it


@dataclass(frozen=True)
class Evidence:
    """The rows behind a verdict, for the report. They are never saved."""

    trial: Trial
    judged: tuple[Dataset, Floats]  # the rows that the gates judged, and the steps' estimates


def verify_rule(
    spec: Spec, rule: Rule, dataset: Dataset | None, refit: Refit
) -> tuple[SystemResult, Evidence | None]:
    trial = Trial.of(spec, rule, dataset, refit) if dataset else None
    tolerance = spec.verify.tolerance_in(rule.system)
    judge = Judge(
        rule, trial, tolerance, spec.verify.share, find_sense_problem(rule, trial.train if trial else None)
    )
    names = ["steps"] if judge.nonsense else list_aids(rule, both_units=spec.card.both_units)
    aids = {name: judge.result(name) for name in names}
    if "second scales" in aids and aids["nomogram"].passed:
        aids |= _shared_chart(judge, aids["nomogram"].design)
    dose = None
    if spec.dose and aids["steps"].passed:
        dose, aids = judge_doses(spec, judge, aids)
    result = SystemResult(
        passed=aids["steps"].passed and (not dose or all(gate.passed for gate in dose.gates)),
        code=rule.code,
        tolerance=tolerance,
        share=spec.verify.share,
        method=trial.method if trial else "no data",
        rows=len(dataset) if dataset else 0,
        likely=None,
        aids=aids,
        dose=dose,
    )
    if not trial:
        return result, None
    judged, out_of_fold = trial.readings(judge.reader("steps", aids["steps"].design))
    held_out = out_of_fold or judged
    result = replace(
        result,
        likely=_likely(*held_out),
        errs_safe=_shown_to_err_safe(rule, *judged, tolerance)
        if spec.model.formula
        else bool(rule.loss.danger),
        checked=_checked_ranges(rule, trial.dataset) if spec.model.formula else {},
        subgroups=WeakSpots.of(rule, judge.share, judge.parts, *held_out).subgroups(tolerance),
        tested=summarise(*judged, tolerance) if trial.method == "test rows" else None,
        comparisons=compare_formulas(spec, *held_out, tolerance),
    )
    return result, Evidence(trial, judged)


def _shown_to_err_safe(rule: Rule, rows: Dataset, estimates: Floats, tolerance: float) -> bool:
    """Say whether a formula clearly errs on the safe side for most animals, and passes the safe-side gate."""
    danger, errors = rule.loss.danger, Errors.in_percent(rows, estimates)
    if not danger:
        return False
    sides, score = errors.within(0), errors.within(tolerance)
    safe = sides.under if danger == "over" else sides.over
    return lower_bound(safe, sides) > 50 and gates.is_accurate(score, danger, share=0)


def _checked_ranges(rule: Rule, rows: Dataset) -> dict[str, tuple[float, float]]:
    """Return the span of the data for each measure whose range reaches clearly beyond it.

    If there is such a measure, the span of the estimates is given too, under the target's column.
    """
    checked = {}
    for m in rule.measures:
        values = rows.animals.measures[m.column]
        low = max(m.low, significant(floor(values.min() / m.step + 1e-9) * m.step, 9))
        high = min(m.high, significant(ceil(values.max() / m.step - 1e-9) * m.step, 9))
        if max(low - m.low, m.high - high) > UNCHECKED_END * (m.high - m.low) or 0 < 1.25 * m.low < low:
            checked[m.column] = low, high
    estimates = rule.estimate(rows.animals)
    if checked and np.isfinite(estimates).any():  # a dose table is entered by the estimate
        checked[rule.target.column] = (
            significant(np.nanmin(estimates), 3),
            significant(np.nanmax(estimates), 3),
        )
    return checked


def _shared_chart(judge: Judge, preferred: str) -> dict[str, AidResult]:
    """Both systems of units are drawn on one chart, so both must pass in one design."""
    for design in (preferred, *(design for level in AIDS["nomogram"] for design in level)):
        pair = {name: judge.result(name, design) for name in ("nomogram", "second scales")}
        if all(result.passed for result in pair.values()):
            return pair
    return {"second scales": AidResult(False, reason="no one chart has room for both systems of units")}


def _likely(rows: Dataset, estimates: Floats) -> tuple[int, int] | None:
    errors = percent_error(rows.actual, estimates)
    errors = errors[np.isfinite(errors)]
    if not errors.size:
        return None
    low, high = np.percentile(errors, [5, 95]).round(6)
    return floor(low), ceil(high)
