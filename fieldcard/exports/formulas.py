"""Write operations and limits as formulas for JavaScript, a spreadsheet or XPath."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from fieldcard.aids.steps.calculator import NUDGE
from fieldcard.rule import Measure, PairLimit
from fieldcard.rule.digits import plain
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.expression.keys import DISPLAY_DIGITS

_PAIR_NOISE = 5e-10  # a pair limit is judged at nine decimals
_NUDGE = plain(NUDGE)
_CELL_SCALE = f"10^({DISPLAY_DIGITS}-LEN(INT(ABS({{0}}))))"
_CELL_DIGITS = f"ABS({{0}})*{_CELL_SCALE}"
_XPATH_SCALE = f"pow(10, {DISPLAY_DIGITS - 1} - int(log10(if(abs({{0}}) > 1, abs({{0}}), 1))))"
CUT_IN_JAVASCRIPT = f"""function cutToDisplay(value) {{
  const scale = Number("1e" + ({DISPLAY_DIGITS} - String(Math.floor(Math.abs(value))).length));
  return Math.trunc(value * scale + Math.sign(value) * {_NUDGE}) / scale;
}}"""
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
    # This is `cut_to_display`. A spreadsheet's INT rounds to 15 digits first, so it is given the last alone.
    "cut": (
        "cutToDisplay({0})",
        f"(SIGN({{0}})*(INT({_CELL_DIGITS})-1+INT({_CELL_DIGITS}+{_NUDGE}-(INT({_CELL_DIGITS})-1)))/{_CELL_SCALE})",
        f"(int({{0}} * {_XPATH_SCALE} + if({{0}} < 0, -{_NUDGE}, {_NUDGE})) div {_XPATH_SCALE})",
    ),
}


def write_number(value: float) -> str:
    """Write every digit, and no exponent, which ODK cannot read."""
    digits = f"{Decimal(repr(float(value) + 0.0)).normalize():f}"
    return f"({digits})" if value < 0 else digits


class Syntax(NamedTuple):
    """This writes formulas for one engine. An operand is a number, or a reference in that engine."""

    engine: int  # its place in each row of the table of operations

    def call(self, operation: str, *operands: str | float) -> str:
        written = (each if isinstance(each, str) else write_number(each) for each in operands)
        return _OPERATIONS[operation][self.engine].format(*written)

    def write_range(self, measure: Measure, value: str) -> str:
        return self.call("between", value, measure.low, measure.high)

    def write_has_band(self, chart: DoseChart, weight: str) -> str:
        return self.call("between", weight, chart.edges[0], chart.spans[-1][1])

    def write_pair_limit(self, limit: PairLimit, names: Mapping[str, str]) -> str:
        value = self.call(limit.sign, names[limit.first], names[limit.second])
        return self.call("between", value, limit.low - _PAIR_NOISE, limit.high + _PAIR_NOISE)


JAVASCRIPT, SPREADSHEET, XPATH = map(Syntax, range(3))
