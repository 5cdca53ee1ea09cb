"""What a caller says about their own file, and the data reader's messages in those terms."""

import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fieldcard.errors import FieldcardError, InputError

NO_SPEC = Path("options")  # stands for the spec in a message, when there is none on disk
_AS_OPTIONS = (
    (r"(?m)^options(, line \d+)?: ", ""),
    (r"with this line.*\(options(, line \d+)?\):", "with this option, in place of any earlier --keep:"),
    (r"the spec's keep", "--keep"),
    (r', under \[data\]: decimal = "," or decimal = "\."', ': --decimal "," or --decimal "."'),
    (r", or in a spec, under \[data\], with: sheet =", ", as in --sheet"),
    (r"state its encoding", "state its encoding with --encoding"),
    (
        r"remove its \[\[adjust\]\] from the spec",
        "name the right column with --column, or use --not-recorded",
    ),
    (r'To convert it, set data_unit = "[^"]*"', "Correct --unit"),
    (r"set `tolerance = (\d+)` under \[verify\]", r"run this again with --tolerance \1"),
    (r"with `keep`", "with --keep"),
)


@dataclass(frozen=True)
class Request:
    column: Mapping[str, str] = field(default_factory=dict)  # the rule's name: the file's header
    unit: Mapping[str, str] = field(default_factory=dict)  # either name: the unit in the file
    not_recorded: Sequence[str] = ()
    keep: str | None = None  # as it is written in a spec
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    units: str | None = None
    tolerance: float | None = None
    share: float | None = None

    def keeps(self) -> dict[str, Any]:
        text = re.sub(r"^\s*keep\s*=", "", self.keep or "{}").strip()
        try:
            keeps: dict[str, Any] = tomllib.loads(f"keep = {text if text[:1] == '{' else '{' + text + '}'}")[
                "keep"
            ]
        except (ValueError, RecursionError):
            raise InputError(
                "--keep cannot be read. Write it as in a spec: --keep '{ Girth = { min = 80, max = 150 } }'"
            ) from None
        return keeps


def as_options(error: FieldcardError) -> FieldcardError:
    """The stages advise changes to a spec. Here the user has only options to change."""
    message = re.sub(r"(?m)^keep = (.*)$", lambda line: f"--keep {shlex.quote(line[1])}", str(error))
    for advice, option in _AS_OPTIONS:
        message = re.sub(advice, option, message)
    return type(error)(message)


@contextmanager
def in_options() -> Iterator[None]:
    try:
        yield
    except FieldcardError as error:
        raise as_options(error) from None
