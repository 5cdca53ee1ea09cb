"""tape.pdf: a weigh tape, as strips to cut out and glue."""

from collections.abc import Sequence
from math import ceil

from fieldcard.aids.scale import DIGIT_WIDTH
from fieldcard.aids.tape import TAPE
from fieldcard.aids.tape.weigh_tape import Tape
from fieldcard.aids.ticks import Tick
from fieldcard.language.words import Words
from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.drawing.svg import Svg, SvgImage
from fieldcard.render.parts.page_inputs import Page, PageInputs

HEIGHT = 17.0  # mm
OVERLAP = 12
TAIL = 15  # past the last mark, to hold
SHORTEST = 60  # so that the last strip has room for its name
LARGE = 1.4  # its ticks and labels, against a chart's
BORDER = 0.5  # so that the cutting line is not clipped
CHECK_LENGTH = 100


def build_page(inputs: PageInputs) -> Page:
    words, fonts, paper = inputs.words, inputs.assets.fonts, inputs.paper.turned()._replace(type_size=9.5)
    strips = _draw_strips(inputs.make_aid(TAPE.id, Tape).scale.ticks, words, fonts, paper.text_width)
    data: TemplateData = {
        "strips": strips,
        "ruler": _draw_check_ruler(words, fonts),
        "ruler_length": words.with_unit(words.number(CHECK_LENGTH), "mm"),
    }
    layout = Layout("flowing", 2 + len(strips) // 6, elastic=False)
    return Page(paper, (layout, layout._replace(brief=True)), data)


def _draw_strips(
    ticks: Sequence[Tick], words: Words, fonts: tuple[str, ...], width: float
) -> list[TemplateData]:
    """Draw the strips with only the estimate on them, since a row of cm would be misread as kg."""
    end = ceil(ticks[-1].at) + TAIL
    # Each label's place, and how far it reaches to either side.
    labels = [(t.at, DIGIT_WIDTH * LARGE * len(words.digits(t.value)) / 2 + 0.5) for t in ticks if t.labelled]
    longest = int(width - OVERLAP - 2 * BORDER)
    drawn: list[TemplateData] = []
    start, last = 0, False
    while not last:
        last = end - start <= longest + OVERLAP
        # A join falls between labels, since half of one would be glued over.
        joins = (j for j in range(start + longest, start, -1) if all(abs(j - at) > r for at, r in labels))
        stop = max(end, start + SHORTEST) if last else next(joins)
        svg = Svg(width, HEIGHT + 2 * BORDER, fonts, words.digits)
        _draw(svg, start, stop, ticks, last=last)
        number, length = words.number(len(drawn) + 1), f"{stop - start - 9}mm"
        drawn.append({**svg.image(), "number": number, "blank": stop < ticks[0].at, "length": length})
        start = stop
    return drawn


def _draw(svg: Svg, start: int, stop: int, ticks: Sequence[Tick], *, last: bool) -> None:
    top, bottom = BORDER, BORDER + HEIGHT
    join = BORDER + stop - start
    right = join if last else join + OVERLAP
    svg.line((BORDER, top), (right, top), (right, bottom), (BORDER, bottom), (BORDER, top), weight=0.3)
    inside = [tick for tick in ticks if start <= tick.at < stop]
    svg.scale(inside, lambda at: (BORDER + at - start, top), (0, 1), LARGE)
    if not last:
        svg.line((join, top), (join, bottom), weight=0.3)
        for step in range(0, int(HEIGHT) - 3, 2):
            svg.line((join, top + step + 4), (right, top + step), weight=0.18)


def _draw_check_ruler(words: Words, fonts: tuple[str, ...]) -> SvgImage:
    svg = Svg(CHECK_LENGTH + 2 * BORDER, 4, fonts, words.digits)
    svg.line((BORDER, 3.5), (BORDER + CHECK_LENGTH, 3.5), weight=0.35)
    ticks = [Tick(mm, mm, 0 if mm % 50 == 0 else 1, False) for mm in range(0, CHECK_LENGTH + 1, 10)]
    svg.scale(ticks, lambda at: (BORDER + at, 3.5), (0, -1))
    return svg.image()
