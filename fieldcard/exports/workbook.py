"""calculator.xlsx: a herd list whose formulas give each animal's estimate, band and doses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup
from openpyxl import Workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Protection, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from fieldcard.dataset.cases.export_names import name_in_own_unit
from fieldcard.errors import InputError
from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.formulas import SPREADSHEET
from fieldcard.exports.step_formulas import write_estimate
from fieldcard.exports.workbook_notes import fill_notes
from fieldcard.exports.workbook_tables import Lookup, Tables
from fieldcard.exports.xlsx_file import count_lines, drop_control_characters, fill_cell, to_xlsx
from fieldcard.rule.digits import plain
from fieldcard.rule.dose_chart import DoseChart

ROWS = 1000
_LONGEST_FORMULA = 8192  # Excel's limits, in characters
_LONGEST_PROMPT = 255
_ROW = "\0"  # stands for the row's number in a formula
_LINE = Side("thin", color="BBBBBB")


@dataclass
class _Column:
    header: str
    formula: str = ""  # if it has none, the user fills it in
    width: int = 12  # at 0 it is hidden
    number_format: str = "General"
    validation: DataValidation | None = None
    side: Literal["left", "right"] = "right"  # as for numbers


def write_export(texts: Sequence[CardText]) -> bytes:
    """A workbook holds only the first language."""
    text, book = texts[0], Workbook()
    herd = book.worksheets[0]
    herd.title = text.inputs.rule.code
    notes = book.create_sheet(_name_sheet(text.words.say("export_notes")))
    hidden = book.create_sheet("tables")
    hidden.sheet_state = "hidden"
    herd_list = _HerdList(text, Tables(hidden), herd.title)
    _fill_herd(herd, herd_list.columns)
    status = get_column_letter(len(herd_list.columns))
    is_refused = FormulaRule([f'${status}2<>"ok"'], font=Font(color="B00000", bold=True))  # type: ignore[no-untyped-call]
    herd.conditional_formatting.add(f"{status}2:{status}{ROWS + 1}", is_refused)
    fill_notes(notes, text, herd_list.totals)
    herd.oddFooter.left.text = to_plain(text.said["version"]).replace("&", "&&")  # type: ignore[union-attr]
    for sheet in book.worksheets:
        # With no password: it only keeps a slip of the hand from changing a formula.
        sheet.protection.sheet = True
        sheet.protection.formatColumns = sheet.protection.autoFilter = False  # which leaves these allowed
        sheet.sheet_view.rightToLeft = text.words.language.rtl
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        sheet.sheet_properties.pageSetUpPr.fitToPage = True  # type: ignore[union-attr]
    return to_xlsx(book)


def _name_sheet(words: Markup) -> str:
    """Keep to what a spreadsheet allows in a sheet's name, which may not be empty."""
    return "".join(char for char in to_plain(words) if char not in "\\/*?:[]'")[:31] or "i"


def _fill_herd(sheet: Worksheet, columns: list[_Column]) -> None:
    sheet.freeze_panes, sheet.print_title_rows = "B2", "1:1"
    lines = max(count_lines(column.header, column.width) for column in columns if column.width)
    sheet.row_dimensions[1].height = 17 * lines
    for number, column in enumerate(columns, 1):
        if len(column.formula) > _LONGEST_FORMULA * 0.9:  # each row's number makes it longer
            raise InputError("This rule is too long for a spreadsheet's formula. Simplify it.")
        head, letter = fill_cell(sheet, 1, number, column.header), get_column_letter(number)
        head.font, head.alignment = (
            Font(name="Calibri", size=11, bold=True),
            Alignment(column.side, wrap_text=True, indent=int(column.side == "left")),
        )
        head.fill = PatternFill("solid", fgColor="E1ECED")
        first = sheet.cell(2, number)
        first.number_format, first.border = column.number_format, Border(bottom=_LINE)
        first.alignment = Alignment(column.side, indent=head.alignment.indent)
        if not column.formula:
            first.fill, first.protection = PatternFill("solid", fgColor="FFF9DB"), Protection(locked=False)
            first.border = Border(_LINE, _LINE, _LINE, _LINE)
        for row in range(2, ROWS + 2):
            formula = "=" + column.formula.replace(_ROW, str(row)) if column.formula else None
            sheet.cell(row, number, formula)._style = first._style  # type: ignore[union-attr,attr-defined]
        sheet.column_dimensions[letter].width = column.width or 12
        sheet.column_dimensions[letter].hidden = not column.width
        if column.validation:
            column.validation.add(f"{letter}2:{letter}{ROWS + 1}")
            sheet.add_data_validation(column.validation)


