"""pack.pdf: a pocket booklet, in which each species' card stands on facing pages beside a thumb tab.

The kit's pages and each species' sides are printed apart, and are then mounted on a frame. The frame has the
cover, the tabs, the page numbers, and pages for records wherever one would be left blank.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.render.document import Document, Layout, TemplateData
from fieldcard.render.doses.dose_text import describe_doses, write_approval
from fieldcard.render.drawing import route_pictures
from fieldcard.render.drawing.artwork import ANY_ANIMAL, place_artwork
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.pictograms import draw_pictogram
from fieldcard.render.drawing.svg import Svg, SvgImage
from fieldcard.render.job import Job, build_document
from fieldcard.render.pages import card
from fieldcard.render.paper import PAPERS, Paper
from fieldcard.render.parts.names import join
from fieldcard.render.parts.notes import describe_rule
from fieldcard.render.parts.steps_page import MOST_SIDES
from fieldcard.render.parts.text_size import BOLD, measure_line
from fieldcard.render.programme.inputs import ProgrammeInputs, write_title
from fieldcard.rule.drug import Drug
from fieldcard.rule.programme import Programme
from fieldcard.rule.routes import read_route

# A grid of two measures and the dose chart need two pages of this size, which is an A4 sheet folded once.
USUAL_PAPER = "a5"
USUAL_TAB, LONGEST_TAB = 30, 60  # mm
TALLEST_ROW = 0.24  # of the cover, for one species
RECORD_ROW = 8.5  # mm


class BookletSizes(NamedTuple):
    type_size: float  # pt
    tab_type: float
    tab_depth: float  # mm from the page's edge
    strip: float  # mm that the tabs take from the text
    cover_head: float  # mm above the cover's first species, and so above the first tab
    cover_foot: float

    @classmethod
    def of(cls, paper: Paper) -> "BookletSizes":
        is_small = paper.width < PAPERS[USUAL_PAPER].width
        return cls(9, 6.5, 7.5, 4, 18, 16) if is_small else cls(10, 9, 10, 5, 24, 20)


def _narrow(paper: Paper) -> Paper:
    """Return the part of a page that lies between its fold and its tab."""
    sizes = BookletSizes.of(paper)
    return paper._replace(width=round(paper.width - sizes.strip, 1), type_size=sizes.type_size)


def build_sides(job: Job) -> Document:
    paper = _narrow(PAPERS[job.paper])
    document = build_document(replace(job, bleed=False), lambda inputs: card.build_page_on(inputs, paper))
    return replace(document, name=f"{job.language.code}/pack.pdf", template="programme/sides.html")


def build_kit(programme: Programme, jobs: Mapping[str, Job]) -> Document:
    """Build the page on the kit, and the one that says how to use the booklet."""
    inputs = ProgrammeInputs.of(programme, jobs)
    paper, uses = _narrow(PAPERS[inputs.job.paper]), dict[str, list[TemplateData]]()
    for species in inputs.species.values():
        if species.rule.doses and (doses := describe_doses(species)):
            for drug, text in zip(species.rule.doses.drugs, doses.drugs, strict=True):
                use = {"drug": drug, "text": text, "title": describe_rule(species).title}
                uses.setdefault(drug.name, []).append(use)
    # A long list fits its page only without the routes' pictures.
    row = 0.8 * paper.text_height / max(len(uses), 1)
    width = min(0.33 * paper.text_width, (row - 3) * route_pictures.WIDTH / route_pictures.HEIGHT)
    pictured = [Layout("roomy", 2, elastic=False)] * (width > 20)
    plain = (Layout("tight", sides, elastic=False, brief=True) for sides in (2, MOST_SIDES))
    data = {
        "products": [_describe_product(inputs, uses[each.name], width) for each in programme.products],
        "route_width": round(width + 1, 1),
        "signs": _draw_guide(inputs, 0.085 * paper.text_height),
        "drawings": [*filter(None, map(inputs.locate_drawing, jobs))],
    }
    return inputs.make_document("kit", paper, (*pictured, *plain), data)


def _describe_product(inputs: ProgrammeInputs, uses: list[TemplateData], width: float) -> TemplateData:
    routes: dict[Markup, list[Markup]] = {}  # a label can give each species its own route and course
    for use in uses:
        routes.setdefault(use["text"].route, []).append(use["title"])
    route, *others = {read_route(use["drug"].route) for use in uses}
    picture = route.is_plain and not others and width > 0 and _draw_route(inputs, uses[0]["drug"], width)
    return {"text": uses[0]["text"], "routes": routes, "picture": picture}


def _start_drawing(inputs: ProgrammeInputs, width: float, height: float) -> Svg:
    return Svg(width, height, inputs.job.assets.fonts, inputs.words.digits)


def _draw_route(inputs: ProgrammeInputs, drug: Drug, width: float) -> SvgImage:
    svg = _start_drawing(inputs, width, width * route_pictures.HEIGHT / route_pictures.WIDTH)
    route_pictures.draw_route(svg, drug, ANY_ANIMAL)
    return svg.image()


def _draw_guide(inputs: ProgrammeInputs, size: float) -> dict[str, SvgImage]:
    """Draw a picture for each step in using the booklet, by the key of its sentence."""
    keys = ("guide_limits", "guide_measure", "guide_exclusions", "guide_give", "guide_wait")
    limits, measure, exclusions, give, wait = drawings = [
        _start_drawing(inputs, 2 * size, size) for _ in keys
    ]
    left, right, middle = 0.5 * size, 1.5 * size, size / 2
    draw_pictogram(limits, "no", size, middle, 0.8 * size)
    draw_pictogram(measure, "tape", left, middle, 0.85 * size)
    draw_band(measure, 2, (1.15 * size, 0.18 * size, 1.9 * size, 0.82 * size), 0.4 * size)
    place_artwork(exclusions, "milking", (left, middle), size / 140)
    draw_pictogram(exclusions, "no", right, middle, 0.6 * size)
    place_artwork(give, "syringe", (0.1 * size, middle), size / 80)
    draw_pictogram(wait, "meat", left, middle, 0.85 * size)
    draw_pictogram(wait, "milk", right, middle, 0.85 * size)
    return {key: svg.image() for key, svg in zip(keys, drawings, strict=True)}


def place_sections(counts: Sequence[int]) -> tuple[list[int], int]:
    """Return the page number on which each section starts, and the booklet's length, given their lengths.

    Each starts on an even page, so that its first two sides face each other. A folded sheet has four pages.
    """
    starts, page = [], 2
    for count in counts:
        starts.append(page := page + page % 2)
        page += count
    return starts, page - 1 + (1 - page) % 4


def build_frame(programme: Programme, jobs: Mapping[str, Job], counts: Sequence[int]) -> Document:
    """Build the frame, given the number of pages in the kit's section and then in each species'."""
    inputs, (starts, length) = ProgrammeInputs.of(programme, jobs), place_sections(counts)
    sizes = BookletSizes.of(PAPERS[inputs.job.paper])
    paper = PAPERS[inputs.job.paper]._replace(type_size=sizes.type_size)
    titles = [describe_rule(species).title for species in inputs.species.values()]
    room = paper.height - 2 * paper.margin - sizes.cover_head - sizes.cover_foot
    row = min(room / len(titles), TALLEST_ROW * paper.height)
    tabs = [None, *_describe_tabs(titles, paper, row)]
    mounted = {
        page: tab
        for start, count, tab in zip(starts, counts, tabs, strict=True)
        for page in range(start, start + count)
    }
    edges = ("right", "left") if inputs.words.language.rtl else ("left", "right")
    pages = [
        {"edge": edges[n % 2], "tab": mounted.get(n), "free": n not in mounted} for n in range(2, length + 1)
    ]
    animals = [
        {
            "title": title,
            "drawing": inputs.locate_drawing(name),
            "code": species.words.proper(species.rule.code),
            "page": page,
        }
        for (name, species), title, page in zip(inputs.species.items(), titles, starts[1:], strict=True)
    ]
    approvals = {write_approval(each) for each in inputs.species.values() if each.rule.doses}
    data = {
        "pages": pages,
        "animals": animals,
        "approval": join(approvals if len(approvals) == 1 else ()),  # each species' own sides name theirs
        "ruling": _draw_ruling(inputs, paper.text_width - sizes.strip, paper.text_height - 24 * paper.zoom),
        "sizes": sizes,
        "title_size": _size_title(inputs, paper),
        "size_row": partial(_size_row, paper),
        "has_doses": bool(approvals),
        "is_watermarked": inputs.job.draft,
    }
    # A long title or long credits take their room from the species' rows.
    layouts = tuple(
        Layout("roomy" if row * share > 17 else "tight", length, elastic=False, heights={"row": row * share})
        for share in (1, 0.9, 0.75, 0.5)
    )
    document, codes = inputs.make_document("frame", paper, layouts, data), (s.code for s in programme.species)
    # The mounted pages have their own watermarks.
    context = document.context | {"draft": False}
    return replace(document, context=context, must_show=(*codes,), bleed=inputs.job.bleed)


def _size_title(inputs: ProgrammeInputs, paper: Paper) -> float:
    """Size the cover's title for one line, or two small ones, so that the rows stay level with the tabs."""
    sizes, title = BookletSizes.of(paper), write_title(inputs.words, inputs.programme)
    width = paper.text_width - sizes.strip - 28 * paper.zoom * bool(inputs.job.assets.look.logo)
    fits = width / (BOLD * max(measure_line(title, 1), 1))
    return round(min(sizes.cover_head, max(0.64 * sizes.cover_head, fits)), 1)


