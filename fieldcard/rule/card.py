"""A card is saved as rule.json. It holds its rule in each system of units, its look and its files."""

from dataclasses import dataclass, field
from pathlib import Path

from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError
from fieldcard.rule.json_files import describe_damage, parse_content, read_content
from fieldcard.rule.migrations import migrate_format_1, migrate_format_2
from fieldcard.rule.rule import Rule
from fieldcard.rule.search_record import SearchRecord

FORMAT = 3
FILE_NAME = "rule.json"
ACCENT = "#0f5c63"


@dataclass(frozen=True)
class Look:
    """This says how a card looks, and whose it is. Pictures and fonts are names among the card's files."""

    drawing: str = ""
    logo: str = ""
    pictures: dict[str, dict[str, str]] = field(default_factory=dict)  # by column, and then by level key
    fonts: tuple[str, ...] = ()
    accent: str = ACCENT
    organisation: str = ""
    contact: str = ""
    digits: str = "latin"
    languages: tuple[str, ...] = ("en",)  # printed unless others are asked for
    is_draft: bool = False  # its doses are not those of the last release


@dataclass(frozen=True)
class Card:
    """With its verification, a card can be handed on and printed with no spec and no data."""

    format: int
    title: str
    population: str
    spec: str  # fingerprint of the settings that shape the rule
    data: str  # fingerprint of the rows kept; empty for a formula without data
    system: str  # the one that is used unless another is asked for
    rules: dict[str, Rule]
    searches: dict[str, SearchRecord]
    format_1_fingerprint: str = ""  # of its rules as they were saved, if it was opened from format 1
    look: Look = field(default_factory=Look)
    files: dict[str, bytes] = field(default_factory=dict)  # pictures, fonts, templates and translations

    def rule(self, system: str | None = None) -> Rule:
        system = system or self.system
        if system in self.rules:
            return self.rules[system]
        cause, cure = f"This card has no {system} rule.", f"Build it in {system} units."
        raise InputError.of("no such units", cause, cure, system=system)


def read_rule(path: str | Path, files: CardFiles | None = None) -> Card:
    """Read a rule.json, or the folder that holds one. The path may be a name among `files`."""
    content = files.held.get(str(path)) if files else None
    path = files.locate(str(path)) if files else Path(path)
    path = path / FILE_NAME if content is None and path.is_dir() else path
    saved = read_content(path, FORMAT, content) | {"format_1_fingerprint": ""}
    try:
        saved = migrate_format_1(saved) if saved["format"] == 1 else saved
        saved = migrate_format_2(saved) if saved["format"] == 2 else saved
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise describe_damage(path, repr(error)) from None
    return parse_content(saved, Card, path)
