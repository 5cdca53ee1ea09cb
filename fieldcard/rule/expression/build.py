"""Build expressions in the shape in which they are keyed, keeping every number as it is given."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from math import comb, prod
from typing import NamedTuple

from fieldcard.rule.digits import decimal, significant
from fieldcard.rule.expression.tree import Call, Expression, Piecewise, call
from fieldcard.rule.forms import Link

Signed = tuple[int, Expression]  # with −1 it is subtracted in a sum, and divided by in a product


class Term(NamedTuple):
    """What one measure adds in a fitted form: powers of (measure − origin), or a multiple of its log."""

    column: str
    coefficients: tuple[float, ...]
    logged: bool = False
    divides: bool = False  # its one coefficient is a divisor
    origin: float = 0
    knots: tuple[float, ...] = ()
    bends: tuple[float, ...] = ()  # past each knot, bend × (measure − knot)^degree is added
    centre: float = 0  # if it is set, the powers are of ln(measure ÷ centre)


def build_form(
    link: Link, constant: float, terms: Sequence[Term], factor: float = 1, divides: bool = False
) -> Expression:
    """Build factor × the inverse link of (constant + terms). Under a log link, a log term is a power."""
    addends: list[Signed] = []
    factors: list[Signed] = []
    for term in terms:
        first = term.coefficients[0]
        if term.centre:
            ratio = multiply_out([(1, term.column), (-1, term.centre)])
            addends += build_polynomial(call("ln", ratio), term.coefficients)
        elif term.logged and link == "log":
            factors.append(raise_to(term.column, first))
        elif term.knots:
            addends.append((1, _build_spline(term, constant)))
            constant = 0
        elif term.logged or term.divides:
            x = call("ln", term.column) if term.logged else term.column
            addends.append(scale_by(x, first, divides=term.divides))
        else:
            addends += build_polynomial(add_up([(1, term.column)], -term.origin), term.coefficients)
    total = add_up(addends, constant)
    if link != "log":
        factors.append((1, total if link == "identity" else call("^", total, 2.0)))
    elif total:
        factors.append((1, call("exp", total)))
    return add_up([scale_by(multiply_out(factors), factor, divides=divides)])


def take_out_factor(expression: Expression) -> tuple[Expression, float]:
    """Return a product without its plain numbers, and what they multiply it by."""
    factors = list_factors(expression)
    numbers = [number**sign for sign, number in factors if isinstance(number, float)]
    return multiply_out(each for each in factors if not isinstance(each[1], float)), float(prod(numbers))


def list_addends(expression: Expression) -> list[Signed]:
    return _flatten(expression, "+", "−")


def list_factors(expression: Expression) -> list[Signed]:
    return _flatten(expression, "×", "÷")


def add_up(addends: Iterable[Signed], constant: float = 0) -> Expression:
    """Join addends into a sum that starts with one that is added, so that no sign key is needed."""
    return _join([*addends, *([_signed(constant)] if constant else [])], "+", "−", 0.0)


def multiply_out(factors: Iterable[Signed]) -> Expression:
    return _join([factor for factor in factors if factor[1] != 1], "×", "÷", 1.0)


def scale_by(expression: Expression, number: float, *, divides: bool = False) -> Signed:
    """Multiply or divide by the size of a number, and keep its sign apart for a sum to use."""
    sign, size = _signed(number)
    return sign, multiply_out([*list_factors(expression), (-1 if divides else 1, size)])


def raise_to(base: Expression, exponent: float) -> Signed:
    """Return a power as one factor of a product. A negative power divides."""
    sign, size = _signed(exponent)
    return sign, base if size == 1 else call("^", base, size)


def build_polynomial(x: Expression, coefficients: Sequence[float]) -> list[Signed]:
    """Return the addend for the powers of x from 1 up, nested as in Horner's scheme. All zeros give none."""
    if not any(coefficients):
        return []
    *lower, top = coefficients[: max(i for i, number in enumerate(coefficients) if number) + 1]
    sign, nested = scale_by(x, top)
    for number in reversed(lower):
        outer = -1 if sign < 0 and number <= 0 else 1
        sign, nested = outer, call("×", add_up([(sign * outer, nested)], number * outer), x)
    return [(sign, nested)]


def _build_spline(term: Term, constant: float) -> Piecewise:
    """Work each piece out in decimals, so that the curve stays joined however its numbers were rounded."""
    start, current = decimal(term.origin), [*map(decimal, (constant, *term.coefficients))]
    pieces = [_piece(term.column, start, current)]
    for knot, bend in zip(term.knots, term.bends, strict=True):
        shift, start = decimal(knot) - start, decimal(knot)
        current = [
            sum((c * comb(p, q) * shift ** (p - q) for p, c in enumerate(current) if p > q), current[q])
            for q in range(len(current))
        ]
        current[-1] += decimal(bend)
        pieces.append(_piece(term.column, start, current))
    return Piecewise(term.column, tuple(map(float, term.knots)), tuple(pieces))


def multiply_through(expression: Expression, by: float) -> Expression:
    """Multiply an expression by changing the numbers that it has, so that it keeps its shape."""
    if isinstance(expression, float):
        return significant(expression * by, 12)
    if isinstance(expression, Piecewise) or (isinstance(expression, Call) and list_addends(expression)[1:]):
        return replace(expression, operands=tuple(multiply_through(each, by) for each in expression.operands))
    factors = list_factors(expression)
    numbers = [i for i, (_, factor) in enumerate(factors) if isinstance(factor, float)]
    if not numbers and len(factors) == 1:
        return call("×", expression, by)
    sign, factor = factors[index := numbers[-1] if numbers else 0]
    factors[index] = sign, multiply_through(factor, by**sign)
    return multiply_out(factors)


def _piece(column: str, start: Decimal, coefficients: Sequence[Decimal]) -> Expression:
    constant, *powers = map(float, coefficients)
    return add_up(build_polynomial(add_up([(1, column)], -float(start)), powers), constant)


def _signed(number: float) -> Signed:
    return -1 if number < 0 else 1, abs(float(number))


def _flatten(node: Expression, forward: str, inverse: str) -> list[Signed]:
    if not (isinstance(node, Call) and node.operation in (forward, inverse)):
        return [(1, node)]
    left, right = (_flatten(operand, forward, inverse) for operand in node.operands)
    return left + [(sign if node.operation == forward else -sign, part) for sign, part in right]


def _join(parts: list[Signed], forward: str, inverse: str, neutral: float) -> Expression:
    lead = next((index for index, (sign, _) in enumerate(parts) if sign > 0), None)
    joined = neutral if lead is None else parts.pop(lead)[1]
    for sign, part in parts:
        joined = call(forward if sign > 0 else inverse, joined, part)
    return joined
