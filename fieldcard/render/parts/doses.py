"""The dose table, as data for the templates."""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.language.words import Words, pad_three_decimals
from fieldcard.render.paper import Paper
from fieldcard.render.parts.notes import write_checked_ranges
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.pairs import PairRows, arrange_in_columns
from fieldcard.rule.digits import plain
from fieldcard.rule.dose_table import DoseTable

# In ems of the page's type, as style.css sets them.
_ROW = 1.42
_LINE = 1.24
_CHARACTER = 0.56
_FRAME = 8.5  # the table's head and rules, and the space between the paragraphs
_SHORT = 12  # rows: a table this short is one list, in larger type


class DoseSides(NamedTuple):
    """What every side of the dose table says, and the rows to share among the sides."""

    heading: Markup
    order: list[Markup]
    strength: Markup
    given: Markup
    found: Markup
    notes: list[Markup]
    approved: Markup
    short: bool
    most_rows: int  # that should fit down one side
    sides: Callable[[float], list[PairRows]]  # given the most rows down a side


def describe_doses(inputs: PageInputs, paper: Paper) -> DoseSides | None:
    words, names, table, result = inputs.words, inputs.names, inputs.doses, inputs.result.dose
    if not (table and result):
        return None
    target = inputs.rule.target
    notes = _write_notes(table, words, target.unit)
    if result.accuracy is not None:
        reach = _write_amount(words, "/kg", result.low, result.high)
        notes.append(words.say("dose_accuracy", count=result.accuracy, range=reach))
        notes += write_checked_ranges(inputs, [target.column, *inputs.rule.ranges])
    pairs = [
        (_write_weights(words, first, last), words.with_unit(words.number(volume), "mL"))
        for first, last, volume in table.rows
    ]
    em = paper.type_size * 25.4 / 72
    widest = max(7, *(len(cell.striptags()) for pair in pairs for cell in pair))
    most_across = max(1, min(4, int(paper.text_width / em / (2 * (widest * _CHARACTER + 0.7)))))
    if table.last_is_maximum:
        pairs[-1] = pairs[-1][0], pairs[-1][1] + Markup("<small>{}</small>").format(words.say("dose_maximum"))

    def sides(most_rows: float) -> list[PairRows]:
        size = ceil(len(pairs) / ceil(len(pairs) / (most_across * int(most_rows))))
        across = min(most_across, ceil(size / min(_SHORT, most_rows)))
        return [arrange_in_columns(pairs[i : i + size], across) for i in range(0, len(pairs), size)]

    name = words.say("dose", drug=words.proper(table.drug))
    order = [_write_amount(words, "/kg", table.mg_per_kg), words.text(table.route, "How a drug is given.")]
    strength = words.say("dose_strength", concentration=_write_amount(words, "/mL", table.mg_per_ml))
    approved = words.say("dose_approved", names=words.proper(table.approved_by))
    title = words.text(inputs.wording.title, "The title of the card.")
    texts = [title, Markup(" · ").join(order), strength, Markup(" ").join(notes), approved]
    per_line = paper.text_width / em / _CHARACTER
    lines: float = sum(ceil(len(text.striptags()) / per_line) for text in texts)
    lines += 1.25 * ceil(1.35 * len(name.striptags()) / per_line) + 2 * table.last_is_maximum
    most_rows = max(1, int(((paper.height - paper.margin - paper.foot) / em - _FRAME - lines * _LINE) / _ROW))
    given = names.heading(target.column)
    short = len(pairs) <= min(_SHORT, most_rows / 1.7)
    return DoseSides(name, order, strength, given, words.unit("mL"), notes, approved, short, most_rows, sides)


def _write_notes(table: DoseTable, words: Words, unit: str) -> list[Markup]:
    first, last = table.edges[0], table.rows[-1][1]
    weights = words.with_unit(_write_weights(words, first, last), unit)
    limits = [Markup("{} {}.").format(words.say("use_only"), weights)]
    if table.ends_at_maximum:
        limits.append(words.say("dose_none_above", weight=words.with_unit(words.number(last), unit)))
    most = [words.say("dose_most", amount=_write_amount(words, "", table.max_mg))] if table.max_mg else []
    return [*most, words.say("dose_read"), Markup("<b>{}</b>").format(Markup(" ").join(limits))]


def _write_weights(words: Words, first: float, last: float) -> Markup:
    return words.span(first, last) if last > first else words.number(first)


def _write_amount(words: Words, per: str, *mg: float) -> Markup:
    """Write an amount or a range of them, in mcg where mg would need a string of zeros or a padding one."""

    def is_padded(scale: int) -> bool:
        return any(pad_three_decimals(digits := plain(scale * value)) != digits for value in mg)

    scale = 1000 if (max(mg) < 0.1 or is_padded(1)) and not is_padded(1000) else 1
    values = [scale * value for value in mg]
    number = words.span(values[0], values[1]) if len(values) > 1 else words.number(values[0])
    return words.with_unit(number, ("mcg" if scale > 1 else "mg") + per)
