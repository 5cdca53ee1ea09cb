"""Accuracy by size and by level, where a rule that is good on the whole may still be weak."""

from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.dataset.reading.table import clip_text
from fieldcard.language.words import Words
from fieldcard.render.parts.names import group_name, heading, level_name
from fieldcard.rule import Adjustment, Group, Rule
from fieldcard.rule.levels import level_key
from fieldcard.spec import Spec
from fieldcard.verify.record import Subgroup, SystemResult

LONGEST_NAME = 36  # letters


class Breakdown(NamedTuple):
    heading: Markup
    subgroups: list[tuple[Markup, Subgroup]]  # each with its name


def breakdowns(spec: Spec, rule: Rule, result: SystemResult, words: Words) -> list[Breakdown]:
    """Name the subgroups that verification scored, and gather them by column."""
    units = {part.column: part.unit for part in spec.adjust} | {m.column: m.unit for m in rule.measures}
    units |= {a.column: a.unit for a in rule.adjustments}

    def title(column: str) -> Markup:
        if column != rule.target.column:
            return heading(spec, words, column, units[column])
        return words.text("{name}, as estimated").format(name=heading(spec, words, column, rule.target.unit))

    def name(subgroup: Subgroup) -> Markup:
        group = subgroup.group
        if subgroup.kind == "box":
            adjustment = next(a for a in rule.adjustments if a.column == subgroup.column)
            return box_name(spec, words, adjustment, group)
        if subgroup.kind == "level":
            named = next(a.named for a in spec.adjust if a.column == subgroup.column)
            return _short(level_name(words, named.get(level_key(group.sample), group.sample)))
        low, high = ("" if edge is None else words.digits(edge) for edge in (group.low, group.high))
        return Markup.escape(f"{low} – <{high}" if low and high else f"≥{low}" if low else f"<{high}")

    return [
        Breakdown(title(column), [(name(each), each) for each in subgroups])
        for column, subgroups in groupby(result.subgroups, lambda each: each.column)
    ]


def box_name(spec: Spec, words: Words, adjustment: Adjustment, group: Group) -> Markup:
    """As on the card, unless that is too long for a row of a table."""
    name = group_name(spec, words, adjustment, group)
    if len(name.striptags()) <= LONGEST_NAME or len(group.levels) < 2:
        return _short(name)
    first = _short(group_name(spec, words, adjustment, Group(group.levels[:1])))
    return words.text("{first} and {more} more").format(first=first, more=len(group.levels) - 1)


def _short(name: Markup) -> Markup:
    return Markup.escape(clip_text(name.striptags()))
