"""Decide which PDFs a pack should hold, and print each one."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from fieldcard.aids.steps import STEPS
from fieldcard.errors import InputError, VerificationError
from fieldcard.fingerprint import fingerprint
from fieldcard.render.document import Document
from fieldcard.render.job import build_document, load_page_module
from fieldcard.render.pages.approval import build_approval
from fieldcard.render.paper import KINDS, PAPERS, choose_paper
from fieldcard.render.pdf.imposition import impose
from fieldcard.render.pdf.previews import draw_previews
from fieldcard.render.pdf.system_libraries import load_weasyprint
from fieldcard.render.templating import load_shipped_environment
from fieldcard.verify.failure_messages import TOO_LONG_TO_KEY
from fieldcard.workflows.pack.items import FileRecord, PackItem, PrintSettings, make_item
from fieldcard.workflows.pack.options import ONLY, Options
from fieldcard.workflows.pack.printable import PrintableCard
from fieldcard.workflows.pack.tape_default import goes_on_an_animal

APPROVAL = "approval.pdf"


class PrintTask(NamedTuple):
    make: Callable[[], Document]
    settings: PrintSettings
    asked: bool = True  # if not, it is only being kept up to date, and is dropped should that fail

    def produce(self, path: str, earlier: PackItem | None = None, *, check: bool = False) -> PackItem:
        """Return the files, printed afresh only if their source has changed. A check prints nothing."""
        document = self.make()
        source = fingerprint((document.fingerprint(), self.settings))
        document.words.refuse_gaps("pages", draft=self.settings.draft)
        if earlier and earlier.entry.source == source:
            return earlier
        if check:
            return make_item(source, {})
        load_weasyprint()
        from fieldcard.render.pdf.printing import print_document

        pdf, pages, reads = print_document(document)
        item = finish_pdf(path, pdf, pages, source, self.settings)
        return item._replace(entry=replace(item.entry, reads=dict(sorted(reads.items()))))


def finish_pdf(
    path: str,
    pdf: bytes,
    pages: int,
    source: str,
    settings: PrintSettings,
    fold: Callable[[bytes, str], bytes] | None = None,
) -> PackItem:
    """Add the imposed sheets and the pictures that the settings ask for. A booklet is folded first."""
    files, stem = {path: pdf}, path.removesuffix(".pdf")
    if settings.impose:
        files[f"{stem}-imposed.pdf"] = impose(fold(pdf, settings.impose) if fold else pdf, settings.impose)
    if settings.png:
        files |= {f"{stem}-{number}.png": image for number, image in enumerate(draw_previews(pdf), 1)}
    return PackItem(FileRecord(source, make_item(source, files).entry.files, settings), files, pages)


def warm_up(options: Options, *, fonts: bool) -> None:
    """Load what printing needs. Pango may start threads when it loads fonts, so no fork may follow that."""
    with suppress(InputError):  # printing will say so, if there turns out to be anything to print
        load_weasyprint()
        from fieldcard.render.pdf import printing

        printing.warm_up(fonts=fonts)
    for kind in filter(options.wants, KINDS):
        load_page_module(kind)
    environment = load_shipped_environment()
    for name in environment.list_templates(["html"]):
        if name.startswith(("parts/", "base.", "macros.", *(options.only or ONLY))):
            environment.get_template(name)


def list_unasked_kinds(card: PrintableCard, options: Options) -> tuple[str, ...]:
    """List the PDFs that this card gets only if they are asked for by name."""
    result = card.verification.systems[card.card.system]
    is_needed = result.is_too_long_to_key or goes_on_an_animal(card.card.rule())
    return () if options.only or options.to or is_needed else ("tape", "tape-roll")


def plan_pages(card: PrintableCard, options: Options, earlier: list[PrintSettings]) -> dict[str, PrintTask]:
    tasks: dict[str, PrintTask] = {}

    def add(settings: PrintSettings, *, asked: bool) -> None:
        job = card.make_job(settings)
        if job.passed(job.main_aid):
            task = PrintTask(partial(build_document, job), settings, asked)
            tasks.setdefault(f"{job.language.code}/{settings.kind}.pdf", task)
        elif asked and options.only:
            if job.main_aid == STEPS.id and job.result.is_too_long_to_key:
                cure = "Print its nomogram or its table, or simplify it."
                raise VerificationError.of("too long to key", TOO_LONG_TO_KEY, cure)
            if cause := job.explain_unsuited():
                raise InputError.of("unsuited page", cause, page=settings.kind)
            raise VerificationError(*card.explain_failed_aid(job.main_aid, "cannot be printed"))

    kinds = [kind for kind in KINDS if options.wants(kind) and kind not in list_unasked_kinds(card, options)]
    for lang, kind in product(card.list_codes(options.lang) if kinds else (), kinds):
        paper = choose_paper(kind, options.paper, alone=options.only == ("card",))
        finish = (options.impose if kind == "card" else None, options.bleed, options.png, options.draft)
        wanted = PrintSettings(kind, lang, card.card.system, paper, *finish)
        add(options.choose_settings(wanted, earlier), asked=True)
    for settings in earlier:
        if settings.kind in KINDS and settings.paper in PAPERS:
            with suppress(InputError):
                add(settings, asked=False)
    return tasks


def plan_approval(
    card: PrintableCard, options: Options, earlier: list[PrintSettings]
) -> dict[str, PrintTask]:
    """Plan the page on which a dosing card is signed for."""
    settings = next((each for each in earlier if each.kind == "approval"), None)
    if not card.card.rule().doses:
        if "approval" in options.only:
            cause = "This card has no doses to approve."
            raise InputError.of("unsuited page", cause, page="approval")
        return {}
    code = choose_approval_language(card.list_codes, options, earlier)
    if asked := bool(code):
        paper = choose_paper("sheet", options.paper)
        wanted = PrintSettings(
            "approval", code, card.card.system, paper, png=options.png, draft=options.draft
        )
        settings = options.choose_settings(wanted, earlier)
    with suppress(*(() if asked else (InputError,))):
        if settings:
            job = card.make_job(replace(settings, kind="card"))
            return {APPROVAL: PrintTask(partial(build_approval, job), settings, asked)}
    return {}


def choose_approval_language(
    list_codes: Callable[[tuple[str, ...]], list[str]], options: Options, earlier: Iterable[PrintSettings]
) -> str:
    """Choose the one approval's language. Return nothing if an earlier one is only to be kept current."""
    if not options.wants("approval"):
        return ""
    own, printed = list_codes(())[0], list_codes(options.lang)
    if own in printed:
        return own
    is_kept = "approval" not in options.only and any(each.kind == "approval" for each in earlier)
    return "" if is_kept else printed[0]
