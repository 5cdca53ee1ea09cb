"""Every aid is read in the same way, and most are drawn from sweeps of the rule's parts."""

from typing import Protocol, runtime_checkable

import numpy as np

from fieldcard.rule import Animals, Floats, Measure, Rule
from fieldcard.rule.expression.split import Part

SAMPLES = 4097


class Aid(Protocol):
    def read(self, animals: Animals) -> Floats:
        """Return the estimates that a careful person gets from the paper, and NaN where it gives none."""


@runtime_checkable
class BandedAid(Aid, Protocol):
    """An aid with the dose bands beside its last scale, where a reader sees the band without the weight."""

    def locate(self, animals: Animals) -> Floats:
        """Return the weight at the very spot that the reader reaches, before it is read as a number."""


class Unsuitable(Exception):
    """This rule cannot be put on paper in this way. The message says why."""


def read_by_band(aid: Aid, animals: Animals) -> Floats:
    return aid.locate(animals) if isinstance(aid, BandedAid) else aid.read(animals)


def is_logarithmic(part: Part, measure: Measure) -> bool:
    """Tell whether the measure is best set out on a log scale."""
    return part.is_logarithmic and measure.high > 4 * measure.low > 0


def sweep_measure(part: Part, measure: Measure) -> tuple[Floats, Floats]:
    """Return the measure across its valid range, and what its part adds at each point."""
    spread = np.geomspace if is_logarithmic(part, measure) else np.linspace
    x = np.asarray(spread(measure.low, measure.high, SAMPLES), dtype=np.float64)
    added = part(x)
    if not np.isfinite(added).all() or not np.ptp(added):
        raise Unsuitable(f'"{measure.column}" has no effect that can be drawn')
    return x, added


def sweep_measures(rule: Rule) -> list[Floats]:
    """Return what each part adds across its measure's valid range."""
    return [added for _, added in map(sweep_measure, rule.split.parts, rule.measures)]


def find_changes(estimates: Floats, *, absolute: bool) -> Floats:
    """Return the change from each row of estimates to the next, as a share unless errors are `absolute`."""
    # Near zero any slip is a large share, so a tenth of the span stands in for the value there.
    least = np.ptp(estimates) / 10 if estimates.min() <= 0 <= estimates.max() else 0
    return np.diff(estimates, axis=0) / (1 if absolute else np.maximum(np.abs(estimates[1:]), least))


def sweep_total(rule: Rule) -> Floats:
    """Return evenly spaced sums of the rule's parts, from the least to the greatest."""
    least, most = find_total_range(rule)
    return np.asarray(np.linspace(least, most, SAMPLES))


def find_total_range(rule: Rule) -> Floats:
    return np.asarray(np.sum([(added.min(), added.max()) for added in sweep_measures(rule)], axis=0))
