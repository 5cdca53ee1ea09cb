"""calculator.xlsx: a herd list whose formulas give each animal's estimate, band and doses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Protection, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from fieldcard.dataset.cases.export_names import name_in_own_unit
from fieldcard.errors import InputError
from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.formulas import SPREADSHEET
from fieldcard.exports.step_formulas import write_estimate
from fieldcard.exports.workbook_notes import fill_notes
from fieldcard.exports.workbook_tables import LevelLookup, LookupSheet, write_typed_number
from fieldcard.exports.xlsx_file import (
    BOLD,
    PLAIN,
    TALLEST_ROW,
    count_lines,
    drop_controls,
    fill_cell,
    name_sheet,
    protect_sheets,
    to_xlsx,
)
from fieldcard.rule.digits import plain
from fieldcard.rule.dose_chart import DoseChart

ROWS = 1000
_LONGEST_FORMULA = 8192  # Excel's limits, in characters
_LONGEST_PROMPT = 255
_ROW = "\0"  # stands for the row's number in a formula
_BOLD, _SMALL = InlineFont("Calibri", sz=11, b=True), InlineFont("Calibri", sz=9, b=False)
_PAGE_WIDTH = 220  # the characters across a printed page, which is shrunk to hold them
_LINE = Side("thin", color="BBBBBB")


@dataclass
class _HerdColumn:
    header: str
    formula: str = ""  # if it has none, the user fills it in
    width: int = 12  # at 0 it is hidden
    number_format: str = "General"
    validation: DataValidation | None = None
    side: Literal["left", "right"] = "right"  # as for numbers
    small_print: str = ""  # under its header


def write_export(texts: Sequence[CardText]) -> bytes:
    """A workbook holds only the first language."""
    text, book = texts[0], Workbook()
    herd = book.worksheets[0]
    herd.title = text.inputs.rule.code
    notes = book.create_sheet(name_sheet(to_plain(text.words.say("export_notes"))))
    herd_list = _HerdList(text, LookupSheet.add_to(book))
    _fill_herd(herd, herd_list.columns)
    status = get_column_letter(len(herd_list.columns))
    is_fine = f'OR(${status}2="ok",${status}2={herd_list.by_scale})'
    is_refused = FormulaRule([f"NOT({is_fine})"], font=Font(color="B00000", bold=True))  # type: ignore[no-untyped-call]
    herd.conditional_formatting.add(f"{status}2:{status}{ROWS + 1}", is_refused)
    fill_notes(notes, text, herd_list.totals)
    herd.oddFooter.left.text = to_plain(text.said.version).replace("&", "&&")  # type: ignore[union-attr]
    protect_sheets(book, text.words.language.rtl)
    return to_xlsx(book)


def _fill_herd(sheet: Worksheet, columns: list[_HerdColumn]) -> None:
    sheet.freeze_panes, sheet.print_title_rows, sheet.print_title_cols = "B2", "1:1", "A:A"
    sheet.page_setup.fitToWidth = 1 + sum(column.width for column in columns) // _PAGE_WIDTH
    heights = (
        17 * count_lines(each.header, each.width) + 12 * count_lines(each.small_print, each.width * 11 / 9)
        for each in columns
        if each.width
    )
    # A protected sheet can use a filter, but cannot be given one. Its buttons take a line under the headers.
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{ROWS + 1}"
    sheet.row_dimensions[1].height = min(max(heights) + 17, TALLEST_ROW)
    for number, column in enumerate(columns, 1):
        if len(column.formula) > _LONGEST_FORMULA * 0.9:  # each row's number makes it longer
            raise InputError.of(
                "formula too long", "This rule is too long for a spreadsheet.", "Simplify it."
            )
        head, letter = fill_cell(sheet, 1, number, column.header), get_column_letter(number)
        head.font, indent = BOLD, int(column.side == "left")
        head.alignment = Alignment(column.side, "top", wrap_text=True, indent=indent)
        if column.small_print:
            small_print = TextBlock(_SMALL, drop_controls("\n" + column.small_print))
            head.value = CellRichText(TextBlock(_BOLD, drop_controls(column.header)), small_print)
        head.fill = PatternFill("solid", fgColor="E1ECED")
        style = NamedStyle(f"Column {letter}", PLAIN, number_format=column.number_format, hidden=True)
        style.alignment, style.border = Alignment(column.side, indent=indent), Border(bottom=_LINE)
        if not column.formula:
            style.fill, style.protection = PatternFill("solid", fgColor="FFF9DB"), Protection(locked=False)
            style.border = Border(_LINE, _LINE, _LINE, _LINE)
        sheet.cell(2, number).style = style
        for row in range(2, ROWS + 2):
            formula = "=" + column.formula.replace(_ROW, str(row)) if column.formula else None
            sheet.cell(row, number, formula).style = style.name
        sheet.column_dimensions[letter].width = column.width or 12
        sheet.column_dimensions[letter].hidden = not column.width
        if column.validation:
            column.validation.add(f"{letter}2:{letter}{ROWS + 1}")
            sheet.add_data_validation(column.validation)


class _HerdList:
    """This lists the first sheet's columns. Each formula reads its own row alone, so sorting is safe.

    No formula refers to a yellow cell by its address. Such a reference follows a cut and paste, so the next
    animal typed there would get the moved one's dose.
    """

    def __init__(self, text: CardText, tables: LookupSheet) -> None:
        self.text, self.tables, self.rule = text, tables, text.inputs.rule
        tag = _HerdColumn(to_plain(text.words.say("form_tag")), "", 16, "@", side="left")
        self.columns = [tag]
        self.totals: list[tuple[str, Markup, str]] = []
        self.by_scale = '"ok"'  # a formula for the status of a row that is dosed by its weight on a scale
        rule, names = self.rule, text.inputs.names
        wanted = {m.column: names.column(m.column) + ": " + text.write_range(m) for m in rule.measures}
        for each in rule.adjustments:
            wanted[each.column] = text.words.say("export_choose", names=names.column(each.column))
        lookups = self._add_inputs(wanted)
        is_empty = f"COUNTA(INDEX($A:${get_column_letter(len(self.columns))},ROW(),0))=0"
        cells = {column: self._add_copy(number) for number, column in enumerate(wanted, 1)}
        weighed = self._add_copy(len(wanted) + 1) if text.said.scale_note else ""
        entries = {column: self._add_entry(lookup, cells[column]) for column, lookup in lookups.items()}
        fault = self._add_fault(cells, entries, is_empty)
        effects = [f"INDEX({lookups[column].effects},{entry})" for column, entry in entries.items()]
        estimate = self._add_estimate(cells, effects, fault)
        weight = estimate
        if weighed:  # it outranks the estimate, which never stands in for a weight that was mistyped
            weight = self._add(_HerdColumn("dose weight", f'IF({weighed}="",{estimate},{weighed})', 0))
        shortfall = self._add_doses(rule.doses, weight, fault) if rule.doses else '""'
        messages = tables.add([to_plain(each) for each in (*wanted.values(), *text.list_pair_limits())])
        status = f'IF({fault}=0,IF({shortfall}="","ok",{shortfall}),INDEX({messages},{fault}))'
        if weighed and rule.doses:
            self.by_scale = self._add_text(text.words.say("export_by_scale"))
            has_band = SPREADSHEET.write_has_band(rule.doses, weighed)
            lacking = f'{shortfall}&IF({has_band}," · "&{self.by_scale},"")'
            by_scale = f'IF({shortfall}="",{self.by_scale},{lacking})'
            by_scale = f"IF(ISNUMBER({weighed}),{by_scale},{self._add_text(text.write_weight_range())})"
            status = f'IF({weighed}="",{status},{by_scale})'
        self._add(_HerdColumn("status", f'IF({fault}="","",{status})', 48, side="left"))

    def _add_inputs(self, wanted: Mapping[str, Markup]) -> dict[str, LevelLookup]:
        """Add the columns that the user fills in. Return the lookup of each adjustment."""
        lookups = {each.column: self.tables.add_levels(self.text, each) for each in self.rule.adjustments}
        for measure in self.rule.measures:
            limits = DataValidation("decimal", formula1=plain(measure.low), formula2=plain(measure.high))
            self._add_input(measure.column, limits, wanted[measure.column])
        for column, lookup in lookups.items():
            listed = DataValidation("list", formula1=lookup.listed)
            self._add_input(column, listed, wanted[column], as_text=lookup.is_text)
        if self.text.said.scale_note:
            above_zero = DataValidation("decimal", operator="greaterThan", formula1="0")
            self._add_input(self.rule.target.column, above_zero, self.text.words.say("export_actual"))
        return lookups

    def _add_entry(self, lookup: LevelLookup, cell: str) -> str:
        """Add a column for the row of the lookup table that an adjustment's cell matches."""
        number = cell
        if lookup.has_bands:
            number = self._add(_HerdColumn(f"number {len(self.columns)}", write_typed_number(cell), 0))
        return self._add(_HerdColumn(f"entry {len(self.columns)}", lookup.entry.format(cell, number), 0))

    def _add_fault(self, cells: Mapping[str, str], entries: Mapping[str, str], is_empty: str) -> str:
        """Add the number of the first check that a row fails, or 0: measures, adjustments, then pairs."""
        checks = [
            f"IF(ISNUMBER({cells[m.column]}),{SPREADSHEET.write_range(m, cells[m.column])},FALSE)"
            for m in self.rule.measures
        ]
        checks += [f"N({entry})>0" for entry in entries.values()]
        checks += [SPREADSHEET.write_pair_limit(limit, cells) for limit in self.rule.pair_limits]
        fault = "0"
        for number, check in reversed(list(enumerate(checks, 1))):
            fault = f"IF({check},{fault},{number})"
        # An unused row is blank throughout, so that `predict` does not take it for an animal.
        return self._add(_HerdColumn("fault", f'IF({is_empty},"",{fault})', 0))

    def _add_estimate(self, cells: Mapping[str, str], effects: Sequence[str], fault: str) -> str:
        def keep(formula: str) -> str:
            return self._add(_HerdColumn(f"step {len(self.columns)}", f'IF({fault}=0,{formula},"")', 0))

        measures, target = [cells[column] for column in self.rule.ranges], self.rule.target
        answer = write_estimate(SPREADSHEET, self.rule, measures, effects, keep)
        estimate = self._add(_HerdColumn("estimate", f'IF({fault}=0,{answer},"")'))
        about = self.text.said.not_for_use, self.text.inputs.names.heading(target.column)
        unit = f'IF(ISNUMBER({estimate}),{self._add_text(self.text.words.unit(target.unit))},"")'
        self._add(_HerdColumn("\n".join(map(to_plain, filter(None, about))), unit, 17, side="left"))
        return estimate

    def _add(self, column: _HerdColumn) -> str:
        if column.header in (each.header for each in self.columns):
            column.header += " (result)"
        self.columns.append(column)
        return get_column_letter(len(self.columns)) + _ROW

    def _add_copy(self, number: int) -> str:
        """Copy an input by its place in the row, with a word for anything that could pass for a number.

        LibreOffice would take TRUE for 1, and any spreadsheet holds a pasted time such as 2:30 as 0.104.
        """
        letter = get_column_letter(number + 1)
        cell = f"INDEX(${letter}:${letter},ROW())"
        word = f'IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),TRIM(SUBSTITUTE({cell},"\xa0"," ")))'
        copy = f"IF(AND(ISNUMBER({cell}),NOT(ISLOGICAL({cell}))),{cell},{word})"
        is_time = f'AND(ISNUMBER({cell}),IFERROR(LEFT(CELL("format",{cell}))="D",FALSE))'
        return self._add(_HerdColumn(f"typed {number}", f'IF({is_time},"(time)",{copy})', 0))

    def _add_input(self, column: str, check: DataValidation, wanted: Markup, as_text: bool = False) -> None:
        unit = self.text.inputs.names.units[column]
        prompt = f"{to_plain(wanted)} {to_plain(self.text.write_how(column))}"
        prompt = prompt if len(prompt) <= _LONGEST_PROMPT else to_plain(wanted)
        check.prompt = drop_controls(prompt)[:_LONGEST_PROMPT]
        check.showInputMessage = check.allow_blank = True
        # The header is the column's own name, so the unit stands beside each number.
        shown = "".join(f"\\{char}" for char in f" {unit.replace('Δ°', '°')}") if unit else ""
        number_format = "@" if as_text else f"General{shown}"
        self._add(_HerdColumn(name_in_own_unit(column, unit), "", 14, number_format, check))

    def _add_text(self, words: Markup) -> str:
        return self.tables.add([to_plain(words) or " "]).partition(":")[0]

    def _add_doses(self, chart: DoseChart, weight: str, fault: str) -> str:
        """Add the band and each dose. Return a reference to the message about any missing dose."""
        text, say = self.text, self.text.words.say
        assert text.doses
        found = f"MATCH({weight},{self.tables.add(chart.edges[:-1])},1)"
        found = f'IF({SPREADSHEET.write_has_band(chart, weight)},{found},"")'
        band = self._add(_HerdColumn("band", f'IF(ISNUMBER({weight}),{found},"")', 7))

        def every_row(cell: str) -> str:
            return f"'{self.rule.code}'!{cell.replace(_ROW, '2')}:{cell.replace(_ROW, str(ROWS + 1))}"

        def look_up(values: Sequence[str | float | None]) -> str:
            return f'IF(ISNUMBER({band}),INDEX({self.tables.add(values)},{band}),"")'

        drugs = list(zip(text.doses.drugs, chart.drugs, strict=True))
        for said, drug in drugs:
            # The number is for adding up. What a person reads has its unit and its places.
            is_dosed = f"AND(N({band})>{drug.dosed_bands.start},N({band})<={len(drug.amounts)})"
            dose = self._add(_HerdColumn(drug.name, f'IF({is_dosed},{look_up(drug.amounts)},"")', 0))
            facts = text.said.not_for_use, *text.list_before_amount(said), *text.list_after_amount(said)
            shown = _HerdColumn(
                f"{to_plain(said.name)}:", look_up([*map(to_plain, text.list_amounts(said))]), 36
            )
            shown.side, shown.small_print = "left", "\n".join(map(to_plain, filter(None, facts)))
            self._add(shown)
            unit = text.words.unit("mL") if drug.unit == "mL" else say("export_tablets", amount="")
            unit = say("mixed_strength", amount=unit) if drug.powder else unit
            given, times = every_row(dose), drug.course.doses if drug.course else 1
            undosed = f"=COUNT({every_row(fault)})-COUNT({given})"
            self.totals.append((f"=SUM({given})*{times}", unit, undosed))
        lacking = (
            Markup(" · ").join(said.name for said, drug in drugs if index not in drug.dosed_bands)
            for index in range(len(chart.spans))
        )
        said_lacking = look_up([to_plain(each and say("dose_none") + ": " + each) for each in lacking])
        shortfall = f'IF(ISNUMBER({band}),{said_lacking}&"",{self._add_text(say("dose_outside"))})'
        return self._add(_HerdColumn("shortfall", f'IF(ISNUMBER({weight}),{shortfall},"")', 0))
