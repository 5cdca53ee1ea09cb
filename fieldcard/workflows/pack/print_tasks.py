"""Decide which PDFs a folder should hold, and print each one."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.language.load import list_language_codes, load_language
from fieldcard.render.document import Document
from fieldcard.render.job import Job
from fieldcard.render.pages.registry import build_document
from fieldcard.render.paper import KINDS, PAPERS, choose_paper
from fieldcard.render.pdf.imposition import impose
from fieldcard.render.pdf.previews import draw_previews
from fieldcard.render.pdf.system_libraries import load_weasyprint
from fieldcard.render.templating import load_shipped_environment
from fieldcard.rule.card import Card
from fieldcard.spec import Spec
from fieldcard.verify.verification import Verification
from fieldcard.workflows.pack.options import ONLY, Options
from fieldcard.output.manifest import ManifestEntry, PrintSettings, Product, make_product


class PrintTask(NamedTuple):
    make: Callable[[], Document]
    settings: PrintSettings
    asked: bool = True  # if not, it is only being kept up to date, and is dropped should that fail

    def produce(self, path: str, card: str, earlier: Product | None, *, check: bool) -> Product:
        """Return the files, printed afresh only if their source has changed. A check prints nothing."""
        document = self.make()
        source = fingerprint((document.fingerprint(), self.settings))
        document.words.refuse_gaps(card, draft=self.settings.draft)
        if earlier and earlier.entry.source == source:
            return earlier
        if check:
            return make_product("", {})
        load_weasyprint()
        from fieldcard.render.pdf.printing import print_document

        pdf, pages, reads = print_document(document)
        files, stem = {path: pdf}, path.removesuffix(".pdf")
        if self.settings.impose:
            files[f"{stem}-imposed.pdf"] = impose(pdf, self.settings.impose)
        if self.settings.png:
            files |= {f"{stem}-{number}.png": image for number, image in enumerate(draw_previews(pdf), 1)}
        marks, reads = make_product(source, files).entry.files, dict(sorted(reads.items()))
        return Product(ManifestEntry(source, marks, self.settings, reads), files, pages)


def warm_up(options: Options, *, fonts: bool) -> None:
    """Load what printing needs. Pango may start threads when it loads fonts, so no fork may follow that."""
    with suppress(InputError):  # printing will say so, if there turns out to be anything to print
        load_weasyprint()
        from fieldcard.render.pdf import printing

        printing.warm_up(fonts=fonts)
    environment = load_shipped_environment()
    for name in environment.list_templates(["html"]):
        if name.startswith(("parts/", "base.", "macros.", *(options.only or ONLY))):
            environment.get_template(name)


def plan_pages(
    spec: Spec, saved: Card, verification: Verification, options: Options | None, earlier: list[PrintSettings]
) -> dict[str, PrintTask]:
    """Plan the PDFs that `options` ask for, and the `earlier` ones, which must not be left out of date."""
    tasks: dict[str, PrintTask] = {}
    load = cache(partial(load_language, spec=spec))

    def add(each: PrintSettings, *, asked: bool) -> None:
        rule, result = saved.rule(each.units), verification.systems[each.units]
        job = Job(spec, rule, result, load(each.lang), each.kind, each.paper, each.draft, each.bleed)
        if job.passed(job.main_aid):
            task = PrintTask(partial(build_document, job), each, asked)
            tasks.setdefault(f"{job.language.code}/{each.kind}.pdf", task)
        elif asked and options and options.only:
            raise job.explain_refusal()

    if options:
        for lang, kind in product(list_language_codes(options.lang, spec), filter(options.wants, KINDS)):
            paper = choose_paper(kind, options.paper, alone=options.only == ("card",))
            finish = (options.impose if kind == "card" else None, options.bleed, options.png, options.draft)
            add(PrintSettings(kind, lang, saved.system, paper, *finish), asked=True)
    for settings in earlier:
        if settings.kind in KINDS and settings.paper in PAPERS:
            with suppress(InputError):
                add(settings, asked=False)
    return tasks
