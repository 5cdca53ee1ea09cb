"""card.pdf: the pocket card, with the calculator steps on its front and a chart on its back."""

from fieldcard.render.paper import PAPERS
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.steps_page import build_steps_page, describe_pocket_chart


def build_page(inputs: PageInputs) -> Page:
    paper, pocket = inputs.paper, PAPERS["a6"]
    if paper.width > pocket.width:  # the same card, enlarged
        growth = min(paper.text_width / pocket.text_width, paper.height / pocket.height)
        paper = paper._replace(type_size=round(pocket.type_size * growth - 0.05, 1))
    _, (roomy, tight, *flowing), data = build_steps_page(inputs, paper, 0.52 * paper.text_width, pages=2)
    # A lone scale leaves room for the notes beside it.
    chart = describe_pocket_chart(inputs, paper, paper.text_width, slim=len(inputs.rule.measures) == 1)
    # Before a side is added, the notes move to the front, and leave the back to a tall chart.
    notes_first = [tight._replace(brief=True)] if chart else []
    return Page(paper, (roomy, tight, *notes_first, *flowing), data | {"chart": chart})
