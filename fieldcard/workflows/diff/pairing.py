"""Pair the columns of two rules, and the tick boxes that one animal can have on both cards."""

from collections.abc import Sequence
from math import isfinite
from typing import TypeVar

from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.table import header_key
from fieldcard.rule import Adjustment, Measure, Rule
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_span
from fieldcard.rule.units import comparable, known_unit

_Part = TypeVar("_Part", bound=Measure | Adjustment)


def pair_measures(old: Rule, new: Rule) -> list[tuple[Measure | None, Measure | None]]:
    if _related(old, new) and len(old.measures) == len(new.measures):
        return list(zip(old.measures, new.measures, strict=True))
    same = [(a, b) for a in old.measures for b in new.measures if _alike(a, b) and comparable(a.unit, b.unit)]
    return _with_the_rest(same, old.measures, new.measures)


def pair_adjustments(old: Rule, new: Rule) -> list[tuple[Adjustment | None, Adjustment | None]]:
    pairs = [(a, b) for a in old.adjustments for b in new.adjustments]
    same = [(a, b) for a, b in pairs if _alike(a, b)]
    same += [(a, b) for a, b in pairs if _related(old, new) and a.groups == b.groups]
    return _with_the_rest(same, old.adjustments, new.adjustments)


def pair_boxes(old: Adjustment | None, new: Adjustment | None) -> dict[tuple[int, int], str]:
    """Name a level for each pair of boxes. A box is -1 if the card has none, and 0 if it never asks."""
    groups = [group for adjustment in (old, new) if adjustment for group in adjustment.groups]
    names = [level for group in groups for level in group.levels]
    if bands := [group.low for group in groups if group.low is not None]:
        # A band of numbers can cut through a level such as "2-5", which only numbers can show.
        edges = {edge for span in filter(None, map(level_span, names)) for edge in span if isfinite(edge)}
        edges |= {group.high for group in groups if group.high is not None}
        names = [*map(plain, sorted({*bands, *edges})), *(name for name in names if not level_span(name))]
    boxes = [each.groups_of(names).tolist() if each else [0] * len(names) for each in (old, new)]
    found: dict[tuple[int, int], str] = {}
    for name, before, after in zip(names, *boxes, strict=True):
        found.setdefault((before, after), name)
    return found


def _related(old: Rule, new: Rule) -> bool:
    """Tell whether two rules share an origin, and so have the same measures under any names."""
    first, second = ({rule.code, rule.origin.code if rule.origin else ""} - {""} for rule in (old, new))
    return bool(first & second)


def _alike(old: _Part, new: _Part) -> bool:
    first, second = (split_unit(part.column) for part in (old, new))
    was, now = (name if not unit or known_unit(unit) else f"{name}({unit})" for name, unit in (first, second))
    return header_key(was) == header_key(now)


def _with_the_rest(
    same: list[tuple[_Part, _Part]], old: Sequence[_Part], new: Sequence[_Part]
) -> list[tuple[_Part | None, _Part | None]]:
    partners: dict[_Part, _Part] = {}
    for before, after in same:
        if before not in partners and after not in partners.values():
            partners[before] = after
    return [*((a, partners.get(a)) for a in old), *((None, b) for b in new if b not in partners.values())]
