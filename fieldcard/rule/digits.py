"""Numbers as decimal digits, free of binary noise."""

from decimal import ROUND_HALF_UP, Decimal
from math import floor, log10

MAX_DIGITS = 7  # in any number of a rule, so that it fits an 8-digit display with its point or sign


def decimal(value: float) -> Decimal:
    """Return the decimal that a person meant: 0.1 + 0.2 gives 0.3."""
    return Decimal(f"{value + 0.0:.12g}")


def plain(value: float, places: int | None = None) -> str:
    """Write ASCII digits with no exponent and no "-0". Halves round away from zero, as people round."""
    number = decimal(value)
    if places is not None:
        number = number.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places)
        return f"{number + 0:.{max(places, 0)}f}"
    return f"{number:f}"


def write_range(low: float, high: float, unit: str = "") -> str:
    return f"{plain(low)} to {plain(high)} {unit}".strip()


def magnitude(value: float) -> int:
    """Return the power of ten of the first digit."""
    return floor(log10(abs(value)) + 1e-12) if value else 0


def significant(value: float, digits: int) -> float:
    return float(plain(value, digits - 1 - magnitude(value)))


def is_short(number: float) -> bool:
    """Tell whether a number can be written in full with few enough digits to key."""
    return abs(significant(number, MAX_DIGITS) - number) <= 1e-11 * abs(number)
