"""nomogram.pdf: the chart on a page of its own."""

from fieldcard.aids.nomogram import NOMOGRAM, SECOND_SCALES
from fieldcard.aids.nomogram.nomogram import Nomogram
from fieldcard.aids.sample_animals import make_example
from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.drawing.nomogram import NomogramDrawing
from fieldcard.render.parts.page_inputs import Page, PageInputs, list_layouts
from fieldcard.render.parts.steps import describe_looked_up_example, write_effect


def build_page(inputs: PageInputs) -> Page:
    rule, words, paper = inputs.rule, inputs.words, inputs.paper
    chart, second = inputs.make_aid(inputs.main_aid, Nomogram), None  # type: ignore[type-abstract]
    if inputs.main_aid == NOMOGRAM.id and inputs.result.allows(SECOND_SCALES.id):
        second = inputs.make_aid(SECOND_SCALES.id, Nomogram)  # type: ignore[type-abstract]
    beside = paper.text_width > 125
    width = max(chart.size.width, 0.68 * paper.text_width) if beside else paper.text_width
    data: TemplateData = {
        "beside": beside,
        "chart": NomogramDrawing(inputs, chart, second).describe(width, paper.height),
        "example": describe_looked_up_example(inputs, chart.base(rule.readings(make_example(rule)), 0)),
        "second": None,
    }
    if second:
        values = [[write_effect(rule, words, value) for value in row] for row in second.effects]
        data["second"] = {"unit": words.unit(second.unit(rule.target.unit)), "values": values}
    # Beside its notes, the chart's room is known well enough to save measuring it.
    height = paper.height - paper.margin - paper.foot - 37 * paper.zoom
    has_room = beside and height > chart.size.length + 4
    quick = [Layout("roomy", 1, False, {"chart": height})] if has_room else []
    roomy, tight, flowing = list_layouts(1, 2)
    return Page(paper, (*quick, roomy, tight, tight._replace(brief=True), flowing), data)
