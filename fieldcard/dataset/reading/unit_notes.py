"""Find the units that a file states away from its headers: in a title, a footnote or a number format."""

import html
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence

from fieldcard.dataset.reading.header_units import find_stated_units
from fieldcard.dataset.reading.header_words import AGE, SIZE, WEIGHT, split_words
from fieldcard.dataset.reading.table import UnitNote, clip_text
from fieldcard.rule.units import find_unit

_CLAUSE_END = re.compile(r"[,;]|\. | (?:and|et|und|y|&) ", re.I)
_AMOUNT = re.compile(r"(?<!nearest )(?<![\d.])\d{1,3}(?:\.\d+)?[ -]?[^\W\d]+", re.I)  # as in "over 20 kg"
_BEFORE_UNIT = r"(?:\b(?:in|en|em|w|в|kwa) |[:=/] ?)"
_XLSX_FORMAT = re.compile(r'formatCode="([^"]*)"')
_ODS_FORMAT = re.compile(r"<number:number [^>]*>(?:</number:number>)?\s*<number:text>([^<]*)")
_XLS_FORMAT = re.compile(rb"(?s)\x1e\x04.\0..(.)\0([\0\1])")  # a FORMAT record's length, and if it is UTF-16


def find_units_in_lines(lines: Iterable[str], headers: Sequence[str]) -> Iterator[UnitNote]:
    """Find statements such as "All weights in lb". One that names no column may be about any."""
    quantities = [h for h in headers if any(kind.search(split_words(h)) for kind in (WEIGHT, SIZE, AGE))]
    for line in lines:
        subject: set[str] = set()  # it gathers "girth" and "length" in "Girth and length in mm"
        for clause in _CLAUSE_END.split(line[:500]):
            subject |= _list_stems(clause)
            if units := list(_find_units_in_clause(clause.strip(" ."))):
                named = tuple(header for header in quantities if subject & _list_stems(header))
                yield from (UnitNote(unit, f'the note "{clip_text(line)}"', named) for unit in units)
                subject = set()


def find_units_in_formats(workbook: bytes) -> Iterator[UnitNote]:
    """Find number formats such as 0.0 "lb", which show a unit that the cell itself does not hold."""
    for code in _list_formats(workbook):
        for section in code.split(";"):
            literal = "".join(map("".join, re.findall(r'"([^"]*)"|\\(.)', section))).strip(" ()[]")
            if re.search("[0#]|General", section) and find_unit(literal):
                yield UnitNote(literal, f"the number format {clip_text(section)}", ())


def _find_units_in_clause(clause: str) -> Iterator[str]:
    for text, certain in find_stated_units(_AMOUNT.sub(" ", clause)):
        if unit := find_unit(text):
            # "Foot rot survey", "Pen G" and "Market days" state no unit.
            introduced = certain or re.search(_BEFORE_UNIT + re.escape(text), clause, re.I)
            stands_out = clause.endswith(text) or text.casefold().removesuffix("s") == unit.symbol
            if introduced or (stands_out and len(text) > 1 and unit.quantity != "time"):
                yield text


def _list_stems(text: str) -> set[str]:
    """List the words that can single out a column. "Weights" is about every weight, under any header."""
    words = {word.removesuffix("s") for word in split_words(text).split() if not WEIGHT.search(word)}
    return {word for word in words if len(word) > 2} - {"all", "the", "body", "live"}


def _list_formats(workbook: bytes) -> Iterator[str]:
    """Calamine does not report number formats, so they are read from the file's own records."""
    if not workbook.startswith(b"PK"):
        for record in _XLS_FORMAT.finditer(workbook):
            width, encoding = (2, "utf-16-le") if ord(record[2]) else (1, "latin-1")
            yield workbook[record.end() : record.end() + width * ord(record[1])].decode(encoding, "replace")
        return
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    for part in archive.namelist():
        if part.endswith(("styles.xml", "content.xml")):
            xml = archive.read(part).decode(errors="replace")
            yield from map(html.unescape, _XLSX_FORMAT.findall(xml))
            yield from (f'0"{html.unescape(text)}"' for text in _ODS_FORMAT.findall(xml))
