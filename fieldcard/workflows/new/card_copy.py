"""Copy a card for editing, and gather the files of any card that starts from another."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fieldcard.errors import Problem
from fieldcard.rule.card import FILE_NAME as RULE
from fieldcard.spec import Spec
from fieldcard.spec.toml_writing import write_toml
from fieldcard.verify.verification import FILE_NAME as VERIFICATION
from fieldcard.workflows.new.draft import NOTES
from fieldcard.workflows.new.request import NewCard, Settings, finish_card

_NOTES = {
    "# logo": "Put your logo in this folder, as an SVG, PNG or JPEG.",
    "cautions": 'Each is listed under "Do not use". One that you add needs translating.',
}
# No blank is a valid value, so a dose that is only half filled in cannot be printed.
_DOSE = """
# For a dosing card, remove the # from the lines below, and fill in each from the drug's label.
# Repeat them for each drug. For tablets, use mg_per_tablet in place of mg_per_ml and syringe_step.
# The manual's page on doses has the settings for units, sachets, mixtures and courses.
# [[dose]]
# drug = ""
# mg_per_ml = 0
# mg_per_kg = 0
# safe_range = [0, 0]  # the lowest and highest safe dose, in mg/kg
# safe_side = ""  # "high" if too little is the danger, "low" if too much is; or leave this line out
# syringe_step = 0  # the smallest mark on the syringe, in mL
# route = ""  # "By mouth", "Into a muscle", "Under the skin", "Into a vein" or "On the skin"
# withdrawal = { meat = "?", milk = "?" }  # each is a number of days, "60 hours" or "never"
# approved_by = ""
"""


def read_settings(card: Spec) -> Settings:
    settings = tomllib.loads(card.source.text) or card.model_dump(mode="json", exclude_unset=True)
    return {key: value for key, value in settings.items() if key != "name"}


def copy_card(card: Spec, systems: Sequence[str]) -> NewCard:
    settings, notes, own = read_settings(card), [], card.source.files
    files = {**own.held, **{name: own.read(name) for name in (RULE, VERIFICATION) if own.has(name)}}
    # A second system would be verified at every build, although nobody had asked for it.
    settings.setdefault("card", {})["units"] = [*systems] or [*card.card.units[:1]]
    if card.data:
        settings["data"]["file"] = _locate_data(settings["data"]["file"], own.folder)
        needs = "a change to its rule or its tolerance needs" if RULE in files else "a build needs"
        kind = "copy needs download" if card.data.url else "copy needs data"
        notes.append(Problem(kind, f"This card is made from data, which {needs}."))
    if card.model.recalibrate:
        settings["model"]["recalibrate"] = own.locate(card.model.recalibrate).as_posix()
    return finish_card(*write_like(card, settings, {}, files), {}, notes)


def write_like(
    card: Spec, settings: Settings, notes: Mapping[str, str], files: dict[str, bytes]
) -> tuple[str, dict[str, bytes]]:
    """Return the text of a spec that starts from `card`, and all the files that go with that spec."""
    own = card.source.files
    files = files | {name: own.read(name) for name in (*own.list("", ".po"), *own.list("templates"))}

    def bring(name: str) -> str:
        near = Path(name).name if ".." in Path(name).parts or Path(name).is_absolute() else name
        files[near] = own.read(name)
        return near

    look = settings.pop("card", {})
    look |= {key: bring(look[key]) for key in ("drawing", "logo") if key in look}
    look["fonts"] = list(map(bring, look.get("fonts", ())))
    blanks = {"logo": "logo.png", "organisation": "Your name"}
    look |= {f"# {key}": text for key, text in blanks.items() if key not in look}
    for part in settings.get("adjust", ()):
        part["pictures"] = {level: bring(name) for level, name in part.get("pictures", {}).items()}
    text = write_toml(settings | {"card": look}, {"title": NOTES["title"], **_NOTES, **notes})
    is_weight = card.target.unit in ("kg", "g", "lb", "oz") and not card.loss.absolute
    return text + (_DOSE if is_weight and not settings.get("dose") else ""), files


def _locate_data(named: Any, home: Path | None) -> Any:
    """Point to each file that lies beside the original. Any other is sought where it always was."""
    if isinstance(named, list):
        return [_locate_data(each, home) for each in named]
    if isinstance(named, dict):
        return named | {"file": _locate_data(named["file"], home)}
    return (home / named).as_posix() if home and (home / named).is_file() else named
