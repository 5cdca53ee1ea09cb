"""Apply what a caller says about their file to a rule's columns. A guess is offered, and never used."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import TypeAdapter, ValidationError

from fieldcard.dataset.cases.expected_columns import ExpectedColumn, list_column_names, list_rule_columns
from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.header_words import WEIGHT, split_words
from fieldcard.dataset.reading.numbers import read_numbers
from fieldcard.dataset.reading.table import Column, Table, header_key, quote_all
from fieldcard.errors import FieldcardError, InputError, did_you_mean
from fieldcard.rule.units import comparable
from fieldcard.shell_quoting import write_option
from fieldcard.spec.columns import Keep
from fieldcard.workflows.printed_names import PrintedNames
from fieldcard.workflows.validate.parent_card import ParentCard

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
    within: float | None = None
    share: float | None = None

    def __post_init__(self) -> None:
        if self.tolerance is not None and not 0 < self.tolerance < 1e15:
            raise InputError("--tolerance must be a percentage above 0, such as 10.")
        if self.within is not None and not 1e-9 <= self.within < 1e15:
            raise InputError("--within must be an amount above 0 in the card's unit, such as 2.")
        if self.tolerance and self.within:
            raise InputError("--tolerance is in percent, and --within is in the card's unit. Give only one.")
        if self.share is not None and not 50 <= self.share <= 100:
            raise InputError("--share must be a percentage from 50 to 100, such as 90.")
        if self.decimal not in (None, ".", ","):
            raise InputError('--decimal must be "." or ",".')

    def read_labels(self, parent: ParentCard) -> "Request":
        """Take a label that the card prints as the name of its column. Any other meaning comes first."""
        names = list_column_names(parent.rule)
        labels = [header_key(parent.wording.of(name).label) for name in names] if parent.wording else []
        meant = {key: name for key, name in zip(labels, names, strict=False) if labels.count(key) == 1}

        def read(typed: str, headers: Collection[str] = ()) -> str:
            key = header_key(typed)
            return typed if key in map(header_key, (*names, *headers)) else meant.get(key, typed)

        return replace(
            self,
            column={read(name): header for name, header in self.column.items()},
            unit={read(name, self.column.values()): unit for name, unit in self.unit.items()},
            not_recorded=list(map(read, self.not_recorded)),
        )

    def read_keeps(self) -> dict[str, Keep]:
        text = re.sub(r"^\s*keep\s*=", "", self.keep or "{}").strip()
        try:
            limits = tomllib.loads(f"keep = {text if text[:1] == '{' else '{' + text + '}'}")["keep"]
            keeps = TypeAdapter(dict[str, Keep]).validate_python(limits)
        except ValidationError as error:
            slips = (f"--keep: {'.'.join(map(str, e['loc'][:2]))}: {e['msg']}." for e in error.errors())
            cure = "A column takes min and max as numbers, and levels and without as lists."
            raise InputError(*slips, cure) from None
        except (ValueError, RecursionError):
            example = '--keep "{ Girth = { min = 80, max = 150 } }"'
            raise InputError(f"--keep cannot be read. Write it as in a spec: {example}") from None
        if mistakes := [f"--keep: {message}" for keep in keeps.values() for _, message in keep.mistakes()]:
            raise InputError(*mistakes)
        return keeps


@contextmanager
def word_cures_as_options() -> Iterator[None]:
    try:
        yield
    except FieldcardError as error:
        raise error.with_cures(_CURES) from None


def map_columns(parent: ParentCard, printed: PrintedNames, request: Request) -> list[ExpectedColumn]:
    """Apply the options to what the rule expects. An adjustment that was not recorded is left out."""
    table = printed.table
    expected = {each.name: each for each in list_rule_columns(parent.rule, parent.wording)}
    adjustments = [adjustment.column for adjustment in parent.rule.adjustments]
    absent = {_match_name("--not-recorded", name, adjustments) for name in request.not_recorded}
    given = {_match_name("--column", name, expected): header for name, header in request.column.items()}
    if both := sorted(absent & given.keys()):
        raise InputError(f'"{both[0]}" has both --column and --not-recorded. Remove one.')
    found = {name: table.require(header, f"--column {name}") for name, header in given.items()}
    sought = [each for name, each in expected.items() if name not in given and name not in absent]
    for each in printed.find_headers(sought, [column.header for column in found.values()]):
        if column := table.find(each.header):
            expected[each.name], found[each.name] = each, column
    if missing := [each for name, each in expected.items() if name not in found and name not in absent]:
        free = [c for c in table.columns if c.header and not any(c is used for used in found.values())]
        raise InputError(*_explain_mapping(table, missing, free))
    names = {column.header: name for name, column in found.items()} | {name: name for name in found}
    stated = {names[_match_name("--unit", name, names)]: unit for name, unit in request.unit.items()}
    return [
        printed.find_levels(
            replace(each, header=found[name].header, file_unit=stated.get(name, each.file_unit))
        )
        for name, each in expected.items()
        if name in found
    ]


def _match_name(flag: str, name: str, known: Collection[str]) -> str:
    if found := next((each for each in known if header_key(each) == header_key(name)), None):
        return found
    cure = did_you_mean(name, known) or f" It can be: {', '.join(known) or 'nothing, for this rule'}."
    raise InputError(f'{flag}: "{name}" is not a column that it can name.{cure}')


def _explain_mapping(table: Table, missing: list[ExpectedColumn], free: list[Column]) -> Iterator[str]:
    names, listed = " or ".join(each.name for each in missing), quote_all([c.header for c in free])
    yield f"{table.name} has no column named {names}. Its other columns are: {listed}."
    options = []
    for each in missing:
        guess = _guess_column(table, each, free)
        free = [column for column in free if column is not guess]
        if each.role == "adjust" and not guess:
            options.append(write_option("--not-recorded", each.name))
        else:
            options.append(write_option("--column", each.name, guess.header if guess else "HEADER"))
    yield f"Say which is which. Check these guesses, then add them:\n  {' '.join(options)}"


def _guess_column(table: Table, expected: ExpectedColumn, free: list[Column]) -> Column | None:
    """Of the headers that hold the name, or that it holds, choose the one with most values in range."""
    key, (low, high) = header_key(split_unit(expected.name)[0]), expected.valid or (0, -1)

    def is_alike(column: Column) -> bool:
        other = header_key(split_unit(column.header)[0])
        is_weight = comparable(expected.unit, "kg") and WEIGHT.search(split_words(column.header))
        return bool(is_weight) or key in other or (len(other) > 2 and other in key)

    def count_valid(column: Column) -> int:
        values = read_numbers(table, column).values
        return int(np.sum((values >= low) & (values <= high)))

    return max(filter(is_alike, free), key=count_valid, default=None)
