"""Where a card's PO files are."""

from pathlib import Path

from fieldcard.bundled import TEMPLATES, is_bundled
from fieldcard.errors import InputError
from fieldcard.language.codes import is_code, list_inherited_codes, normalise_code
from fieldcard.spec import Spec

SHIPPED = TEMPLATES / "locale"


def find_locale_folder(spec: Spec) -> Path:
    """Return the folder in which the user's translations of this card are kept."""
    return Path() if is_bundled(spec.path) else spec.folder


def list_codes_in(folder: Path) -> list[str]:
    return sorted({normalise_code(path.stem) for path in _named_by_code(folder)})


def find_po_file(folder: Path, code: str) -> Path | None:
    """Find a language's file, however its name spells the code: pt-br.po is pt_BR's."""
    found = [path for path in _named_by_code(folder) if normalise_code(path.stem) == code]
    if len(found) > 1:
        raise InputError(f'{found[0]} and {found[1]} are both for "{code}". Keep one of them.')
    if found and folder != SHIPPED and not found[0].resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{found[0]} leads outside its folder. Copy the file there instead.")
    return found[0] if found else None


def list_po_files(code: str, own: Path) -> list[Path]:
    """Return the shipped files and those in the user's folder. Each overrides those before it."""
    paths = (find_po_file(folder, each) for folder in (SHIPPED, own) for each in list_inherited_codes(code))
    return [path for path in paths if path]


def _named_by_code(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.po") if is_code(path.stem) and path.is_file())
