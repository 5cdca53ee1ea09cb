"""Split an expression into a sum of one-measure parts. Charts and tables are drawn from those parts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, get_args

import numpy as np

from fieldcard.rule.animals import Floats
from fieldcard.rule.expression.build import add_up, list_addends, list_factors, multiply_out
from fieldcard.rule.expression.numeric_split import SampledFunction, split_by_slopes
from fieldcard.rule.expression.tree import (
    Call,
    Expression,
    Ranges,
    call,
    evaluate,
    list_columns,
    substitute,
    walk,
)
from fieldcard.rule.forms import Link, apply_link

_POINTS = 401
_TOTAL = ""  # stands for the sum of the parts; no column has this name
Samples = Mapping[str, Floats]  # values across each measure's range


class Part(NamedTuple):
    """A part is what one measure adds to the total."""

    column: str
    expression: Expression | SampledFunction

    def __call__(self, values: Floats) -> Floats:
        if isinstance(self.expression, SampledFunction):
            return self.expression(values)
        return evaluate(self.expression, {self.column: values}) + 0 * values

    @property
    def is_logarithmic(self) -> bool:
        """Say whether the measure enters only through its log."""
        if isinstance(self.expression, SampledFunction):
            x, y = self.expression
            return bool(x[0] > 0) and is_straight(np.log(x), y, 1e-4)
        nodes = list(walk(self.expression))
        return nodes.count(self.column) == nodes.count(call("ln", self.column))


@dataclass(frozen=True)
class Split:
    """The expression is `outer` of the sum of the parts, signed so that it rises with that sum."""

    parts: tuple[Part, ...]  # one for each measure, in the order of the samples
    outer: Expression | SampledFunction
    samples: Samples

    def total(self, measures: Sequence[Floats]) -> Floats:
        return np.asarray(sum(part(values) for part, values in zip(self.parts, measures, strict=True)))

    def result(self, totals: Floats) -> Floats:
        if isinstance(self.outer, SampledFunction):
            return self.outer(totals)
        return evaluate(self.outer, {_TOTAL: totals})

    @cached_property
    def curves(self) -> list[Floats]:
        """Each curve holds what one part adds at each of its samples."""
        return [part(self.samples[part.column]) for part in self.parts]

    @cached_property
    def totals(self) -> Floats:
        """The totals run in even steps from the least to the greatest."""
        with np.errstate(all="ignore"):
            return np.linspace(sum(map(np.min, self.curves)), sum(map(np.max, self.curves)), _POINTS)

    @property
    def link(self) -> Link | None:
        """Find the function of the result that is a straight line in the total, if any usual one is."""
        results = self.result(self.totals)
        with np.errstate(all="ignore"):
            links = [link for link in get_args(Link) if is_straight(self.totals, apply_link(link, results))]
        return links[0] if links else None

    @property
    def turns(self) -> bool:
        """Say whether the result falls anywhere as the total grows, as the square of a difference can."""
        return bool((np.diff(self.result(self.totals)) < 0).any())


def is_straight(x: Floats, y: Floats, within: float = 1e-7) -> bool:
    with np.errstate(all="ignore"):
        line = y[0] + (y[-1] - y[0]) * (x - x[0]) / (x[-1] - x[0])
        return bool(np.abs(y - line).max() <= within * np.ptp(y))


class NoSplitError(Exception):
    """An expression has no parts, since two measures meet where they cannot be taken apart."""


def split_into_parts(expression: Expression, ranges: Ranges) -> Split | None:
    """Split a function of the expression into a sum of one-measure parts, or return None."""
    samples = {column: np.linspace(low, high, _POINTS) for column, (low, high) in ranges.items()}
    if (split := _split_as_written(expression, samples)) or len(ranges) < 2:
        return split
    if not (found := split_by_slopes(expression, ranges)):
        return None
    return Split(tuple(Part(*each) for each in found[0].items()), found[1], samples)


def _split_as_written(expression: Expression, samples: Samples) -> Split | None:
    outer: Expression = _TOTAL
    while isinstance(expression, Call):
        operation, operands = expression.operation, expression.operands
        varying = [each for each in operands if list_columns(each)]
        # A last factor, or the power of a sum, stays outside, and leaves the parts' numbers as they are.
        scales = operation in ("×", "÷") or (operation == "^" and list_addends(operands[0])[1:])
        if not (scales and varying == [operands[0]]):
            for logs in (True, False) if operation in ("×", "÷", "^", "exp") else (False,):
                if found := _try_split(expression, outer, samples, logs=logs):
                    return found
        if len(varying) != 1:
            return None
        operands = tuple(_TOTAL if each is varying[0] else each for each in operands)
        expression, outer = varying[0], substitute(outer, {_TOTAL: Call(operation, operands)})
    return _try_split(expression, outer, samples, logs=False)


def _try_split(expression: Expression, outer: Expression, samples: Samples, *, logs: bool) -> Split | None:
    try:
        terms = list((_log_terms if logs else _terms)(expression, 1.0, samples))
    except NoSplitError:
        return None
    by_column: dict[str, list[tuple[int, Expression]]] = {column: [] for column in (*samples, _TOTAL)}
    for weight, term in terms:
        by_column[min(list_columns(term), default=_TOTAL)].append((1, multiply_out([(1, term), (1, weight)])))
    total = add_up([(1, _TOTAL), *by_column.pop(_TOTAL)])
    if logs:
        sign = float(np.sign(evaluate(expression, {column: x[:1] for column, x in samples.items()}))[0])
        total = multiply_out([(1, call("exp", total)), (1, sign)])
    sums, outer = {c: add_up(each) for c, each in by_column.items()}, substitute(outer, {_TOTAL: total})
    split = Split(tuple(Part(*each) for each in sums.items()), outer, samples)
    least, greatest = split.result(split.totals[[0, -1]])
    if least > greatest:  # negate the parts, so that the result rises with their sum
        parts = tuple(Part(column, call("−", 0.0, each)) for column, each in sums.items())
        return Split(parts, substitute(outer, {_TOTAL: call("−", 0.0, _TOTAL)}), samples)
    return split


def _terms(node: Expression, weight: float, samples: Samples) -> Iterator[tuple[float, Expression]]:
    """Yield weighted terms, of at most one measure each, that add up to the node."""
    for sign, addend in list_addends(node):
        varying = [factor for factor in list_factors(addend) if list_columns(factor[1])]
        fixed = multiply_out(factor for factor in list_factors(addend) if factor not in varying)
        match varying:
            case _ if len(list_columns(addend)) < 2:
                yield sign * weight, addend
            case [(1, Call("ln", (argument,)))]:
                yield from _log_terms(argument, sign * weight * float(evaluate(fixed, {})), samples)
            case [(1, Call("+" | "−") as inner)]:
                yield from _terms(inner, sign * weight * float(evaluate(fixed, {})), samples)
            case _:
                raise NoSplitError


def _log_terms(node: Expression, weight: float, samples: Samples) -> Iterator[tuple[float, Expression]]:
    """Yield weighted terms that add up to the log of the node's size."""
    for sign, factor in list_factors(node):
        match factor:
            case Call("exp", (argument,)):
                yield from _terms(argument, sign * weight, samples)
            case Call("^", (base, float(exponent))):
                yield from _log_terms(base, sign * weight * exponent, samples)
            case Call("^", (float(base), exponent)) if base > 0:
                yield from _terms(exponent, sign * weight * float(np.log(base)), samples)
            case _:
                side = float(np.sign(evaluate(factor, samples)).mean())
                if len(list_columns(factor)) > 1 or abs(side) != 1:
                    raise NoSplitError
                yield sign * weight, call("ln", multiply_out([(1, factor), (1, side)]))
