"""Copy a card for editing, and write the files of any card that starts from another."""

import tomllib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from fieldcard.errors import InputError
from fieldcard.rule.card import FILE_NAME as RULE
from fieldcard.spec import Spec
from fieldcard.spec.load import parse_spec
from fieldcard.spec.toml_writing import write_toml
from fieldcard.verify.verification import FILE_NAME as VERIFICATION
from fieldcard.workflows.new.draft import NOTES, save_spec

Settings = dict[str, Any]  # a spec as it is typed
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
# syringe_step = 0  # the smallest mark on the syringe, in mL
# route = ""  # "By mouth", "Into a muscle", "Under the skin", "Into a vein" or "On the skin"
# withdrawal = { meat = "?", milk = "?" }  # each is a number of days, "60 hours" or "never"
# approved_by = ""
"""


def read_settings(card: Spec) -> Settings:
    settings = tomllib.loads(card.path.read_text(encoding="utf-8-sig"))
    return {key: value for key, value in settings.items() if key != "name"}


def copy_card(card: Spec, folder: Path) -> tuple[Path, list[str]]:
    """Return the copy's spec, and what its editor should know."""
    settings, remarks = read_settings(card), []
    saved = [name for name in (RULE, VERIFICATION) if (card.folder / name).is_file()]
    if card.data:
        settings["data"]["file"] = _locate_data(settings["data"]["file"], card.folder)
        cure = " `fieldcard download` gets them." if card.data.url else ""
        needs = "a change to its rule or its tolerance needs" if saved else "a build needs"
        remarks.append(f"This card is made from data, which {needs}.{cure}")
    files = {name: card.folder / name for name in saved}
    if card.model.recalibrate:
        settings["model"]["recalibrate"] = (card.folder / card.model.recalibrate).as_posix()
    return save_card(card, settings, {}, folder, files), remarks


def save_card(
    card: Spec, settings: Settings, notes: Mapping[str, str], folder: Path, files: Mapping[str, Path]
) -> Path:
    """Write the spec, with those of the card's files that it needs. No file is ever overwritten."""
    own = [*card.folder.glob("*.po"), *(card.folder / "templates").rglob("*")]
    sources = {**files, **{path.relative_to(card.folder).as_posix(): path for path in own if path.is_file()}}

    def bring(name: str) -> str:
        near = Path(name).name if ".." in Path(name).parts or Path(name).is_absolute() else name
        sources[near] = card.folder / name
        return near

    look = settings.pop("card", {})
    look |= {key: bring(look[key]) for key in ("drawing", "logo") if key in look}
    look["fonts"] = list(map(bring, look.get("fonts", ())))
    look |= {
        key: text
        for key, text in (("# logo", "logo.png"), ("# organisation", "Your name"))
        if key[2:] not in look
    }
    for part in settings.get("adjust", ()):
        part["pictures"] = {level: bring(name) for level, name in part.get("pictures", {}).items()}
    contents = {folder / name: source.read_bytes() for name, source in sources.items()}
    for path, content in contents.items():
        if path.is_symlink() or (path.exists() and (path.is_dir() or path.read_bytes() != content)):
            raise InputError(
                f"{path} is already there, and is never overwritten. Give another folder with -o DIR."
            )
    held = {path.relative_to(folder).as_posix(): content for path, content in contents.items()}
    text = write_toml(settings | {"card": look}, {"title": NOTES["title"], **_NOTES, **notes})
    takes_doses = (
        not settings.get("dose") and not card.loss.absolute and card.target.unit in ("kg", "g", "lb", "oz")
    )
    spec = save_spec(text + _DOSE * takes_doses, folder, partial(parse_spec, files=held))
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return spec


def _locate_data(named: Any, home: Path) -> Any:
    """Point to each file that lies beside the original. Any other is sought where it always was."""
    if isinstance(named, list):
        return [_locate_data(each, home) for each in named]
    if isinstance(named, dict):
        return named | {"file": _locate_data(named["file"], home)}
    return (home / named).as_posix() if (home / named).is_file() else named
