"""Three kinds of 8-digit calculator, simulated key by key for many animals at once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fieldcard.rule import Floats
from fieldcard.rule.expression.keys import DISPLAY_DIGITS, EQUALS, POWER, Key
from fieldcard.rule.expression.operations import FUNCTIONS, OPERATORS

NUDGE = 1e-4  # of the last digit; it keeps a binary 0.29999999… from being cut to 0.2999999
_POWERS = 10.0 ** np.arange(DISPLAY_DIGITS + 1)
_OPERATIONS = {operator.key: operator for operator in OPERATORS.values()}
_FUNCTIONS = {function.key: function.apply for function in FUNCTIONS.values()}
SIGN = Key("key", "+/−")


class CalculatorKind(NamedTuple):
    # It multiplies first. A function is pressed before its number, and like "xʸ" it takes all up to "=".
    # The other kinds work left to right, and apply a function to the number in the window.
    takes_formulas: bool = False
    repeats: bool = False  # "=" with no operation waiting repeats the last one


CHEAP, SCIENTIFIC, REPEATING = KINDS = (
    CalculatorKind(),
    CalculatorKind(takes_formulas=True),
    CalculatorKind(repeats=True),
)


def cut_to_display(value: Floats) -> Floats:
    """Keep what fits in the window: later digits are cut off, and an overflow is NaN."""
    size = np.abs(value)
    scale = _POWERS[DISPLAY_DIGITS - np.clip(np.searchsorted(_POWERS, size, side="right"), 1, DISPLAY_DIGITS)]
    cut = np.copysign(np.floor(size * scale + NUDGE), value) / scale
    return np.where(size < _POWERS[DISPLAY_DIGITS], cut, np.nan)


class Calculator:
    """Nobody clears a calculator between lines, so it keeps its window and its last operation."""

    def __init__(self, kind: CalculatorKind = CHEAP) -> None:
        self.kind = kind
        self._window: Floats = np.array(0.0)
        self._waiting: list[tuple[Floats, str]] = []  # operations, each with the number before it
        self._last: tuple[str, Floats] | None = None
        self._after_operation = False

    def work(self, keys: Sequence[Key], boxes: Mapping[str, Floats]) -> Floats:
        """Press these keys and a final "=", and return the window."""
        function = None
        with np.errstate(all="ignore"):
            for kind, text in (*keys, EQUALS):
                if text in _FUNCTIONS and not self.kind.takes_formulas:
                    function = text  # its owner presses it after the number
                    continue
                if function and kind == "key" and text != SIGN.text:
                    self._window, function = cut_to_display(_FUNCTIONS[function](self._window)), None
                if kind == "key":
                    self._press(text)
                else:
                    self._window = cut_to_display(boxes[text] if kind == "box" else np.array(float(text)))
                self._after_operation = text in _OPERATIONS
        return self._window

    def _press(self, key: str) -> None:
        if key == SIGN.text:
            self._window = -self._window
        elif key in _FUNCTIONS:
            self._waiting.append((self._window, key))
        elif key in _OPERATIONS:
            if self._after_operation:  # the second of two operations replaces the first
                self._waiting.pop()
            while self._waiting and self._is_due(self._waiting[-1][1], key):
                self._apply()
            self._waiting.append((self._window, key))
        else:
            if self.kind.repeats and self._last and not self._waiting:
                self._waiting.append((self._window, self._last[0]))
                self._window = self._last[1]
            while self._waiting:
                self._apply()

    def _is_due(self, waiting: str, pressed: str) -> bool:
        if not self.kind.takes_formulas:
            return True
        if waiting in (POWER.text, *_FUNCTIONS):
            return False
        return _OPERATIONS[waiting].precedence >= _OPERATIONS[pressed].precedence

    def _apply(self) -> None:
        (left, key), right = self._waiting.pop(), self._window
        self._last = key, right
        answer = _FUNCTIONS[key](right) if key in _FUNCTIONS else _OPERATIONS[key].apply(left, right)
        self._window = cut_to_display(answer)
