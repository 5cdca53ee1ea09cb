"""What differs between two cards' words. A program cannot weigh a rewording, so most outdate the old card."""

from collections.abc import Iterator

from fieldcard.dataset.reading.table import header_key, split_unit
from fieldcard.rule import Rule
from fieldcard.rule.digits import plain
from fieldcard.rule.wording import ColumnWording, Wording
from fieldcard.workflows.diff.changes import NONE, Change
from fieldcard.workflows.diff.pairing import pair_adjustments, pair_measures

TEMPLATES = "The card's own templates"
_NEVER_OUTDATE = {
    "credit": "Credit",
    "uses": "Uses",
    "written_in": "Language of the spec",
    "issued": "Issued",
    "review_by": "Review by",
}


def list_wording_changes(old: Rule, new: Rule) -> Iterator[Change]:
    if not (old.wording and new.wording):
        return
    before, after = old.wording, new.wording
    yield from _card_changes(before, after)
    for first, second in ((old.target, new.target), *pair_measures(old, new), *pair_adjustments(old, new)):
        if first and second:
            yield from _column_changes(before.of(first.column), after.of(second.column))


def _card_changes(old: Wording, new: Wording) -> Iterator[Change]:
    yield Change("Purpose", old.purpose or NONE, new.purpose or NONE, True)
    yield from (Change("Caution", text, NONE) for text in old.cautions if text not in new.cautions)
    yield from (Change("Caution", NONE, text, True) for text in new.cautions if text not in old.cautions)
    if old.drawing != new.drawing:
        was, now = "as printed" if old.drawing else NONE, "another picture" if new.drawing else NONE
        yield Change("Drawing", was, now, bool(old.drawing and new.drawing))
    if old.templates != new.templates:
        yield Change(TEMPLATES, "as printed" if old.templates else NONE, "changed")
    for field, name in _NEVER_OUTDATE.items():
        was, now = (getattr(each, field) or NONE for each in (old, new))
        was, now = (", ".join(value) if isinstance(value, tuple) else str(value) for value in (was, now))
        yield Change(name, was, now)


def _column_changes(old: ColumnWording, new: ColumnWording) -> Iterator[Change]:
    name = old.column
    renamed = header_key(split_unit(old.label)[0]) != header_key(split_unit(new.label)[0])
    yield Change(f"Label of {name}", old.label, new.label, renamed)
    yield Change(f"How to take {name}", old.how or NONE, new.how or NONE, bool(new.how))
    was, now = (", ".join(map(plain, each.mark)) if each.mark else NONE for each in (old, new))
    yield Change(f"Place of {name} on the drawing", was, now, bool(old.mark and new.mark))
    for what, before, after in (
        ("Name", dict(old.names), dict(new.names)),
        ("Guide", dict(old.guide), dict(new.guide)),
    ):
        for level in before | after:
            outdates = what == "Name" or level in after
            yield Change(
                f"{what} for {name} {level}", before.get(level, NONE), after.get(level, NONE), outdates
            )
