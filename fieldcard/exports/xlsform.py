"""xlsform.xlsx: a form for KoboToolbox and ODK, whose records `validate` reads as they are."""

import re
from collections.abc import Iterator, Sequence

from markupsafe import Markup
from openpyxl import Workbook
from openpyxl.styles import Font

from fieldcard.dataset.cases.export_names import LEVEL_ROW, name_choices, name_question
from fieldcard.errors import InputError
from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.formulas import XPATH, write_number
from fieldcard.exports.step_formulas import write_estimate
from fieldcard.exports.xlsx_file import fill_cell, to_xlsx
from fieldcard.language.locales import name_language
from fieldcard.rule.dose_chart import DoseChart

Row = dict[str, str]
_RESERVED = ("estimate", "meta")
# What would start a reference, a link, an HTML tag or an entity. No escape for these works in every app.
_SPLIT = re.compile(r"\$(?=\{)|\](?=\()|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<=instance)(?=\s*\()")
_JOINER = "\N{WORD JOINER}"  # invisible, and ignored when a record is read back
_WIDER = 0xFEE0  # from an ASCII sign to its full-width form
_PLACE = Markup("\ufffc")  # where a label shows a value


def write_export(texts: Sequence[CardText]) -> bytes:
    rule, languages = texts[0].inputs.rule, [name_language(text.words.language.code) for text in texts]
    forms = [_FormRows(text, texts) for text in texts]
    settings = {
        "form_title": _keep_as_text(to_plain(texts[0].said.title)),
        "form_id": f"fieldcard-{rule.code}",
        "version": rule.code,
        "default_language": languages[0],
        "clean_text_values": "no",  # which would change the spaces and quotes in a level
    }
    sheets = {
        "survey": _join_languages([list(form.list_questions()) for form in forms], languages),
        "choices": _join_languages([list(form.list_choices()) for form in forms], languages),
        "settings": [settings],
    }
    book = Workbook()
    book.remove(book.worksheets[0])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        headers = dict.fromkeys(header for row in rows for header in row) or ("list_name", "name", "label")
        for column, header in enumerate(headers, 1):
            cell = fill_cell(sheet, 1, column, header)
            cell.font, sheet.column_dimensions[cell.column_letter].width = Font(bold=True), 28
            for number, row in enumerate(rows, 2):
                fill_cell(sheet, number, column, row.get(header))
    return to_xlsx(book)


def _join_languages(versions: list[list[Row]], languages: list[str]) -> list[Row]:
    """Make one row of each row's versions, with a column for each language's label, hint and message."""
    return [
        {
            f"{key}::{language}" if key in ("label", "hint", "constraint_message") else key: value
            for language, row in zip(languages, rows, strict=True)
            for key, value in row.items()
            if value
        }
        for rows in zip(*versions, strict=True)
    ]


def _keep_as_text(text: str) -> str:
    return _SPLIT.sub(rf"\g<0>{_JOINER}", text)


def _write(*lines: Markup) -> str:
    """Write lines of text, which ODK must not take for Markdown."""
    return "\n".join(re.sub(r"[\\*_#]", r"\\\g<0>", _keep_as_text(to_plain(line))) for line in lines if line)


def _write_name(name: Markup) -> str:
    """Write a label that Kobo may put in a record, from which a backslash could not be read back.

    A sign that would make Markdown becomes its wide form, which `validate` reads as the sign itself.
    """
    text = _keep_as_text(to_plain(name))
    signs = [r"^#", r"\\", *(re.escape(sign) for sign in "*_" if text.count(sign) > 1)]
    return re.sub("|".join(signs), lambda sign: chr(ord(sign[0]) + _WIDER), text)


