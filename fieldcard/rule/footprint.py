"""Which pairs of two measures are anywhere near a real animal. A table leaves the rest blank."""

from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fieldcard.rule.animals import Floats
from fieldcard.rule.digits import significant

SLICES = 12
MARGIN = 0.1  # of the second measure's span
ENOUGH = 200  # animals


class Footprint(Struct, frozen=True, forbid_unknown_fields=True):
    """Limits of the second measure at points along the first. It holds no animal's own measurements."""

    along: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]

    @classmethod
    def around(cls, first: Floats, second: Floats) -> Self:
        along, reach = np.linspace(first.min(), first.max(), SLICES + 1, retstep=True)
        # The fewer the animals, the less their absence from a cell says.
        doubt = max(1, np.sqrt(ENOUGH / len(first)))
        reach, margin = doubt * reach, doubt * MARGIN * np.ptp(second)
        near = [(at, second[np.abs(first - at) <= reach * 1.001]) for at in along]
        limits = [(at, seen.min() - margin, seen.max() + margin) for at, seen in near if seen.size]
        return cls(*(tuple(significant(v, 6) for v in column) for column in zip(*limits, strict=True)))

    def covers(self, first: Floats, second: Floats) -> NDArray[np.bool_]:
        return (second >= np.interp(first, self.along, self.low)) & (
            second <= np.interp(first, self.along, self.high)
        )
