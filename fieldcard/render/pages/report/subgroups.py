"""Accuracy by size and by level, where a rule that is good on the whole may still be weak."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.dataset.reading.table import clip_text
from fieldcard.render.parts.names import Names
from fieldcard.rule import Adjustment, Group, Rule
from fieldcard.verify.record import Subgroup

LONGEST_NAME = 36  # letters


class Breakdown(NamedTuple):
    """The subgroups of one column."""

    heading: Markup
    subgroups: list[tuple[Markup, Subgroup]]  # each with its name


def list_breakdowns(subgroups: Iterable[Subgroup], rule: Rule, names: Names) -> list[Breakdown]:
    """Name the subgroups that verification scored, and gather them by column."""
    words = names.words

    def title(column: str) -> Markup:
        heading = names.heading(column)
        return (
            words.text("{name}, as estimated").format(name=heading)
            if column == rule.target.column
            else heading
        )

    def name(subgroup: Subgroup) -> Markup:
        group = subgroup.group
        if subgroup.kind == "box":
            return name_box(names, next(a for a in rule.adjustments if a.column == subgroup.column), group)
        if subgroup.kind == "level":
            return _short(names.level(subgroup.column, group.sample))
        low, high = ("" if edge is None else words.digits(edge) for edge in (group.low, group.high))
        return Markup.escape(f"{low} – <{high}" if low and high else f"≥{low}" if low else f"<{high}")

    return [
        Breakdown(title(column), [(name(each), each) for each in found])
        for column, found in groupby(subgroups, lambda each: each.column)
    ]


def name_box(names: Names, adjustment: Adjustment, group: Group) -> Markup:
    """Name a tick box as the card does, unless that is too long for a row of a table."""
    name = names.group(adjustment, group)
    if len(name.striptags()) <= LONGEST_NAME or len(group.levels) < 2:
        return _short(name)
    first = _short(names.group(adjustment, Group(group.levels[:1])))
    return names.words.text("{first} and {more} more").format(first=first, more=len(group.levels) - 1)


def _short(name: Markup) -> Markup:
    return Markup.escape(clip_text(name.striptags()))
