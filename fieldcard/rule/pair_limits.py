"""Limits on two measures together. Each may be in its range while no real animal has both."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fieldcard.rule.animals import Floats, Mask
from fieldcard.rule.digits import write_range


@dataclass(frozen=True)
class PairLimit:
    """This limits one measure minus another, or divided by it. It is printed beside the ranges."""

    first: str
    sign: Literal["−", "÷"]
    second: str
    low: float
    high: float
    unit: str = ""

    def __str__(self) -> str:
        span = write_range(self.low, self.high, self.unit)
        return f"{self.first} {self.sign} {self.second} is outside {span}"

    def combine(self, measures: Mapping[str, Floats]) -> Floats:
        first, second = measures[self.first], measures[self.second]
        with np.errstate(all="ignore"):
            return np.round(first - second if self.sign == "−" else first / second, 9)

    def excludes(self, measures: Mapping[str, Floats]) -> Mask:
        values = self.combine(measures)
        return (values < self.low) | (values > self.high)


@dataclass(frozen=True)
class Footprint:
    """A table of format 1 has numbers only within this range of its second measure, along its first."""

    along: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]

    def covers(self, first: Floats, second: Floats) -> Mask:
        low, high = (np.interp(first, self.along, ends) for ends in (self.low, self.high))
        return ~((second < low) | (second > high))
