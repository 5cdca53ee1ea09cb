"""Turn an expression into lines of keys that are right on any calculator.

A product only ever starts a line or follows "=", so operator precedence has nothing to reorder. A function
only ever stands just before "=", so it makes no difference whether it is pressed before or after its number.
Every "=" has an operation waiting, so there is nothing for a calculator to repeat.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf, prod
from typing import Literal, NamedTuple

import numpy as np

from fieldcard.rule.digits import magnitude, plain
from fieldcard.rule.expression.operations import FUNCTIONS, OPERATORS
from fieldcard.rule.expression.tree import (
    Call,
    Expression,
    Piecewise,
    Ranges,
    Signed,
    evaluate,
    list_addends,
    list_factors,
    sample_grid,
    walk,
)

DISPLAY_DIGITS = 8
# No I, O or X, which pass for a digit or a key.
LETTERS = "ABCDEFGHJKLMNPQRSTUVWYZabdefghkmnpqrstuvwyz"


class Key(NamedTuple):
    """A key to press, digits to type, or a write-in box (by its letter) whose number is typed."""

    kind: Literal["key", "digits", "box"]
    text: str


Keys = tuple[Key, ...]
PLUS, MINUS, TIMES, OVER, POWER = (Key("key", operator.key) for operator in OPERATORS.values())
EQUALS = Key("key", "=")
SCIENTIFIC_KEYS = (POWER.text, *(function.key for function in FUNCTIONS.values()))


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
    """The reader finds the band that holds a box's number, and works its lines."""

    box: str
    bands: tuple[Band, ...]

    @property
    def longest(self) -> tuple[Line, ...]:
        """These are the lines of the band that has most. They fill every box that any band does."""
        return max((band.lines for band in self.bands), key=len)


class Working(NamedTuple):
    work: tuple[Line | Choice, ...]
    result: str  # the letter of the box that holds the expression's value
    letters: int  # how many it takes, with those of the measures

    @property
    def keystrokes(self) -> int:
        return count_keystrokes(self.work)


def count_keystrokes(work: Iterable[Line | Choice]) -> int:
    """Count the presses on the longest way through. A box counts as one, however long its number is."""
    return sum(
        max(count_keystrokes(band.lines) for band in step.bands)
        if isinstance(step, Choice)
        else sum(len(text) if kind == "digits" else 1 for kind, text in (*step.keys, EQUALS))
        for step in work
    )


def write_keys(expression: Expression, ranges: Ranges) -> Working:
    """Write the lines for an expression. The measures take the first letters, in their ranges' order."""
    writer = _Writer(ranges, expression, len(ranges))
    result = writer.box(expression)
    return Working(tuple(writer.work), result.text, writer.taken)


