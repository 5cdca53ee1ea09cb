"""Go on from a card that was saved earlier: with its spec, or alone."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from fieldcard.aids.nomogram import SECOND_SCALES
from fieldcard.aids.registry import AID_KINDS
from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError, Problem, VerificationError
from fieldcard.fingerprint import fingerprint
from fieldcard.fit.directions import with_direction
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule import Rule
from fieldcard.rule.card import FILE_NAME, FORMAT, Card, read_rule
from fieldcard.spec import Spec
from fieldcard.verify.format_2_doses import list_chart_faults
from fieldcard.verify.intervals import find_claim
from fieldcard.verify.record import AidResult, SystemResult
from fieldcard.verify.verification import Verification, read_verification
from fieldcard.workflows.pack.fingerprints import fingerprint_gate_settings
from fieldcard.workflows.pack.saved_doses import refuse_old_chart, update_doses
from fieldcard.workflows.pack.wording import fingerprint_templates


class SavedCard(NamedTuple):
    card: Card
    verification: Verification | None  # None unless one lies beside it, and is of this very rule
    path: Path  # of its rule.json, for messages

    @classmethod
    def read(cls, files: CardFiles, name: str = FILE_NAME) -> Self:
        card = read_rule(name, files)
        return cls(card, read_verification(files.locate(name), card, files.held), files.locate(name))

    @classmethod
    def at(cls, path: Path) -> Self:
        """Read a rule.json, or the one in a folder."""
        return cls(card := read_rule(path), read_verification(path, card), path)

    def check_verified(self) -> Verification:
        if not self.verification:
            cause = f"{self.path} is not verified, or was edited after verification. Nothing was printed."
            raise VerificationError.of("not verified", cause, "Verify it, or build it again.")
        return self.verification


def update_verification(
    spec: Spec, saved: SavedCard, *, has_data: bool, may_change_doses: bool
) -> tuple[Card, Verification, list[Problem]]:
    """Bring a saved verification up to today's format, and up to the spec's doses if they may change."""
    card, verification, notes = saved.card, saved.check_verified(), []
    is_same = verification.spec == fingerprint_gate_settings(spec)
    if not (is_same or (may_change_doses and _has_same_check(spec, verification))):
        cause = f"{saved.path} is not verified for the spec's changed gates or doses. Nothing was printed."
        if has_data or _has_same_check(spec, verification):
            raise VerificationError.of("not verified", cause, "Verify it, or build it again.")
        raise VerificationError.of("changed without data", cause, "Undo that, or get its data.")
    if verification.format == 1:
        results = {
            key: migrate_result(spec, card.rule(key), old) for key, old in verification.systems.items()
        }
        verification = replace(verification, systems=results)
        cause = "This rule was verified by an earlier release."
        notes.append(Problem("earlier release", cause, "Build it again with its data."))
    if not is_same or (spec.dose and verification.format < FORMAT):
        card, verification, said = update_doses(
            spec, card, verification, is_same=is_same, may_change=may_change_doses
        )
        notes += said
    return card, verification, notes


def open_alone(saved: SavedCard, units: str | None) -> tuple[Card, Verification]:
    """Check that a card can be printed as it was verified, with no spec to say otherwise."""
    card, verification = replace(saved.card, system=saved.card.rule(units).system), saved.check_verified()
    rule, result, look = card.rule(), verification.systems[card.system], card.look
    if not (wording := rule.wording) or verification.format == 1:
        cause = f"{saved.path} is from release 0.1.0, which did not save all that a card needs."
        raise InputError.of("needs its spec", cause, "Print it from its spec.")
    marks = {name: fingerprint(content) for name, content in card.files.items()}
    shown = {(c.column, level, mark) for c in wording.columns for level, mark in c.pictures}
    held = {
        (c, level, marks.get(name)) for c, names in look.pictures.items() for level, name in names.items()
    }
    own = marks.get(look.drawing, ""), fingerprint_templates(card.files)
    if own != (wording.drawing, wording.templates) or not shown <= held:
        cause = f"{saved.path} does not hold the pictures and templates that were verified with it."
        raise InputError.of("needs its spec", cause, "Print it from its spec.")
    if rule.doses and verification.format < FORMAT:
        if list_chart_faults(rule, result):
            raise refuse_old_chart(rule)
        outdated = AidResult(False, reason="it was made before it had to give the steps' dose band")
        aids = {name: outdated if AID_KINDS[name].follows_bands else aid for name, aid in result.aids.items()}
        verification = replace(
            verification, systems=verification.systems | {card.system: replace(result, aids=aids)}
        )
    return card, verification


def _has_same_check(spec: Spec, verification: Verification) -> bool:
    """Say whether a saved check of the weights still answers the spec, so that only its doses can differ."""
    return all(
        (result.tolerance, result.share) == (spec.tolerance_in(system), spec.verify.share)
        and (not spec.card.both_units or SECOND_SCALES.id in result.aids)
        for system, result in verification.systems.items()
    )


def migrate_result(spec: Spec, rule: Rule, result: SystemResult) -> SystemResult:
    """Work out each claim of a verification of format 1 again from its counts, and apply the sense gate."""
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
