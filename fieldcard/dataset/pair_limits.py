"""Find the limits on pairs of measures that a reader can check with one sum."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, floor

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Measure, PairLimit, Rule
from fieldcard.rule.digits import magnitude, significant

REACH = 3.3  # standard deviations, which take in 999 of 1,000 real animals
MARGIN = 0.15  # of the spread of 200 animals or more: the furthest that a limit goes beyond them
LEAST_EXCLUDED = 0.03  # of the pairs that the two ranges allow; a limit that rules out less is not printed
RATIO_MUST_GAIN = 1.25  # a ratio takes a calculator, so it must rule out this much more than a difference


def find_pair_limits(rule: Rule, dataset: Dataset) -> tuple[PairLimit, ...]:
    """Limit each later measure against the first. The limits take in every row that is given."""
    first, *others = rule.measures
    best = {}
    for other in others:
        grid, needed = np.meshgrid(*(np.linspace(m.low, m.high, 41) for m in (first, other))), LEAST_EXCLUDED
        for limit in _list_candidates(first, other, dataset):
            if (excluded := limit.excludes({first.column: grid[0], other.column: grid[1]}).mean()) >= needed:
                best[other.column], needed = limit, RATIO_MUST_GAIN * excluded
    return tuple(best.values())


def _list_candidates(first: Measure, second: Measure, dataset: Dataset) -> Iterator[PairLimit]:
    large, small = sorted((first, second), key=lambda measure: -measure.typical)
    if large.unit == small.unit:
        difference = _set_ends(PairLimit(large.column, "−", small.column, 0, 0, large.unit), dataset)
        if difference.low >= 0:
            yield difference
    if min(large.low, small.low) > 0:
        yield _set_ends(PairLimit(large.column, "÷", small.column, 0, 0), dataset)


def _set_ends(limit: PairLimit, dataset: Dataset) -> PairLimit:
    """Set the limit's ends to round numbers beyond the data. The fewer the animals, the further beyond."""
    values = limit.combine(dataset.animals.measures)
    scaled = np.log(values) if limit.sign == "÷" else values
    animals = dataset.count_animals()
    reach = REACH * (1 + 6 / animals) * scaled.std()
    margin = MARGIN * max(1, (200 / animals) ** 0.5) * np.ptp(scaled)
    least, most = scaled.min(), scaled.max()
    ends = np.clip(scaled.mean() + np.array([-reach, reach]), [least - margin, most], [least, most + margin])
    low, high = np.exp(ends) if limit.sign == "÷" else ends
    step = 10.0 ** magnitude(min((high - low) / 10, low if limit.sign == "÷" else high - low))
    return replace(
        limit, low=significant(floor(low / step) * step, 9), high=significant(ceil(high / step) * step, 9)
    )