def _size_row(paper: Paper, height: float) -> dict[str, float]:
    """Size the parts of one species' row on the cover, in mm."""
    tab = min(height - 2, USUAL_TAB)
    return {
        "height": height - 0.15,
        "tab_top": (height - tab) / 2,
        "tab_length": tab,
        "drawing_width": min(1.5 * height, 0.37 * paper.width),
        "drawing_height": 0.9 * height - 0.5,
    }


def _describe_tabs(titles: list[Markup], paper: Paper, row: float) -> list[TemplateData]:
    """Set each tab level with its species' row on the cover. Tabs overlap if their titles need the room."""
    sizes = BookletSizes.of(paper)
    lengths = [BOLD * measure_line(each, sizes.tab_type) + 3 for each in titles]
    length = max([min(row - 2, USUAL_TAB), *(each for each in lengths if each <= LONGEST_TAB)])
    tops = (sizes.cover_head + (index + 0.5) * row - length / 2 for index in range(len(titles)))
    return [
        {
            "top": round(max(0, min(top, paper.text_height - length)), 2),
            "length": round(length, 2),
            "title": title if needs <= length else "",
        }
        for top, title, needs in zip(tops, titles, lengths, strict=True)
    ]


def _draw_ruling(inputs: ProgrammeInputs, width: float, height: float) -> SvgImage:
    """Rule a page for records. One picture is laid out far sooner than a table of empty cells."""
    rows = int(height / RECORD_ROW)
    svg = _start_drawing(inputs, width, rows * RECORD_ROW + 0.2)
    for y in (RECORD_ROW * (row + 1) for row in range(rows)):
        svg.line((0, y), (width, y), weight=0.15)
    for x in (share * width for share in (0.2, 0.5, 0.8)):
        svg.line((x, 0), (x, rows * RECORD_ROW), weight=0.15, style='stroke="#888"')
    return svg.image()
