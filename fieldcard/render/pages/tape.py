"""tape.pdf: a weigh tape, as strips to cut out and glue."""

from fieldcard.aids.tape import TAPE
from fieldcard.aids.tape.weigh_tape import Tape
from fieldcard.render.document import Layout
from fieldcard.render.drawing.tape import CHECK_LENGTH, draw_check_ruler, draw_strips
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.template_data import TemplateData


def build_page(inputs: PageInputs) -> Page:
    words, fonts, paper = inputs.words, inputs.assets.fonts, inputs.paper.turned()._replace(type_size=9.5)
    strips = draw_strips(inputs.make_aid(TAPE.id, Tape), words, fonts, paper.text_width)
    data: TemplateData = {
        "strips": strips,
        "ruler": draw_check_ruler(words, fonts),
        "ruler_length": words.with_unit(words.number(CHECK_LENGTH), "mm"),
    }
    layout = Layout("flowing", 2 + len(strips) // 6, elastic=False)
    return Page(paper, (layout, layout._replace(brief=True)), data)
