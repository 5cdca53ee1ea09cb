"""Bring a verification of format 1 as near to today's gates as can be done without its data."""

from dataclasses import replace

from fieldcard.aids.doses.dosing import list_dosings
from fieldcard.aids.doses.fine_bands import BAND_WIDTH, make_fine_chart
from fieldcard.errors import VerificationError
from fieldcard.fit.sense import find_sense_problem
from fieldcard.fit.settings import with_direction
from fieldcard.rule import Rule
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.spec import Spec
from fieldcard.verify.gates.doses import apply_band_gate
from fieldcard.verify.intervals import find_claim
from fieldcard.verify.record import DoseResult, SystemResult


def migrate_result(spec: Spec, rule: Rule, result: SystemResult) -> SystemResult:
    """Work each claim out again from the saved counts, and apply the sense gate."""
    directed = replace(rule, measures=tuple(with_direction(measure, spec) for measure in rule.measures))
    if result.passed and (problem := find_sense_problem(directed, None)):
        raise VerificationError(
            f"{spec.path}: the saved rule may no longer be printed, since {problem}. "
            "Build it again with its data."
        )
    aids = {
        name: replace(aid, accuracy=find_claim(aid.score, aid.cross_validated))
        for name, aid in result.aids.items()
    }
    errs_safe = bool(rule.loss.danger) and not spec.model.formula
    chart = _remake_chart(spec, rule, result.doses[0]) if result.doses and result.passed else None
    return replace(result, aids=aids, errs_safe=errs_safe, dose_chart=chart)


def _remake_chart(spec: Spec, rule: Rule, saved: DoseResult) -> DoseChart:
    """Make the dose chart again, since format 1 saved only its fingerprint."""
    dosings = list_dosings(rule, spec)
    chart = make_fine_chart(dosings, saved.band_width or BAND_WIDTH)
    safe = all(gate.passed for gate in apply_band_gate(dosings[0], chart, chart.drugs[0]))
    if chart.format_1_fingerprint != saved.table or not safe:
        raise VerificationError(
            "The dose chart was verified by an earlier release, and this one would not print it. "
            "Run `fieldcard verify` again."
        )
    return chart
