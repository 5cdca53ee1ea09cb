"""Read the rows of a sheet in an xlsx, xls or ods file."""

import html
import io
import re
import zlib
from collections.abc import Collection, Iterator
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fieldcard.dataset.reading.header_rows import count_named
from fieldcard.dataset.reading.size_limits import MOST_COLUMNS, MOST_UNPACKED_BYTES, TOP_ROWS, check_shape
from fieldcard.dataset.reading.table import Cell, UnitNote, clip_text, header_key, quote_all, to_cell
from fieldcard.errors import InputError, did_you_mean
from fieldcard.rule.units import find_unit

_EXTENT = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_XLSX_STYLE = re.compile(rb'(<(?:\w+:)?xf [^>]*?numFmtId=)"\d+"')
_XLS_STYLES = re.compile(rb"(?s)(?:\xe0\0\x14\0.{20}){4,}")  # XF records, whose bytes 6 and 7 are the format
_XLSX_FORMAT = re.compile(r'formatCode="([^"]*)"')
_ODS_FORMAT = re.compile(r"<number:number [^>]*>(?:</number:number>)?\s*<number:text>([^<]*)")
_XLS_FORMAT = re.compile(rb"(?s)\x1e\x04.\0..(.)\0([\0\1])")  # a FORMAT record's length, and if it is UTF-16
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_DAMAGE = (CalamineError, BadZipFile, zlib.error, ParseError, OSError, EOFError, RuntimeError, ValueError)
_RESAVE = "Save it again as xlsx or CSV."
_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_FORMULA = re.compile(
    rb'<(?:\w+:)?c (?=[^>]*\br="([A-Z]{1,3})(\d+)")([^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</[^>]*>)'
    rb"\s*(?:<(?:\w+:)?v\b[^>]*>([^<\s]*))?"
)


def read_sheet(
    content: bytes, name: str, sheet: str | None, wanted: Collection[str]
) -> tuple[str, list[list[Cell]], tuple[UnitNote, ...], dict[int, int]]:
    """Return a sheet's name and rows, the units in number formats, and where formulas have no saved value.

    Unless it is named, the sheet is the only visible one that could be meant.
    """
    try:
        if content.startswith(b"PK"):
            _check_size(ZipFile(io.BytesIO(content)), name)
        found = _read_if_dates_fit(content, name, sheet, wanted)
        if found := found or _read_if_dates_fit(_drop_number_formats(content), name, sheet, wanted):
            return *found, tuple(_find_units_in_formats(content)), find_unsaved_formulas(content, found[0])
    except _DAMAGE:
        cause = f"{name} is damaged, has a password, or is not a workbook."
        raise InputError.of("damaged data", cause, _RESAVE) from None
    raise InputError.of("damaged data", f"{name} has a cell that cannot be read.", _RESAVE)


def _read_if_dates_fit(
    content: bytes, name: str, sheet: str | None, wanted: Collection[str]
) -> tuple[str, list[list[Cell]]] | None:
    """Read the sheet, or return None if a number such as a phone number overflows its date format."""
    is_ods = content.startswith(b"PK") and "content.xml" in ZipFile(io.BytesIO(content)).namelist()
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        found = _choose_sheet(book, name, sheet, wanted, merged=not is_ods)
        rows: list[Any] = found.to_python(skip_empty_area=False)
    except BaseException as error:
        # A panic in calamine is no Exception, and its class cannot be imported.
        if isinstance(error, OverflowError) or type(error).__name__ == "PanicException":
            return None
        raise
    for index, row in enumerate(rows):  # in place, so that a long sheet is not held twice
        rows[index] = list(map(to_cell, row))
    # A merged cell belongs to each of its rows. Only its first column is filled, so a title stays a title.
    spans = _read_ods_spans(content, found.name) if is_ods else found.merged_cell_ranges or ()
    for (top, left), (bottom, _) in spans:
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return found.name, rows


