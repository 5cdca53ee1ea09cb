"""A cell that is merged down several rows belongs to each of them."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from fieldcard.dataset.reading.table import Cell

Span = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first cell, and of its last
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def fill_down(rows: list[list[Cell]], spans: Iterable[Span]) -> None:
    """Only the first column of a span is filled, so a title that is merged across the sheet stays a title."""
    for (top, left), (bottom, _) in spans:
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def read_ods_spans(content: bytes, sheet: str) -> Iterator[Span]:
    """Calamine reports the merged cells of xlsx and xls files, but not of ods files."""
    xml = zipfile.ZipFile(io.BytesIO(content)).read("content.xml")
    if b"number-rows-spanned" not in xml:
        return
    for table in ElementTree.fromstring(xml).iter(f"{_TABLE}table"):
        top = 0
        for row in table.iter(f"{_TABLE}table-row") if table.get(f"{_TABLE}name") == sheet else ():
            left = 0
            for cell in row:
                if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    yield (top, left), (top + height - 1, left)
                left += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            top += int(row.get(f"{_TABLE}number-rows-repeated", 1))
