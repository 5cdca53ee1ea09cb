"""Bring the doses of a saved verification up to the spec and to today's limits, without the data."""

from dataclasses import replace

from fieldcard.errors import VerificationError
from fieldcard.rule import Rule
from fieldcard.rule.card import FORMAT, Card
from fieldcard.spec import Spec
from fieldcard.verify.format_2_doses import list_chart_faults, restore_limits
from fieldcard.verify.record import SystemResult
from fieldcard.verify.saved_check import verify_from_saved_check
from fieldcard.verify.verification import Verification
from fieldcard.workflows.pack.fingerprints import fingerprint_gate_settings


def update_doses(
    spec: Spec, saved: Card, verification: Verification, *, is_same: bool, may_change: bool
) -> tuple[Verification, list[str]]:
    """Return the verification and some notes. If the spec `is_same`, a chart that still passes is kept."""
    results, notes = {}, []
    for system, old in verification.systems.items():
        rule = saved.rules[system]
        kept = _keep_chart(spec, rule, old) if is_same else None
        results[system] = kept or verify_from_saved_check(spec, rule, old)
        if kept or system != saved.system or not spec.dose:
            continue
        if not may_change:
            raise VerificationError(
                f"The dose chart of version {rule.code} was made by an earlier release, and cannot be held "
                "to today's limits. Nothing was printed. Run `fieldcard build` for a new chart, with a new "
                "version code, and have it approved again."
            )
        notes.append("The doses were verified on animals that were simulated from the saved check.")
        if is_same:
            notes.append(
                f"The dose chart is new, and replaces that of version {rule.code}. Have it approved again."
            )
    return replace(verification, format=FORMAT, spec=fingerprint_gate_settings(spec), systems=results), notes


def _keep_chart(spec: Spec, rule: Rule, old: SystemResult) -> SystemResult | None:
    """Return the result for a chart of format 2 as it was printed, if it passes today's limits and gates."""
    if not rule.doses:
        return None
    sides = (drug.safe_side for drug in spec.drugs.values())
    drugs = tuple(replace(drug, safe_side=side) for drug, side in zip(rule.doses.drugs, sides, strict=True))
    stated = replace(rule, doses=replace(rule.doses, drugs=drugs))
    if list_chart_faults(stated, old):
        return None
    result = verify_from_saved_check(spec, rule, old, restore_limits(stated, old.doses))
    # Weighed animals have judged this very chart, and they outrank simulated ones.
    doses = old.doses if old.rows else result.doses
    return (
        replace(result, passed=True, doses=doses, dose_chart=rule.doses)
        if old.rows or result.passed
        else None
    )
