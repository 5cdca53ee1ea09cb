"""Make a spec from its settings or its file, and report all of its mistakes at once."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError
from fieldcard.shell_quoting import quote_argument
from fieldcard.spec.error_messages import explain_errors, find_section
from fieldcard.spec.schema import Spec
from fieldcard.spec.section import Section, find_mistakes
from fieldcard.spec.source import SpecSource

MOST_BYTES = 100_000
_Whole = TypeVar("_Whole", bound=Section)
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


def make_spec(settings: Mapping[str, Any], files: Mapping[str, bytes] | None = None) -> Spec:
    """Make a spec from settings that are shaped like card.toml, and from the files that they name."""
    return check_settings(Spec, dict(settings), SpecSource(files=CardFiles(dict(files or {}))))


def load_spec(path: Path) -> Spec:
    return parse_spec(read_spec_text(path), path)


def read_spec_text(path: Path, held: bytes | None = None) -> str:
    """Read the text of a spec from its file, unless its bytes are `held` already."""
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".ods"):
        cause = f"{path} is data, not a spec."
        raise InputError.of("data as spec", cause, "Start a new card from it.", file=quote_argument(path))
    try:
        with path.open("rb") if held is None else BytesIO(held) as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            cause = f"{path} is over {MOST_BYTES // 1000} kB, too large for a spec."
            raise InputError.of("large spec", cause, "Name a card.toml.")
        return re.sub(r"\r+\n?", "\n", content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError.of(
            "no spec", f"{path}: {error.strerror}.", "Start a new card to get a spec."
        ) from None
    except UnicodeError:
        cure = "Save it again, with the encoding set to UTF-8."
        raise InputError.of("spec encoding", f"{path} is not UTF-8 text.", cure) from None


def parse_spec(text: str, path: Path, files: Mapping[str, bytes] | None = None) -> Spec:
    """Make a spec from the text of the file at `path`. Any `files` count as lying beside it."""
    source = SpecSource.of_file(path, re.sub(r"\r+\n?", "\n", text), files or {})
    return check_settings(Spec, parse_settings(source), source)


def check_settings(whole: type[_Whole], settings: dict[str, Any], source: SpecSource) -> _Whole:
    try:
        return whole.model_validate(settings, context=source)
    except ValidationError as error:
        mistakes = [*explain_errors(whole, error, settings), *find_mistakes(_valid_tables(whole, settings))]
        raise source.refuse(mistakes) from None


def parse_settings(source: SpecSource) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except RecursionError:
        raise InputError.of("syntax", "brackets are nested too deeply for a spec.", at=source.path) from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        lines = source.text.split("\n")
        number = int(found[0]) if (found := re.search(r"\d+", place)) else len(lines)
        line = lines[number - 1]
        cure = next(cure for pattern, cure in _SYNTAX_CURES if re.search(pattern, line[:200]))
        quoted = "".join(filter(str.isprintable, line[:100]))
        raise InputError.of(
            "syntax", f"{cause}.", f"{cure}\n    {quoted}", f"{source.path}, line {number}"
        ) from None


def _valid_tables(whole: type[Section], settings: dict[str, Any]) -> dict[str, Any]:
    """Return the tables that are sound in themselves, so that a slip in one does not hide another's."""

    def valid(section: type[Section], table: Any) -> Any:
        if isinstance(table, list):
            return tuple(valid(section, item) for item in table)
        with suppress(ValidationError):
            return section.model_validate(table)

    sections = {name: find_section(field.annotation) for name, field in whole.model_fields.items()}
    return {name: valid(section, settings.get(name)) for name, section in sections.items() if section}