class _HerdList:
    """The columns of the first sheet. Each formula reads its own row alone, so that sorting breaks none.

    No formula refers to a yellow cell by its address. Such a reference follows a cut and paste, so the next
    animal typed there would get the moved one's dose.
    """

    def __init__(self, text: CardText, tables: Tables, title: str) -> None:
        self.text, self.tables, self.title, self.rule = text, tables, title, text.inputs.rule
        self.columns = [
            _Column(to_plain(text.words.say("form_tag")), width=16, number_format="@", side="left")
        ]
        self.totals: list[tuple[str, Markup, str]] = []
        rule, names = self.rule, text.inputs.names
        wanted = {m.column: names.column(m.column) + ": " + text.write_range(m) for m in rule.measures}
        for each in rule.adjustments:
            wanted[each.column] = text.words.say("export_choose", names=names.column(each.column))
        lookups = self._add_inputs(wanted)
        is_empty = f"COUNTA(INDEX($A:${get_column_letter(len(self.columns))},ROW(),0))=0"
        cells = {column: self._add_copy(number) for number, column in enumerate(wanted, 1)}
        entries = {
            column: self._add(_Column(f"entry {number}", lookup.entry.format(cells[column]), 0))
            for number, (column, lookup) in enumerate(lookups.items(), 1)
        }
        fault = self._add_fault(cells, entries, is_empty)
        effects = [f"INDEX({lookups[column].effects},{entry})" for column, entry in entries.items()]
        estimate = self._add_estimate(cells, effects, fault)
        is_fine = self._add_doses(rule.doses, estimate, fault) if rule.doses else '"ok"'
        messages = tables.add([to_plain(each) for each in (*wanted.values(), *text.list_pair_limits())])
        status = f'IF({fault}="","",IF({fault}=0,{is_fine},INDEX({messages},{fault})))'
        self._add(_Column("status", status, 48, side="left"))

    def _add_inputs(self, wanted: Mapping[str, Markup]) -> dict[str, Lookup]:
        """Add the yellow columns, each with what it asks for. Return the lookup of each adjustment."""
        lookups = {each.column: self.tables.add_levels(self.text, each) for each in self.rule.adjustments}
        for measure in self.rule.measures:
            limits = DataValidation("decimal", formula1=plain(measure.low), formula2=plain(measure.high))
            self._add_input(measure.column, limits, wanted[measure.column])
        for column, lookup in lookups.items():
            listed = DataValidation("list", formula1=lookup.listed)
            self._add_input(column, listed, wanted[column], as_text=lookup.is_text)
        return lookups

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
        return self._add(_Column("fault", f'IF({is_empty},"",{fault})', 0))

    def _add_estimate(self, cells: Mapping[str, str], effects: Sequence[str], fault: str) -> str:
        def keep(formula: str) -> str:
            return self._add(_Column(f"step {len(self.columns)}", f'IF({fault}=0,{formula},"")', 0))

        measures, target = [cells[column] for column in self.rule.ranges], self.rule.target
        answer = write_estimate(SPREADSHEET, self.rule, measures, effects, keep)
        estimate = self._add(_Column("estimate", f'IF({fault}=0,{answer},"")'))
        self._add_unit(
            estimate, self.text.words.unit(target.unit), self.text.inputs.names.heading(target.column)
        )
        return estimate

    def _add(self, column: _Column) -> str:
        """Add a column, and return the reference to its cell in a row."""
        if column.header in (each.header for each in self.columns):
            column.header += " (result)"
        self.columns.append(column)
        return get_column_letter(len(self.columns)) + _ROW

    def _refer_to_all(self, cell: str) -> str:
        return f"'{self.title}'!{cell.replace(_ROW, '2')}:{cell.replace(_ROW, str(ROWS + 1))}"

    def _add_copy(self, number: int) -> str:
        """Copy an input by its place in the row. TRUE becomes a word, or LibreOffice would take it for 1."""
        letter = get_column_letter(number + 1)
        cell = f"INDEX(${letter}:${letter},ROW())"
        word = f'IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),TRIM(SUBSTITUTE({cell},"\xa0"," ")))'
        copy = f"IF(AND(ISNUMBER({cell}),NOT(ISLOGICAL({cell}))),{cell},{word})"
        return self._add(_Column(f"typed {number}", copy, 0))

    def _add_input(
        self, column: str, validation: DataValidation, wanted: Markup, *, as_text: bool = False
    ) -> None:
        unit = self.text.inputs.names.units[column]
        prompt = f"{to_plain(wanted)} {to_plain(self.text.write_how(column))}"
        if len(prompt) > _LONGEST_PROMPT:
            prompt = to_plain(wanted)
        validation.prompt = drop_control_characters(prompt)[:_LONGEST_PROMPT]
        validation.showInputMessage = validation.allow_blank = True
        # The header is the column's own name, so the unit stands beside each number.
        shown = "".join(f"\\{char}" for char in f" {unit.replace('Δ°', '°')}") if unit else ""
        number_format = "@" if as_text else f"General{shown}"
        self._add(_Column(name_in_own_unit(column, unit), "", 14, number_format, validation))

    def _add_unit(self, value: str, unit: Markup, *about: Markup) -> None:
        header = "\n".join(map(to_plain, filter(None, (self.text.said["not_for_use"], *about))))
        self._add(_Column(header, f'IF(ISNUMBER({value}),{self._add_text(unit)},"")', 17, side="left"))

    def _add_text(self, words: Markup) -> str:
        return self.tables.add([to_plain(words) or " "]).partition(":")[0]

    def _add_doses(self, chart: DoseChart, estimate: str, fault: str) -> str:
        """Add the band and each dose. Return the formula for the status of a row that has an estimate."""
        say, doses = self.text.words.say, self.text.doses
        assert doses
        is_dosed = SPREADSHEET.call("between", estimate, chart.edges[0], chart.spans[-1][1])
        found = f"MATCH({estimate},{self.tables.add(chart.edges[:-1])},1)"
        band = self._add(_Column("band", f'IF(ISNUMBER({estimate}),IF({is_dosed},{found},""),"")', 7))
        status, animals = '"ok"', f"COUNT({self._refer_to_all(fault)})"
        for drug, said in zip(chart.drugs, doses.drugs, strict=True):
            amount = f'IF({band}>{len(drug.amounts)},"",INDEX({self.tables.add(drug.amounts)},{band}))'
            dose = self._add(_Column(drug.name, f'IF(ISNUMBER({band}),{amount},"")', 14))
            unit = self.text.words.unit("mL") if drug.unit == "mL" else say("export_tablets", amount="")
            self._add_unit(dose, unit, said.strength, said.route)
            given = self._refer_to_all(dose)
            self.totals.append((f"=SUM({given})", unit, f"={animals}-COUNT({given})"))
            if len(drug.amounts) < len(chart.spans):
                status = (
                    f"IF(ISNUMBER({dose}),{status},{self._add_text(said.name + ': ' + say('dose_none'))})"
                )
        return f"IF(ISNUMBER({band}),{status},{self._add_text(say('dose_outside'))})"
