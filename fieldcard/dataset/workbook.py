"""The rows of a sheet in an xlsx, xls or ods file."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from fieldcard.dataset.header import named
from fieldcard.dataset.limits import MOST_UNPACKED_BYTES, TOP_ROWS, check_shape
from fieldcard.dataset.table import Cell, header_key
from fieldcard.errors import InputError, did_you_mean

_EXTENT = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def sheet_rows(
    content: bytes, name: str, sheet: str | None, wanted: Collection[str]
) -> tuple[str, Iterator[list[Cell]]]:
    """The sheet's name and its rows. Unless one is named, it is the only sheet that could be meant."""
    try:
        if content.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(content)), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [meta.name for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
        if sheet is not None:
            titles = [_title(sheet, titles, name)]
        sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError):
        raise InputError(
            f"{name} is damaged, has a password, or is not a workbook. Save it again as xlsx or CSV."
        ) from None
    found = _only_sheet([sheet for sheet in sheets if sheet.end], name, wanted)
    return found.name, map(_cells, found.to_python(skip_empty_area=False))


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
        limit = f"{MOST_UNPACKED_BYTES // 10**6} MB"
        raise InputError(f"{name} unpacks to more than {limit}, which is the limit. Save the sheet as CSV.")
    # One stray cell in a far corner would have every cell up to it held in memory.
    for part in archive.namelist():
        if part.startswith("xl/worksheets/") and (extent := _EXTENT.search(archive.open(part).read(4096))):
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(extent[1][::-1]))
            corner = (extent[1] + extent[2]).decode()
            check_shape(
                f"{name}, with a sheet that reaches cell {corner},", int(extent[2]), min(columns, 1000)
            )


def _title(sheet: str, titles: list[str], name: str) -> str:
    for title in sorted(titles, key=lambda title: title != sheet):
        if header_key(title) == header_key(sheet):
            return title
    raise InputError(
        f'{name} has no sheet "{sheet}".{did_you_mean(sheet, titles)} Its sheets are: {_quoted(titles)}.'
    )


def _only_sheet(sheets: list[CalamineSheet], name: str, wanted: Collection[str]) -> CalamineSheet:
    def score(sheet: CalamineSheet) -> tuple[int, bool]:
        rows, columns = sheet.end or (0, 0)
        check_shape(name, rows + 1, columns + 1)
        top = list(map(_cells, sheet.to_python(nrows=TOP_ROWS)))
        return max((named(row, wanted) for row in top), default=0), sheet.height > 1 and sheet.width > 1

    scores = list(map(score, sheets))
    best = [sheet for sheet, found in zip(sheets, scores, strict=True) if found == max(scores)]
    if not best:
        raise InputError(f"{name} is empty. It needs a row of headers, and a row for each animal.")
    if len(best) > 1:
        raise InputError(
            f"{name} has more than one sheet that could be meant: {_quoted([sheet.name for sheet in best])}. "
            f'Choose with --sheet, or in a spec, under [data], with: sheet = "{best[0].name}"'
        )
    return best[0]


def _cells(row: Sequence[object]) -> list[Cell]:
    return [cell if isinstance(cell, str | float) else _cell(cell) for cell in row]


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return float(value) if isinstance(value, int) else str(value)


def _quoted(titles: list[str]) -> str:
    return ", ".join(f'"{title}"' for title in titles)
