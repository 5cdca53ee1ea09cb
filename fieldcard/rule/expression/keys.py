"""Turn an expression into lines of keys that read like sums, and are right on any calculator.

A line has one "=", at its end. A product only ever starts a line, so operator precedence has nothing to
reorder. A function only ever ends a line, so it makes no difference whether it is pressed before or after its
number. Every "=" has an operation waiting, so there is nothing for a calculator to repeat.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf, prod
from typing import Literal, NamedTuple

from fieldcard.rule.digits import magnitude, plain
from fieldcard.rule.expression.build import Signed, list_addends, list_factors, multiply_out
from fieldcard.rule.expression.operations import FUNCTIONS, OPERATORS, PICKS
from fieldcard.rule.expression.reshape import find_peak, reshape_for_keys
from fieldcard.rule.expression.tree import Call, Expression, Piecewise, Ranges, call, walk

DISPLAY_DIGITS = 8
# No I, O or X, which pass for a digit or a key, and no small letter that is read out like a measure's.
LETTERS = "ABCDEFGHJKLMNPQRSTUVWYZefghkmnpqrstuvwyz"
_KEPT_LETTERS = 9  # for up to eight adjustments, and their total
_UNPRINTED = "".join(map(chr, range(0xE000, 0xF000)))  # names for boxes that only the program fills


class Key(NamedTuple):
    """This is a key to press, digits to type, or a write-in box (by its letter) whose number is typed."""

    kind: Literal["key", "digits", "box"]
    text: str


Keys = tuple[Key, ...]
PLUS, MINUS, TIMES, OVER, POWER = (Key("key", operator.key) for operator in OPERATORS.values())
EQUALS = Key("key", "=")
FUNCTION_KEYS = tuple(function.key for function in FUNCTIONS.values())
SCIENTIFIC_KEYS = tuple(key for key in (POWER.text, *FUNCTION_KEYS) if key != FUNCTIONS["sqrt"].key)


@dataclass(frozen=True)
class Line:
    keys: Keys
    into: str  # the letter of the box that takes the answer
    pick: str = ""  # if it is one of PICKS, its keys are only the numbers to pick from


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    lines: tuple[Line, ...]
    holds_high: bool  # only the last band does: any other's `high` belongs to the next


@dataclass(frozen=True)
class BandChoice:
    """The reader finds the band that holds a box's number, and works its lines."""

    box: str
    bands: tuple[Band, ...]

    @property
    def longest(self) -> tuple[Line, ...]:
        """Return the lines of the band with the most lines. They fill every box that any band fills."""
        return max((band.lines for band in self.bands), key=len)


class Working(NamedTuple):
    work: tuple[Line | BandChoice, ...]
    result: str  # the letter of the box that holds the expression's value
    spare: str  # the letters that are still free
    is_too_long: bool = False  # its boxes outnumber the letters, so it can be worked but not printed

    @property
    def keystrokes(self) -> int:
        return count_keystrokes(self.work)


def count_keystrokes(work: Iterable[Line | BandChoice]) -> int:
    """Count the presses on the longest way through. A box counts as one, however long its number is."""
    return sum(
        max(count_keystrokes(band.lines) for band in step.bands)
        if isinstance(step, BandChoice)
        else sum(len(text) if kind == "digits" else 1 for kind, text in (*step.keys, EQUALS))
        for step in work
    )


def write_keys(expression: Expression, ranges: Ranges, names: Iterable[str] = ()) -> Working:
    """Write the lines for an expression. The measures take the first letters, in their ranges' order.

    No other box takes a letter that is one of the `names`, as a measure called "D" or "h" would make it.
    """
    named = {name.casefold() for name in names}
    spare = "".join(letter for letter in LETTERS[len(ranges) :] if letter.casefold() not in named)
    expression = reshape_for_keys(expression, ranges)
    writer = _Writer(ranges, expression, spare + _UNPRINTED)
    result = writer.box(expression)
    if len(left := writer.spare[: -len(_UNPRINTED)]) >= _KEPT_LETTERS:
        return Working(tuple(writer.work), result.text, left)
    # A chart still needs a letter for the answer.
    writer = _Writer(ranges, expression, _UNPRINTED)
    last = _line((writer.box(expression),), spare[0])
    return Working((*writer.work, last), spare[0], spare[1:], is_too_long=True)


