"""Turn one species of a programme into an ordinary spec, whose problems point into the programme."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fieldcard.bundled import CARDS, READY_CARDS, SPEC_NAME, list_bundled_cards
from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError, Place, Problem, SettingPath, did_you_mean
from fieldcard.spec.load import check_settings, parse_settings, read_spec_text
from fieldcard.spec.programme.tables import OWN, SHARED
from fieldcard.spec.schema import Spec
from fieldcard.spec.source import SpecSource

FROM_PROGRAMME = "programme-"  # starts the name of a programme's logo or font among a species' files


@dataclass(frozen=True)
class SpeciesSource(SpecSource):
    """The source of a species' card, and of the settings that the programme has put into it."""

    programme: SpecSource = field(default_factory=SpecSource)
    index: int = 0
    name: str = ""
    # For each path in the card that the programme has filled in, the path in the programme.
    origins: Mapping[SettingPath, SettingPath] = field(default_factory=dict)
    replaces_doses: bool = False  # the card has doses of its own, which the programme leaves out

    @property
    def translations(self) -> CardFiles:
        """The programme's file for a language takes the place of the card's own."""
        shared, own = self.programme.translations, CardFiles() if self.is_bundled else self.files
        held = {name: own.read(name) for name in own.list("", ".po") if not shared.has(name)}
        return replace(shared, held={**shared.held, **held})

    def find_origin(self, keys: SettingPath) -> SettingPath | None:
        """Return the path in the programme for one in the card, unless it is the card's own setting."""
        ends = (end for end in range(len(keys), 0, -1) if keys[:end] in self.origins)
        return next(((*self.origins[keys[:end]], *keys[end:]) for end in ends), None)

    def where(self, keys: SettingPath) -> Place:
        origin = self.find_origin(keys)
        return Place(self.programme.where(origin) if origin else super().where(keys), keys)

    def place_in_programme(self, problem: Problem) -> Problem:
        """Reword a problem of the card, so that it names the species and its line in the programme."""
        origin, inner, values = self.find_origin(problem.setting), problem.place, dict(problem.values)
        outer = self.programme.where(origin or ("species", self.index, "card"))
        if "changes" in values:  # only a change to the programme's own settings can be made from here
            changes = [(self.find_origin(tuple(keys)), value) for keys, value in values.pop("changes")]
            values |= {"changes": changes} if all(keys for keys, _ in changes) else {}
        cause = ": ".join(filter(None, (self.name, "" if origin else inner, problem.cause)))
        place = Place(outer, outer.setting, inner.row, inner.column)
        return Problem(problem.kind, cause, problem.cure, place, **values | {"species": self.name})


def make_species_spec(programme: dict[str, Any], index: int, name: str, source: SpecSource) -> Spec:
    """Make the spec of the species at `index`. `programme` holds the settings that were stated."""
    own = SpeciesSource(programme=source, index=index, name=name)
    programme, shared = _take_files(programme, source)
    try:
        card = _open_card(programme["species"][index]["card"], source)
        settings = parse_settings(card)
        replaces_doses = bool(check_settings(Spec, settings, card).dose)
        origins = _merge(settings, programme, index)
        files = replace(card.files, held={**card.files.held, **shared})
        own = SpeciesSource(card.path, card.text, files, source, index, name, origins, replaces_doses)
        return check_settings(Spec, settings, own)
    except InputError as error:
        raise InputError(*map(own.place_in_programme, error.problems)) from None


def _open_card(card: str, programme: SpecSource) -> SpecSource:
    """Find a card among the programme's files, or from its folder, or else among the bundled ones."""
    files = programme.files
    for name in (posixpath.normpath(f"{card}/{SPEC_NAME}"), posixpath.normpath(card)):
        folder = posixpath.join(posixpath.dirname(name), "")
        held = {key.removeprefix(folder): data for key, data in files.held.items() if key.startswith(folder)}
        if name in files.held:
            return SpecSource(Path(name), read_spec_text(Path(name), files.held[name]), CardFiles(held))
        if files.has(name):
            path = programme.path.parent / name
            return SpecSource.of_file(path, read_spec_text(path), held)
    if card in list_bundled_cards():
        path = CARDS / card / SPEC_NAME
        return SpecSource.of_file(path, read_spec_text(path), {})
    cure = did_you_mean(card, READY_CARDS).strip() or f"The ready cards are: {', '.join(READY_CARDS)}."
    raise InputError.of("no such card", f"this is not a ready card, or a folder with a {SPEC_NAME}.", cure)


def _merge(settings: dict[str, Any], programme: dict[str, Any], index: int) -> dict[SettingPath, SettingPath]:
    """Put the programme's settings into a card's, and return where each of them came from."""
    species, at, card = programme["species"][index], ("species", index), settings.setdefault("card", {})
    origins: dict[SettingPath, SettingPath] = {("dose",): (*at, "dose")}
    for key in programme.keys() & {*SHARED}:
        if key != "not_for_use" or programme[key]:  # no programme makes an example card fit for use
            card[key], origins["card", key] = programme[key], (key,)
    card["languages"] = programme.get("languages", ["en"])
    if "units" not in programme and "units" in card:  # only the first is printed, so no other is fitted
        card["units"] = card["units"][:1]
    for key, table in OWN.items():
        origins[table, key] = (*at, key) if key in species or key not in settings.get(table, {}) else ()
        if key in species:
            settings.setdefault(table, {})[key] = species[key]
    names, settings["dose"] = [product["drug"] for product in programme.get("product", ())], []
    for number, dose in enumerate(species.get("dose", ())):
        place = names.index(dose["product"])
        product, stated = programme["product"][place], {k: v for k, v in dose.items() if k != "product"}
        settings["dose"].append({"approved_by": programme.get("approved_by"), **product, **stated})
        origins |= {("dose", number, key): ("product", place, key) for key in product.keys() - stated.keys()}
        origins["dose", number, "drug"] = ("product", place, "name")
    if not settings["dose"] and "scale_from" not in species:
        card.pop("scale_from", None)
    return {keys: origin for keys, origin in origins.items() if origin}


def _take_files(programme: dict[str, Any], source: SpecSource) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Read the programme's logo and fonts, and rename them, so that they hide no file of a card's own."""
    settings, files = dict(programme), {}

    def take(name: str, *keys: str | int) -> str:
        files[taken := FROM_PROGRAMME + name.replace("/", "-")] = source.files.read(name, source.where(keys))
        return taken

    if programme.get("logo"):
        settings["logo"] = take(programme["logo"], "logo")
    if "fonts" in programme:
        settings["fonts"] = [take(name, "fonts", number) for number, name in enumerate(programme["fonts"])]
    return settings, files
