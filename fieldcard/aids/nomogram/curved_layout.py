"""Find three curves on which a straight-edge solves a formula of two measures.

The search starts from three straight scales. It first lets them stray from the formula, so that they can
move to where a slip of the ruler costs least, and then holds them to it more and more strictly.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fieldcard.aids.aid import Unsuitable, find_changes
from fieldcard.aids.axis import ValueAxis
from fieldcard.aids.nomogram.curved_costs import TERMS, WIDTH, CurveGap, LayoutCost, list_terms
from fieldcard.aids.nomogram.curves.lines import Points, stretch
from fieldcard.rule import Floats
from fieldcard.rule.expression.tree import Expression, evaluate

RULERS = 17  # values of each measure, between which rulers are laid in the search
CHECKED = 49  # the same, in the check of what it found
STRICTNESS = (30, 300, 3000, 20_000, 150_000)
MOST_TRIES = 40  # at each strictness
LEAST_GAIN = 1e-3  # of the cost, for a step to be worth another
DECIMALS = 6  # of the coefficients, so that every machine has the same ones
ALONG = np.linspace(0, 1, 2049)

Formula = Callable[[Floats, Floats], Floats]


class CurvedLayout(NamedTuple):
    """The curves of the two measures and of the answer together just fill a square of side 1."""

    axes: tuple[ValueAxis, ...]  # each turns its curve's values into parameters from 0 to 1
    traces: Points  # each curve's points at the parameters `ALONG`
    checks: Floats  # the three parameters of each ruler on which a chart is checked

    @property
    def is_orderly(self) -> bool:
        """Whether every curve keeps rising, and every ruler crosses the answer's curve only once."""
        first, second = self.traces[:2, :: len(ALONG) // 32]
        start, end = first[:, None, None], second[None, :, None]
        above = ((self.traces[2, :: len(ALONG) // 64] - start) * np.conj(end - start)).imag > 0
        return bool((np.diff(self.traces.imag) > 0).all() and (above[..., 1:] >= above[..., :-1]).all())


@lru_cache(maxsize=32)  # every size of a chart has the same layout
def find_layout(
    expression: Expression,
    ranges: tuple[tuple[str, tuple[float, float]], ...],
    absolute: bool,
    gaps: tuple[CurveGap, ...],
) -> CurvedLayout:
    """A slip costs the error that it makes: in the answer's unit if `absolute`, or else as a share of it."""

    def formula(*values: Floats) -> Floats:
        return evaluate(expression, dict(zip(dict(ranges), values, strict=True))) + 0 * values[0]

    axes = _find_axes(formula, *dict(ranges).values())
    rulers = _lay_rulers(formula, axes, RULERS)
    changes = find_changes(axes[2].value_at(ALONG), absolute=absolute)
    cost = LayoutCost(2 * rulers - 1, np.interp(rulers[2], ALONG[1:], changes), gaps)
    # At the start the scales are upright, and the answer's is nearer to the measure that matters more.
    first, second = np.abs((rulers[:2] - 0.5) @ (rulers[2] - 0.5)) + 1e-6
    curves = np.zeros((3, 1, TERMS), complex)
    curves[:, 0, 0] = WIDTH * np.array([0, 1, np.clip(second / (first + second), 0.25, 0.75)]) + 0.5j
    curves[:, 0, 1] = 0.5j
    for strictness in STRICTNESS:
        cost.weigh_slips(curves)
        curves = _improve(cost, curves, strictness)
    traces = np.asarray(np.round(curves[:, 0], DECIMALS) @ list_terms(2 * ALONG - 1), np.complex128)
    traces -= complex(traces.real.min(), traces.imag.min())
    square = stretch(traces, 1 / traces.real.max(), 1 / traces.imag.max())
    return CurvedLayout(axes, square, _lay_rulers(formula, axes, CHECKED))


def _find_axes(formula: Formula, *ranges: tuple[float, float]) -> tuple[ValueAxis, ...]:
    """Turn each measure so that the answer mostly rises up its scale."""

    def make_axis(foot: float, top: float) -> ValueAxis:
        return ValueAxis(foot, top, logarithmic=max(foot, top) > 3 * min(foot, top) > 0)

    sweeps = (make_axis(*ends).value_at(ALONG[::8]).clip(*ends) for ends in ranges)
    answers = formula(*np.meshgrid(*sweeps, indexing="ij"))
    if not np.isfinite(answers).all() or not all(np.ptp(answers, axis=axis).any() for axis in (0, 1)):
        raise Unsuitable("a measure has no effect that can be drawn")
    rises = np.array([(answers[-1] - answers[0]).sum(), (answers[:, -1] - answers[:, 0]).sum()])
    ways = np.where(rises < -1e-9 * np.abs(answers).max(), -1, 1)
    turned = (make_axis(*ends[::way]) for ends, way in zip(ranges, ways, strict=True))
    return *turned, make_axis(float(answers.min()), float(answers.max()))


def _lay_rulers(formula: Formula, axes: tuple[ValueAxis, ...], count: int) -> Floats:
    """Return the three parameters of each ruler. They crowd at the ends, where a series strays most."""
    along = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
    places = np.repeat(along, count), np.tile(along, count)
    values = [
        axis.value_at(at).clip(min(axis.low, axis.high), max(axis.low, axis.high))
        for axis, at in zip(axes, places, strict=False)
    ]
    return np.stack([*places, axes[2].place(formula(*values))])


def _improve(cost: LayoutCost, curves: Points, strictness: float) -> Points:
    from scipy.optimize import least_squares  # it is slow to load, and few charts are curved

    def score(layouts: Floats) -> Floats:
        return cost.list_residuals(layouts.view(complex).reshape(-1, 3, TERMS).swapaxes(0, 1), strictness)

    def list_residuals(layout: Floats) -> Floats:
        return score(layout).ravel()

    def find_slopes(layout: Floats, step: float = 1e-4) -> Floats:
        """Score all the nudged layouts in one call, which is many times faster than SciPy's own loop."""
        nudges = step * np.eye(len(layout))
        ahead, behind = np.split(score(np.vstack([layout, layout + nudges, layout - nudges]))[1:], 2)
        return (ahead - behind).T / (2 * step)

    start = curves.ravel().view(np.float64)
    found = least_squares(list_residuals, start, find_slopes, ftol=LEAST_GAIN, max_nfev=MOST_TRIES)
    return np.asarray(found.x.view(complex).reshape(curves.shape))
