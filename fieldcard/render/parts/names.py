"""What a card's columns and levels are called on paper."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import Self

from markupsafe import Markup

from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.language.words import Words, is_symbol
from fieldcard.rule import Adjustment, Group, Rule
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_key, level_number, level_span
from fieldcard.rule.units import known_unit
from fieldcard.rule.wording import ColumnWording

_NOTE = "The name of something that is measured, judged or estimated. Keep it short."
# An underscore, a dot that is no decimal point, or the start of a word in "bodyLength" or "MUACLeft".
_BREAK = re.compile(r"_|(?<!\d)\.|\.(?!\d)|(?<=[a-z]{2})(?=[A-Z])|(?<=[a-z][0-9]|[A-Z]{2})(?=[A-Z][a-z]{2})")
_ACRONYMS = ("bcs", "bmi", "bsa", "bw", "dbh", "muac", "pcv")


@dataclass(frozen=True)
class Names:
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
        return self.words.text(self.label(column), _NOTE)

    def label(self, column: str) -> str:
        """Name a column before translation. Its header's unit is dropped: the card may be in another."""
        label, own = self.columns[column].label, self.units[column]
        name, unit = split_unit(label)
        repeated = unit and own and (unit == own or (known_unit(unit) and known_unit(own)))
        name, language = name if repeated else label, self.words.language
        # A drafted or recalibrated spec can hold a header as its label.
        is_header = label in (column, split_unit(column)[0]) or "_" in label
        is_translated = name in language.messages or name in language.unusable
        return tidy_header(name) if is_header and not is_translated else name

    def how(self, column: str) -> Markup:
        return self.words.text(self.columns[column].how, "How to take a measurement.")

    def heading(self, column: str) -> Markup:
        return with_unit_after(self.column(column), self.words, self.units[column])

    def value(self, column: str, value: Markup) -> Markup:
        """Write a value between its column's name and unit, as in "Girth 90–134 cm"."""
        return self.column(column) + " " + self.words.with_unit(value, self.units[column])

    def level(self, column: str, level: str) -> Markup:
        return name_level(self.words, dict(self.columns[column].names).get(level_key(level), level))

    def group(self, adjustment: Adjustment, group: Group) -> Markup:
        """Name a tick box by a range if that holds just the box's values, and otherwise by each level."""
        named = dict(self.columns[adjustment.column].names)
        span = None if any(level_key(level) in named for level in group.levels) else find_span((group,))
        if span and not group.levels:
            return _name_band_and_numbers(self.words, adjustment, named, *span)
        if span and (name := _name_as_range(self.words, adjustment, group, *span)):
            return name
        names = dict.fromkeys(self.level(adjustment.column, level) for level in group.levels)
        return Markup(" / ").join(names)


def tidy_header(header: str) -> str:
    """Write "body.weight", "body_weight" or "bodyWeight" as "Body weight". Acronyms and symbols stay."""
    if " " in header:
        words = header.replace("_", " ").split()
    else:
        words = [word for word in _BREAK.split(header) if word]
        words[1:] = [word.lower() if word[1:].islower() else word for word in words[1:]]
    words = [word.upper() if word.lower() in _ACRONYMS else word for word in words]
    if words and words[0].islower() and sum(map(str.isalpha, words[0])) > 1 and not is_symbol(words[0]):
        words[0] = words[0].capitalize()
    return " ".join(words) or header


def bold(text: Markup) -> Markup:
    return Markup("<b>{}</b>").format(text)


def join(texts: Iterable[Markup], between: str = " ") -> Markup:
    return Markup.escape(between).join(filter(None, texts))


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
    others = [level_span(level) for level in adjustment.levels if level not in group.levels]
    overlaps = any(other and low < other[1] and other[0] < high for other in others)
    has_letters = any(char.isalpha() for char in "".join(group.levels))
    if overlaps or has_letters or _has_gap(adjustment, group) or (low, high) == (-inf, inf):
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


def _has_gap(adjustment: Adjustment, group: Group) -> bool:
    """Tell whether the box's levels skip values, as 1, 2 and 5 do. A range would take those in."""

    def list_gaps(*groups: Group) -> list[float]:
        spans = sorted(span for each in groups for level in each.levels if (span := level_span(level)))
        return [later[0] - earlier[1] for earlier, later in pairwise(spans)]

    usual = max(1, min(list_gaps(*adjustment.groups), default=0))
    return any(gap > usual * (1 + 1e-9) for gap in list_gaps(group))


def _name_band_and_numbers(
    words: Words, adjustment: Adjustment, named: dict[str, str], low: float, high: float
) -> Markup:
    """Name each number of the band if all have names. Otherwise give its range, and then the names."""
    numbers = sorted((at, name) for key, name in named.items() if (at := level_number(key)) is not None)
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


def name_range(words: Words, low: float, high: float, holds_high: bool) -> Markup:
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
