"""sheet.pdf: the calculator steps for a wall, with a tall chart beside them or the doses large below them."""

from fieldcard.render.document import Layout
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.steps_page import MOST_SIDES, describe_pocket_chart, describe_steps_page


def build_page(inputs: PageInputs) -> Page:
    paper = inputs.paper
    chart = describe_pocket_chart(inputs, paper, 0.475 * paper.text_width, slim=False)
    data = describe_steps_page(inputs, paper, 0.38 * paper.text_width, 0.25 * paper.height)
    data |= {"chart": chart, "chart_leads": inputs.steps.is_hard_work and not inputs.rule.adjustments}
    doses_apart = [Layout("roomy", 2, brief=True)] if inputs.rule.doses else []
    return Page(
        paper, (Layout("roomy", 1), Layout("tight", 1), *doses_apart, Layout("flowing", MOST_SIDES)), data
    )
