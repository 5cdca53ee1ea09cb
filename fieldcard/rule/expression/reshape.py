"""Give an expression the shape in which a person would work it on a cheap calculator. Its value stays."""

from functools import partial

import numpy as np

from fieldcard.rule.digits import MAX_DIGITS, is_short
from fieldcard.rule.expression.build import add_up, list_addends, list_factors, multiply_out
from fieldcard.rule.expression.tree import Call, Expression, Ranges, call, evaluate, rewrite, sample_grid

_ROOMY = 10.0**MAX_DIGITS  # a few numbers below this can be added without overflow
_HIGHEST_DEGREE = 3  # above it, the nested form takes far fewer keys


def reshape_for_keys(expression: Expression, ranges: Ranges) -> Expression:
    for change in (_expand_polynomial, _divide_under_root, _divide_by_growth):
        expression = rewrite(expression, partial(change, ranges=ranges))
    return rewrite(expression, _name_root)


def find_peak(expression: Expression, ranges: Ranges) -> float:
    """Return the greatest size that the expression reaches within the ranges."""
    return float(np.abs(evaluate(expression, sample_grid(ranges))).max())


def _expand_polynomial(node: Expression, ranges: Ranges) -> Expression:
    """Turn (A × 2 − 9) × A into A × A × 2 − A × 9, which leaves no negative number to write down."""
    match node:
        case Call("×", (Call("+" | "−") as inner, x)) if not isinstance(x, float):
            terms = [(sign, list_factors(term)) for sign, term in list_addends(inner) if term != 0]
            repeats = [factors.count((1, x)) for _, factors in terms]
            others = [factor for _, factors in terms for factor in factors if factor != (1, x)]
            if 0 < max(repeats, default=0) < _HIGHEST_DEGREE and all(isinstance(f, float) for _, f in others):
                raised = [(sign, multiply_out([(1, x), *factors])) for sign, factors in terms]
                # The nested form is kept where a term would overflow, or a square would lose its digits.
                if find_peak(x, ranges) >= 1 and all(find_peak(t, ranges) < _ROOMY for _, t in raised):
                    return add_up(raised)
    return node


def _divide_under_root(node: Expression, ranges: Ranges) -> Expression:
    """Turn √(A × B) ÷ 60 into √(A × B ÷ 3600). Nothing may follow a root in its line, so this saves a box."""
    match node:
        case Call("÷", (Call("^", (Call("×" | "÷") as product, 0.5)), float(divisor))) if divisor > 0:
            inside = call("÷", product, square := divisor * divisor)
            keeps_digits = find_peak(call("÷", 1.0, inside), ranges) < 100
            if square < _ROOMY and is_short(square) and keeps_digits:
                return call("^", inside, 0.5)
    return node


def _divide_by_growth(node: Expression, ranges: Ranges) -> Expression:
    """Turn exp(0 − A) into 1 ÷ exp(A), and any such power likewise, which needs no negative number."""
    match node:
        case Call("exp" | "^" as operation, (*base, argument)) if not isinstance(argument, float):
            terms = [(-sign, term) for sign, term in list_addends(argument) if term != 0]
            growth = call(operation, *base, add_up(terms))
            if all(sign > 0 for sign, _ in terms) and find_peak(growth, ranges) < _ROOMY:
                return call("÷", 1.0, growth)
    return node


def _name_root(node: Expression) -> Expression:
    match node:
        case Call("^", (base, 0.5)):
            return call("sqrt", base)
    return node
