"""Write a published formula beside its chart, with the letters of the chart's scales."""

import re

from markupsafe import Markup

from fieldcard.render.parts.names import write_letter
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.rule.expression.text import write_expression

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
    text = f"{write_expression(rule.printed.expression, letters)} = {{{steps.base}}}"
    # The text holds only numbers, signs, letters and the names of functions.
    written = Markup(_PARTS.sub(write_part, text))
    return words.say(
        "formula_credit", names=Markup('<span class="ltr wraps" dir="ltr">{}</span>').format(written)
    )
