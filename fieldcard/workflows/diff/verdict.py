"""Decide whether the cards of an old rule can stay in the field, now that there is a new one."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fieldcard.errors import Problem
from fieldcard.rule import Rule
from fieldcard.rule.card import Card
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.verify.format_2_doses import list_chart_faults, restore_limits
from fieldcard.verify.record import SystemResult
from fieldcard.workflows.diff.changes import TEMPLATES, CardChange, compare, compare_claims, compare_rules
from fieldcard.workflows.diff.dose_changes import Doses, compare_doses
from fieldcard.workflows.diff.largest_change import LargestChange, find_largest_change
from fieldcard.workflows.pack.saved_cards import SavedCard

_READ = "Read the two cards side by side."


@dataclass(frozen=True)
class CardDifference:
    """What differs between the two cards in one system of units."""

    system: str
    old_code: str
    new_code: str
    replace: bool
    verdict: str
    changes: tuple[CardChange, ...]
    largest: LargestChange | None  # None if no animal gets an estimate from both
    species: str = ""  # in a programme


@dataclass(frozen=True)
class Recall:
    """A released version that must come back from the field."""

    species: str  # empty for a single card
    code: str
    release: str  # the first that held it


@dataclass(frozen=True)
class Difference:
    replace: bool
    cards: tuple[CardDifference, ...]
    notes: tuple[Problem, ...]
    release: str = ""  # the last one, if the cards were compared with it
    recall: tuple[Recall, ...] = ()


class _ComparedCard(NamedTuple):
    """One of the two cards, in one system of units."""

    card: Card
    rule: Rule
    result: SystemResult | None

    @property
    def doses(self) -> Doses | None:
        """Return None if it is not known whether the card has any."""
        if self.rule.doses:
            return restore_limits(self.rule, self.result.doses if self.result else ())
        if not self.result:
            return None
        return "".join(dose.table for dose in self.result.doses)

    def list_faults(self) -> list[CardChange]:
        """List the limits of today that a dose chart of format 2 breaks."""
        is_old = self.card.format == 2 and self.rule.doses
        faults = list_chart_faults(self.rule, self.result) if is_old else []
        return [CardChange(f"Limit broken: {gate.name}", gate.figure, gate.limit, True) for gate in faults]


def compare_cards(old: SavedCard, new: SavedCard) -> Difference:
    before, after = _sides(old), _sides(new)
    first = next(iter(before))
    cards, notes = [], []
    for system, side in before.items():
        if system in after or system == first:
            other = after.get(system) or next(iter(after.values()))
            cards.append(_compare_sides(side, other))
            notes += [*_unseen(side, old.path), *_unseen(other, new.path)]
        else:
            cause = f"The new rule has no {system} version, so {system} cards were not compared."
            notes.append(Problem("not compared", cause))
    if any(change.what == TEMPLATES for card in cards for change in card.changes):
        notes.append(
            Problem("not compared", "What the card's own templates print cannot be compared.", _READ)
        )
    notes.append(Problem("not compared", "Translations and the look of the pages are never compared."))
    return Difference(any(card.replace for card in cards), tuple(cards), tuple(dict.fromkeys(notes)))


def _sides(saved: SavedCard) -> dict[str, _ComparedCard]:
    """List a card in each of its systems of units. The one that is printed comes first."""
    card, results = saved.card, saved.verification.systems if saved.verification else {}
    return {key: _ComparedCard(card, card.rule(key), results.get(key)) for key in (card.system, *card.rules)}


def _unseen(side: _ComparedCard, path: str | Path) -> list[Problem]:
    """Note what could not be compared, because the saved files do not hold it."""
    notes = []
    if not side.rule.wording:
        cause = f"{path} has format 1, whose box labels, landmarks or cautions cannot be compared."
        cure = "Replace the old ones if any differs, or if their steps can hold a negative number."
        notes.append(Problem("not compared", cause, f"{_READ} {cure}"))
    if not side.result:
        what = "tolerances and doses" if side.doses is None else "tolerances"
        cause = f"No verification of the rule lies beside {path}, so {what} were not compared."
        notes.append(Problem("not compared", cause))
    return notes


def _compare_sides(before: _ComparedCard, after: _ComparedCard) -> CardDifference:
    old, new = before.rule, after.rule
    largest = find_largest_change(old, new)
    faults = before.list_faults()
    found = [
        *faults,
        compare("Title", before.card.title, after.card.title),
        compare("Population", before.card.population, after.card.population),
        *compare_rules(old, new),
    ]
    if before.doses is not None and after.doses is not None and (not after.result or after.result.passed):
        found += compare_doses(before.doses, after.doses, old.target.unit, new.target.unit)
    if before.result and after.result:
        found += compare_claims(before.result, after.result)
    changes = tuple(change for change in found if change.old != change.new)
    replace = not largest or bool(largest.change) or any(change.outdates for change in changes)
    failed = bool(after.result and not after.result.passed)
    all_seen = not _unseen(before, "") and not _unseen(after, "")
    cards = f"{old.system} cards of version {old.code}"
    if faults and (failed or after.list_faults()):
        verdict = f"Replace the {cards}: their dose chart breaks today's limits. Build one that passes first."
    elif failed and old.numbers_code == new.numbers_code and _fails_as_printed(before, after):
        replace, verdict = True, f"Withdraw the {cards}: the same rule has failed its new verification."
    elif failed:
        replace = False
        verdict = f"Version {new.code} failed its verification, so it cannot replace the {cards}."
    elif replace and old.code == new.code:
        verdict = f"Replace the {cards}. The rule and its code are the same, but not what is printed with it."
    elif replace:
        when = "" if after.result else ", once it is verified"
        verdict = f"Replace the {cards} with version {new.code}{when}."
    elif not all_seen:
        verdict = f"Keep the {cards}, as far as these files show: their estimates are as they were."
    elif changes or old.code != new.code:
        verdict = f"Keep the {cards}: what changed leaves their estimates and instructions as they were."
    else:
        verdict = f"Keep the {cards}: no number, limit, word or dose has changed."
    return CardDifference(old.system, old.code, new.code, replace, verdict, changes, largest)


def _fails_as_printed(before: _ComparedCard, after: _ComparedCard) -> bool:
    """Tell whether what failed is on the old cards too: their steps, or a drug with the same safe range."""
    assert after.result
    if not after.result.steps.passed:
        return True
    if isinstance(before.doses, DoseChart):
        failed = {(dose.drug, (dose.low, dose.high)) for dose in after.result.doses if not dose.passed}
        return any((drug.name, drug.safe_range) in failed for drug in before.doses.drugs)
    return bool(before.doses)