def _read_ods_spans(content: bytes, sheet: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Yield the first and last cell of each merged range. Calamine reports them only for xlsx and xls."""
    xml = ZipFile(io.BytesIO(content)).read("content.xml")
    if b"number-rows-spanned" not in xml:
        return
    for table in fromstring(xml).iter(f"{_ODS}table"):
        top = 0
        for row in table.iter(f"{_ODS}table-row") if table.get(f"{_ODS}name") == sheet else ():
            left = 0
            for cell in row:
                if (height := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    yield (top, left), (top + height - 1, left)
                left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            top += int(row.get(f"{_ODS}number-rows-repeated", 1))


def _drop_number_formats(content: bytes) -> bytes:
    """Copy the workbook with every style's format set to General, so that each number is read as it is."""
    if not content.startswith(b"PK"):
        return _XLS_STYLES.sub(lambda run: re.sub(rb"(?s)(.{6})..(.{16})", b"\\1\0\0\\2", run[0]), content)
    with ZipFile(io.BytesIO(content)) as old, ZipFile(copy := io.BytesIO(), "w") as new:
        for part in old.namelist():
            data = old.read(part)
            new.writestr(part, _XLSX_STYLE.sub(rb'\1"0"', data) if part.endswith("styles.xml") else data)
    return copy.getvalue()


def _check_size(archive: ZipFile, name: str) -> None:
    if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
        cause = f"{name} unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB, which is the limit."
        raise InputError.of("large data", cause, "Save the sheet as CSV.")
    # One stray cell in a far corner would have every cell up to it held in memory.
    for part in archive.namelist():
        if part.startswith("xl/worksheets/") and (extent := _EXTENT.search(archive.open(part).read(4096))):
            columns = read_column_number(extent[1])
            place = f"{name}, with a sheet that reaches cell {(extent[1] + extent[2]).decode()},"
            check_shape(place, int(extent[2]), min(columns, MOST_COLUMNS))


def _choose_sheet(
    book: CalamineWorkbook, name: str, stated: str | None, wanted: Collection[str], *, merged: bool
) -> CalamineSheet:
    metadata = [meta for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
    titles = [meta.name for meta in metadata if meta.visible == SheetVisibleEnum.Visible]
    hidden = [meta.name for meta in metadata if meta.name not in titles]
    if stated is not None:
        titles += hidden
        if not (alike := [title for title in titles if header_key(title) == header_key(stated)]):
            hint = did_you_mean(stated, titles)
            raise _ask_for_sheet(f'{name} has no sheet "{stated}".{hint} Its sheets are', titles)
        titles, hidden = [stated if stated in alike else alike[0]], []
    sheets, scores = {title: book.get_sheet_by_name(title, load_merged_cells=merged) for title in titles}, {}
    for title, sheet in sheets.items():
        if sheet.end:
            check_shape(name, sheet.end[0] + 1, sheet.end[1] + 1)
            named = (count_named([*map(to_cell, row)], wanted) for row in sheet.to_python(nrows=TOP_ROWS))
            scores[title] = max(named, default=0), sheet.height > 1 and sheet.width > 1
    best = [title for title in scores if scores[title] == max(scores.values())]
    if hidden and (not best or (wanted and not scores[best[0]][0])):
        cause = f"{name} has no visible sheet with the columns that are needed. It has these hidden sheets"
        raise _ask_for_sheet(cause, hidden)
    if not best:
        raise InputError.of("no rows", f"{name} is empty.", "It needs headers, and a row for each animal.")
    if len(best) > 1:
        raise _ask_for_sheet(f"{name} has more than one sheet that could be meant", best)
    return sheets[best[0]]


def _find_units_in_formats(workbook: bytes) -> Iterator[UnitNote]:
    """Find number formats such as 0.0 "lb", which show a unit that the cell itself does not hold."""
    for code in _list_formats(workbook):
        for section in code.split(";"):
            literal = "".join(map("".join, re.findall(r'"([^"]*)"|\\(.)', section))).strip(" ()[]")
            if re.search("[0#]|General", section) and find_unit(literal):
                yield UnitNote(literal, f"the number format {clip_text(section)}", ())


def _list_formats(workbook: bytes) -> Iterator[str]:
    """Calamine does not report number formats, so they are read from the file's own records."""
    if not workbook.startswith(b"PK"):
        for record in _XLS_FORMAT.finditer(workbook):
            width, encoding = (2, "utf-16-le") if ord(record[2]) else (1, "latin-1")
            yield workbook[record.end() : record.end() + width * ord(record[1])].decode(encoding, "replace")
        return
    archive = ZipFile(io.BytesIO(workbook))
    for part in archive.namelist():
        if part.endswith(("styles.xml", "content.xml")):
            xml = archive.read(part).decode(errors="replace")
            yield from map(html.unescape, _XLSX_FORMAT.findall(xml))
            yield from (f'0"{html.unescape(text)}"' for text in _ODS_FORMAT.findall(xml))


def _ask_for_sheet(cause: str, titles: list[str]) -> InputError:
    cause, options = f"{cause}: {quote_all(titles)}.", {"sheet": next(iter(titles), "")}
    return InputError.of("which sheet", cause, "Choose one by its name.", options=options, sheets=titles)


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
