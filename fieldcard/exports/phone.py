"""phone.html: one small page that works out a weight and its doses, with no network."""

from collections.abc import Collection, Sequence
from functools import cache, partial

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from fieldcard.bundled import TEMPLATES
from fieldcard.dataset.cases.export_names import name_in_own_unit
from fieldcard.errors import InputError
from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.formulas import CUT_IN_JAVASCRIPT, JAVASCRIPT
from fieldcard.exports.phone_pictures import embed_picture
from fieldcard.exports.step_formulas import write_estimate
from fieldcard.language.locales import name_language
from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.bands import COLOURS, PATTERNS
from fieldcard.render.drawing.measured_animal import trim_drawing
from fieldcard.render.parts.steps import describe_steps
from fieldcard.render.templating import load_shipped_environment
from fieldcard.rule import Rule

MOST_BYTES = 150_000
# The most bytes for the drawing, the logo and each level's picture. Each set is tried in turn.
_PICTURE_BYTES = ((40_000, 10_000, 4_000), (20_000, 4_000, 1_500), (8_000, 2_000, 0))


def write_export(texts: Sequence[CardText]) -> bytes:
    inputs, environment = texts[0].inputs, load_shipped_environment()
    look, embed = inputs.assets.look, cache(partial(embed_picture, inputs.assets))
    trimmed = trim_drawing(inputs.wording, list(inputs.rule.ranges))
    for drawing, logo, level in _PICTURE_BYTES:
        # Each picture is held once, and all the languages show it by its address in the card's folder.
        pictures = {look.logo: embed(look.logo, logo), look.drawing: trimmed or embed(look.drawing, drawing)}
        for boxes in inputs.rule.adjustments if level else ():
            shown = inputs.assets.level_pictures[boxes.column].values()
            pictures |= {each: embed(each, level) for each in shown}
        page = environment.get_template("phone/page.jinja").render(
            title=texts[0].said.title,
            look=look,
            languages=[_describe_language(text, pictures) for text in texts],
            card=_describe_rule(texts[0]) | {"pictures": pictures},
            formulas=Markup(_write_formulas(inputs.rule)),
            script=Markup((TEMPLATES / "phone/page.js").read_text(encoding="utf-8")),
            style=Markup((TEMPLATES / "phone/page.css").read_text(encoding="utf-8")),
        )
        if len(content := "\n".join(filter(None, map(str.strip, page.split("\n")))).encode()) < MOST_BYTES:
            return content
    cause = f"The phone page would be over {MOST_BYTES // 1000} kB."
    raise InputError.of("phone page too large", cause, "Choose fewer languages.")


def _write_formulas(rule: Rule) -> str:
    """Write the rule as JavaScript. Measures and effects go by number, so no user's text becomes code."""
    names = {measure.column: f"x[{index}]" for index, measure in enumerate(rule.measures)}
    effects = [f"effects[{index}]" for index in range(len(rule.adjustments))]
    pairs = (JAVASCRIPT.write_pair_limit(limit, names) for limit in rule.pair_limits)
    has_band = JAVASCRIPT.write_has_band(rule.doses, "weight") if rule.doses else "false"
    steps: list[str] = []

    def keep(formula: str) -> str:
        steps.append(f"step[{len(steps)}] = {formula};\n")
        return f"step[{len(steps) - 1}]"

    estimate = write_estimate(JAVASCRIPT, rule, list(names.values()), effects, keep)
    return (
        f"function workRule(x, effects) {{\nconst step = [];\n{''.join(steps)}return {estimate};\n}}\n"
        f"{CUT_IN_JAVASCRIPT}\n"
        f"const checkPairs = (x) => [{', '.join(pairs)}];\n"
        f"const hasBand = (weight) => {has_band};"
    )


def _describe_rule(text: CardText) -> TemplateData:
    rule, names, chart = text.inputs.rule, text.inputs.names, text.inputs.rule.doses
    drugs = chart.drugs if chart else ()
    headers = [name_in_own_unit(*each) for each in names.units.items() if each[0] != rule.target.column]
    headers += ["estimate", "unit"]
    headers += [name_in_own_unit(rule.target.column, rule.target.unit)] if text.said.scale_note else []
    headers += ["band", *(f"{drug.name} ({drug.unit})" for drug in drugs)] if chart else []
    return {
        "code": rule.code,
        "unit": rule.target.unit,
        "version": to_plain(text.said.version),
        "headers": ["time", "tag", *headers, "version"],
        "ranges": list(rule.ranges.values()),
        "effects": rule.printed.effects,
        "boxes": [
            [" / ".join(g.levels) or to_plain(names.group(a, g)) for g in a.groups] for a in rule.adjustments
        ],
        "likely": text.inputs.result.likely,
        "isAbsolute": rule.error_unit.absolute,
        "edges": chart.edges if chart else [],
        "amounts": [drug.amounts for drug in drugs],
        "colours": COLOURS,
        "patterns": PATTERNS,
    }


def _describe_language(text: CardText, pictures: Collection[str]) -> TemplateData:
    inputs, words, doses = text.inputs, text.words, text.doses
    amounts = [list(map(to_plain, text.list_amounts(drug))) for drug in (doses.drugs if doses else ())]
    return {
        "text": text,
        "tag": words.language.tag,
        "name": name_language(words.language.code, own=True),
        "direction": "rtl" if words.language.rtl else "ltr",
        "steps": describe_steps(inputs),
        "pictures": pictures,
        # Escapes would make each Amharic, Arabic or Hindi letter six bytes.
        "data": htmlsafe_json_dumps(
            {"decimal": words.language.decimal, "amounts": amounts}, ensure_ascii=False, separators=",:"
        ),
    }
