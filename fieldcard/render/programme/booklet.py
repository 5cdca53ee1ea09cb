"""pack.pdf: a pocket booklet, in which each species' card stands on facing pages beside a thumb tab.

The kit's pages and each species' sides are printed apart, and are then mounted on a frame. The frame has the
cover, the tabs, the page numbers, and pages for records wherever one would be left blank.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import ceil

from markupsafe import Markup

from fieldcard.render.document import Document, Layout, TemplateData
from fieldcard.render.drawing import route_pictures
from fieldcard.render.drawing.artwork import ANY_ANIMAL
from fieldcard.render.drawing.svg import Svg, SvgImage
from fieldcard.render.job import Job, build_document
from fieldcard.render.pages import card
from fieldcard.render.paper import PAPERS, Paper
from fieldcard.render.parts.doses import describe_doses, write_approval
from fieldcard.render.parts.names import join
from fieldcard.render.parts.notes import describe_rule
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.steps_page import MOST_SIDES
from fieldcard.render.parts.text_size import BOLD, measure_line
from fieldcard.render.pdf.binding import PdfSize, mount_pdfs
from fieldcard.render.programme.inputs import ProgrammeInputs
from fieldcard.rule.drug import Drug
from fieldcard.rule.programme import Programme
from fieldcard.rule.routes import read_route

STRIP = 3.8  # mm that the tabs take from each page. It leaves an A6 side the width of a 4 × 6 card's text.
WIDE_TAB, SLIM_TAB = 7.7, 4.5  # mm from the edge; a slim one is all in the margin, and has no title
TAB_TYPE = 6.5  # pt
LONGEST_TAB = 60  # mm
MOST_PICTURED = 5  # products; a longer list fits its page only without the routes' pictures
ROUTE_WIDTH = 27  # mm


def narrow_paper(paper: Paper) -> Paper:
    return paper._replace(width=round(paper.width - STRIP, 1), margin=paper.margin - 0.2)


def build_sides(job: Job) -> Document:
    """Build a species' pocket card. It leaves room for a wide tab, unless that would cost it a side."""

    def build_page(inputs: PageInputs) -> Page:
        paper = min(narrow_paper(inputs.paper), inputs.paper, key=partial(_measure_chart, inputs))
        return card.build_page(replace(inputs, paper=paper))

    document = build_document(replace(job, bleed=False), build_page)
    return replace(document, name=f"{job.language.code}/pack.pdf", template="programme/sides.html")


def _measure_chart(inputs: PageInputs, paper: Paper) -> tuple[float, int]:
    """Estimate the sides that the dose chart takes on this paper, and count its tables."""
    if not (doses := describe_doses(inputs)):
        return 0, 0
    sizes = paper.text_width, 0.48 * paper.height, 0.9 * paper.type_size, paper.type_size
    chart = doses.arrange(*sizes, side=paper.text_height)
    return ceil(chart.sides), len(chart.blocks)


def build_kit(programme: Programme, jobs: Mapping[str, Job]) -> Document:
    """Build the page on the kit, and the one that says how to use the booklet."""
    inputs = ProgrammeInputs.of(programme, jobs)
    products = [_describe_product(inputs, product.name) for product in programme.products]
    pictured = [Layout("roomy", 2, elastic=False)] * (len(products) <= MOST_PICTURED)
    plain = (
        Layout("tight", 2, elastic=False, brief=True),
        Layout("tight", MOST_SIDES, elastic=False, brief=True),
    )
    paper = narrow_paper(PAPERS[inputs.job.paper])
    return inputs.make_document("kit", paper, (*pictured, *plain), {"products": products})


def _describe_product(inputs: ProgrammeInputs, name: str) -> TemplateData:
    uses = [
        (drug, text, describe_rule(species).title)
        for species in inputs.species.values()
        if species.rule.doses and (doses := describe_doses(species))
        for drug, text in zip(species.rule.doses.drugs, doses.drugs, strict=True)
        if drug.name == name
    ]
    routes: dict[Markup, list[Markup]] = {}  # a label can give each species its own route and course
    for _, text, title in uses:
        routes.setdefault(text.route, []).append(title)
    (drug, text, _), has_one_route = uses[0], len({read_route(drug.route) for drug, *_ in uses}) == 1
    picture = has_one_route and read_route(drug.route).is_plain and _draw_route(inputs, drug)
    return {"text": text, "routes": routes, "picture": picture}


