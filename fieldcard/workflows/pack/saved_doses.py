"""Bring the doses of a saved card up to its spec and to today's limits, without the data."""

from dataclasses import replace

from fieldcard.errors import Problem, VerificationError
from fieldcard.rule import Rule
from fieldcard.rule.card import FORMAT, Card
from fieldcard.spec import Spec
from fieldcard.verify.aids_and_doses import verify_from_saved_check
from fieldcard.verify.format_2_doses import list_chart_faults, restore_limits
from fieldcard.verify.record import SystemResult
from fieldcard.verify.verification import Verification
from fieldcard.workflows.pack.fingerprints import fingerprint_gate_settings


def update_doses(
    spec: Spec, saved: Card, verification: Verification, *, is_same: bool, may_change: bool
) -> tuple[Card, Verification, list[Problem]]:
    """Verify the spec's doses from the saved check. If the spec `is_same`, keep a chart that passes."""
    rules, results, notes = dict(saved.rules), {}, []
    for system, old in verification.systems.items():
        rule = saved.rules[system]
        if is_same and (kept := _keep_chart(spec, rule, old)):
            results[system] = kept
            continue
        chart, results[system] = verify_from_saved_check(spec, rule, old)
        rules[system] = replace(rule, doses=chart)
        if system == saved.system and spec.dose:
            if not may_change:
                raise refuse_old_chart(rule)
            cause = "The doses were verified on animals that were simulated from the saved check."
            notes.append(Problem("saved check", cause))
            cause = f"The dose chart is new, and replaces that of version {rule.code}."
            notes += [Problem("new chart", cause, "Have it approved again.")] * is_same
    verification = replace(verification, format=FORMAT, spec=fingerprint_gate_settings(spec), systems=results)
    return replace(saved, rules=rules), verification, notes


def refuse_old_chart(rule: Rule) -> VerificationError:
    cause = (
        f"The dose chart of version {rule.code} was made by an earlier release, and cannot be held to "
        "today's limits. Nothing was printed."
    )
    cure = "Build it again for a new chart, with a new version code, and have that approved."
    return VerificationError.of("old chart", cause, cure)


def _keep_chart(spec: Spec, rule: Rule, old: SystemResult) -> SystemResult | None:
    """Return the result for a chart of format 2 as it was printed, if it passes today's limits and gates."""
    if not rule.doses:
        return None
    sides = (drug.safe_side for drug in spec.drugs.values())
    drugs = tuple(replace(drug, safe_side=side) for drug, side in zip(rule.doses.drugs, sides, strict=True))
    stated = replace(rule, doses=replace(rule.doses, drugs=drugs))
    if list_chart_faults(stated, old):
        return None
    _, result = verify_from_saved_check(spec, rule, old, restore_limits(stated, old.doses))
    if old.rows:  # weighed animals have judged this very chart, and they outrank simulated ones
        return replace(result, passed=True, doses=old.doses)
    return result if result.passed else None
