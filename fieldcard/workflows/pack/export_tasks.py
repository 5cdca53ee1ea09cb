"""Decide which exports a pack should hold, and write each one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from fieldcard.errors import Problem
from fieldcard.exports.card_text import CardText
from fieldcard.exports.registry import EXPORT_FILES, Export, write_export
from fieldcard.fingerprint import fingerprint
from fieldcard.workflows.pack.items import FileRecord, PackItem, PrintSettings
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.printable import PrintableCard


@dataclass(frozen=True)
class ExportTask:
    """One export of a card or of a programme."""

    list_codes: Callable[[tuple[str, ...]], list[str]]  # the usual codes of some languages
    languages: tuple[str, ...]  # its own
    gather: Callable[[str], Any]  # its text in one language, which has `words`
    write: Callable[[str, list[Any]], Export]  # given the kind, and the text in each language
    settings: PrintSettings  # its `lang` has the languages that were asked for, with a space between them
    asked: bool = True

    def produce(self, path: str, earlier: PackItem | None = None, *, check: bool = False) -> PackItem:
        """Write the export. An unfinished language is refused if it was named, or else left out."""
        kind, asked = self.settings.kind, tuple(self.settings.lang.split())
        named = tuple(code for code in asked or self.languages if code.lower() != "all")
        needed = self.list_codes(named) if named else []
        codes = dict.fromkeys([*needed, *self.list_codes(asked or ("all",))])
        texts = [self.gather(code) for code in codes]
        content, notes = self.write(kind, texts), []
        if gaps := [text for text in texts if text.words.missing]:
            for text in gaps:
                if text is texts[0] or text.words.language.code in needed:
                    text.words.refuse_gaps("exports")
            content = self.write(kind, [text for text in texts if not text.words.missing])
            left_out = [text.words.language.code for text in gaps]
            cause = f"{path} leaves out these unfinished languages: {', '.join(left_out)}."
            cure = "Finish them, to have them in it."
            notes.append(Problem("language left out", cause, cure, lang=left_out[0]))
        if isinstance(content, bytes):
            files = {path: content}
        else:
            files = {f"{path.rpartition('/')[0]}/{name}": data for name, data in content.items()}
        marks = {name: fingerprint(data) for name, data in files.items()}
        # The compressed bytes of a picture can differ between machines.
        main = [mark for name, mark in marks.items() if not name.endswith(".png")]
        source = _fingerprint_parts(files[path]) if path.endswith(".xlsx") else fingerprint(main)
        if not (earlier and earlier.entry.source == source):
            earlier = PackItem(FileRecord(source, marks, self.settings), files)
        return earlier._replace(notes=tuple(notes))


def gather_text(card: PrintableCard, system: str, code: str) -> CardText:
    """Gather an export's words. They are the pocket card's, since an export works the same steps."""
    return CardText(card.make_job(PrintSettings("card", code, system, "a6")).gather_inputs())


def plan_exports(
    card: PrintableCard, options: Options, earlier: Iterable[PrintSettings]
) -> dict[str, ExportTask]:
    gather = partial(gather_text, card, card.card.system)
    make_task = partial(ExportTask, card.list_codes, card.card.look.languages, gather, write_export)
    kept = [make_task(each, asked=False) for each in earlier if each.kind in EXPORT_FILES]
    settings = (PrintSettings(kind, " ".join(options.lang), card.card.system, "") for kind in options.to)
    return {EXPORT_FILES[task.settings.kind]: task for task in (*kept, *map(make_task, settings))}


def _fingerprint_parts(workbook: bytes) -> str:
    """Fingerprint a workbook by its parts, since its compressed bytes can differ between machines."""
    with ZipFile(BytesIO(workbook)) as parts:
        return fingerprint([part.CRC for part in parts.infolist()])
