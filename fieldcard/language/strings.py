"""The English sentences that the templates print."""

import tomllib
from functools import cache
from typing import NamedTuple

from fieldcard.bundled import TEMPLATES


class SourceText(NamedTuple):
    text: str  # the gettext message
    note: str
    plural: str | None = None


@cache
def load_product_strings() -> dict[str, SourceText]:
    entries = tomllib.loads((TEMPLATES / "strings.toml").read_text(encoding="utf-8"))
    return {key: SourceText(**entry) for key, entry in entries.items()}
