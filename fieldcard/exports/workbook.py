"""calculator.xlsx: a herd list whose formulas give each animal's estimate, band and doses."""

from collections.abc import Sequence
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
from fieldcard.exports.workbook_notes import fill_notes
from fieldcard.exports.workbook_tables import Tables
from fieldcard.exports.xlsx_file import clean, put, save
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
    """A cell has one language, which is the first."""
    text, book = texts[0], Workbook()
    herd, notes, hidden = book.worksheets[0], book.create_sheet("i"), book.create_sheet("tables")
    herd.title, hidden.sheet_state = text.inputs.rule.code, "hidden"
    notes.title = (
        "".join(c for c in to_plain(text.words.say("export_notes")) if c not in "\\/*?:[]'")[:31] or "i"
    )
    columns = _HerdList(text, Tables(hidden), herd.title)
    _fill_herd(herd, columns.columns)
    is_refused = FormulaRule([f'${columns.status}2<>"ok"'], font=Font(color="B00000", bold=True))  # type: ignore[no-untyped-call]
    herd.conditional_formatting.add(f"{columns.status}2:{columns.status}{ROWS + 1}", is_refused)
    fill_notes(notes, text, columns.totals)
    herd.oddFooter.left.text = to_plain(text.said["version"]).replace("&", "&&")  # type: ignore[union-attr]
    for sheet in book.worksheets:
        # With no password: it only keeps a slip of the hand from changing a formula.
        sheet.protection.sheet, sheet.protection.formatColumns, sheet.protection.autoFilter = (
            True,
            False,
            False,
        )
        sheet.sheet_view.rightToLeft = text.words.language.rtl
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        sheet.sheet_properties.pageSetUpPr.fitToPage = True  # type: ignore[union-attr]
    return save(book)


def _fill_herd(sheet: Worksheet, columns: list[_Column]) -> None:
    sheet.freeze_panes, sheet.print_title_rows, sheet.row_dimensions[1].height = "B2", "1:1", 62
    for number, column in enumerate(columns, 1):
        if len(column.formula) > _LONGEST_FORMULA * 0.9:  # each row's number makes it longer
            raise InputError("This rule is too long for a spreadsheet's formula. Simplify it.")
        head, letter = put(sheet, 1, number, column.header), get_column_letter(number)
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

    None names a yellow cell: it would follow a cut and paste, and dose the next animal as the moved one.
    """

    def __init__(self, text: CardText, tables: Tables, title: str) -> None:
        self.text, self.tables, self.title, self.rule = text, tables, title, text.inputs.rule
        self.columns = [
            _Column(to_plain(text.words.say("form_tag")), width=16, number_format="@", side="left")
        ]
        self.totals: list[tuple[str, Markup, str]] = []
        rule, names, say = self.rule, text.inputs.names, text.words.say
        wanted = {m.column: names.column(m.column) + ": " + text.write_range(m) for m in rule.measures}
        wanted |= {a.column: say("export_choose", names=names.column(a.column)) for a in rule.adjustments}
        lookups = {each.column: tables.add_levels(text, each) for each in rule.adjustments}
        for measure in rule.measures:
            limits = DataValidation("decimal", formula1=plain(measure.low), formula2=plain(measure.high))
            self._add_input(measure.column, limits, wanted[measure.column])
        for column, lookup in lookups.items():
            listed = DataValidation("list", formula1=lookup.listed)
            self._add_input(column, listed, wanted[column], as_text=lookup.is_text)
        is_empty = f"COUNTA(INDEX($A:${get_column_letter(len(self.columns))},ROW(),0))=0"
        cells = {column: self._add_copy(number) for number, column in enumerate(wanted, 1)}
        checks: list[tuple[str, Markup]] = []  # what must be true of a row, and its status otherwise
        for measure in rule.measures:
            cell = cells[measure.column]
            in_range = f"IF(ISNUMBER({cell}),{SPREADSHEET.write_range(measure, cell)},FALSE)"
            checks.append((in_range, wanted[measure.column]))
        ticked = []
        for number, (column, lookup) in enumerate(lookups.items(), 1):
            found = self._add(_Column(f"entry {number}", lookup.entry.format(cells[column]), 0))
            checks.append((f"N({found})>0", wanted[column]))
            ticked.append(f"INDEX({lookup.effects},{found})")
        pairs = (SPREADSHEET.write_pair_limit(limit, cells) for limit in rule.pair_limits)
        checks += zip(pairs, text.list_pair_limits(), strict=True)
        fault = "0"
        for number, (check, _) in reversed(list(enumerate(checks, 1))):
            fault = f"IF({check},{fault},{number})"
        # An unused row is blank throughout, so that `predict` does not take it for an animal.
        fault = self._add(_Column("fault", f'IF({is_empty},"",{fault})', 0))
        self.count_animals = f"COUNT({self._refer_to_all(fault)})"

        def cut(formula: str) -> str:
            step = _Column(f"step {len(self.columns)}", f'IF({fault}=0,{formula},"")', 0)
            return SPREADSHEET.write_display(self._add(step))

        answer = SPREADSHEET.write_rule(rule, cells, ticked, cut)
        estimate = self._add(_Column("estimate", f'IF({fault}=0,{answer},"")'))
        self._add_unit(estimate, text.words.unit(rule.target.unit), names.heading(rule.target.column))
        is_fine = self._add_doses(rule.doses, estimate) if rule.doses else '"ok"'
        messages = tables.add([to_plain(message) for _, message in checks])
        status = f'IF({fault}="","",IF({fault}=0,{is_fine},INDEX({messages},{fault})))'
        self.status = self._add(_Column("status", status, 48, side="left")).removesuffix(_ROW)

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
        validation.prompt = clean(prompt if len(prompt) <= _LONGEST_PROMPT else to_plain(wanted))[
            :_LONGEST_PROMPT
        ]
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

    def _add_doses(self, chart: DoseChart, estimate: str) -> str:
        """Return the formula for the status of a row that has an estimate."""
        say, doses = self.text.words.say, self.text.doses
        assert doses
        is_dosed = SPREADSHEET.call("between", estimate, chart.edges[0], chart.spans[-1][1])
        found = f"MATCH({estimate},{self.tables.add(chart.edges[:-1])},1)"
        band = self._add(_Column("band", f'IF(ISNUMBER({estimate}),IF({is_dosed},{found},""),"")', 7))
        status = '"ok"'
        for drug, said in zip(chart.drugs, doses.drugs, strict=True):
            amount = f'IF({band}>{len(drug.amounts)},"",INDEX({self.tables.add(drug.amounts)},{band}))'
            dose = self._add(_Column(drug.name, f'IF(ISNUMBER({band}),{amount},"")', 14))
            unit = self.text.words.unit("mL") if drug.unit == "mL" else say("export_tablets", amount="")
            self._add_unit(dose, unit, said.strength, said.route)
            given = self._refer_to_all(dose)
            self.totals.append((f"=SUM({given})", unit, f"={self.count_animals}-COUNT({given})"))
            if len(drug.amounts) < len(chart.spans):
                status = (
                    f"IF(ISNUMBER({dose}),{status},{self._add_text(said.name + ': ' + say('dose_none'))})"
                )
        return f"IF(ISNUMBER({band}),{status},{self._add_text(say('dose_outside'))})"