def _draw_route(inputs: ProgrammeInputs, drug: Drug) -> SvgImage:
    height = ROUTE_WIDTH * route_pictures.HEIGHT / route_pictures.WIDTH
    svg = Svg(ROUTE_WIDTH, height, inputs.job.assets.fonts, inputs.words.digits)
    route_pictures.draw_route(svg, drug, ANY_ANIMAL)
    return svg.image()


def place_sections(counts: Sequence[int]) -> tuple[list[int], int]:
    """Return the page number on which each section starts, and the booklet's length, given their lengths.

    Each starts on an even page, so that its first two sides face each other. A folded sheet has four pages.
    """
    starts, page = [], 2
    for count in counts:
        starts.append(page := page + page % 2)
        page += count
    return starts, page - 1 + (1 - page) % 4


def build_frame(programme: Programme, jobs: Mapping[str, Job], sizes: Sequence[PdfSize]) -> Document:
    """Build the frame, given the size of the kit's section and then that of each species'."""
    inputs, counts = ProgrammeInputs.of(programme, jobs), [size.pages for size in sizes]
    paper, (starts, length) = PAPERS[inputs.job.paper], place_sections(counts)
    titles = [describe_rule(species).title for species in inputs.species.values()]
    tabs: list[TemplateData | None] = [None]
    for tab, size in zip(_describe_tabs(titles, paper), sizes[1:], strict=True):
        has_room = size.width < paper.width - 1
        tabs.append(tab | ({"depth": WIDE_TAB} if has_room else {"depth": SLIM_TAB, "title": ""}))
    mounted = {
        page: tab
        for start, count, tab in zip(starts, counts, tabs, strict=True)
        for page in range(start, start + count)
    }
    is_rtl = inputs.words.language.rtl
    pages = [
        {
            "number": n,
            "edge": "right" if n % 2 != is_rtl else "left",
            "tab": mounted.get(n),
            "free": n not in mounted,
        }
        for n in range(2, length + 1)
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
    across = 1 if len(animals) < 3 else 2 if len(animals) < 7 else 3
    tallest = min(0.36, 0.72 / ceil(len(animals) / across)) * paper.height - 11
    heights = ({"animal": max(0, round(tallest * share, 1))} for share in (1, 0.85, 0.7, 0.5, 0.3, 0))
    data = {
        "pages": pages,
        "animals": animals,
        "across": across,
        "approval": join(approvals if len(approvals) == 1 else ()),  # each species' own sides name theirs
        "record_rows": range(int((paper.text_height - 26) / 8)),
        "strip": STRIP,
        "has_doses": bool(approvals),
    }
    layouts = tuple(Layout("roomy", length, elastic=False, heights=each) for each in heights)
    codes = tuple(each.code for each in programme.species)
    return replace(
        inputs.make_document("frame", paper, layouts, data), must_show=codes, bleed=inputs.job.bleed
    )


def _describe_tabs(titles: list[Markup], paper: Paper) -> list[TemplateData]:
    """Step the tabs down the page. Each is long enough for its title, so with many species they overlap."""
    room, lengths = (
        paper.height - 2 * paper.margin,
        [BOLD * measure_line(each, TAB_TYPE) + 4 for each in titles],
    )
    length = max(min(room / len(titles), 30), *(each for each in (*lengths, 0) if each <= LONGEST_TAB))
    step = min(length, (room - length) / max(len(titles) - 1, 1))
    return [
        {"top": round(index * step, 2), "length": round(length, 2), "title": title if needs <= length else ""}
        for index, (title, needs) in enumerate(zip(titles, lengths, strict=True))
    ]


def mount_sections(frame: bytes, sections: Sequence[bytes], counts: Sequence[int], rtl: bool) -> bytes:
    starts, _ = place_sections(counts)
    return mount_pdfs(frame, zip(sections, starts, strict=True), rtl)
