"""What the phone page's script knows of a card. It is the same in every language, as its records are."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from fieldcard.dataset.cases.export_names import name_box, name_with_unit
from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.formulas import JAVASCRIPT
from fieldcard.exports.step_formulas import write_estimate
from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.document import TemplateData
from fieldcard.render.doses.drug_words import DrugText, list_foods
from fieldcard.render.drawing.bands import COLOURS, PATTERNS
from fieldcard.rule import Rule
from fieldcard.rule.drug import Drug
from fieldcard.rule.units import list_spellings


def describe_card(texts: Sequence[CardText], species: str) -> TemplateData:
    """Describe a card, given its text in each language."""
    inputs = replace(texts[0].inputs, words=Words(Language()))
    rule, chart, look = inputs.rule, inputs.rule.doses, inputs.assets.look
    doses = CardText(inputs).doses

    def describe_field(column: str, unit: str, low: float, high: float) -> TemplateData:
        translated = (to_plain(text.words.unit(unit)).strip("\u200e\u200f").lower() for text in texts)
        spellings = sorted({*list_spellings(unit), *translated})
        return {"header": name_with_unit(column, unit), "low": low, "high": high, "spellings": spellings}

    # These ends only settle what a typed number means. A true value beyond them is still recorded.
    ends = (chart.edges[0], chart.edges[-1]) if chart else (-sys.float_info.max, sys.float_info.max)
    target = describe_field(rule.target.column, rule.target.unit, *ends)
    return {
        "about": {
            "species": species,
            "title": inputs.wording.title,
            "code": rule.code,
            "unit": rule.target.unit,
            "note": to_plain(inputs.write_not_for_use()),
            # A record has a date for each of these. With no period stated, it points to the label.
            "foods": (list_foods(chart) or ["meat", "milk"]) if chart else [],
        },
        "measures": [describe_field(m.column, m.unit, m.low, m.high) for m in rule.measures],
        "rows": [
            {
                "header": name_with_unit(row.column, row.unit),
                "boxes": [name_box(row, group) for group in row.groups],
                "effects": effects,
            }
            for row, effects in zip(rule.adjustments, rule.printed.effects, strict=True)
        ],
        "target": target | {"above": 0 if rule.target.positive or chart else -sys.float_info.max},
        "pairs": list_pairs(rule),
        "swappable": list_swappable_pairs(rule),
        "likely": inputs.result.likely,
        "within": inputs.result.tolerance if rule.error_unit.absolute else 0,
        "spans": chart.spans if chart else [],
        "backgrounds": list(map(_write_background, range(len(chart.spans) if chart else 0))),
        "dosesByScale": bool(chart and chart.scale_from is not None),
        "drugs": list(map(_describe_drug, chart.drugs, doses.drugs)) if chart and doses else [],
        "style": f"--accent:{look.accent};--tint:{look.tint};--on-accent:{look.on_accent}",
    }


def list_pairs(rule: Rule) -> list[tuple[int, int]]:
    """List the two measures of each pair limit, by their places."""
    columns = list(rule.ranges)
    return [(columns.index(limit.first), columns.index(limit.second)) for limit in rule.pair_limits]


def list_swappable_pairs(rule: Rule) -> list[tuple[int, int]]:
    """List each two measures that have one unit, by their places."""
    units = [measure.unit for measure in rule.measures]
    return [(a, b) for a, b in combinations(range(len(units)), 2) if units[a] and units[a] == units[b]]


def _write_background(band: int) -> str:
    """Write a band's pattern and colour as CSS."""
    slopes = PATTERNS[band % len(PATTERNS)]
    lines = [f"repeating-linear-gradient({-slope}deg, #333 0 1px, transparent 1px 7px)" for slope in slopes]
    dots = ["radial-gradient(#333 1.5px, transparent 2px) 0 0 / 7px 7px"]
    return ", ".join([*(lines or dots), COLOURS[band % len(COLOURS)]])


def _describe_drug(drug: Drug, english: DrugText) -> TemplateData:
    return {
        "name": drug.name,
        "strength": to_plain(english.strength),
        "route": to_plain(english.route),
        "unit": drug.unit,
        "amounts": drug.amounts,
        "waits": {food: drug.count_days_to_wait(food) for food, _ in drug.withdrawal},
    }


def write_functions(rule: Rule) -> str:
    """Write the rule as JavaScript. Measures and effects go by number, so no user's text becomes code."""
    names = {measure.column: f"x[{index}]" for index, measure in enumerate(rule.measures)}
    effects = [f"effects[{index}]" for index in range(len(rule.adjustments))]
    pairs = (JAVASCRIPT.write_pair_limit(limit, names) for limit in rule.pair_limits)
    steps: list[str] = []

    def keep(formula: str) -> str:
        steps.append(f"step[{len(steps)}] = {formula};\n")
        return f"step[{len(steps) - 1}]"

    estimate = write_estimate(JAVASCRIPT, rule, list(names.values()), effects, keep)
    return (
        f"{{\nworkRule(x, effects) {{\nconst step = [];\n{''.join(steps)}return {estimate};\n}},\n"
        f"checkPairs: (x) => [{', '.join(pairs)}],\n}}"
    )
