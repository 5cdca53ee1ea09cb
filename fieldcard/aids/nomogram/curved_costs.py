"""What a layout of three curves costs: how far it strays from its formula, and what a slip of the ruler does.

A point of the page is a complex number. Each curve is a Chebyshev series in a parameter from -1 to 1.
The first measure's curve is on the left, the second's is on the right, and the answer's is between them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebder, chebvander
from numpy.typing import NDArray

from fieldcard.rule import Floats

Points = NDArray[np.complex128]
TERMS = 13  # of each series
WIDTH = 0.66  # of the layout, whose height is 1
FLATTEST = 6  # the most that a curve may run across for each step up
EASY_SLANT = 1.2  # the same, up to which labels stand well beside it
SLOWEST = 0.02  # the least that a curve may rise for each unit of its parameter
SHARPEST = 7  # curvature past which a bend costs more, so that a curve does not end in a hook
FIRMNESS = 30  # the weight of a limit that is broken
STIFFNESS = 0.01  # the weight of a bend, which keeps a scale straight where a bend would gain nothing
NODES = np.cos(np.linspace(np.pi, 0, 25))  # the parameters at which a curve's shape is judged


class Gap(NamedTuple):
    """The room that is wanted between the answer's curve and a measure's."""

    measure: int
    least: float
    weight: float = FIRMNESS


# The answer's labels stand on its right. Dose bands stand on its left, but a chart can do without them.
ROOMY = (Gap(0, 0.04), Gap(0, 0.075, weight=2), Gap(1, 0.11, weight=2 * FIRMNESS))
CLOSE = (Gap(0, 0.025), Gap(1, 0.08))


def list_terms(parameters: Floats) -> Floats:
    return np.asarray(chebvander(parameters, TERMS - 1))


def list_slopes(parameters: Floats, order: int = 1) -> Floats:
    return np.asarray(chebvander(parameters, TERMS - 1 - order) @ chebder(np.eye(TERMS), order))


class Residuals(NamedTuple):
    """The cost is the sum of the squares of `values`. A slope's real part is by x, and the other by y."""

    values: Floats
    slopes: Points  # by each coefficient of the three curves


