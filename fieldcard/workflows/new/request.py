"""What a new card starts from, and the spec and files that come of it."""

import json
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fieldcard.bundled import SPEC_NAME
from fieldcard.dataset.reading.data_file import DataSource
from fieldcard.errors import InputError, Place, Problem
from fieldcard.spec.load import make_spec
from fieldcard.spec.schema import Spec

Settings = dict[str, Any]  # a spec as it is typed
# It takes a topic ("target", "column", "unit", "range" or "loss"), a name, the choices and a default.
Ask = Callable[[str, str, Sequence[str], str | None], str]
SCHEMA_NAME = "card.schema.json"
_HEAD = "# A line that starts with # is a note. Remove the # from a setting to use it."


@dataclass(frozen=True)
class NewRequest:
    """A card starts from data, from a formula, from another card, or from another card and data."""

    data: DataSource | None = None
    like: Spec | None = None
    formula: str | None = None
    target: str | None = None
    measure: Sequence[str] = ()
    adjust: Sequence[str] = ()
    loss: str | None = None
    unit: Mapping[str, str] = field(default_factory=dict)  # by header, or by name in the formula
    match: Mapping[str, str] = field(default_factory=dict)  # a header, by the other card's name for it
    range: Mapping[str, str | Sequence[float]] = field(default_factory=dict)
    units: Sequence[str] = ()  # the systems to print; by default, only one
    sheet: str | None = None
    encoding: str | None = None
    data_name: str = ""  # where the spec finds the data; without it, they join the card's files
    ask: Ask | None = None  # without it, what cannot be guessed is an error


@dataclass(frozen=True)
class NewCard:
    settings: Settings
    files: dict[str, bytes]  # card.toml, with its comments, and the files that go beside it
    choices: dict[str, Any]  # the columns that it uses, and why it passes over the others
    notes: list[Problem]


def finish_card(
    text: str, files: Mapping[str, bytes], choices: dict[str, Any], notes: list[Problem]
) -> NewCard:
    """Check the text of a new spec, and put it among its files."""
    text = f"#:schema ./{SCHEMA_NAME}\n{_HEAD}\n{text}"
    refusal = Problem("unsound draft", "No card was started, because:")
    try:
        content = text.encode()
        # A range that is left to fill in is no mistake yet.
        make_spec(tomllib.loads(text.replace("\n# range = ", "\nrange = ")), files)
    except InputError as error:
        unplaced = (Problem(p.kind, p.cause, p.cure, Place("", p.setting)) for p in error.problems)
        raise InputError(refusal, *unplaced) from None
    except (UnicodeError, tomllib.TOMLDecodeError):
        raise InputError(refusal, Problem("damaged text", "A name is not text.", "Type it again.")) from None
    own = {SPEC_NAME: content, SCHEMA_NAME: json.dumps(Spec.model_json_schema(), indent=1).encode()}
    return NewCard(tomllib.loads(text), {**files, **own}, choices, notes)
