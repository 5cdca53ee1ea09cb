"""What a card's columns and levels are called on paper."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Self

from markupsafe import Markup

from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.language.words import Words
from fieldcard.rule import Adjustment, Group, Rule
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_key, level_number, level_span
from fieldcard.rule.units import known_unit
from fieldcard.rule.wording import ColumnWording

_NOTE = "The name of something that is measured, judged or estimated. Keep it short."


@dataclass(frozen=True)
class Names:
    """Names a card's columns and tick boxes in one language."""

    words: Words
    columns: Mapping[str, ColumnWording]
    units: Mapping[str, str]

    @classmethod
    def of(cls, rule: Rule, words: Words) -> Self:
        assert rule.wording
        units = {rule.target.column: rule.target.unit} | {each.column: each.unit for each in rule.measures}
        units |= {each.column: each.unit for each in rule.adjustments}
        return cls(words, {each.column: each for each in rule.wording.columns}, units)

    def column(self, column: str) -> Markup:
        """Name a column. A unit in its header is dropped, since the card may be in another."""
        label, own = self.columns[column].label, self.units[column]
        name, unit = split_unit(label)
        repeated = unit and own and (unit == own or (known_unit(unit) and known_unit(own)))
        return self.words.text(name if repeated else label, _NOTE)

    def heading(self, column: str) -> Markup:
        return with_unit_after(self.column(column), self.words, self.units[column])

    def value(self, column: str, value: Markup) -> Markup:
        """Write a value between its column's name and unit, as in "Girth 90–134 cm"."""
        return self.column(column) + " " + self.words.with_unit(value, self.units[column])

    def level(self, column: str, level: str) -> Markup:
        return name_level(self.words, dict(self.columns[column].names).get(level_key(level), level))

    def group(self, adjustment: Adjustment, group: Group) -> Markup:
        """Name a tick box by one range where that is true to the rule, and otherwise by each level."""
        named = dict(self.columns[adjustment.column].names)
        span = None if any(level_key(level) in named for level in group.levels) else find_span((group,))
        if span and not group.levels:
            return _name_band_and_numbers(self.words, adjustment, named, *span)
        if span and (name := _name_as_range(self.words, adjustment, group, *span)):
            return name
        return Markup(" / ").join(self.level(adjustment.column, level) for level in group.levels)


def write_letter(name: str) -> Markup:
    """Write the ringed letter that names a box or a scale."""
    return Markup('<b class="letter">{}</b>').format(name) if name else Markup()


def with_unit_after(name: Markup, words: Words, unit: str) -> Markup:
    return Markup('{} <span class="unit">({})</span>').format(name, words.unit(unit)) if unit else name


def find_span(groups: tuple[Group, ...]) -> tuple[float, float] | None:
    """Return the numbers that these groups span, if every level is a number or a range."""
    spans = [level_span(level) for group in groups for level in group.levels]
    spans += [(g.low, g.high) for g in groups if g.low is not None and g.high is not None]
    known = [span for span in spans if span]
    return (min(low for low, _ in known), max(high for _, high in known)) if known == spans else None


def _name_as_range(
    words: Words, adjustment: Adjustment, group: Group, low: float, high: float
) -> Markup | None:
    """Join a box's numeric levels into one range, unless that would take in another box's values."""
    others = [level_span(v) for other in adjustment.groups for v in other.levels if v not in group.levels]
    overlaps = any(other and low < other[1] and other[0] < high for other in others)
    if overlaps or (low, high) == (-inf, inf) or any(char.isalpha() for char in "".join(group.levels)):
        return None
    own = adjustment.groups_of(group.levels[:1])[0]
    has_low, has_high = adjustment.groups_of([plain(x) if abs(x) < inf else "" for x in (low, high)]) == own
    if len(group.levels) == 1 and (has_low or low == -inf or high == inf):
        return None  # a lone level is printed as it was typed
    if low == -inf:
        return words.unmirrored(f"{'≤' if has_high else '<'}{words.digits(high)}")
    if high == inf:
        return words.unmirrored(f"{'≥' if has_low else '>'}{words.digits(low)}")
    return words.span(low, high, before="" if has_low else ">")


def _name_band_and_numbers(
    words: Words, adjustment: Adjustment, named: dict[str, str], low: float, high: float
) -> Markup:
    """Name each number of the band if all have names. Otherwise give its range, and then the names."""
    numbers = sorted(
        (number, name) for key, name in named.items() if (number := level_number(key)) is not None
    )
    inside = [(number, name_level(words, name)) for number, name in numbers if low <= number < high]
    if adjustment.whole and len(inside) == high - low:
        return Markup(" / ").join(name for _, name in inside)
    names = Markup(", ").join(words.number(number) + " " + name for number, name in inside)
    return name_band(words, adjustment, low, high) + (Markup(" ({})").format(names) if inside else "")


def name_band(words: Words, adjustment: Adjustment, low: float, high: float) -> Markup:
    """Name the band from `low` up to but not including `high`, so that no value has two boxes or none."""
    if not adjustment.whole:
        return name_range(words, low, high, holds_high=False)
    return words.number(low) if high - low == 1 else words.span(low, high - 1)


def name_range(words: Words, low: float, high: float, *, holds_high: bool) -> Markup:
    if holds_high:
        return words.span(low, high)
    return words.unmirrored(f"{words.digits(low)} – <{words.digits(high)}")


def name_level(words: Words, level: str) -> Markup:
    span = level_span(level)
    if not span or any(char.isalpha() for char in level):
        return words.text(level, "One choice in a row of tick boxes. Keep it short.")
    if -inf < span[0] and span[1] < inf:
        return words.number(span[0]) if span[0] == span[1] else words.span(*span)
    key, digits = level_key(level), words.digits(span[0] if span[1] == inf else span[1])
    sign = {"<=": "≤", ">=": "≥"}.get(key[:2], key[0])
    return words.unmirrored(f"{digits}+" if key.endswith("+") else sign + digits)
