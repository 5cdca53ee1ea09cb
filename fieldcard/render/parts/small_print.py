"""The words of pictures.pdf, which are for the person who hands it out."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from markupsafe import Markup

from fieldcard.render.parts.doses import write_approval
from fieldcard.render.parts.drug_words import write_scale_note
from fieldcard.render.parts.notes import describe_rule
from fieldcard.render.parts.page_inputs import PageInputs


class SmallPrint(NamedTuple):
    """Its paragraphs are known before the page is laid out, so that the pictures can take the rest."""

    full: list[Markup]
    short: list[Markup]  # for a side that has doses but no ranges
    credits: list[Markup]  # as parts/credits.html prints them

    @classmethod
    def of(cls, inputs: PageInputs, *, is_brief: bool) -> Self:
        """A brief one leaves the way to measure to the drawing, and the approver to the card."""
        words, names, rule = inputs.words, inputs.names, inputs.rule
        assert rule.doses
        said = describe_rule(inputs)
        example = said.not_for_use and Markup('<span class="not-for-use">{}</span>').format(said.not_for_use)
        column = rule.measures[0].column
        how = words.text(inputs.wording.of(column).how, "How to take a measurement.")
        purpose = words.text(inputs.wording.purpose, "Under the title: what the card is for.")
        method = [
            _bold(names.heading(column)),
            Markup() if is_brief and inputs.assets.look.drawing else how,
            words.say("pictures_between"),
            *(words.say("pictures_columns", trait=names.heading(each.column)) for each in rule.adjustments),
            write_scale_note(words, rule.doses, rule.target.unit),
            words.say("dose_strength"),
            Markup() if is_brief else write_approval(words, rule.doses),
        ]
        title = _join([example, _bold(said.title) + " ·", purpose, *said.population])
        cautions = said.cautions and _join([_bold(words.say("do_not_use")), _join(said.cautions, " · ")])
        limits = _join([_bold(words.say("use_only")), _join(said.ranges, " · ")])
        full = [_join([title, said.accuracy]), cautions, limits, _join(method)]
        short = [_join([title, words.say("dose_strength")]), cautions]
        credits = (said.organisation, said.credits, said.dates, words.notice())
        return cls(
            [*filter(None, full)], [*filter(None, short)], [_join(each, " · ") for each in credits if each]
        )


def _bold(text: Markup) -> Markup:
    return Markup("<b>{}</b>").format(text)


def _join(texts: Iterable[Markup], between: str = " ") -> Markup:
    return Markup.escape(between).join(filter(None, texts))
