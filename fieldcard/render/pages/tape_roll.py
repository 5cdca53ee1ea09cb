"""tape-roll.pdf: a weigh tape in one piece, for a print shop's roll."""

from math import ceil, inf

from fieldcard.render.document import TemplateData
from fieldcard.render.paper import Paper
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.tape.artwork import draw_check_ruler, list_tape_layouts, prepare_artwork
from fieldcard.render.tape.drawing import BORDER

MARGIN = 5  # mm
BELOW = 19  # mm for the check line and the notes to the printer
LINE = 5  # mm for each further line
SHORTEST = 280  # mm, which those notes need
CHECK_LENGTHS = (1000, 500, 200)  # mm: the longest that fits shows the smallest error of scale


def build_page(inputs: PageInputs) -> Page:
    words, artwork = inputs.words, prepare_artwork(inputs, inf)

    def describe(layout: str) -> TemplateData:
        tape = artwork(layout)
        length = max(SHORTEST, tape.length + 2 * BORDER)
        small_print = *inputs.assets.organisation, inputs.wording.credit, *(p.text for p in tape.left_off)
        below = BELOW + LINE * sum(ceil(len(text) / 120) for text in small_print)
        size = " × ".join(words.digits(round(side, 1)) for side in (tape.length, tape.width))
        return {
            "page": f"{length + 2 * MARGIN:.0f}mm {ceil(tape.width + below) + 2 * MARGIN}mm",
            "ruler": draw_check_ruler(inputs, next(mm for mm in CHECK_LENGTHS if mm < length - 1)),
            "size": words.with_unit(words.unmirrored(size), "mm"),
        }

    paper = Paper(SHORTEST, BELOW, MARGIN, 9)  # the template sets the true size
    return Page(paper, list_tape_layouts(1), {"artwork": artwork, "roll": describe})
