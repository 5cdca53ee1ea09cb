"""Score a layout of three curves by how far it strays from its formula, and by what a slip of the ruler does.

A point of the page is a complex number. Each curve is a Chebyshev series in a parameter from -1 to 1.
The first measure's curve is on the left, the second's is on the right, and the answer's is between them.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebder, chebvander

from fieldcard.aids.nomogram.curves.lines import Points
from fieldcard.rule import Floats

TERMS = 13  # of each series
WIDTH = 0.66  # of the layout, whose height is 1
FLATTEST = 6  # the most that a curve may run across for each step up
EASY_SLANT = 1.2  # the same, up to which labels stand well beside it
SLOWEST = 0.02  # the least that a curve may rise for each unit of its parameter
SHARPEST = 7  # curvature past which a bend costs more, so that a curve does not end in a hook
FIRMNESS = 30  # the weight of a limit that is broken
STIFFNESS = 0.01  # the weight of a bend, which keeps a scale straight where a bend would gain nothing


class CurveGap(NamedTuple):
    """This much room is wanted between the answer's curve and a measure's."""

    measure: int
    least: float
    weight: float = FIRMNESS


# The answer's labels stand on its right. Dose bands stand on its left, but a chart can do without them.
ROOMY = (CurveGap(0, 0.04), CurveGap(0, 0.075, weight=2), CurveGap(1, 0.11, weight=2 * FIRMNESS))
CLOSE = (CurveGap(0, 0.025), CurveGap(1, 0.08))


def list_terms(parameters: Floats, derivative: int = 0) -> Floats:
    """Return the matrix that turns a curve's coefficients into its points, or into their derivatives."""
    return np.asarray(chebvander(parameters, TERMS - 1 - derivative) @ chebder(np.eye(TERMS), derivative)).T


_SHAPE = np.stack([list_terms(np.cos(np.linspace(np.pi, 0, 25)), derivative) for derivative in range(3)])
_SPOTS = list_terms(np.linspace(-1, 1, 65))


class LayoutCost:
    """The cost is a sum of squares. `curves` has an axis for the curve, the layout and the term."""

    def __init__(self, parameters: Floats, harm: Floats, gaps: tuple[CurveGap, ...]) -> None:
        """For each of many rulers, take its three parameters and the error that a slip of the third makes."""
        self.terms, self.slopes = np.stack(list(map(list_terms, parameters))), list_terms(parameters[2], 1)
        self.harm, self.gaps = harm, gaps

    def weigh_slips(self, curves: Points) -> None:
        """Make slips cost about 1 on this layout, so that they never outweigh a limit."""
        self.harm = self.harm / np.mean((self.harm / self._lay_rulers(curves)[2]) ** 4) ** 0.25

    def list_residuals(self, curves: Points, strictness: float) -> Floats:
        """Score layouts that are all but the same. The first decides which limits count as broken."""
        share, miss, rise = self._lay_rulers(curves)
        # A slip at either end moves the crossing by its share, and the reader's eye slips there too.
        slips = (1 + share**2 + (1 - share) ** 2) * (self.harm / rise.clip(1e-9)) ** 2
        points, heading, turn = curves @ _SHAPE[:, None]
        bends, spots = curves[..., 2:] * STIFFNESS * np.arange(2, TERMS) ** 2, curves @ _SPOTS
        costs = [np.hstack([strictness * miss, slips]) / len(self.harm) ** 0.5, *bends.real, *bends.imag / 10]
        costs += list(3 * FIRMNESS * (points.imag[:2, :, [0, -1]] - [0, 1]))  # the measures fill the height
        across, up = np.abs(heading.real), heading.imag
        excesses = [
            *FIRMNESS * (np.abs(points.real - WIDTH / 2) - WIDTH / 2),
            *FIRMNESS * (np.abs(points.imag - 0.5) - 0.5),
            *FIRMNESS * (SLOWEST + across / FLATTEST - up),
            *(across / EASY_SLANT - up) / 2,
            *np.abs((turn / heading).imag / np.abs(heading)) / SHARPEST - 1,
        ]
        nearest = np.abs(spots[2, 0, ::2, None] - spots[:2, 0, None]).argmin(axis=2)
        for side, least, weight in self.gaps:
            excesses.append(weight * (least - np.abs(spots[2, :, ::2] - spots[side][:, nearest[side]])))
        return np.hstack([*costs, *(excess * (excess[0] > 1e-9) for excess in excesses)])

    def _lay_rulers(self, curves: Points) -> tuple[Floats, Floats, Floats]:
        """Return how far along and off each ruler its answer is, and how fast the answer's curve crosses."""
        first, second, answer = curves @ self.terms
        length = np.abs(second - first)
        turn = np.conj(second - first) / length
        crossing = (answer - first) * turn
        return crossing.real / length, crossing.imag, (curves[2] @ self.slopes * turn).imag
