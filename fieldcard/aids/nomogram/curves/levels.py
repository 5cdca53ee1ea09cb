"""Choose the round values that get curves: as many as have room, in steps that change gently."""

from itertools import pairwise

import numpy as np

from fieldcard.aids.nomogram.curves.plans import PanelPlan
from fieldcard.aids.scale import Locator
from fieldcard.aids.ticks import divides, list_multiples
from fieldcard.rule.digits import magnitude


def choose_levels(plan: PanelPlan, finest: float) -> dict[float, bool]:
    """Return each value from low to high, and whether it is round enough to be drawn in bold."""
    low, high = plan.survey.link.spans[plan.curves]
    known, steps = plan.estimate_steps()
    if not finest:  # it is no measure, so its ends are not round
        low, high = (
            round(end, 2 - magnitude(min(abs(end), high - low) or high - low)) for end in (low, high)
        )
    stretch = np.log if low > 0 else np.asarray
    values = np.union1d(np.linspace(low, high, 500), np.geomspace(low, high, 500) if low > 0 else [])
    per_step = np.exp(-np.interp(stretch((values[1:] + values[:-1]) / 2), stretch(known), np.log(steps)))
    counts = np.append(0, np.cumsum(np.diff(values) * per_step))
    levels = [low, *_divide(low, high, lambda v: np.interp(v, values, counts).round(6), finest), high]
    bold = {low: True}
    for before, level, after in zip(levels, levels[1:], levels[2:], strict=False):
        step = min(level - before, after - level)
        power = 10.0 ** magnitude(step * 1.001)
        bold[level] = divides(power * (5 if step < 1.5 * power else 10 if step < 4 * power else 50), level)
    return bold | {high: True}


def _divide(low: float, high: float, count: Locator, finest: float) -> list[float]:
    """List the values between two. `count` places a value, in units of the least gap between curves."""
    start, end = count(np.array([low, high]))
    if end - start < 2:
        return []
    # A gap that is nearly narrow enough is not worth an odd value.
    least = 0.999 * max(finest, (high - low) / (2 if end - start < 2.4 else 20))
    for power in (10.0 ** (magnitude(high - low) - less) for less in (-1, 0, 1)):
        for step, most in ((power, None), (2 * power, None), (5 * power, None), (power, 1)):
            values = np.array(list_multiples(step, low, high) if step > least else [])
            places = count(values)
            has_room = (places >= start + 1) & (places <= end - 1)
            if has_room.any() and (np.diff(places[has_room][:most]) >= 1).all():
                ends = pairwise([low, *values[has_room][:most].tolist(), high])
                return [value for a, b in ends for value in (*_divide(a, b, count, finest), b)][:-1]
    return []
