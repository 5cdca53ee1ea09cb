"""A numeric adjustment, such as age in years, cut into narrow bands with round edges."""

from math import floor

import numpy as np

from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude, significant

MAX_BANDS = 20
ROWS_A_BAND = 8


def choose_band_edges(every: Floats, seen: Floats, whole: bool) -> list[float]:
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
