import io

import openpyxl
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

from fieldcard.dataset.reading.data_file import read_table
from fieldcard.dataset.reading.table import cell_text
from fieldcard.errors import InputError

BODY = "G0,73,61,39.4\nG1,77,63,45.5\nG2,70,60,35.1\n"
MERGED = [
    ["Goats"],
    ["Herd", "Girth", "Weight"],
    ["A", 70, 30],
    [None, 71, 31],
    [None, 72, 32],
    [None, 73, 33],
]


@pytest.fixture
def read(tmp_path):
    def read(content, *wanted, **options):
        path = tmp_path / "herd"
        path.write_bytes(content.encode() if isinstance(content, str) else save(content))
        table = read_table(path, wanted, **options)
        return {c.header: [cell_text(c.cell(row)) for row in range(len(table))] for c in table.columns}

    return read


def save(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def make_xlsx(rows=MERGED, merges=("A1:C1", "A3:A5")):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merges:
        book.active.merge_cells(cells)
    return book


def make_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("herd", cell_overwrite_ok=True)
    for top, row in enumerate(MERGED):
        for left, cell in enumerate(row):
            sheet.write(top, left, cell)
    sheet.write_merge(0, 0, 0, 2, "Goats")
    sheet.write_merge(2, 4, 0, 0, "A")
    return book


def make_ods():
    book, table = OpenDocumentSpreadsheet(), Table(name="herd")
    for top, cells in enumerate(MERGED):
        table.addElement(row := TableRow())
        for value in cells:
            if value is None:
                row.addElement(CoveredTableCell() if top < 5 else TableCell())
            else:
                row.addElement(
                    cell := TableCell(valuetype="string", numberrowsspanned=3 if value == "A" else 1)
                )
                cell.addElement(P(text=str(value)))
    book.spreadsheet.addElement(table)
    return book


@pytest.mark.parametrize("make", [make_xlsx, make_xls, make_ods])
def test_a_merged_cell_fills_its_own_rows(read, make):
    found = read(make())
    assert (list(found), found["Herd"]) == (["Herd", "Girth", "Weight"], ["A", "A", "A", ""])


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(read, state):
    book = make_xlsx([["Girth", "Note"], [70, "a"]], ())
    old = book.create_sheet("old")
    old.append(["Girth", "Length"])
    old.append([99, 60])
    old.sheet_state = state
    assert read(book, "Girth", "Length")["Girth"] == ["70"]
    assert read(book, "Girth", sheet="old")["Girth"] == ["99"]
    with pytest.raises(InputError, match='hidden sheets: "old"'):
        read(book, "Length")


@pytest.mark.parametrize(
    ("top", "headers"),
    [
        ("Tag,Body,,Weight\n,Girth,Length,", "Tag,Girth,Length,Weight"),
        ("Goats,,,\nTag,Body,Body,Weight\nTag,Girth,Length,Weight", "Tag,Girth,Length,Weight"),
        (",Body,,\nTag,Girth,Length,Weight", "Tag,Girth,Length,Weight"),
        (",Body,,Weight\nTag,Girth,Length,", "Tag,Girth,Length,Weight"),
        ("Tag,Body (cm),,Weight\n,Girth,Length,kg", "Tag,Girth (cm),Length (cm),Weight (kg)"),
        (",Body (in),,\nTag,Girth,Length,Weight", "Tag,Girth (in),Length (in),Weight"),
        ("Tag,Body,,Weight\n,Girth,Length,\n,cm,cm,kg", "Tag,Girth,Length,Weight"),
        ("Ear,Heart,Body,Live\ntag,girth,length,weight", "Ear tag,Heart girth,Body length,Live weight"),
        ("Tag,Girth,,Weight\n,Heart,Belly,", "Tag,Girth Heart,Girth Belly,Weight"),
        ("Farm:,Ann's,By:,Ben\nTag,Girth,Length,Weight", "Tag,Girth,Length,Weight"),
    ],
)
def test_stacked_headers_name_every_column(read, top, headers):
    expected = read(f"{headers}\n{BODY}")
    assert read(f"{top}\n{BODY}") == expected
    assert read(f"{top}\n{BODY}", *headers.split(",")[1:]) == expected
    assert read(f"{top}\n{BODY}", *headers.split(",")[1::2]) == expected


@pytest.mark.parametrize("style", ["[h]:mm", "[h]:mm:ss", "[mm]:ss", "yyyy-mm-dd", "h:mm"])
@pytest.mark.parametrize("value", [356e12, -1e300])
def test_a_huge_number_formatted_as_a_time_stops_nothing(read, style, value):
    xlsx, xls = make_xlsx(), make_xls()
    xlsx.active["A6"] = value
    xlsx.active["A6"].number_format = style
    xls.get_sheet(0).write(5, 0, value, xlwt.easyxf(num_format_str=style))
    assert read(xlsx)["Girth"] == read(xls)["Girth"] == ["70", "71", "72", "73"]
