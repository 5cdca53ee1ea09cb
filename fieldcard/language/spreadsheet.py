"""A translation as a spreadsheet, for a translator who has no PO editor."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill

from fieldcard.card_files import NamedFile
from fieldcard.dataset.reading.data_file import read_table
from fieldcard.dataset.reading.table import cell_text, clip_text, tidy
from fieldcard.errors import InputError, Place, did_you_mean
from fieldcard.fingerprint import fingerprint
from fieldcard.language.catalogue import Catalogue, PoEntry

_WIDTHS = (48, 16, 56, 13, 60, 16, 12)
_SENT_MARK = re.compile(r"[Cc]hecked [0-9a-f]{6}")
_UNMARKED = ("", "no", "false", "0")


class _SheetRow(NamedTuple):
    source: str
    counts: str  # which plural form this is
    translation: str
    needs_work: str
    note: str
    checked: str  # "yes" from the translator; as sent, the mark, which an edit of the text outdates
    sent: str  # hidden; tells a row that was edited from one that is merely older than the PO file


def write_workbook(catalogue: Catalogue, *, rtl: bool) -> bytes:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Translation", "A2"
    for number, row in enumerate([_heads(catalogue), *(row for _, _, row in _rows(catalogue))], 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, _storable(text) or None)
            # Text that starts with "=" stays text, now and when it is edited.
            cell.data_type, cell.number_format, cell.quotePrefix = "s", "@", text.startswith(tuple("=+-@"))
            typed = number > 1 and _SheetRow._fields[column - 1] == "translation"
            cell.alignment = Alignment(wrap_text=True, vertical="top", readingOrder=2 * (typed and rtl))
            cell.font = Font(name="Calibri", size=11, bold=number == 1)
            if typed:
                cell.fill = PatternFill("solid", fgColor="FFF9DB")
    for letter, width in zip("ABCDEFG", _WIDTHS, strict=True):
        sheet.column_dimensions[letter].width = width
    sheet.column_dimensions["G"].hidden = True
    book.save(content := io.BytesIO())
    return content.getvalue()


def import_spreadsheet(catalogue: Catalogue, sheet: Path | NamedFile) -> Catalogue:
    """Take in the edited rows. An empty cell erases nothing, and replaced text stays as a comment."""
    known = {_key(row): (entry, form, row) for entry, form, row in _rows(catalogue)}
    edits: dict[str, dict[int, _SheetRow]] = {}
    vouched: dict[str, tuple[int, str]] = {}
    for place, row in _filled_rows(catalogue, sheet):
        untouched = row.sent == _seal(row.translation, _marked(row))
        if _key(row) not in known:
            if untouched:
                continue
            hint = did_you_mean(row.source, {source for source, _ in known} - {tidy(row.source)})
            cause = f'the card has no text "{clip_text(row.source)}" {row.counts}'.rstrip() + f".{hint}"
            cure = "Restore the first two columns as they were sent, or delete the row."
            raise InputError.of("changed source", cause, cure, place)
        entry, form, current = known[_key(row)]
        if row.checked.casefold() not in _UNMARKED and not _SENT_MARK.search(row.checked):
            vouched[entry.source] = form, row.translation
        same = (row.translation, _marked(row)) == (_storable(current.translation), _marked(current))
        if same or (untouched and current.translation):
            continue
        if edits.setdefault(entry.source, {}).setdefault(form, row).translation != row.translation:
            cause = f'"{clip_text(row.source)}" is translated twice.'
            raise InputError.of("translated twice", cause, "Delete one of the rows.", place)
    entries = dict(catalogue.entries)
    entries |= {source: _edited(entries[source], rows) for source, rows in edits.items()}
    for source, (form, text) in vouched.items():
        entry = entries[source]
        # An older sheet does not vouch for later work in the PO file.
        if entry.forms[form].strip() == text and not entry.find_checked_mark():
            entries[source] = entry.add_comments(entry.write_checked_mark())
    return replace(catalogue, entries=entries)


def _heads(catalogue: Catalogue) -> _SheetRow:
    translation = f"Translation into {catalogue.header['Language']}"
    return _SheetRow("Source", "Plural form", translation, "Needs work", "Note", "Checked", "Sent as")


def _rows(catalogue: Catalogue) -> Iterator[tuple[PoEntry, int, _SheetRow]]:
    plurals = catalogue.find_plurals()
    for entry in (entry for entry in catalogue.entries.values() if not entry.obsolete):
        by_model = entry.translated and catalogue.is_model_made(entry)
        note = f"{entry.note} Model-made: check it." if by_model else entry.note
        for form, (text, counts) in enumerate(zip(entry.forms, plurals.counts, strict=False)):
            source = entry.plural if entry.plural and counts != (1,) else entry.source
            examples = ", ".join(map(str, counts[:3] or (0,))) + ("…" if counts[3:] else "")
            label, needs_work = f"for {examples}" if entry.plural else "", "yes" if entry.fuzzy else ""
            mark, seal = entry.find_checked_mark(), _seal(_storable(text.strip()), entry.fuzzy)
            yield entry, form, _SheetRow(source, label, text.strip(), needs_work, note, mark, seal)


def _filled_rows(catalogue: Catalogue, sheet: Path | NamedFile) -> Iterator[tuple[str, _SheetRow]]:
    heads = _heads(catalogue)
    table = read_table(sheet, heads)
    columns = [table.find(head) or table.find(f"Order {head}") for head in heads]  # as older sheets have it
    for head in (heads.source, heads.counts, heads.translation, heads.needs_work):
        if not table.find(head):
            raise InputError.of("other sheet", table.lacks(head), "Use this language's sheet.", table.name)
    for index, number in enumerate(table.rows):
        place = Place(f"{table.name}, row {number}", row=int(number))
        if table.overfull[index]:
            cause = "there is text past the last column."
            raise InputError.of("overfull sheet", cause, "Move it back, or delete it.", place)
        cells = (column.cell(index) if column else "" for column in columns)
        row = _SheetRow(*(cell.strip() if isinstance(cell, str) else cell_text(cell) for cell in cells))
        if row.translation:
            yield place, row


def _edited(entry: PoEntry, rows: Mapping[int, _SheetRow]) -> PoEntry:
    forms = tuple(rows[form].translation if form in rows else text for form, text in enumerate(entry.forms))
    gone = tuple(text for text in entry.forms if text not in forms)
    flags = entry.flags | {"fuzzy"} if any(map(_marked, rows.values())) else entry.flags - {"fuzzy"}
    return replace(entry, forms=forms, flags=flags).keep_earlier(gone)


def _key(row: _SheetRow) -> tuple[str, str]:
    return tidy(_storable(row.source)), tidy(row.counts)


def _marked(row: _SheetRow) -> bool:
    return row.needs_work.casefold() not in _UNMARKED


def _seal(translation: str, marked: bool) -> str:
    return "x" + fingerprint((tidy(translation), marked))[:10]


def _storable(text: str) -> str:
    return ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", text)
