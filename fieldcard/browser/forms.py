"""The forms: how a setting is shown in a field, and how what is typed becomes a setting again.

A form checks nothing. Text that is not a number is saved as text, and the spec then says what is wrong.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from importlib.resources import files
from typing import Any, Literal

from fieldcard.browser.saving.settings_text import find_setting
from fieldcard.dataset.reading.numbers import LARGEST, parse_number
from fieldcard.errors import SettingPath
from fieldcard.rule.digits import plain

Control = Literal["text", "number", "pair", "lines", "date", "colour", "tick", "ticks", "choice"]


@dataclass(frozen=True)
class FormField:
    """One field, as forms.toml describes it."""

    path: SettingPath
    label: str
    control: Control = "text"
    hint: str = ""
    unit: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)  # each value's words
    default: Any = None  # what the setting is when it is left out
    heading: str = ""  # starts a group of fields
    folded: bool = False  # its group is closed until one of its fields is filled in
    narrow: bool = False  # it shares a line with its neighbours
    products: Sequence[str] = ()  # the kinds of product that it is for, unless it is for all

    @property
    def name(self) -> str:
        return ".".join(map(str, self.path))

    def show(self, settings: Mapping[str, Any]) -> list[str]:
        """Return the text of each of its inputs."""
        value = find_setting(settings, self.path)
        value = self.default if value is None else value
        values = value if isinstance(value, list) else [] if value in (None, "") else [value]
        if self.control == "tick":
            return ["yes"] * (value is True)
        texts = [plain(each) if isinstance(each, float) else str(each) for each in values]
        return (
            [re.sub(r"^#(.)(.)(.)$", r"#\1\1\2\2\3\3", each) for each in texts]
            if self.control == "colour"
            else texts
        )

    def read(self, typed: Sequence[str]) -> object:
        """Return the setting for what was typed, or None to leave it out."""
        texts = self.tidy(typed)
        if not texts:
            return None
        if self.control in ("lines", "ticks"):
            return texts
        if self.control == "pair":
            return [_read_number(text) for text in texts]
        if self.control == "date" and re.fullmatch(r"[1-9]\d{3}-\d\d-\d\d", texts[0]):
            return date.fromisoformat(texts[0])
        if self.control == "choice" and texts[0] not in self.choices:
            return texts[0]
        is_number = self.control == "number" or (self.control == "choice" and texts[0][0].isdigit())
        return True if self.control == "tick" else _read_number(texts[0]) if is_number else texts[0]

    def tidy(self, typed: Sequence[str]) -> list[str]:
        if self.control in ("lines", "ticks"):
            typed = [line for text in typed for line in text.splitlines()]
        texts = [" ".join(text.split()) for text in typed]
        return texts if self.control == "pair" and any(texts) else list(dict.fromkeys(filter(None, texts)))


FORMS: dict[str, list[FormField]] = {
    name: [FormField(tuple(each.pop("key").split(".")), **each) for each in fields]
    for name, fields in tomllib.loads(files(__package__).joinpath("forms.toml").read_text("utf-8")).items()
}


def place_form(name: str, *table: str | int) -> list[FormField]:
    """Return a form's fields for one table of the settings, such as ("dose", 2)."""
    return [replace(each, path=(*table, *each.path)) for each in FORMS[name]]


def group_fields(fields: Sequence[FormField]) -> list[list[FormField]]:
    """Divide a form at each heading."""
    groups: list[list[FormField]] = []
    for each in fields:
        if each.heading or not groups:
            groups.append([])
        groups[-1].append(each)
    return groups


def list_changes(
    fields: Sequence[FormField], settings: Mapping[str, Any], typed: Mapping[str, list[str]]
) -> Iterator[tuple[FormField, object]]:
    """Yield each field that was changed, with its value. The others stay exactly as they are written."""
    for each in fields:
        old, new = each.tidy(each.show(settings)), each.tidy(typed.get(each.name, []))
        if each.control == "ticks":  # the order of the boxes is not the order of the setting
            new.sort(key=lambda text: old.index(text) if text in old else len(old))
        if old != new:
            yield each, each.read(new)


def _read_number(text: str) -> float | str:
    """Read a number as a spreadsheet's cell is read. "1,000" could be two numbers, so it stays text."""
    is_bare = re.fullmatch(r"[-−]?[\d., ]+", text)  # a unit, as in "5 g", must never be dropped
    if not (is_bare and abs(number := parse_number(text, None)) < LARGEST):
        return text
    return int(number) if number.is_integer() else number
