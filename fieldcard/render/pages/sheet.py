"""sheet.pdf: the calculator steps for a wall, with a tall chart beside them or the doses large below them."""

from fieldcard.aids.nomogram import POCKET_NOMOGRAM, SHEET_NOMOGRAM
from fieldcard.render.document import Layout
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.short_table import describe_short_table
from fieldcard.render.parts.steps_page import MOST_SIDES, describe_chart, describe_steps_page


def build_page(inputs: PageInputs) -> Page:
    rule, paper = inputs.rule, inputs.paper
    half = 0.475 * paper.text_width
    kinds = () if rule.doses else (SHEET_NOMOGRAM.id, POCKET_NOMOGRAM.id)
    # The pocket chart stands in where the sheet's own did not pass, or is too tall for a crowded page.
    charts = list(filter(None, (describe_chart(inputs, kind, paper, half) for kind in kinds)))
    chart = charts[0] if charts else None
    # Short steps leave room for the table.
    has_room = not (rule.adjustments or inputs.assets.look.drawing)
    width, rows = (half, 30) if chart else (paper.text_width, 14)
    table = describe_short_table(inputs, width, rows) if has_room else None
    data = describe_steps_page(inputs, paper, 0.38 * paper.text_width, 0.25 * paper.height)
    leads = inputs.steps.gives_way
    data |= {
        "chart": chart,
        "shorter_chart": charts[-1] if charts else None,
        "short_table": table,
        "aid_leads": leads,
    }
    sides = int(data["dose_sides"])
    layouts = [Layout("roomy", 1), Layout("tight", 1)] if sides < 2 else []
    layouts += [each._replace(brief=True) for each in layouts if charts[1:]]
    layouts += [Layout("roomy", most, brief=True) for most in (1 + sides, 2 + sides) if sides]
    return Page(paper, (*layouts, Layout("flowing", MOST_SIDES)), data)
