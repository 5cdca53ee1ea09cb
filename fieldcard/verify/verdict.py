"""Verify a rule and all its aids in one system of units."""

from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np

from fieldcard.aids.doses.error_spread import ErrorSpread
from fieldcard.aids.steps import STEPS, TOO_LONG
from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import InputError, Problem
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule import ErrorUnit, Floats, Rule, percent_error
from fieldcard.rule.digits import significant
from fieldcard.rule.drug import Drug
from fieldcard.rule.expression.tree import find_extremes, reaches_zero
from fieldcard.spec import Spec
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.aids_and_doses import verify_aids_and_doses
from fieldcard.verify.compare_formulas import evaluate_comparison
from fieldcard.verify.counting import Errors
from fieldcard.verify.dose_judge import measure_spread
from fieldcard.verify.folds import Holdout, Refit
from fieldcard.verify.gates.accuracy import is_accurate
from fieldcard.verify.gates.weak_spots import WeakSpots
from fieldcard.verify.intervals import find_firmness, find_lower_bound, find_share_interval
from fieldcard.verify.record import YARDSTICK, Comparison, SystemResult

UNCHECKED_END = 0.1  # of a range: data that stop further than this from an end have not checked it
CLINICAL_LIMITS = (10.0, 20.0)  # percent of the actual value
_OWN_PAGE = {"nomogram", "table", "tape"}  # the aids that can be printed without the steps


@dataclass(frozen=True)
class Evidence:
    """The report needs these rows behind a verdict. They are never saved."""

    holdout: Holdout
    judged: tuple[Dataset, Floats]  # the rows that the gates judged, and the steps' estimates
    drugs: tuple[Drug, ...]  # as their labels give them, whether or not their chart passed
    advice: tuple[Problem, ...] = ()  # why a fit missed its tolerance, and what would help


def verify_rule(
    spec: Spec, rule: Rule, dataset: Dataset | None, refit: Refit
) -> tuple[Rule, SystemResult, Evidence | None]:
    """Put a rule and its aids through the gates, and give it its doses. Without data there is no evidence."""
    holdout = Holdout.of(spec, rule, dataset, refit) if dataset else None
    tolerance, unit, share = spec.tolerance_in(rule.system), rule.error_unit, spec.verify.share
    sense_problem = find_sense_problem(rule, holdout.train if holdout else None)
    verifier = AidVerifier(rule, holdout, tolerance, share, sense_problem, bool(spec.dose))
    steps, spread = verifier.result(STEPS.id), None
    if steps.design == TOO_LONG and spec.dose:
        cause = "the rule is too long for calculator steps, which a card with doses needs."
        raise InputError.of(
            "long dosing rule", cause, "Simplify it, or remove the doses.", spec.where("model")
        )
    if holdout and steps.passed and rule.target.is_weight:
        spread = measure_spread(holdout.estimate_all(verifier.make_reader(STEPS.id, steps.design)))
    assumed = ErrorSpread.assume(spec.verify.scatter)
    dosed = verify_aids_and_doses(spec, verifier, {STEPS.id: steps}, spread or assumed)
    has_page = steps.design != TOO_LONG or any(dosed.aids[k].passed for k in dosed.aids.keys() & _OWN_PAGE)
    result = SystemResult(
        passed=has_page and steps.passed and dosed.passed,
        code=rule.code,
        tolerance=tolerance,
        share=share,
        method=holdout.method if holdout else "no data",
        rows=len(dataset) if dataset else 0,
        likely=None,
        aids=dosed.aids,
        doses=dosed.doses,
        error_unit=unit,
        needs_within=not unit.absolute and _reaches_zero(rule, dataset),
        spread=spread,
    )
    dosed_rule = replace(rule, doses=dosed.chart if result.passed else None)
    if not holdout or not steps.score:
        return dosed_rule, result, None
    judged, out_of_fold = holdout.estimate(verifier.make_reader(STEPS.id, steps.design))
    rows, estimates = out_of_fold or judged
    formulas = (
        _summarise(unit, rows, evaluate_comparison(spec, each, rows), tolerance, each.formula, each.citation)
        for each in spec.compare
    )
    published, danger = bool(spec.model.formula), rule.loss.danger
    result = replace(
        result,
        likely=_find_likely_range(unit, rows, estimates),
        errs_safe=bool(danger) and (not published or _is_shown_to_err_safe(rule, *judged, tolerance)),
        checked=_find_checked_ranges(rule, holdout.dataset) if published else {},
        subgroups=WeakSpots(rule, share, verifier.row_groups, rows, estimates).subgroups(tolerance),
        tested=_summarise(unit, *judged, tolerance) if holdout.method == "test rows" else None,
        comparisons=(_summarise(unit, rows, estimates, tolerance), *formulas),
        firmness=find_firmness(steps.score, steps.cross_validated, danger, share),
        yardstick=None if unit.absolute else Errors.in_unit(unit, *judged).within(YARDSTICK),
    )
    drugs = tuple(dose.to_drug() for dose in spec.drugs.values())
    return dosed_rule, result, Evidence(holdout, judged, drugs)


def _summarise(
    unit: ErrorUnit, rows: Dataset, estimates: Floats, tolerance: float, formula: str = "", citation: str = ""
) -> Comparison:
    errors = Errors.in_unit(unit, rows, estimates)
    score, known = errors.within(tolerance), errors.values[np.isfinite(errors.values)]
    # With the two exchanged, the error is a share of the actual value.
    of_actual = Errors.of(percent_error(estimates, rows.actual), rows.individuals)
    clinical = tuple((limit, of_actual.within(limit)) for limit in CLINICAL_LIMITS if not unit.absolute)
    bias = round(float(np.median(known)), 9 if unit.absolute else 3) if known.size else None
    return Comparison(score, clinical, bias, formula, citation, find_share_interval(score))


def _is_shown_to_err_safe(rule: Rule, rows: Dataset, estimates: Floats, tolerance: float) -> bool:
    """Say whether a formula clearly errs on the safe side for most animals, and passes the safe-side gate."""
    errors, danger = Errors.in_unit(rule.error_unit, rows, estimates), rule.loss.danger
    sides = errors.within(0)
    safe = sides.under if danger == "over" else sides.over
    return find_lower_bound(safe, sides) > 50 and is_accurate(errors.within(tolerance), danger, share=0)


def _find_checked_ranges(rule: Rule, rows: Dataset) -> dict[str, tuple[float, float]]:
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
    if checked and (known := estimates[np.isfinite(estimates)]).size:
        checked[rule.target.column] = significant(known.min(), 3), significant(known.max(), 3)
    return checked


def _find_likely_range(unit: ErrorUnit, rows: Dataset, estimates: Floats) -> tuple[float, float] | None:
    errors = unit.measure(rows.actual, estimates)
    if not np.isfinite(errors).any():
        return None
    low, high = np.percentile(errors[np.isfinite(errors)], [5, 95]).round(9 if unit.absolute else 6)
    return 0 - unit.round_up(-low, abs(high)), unit.round_up(high, abs(low))


def _reaches_zero(rule: Rule, rows: Dataset | None) -> bool:
    """Say whether the data or a formula reach zero. A fit that goes there alone may be merely a poor one."""
    values = rows.actual if rows else np.empty(0)
    if rule.origin and rule.origin.formula and not (rows and rule.target.is_weight):
        values = np.append(values, find_extremes(rule.printed.expression, rule.ranges))
    return reaches_zero(float(values.min()), float(values.max()))
