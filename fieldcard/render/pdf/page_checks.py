"""Faults in a laid-out page that WeasyPrint passes over in silence."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from weasyprint.formatting_structure.boxes import BlockContainerBox, ReplacedBox, TableBox, TextBox

from fieldcard.render.pdf.layout_boxes import MM, LayoutBox, Parents, has_class, walk

EDGE = 4.9 * MM  # printers cannot reach the last 5 mm
SLACK = 0.25 * MM
SMALLEST = 6.45 * 96 / 72  # the provenance line's 6.5 pt


class TextExtent(NamedTuple):
    top: float
    bottom: float
    left: float
    right: float
    text: str


def find_page_faults(
    pages: list[LayoutBox], source: Any, most_pages: int, must_show: tuple[str, ...]
) -> Iterator[str]:
    """Yield each fault in words. `source` is the parsed HTML that the pages came from."""
    if len(pages) > most_pages:
        spilled = next((b.text for b, _ in walk(pages[most_pages]) if isinstance(b, TextBox)), "")
        yield f'its text needs {len(pages)} pages where {most_pages} are allowed, from "{spilled.strip()}" on'
    printed: list[str] = []
    for number, page in enumerate(pages, 1):
        marks = []
        for box, parents in walk(page):
            if isinstance(box, TextBox) and box.text.strip():
                if box.style["visibility"] == "visible":
                    printed.append(box.text)
                if not any(has_class(each, "watermark") for each in parents[-3:]):  # it may cross anything
                    marks.append(mark := _mark(box))
                    if fault := _misplaced(mark, box, parents):
                        yield f'on page {number}, "{mark.text}" {fault}'
            elif isinstance(box, TableBox) and _lacks_head_or_foot(box):
                yield f"on page {number}, a table has no room for its head and foot"
            elif isinstance(box, ReplacedBox):
                left, top, name = box.content_box_x(), box.content_box_y(), box.element.get("alt")
                mark = TextExtent(top, top + box.height, left, left + box.width, name or "a picture")
                if not _on_page(mark, page):
                    yield f'on page {number}, "{mark.text}" leaves the page'
                if "underlay" not in box.element.get("class", ""):
                    marks.append(mark)
        yield from (f'on page {number}, "{a.text}" overlaps "{b.text}"' for a, b in _overlaps(marks))
    shown = "".join("".join(printed).split())
    written = list(_texts(source.find("body")))
    if lost := Counter("".join("".join(written).split()).upper()) - Counter(shown.upper()):
        cut = next((text for text in written if "".join(text.split()) not in shown), "".join(lost))
        yield f'the text "{cut.strip()[:60]}" is cut off'
    yield from (f'"{text}" is missing from it' for text in must_show if text not in shown)


def _texts(element: Any) -> Iterator[str]:
    if isinstance(element.tag, str) and element.tag not in ("style", "script") and "}" not in element.tag:
        yield (element.text or "").replace("\N{SOFT HYPHEN}", "")
        for child in element:
            yield from _texts(child)
            yield child.tail or ""


def _lacks_head_or_foot(table: LayoutBox) -> bool:
    """WeasyPrint leaves these off a page on which they do not fit, and a dose would lose its drug."""
    written = {part.tag for part in table.element} & {"thead", "tfoot"}
    return bool(written - {group.element_tag for group in table.children})


def _mark(box: LayoutBox) -> TextExtent:
    size, baseline = box.style["font_size"], box.position_y + box.baseline
    top, bottom = baseline - 0.72 * size, baseline + 0.15 * size
    return TextExtent(top, bottom, box.position_x, box.position_x + box.width, box.text.strip())


def _on_page(mark: TextExtent, page: LayoutBox) -> bool:
    gaps = mark.left, mark.top, page.margin_width() - mark.right, page.margin_height() - mark.bottom
    return min(gaps) > EDGE - SLACK


def _misplaced(mark: TextExtent, box: LayoutBox, parents: Parents) -> str | None:
    if not _on_page(mark, parents[0]):
        return "leaves the page"
    if box.style["font_size"] < SMALLEST:
        return "is smaller than 6.5 pt"
    # WeasyPrint sets a right-to-left line too far left by the space at which it broke.
    space = 0.3 * box.style["font_size"] * (box.style["direction"] == "rtl")
    for parent in reversed(parents):
        if isinstance(parent, BlockContainerBox):
            left, top = parent.border_box_x() - SLACK, parent.border_box_y() - MM
            right, foot = left + parent.border_width() + 2 * SLACK, top + parent.border_height() + 2 * MM
            if mark.left + space < left or mark.right > right or mark.top < top or mark.bottom > foot:
                return "does not fit its box"
        if parent.is_absolutely_positioned():
            break
    return None


def _overlaps(marks: list[TextExtent]) -> Iterator[tuple[TextExtent, TextExtent]]:
    near: list[TextExtent] = []
    for mark in sorted(marks):
        near = [other for other in near if other.bottom > mark.top + SLACK]
        yield from ((o, mark) for o in near if o.left + SLACK < mark.right and mark.left + SLACK < o.right)
        near.append(mark)
