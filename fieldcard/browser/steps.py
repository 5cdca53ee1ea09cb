"""The steps of making a card or a programme, and the fields that each step's form has."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import PurePath
from typing import Any

from babel import Locale

from fieldcard.browser.forms import FormField, place_form
from fieldcard.browser.saving.project import OWN_FOLDER, Project, list_projects
from fieldcard.browser.saving.settings_text import find_setting
from fieldcard.bundled import READY_CARDS
from fieldcard.errors import SettingPath
from fieldcard.exports.registry import EXPORT_FILES, PROGRAMME_EXPORT_FILES
from fieldcard.language.language import SHIPPED

_LATER = {
    "look": "Name and logo",
    "languages": "Languages",
    "print": "Print",
    "check": "Check",
    "release": "Release",
}
CARD_STEPS = {"animals": "Animals", "products": "Products", **_LATER}
PROGRAMME_STEPS = {"products": "Products", "species": "Species and doses", **_LATER}
PRODUCT_KINDS = {
    "liquid": "Liquid",
    "tablet": "Tablet",
    "units": "Units (IU)",
    "powder": "Sachet",
    "mixture": "Mixture",
}
_KIND_OF_STRENGTH = {
    "mg_per_tablet": "tablet",
    "units_per_ml": "units",
    "powder": "powder",
    "strength": "mixture",
}
LANGUAGE_NAMES = {code: name for code, name in Locale("en").languages.items() if "_" not in code}


def list_exports(project: Project) -> list[str]:
    return list(PROGRAMME_EXPORT_FILES if project.is_programme else EXPORT_FILES)


def list_tables(settings: Mapping[str, Any], *path: str | int) -> list[dict[str, Any]]:
    """List the tables at a path, such as the doses. Anything else that was typed there is not shown."""
    found = find_setting(settings, path)
    return [each if isinstance(each, dict) else {} for each in found] if isinstance(found, list) else []


def find_product_kind(product: Mapping[str, Any]) -> str:
    return next((kind for key, kind in _KIND_OF_STRENGTH.items() if key in product), "liquid")


def list_card_fields(settings: Mapping[str, Any], step: str, index: int) -> list[FormField]:
    if step == "products":
        return [
            each
            for name in ("product", "dose", "approval", "cautions")
            for each in place_form(name, "dose", index)
        ]
    if step == "look":
        return [*place_form("title"), *place_form("issuer", "card"), *place_form("words", "card")]
    if step == "languages":
        return list_language_fields(settings, "card")
    return _list_rule_fields(settings) if step == "animals" else []


def list_programme_fields(
    settings: Mapping[str, Any], step: str, index: int, dose: int | None
) -> list[FormField]:
    if step == "products":
        name, *rest = place_form("product", "product", index)
        return [
            replace(name, path=("product", index, "name")),
            *rest,
            *place_form("pack", "product", index),
        ]
    if step == "species":
        if dose is None:
            return [*place_form("approval"), *place_form("herd", "species", index), *place_form("order")]
        first, *later = (
            place_form(name, "species", index, "dose", dose) for name in ("dose", "own_route", "cautions")
        )
        return [*first, *place_form("approval"), *chain(*later)]
    if step == "look":
        return [*place_form("title"), *place_form("issuer")]
    return list_language_fields(settings) if step == "languages" else []


def _list_rule_fields(settings: Mapping[str, Any]) -> list[FormField]:
    has_formula = find_setting(settings, ("model", "formula")) is not None
    has_drawing = find_setting(settings, ("card", "drawing")) is not None
    fields = place_form("accuracy" if "data" in settings else "reading") + place_form("fit") * (
        not has_formula
    )
    if isinstance(find_setting(settings, fields[0].path), dict):  # each system of units has its own
        system = find_setting(settings, ("card", "units", 0)) or "metric"
        fields[0] = replace(fields[0], path=(*fields[0].path, system))
    # A ready animal's formula and units are right as they are, so they are not offered.
    is_own = has_formula and not has_drawing
    for index, measure in enumerate(list_tables(settings, "measure")):
        first, *rest = place_form("unit", "measure", index) * is_own + place_form("measure", "measure", index)
        rest = [
            replace(each, default=measure.get("column")) if "label" in each.path else each for each in rest
        ]
        if "data" in settings and not is_own:
            first = replace(first, hint=f"{first.hint} If it is empty, your animals set it.")
        heading = str(measure.get("label") or measure.get("column", ""))
        unit = "" if is_own else str(measure.get("unit", ""))
        fields += [replace(first, heading=heading, unit=unit), *rest]
    fields = [*place_form("formula"), *fields[1:], fields[0]] if is_own else fields
    return fields + place_form("more")


def list_language_fields(settings: Mapping[str, Any], *table: str) -> list[FormField]:
    (field,) = place_form("languages", *table)
    codes = [
        "en",
        *sorted((path.stem for path in SHIPPED.glob("*.po")), key=LANGUAGE_NAMES.__getitem__),
        *field.show(settings),
    ]
    return [replace(field, choices={code: LANGUAGE_NAMES.get(code, code) for code in codes})]


def list_uses(settings: Mapping[str, Any], product: int) -> list[SettingPath]:
    """List the paths of the doses that a programme gives of one of its products."""
    names = [each.get("name") for each in list_tables(settings, "product")]
    if product >= len(names) or names.count(names[product]) > 1:
        return []
    return [
        ("species", species, "dose", index)
        for species in range(len(list_tables(settings, "species")))
        for index, dose in enumerate(list_tables(settings, "species", species, "dose"))
        if dose.get("product") == names[product]
    ]


def list_removals(settings: Mapping[str, Any], table: str, index: int) -> list[tuple[SettingPath, None]]:
    """List the changes that remove a product, and any doses of it that a programme gives."""
    uses = list_uses(settings, index) if table == "product" else []
    return [(path, None) for path in (*reversed(uses), (table, index))]


def name_species(species: Mapping[str, Any]) -> str:
    return str(species.get("name") or PurePath(str(species.get("card", ""))).name)


def list_spare_cards(programme: Project, species: list[dict[str, Any]]) -> dict[str, str]:
    """List the cards that a programme could add, ready ones and the user's own, each with its words."""
    up = "" if programme.name == OWN_FOLDER else "../"
    own = (
        each for each in list_projects(programme.root) if not each.is_programme and each.name != OWN_FOLDER
    )
    cards = {name: name.capitalize() for name in READY_CARDS}
    cards |= {up + each.name: f"Your card “{each.name}”" for each in own}
    return {
        card: words for card, words in cards.items() if PurePath(card).name not in map(name_species, species)
    }
