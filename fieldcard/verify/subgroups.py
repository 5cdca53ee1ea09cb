"""Divide the animals by size and by level, where a rule that is good on the whole may still be weak."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from fieldcard.aids.ticks import list_round_steps
from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Floats, Group, Ints, Rule
from fieldcard.rule.digits import significant

SIZE_BANDS = 5
FEWEST = 20  # rows that a size band should have
THINNEST_END = 6  # rows; or one in 200, if that is more
MOST_LEVELS = 12  # past this, a column is shown by tick box, and only its weak levels by name


@dataclass(frozen=True)
class RowGroup:
    kind: Literal["estimate", "measure", "level", "box"]
    column: str
    group: Group
    rows: Ints
    listed: bool = True  # otherwise it is saved and shown only if it is weak


def divide_rows(rule: Rule, rows: Dataset, estimates: Floats) -> list[RowGroup]:
    """Group the rows by level, and by size: that of the estimate and of each measure."""
    parts = [*_sizes("estimate", rule.target.column, estimates)]
    for measure in rule.measures:
        parts += _sizes("measure", measure.column, rows.animals.measures[measure.column])
    for column, levels in rows.animals.levels.items():
        adjustment = next((a for a in rule.adjustments if a.column == column), None)
        few = len(levels.names) <= MOST_LEVELS
        boxes = adjustment.groups if adjustment and not few else ()
        if adjustment and boxes:
            members = _members(adjustment.group_of(levels), len(boxes))
            parts += [RowGroup("box", column, *pair) for pair in zip(boxes, members, strict=True)]
        # Each value of a numeric column is a level, and a row's own value must not be given away.
        if few or len(levels.names) <= len(rows) / 5:
            alone = set(boxes)
            parts += [
                RowGroup("level", column, group, members, few)
                for name, members in zip(levels.names, _members(levels.codes, len(levels.names)), strict=True)
                if (group := Group((name,))) not in alone
            ]
    return [part for part in parts if len(part.rows)]


def _members(codes: Ints, count: int) -> list[Ints]:
    order = np.argsort(codes, kind="stable")
    return [order[start:stop] for start, stop in pairwise(np.searchsorted(codes[order], range(count + 1)))]


def _sizes(kind: Literal["estimate", "measure"], column: str, sizes: Floats) -> Iterator[RowGroup]:
    """Yield bands that hold about equal shares, and then ever thinner ends of the range."""
    order = np.argsort(sizes, kind="stable")[: np.isfinite(sizes).sum()]
    values, count = sizes[order], len(order)
    if not count:
        return
    seen = {(0, count)}

    def part(low: float | None, high: float | None, *, listed: bool) -> Iterator[RowGroup]:
        start, stop = (
            end if edge is None else int(np.searchsorted(values, edge - 1e-9 * abs(edge)))
            for edge, end in ((low, 0), (high, count))
        )
        if start < stop and (start, stop) not in seen:
            seen.add((start, stop))
            yield RowGroup(kind, column, Group(low=low, high=high), order[start:stop], listed)

    cuts = np.quantile(values, np.linspace(0, 1, int(np.clip(count // FEWEST, 2, SIZE_BANDS)) + 1)).tolist()
    edges = {_round(cut, min(cut - a, b - cut)) for a, cut, b in zip(cuts, cuts[1:], cuts[2:], strict=False)}
    for low, high in pairwise([None, *sorted(edge for edge in edges if edge is not None), None]):
        yield from part(low, high, listed=True)
    fewest = max(THINNEST_END, count // 200)
    for side in (values, values[::-1]):
        # An end is cut by count, and by distance too: a few animals can cover much of the range.
        by_count = [side[size] for size in fewest * 2 ** np.arange(6) if size < count / SIZE_BANDS]
        for cut in (*by_count, *(side[0] + share * (side[-1] - side[0]) for share in (0.1, 0.25))):
            if (edge := _round(float(cut), abs(float(cut - side[0])) / 4)) is not None:
                yield from part(*((None, edge) if side is values else (edge, None)), listed=False)


def _round(value: float, room: float) -> float | None:
    """Return a round number within half the room of the value, or None if there is no room."""
    if (room := significant(room, 6)) <= 0:
        return None
    step = next(list_round_steps(room, room / 10))
    return significant(round(round(value / step, 6)) * step, 9)
