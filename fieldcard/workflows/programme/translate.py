"""List the texts that a programme prints, each once, for one translation of them all."""

from collections.abc import Mapping
from functools import partial

from fieldcard.exports.programme.text import write_programme_export
from fieldcard.exports.registry import PROGRAMME_EXPORT_FILES
from fieldcard.language.catalogue import Catalogue
from fieldcard.language.language import SHIPPED, Language, LanguageSettings
from fieldcard.language.load import read_catalogues
from fieldcard.language.strings import SourceText
from fieldcard.render.programme.inputs import TITLE_NOTE
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.pack.items import PrintSettings
from fieldcard.workflows.pack.options import PROGRAMME_PDFS, Options
from fieldcard.workflows.pack.stages import FittedCard
from fieldcard.workflows.pack.workers import Submit
from fieldcard.workflows.programme.bound_pdfs import choose_programme_paper, plan_bound_pdf
from fieldcard.workflows.programme.printable import PrintableProgramme
from fieldcard.workflows.translate import collect_text, list_printed_text, sort_texts


def describe_programme_languages(spec: ProgrammeSpec, code: str) -> LanguageSettings:
    """A ready card's title tells the shipped translations that they are being used for animals."""
    first = min(spec.specs.values(), key=lambda each: not each.source.is_bundled)
    return LanguageSettings.of(
        spec.source.translations, first.card.written_in, spec.digits, first.title, code
    )


def read_species_catalogues(spec: ProgrammeSpec, settings: LanguageSettings) -> list[Catalogue]:
    """Read the translations in the folders of the user's own cards, from which the programme's starts."""
    folders = (each.source.files for each in spec.specs.values() if not each.source.is_bundled)
    found = (each for files in folders for each in read_catalogues(settings._replace(files=files)))
    return [each for each in found if each.path.parent != SHIPPED]


def list_programme_text(
    spec: ProgrammeSpec,
    fitted: Mapping[str, FittedCard],
    code: str,
    *,
    form: bool = False,
    exports: bool = False,
    submit: Submit = lambda job: job,
) -> list[SourceText]:
    """List the texts of the programme's own pages, and of every page that its species can have."""
    printable = PrintableProgramme.of(spec, fitted, Options())
    used = {spec.title: SourceText(spec.title, TITLE_NOTE)}
    list_text = partial(list_printed_text, form=form, exports=exports)
    jobs = [submit(partial(list_text, fitted[name], code, own)) for name, own in spec.specs.items()]
    used |= {source.text: source for job in jobs for source in job()}
    for card in printable.cards.values():
        card.languages[code] = Language(code)
    for kind in PROGRAMME_PDFS:
        pdf = plan_bound_pdf(printable, PrintSettings(kind, code, "", choose_programme_paper(kind)))
        # With an odd number of sides to each section, the frame has its pages for records.
        frames = [pdf.frame([1] * len(pdf.sections))] if pdf.frame else []
        for document in (*frames, *(section.task.make() for section in pdf.sections)):
            used = collect_text(document) | used
    for kind in PROGRAMME_EXPORT_FILES if exports else ():
        write_programme_export(kind, [text := printable.gather_text(code)])
        used = text.words.used | used
    return sort_texts(used.values())
