"""Decide which exports a folder should hold, and write each one."""

from collections.abc import Iterable
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

from fieldcard.exports.card_text import CardText
from fieldcard.exports.registry import EXPORT_FILES, write_export
from fieldcard.fingerprint import fingerprint
from fieldcard.language.language import Language
from fieldcard.language.load import list_language_codes, load_language
from fieldcard.render.job import Job
from fieldcard.rule import Rule
from fieldcard.spec import Spec
from fieldcard.verify.record import SystemResult
from fieldcard.workflows.pack.options import Options
from fieldcard.output.manifest import ManifestEntry, PrintSettings, Product


class ExportTask(NamedTuple):
    spec: Spec
    rule: Rule
    result: SystemResult
    settings: PrintSettings  # its `lang` has the languages that were asked for, with a space between them
    asked: bool = True

    def produce(self, path: str, card: str, earlier: Product | None, *, check: bool) -> Product:
        """A language that was named must be whole. Any other is left out if it is not."""
        spec, kind, asked = self.spec, self.settings.kind, tuple(self.settings.lang.split())
        named = [code for code in asked or spec.card.languages if code.lower() != "all"]
        needed = list_language_codes(tuple(named), spec) if named else []
        codes = list(dict.fromkeys([*needed, *list_language_codes(asked or ("all",), spec)]))
        texts = [gather_text(spec, self.rule, self.result, load_language(code, spec)) for code in codes]
        content = write_export(kind, texts)
        notes: tuple[str, ...] = ()
        gaps = [text for text in texts if text.words.missing]
        for text in gaps:
            if text is texts[0] or text.words.language.code in needed:
                text.words.refuse_gaps(f"{spec.argument} --exports")
        if gaps:
            content = write_export(kind, [text for text in texts if not text.words.missing])
            left_out = ", ".join(text.words.language.code for text in gaps)
            command = f"fieldcard translate {spec.argument} --exports --lang {gaps[0].words.language.code}"
            notes = (
                f"{path} leaves out these unfinished languages: {left_out}. To finish one, run `{command}`.",
            )
        source = _fingerprint_parts(content) if path.endswith(".xlsx") else fingerprint(content)
        if earlier and earlier.entry.source == source:
            return earlier._replace(notes=notes)
        return Product(
            ManifestEntry(source, {path: fingerprint(content)}, self.settings), {path: content}, 0, notes
        )


def gather_text(spec: Spec, rule: Rule, result: SystemResult, language: Language) -> CardText:
    """An export works the steps of the pocket card, so it makes that card's claims."""
    return CardText(Job(spec, rule, result, language, "card", "a6").gather_inputs())


def plan_exports(
    spec: Spec, rule: Rule, result: SystemResult, options: Options, earlier: Iterable[PrintSettings]
) -> dict[str, ExportTask]:
    """Plan the exports that `options` ask for, and the `earlier` ones, which must not be left out of date."""
    kept = [
        ExportTask(spec, rule, result, each, asked=False) for each in earlier if each.kind in EXPORT_FILES
    ]
    settings = (PrintSettings(kind, " ".join(options.lang), rule.system, "") for kind in options.to)
    tasks = (*kept, *(ExportTask(spec, rule, result, each) for each in settings))
    return {EXPORT_FILES[task.settings.kind]: task for task in tasks}


def _fingerprint_parts(workbook: bytes) -> str:
    """The compressed bytes can differ between machines."""
    with ZipFile(BytesIO(workbook)) as parts:
        return fingerprint([part.CRC for part in parts.infolist()])
