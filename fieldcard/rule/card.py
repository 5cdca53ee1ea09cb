"""The saved card, rule.json: its rule in each system of units, with the record of how it was found."""

from dataclasses import dataclass
from pathlib import Path

from fieldcard.errors import InputError
from fieldcard.rule.format_1 import migrate_card
from fieldcard.rule.json_files import describe_damage, parse_content, read_content
from fieldcard.rule.rule import Rule
from fieldcard.rule.search_record import Search

FORMAT = 3
FILE_NAME = "rule.json"


@dataclass(frozen=True)
class Drawing:
    name: str
    content: bytes


@dataclass(frozen=True)
class Card:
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
    format_1_fingerprint: str = ""  # of its rules as they were saved, if it was opened from format 1
    pictures: tuple[Drawing, ...] = ()  # of levels; a rule's wording knows each by its fingerprint

    def rule(self, system: str | None = None) -> Rule:
        system = system or self.system
        if system in self.rules:
            return self.rules[system]
        raise InputError(f"This card has no {system} rule. Make one with: fieldcard build --units {system}")


def read_rule(path: str | Path) -> Card:
    """Read a card from a rule.json, or from the folder that holds one."""
    path = Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)
    content = read_content(path, FORMAT) | {"format_1_fingerprint": ""}
    try:
        content = migrate_card(content) if content["format"] == 1 else content
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise describe_damage(path, repr(error)) from None
    return parse_content(content, Card, path)
