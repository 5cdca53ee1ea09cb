"""A rule in a few lines of plain text, for the terminal."""

from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.parts.names import column_name, group_name, heading
from fieldcard.render.parts.notes import likely_range, trend_sentences
from fieldcard.rule import Rule
from fieldcard.rule.expression.text import write_expression
from fieldcard.spec import Spec
from fieldcard.verify.record import SystemResult


def equation_lines(spec: Spec, rule: Rule) -> list[str]:
    """Write the printed rule: its expression, and then its adjustments."""
    words = Words(Language())
    names = {m.column: column_name(spec, words, m.column).striptags() for m in rule.measures}
    target = heading(spec, words, rule.target.column, rule.target.unit).striptags()
    lines = [f"{write_expression(rule.printed.expression, names)} = {target}"]
    for adjustment, effects in zip(rule.adjustments, rule.printed.effects, strict=True):
        labels = [group_name(spec, words, adjustment, group).striptags() for group in adjustment.groups]
        values = map(rule.printed.write_effect, effects)
        lines.append(f"{adjustment.column}  " + ",  ".join(map("{}: {}".format, labels, values)))
    return lines


def summarise_rule(spec: Spec, rule: Rule, result: SystemResult | None) -> list[str]:
    words = Words(Language())
    uses = [*trend_sentences(spec, rule, words), *(likely_range(result, words) if result else [])]
    return [*equation_lines(spec, rule), *(line.striptags() for line in uses)]
