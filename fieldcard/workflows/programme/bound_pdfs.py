"""A programme's PDFs. Each is bound from sections, so that a change to one species prints only that one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from fieldcard.errors import VerificationError
from fieldcard.fingerprint import fingerprint
from fieldcard.render.document import Document
from fieldcard.render.pages.approval import build_approval
from fieldcard.render.paper import choose_paper
from fieldcard.render.pdf.binding import join_pdfs, mount_pdfs, pair_for_folding
from fieldcard.render.programme import booklet, training
from fieldcard.verify.failure_messages import TOO_LONG_TO_KEY
from fieldcard.workflows.pack.items import PackItem, PrintSettings, make_item
from fieldcard.workflows.pack.options import PAPERS_LIKE, Options
from fieldcard.workflows.pack.print_tasks import APPROVAL, PrintTask, choose_approval_language, finish_pdf
from fieldcard.workflows.programme.printable import PrintableProgramme
from fieldcard.workflows.programme.species import naming_species


class PdfSection(NamedTuple):
    species: str  # empty for the one section that is about them all
    task: PrintTask


@dataclass(frozen=True)
class BoundPdf:
    sections: tuple[PdfSection, ...]
    settings: PrintSettings
    title: str
    pictures: str  # fingerprint of the species' files, which a page's own fingerprint leaves out
    frame: Callable[[Sequence[int]], Document] | None = None  # of a booklet, given its sections' pages
    asked: bool = True

    def bind(
        self, path: str, printed: Sequence[PackItem], earlier: PackItem | None, *, check: bool
    ) -> PackItem:
        """Return the files, bound afresh only if their source has changed. A check binds nothing."""
        usual = self.frame([2] * len(printed)) if self.frame else None
        parts = [item.entry.source for item in printed], usual and usual.fingerprint()
        source = fingerprint((*parts, self.settings, self.title, self.pictures))
        if earlier and earlier.entry.source == source:
            return earlier
        if check:
            return make_item(source, {})
        pdfs, counts = [pdf for item in printed for pdf in item.contents.values()], [i.pages for i in printed]
        if not (self.frame and usual):
            return finish_pdf(path, join_pdfs(pdfs, self.title), sum(counts), source, self.settings)
        frame = PrintTask(partial(self.frame, counts), _without_finish(self.settings)).produce(path)
        mounts = zip(pdfs, booklet.place_sections(counts)[0], strict=True)
        pdf = mount_pdfs(frame.contents[path], mounts, usual.words.language.rtl)
        return finish_pdf(path, pdf, frame.pages, source, self.settings, pair_for_folding)


def choose_programme_paper(kind: str, asked: tuple[str, ...] = ()) -> str:
    return choose_paper(PAPERS_LIKE[kind], (booklet.USUAL_PAPER, *asked) if kind == "pack" else asked)


def list_wanted_pdfs(
    programme: PrintableProgramme, options: Options, earlier: Iterable[PrintSettings]
) -> Iterator[tuple[str, PrintSettings]]:
    """Yield the path and the settings of each of the programme's own PDFs that the options ask for."""
    kinds = [kind for kind in ("pack", "training", "approval") if options.wants(kind)]
    for kind in kinds:
        codes = programme.list_codes(options.lang)
        if kind == "approval":
            codes = [choose_approval_language(programme.list_codes, options, earlier)]
        paper, is_pack = choose_programme_paper(kind, options.paper), kind == "pack"
        finish = options.impose if is_pack else None, options.bleed and is_pack, options.png, options.draft
        for code in filter(None, codes):
            path = APPROVAL if kind == "approval" else f"{code}/{kind}.pdf"
            yield path, options.choose_settings(PrintSettings(kind, code, "", paper, *finish), earlier)


def plan_bound_pdf(programme: PrintableProgramme, settings: PrintSettings, *, asked: bool = True) -> BoundPdf:
    jobs, saved, plain = {}, programme.programme, _without_finish(settings)
    for name, card in programme.cards.items():
        with naming_species(card.spec):
            job = jobs[name] = card.make_job(replace(settings, kind="card", units=card.card.system))
            if not job.passed(job.main_aid):
                raise VerificationError.of("too long to key", TOO_LONG_TO_KEY, "Simplify it.")

    def each(build: Callable[..., Document], *rest: str) -> list[PdfSection]:
        return [PdfSection(name, PrintTask(partial(build, job, *rest), plain)) for name, job in jobs.items()]

    def shared(build: Callable[..., Document]) -> PdfSection:
        return PdfSection("", PrintTask(partial(build, saved, jobs), plain))

    frame = None
    if settings.kind == "pack":
        sections = [shared(booklet.build_kit), *each(booklet.build_sides)]
        frame = partial(booklet.build_frame, saved, jobs)
    elif settings.kind == "training":
        sections = [shared(training.build_measuring), *each(training.build_practice)]
    else:
        sections = each(build_approval, saved.title)
    pictures = fingerprint([_without_translations(card.card.files) for card in programme.cards.values()])
    return BoundPdf(tuple(sections), settings, saved.title, pictures, frame, asked)


def _without_finish(settings: PrintSettings) -> PrintSettings:
    return replace(settings, impose=None, png=False)


def _without_translations(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if not name.endswith(".po")}
