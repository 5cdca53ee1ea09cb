"""The workbook's hidden sheet: the tables in which its formulas look up levels, bands and doses."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from math import isfinite
from typing import NamedTuple, Self

from openpyxl import Workbook
from openpyxl.utils import absolute_coordinate
from openpyxl.worksheet.worksheet import Worksheet

from fieldcard.dataset.cases.row_faults import DAY_NUMBERS
from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.xlsx_file import fill_cell
from fieldcard.rule import Adjustment
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_number, level_span

Value = str | float | None
_FAR = 1e12  # stands for the open end of a band such as ">5"
_DAY_BEFORE_1930 = 10958  # Excel takes "12-36" for December 1936


class LevelLookup(NamedTuple):
    listed: str  # the reference to its drop-down list
    entry: str  # a formula for the entry that the cell {0}, or its number {1}, matches: 0 for none
    effects: str  # the reference to each entry's effect
    is_text: bool  # its cells must keep what is typed, or Excel would turn "3/4" into a date
    has_bands: bool  # a number may be typed in place of the band that holds it


class LookupSheet:
    """This writes lists on the hidden sheet, each in the next free column."""

    def __init__(self, sheet: Worksheet) -> None:
        self.sheet, self.columns = sheet, 0

    @classmethod
    def add_to(cls, book: Workbook) -> Self:
        sheet = book.create_sheet("tables")
        sheet.sheet_state = "hidden"
        return cls(sheet)

    def add(self, values: Sequence[Value]) -> str:
        self.columns += 1
        cells = [fill_cell(self.sheet, row, self.columns, value) for row, value in enumerate(values, 1)]
        return f"{self.sheet.title}!" + absolute_coordinate(f"{cells[0].coordinate}:{cells[-1].coordinate}")

    def add_levels(self, text: CardText, adjustment: Adjustment) -> LevelLookup:
        rule, choices = text.inputs.rule, text.list_choices(adjustment)
        effects = rule.printed.effects[rule.adjustments.index(adjustment)]
        named = dict(text.inputs.wording.of(adjustment.column).names)
        listed: list[Value] = []
        for level, name, _ in choices:
            # A printed name such as "2–5" is listed, since a spreadsheet would turn "2-5" into a date.
            is_number = level_number(level) is not None and not named and adjustment.groups[0].levels
            listed.append(level_number(level) if is_number else to_plain(name))
        entries: list[tuple[Value, ...]] = []
        for low, high in _list_number_spans(adjustment):
            if (group := adjustment.groups_of([plain((low + high) / 2)])[0]) >= 0:
                entries.append((low if low == high else None, low, high, effects[group]))
        has_bands = any(low != high for _, low, high, _ in entries)
        # The last match counts, so a name on the list wins over another level that is spelt like it.
        exact = [(c.level, c.effect) for c in choices], zip(listed, (c.effect for c in choices), strict=True)
        entries += [(key, 0.0, 0.0, effect) for key, effect in chain(*exact)]
        keys, lows, highs, found = map(self.add, zip(*entries, strict=True))
        # MATCH and COUNTIF would take "*" and "<2" as patterns.
        is_key = f'({keys}<>"")*(({keys}={{0}})+({keys}={{1}}))'
        is_inside = f"ISNUMBER({{1}})*({lows}<{{1}})*({{1}}<{highs})"
        entry = f'IF({{0}}="","",SUMPRODUCT(MAX(({is_key}+{is_inside}>0)*ROW({keys}))))'
        has_words = any(isinstance(each, str) for each in listed)
        return LevelLookup(self.add(listed), entry, found, has_words or has_bands, has_bands)


def write_typed_number(cell: str) -> str:
    """Write a formula for the number in a cell of text, with a point or a comma. Other text stays as it is.

    VALUE alone would also read a time or a date. "1,200" stays text, since it could be in thousands.
    """
    pointed = f'SUBSTITUTE({cell},",",".")'
    digits, places = f'SUBSTITUTE({pointed},".","",1)', f'MAX(0,LEN({cell})-FIND(".",{pointed}&"."))'
    is_plain = f'AND(TEXT(VALUE({digits}),REPT("0",LEN(SUBSTITUTE({digits},"-",""))))={digits},{places}<>3)'
    # LibreOffice does not report every format of time, so whole minutes of a day are told by their digits.
    is_time = f"AND({cell}>0,{cell}<1,ROUND({cell},2)<>{cell},ABS({cell}*1440-ROUND({cell}*1440,0))<10^-6)"
    typed = f"IFERROR(IF({is_plain},VALUE({digits})/10^{places},{cell}),{cell})"
    return f'IF(ISNUMBER({cell}),IF({is_time},"(time)",{cell}),{typed})'


def _list_number_spans(adjustment: Adjustment) -> Iterator[tuple[float, float]]:
    """Yield each number at which the box can change, and each stretch between two of them."""
    spans = list(filter(None, map(level_span, adjustment.levels)))
    ends = [end for group in adjustment.groups for end in (group.low, group.high) if end is not None]
    points = {0.0, *ends, *(end for span in spans for end in span if isfinite(end))}
    # A band that was typed, and taken for a date, must not pass for a large number.
    days = _DAY_BEFORE_1930 if max(points) < 1000 else DAY_NUMBERS.start, DAY_NUMBERS.stop
    may_be_date = any(low != high for low, high in spans) and max(points) < days[0]
    points |= {*days} if may_be_date else set()
    yield from ((point, point) for point in sorted(points))
    spans = list(pairwise(sorted({-_FAR, *points, _FAR})))
    yield from (span for span in spans if not (may_be_date and span == days))
