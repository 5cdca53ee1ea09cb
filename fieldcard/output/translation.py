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
from fieldcard.spec import Spec, load_spec
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.printable import describe_languages
from fieldcard.workflows.pack.saved_cards import SavedCard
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
    spec, options, files = load_spec(find_spec(card)), BuildOptions.of(**given), {}
    settings = describe_languages(spec, lang)
    if same_language(settings.code, "en") and same_language(settings.written_in, "en"):
        raise InputError.of("already English", f"{spec.path} is in English already.", "Choose another.")
    printed = list_printed_text(_open_or_fit(spec, options), settings.code, spec, form=form, exports=exports)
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


def _open_or_fit(spec: Spec, options: BuildOptions) -> stages.FittedCard:
    built = next(iter(find_folders(spec, options.out)), None)
    if built and not stages.can_verify(spec, options) and not stages.has_saved_rule(spec):
        return stages.open_verified_card(spec, options, SavedCard.read(CardFiles(folder=built)))
    return stages.fit_and_verify(spec, options)
