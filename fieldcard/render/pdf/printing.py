"""Print a document with WeasyPrint, and refuse it if its pages are not sound."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from io import BytesIO
from itertools import chain
from typing import Any, NamedTuple, cast

import pydyf
from fontTools.ttLib import TTFont
from weasyprint import CSS, HTML
from weasyprint.formatting_structure.boxes import TableCellBox
from weasyprint.text.fonts import FontConfiguration

from fieldcard.errors import InputError, PageError
from fieldcard.file_fingerprints import Fingerprints
from fieldcard.render.assets import SYSTEM_FONTS, read_styles
from fieldcard.render.document import Document
from fieldcard.render.pdf.dose_checks import find_dose_faults
from fieldcard.render.pdf.elastic_layout import share_spare_height
from fieldcard.render.pdf.fetcher import BASE_URL, Fetcher
from fieldcard.render.pdf.layout_boxes import walk
from fieldcard.render.pdf.page_checks import find_page_faults
from fieldcard.render.pdf.style_choice import choose_styles
from fieldcard.render.pdf.system_libraries import advise_font

_NOT_FONTS = (".svg", ".png", ".jpg", ".jpeg", ".css")
_LEAST_GROWTH = 2  # mm, of all a document's elastic parts together, that is worth another layout
_FONT_DATE = 2_082_844_800  # 1970, in seconds since 1904


class Printed(NamedTuple):
    pdf: bytes
    pages: int
    reads: Fingerprints  # by path from the card's folder


@cache
def _fonts(families: tuple[str, ...], process: int) -> Any:
    """Make the font configuration once in each process, since making it and first using it are slow."""
    return FontConfiguration()


@cache
def _style(text: str) -> Any:
    return CSS(string=text)


def warm_up(*, fonts: bool) -> None:
    for text in read_styles():
        _style(text)
    if fonts:
        sample = HTML(string=f'<p style="font-family:{",".join(SYSTEM_FONTS)}">1 − <b>2 −</b></p>')
        sample.render(font_config=_fonts(SYSTEM_FONTS, os.getpid())).write_pdf(pdf_tags=True)


def print_document(document: Document) -> Printed:
    """Print the first layout that has no fault."""
    fetcher = Fetcher(document.assets.files)
    try:
        return _print(document, fetcher)
    except InputError as error:
        refusal = PageError(*error.problems)
        refusal.files = tuple(fetcher.reads)
        raise refusal from None
    finally:
        # WeasyPrint never fetches a font twice, so the next page would miss a change to its file.
        if not all(name.lower().endswith(_NOT_FONTS) for name in fetcher.reads):
            _fonts.cache_clear()


def _print(document: Document, fetcher: Fetcher) -> Printed:
    with _complaints() as complaints:
        for most_pages, source, laid in _attempts(document, fetcher):
            faults = find_page_faults(_boxes(laid), source.etree_element, most_pages, document.must_show)
            lacking = find_dose_faults(_boxes(laid), document.beside_doses)
            if not (fault := next(chain(faults, lacking), None)):
                break
        pdf = b"" if fault else laid.write_pdf(finisher=_finish, pdf_tags=document.is_tagged)
    for link in fetcher.refused:
        cause = f'A page asks for "{link[:200]}", but may only use files that are in the card\'s folder.'
        cure = "Copy the file there, or remove the link to it."
        raise InputError.of("outside file", cause, cure, _find_place(document, link))
    for record in complaints:
        subject = str(record.args[0])[:200] if record.args and isinstance(record.args, tuple) else ""
        if ".notdef" in str(record.msg):
            raise InputError.of("no font", f"no font has {subject!r}.", advise_font(subject), document.name)
        if "alt description" in str(record.msg):
            cause = f'the picture "{subject}" has no description for screen readers.'
            cure = 'Add alt="what it shows" to its <img>.'
            raise InputError.of("undescribed picture", cause, cure, _find_place(document, subject))
        if record.levelno >= logging.ERROR or "cannot be loaded" in str(record.msg):
            cause = record.getMessage().replace(BASE_URL, "")[:300]
            raise InputError.of("bad page file", f"{cause}.", "Correct that file.", document.name)
    if fault:
        cause = f"{document.name} was not printed: {fault}."
        raise InputError.of("overfull page", cause, "Shorten the text, or choose larger paper.")
    return Printed(pdf, len(laid.pages), fetcher.reads)


def _find_place(document: Document, link: str) -> str:
    """Name the line of the card's own templates that holds a link, or else the PDF."""
    files = document.assets.files
    own = files.locate("templates") if document.assets.has_templates else None
    for name in files.list("templates", ".html"):
        path, lines = files.locate(name), files.read(name).decode(errors="replace").splitlines()
        # Where a picture is used twice, the one without a description is the likelier fault.
        if found := [("alt=" in line, number) for number, line in enumerate(lines, 1) if link in line]:
            return f"{path}, line {min(found)[1]}"
    return f"{document.name} (from a template in {own})" if own else document.name


