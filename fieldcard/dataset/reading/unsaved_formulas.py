"""Find the formulas of an xlsx sheet that were never worked out, as when a program wrote the file."""

import io
import re
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_FORMULA = re.compile(
    rb'<(?:\w+:)?c (?=[^>]*\br="([A-Z]{1,3})(\d+)")([^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</[^>]*>)'
    rb"\s*(?:<(?:\w+:)?v\b[^>]*>([^<\s]*))?"
)


def find_unsaved_formulas(content: bytes, sheet: str) -> dict[int, int]:
    """Return the number of the last row that has a formula with no value, by the index of its column."""
    archive = ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    if not archive or not {_BOOK, _LINKS} <= set(archive.namelist()):
        return {}
    book = fromstring(archive.read(_BOOK))
    named = (each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
    link_id = next(text for each in named for key, text in each.attrib.items() if key.endswith("}id"))
    links = {link.get("Id"): link.get("Target", "") for link in fromstring(archive.read(_LINKS))}
    part = "xl/" + links[link_id].removeprefix("/xl/")
    xml = archive.read(part) if part in archive.namelist() else b""
    formulas = _FORMULA.findall(xml) if b"f>" in xml else []
    # Some programs save 0 for every formula, and ask the spreadsheet to work them out on opening.
    is_deferred = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
    is_deferred &= all(value in (b"", b"0") for *_, value in formulas)
    return {
        read_column_number(letters) - 1: int(row)
        for letters, row, attributes, value in formulas
        if (is_deferred if value else b't="str"' not in attributes)
    }


def read_column_number(letters: bytes) -> int:
    """Return 1 for column A, and 27 for column AA."""
    return int(sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])))
