"""List the numbers that are easy to key, from coarse to fine, and find the best of them for a fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from math import exp

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.solving import ShapeFit
from fieldcard.fit.terms import Factor
from fieldcard.rule import Floats
from fieldcard.rule.digits import MAX_DIGITS, magnitude, significant

BEAM = 200
# Each grid's fineness, in digits. Slopes and exponents: how many steps lie between 1 and 2.
_SLOPES = {1.0: 1, 2: 10, 3: 10**2, 4: 10**3, 5: 10**4, 6: 10**5, 7: 10**6}
# The constant and the effects: their step, as a multiple of the standard one.
_OFFSETS = {float(digits): 10.0**-digits for digits in range(MAX_DIGITS)}
# Halves, fives and tens save no keys, so they come first only when the spec asks for a simpler rule.
_HALVES = {1.5: 2}
_ROUNDER_OFFSETS = {-0.2: 10.0, -0.1: 5.0}


@dataclass(frozen=True)
class NumberGrid:
    """A grid is laid out like floating point, with `steps` values from 1 to 2, from 10 to 20, and so on.

    Below 10 ** `decade` the values are evenly spaced, through zero.
    """

    steps: int
    decade: int
    divides: bool = False
    logged: bool = False
    nonzero: bool = False

    def find_nearest(self, numbers: Floats, count: int) -> tuple[Floats, Floats]:
        """Return `count` values on each side of each number: as printed, and as the fit keeps them."""
        wanted = np.exp(numbers) if self.logged else numbers
        wanted = 1 / wanted if self.divides else wanted
        decade = np.maximum(np.floor(np.log10(np.abs(wanted))), self.decade)
        place = np.sign(wanted) * self.steps * (9 * (decade - self.decade) + np.abs(wanted) / 10**decade)
        places = np.floor(place)[:, None] + np.arange(1 - count, count + 1)
        above = np.maximum((np.abs(places) - self.steps) // (9 * self.steps), 0)
        printed = np.sign(places) * (np.abs(places) / self.steps - 9 * above) * 10 ** (self.decade + above)
        kept = 1 / printed if self.divides else printed
        kept = np.log(kept) if self.logged else kept
        return printed, np.where(self.nonzero & (places == 0), np.nan, kept)

    def make_factor(self, printed: float) -> Factor:
        return Factor(significant(printed, MAX_DIGITS), self.divides)


def list_grids(fit: ShapeFit, rows: Dataset, rounder: bool) -> Iterator[list[list[NumberGrid]]]:
    """Yield the equally coarse choices together, from coarse to fine. Each has a grid for every number."""
    offsets = (_ROUNDER_OFFSETS if rounder else {}) | _OFFSETS
    slopes = (_HALVES if rounder else {}) | _SLOPES
    sizes = np.abs(rows.actual)
    typical = float(np.median(sizes)) or float(sizes.mean())
    # Whole numbers where they are fine enough, but never more than three digits of a typical answer.
    step = 10.0 ** max(min(magnitude(typical) - 1, 0), magnitude(typical) - 2)
    reaches = [float(np.ptp(part)) for part in fit.shape.expand(rows)]
    for _, equally_coarse in groupby(sorted(product(slopes, offsets), key=sum), key=sum):
        yield [_choose_grids(fit, reaches, typical, step, slopes[s], offsets[o]) for s, o in equally_coarse]


def _choose_grids(
    fit: ShapeFit, reaches: list[float], typical: float, step: float, steps: int, offset: float
) -> list[NumberGrid]:
    shape, numbers = fit.shape, fit.numbers
    # How far the total moves when the estimate moves by one step.
    per_step = step / {"identity": 1, "log": typical, "sqrt": 2 * typical**0.5}[shape.link]
    if shape.link == "log":
        grids = [NumberGrid(min(round(10 / offset), 10**6), -300, divides=exp(numbers[0]) < 0.1, logged=True)]
    else:
        grids = [_make_even_grid(10.0 ** magnitude(per_step * 3) * offset)]
    curves = [curve for curve in shape.curves for _ in range(curve.size)]
    for curve, number, reach in zip(curves, numbers[1:], reaches, strict=False):
        # A digit that moves no estimate by a noticeable part of a step is not worth its key.
        finest = magnitude(per_step * min(offset, 1) / reach) - 1
        alone = curve.size == 1
        if curve.kind == "line" and not curve.origin and max(1e-7, 10.0**finest) < abs(number) < 0.01:
            grids.append(NumberGrid(steps, 0, divides=True, nonzero=True))
        elif steps < 10 and (3 if steps == 1 else 9.5) <= abs(number) < 100:
            grids.append(NumberGrid(10, 1, nonzero=alone))  # whole numbers
        else:
            grids.append(NumberGrid(steps, finest, nonzero=alone))
    logged = shape.adjust == "multiply"
    effect = _make_even_grid(max(offset / 100, 1e-6) if logged else step * offset, logged)
    return grids + [effect] * (shape.size - shape.base_size)


def _make_even_grid(step: float, logged: bool = False) -> NumberGrid:
    """Make a grid of the multiples of the step, as far as seven digits reach."""
    decade = magnitude(step) + MAX_DIGITS - 1
    return NumberGrid(round(10.0**decade / step), decade, logged=logged)


def find_closest_points(fit: ShapeFit, grids: Sequence[NumberGrid]) -> tuple[Floats, Floats, Floats]:
    """Return the best points first: as printed, as the fit keeps them, and about what each adds to the loss.

    Numbers are fixed one at a time. Each choice refits all the numbers not yet fixed, and the best
    BEAM partial choices go on to the next number.
    """
    numbers, spread = fit.numbers, fit.spread
    kept, printed, added = numbers[None, :], np.zeros((1, len(numbers))), np.zeros(1)
    with np.errstate(all="ignore"):
        around = [grid.find_nearest(numbers[[i]], 2)[1][0] for i, grid in enumerate(grids)]
        gaps = np.array([np.diff(np.sort(values[np.isfinite(values)])).min() for values in around])
        free = list(range(len(numbers)))
        while free:
            # The number with the fewest good values goes first, while the others can still make up for it.
            freedom = np.linalg.norm(spread[free], axis=1)
            pick = int(np.argmin(np.round(np.log(freedom / gaps[free]), 6)))
            index, direction = free.pop(pick), freedom[pick]
            shown, values = grids[index].find_nearest(kept[:, index], min(max(2 * BEAM // len(kept), 3), 20))
            moves = (values - kept[:, [index]]) / direction
            costs = (added[:, None] + moves**2).ravel()
            best = np.argsort(costs, kind="stable")[: min(BEAM, int(np.isfinite(costs).sum()))]
            parents = best // moves.shape[1]
            axis = spread[index] / direction
            pull = spread @ axis
            kept = kept[parents] + moves.ravel()[best, None] * pull
            printed, added = printed[parents], costs[best]
            kept[:, index], printed[:, index] = values.ravel()[best], shown.ravel()[best]
            spread = spread - np.outer(pull, axis)
    return printed, kept, added
