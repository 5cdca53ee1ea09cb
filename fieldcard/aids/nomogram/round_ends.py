"""Run a scale of answers on a little, so that it ends at round numbers."""

from collections.abc import Callable
from math import ceil, floor

import numpy as np

from fieldcard.aids.ticks import list_round_steps
from fieldcard.rule import Floats

MOST_ADDED = 3.5  # mm at each end
MOST_SHARE = 0.03  # of the scale's length, at each end
MOST_CUT = 0.25  # mm: an end may fall short by less than a pencil's line


def find_round_ends(
    answer: Callable[[Floats], Floats], start: float, stop: float, length: float
) -> tuple[float, float]:
    """Return the ends, near `start` and `stop`, of an evenly spaced quantity that gives `answer`."""
    per_mm, added = (stop - start) / length, min(MOST_ADDED, MOST_SHARE * length)
    offsets = per_mm * np.linspace(-MOST_CUT, added, 257)
    return _find_roundest(answer, start - offsets, start), _find_roundest(answer, stop + offsets, stop)


def _find_roundest(answer: Callable[[Floats], Floats], outward: Floats, end: float) -> float:
    """An answer that turns, levels off or has no value out there keeps its end."""
    with np.errstate(all="ignore"):
        values = answer(outward)
    way = np.sign(values[1] - values[0])
    if not np.isfinite(values).all() or not (way * np.diff(values) > 0).all():
        return end
    first, last = (way * values[[0, -1]]).tolist()
    for step in list_round_steps(10 * max(abs(first), abs(last)), (last - first) / 10):
        if (count := ceil(first / step - 1e-9)) <= floor(last / step + 1e-9):
            return float(np.interp(count * step, way * values, outward))
    return end
