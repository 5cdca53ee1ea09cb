"""Which PDFs a build should hold, and the making of each one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.language.language import Language
from fieldcard.language.load import list_language_codes, load_language
from fieldcard.render.document import Document
from fieldcard.render.job import Job
from fieldcard.render.pages.registry import build_document
from fieldcard.render.pages.report.report import build_report
from fieldcard.render.paper import KINDS, PAPERS, choose_paper
from fieldcard.render.pdf.imposition import impose
from fieldcard.render.pdf.previews import draw_previews
from fieldcard.render.pdf.system_libraries import load_weasyprint
from fieldcard.render.templating import load_shipped_environment
from fieldcard.spec import Spec
from fieldcard.verify.failure_messages import explain_aid_failure
from fieldcard.workflows.build.options import Options
from fieldcard.workflows.build.output.manifest import PrintSettings, Product
from fieldcard.workflows.build.stages import FittedCard

REPORT = "report.pdf"


@dataclass(frozen=True)
class PrintTask:
    path: str
    make: Callable[[], Document]
    settings: PrintSettings
    card: str  # as a user would name it
    asked: bool = True  # if not, it is only being kept up to date, and is dropped should that fail

    def produce(self, existing: Product | None, *, check: bool) -> Product:
        """The files, printed afresh only if their source has changed. A check prints nothing."""
        source_document = self.make()
        source = fingerprint((source_document.fingerprint(), self.settings))
        source_document.words.refuse_gaps(self.card, draft=self.settings.draft)
        if existing and existing.source == source:
            return existing
        if check:
            return Product("", {self.path: b""})
        load_weasyprint()
        from fieldcard.render.pdf.printing import print_document

        pdf, pages, reads = print_document(source_document)
        files, stem = {self.path: pdf}, self.path.removesuffix(".pdf")
        if self.settings.impose:
            files[f"{stem}-imposed.pdf"] = impose(pdf, self.settings.impose)
        if self.settings.png:
            files |= {f"{stem}-{number}.png": image for number, image in enumerate(draw_previews(pdf), 1)}
        return Product(source, files, self.settings, pages, reads)


def warm_up(kinds: tuple[str, ...], *, fonts: bool) -> None:
    """Load what printing needs, while the fit runs on another core."""
    with suppress(InputError):  # printing will say so, if there turns out to be anything to print
        load_weasyprint()
        from fieldcard.render.pdf import printing as press

        press.warm_up(fonts=fonts)
    environment = load_shipped_environment()
    for name in environment.list_templates(["html"]):
        if name.startswith(("parts/", "base.", "macros.", *kinds)):
            environment.get_template(name)


def plan_report(spec: Spec, fitted: FittedCard, options: Options, card: str) -> Iterator[PrintTask]:
    if fitted.evidence and fitted.verification:
        saved, paper = fitted.saved, choose_paper("sheet", options.paper)
        result = fitted.verification.systems[saved.system]
        make = partial(build_report, spec, saved, result, fitted.evidence, paper)
        yield PrintTask(REPORT, make, PrintSettings("report", "en", saved.system, paper), card)


def plan_pages(
    spec: Spec,
    fitted: FittedCard,
    options: Options,
    card: str,
    earlier: list[PrintSettings],
    notes: list[str],
    *,
    pages: bool,
) -> list[PrintTask]:
    """The PDFs that are asked for, and those already in the folder, which must not be left out of date."""
    assert fitted.verification
    results = fitted.verification.systems
    languages: dict[str, Language] = {}

    def job(settings: PrintSettings) -> Job:
        if settings.lang not in languages:
            languages[settings.lang] = load_language(settings.lang, spec)
        rule, result = fitted.saved.rule(settings.units), results[settings.units]
        return Job(
            spec,
            rule,
            result,
            languages[settings.lang],
            settings.kind,
            settings.paper,
            settings.draft,
            settings.bleed,
        )

    tasks: dict[str, PrintTask] = {}
    for settings in _asked(spec, fitted.saved.system, options) if pages else ():
        each = job(settings)
        if each.passed(each.main_aid):
            path = f"{each.language.code}/{settings.kind}.pdf"
            tasks[path] = PrintTask(path, partial(build_document, each), settings, card)
        elif options.only:
            raise each.explain_refusal()
    for settings in earlier:
        if (path := f"{settings.lang}/{settings.kind}.pdf") not in tasks and settings.kind in KINDS:
            with suppress(InputError):
                if settings.paper in PAPERS and (each := job(settings)).passed(each.main_aid):
                    tasks[path] = PrintTask(path, partial(build_document, each), settings, card, asked=False)
    result = results[fitted.saved.system]
    for name, aid in result.aids.items():
        if not aid.passed:
            verb = "are" if name.endswith("s") else "is"
            notes.append(f"The {name} {verb} left out. {explain_aid_failure(aid, result.tolerance)}")
    return list(tasks.values())


def _asked(spec: Spec, units: str, options: Options) -> Iterator[PrintSettings]:
    for lang in list_language_codes(options.lang, spec):
        for kind in KINDS:
            if options.wants(kind):
                imposed = options.impose if kind == "card" else None
                paper = choose_paper(kind, options.paper, alone=options.only == ("card",))
                yield PrintSettings(
                    kind, lang, units, paper, imposed, options.bleed, options.png, options.draft
                )
