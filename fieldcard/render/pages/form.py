"""A blank form for recording weighed animals. Typed up, its headings are ones that `validate` knows."""

from string import ascii_uppercase

from markupsafe import Markup

from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.table import header_key
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.language.codes import same_language
from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Document, Layout, TemplateData
from fieldcard.render.paper import PAPERS
from fieldcard.render.parts.names import Names, find_span, name_band
from fieldcard.rule import Adjustment, Group, Rule
from fieldcard.rule.levels import level_key, level_number, level_span, level_text
from fieldcard.rule.units import choose_unit, known_unit
from fieldcard.rule.wording import ColumnWording
from fieldcard.spec import Spec
from fieldcard.spec.columns import AdjustSpec, ColumnSpec

ROWS = 50  # some will be outside the card's limits, or spoilt
MOST_UPRIGHT = 6  # columns to write in; more need the page turned
MOST_PAGES = 12


def build_form(spec: Spec, assets: Assets, rule: Rule | None, paper: str, language: Language) -> Document:
    """Build the form for a rule's columns, or without a rule for every column of the spec."""
    words = Words(language, spec.card.written_in)
    system = rule.system if rule else (*spec.card.units, spec.own_system)[0]
    units = {m.column: m.unit for m in rule.measures} | {rule.target.column: rule.target.unit} if rule else {}
    boxes = {a.column: a for a in rule.adjustments} if rule else {a.column: _stated(a) for a in spec.adjust}

    parts = [
        part
        for part in (spec.target, *spec.measure, *spec.adjust)
        if not rule or part.column in units | boxes
    ]
    wording = {part.column: ColumnWording(part.column, part.name) for part in parts}
    naming = Names(words, wording, {part.column: part.unit for part in parts})
    names = {part.column: naming.column(part.column).striptags() for part in parts}

    def column(part: ColumnSpec, unit: str) -> TemplateData:
        if not _is_translated(words):
            return {"header": header(part.column, unit), "label": _unless_same(part.label, part.column)}
        name, heading = (
            names[part.column],
            names[part.column] + (f" ({words.unit(unit).striptags()})" if unit else ""),
        )
        others = (text for other in names if other != part.column for text in (other, names[other]))
        # A heading that could not be read back gives way to the column's own name.
        if header_key(name) in map(header_key, others) or (unit and split_unit(heading)[0] != name):
            return {"header": words.proper(header(part.column, unit)), "label": name}
        return {"header": heading, "label": ""}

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
        | {
            "how": words.text(part.how),
            "guide": [(_name(part, k, words), words.text(v)) for k, v in part.guide.items()],
        }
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
        "version": words.say("version", code=rule.code) if rule else words.say("form_purpose"),
        "measures": measures,
        "adjustments": adjustments,
        "target": measured(spec.target),
        "weighed": bool(unit and unit.quantity == "mass"),
        "cautions": [words.text(text) for text in spec.card.cautions],
        "command": words.proper("fieldcard validate rule.json FILE"),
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


def _is_translated(words: Words) -> bool:
    """In the spec's own language, a form keeps the file's spellings, so that a build can read it too."""
    return not same_language(words.language.code, words.written_in)


def _name(part: AdjustSpec, level: str, words: Words) -> Markup:
    """Write a level as it is to be typed up."""
    if _is_translated(words) and any(map(str.isalpha, level)):
        return words.text(part.named.get(level_key(level), level))
    return words.unmirrored(level)


def _unless_same(name: str, typed: str) -> str:
    return "" if name.casefold() == typed.casefold() else name


def _stated(part: AdjustSpec) -> Adjustment:
    return Adjustment(part.column, tuple(Group(tuple(map(level_text, g))) for g in part.groups or ()), 0)


def _allowed(part: AdjustSpec, adjustment: Adjustment, words: Words) -> TemplateData:
    """Describe the values that an adjustment takes, spelt as they must be typed up."""
    levels = [level for group in adjustment.groups for level in group.levels]
    banded = bool(levels) and all(level_span(each) and level_number(each) is None for each in levels)
    span = find_span(adjustment.groups) if adjustment.groups and not levels else None
    typed = [_name(part, level, words) for level in levels]
    if len({level_key(name.striptags()) for name in typed}) < len(levels):  # two share a translation
        typed = list(map(words.proper, levels))
    meant = [part.named.get(level_key(level), level) for level in levels]
    notes = [words.text(name).striptags() if any(map(str.isalpha, name)) else "" for name in meant]
    brief = Markup(" · ").join(typed)
    return {
        "levels": [
            (name, _unless_same(note, name.striptags())) for name, note in zip(typed, notes, strict=True)
        ],
        "banded": banded,
        "span": name_band(words, adjustment, *span) if span else Markup(),
        "brief": brief if len(brief.striptags()) <= 40 else "",
    }
