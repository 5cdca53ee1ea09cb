"""Write the file that holds a card's translation."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError, VerificationError
from fieldcard.exports.registry import EXPORT_FILES, write_export
from fieldcard.language.catalogue import NUMBERS_LIKE, REVIEWED_BY, Catalogue
from fieldcard.language.codes import same_language
from fieldcard.language.language import Language
from fieldcard.language.load import find_po_file, read_catalogues
from fieldcard.language.overrides import build_language
from fieldcard.language.po import parse_po, read_po, write_po
from fieldcard.language.spreadsheet import import_spreadsheet, write_workbook
from fieldcard.language.strings import SourceText, load_product_strings
from fieldcard.language.update import update_catalogue
from fieldcard.language.words import STATUS_KEYS, Words, is_symbol
from fieldcard.output.folders import find_folders
from fieldcard.output.options import BuildOptions
from fieldcard.render.job import build_document
from fieldcard.render.pages.form import build_form
from fieldcard.render.paper import KINDS
from fieldcard.spec import Spec
from fieldcard.verify.failure_messages import explain_rule_failure
from fieldcard.workflows.atomic_write import write_atomically
from fieldcard.workflows.pack.export_tasks import gather_text
from fieldcard.workflows.pack.items import PrintSettings
from fieldcard.workflows.pack.printable import PrintableCard, describe_languages
from fieldcard.workflows.pack.saved_cards import SavedCard
from fieldcard.workflows.pack.stages import (
    FittedCard,
    can_verify,
    fit_and_verify,
    has_saved_rule,
    open_verified_card,
)


@dataclass(frozen=True)
class Translation:
    """How far the work has come. The counts are of the texts that the card needs."""

    language: str
    file: Path
    written: list[Path]
    entries: int
    untranslated: int
    model_made: int
    problems: list[str]
    reviewed_by: str | None
    review_void: bool
    numbers_like: str | None


def translate(
    spec: Spec,
    code: str,
    options: BuildOptions,
    *,
    sheet_in: Path | None = None,
    sheet_out: Path | None = None,
    reviewed_by: str | None = None,
    form: bool = False,
    exports: bool = False,
) -> Translation:
    """Update a card's PO file, and take any further steps. Nothing is written unless all can be done."""
    settings = describe_languages(spec, code)
    code = settings.code
    if same_language(code, "en") and same_language(code, settings.written_in):
        raise InputError(f"{spec.path} is in English already. Name another language with --lang.")
    printed = list_printed_text(spec, code, options, form=form, exports=exports)
    path = settings.files.locate(find_po_file(settings.files, code) or f"{code}.po")
    inherited = [each for each in read_catalogues(settings) if each.path != path]
    own = update_catalogue(read_po(path) if path.exists() else Catalogue(path), inherited, printed, settings)
    if sheet_in:
        own = import_spreadsheet(own, sheet_in)
    # Read back, each entry has the line that it will have in the written file.
    language = build_language([*inherited, parse_po(path, write_po(own))], settings)
    needed = [source.text for source in printed if not is_symbol(source.text)]
    empty = [text for text in needed if not own.entries[text].translated]
    filled = (source.text for source in printed if source.text not in empty)
    problems = [language.unusable[text] for text in filled if text in language.unusable]
    if reviewed_by is not None:
        if empty or problems:
            gaps = problems + [f'"{text}" has no translation.' for text in empty]
            raise InputError(
                f"{path} cannot be reviewed until it is finished. {len(gaps)} to do; first, {gaps[0]}"
            )
        own = own.record_review(reviewed_by, date.today())
    files = {sheet_out: _workbook(own, sheet_out, language)} if sheet_out else {}
    files[path] = write_po(own).encode()
    return Translation(
        language=code,
        file=path,
        written=[each for each, content in files.items() if write_atomically(each, content)],
        entries=len(needed),
        untranslated=len(empty),
        model_made=len(language.model_made.intersection(needed)),
        problems=problems,
        reviewed_by=own.find_reviewer(),
        review_void=REVIEWED_BY in own.header and not own.find_reviewer(),
        numbers_like=own.header.get(NUMBERS_LIKE),
    )


def list_printed_text(
    spec: Spec, code: str, options: BuildOptions, *, form: bool = False, exports: bool = False
) -> list[SourceText]:
    """List all that needs translating, by making every page that the card can have, short of printing it."""
    fitted = _open_or_fit(spec, options)
    assert fitted.verification
    results, language = fitted.verification.systems, Language(code)
    if not any(result.passed for result in results.values()):
        raise VerificationError(explain_rule_failure(results[fitted.saved.system], fitted.saved.system))
    used: dict[str, SourceText] = {}
    card = PrintableCard(fitted.saved, fitted.verification, spec, {code: language})
    for system, result in results.items():
        for kind, papers in KINDS.items():
            for paper in papers:
                job = card.make_job(PrintSettings(kind, code, system, paper))
                if job.passed(job.main_aid):
                    pages = build_document(job)
                    for layout in pages.layouts:
                        pages.html(layout)
                        # Some parts, such as the rows to work in, are printed only where there is room.
                        pages.html(layout, {name: most for name, (_, most) in pages.limits.items()})
                    used |= pages.words.used
        for kind in EXPORT_FILES if exports and result.passed else ():
            write_export(kind, [text := gather_text(card, system, code)])
            used = text.words.used | used
    if form:
        blank = build_form(spec, card.assets, fitted.saved.rule(), "a4", language)
        blank.html(blank.layouts[0])
        used = blank.words.used | used
    words = Words(language)
    for key in STATUS_KEYS:
        words.say(key)
    # The card's own text first, then the templates' in their order, then the symbols, which can be left.
    order = {source.text: rank for rank, source in enumerate(load_product_strings().values(), 1)}
    return sorted((used | words.used).values(), key=lambda s: (is_symbol(s.text), order.get(s.text, 0)))


def _open_or_fit(spec: Spec, options: BuildOptions) -> FittedCard:
    built = next(iter(find_folders(spec, options.out)), None)
    if built and not can_verify(spec, options) and not has_saved_rule(spec):
        return open_verified_card(spec, options, SavedCard.read(CardFiles(folder=built)))
    return fit_and_verify(spec, options)


def _workbook(own: Catalogue, path: Path, language: Language) -> bytes:
    if path.suffix.lower() != ".xlsx":
        raise InputError(f'--export: "{path}" must end in .xlsx.')
    if path.exists() and import_spreadsheet(own, path) != own:
        raise InputError(f"{path} holds work that is not in {own.path}. --import it, or choose another name.")
    return write_workbook(own, rtl=language.rtl)
