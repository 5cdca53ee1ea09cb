"""Where the shipped templates and cards are, and which spec a CARD argument names."""

import re
from contextlib import suppress
from pathlib import Path

from fieldcard.errors import InputError, did_you_mean

PACKAGE = Path(__file__).resolve().parent
# A wheel holds both folders inside the package; a checkout holds them beside it.
_ROOT = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = _ROOT / "templates"
CARDS = _ROOT / "data"
SPEC_NAME = "card.toml"
PROGRAMME_NAME = "programme.toml"
# The cards for use in the field. The other bundled cards are samples and teaching examples.
READY_CARDS = ("cattle", "zebu", "calves", "sheep", "goats", "pigs", "horses", "donkeys")


def list_bundled_cards() -> list[str]:
    return sorted(spec.parent.name for spec in CARDS.glob(f"*/{SPEC_NAME}"))


def find_programme(name: str | Path) -> Path | None:
    """Find the file of a programme from its path, its folder or its name in the bundle. A card gives None."""
    path = Path(name)
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                has_species = re.search(rb"(?m)^\s*\[\[\s*species\s*\]\]", file.read(100_000))
            return path if has_species or path.name == PROGRAMME_NAME else None
        for folder in (path, CARDS / path):
            if (folder / SPEC_NAME).is_file():
                break
            if (folder / PROGRAMME_NAME).is_file():
                return folder / PROGRAMME_NAME
    return None


def find_spec(card: str | Path) -> Path:
    """Find a card's spec, given the spec's path, its folder, or the name of a bundled card."""
    if find_programme(card):
        raise InputError.of("programme as card", f"{card} is a programme.", "Name one of its cards.")
    for path in (Path(card), Path(card) / SPEC_NAME):
        if path.is_file():
            return path
    bundled = list_bundled_cards()
    if str(card) in bundled:
        return CARDS / card / SPEC_NAME
    cause = f'"{card}" is not a spec file, a folder with a {SPEC_NAME}, or a bundled card.'
    cure = f"{did_you_mean(str(card), bundled)} The bundled cards are: {', '.join(bundled)}."
    raise InputError.of("no card", cause, cure.strip())
