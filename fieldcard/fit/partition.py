"""An adjustment's levels on their way to becoming tick boxes."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np

from fieldcard.dataset.model import Dataset
from fieldcard.fit.bands import edges
from fieldcard.fit.groups import grouping, stated_baseline
from fieldcard.fit.shape import Grouping
from fieldcard.rule import Floats, Group, Ints
from fieldcard.rule.levels import level_span
from fieldcard.spec.schema import Spec

MIN_ROWS = 3
MAX_CODES = 10  # a column with more numbers than this is a quantity, not a set of codes
MAX_CODES_WITH_UNIT = 3


@dataclass(frozen=True)
class Partition:
    index: int  # among the spec's adjustments
    cells: tuple[Group, ...]  # single levels, or narrow bands, in their natural order
    cell_of_level: Ints
    counts: Ints  # rows in each cell
    ordered: bool
    members: tuple[tuple[int, ...], ...]  # the cells of each group
    whole: bool  # bands of whole numbers

    def joined(self, first: int, second: int) -> Self:
        """The joined group takes the place of the earlier one."""
        first, second = sorted((first, second))
        members = list(self.members)
        members[first] = tuple(sorted(members[first] + members.pop(second)))
        return replace(self, members=tuple(members))

    def groups(self) -> list[Group]:
        return [
            Group(
                tuple(n for c in cells for n in self.cells[c].levels),
                self.cells[cells[0]].low,
                self.cells[cells[-1]].high,
            )
            for cells in self.members
        ]

    def grouping(self, spec: Spec, rows: Dataset) -> Grouping:
        group_of_cell = np.empty(len(self.cells), dtype=np.intp)
        for group, cells in enumerate(self.members):
            group_of_cell[list(cells)] = group
        found = grouping(spec, self.index, self.groups(), group_of_cell[self.cell_of_level], rows, self.whole)
        # Joining only neighbours leaves far less room for luck than joining any pair.
        joins = max(int(np.sum(self.counts >= MIN_ROWS)) - len(self.members), 0)
        return replace(found, hidden=joins / 4 if self.ordered else joins)


def finest(spec: Spec, index: int, rows: Dataset) -> Partition:
    """A group for each level or narrow band that has enough rows to have an effect of its own."""
    partition = _cells(spec, index, rows)
    sizes = list(partition.counts)
    home = stated_baseline(spec, index, partition.cells)
    home = int(np.argmax(sizes)) if home is None else home
    while len(sizes) > 1 and min(sizes) < MIN_ROWS:
        rare = int(np.argmin(sizes))
        if partition.ordered:
            other = min((g for g in (rare - 1, rare + 1) if 0 <= g < len(sizes)), key=sizes.__getitem__)
        else:
            other = next(g for g, cells in enumerate(partition.members) if home in cells)
            if other == rare:
                other = max((g for g in range(len(sizes)) if g != rare), key=sizes.__getitem__)
        partition = partition.joined(rare, other)
        moved = sizes.pop(max(rare, other))
        sizes[min(rare, other)] += moved
    return partition


def _cells(spec: Spec, index: int, rows: Dataset) -> Partition:
    part = spec.adjust[index]
    levels = rows.animals.levels[part.column]
    quantity = len(levels.names) > (MAX_CODES_WITH_UNIT if part.unit else MAX_CODES) and not part.names
    numbers = _numbers(levels.names) if quantity else None
    whole = numbers is not None and bool((numbers == np.round(numbers)).all())
    if numbers is not None:
        cuts = edges(numbers, numbers[levels.codes], whole)
        cells = [Group(low=low, high=high) for low, high in pairwise(cuts)]
        cell_of_level, ordered = np.searchsorted(cuts, numbers, side="right") - 1, True
    else:
        spans = [span for span in map(level_span, levels.names) if span]
        ordered = len(spans) == len(levels.names)
        order = sorted(range(len(spans)), key=spans.__getitem__) if ordered else range(len(levels.names))
        cells, cell_of_level = [Group((levels.names[level],)) for level in order], np.argsort(order)
    counts = np.bincount(cell_of_level[levels.codes], minlength=len(cells))
    members = tuple((cell,) for cell in range(len(cells)))
    return Partition(index, tuple(cells), cell_of_level, counts, ordered, members, whole)


@lru_cache(maxsize=8)  # every fold asks again, and there may be a name for each row
def _numbers(names: tuple[str, ...]) -> Floats | None:
    try:
        numbers = np.array([float(name) for name in names])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None
