"""Walk the boxes of a page that WeasyPrint has laid out."""

from collections.abc import Iterator
from typing import Any

MM = 96 / 25.4  # CSS pixels
LayoutBox = Any
Parents = tuple[LayoutBox, ...]  # the boxes around a box, from the outermost in


def walk(box: LayoutBox, parents: Parents = ()) -> Iterator[tuple[LayoutBox, Parents]]:
    box = getattr(box, "_box", box)  # a positioned box sits behind a placeholder
    yield box, parents
    inside = (*parents, box)
    for child in getattr(box, "children", ()):
        yield from walk(child, inside)


def has_class(box: LayoutBox, name: str) -> bool:
    return box.element is not None and box.element.get("class") == name
