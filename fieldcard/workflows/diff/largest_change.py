"""Find the animal on which two rules differ most, among those that both accept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, floor, prod
from typing import NamedTuple

import numpy as np

from fieldcard.rule import Adjustment, Floats, Ints, Measure, Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.units import comparable, convert
from fieldcard.workflows.diff.pairing import pair_adjustments, pair_boxes, pair_measures

MOST_MARKS = 2001  # along one measure
MOST_POINTS = 500_000  # up to here, every combination is tried
_CLIMBS = 8


@dataclass(frozen=True)
class LargestChange:
    """The figures are in the old rule's units."""

    change: float
    old: float
    new: float
    unit: str
    at: dict[str, str]


class _ColumnValues(NamedTuple):
    """The values to try for one column, as the old rule and the new rule each take them."""

    parts: Sequence[Measure | Adjustment | None]
    values: Sequence[Floats | Ints]
    labels: list[str]


def find_largest_change(old: Rule, new: Rule) -> LargestChange | None:
    """Find where the two rules differ most. Return None if no animal gets an estimate from both."""
    axes = [_marks(*pair) for pair in pair_measures(old, new)]
    axes += [_boxes(*pair) for pair in pair_adjustments(old, new)]
    if not comparable(old.target.unit, new.target.unit) or not all(axis.labels for axis in axes):
        return None

    def estimates(side: int, points: Ints) -> Floats:
        rule = (old, new)[side]
        given = {a.parts[side]: a.values[side][at] for a, at in zip(axes, points, strict=True)}
        measures = {measure.column: given[measure].astype(np.float64) for measure in rule.measures}
        groups = [given[adjustment].astype(np.intp) for adjustment in rule.adjustments]
        return convert(rule.printed(measures, groups), rule.target.unit, old.target.unit)

    def change(points: Ints) -> Floats:
        return np.nan_to_num(estimates(1, points) - estimates(0, points), posinf=0, neginf=0)

    point = _search(change, [len(axis.labels) for axis in axes])
    before, after = (significant(float(np.nan_to_num(estimates(side, point))[0]), 10) for side in (0, 1))
    at = {next(filter(None, a.parts)).column: a.labels[i] for a, i in zip(axes, point[:, 0], strict=True)}
    return LargestChange(significant(after - before, 9), before, after, old.target.unit, at)


def find_shared_range(old: Measure, new: Measure) -> tuple[float, float]:
    low, high = (significant(convert(end, new.unit, old.unit), 10) for end in (new.low, new.high))
    return max(old.low, low), min(old.high, high)


def _marks(old: Measure | None, new: Measure | None) -> _ColumnValues:
    lead = old or new
    assert lead
    low, high = find_shared_range(old, new) if old and new else (lead.low, lead.high)
    first, last = ceil(low / lead.step - 1e-6), floor(high / lead.step + 1e-6)
    marks = np.unique(np.linspace(first, last, int(np.clip(last - first + 1, 0, MOST_MARKS))).round())
    values = np.unique(np.round([low, *marks * lead.step, high], 10)) if low <= high else np.empty(0)
    labels = [f"{plain(significant(value, 6))} {lead.unit}".strip() for value in values]
    return _ColumnValues((old, new), (values, convert(values, lead.unit, (new or lead).unit)), labels)


def _boxes(old: Adjustment | None, new: Adjustment | None) -> _ColumnValues:
    shared = {pair: level for pair, level in pair_boxes(old, new).items() if min(pair) >= 0}
    before, after = np.array(list(shared), dtype=np.intp).reshape(-1, 2).T
    return _ColumnValues((old, new), (before, after), [*shared.values()])


def _search(change: Callable[[Ints], Floats], sizes: list[int]) -> Ints:
    """Return the point where the change is greatest either way, as one column of indices."""
    if prod(sizes) <= MOST_POINTS:
        points = np.indices(sizes).reshape(len(sizes), -1)
    else:
        # Both rules are sums, so moving along one column at a time soon reaches a peak.
        random = np.random.RandomState(0)
        sample = np.array([random.randint(size, size=MOST_POINTS // 10) for size in sizes])
        order = np.argsort(change(sample), kind="stable")
        starts = [(-1, order[:_CLIMBS]), (1, order[-_CLIMBS:]), (-1, range(_CLIMBS)), (1, range(_CLIMBS))]
        points = np.array([_climb(change, sizes, sample[:, i], way) for way, each in starts for i in each]).T
    return np.asarray(points[:, [np.argmax(np.abs(change(points)).round(9))]])


def _climb(change: Callable[[Ints], Floats], sizes: list[int], start: Ints, way: int) -> Ints:
    point, best, moved = start, -np.inf, True
    while moved:
        moved = False
        for axis, size in enumerate(sizes):
            line = np.repeat(point[:, None], size, axis=1)
            line[axis] = np.arange(size)
            heights = way * change(line)
            if heights.max() > best:
                point, best, moved = line[:, heights.argmax()], heights.max(), True
    return point
