"""Verify a rule and all its aids in one system of units."""

from dataclasses import dataclass
from math import ceil, floor

import numpy as np

from fieldcard.aids.catalogue import AIDS, aids_for
from fieldcard.dataset.model import Dataset
from fieldcard.fit import nonsense
from fieldcard.rule import Floats, Rule, percent_error
from fieldcard.spec import Spec
from fieldcard.verify.dosing import judge_doses
from fieldcard.verify.judge import Judge
from fieldcard.verify.record import AidResult, SystemResult
from fieldcard.verify.trial import Trial


@dataclass(frozen=True)
class Evidence:
    """The rows behind a verdict, for the report. They are never saved."""

    trial: Trial
    judged: tuple[Dataset, Floats]  # the rows that the gates judged, and the steps' estimates
    held_out: tuple[Dataset, Floats]  # every row, estimated by a rule that did not see it


def verify_rule(spec: Spec, rule: Rule, dataset: Dataset | None) -> tuple[SystemResult, Evidence | None]:
    trial = Trial.of(spec, rule, dataset) if dataset else None
    tolerance = spec.verify.tolerance_in(rule.system)
    judge = Judge(rule, trial, tolerance, spec.verify.share, nonsense(rule, trial.train if trial else None))
    names = ["steps"] if judge.nonsense else aids_for(rule, both_units=spec.card.both_units)
    aids = {name: judge.result(name) for name in names}
    if "second scales" in aids and aids["nomogram"].passed:
        aids |= _shared_chart(judge, aids["nomogram"].design)
    dose = None
    if spec.dose and aids["steps"].passed:
        dose, aids = judge_doses(spec, judge, aids)
    evidence = None
    if trial:
        judged, out_of_fold = trial.readings(judge.reader("steps", aids["steps"].design))
        evidence = Evidence(trial, judged, out_of_fold or judged)
    result = SystemResult(
        passed=aids["steps"].passed and (not dose or all(gate.passed for gate in dose.gates)),
        code=rule.code,
        tolerance=tolerance,
        share=spec.verify.share,
        method=trial.method if trial else "no data",
        rows=len(dataset) if dataset else 0,
        likely=_likely(*evidence.held_out) if evidence else None,
        aids=aids,
        dose=dose,
        errs_safe=bool(rule.loss.danger) and not spec.model.formula,
    )
    return result, evidence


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
