"""Compare two rules, their words, and what their verifications let a card claim."""

from collections.abc import Iterator
from dataclasses import dataclass

from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.table import header_key
from fieldcard.rule import Adjustment, Group, Loss, Measure, Rule
from fieldcard.rule.digits import plain, write_range
from fieldcard.rule.expression.text import write_expression
from fieldcard.rule.expression.tree import Call, walk
from fieldcard.rule.wording import ColumnWording
from fieldcard.verify.record import SystemResult
from fieldcard.workflows.diff.largest_change import find_shared_range
from fieldcard.workflows.diff.pairing import pair_adjustments, pair_boxes, pair_measures

NONE = "none"
CLAIM_SLACK = 5  # points by which a printed claim may be above the new one
TEMPLATES = "The card's own templates"


@dataclass(frozen=True)
class CardChange:
    what: str
    old: str
    new: str
    outdates: bool = False  # by itself, it makes the old card wrong, whatever the estimates do


def compare(what: str, old: object, new: object, outdates: object = False) -> CardChange:
    return CardChange(what, _write_value(old), _write_value(new), bool(outdates))


def _write_value(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_write_value, value)) or NONE
    return plain(value) if isinstance(value, float) else NONE if value in (None, "") else str(value)


def compare_rules(old: Rule, new: Rule) -> list[CardChange]:
    measures, adjustments = pair_measures(old, new), pair_adjustments(old, new)
    old_names = {b.column: a.column for a, b in (*measures, *adjustments) if a and b}
    before, after = _name_numbers(old, {}), _name_numbers(new, old_names)
    return [
        compare(f"Name of {old.target.column}", old.target.column, new.target.column),
        compare("Unit", old.target.unit, new.target.unit, True),
        compare("Form", old.form, new.form),
        compare("Loss", _name_loss(old.loss), _name_loss(new.loss), old.loss.danger != new.loss.danger),
        *(compare(f"Name of {was}", was, name) for name, was in old_names.items()),
        *(compare(name, before.get(name), after.get(name)) for name in before | after),
        *(_compare_ranges(*pair) for pair in measures),
        *(change for pair in adjustments for change in _compare_boxes(*pair)),
        *_compare_pair_limits(old, new),
        *_compare_keys(old, new),
        *_compare_wordings(old, new),
    ]


def _compare_keys(old: Rule, new: Rule) -> Iterator[CardChange]:
    """Cards of format 1, which has no wording, put ln and eˣ where some calculators work them wrongly."""
    operations = {node.operation for node in walk(old.printed.expression) if isinstance(node, Call)}
    if not old.wording and new.wording and operations & {"ln", "exp"}:
        yield CardChange("Steps with ln or eˣ", "wrong on some calculators", "corrected", outdates=True)


def compare_claims(old: SystemResult, new: SystemResult) -> Iterator[CardChange]:
    # A tolerance in another unit may be wider for some estimates.
    widened = new.tolerance > old.tolerance or new.error_unit != old.error_unit
    was, now = (result.error_unit.write(result.tolerance) for result in (old, new))
    yield compare("Tolerance", was, now, widened)
    claimed, found = old.steps.accuracy, new.steps.accuracy
    overclaimed = claimed is not None and (found is None or claimed - found > CLAIM_SLACK)
    was, now = (NONE if share is None else f"{share} in 100" for share in (claimed, found))
    yield compare("Accuracy claimed", was, now, overclaimed and new.tolerance >= old.tolerance)
    for name, aid in old.aids.items():
        if aid.passed and new.passed and name in new.aids and not new.aids[name].passed:
            yield compare(name.capitalize(), "passed", "left out", True)


def _name_numbers(rule: Rule, names: dict[str, str]) -> dict[str, str]:
    """Return the formula and each box's effect. `names` says what to call a column that was renamed."""
    found = {"Formula": write_expression(rule.printed.expression, names)}
    for adjustment, effects in zip(rule.adjustments, rule.printed.effects, strict=True):
        column = names.get(adjustment.column, adjustment.column)
        for group, effect in zip(adjustment.groups, effects, strict=True):
            found[f"{column} {_name_box(group)}"] = rule.printed.write_effect(effect)
    return found


