"""Print a document with WeasyPrint, and refuse it if its pages are not sound."""

import gc
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from itertools import chain
from typing import Any, NamedTuple

import pydyf
from fontTools.ttLib import TTFont
from weasyprint import CSS, HTML
from weasyprint.formatting_structure.boxes import TableCellBox
from weasyprint.html import UA
from weasyprint.text.ffi import fontconfig
from weasyprint.text.fonts import FontConfiguration

from fieldcard.errors import InputError, PageError
from fieldcard.file_fingerprints import Fingerprints
from fieldcard.render.assets import SYSTEM_FONTS, stylesheet
from fieldcard.render.document import Document
from fieldcard.render.pdf.dose_checks import find_dose_faults
from fieldcard.render.pdf.elastic_layout import share_spare_height
from fieldcard.render.pdf.fetcher import BASE_URL, Fetcher
from fieldcard.render.pdf.layout_boxes import walk
from fieldcard.render.pdf.page_checks import find_page_faults
from fieldcard.render.pdf.system_libraries import advise_font

_NOT_FONTS = (".svg", ".png", ".jpg", ".jpeg", ".css")
_UNUSED_DEFAULTS = re.compile(r"^(?:::|@counter-style|:is\((?:input|colgroup)|input|select).*", re.MULTILINE)
# These take no height of their own, so a layout that only measures does without them.
_MEASURING = ".box-name, .marker, .watermark, .in-lines tbody td { display: none !important }"
_FONT_DATE = 2_082_844_800  # 1970, in seconds since 1904


class Printed(NamedTuple):
    pdf: bytes
    pages: int
    reads: Fingerprints  # by path from the spec's folder


@cache
def _fonts(families: tuple[str, ...], process: int) -> Any:
    """Make the font configuration once in each process, since making it and first using it are slow."""
    fonts = FontConfiguration()
    # With no font at all, Pango crashes.
    if not fontconfig.FcConfigGetFonts(fonts._config, fontconfig.FcSetSystem).nfont:
        raise InputError(f"No fonts are installed. {advise_font('A')}")
    return fonts


@cache
def _style(text: str) -> Any:
    return CSS(string=text)


class _ShippedHtml(HTML):  # type: ignore[misc]
    """A page from the shipped templates, which have no footnotes, form fields or list markers.

    The default styles for those would make six unused styles for every element.
    """

    def _ua_stylesheets(self, forms: bool = False) -> list[Any]:
        return [_style(_UNUSED_DEFAULTS.sub("", UA))]


def warm_up(*, fonts: bool) -> None:
    _style(stylesheet())
    sample = _ShippedHtml(string=f'<p style="font-family:{",".join(SYSTEM_FONTS)}">1 − <b>2 −</b></p>')
    sample._ua_stylesheets()
    if fonts:
        sample.render(font_config=_fonts(SYSTEM_FONTS, os.getpid())).write_pdf(pdf_tags=True)


def print_document(document: Document) -> Printed:
    """Print the first layout that has no fault."""
    fetcher, was_collecting = Fetcher(document.assets.files), gc.isenabled()
    gc.disable()  # a layout's boxes live until it is printed, so searching them for garbage is wasted time
    try:
        return _print(document, fetcher)
    except InputError as error:
        refusal = PageError(*error.problems)
        refusal.files = tuple(fetcher.reads)
        raise refusal from None
    finally:
        if was_collecting:
            gc.enable()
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
        pdf = b"" if fault else laid.write_pdf(finisher=_finish, pdf_tags=True)
    if fetcher.refused:
        raise InputError(
            f'{_find_place(document, fetcher.refused[0])} asks for "{fetcher.refused[0][:200]}". A page may '
            "only use files that are in the card's folder. Copy the file there, or remove the link to it."
        )
    for record in complaints:
        if ".notdef" in str(record.msg) and isinstance(record.args, tuple):
            character = str(record.args[0])
            raise InputError(f"{document.name}: no font has {character!r}. {advise_font(character)}")
        if "alt description" in str(record.msg) and isinstance(record.args, tuple):
            picture = str(record.args[0])[:200]
            raise InputError(
                f'{_find_place(document, picture)}: the picture "{picture}" has no description for screen '
                'readers. Add alt="what it shows" to its <img>.'
            )
        if record.levelno >= logging.ERROR or "cannot be loaded" in str(record.msg):
            cause = record.getMessage().replace(BASE_URL, "")[:300]
            raise InputError(f"{document.name}: {cause}. Correct that file.")
    if fault:
        raise InputError(
            f"{document.name} was not printed: {fault}. Shorten the text, or choose a larger --paper."
        )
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

    def lay_out(html: str, *more_styles: str) -> tuple[Any, Any]:
        if document.assets.has_templates:
            source = HTML(string=html, base_url=BASE_URL, url_fetcher=fetcher)
        else:
            source = _ShippedHtml(string=fetcher.hold_drawings(html), base_url=BASE_URL, url_fetcher=fetcher)
        fonts, styles = _fonts(document.assets.fonts, os.getpid()), map(_style, (stylesheet(), *more_styles))
        return source, source.render(font_config=fonts, stylesheets=[*styles], pdf_tags=True, cache=pictures)

    for number, layout in enumerate(document.layouts):
        if number > 1:
            gc.collect(0)  # or a long document would hold every layout that failed
        least = document.html(layout)
        if layout.elastic:
            source, laid = lay_out(least, _MEASURING)
            if len(laid.pages) > layout.most_pages:
                yield layout.most_pages, source, laid
                continue
            # A part that grows can make a title wrap, so the second try holds a little back.
            for held_back in (0, 10):
                heights = share_spare_height(_boxes(laid), document.limits, held_back)
                yield len(laid.pages), *lay_out(document.html(layout, heights))
        yield layout.most_pages, *lay_out(least)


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
    _label_cells(document)


def _label_cells(document: Any) -> None:
    """Give screen readers each table cell's `aria-label`, which WeasyPrint passes over."""
    for page in _boxes(document):
        for box, _ in walk(page):
            if isinstance(box, TableCellBox) and (label := box.element.get("aria-label")):
                box.mark["Alt"] = pydyf.String(label)


def _undate_fonts(pdf: Any) -> None:
    """Remove the time that fontTools stamps on each font that WeasyPrint has it change."""
    for stream in pdf.objects:
        if isinstance(stream, pydyf.Stream) and (
            "Length1" in stream.extra or stream.extra.get("Subtype") == "/OpenType"
        ):
            font = TTFont(BytesIO(stream.stream[0]), fontNumber=0, recalcBBoxes=False, recalcTimestamp=False)
            font["head"].created = font["head"].modified = _FONT_DATE
            font.save(undated := BytesIO())
            stream.stream = [undated.getvalue()]
            if "Length1" in stream.extra:
                stream.extra["Length1"] = len(stream.stream[0])


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """Collect WeasyPrint's log, which is its only word of a missing glyph or a broken picture."""
    records: list[logging.LogRecord] = []
    logger = logging.getLogger("weasyprint")

    def keep(record: logging.LogRecord) -> bool:
        records.append(record)
        return False

    level = logger.level
    logger.setLevel(logging.WARNING)
    logger.addFilter(keep)
    try:
        yield records
    finally:
        logger.removeFilter(keep)
        logger.setLevel(level)
