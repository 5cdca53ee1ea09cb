"""A first spec, written out with comments for a person to edit."""

import json
import os.path
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fieldcard.bundled import SPEC_NAME
from fieldcard.errors import InputError
from fieldcard.spec.load import parse_spec
from fieldcard.spec.schema import Spec
from fieldcard.spec.toml_writing import toml_value

SCHEMA_NAME = "card.schema.json"


@dataclass(frozen=True)
class DraftColumn:
    column: str
    label: str
    unit: str
    optional: bool


@dataclass(frozen=True)
class Draft:
    target: DraftColumn
    measures: tuple[DraftColumn, ...]
    adjustments: tuple[DraftColumn, ...]
    loss: str
    together: str | None
    without: Mapping[str, tuple[str, ...]]  # by column, the values whose rows are left out
    passed_over: Mapping[str, str]  # by column, the reason
    warnings: tuple[str, ...]


def check_unwritten(folder: Path) -> Path:
    path = folder / SPEC_NAME
    if os.path.lexists(path):
        raise InputError(
            f"{path} is already there, and is never overwritten. Give another folder with -o DIR."
        )
    return path


def write_draft(draft: Draft, data: Path, reading: Mapping[str, str | None], folder: Path) -> Spec:
    """Write the spec. `reading` holds the settings that the data file was read with, such as its sheet."""
    path = check_unwritten(folder)
    data, home = data.absolute(), folder.absolute()
    # Beside the spec, the two can be moved together.
    file = data.relative_to(home) if data.is_relative_to(home) else data
    text = "\n".join(_lines(draft, file.as_posix(), reading)) + "\n"
    try:
        spec, content = parse_spec(text, path), text.encode()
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
        raise InputError(
            f"{error.filename or path}: {error.strerror}. Give another folder with -o DIR."
        ) from None
    return spec


def _lines(draft: Draft, file: str, reading: Mapping[str, str | None]) -> Iterator[str]:
    title = draft.target.label.replace("_", " ")
    yield f"#:schema ./{SCHEMA_NAME}"
    yield "# A line that starts with # is a note. Remove the # from a setting to use it."
    yield _setting("title", title[:1].upper() + title[1:], "the heading of the card")
    yield "\n[data]"
    yield _setting("file", file)
    yield from (_setting(key, value) for key, value in reading.items() if value is not None)
    if draft.without:
        keep = {column: {"without": levels} for column, levels in draft.without.items()}
        yield _setting("keep", keep, "these rows were turned down in review")
    if draft.together:
        yield _setting("together", draft.together, "rows that share it are never split between fit and test")
    yield "\n# What the card estimates.\n[target]"
    yield from _column(draft.target, "kg")
    yield "\n# What is measured in the field."
    for index, measure in enumerate(draft.measures):
        yield "\n[[measure]]" if index else "[[measure]]"
        yield from _column(measure, "cm")
        yield '# how = "Where and how to take it."'
    for index, adjustment in enumerate(draft.adjustments):
        yield "\n[[adjust]]" if index else "\n# Tick boxes that adjust the estimate.\n[[adjust]]"
        yield from _column(adjustment, None)
    yield "\n[model]"
    yield '# "anaesthetic" errs low, "antibiotic" errs high, and "relative" favours neither side.'
    yield _setting("loss", draft.loss)
    yield "\n# No card is printed unless `share` percent of test rows are within `tolerance` percent."
    yield "[verify]\ntolerance = 10\nshare = 90"
    yield '\n[card]\n# population = "Which animals these were, and where."\n# credit = "Who measured them."'
    if draft.passed_over:
        yield "\n# Columns that are not used:"
        yield from (
            f"#   {toml_value(name)} {_printable(why)}" for name, why in list(draft.passed_over.items())[:100]
        )
    yield from (f"\n# Warning: {_printable(warning)}" for warning in draft.warnings)


def _column(part: DraftColumn, example: str | None) -> Iterator[str]:
    yield _setting("column", part.column)
    if part.label != part.column:
        yield _setting("label", part.label, "its name on the card")
    if part.unit:
        yield _setting("unit", part.unit)
    elif example:
        yield "# " + _setting("unit", example, "the file does not say; the card should")
    if part.optional:
        yield _setting("optional", True, "the fit leaves it out unless it helps")


def _setting(key: str, value: object, note: str = "") -> str:
    return f"{key} = {toml_value(value)}" + (f"  # {note}" if note else "")


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))
