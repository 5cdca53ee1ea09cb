"""The rows of an XLSForm that work one card, for its own form and for a programme's."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import floor, log10
from typing import TypeVar

from markupsafe import Markup

from fieldcard.dataset.cases.export_names import LEVEL_ROW, VERSION_ROW, name_choices, name_question
from fieldcard.errors import InputError
from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.formulas import XPATH, write_number
from fieldcard.exports.step_formulas import write_estimate
from fieldcard.exports.xlsform_file import Row, keep_as_text, quote, write_label, write_lines
from fieldcard.rule.dose_chart import DoseChart

_Text = TypeVar("_Text")
_RESERVED = ("estimate", "meta")
PLACE = Markup("\ufffc")  # where a label shows a value


def calculate_words(
    name: str, write: Callable[[_Text], str], text: _Text, every_text: Sequence[_Text]
) -> tuple[list[Row], str]:
    """Return a row for each language's way to word a value, and the reference to that of this `text`.

    A form has one formula to a row, whatever its language.
    """
    formulas = enumerate(dict.fromkeys(map(write, every_text)), 1)
    names = {formula: f"{name}_words_{number}" for number, formula in formulas}
    rows = [{"type": "calculate", "name": row, "calculation": formula} for formula, row in names.items()]
    return rows, f"${{{names[write(text)]}}}"


def _write_point(number: str, text: CardText) -> str:
    """Write a number with a decimal comma, in a language whose paper card has one."""
    if text.words.language.decimal != ",":
        return number
    whole, part = (f"substring-{side}({number}, '.')" for side in ("before", "after"))
    return f"if(contains({number}, '.'), concat({whole}, ',', {part}), {number})"


def _write_band(chart: DoseChart, weight: str, outside: str) -> str:
    passed = " + ".join(f"if({weight} >= {write_number(edge)}, 1, 0)" for edge in chart.edges[:-1])
    return XPATH.call("if", XPATH.write_has_band(chart, weight), passed, outside)


class FormRows:
    """This lists a card's rows in one language.

    In a programme's form, each name starts with a `prefix`, and a weighed animal may be outside the limits.
    """

    def __init__(self, text: CardText, every_text: Sequence[CardText], prefix: str = "") -> None:
        self.every_text, self.prefix = every_text, prefix
        self.text, self.rule, self.names, self.say = text, text.inputs.rule, text.inputs.names, text.words.say
        own = {column: name_question(column, unit) for column, unit in self.names.units.items()}
        self.questions = {column: prefix + name for column, name in own.items()}
        self.taken = [*_RESERVED, *(name.casefold() for name in own.values())]
        self.estimate = f"${{{prefix}estimate}}"
        for column, name in own.items():
            if self.taken.count(name.casefold()) > 1:
                cause = f'A form cannot name a question for "{column}", because "{name}" is taken.'
                cure = "Rename that column, in the data and in the spec."
                raise InputError.of("question name taken", cause, cure, column=column)

    def name(self, name: str) -> str:
        """Name a row that the form adds. The name gets a "_" if one of the card's columns has it."""
        return self.name(name + "_") if name in self.taken else self.prefix + name

    def refer(self, name: str) -> str:
        return f"${{{self.name(name)}}}"

    def calculate(self, name: str, formula: str) -> Row:
        return {"type": "calculate", "name": self.name(name), "calculation": formula}

    def _note(self, name: str, label: str, relevant: str = "") -> Row:
        return {"type": "note", "name": self.name(name), "label": label, "relevant": relevant}

    def _ask(self, kind: str, column: str, *hints: Markup) -> Row:
        label = write_label(self.names.heading(column))
        return {"type": kind, "name": self.questions[column], "label": label, "hint": write_lines(*hints)}

    def _name_list(self, number: int) -> str:
        return f"{self.prefix}levels_{number}"

    def _look_up(self, number: int, column: str) -> str:
        """Refer to a column of the choice that was made for the adjustment of this number."""
        question = self.questions[self.rule.adjustments[number - 1].column]
        return f"instance('{self._name_list(number)}')/root/item[name = ${{{question}}}]/{column}"

    def list_choices(self) -> Iterator[Row]:
        for number, adjustment in enumerate(self.rule.adjustments, 1):
            choices = self.text.list_choices(adjustment)
            names = name_choices(choice.level for choice in choices)
            for level, label, effect in choices:
                row = {
                    "list_name": self._name_list(number),
                    "name": names[level],
                    "label": write_label(label),
                }
                yield row | {"effect": write_number(effect).strip("()"), "level": keep_as_text(level)}

    def list_questions(self) -> Iterator[Row]:
        text, rule = self.text, self.rule
        yield self._note(
            "card_limits", f"**{write_lines(text.said.title)}**\n{write_lines(*text.list_limits())}"
        )
        if not self.prefix:
            yield self.calculate(VERSION_ROW, quote(rule.code))
            yield {"type": "text", "name": self.name("tag"), "label": write_lines(self.say("form_tag"))}
        # The actual value comes before the estimate, which would otherwise sway what is written down.
        actual = self._ask("decimal", rule.target.column, text.said.scale_note, self.say("export_actual"))
        if rule.target.positive:
            actual |= {"constraint": ". > 0", "constraint_message": write_lines(self.say("export_actual"))}
        # If a weight from a scale can stand for the measures, it is asked first, so that they can be skipped.
        weighed, is_first = f"${{{actual['name']}}}", text.said.scale_note or self.prefix
        required = f"{weighed} = ''" if text.said.scale_note else "yes"
        yield from [actual] if is_first else []
        for measure in rule.measures:
            is_weighed = f"{weighed} != ''" + " and . > 0" * (measure.low > 0)
            yield self._ask("decimal", measure.column, text.write_how(measure.column)) | {
                "required": required,
                "constraint": XPATH.write_range(measure, ".") + f" or ({is_weighed})" * bool(self.prefix),
                "constraint_message": write_lines(text.write_range(measure)),
            }
        for number, adjustment in enumerate(rule.adjustments, 1):
            hints = text.write_how(adjustment.column), *text.list_guide(adjustment.column)
            kind = f"select_one {self._name_list(number)}"
            yield self._ask(kind, adjustment.column, *hints) | {"required": required}
            levels = [choice.level for choice in text.list_choices(adjustment)]
            if levels != list(name_choices(levels).values()):
                yield self.calculate(LEVEL_ROW.format(number), self._look_up(number, "level"))
        yield from [] if is_first else [actual]
        yield from self._list_estimate_rows()
        if rule.doses:
            yield from self._list_dose_rows(rule.doses)
        yield self._note("card_notes", write_lines(*text.list_notes()))

    def _list_estimate_rows(self) -> Iterator[Row]:
        rule, values = self.rule, {column: f"${{{name}}}" for column, name in self.questions.items()}
        # A blank is neither inside a range nor outside it, so each test asks that the value be inside.
        in_range = " and ".join(XPATH.write_range(each, values[each.column]) for each in rule.measures)
        pairs = [XPATH.write_pair_limit(limit, values) for limit in rule.pair_limits]
        for number, (pair, message) in enumerate(zip(pairs, self.text.list_pair_limits(), strict=True), 1):
            yield self._note(f"pair_limit_{number}", write_lines(message), f"{in_range} and not({pair})")
        if self.prefix:
            is_measured = " and ".join(f"{values[column]} != ''" for column in rule.ranges)
            yield self._note(
                "outside", write_lines(self.say("record_outside")), f"{is_measured} and not({in_range})"
            )
        ticked = [values[adjustment.column] for adjustment in rule.adjustments]
        effects = [f"number({self._look_up(number, 'effect')})" for number, _ in enumerate(ticked, 1)]
        is_valid = " and ".join([in_range, *pairs, *(f"{value} != ''" for value in ticked)])
        steps: list[Row] = []

        def keep(formula: str) -> str:
            name = f"estimate_step_{len(steps) + 1}"
            steps.append(self.calculate(name, XPATH.call("if", is_valid, formula, "''")))
            return self.refer(name)

        estimate = write_estimate(XPATH, rule, [values[column] for column in rule.ranges], effects, keep)
        estimate = XPATH.call("if", is_valid, estimate, "''")
        yield from steps
        yield {"type": "calculate", "name": f"{self.prefix}estimate", "calculation": estimate}
        worked = len(steps)
        point = partial(_write_point, self._round_estimate(keep))
        rows, shown = calculate_words(self.name("shown"), point, self.text, self.every_text)
        yield from (*steps[worked:], *rows)
        shown = to_plain(self.text.words.unmirrored(shown))
        answer = write_lines(self.names.value(rule.target.column, PLACE)).replace(PLACE, shown)
        label = f"**{answer}**\n{write_lines(self.text.said.not_for_use)}"
        yield self._note("estimate_note", label.strip(), f"{self.estimate} != ''")

    def _round_estimate(self, keep: Callable[[str], str]) -> str:
        """Round as the phone page does, and never into another band: 149.7 is not shown as 150."""
        estimate, chart = self.estimate, self.rule.doses
        places = " + ".join(f"if(abs({estimate}) < {write_number(10**n)}, 1, 0)" for n in range(2, -5, -1))
        if self.rule.error_unit.absolute:
            places = str(min(7, max(0, 1 - floor(log10(self.text.inputs.result.tolerance)))))
        if not chart:
            return keep(f"round({estimate}, {places})")
        band, shown = keep(_write_band(chart, estimate, "0")), estimate
        for more in (2, 1, 0):
            rounded = keep(f"round({estimate}, {places} + {more})")
            shown = f"if({_write_band(chart, rounded, '0')} = {band}, {rounded}, {shown})"
        return keep(shown)

    def _list_dose_rows(self, chart: DoseChart) -> Iterator[Row]:
        band, say, weight = self.refer("band"), self.say, self.estimate
        weighed = f"${{{self.questions[self.rule.target.column]}}}"
        if self.text.said.scale_note:
            yield self.calculate("dose_weight", XPATH.call("if", f"{weighed} != ''", weighed, weight))
            weight = self.refer("dose_weight")
        yield self.calculate("band", _write_band(chart, weight, "''"))
        yield self._note("no_band", write_lines(say("dose_outside")), f"{weight} != '' and {band} = ''")
        if self.text.said.scale_note:
            yield self._note(
                "by_scale", write_lines(say("export_by_scale")), f"{weighed} != '' and {band} != ''"
            )
        heading = f"**{write_lines(say('band'))} {band}**\n{write_lines(say('dose_strength'))}"
        yield self._note("band_note", heading, f"{band} != ''")
        for index in range(len(chart.drugs)):
            yield from self._list_drug_rows(chart, index)

    def _list_drug_rows(self, chart: DoseChart, index: int) -> Iterator[Row]:
        """List the rows that record a drug's amount as a number, and that show it in each language."""
        assert self.text.doses
        drug, said = chart.drugs[index], self.text.doses.drugs[index]
        name, band, dosed = f"dose_{index + 1}", self.refer("band"), drug.dosed_bands

        def look_up_words(text: CardText) -> str:
            assert text.doses
            amounts = [quote(write_lines(each)) for each in text.list_amounts(text.doses.drugs[index])]
            return "concat({})".format(", ".join(f"if({band} = {i + 1}, {amounts[i]}, '')" for i in dosed))

        amounts = " ".join(write_number(each) for each in drug.amounts if each is not None)
        amount = f"number(selected-at('{amounts}', {band} - {dosed.start + 1}))"
        has_dose = XPATH.call("between", band, dosed.start + 1, dosed.stop)
        yield self.calculate(name, XPATH.call("if", has_dose, amount, "''"))
        rows, shown = calculate_words(self.name(name), look_up_words, self.text, self.every_text)
        yield from rows
        before, after = self.text.list_before_amount(said), self.text.list_after_amount(said)
        label = f"**{write_lines(said.name)}**\n{write_lines(*before)}\n**{shown}**\n{write_lines(*after)}"
        yield self._note(f"{name}_note", label, f"{self.refer(name)} != ''")
        if len(dosed) < len(chart.spans):
            label = f"**{write_lines(said.name)}: {write_lines(self.say('dose_none'))}**"
            yield self._note(f"no_{name}", label, f"{band} != '' and {self.refer(name)} = ''")
