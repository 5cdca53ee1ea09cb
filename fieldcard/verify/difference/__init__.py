"""Whether the cards of an old rule can stay in the field, now that there is a new one."""

from pathlib import Path

from msgspec import Struct

from fieldcard.rule import Rule
from fieldcard.rule.saved import read_rule
from fieldcard.verify.difference.changes import NONE, Change, claim_changes, rule_changes
from fieldcard.verify.difference.largest import Largest, largest_change
from fieldcard.verify.saved import Verification, verification_for


class CardDifference(Struct, frozen=True):
    """Of the cards in one system of units."""

    system: str
    old_code: str
    new_code: str
    replace: bool
    verdict: str
    changes: tuple[Change, ...]
    largest: Largest | None  # None if no animal gets an estimate from both


class Difference(Struct, frozen=True):
    replace: bool
    cards: tuple[CardDifference, ...]
    notes: tuple[str, ...]


def diff(old: str | Path, new: str | Path) -> Difference:
    """Compare two rule.json files, or the folders that hold them."""
    before, after = read_rule(Path(old)), read_rule(Path(new))
    checks = verification_for(Path(old), before), verification_for(Path(new), after)
    wording = [
        Change(what, was or NONE, now or NONE)
        for what, was, now in (
            ("Title", before.title, after.title),
            ("Population", before.population, after.population),
        )
        if was != now
    ]
    cards, notes = [], []
    for system in dict.fromkeys([before.system, *before.rules]):
        if system in after.rules or system == before.system:
            cards.append(
                _cards(before.rule(system), after.rules.get(system) or after.rule(), checks, wording)
            )
        else:
            notes.append(f"The new rule has no {system} version, so {system} cards were not compared.")
    notes += [
        f"No verification of the rule lies beside {path}, so tolerances and doses were not compared."
        for path, check in dict(zip((old, new), checks, strict=True)).items()
        if not check
    ]
    return Difference(any(card.replace for card in cards), tuple(cards), tuple(notes))


def _cards(
    old: Rule, new: Rule, checks: tuple[Verification | None, Verification | None], wording: list[Change]
) -> CardDifference:
    changes, largest = [*wording, *rule_changes(old, new)], largest_change(old, new)
    first, second = checks
    if first and second:
        changes += claim_changes(first.systems[old.system], second.systems[new.system])
    replace = not largest or bool(largest.change) or any(change.outdates for change in changes)
    failed = bool(second and not second.systems[new.system].passed)
    cards = f"{old.system} cards of version {old.code}"
    if failed and old.code == new.code:
        replace, verdict = True, f"Withdraw the {cards}: the same rule has failed its new verification."
    elif failed:
        replace, verdict = (
            False,
            f"Version {new.code} failed its verification, so it cannot replace the {cards}.",
        )
    elif not replace:
        why = "what changed leaves their estimates as they were" if changes else "nothing has changed"
        verdict = f"Keep the {cards}: {why}."
    elif old.code == new.code:
        verdict = f"Replace the {cards}. The rule and its code are the same, but not what is printed with it."
    else:
        verdict = f"Replace the {cards} with version {new.code}{'' if second else ', once it is verified'}."
    return CardDifference(old.system, old.code, new.code, replace, verdict, tuple(changes), largest)
