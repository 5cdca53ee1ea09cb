"""Find the one-measure parts of an expression from its slopes, where its written form hides them.

If G(f) is a sum of parts, then the ratio of f's slopes in two measures is the ratio of their parts' slopes.
So each part can be integrated along one line through the middle of the ranges, and G read off along a
diagonal. The result is then tried all over the ranges.
"""

from typing import NamedTuple

import numpy as np

from fieldcard.rule.animals import Floats
from fieldcard.rule.expression.tree import Expression, Ranges, evaluate, sample_grid

_POINTS = 4001
_MIDDLE = 1873  # just off centre, where a symmetric formula would be level
_AGREEMENT = 1e-4  # of a value, or of a hundredth of the span if that is more


class SampledFunction(NamedTuple):
    """This function is known at many points, and runs straight between and beyond them."""

    x: Floats
    y: Floats

    def __call__(self, values: Floats) -> Floats:
        index = np.clip(np.searchsorted(self.x, values), 1, len(self.x) - 1)
        share = (values - self.x[index - 1]) / (self.x[index] - self.x[index - 1])
        return np.asarray(self.y[index - 1] + share * (self.y[index] - self.y[index - 1]))


@np.errstate(all="ignore")
def split_by_slopes(
    expression: Expression, ranges: Ranges
) -> tuple[dict[str, SampledFunction], SampledFunction] | None:
    """Return each measure's part and the rising function of their sum, or None if there are none."""
    axes = {
        column: (np.geomspace if low > 0 else np.linspace)(low, high, _POINTS)
        for column, (low, high) in ranges.items()
    }
    middle = {column: x[_MIDDLE] for column, x in axes.items()}

    def slope(column: str, along: str) -> Floats:
        """The slope in one measure, halfway between each two points of the line along another."""
        at = middle | {along: (axes[along][1:] + axes[along][:-1]) / 2}
        step = np.diff(axes[column]) / 2 if column == along else np.diff(axes[column])[_MIDDLE] / 2
        low, high = (evaluate(expression, at | {column: at[column] + side * step}) for side in (-1, 1))
        return np.asarray((high - low) / (2 * step))

    parts = {}
    for column, x in axes.items():
        # The other measure that matters most is the least likely to be level somewhere on this line.
        others = {other: slope(other, column) for other in axes if other != column}
        other = max(others, key=lambda name: np.abs(others[name]).min() * np.ptp(axes[name]))
        slopes = slope(column, column) * others[other][_MIDDLE - 1 : _MIDDLE + 1].mean() / others[other]
        parts[column] = SampledFunction(x, np.append(0, np.cumsum(slopes * np.diff(x))))
    if not all(np.isfinite(part.y).all() for part in parts.values()):
        return None
    diagonal = {
        column: np.interp(np.linspace(part.y.argmin(), part.y.argmax(), _POINTS), range(_POINTS), part.x)
        for column, part in parts.items()
    }
    totals, first = np.unique(sum(parts[column](x) for column, x in diagonal.items()), return_index=True)
    if len(totals) < 2:
        return None
    outer, grid = SampledFunction(totals, evaluate(expression, diagonal)[first]), sample_grid(ranges)
    true, found = evaluate(expression, grid), outer(np.sum([parts[c](x) for c, x in grid.items()], axis=0))
    agrees = np.abs(found - true) <= _AGREEMENT * np.maximum(np.abs(true), np.ptp(true) / 100)
    return (parts, outer) if agrees.all() else None
