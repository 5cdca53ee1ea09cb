"""Write out a first spec, with comments, for a person to edit."""

import json
import os.path
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fieldcard.bundled import SPEC_NAME
from fieldcard.errors import InputError
from fieldcard.spec.load import parse_spec
from fieldcard.spec.schema import Spec
from fieldcard.spec.toml_writing import toml_value, write_toml

SCHEMA_NAME = "card.schema.json"
_HEAD = "# A line that starts with # is a note. Remove the # from a setting to use it."
_ELSEWHERE = "Give another folder with -o DIR."
NOTES = {
    "title": "The heading of the card.",
    "together": "Rows that share it are never split between fit and test.",
    "target": "What the card estimates.",
    "measure": "What is measured in the field.",
    "adjust": "Tick boxes that adjust the estimate.",
    "label": "Its name on the card.",
    "# unit": "The file does not give its unit, and the card should.",
    "spellings": "The level that each of these words in the file stands for.",
    "optional": "The fit leaves it out unless it helps.",
    "loss": '"anaesthetic" errs low, "antibiotic" errs high, and "relative" favours neither side.',
    "verify": "No card is printed unless `share` percent of test rows are within the tolerance.",
    "tolerance": "In percent of the estimate.",
    "within": "The tolerance, in the target's own unit. State how large an error you can accept.",
}


@dataclass(frozen=True)
class DraftColumn:
    column: str
    label: str
    unit: str
    optional: bool
    spellings: Mapping[str, str] = field(default_factory=dict)  # of an adjustment's levels


@dataclass(frozen=True)
class Draft:
    target: DraftColumn
    measures: tuple[DraftColumn, ...]
    adjustments: tuple[DraftColumn, ...]
    loss: str
    together: str | None
    passed_over: Mapping[str, str]  # by column, the reason
    warnings: tuple[str, ...]
    within: float | None = None  # for a target that reaches zero


def check_unwritten(folder: Path) -> Path:
    path = folder / SPEC_NAME
    if os.path.lexists(path):
        raise InputError(f"{path} is already there, and is never overwritten. {_ELSEWHERE}")
    return path


def write_draft(draft: Draft, data: Path, reading: Mapping[str, str | None], folder: Path) -> Path:
    """Write the spec. `reading` holds the settings that the data file was read with, such as its sheet."""
    return save_spec(_write_text(draft, describe_data(draft, data, reading, folder)), folder)


def describe_data(
    draft: Draft, data: Path, reading: Mapping[str, str | None], folder: Path
) -> dict[str, object]:
    data, home = data.absolute(), folder.absolute()
    # In or beside the spec's folder, the two can be moved together.
    file = data.relative_to(home) if data.is_relative_to(home) else data
    if data.parent.resolve() == folder.resolve().parent:
        file = Path("..", data.name)
    return {"file": file.as_posix(), **reading, "together": draft.together}


def save_spec(text: str, folder: Path, check: Callable[[str, Path], object] = parse_spec) -> Path:
    """Save a new spec, with its schema beside it, unless `check` finds a mistake in it."""
    path = check_unwritten(folder)
    text = f"#:schema ./{SCHEMA_NAME}\n{_HEAD}\n{text}"
    try:
        check(text, path)
        content = text.encode()
    except (InputError, UnicodeError) as error:
        reasons = re.sub(rf"(?m)^{re.escape(str(path))}(, line \d+)?: ", "  ", str(error))
        raise InputError(f"Nothing was written, because:\n{reasons}") from None
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), (folder / SCHEMA_NAME).open("x", encoding="utf-8") as schema:
            json.dump(Spec.model_json_schema(), schema, indent=1)
        with path.open("xb") as card:
            card.write(content)
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}. {_ELSEWHERE}") from None
    return path


def _write_text(draft: Draft, data: Mapping[str, object]) -> str:
    def describe(part: DraftColumn, example: str = "") -> dict[str, object]:
        unit = {"unit": part.unit} if part.unit else {"# unit": example}
        label = part.label if part.label != part.column else ""
        return {"column": part.column, "label": label, **unit, "optional": part.optional or None}

    title = draft.target.label.replace("_", " ")
    settings = {
        "title": title[:1].upper() + title[1:],
        "data": data,
        "target": describe(draft.target, "kg"),
        "measure": [describe(part, "cm") | {"# how": "Where and how to take it."} for part in draft.measures],
        "adjust": [describe(part) | {"spellings": dict(part.spellings)} for part in draft.adjustments],
        "model": {"loss": draft.loss},
        "verify": ({"within": draft.within} if draft.within else {"tolerance": 10}) | {"share": 90},
        "card": {"# population": "Which animals these were, and where.", "# credit": "Who measured them."},
    }
    unused = [f"#   {toml_value(name)} {why}" for name, why in draft.passed_over.items()][:100]
    remarks = ["", "# Columns that are not used:", *unused] if unused else []
    remarks += [f"# Warning: {warning}" for warning in draft.warnings]
    ending = "".join("".join(filter(str.isprintable, line)) + "\n" for line in remarks)
    return write_toml(settings, NOTES) + ending
