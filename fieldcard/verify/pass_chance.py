"""Find the chance that some number of new animals will pass the accuracy and safe-side gates."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import bdtr, chdtri, ndtr, ndtri

from fieldcard.dataset.split import FOLDS, MIN_TEST_ROWS
from fieldcard.rule import Floats, Loss, Rule
from fieldcard.rule.loss import DANGEROUS_SHARE
from fieldcard.verify.gates.accuracy import ROUNDING_EXCESS
from fieldcard.verify.intervals import count_allowed_misses, find_lower_bound
from fieldcard.verify.record import Score

CHOICES = 2  # choosing a form and its boxes follows the noise as much as this many more numbers would
_ENOUGH_TO_COUNT = 10  # hits, and misses


@dataclass(frozen=True)
class Scatter:
    """This describes a rule's errors as a normal curve, in its error unit."""

    deviation: float
    bias: float = 0  # below zero, the rule reads high
    animals: int | None = None  # how many it was found from, which says how unsure it is

    def match(self, score: Score, tolerance: float) -> Self:
        """Take the deviation that gives this score, since real errors are not quite normal.

        A score with few misses only sets an upper limit to the deviation.
        """
        if score.within < _ENOUGH_TO_COUNT or abs(self.bias) >= tolerance:
            return self
        is_countable = score.rows - score.within >= _ENOUGH_TO_COUNT
        share = score.share if is_countable else find_lower_bound(score.within, score)

        def excess(deviation: float) -> float:
            low, high = ndtr((np.array([-tolerance, tolerance]) - self.bias) / deviation)
            return float(high - low - share / 100)

        found = brentq(excess, 1e-9 * tolerance, 1e9 * tolerance)
        return replace(self, deviation=found if is_countable else min(found, self.deviation))


@dataclass(frozen=True)
class PlannedCheck:
    """This is a rule that is to be judged on new animals, after some of its numbers are fitted to them."""

    scatter: Scatter
    tolerance: float
    share: float
    loss: Loss
    numbers: int = 0  # that are fitted; with none, every animal judges the rule as it is
    holdout: float = 0  # percent

    def find_chance(self, animals: int) -> float:
        """Return the chance, from 0 to 1, that this many animals pass."""
        return float(self.list_chances(animals).mean())

    def list_chances(self, animals: int) -> Floats:
        """Return the chance of passing for each of some equally likely values of the true scatter."""
        judged = animals if self._count_held(animals) < MIN_TEST_ROWS else self._count_held(animals)
        over, under = self.find_miss_rates(animals)
        allowed = count_allowed_misses(judged, self.share)
        if not self.loss.danger:
            return np.asarray(bdtr(allowed, judged, np.minimum(over + under, 1)))
        bad, safe = (over, under) if self.loss.danger == "over" else (under, over)
        counts = np.arange(min(allowed, DANGEROUS_SHARE * judged // 100) + 1)[:, None]
        exactly = np.diff(bdtr(counts, judged, bad), axis=0, prepend=0)
        rest = bdtr(allowed - counts, judged - counts, np.minimum(safe / np.maximum(1 - bad, 1e-12), 1))
        return np.asarray(np.sum(exactly * rest, axis=0))

    def find_miss_rates(self, animals: int) -> tuple[Floats, Floats]:
        """Return the rates of misses over and under, for each likely value of the true scatter."""
        deviation, bias = np.array([self.scatter.deviation]), np.array([self.scatter.bias])
        if seen := self.scatter.animals:
            deviation = deviation * np.sqrt((seen - 1) / chdtri(seen - 1, _list_quantiles(20)))
            bias = bias + deviation * ndtri(_list_quantiles(7))[:, None] / sqrt(seen)
        if self.numbers:
            held = self._count_held(animals)
            fitted = animals - (held if held >= MIN_TEST_ROWS else animals / FOLDS)
            bias = deviation * _find_lean(self.loss)
            deviation = deviation * find_inflation(self.numbers, fitted) * sqrt(1 + ROUNDING_EXCESS / 100)
        over, under = (ndtr((side * bias - self.tolerance) / deviation).ravel() for side in (-1, 1))
        return over, under

    def _count_held(self, animals: int) -> int:
        return animals - round((100 - self.holdout) / 100 * animals) if self.numbers else 0


def count_numbers(rule: Rule) -> int:
    """Count what a fit of a rule like this one must find from the animals."""
    return 1 + len(rule.measures) + sum(len(each.groups) - 1 for each in rule.adjustments) + CHOICES


def find_inflation(numbers: int, animals: float) -> float:
    """Return how much wider a rule's errors are because its numbers come from only so many animals."""
    return sqrt(1 + numbers / max(animals - numbers - 1, 1))


def _find_lean(loss: Loss) -> float:
    """Return the mean error that a one-sided loss aims for, in deviations."""

    def slope(lean: float) -> float:
        above = np.exp(-(lean**2) / 2) / sqrt(2 * np.pi) + lean * ndtr(lean)
        return float(loss.under * above - loss.over * (above - lean))

    return float(brentq(slope, -40, 40)) if loss.danger else 0


def _list_quantiles(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count