class _FormRows:
    def __init__(self, text: CardText, every_text: Sequence[CardText]) -> None:
        self.every_text = every_text
        self.text, self.rule, self.names, self.say = text, text.inputs.rule, text.inputs.names, text.words.say
        self.questions = {column: name_question(column, unit) for column, unit in self.names.units.items()}
        self.taken = [*_RESERVED, *(name.casefold() for name in self.questions.values())]
        for column, name in self.questions.items():
            if self.taken.count(name.casefold()) > 1:
                cause = f'A form cannot name a question for "{column}", because "{name}" is taken.'
                cure = "Rename that column, in the data and in the spec."
                raise InputError.of("question name taken", cause, cure, column=column)

    def _name(self, name: str) -> str:
        """Name a row that the form adds. The name gets a "_" if one of the card's columns has it."""
        return self._name(name + "_") if name in self.taken else name

    def _refer(self, name: str) -> str:
        return f"${{{self._name(name)}}}"

    def _calculate(self, name: str, formula: str) -> Row:
        return {"type": "calculate", "name": self._name(name), "calculation": formula}

    def _note(self, name: str, label: str, relevant: str = "") -> Row:
        return {"type": "note", "name": self._name(name), "label": label, "relevant": relevant}

    def _ask(self, kind: str, column: str, *hints: Markup) -> Row:
        label = _write_name(self.names.heading(column))
        return {"type": kind, "name": self.questions[column], "label": label, "hint": _write(*hints)}

    def _look_up(self, number: int, column: str) -> str:
        """Refer to a column of the choice that was made for the adjustment of this number."""
        question = self.questions[self.rule.adjustments[number - 1].column]
        return f"instance('levels_{number}')/root/item[name = ${{{question}}}]/{column}"

    def list_choices(self) -> Iterator[Row]:
        for number, adjustment in enumerate(self.rule.adjustments, 1):
            choices = self.text.list_choices(adjustment)
            names = name_choices(choice.level for choice in choices)
            for level, label, effect in choices:
                row = {"list_name": f"levels_{number}", "name": names[level], "label": _write_name(label)}
                yield row | {"effect": write_number(effect).strip("()"), "level": _keep_as_text(level)}

    def list_questions(self) -> Iterator[Row]:
        text, rule = self.text, self.rule
        yield self._note("card_limits", f"**{_write(text.said.title)}**\n{_write(*text.list_limits())}")
        yield {"type": "text", "name": self._name("tag"), "label": _write(self.say("form_tag"))}
        # The actual value comes before the estimate, which would otherwise sway what is written down.
        actual = self._ask("decimal", rule.target.column, text.said.scale_note, self.say("export_actual"))
        if rule.target.positive:
            actual |= {"constraint": ". > 0", "constraint_message": _write(self.say("export_actual"))}
        # If a weight from a scale can stand for the measures, it is asked first, so that they can be skipped.
        required = f"${{{actual['name']}}} = ''" if text.said.scale_note else "yes"
        yield from [actual] if text.said.scale_note else []
        for measure in rule.measures:
            yield self._ask("decimal", measure.column, text.write_how(measure.column)) | {
                "required": required,
                "constraint": XPATH.write_range(measure, "."),
                "constraint_message": _write(text.write_range(measure)),
            }
        for number, adjustment in enumerate(rule.adjustments, 1):
            hints = text.write_how(adjustment.column), *text.list_guide(adjustment.column)
            yield self._ask(f"select_one levels_{number}", adjustment.column, *hints) | {"required": required}
            levels = [choice.level for choice in text.list_choices(adjustment)]
            if levels != list(name_choices(levels).values()):
                yield self._calculate(LEVEL_ROW.format(number), self._look_up(number, "level"))
        yield from [] if text.said.scale_note else [actual]
        yield from self._list_estimate_rows()
        if rule.doses:
            yield from self._list_dose_rows(rule.doses)
        yield self._note("card_notes", _write(*text.list_notes()))

    def _list_estimate_rows(self) -> Iterator[Row]:
        rule, values = self.rule, {column: f"${{{name}}}" for column, name in self.questions.items()}
        # A blank is neither inside a range nor outside it, so each test asks that the value be inside.
        in_range = " and ".join(XPATH.write_range(each, values[each.column]) for each in rule.measures)
        pairs = [XPATH.write_pair_limit(limit, values) for limit in rule.pair_limits]
        for number, (pair, message) in enumerate(zip(pairs, self.text.list_pair_limits(), strict=True), 1):
            yield self._note(f"pair_limit_{number}", _write(message), f"{in_range} and not({pair})")
        ticked = [values[adjustment.column] for adjustment in rule.adjustments]
        effects = [f"number({self._look_up(number, 'effect')})" for number, _ in enumerate(ticked, 1)]
        is_valid = " and ".join([in_range, *pairs, *(f"{value} != ''" for value in ticked)])
        steps: list[Row] = []

        def keep(formula: str) -> str:
            name = f"estimate_step_{len(steps) + 1}"
            steps.append(self._calculate(name, XPATH.call("if", is_valid, formula, "''")))
            return self._refer(name)

        estimate = write_estimate(XPATH, rule, [values[column] for column in rule.ranges], effects, keep)
        estimate = XPATH.call("if", is_valid, estimate, "''")
        yield from steps
        yield {"type": "calculate", "name": "estimate", "calculation": estimate}
        shown = to_plain(self.text.words.unmirrored("${estimate}"))
        answer = _write(self.names.value(rule.target.column, _PLACE)).replace(_PLACE, shown)
        label = f"**{answer}**\n{_write(self.text.said.not_for_use)}"
        yield self._note("estimate_note", label.strip(), "${estimate} != ''")

    def _list_dose_rows(self, chart: DoseChart) -> Iterator[Row]:
        band, say, weight = self._refer("band"), self.say, "${estimate}"
        weighed = f"${{{self.questions[self.rule.target.column]}}}"
        if self.text.said.scale_note:
            yield self._calculate("dose_weight", XPATH.call("if", f"{weighed} != ''", weighed, weight))
            weight = self._refer("dose_weight")
        passed = " + ".join(f"if({weight} >= {write_number(edge)}, 1, 0)" for edge in chart.edges[:-1])
        yield self._calculate("band", XPATH.call("if", XPATH.write_has_band(chart, weight), passed, "''"))
        yield self._note("no_band", _write(say("dose_outside")), f"{weight} != '' and {band} = ''")
        if self.text.said.scale_note:
            yield self._note("by_scale", _write(say("export_by_scale")), f"{weighed} != '' and {band} != ''")
        heading = f"**{_write(say('band'))} {band}**\n{_write(say('dose_strength'))}"
        yield self._note("band_note", heading, f"{band} != ''")
        for index in range(len(chart.drugs)):
            yield from self._list_drug_rows(chart, index)

    def _list_drug_rows(self, chart: DoseChart, index: int) -> Iterator[Row]:
        """List the rows that record a drug's amount as a number, and that show it in each language."""
        assert self.text.doses
        drug, said = chart.drugs[index], self.text.doses.drugs[index]
        name, band, dosed = f"dose_{index + 1}", self._refer("band"), drug.dosed_bands

        def look_up_words(text: CardText) -> str:
            assert text.doses
            amounts = [_write(each).replace("'", "’") for each in text.list_amounts(text.doses.drugs[index])]
            return "concat({})".format(", ".join(f"if({band} = {i + 1}, '{amounts[i]}', '')" for i in dosed))

        amounts = " ".join(write_number(each) for each in drug.amounts if each is not None)
        amount = f"number(selected-at('{amounts}', {band} - {dosed.start + 1}))"
        has_dose = XPATH.call("between", band, dosed.start + 1, dosed.stop)
        yield self._calculate(name, XPATH.call("if", has_dose, amount, "''"))
        formulas = dict.fromkeys(map(look_up_words, self.every_text))
        rows = {formula: f"{name}_words_{number}" for number, formula in enumerate(formulas, 1)}
        yield from (self._calculate(row, formula) for formula, row in rows.items())
        before, after = self.text.list_before_amount(said), self.text.list_after_amount(said)
        shown = self._refer(rows[look_up_words(self.text)])
        label = f"**{_write(said.name)}**\n{_write(*before)}\n**{shown}**\n{_write(*after)}"
        yield self._note(f"{name}_note", label, f"{self._refer(name)} != ''")
        if len(dosed) < len(chart.spans):
            label = f"**{_write(said.name)}: {_write(self.say('dose_none'))}**"
            yield self._note(f"no_{name}", label, f"{band} != '' and {self._refer(name)} = ''")
