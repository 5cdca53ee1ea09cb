"""Find and read a language's PO files."""

from pathlib import Path

from fieldcard.bundled import is_bundled
from fieldcard.errors import InputError
from fieldcard.language.codes import CODE, list_inherited_codes, normalise_code, same_language
from fieldcard.language.language import SHIPPED, Language, LanguageSettings
from fieldcard.spec import Spec


def find_locale_folder(spec: Spec) -> Path:
    """Return the folder in which the user's translations of this card are kept."""
    return Path() if is_bundled(spec.path) else spec.folder


def read_language_settings(code: str, spec: Spec) -> LanguageSettings:
    card, folder = spec.card, find_locale_folder(spec)
    written_in = normalise_code(card.written_in, spec.where("card", "written_in"))
    return LanguageSettings(normalise_code(code), folder, written_in, card.digits, spec.title)


def load_language(code: str, spec: Spec) -> Language:
    settings = read_language_settings(code, spec)
    paths = list_po_files(settings)
    if settings.code == "en" and not paths:
        return Language()
    # These bring in Babel, which plain English does without.
    from fieldcard.language.overrides import build_language
    from fieldcard.language.po import read_po

    return build_language([read_po(path) for path in paths], settings)


def list_language_codes(asked: tuple[str, ...], spec: Spec) -> list[str]:
    """Return the languages to print: those asked for, or else the spec's."""
    place = "--lang" if asked else spec.where("card", "languages")
    codes: list[str] = []
    for each in asked or spec.card.languages:
        codes += _all_codes(spec) if each.lower() == "all" else [normalise_code(each, place)]
    return list(dict.fromkeys(codes))


def _all_codes(spec: Spec) -> list[str]:
    """The title decides, so that a gap further down is refused by name, and no language drops out unseen."""
    settings = read_language_settings("en", spec)
    found = (code for folder in (SHIPPED, settings.folder) for code in sorted(_find_codes(folder).values()))
    codes = dict.fromkeys(["en", *found])
    own = [code for code in codes if same_language(code, settings.written_in)]
    titled = (code for code in codes if code in own or spec.title in load_language(code, spec).messages)
    return list(titled) or [settings.written_in]


def find_po_file(folder: Path, code: str) -> Path | None:
    """Find a language's file, however its name spells the code: pt-br.po is pt_BR's."""
    found = [path for path, each in _find_codes(folder).items() if each == code]
    if len(found) > 1:
        raise InputError(f'{found[0]} and {found[1]} are both for "{code}". Keep one of them.')
    if found and folder != SHIPPED and not found[0].resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{found[0]} leads outside its folder. Copy the file there instead.")
    return found[0] if found else None


def list_po_files(settings: LanguageSettings) -> list[Path]:
    """Return the shipped files and those in the user's folder. Each overrides those before it."""
    folders, codes = (SHIPPED, settings.folder), list_inherited_codes(settings.code)
    return [path for folder in folders for code in codes if (path := find_po_file(folder, code))]


def _find_codes(folder: Path) -> dict[Path, str]:
    paths = (path for path in sorted(folder.glob("*.po")) if CODE.fullmatch(path.stem) and path.is_file())
    return {path: normalise_code(path.stem) for path in paths}
