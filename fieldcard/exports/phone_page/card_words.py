"""The phone page's words in one language: those of each card's form, and those that the script writes."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.phone_page.card_data import list_pairs, list_swappable_pairs
from fieldcard.language.words import Words
from fieldcard.render.document import TemplateData
from fieldcard.render.doses.drug_words import FOODS
from fieldcard.render.parts.score_words import GUIDE_NOTE
from fieldcard.render.parts.steps import describe_steps
from fieldcard.rule import Adjustment, Rule
from fieldcard.rule.levels import level_key
from fieldcard.rule.units import comparable

_SCRIPT_WORDS = {
    "tag": "form_tag",
    "date": "form_date",
    "number": "phone_number",
    "sure": "phone_sure",
    "never": "food_never",
    "unstated": "food_unstated",
    "usable": "phone_usable",
    "untreated": "phone_untreated",
    "unknown": "phone_unknown",
    "withdraw": "phone_withdraw",
    "check": "phone_check",
    "corrected": "phone_corrected",
    "repeat": "phone_repeat",
}
_GAP = "{}"  # the script fills it in


def describe_form(text: CardText, pictures: Mapping[str, int]) -> TemplateData:
    """Describe one card's form. `pictures` gives the number of each of its pictures, by its address."""
    rule, look = text.inputs.rule, text.inputs.assets.look
    units = dict.fromkeys(filter(None, [*(measure.unit for measure in rule.measures), rule.target.unit]))
    return {
        "text": text,
        "steps": describe_steps(text.inputs),
        "units": Markup(_write_comma(text.words)).join(map(text.words.unit, units)),
        "is_animal": _is_for_animals(rule),
        "outside": _write_outside(text),
        "drawing": pictures[look.drawing],
        "logo": pictures[look.logo],
        "guides": [_describe_guide(text, row, pictures) for row in rule.adjustments],
        "pairs": list_pairs(rule),
        "swappable": list_swappable_pairs(rule),
    }


def _write_comma(words: Words) -> str:
    return "، " if words.language.rtl else ", "


def _is_for_animals(rule: Rule) -> bool:
    return comparable(rule.target.unit, "kg")


def _write_outside(text: CardText) -> Markup:
    return text.words.say("phone_not_covered" if _is_for_animals(text.inputs.rule) else "phone_outside")


def _describe_guide(text: CardText, row: Adjustment, pictures: Mapping[str, int]) -> list[TemplateData]:
    addresses = text.inputs.assets.level_pictures[row.column]
    guide = dict(text.inputs.wording.of(row.column).guide)
    return [
        {
            "name": text.inputs.names.level(row.column, level),
            "words": text.words.text(guide.get(level, ""), GUIDE_NOTE),
            "picture": pictures.get(addresses.get(key, "")),
            "is_excluded": row.groups_of([level])[0] < 0,
        }
        for key, level in {level_key(level): level for level in (*addresses, *guide)}.items()
    ]


def list_script_words(words: Words, cards: Sequence[CardText]) -> TemplateData:
    """List the script's words. Any page has those about doses, since it may show another card's records."""
    said = {name: words.say(key) for name, key in _SCRIPT_WORDS.items()} | {
        "unsaved": words.say("phone_not_in_file", number=_GAP),
        "version": words.say("version", code=_GAP),
    }
    units = (card.inputs.rule.target.unit for card in cards)
    return {name: to_plain(each) for name, each in said.items()} | {
        "tablets": _list_tablet_forms(words),
        "decimal": words.language.decimal,
        "digits": words.language.digits,
        "comma": _write_comma(words),
        "foods": {food: to_plain(words.say(f"food_{food}")) for food in FOODS},
        "units": {unit: to_plain(words.unit(unit)) for unit in units},
        "cards": list(map(_list_card_words, cards)),
    }


def _list_tablet_forms(words: Words) -> list[str]:
    """List the words for 0 tablets, 1 tablet and so on. The last serves for any more."""
    forms = [to_plain(words.say("tablets", count=count, amount=_GAP)) for count in range(20)]
    while forms[-2:] == [forms[-1]] * 2:
        forms.pop()
    return forms


def _list_card_words(text: CardText) -> TemplateData:
    rule, names, drugs = text.inputs.rule, text.inputs.names, text.doses.drugs if text.doses else ()
    columns = [*rule.ranges, *(row.column for row in rule.adjustments)]
    return {
        "title": to_plain(text.said.title),
        "outside": to_plain(_write_outside(text)),
        "names": [to_plain(names.column(column)) for column in columns],
        "headings": [to_plain(names.heading(column)) for column in (*columns, rule.target.column)],
        "boxes": [[to_plain(names.group(row, group)) for group in row.groups] for row in rule.adjustments],
        "amounts": [list(map(to_plain, text.list_amounts(drug))) for drug in drugs],
    }
