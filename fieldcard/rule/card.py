"""rule.json: a card's rule in each system of units, with the record of how it was found."""

from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from fieldcard.errors import InputError
from fieldcard.rule.rule import Rule
from fieldcard.rule.search import Search

FORMAT = 2
MAX_BYTES = 50_000_000  # room for the largest drawing
_Saved = TypeVar("_Saved")


class Drawing(Struct, frozen=True):
    name: str
    content: bytes


class Card(Struct, frozen=True, forbid_unknown_fields=True):
    """A whole card: its rules, words, limits, doses and drawing. It can be handed on without its data."""

    format: int
    title: str
    population: str
    spec: str  # fingerprint of the settings that shape the rule
    data: str  # fingerprint of the rows kept; empty for a formula without data
    system: str  # the one that `predict` and `validate` use unless told otherwise
    rules: dict[str, Rule]
    searches: dict[str, Search]
    drawing: Drawing | None = None

    def rule(self, system: str | None = None) -> Rule:
        system = system or self.system
        if system not in self.rules:
            raise InputError(
                f"This card has no {system} rule. Make one with: fieldcard build --units {system}"
            )
        return self.rules[system]


def to_json(saved: object) -> bytes:
    # Through its own type once, so that 2 and 2.0 are written alike.
    typed = msgspec.json.decode(msgspec.json.encode(saved), type=type(saved))
    return msgspec.json.format(msgspec.json.encode(typed), indent=1) + b"\n"


class _Versioned(Struct):
    format: int


def read_json(path: Path, kind: type[_Saved]) -> _Saved:
    """Read one of the product's own files."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, so fieldcard did not write it.")
        text = path.read_text(encoding="utf-8-sig")
        if (found := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
            raise InputError(f"{path} has format {found}, from a newer fieldcard. Upgrade fieldcard.")
        return msgspec.json.decode(text, type=kind)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. `fieldcard build` writes this file.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is another kind of file: {error}. Build it again.") from None


def read_rule(path: Path) -> Card:
    """From a rule.json, or the folder that holds one."""
    return read_json(path / "rule.json" if path.is_dir() else path, Card)
