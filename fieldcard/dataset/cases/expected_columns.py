"""Say which columns a spec or a saved rule expects, and settle the unit that each is read in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from fieldcard.dataset.reading.amounts import find_cell_unit
from fieldcard.dataset.reading.header_units import StatedUnit, find_stated_units, may_be_word, split_unit
from fieldcard.dataset.reading.table import Column, Table, UnitNote, header_key
from fieldcard.errors import InputError, Place
from fieldcard.rule import Adjustment, Rule
from fieldcard.rule.units import (
    as_difference,
    comparable,
    find_unit,
    is_temperature,
    known_unit,
    same_unit,
    split_into_units,
)
from fieldcard.rule.wording import ColumnWording, Wording

Role = Literal["target", "measure", "adjust"]
NO_SPEC = Place()


@dataclass(frozen=True)
class ExpectedColumn:
    name: str  # on the card
    role: Role
    header: str  # to look for in the file
    unit: str = ""  # on the card
    file_unit: str = ""  # as the user states it
    boxes: Adjustment | None = None  # if the tick boxes are settled already
    place: Place = NO_SPEC  # its line in a spec; empty for a saved rule
    optional: bool = False  # the fit may leave it out
    valid: tuple[float, float] | None = None  # the range of a measure, if its spec or its rule gives one
    words: ColumnWording | None = None  # what a saved card says of it
    renamed: Mapping[str, str] = field(default_factory=dict)  # the level that each printed name stands for

    @property
    def label(self) -> str:
        return (self.words and self.words.label) or self.name

    @property
    def levels(self) -> list[str]:
        return self.boxes.levels if self.boxes else []


def list_rule_columns(rule: Rule, wording: Wording | None) -> list[ExpectedColumn]:
    """List the target, the measures and the adjustments."""

    def expect(name: str, role: Role, unit: str) -> ExpectedColumn:
        words = wording.of(name) if wording else ColumnWording(name, "")
        return ExpectedColumn(name, role, name, unit, words=words)

    return [
        expect(rule.target.column, "target", rule.target.unit),
        *(replace(expect(m.column, "measure", m.unit), valid=(m.low, m.high)) for m in rule.measures),
        *(replace(expect(each.column, "adjust", each.unit), boxes=each) for each in rule.adjustments),
    ]


def settle_units(expected: ExpectedColumn, column: Column, table: Table) -> tuple[str, str]:
    """Return the unit of the file's values and the unit to give them in. Stop unless both are beyond doubt.

    A spec states its file's unit, so a header must agree with it. A saved rule takes the header's word.
    """
    in_name, stated = find_stated_units(expected.name), find_stated_units(column.header, column.unit)
    if expected.role != "adjust" and not any(find_unit(u.text) for u in stated if not _is_guess(u)):
        stated += [StatedUnit(unit, True)] if (unit := find_cell_unit(column.cells)) else []
    if expected.file_unit or any(unit.certain and find_unit(unit.text) for unit in stated):
        stated = [unit for unit in stated if not _is_guess(unit)]
        if expected.place and header_key(column.header) == header_key(expected.name):
            in_name = [unit for unit in in_name if not _is_guess(unit)]
    named = _likely_unit(in_name)
    wanted = expected.unit or (named if find_unit(named) else "")
    if not wanted and not expected.file_unit:
        return _likely_unit(stated), _likely_unit(stated)
    source = _like(expected.file_unit, wanted) or (wanted if expected.place else "")
    binding = [_like(unit.text, wanted) for unit in stated if _is_binding(unit, expected, column, wanted)]
    if not binding and not expected.file_unit:
        _check_unit_notes(expected, column, table, wanted)
    for text in binding:
        if not source and expected.unit and StatedUnit(text, False) in in_name and may_be_word(text):
            _check_own_name(column, table, text, wanted)
        if (meant := _possible_meaning(text)) and same_unit(meant, source):
            continue
        if source and not same_unit(text, source):
            raise _refuse_unit(expected, column, table, text, source, wanted)
        source = text
    source = source or wanted
    converts = expected.role != "adjust" and comparable(source, wanted)
    if not same_unit(source, wanted) and (not converts or _is_unclear(expected, wanted)):
        raise _refuse_unit(expected, column, table, source, wanted, wanted)
    return source, wanted


def _is_guess(unit: StatedUnit) -> bool:
    return not unit.certain and may_be_word(unit.text)


def _check_own_name(column: Column, table: Table, word: str, wanted: str) -> None:
    """Stop if a saved rule's name for a column suggests another unit, since its spec may have denied it."""
    if not (same_unit(word, wanted) or known_unit(word) or comparable(word, "days")):
        cause = f'"{column.header}" in {table.name} could be in {word}, or in {wanted}.'
        cure = f'Give its unit in its header, as in "{column.header} ({wanted})".'
        raise InputError.of("unit note", cause, cure, unit=wanted)


