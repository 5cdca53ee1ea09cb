"""What the spec's columns and levels are called on paper."""

from math import inf

from markupsafe import Markup

from fieldcard.dataset.reading.table import split_unit
from fieldcard.language.words import Words
from fieldcard.rule import Adjustment, Group
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_key, level_number, level_span
from fieldcard.rule.units import known_unit
from fieldcard.spec import Spec

_NOTE = "The name of something that is measured, judged or estimated. Keep it short."


def column_name(spec: Spec, words: Words, column: str) -> Markup:
    """A unit in a header is dropped, since the card may be in another."""
    part = spec.column(column)
    name, unit = split_unit(part.name)
    repeated = unit and part.unit and (unit == part.unit or (known_unit(unit) and known_unit(part.unit)))
    return words.text(name if repeated else part.name, _NOTE)


def heading(spec: Spec, words: Words, column: str, unit: str) -> Markup:
    return with_unit_after(column_name(spec, words, column), words, unit)


def with_unit_after(name: Markup, words: Words, unit: str) -> Markup:
    return Markup('{} <span class="unit">({})</span>').format(name, words.unit(unit)) if unit else name


def covered(groups: tuple[Group, ...]) -> tuple[float, float] | None:
    """The numbers that these groups span, if every level is a number or a range."""
    spans = [level_span(level) for group in groups for level in group.levels]
    spans += [(g.low, g.high) for g in groups if g.low is not None and g.high is not None]
    known = [span for span in spans if span]
    return (min(low for low, _ in known), max(high for _, high in known)) if known == spans else None


def group_name(spec: Spec, words: Words, adjustment: Adjustment, group: Group) -> Markup:
    """One range where that is true to the rule, and otherwise each level by name."""
    named = next((a.named for a in spec.adjust if a.column == adjustment.column), {})
    span = None if any(level_key(level) in named for level in group.levels) else covered((group,))
    if span and not group.levels:
        return _named_band(words, adjustment, named, *span)
    if span and span != (-inf, inf) and not any(char.isalpha() for char in "".join(group.levels)):
        low, high = span
        own = adjustment.groups_of(group.levels[:1])[0]
        has_low, has_high = (
            adjustment.groups_of([plain(end) if abs(end) < inf else "" for end in span]) == own
        )
        others = [
            level_span(level)
            for other in adjustment.groups
            for level in other.levels
            if level not in group.levels
        ]
        typed = len(group.levels) == 1 and (has_low or low == -inf or high == inf)
        if not typed and not any(other and low < other[1] and other[0] < high for other in others):
            if low == -inf:
                return words.unmirrored(f"{'≤' if has_high else '<'}{words.digits(high)}")
            if high == inf:
                return words.unmirrored(f"{'≥' if has_low else '>'}{words.digits(low)}")
            return words.span(low, high, before="" if has_low else ">")
    return Markup(" / ").join(level_name(words, named.get(level_key(level), level)) for level in group.levels)


def _named_band(
    words: Words, adjustment: Adjustment, named: dict[str, str], low: float, high: float
) -> Markup:
    """Name each number of the band if all have names. Otherwise give its range, and then the names."""
    numbers = sorted(
        (number, name) for key, name in named.items() if (number := level_number(key)) is not None
    )
    inside = [(number, level_name(words, name)) for number, name in numbers if low <= number < high]
    if adjustment.whole and len(inside) == high - low:
        return Markup(" / ").join(name for _, name in inside)
    names = Markup(", ").join(words.number(number) + " " + name for number, name in inside)
    return band_name(words, adjustment, low, high) + (Markup(" ({})").format(names) if inside else "")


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
    key, digits = level_key(level), words.digits(span[0] if span[1] == inf else span[1])
    sign = {"<=": "≤", ">=": "≥"}.get(key[:2], key[0])
    return words.unmirrored(f"{digits}+" if key.endswith("+") else sign + digits)
