"""Verify doses from a rule's saved check, when the weighed animals are not at hand."""

from dataclasses import replace

from fieldcard.aids.doses.error_spread import ErrorSpread
from fieldcard.aids.nomogram import SHEET_NOMOGRAM
from fieldcard.aids.registry import AID_KINDS
from fieldcard.rule import Rule
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.spec import Spec
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.aids_and_doses import verify_aids_and_doses
from fieldcard.verify.record import AidResult, SystemResult

_DOSE_GATES = (" accuracy", " safe side")  # the ends of their names, which begin with a drug's


def verify_from_saved_check(
    spec: Spec, rule: Rule, saved: SystemResult, approved: DoseChart | None = None
) -> tuple[DoseChart | None, SystemResult]:
    """Give the saved result the spec's doses, or else verify the `approved` chart again as it stands."""
    rule = replace(rule, wording=None, doses=None)
    known = {name: aid if approved else _without_dose_gates(aid) for name, aid in saved.aids.items()}
    # An aid that follows the bands is designed again, unless the weighed animals failed it.
    stands = {name for name, aid in known.items() if aid.score and not aid.passed}
    kept = {name: aid for name, aid in known.items() if name in stands or not AID_KINDS[name].follows_bands}
    # Formats 1 and 2 saved only the 5th and 95th percentiles of the errors.
    assumed = (
        ErrorSpread.assume_between(*saved.likely) if saved.likely else ErrorSpread.assume(spec.verify.scatter)
    )
    verifier = AidVerifier(rule, None, saved.tolerance, saved.share, None, bool(spec.dose))
    verdict = verify_aids_and_doses(spec, verifier, kept, saved.spread or assumed, approved)
    aids = {
        name: aid if name in kept else _with_least_claim(aid, saved.steps, known.get(name, saved.steps))
        for name, aid in verdict.aids.items()
        if name in kept or name != SHEET_NOMOGRAM.id  # the sheet then has the pocket chart, which was checked
    }
    passed = saved.steps.passed and verdict.passed
    return verdict.chart if passed else None, replace(saved, passed=passed, aids=aids, doses=verdict.doses)


def _without_dose_gates(aid: AidResult) -> AidResult:
    """Return an aid's result as it was before any drug's gates failed it."""
    own = tuple(gate for gate in aid.gates if not gate.name.endswith(_DOSE_GATES))
    return aid if own == aid.gates else replace(aid, passed=True, reason="", gates=own)


def _with_least_claim(aid: AidResult, *checked: AidResult) -> AidResult:
    """A new design was never read on the animals, so it claims no more than the designs that were."""
    least = min((each for each in checked if each.score), key=lambda each: each.accuracy or 0, default=aid)
    return replace(aid, score=least.score, accuracy=least.accuracy, interval=least.interval)
