"""Read a spec file, and report all of its mistakes at once."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fieldcard.errors import InputError, Problem
from fieldcard.shell_quoting import quote_argument
from fieldcard.spec.error_messages import explain_errors, find_section
from fieldcard.spec.line_numbers import SpecFile
from fieldcard.spec.schema import Spec
from fieldcard.spec.section import Mistake, Section, SettingPath

MOST_BYTES = 100_000
MOST_REPORTED = 30
_SYNTAX_CURES = (
    ("[“”‘’„«»]", 'Use straight quotes ("), not curly ones.'),
    ("[\u00a0\u202f\u200b]", "The line holds a special kind of space. Type it again."),
    (r'=\s*".*\\', "In a path, write / in place of \\."),
    (r"=\s*-?\d+,\d", "Write decimals with a point, as in 2.5."),
    (r"=\s*(True|False|TRUE|FALSE)\b", "Write true or false in small letters."),
    (
        r"^\s*\[\w+\]",
        "A table such as [data] appears once. For several, write [[measure]], [[adjust]] or [[dose]].",
    ),
    (r"""=\s*[^\s\d"'\[{+-]""", 'Put text in quotes, as in unit = "cm".'),
    ("", "Each setting is given once, as name = value, with its quotes and brackets closed."),
)


def load_spec(path: Path) -> Spec:
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} is data, not a spec. Make one with: fieldcard new {quote_argument(path)}")
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) <= MOST_BYTES:
            return parse_spec(content.decode("utf-8-sig"), path)
        fault = f"{path} is over {MOST_BYTES // 1000} kB, too large for a spec. Name a card.toml."
    except OSError as error:
        fault = f"{path}: {error.strerror}. `fieldcard new DATA` writes a spec."
    except UnicodeError:
        fault = f"{path} is not UTF-8 text. Save it again, with the encoding set to UTF-8."
    raise InputError(fault)


def parse_spec(text: str, path: Path) -> Spec:
    source = SpecFile(path, re.sub(r"\r+\n?", "\n", text))
    settings = _settings(source)
    try:
        spec = Spec.model_validate(settings)
    except ValidationError as error:
        mistakes = [*explain_errors(error, settings), *_mistakes(_valid_tables(settings))]
    else:
        if not (mistakes := list(_mistakes(spec))):
            return spec.at(path, source.text)
    mistakes.sort(key=lambda mistake: source.line(mistake[0]))
    # A mistake's message holds its own cure, which only the spec's author can apply.
    found = dict.fromkeys((source.where(keys), message) for keys, message in mistakes)
    problems = [Problem("setting", place, message, "") for place, message in found]
    more = [f"There are {len(problems) - MOST_REPORTED} more."] if problems[MOST_REPORTED:] else []
    raise InputError(*problems[:MOST_REPORTED], *more)


def _settings(source: SpecFile) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except RecursionError:
        raise InputError(f"{source.path}: brackets are nested too deeply for a spec.") from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        lines = source.text.split("\n")
        number = int(found[0]) if (found := re.search(r"\d+", place)) else len(lines)
        line = lines[number - 1]
        cure = next(cure for pattern, cure in _SYNTAX_CURES if re.search(pattern, line[:200]))
        quoted = "".join(filter(str.isprintable, line[:100]))
        raise InputError(f"{source.path}, line {number}: {cause}. {cure}\n    {quoted}".rstrip()) from None


def _valid_tables(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the tables that are sound in themselves, so that a slip in one does not hide another's."""

    def valid(section: type[Section], table: Any) -> Any:
        if isinstance(table, list):
            return tuple(valid(section, item) for item in table)
        with suppress(ValidationError):
            return section.model_validate(table)

    sections = {name: find_section(field.annotation) for name, field in Spec.model_fields.items()}
    return {name: valid(section, settings.get(name)) for name, section in sections.items() if section}


def _mistakes(node: object, keys: SettingPath = ()) -> Iterator[Mistake]:
    parts: Iterable[tuple[str | int, object]] = ()
    if isinstance(node, Section):
        yield from (((*keys, *inner), message) for inner, message in node.mistakes())
        parts = node
    elif isinstance(node, dict | tuple):
        parts = node.items() if isinstance(node, dict) else enumerate(node)
    for key, part in parts:
        yield from _mistakes(part, (*keys, key))
