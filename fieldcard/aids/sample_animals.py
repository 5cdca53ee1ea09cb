"""Made-up animals: one for the worked example, and a spread across the whole valid range."""

from dataclasses import replace

import numpy as np

from fieldcard.aids.aid import Aid
from fieldcard.fingerprint import fingerprint
from fieldcard.rule import Animals, Floats, Ints, Levels, Measure, Rule


def make_example(rule: Rule) -> Animals:
    """Make a typical animal, one tick box off each baseline so that it shows the adjustments at work."""
    measures = {m.column: np.array([m.typical], dtype=np.float64) for m in rule.measures}
    ticked = [a.baseline - 1 if a.baseline else min(1, len(a.groups) - 1) for a in rule.adjustments]
    return _make_animals(rule, measures, [np.array([group]) for group in ticked])


def sample_animals(rule: Rule, count: int = 500) -> Animals:
    random, measures = np.random.RandomState(0), {}
    for m in rule.measures:
        on_steps = np.round(random.uniform(m.low, m.high, count) / m.step) * m.step
        measures[m.column] = np.clip(on_steps, m.low, m.high)
    groups = [random.randint(len(a.groups), size=count) for a in rule.adjustments]
    return _make_animals(rule, measures, groups)


def sample_between_marks(rule: Rule, count: int) -> list[Animals]:
    """Return three samples that keep to no step: even, crowded at the small end, and a mix with both ends."""
    random, animals = np.random.RandomState(0), sample_animals(rule, count)

    def even(m: Measure) -> Floats:
        return random.uniform(m.low, m.high, count)

    def small(m: Measure) -> Floats:
        return np.exp(random.uniform(np.log(m.low), np.log(m.high), count)) if m.low > 0 else even(m)

    def ends(m: Measure) -> Floats:
        return m.low + (m.high - m.low) * (1.002 * random.beta(0.3, 0.3, count) - 0.001)

    def mixed(m: Measure) -> Floats:
        return np.choose(random.randint(3, size=count), [even(m), small(m), ends(m)])

    return [
        replace(animals, measures={m.column: np.clip(draw(m), m.low, m.high) for m in rule.measures})
        for draw in (even, small, mixed)
    ]


def move_animals(rule: Rule, animals: Animals, reach: float) -> Animals:
    """Move each measure at random within its range, by up to this share of the range."""
    random, measures = np.random.RandomState(0), {}
    for m in rule.measures:
        x = animals.measures[m.column]
        # At the small end of a wide range, a share of the range would dwarf the value.
        most = reach * (np.minimum(m.high - m.low, 4 * x) if m.low > 0 else m.high - m.low)
        start, stop = np.maximum(x - most, m.low), np.minimum(x + most, m.high)
        measures[m.column] = start + (stop - start) * random.random_sample(len(x))
    return replace(animals, measures=measures)


def fingerprint_readings(aid: Aid, rule: Rule) -> str:
    """Fingerprint what an aid reads, so that a page can tell that it is still the one that was verified."""
    return fingerprint([f"{value:.5g}" for value in aid.read(sample_animals(rule, 200)) * (1 + 1e-9)])


def _make_animals(rule: Rule, measures: dict[str, Floats], groups: list[Ints]) -> Animals:
    pairs = zip(rule.adjustments, groups, strict=True)
    return Animals(measures, {a.column: Levels(tuple(g.sample for g in a.groups), at) for a, at in pairs})
