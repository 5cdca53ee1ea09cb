"""Accuracy by size and by level, where a rule that is good on the whole may still be weak."""

from collections.abc import Iterable
from itertools import groupby

from markupsafe import Markup

from fieldcard.dataset.reading.table import clip_text
from fieldcard.language.words import Words
from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.plots import Bars
from fieldcard.render.pages.report.accuracy import describe_score
from fieldcard.render.parts.names import Names
from fieldcard.rule import Adjustment, Group, Rule
from fieldcard.verify.record import Subgroup

LONGEST_NAME = 36  # letters
TOO_FEW = 10  # rows, below which a subgroup's share says next to nothing
MOST_NAMED = 3  # weak spots in the verdict


def describe_subgroups(
    subgroups: Iterable[Subgroup], rule: Rule, names: Names, bars: Bars, words: Words
) -> TemplateData:
    """Make a table for each column that verification scored, and pick out the weakest rows."""
    tables, scored = [], []
    for column, found in groupby(subgroups, lambda each: each.column):
        title, rows = names.heading(column), []
        if column == rule.target.column:
            title = words.text("{name}, as estimated").format(name=title)
        for each in found:
            row = describe_score(each.score, each.interval, rule.loss.danger, words)
            row |= {"of": title, "name": _name(each, rule, names, words), "mark": _mark(each)}
            row["bar"] = bars.bar(each.score.share, each.interval)
            rows.append(row)
            scored.append((each.score.share, row))
        tables.append((title, rows))
    scored.sort(key=lambda pair: pair[0])
    weak, low = ([row for _, row in scored if row["mark"] == mark] for mark in ("weak", "low"))
    return {"tables": tables, "weak": weak[:MOST_NAMED], "more_weak": len(weak[MOST_NAMED:]), "low": low[:1]}


def _mark(subgroup: Subgroup) -> str:
    if subgroup.weak:
        return "weak"
    return "few" if subgroup.score.rows < TOO_FEW else "low" if subgroup.short else ""


def _name(subgroup: Subgroup, rule: Rule, names: Names, words: Words) -> Markup:
    group = subgroup.group
    if subgroup.kind == "box":
        return name_box(names, next(a for a in rule.adjustments if a.column == subgroup.column), group, words)
    if subgroup.kind == "level":
        return _short(names.level(subgroup.column, group.sample))
    low, high = ("" if edge is None else words.digits(edge) for edge in (group.low, group.high))
    return Markup.escape(f"{low} – <{high}" if low and high else f"≥{low}" if low else f"<{high}")


def name_box(names: Names, adjustment: Adjustment, group: Group, words: Words) -> Markup:
    """Name a tick box as the card does, unless that is too long for a row of a table."""
    name = names.group(adjustment, group)
    if len(name.striptags()) <= LONGEST_NAME or len(group.levels) < 2:
        return _short(name)
    first = _short(names.group(adjustment, Group(group.levels[:1])))
    return words.text("{first} and {more} more").format(first=first, more=len(group.levels) - 1)


def _short(name: Markup) -> Markup:
    return Markup.escape(clip_text(name.striptags()))
