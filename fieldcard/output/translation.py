"""Write the file that holds a card's translation, and its spreadsheet."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from fieldcard.bundled import find_programme, find_spec
from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError
from fieldcard.language.codes import same_language
from fieldcard.language.spreadsheet import import_spreadsheet
from fieldcard.output.atomic_write import write_atomically
from fieldcard.output.folders import find_folders
from fieldcard.output.options import BuildOptions
from fieldcard.spec import Spec, load_spec
from fieldcard.spec.programme.load import load_programme
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.printable import describe_languages
from fieldcard.workflows.pack.saved_cards import SavedCard
from fieldcard.workflows.pack.workers import start_workers
from fieldcard.workflows.programme.species import collect_species, start_species
from fieldcard.workflows.programme.translate import (
    describe_programme_languages,
    list_programme_text,
    read_species_catalogues,
)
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
    """Update the PO file of a card or a programme. Nothing is written unless every step can be done."""
    options, files, found = BuildOptions.of(**given), {}, find_programme(card)
    spec = load_programme(found) if found else load_spec(find_spec(card))
    if isinstance(spec, Spec):
        settings, others = describe_languages(spec, lang), []
        _refuse_english(settings.code, [spec], spec.path)
        fitted = _open_or_fit(spec, options)
        printed = list_printed_text(fitted, settings.code, spec, form=form, exports=exports)
    else:
        settings = describe_programme_languages(spec, lang)
        others = read_species_catalogues(spec, settings)
        _refuse_english(settings.code, spec.specs.values(), spec.source.path)
        with start_workers(options.workers if options.workers > 1 else 0) as submit:
            cards = collect_species(start_species(spec, options, submit).items())
            printed = list_programme_text(
                spec, cards, settings.code, form=form, exports=exports, submit=submit
            )
    done = update_translation(settings, printed, Path(sheet_in) if sheet_in else None, reviewed_by, others)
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


def _refuse_english(code: str, cards: Iterable[Spec], path: Path) -> None:
    if all(same_language(each, "en") for each in (code, *(spec.card.written_in for spec in cards))):
        raise InputError.of("already English", f"{path} is in English already.", "Choose another.")


def _open_or_fit(spec: Spec, options: BuildOptions) -> stages.FittedCard:
    built = next(iter(find_folders(spec, options.out)), None)
    if built and not stages.can_verify(spec, options) and not stages.has_saved_rule(spec):
        return stages.open_verified_card(spec, options, SavedCard.read(CardFiles(folder=built)))
    # One translation covers the card's own units as well as those that are asked for.
    return stages.fit_and_verify(spec.with_systems(*spec.systems, options.units or spec.systems[0]), options)
