"""Language codes. They name files and folders, so nothing but letters and digits gets through."""

import re

from fieldcard.errors import InputError

CODE = re.compile(r"(?!all$)[a-z]{2,3}(?:[-_][a-z0-9]{2,8}){0,3}", re.ASCII | re.IGNORECASE)


def normalise_code(text: str, place: str = "") -> str:
    """Spell a code as gettext does: "pt-br" is "pt_BR", and "sr-latn" is "sr_Latn"."""
    if not CODE.fullmatch(text):
        cure = 'Use two or three letters, such as "sw" or "tuv", and if need be a country, as in "pt-BR".'
        raise InputError.of("language code", f'"{text[:40]}" is not a language code.', cure, place)
    language, *rest = re.split("[-_]", text.lower())
    return "_".join([language, *({2: part.upper(), 4: part.title()}.get(len(part), part) for part in rest)])


def list_inherited_codes(code: str) -> list[str]:
    """List the codes whose text this one inherits, and then itself: "pt", "pt_BR"."""
    parts = code.split("_")
    return ["_".join(parts[: end + 1]) for end in range(len(parts))]


def same_language(first: str, second: str) -> bool:
    return re.split("[-_]", first.lower())[0] == re.split("[-_]", second.lower())[0]
