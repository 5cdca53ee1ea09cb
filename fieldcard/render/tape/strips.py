"""Choose where a tape is joined, and find each panel a place that no join crosses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, inf

import numpy as np

from fieldcard.render.drawing.svg import Span
from fieldcard.render.tape.panels import TapePanel

GAP = 6  # mm between panels
INSET = 3  # mm between a panel and a join
SHORTEST = 110  # mm, so that every strip has room for its names and version
SEARCHED = 32  # mm by which a strip may be shortened to find a join that is clear of labels
WIDEST = 1.45  # a panel grows by no more than this to fill its strip


@dataclass
class Shelf:
    """A shelf is a blank stretch of one strip, on which panels can stand."""

    start: float
    stop: float
    panels: list[TapePanel] = field(default_factory=list)

    @property
    def used(self) -> float:
        return sum(panel.width + GAP for panel in self.panels)

    def holds(self, panel: TapePanel) -> bool:
        return self.start + self.used + panel.width <= self.stop

    def place(self) -> list[tuple[Span, TapePanel]]:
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
    panels: Sequence[TapePanel], marked: Span, free_from: float, labels: Sequence[Span], longest: float
) -> tuple[list[Span], list[tuple[Span, TapePanel]]]:
    """Return the strips, and each panel's place: before the `marked` stretch if it fits, or else after it.

    Nothing may stand before `free_from`. A roll is one strip, whose `longest` is infinite.
    """
    widest = max(panel.width for panel in panels) + 2 * INSET
    joins = _choose_joins(marked, longest, labels, widest)
    shelves = [
        Shelf(max(start + INSET, free_from), min(stop - INSET, marked[0] - INSET))
        for start, stop in zip(joins, [*joins[1:], inf], strict=True)
    ]
    tail = [Shelf(marked[1] + INSET, joins[-1] + longest - INSET)]
    for panel in () if _spread(panels, shelves) else sorted(panels, key=lambda panel: panel.optional):
        open_tail = [shelf for shelf in tail if shelf.panels or not panel.optional]
        shelf = next((shelf for shelf in (*shelves, *open_tail) if shelf.holds(panel)), None)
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


def _spread(panels: Sequence[TapePanel], shelves: list[Shelf]) -> bool:
    """Put all the panels on the shelves, in order and evenly, and say whether that could be done."""
    for share in (0.7, 0.8, 0.9, 1):
        waiting = list(panels)
        for shelf in shelves:
            shelf.panels.clear()
            most = share * (shelf.stop - shelf.start)
            while waiting and shelf.holds(waiting[0]):
                # The limits stay as near the start as they can.
                if shelf.panels and shelf.used + waiting[0].width > most and waiting[0].style != "warning":
                    break
                shelf.panels.append(waiting.pop(0))
        if not waiting:
            return True
    for shelf in shelves:
        shelf.panels.clear()
    return False


def _choose_joins(marked: Span, longest: float, labels: Sequence[Span], widest: float) -> list[float]:
    """Return where each strip starts. The marked stretch is shared evenly among as few as can hold it."""

    def join(joins: list[float], reach: float) -> None:
        joins.append(_find_clear_place(joins[-1] + SHORTEST / 2, min(reach, joins[-1] + longest), labels))

    def finish(joins: list[float]) -> list[float]:
        while (left := marked[1] - joins[-1]) > longest:
            even = left / ceil(left / (longest - SEARCHED / 4))
            join(joins, joins[-1] + even + SEARCHED / 2)
        return joins

    full = [0.0]
    while full[-1] + longest < marked[0]:
        join(full, inf)
    if marked[1] - full[-1] <= longest or marked[0] < SHORTEST / 2:
        return finish(full)
    # A join just before the marks leaves fewer joins among them. Short lanes must have it, for their names.
    fresh, blank = [0.0], len(full)
    for strips_left in range(blank, 1, -1):
        join(fresh, fresh[-1] + max(widest, (marked[0] - fresh[-1]) / strips_left) + SEARCHED / 2)
    if SHORTEST / 2 < marked[0] - fresh[-1] <= longest:
        join(fresh, marked[0])
        if marked[1] - fresh[-1] <= longest or len(finish(fresh)) <= len(finish([*full])):
            return fresh
    if marked[1] - marked[0] <= longest - 2:
        return [*full, np.floor(marked[0]) - 0.25]
    return finish(full)


def _find_clear_place(nearest: float, furthest: float, labels: Sequence[Span]) -> float:
    """Return the furthest of the joins for which labels have to move aside the least."""
    left, right = np.array(labels).T
    # A join stays off the half millimetres, and so off the ticks of the edge.
    joins = np.arange(np.floor(furthest) - 0.25, max(nearest - 2, furthest - SEARCHED), -0.5)
    moves = np.minimum(joins[:, None] - left, right - joins[:, None]).max(axis=1).clip(0)
    return float(joins[np.argmin(moves.round(6))])
