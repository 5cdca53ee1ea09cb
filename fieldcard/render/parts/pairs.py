"""Set pairs of cells, such as a weight and its dose, in columns that are read downward."""

from collections.abc import Sequence
from math import ceil

PairRows = list[list[tuple[str, str]]]


def arrange_in_columns(pairs: Sequence[tuple[str, str]], across: int) -> PairRows:
    down = ceil(len(pairs) / across)
    columns = ceil(len(pairs) / down)
    return [[*pairs[row::down], ("", "")][:columns] for row in range(down)]
