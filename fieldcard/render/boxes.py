"""A view of WeasyPrint's laid-out pages: every box, with the boxes around it."""

from collections.abc import Iterator
from typing import Any

MM = 96 / 25.4  # CSS pixels
Box = Any


def page_box(page: Any) -> Box:
    return page._page_box


def walk(box: Box, parents: tuple[Box, ...] = ()) -> Iterator[tuple[Box, tuple[Box, ...]]]:
    box = getattr(box, "_box", box)  # a positioned box sits behind a placeholder
    yield box, parents
    inside = (*parents, box)
    for child in getattr(box, "children", ()):
        yield from walk(child, inside)


def bottom(box: Box) -> float:
    return float(box.position_y + box.margin_height())
