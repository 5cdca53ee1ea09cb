"""Bind finished PDFs into one, and pair a booklet's pages for folding."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any

from fieldcard.render.paper import PAPERS
from fieldcard.render.pdf.imposition import POINTS

if TYPE_CHECKING:
    from pypdf import PageObject, PdfWriter

INWARD = 1.3  # mm by which a sheet's pages move to the fold, since an office printer cannot reach its edge


def join_pdfs(pdfs: Sequence[bytes], title: str) -> bytes:
    """Put some PDFs one after another. The whole has the first one's language and settings.

    If a PDF has an element with the id "at-end", its pages from there on come after all the others.
    """
    from pypdf import PdfReader

    readers = [PdfReader(BytesIO(pdf)) for pdf in pdfs]
    writer, first, last = _start_like(readers[0]), list["PageObject"](), list["PageObject"]()
    for reader in readers:
        anchor, pages = reader.named_destinations.get("at-end"), list(reader.pages)
        cut = reader.get_destination_page_number(anchor) if anchor else len(pages)
        first, last = first + pages[:cut], last + pages[cut:]
    for page in first + last:
        writer.add_page(page, excluded_keys=["/StructParents"])
    writer.add_metadata({"/Title": title})
    return _finish(writer)


def mount_pdfs(frame: bytes, mounts: Iterable[tuple[bytes, int]], rtl: bool) -> bytes:
    """Draw each PDF's pages on a booklet's, against the fold, from the page with the given number on."""
    from pypdf import PdfReader, PdfWriter
    from pypdf.generic import NameObject

    writer = PdfWriter(clone_from=BytesIO(frame))
    for pdf, start in mounts:
        for number, page in enumerate(PdfReader(BytesIO(pdf)).pages, start):
            target = writer.pages[number - 1]
            spare = float(target.trimbox.width - page.mediabox.width)
            _draw(writer, target, page, 0 if number % 2 != rtl else spare)
    # A viewer then shows the cover alone, and the other pages as they face each other.
    writer.page_layout = "/TwoPageRight"
    preferences: Any = writer.root_object["/ViewerPreferences"]
    preferences[NameObject("/Direction")] = NameObject("/R2L" if rtl else "/L2R")
    return _finish(writer)


def pair_for_folding(booklet: bytes, paper: str) -> bytes:
    """Set a booklet's pages in pairs, on both sides of sheets that nest and fold in the middle.

    A pair that is too long for the `paper`, as two A5 pages are for Letter, is shrunk to fit it.
    """
    from pypdf import PdfReader

    reader = PdfReader(BytesIO(booklet))
    writer, pages = _start_like(reader), list(reader.pages)
    width, height = float(pages[0].mediabox.width), float(pages[0].mediabox.height)
    scale = min(1, PAPERS[paper].height * POINTS / (2 * width))
    preferences: Any = reader.root_object["/ViewerPreferences"]
    is_rtl = preferences["/Direction"] == "/R2L"
    for index in range(len(pages) // 2):
        pair = pages[index], pages[-1 - index]
        side = writer.add_blank_page(2 * width * scale, height * scale)
        for place, page in enumerate(pair if index % 2 != is_rtl else pair[::-1]):
            _draw(writer, side, page, width - INWARD * POINTS if place else INWARD * POINTS, scale)
    return _finish(writer)


def _start_like(reader: Any) -> "PdfWriter":
    from pypdf import PdfWriter
    from pypdf.generic import NameObject

    writer = PdfWriter()
    writer.pdf_header = reader.pdf_header
    writer.add_metadata(reader.metadata or {})
    for key in ("/Lang", "/ViewerPreferences"):
        writer.root_object[NameObject(key)] = reader.root_object[key].clone(writer)
    return writer


def _draw(
    writer: "PdfWriter", target: "PageObject", page: "PageObject", shift: float, scale: float = 1
) -> None:
    """Draw a page as a form, which needs no parsing of its content and so is far quicker than merging it."""
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    form: Any = page["/Contents"].get_object()
    entries = {
        "/Subtype": NameObject("/Form"),
        "/BBox": page.mediabox,
        "/Resources": page.raw_get("/Resources"),
    }
    form.update({NameObject(key): value for key, value in entries.items()})
    # WeasyPrint's pages share their resources, and a page should list only its own forms.
    resources: Any = DictionaryObject(target.get("/Resources", DictionaryObject()).get_object())
    forms = DictionaryObject(resources.get("/XObject", DictionaryObject()).get_object())
    forms[name := NameObject(f"/Page{len(forms)}")] = form.clone(writer).indirect_reference
    target[NameObject("/Resources")] = DictionaryObject({**resources, NameObject("/XObject"): forms})
    own, content = target.get_contents(), ContentStream(None, writer)
    drawn = f"\nQ q {scale:.5f} 0 0 {scale:.5f} {scale * shift:.3f} 0 cm {name} Do Q".encode()
    content.set_data(b"q\n" + (own.get_data() if own is not None else b"") + drawn)
    target.replace_contents(content.flate_encode())


def _finish(writer: "PdfWriter") -> bytes:
    writer.write(output := BytesIO())
    return output.getvalue()
