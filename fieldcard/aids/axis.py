"""Set out a range of values along a line, evenly or logarithmically."""

from dataclasses import dataclass

import numpy as np

from fieldcard.rule import Floats


@dataclass(frozen=True)
class ValueAxis:
    """The value `low` stands at 0, and `high` stands at `length`."""

    low: float
    high: float
    length: float = 1
    logarithmic: bool = False

    def place(self, values: Floats) -> Floats:
        stretch = np.log if self.logarithmic else np.asarray
        start, end = stretch([self.low, self.high])
        return np.asarray(self.length * (stretch(values) - start) / (end - start))

    def value_at(self, places: Floats) -> Floats:
        share = places / self.length
        if self.logarithmic:
            return np.asarray(self.low * (self.high / self.low) ** share)
        return self.low + share * (self.high - self.low)
