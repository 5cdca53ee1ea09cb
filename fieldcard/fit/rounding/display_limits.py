"""An equation as it is keyed: written out, counted in keys, and kept within a calculator's display."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fieldcard.fit.rounding.grids import MAX_DIGITS
from fieldcard.rule import Equation, Factor, Linear, Log, Polynomial, Term
from fieldcard.rule.digits import decimal, magnitude, plain, significant

MAX_PLACES = 7
_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def written(equation: Equation, columns: Sequence[str]) -> str:
    """One line for the report, such as "Girth × 2 + Length − 177; adjustments −6, 0, +7"."""
    pairs = list(zip(equation.terms, columns, strict=True))
    powers = [
        f"{x}^{plain(t.coefficient)}" for t, x in pairs if equation.link == "log" and isinstance(t, Log)
    ]
    parts = [p for t, x in pairs if equation.link != "log" or not isinstance(t, Log) for p in _parts(t, x)]
    parts += [_signed(equation.constant, plain(abs(equation.constant)))] * bool(equation.constant)
    lead = next((i for i, part in enumerate(parts) if part.startswith("+")), 0)
    text = " ".join(parts[lead : lead + 1] + parts[:lead] + parts[lead + 1 :]).removeprefix("+ ")
    if equation.link == "log":
        text = " × ".join(powers + [f"e^({text})"] * bool(text))
    elif equation.link == "sqrt":
        text = f"({text})²"
    elif equation.factor.value != 1:
        text = f"({text})"
    sign = "+" if equation.adjust == "add" else "×"
    effects = [", ".join(f"{sign * (e > 0)}{plain(e)}" for e in group) for group in equation.effects]
    text += _times(equation.factor) + "; adjustments " * bool(effects) + "; ".join(effects)
    return text.replace("^-", "^−").replace(" -", " −")


def count_keystrokes(equation: Equation) -> int:
    """Keys for the longest way through, not counting the digits of the measurements."""
    numbers = [number for term in equation.terms for number in max(_keyed(term), key=_keys)]
    numbers += [equation.constant] + [equation.factor.value] * (equation.factor.value != 1)
    numbers += [max(effects, key=lambda effect: _keys([effect])) for effects in equation.effects]
    return _keys(numbers) + len(equation.terms) + (equation.link != "identity")


def fits_display(equation: Equation) -> bool:
    """Whether every number fits an 8-digit display. A spline's bands have longer numbers than its terms."""
    starts = [piece[0] for t in equation.terms if isinstance(t, Polynomial) for _, piece in t.pieces()]
    numbers = [*_numbers(equation), equation.factor.value, *(equation.constant + start for start in starts)]
    return all(
        len(decimal(number).normalize().as_tuple().digits) <= MAX_DIGITS
        and _places(number) <= MAX_PLACES
        and magnitude(number) <= MAX_PLACES
        for number in numbers
    )


def rescale_for_display(equation: Equation) -> Equation:
    """The same equation, with a last division by a power of ten if a number has too many decimal places."""
    numbers = _numbers(equation)
    places, room = max(map(_places, numbers)), MAX_DIGITS - 1 - magnitude(max(map(abs, numbers)))
    if equation.link != "identity" or equation.factor.value != 1 or places <= MAX_PLACES or room < 1:
        return equation
    scale = 10.0 ** min(places - MAX_PLACES + 2, room, MAX_DIGITS)
    return replace(scaled(equation, scale), factor=Factor(scale, divides=True))


def scaled(equation: Equation, scale: float) -> Equation:
    """With its total multiplied."""

    def times(*numbers: float) -> tuple[float, ...]:
        return tuple(significant(number * scale, 12) for number in numbers)

    def term(old: Term) -> Term:
        if isinstance(old, Log):
            return Log(times(old.coefficient)[0])
        if isinstance(old, Polynomial):
            return replace(old, coefficients=times(*old.coefficients), bends=times(*old.bends))
        value = old.slope.value / scale if old.slope.divides else old.slope.value * scale
        return Linear(Factor(significant(value, 12), old.slope.divides))

    return replace(equation, constant=times(equation.constant)[0], terms=tuple(map(term, equation.terms)))


def _numbers(equation: Equation) -> list[float]:
    return [equation.constant, *(number for term in equation.terms for way in _keyed(term) for number in way)]


def _places(number: float) -> int:
    return -int(decimal(number).normalize().as_tuple().exponent)


def _keyed(term: Term) -> list[list[float]]:
    """The numbers keyed for a term, in each of its bands."""
    if isinstance(term, Polynomial):
        return [[start, *piece] for start, piece in term.pieces()]
    return [
        [term.coefficient] if isinstance(term, Log) else [term.slope.value] * (abs(term.slope.value) != 1)
    ]


def _keys(numbers: Sequence[float]) -> int:
    return sum(len(plain(abs(number))) + 1 for number in numbers if number)


def _parts(term: Term, x: str) -> Iterator[str]:
    if isinstance(term, Linear):
        yield _signed(term.slope.value, x + _times(replace(term.slope, value=abs(term.slope.value))))
    elif isinstance(term, Log):
        yield _signed(term.coefficient, f"ln {x}{_times(Factor(abs(term.coefficient)))}")
    else:
        shifted = f"({x} {_signed(-term.origin, plain(abs(term.origin)))})" if term.origin else x
        powers = [(shifted, power, c) for power, c in enumerate(term.coefficients, 1)]
        for knot, bend in zip(term.knots, term.bends, strict=True):
            powers.append((f"({x} above {plain(knot)})", len(term.coefficients), bend))
        for name, power, number in powers:
            if number:
                raised = name + str(power).translate(_POWERS) * (power > 1)
                yield _signed(number, raised + _times(Factor(abs(number))))


def _signed(number: float, text: str) -> str:
    return f"{'−' if number < 0 else '+'} {text}"


def _times(factor: Factor) -> str:
    return "" if factor.value == 1 else f" {'÷' if factor.divides else '×'} {plain(factor.value)}"
