"""The operators and functions that an expression can hold. To add a function, add it to FUNCTIONS."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fieldcard.rule.animals import Floats


class Operation(NamedTuple):
    apply: Callable[..., Floats]
    key: str  # what it says on a calculator
    precedence: int = 4  # the higher is worked first


OPERATORS = {
    "+": Operation(np.add, "+", 1),
    "−": Operation(np.subtract, "−", 1),
    "×": Operation(np.multiply, "×", 2),
    "÷": Operation(np.divide, "÷", 2),
    "^": Operation(np.power, "xʸ", 3),
}
FUNCTIONS = {
    "ln": Operation(np.log, "ln"),
    "exp": Operation(np.exp, "eˣ"),
    "sqrt": Operation(np.sqrt, "√"),  # only in keys: a rule holds a root as the power 0.5
}
OPERATIONS = OPERATORS | FUNCTIONS
