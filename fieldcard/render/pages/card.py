"""card.pdf: the pocket card. The front has a band table or the steps, and the back doses or a chart."""

from dataclasses import replace
from math import ceil

from fieldcard.aids.band_table import BAND_TABLE
from fieldcard.aids.nomogram import POCKET_NOMOGRAM
from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.doses.band_table import describe_band_table
from fieldcard.render.paper import PAPERS, Paper
from fieldcard.render.parts.notes import describe_rule
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.short_table import describe_short_table
from fieldcard.render.parts.steps_page import MOST_SIDES, describe_chart, describe_steps_page

LEADING_HEIGHT = 80  # mm: a taller chart does not fit the front
LEADING_ROWS = 19  # of a table on the front
BACK_ROWS = 28
# Of the front's height: the most that a band table can get, the most on a dense front, and the least.
FRONT_SHARE, DENSE_SHARE, SPREAD_SHARE = 0.52, 0.68, 0.24
MOST_MORE_SIDES = 3  # onto which a band table may run


def build_page(inputs: PageInputs) -> Page:
    paper, pocket = inputs.paper, PAPERS["a6"]
    if paper.width > pocket.width:  # the same card, enlarged
        growth = min(paper.text_width / pocket.text_width, paper.height / pocket.height)
        paper = paper._replace(type_size=round(pocket.type_size * growth - 0.05, 1))
    return build_page_on(inputs, paper)


def build_page_on(inputs: PageInputs, paper: Paper) -> Page:
    """Build the card on this paper, in its size of type."""
    band_table = describe_band_table(inputs, paper)
    drawing = 0.5 if not band_table else 0.36 if band_table["grid"] else 0.44
    data = describe_steps_page(inputs, paper, drawing * paper.text_width, 0.48 * paper.height)
    data |= {"band_table": band_table, "chart": None, "short_table": None}
    if band_table:
        layouts = _list_band_layouts(band_table, data["dose_sides"], paper.text_height)
        accuracy = describe_rule(replace(inputs, main_aid=BAND_TABLE.id)).accuracy
        return Page(paper, layouts, data | {"aid_leads": False, "accuracy": accuracy})
    return _build_with_steps(inputs, paper, data)


def _list_band_layouts(band_table: TemplateData, dose_sides: float, side: float) -> tuple[Layout, ...]:
    """List layouts from the fewest sides up. The band table may need more than the front's `side` mm."""
    layouts, least, doses = [], band_table["room"][0] / side, ceil(dose_sides)

    def spread_over(share: float) -> dict[str, float]:
        return {"spread": share * side, "gap-limits": 2, "gap-measure": 2}

    for more in range(MOST_MORE_SIDES + 1):
        share = SPREAD_SHARE + 0.92 * more
        roomy = Layout("roomy", 1 + more + doses, heights=spread_over(share) if more else None)
        tight = roomy._replace(name="tight")
        # The notes go before the doses, and take some of the table's room.
        brief = tight._replace(brief=True, heights=spread_over(share - 0.25) if more else None)
        tried = [roomy, tight, brief] if least < FRONT_SHARE + more else []
        if not more:
            dense = band_table["may_be_dense"]
            tried += [tight._replace(dense=True)] * (dense and least < DENSE_SHARE)
            # The end of the table shares a side with the doses.
            tried += [Layout("packed", 1 + doses, heights={"spread": 1}, dense=dense, brief=True)] * (
                least < 1
            )
        # Notes that would spill onto another side may fit once the page is tight.
        layouts += [x._replace(most_pages=more + doses) for x in tried if dose_sides < doses and x != roomy]
        layouts += tried
    layouts.sort(key=lambda layout: layout.most_pages)
    return (*layouts, Layout("flowing", MOST_SIDES, heights={"spread": least * side}))


def _build_with_steps(inputs: PageInputs, paper: Paper, data: TemplateData) -> Page:
    rule, width = inputs.rule, paper.text_width
    leads = inputs.steps.gives_way
    # A lone scale leaves room for the notes beside it.
    chart = None
    if leads or not rule.doses:
        chart = describe_chart(inputs, POCKET_NOMOGRAM.id, paper, width, slim=len(rule.measures) == 1)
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
