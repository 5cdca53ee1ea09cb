"""Hold the measures and levels of some animals, without the value that is to be estimated."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Levels:
    """This is a column of categories. In a numeric adjustment, each distinct value is a level."""

    names: tuple[str, ...]
    codes: Ints  # index into names; -1 where nothing was recorded


@dataclass(frozen=True)
class Animals:
    measures: Mapping[str, Floats]  # by column; NaN where nothing was recorded
    levels: Mapping[str, Levels]

    def __len__(self) -> int:
        return len(next(iter(self.measures.values())))

    def take(self, rows: Ints | Mask) -> Self:
        return type(self)(
            {column: values[rows] for column, values in self.measures.items()},
            {column: Levels(levels.names, levels.codes[rows]) for column, levels in self.levels.items()},
        )
