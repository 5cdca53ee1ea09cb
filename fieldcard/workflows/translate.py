"""List the texts that a card prints, and bring their translation up to date."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from fieldcard.card_files import NamedFile
from fieldcard.errors import InputError, Problem, VerificationError
from fieldcard.exports.registry import EXPORT_FILES, write_export
from fieldcard.language.catalogue import NUMBERS_LIKE, REVIEWED_BY, Catalogue
from fieldcard.language.language import Language, LanguageSettings
from fieldcard.language.load import find_po_file, read_catalogues
from fieldcard.language.overrides import build_language
from fieldcard.language.po import parse_po, write_po
from fieldcard.language.spreadsheet import import_spreadsheet, write_workbook
from fieldcard.language.strings import SourceText, load_product_strings
from fieldcard.language.update import update_catalogue
from fieldcard.language.words import STATUS_KEYS, Words, is_symbol
from fieldcard.render.document import Document
from fieldcard.render.job import build_document
from fieldcard.render.pages.approval import build_approval_page
from fieldcard.render.pages.form import FormColumns, build_form
from fieldcard.render.paper import KINDS
from fieldcard.spec import Spec
from fieldcard.verify.failure_messages import explain_rule_failure
from fieldcard.workflows.pack.export_tasks import gather_text
from fieldcard.workflows.pack.items import PrintSettings
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.printable import PrintableCard
from fieldcard.workflows.pack.stages import FittedCard, can_verify


@dataclass(frozen=True)
class TranslationProgress:
    """The counts are of the texts that the card needs, and not of all those in the file."""

    language: str
    file: Path
    entries: int
    untranslated: int
    model_made: int
    problems: list[Problem]
    reviewed_by: str | None
    review_void: bool
    numbers_like: str | None
    written: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Translation:
    catalogue: Catalogue
    rtl: bool
    progress: TranslationProgress

    @property
    def po(self) -> bytes:
        return write_po(self.catalogue).encode()

    @property
    def workbook(self) -> bytes:
        return write_workbook(self.catalogue, rtl=self.rtl)


def update_translation(
    settings: LanguageSettings,
    printed: Sequence[SourceText],
    sheet: Path | NamedFile | None = None,
    reviewed_by: str | None = None,
    others: Sequence[Catalogue] = (),
    edits: Mapping[str, tuple[str, ...]] = {},
) -> Translation:
    """Give the card's own PO file an entry for each printed text, and then take in any edits or a sheet.

    An empty entry starts from the files that this one overrides, or from the `others`.
    """
    path = settings.files.locate(find_po_file(settings.files, settings.code) or f"{settings.code}.po")
    found = {each.path: each for each in read_catalogues(settings)}
    own, inherited = found.pop(path, Catalogue(path)), list(found.values())
    own = update_catalogue(own, [*inherited, *others], printed, settings)
    for source, forms in edits.items():
        entry = replace(own.entries[source], forms=forms, flags=own.entries[source].flags - {"fuzzy"})
        own = replace(own, entries={**own.entries, source: entry})
    if sheet:
        own = import_spreadsheet(own, sheet)
    # Read back, each entry has the line that it will have in the written file.
    language = build_language([*inherited, parse_po(path, write_po(own))], settings)
    needed = [source.text for source in printed if not is_symbol(source.text)]
    empty = [text for text in needed if not own.entries[text].translated]
    filled = (source.text for source in printed if source.text not in empty)
    problems = [language.unusable[text] for text in filled if text in language.unusable]
    if reviewed_by is not None:
        if gaps := [*problems, *(f'"{text}" has no translation.' for text in empty)]:
            cause = f"{path} cannot be reviewed until it is finished. {len(gaps)} to do; first, {gaps[0]}"
            raise InputError.of("unfinished review", cause)
        own = own.record_review(reviewed_by, date.today())
    progress = TranslationProgress(
        language=settings.code,
        file=path,
        entries=len(needed),
        untranslated=len(empty),
        model_made=len(language.model_made.intersection(needed)),
        problems=problems,
        reviewed_by=own.find_reviewer(),
        review_void=REVIEWED_BY in own.header and not own.find_reviewer(),
        numbers_like=own.header.get(NUMBERS_LIKE),
    )
    return Translation(own, language.rtl, progress)


def list_printed_text(
    fitted: FittedCard, code: str, spec: Spec | None = None, *, form: bool = False, exports: bool = False
) -> list[SourceText]:
    """List all that needs translating, by making every page that the card can have, short of printing it."""
    assert fitted.verification
    results, language = fitted.verification.systems, Language(code)
    if not any(result.passed for result in results.values()):
        system = fitted.saved.system
        raise VerificationError(*explain_rule_failure(spec, results[system], system))
    used: dict[str, SourceText] = {}
    has_data = bool(spec and can_verify(spec, Options()))
    card = PrintableCard(fitted.saved, fitted.verification, spec, {code: language}, has_data)
    for system, result in results.items():
        for kind, papers in KINDS.items():
            for paper in papers:
                job = card.make_job(PrintSettings(kind, code, system, paper))
                if job.passed(job.main_aid):
                    used |= collect_text(build_document(job))
        for kind in EXPORT_FILES if exports and result.passed else ():
            write_export(kind, [text := gather_text(card, system, code)])
            used = text.words.used | used
    if card.card.rule().doses and card.list_codes(())[0] == code:  # in any other, the approval may be English
        job = card.make_job(PrintSettings("card", code, card.card.system, "a4"))
        used = collect_text(build_approval_page(job)) | used
    if form:
        blank = build_form(FormColumns.of(fitted.saved.rule()), card.assets, "a4", language)
        blank.html(blank.layouts[0])
        used = blank.words.used | used
    words = Words(language)
    for key in STATUS_KEYS:
        words.say(key)
    return sort_texts((used | words.used).values())


def collect_text(document: Document) -> dict[str, SourceText]:
    for layout in document.layouts:
        document.html(layout)
        # Some parts, such as the rows to work in, are printed only where there is room.
        document.html(layout, {name: most for name, (_, most) in document.limits.items()})
    return document.words.used


def sort_texts(texts: Iterable[SourceText]) -> list[SourceText]:
    """Put the spec's own text first, then the templates' in their order, and the optional symbols last."""
    order = {source.text: rank for rank, source in enumerate(load_product_strings().values(), 1)}
    return sorted(texts, key=lambda s: (is_symbol(s.text), order.get(s.text, 0)))
