"""Keep a formula's powers within a calculator's display, which has no room for 400⁴ or exp(−20)."""

import math

import numpy as np

from fieldcard.rule.animals import Floats
from fieldcard.rule.expression.build import add_up, list_addends, scale_by
from fieldcard.rule.expression.keys import DISPLAY_DIGITS
from fieldcard.rule.expression.operations import OPERATIONS
from fieldcard.rule.expression.reshape import reshape_for_keys
from fieldcard.rule.expression.simplify import simplify
from fieldcard.rule.expression.tree import (
    Call,
    Expression,
    Ranges,
    call,
    evaluate,
    rewrite,
    sample_grid,
    substitute,
)

_LARGEST, _LAST_PLACE = 10.0**DISPLAY_DIGITS, 10.0 ** (1 - DISPLAY_DIGITS)
_LEAST = 1e-4  # a smaller number keeps under four digits
_MOST_LOST = 1e-3  # of the answer


def loses_digits(expression: Expression, ranges: Ranges) -> bool:
    """Say whether a number or a power overflows the display, or is cut so short that the answer moves."""
    points = sample_grid(ranges)

    def show(node: Expression) -> Floats:
        if isinstance(node, Call):
            value = OPERATIONS[node.operation].apply(*map(show, node.operands))
            if node.operation not in ("^", "exp"):  # the keys choose a safe order for a product
                return value
            value = np.trunc(value / _LAST_PLACE) * _LAST_PLACE
        else:
            value = evaluate(node, points)
        return np.where(np.abs(value) < _LARGEST, value, np.nan)

    exact = evaluate(expression, points)
    with np.errstate(all="ignore"):
        lost = np.abs(show(reshape_for_keys(expression, ranges)) - exact)
    near_zero = np.ptp(exact) / 10 if exact.min() <= 0 <= exact.max() else 0
    return not (lost <= _MOST_LOST * np.maximum(np.abs(exact), near_zero)).all()


def bring_powers_near_one(expression: Expression, ranges: Ranges) -> Expression:
    """Turn K⁴ × 5.67e-8 into (K ÷ 100)⁴ × 5.67, and do the like for exp."""
    points = sample_grid(ranges)
    moved: dict[Expression, Expression] = {}

    def move(node: Expression) -> Expression:
        whole = substitute(node, moved)
        sizes = np.abs(evaluate(whole, points))
        if not 0 < sizes.min() <= sizes.max() < np.inf or _LEAST <= sizes.min() <= sizes.max() < _LARGEST:
            return node
        middle = (math.log(sizes.min()) + math.log(sizes.max())) / 2
        match whole:
            case Call("exp", (argument,)):
                shifted = simplify(add_up(list_addends(argument), -round(middle)))
                near_one, factor = call("exp", shifted), math.exp(round(middle))
            case Call("^", (base, float(exponent))):
                tens = round(middle / exponent / math.log(10))
                near_one = call("^", scale_by(base, 10.0 ** abs(tens), divides=tens > 0)[1], exponent)
                factor = 10.0 ** (tens * exponent)
            case _:
                return node
        # It stands in as a measure while the numbers are gathered, or its factor would go straight back.
        moved[name := f"\0{len(moved)}"] = near_one
        return call("×", name, factor)

    return substitute(simplify(rewrite(expression, move)), moved)
