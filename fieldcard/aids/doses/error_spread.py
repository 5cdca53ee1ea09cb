"""How true weights scatter about a card's estimates, as percentiles, which hold no animal's record."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np

from fieldcard.rule import Floats
from fieldcard.rule.loss import USUAL_SCATTER

_SHARES = (np.arange(100) + 0.5) / 100


@dataclass(frozen=True)
class ErrorSpread:
    percentiles: tuple[float, ...]  # of the error, in percent of the estimate: the 0.5th to the 99.5th
    animals: int | None = None  # how many independent animals it rests on; None if it is assumed

    @classmethod
    def of(cls, errors: Floats, weights: Floats | None, animals: int) -> Self:
        known = np.isfinite(errors)
        weights = None if weights is None else weights[known]
        found = np.quantile(errors[known], _SHARES, weights=weights, method="inverted_cdf")
        return cls(tuple(np.maximum(found, -99).round(1).tolist()), animals)

    @classmethod
    def assume(cls, scatter: float = USUAL_SCATTER, centre: float = 0) -> Self:
        """Return a normal spread in the log of the weight, given its standard deviation in percent."""
        logs = [NormalDist(centre, scatter / 100).inv_cdf(share) for share in _SHARES]
        return cls(tuple((100 * np.expm1(logs)).round(2).tolist()))

    @classmethod
    def assume_between(cls, low: float, high: float) -> Self:
        """Return the normal spread whose 5th and 95th percentiles are these errors."""
        start, end = np.log1p(np.array([max(low, -99), high]) / 100)
        return cls.assume(max(100 * (end - start) / (2 * NormalDist().inv_cdf(0.95)), 0.1), (start + end) / 2)

    @cached_property
    def ratios(self) -> Floats:
        """Each percentile as the true weight divided by the estimate."""
        return np.asarray(1 + np.array(self.percentiles) / 100)

    def find_share_under(self, weight: Floats, starts: Floats, ends: Floats) -> Floats:
        """Return the share of the animals estimated in each band that truly weigh less than `weight`."""
        logs = np.append(np.log(self.ratios), 50)
        # The integral of the cumulative share, which averages it over a band's estimates.
        areas = np.append(0, np.cumsum(np.diff(logs) * np.arange(1, len(logs)))) / len(self.ratios)
        upper, lower = (np.interp(np.log(weight / edge), logs, areas) for edge in (starts, ends))
        return np.asarray((upper - lower) / np.log(ends / starts))
