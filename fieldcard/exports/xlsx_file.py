"""Write workbooks in which text stays text, and whose bytes repeat."""

from datetime import datetime
from io import BytesIO
from textwrap import wrap
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from fieldcard.exports.registry import XLSX_MARK

TALLEST_ROW = 409  # Excel's limit, in points
PLAIN, BOLD = Font(name="Calibri", size=11), Font(name="Calibri", size=11, bold=True)


def drop_controls(text: str) -> str:
    return ILLEGAL_CHARACTERS_RE.sub("", text)


def fill_cell(sheet: Worksheet, row: int, column: int, value: str | float | None) -> Any:
    """Fill a cell, and return it. Text that starts with "=" stays text, now and when it is edited."""
    cell: Any = sheet.cell(row, column, (drop_controls(value) or None) if isinstance(value, str) else value)
    if isinstance(cell.value, str):
        cell.data_type, cell.quotePrefix = "s", cell.value.startswith(tuple("=+-@"))
    return cell


def count_lines(text: str, width: float) -> int:
    """Estimate the lines of a text in a cell of this width. A row does not always grow to show them."""
    return sum(len(wrap(line, int(width * 0.9))) for line in text.splitlines())


def name_sheet(words: str) -> str:
    """Keep to what a spreadsheet allows in a sheet's name, which may not be empty."""
    return "".join(char for char in words if char not in "\\/*?:[]'")[:31] or "i"


def protect_sheets(book: Workbook, right_to_left: bool) -> None:
    """Lock the formulas against a slip of the hand, with no password, and fit each sheet to the page."""
    for sheet in book.worksheets:
        sheet.protection.sheet = True
        sheet.protection.formatColumns = sheet.protection.autoFilter = False  # which leaves these allowed
        sheet.sheet_view.rightToLeft = right_to_left
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        sheet.sheet_properties.pageSetUpPr.fitToPage = True  # type: ignore[union-attr]


def to_xlsx(book: Workbook) -> bytes:
    book.properties.creator = "fieldcard"
    book.properties.created = book.properties.modified = datetime(1980, 1, 1)
    # Workbook.save would stamp the time on the properties, and ZipFile stamps it on each part.
    ExcelWriter(book, ZipFile(dated := BytesIO(), "w")).save()
    with ZipFile(dated) as source, ZipFile(undated := BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
        target.comment = XLSX_MARK
    return undated.getvalue()
