"""Choose where a tape is joined, and find each panel a place that no join crosses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, inf

import numpy as np

from fieldcard.render.tape.panels import Panel

Span = tuple[float, float]  # mm from the end of the tape
GAP = 6  # mm between panels
INSET = 3  # mm between a panel and a join
SHORTEST = 110  # mm, so that every strip has room for its names and version
SEARCHED = 45  # mm by which a strip may be shortened to find a join that is clear of labels
WIDEST = 1.45  # a panel grows by no more than this to fill its strip


@dataclass
class Shelf:
    """A blank stretch of one strip."""

    start: float
    stop: float
    panels: list[Panel] = field(default_factory=list)

    @property
    def used(self) -> float:
        return sum(panel.width + GAP for panel in self.panels)

    def holds(self, panel: Panel) -> bool:
        return self.start + self.used + panel.width <= self.stop

    def place(self) -> list[tuple[Span, Panel]]:
        """Widen the panels to fill the stretch, and share out what is still left between them."""
        if not self.panels:
            return []
        elastic = sum(panel.width for panel in self.panels if panel.style != "picture")
        spare = max(0, self.stop - self.start - self.used + GAP) if self.stop < inf else 0
        growth = min(WIDEST - 1, spare / elastic) if elastic else 0
        gap, left, placed = GAP + min(GAP, (spare - growth * elastic) / len(self.panels)), self.start, []
        for panel in self.panels:
            right = left + panel.width * (1 + growth * (panel.style != "picture"))
            placed.append(((left, right), panel))
            left = right + gap
        return placed


def lay_out(
    panels: Sequence[Panel], marked: Span, free_from: float, labels: Sequence[Span], longest: float
) -> tuple[list[Span], list[tuple[Span, Panel]]]:
    """Return the strips, and each panel's place: before the `marked` stretch if it fits, or else after it.

    Nothing may stand before `free_from`. A roll is one strip, whose `longest` is infinite.
    """
    joins = [0.0]
    while joins[-1] + longest < marked[1]:
        joins.append(_choose_join(joins[-1], longest, labels))
    shelves = [
        Shelf(max(start + INSET, free_from), min(stop - INSET, marked[0] - INSET))
        for start, stop in zip(joins, [*joins[1:], inf], strict=True)
    ]
    tail = [Shelf(marked[1] + INSET, joins[-1] + longest - INSET)]
    for panel in sorted(panels, key=lambda panel: panel.optional):
        shelf = next((s for s in (*shelves, *tail * (not panel.optional)) if s.holds(panel)), None)
        if not shelf and not panel.optional:
            joins.append(joins[-1] + longest)
            tail.append(shelf := Shelf(joins[-1] + INSET, joins[-1] + longest - INSET))
        if shelf:
            shelf.panels.append(panel)
    for shelf in shelves:
        shelf.panels.sort(key=panels.index)
    tail[-1].stop = inf  # the tape ends with its last panel
    placed = [each for shelf in (*shelves, *tail) for each in shelf.place()]
    end = ceil(max(marked[1], joins[-1] + SHORTEST, *(right + INSET for (_, right), _ in placed)))
    return list(zip(joins, [*joins[1:], end], strict=True)), placed


def _choose_join(start: float, longest: float, labels: Sequence[Span]) -> float:
    """Return the furthest of the joins for which labels have to move aside the least."""
    left, right = np.array(labels).T
    last = np.floor(start + longest)
    # A join stays off the half millimetres, and so off the ticks of the edge.
    joins = np.arange(last - 0.25, last - SEARCHED, -0.5)
    # It may also come just before any stretch that is too long to be moved aside.
    joins = np.append(joins, [at - 0.25 for at in np.floor(left[right - left > SEARCHED])])
    joins = joins[(joins > start + SHORTEST) & (joins < last)]
    moves = np.minimum(joins[:, None] - left, right - joins[:, None]).max(axis=1).clip(0)
    return float(joins[np.argmin(moves.round(6))])
