"""An adjustment's levels on their way to becoming tick boxes."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.rare_levels import find_rare_levels, quantities, scale_order
from fieldcard.fit.selection.number_bands import choose_band_edges
from fieldcard.fit.selection.stated_groups import make_effects
from fieldcard.fit.terms import Effects
from fieldcard.rule import Group, Ints
from fieldcard.spec.schema import Spec

MIN_ROWS = 3


@dataclass(frozen=True)
class LevelGroups:
    index: int  # among the spec's adjustments
    cells: tuple[Group, ...]  # single levels, or narrow bands, in their natural order
    cell_of_level: Ints  # -1 for a level that gets no box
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

    def grouping(self, spec: Spec, rows: Dataset) -> Effects:
        group_of_cell = np.full(len(self.cells) + 1, -1, dtype=np.intp)
        for group, cells in enumerate(self.members):
            group_of_cell[list(cells)] = group
        found = make_effects(
            spec, self.index, self.groups(), group_of_cell[self.cell_of_level], rows, self.whole
        )
        # Joining only neighbours leaves far less room for luck than joining any pair.
        joins = max(int(np.sum(self.counts >= MIN_ROWS)) - len(self.members), 0)
        return replace(found, hidden=joins / 4 if self.ordered else joins)


def make_finest_groups(spec: Spec, index: int, rows: Dataset) -> LevelGroups:
    """Give each level or narrow band its own group, but join the thin ones inside a scale to a neighbour."""
    partition = _cells(spec, index, rows)
    sizes = list(partition.counts)
    banded = not partition.cells[0].levels
    while partition.ordered and len(sizes) > 1:
        # A score at the end of a scale may be unlike its neighbour, so only its own rows can join them.
        joinable = range(len(sizes)) if banded else range(1, len(sizes) - 1)
        thin = min(joinable, key=sizes.__getitem__, default=None)
        if thin is None or sizes[thin] >= MIN_ROWS:
            break
        other = min((g for g in (thin - 1, thin + 1) if 0 <= g < len(sizes)), key=sizes.__getitem__)
        partition = partition.joined(thin, other)
        moved = sizes.pop(max(thin, other))
        sizes[min(thin, other)] += moved
    return partition


def _cells(spec: Spec, index: int, rows: Dataset) -> LevelGroups:
    part = spec.adjust[index]
    levels = rows.animals.levels[part.column]
    numbers = quantities(part, levels)
    whole = numbers is not None and bool((numbers == np.round(numbers)).all())
    if numbers is not None:
        cuts = choose_band_edges(numbers, numbers[levels.codes], whole)
        cells = [Group(low=low, high=high) for low, high in pairwise(cuts)]
        cell_of_level, ordered = np.searchsorted(cuts, numbers, side="right") - 1, True
    else:
        scale = scale_order(levels)
        order, ordered = np.arange(len(levels.names)) if scale is None else scale, scale is not None
        order = order[~find_rare_levels(part, rows, 1)[order]]
        cells, cell_of_level = (
            [Group((levels.names[level],)) for level in order],
            np.full(len(levels.names), -1),
        )
        cell_of_level[order] = np.arange(len(order))
    counts = np.bincount(cell_of_level[levels.codes], minlength=len(cells))
    members = tuple((cell,) for cell in range(len(cells)))
    return LevelGroups(index, tuple(cells), cell_of_level, counts, ordered, members, whole)