class _Writer:
    def __init__(self, ranges: Ranges, expression: Expression, spare: str) -> None:
        self.ranges, self.spare = ranges, spare
        self.work: list[Line | BandChoice] = []
        self.boxes: dict[Expression, Key] = {c: Key("box", LETTERS[i]) for i, c in enumerate(ranges)}
        # A part that is used twice gets a box, and is worked once. So what it holds is used once.
        self.uses = Counter(
            part for node in set(walk(expression)) if isinstance(node, Call) for part in node.operands
        )

    def box(self, node: Expression) -> Key:
        """Return the one key that enters the node's value, after any lines that must work it out first."""
        if isinstance(node, float) and node >= 0:
            return _digits(node)
        if node not in self.boxes:
            if isinstance(node, Piecewise):
                self.work.append(self._choice(node))
            elif isinstance(node, Call) and node.operation in PICKS:
                keys = tuple(map(self.box, _list_picked(node, node.operation)))
                self.work.append(Line(keys, self.spare[0], node.operation))
            else:
                keys = self._keys(node)
                self.work.append(_line(keys, self.spare[0]))
            self.boxes[node], self.spare = Key("box", self.spare[0]), self.spare[1:]
        return self.boxes[node]

    def _keys(self, node: Expression) -> Keys:
        match node:
            case float():
                return (_digits(0), MINUS, _digits(node)) if node < 0 else (_digits(node),)
            case Call("+" | "−"):
                return self._sum([addend for addend in list_addends(node) if addend[1] != 0])
            case Call(operation) if operation in ("×", "÷") or _list_typed_factors(node)[1:]:
                return self._product(_list_typed_factors(node))
            case Call("^", (base, exponent)):
                return self.box(base), POWER, self.box(exponent)
            case Call(operation) if operation in FUNCTIONS:
                return _digits(1), TIMES, *self._function(node)
        return (self.box(node),)

    def _sum(self, addends: list[Signed]) -> Keys:
        """One product can start the line, and one function can end it. The other addends need boxes."""
        addends.sort(key=lambda addend: -addend[0])
        others, last = self._take_function(addends)
        addends, last = (others, last) if others and others[0][0] > 0 else (addends, None)  # never "0 −"
        added = [part for sign, part in addends if sign > 0]
        lead = next(filter(self._is_plain_product, reversed(added)), None)
        if lead is None:
            keys = self._chain(addends, PLUS, MINUS)
        else:
            addends.remove((1, lead))
            rest = self._follow(addends, PLUS, MINUS)
            keys = (*self._keys(lead), *rest)
        return (*keys, PLUS if last[0] > 0 else MINUS, *self._function(last[1])) if last else keys

    def _product(self, factors: list[Signed]) -> Keys:
        varying = [factor for sign, factor in factors if sign > 0 and not isinstance(factor, float)]
        sizes = {factor: find_peak(factor, self.ranges) for factor in varying}
        # Dividing last keeps the most digits. A product that would overflow is divided first.
        if prod(sizes[factor] for factor in varying) >= 10**DISPLAY_DIGITS:
            factors.remove(largest := (1, max(sizes, key=sizes.__getitem__)))
            rest = sorted(factors, key=lambda factor: not isinstance(factor[1], float))
            return self._chain([largest, *rest], TIMES, OVER)
        factors.sort(key=lambda factor: -factor[0])
        rest, last = self._take_function(factors)
        if not last:
            return self._chain(factors, TIMES, OVER)
        if last[0] > 0 and (divisors := [factor for factor in rest if factor[0] < 0]):
            return self._chain([(1, multiply_out(factors[: -len(divisors)])), *divisors], TIMES, OVER)
        return *self._chain(rest, TIMES, OVER), TIMES if last[0] > 0 else OVER, *self._function(last[1])

    def _chain(self, parts: list[Signed], forward: Key, inverse: Key) -> Keys:
        if not parts or parts[0][0] < 0:
            parts = [(1, 1.0 if forward == TIMES else 0.0), *parts]
        return self._follow(parts, forward, inverse)[1:]

    def _follow(self, parts: list[Signed], forward: Key, inverse: Key) -> Keys:
        return tuple(k for sign, part in parts for k in (forward if sign > 0 else inverse, self.box(part)))

    def _function(self, node: Call) -> Keys:
        return Key("key", FUNCTIONS[node.operation].key), self.box(node.operands[0])

    def _take_function(self, parts: list[Signed]) -> tuple[list[Signed], tuple[int, Call] | None]:
        """Set apart the last function that needs no box of its own."""
        for index, (sign, part) in reversed(list(enumerate(parts))):
            others = parts[:index] + parts[index + 1 :]
            once = self._is_inline(part) and (sign, part) not in others
            if once and isinstance(part, Call) and part.operation in FUNCTIONS:
                return others, (sign, part)
        return parts, None

    def _is_plain_product(self, node: Expression) -> bool:
        factors = _list_typed_factors(node)
        return self._is_inline(node) and len(factors) > 1 and not self._take_function(factors)[1]

    def _is_inline(self, node: Expression) -> bool:
        return isinstance(node, Call) and self.uses[node] < 2 and node not in self.boxes

    def _choice(self, node: Piecewise) -> BandChoice:
        """Write the lines for each band within the measure's range. Every band uses the same boxes."""
        low, high = self.ranges[node.column]
        found = []
        for start, end, piece in zip((-inf, *node.knots), (*node.knots, inf), node.operands, strict=True):
            if start < high and end > low:
                writer = _Writer(self.ranges, piece, self.spare)
                found.append((max(start, low), min(end, high), writer._keys(piece), writer))
        self.spare = min((writer.spare for *_, writer in found), key=len)
        bands = []
        for start, end, keys, writer in found:
            earlier = [line for line in writer.work if isinstance(line, Line)]
            bands.append(Band(start, end, (*earlier, _line(keys, self.spare[0])), end == high))
        return BandChoice(self.boxes[node.column].text, tuple(bands))


def _list_picked(node: Expression, pick: str) -> list[Expression]:
    """List what min or max picks from, however it is nested."""
    if not (isinstance(node, Call) and node.operation == pick):
        return [node]
    return [each for operand in node.operands for each in _list_picked(operand, pick)]


def _list_typed_factors(node: Expression) -> list[Signed]:
    return [each for factor in list_factors(node) for each in _typeable(*factor) if each[1] != 1]


def _typeable(sign: int, factor: Expression) -> Iterator[Signed]:
    """A × A and A × √A need no power key. And 0.00000142 cannot be typed, but × 1.42 ÷ 1000000 can."""
    match factor:
        case Call("^", (base, float(exponent))) if exponent in (1.5, 2, 2.5, 3):
            yield from [(sign, base)] * int(exponent)
            yield from [(sign, call("sqrt", base))] * (not exponent.is_integer())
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
