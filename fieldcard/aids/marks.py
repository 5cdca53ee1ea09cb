"""The values at which a measure can be read, and made-up animals at every one of them."""

from collections.abc import Sequence
from math import ceil, floor, prod

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.sample_animals import make_animals
from fieldcard.rule import Animals, Floats, Measure, Rule
from fieldcard.rule.digits import magnitude, significant

MOST_ANIMALS = 2_000_000


def list_marks(measure: Measure, gap: float) -> Floats:
    """List the multiples of `gap` in the measure's valid range, and both ends of that range."""
    low, high = measure.low, measure.high
    _check_count((high - low) / gap)
    inner = np.round(np.arange(ceil(low / gap), floor(high / gap) + 1) * gap, 9)
    return np.unique(np.clip([low, *inner, high], low, high))


def list_fine_marks(measure: Measure) -> Floats:
    """List the tenths of the measure's step, or of its unit if that is less and the range is under 1,000."""
    tenth = min(measure.step, max(1, 10.0 ** magnitude((measure.high - measure.low) / 100))) / 10
    gap = significant(tenth, 1)
    return list_marks(measure, gap if np.isclose(gap, tenth, atol=0) else 10.0 ** magnitude(tenth))


def make_every_animal(rule: Rule, marks: Sequence[Floats]) -> Animals:
    """Make an animal for each combination of these marks and of the boxes, which change fastest."""
    shape = [*map(len, marks), *(len(adjustment.groups) for adjustment in rule.adjustments)]
    _check_count(prod(shape))
    places = list(np.indices(shape).reshape(len(shape), -1))
    measures = {m.column: x[at] for m, x, at in zip(rule.measures, marks, places, strict=False)}
    return make_animals(rule, measures, places[len(marks) :])


def _check_count(count: float) -> None:
    if count > MOST_ANIMALS:
        raise Unsuitable("it has too many marks and boxes for the dose band of each to be checked")
