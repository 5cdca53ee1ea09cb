"""Check that a published formula has a value all over its ranges, and holds no likely slip."""

from collections.abc import Iterator, Mapping
from math import pi

import numpy as np

from fieldcard.rule.digits import plain, significant
from fieldcard.rule.expression.build import list_factors
from fieldcard.rule.expression.parser import FormulaError
from fieldcard.rule.expression.simplify import simplify
from fieldcard.rule.expression.tree import (
    Call,
    Expression,
    Ranges,
    call,
    evaluate,
    find_least,
    list_columns,
    list_numbers,
    rewrite,
    sample_grid,
    walk,
)

# A number that shrinks by this much as the search closes in on it is zero.
_VANISHES = 1e-5
_NOISE = 1e-12  # of the largest answer
_DEGREES = ("°", "º", "deg", "degree", "degrees")
_MOST_TURNS = 2  # an angle that is written without π and goes further than this is taken for a slip


def check_for_gaps(expression: Expression, ranges: Ranges) -> None:
    """Raise FormulaError if the formula has no value somewhere in its ranges."""
    for cause, place in _find_gaps(expression, ranges):
        # The search stops a hair from a round number.
        near = {c: round(x / (step := (ranges[c][1] - ranges[c][0]) / 1e5)) * step for c, x in place.items()}
        where = " and ".join(f"{column} is {plain(significant(x, 4))}" for column, x in near.items())
        raise FormulaError(f"it gives no number where {where}, since it {cause} there. Narrow the `range`.")


def check_effects(expression: Expression, ranges: Ranges) -> None:
    """Raise FormulaError if a measure changes nothing over its range, so that it would be taken in vain."""
    points = sample_grid(ranges)
    values = evaluate(expression, points)
    for column, (low, high) in ranges.items():
        moved = (evaluate(expression, points | {column: np.array(x)}) for x in np.linspace(low, high, 257))
        if all(np.allclose(each, values, rtol=0, atol=_NOISE * np.abs(values).max()) for each in moved):
            span = f"{plain(significant(low, 6))} to {plain(significant(high, 6))}"
            raise FormulaError(
                f'"{column}" has no effect on it from {span}. Check the formula and that `range`, or take '
                "the measure out."
            )


def check_angles(expression: Expression, units: Mapping[str, str], ranges: Ranges) -> None:
    """Refuse an angle in degrees that is taken for radians, which would give wrong numbers in silence."""
    angles = (
        node.operands[0] for node in walk(expression) if isinstance(node, Call) and "°" in node.operation
    )
    for angle in angles:
        ones = dict.fromkeys(list_columns(angle), np.array(1.0))
        for column in (column for column in ones if units[column].casefold() in _DEGREES):
            if abs(evaluate(angle, ones | {column: np.array(2.0)}) - evaluate(angle, ones)) > 10:
                raise FormulaError(
                    f"{column} is in degrees, but sin, cos and tan take radians. Write {column} * pi / 180."
                )
        if not ones.keys() <= ranges.keys() or any(units[c].casefold().startswith("rad") for c in ones):
            continue
        has_pi = any(abs(n / pi - whole) < 0.01 for n in list_numbers(angle) for whole in (1, 2))
        most = float(np.abs(evaluate(angle, sample_grid(ranges) if ranges else {})).max())
        if not has_pi and most > _MOST_TURNS * 360:
            raise FormulaError(
                f"sin, cos and tan take radians, and its angle reaches {np.radians(most):.0f}, which looks "
                'like degrees. Multiply the angle by pi / 180, or give its measure the unit "rad".'
            )


def _find_gaps(expression: Expression, ranges: Ranges) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield each fault with its place, from the innermost operation out."""
    calls = [node for node in walk(expression) if isinstance(node, Call) and list_columns(node)]
    for node in reversed(calls):
        first = node.operands[0]
        is_root = node.operation == "^" and (evaluate(node.operands[1], sample_grid(ranges)) % 1 != 0).any()
        if node.operation == "ln" or is_root:
            least, place = _search(first, ranges)
            if least < 0:
                yield f"takes a {'log' if node.operation == 'ln' else 'root'} of a negative number", place
        for cause, part in _list_nonzero(node, ranges):
            for factor in (factor for _, factor in list_factors(part) if list_columns(factor)):
                size = call("abs", factor)
                least, place = _search(size, ranges)
                if least <= max(_VANISHES * evaluate(size, sample_grid(ranges)).min(), 1e-14):
                    yield cause, place
    points = sample_grid(ranges)
    if (gaps := ~np.isfinite(evaluate(expression, points))).any():
        yield "divides by zero, or grows too large", {c: float(x[np.argmax(gaps)]) for c, x in points.items()}


def _list_nonzero(node: Call, ranges: Ranges) -> Iterator[tuple[str, Expression]]:
    """Yield each part that must not be zero for this operation to have a value."""
    first, last = node.operands[0], node.operands[-1]
    if node.operation == "÷":
        yield "divides by zero", last
    elif node.operation == "ln":
        yield "takes the log of zero", first
    elif node.operation == "tan°":
        yield "takes the tangent of a right angle", call("cos°", first)
    elif node.operation == "^" and (evaluate(last, sample_grid(ranges)) < 0).any():
        yield "divides by zero", first


def _search(expression: Expression, ranges: Ranges) -> tuple[float, dict[str, float]]:
    """Find the least value over the expression's own measures, so that a message names no other."""
    own = {column: ends for column, ends in ranges.items() if column in list_columns(expression)}
    return find_least(expression, own or ranges)


def avoid_negative_squares(expression: Expression, ranges: Ranges) -> Expression:
    """Turn (a − b)² into (b − a)² if b is always the greater, so that nobody keys a negative number."""

    def turn(node: Expression) -> Expression:
        match node:
            case Call("^", (base, 2.0)) if (evaluate(base, sample_grid(ranges)) <= 0).all():
                return call("^", simplify(call("−", 0.0, base)), 2.0)
        return node

    return rewrite(expression, turn)
