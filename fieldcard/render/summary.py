"""A rule in a few lines of plain text, for the terminal."""

from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.parts.names import Names
from fieldcard.render.parts.notes import write_likely_range, write_trends
from fieldcard.rule import Rule
from fieldcard.rule.expression.text import write_expression
from fieldcard.verify.record import SystemResult


def write_equation(rule: Rule, names: Names | None = None) -> list[str]:
    """Write the printed rule: its expression, and then its adjustments."""
    names = names or Names.of(rule, Words(Language()))
    columns = {m.column: names.column(m.column).striptags() for m in rule.measures}
    target = names.heading(rule.target.column).striptags()
    lines = [f"{write_expression(rule.printed.expression, columns)} = {target}"]
    for adjustment, effects in zip(rule.adjustments, rule.printed.effects, strict=True):
        labels = [names.group(adjustment, group).striptags() for group in adjustment.groups]
        values = map(rule.printed.write_effect, effects)
        is_english = names.words.language.code == "en"
        name = adjustment.column if is_english else names.column(adjustment.column).striptags()
        lines.append(f"{name}  " + ",  ".join(map("{}: {}".format, labels, values)))
    return lines


def summarise_rule(rule: Rule, result: SystemResult | None) -> list[str]:
    words = Words(Language())
    uses = write_trends(rule, Names.of(rule, words)) + (write_likely_range(result, words) if result else [])
    return [*write_equation(rule), *(line.striptags() for line in uses)]
