"""Write the file that holds a card's translation, and its spreadsheet."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fieldcard.bundled import find_spec
from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError
from fieldcard.language.codes import same_language
from fieldcard.language.spreadsheet import import_spreadsheet
from fieldcard.output.atomic_write import write_atomically
from fieldcard.output.folders import find_folders
from fieldcard.output.options import BuildOptions
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.printable import describe_languages
from fieldcard.workflows.pack.saved_cards import SavedCard
from fieldcard.workflows.pack.stages import can_verify, has_saved_rule
from fieldcard.workflows.translate import TranslationProgress, list_printed_text, update_translation


def translate(
    card: str | Path,
    lang: str,
    *,
    sheet_in: str | Path | None = None,
    sheet_out: str | Path | None = None,
    reviewed_by: str | None = None,
    form: bool = False,
    exports: bool = False,
    **given: Any,
) -> TranslationProgress:
    """Update a card's PO file, and take any further steps. Nothing is written unless all can be done."""
    spec, options, saved, files = load_spec(find_spec(card)), BuildOptions.of(**given), None, {}
    settings = describe_languages(spec, lang)
    if same_language(settings.code, "en") and same_language(settings.written_in, "en"):
        raise InputError.of(
            "already English", f"{spec.path} is in English already.", "Name another language."
        )
    if not can_verify(spec, options) and not has_saved_rule(spec):
        saved = next((SavedCard.read(CardFiles(folder=f)) for f in find_folders(spec, options.out)), None)
    printed = list_printed_text(spec, settings.code, options, saved=saved, form=form, exports=exports)
    done = update_translation(settings, printed, Path(sheet_in) if sheet_in else None, reviewed_by)
    own = done.catalogue
    if sheet_out:
        if (path := Path(sheet_out)).suffix.lower() != ".xlsx":
            raise InputError.of("sheet name", f'"{path}" must end in .xlsx.')
        if path.exists() and import_spreadsheet(own, path) != own:
            cause = f"{path} holds work that is not in {own.path}."
            raise InputError.of("sheet holds work", cause, "Import it, or choose another name.")
        files[path] = done.workbook
    files[own.path] = done.po
    return replace(done.progress, written=[path for path in files if write_atomically(path, files[path])])
