"""Bring a verification of format 1 as near to today's gates as can be done without its data."""

from msgspec.structs import replace

from fieldcard.rule import Rule
from fieldcard.spec import Spec
from fieldcard.verify.record import SystemResult


def migrate_result(spec: Spec, rule: Rule, result: SystemResult) -> SystemResult:
    return replace(result, errs_safe=bool(rule.loss.danger) and not spec.model.formula)