def _check_unit_notes(expected: ExpectedColumn, column: Column, table: Table, wanted: str) -> None:
    """Stop if a note gives another unit. It may be about another column, so it never converts one."""
    own = find_unit(wanted)
    # The unit of a first cell may stand for the bare numbers below it.
    first = UnitNote(find_cell_unit(column.cells[:1]), "its first cell", (column.header,))
    notes = table.unit_notes if expected.role == "adjust" else (*table.unit_notes, first)
    alike = [n for n in notes if own and (u := find_unit(n.unit)) and u.quantity == own.quantity]
    for note in [n for n in alike if column.header in n.headers] or [n for n in alike if not n.headers]:
        found = _possible_meaning(note.unit) or _likely_unit([StatedUnit(note.unit, True)])
        if not same_unit(_like(found, wanted), wanted):
            cause = f'by {note.source}, "{column.header}" in {table.name} is in {note.unit}, not {wanted}.'
            cure = f'To convert it, set data_unit = "{found}". If that is wrong, set data_unit = "{wanted}".'
            if not expected.place:
                cause = cause[0].upper() + cause[1:]
                cure = f'Give its unit in its header, as in "{column.header} ({found})".'
            raise InputError.of("unit note", cause, cure, expected.place, unit=found)


def _possible_meaning(name: str) -> str:
    """Return "lb" for a unit such as "livres", which is a pound in some places and 500 g in others."""
    return unit.counterpart if (unit := find_unit(name)) and not unit.size else ""


def _likely_unit(stated: list[StatedUnit]) -> str:
    """Pick the unit of a column for which the card names none. Text that is not understood is no unit."""
    for text, certain in stated:
        if unit := find_unit(text):
            return unit.symbol
        if certain and re.search(r"[%°²³$€£]|\w/\w\w|\w\w/\w", text):
            return text
    return ""


def _like(unit: str, wanted: str) -> str:
    """Return the unit as a difference if the wanted unit is one, since a header writes °C for both."""
    return as_difference(unit) if wanted.startswith("Δ") else unit


def _is_binding(unit: StatedUnit, expected: ExpectedColumn, column: Column, wanted: str) -> bool:
    """Tell whether this text of a header says what unit the values are in."""
    known = find_unit(unit.text)
    if not known:
        # If the text is in a saved rule's own name for the column, its spec has answered for it.
        in_name = not expected.place and unit in find_stated_units(expected.name)
        return not (expected.file_unit or in_name)
    parts = [part for part in split_into_units(wanted) if not isinstance(part, str)]
    if expected.file_unit and unit.text == "m" and any(part.quantity == "time" for part in parts):
        return False
    adds_unit = header_key(column.header) != header_key(expected.name) and split_unit(column.header)[1]
    if unit.certain or adds_unit:
        return True
    if len(split_into_units(wanted)) > 1 and known in parts:
        return False
    # After an age, "m" is months or minutes.
    return any(
        part.quantity == known.quantity or (part.quantity, unit.text) == ("time", "m") for part in parts
    )


def _is_unclear(expected: ExpectedColumn, wanted: str) -> bool:
    """Tell whether a saved rule's spec never said if this temperature is a reading or a difference."""
    if not (expected.words and is_temperature(wanted)) or wanted.startswith("Δ") or expected.words.is_reading:
        return False
    return expected.role != "target" or not expected.file_unit


def _refuse_unit(
    expected: ExpectedColumn, column: Column, table: Table, found: str, other: str, wanted: str
) -> InputError:
    known = find_unit(found)
    symbol = known.symbol.removeprefix("Δ") if known else found
    other = other.removeprefix("Δ") or "a plain number"
    cause = f'"{column.header}" in {table.name} is in {symbol}, not {other}'
    suggested = wanted
    if not known or (found == "m" and not comparable(found, wanted)):
        kind, cause = "unknown unit", f'{cause}, and "{found}" cannot be converted.'
        cure = f'Convert the column. If it is in {wanted} already, set data_unit = "{wanted}".'
    elif (meant := _possible_meaning(found)) and comparable(meant, wanted):
        kind, cause = "unknown unit", f'{cause}, and "{found}" has more than one size.'
        cure = f'If it means {meant}, set data_unit = "{meant}". Otherwise convert the column.'
        suggested = meant
    elif expected.role == "adjust" or not comparable(found, wanted):
        kind, cause = "other unit", f'{cause}, and cannot be converted: the card needs "{wanted}".'
        cure = f'Set unit = "{symbol}", or convert the column and correct its header.'
    elif _is_unclear(expected, wanted):
        kind = "temperature" if expected.role == "target" else "other unit"
        cause += ". A reading and a difference convert differently, and the card does not say which it is."
        cure, suggested = "Convert the column, and correct its header.", symbol
    else:
        kind, cause, suggested = "unit conflict", f"{cause}.", symbol
        cure = f'To convert it, set data_unit = "{symbol}". If the header is wrong, correct it.'
    if expected.place:
        change = (*expected.place.setting[:-1], "unit" if kind == "other unit" else "data_unit")
        changes = [(change, symbol if kind == "other unit" else suggested)]
        return InputError.of(kind, cause, cure, expected.place, changes=changes)
    cure = "Convert the column, or correct its header or the unit that was stated for it."
    if kind in ("unknown unit", "temperature"):
        cure = f"Convert the column, unless it is {'a reading ' * (kind == 'temperature')}in {suggested}."
        return InputError.of(kind, cause, cure, options={"unit": {expected.name: suggested}})
    return InputError.of(kind, cause, cure)
