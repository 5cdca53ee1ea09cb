"""Write a published formula beside its chart, with the letters of the chart's scales."""

import re
from contextlib import suppress

import numpy as np
from markupsafe import Markup

from fieldcard.render.parts.names import write_letter
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.rule import Rule
from fieldcard.rule.expression.parser import FormulaError, parse_formula
from fieldcard.rule.expression.text import write_expression
from fieldcard.rule.expression.tree import Expression, evaluate, sample_grid

_PARTS = re.compile(r"\{(?P<letter>\w+)\}|\^(?P<power>[\d.]+)|(?<![\w.])(?P<number>[\d.]+)|(?P<comma>,)")


def write_formula(inputs: PageInputs) -> Markup:
    """A rule that was fitted has no formula to print."""
    rule, words, steps = inputs.rule, inputs.words, inputs.steps
    if not (rule.origin and rule.origin.formula):
        return Markup()

    def write_part(part: re.Match[str]) -> str:
        if part["letter"]:
            return write_letter(part["letter"])
        if part["comma"]:
            return ";" if words.language.decimal == "," else ","
        digits = words.digits(float(part["power"] or part["number"]))
        return f"<sup>{digits}</sup>" if part["power"] else digits

    letters = {m.column: f"{{{letter}}}" for m, letter in zip(rule.measures, steps.measures, strict=True)}
    text = f"{write_expression(_choose_expression(rule, rule.origin.formula), letters)} = {{{steps.base}}}"
    # The text holds only numbers, signs, letters and the names of functions.
    written = Markup(_PARTS.sub(write_part, text))
    return words.say(
        "formula_credit", names=Markup('<span class="ltr wraps" dir="ltr">{}</span>').format(written)
    )


def _choose_expression(rule: Rule, published: str) -> Expression:
    """Keep the formula as its authors wrote it, unless it was rescaled or put into other units."""
    printed, grid = rule.printed.expression, sample_grid(rule.ranges)
    with suppress(FormulaError):
        written = parse_formula(published, list(rule.ranges))
        if np.allclose(evaluate(written, grid), evaluate(printed, grid), rtol=5e-4, atol=0):
            return written
    return printed
