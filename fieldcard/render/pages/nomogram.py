"""nomogram.pdf: the chart on a page of its own."""

from fieldcard.aids.nomogram import NOMOGRAM, SECOND_SCALES
from fieldcard.aids.nomogram.nomogram import Nomogram
from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.drawing.charts import make_chart_drawing
from fieldcard.render.parts.formula import write_formula
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.steps import write_effect
from fieldcard.render.parts.steps_page import MOST_SIDES


def build_page(inputs: PageInputs) -> Page:
    rule, words, paper = inputs.rule, inputs.words, inputs.paper
    chart, second = inputs.make_aid(inputs.main_aid, Nomogram), None  # type: ignore[type-abstract]
    if inputs.main_aid == NOMOGRAM.id and inputs.result.allows(SECOND_SCALES.id):
        second = inputs.make_aid(SECOND_SCALES.id, Nomogram)  # type: ignore[type-abstract]
    beside = paper.text_width > 125
    width = max(chart.size.width, 0.68 * paper.text_width) if beside else paper.text_width
    drawing = make_chart_drawing(inputs, *filter(None, (chart, second)))
    data: TemplateData = {
        "beside": beside,
        "chart": drawing.describe(width, paper.height),
        "example": drawing.describe_example(),
        "formula": write_formula(inputs),
        "dose_room": lambda alone: (
            paper.text_width,
            paper.height * ((0.5 if beside else 0.16) if alone else 0.09),
            0.9 * paper.type_size,
            (1.4 if alone and beside else 1) * paper.type_size,
        ),
        "second": None,
        "dose_unit": "",
    }
    if second:
        values = [[write_effect(rule, words, value) for value in row] for row in second.effects]
        data["second"] = {"unit": words.unit(second.unit(rule.target.unit)), "values": values}
        if rule.doses and second.unit(rule.target.unit) != rule.target.unit:
            data["dose_unit"] = words.say("dose_unit", unit=words.unit(rule.target.unit))
    roomy, tight = Layout("roomy", 1), Layout("tight", 1)
    layouts = [roomy, tight, tight._replace(brief=True)]
    if rule.doses:
        apart = [each._replace(name=f"{each.name} overleaf", most_pages=2) for each in layouts]
        layouts = [*layouts[:2], *apart] if beside else apart
    elif not beside:
        layouts += [each._replace(name=f"{each.name} chart-on-back", most_pages=2) for each in (roomy, tight)]
    return Page(paper, (*layouts, Layout("flowing", MOST_SIDES if rule.doses else 3)), data)
