"""Read cells as numbers, however they were typed. A cell that could be two numbers is never guessed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from math import isnan, nan

import numpy as np

from fieldcard.dataset.reading.amounts import find_cell_unit, parse_amount
from fieldcard.dataset.reading.table import Cell, Column, Table, cell_text, clip_text, tidy
from fieldcard.errors import Problem
from fieldcard.rule import Floats, Mask
from fieldcard.rule.units import as_difference, comparable, find_unit, same_unit

LARGEST = 1e15
_MISSING = r"|n[./]?a\.?|<na>|nan|null|\\n|[-–—.?]+|missing|not (recorded|measured)|no data|n[./]d\.?"
_SPREADSHEET_ERROR = r"#(n/?a|n/d|nv|value!|div/0!|ref!|num!|null!|name\?)"
_MISSING_LEVEL = re.compile(f"{_MISSING}|{_SPREADSHEET_ERROR}")
# Among numbers these mean "not recorded". Among words they may be real levels.
_MISSING_NUMBER = re.compile(f"{_MISSING_LEVEL.pattern}|none|nil|unknown|unk|nd|nr")
_SIGNS = str.maketrans("−–’٫٬", "--'.'")
# Nearly every cell is one of these, so they are tried first. The first group could be read two ways.
_SIMPLE = re.compile(r"-?(?:([1-9][0-9]{0,2}\.[0-9]{3})|([0-9]+(?:\.[0-9]+)?))")
_PLAIN = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
_TWO_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:([., '])(?:\d{2,3}\1)*\d{3})(?:(?!\1)([.,])\d+)?")
_WITH_UNIT = re.compile(r"([^\d\s.,+-]*) ?([-+]?[\d.,' ]*\d) ?([^\d\s.,]*3?)\.?")


@dataclass(frozen=True)
class Numbers:
    """This is a column that was read as numbers. It has an entry for each row."""

    values: Floats  # NaN where a cell is missing, unreadable or ambiguous
    missing: Mask
    ambiguous: Mask

    @property
    def unreadable(self) -> Mask:
        return np.isnan(self.values) & ~self.missing


def is_missing(cell: Cell, *, among_numbers: bool = True) -> bool:
    if not isinstance(cell, str):
        return cell != cell
    return bool((_MISSING_NUMBER if among_numbers else _MISSING_LEVEL).fullmatch(tidy(cell).casefold()))


def is_number(cell: Cell) -> bool:
    return not isnan(parse_number(cell, "."))


def parse_number(cell: Cell, mark: str | None, unit: str = "") -> float:
    """Read one cell. Return NaN if it is no number, or reads two ways and the decimal mark is not known."""
    if not isinstance(cell, str):
        return cell
    text = _strip_number(cell, unit) if len(cell) <= 60 else ""
    if match := _TWO_WAYS.fullmatch(text):
        return float(text.replace(match[1], "." if match[1] == mark else "")) if mark else nan
    if _PLAIN.fullmatch(text):
        return float(text.replace(",", "."))
    if match := _GROUPED.fullmatch(text):
        return float(text.replace(match[1], "").replace(",", "."))
    return parse_amount(cell, unit)


def read_numbers(table: Table, column: Column, unit: str = "") -> Numbers:
    """Read a column as numbers. A cell may repeat the column's own unit, as in "116 cm"."""
    cells = column.cells
    values, simple, grouped = _read_simple(cells)
    others = {index: cells[index] for index in np.flatnonzero(~simple).tolist()}
    values[~simple] = [parse_number(cell, None, unit) for cell in others.values()]
    missing, ambiguous = np.zeros((2, len(values)), bool)
    doubtful = {}
    for index in np.flatnonzero(np.isnan(values)).tolist():
        if match := _TWO_WAYS.fullmatch(_strip_number(str(others[index]), unit)):
            doubtful[index] = match[1]
        else:
            missing[index] = is_missing(others[index])
    mark = None
    if doubtful or grouped.any():
        # The simple cells can only show a point, so one of them speaks for all.
        points = (c for c in compress(cells, simple & ~grouped) if isinstance(c, str) and "." in c)
        mark = _find_decimal_mark(table, [*others.values(), *islice(points, 1)])
    for index, separator in doubtful.items():
        usual = "." if separator == "." and not table.points_may_group else None
        values[index] = parse_number(others[index], mark or usual, unit)
        ambiguous[index] = not (mark or usual)
    if mark == ",":
        values[grouped] = np.round(values[grouped] * 1000)
    elif not mark and table.points_may_group:
        values[grouped], ambiguous[grouped] = nan, True
    values[~(np.abs(values) < LARGEST)] = nan
    return Numbers(values[column.codes] + 0.0, missing[column.codes], ambiguous[column.codes])


