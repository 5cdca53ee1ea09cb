"""Verify a rule's aids and its dose chart in order: some aids decide the chart, and others follow it."""

from dataclasses import replace
from typing import NamedTuple

from fieldcard.aids.doses.dosing import check_sites, plan_dosing
from fieldcard.aids.doses.error_spread import ErrorSpread
from fieldcard.aids.kind import AidKind, Extras
from fieldcard.aids.nomogram import SHEET_NOMOGRAM
from fieldcard.aids.pictures import can_draw_route
from fieldcard.aids.registry import AID_KINDS
from fieldcard.aids.steps import STEPS
from fieldcard.rule import Rule
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.spec import Spec
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.dose_judge import DoseJudge
from fieldcard.verify.gates.same_band import apply_same_band_gate
from fieldcard.verify.record import AidResult, DoseResult, SystemResult

AidResults = dict[str, AidResult]
_DOSE_GATES = (" accuracy", " safe side")  # the ends of their names, which begin with a drug's


class DoseVerdict(NamedTuple):
    chart: DoseChart | None
    doses: tuple[DoseResult, ...]
    aids: AidResults  # one whose doses fail the gates is no longer passed

    @property
    def passed(self) -> bool:
        return all(dose.passed for dose in self.doses)


def verify_aids_and_doses(
    spec: Spec, verifier: AidVerifier, known: AidResults, spread: ErrorSpread, chart: DoseChart | None = None
) -> DoseVerdict:
    """Verify the aids that are not `known`, which must hold the steps. Choose a chart if none is given."""
    if verifier.sense_problem:
        return DoseVerdict(None, (), known)
    if not (spec.dose and known[STEPS.id].passed):
        return DoseVerdict(None, (), _verify_aids(spec, verifier, known))
    dosing = plan_dosing(verifier.rule, spec)
    aids = _verify_aids(spec, verifier, known, before_chart=True)
    found = chart or DoseJudge(verifier, spread).choose_chart(dosing, aids)
    if not isinstance(found, DoseChart):
        return DoseVerdict(None, tuple(found), aids)
    check_sites(spec, found)
    judge = DoseJudge(verifier.with_chart(found), spread)
    aids = _verify_aids(spec, judge.verifier, aids)
    aids = {name: _check_bands(judge.verifier.rule, name, aid) for name, aid in aids.items()}
    aids = {name: judge.judge_aid(found, name, aid) for name, aid in aids.items()}
    return DoseVerdict(found, tuple(judge.judge_drug(found, drug, aids) for drug in found.drugs), aids)


def _verify_aids(
    spec: Spec, verifier: AidVerifier, known: AidResults, *, before_chart: bool = False
) -> AidResults:
    is_drawn = all(can_draw_route(dose.route, dose.unit) for dose in spec.drugs.values())
    extras = Extras(both_units=spec.card.both_units, doses=bool(spec.dose), routes_are_drawn=is_drawn)
    kinds = [k for k in AID_KINDS.values() if k.applies(verifier.rule, extras)]
    kinds = [kind for kind in kinds if not (before_chart and kind.follows_bands)]
    aids = {kind.id: known.get(kind.id) or verifier.result(kind.id) for kind in kinds}
    for kind in kinds:
        if kind.drawn_on and kind.id not in known and (base := aids[kind.drawn_on.id]).passed:
            aids |= _verify_together(verifier, kind.drawn_on, kind, base.design)
    return aids


def _check_bands(rule: Rule, name: str, aid: AidResult) -> AidResult:
    """Fail an aid that can give an animal another band than the steps do."""
    if not (aid.passed and (gate := apply_same_band_gate(name, aid.design, rule))):
        return aid
    gates = (*(each for each in aid.gates if each.name != gate.name), gate)  # a saved result has its own
    return replace(aid, passed=gate.passed, reason="" if gate.passed else str(gate), gates=gates)


def _verify_together(verifier: AidVerifier, base: AidKind, added: AidKind, preferred: str) -> AidResults:
    """Find one design in which both aids of a shared chart pass."""
    for design in dict.fromkeys((preferred, *base.preferred, *base.all_designs)):
        pair = {kind.id: verifier.result(kind.id, design) for kind in (base, added)}
        if all(result.passed for result in pair.values()):
            return pair
    return {added.id: AidResult(False, reason="no one chart has room for both systems of units")}


def verify_from_saved_check(
    spec: Spec, rule: Rule, saved: SystemResult, approved: DoseChart | None = None
) -> tuple[DoseChart | None, SystemResult]:
    """Without the weighed animals, verify the spec's doses, or else the `approved` chart as it stands."""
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
