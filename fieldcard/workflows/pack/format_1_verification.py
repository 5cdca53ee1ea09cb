"""Bring a verification of format 1 as near to today's gates as can be done without its data."""

from dataclasses import replace

from fieldcard.errors import VerificationError
from fieldcard.fit.directions import with_direction
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule import Rule
from fieldcard.spec import Spec
from fieldcard.verify.intervals import find_claim
from fieldcard.verify.record import SystemResult


def migrate_result(spec: Spec, rule: Rule, result: SystemResult) -> SystemResult:
    """Work each claim out again from the saved counts, and apply the sense gate."""
    directed = replace(rule, measures=tuple(with_direction(measure, spec) for measure in rule.measures))
    if result.passed and (problem := find_sense_problem(directed, None)):
        cause = f"the saved rule may no longer be printed, since {problem}."
        raise VerificationError.of("unsound rule", cause, "Build it again with its data.", spec.path)
    aids = {
        name: replace(aid, accuracy=find_claim(aid.score, aid.cross_validated))
        for name, aid in result.aids.items()
    }
    errs_safe = bool(rule.loss.danger) and not spec.model.formula
    return replace(result, aids=aids, errs_safe=errs_safe)
