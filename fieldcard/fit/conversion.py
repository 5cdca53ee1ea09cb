"""The same equation in other units, exactly; and then with numbers short enough to print."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import exp, log

from fieldcard.fit.descent import Unfit
from fieldcard.fit.rounding.display_limits import scaled
from fieldcard.fit.rounding.grids import MAX_DIGITS
from fieldcard.rule import Equation, Factor, Linear, Log, Polynomial, Term
from fieldcard.rule.digits import significant
from fieldcard.rule.units import convert

Change = tuple[str, str]  # the old unit and the new


def converted(equation: Equation, target: Change, measures: Sequence[Change]) -> Equation:
    pairs = [_term(term, *_line(new, old)) for term, (old, new) in zip(equation.terms, measures, strict=True)]
    terms, offset = tuple(term for term, _ in pairs), sum(offset for _, offset in pairs)
    scale, zero = _line(*target)
    if zero and (equation.link != "identity" or (equation.adjust == "multiply" and equation.effects)):
        raise Unfit(f"cannot be written in {target[1]}, whose zero is elsewhere")
    if equation.adjust == "add":
        equation = replace(equation, effects=tuple(tuple(e * scale for e in row) for row in equation.effects))
    if equation.link == "log":
        factor = _factor(equation.factor, scale * exp(offset))
        return replace(equation, terms=terms, factor=factor)
    constant = equation.constant + offset + zero / scale / equation.factor.multiplier
    equation = replace(equation, constant=constant, terms=terms)
    return scaled(equation, scale if equation.link == "identity" else scale**0.5)


def shortened(equation: Equation, digits: int) -> Equation:
    """Long numbers cut to this many digits. Those that were short all along stay as they were written."""
    return with_numbers(equation, lambda n: significant(n, MAX_DIGITS if is_short(n) else digits))


def is_short(number: float) -> bool:
    return abs(significant(number, MAX_DIGITS) - number) <= 1e-11 * abs(number)


def with_numbers(equation: Equation, change: Callable[[float], float]) -> Equation:
    def each(numbers: Sequence[float]) -> tuple[float, ...]:
        return tuple(map(change, numbers))

    def term(old: Term) -> Term:
        if isinstance(old, Polynomial):
            return Polynomial(each(old.coefficients), change(old.origin), each(old.knots), each(old.bends))
        if isinstance(old, Log):
            return Log(change(old.coefficient))
        return Linear(replace(old.slope, value=change(old.slope.value)))

    return replace(
        equation,
        constant=change(equation.constant),
        terms=tuple(map(term, equation.terms)),
        effects=tuple(map(each, equation.effects)),
        factor=replace(equation.factor, value=change(equation.factor.value)),
    )


def _line(source: str, target: str) -> tuple[float, float]:
    """A conversion's slope and offset."""
    zero = convert(0.0, source, target)
    return convert(1.0, source, target) - zero, zero


def _term(term: Term, scale: float, zero: float) -> tuple[Term, float]:
    """The term of x, given that of `scale × x + zero`; and what that leaves over for the constant."""
    if isinstance(term, Linear):
        return Linear(_factor(term.slope, scale)), term.slope.multiplier * zero
    if isinstance(term, Log):
        if zero:
            raise Unfit("takes the log of a temperature, so it holds only in its own units")
        return term, term.coefficient * log(scale)
    coefficients = tuple(c * scale**power for power, c in enumerate(term.coefficients, 1))
    origin, *knots = ((x - zero) / scale for x in (term.origin, *term.knots))
    bends = tuple(bend * scale ** len(coefficients) for bend in term.bends)
    return Polynomial(coefficients, origin, tuple(knots), bends), 0


def _factor(factor: Factor, scale: float) -> Factor:
    return Factor(factor.value / scale if factor.divides else factor.value * scale, factor.divides)
