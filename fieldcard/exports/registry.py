"""Each kind of export is written by the module of its name. `--help` reads this, so it imports little."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fieldcard.exports.card_text import CardText

Export = bytes | dict[str, bytes]  # one file, or the files of its folder by their names

_PHONE_FILES = {"phone": "phone.html", "phone-site": "phone-site/index.html"}
EXPORT_FILES = {**_PHONE_FILES, "workbook": "calculator.xlsx", "xlsform": "xlsform.xlsx"}
# A programme's export is written by `write_export(texts: list[ProgrammeText])` in programme/NAME.py.
PROGRAMME_EXPORT_FILES = {**_PHONE_FILES, "order": "order.xlsx", "xlsform": "xlsform.xlsx"}
XLSX_MARK = b"fieldcard"  # ends each workbook, as a zip comment that any spreadsheet drops when it saves


def write_export(kind: str, texts: "list[CardText]") -> Export:
    """Write one card, given its text in each language. The first language is the main one."""
    content: Export = import_module(f"fieldcard.exports.{kind.replace('-', '_')}").write_export(texts)
    return content
