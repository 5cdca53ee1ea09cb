"""A blank form for recording weighed animals. Typed up, its headings are ones that `validate` knows."""

from string import ascii_uppercase

from markupsafe import Markup

from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Document, Layout, TemplateData
from fieldcard.render.paper import PAPERS
from fieldcard.render.parts.names import find_span, name_band
from fieldcard.rule import Adjustment, Group, Rule
from fieldcard.rule.levels import level_key, level_number, level_span, level_text
from fieldcard.rule.units import choose_unit, known_unit
from fieldcard.spec import Spec
from fieldcard.spec.columns import AdjustSpec, ColumnSpec

ROWS = 50  # some will be outside the card's limits, or spoilt
MOST_UPRIGHT = 6  # columns to write in; more need the page turned
MOST_PAGES = 12


def build_form(spec: Spec, rule: Rule | None, paper: str) -> Document:
    """Build the form for a rule's columns, or without a rule for every column of the spec."""
    words, assets = Words(Language()), Assets.of(spec)
    system = rule.system if rule else (*spec.card.units, spec.own_system)[0]
    units = {m.column: m.unit for m in rule.measures} | {rule.target.column: rule.target.unit} if rule else {}
    boxes = {a.column: a for a in rule.adjustments} if rule else {a.column: _stated(a) for a in spec.adjust}

    def column(part: ColumnSpec, unit: str) -> TemplateData:
        return {"header": header(part.column, unit), "label": _unless_same(part.label, part.column)}

    def measured(part: ColumnSpec) -> TemplateData:
        stated = part.unit if system == spec.own_system else choose_unit(system, part.unit)
        return column(part, units.get(part.column, stated))

    used = [measure for measure in spec.measure if not rule or measure.column in units]
    measures = [
        measured(measure) | {"letter": letter, "how": words.text(measure.how), "mark": measure.mark}
        for letter, measure in zip(ascii_uppercase, used, strict=False)
    ]
    adjustments = [
        column(part, part.unit)
        | _allowed(part, boxes[part.column], words)
        | {"how": words.text(part.how), "guide": list(part.guide.items())}
        for part in spec.adjust
        if part.column in boxes
    ]
    page = PAPERS[paper]._replace(type_size=0.92 * PAPERS[paper].type_size)
    page = page.turned() if len(measures) + len(adjustments) >= MOST_UPRIGHT else page
    height = min(4.6 * page.type_size, 0.38 * page.text_width / assets.drawing_shape)
    unit = known_unit(spec.target.unit)
    context: TemplateData = {
        "kind": "form",
        "draft": False,
        "title": words.text(spec.title),
        "version": words.say("version", code=rule.code) if rule else words.text("Recording form"),
        "measures": measures,
        "adjustments": adjustments,
        "target": measured(spec.target),
        "weighed": bool(unit and unit.quantity == "mass"),
        "cautions": [words.text(text) for text in spec.card.cautions],
        "least": MIN_TEST_ROWS,
        "numbers": range(1, ROWS + 1),
        "drawing_size": f"height:{height:.1f}mm;width:{height * assets.drawing_shape:.1f}mm",
    }
    layouts = (Layout("flowing", MOST_PAGES, elastic=False),)
    return Document("form.pdf", "form.html", context, layouts, page, words, assets)


def header(column: str, unit: str) -> str:
    """Return the column's own name, with the unit where that can be read back."""
    name, stated = split_unit(column)
    if stated and (not known_unit(stated) or known_unit(stated) == known_unit(unit) or not known_unit(unit)):
        return column
    return f"{name} ({unit})" if split_unit(f"{name} ({unit})") == (name, unit) else column


def _unless_same(name: str, typed: str) -> str:
    return "" if name.casefold() == typed.casefold() else name


def _stated(part: AdjustSpec) -> Adjustment:
    return Adjustment(part.column, tuple(Group(tuple(map(level_text, g))) for g in part.groups or ()), 0)


def _allowed(part: AdjustSpec, adjustment: Adjustment, words: Words) -> TemplateData:
    """Describe the values that an adjustment takes, spelt as they must be typed up."""
    named = part.named
    levels = [level for group in adjustment.groups for level in group.levels]
    banded = bool(levels) and all(level_span(each) and level_number(each) is None for each in levels)
    span = find_span(adjustment.groups) if adjustment.groups and not levels else None
    return {
        "levels": [(level, _unless_same(named.get(level_key(level), ""), level)) for level in levels],
        "banded": banded,
        "span": name_band(words, adjustment, *span) if span else Markup(),
        "brief": ", ".join(levels) if len(", ".join(levels)) <= 40 else "",
    }