def _read_simple(cells: Sequence[Cell]) -> tuple[Floats, Mask, Mask]:
    """Read cells such as -12.5. Return the values, which cells those are, and which are like 1.234."""
    values = np.zeros(len(cells))
    forms = [match and match.lastindex for match in map(_SIMPLE.fullmatch, map(str, cells))]
    simple, grouped = np.array(forms, bool), np.array(forms, object) == 1
    values[simple] = np.fromiter(map(float, compress(cells, simple.tolist())), np.float64)
    grouped[grouped] = [isinstance(cell, str) for cell in compress(cells, grouped.tolist())]
    return values, simple, grouped


def explain_bad_number(table: Table, column: Column, index: int, numbers: Numbers, unit: str) -> Problem:
    """Describe a cell that is not readable as a number in this unit."""
    text, place = clip_text(cell_text(column.cell(index))), table.place(column, index)
    match = _WITH_UNIT.fullmatch(text)
    other = find_unit(match[1] + match[3] if match else find_cell_unit([text]))
    if other and comparable(other.symbol, unit) and not same_unit(other.symbol, unit):
        cause = f'"{text}" is in {other.symbol}, not {unit}.'
        cure = f"Convert the cell. If the whole column is in {other.symbol}, give that unit in its header."
        return Problem("unit conflict", cause, cure, place, unit=other.symbol)
    if numbers.ambiguous[index]:
        cause = f'"{text}" could be {text.replace(",", ".")} or {re.sub("[.,]", "", text)}.'
        return Problem("decimal", cause, "Say whether the decimal mark is a point or a comma.", place)
    cause, cure = "is not a number.", "Correct the cell, or leave it empty."
    if re.fullmatch(r"\d\d?/\d\d?", text):
        cause, cure = "could be a fraction or a date.", "Write it in decimals."
    return Problem("not a number", f'"{text}" {cause}', cure, place)


def _strip_number(text: str, unit: str) -> str:
    if text.isascii() and text[-1:].isdigit() and text[0].isdigit():
        return text
    # A leading apostrophe is how a spreadsheet is told to keep a number as text.
    text = tidy(text).translate(_SIGNS).removeprefix("'")
    if not text.isascii():  # full-width digits, but 10² is not 102
        text = "".join(char if char in "²³¹" else unicodedata.normalize("NFKC", char) for char in text)
    if unit and (match := _WITH_UNIT.fullmatch(text)):
        written = match[1] + match[3]
        if same_unit(as_difference(written), as_difference(unit)):
            return match[2]
    return text


def _find_decimal_mark(table: Table, cells: Iterable[Cell]) -> str | None:
    """Return the stated mark, or else the one that these cells show, or else the rest of the file's."""
    whole_file = (cell for other in table.columns for cell in other.cells[:2000])
    marks = set(table.decimal or "") or _list_marks(cells) or _list_marks(whole_file)
    return marks.pop() if len(marks) == 1 else None


def _list_marks(cells: Iterable[Cell]) -> set[str]:
    marks = set()
    for text in (cell.strip() for cell in cells if isinstance(cell, str)):
        if len(text) > 60 or _TWO_WAYS.fullmatch(text):
            continue
        if _PLAIN.fullmatch(text):
            marks |= {".", ","} & set(text)
        elif match := _GROUPED.fullmatch(text):
            marks |= {match[2] or {".": ",", ",": "."}.get(match[1], "")} - {""}
    return marks
