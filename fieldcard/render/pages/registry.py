"""From a job to the source of its PDF. To add a kind of PDF, add it to _PAGES and to paper.KINDS."""

from fieldcard.aids.steps.steps import Steps
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Document
from fieldcard.render.job import Job
from fieldcard.render.pages import aid_pages, step_pages
from fieldcard.render.parts import steps as working
from fieldcard.render.parts.notes import notes
from fieldcard.render.parts.page_inputs import PageInputs, letter

_PAGES = {
    "card": step_pages.card,
    "sheet": step_pages.sheet,
    "nomogram": aid_pages.nomogram,
    "table": aid_pages.table,
    "tape": aid_pages.tape,
}


def build_document(job: Job) -> Document:
    words = Words(job.language, job.spec.card.written_in)
    assets, steps = Assets.of(job.spec), job.aid("steps", Steps)
    paper, layouts, context = _PAGES[job.kind](PageInputs(job, words, assets, steps))
    context |= notes(job, words) | {
        "kind": job.kind,
        "draft": job.draft,
        "measures": working.measures(job, words, steps),
        "adjustments": working.adjustments(job, words, steps),
        "calculation": working.calculation(job, words, steps),
        "animal": working.example_animal(job, words),
        "letter": letter,
    }
    name, template = f"{job.language.code}/{job.kind}.pdf", f"{job.kind}.html"
    return Document(name, template, context, layouts, paper, words, assets, (job.rule.code,), job.bleed)
