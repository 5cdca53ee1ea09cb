"""The words of pictures.pdf, which are for the person who hands it out."""

from typing import NamedTuple, Self

from markupsafe import Markup

from fieldcard.render.doses.band_grid import BandGridLayout
from fieldcard.render.doses.dose_text import write_approval
from fieldcard.render.doses.drug_words import write_scale_note
from fieldcard.render.parts.names import bold, join
from fieldcard.render.parts.notes import describe_rule, mark_not_for_use
from fieldcard.render.parts.page_inputs import PageInputs


class SmallPrint(NamedTuple):
    """The paragraphs are known before the page is laid out, so that the pictures can take the rest."""

    full: list[Markup]
    short: list[Markup]  # for a side that has doses but no ranges
    credits: list[Markup]  # as parts/credits.html prints them

    @classmethod
    def of(cls, inputs: PageInputs, grid: BandGridLayout | None, *, is_brief: bool) -> Self:
        """Brief small print does not name the approver, nor say how to measure if a drawing shows it."""
        words, names, rule = inputs.words, inputs.names, inputs.rule
        assert rule.doses
        said = describe_rule(inputs)
        example = mark_not_for_use(said.not_for_use)
        purpose = words.text(inputs.wording.purpose, "Under the title: what the card is for.")
        shows_how = not (is_brief and inputs.assets.look.drawing)
        measures = [
            join([grid.name(index) if grid else bold(names.heading(column)), names.how(column) * shows_how])
            for index, column in enumerate(rule.ranges)
        ]
        method = [
            *measures,
            grid.write_rounding() + ". " + grid.write_instructions()
            if grid
            else words.say("pictures_between"),
            *(words.say("pictures_columns", trait=names.heading(each.column)) for each in rule.adjustments),
            write_scale_note(words, rule.doses, rule.target.unit),
            words.say("dose_strength"),
            Markup() if is_brief else write_approval(inputs),
        ]
        title = join([example, bold(said.title) + " ·", purpose, *said.population])
        cautions = join([bold(words.say("do_not_use")), join(said.cautions, " · ")] if said.cautions else [])
        limits = join([bold(words.say("use_only")), join(said.ranges, " · ")])
        full = [join([title, said.accuracy]), cautions, limits, join(method)]
        short = [join([title, words.say("dose_strength")]), cautions]
        credits = (said.organisation, said.credits, said.dates, words.notice())
        lines = [join(each, " · ") for each in credits if each]
        return cls([*filter(None, full)], [*filter(None, short)], lines)
