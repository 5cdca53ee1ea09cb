"""sheet.pdf: the calculator steps and a chart side by side, for a wall."""

from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.steps_page import build_steps_page, describe_pocket_chart


def build_page(inputs: PageInputs) -> Page:
    half = 0.48 * inputs.paper.text_width
    paper, layouts, data = build_steps_page(inputs, inputs.paper, half, pages=1)
    return Page(paper, layouts, data | {"chart": describe_pocket_chart(inputs, paper, half, slim=False)})
