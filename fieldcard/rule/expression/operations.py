"""The operators and functions that an expression can hold. To add a function, add it to FUNCTIONS."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fieldcard.rule.animals import Floats


class Operation(NamedTuple):
    apply: Callable[..., Floats]
    key: str  # what it says on a calculator
    precedence: int = 4  # the higher is worked first
    operands: int = 1


OPERATORS = {
    "+": Operation(np.add, "+", 1, operands=2),
    "−": Operation(np.subtract, "−", 1, operands=2),
    "×": Operation(np.multiply, "×", 2, operands=2),
    "÷": Operation(np.divide, "÷", 2, operands=2),
    "^": Operation(np.power, "xʸ", 3, operands=2),
}
FUNCTIONS = {
    "ln": Operation(np.log, "ln"),
    "exp": Operation(np.exp, "eˣ"),
    "sqrt": Operation(np.sqrt, "√"),  # only in keys: a rule holds a root as the power 0.5
    # In degrees, since calculators start in that mode.
    "sin°": Operation(lambda x: np.sin(np.radians(x)), "sin"),
    "cos°": Operation(lambda x: np.cos(np.radians(x)), "cos"),
    "tan°": Operation(lambda x: np.tan(np.radians(x)), "tan"),
}
# A reader does these by eye, with no key.
PICKS = {
    "min": Operation(np.minimum, "", operands=2),
    "max": Operation(np.maximum, "", operands=2),
    "abs": Operation(np.abs, ""),
}
OPERATIONS = OPERATORS | FUNCTIONS | PICKS
