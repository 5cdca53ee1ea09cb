"""A rule in a few lines of plain text, for the terminal."""

from fieldcard.aids.steps.keying import Line
from fieldcard.aids.steps.steps import Steps
from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.parts.names import column_name, group_name, heading
from fieldcard.render.parts.notes import likely_range, trend_sentences
from fieldcard.render.parts.steps import effect
from fieldcard.rule import Rule
from fieldcard.spec import Spec
from fieldcard.verify.record import SystemResult


def equation_lines(spec: Spec, rule: Rule) -> list[str]:
    """The printed rule: its lines of keys, with names for letters, and then its adjustments."""
    words, steps = Words(Language()), Steps.of(rule)
    names = {
        letter: column_name(spec, words, m.column).striptags()
        for letter, m in zip(steps.measures, rule.measures, strict=True)
    }
    names.setdefault(steps.base, heading(spec, words, rule.target.column, rule.target.unit).striptags())

    def written(line: Line) -> str:
        keys = (names.get(text, text) if kind == "box" else text for kind, text in line.keys)
        return f"{' '.join(keys)} = {names.get(line.into, line.into)}"

    lines = []
    for step in steps.work:
        if isinstance(step, Line):
            lines.append(written(step))
        else:
            lines += [
                f"{names[step.box]} {words.span(b.low, b.high).striptags()}: "
                + "; ".join(map(written, b.lines))
                for b in step.bands
            ]
    for adjustment, effects in zip(rule.adjustments, rule.printed.effects, strict=True):
        labels = [group_name(spec, words, adjustment, group).striptags() for group in adjustment.groups]
        values = [effect(rule, words, value).striptags() for value in effects]
        lines.append(f"{adjustment.column}  " + ",  ".join(map("{}: {}".format, labels, values)))
    return lines


def summarise_rule(spec: Spec, rule: Rule, result: SystemResult | None) -> list[str]:
    words = Words(Language())
    uses = [*trend_sentences(spec, rule, words), *(likely_range(result, words) if result else [])]
    return [*equation_lines(spec, rule), *(line.striptags() for line in uses)]
