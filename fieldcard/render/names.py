"""What the spec's columns and levels are called on paper."""

from math import inf

from markupsafe import Markup

from fieldcard.language.words import Words
from fieldcard.rule import Adjustment, Group
from fieldcard.rule.levels import level_key, level_span
from fieldcard.spec import Spec

_NOTE = "The name of something that is measured, judged or estimated. Keep it short."


def column_name(spec: Spec, words: Words, column: str) -> Markup:
    return words.text(spec.column(column).name, _NOTE)


def heading(spec: Spec, words: Words, column: str, unit: str) -> Markup:
    """The name with its unit, unless the name holds the unit already."""
    name = column_name(spec, words, column)
    return name if f"({unit})" in spec.column(column).name else with_unit_after(name, words, unit)


def with_unit_after(name: Markup, words: Words, unit: str) -> Markup:
    return Markup('{} <span class="unit">({})</span>').format(name, words.unit(unit)) if unit else name


def covered(groups: tuple[Group, ...]) -> tuple[float, float] | None:
    """The numbers that these groups span, if every level is a number or a range."""
    spans = [level_span(level) for group in groups for level in group.levels]
    spans += [(g.low, g.high) for g in groups if g.low is not None and g.high is not None]
    known = [span for span in spans if span]
    return (min(low for low, _ in known), max(high for _, high in known)) if known == spans else None


def group_name(spec: Spec, words: Words, adjustment: Adjustment, group: Group) -> Markup:
    names = next((a.names for a in spec.adjust if a.column == adjustment.column), {})
    named = {level_key(level): name for level, name in names.items()}
    span = None if any(level_key(level) in named for level in group.levels) else covered((group,))
    others = [covered((other,)) for other in adjustment.groups if other != group]
    if span and not group.levels:
        return band_name(words, adjustment, *span)
    if (
        span
        and len(group.levels) > 1
        and span != (-inf, inf)
        and not any(o and span[0] < o[1] and o[0] < span[1] for o in others)
    ):
        low, high = span
        if high == inf:
            return words.unmirrored(f"≥{words.digits(low)}")
        return words.unmirrored(f"<{words.digits(high)}") if low == -inf else words.span(low, high)
    return Markup(" / ").join(level_name(words, named.get(level_key(level), level)) for level in group.levels)


def band_name(words: Words, adjustment: Adjustment, low: float, high: float) -> Markup:
    """From `low` up to but not including `high`, written so that no value has two boxes or none."""
    if not adjustment.whole:
        return words.unmirrored(f"{words.digits(low)} – <{words.digits(high)}")
    return words.number(low) if high - low == 1 else words.span(low, high - 1)


def level_name(words: Words, level: str) -> Markup:
    span = level_span(level)
    if not span or any(char.isalpha() for char in level):
        return words.text(level, "One choice in a row of tick boxes. Keep it short.")
    if -inf < span[0] and span[1] < inf:
        return words.number(span[0]) if span[0] == span[1] else words.span(*span)
    sign = level.strip("0123456789., ")
    digits = words.digits(span[0] if span[1] == inf else span[1])
    return words.unmirrored(digits + sign if sign == "+" else sign + digits)