class _Writer:
    def __init__(self, ranges: Ranges, expression: Expression, taken: int) -> None:
        self.ranges, self.taken = ranges, taken
        self.work: list[Line | Choice] = []
        self.boxes: dict[Expression, Key] = {c: Key("box", LETTERS[i]) for i, c in enumerate(ranges)}
        self.uses = Counter(walk(expression))

    def box(self, node: Expression) -> Key:
        """Return the one key that enters the node's value, after any lines that must work it out first."""
        if isinstance(node, float) and node >= 0:
            return _digits(node)
        if node not in self.boxes:
            if isinstance(node, Piecewise):
                self.work.append(self._choice(node))
            else:
                keys = self._keys(node)
                self.work.append(_line(keys, LETTERS[self.taken]))
            self.boxes[node], self.taken = Key("box", LETTERS[self.taken]), self.taken + 1
        return self.boxes[node]

    def _keys(self, node: Expression) -> Keys:
        if isinstance(node, float):
            return (_digits(0), MINUS, _digits(node)) if node < 0 else (_digits(node),)
        if not isinstance(node, Call):
            return (self.box(node),)
        if node.operation in ("+", "−"):
            return self._chain([addend for addend in list_addends(node) if addend[1] != 0], PLUS, MINUS)
        factors = [each for factor in list_factors(node) for each in _typeable(*factor)]
        if factors[1:]:
            return self._product(factors)
        if node.operation in FUNCTIONS:
            # A product puts its factor in place of this 1, as in "93 × eˣ B".
            return _digits(1), TIMES, Key("key", FUNCTIONS[node.operation].key), self.box(node.operands[0])
        return self.box(node.operands[0]), POWER, self.box(node.operands[1])

    def _product(self, factors: list[Signed]) -> Keys:
        points = sample_grid(self.ranges)
        varying = [factor for sign, factor in factors if sign > 0 and not isinstance(factor, float)]
        sizes = {factor: float(np.abs(evaluate(factor, points)).max()) for factor in varying}
        # Dividing last keeps the most digits. A product that would overflow is divided first.
        if prod(sizes[factor] for factor in varying) >= 10**DISPLAY_DIGITS:
            factors.remove(largest := (1, max(sizes, key=sizes.__getitem__)))
            rest = sorted(factors, key=lambda factor: not isinstance(factor[1], float))
            return self._join(largest[1], rest, TIMES, OVER)
        return self._chain(factors, TIMES, OVER)

    def _chain(self, parts: list[Signed], forward: Key, inverse: Key) -> Keys:
        """Join parts in one line. One of them can be worked on the spot; the others need boxes."""
        leaders = [part for sign, part in parts if sign > 0]
        rest = sorted(parts, key=lambda part: -part[0])
        if not leaders:
            return self._join(1.0 if forward == TIMES else 0.0, rest, forward, inverse)
        lead = next(filter(self._is_inline, reversed(leaders)), leaders[0])
        rest.remove((1, lead))
        return self._join(lead, rest, forward, inverse)

    def _join(self, lead: Expression, rest: list[Signed], forward: Key, inverse: Key) -> Keys:
        entries = [(forward if sign > 0 else inverse, self.box(part)) for sign, part in rest]
        keys = self._keys(lead) if self._is_inline(lead) else (self.box(lead),)
        bare_function = len(keys) == 4 and keys[:2] == (_digits(1), TIMES)
        if bare_function and entries[:1] and entries[0][0] == TIMES:
            keys = (entries.pop(0)[1], *keys[1:])
        # An "=" settles what is pending, so that what follows applies to all of it.
        last_equals = max((i for i, key in enumerate(keys) if key == EQUALS), default=0)
        pending = {key.text for key in keys[last_equals:] if key.kind == "key"}
        if entries and pending & {*SCIENTIFIC_KEYS, *("+−" if forward == TIMES else "")}:
            keys += (EQUALS,)
        return keys + tuple(key for entry in entries for key in entry)

    def _is_inline(self, node: Expression) -> bool:
        return isinstance(node, Call) and self.uses[node] < 2 and node not in self.boxes

    def _choice(self, node: Piecewise) -> Choice:
        """Write the lines for each band within the measure's range. Every band uses the same boxes."""
        low, high = self.ranges[node.column]
        found = []
        for start, end, piece in zip((-inf, *node.knots), (*node.knots, inf), node.operands, strict=True):
            if start < high and end > low:
                writer = _Writer(self.ranges, piece, self.taken)
                found.append((max(start, low), min(end, high), writer._keys(piece), writer))
        self.taken = max(writer.taken for *_, writer in found)
        bands = []
        for start, end, keys, writer in found:
            earlier = [line for line in writer.work if isinstance(line, Line)]
            bands.append(Band(start, end, (*earlier, _line(keys, LETTERS[self.taken]))))
        return Choice(self.boxes[node.column].text, tuple(bands))


def _typeable(sign: int, factor: Expression) -> Iterator[Signed]:
    """A square or a cube needs no power key. And 0.00000142 cannot be typed, but × 1.42 ÷ 1000000 can."""
    match factor:
        case Call("^", (base, float(exponent))) if exponent in (2, 3):
            yield from [(sign, base)] * int(exponent)
        case float() if 0 < factor < 1 and _digits(factor).text != plain(factor):
            shift = 10.0 ** min(DISPLAY_DIGITS - 1, -magnitude(factor))
            yield from ((sign, factor * shift), (-sign, shift))
        case _:
            yield sign, factor


def _line(keys: Keys, into: str) -> Line:
    """A lone number is multiplied by 1, so that its "=" has an operation waiting."""
    return Line(keys if len(keys) > 1 else (*keys, TIMES, _digits(1)), into)


def _digits(number: float) -> Key:
    """No more digits are printed than can be typed."""
    places = min(DISPLAY_DIGITS - 1, max(0, DISPLAY_DIGITS - 1 - magnitude(number)))
    return Key("digits", plain(float(plain(abs(number), places))))
