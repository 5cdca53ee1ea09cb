"""Equations of the fitted forms, written out number by number."""

from fieldcard.rule import Equation
from fieldcard.rule.expression.build import Term, build_form
from fieldcard.rule.expression.text import write_expression


def linear(slope, divides=False):
    return Term("", (slope,), divides=divides)


def logged(coefficient):
    return Term("", (coefficient,), logged=True)


def curve(coefficients, origin=0, knots=(), bends=()):
    return Term("", tuple(coefficients), origin=origin, knots=knots, bends=bends)


def make_equation(link, constant, terms, effects=(), adjust="add", factor=1, divides=False, of=None):
    """The terms are of the columns named in `of`, or else of x0, x1 and so on."""
    placed = [term._replace(column=of[i] if of else f"x{i}") for i, term in enumerate(terms)]
    return Equation(build_form(link, constant, placed, factor, divides), effects, adjust)


def text_of(equation):
    return write_expression(equation.expression, {})
