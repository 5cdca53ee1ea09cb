"""A view of WeasyPrint's laid-out pages: every box, with the boxes around it."""

from collections.abc import Iterator
from typing import Any

MM = 96 / 25.4  # CSS pixels
LayoutBox = Any


def page_box(page: Any) -> LayoutBox:
    return page._page_box


def walk(
    box: LayoutBox, parents: tuple[LayoutBox, ...] = ()
) -> Iterator[tuple[LayoutBox, tuple[LayoutBox, ...]]]:
    box = getattr(box, "_box", box)  # a positioned box sits behind a placeholder
    yield box, parents
    inside = (*parents, box)
    for child in getattr(box, "children", ()):
        yield from walk(child, inside)


def bottom(box: LayoutBox) -> float:
    return float(box.position_y + box.margin_height())
