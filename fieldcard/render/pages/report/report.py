"""report.pdf: the evidence, for the vet who approves the card."""

from functools import partial
from typing import NamedTuple

from fieldcard.aids.steps import STEPS
from fieldcard.language.language import Language
from fieldcard.language.report_words import ReportWords
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Document, Layout, TemplateData
from fieldcard.render.doses.dose_text import describe_doses
from fieldcard.render.doses.drug_words import write_scale_note
from fieldcard.render.drawing.plots import Bars, draw_loss_curve, draw_scatter_plots
from fieldcard.render.drawing.svg import Svg
from fieldcard.render.pages.report import accuracy, method
from fieldcard.render.pages.report.subgroups import describe_subgroups
from fieldcard.render.paper import PAPERS
from fieldcard.render.parts.names import Names
from fieldcard.render.parts.notes import write_made_for
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.summary import write_equation
from fieldcard.rule import Rule
from fieldcard.rule.card import Card
from fieldcard.rule.loss import DANGEROUS_SHARE
from fieldcard.rule.search_record import SearchRecord
from fieldcard.rule.wording import ColumnWording
from fieldcard.verify.gates.weak_spots import MARGIN
from fieldcard.verify.intervals import CONFIDENCE
from fieldcard.verify.record import SystemResult
from fieldcard.verify.verdict import Evidence

MOST_PAGES = 80  # eight adjustments of 200 boxes each; a usual report has three
GUTTER = 8  # mm between columns


class ReportColumns(NamedTuple):
    """A report may name these columns of the data, whether or not the card uses them."""

    adjustments: dict[str, tuple[ColumnWording, str]]  # by column: its wording and its unit
    others: tuple[str, ...]


def build_report(
    saved: Card,
    assets: Assets,
    result: SystemResult,
    evidence: Evidence,
    columns: ReportColumns,
    paper: str,
    language: Language | None = None,
) -> Document:
    """Build the report, which is in English unless a language is given."""
    rule, code = saved.rule(), language.code if language else "en"
    wording, drugs = rule.wording, (dose.drug for dose in result.doses)
    assert wording
    names_kept = {*columns.adjustments, *columns.others, *drugs}
    words = ReportWords(language, wording.written_in, names_kept) if language else ReportWords(Language())
    names = _name_columns(rule, columns, words.card)
    page = PAPERS[paper]._replace(margin=14, type_size=9.5)
    half = (page.text_width - GUTTER) / 2
    new_svg = partial(Svg, fonts=assets.fonts, digits=words.digits)
    (judged, estimates), unit = evidence.judged, rule.error_unit
    plots = draw_scatter_plots(new_svg, (half, 0.9 * half), judged.actual, estimates, result.tolerance, unit)
    lines = list(map(words.formula, write_equation(rule, names)))
    spans = [words.with_unit(words.span(m.low, m.high), m.unit) for m in rule.measures]
    over, under = rule.loss.over, rule.loss.under
    intervals = [aid.interval for aid in result.aids.values() if aid.score]
    intervals += [each.interval for each in result.subgroups]
    bars = Bars(new_svg, round(0.24 * page.text_width), intervals, result.share)
    inputs = PageInputs(rule, result, words.card, assets, page, STEPS.id)
    context: TemplateData = {
        "kind": "report",
        "draft": False,
        "title": words.card.text(wording.title),
        "version": words.say("version", code=result.code),
        "card": {
            "population": write_made_for(words.card, wording.population),
            "earlier_population": write_made_for(words.card, rule.origin.population) if rule.origin else "",
            "cautions": list(map(words.card.text, wording.cautions)),
            "credit": wording.credit,
            "organisation": saved.look.organisation,
        },
        "phrase": words.phrase,
        "formula": words.formula,
        "model_made": [] if code == "en" else [words.say("model_made"), Words(Language()).say("model_made")],
        "origin": rule.origin and vars(rule.origin),
        "system": rule.system,
        "target": names.heading(rule.target.column),
        "steps": lines[: len(lines) - len(rule.adjustments)],
        "adjustments": lines[len(lines) - len(rule.adjustments) :],
        "ranges": list(zip(map(names.column, rule.ranges), spans, strict=True)),
        "method": result.method,
        "tolerance": words.error(result.tolerance, unit),
        "absolute": unit.absolute,
        "error_unit": words.unit(unit.unit),
        "required": words.number(result.share, after="%"),
        "allowed": words.number(DANGEROUS_SHARE, after="%"),
        "confidence": words.number(CONFIDENCE, after="%"),
        "danger": rule.loss.danger,
        "errs_safe": result.errs_safe,
        "margin": MARGIN,
        "verdict": accuracy.describe_verdict(rule, result, words),
        "gates": [
            (*map(words.phrase, (g.name, g.figure.replace("-0.", "−0."), g.limit)), g.passed)
            for g in result.gates
        ],
        "plots": plots,
        "advice": [words.paragraph(paragraph) for paragraph in evidence.advice],
        "scale": bars.scale(),
        "aids": accuracy.describe_aids(rule, result, bars, words),
        "subgroups": describe_subgroups(result.subgroups, rule, names, bars, words),
        "comparison": accuracy.describe_comparison(rule, result, words),
        "doses": accuracy.describe_doses_given(evidence.drugs, result, words),
        "dose_chart": result.passed and describe_doses(inputs),
        "scale_note": rule.doses and write_scale_note(words.card, rule.doses, rule.target.unit),
        "chart_room": (page.text_width, 0.5 * page.height, page.type_size, page.type_size),
        "not_for_use": inputs.write_not_for_use(),
        "rows": method.describe_rows(evidence.holdout),
        "loss": {
            "name": rule.loss.name,
            "times": words.number(max(over, under) / min(over, under)),
            "link": rule.link,
            "curve": draw_loss_curve(new_svg(half, 42), rule, result.tolerance, judged.actual),
        },
        "search": method.describe_search(saved.searches.get(rule.system, SearchRecord()), words),
        **method.describe_numbers(rule, names, words),
    }
    layouts = (Layout("flowing", MOST_PAGES, elastic=False),)
    return Document("report.pdf", "report.html", context, layouts, page, words, assets, (result.code,))


def _name_columns(rule: Rule, stated: ReportColumns, words: Words) -> Names:
    """Name the card's columns, and also any adjustment that the fit left out, since its levels are scored."""
    own = Names.of(rule, words)
    columns = {column: wording for column, (wording, _) in stated.adjustments.items()}
    units = {column: unit for column, (_, unit) in stated.adjustments.items()}
    return Names(words, {**columns, **own.columns}, {**units, **own.units})
