"""Find and read a language's PO files."""

from fieldcard.language.model import Language
from fieldcard.spec import Spec


def load_language(code: str, spec: Spec) -> Language:
    return Language(code)


def language_codes(asked: tuple[str, ...], spec: Spec) -> list[str]:
    return list(asked or spec.card.languages)
