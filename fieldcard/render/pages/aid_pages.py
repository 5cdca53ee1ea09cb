"""The PDFs that each show one aid: the nomogram, the table and the tape."""

import numpy as np

from fieldcard.aids.sample_animals import make_example
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.aids.tape.weigh_tape import Tape
from fieldcard.render.document import Layout
from fieldcard.render.drawing.tape import CHECK_LENGTH, draw_check_ruler, draw_strips
from fieldcard.render.paper import PAPERS, WALL
from fieldcard.render.parts.page_inputs import Page, PageInputs, list_layouts
from fieldcard.render.parts.steps import effect, looked_up_example
from fieldcard.render.parts.table import cut_into_blocks


def nomogram(setting: PageInputs) -> Page:
    job, words = setting.job, setting.words
    paper, chart = PAPERS[job.paper], setting.nomogram(job.main_aid)
    second = setting.nomogram("second scales") if job.paper in WALL and job.passed("second scales") else None
    beside = paper.text_width > 125
    width = max(chart.size.width, 0.68 * paper.text_width) if beside else paper.text_width
    context = {
        "beside": beside,
        "chart": setting.chart(chart, width, paper.height, second),
        "example": looked_up_example(job, words, chart.base(job.rule.readings(make_example(job.rule)), 0)),
        "second": None,
    }
    if second:
        values = [[effect(job.rule, words, value) for value in row] for row in second.effects]
        context["second"] = {"unit": words.unit(second.unit(job.rule.target.unit)), "values": values}
    # Beside its notes, the chart's room is known well enough to save measuring it.
    height = paper.height - paper.margin - paper.foot - 37 * paper.zoom
    quick = (
        (Layout("roomy", 1, False, {"chart": height}),) if beside and height > chart.size.length + 4 else ()
    )
    roomy, tight, flowing = list_layouts(1, 2)
    return paper, (*quick, roomy, tight, tight._replace(brief=True), flowing), context


def table(setting: PageInputs) -> Page:
    job, words = setting.job, setting.words
    paper, aid = PAPERS[job.paper], job.aid("table", LookupTable)
    found = cut_into_blocks(job, words, aid, paper)
    base = aid.cells[aid.cell(job.rule.readings(make_example(job.rule)))]
    keys = ["read_table_points"] if aid.totals else []
    keys.append("read_table_up" if aid.axes[0].ties_up else "read_table_down")
    keys += ["blank_cells"] if np.isnan(aid.cells).any() else []
    context = {
        "blocks": found,
        "instructions": [words.say(key) for key in keys],
        # The typical values of two measures need not make a typical animal.
        "example": None if np.isnan(base[0]) else looked_up_example(job, words, base),
    }
    rows = sum(len(block["rows"]) + 6 for block in found)
    most = 2 + len(found) + int(rows * 7 * paper.zoom / (paper.height - 40))
    return paper, (Layout("flowing", most, elastic=False),), context


def tape(setting: PageInputs) -> Page:
    job, words, assets, _ = setting
    paper = PAPERS[job.paper].turned()._replace(type_size=9.5)
    drawn = draw_strips(job.aid("tape", Tape), words, assets.fonts, paper.text_width)
    context = {
        "strips": drawn,
        "ruler": draw_check_ruler(words, assets.fonts),
        "ruler_length": words.with_unit(words.number(CHECK_LENGTH), "mm"),
    }
    layout = Layout("flowing", 2 + len(drawn) // 6, elastic=False)
    return paper, (layout, layout._replace(brief=True)), context
