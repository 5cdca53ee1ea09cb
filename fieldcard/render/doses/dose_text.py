"""The dose chart and its drugs, as data for the templates."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from math import inf
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.language.words import Words
from fieldcard.render.doses.dose_layout import ChartLayout, arrange_chart
from fieldcard.render.doses.drug_words import (
    DrugText,
    describe_drug,
    list_foods,
    write_content,
    write_dose,
    write_scale_note,
)
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.svg import Svg, SvgImage
from fieldcard.render.parts.notes import write_checked_ranges, write_population
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.rule.dose_chart import DoseChart


class BandText(NamedTuple):
    weights: Markup  # without their unit
    weights_with_unit: Markup
    alt: str
    mark: Callable[[float, float], SvgImage]  # given its width and height in mm


class DoseText(NamedTuple):
    """The templates know this as `doses`."""

    weight: Markup  # the heading of the bands' weights
    foods: list[Markup]  # those for which any drug has a withdrawal period
    drugs: list[DrugText]
    bands: list[BandText]
    scale_note: Markup
    notes: Callable[[], list[Markup]]  # only a page that prints the notes needs them translated
    arrange: Callable[..., ChartLayout]  # takes `arrange_chart`'s sizes


def describe_doses(inputs: PageInputs) -> DoseText | None:
    words, chart, unit = inputs.words, inputs.rule.doses, inputs.rule.target.unit
    if not chart:
        return None

    def draw_mark(index: int, width: float, height: float) -> SvgImage:
        svg = Svg(width, height, inputs.assets.fonts, words.digits)
        size = max(2.85, min(0.62 * height, 0.4 * width))
        draw_band(svg, index, (0.1, 0.1, width - 0.1, height - 0.1), size)
        return svg.image()

    bands = [
        BandText(span, words.with_unit(span, unit), words.digits(index + 1), partial(draw_mark, index))
        for index, span in enumerate(write_span(words, *each) for each in chart.spans)
    ]
    drugs = [describe_drug(words, chart, drug, unit) for drug in chart.drugs]

    scale = write_scale_note(words, chart, unit)

    @cache
    def arrange(*room: float, side: float = inf) -> ChartLayout:
        example = inputs.write_not_for_use()
        title = words.text(inputs.wording.title, "The title of the card.")
        above = Markup(" ").join([example, title, *write_population(inputs), words.say("dose_strength")])
        below = Markup(" ").join([words.say("dose_read"), words.say("dose_outside"), scale])
        return arrange_chart(drugs, [band.weights for band in bands], [above, below], side, *room)

    return DoseText(
        inputs.names.heading(inputs.rule.target.column),
        [words.say(f"food_{food}") for food in list_foods(chart)],
        drugs,
        bands,
        scale,
        partial(_write_notes, inputs, chart),
        arrange,
    )


def list_dose_facts(doses: DoseText, shared: Iterable[object]) -> dict[str, list[str]]:
    """List, by each drug's name, the plain text that must stand with its amounts.

    The first three, which are its name, strength and route, show that a page gives the drug.
    """
    return {
        drug.name.striptags(): [
            Markup.escape(text).striptags()
            for text in (drug.name, drug.strength, drug.route, *drug.instructions, *drug.withdrawal, *shared)
        ]
        for drug in doses.drugs
    }


def _write_notes(inputs: PageInputs, chart: DoseChart) -> list[Markup]:
    words, unit, notes = inputs.words, inputs.rule.target.unit, []
    for drug, result in zip(chart.drugs, inputs.result.doses, strict=True):
        said = []
        if drug.max_mg:
            said.append(words.say("dose_most", amount=write_content(words, drug, "", drug.max_mg)))
        if drug.ends_at_maximum:
            last = words.number(chart.spans[len(drug.amounts) - 1][1])
            said.append(words.say("dose_none_above", weight=words.with_unit(last, unit)))
        if result.accuracy is not None:
            reach = write_dose(words, drug, result.low, result.high)
            said.append(words.say("dose_accuracy", count=result.accuracy, range=reach))
        if said:
            name = Markup("<b>{}:</b> ").format(words.proper(drug.name)) if chart.drugs[1:] else Markup()
            notes.append(name + Markup(" ").join(said))
    if any(result.accuracy is not None for result in inputs.result.doses):
        notes += write_checked_ranges(inputs, [inputs.rule.target.column, *inputs.rule.ranges])
    return [*notes, *filter(None, [write_approval(inputs)])]


def write_approval(inputs: PageInputs) -> Markup:
    """Name whoever approved the doses. Nobody has approved those of a draft."""
    words, chart = inputs.words, inputs.rule.doses
    if inputs.assets.is_draft or not chart:
        return Markup()
    approvers: dict[str, list[str]] = {}
    for drug in chart.drugs:
        approvers.setdefault(drug.approved_by, []).append(drug.name)
    names = [f"{who} ({', '.join(drugs)})" if len(approvers) > 1 else who for who, drugs in approvers.items()]
    return words.say("dose_approved", names=words.proper("; ".join(names)))


def write_span(words: Words, first: float, last: float) -> Markup:
    return words.span(first, last) if last > first else words.number(first)
