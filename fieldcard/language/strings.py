"""The English sentences that the templates print."""

import tomllib
from functools import cache
from typing import NamedTuple

from fieldcard.bundled import TEMPLATES


class Source(NamedTuple):
    text: str  # the gettext message
    note: str
    plural: str | None = None


@cache
def product_strings() -> dict[str, Source]:
    entries = tomllib.loads((TEMPLATES / "strings.toml").read_text(encoding="utf-8"))
    return {key: Source(**entry) for key, entry in entries.items()}
