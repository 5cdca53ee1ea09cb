"""xlsform.xlsx: one form for all of a programme's species, which records a treatment.

Each species has its own card's rows. The record then gathers the answers of the species that was chosen.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from fieldcard.dataset.cases.export_names import (
    SPECIES_ROW,
    VERSION_ROW,
    name_question,
    name_species_prefix,
)
from fieldcard.errors import InputError
from fieldcard.exports.card_text import to_plain
from fieldcard.exports.programme.text import ProgrammeText
from fieldcard.exports.xlsform_file import Row, keep_as_text, quote, write_form, write_label, write_lines
from fieldcard.exports.xlsform_rows import FormRows, calculate_words
from fieldcard.fingerprint import fingerprint
from fieldcard.render.doses.drug_words import FOODS, write_withdrawal
from fieldcard.rule.drug import Drug, Food

# A record holds these in place of a date. A blank would pass for no wait.
_NEVER, _UNSTATED = "'never'", "'see the label'"


def write_export(texts: Sequence[ProgrammeText]) -> bytes:
    first, forms = texts[0], [_ProgrammeRows(text, texts) for text in texts]
    survey = [list(form.list_questions()) for form in forms]
    choices = [list(form.list_choices()) for form in forms]
    for name, count in Counter(row["name"].casefold() for row in survey[0]).items():
        if count > 1:
            cause = f'Two of the form\'s questions would be named "{name}".'
            raise InputError.of("question name taken", cause, "Give that species another name.", column=name)
    # With an id of its own, a draft cannot be uploaded over the form that is in the field.
    is_draft = any(card.inputs.assets.is_draft for card in first.species.values())
    settings = {
        "form_title": keep_as_text(to_plain(first.not_for_use + " " + first.title)),
        "form_id": f"fieldcard-{name_question(first.programme.title, '')[:40]}" + "-draft" * is_draft,
        "version": fingerprint((survey, choices))[:8],  # a server takes no changed form under an old version
    }
    return write_form(settings, [text.words.language.code for text in texts], survey, choices)


def _choose(cases: Iterable[tuple[str, str]]) -> str:
    """Write a formula that gives the value of the first case whose test is true, or else a blank."""
    cases = list(cases)
    return "".join(f"if({test}, {value}, " for test, value in cases) + "''" + ")" * len(cases)


def _join_true(cases: dict[str, str]) -> str:
    """Write a formula that lists the values of all the cases whose tests are true."""
    listed = ", ".join(f"if({test}, concat('; ', {value}), '')" for test, value in cases.items())
    return f"substring-after(concat({listed}), '; ')"


def _write_amount(card: FormRows, number: int, drug: Drug) -> str:
    amount = card.refer(f"dose_{number}")
    unit = f"if({amount} > 1, ' tablets', ' tablet')" if drug.unit == "tablet" else "' mL'"
    said = f"if({amount} != '', concat({amount}, {unit}), 'not on the chart')"
    return f"concat({quote(drug.name + ': ')}, {said})"


def _calculate(name: str, formula: str) -> Row:
    return {"type": "calculate", "name": name, "calculation": formula}


def _name_choice(card: FormRows) -> str:
    return card.prefix.removesuffix("_")


def _is_chosen(card: FormRows) -> str:
    return f"${{species}} = '{_name_choice(card)}'"


def _is_given(card: FormRows, choice: str) -> str:
    return f"selected({card.refer('given')}, '{choice}')"


class _ProgrammeRows:
    """This lists the rows of the form in one language."""

    def __init__(self, text: ProgrammeText, every_text: Sequence[ProgrammeText]) -> None:
        self.text, self.every_text, self.say = text, every_text, text.words.say
        self.cards = [
            FormRows(card, [each.species[name] for each in every_text], name_species_prefix(name))
            for name, card in text.species.items()
        ]
        stated = {food for card in self.cards for drug in card.text.drugs for food, _ in drug.withdrawal}
        self.foods = [food for food in FOODS if food != "eggs" or food in stated]

    def list_choices(self) -> Iterator[Row]:
        for card in self.cards:
            label = write_label(card.text.said.title)
            yield {"list_name": "species", "name": _name_choice(card), "label": label}
        for card in self.cards:
            yield from card.list_choices()
            drugs = {f"dose_{n}": self.text.words.proper(d.name) for n, d in enumerate(card.text.drugs, 1)}
            for name, words in (
                drugs | {key: self.say(f"record_{key}") for key in ("other", "none")}
            ).items():
                yield {"list_name": f"{card.prefix}drugs", "name": name, "label": write_label(words)}

    def list_questions(self) -> Iterator[Row]:
        def ask(kind: str, name: str) -> Row:
            return {
                "type": kind,
                "name": name,
                "label": write_lines(self.say(f"record_{name}")),
                "required": "yes",
            }

        if warning := write_lines(self.text.not_for_use):
            yield {"type": "note", "name": "not_for_use", "label": f"**{warning}**"}
        yield ask("date", "date") | {
            "default": "today()",
            "constraint": ". <= today()",
            "constraint_message": write_lines(self.say("record_not_future")),
        }
        yield from (ask("text", "owner"), ask("text", "village"), ask("select_one species", "species"))
        yield {"type": "text", "name": "tag", "label": write_lines(self.say("form_tag"))}
        for card in self.cards:
            for row in (*card.list_questions(), *self._list_given_rows(card)):
                own = f" and ({row['relevant']})" if row.get("relevant") else ""
                yield row | {"relevant": _is_chosen(card) + own}
        yield _calculate(SPECIES_ROW, "${species}")
        yield _calculate(VERSION_ROW, _choose((_is_chosen(c), quote(c.rule.code)) for c in self.cards))
        yield _calculate("estimate", _choose((_is_chosen(card), card.estimate) for card in self.cards))
        yield self._gather("band", [card for card in self.cards if card.rule.doses])
        yield from (self._gather(name, self.cards) for name in ("drugs", "amounts"))
        yield from self._list_date_rows()

    def _gather(self, name: str, cards: Sequence[FormRows]) -> Row:
        return _calculate(name, _choose((_is_chosen(card), card.refer(name)) for card in cards))

    def _list_given_rows(self, card: FormRows) -> Iterator[Row]:
        """Ask for the drugs that were given, even where the chart has no dose, and find the longest wait."""
        yield {
            "type": f"select_multiple {card.prefix}drugs",
            "name": card.name("given"),
            "label": write_lines(self.say("record_given")),
            "hint": write_lines(card.text.said.not_for_use),
            "required": "yes",
            "constraint": "not(selected(., 'none')) or count-selected(.) = 1",
            "constraint_message": write_lines(self.say("record_none_alone")),
        }
        drugs = {_is_given(card, f"dose_{number}"): drug for number, drug in enumerate(card.text.drugs, 1)}
        other = _is_given(card, "other")
        names = {test: drug.name for test, drug in drugs.items()} | {other: "other"}
        yield card.calculate("drugs", _join_true({test: quote(name) for test, name in names.items()}))
        amounts = {test: _write_amount(card, n, drug) for n, (test, drug) in enumerate(drugs.items(), 1)}
        yield card.calculate("amounts", _join_true(amounts | {other: "'other'"}))
        for food in self.foods:
            waits = {test: drug.count_days_to_wait(food) for test, drug in drugs.items()} | {other: None}
            days = sorted(((n, test) for test, n in waits.items() if isinstance(n, int)), reverse=True)
            cases = [(test, _NEVER) for test, wait in waits.items() if wait == "never"]
            cases += [(test, _UNSTATED) for test, wait in waits.items() if wait is None]
            yield card.calculate(f"{food}_wait", _choose([*cases, *((test, f"'{n}'") for n, test in days)]))

    def _list_date_rows(self) -> Iterator[Row]:
        lines = [write_lines(self.say("record_use_from"))]
        for food in self.foods:
            yield self._gather(f"{food}_wait", self.cards)
            wait = f"${{{food}_wait}}"
            # Noon survives a change of the clocks. decimal-date-time() would lose a day at UTC+13.
            day = f"format-date(date(number(${{date}}) + number({wait}) + 0.5), '%Y-%m-%d')"
            is_words = f"{wait} = {_NEVER} or {wait} = {_UNSTATED}"
            yield _calculate(
                f"{food}_from", _choose([(is_words, wait), (f"{wait} != '' and ${{date}} != ''", day)])
            )
            rows, shown = calculate_words(food, partial(_word_date, food), self.text, self.every_text)
            yield from rows
            lines.append(f"**{write_lines(self.say(f'food_{food}'))}: {shown}**")
        label = "\n".join([*lines, write_lines(self.text.not_for_use)]).strip()
        yield {"type": "note", "name": "dates_note", "label": label, "relevant": "${drugs} != ''"}
        courses = [
            f"({_is_chosen(card)} and {_is_given(card, f'dose_{number}')})"
            for card in self.cards
            for number, drug in enumerate(card.text.drugs, 1)
            if drug.course
        ]
        if courses:
            label = write_lines(self.say("record_course"))
            yield {"type": "note", "name": "course_note", "label": label, "relevant": " or ".join(courses)}


def _word_date(food: Food, text: ProgrammeText) -> str:
    day, words = f"${{{food}_from}}", text.words
    never, unstated = (quote(write_lines(write_withdrawal(words, each))) for each in ("never", None))
    before, _, after = to_plain(words.unmirrored("|")).partition("|")
    shown = f"concat({quote(before)}, {day}, {quote(after)})" if before else day
    return f"if({day} = {_NEVER}, {never}, if({day} = {_UNSTATED}, {unstated}, {shown}))"
