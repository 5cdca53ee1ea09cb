"""Compare two cards' words. A program cannot weigh a rewording, so most changes outdate the old card."""

from collections.abc import Iterator

from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.table import header_key
from fieldcard.rule import Rule
from fieldcard.rule.wording import ColumnWording
from fieldcard.workflows.diff.changes import CardChange, compare
from fieldcard.workflows.diff.pairing import pair_adjustments, pair_measures

TEMPLATES = "The card's own templates"


def compare_wordings(old_rule: Rule, new_rule: Rule) -> Iterator[CardChange]:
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
