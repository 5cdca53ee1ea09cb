"""Gather what each kind of PDF shows."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from fieldcard.aids.nomogram import Nomogram
from fieldcard.aids.samples import example
from fieldcard.aids.steps import Steps
from fieldcard.aids.table import Table
from fieldcard.aids.tape import Tape
from fieldcard.language.words import Words
from fieldcard.render import working
from fieldcard.render.assets import Assets
from fieldcard.render.chart import Chart
from fieldcard.render.document import Document, Layout
from fieldcard.render.dose_table import dose_table
from fieldcard.render.grid import blocks
from fieldcard.render.job import Job
from fieldcard.render.notes import likely_range, notes, trend_sentences
from fieldcard.render.paper import PAPERS, WALL, Paper
from fieldcard.render.strips import CHECK_LENGTH, check_ruler, strips

Context = dict[str, Any]
Page = tuple[Paper, tuple[Layout, ...], Context]
ROW_HEIGHT = 7.5  # mm, of a write-in row


def document(job: Job) -> Document:
    words = Words(job.language, job.spec.card.written_in)
    assets, steps = Assets.of(job.spec), job.aid("steps", Steps)
    paper, layouts, context = _PAGES[job.kind](job, words, assets, steps)
    context |= notes(job, words) | {
        "kind": job.kind,
        "draft": job.draft,
        "measures": working.measures(job, words, steps),
        "adjustments": working.adjustments(job, words, steps),
        "calculation": working.calculation(job, words, steps),
        "animal": working.example_animal(job, words),
        "letter": letter,
    }
    name = f"{job.language.code}/{job.kind}.pdf"
    return Document(
        name, f"{job.kind}.html", context, layouts, paper, words, assets, (job.rule.code,), job.bleed
    )


def letter(name: str) -> Markup:
    return Markup('<b class="letter">{}</b>').format(name) if name else Markup()


def _chart(chart: Chart, width: float, tallest: float) -> Context:
    return {
        "instructions": chart.instructions(letter),
        "least": chart.least_height,
        "most": max(tallest, chart.least_height),
        "width": f"{width:.2f}mm",
        "draw": lambda height: chart.draw(width, height),
    }


def _with_steps(
    job: Job, words: Words, assets: Assets, steps: Steps, paper: Paper, widths: tuple[float, float]
) -> Context:
    """What the card and the sheet share. `widths` are the drawing's and the chart's."""
    uses, chart = job.spec.card.uses, None
    if job.passed("pocket nomogram"):
        nomogram = job.aid("pocket nomogram", Nomogram)  # type: ignore[type-abstract]
        # A lone scale leaves room for the notes beside it.
        slim = job.kind == "card" and len(job.rule.measures) == 1
        width = max(0.5 * widths[1], nomogram.least_width) if slim else widths[1]
        chart = _chart(Chart(job, words, assets.fonts, steps, nomogram), width, 130 * paper.zoom) | {
            "slim": slim
        }
        count = job.result.aids["pocket nomogram"].accuracy
        chart["accuracy"] = "" if count is None else words.say("accuracy_chart", count=count)
    after = 1 + bool(steps.work)
    tallest = min(widths[0] / assets.drawing_shape, 0.85 * widths[0])
    heading = 11 * paper.zoom  # of the write-in rows
    return {
        "chart": chart,
        "example": working.keyed_example(job, words, steps),
        "has_table": job.passed("table"),
        "compare": "compare" in uses,
        "insights": [
            *(trend_sentences(job.spec, job.rule, words) if "trend" in uses else []),
            *(likely_range(job.result, words) if "range" in uses else []),
        ],
        "doses": dose_table(job, words, 2 if job.kind == "card" else 4),
        "step_numbers": {"tick": after + 1, "total": after + 2, "compare": after + 1 + 2 * bool(steps.total)},
        "drawing_room": (min(29 * paper.zoom, tallest), tallest),
        "drawing_size": lambda height: f"height:{height}mm;width:{height * assets.drawing_shape:.2f}mm",
        "rows_room": lambda least: (heading + least * ROW_HEIGHT if least else 0, paper.height),
        "rows_in": lambda height: range(
            rows if (rows := int((height - heading + 0.1) / ROW_HEIGHT)) > 1 else 0
        ),
    }


def _card(job: Job, words: Words, assets: Assets, steps: Steps) -> Page:
    paper = PAPERS[job.paper]
    paper = paper._replace(type_size=12.5) if job.paper == "a5" else paper
    sides = 3 if job.result.dose else 2
    layouts = (Layout("roomy", sides), Layout("tight", sides), Layout("flowing", sides + 2))
    return (
        paper,
        layouts,
        _with_steps(job, words, assets, steps, paper, (0.52 * paper.text_width, paper.text_width)),
    )


def _sheet(job: Job, words: Words, assets: Assets, steps: Steps) -> Page:
    paper = PAPERS[job.paper]
    half = 0.48 * paper.text_width
    pages = 2 if job.result.dose else 1
    layouts = (Layout("roomy", pages), Layout("tight", pages), Layout("flowing", pages + 2))
    return paper, layouts, _with_steps(job, words, assets, steps, paper, (half, half))


def _nomogram(job: Job, words: Words, assets: Assets, steps: Steps) -> Page:
    paper = PAPERS[job.paper]
    nomogram = job.aid(job.main_aid, Nomogram)  # type: ignore[type-abstract]
    second = job.aid("second scales", Nomogram) if job.paper in WALL and job.passed("second scales") else None  # type: ignore[type-abstract]
    second = second if type(second) is type(nomogram) else None
    beside = paper.text_width > 125
    width = max(nomogram.size.width, 0.68 * paper.text_width) if beside else paper.text_width
    base = nomogram.base(job.rule.readings(example(job.rule)), 0)
    context = {
        "beside": beside,
        "chart": _chart(Chart(job, words, assets.fonts, steps, nomogram, second), width, paper.height),
        "example": working.looked_up_example(job, words, base),
        "second": second
        and {
            "unit": words.unit(second.unit(job.rule.target.unit)),
            "values": [[working.effect(job.rule, words, value) for value in row] for row in second.effects],
        },
    }
    return paper, (Layout("roomy", 1), Layout("tight", 1), Layout("flowing", 2)), context


def _table(job: Job, words: Words, assets: Assets, steps: Steps) -> Page:
    paper, table = PAPERS[job.paper], job.aid("table", Table)
    found = blocks(job, words, table, paper)
    base = table.cells[table.cell(job.rule.readings(example(job.rule)))]
    keys = ["read_table_points"] * bool(table.totals) + [
        "read_table_up" if table.axes[0].ties_up else "read_table_down"
    ]
    if any(not cell for block in found if block["two_way"] for _, row in block["rows"] for cell in row):
        keys.append("blank_cells")
    context = {
        "blocks": found,
        "instructions": [words.say(key) for key in keys],
        # The typical values of two measures need not make a typical animal.
        "example": working.looked_up_example(job, words, base) if base[0] == base[0] else None,
    }
    rows = sum(len(block["rows"]) + 6 for block in found)
    most = 2 + len(found) + int(rows * 7 * paper.zoom / (paper.height - 40))
    return paper, (Layout("flowing", most, elastic=False),), context


def _tape(job: Job, words: Words, assets: Assets, steps: Steps) -> Page:
    paper = PAPERS[job.paper].turned()._replace(type_size=9.5)
    drawn = strips(job.aid("tape", Tape), words, assets.fonts, paper.text_width)
    context = {
        "strips": drawn,
        "ruler": check_ruler(words, assets.fonts),
        "ruler_length": words.with_unit(words.number(CHECK_LENGTH), "mm"),
    }
    layouts = tuple(Layout(name, 2 + len(drawn) // 6, elastic=False) for name in ("flowing", "bare"))
    return paper, layouts, context


_PAGES: dict[str, Callable[[Job, Words, Assets, Steps], Page]] = {
    "card": _card,
    "sheet": _sheet,
    "nomogram": _nomogram,
    "table": _table,
    "tape": _tape,
}
