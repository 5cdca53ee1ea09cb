"""Write an equation in other units, or with its measures under other names."""

from collections.abc import Mapping
from dataclasses import replace

from fieldcard.rule.equation import Equation
from fieldcard.rule.expression.build import add_up, scale_by
from fieldcard.rule.expression.parser import FormulaError
from fieldcard.rule.expression.simplify import simplify
from fieldcard.rule.expression.tree import Expression, Piecewise, rewrite
from fieldcard.rule.units import convert

UnitChange = tuple[str, str]  # the old unit and the new


def convert_equation(equation: Equation, result: UnitChange, measures: Mapping[str, UnitChange]) -> Equation:
    """Raise FormulaError if multiplying effects would have to move the zero of a temperature."""

    def converted(node: Expression) -> Expression:
        if isinstance(node, Piecewise):
            return replace(node, knots=tuple(convert(knot, *measures[node.column]) for knot in node.knots))
        return _in_unit(node, *reversed(measures[node])) if isinstance(node, str) else node

    expression, (slope, zero) = equation.expression, _line(*result)
    if zero and equation.adjust == "multiply" and equation.effects:
        unit = result[1]
        raise FormulaError(f"it cannot be written in {unit}, whose zero is elsewhere. Keep to its own units.")
    changed = _in_unit(rewrite(expression, converted), *result)
    by = slope if equation.adjust == "add" else 1
    effects = tuple(tuple(effect * by for effect in row) for row in equation.effects)
    return Equation(expression if changed == expression else simplify(changed), effects, equation.adjust)


def rename_columns(expression: Expression, names: Mapping[str, str]) -> Expression:
    def renamed(node: Expression) -> Expression:
        if isinstance(node, Piecewise):
            return replace(node, column=names[node.column])
        return names[node] if isinstance(node, str) else node

    return rewrite(expression, renamed)


def _line(source: str, target: str) -> tuple[float, float]:
    """Return a conversion's slope and offset."""
    zero = convert(0.0, source, target)
    return convert(1.0, source, target) - zero, zero


def _in_unit(expression: Expression, source: str, target: str) -> Expression:
    slope, zero = _line(source, target)
    return expression if (slope, zero) == (1, 0) else add_up([scale_by(expression, slope)], zero)
