"""The pocket card and the wall sheet: the pages that show the calculator steps."""

from fieldcard.render.document import Layout
from fieldcard.render.paper import PAPERS, Paper
from fieldcard.render.parts.doses import DoseSides, dose_table
from fieldcard.render.parts.notes import likely_range, trend_sentences
from fieldcard.render.parts.page_inputs import Context, Page, PageInputs, list_layouts
from fieldcard.render.parts.steps import keyed_example

ROW_HEIGHT = 7.5  # mm, of a write-in row


def card(setting: PageInputs) -> Page:
    job = setting.job
    paper, pocket = PAPERS[job.paper], PAPERS["a6"]
    if paper.width > pocket.width:  # the same card, enlarged
        growth = min(paper.text_width / pocket.text_width, paper.height / pocket.height)
        paper = paper._replace(type_size=round(pocket.type_size * growth - 0.05, 1))
    context = _steps(setting, paper, 0.52 * paper.text_width)
    # A lone scale leaves room for the notes beside it.
    context["chart"] = _pocket_chart(setting, paper, paper.text_width, slim=len(job.rule.measures) == 1)
    roomy, tight, *flowing = _layouts(2, context["doses"])
    # Before a side is added, the notes move to the front, and leave the back to a tall chart.
    notes_first = [tight._replace(brief=True)] if context["chart"] else []
    return paper, (roomy, tight, *notes_first, *flowing), context


def sheet(setting: PageInputs) -> Page:
    paper = PAPERS[setting.job.paper]
    half = 0.48 * paper.text_width
    context = _steps(setting, paper, half)
    context["chart"] = _pocket_chart(setting, paper, half, slim=False)
    return paper, _layouts(1, context["doses"]), context


def _layouts(pages: int, doses: DoseSides | None) -> tuple[Layout, ...]:
    """The dose table takes as many more sides as it needs, with fewer rows on each if they do not fit."""
    if not doses:
        return list_layouts(pages, pages + 2)
    usual = pages + len(doses.sides(doses.most_rows))
    fewer = [max(1, int(share * doses.most_rows)) for share in (0.8, 0.5, 0.2)]
    return (
        *list_layouts(usual, usual + 2),
        *(Layout("flowing", pages + 2 + len(doses.sides(rows)), False, {"doses": rows}) for rows in fewer),
    )


def _pocket_chart(setting: PageInputs, paper: Paper, width: float, *, slim: bool) -> Context | None:
    if not setting.job.passed("pocket nomogram"):
        return None
    nomogram, count = setting.nomogram("pocket nomogram"), setting.job.result.aids["pocket nomogram"].accuracy
    chart = setting.chart(nomogram, max(width / 2, nomogram.least_width) if slim else width, 130 * paper.zoom)
    accuracy = "" if count is None else setting.words.say("accuracy_chart", count=count)
    return chart | {"slim": slim, "accuracy": accuracy}


def _steps(setting: PageInputs, paper: Paper, drawing_width: float) -> Context:
    job, words, assets, steps = setting
    uses = job.spec.card.uses
    last = 1 + bool(steps.work)
    heading = 11 * paper.zoom  # of the write-in rows

    def drawing_room(narrow: bool) -> tuple[float, float]:
        width = drawing_width * (0.82 if narrow else 1)
        tallest = min(width / assets.drawing_shape, 0.85 * width)
        return min(29 * paper.zoom, tallest), tallest

    def rows_in(height: float) -> range:
        rows = int((height - heading + 0.1) / ROW_HEIGHT)
        return range(rows if rows > 1 else 0)

    return {
        "example": keyed_example(job, words, steps),
        "has_table": job.passed("table"),
        "compare": "compare" in uses,
        "insights": [
            *(trend_sentences(job.spec, job.rule, words) if "trend" in uses else []),
            *(likely_range(job.result, words) if "range" in uses else []),
        ],
        "doses": dose_table(job, words, paper),
        "step_numbers": {"tick": last + 1, "total": last + 2, "compare": last + (3 if steps.total else 1)},
        "drawing_room": drawing_room,
        "drawing_size": lambda height: f"height:{height}mm;width:{height * assets.drawing_shape:.2f}mm",
        "rows_room": lambda least: (heading + least * ROW_HEIGHT if least else 0, paper.height),
        "rows_in": rows_in,
    }
