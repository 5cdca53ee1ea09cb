"""Find and read a language's PO files."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError
from fieldcard.language.codes import CODE, list_inherited_codes, normalise_code, same_language
from fieldcard.language.language import SHIPPED, Language, LanguageSettings

if TYPE_CHECKING:
    from fieldcard.language.catalogue import Catalogue

_SHIPPED_FILES = CardFiles(folder=SHIPPED)


def load_language(code: str, settings: LanguageSettings) -> Language:
    settings = settings._replace(code=normalise_code(code))
    if settings.code == "en" and not find_po_file(settings.files, "en"):
        return Language()
    from fieldcard.language.overrides import build_language  # late, since plain English needs no Babel

    return build_language(read_catalogues(settings), settings)


def list_language_codes(asked: Iterable[str], settings: LanguageSettings) -> list[str]:
    """Return each language's usual code. "all" stands for every language that has the card's title."""
    codes: list[str] = []
    for each in asked:
        codes += _list_all_codes(settings) if each.lower() == "all" else [normalise_code(each)]
    return list(dict.fromkeys(codes))


def _list_all_codes(settings: LanguageSettings) -> list[str]:
    """List the languages that have the card's title. Any other gap is then refused, and not passed over."""
    found = [*sorted(_find_codes(_SHIPPED_FILES).values()), *sorted(_find_codes(settings.files).values())]
    titled = [
        code
        for code in dict.fromkeys(["en", *found])
        if same_language(code, settings.written_in)
        or settings.title in load_language(code, settings).messages
    ]
    return titled or [settings.written_in]


def find_po_file(files: CardFiles, code: str) -> str | None:
    """Find the name of a language's file, however it spells the code: pt-br.po is pt_BR's."""
    found = [name for name, each in _find_codes(files).items() if each == code]
    if len(found) > 1:
        cause = f'{files.locate(found[0])} and {files.locate(found[1])} are both for "{code}".'
        raise InputError.of("two translations", cause, "Keep one of them.")
    return found[0] if found else None


def read_catalogues(settings: LanguageSettings) -> list["Catalogue"]:
    """Read the shipped files and then the user's. Each overrides those before it."""
    from fieldcard.language.po import read_po  # late, as above

    return [
        read_po(files.locate(name), files.read(name))
        for files in (_SHIPPED_FILES, settings.files)
        for code in list_inherited_codes(settings.code)
        if (name := find_po_file(files, code))
    ]


def _find_codes(files: CardFiles) -> dict[str, str]:
    stems = {name: Path(name).stem for name in files.list("", ".po")}
    return {name: normalise_code(stem) for name, stem in stems.items() if CODE.fullmatch(stem)}
