"""Find and read a language's PO files."""

from fieldcard.language.codes import normalise_code, same_language
from fieldcard.language.files import SHIPPED, find_locale_folder, list_codes_in, list_po_files
from fieldcard.language.language import Language, LanguageSettings
from fieldcard.spec import Spec


def read_language_settings(spec: Spec) -> LanguageSettings:
    written_in = normalise_code(spec.card.written_in, spec.where("card", "written_in"))
    return LanguageSettings(find_locale_folder(spec), written_in, spec.card.digits, spec.title)


def load_language(code: str, spec: Spec) -> Language:
    code = normalise_code(code)
    paths = list_po_files(code, find_locale_folder(spec))
    if code == "en" and not paths:
        return Language()
    # These bring in Babel, which plain English does without.
    from fieldcard.language.overrides import build_language
    from fieldcard.language.po import read_po

    return build_language(code, [read_po(path) for path in paths], read_language_settings(spec))


def list_language_codes(asked: tuple[str, ...], spec: Spec) -> list[str]:
    """Return the languages to print: those asked for, or else the spec's."""
    place = "--lang" if asked else spec.where("card", "languages")
    codes: list[str] = []
    for each in asked or spec.card.languages:
        codes += _all_codes(spec) if each.lower() == "all" else [normalise_code(each, place)]
    return list(dict.fromkeys(codes))


def _all_codes(spec: Spec) -> list[str]:
    """The title decides, so that a gap further down is refused by name, and no language drops out unseen."""
    written_in = read_language_settings(spec).written_in
    codes = dict.fromkeys(["en", *list_codes_in(SHIPPED), *list_codes_in(find_locale_folder(spec))])
    return [
        code
        for code in codes
        if same_language(code, written_in) or spec.title in load_language(code, spec).messages
    ] or [written_in]
