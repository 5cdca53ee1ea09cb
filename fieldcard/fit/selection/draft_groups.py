"""Hold an adjustment's groups while the fit is still joining them."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import floor
from typing import Self

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.rare_levels import find_rare_levels, find_scale_order, quantities
from fieldcard.fit.selection.stated_groups import make_grouping
from fieldcard.fit.terms import Grouping
from fieldcard.rule import Adjustment, Floats, Group, Ints
from fieldcard.rule.digits import magnitude, significant
from fieldcard.spec import Spec

MIN_ROWS = 3
MAX_BANDS = 20  # a numeric adjustment, such as age in years, is first cut into narrow bands
ROWS_A_BAND = 8


@dataclass(frozen=True)
class DraftGroups:
    """These are the finest groups that an adjustment could have, and the joins that were made so far."""

    spec: Spec
    rows: Dataset
    index: int  # among the spec's adjustments
    finest: tuple[Group, ...]  # single levels, or narrow bands, in their natural order
    finest_of_level: Ints  # -1 for a level that is in no group
    counts: Ints  # the rows in each of the finest groups
    ordered: bool  # only neighbours may join
    members: tuple[tuple[int, ...], ...]  # for each group, the finest groups that it holds
    whole: bool  # the bands are of whole numbers

    def join(self, first: int, second: int) -> Self:
        """Join two groups into one, which takes the place of the earlier."""
        first, second = sorted((first, second))
        members = list(self.members)
        members[first] = tuple(sorted(members[first] + members.pop(second)))
        return replace(self, members=tuple(members))

    def to_grouping(self) -> Grouping:
        groups, group_of_finest = [], np.full(len(self.finest) + 1, -1, dtype=np.intp)
        for number, members in enumerate(self.members):
            group_of_finest[list(members)] = number
            levels = tuple(level for member in members for level in self.finest[member].levels)
            groups.append(Group(levels, self.finest[members[0]].low, self.finest[members[-1]].high))
        boxes = Adjustment(self.spec.adjust[self.index].column, tuple(groups), 0, self.whole)
        group_of_level = group_of_finest[self.finest_of_level]
        found = make_grouping(self.spec, self.index, boxes, group_of_level, self.rows)
        # Joining only neighbours leaves far less room for luck than joining any pair.
        joins = max(int(np.sum(self.counts >= MIN_ROWS)) - len(self.members), 0)
        return replace(found, hidden_numbers=joins / 4 if self.ordered else joins)


def draft_groups(spec: Spec, index: int, rows: Dataset) -> DraftGroups:
    """Give each level or narrow band its own group, but join the thin ones inside a scale to a neighbour."""
    draft = _make_finest_groups(spec, index, rows)
    banded = not draft.finest[0].levels
    while draft.ordered and len(draft.members) > 1:
        sizes = [draft.counts[list(members)].sum() for members in draft.members]
        # A score at the end of a scale may be unlike its neighbour, so only its own rows can join them.
        joinable = range(len(sizes)) if banded else range(1, len(sizes) - 1)
        thin = min(joinable, key=sizes.__getitem__, default=None)
        if thin is None or sizes[thin] >= MIN_ROWS:
            break
        other = min((g for g in (thin - 1, thin + 1) if 0 <= g < len(sizes)), key=sizes.__getitem__)
        draft = draft.join(thin, other)
    return draft


def _make_finest_groups(spec: Spec, index: int, rows: Dataset) -> DraftGroups:
    part = spec.adjust[index]
    levels = rows.animals.levels[part.column]
    numbers = quantities(part, levels)
    whole = numbers is not None and bool((numbers == np.round(numbers)).all())
    if numbers is not None:
        edges = _choose_band_edges(numbers, numbers[levels.codes], whole)
        finest = [Group(low=low, high=high) for low, high in pairwise(edges)]
        finest_of_level, ordered = np.searchsorted(edges, numbers, side="right") - 1, True
    else:
        scale = find_scale_order(levels)
        order, ordered = np.arange(len(levels.names)) if scale is None else scale, scale is not None
        order = order[~find_rare_levels(part, rows, 1)[order]]
        finest = [Group((levels.names[level],)) for level in order]
        finest_of_level = np.full(len(levels.names), -1)
        finest_of_level[order] = np.arange(len(order))
    counts = np.bincount(finest_of_level[levels.codes], minlength=len(finest))
    members = tuple((number,) for number in range(len(finest)))
    return DraftGroups(spec, rows, index, tuple(finest), finest_of_level, counts, ordered, members, whole)


def _choose_band_edges(every: Floats, seen: Floats, whole: bool) -> list[float]:
    """Choose edges that cover `every` value in the data, with about as many `seen` rows in each band."""
    unit = 10.0 ** max(magnitude(float(np.ptp(every))) - 1, 0 if whole else -12)
    low = significant(floor(every.min() / unit) * unit, 12)
    high = significant(floor(every.max() / unit + 1e-9 + 1) * unit, 12)
    count = min(max(len(seen) // ROWS_A_BAND, 2), MAX_BANDS)
    marks = np.quantile(seen, np.linspace(0, 1, 2 * count + 1), method="higher")
    inner = {_find_roundest(*marks[i - 1 : i + 2]) for i in range(2, 2 * count, 2)}
    return [low, *sorted(edge for edge in inner if low < edge < high), high]


def _find_roundest(low: float, wanted: float, high: float) -> float:
    """Return the roundest number from low to high. If they are whole numbers, so is it."""
    top = magnitude(max(abs(low), abs(high)))
    steps = (multiple * 10.0**power for power in range(top, top - 12, -1) for multiple in (5, 1))
    nearest = (significant(round(wanted / step) * step, 12) for step in steps)
    return next((edge for edge in nearest if low <= edge <= high), float(wanted))
