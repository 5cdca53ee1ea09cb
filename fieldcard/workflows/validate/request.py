"""What a caller says about their own file, and how to cure its problems with options."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import ValidationError

from fieldcard.errors import FieldcardError, InputError
from fieldcard.spec.columns import DataSpec, Keep

_CURES = {
    "decimal": 'Say which mark is the decimal one: --decimal "," or --decimal "."',
    "impossible rows": "Or leave them out with this option, in place of any earlier --keep:\n--keep {keep}",
    "no rows": "Check those columns, and --keep.",
    "one column": "Correct --column.",
    "misspelt level": "Write them alike, or leave those rows out with --keep.",
    "too many levels": "Name the right column with --column, or use --not-recorded.",
    "unknown unit": "Convert the column. If it is in the card's unit already, add: --unit {unit}",
    "other unit": "Convert the column, and correct its header or --unit.",
    "unit conflict": "Correct --unit, or the header.",
    "temperature": "If it is a difference, convert the column. If it is a reading, add: --unit {unit}",
}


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

    def __post_init__(self) -> None:
        if self.tolerance is not None and not 0 < self.tolerance < 1e15:
            raise InputError("--tolerance must be a percentage above 0, such as 10.")
        if self.share is not None and not 50 <= self.share <= 100:
            raise InputError("--share must be a percentage from 50 to 100, such as 90.")
        if self.decimal not in (None, ".", ","):
            raise InputError('--decimal must be "." or ",".')

    def keeps(self) -> dict[str, Keep]:
        text = re.sub(r"^\s*keep\s*=", "", self.keep or "{}").strip()
        try:
            data = {
                "file": "-",
                "keep": tomllib.loads(f"keep = {text if text[:1] == '{' else '{' + text + '}'}")["keep"],
            }
        except (ValueError, RecursionError):
            raise InputError(
                "--keep cannot be read. Write it as in a spec: --keep '{ Girth = { min = 80, max = 150 } }'"
            ) from None
        try:
            keeps = DataSpec.model_validate(data).keep
        except ValidationError as error:
            slips = (
                f"--keep: {'.'.join(map(str, each['loc'][1:3]))}: {each['msg']}." for each in error.errors()
            )
            raise InputError(
                *slips, "A column takes min and max as numbers, and levels and without as lists."
            ) from None
        if mistakes := [f"--keep: {message}" for keep in keeps.values() for _, message in keep.mistakes()]:
            raise InputError(*mistakes)
        return keeps


@contextmanager
def word_cures_as_options() -> Iterator[None]:
    try:
        yield
    except FieldcardError as error:
        raise error.with_cures(_CURES) from None
