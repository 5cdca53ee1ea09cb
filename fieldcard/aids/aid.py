"""What all aids have in common."""

from typing import Protocol

import numpy as np

from fieldcard.rule import Animals, Floats, Log, Measure, Rule, Term

SAMPLES = 4097


class Aid(Protocol):
    def read(self, animals: Animals) -> Floats:
        """The estimates that a careful person gets from the paper; NaN where it gives none."""


class Unsuitable(Exception):
    """This rule cannot be put on paper in this way. The message says why."""


def is_logarithmic(term: Term, measure: Measure) -> bool:
    return isinstance(term, Log) and measure.high > 4 * measure.low > 0


def sweep_measure(term: Term, measure: Measure) -> tuple[Floats, Floats]:
    """The measure across its valid range, and what the term adds at each point."""
    spread = np.geomspace if is_logarithmic(term, measure) else np.linspace
    x = np.asarray(spread(measure.low, measure.high, SAMPLES), dtype=np.float64)
    with np.errstate(all="ignore"):
        added = term(x)
    if not np.isfinite(added).all() or not np.ptp(added):
        raise Unsuitable(f'"{measure.column}" has no effect that can be drawn')
    return x, added


def sweep_measures(rule: Rule) -> list[tuple[Floats, Floats]]:
    return [
        sweep_measure(term, measure) for term, measure in zip(rule.printed.terms, rule.measures, strict=True)
    ]


def find_total_range(rule: Rule) -> Floats:
    """The least and the greatest total on the link scale."""
    ends = np.array([(added.min(), added.max()) for _, added in sweep_measures(rule)])
    return np.asarray(rule.printed.constant + ends.sum(axis=0), dtype=np.float64)
