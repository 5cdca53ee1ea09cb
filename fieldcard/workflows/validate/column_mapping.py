"""Which column of a user's file is which of a rule's, and in what unit. A guess is offered, never used."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from fieldcard.dataset.cases.cases import require_column
from fieldcard.dataset.cases.expected_columns import ExpectedColumn, list_rule_columns
from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.numbers import read_numbers
from fieldcard.dataset.reading.table import Column, Table, clip_text, header_key
from fieldcard.errors import InputError, did_you_mean
from fieldcard.rule.units import known_unit
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.request import Request

_WEIGHT = re.compile(r"wei[ght]{2}|wt|mass|peso|poids|uzito")


def map_columns(parent: ParentCard, table: Table, request: Request) -> list[ExpectedColumn]:
    """Apply the options to what the rule expects. An adjustment that was not recorded is left out."""
    expected = {each.name: each for each in list_rule_columns(parent.rule, table, parent.wording)}
    adjustments = [adjustment.column for adjustment in parent.rule.adjustments]
    absent = {_named("--not-recorded", name, adjustments) for name in request.not_recorded}
    given = {_named("--column", name, expected): header for name, header in request.column.items()}
    if both := sorted(absent & given.keys()):
        raise InputError(f'"{both[0]}" has both --column and --not-recorded. Remove one.')
    found = {name: require_column(table, header, f"--column {name}") for name, header in given.items()}
    for name, each in expected.items():
        if name not in given and name not in absent and (column := table.find(each.header)):
            found[name] = column
    if missing := [name for name in expected if name not in found and name not in absent]:
        raise InputError(*_how_to_map(parent, table, missing, found))
    names = {column.header: name for name, column in found.items()} | {name: name for name in found}
    stated = {names[_named("--unit", name, names)]: unit for name, unit in request.unit.items()}
    return [
        replace(each, header=found[name].header, file_unit=stated.get(name, ""))
        for name, each in expected.items()
        if name in found
    ]


def option(flag: str, name: str, value: str = "") -> str:
    """Ready to paste into a shell."""
    return f"{flag} {shlex.quote(f'{name}={value}' if value else name)}"


def _named(flag: str, name: str, known: Collection[str]) -> str:
    if found := next((each for each in known if header_key(each) == header_key(name)), None):
        return found
    cure = did_you_mean(name, known) or f" It can be: {', '.join(known) or 'nothing, for this rule'}."
    raise InputError(f'{flag}: "{name}" is not a column that it can name.{cure}')


def _how_to_map(
    parent: ParentCard, table: Table, missing: list[str], found: Mapping[str, Column]
) -> Iterator[str]:
    free = [c for c in table.columns if c.header and not any(c is used for used in found.values())]
    listed = ", ".join(f'"{clip_text(column.header)}"' for column in free[:30]) or "none"
    yield f"{table.name} has no column named {' or '.join(missing)}. Its other columns are: {listed}."
    options = []
    for name in missing:
        guess = next(iter(_guesses(parent, table, name, free)), None)
        free = [column for column in free if column is not guess]
        optional = any(adjustment.column == name for adjustment in parent.rule.adjustments)
        if optional and not guess:
            options.append(option("--not-recorded", name))
        else:
            options.append(option("--column", name, guess.header if guess else "HEADER"))
    yield "Say which is which. Check these guesses, then add them:"
    yield f"  {' '.join(options)}"


def _guesses(parent: ParentCard, table: Table, name: str, free: Iterable[Column]) -> list[Column]:
    """Headers that hold the name, or that it holds; first, the one with most values in the valid range."""
    key, unit = header_key(split_unit(name)[0]), known_unit(parent.units[name])
    measure = next((measure for measure in parent.rule.measures if measure.column == name), None)

    def alike(column: Column) -> bool:
        other = header_key(split_unit(column.header)[0])
        weight = unit and unit.quantity == "mass" and _WEIGHT.search(other)
        return bool(weight) or key in other or (len(other) > 2 and other in key)

    def in_range(column: Column) -> int:
        values = read_numbers(table, column).values
        return int(np.sum((values >= measure.low) & (values <= measure.high))) if measure else 0

    return sorted(filter(alike, free), key=in_range, reverse=True)