def _attempts(document: Document, fetcher: Fetcher) -> Iterator[tuple[int, Any, Any]]:
    """Yield each way to lay the document out, best first: the pages allowed, the HTML, and the result."""
    pictures: dict[str, Any] = {}

    @lru_cache(maxsize=8)  # a sizing pass that leaves nothing out can be the page that is printed
    def lay_out(html: str) -> tuple[Any, Any]:
        source = HTML(string=html, base_url=BASE_URL, url_fetcher=fetcher)
        styles = [*map(_style, choose_styles(source.etree_element))]
        fonts = _fonts(document.assets.fonts, os.getpid())
        return source, source.render(font_config=fonts, stylesheets=styles, pdf_tags=True, cache=pictures)

    for layout in document.layouts:
        # A part that grows can make a title wrap, so the second try holds a little back. The third measures
        # the whole page, in case the sizing pass left out something that took room after all.
        for sizing, held_back in ((True, 0), (True, 10), (False, 0)) if layout.elastic else ():
            pages = _boxes(lay_out(document.html(layout, sizing=sizing))[1])
            if len(pages) > layout.most_pages:
                break
            heights = share_spare_height(pages, document.limits, held_back)
            growth = sum(height - document.limits[name][0] for name, height in heights.items())
            yield len(pages), *lay_out(document.html(layout, heights if growth > _LEAST_GROWTH else None))
        else:
            yield layout.most_pages, *lay_out(document.html(layout))
    yield layout.most_pages, *lay_out(document.html(layout))  # its fault is the one that is reported


def _boxes(laid: Any) -> list[Any]:
    return [page._page_box for page in laid.pages]


def _finish(document: Any, pdf: Any) -> None:
    """Make the last changes to a PDF before WeasyPrint writes it."""
    for page in pdf.objects:
        if isinstance(page, dict) and "BleedBox" in page:
            page["BleedBox"] = page["MediaBox"]  # WeasyPrint stops the bleed at 10 pt
    # A printer that shrinks the page to fit would make a tape wrong.
    pdf.catalog["ViewerPreferences"] = pydyf.Dictionary({"PrintScaling": "/None", "DisplayDocTitle": "true"})
    _undate_fonts(pdf)
    # Screen readers need each table cell's `aria-label`, which WeasyPrint passes over.
    for page in _boxes(document):
        for box, _ in walk(page):
            if isinstance(box, TableCellBox) and (label := box.element.get("aria-label")):
                box.mark["Alt"] = pydyf.String(label)


def _undate_fonts(pdf: Any) -> None:
    """Remove the time that fontTools stamps on each font, so that every build gives the same bytes."""
    for stream in (each for each in pdf.objects if isinstance(each, pydyf.Stream)):
        if "Length1" in stream.extra or stream.extra.get("Subtype") == "/OpenType":
            font = TTFont(BytesIO(stream.stream[0]), fontNumber=0, recalcBBoxes=False, recalcTimestamp=False)
            font["head"].created = font["head"].modified = _FONT_DATE
            font.save(undated := BytesIO())
            stream.stream = [undated.getvalue()]
            if "Length1" in stream.extra:
                stream.extra["Length1"] = len(stream.stream[0])


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """Collect WeasyPrint's log, since it reports a missing glyph or a broken picture nowhere else."""
    records: list[logging.LogRecord] = []
    logger = logging.getLogger("weasyprint")
    level, keep = logger.level, cast("Callable[[logging.LogRecord], bool]", records.append)
    logger.setLevel(logging.WARNING)
    logger.addFilter(keep)  # it returns nothing, so no record goes further
    try:
        yield records
    finally:
        logger.removeFilter(keep)
        logger.setLevel(level)
