"""Run a scale of answers on a little, so that it ends at round numbers."""

from collections.abc import Callable, Sequence
from math import ceil, floor

import numpy as np

from fieldcard.aids.ticks import TICK_GAP, divides, list_round_steps
from fieldcard.rule import Floats

MOST_ADDED = 4  # mm at each end
MOST_CUT = 0.3  # mm: an end may fall short by less than a pencil's line


def find_round_ends(
    answer: Callable[[Floats], Floats], ends: Sequence[float], length: float, rooms: Sequence[float]
) -> tuple[float, float]:
    """Move the ends of an evenly spaced quantity that gives `answer`, by up to `rooms` mm outward."""
    per_mm = (ends[1] - ends[0]) / length
    start, stop = (
        _find_roundest(answer, end, way * per_mm, min(room, MOST_ADDED))
        for end, way, room in zip(ends, (-1, 1), rooms, strict=True)
    )
    return start, stop


def _find_roundest(answer: Callable[[Floats], Floats], end: float, per_mm: float, room: float) -> float:
    """An answer that turns, levels off or has no value out there keeps its end."""
    outward = end + per_mm * np.linspace(-MOST_CUT, room, 257)
    with np.errstate(all="ignore"):
        values = answer(outward)
    way = np.sign(values[1] - values[0])
    if not np.isfinite(values).all() or not (way * np.diff(values) > 0).all():
        return end
    first, last = (way * values[[0, -1]]).tolist()
    least = TICK_GAP * (last - first) / (room + MOST_CUT)
    steps = list(list_round_steps(10 * max(abs(first), abs(last), least), least))
    for step in steps:  # the last is that of the ticks there, so 225 does not end a scale that counts in twos
        if divides(steps[-1], step) and (count := ceil(first / step - 1e-9)) <= floor(last / step + 1e-9):
            return float(np.interp(count * step, way * values, outward))
    return end
