"""Gather an expression's numbers together, so that it has as few as it can. Its value never changes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from fieldcard.rule.digits import is_short
from fieldcard.rule.expression.build import (
    Signed,
    add_up,
    build_polynomial,
    list_addends,
    multiply_out,
    raise_to,
    scale_by,
)
from fieldcard.rule.expression.tree import Call, Expression, Piecewise, call, evaluate, list_columns, rewrite

Powers = tuple[tuple[Expression, float], ...]  # a product of bases, each with its exponent; empty for 1
Sum = Mapping[Powers, float]  # each product, with its coefficient


def simplify(expression: Expression) -> Expression:
    """Simplify an expression. A constant with no value raises ArithmeticError or ValueError."""
    return _rebuild(_as_sum(expression))


def fold_numbers(expression: Expression) -> Expression:
    """Work out the parts that hold no measure, and leave the rest as it was written."""
    return rewrite(expression, lambda node: node if list_columns(node) else float(evaluate(node, {})))


def factor_out(expression: Expression) -> Expression:
    """Take what most terms share out of a sum, again and again, as Horner's scheme does for one measure."""

    def nest(terms: Sum) -> Expression:
        shared = Counter(base for powers in terms for base, exponent in powers if exponent >= 1)
        if not shared or (found := shared.most_common(1)[0])[1] < 2:
            return _rebuild(terms)
        with_it = {powers: c for powers, c in terms.items() if dict(powers).get(found[0], 0) >= 1}
        lowered = [_times({powers: c}, {((found[0], -1),): 1}) for powers, c in with_it.items()]
        product = call("×", nest(_collect(pair for each in lowered for pair in each.items())), found[0])
        rest = {powers: c for powers, c in terms.items() if powers not in with_it}
        return add_up([(1, product), *(each for each in list_addends(nest(rest)) if each[1] != 0)])

    return nest(_as_sum(expression))


def _as_sum(node: Expression) -> Sum:
    if not list_columns(node):
        return _collect([((), float(evaluate(node, {})))])
    match node:
        case Call("+" | "−" as operator, (left, right)):
            sign = 1 if operator == "+" else -1
            return _collect([*_as_sum(left).items(), *_times(_as_sum(right), {(): sign}).items()])
        case Call("×", (left, right)):
            return _times(_as_sum(left), _as_sum(right))
        case Call("÷", (left, right)):
            return _times(_as_sum(left), _power(_as_sum(right), -1))
        case Call("^", (base, exponent)) if not list_columns(exponent):
            return _power(_as_sum(base), float(evaluate(exponent, {})))
        case Call("ln", (argument,)):
            size, rest = _take_out_size(_as_sum(argument))
            return _collect([(((call("ln", rest), 1),), 1), ((), math.log(size))])
        case Call("exp", (argument,)):
            terms = dict(_as_sum(argument))
            factor = math.exp(terms.pop((), 0))
            return {((call("exp", _rebuild(terms)), 1),): factor}
        case Call() | Piecewise():
            node = replace(node, operands=tuple(map(simplify, node.operands)))
    return {((node, 1),): 1}


def _collect(terms: Iterable[tuple[Powers, float]]) -> Sum:
    total: defaultdict[Powers, float] = defaultdict(float)
    for powers, coefficient in terms:
        if not math.isfinite(coefficient):
            raise ValueError("a part of it has no value")
        total[powers] += coefficient
    return {powers: coefficient for powers, coefficient in total.items() if coefficient}


def _as_product(terms: Sum) -> tuple[Powers, float]:
    return next(iter(terms.items()), ((), 0)) if len(terms) < 2 else (((_rebuild(terms), 1),), 1)


def _times(left: Sum, right: Sum) -> Sum:
    for number, other in ((left, right), (right, left)):
        if set(number) <= {()}:
            return _collect((powers, c * number.get((), 0)) for powers, c in other.items())
    (first, a), (second, b) = _as_product(left), _as_product(right)
    exponents: defaultdict[Expression, float] = defaultdict(float)
    for base, exponent in (*first, *second):
        exponents[base] += exponent
    return {tuple((base, exponent) for base, exponent in exponents.items() if exponent): a * b}


def _power(terms: Sum, exponent: float) -> Sum:
    powers, coefficient = _as_product(terms)
    if exponent % 1 == 0:
        raised = tuple((base, p * exponent) for base, p in powers if exponent)
        return _collect([(raised, coefficient**exponent)])
    # The root of x² is not x, so any other power stays outside what it raises.
    size, rest = _take_out_size(terms)
    return {((rest, exponent),): size**exponent}


def _take_out_size(terms: Sum) -> tuple[float, Expression]:
    powers, coefficient = _as_product(terms)
    return abs(coefficient), _rebuild({powers: math.copysign(1, coefficient)})


def _rebuild(terms: Sum) -> Expression:
    """Several whole powers of one base become one nested polynomial, which takes fewer boxes."""
    whole: defaultdict[Expression, dict[int, float]] = defaultdict(dict)
    for powers, coefficient in terms.items():
        if len(powers) == 1 and powers[0][1] in range(1, 10):
            whole[powers[0][0]][int(powers[0][1])] = coefficient
    addends: list[Signed] = []
    for powers, coefficient in terms.items():
        by_power = whole.get(powers[0][0], {}) if len(powers) == 1 else {}
        if len(by_power) > 1 and powers[0][1] in by_power:
            if powers[0][1] == max(by_power):
                coefficients = [by_power.get(p + 1, 0) for p in range(max(by_power))]
                addends += build_polynomial(powers[0][0], coefficients)
        elif powers:
            addends.append(_scale_as_written(multiply_out(raise_to(*power) for power in powers), coefficient))
    constant = terms.get((), 0.0)
    return add_up(addends, constant) if addends else float(constant)


def _scale_as_written(expression: Expression, multiplier: float) -> Signed:
    """Divide, where that is the way to write the number exactly, or without leading zeros."""
    multiplier = float(f"{multiplier:.14g}")  # so that π ÷ 180 × 180 ÷ π is 1
    small, short_divisor = abs(multiplier) < 0.01, is_short(1 / multiplier)
    divides = small and short_divisor if is_short(multiplier) else small or short_divisor
    return scale_by(expression, 1 / multiplier if divides else multiplier, divides=divides)
