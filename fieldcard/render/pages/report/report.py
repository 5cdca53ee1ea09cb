"""report.pdf: the evidence, for the vet who approves the card."""

from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Document, Layout
from fieldcard.render.drawing.plots import Bars, loss_curve, scatter_plots
from fieldcard.render.drawing.svg import Svg
from fieldcard.render.pages.report import accuracy
from fieldcard.render.pages.report import method as making
from fieldcard.render.pages.report.subgroups import breakdowns
from fieldcard.render.paper import PAPERS
from fieldcard.render.parts.names import column_name, heading
from fieldcard.render.summary import equation_lines
from fieldcard.rule.card import Card
from fieldcard.rule.search import Search
from fieldcard.spec import Spec
from fieldcard.verify.gates.accuracy import DANGEROUS_SHARE
from fieldcard.verify.gates.weak_spots import MARGIN
from fieldcard.verify.intervals import CONFIDENCE
from fieldcard.verify.record import SystemResult
from fieldcard.verify.verdict import Evidence

MOST_PAGES = 80  # eight adjustments of 200 boxes each; a usual report has three
GUTTER = 8  # mm between columns


def build_report(spec: Spec, saved: Card, result: SystemResult, evidence: Evidence, paper: str) -> Document:
    words, assets, rule = Words(Language()), Assets.of(spec), saved.rule()
    page = PAPERS[paper]._replace(margin=14, type_size=9.5)
    half = (page.text_width - GUTTER) / 2

    def new_svg(width: float, height: float) -> Svg:
        return Svg(width, height, assets.fonts, words.digits)

    judged, estimates = evidence.judged
    lines = equation_lines(spec, rule)
    subgroups = breakdowns(spec, rule, result, words)
    intervals = [aid.interval for aid in result.aids.values() if aid.score]
    intervals += [each.interval for breakdown in subgroups for _, each in breakdown.subgroups]
    bars = Bars.spanning(new_svg, round(0.24 * page.text_width), intervals, result.share)
    context = {
        "kind": "report",
        "draft": False,
        "title": words.text(spec.title),
        "version": words.say("version", code=result.code),
        "card": spec.card.model_dump(include={"population", "cautions", "credit", "organisation"}),
        "origin": rule.origin and vars(rule.origin),
        "system": rule.system,
        "target": heading(spec, words, rule.target.column, rule.target.unit),
        "steps": lines[: len(lines) - len(rule.adjustments)],
        "adjustments": lines[len(lines) - len(rule.adjustments) :],
        "ranges": [
            (column_name(spec, words, m.column), words.with_unit(words.span(m.low, m.high), m.unit))
            for m in rule.measures
        ],
        "method": result.method,
        "tolerance": words.number(result.tolerance, after="%"),
        "required": words.number(result.share, after="%"),
        "allowed": words.number(DANGEROUS_SHARE, after="%"),
        "confidence": words.number(CONFIDENCE, after="%"),
        "danger": rule.loss.danger,
        "errs_safe": result.errs_safe,
        "margin": MARGIN,
        "verdict": accuracy.verdict(rule, result, words),
        "gates": [
            (prefix + gate.name, gate.figure.replace("-0.", "−0."), gate.limit, gate.passed)
            for prefix, each in (("", result.steps), ("dose ", result.dose))
            for gate in (each.gates if each else ())
        ],
        "plots": scatter_plots(new_svg, (half, 0.9 * half), judged.actual, estimates, result.tolerance),
        "scale": bars.scale(),
        "aids": accuracy.aid_rows(rule, result, bars, words),
        "subgroups": accuracy.subgroup_rows(subgroups, rule, result, bars, words),
        "comparison": accuracy.comparison(rule, result, words),
        "dose": accuracy.dose_chain(spec, result, words),
        "rows": making.rows_used(evidence.holdout),
        "loss": {
            "name": rule.loss.name,
            "times": words.number(
                max(rule.loss.over, rule.loss.under) / min(rule.loss.over, rule.loss.under)
            ),
            "link": rule.link,
            "curve": loss_curve(new_svg(half, 42), rule, result.tolerance),
        },
        "search": making.search_rows(saved.searches.get(rule.system, Search()), words),
        "formulas": making.write_formulas(spec, rule),
        "numbers": making.exact_and_printed(spec, rule, words),
    }
    layouts = (Layout("flowing", MOST_PAGES, elastic=False),)
    return Document("report.pdf", "report.html", context, layouts, page, words, assets, (result.code,))
