"""Write a rule as formulas for JavaScript, a spreadsheet or XPath."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

from fieldcard.errors import InputError
from fieldcard.rule import Measure, Rule
from fieldcard.rule.expression.keys import DISPLAY_DIGITS
from fieldcard.rule.expression.tree import Call, Expression, Piecewise
from fieldcard.rule.pair_limits import PairLimit

_PAIR_NOISE = 5e-10  # a pair limit is judged at nine decimals
# Each operation in JavaScript, in a spreadsheet and in ODK's XPath.
_OPERATIONS = {
    "+": ("({0} + {1})", "({0}+{1})", "({0} + {1})"),
    "−": ("({0} - {1})", "({0}-{1})", "({0} - {1})"),
    "×": ("({0} * {1})", "({0}*{1})", "({0} * {1})"),
    "÷": ("({0} / {1})", "({0}/{1})", "({0} div {1})"),
    "^": ("Math.pow({0}, {1})", "POWER({0},{1})", "pow({0}, {1})"),
    "ln": ("Math.log({0})", "LN({0})", "log({0})"),
    "exp": ("Math.exp({0})", "EXP({0})", "exp({0})"),
    "sqrt": ("Math.sqrt({0})", "SQRT({0})", "sqrt({0})"),
    "sin°": ("Math.sin({0} * Math.PI / 180)", "SIN(RADIANS({0}))", "sin({0} * pi() div 180)"),
    "cos°": ("Math.cos({0} * Math.PI / 180)", "COS(RADIANS({0}))", "cos({0} * pi() div 180)"),
    "tan°": ("Math.tan({0} * Math.PI / 180)", "TAN(RADIANS({0}))", "tan({0} * pi() div 180)"),
    # JavaRosa's max() of two negative numbers is 0.
    "min": ("Math.min({0}, {1})", "MIN({0},{1})", "if({0} < {1}, {0}, {1})"),
    "max": ("Math.max({0}, {1})", "MAX({0},{1})", "if({0} > {1}, {0}, {1})"),
    "abs": ("Math.abs({0})", "ABS({0})", "abs({0})"),
    # A rule holds none of the rest. They serve its limits and its rounding.
    "if": ("({0} ? {1} : {2})", "IF({0},{1},{2})", "if({0}, {1}, {2})"),
    "between": ("({0} >= {1} && {0} <= {2})", "AND({0}>={1},{0}<={2})", "({0} >= {1} and {0} <= {2})"),
    "<": ("{0} < {1}", "{0}<{1}", "{0} < {1}"),
    "whole": ("Math.floor({0})", "INT({0})", "int({0})"),
    "log10": ("Math.log10({0})", "LOG10({0})", "log10({0})"),
}


def write_number(value: float) -> str:
    """Write every digit, and no exponent, which ODK cannot read."""
    digits = f"{Decimal(repr(float(value) + 0.0)).normalize():f}"
    return f"({digits})" if value < 0 else digits


@dataclass(frozen=True)
class Syntax:
    """How one engine's formulas are written. `names` gives the reference to each measure's value."""

    engine: int  # its place in each row of the table of operations

    def call(self, operation: str, *operands: str | float) -> str:
        if operation not in _OPERATIONS:
            raise InputError(f'A formula that uses "{operation}" cannot be exported.')
        written = (each if isinstance(each, str) else write_number(each) for each in operands)
        return _OPERATIONS[operation][self.engine].format(*written)

    def write(self, node: Expression, names: Mapping[str, str]) -> str:
        match node:
            case Call(operation, operands):
                return self.call(operation, *(self.write(each, names) for each in operands))
            case Piecewise(column, knots, pieces):
                written = self.write(pieces[-1], names)
                for knot, piece in reversed(list(zip(knots, pieces, strict=False))):
                    is_below = self.call("<", names[column], knot)
                    written = self.call("if", is_below, self.write(piece, names), written)
                return written
        return names[node] if isinstance(node, str) else write_number(node)

    def write_rule(
        self, rule: Rule, names: Mapping[str, str], effects: Sequence[str], cut: Callable[[str], str]
    ) -> str:
        """Write the printed rule, given a reference to the effect of each ticked box.

        `cut` is given each step's formula, and returns a formula for that value cut to a calculator's digits.
        """
        sign = "+" if rule.printed.adjust == "add" else "×"
        subtotal = cut(self.write(rule.printed.expression, names))
        return reduce(lambda total, effect: cut(self.call(sign, total, effect)), effects, subtotal)

    def write_display(self, value: str) -> str:
        """Cut a value as the calculator does. Binary noise could otherwise put 100 in the band below."""
        size = self.call("abs", value)
        powers = self.call("whole", self.call("log10", self.call("max", size, 1)))
        scale = self.call("^", 10, self.call("−", DISPLAY_DIGITS - 1, powers))
        digits = self.call("whole", self.call("+", self.call("×", size, scale), 1e-4))
        sign = self.call("if", self.call("<", value, 0), -1, 1)
        return self.call("÷", self.call("×", sign, digits), scale)

    def write_range(self, measure: Measure, value: str) -> str:
        return self.call("between", value, measure.low, measure.high)

    def write_pair_limit(self, limit: PairLimit, names: Mapping[str, str]) -> str:
        value = self.call(limit.sign, names[limit.first], names[limit.second])
        return self.call("between", value, limit.low - _PAIR_NOISE, limit.high + _PAIR_NOISE)


JAVASCRIPT, SPREADSHEET, XPATH = map(Syntax, range(3))
