"""Two 8-digit calculators: a cheap one that works left to right, and one that multiplies first."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from fieldcard.rule import Floats

DIGITS = 8
_POWERS = 10.0 ** np.arange(DIGITS + 1)
_OPERATIONS: dict[str, tuple[int, Callable[[Floats, Floats], Floats]]] = {
    "+": (1, np.add),
    "−": (1, np.subtract),
    "×": (2, np.multiply),
    "÷": (2, np.divide),
    "xʸ": (3, np.power),
}
_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {"ln": np.log, "eˣ": np.exp}
SCIENTIFIC_KEYS = ("xʸ", *_FUNCTIONS)


class Key(NamedTuple):
    """A key to press, digits to type, or a write-in box (by its letter) whose number is typed."""

    kind: Literal["key", "digits", "box"]
    text: str


def display(value: Floats) -> Floats:
    """What fits in the window: later digits are cut off, and an overflow is NaN."""
    size = np.abs(value)
    scale = _POWERS[DIGITS - np.clip(np.searchsorted(_POWERS, size, side="right"), 1, DIGITS)]
    # The nudge keeps a binary 0.29999999… from being cut to 0.2999999.
    return np.where(size < _POWERS[DIGITS], np.copysign(np.floor(size * scale + 1e-4), value) / scale, np.nan)


def press(keys: Sequence[Key], boxes: Mapping[str, Floats], *, precedence: bool) -> Floats:
    """The window after these keys and a final "="."""
    values: list[Floats] = []
    waiting: list[str] = []
    function = None

    def settle(rank: int) -> None:
        while waiting and (not precedence or _OPERATIONS[waiting[-1]][0] >= rank):
            right, left = values.pop(), values.pop()
            values.append(display(_OPERATIONS[waiting.pop()][1](left, right)))

    with np.errstate(all="ignore"):
        for kind, text in keys:
            if kind != "key":
                value = display(boxes[text] if kind == "box" else np.array(float(text)))
                values.append(display(function(value)) if function else value)
                function = None
            elif text in _FUNCTIONS:
                function = _FUNCTIONS[text]
            elif text == "=":
                settle(0)
            else:
                settle(_OPERATIONS[text][0])
                waiting.append(text)
        settle(0)
    return values.pop()
