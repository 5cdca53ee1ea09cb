"""What differs between two rules, and between what their verifications let a card say."""

from collections.abc import Iterator

from msgspec import Struct

from fieldcard.rule import Adjustment, Loss, Measure, Rule
from fieldcard.rule.digits import plain
from fieldcard.verify.difference.largest import shared_range
from fieldcard.verify.difference.numbers import box_name, named_numbers
from fieldcard.verify.difference.pairing import adjustment_pairs, box_pairs, measure_pairs
from fieldcard.verify.record import SystemResult

NONE = "none"


class Change(Struct, frozen=True):
    what: str
    old: str
    new: str
    outdates: bool = False  # by itself, it makes the old card wrong, whatever the estimates do


def rule_changes(old: Rule, new: Rule) -> list[Change]:
    measures, adjustments = measure_pairs(old, new), adjustment_pairs(old, new)
    old_names = {b.column: a.column for a, b in (*measures, *adjustments) if a and b}
    before, after = named_numbers(old, old.printed, {}), named_numbers(new, new.printed, old_names)
    changes = [
        Change(f"Name of {old.target.column}", old.target.column, new.target.column),
        Change("Unit", old.target.unit or NONE, new.target.unit or NONE, True),
        Change("Form", old.form, new.form),
        Change("Loss", _loss(old.loss), _loss(new.loss), old.loss.danger != new.loss.danger),
        *(Change(f"Name of {was}", was, name) for name, was in old_names.items()),
        *(Change(name, str(before.get(name, NONE)), str(after.get(name, NONE))) for name in before | after),
        *(_range(*pair) for pair in measures),
        *(change for pair in adjustments for change in _boxes(*pair)),
    ]
    return [change for change in changes if change.old != change.new]


def claim_changes(old: SystemResult, new: SystemResult) -> list[Change]:
    claimed, found = old.aids["steps"].accuracy, new.aids["steps"].accuracy
    changes = [
        Change(
            "Tolerance", f"{plain(old.tolerance)}%", f"{plain(new.tolerance)}%", new.tolerance > old.tolerance
        ),
        Change("Accuracy claimed", _claim(claimed), _claim(found)),
        Change("Dose table", _dose(old), _dose(new), bool(old.dose)),
    ]
    if old.dose and new.dose and old.dose.table != new.dose.table:
        changes.append(Change("Drug, strength or volumes", "as printed", "changed", True))
    for name, aid in old.aids.items():
        if aid.passed and new.passed and name in new.aids and not new.aids[name].passed:
            changes.append(Change(name.capitalize(), "passed", "left out", True))
    return [change for change in changes if change.old != change.new]


def _range(old: Measure | None, new: Measure | None) -> Change:
    before, after = (
        f"{plain(m.low)} to {plain(m.high)} {m.unit}".strip() if m else "not used" for m in (old, new)
    )
    narrower = not (old and new) or shared_range(old, new) != (old.low, old.high) or old.unit != new.unit
    return Change(f"Range of {next(m.column for m in (old, new) if m)}", before, after, narrower)


def _boxes(old: Adjustment | None, new: Adjustment | None) -> Iterator[Change]:
    column, pairs = next(a.column for a in (old, new) if a), box_pairs(old, new)
    before, after = (" | ".join(box_name(a, g) for g in a.groups) if a else "not used" for a in (old, new))
    if old and new and before == after and old.groups != new.groups:
        after = "the same, but for levels that are not shown here"
    withdrawn = any(was >= 0 > now for was, now in pairs)
    yield Change(f"Boxes of {column}", before, after, withdrawn)


def _loss(loss: Loss) -> str:
    return f"over {plain(loss.over)}, under {plain(loss.under)}" if loss.name == "custom" else loss.name


def _claim(accuracy: int | None) -> str:
    return NONE if accuracy is None else f"{accuracy} in 100"


def _dose(result: SystemResult) -> str:
    dose = result.dose
    if not dose:
        return NONE
    return f"{plain(dose.low)}–{plain(dose.high)} mg/kg, in bands of {plain(100 * dose.band_width)}%"
