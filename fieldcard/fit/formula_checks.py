"""Check that a published formula has a value all over its ranges, and can be put on paper."""

import numpy as np

from fieldcard.rule.expression import tree
from fieldcard.rule.expression.parser import FormulaError
from fieldcard.rule.expression.simplify import simplify
from fieldcard.rule.expression.split import Split, split_into_parts
from fieldcard.rule.expression.tree import Call, Expression, Ranges, call, evaluate, sample_grid

# A divisor that comes this close to zero, as a share of its span, may be zero between two sample points.
NEAR_ZERO = 1e-3


def check_for_gaps(expression: Expression, ranges: Ranges) -> None:
    """Raise FormulaError if the formula has no value somewhere in its ranges."""
    points = sample_grid(ranges)
    gaps = ~np.isfinite(evaluate(expression, points))
    for node in tree.walk(expression):
        if not (isinstance(node, Call) and node.operation in ("÷", "ln")):
            continue
        for _, factor in tree.list_factors(node.operands[-1]):
            divisor = factor.operands[0] if isinstance(factor, Call) and factor.operation == "^" else factor
            values = evaluate(divisor, points) + np.zeros(len(gaps))
            nearest = np.argmin(np.abs(values))
            dips = abs(values[nearest]) < NEAR_ZERO * np.ptp(values) and tree.list_addends(divisor)[1:]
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
    expression = tree.rewrite(expression, lambda node: _square_positive(node, ranges))
    if not (split := split_into_parts(expression, ranges)):
        raise FormulaError(
            "it does not split into one part for each measure. A card can hold a sum of such parts, a product"
            " of parts that are never zero, or a function of either. Narrow the `range` if one is zero."
        )
    return expression, split


def _square_positive(node: Expression, ranges: Ranges) -> Expression:
    """Turn (a − b)² into (b − a)² if b is always the greater, so that nobody keys a negative number."""
    match node:
        case Call("^", (base, 2.0)) if (evaluate(base, sample_grid(ranges)) <= 0).all():
            return call("^", simplify(call("−", 0.0, base)), 2.0)
    return node
