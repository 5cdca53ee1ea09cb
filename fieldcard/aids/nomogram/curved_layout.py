"""Find three curves on which a straight-edge solves a formula of two measures.

The search starts from three straight scales. It first lets them stray from the formula, so that they can
move to where a slip of the ruler costs least, and then holds them to it more and more strictly.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.nomogram.curved_costs import TERMS, WIDTH, Gap, LayoutCost, Points, list_terms
from fieldcard.rule import Floats
from fieldcard.rule.expression.tree import Expression, evaluate

RULERS = 17  # values of each measure, between which rulers are laid in the search
CHECKED = 49  # the same, in the check of what it found
STRICTNESS = (30, 300, 3000, 20_000, 150_000)
MOST_STEPS = 25  # at each strictness
LEAST_GAIN = 2e-3  # of the cost, for a step to be worth another
DECIMALS = 6  # of the coefficients, so that every machine has the same ones
ALONG = np.linspace(-1, 1, 2049)

Formula = Callable[[Floats, Floats], Floats]


class Span(NamedTuple):
    """The values at the foot and the top of a curve. A parameter from -1 to 1 runs between them."""

    foot: float
    top: float

    def find_parameters(self, values: Floats) -> Floats:
        foot, top = self._bend(np.array(self))
        return np.asarray(2 * (self._bend(values) - foot) / (top - foot) - 1)

    def find_values(self, parameters: Floats) -> Floats:
        foot, top = self._bend(np.array(self))
        bent = foot + (top - foot) * (parameters + 1) / 2
        return np.asarray(np.clip(np.exp(bent) if self._is_wide else bent, min(self), max(self)))

    @property
    def _is_wide(self) -> bool:
        return max(self) > 3 * min(self) > 0

    def _bend(self, values: Floats) -> Floats:
        return np.log(values) if self._is_wide else values


@dataclass(frozen=True)
class Layout:
    """The curves of the two measures and of the answer, which together just fill a square of side 1."""

    spans: tuple[Span, ...]
    curves: Points
    checks: Floats  # the three parameters of each ruler on which a chart is checked

    @cached_property
    def traces(self) -> Points:
        """Each curve's points at the parameters `ALONG`."""
        return np.asarray(self.curves @ list_terms(ALONG).T)

    @cached_property
    def is_orderly(self) -> bool:
        """Whether every curve keeps rising, and every ruler crosses the answer's curve only once."""
        first, second = self.traces[:2, :: len(ALONG) // 32]
        start, end = first[:, None, None], second[None, :, None]
        above = ((self.traces[2, :: len(ALONG) // 64] - start) * np.conj(end - start)).imag > 0
        return bool((np.diff(self.traces.imag) > 0).all() and (above[..., 1:] >= above[..., :-1]).all())


def stretch(points: Points, across: float, up: float) -> Points:
    """Stretch a chart, which keeps every straight line straight."""
    return np.asarray(points.real * across + 1j * points.imag * up)


@lru_cache(maxsize=32)  # every size of a chart has the same layout
def find_layout(
    expression: Expression,
    ranges: tuple[tuple[str, tuple[float, float]], ...],
    absolute: bool,
    gaps: tuple[Gap, ...],
) -> Layout:
    """A slip costs the error that it makes: in the answer's unit if `absolute`, or else as a share of it."""
    (first, first_range), (second, second_range) = ranges

    def formula(x: Floats, y: Floats) -> Floats:
        return np.broadcast_to(evaluate(expression, {first: x, second: y}), x.shape)

    spans = _find_spans(formula, Span(*first_range), Span(*second_range))
    parameters = _lay_rulers(formula, spans, RULERS)
    cost = LayoutCost(parameters, _measure_harm(spans[2], parameters[2], absolute), gaps)
    curves = _start_straight(parameters)
    for strictness in STRICTNESS:
        cost.weigh_slips(curves)
        curves = _improve(cost, curves, strictness)
    return Layout(spans, _fill_square(curves), _lay_rulers(formula, spans, CHECKED))


def _find_spans(formula: Formula, first: Span, second: Span) -> tuple[Span, ...]:
    """Turn each measure so that the answer mostly rises up its scale."""
    along = np.linspace(-1, 1, 4 * CHECKED + 1)
    answers = formula(*np.meshgrid(first.find_values(along), second.find_values(along), indexing="ij"))
    if not np.isfinite(answers).all() or not all(np.ptp(answers, axis=axis).any() for axis in (0, 1)):
        raise Unsuitable("a measure has no effect that can be drawn")
    rises = (answers[-1] - answers[0]).sum(), (answers[:, -1] - answers[:, 0]).sum()
    even = 1e-9 * np.abs(answers).max()
    turned = (
        Span(*span[:: -1 if rise < -even else 1]) for span, rise in zip((first, second), rises, strict=True)
    )
    return *turned, Span(float(answers.min()), float(answers.max()))


def _lay_rulers(formula: Formula, spans: tuple[Span, ...], count: int) -> Floats:
    """Return the three parameters of each ruler. They crowd at the ends, where a series strays most."""
    along = np.cos(np.linspace(np.pi, 0, count))
    first, second = np.repeat(along, count), np.tile(along, count)
    answers = formula(spans[0].find_values(first), spans[1].find_values(second))
    return np.stack([first, second, spans[2].find_parameters(answers)])


def _measure_harm(span: Span, parameters: Floats, absolute: bool) -> Floats:
    """Return how fast the answer changes along its curve, measured as the reading gate measures errors."""
    low, high = (span.find_values(parameters + step) for step in (-1e-3, 1e-3))
    run = span.find_parameters(high) - span.find_parameters(low)
    size = span.top - span.foot
    floor = size / 10 if span.foot <= 0 <= span.top else 0
    return np.asarray((high - low) / run / (1 if absolute else np.maximum(np.abs(low + high) / 2, floor)))


def _start_straight(parameters: Floats) -> Points:
    """Return three upright scales, with the answer's nearer to the measure that matters more."""
    first, second = np.abs(parameters[:2] @ parameters[2]) + 1e-6
    curves = np.zeros((3, TERMS), complex)
    curves[:, 0] = WIDTH * np.array([0, 1, np.clip(second / (first + second), 0.25, 0.75)]) + 0.5j
    curves[:, 1] = 0.5j
    return curves


def _improve(cost: LayoutCost, curves: Points, strictness: float) -> Points:
    """Take Levenberg-Marquardt steps. They are counted, so the result depends on no solver's own rules."""
    now, damping = cost.measure(curves, strictness), 10.0
    assert now
    for _ in range(MOST_STEPS):
        jacobian, before = now.slopes.view(np.float64), now.values @ now.values
        curvature, slope = jacobian.T @ jacobian, jacobian.T @ now.values
        damping = max(damping, 1e-13 * curvature.trace())  # or rounding could make it singular
        for retry in range(12):  # noqa: B007
            # NumPy's solver, since SciPy's takes longer to load than the whole search takes to run.
            step = np.linalg.solve(curvature + damping * np.eye(len(slope)), slope)
            moved = curves - step.view(complex).reshape(curves.shape)
            if (then := cost.measure(moved, strictness)) and then.values @ then.values < before:
                break
            damping *= 6
        else:
            break
        curves, now, damping = moved, then, max(damping / 4, 0.01)
        if not retry and now.values @ now.values > (1 - LEAST_GAIN) * before:
            break
    return curves


def _fill_square(curves: Points) -> Points:
    points = curves @ list_terms(ALONG).T
    moved = curves - np.eye(TERMS)[0] * complex(points.real.min(), points.imag.min())
    return np.round(stretch(moved, 1 / np.ptp(points.real), 1 / np.ptp(points.imag)), DECIMALS)
