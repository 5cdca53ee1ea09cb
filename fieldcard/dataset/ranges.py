"""Find a measure's valid range, how finely it is read, and a typical value."""

from math import floor

import numpy as np

from fieldcard.rule import Floats, Mask, Measure
from fieldcard.rule.digits import magnitude, plain, significant
from fieldcard.rule.units import known_unit
from fieldcard.spec.columns import MeasureSpec

LEAST_STEPS = 20
MOST_MARGIN = 0.1  # of the data's span: how far a fitted rule's range may pass them
_SLACK = 1e-6  # of a step: binary noise


def round_to_step(values: Floats, step: float) -> Floats:
    """Round to the nearest mark on the instrument. Halves round up, as people round."""
    return np.round(np.floor(values / step + 0.5 + _SLACK) * step, len(plain(step).partition(".")[2]))


def find_stated_step(measure: MeasureSpec, system: str, own_system: str) -> float | None:
    if isinstance(measure.read_to, dict):
        return next((step for name, step in measure.read_to.items() if name == system), None)
    return measure.read_to if system == own_system else None


def find_instrument_step(unit: str, low: float, high: float) -> float:
    """Return how finely the unit is usually read, or finer if the range is short or starts near 0."""
    known = known_unit(unit)
    usual = known.read_to if known else 1
    most = min((high - low) / LEAST_STEPS, low if low > 0 else usual)
    if usual <= most or most <= 0:
        return usual
    sizes = (5, 2.5, 1) if unit == "in" and most >= 0.25 else (5, 1)
    steps = (significant(size * 10.0 ** magnitude(most), 2) for size in sizes)
    return next(step for step in steps if step <= most * (1 + _SLACK))


def round_readings(spec: MeasureSpec, values: Floats, kept: Mask, system: str) -> tuple[Floats, float | None]:
    """Return the values as they would be read in the field, and the step that they were rounded to."""
    step = find_stated_step(spec, system, system)
    source, unit = known_unit(spec.data_unit), known_unit(spec.unit)
    if source and unit and source.system != unit.system and kept.any():
        step = step or find_instrument_step(spec.unit, values[kept].min(), values[kept].max())
    return round_to_step(values, step) if step else values, step


def find_supported_range(
    stated: tuple[float, float], values: Floats, step: float | None
) -> tuple[float, float]:
    """Cut a stated range back to a round number beside the data, at each end that passes them too far."""
    low, high = float(values.min()), float(values.max())
    mark = step or _find_resolution(values, high - low) or 0

    def lower_end(wanted: float, end: float) -> float:
        # Among sizes, a tenth of the span can be several times the smallest.
        margin = MOST_MARGIN * min(high - low, abs(end) if low > 0 else high - low)
        if end - wanted <= max(margin, min(mark, abs(end) / 2)) * (1 + _SLACK):
            return wanted
        sizes = (significant(size * 10.0 ** magnitude(margin), 1) for size in (5, 1))
        rounding = next(size for size in sizes if size <= margin * (1 + _SLACK))
        return round_down(end, rounding) if not mark or _on_marks(np.array([rounding]), mark) else end

    return lower_end(stated[0], low), 0 - lower_end(-stated[1], -high)


def build_measure(
    column: str, unit: str, values: Floats, step: float | None, valid: tuple[float, float] | None
) -> Measure:
    """Describe a measure from its values. Its range is theirs, unless a `valid` one is given."""
    low, high = valid or (float(values.min()), float(values.max()))
    digits = significant(10.0 ** (magnitude(high - low) - 2), 1)  # three digits of the span
    recorded = step or _find_resolution(values, high - low)
    if not valid:
        coarse = digits if not recorded or (recorded < min(digits / 10, 1) and not step) else recorded
        low, high = round_down(low, coarse), 0 - round_down(-high, coarse)
    step = recorded or digits
    typical = pick_typical_value(float(np.median(values)), low, high, step)
    return Measure(column, unit, low, high, step, typical)


def pick_typical_value(middle: float, low: float, high: float, step: float) -> float:
    """Return a mark near the middle value, with no more digits than it needs."""
    round_step = 10.0 ** min(magnitude(high - low) - 1, magnitude(middle) - 1 if middle else 0)
    if round_step < step or not _on_marks(np.array([round_step]), step):
        round_step = step
    return float(np.clip(round_to_step(np.array([middle]), round_step)[0], low, high))


def _find_resolution(values: Floats, span: float) -> float | None:
    """Return the coarsest usual step that divides every value, or None if they were never rounded."""
    distinct = np.unique(values)
    top = magnitude(span)
    for power in range(max(top, 0), min(top - 5, -1), -1):
        for size in (5, 2.5, 1):
            step = significant(size * 10.0**power, 2)
            if (step <= 1 or (size != 2.5 and span / step >= LEAST_STEPS)) and _on_marks(distinct, step):
                return step if step <= span else None
    return None


def _on_marks(values: Floats, step: float) -> bool:
    return bool(np.all(np.abs(values / step - np.rint(values / step)) < _SLACK))


def round_down(value: float, step: float) -> float:
    """Round down to a mark, but never from above zero to zero, which has no log."""
    if 0 < value < step * (1 - _SLACK):
        step = 10.0 ** magnitude(value)
    return float(plain(floor(value / step + _SLACK) * step))
