"""An equation's numbers, each under a name that a person can follow."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from fieldcard.rule import Adjustment, Equation, Factor, Group, Linear, Log, Rule, Term
from fieldcard.rule.digits import plain


class Number(NamedTuple):
    value: float
    sign: str = ""  # "×", "÷", or "+" for an amount that is added

    def __str__(self) -> str:
        digits = plain(self.value).replace("-", "−")
        if self.sign in ("×", "÷"):
            return f"{self.sign} {digits}"
        return self.sign * (self.value > 0) + digits


def box_name(adjustment: Adjustment, group: Group) -> str:
    if group.low is None or group.high is None:
        return "/".join(group.levels)
    return f"{plain(group.low)} to <{plain(group.high)}"


def named_numbers(
    rule: Rule,
    equation: Equation,
    names: Mapping[str, str],
    box: Callable[[Adjustment, Group], str] = box_name,
) -> dict[str, Number]:
    """`names` says what to call each column, where that is not the column itself."""
    found = {"Constant": Number(equation.constant, "+")} if equation.constant else {}
    if equation.factor.multiplier != 1:
        found["Factor"] = _factor(equation.factor)
    for measure, term in zip(rule.measures, equation.terms, strict=True):
        found.update(_term(names.get(measure.column, measure.column), term, equation))
    for adjustment, effects in zip(rule.adjustments, equation.effects, strict=True):
        for index, (group, effect) in enumerate(zip(adjustment.groups, effects, strict=True)):
            name = f"{names.get(adjustment.column, adjustment.column)} {box(adjustment, group)}"
            name += f" (box {index + 1})" * (name in found)  # two long names can be clipped to one
            found[name] = Number(effect, "+" if equation.adjust == "add" else "×")
    return found


def _term(name: str, term: Term, equation: Equation) -> Iterator[tuple[str, Number]]:
    if isinstance(term, Linear):
        yield name, _factor(term.slope)
    elif isinstance(term, Log) and equation.link == "log":
        yield f"Exponent of {name}", Number(term.coefficient)
    elif isinstance(term, Log):
        yield f"ln {name}", Number(term.coefficient, "×")
    else:
        for power, coefficient in enumerate(term.coefficients, 1):
            yield _power(name, term.origin, power), Number(coefficient, "×")
        for knot, bend in zip(term.knots, term.bends, strict=True):
            yield f"{_power(name, knot, len(term.coefficients))}, past {Number(knot)}", Number(bend, "×")


def _power(name: str, origin: float, power: int) -> str:
    base = f"({name} {'−' if origin > 0 else '+'} {plain(abs(origin))})" if origin else name
    return base if power == 1 else f"{base}^{power}"


def _factor(factor: Factor) -> Number:
    return Number(factor.value, "÷" if factor.divides else "×")
