"""Made-up animals: one for the worked example, and a spread across the whole valid range."""

import numpy as np

from fieldcard.aids.aid import Aid
from fieldcard.fingerprint import fingerprint
from fieldcard.rule import Adjustment, Animals, Ints, Levels, Rule


def example(rule: Rule) -> Animals:
    """A typical animal, one tick box off each baseline so that the example shows the adjustments at work."""
    return Animals(
        {measure.column: np.array([measure.typical], dtype=np.float64) for measure in rule.measures},
        {
            a.column: _levels(a, np.array([a.baseline - 1 if a.baseline else min(1, len(a.groups) - 1)]))
            for a in rule.adjustments
        },
    )


def spread(rule: Rule, count: int = 500) -> Animals:
    random = np.random.RandomState(0)
    return Animals(
        {
            m.column: np.clip(np.round(random.uniform(m.low, m.high, count) / m.step) * m.step, m.low, m.high)
            for m in rule.measures
        },
        {a.column: _levels(a, random.randint(len(a.groups), size=count)) for a in rule.adjustments},
    )


def readings_fingerprint(aid: Aid, rule: Rule) -> str:
    """Ties an aid to its verification, even if the code that designs it changes in between."""
    return fingerprint([f"{value:.5g}" for value in aid.read(spread(rule, 200)) * (1 + 1e-9)])


def _levels(adjustment: Adjustment, groups: Ints) -> Levels:
    return Levels(tuple(group.sample for group in adjustment.groups), groups)
