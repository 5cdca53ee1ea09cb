"""Write the rows of an XLSForm as a workbook, and write text so that ODK shows it as it is."""

import re
from collections.abc import Sequence

from markupsafe import Markup
from openpyxl import Workbook
from openpyxl.styles import Font

from fieldcard.exports.card_text import to_plain
from fieldcard.exports.xlsx_file import fill_cell, to_xlsx
from fieldcard.language.locales import name_language

Row = dict[str, str]
# What would start a reference, a link, an HTML tag or an entity. No escape for these works in every app.
_SPLIT = re.compile(r"\$(?=\{)|\](?=\()|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<=instance)(?=\s*\()")
_JOINER = "\N{WORD JOINER}"  # invisible, and ignored when a record is read back
_WIDER = 0xFEE0  # from an ASCII sign to its full-width form


def write_form(
    settings: Row, codes: Sequence[str], survey: list[list[Row]], choices: list[list[Row]]
) -> bytes:
    """Write a form, given its rows in each of the languages that have these `codes`."""
    languages = list(map(name_language, codes))
    # Cleaning would change the spaces and quotes in a level.
    settings = settings | {"default_language": languages[0], "clean_text_values": "no"}
    sheets = {
        "survey": _join_languages(survey, languages),
        "choices": _join_languages(choices, languages),
        "settings": [settings],
    }
    book = Workbook()
    book.remove(book.worksheets[0])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        headers = dict.fromkeys(header for row in rows for header in row) or ("list_name", "name", "label")
        for column, header in enumerate(headers, 1):
            cell = fill_cell(sheet, 1, column, header)
            cell.font, sheet.column_dimensions[cell.column_letter].width = Font(bold=True), 28
            for number, row in enumerate(rows, 2):
                fill_cell(sheet, number, column, row.get(header))
    return to_xlsx(book)


def _join_languages(versions: list[list[Row]], languages: list[str]) -> list[Row]:
    """Make one row of each row's versions, with a column for each language's label, hint and message."""
    return [
        {
            f"{key}::{language}" if key in ("label", "hint", "constraint_message") else key: value
            for language, row in zip(languages, rows, strict=True)
            for key, value in row.items()
            if value
        }
        for rows in zip(*versions, strict=True)
    ]


def keep_as_text(text: str) -> str:
    return _SPLIT.sub(rf"\g<0>{_JOINER}", text)


def write_lines(*lines: Markup) -> str:
    """Write lines of text, which ODK must not take for Markdown."""
    return "\n".join(re.sub(r"[\\*_#]", r"\\\g<0>", keep_as_text(to_plain(line))) for line in lines if line)


def write_label(name: Markup) -> str:
    """Write a label that Kobo may put in a record, from which a backslash could not be read back.

    A sign that would make Markdown becomes its wide form, which `validate` reads as the sign itself.
    """
    text = keep_as_text(to_plain(name))
    signs = [r"^#", r"\\", *(re.escape(sign) for sign in "*_" if text.count(sign) > 1)]
    return re.sub("|".join(signs), lambda sign: chr(ord(sign[0]) + _WIDER), text)


def quote(text: str) -> str:
    """Write a text in a formula. XPath cannot escape a quote, and pyxform makes a curly one straight."""
    return "'{}'".format(re.sub("['‘’]", "\N{MODIFIER LETTER APOSTROPHE}", keep_as_text(text)))