class LayoutCost:
    """The cost of any layout, judged on some rulers that are laid all over the chart."""

    def __init__(self, parameters: Floats, harm: Floats, gaps: tuple[Gap, ...]) -> None:
        """For each ruler, take its three parameters and the error that a unit of the answer's would make."""
        self.terms = np.stack([list_terms(each) for each in parameters])
        self.slopes = list_slopes(parameters[2])
        self.spots = list_terms(np.linspace(-1, 1, 65))
        self.node_slopes = np.stack([list_slopes(NODES), list_slopes(NODES, 2)])
        self.harm, self.gaps = harm, gaps
        self.linear, self.wanted, self.is_limit = _list_linear_costs()

    def weigh_slips(self, curves: Points) -> None:
        """Make slips cost about 1 on this layout, so that they never outweigh a limit."""
        first, second = (self.terms[:2] @ curves[:2, :, None])[..., 0]
        headings = (self.slopes @ curves[2]) * np.abs(second - first) / (second - first)
        self.harm = self.harm / np.mean((self.harm / headings.imag) ** 4) ** 0.25

    def measure(self, curves: Points, strictness: float) -> Residuals | None:
        """Return None if a ruler would cross the answer's curve backward."""
        first, second, answer = (self.terms @ curves[..., None])[..., 0]
        ruler = second - first
        length, crossing = np.abs(ruler), (answer - first) / ruler
        share, normal = crossing.real, 1j * ruler / length
        heading = (self.slopes @ curves[2]) * length / ruler  # of the answer's curve, as the ruler sees it
        if heading.imag.min() <= 0:
            return None
        each = len(ruler) ** -0.5
        miss = each * strictness * crossing.imag * length
        by_miss = each * strictness * normal * np.stack([share - 1, -share, np.ones_like(share)])

        # A slip at either end moves the crossing by its share, and the reader's eye slips there too.
        slips = 1 + share**2 + (1 - share) ** 2
        harm = each * slips * (self.harm / heading.imag) ** 2
        by_share = np.conj(np.stack([crossing - 1, -crossing, np.ones_like(crossing)]) / ruler)
        by_turn = np.outer([1, -1, 0], normal * heading.real / length)
        by_harm = harm * ((4 * share - 2) / slips * by_share - 2 / heading.imag * by_turn)

        parts = [Residuals(miss, _spread(by_miss, self.terms)), Residuals(harm, _spread(by_harm, self.terms))]
        parts[1].slopes[:, 2 * TERMS :] -= (2 * harm / heading.imag * normal)[:, None] * self.slopes
        parts += [*self._measure_crowding(curves), self._measure_hooks(curves)]
        values = (self.linear.conj() @ curves.ravel()).real - self.wanted
        counts = ~self.is_limit | (values < 0)
        parts.append(Residuals(values[counts], self.linear[counts]))
        return Residuals(np.concatenate([p.values for p in parts]), np.vstack([p.slopes for p in parts]))

    def _measure_crowding(self, curves: Points) -> Iterator[Residuals]:
        """Measure how much too near each spot of the answer's curve is to the curves beside it."""
        points = curves @ self.spots.T
        gaps = points[2, ::2, None] - points[:2, None, :]
        nearest = np.abs(gaps).argmin(axis=2)
        for side, least, weight in self.gaps:
            gap = gaps[side, np.arange(gaps.shape[1]), nearest[side]]
            near = np.flatnonzero(np.abs(gap) < least)
            way = np.outer([side - 1, -side, 1], weight * gap[near] / np.abs(gap[near]))
            terms = self.spots[np.stack([nearest[0, near], nearest[1, near], 2 * near])]
            yield Residuals(weight * (np.abs(gap[near]) - least), _spread(way, terms))

    def _measure_hooks(self, curves: Points) -> Residuals:
        heading, turn = self.node_slopes @ curves.T
        bend = (turn / heading).imag / np.abs(heading)
        node, curve = sharp = np.nonzero(np.abs(bend) > SHARPEST)
        heading, turn, bend = heading[sharp], turn[sharp], bend[sharp]
        speed = np.abs(heading)
        by_slope = np.stack([-1j * turn - 3 * bend * speed * heading, 1j * heading]) / speed**3
        slopes = np.zeros((len(node), 3, TERMS), complex)
        slopes[np.arange(len(node)), curve] = (by_slope[..., None] * self.node_slopes[:, node]).sum(axis=0)
        excess = bend - np.sign(bend) * SHARPEST
        return Residuals(excess / SHARPEST, np.asarray(slopes.reshape(len(node), 3 * TERMS) / SHARPEST))


def _spread(by_point: Points, terms: Floats) -> Points:
    """Turn slopes by a point of each curve into slopes by the coefficients."""
    return np.hstack(list(by_point[..., None] * terms))


def _list_linear_costs() -> tuple[Points, Floats, NDArray[np.bool_]]:
    """List each cost's slopes and its wanted value, and whether that is only the least that it may be."""
    terms, slopes = FIRMNESS * list_terms(NODES), FIRMNESS * list_slopes(NODES)
    costs = []
    for curve in range(3):
        own: list[tuple[NDArray[np.inexact], float, bool]] = [
            (terms, 0, True),
            (-terms, -FIRMNESS * WIDTH, True),
            (1j * terms, 0, True),
            (-1j * terms, -FIRMNESS, True),
            *((slopes * (1j + way / FLATTEST), FIRMNESS * SLOWEST, True) for way in (1, -1)),
            *((slopes * (1j + way / EASY_SLANT) / FIRMNESS / 2, 0, True) for way in (1, -1)),
            (STIFFNESS * np.diag(np.arange(TERMS) ** 2.0)[2:], 0, False),
            (0.1j * STIFFNESS * np.diag(np.arange(TERMS) ** 2.0)[2:], 0, False),
        ]
        if curve < 2:  # each measure's scale runs the full height
            own += [(3j * terms[:1], 0, False), (3j * terms[-1:], 3 * FIRMNESS, False)]
        for rows, wanted, is_limit in own:
            slope = np.kron(np.eye(3)[curve], rows).astype(complex)
            costs.append((slope, np.full(len(rows), wanted), np.full(len(rows), is_limit)))
    linear, wanted_values, limits = map(np.concatenate, zip(*costs, strict=True))
    return linear, wanted_values, limits
