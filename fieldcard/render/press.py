"""Print a document with WeasyPrint, and refuse it if its pages are not sound."""

import gc
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import pydyf
from weasyprint import CSS, HTML
from weasyprint.text.fonts import FontConfiguration

from fieldcard.errors import InputError
from fieldcard.render.assets import SYSTEM_FONTS
from fieldcard.render.checks import faults
from fieldcard.render.document import Document, stylesheet
from fieldcard.render.fetcher import BASE_URL, Fetcher
from fieldcard.render.rooms import share_out
from fieldcard.render.system import font_advice


class Printed(NamedTuple):
    pdf: bytes
    pages: int


@cache
def _fonts(families: tuple[str, ...], process: int) -> Any:
    """Kept, since making it and first using it are slow. A forked process must make its own."""
    return FontConfiguration()


@cache
def _style(text: str) -> Any:
    return CSS(string=text)


def warm_up(*, fonts: bool) -> None:
    _style(stylesheet())
    if fonts:
        sample = HTML(string=f'<p style="font-family:{",".join(SYSTEM_FONTS)}">1 − <b>2 −</b></p>')
        sample.render(font_config=_fonts(SYSTEM_FONTS, os.getpid())).write_pdf(pdf_tags=True)


def print_document(document: Document) -> Printed:
    fetcher = Fetcher(document.assets.folder, document.assets.readable)
    with _complaints() as complaints:
        for layout in document.layouts:
            source, laid = _lay_out(document, document.html(layout), fetcher)
            if layout.elastic and len(laid.pages) <= layout.most_pages:
                heights = share_out(laid.pages, document.limits)
                source, laid = _lay_out(document, document.html(layout, heights), fetcher)
            fault = next(
                faults(laid.pages, source.etree_element, layout.most_pages, document.must_show), None
            )
            if not fault:
                break
        pdf = b"" if fault else laid.write_pdf(finisher=_finish, pdf_tags=True)
    if fetcher.refused:
        raise InputError(
            f'{document.name} asks for "{fetcher.refused[0][:200]}". A page may only use files that are in '
            "the card's folder. Copy the file there, or remove the link to it."
        )
    if missing := [record for record in complaints if ".notdef" in str(record.msg)]:
        characters = "".join(
            dict.fromkeys(str(record.args[0]) for record in missing if isinstance(record.args, tuple))
        )
        raise InputError(f"{document.name}: no font has {characters[:12]!r}. {font_advice(characters)}")
    if broken := [r for r in complaints if r.levelno >= logging.ERROR or "cannot be loaded" in str(r.msg)]:
        raise InputError(
            f"{document.name}: {broken[0].getMessage().replace(BASE_URL, '')[:300]}. Correct that file."
        )
    if fault:
        raise InputError(
            f"{document.name} was not printed: {fault}. Shorten the text, or choose a larger --paper."
        )
    return Printed(pdf, len(laid.pages))


def _lay_out(document: Document, html: str, fetcher: Fetcher) -> tuple[Any, Any]:
    source = HTML(string=html, base_url=BASE_URL, url_fetcher=fetcher)
    return source, source.render(
        font_config=_fonts(document.assets.fonts, os.getpid()),
        stylesheets=[_style(stylesheet())],
        pdf_tags=True,
    )


def _finish(document: Any, pdf: Any) -> None:
    # A printer that shrinks the page to fit would make a tape wrong.
    pdf.catalog["ViewerPreferences"] = pydyf.Dictionary({"PrintScaling": "/None", "DisplayDocTitle": "true"})


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """Collects WeasyPrint's log, which is its only word of a missing glyph or a broken picture."""
    records: list[logging.LogRecord] = []
    logger = logging.getLogger("weasyprint")

    def keep(record: logging.LogRecord) -> bool:
        records.append(record)
        return False

    # Without harfbuzz-subset, fonts would be stamped with the time.
    os.environ.setdefault("SOURCE_DATE_EPOCH", "0")
    level, collecting = logger.level, gc.isenabled()
    logger.setLevel(logging.WARNING)
    logger.addFilter(keep)
    gc.disable()  # layout makes many objects and frees almost none
    try:
        yield records
    finally:
        logger.removeFilter(keep)
        logger.setLevel(level)
        if collecting:
            gc.enable()