def _name_box(group: Group) -> str:
    if group.low is None or group.high is None:
        return "/".join(group.levels)
    return f"{plain(group.low)} to <{plain(group.high)}"


def _compare_ranges(old: Measure | None, new: Measure | None) -> CardChange:
    before, after = (write_range(m.low, m.high, m.unit) if m else "not used" for m in (old, new))
    narrower = not (old and new) or find_shared_range(old, new) != (old.low, old.high) or old.unit != new.unit
    return CardChange(f"Range of {next(m.column for m in (old, new) if m)}", before, after, narrower)


def _compare_boxes(old: Adjustment | None, new: Adjustment | None) -> Iterator[CardChange]:
    column, pairs = next(a.column for a in (old, new) if a), pair_boxes(old, new)
    before, after = (" | ".join(_name_box(g) for g in a.groups) if a else "not used" for a in (old, new))
    if old and new:
        yield compare(f"Unit of {column}", old.unit, new.unit, old.unit and new.unit)
    withdrawn = any(was >= 0 > now for was, now in pairs)
    yield CardChange(f"Boxes of {column}", before, after, withdrawn)


def _name_loss(loss: Loss) -> str:
    name = f"over {plain(loss.over)}, under {plain(loss.under)}" if loss.name == "custom" else loss.name
    return f"{name}, under `within`" if loss.absolute else name


def _compare_pair_limits(old: Rule, new: Rule) -> Iterator[CardChange]:
    before, after = ({f"{p.first} {p.sign} {p.second}": p for p in rule.pair_limits} for rule in (old, new))
    for name in before | after:
        was, now = before.get(name), after.get(name)
        spans = [write_range(p.low, p.high, p.unit) if p else NONE for p in (was, now)]
        # Format 1 had such limits too, though only as blank cells in its table.
        narrower = now and old.wording and (not was or now.low > was.low or now.high < was.high)
        yield CardChange(f"Range of {name}", spans[0], spans[1], bool(narrower))


def _compare_wordings(old_rule: Rule, new_rule: Rule) -> Iterator[CardChange]:
    """A program cannot weigh a rewording, so most changes of words outdate the old card."""
    old, new = old_rule.wording, new_rule.wording
    if not (old and new):
        return
    yield compare("Purpose", old.purpose, new.purpose, True)
    yield from (compare("Caution", text, "") for text in old.cautions if text not in new.cautions)
    yield from (compare("Caution", "", text, True) for text in new.cautions if text not in old.cautions)
    if old.drawing != new.drawing:
        was, now = old.drawing and "as printed", new.drawing and "another picture"
        yield compare("Drawing", was, now, was and now)
    if old.templates != new.templates:
        yield compare(TEMPLATES, old.templates and "as printed", "changed")
    yield compare("Language of the spec", old.written_in, new.written_in)
    for field in ("credit", "uses", "issued", "review_by"):
        yield compare(field.replace("_", " ").capitalize(), getattr(old, field), getattr(new, field))
    columns = (*pair_measures(old_rule, new_rule), *pair_adjustments(old_rule, new_rule))
    for first, second in ((old_rule.target, new_rule.target), *columns):
        if first and second:
            yield from _compare_columns(old.of(first.column), new.of(second.column))


def _compare_columns(old: ColumnWording, new: ColumnWording) -> Iterator[CardChange]:
    name = old.column
    renamed = header_key(split_unit(old.label)[0]) != header_key(split_unit(new.label)[0])
    yield compare(f"Label of {name}", old.label, new.label, renamed)
    yield compare(f"How to take {name}", old.how, new.how, new.how)
    yield compare(f"Place of {name} on the drawing", old.mark, new.mark, old.mark and new.mark)
    for what, was, now in (("Name", old.names, new.names), ("Guide", old.guide, new.guide)):
        before, after = dict(was), dict(now)
        for level in before | after:
            outdates = what == "Name" or level in after
            yield compare(f"{what} for {name} {level}", before.get(level), after.get(level), outdates)
    before, after = dict(old.pictures), dict(new.pictures)
    for level in before | after:
        if before.get(level) != after.get(level):
            printed, other = before.get(level) and "as printed", after.get(level) and "another picture"
            yield compare(f"Picture for {name} {level}", printed, other, printed and other)
