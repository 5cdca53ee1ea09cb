"""Decide which exports a pack should hold, and write each one."""

from collections.abc import Iterable
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

from fieldcard.errors import Problem
from fieldcard.exports.card_text import CardText
from fieldcard.exports.registry import EXPORT_FILES, write_export
from fieldcard.fingerprint import fingerprint
from fieldcard.workflows.pack.items import FileRecord, PackItem, PrintSettings
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.printable import PrintableCard


class ExportTask(NamedTuple):
    card: PrintableCard
    settings: PrintSettings  # its `lang` has the languages that were asked for, with a space between them
    asked: bool = True

    def produce(self, path: str, earlier: PackItem | None = None, *, check: bool = False) -> PackItem:
        """Write the export. An unfinished language is refused if it was named, or else left out."""
        card, kind, asked = self.card, self.settings.kind, tuple(self.settings.lang.split())
        named = tuple(code for code in asked or card.card.look.languages if code.lower() != "all")
        needed = card.list_codes(named) if named else []
        codes = dict.fromkeys([*needed, *card.list_codes(asked or ("all",))])
        texts = [gather_text(card, card.card.system, code) for code in codes]
        content, notes = write_export(kind, texts), []
        if gaps := [text for text in texts if text.words.missing]:
            for text in gaps:
                if text is texts[0] or text.words.language.code in needed:
                    text.words.refuse_gaps("exports")
            content = write_export(kind, [text for text in texts if not text.words.missing])
            left_out = [text.words.language.code for text in gaps]
            cause = f"{path} leaves out these unfinished languages: {', '.join(left_out)}."
            cure = "Finish them, to have them in it."
            notes.append(Problem("language left out", cause, cure, lang=left_out[0]))
        source = _fingerprint_parts(content) if path.endswith(".xlsx") else fingerprint(content)
        if not (earlier and earlier.entry.source == source):
            earlier = PackItem(
                FileRecord(source, {path: fingerprint(content)}, self.settings), {path: content}
            )
        return earlier._replace(notes=tuple(notes))


def gather_text(card: PrintableCard, system: str, code: str) -> CardText:
    """Gather an export's words. They are the pocket card's, since an export works the same steps."""
    return CardText(card.make_job(PrintSettings("card", code, system, "a6")).gather_inputs())


def plan_exports(
    card: PrintableCard, options: Options, earlier: Iterable[PrintSettings]
) -> dict[str, ExportTask]:
    kept = [ExportTask(card, each, asked=False) for each in earlier if each.kind in EXPORT_FILES]
    settings = (PrintSettings(kind, " ".join(options.lang), card.card.system, "") for kind in options.to)
    return {
        EXPORT_FILES[task.settings.kind]: task
        for task in (*kept, *(ExportTask(card, each) for each in settings))
    }


def _fingerprint_parts(workbook: bytes) -> str:
    """Fingerprint a workbook by its parts, since its compressed bytes can differ between machines."""
    with ZipFile(BytesIO(workbook)) as parts:
        return fingerprint([part.CRC for part in parts.infolist()])
