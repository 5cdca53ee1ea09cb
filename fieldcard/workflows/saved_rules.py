"""Find the saved rule that a RULE argument names."""

from pathlib import Path

from fieldcard.bundled import CARDS, SPEC_NAME, list_bundled_cards
from fieldcard.errors import InputError
from fieldcard.rule.card import FILE_NAME
from fieldcard.shell_quoting import quote_argument


def names_bundled_card(path: Path) -> bool:
    return not path.exists() and str(path) in list_bundled_cards()


def names_saved_rule(path: Path) -> bool:
    is_output = (path / FILE_NAME).is_file() and not (path / SPEC_NAME).is_file()
    return is_output or path.suffix.lower() == ".json"


def find_saved_rule(path: Path) -> Path:
    """Take a rule.json, its folder, or a bundled card that has one. Of any other card, say how to get it."""
    folder = CARDS / path if names_bundled_card(path) else path
    if (folder / FILE_NAME).is_file():
        return folder
    if (folder / SPEC_NAME).is_file() or (path.suffix == ".toml" and path.is_file()):
        cure = f"Build it, and then give the {FILE_NAME} that is written in its place."
        raise InputError.of("no saved rule", f"{path} has no saved rule.", cure, path=quote_argument(path))
    return path
