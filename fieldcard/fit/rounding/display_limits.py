"""Keep an equation's numbers few enough in digits for a calculator's display."""

from dataclasses import replace

from fieldcard.rule import Equation
from fieldcard.rule.digits import MAX_DIGITS, decimal, is_short, magnitude, significant
from fieldcard.rule.expression.build import multiply_through
from fieldcard.rule.expression.tree import call, list_numbers

MAX_PLACES = 7


def fits_display(equation: Equation) -> bool:
    return all(
        len(decimal(number).normalize().as_tuple().digits) <= MAX_DIGITS
        and _count_places(number) <= MAX_PLACES
        and magnitude(number) <= MAX_PLACES
        for number in list_numbers(equation.expression)
    )


def rescale_for_display(equation: Equation) -> Equation:
    """Add a last division by a power of ten, if that cures a number with too many decimal places."""
    numbers = list_numbers(equation.expression) or [1.0]
    places, room = max(map(_count_places, numbers)), MAX_DIGITS - 1 - magnitude(max(map(abs, numbers)))
    if places <= MAX_PLACES or room < 1:
        return equation
    scale = 10.0 ** min(places - MAX_PLACES + 2, room, MAX_DIGITS)
    rescaled = replace(equation, expression=call("÷", multiply_through(equation.expression, scale), scale))
    return rescaled if fits_display(rescaled) else equation


def shorten_numbers(equation: Equation, digits: int) -> Equation:
    """Cut long numbers to this many digits. Those that were short all along stay as they were written."""
    return equation.change_numbers(lambda n: significant(n, MAX_DIGITS if is_short(n) else digits))


def _count_places(number: float) -> int:
    return -int(decimal(number).normalize().as_tuple().exponent)
