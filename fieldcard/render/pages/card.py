"""card.pdf: the pocket card, with the calculator steps on its front and the doses or a chart on its back."""

from math import ceil

from fieldcard.render.document import Layout
from fieldcard.render.paper import PAPERS
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.short_table import describe_short_table
from fieldcard.render.parts.steps_page import MOST_SIDES, describe_pocket_chart, describe_steps_page

LEADING_HEIGHT = 80  # mm: a taller chart does not fit the front
LEADING_ROWS = 19  # of a table on the front
BACK_ROWS = 28


def build_page(inputs: PageInputs) -> Page:
    paper, pocket = inputs.paper, PAPERS["a6"]
    if paper.width > pocket.width:  # the same card, enlarged
        growth = min(paper.text_width / pocket.text_width, paper.height / pocket.height)
        paper = paper._replace(type_size=round(pocket.type_size * growth - 0.05, 1))
    data = describe_steps_page(inputs, paper, 0.5 * paper.text_width, 0.48 * paper.height)
    rule, width = inputs.rule, paper.text_width
    leads = inputs.steps.is_hard_work and not rule.adjustments
    # A lone scale leaves room for the notes beside it.
    chart = None
    if leads or not rule.doses:
        chart = describe_pocket_chart(inputs, paper, width, slim=len(rule.measures) == 1)
    chart_leads = leads and chart is not None and chart["least"] < LEADING_HEIGHT * paper.zoom
    table = None
    if not chart_leads and (leads or not (chart or rule.doses)):
        table = describe_short_table(inputs, width, LEADING_ROWS if leads else BACK_ROWS)
    leads = chart_leads or (leads and bool(table))
    # To save a side, an aid stops leading, the notes change sides, the steps run on, and the chart goes.
    layouts = (
        Layout("roomy", 2),
        Layout("tight", 2),
        *[Layout("roomy", 2, brief=True)] * leads,
        *[Layout("tight", 2, brief=True)] * (leads or bool(inputs.wording.uses or inputs.rule.doses)),
        Layout("packed", 2),
        *[Layout("packed", 2, brief=True)] * bool(chart or rule.doses),
    )
    # A chart that takes several sides leaves the front as it would be with a short one.
    sides = ceil(estimate := data["dose_sides"])
    longer = [Layout("tight", sides, brief=True)] * (2 < estimate < sides)
    longer += [Layout(name, 1 + sides) for name in ("roomy", "tight") if sides > 1]
    last = (*[Layout("packed", 3)] * (sides <= 3), Layout("flowing", MOST_SIDES))
    data |= {"chart": chart, "short_table": table, "aid_leads": leads}
    return Page(paper, (*layouts * (sides <= 2), *longer, *last), data)
