"""Turn an equation into lines of keys that are right on any calculator.

A product only ever starts a line or follows "=", so operator precedence has nothing to reorder. A function
only ever stands just before "=", so it makes no difference whether it is pressed before or after its number.
Every "=" has an operation waiting, so there is nothing for a calculator to repeat.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log10

from fieldcard.aids.steps.calculator import DIGITS, Key
from fieldcard.rule import Equation, Factor, Linear, Log, Measure, Polynomial, Term
from fieldcard.rule.digits import magnitude, plain

Keys = tuple[Key, ...]
PLUS, MINUS, TIMES, OVER, EQUALS, POWER, LN, EXP = (
    Key("key", text) for text in ("+", "−", "×", "÷", "=", "xʸ", "ln", "eˣ")
)


@dataclass(frozen=True)
class Line:
    keys: Keys
    into: str  # the letter of the box that takes the answer


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Choice:
    """Find your band, then use its lines. Neighbours agree on the edge that they share."""

    box: str
    bands: tuple[Band, ...]


class Keyer:
    """Writes lines, taking a new letter for each answer that must be kept."""

    def __init__(self, letters: Iterator[str]) -> None:
        self.letters = letters
        self.work: list[Line | Choice] = []

    def base(self, equation: Equation, measures: Sequence[Measure], boxes: Sequence[str]) -> str:
        """Write the lines for the estimate before adjustments, and return its box."""
        entries = [Key("box", letter) for letter in boxes]
        exponents = [term.coefficient for term in equation.terms if isinstance(term, Log)]
        if equation.link == "log" and len(exponents) == len(entries) and not equation.constant:
            return self._keep(self._product(exponents, equation.factor, measures, entries)).text
        keys = self._sum(equation, measures, entries)
        if equation.link == "log":
            return self._keep(_function(EXP, self._keep(keys), equation.factor)).text
        if equation.link == "sqrt":
            root = self._keep(keys)
            keys = (root, TIMES, root)
        return self._keep(_scaled(keys, equation.factor)).text

    def _keep(self, keys: Keys) -> Key:
        if len(keys) == 1 and keys[0].kind == "box":
            return keys[0]
        line = _line(keys, next(self.letters))
        self.work.append(line)
        return Key("box", line.into)

    def _product(
        self, exponents: list[float], factor: Factor, measures: Sequence[Measure], entries: Sequence[Key]
    ) -> Keys:
        parts: list[tuple[bool, Keys]] = []
        figures = []  # how many digits each part that multiplies can have
        for p, measure, x in zip(exponents, measures, entries, strict=True):
            # A square or a cube needs no power key.
            whole = abs(p) in (0, 1, 2, 3)
            count = int(abs(p)) if whole else 1
            parts += [(p > 0, (x,) if whole else (x, POWER, _digits(p)))] * count
            figures += [p / count * log10(measure.high)] * count if p > 0 else []
        # Dividing last keeps the most digits. A product that would overflow is divided first.
        overflows = sum(figures) >= DIGITS
        if overflows:
            largest = [i for i, part in enumerate(parts) if part[0]][figures.index(max(figures))]
            parts.insert(0, parts.pop(largest))
        if factor.multiplier != 1:
            parts.insert(1 if overflows else len(parts), (not factor.divides, (_digits(factor.value),)))
        return self._chain(parts, TIMES, OVER, start=1, as_given=overflows)

    def _sum(self, equation: Equation, measures: Sequence[Measure], entries: Sequence[Key]) -> Keys:
        parts: list[tuple[bool, Keys]] = []
        constant = equation.constant
        for term, measure, entry in zip(equation.terms, measures, entries, strict=True):
            if isinstance(term, Polynomial) and term.knots:
                parts.append((True, (self._bands(term, measure, entry, constant),)))
                constant = 0
            else:
                parts.append(self._term(term, entry))
        if constant:
            parts.append((constant > 0, (_digits(constant),)))
        return self._chain(parts, PLUS, MINUS, start=0)

    def _chain(
        self,
        parts: list[tuple[bool, Keys]],
        forward: Key,
        inverse: Key,
        start: int,
        *,
        as_given: bool = False,
    ) -> Keys:
        """Join parts in one line. One of them can be worked on the spot; the others need boxes."""
        leaders = [i for i, (positive, _) in enumerate(parts) if positive]
        lead = max(
            leaders, key=lambda i: (len(parts[i][1]) > 1, i if len(parts[i][1]) > 1 else -i), default=None
        )
        lead = 0 if as_given else lead
        rest = [
            (positive, self._keep(keys) if len(keys) > 1 else keys[0])
            for i, (positive, keys) in enumerate(parts)
            if i != lead
        ]
        keys = (_digits(start),) if lead is None else parts[lead][1]
        # Some calculators take all that follows a power or log key as its argument.
        keys = _settled(keys) if rest and {POWER, LN} & set(keys[-3:]) else keys
        for positive, key in rest if as_given else sorted(rest, key=lambda part: not part[0]):
            keys += (forward if positive else inverse, key)
        return keys

    def _term(self, term: Term, entry: Key) -> tuple[bool, Keys]:
        """Whether the term is added, and the keys for its size."""
        match term:
            case Linear(slope):
                return slope.value > 0, _scaled((entry,), Factor(abs(slope.value), slope.divides))
            case Log(coefficient):
                return coefficient > 0, _function(LN, entry, Factor(abs(coefficient)))
            case Polynomial(coefficients, origin):
                return True, _nested([0, *coefficients], self._keep((entry, *_added(-origin))))

    def _bands(self, spline: Polynomial, measure: Measure, entry: Key, constant: float) -> Key:
        straight = len(spline.coefficients) == 1
        offset = None if straight else Key("box", next(self.letters))
        into = next(self.letters)
        bands = []
        edges = pairwise([-float("inf"), *spline.knots, float("inf")])
        for (start, (first, *rest)), (low, high) in zip(spline.pieces(), edges, strict=True):
            shifted = (entry, *_added(-start))
            if offset and not start:
                lines = [_line(_nested([first + constant, *rest], entry), into)]
            elif offset:
                lines = [_line(shifted, offset.text), _line(_nested([first + constant, *rest], offset), into)]
            else:
                along = shifted if rest[0] >= 0 else (_digits(0), MINUS, entry, *_added(start))
                lines = [_line((*_scaled(along, Factor(abs(rest[0]))), *_added(first + constant)), into)]
            if low < measure.high and high > measure.low:
                bands.append(Band(max(low, measure.low), min(high, measure.high), tuple(lines)))
        self.work.append(Choice(entry.text, tuple(bands)))
        return Key("box", into)


def _line(keys: Keys, into: str) -> Line:
    """A lone number is multiplied by 1, so that its "=" has an operation waiting."""
    return Line(keys if len(keys) > 1 else (*keys, TIMES, _digits(1)), into)


def _function(function: Key, x: Key, factor: Factor) -> Keys:
    """The factor goes first, as in "93 × eˣ B", and is 1 if there is none to multiply by."""
    scaling = _scaled((x,), factor)[1:]
    first, rest = (scaling[1], scaling[2:]) if scaling[:1] == (TIMES,) else (_digits(1), scaling)
    return (first, TIMES, function, x, *((EQUALS, *rest) if rest else ()))


def _digits(number: float) -> Key:
    """No more digits are printed than can be typed."""
    places = min(DIGITS - 1, max(0, DIGITS - 1 - magnitude(number)))
    return Key("digits", plain(float(plain(abs(number), places))))


def _added(number: float) -> Keys:
    return (PLUS if number > 0 else MINUS, _digits(number)) if number else ()


def _settled(keys: Keys) -> Keys:
    """With an "=" if a sum, power or log is pending, so that what follows applies to all of it."""
    last = max((i for i, key in enumerate(keys) if key == EQUALS), default=0)
    return (*keys, EQUALS) if {PLUS, MINUS, POWER, LN, EXP} & set(keys[last:]) else keys


def _scaled(keys: Keys, factor: Factor) -> Keys:
    if factor.multiplier == 1:
        return keys
    if abs(factor.value) < 1 and float(_digits(factor.value).text) != float(plain(abs(factor.value))):
        # 0.00000142 cannot be typed, but × 1.42 ÷ 1000000 can.
        shift = 10.0 ** min(DIGITS - 1, -magnitude(factor.value))
        return _scaled(
            _scaled(keys, Factor(factor.value * shift, factor.divides)), Factor(shift, not factor.divides)
        )
    return (*_settled(keys), OVER if factor.divides else TIMES, _digits(factor.value))


def _nested(coefficients: list[float], x: Key) -> Keys:
    """Horner's scheme, constant first. "0 − x × 3" makes a negative start without a sign key."""
    *lower, top = coefficients
    if not top and len(lower) > 1:
        return _nested(lower, x)
    keys = _scaled((x,), Factor(abs(top)))
    if top < 0:
        keys = (_digits(0), MINUS, *keys)
    for coefficient in reversed(lower[1:]):
        keys = (*_settled((*keys, *_added(coefficient))), TIMES, x)
    return (*keys, *_added(lower[0]))
