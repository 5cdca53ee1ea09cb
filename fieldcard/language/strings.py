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
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(TEMPLATES.glob("strings/*.toml")))
    return {key: SourceText(**entry) for key, entry in tomllib.loads(text).items()}


def list_template_strings() -> list[SourceText]:
    """List the templates' sentences, without the words that specs commonly use, which are the spec's own."""
    return [source for key, source in load_product_strings().items() if not key.startswith("common_")]
