"""Check that a published formula has a value all over its ranges, and can be put on paper."""

from collections.abc import Iterator, Mapping

import numpy as np

from fieldcard.rule import Floats
from fieldcard.rule.expression.parser import FormulaError
from fieldcard.rule.expression.simplify import simplify
from fieldcard.rule.expression.split import Split, split_into_parts
from fieldcard.rule.expression.tree import (
    Call,
    Expression,
    Ranges,
    call,
    evaluate,
    list_addends,
    list_factors,
    rewrite,
    sample_grid,
    walk,
)

# A divisor that comes this close to zero, as a share of its span, may be zero between two sample points.
NEAR_ZERO = 1e-3


def check_for_gaps(expression: Expression, ranges: Ranges) -> None:
    """Raise FormulaError if the formula has no value somewhere in its ranges."""
    points = sample_grid(ranges)
    gaps = ~np.isfinite(evaluate(expression, points))
    for node in walk(expression):
        for divisor in _list_divisors(node):
            values = evaluate(divisor, points) + np.zeros(len(gaps))
            nearest = np.argmin(np.abs(values))
            dips = abs(values[nearest]) < NEAR_ZERO * np.ptp(values) and list_addends(divisor)[1:]
            gaps[nearest] |= bool(dips) or values.min() <= 0 <= values.max()
    if gaps.any():
        place = " and ".join(f"{column} is {x[np.argmax(gaps)]:g}" for column, x in points.items())
        raise FormulaError(
            f"it gives no number at or near where {place}. It may divide by zero there, or take a log or a"
            " root of too small a number. Narrow the `range`."
        )


def check_formula(expression: Expression, ranges: Ranges) -> tuple[Expression, Split]:
    """Return the formula as it is to be keyed, and its parts."""
    check_for_gaps(expression, ranges)
    points = sample_grid(ranges)
    expression = rewrite(expression, lambda node: _square_positive(node, points))
    if not (split := split_into_parts(expression, ranges)):
        raise FormulaError(
            "it does not split into one part for each measure. A card can hold a sum of such parts, a product"
            " of parts that are never zero, or a function of either. Narrow the `range` if one is zero."
        )
    return expression, split


def _list_divisors(node: Expression) -> Iterator[Expression]:
    """Yield what must not be zero for this one operation to have a value."""
    if isinstance(node, Call) and node.operation in ("÷", "ln"):
        for _, factor in list_factors(node.operands[-1]):
            yield factor.operands[0] if isinstance(factor, Call) and factor.operation == "^" else factor


def _square_positive(node: Expression, points: Mapping[str, Floats]) -> Expression:
    """Turn (a − b)² into (b − a)² if b is always the greater, so that nobody keys a negative number."""
    match node:
        case Call("^", (base, 2.0)) if (evaluate(base, points) <= 0).all():
            return call("^", simplify(call("−", 0.0, base)), 2.0)
    return node
