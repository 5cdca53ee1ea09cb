"""A blank form for recording weighed animals. Typed up, its headings are ones that `validate` knows."""

from string import ascii_uppercase
from typing import NamedTuple, Self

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
from fieldcard.rule import Adjustment, Rule
from fieldcard.rule.levels import level_key, level_number, level_span
from fieldcard.rule.units import known_unit
from fieldcard.rule.wording import ColumnWording, Wording

ROWS = 50  # some will be outside the card's limits, or spoilt
MOST_UPRIGHT = 6  # columns to write in; more need the page turned
MOST_PAGES = 12


class FormColumns(NamedTuple):
    """The columns that a form records, and the card's words for them."""

    wording: Wording
    units: dict[str, str]  # by column: the target, the measures, and then the adjustments
    adjustments: tuple[Adjustment, ...]
    code: str  # the card's version, if it has been fitted

    @classmethod
    def of(cls, rule: Rule, wording: Wording | None = None, title: str = "") -> Self:
        units = {rule.target.column: rule.target.unit} | {part.column: part.unit for part in rule.measures}
        units |= {part.column: part.unit for part in rule.adjustments}
        bare = Wording(title, tuple(ColumnWording(column, column) for column in units))  # for format 1
        return cls(wording or rule.wording or bare, units, rule.adjustments, rule.code)


def build_form(columns: FormColumns, assets: Assets, paper: str, language: Language) -> Document:
    wording, units, boxes, code = columns
    words, parts = Words(language, wording.written_in), {column: wording.of(column) for column in units}
    naming = Names(words, parts, units)
    names = {column: naming.column(column).striptags() for column in units}

    def describe(column: str) -> TemplateData:
        part, name, unit = parts[column], names[column], units[column]
        shown: TemplateData = {"how": words.text(part.how), "mark": part.mark}
        shown["guide"] = [(_name(part, level, words), words.text(text)) for level, text in part.guide]
        if not _is_translated(words):
            return shown | {"header": header(column, unit), "label": _unless_same(part.label, column)}
        heading = name + (f" ({words.unit(unit).striptags()})" if unit else "")
        others = (text for other in names if other != column for text in (other, names[other]))
        # A heading that could not be read back gives way to the column's own name.
        if header_key(name) in map(header_key, others) or (unit and split_unit(heading)[0] != name):
            return shown | {"header": words.proper(header(column, unit)), "label": name}
        return shown | {"header": heading, "label": ""}

    target, *measured = [*units][: len(units) - len(boxes)]
    measures = [describe(column) | {"letter": ascii_uppercase[i]} for i, column in enumerate(measured)]
    adjustments = [describe(each.column) | _allowed(parts[each.column], each, words) for each in boxes]
    page = PAPERS[paper]._replace(type_size=0.92 * PAPERS[paper].type_size)
    page = page.turned() if len(measures) + len(adjustments) >= MOST_UPRIGHT else page
    height = min(4.6 * page.type_size, 0.38 * page.text_width / assets.drawing_shape)
    unit = known_unit(units[target])
    context: TemplateData = {
        "kind": "form",
        "draft": False,
        "title": words.text(wording.title),
        "version": words.say("version", code=code) if code else words.say("form_purpose"),
        "measures": measures,
        "adjustments": adjustments,
        "target": describe(target),
        "weighed": bool(unit and unit.quantity == "mass"),
        "cautions": [words.text(text) for text in wording.cautions],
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


def _name(part: ColumnWording, level: str, words: Words) -> Markup:
    """Write a level as it is to be typed up."""
    if _is_translated(words) and any(map(str.isalpha, level)):
        return words.text(dict(part.names).get(level_key(level), level))
    return words.unmirrored(level)


def _unless_same(name: str, typed: str) -> str:
    return "" if name.casefold() == typed.casefold() else name


def _allowed(part: ColumnWording, adjustment: Adjustment, words: Words) -> TemplateData:
    """Describe the values that an adjustment takes, spelt as they must be typed up."""
    levels = [level for group in adjustment.groups for level in group.levels]
    banded = bool(levels) and all(level_span(each) and level_number(each) is None for each in levels)
    span = find_span(adjustment.groups) if adjustment.groups and not levels else None
    typed = [_name(part, level, words) for level in levels]
    if len({level_key(name.striptags()) for name in typed}) < len(levels):  # two share a translation
        typed = list(map(words.proper, levels))
    meant = [dict(part.names).get(level_key(level), level) for level in levels]
    notes = [words.text(name).striptags() if any(map(str.isalpha, name)) else "" for name in meant]
    brief = Markup(" · ").join(typed)
    return {
        "levels": list(zip(typed, map(_unless_same, notes, map(Markup.striptags, typed)), strict=True)),
        "banded": banded,
        "span": name_band(words, adjustment, *span) if span else Markup(),
        "brief": brief if len(brief.striptags()) <= 40 else "",
    }
