"""Count errors by animal, and say how many independent animals a sample is worth."""

from dataclasses import dataclass
from math import ceil, floor
from typing import Self

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import ErrorUnit, Floats, Ints, Mask
from fieldcard.verify.record import Score

EDGE = 1e-9  # an error of exactly the tolerance is within it


@dataclass(frozen=True)
class Errors:
    """These errors can be scored against any limits. NaN stands for a row with no estimate."""

    values: Floats
    weights: Floats | None  # the rows of one animal sum to 1; None if no animal recurs
    animals: int
    independent: int | None  # None unless the animals of one herd miss alike

    @classmethod
    def of(cls, values: Floats, individuals: Ints | None = None, herds: Ints | None = None) -> Self:
        weights = weigh_rows(individuals)
        animals = len(values) if weights is None else round(weights.sum())
        effect = 1.0 if herds is None else _herd_effect(values, weights, herds)
        independent = max(1, round(animals / effect))
        return cls(values, weights, animals, independent if independent < animals else None)

    @classmethod
    def in_unit(cls, unit: ErrorUnit, rows: Dataset, estimates: Floats) -> Self:
        return cls.of(unit.measure(rows.actual, estimates), rows.individuals, rows.herds)

    def score(self, low: float, high: float) -> Score:
        """Count the errors outside two limits. A part of an animal is rounded against the rule."""
        over, under = self.values < low - EDGE, self.values > high + EDGE
        within = floor(self._count(~(over | under | np.isnan(self.values))))
        return Score(
            self.animals, within, ceil(self._count(over)), ceil(self._count(under)), self.independent
        )

    def within(self, tolerance: float) -> Score:
        return self.score(-tolerance, tolerance)

    def _count(self, chosen: Mask) -> float:
        if self.weights is None:
            return int(np.count_nonzero(chosen))
        return round(float(self.weights[chosen].sum()), 6)


def weigh_rows(individuals: Ints | None) -> Floats | None:
    """Return a weight for each row, so that the rows of one animal sum to 1. None means equal weights."""
    return None if individuals is None else 1 / np.bincount(individuals)[individuals]


def _herd_effect(errors: Floats, weights: Floats | None, herds: Ints) -> float:
    """Return how many of these animals are worth one independent animal: Kish's design effect.

    Herds can differ in the size of their errors or in their side. Both are read from the errors, not
    from the misses, which are too few to tell and which change with the tolerance.
    """
    known = np.isfinite(errors)
    weight = np.ones(known.sum()) if weights is None else weights[known]
    _, herd = np.unique(herds[known], return_inverse=True)
    sizes = np.bincount(herd, weight)
    total, count = sizes.sum(), len(sizes)
    if count < 2 or total < count + 0.5:
        return 1
    crowd = (sizes**2).sum() / total  # the size of the average animal's herd
    typical = (total - crowd) / (count - 1)

    def correlation(values: Floats) -> float:
        means = np.bincount(herd, weight * values) / sizes
        between = sizes @ (means - sizes @ means / total) ** 2 / (count - 1)
        inside = weight @ (values - means[herd]) ** 2 / (total - count)
        return float((between - inside) / (between + (typical - 1) * inside)) if between > inside else 0

    # A few wild rows must not hide what the herds share.
    centred = np.clip(errors[known], *np.percentile(errors[known], [2, 98])) - np.median(errors[known])
    # Misses in a tail that holds up to a fifth of normal errors are at most about half as correlated.
    return float(1 + (crowd - 1) * max(correlation(np.abs(centred)), correlation(centred) / 2))
