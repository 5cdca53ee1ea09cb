"""Apply what a caller says about their file to a rule's columns. A guess is offered, and never used."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import TypeAdapter, ValidationError

from fieldcard.dataset.cases.expected_columns import ExpectedColumn
from fieldcard.dataset.reading.data_file import GivenData, read_table
from fieldcard.dataset.reading.numbers import read_numbers
from fieldcard.dataset.reading.table import Column, Table, match_headers, quote_all
from fieldcard.errors import InputError, did_you_mean
from fieldcard.rule.units import comparable
from fieldcard.spec.columns import Keep
from fieldcard.workflows.printed_names import PrintedNames


def refuse_option(keyword: str, *causes: str) -> InputError:
    return InputError.of("bad option", " ".join(causes), at=keyword)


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
            raise refuse_option("tolerance", "it must be a percentage above 0, such as 10.")
        if self.within is not None and not 1e-9 <= self.within < 1e15:
            raise refuse_option("within", "it must be an amount above 0 in the card's unit, such as 2.")
        if self.tolerance and self.within:
            raise refuse_option("within", "give a tolerance in percent or in the card's unit, but not both.")
        if self.share is not None and not 50 <= self.share <= 100:
            raise refuse_option("share", "it must be a percentage from 50 to 100, such as 90.")
        if self.decimal not in (None, ".", ","):
            raise refuse_option("decimal", 'it must be "." or ",".')

    def read_table(self, data: GivenData, wanted: Collection[str]) -> Table:
        return read_table(data, wanted, sheet=self.sheet, encoding=self.encoding, decimal=self.decimal)

    def read_keeps(self) -> dict[str, Keep]:
        text = re.sub(r"^\s*keep\s*=", "", self.keep or "{}").strip()
        try:
            limits = tomllib.loads(f"keep = {text if text[:1] == '{' else '{' + text + '}'}")["keep"]
            keeps = TypeAdapter(dict[str, Keep]).validate_python(limits)
        except ValidationError as error:
            slips = (f"{'.'.join(map(str, e['loc'][:2]))}: {e['msg']}." for e in error.errors())
            cure = "A column takes min and max as numbers, and levels and without as lists."
            raise refuse_option("keep", *slips, cure) from None
        except (ValueError, RecursionError):
            raise refuse_option("keep", "it cannot be read. Write it like { Girth = { min = 80 } }") from None
        if mistakes := [message for keep in keeps.values() for _, message in keep.mistakes()]:
            raise refuse_option("keep", *mistakes)
        return keeps


def name_column(keyword: str, typed: str, columns: Sequence[ExpectedColumn]) -> str:
    """Return the rule's name for the column that an option calls by its name, its header or its label."""
    names = [each.name for each in columns]
    for texts in (names, [each.header for each in columns], [each.label for each in columns]):
        if len(found := match_headers(texts, typed)) == 1:
            return names[found[0]]
    cure = did_you_mean(typed, names) or f" It can be: {', '.join(names) or 'nothing, for this rule'}."
    raise refuse_option(keyword, f'"{typed}" is not a column that it can name.{cure}')


def find_columns(
    expected: list[ExpectedColumn],
    printed: PrintedNames,
    given: Mapping[str, str],
    not_recorded: Sequence[str],
) -> list[ExpectedColumn]:
    """Give each column its header, as `given` or as found. Leave out adjustments that were not recorded."""
    table, adjustments = printed.table, [each for each in expected if each.role == "adjust"]
    absent = {name_column("not_recorded", name, adjustments) for name in not_recorded}
    if both := sorted(absent & given.keys()):
        raise refuse_option("not_recorded", f'"{both[0]}" is given a column as well. Remove one.')
    columns = {each.name: each for each in expected if each.name not in absent}
    found = {name: table.require(header) for name, header in given.items()}
    sought = [each for name, each in columns.items() if name not in given]
    for each in printed.find_headers(sought, [column.header for column in found.values()]):
        if column := table.find(each.header):
            columns[each.name], found[each.name] = each, column
    if missing := [each for name, each in columns.items() if name not in found]:
        free = [c for c in table.columns if c.header and not any(c is used for used in found.values())]
        raise _offer_guesses(table, missing, free)
    return [printed.find_levels(replace(each, header=found[name].header)) for name, each in columns.items()]


def _offer_guesses(table: Table, missing: list[ExpectedColumn], free: list[Column]) -> InputError:
    names, listed = " or ".join(each.name for each in missing), quote_all([c.header for c in free])
    cause = f"{table.name} has no column named {names}. Its other columns are: {listed}."
    guesses, absent = {}, []
    for each in missing:
        guess = _guess_column(table, each, free)
        free = [column for column in free if column is not guess]
        if each.role == "adjust" and not guess:
            absent.append(each.name)
        else:
            guesses[each.name] = guess.header if guess else ""
    options = {"column": guesses, "not_recorded": absent}
    return InputError.of("which column", cause, "Say which is which, and check any guess.", options=options)


def _guess_column(table: Table, expected: ExpectedColumn, free: list[Column]) -> Column | None:
    """Of the headers that resemble the name, choose the one with the most values in range."""
    names = [expected.name, expected.label, *["Weight"] * comparable(expected.unit, "kg")]
    low, high = expected.valid or (0, -1)

    def count_valid(column: Column) -> int:
        values = read_numbers(table, column).values
        return int(np.sum((values >= low) & (values <= high)))

    alike = match_headers([column.header for column in free], *names, reach="guess")
    return max((free[index] for index in alike), key=count_valid, default=None)
