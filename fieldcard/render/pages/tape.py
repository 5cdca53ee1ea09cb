"""tape.pdf: a weigh tape, as strips to cut out and glue."""

from fieldcard.render.document import TemplateData
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.tape.artwork import draw_check_ruler, list_tape_layouts, prepare_artwork
from fieldcard.render.tape.drawing import BORDER, OVERLAP

CHECK_LENGTH = 100  # mm
MOST_PAGES = 40


def build_page(inputs: PageInputs) -> Page:
    paper = inputs.paper.turned()._replace(type_size=9.5, margin=8)
    data: TemplateData = {
        "artwork": prepare_artwork(inputs, paper.text_width - OVERLAP - 2 * BORDER),
        "ruler": draw_check_ruler(inputs, CHECK_LENGTH),
        "chart_room": (paper.text_width, 55, 9, 11),
    }
    return Page(paper, list_tape_layouts(MOST_PAGES), data)
