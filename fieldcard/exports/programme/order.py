"""order.xlsx: the packs to buy for a year, in live formulas.

Where a number is lacking, a cell says so in words. Every sum that needs that cell then shows words too.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from markupsafe import Markup
from openpyxl import Workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Protection, Side
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.pagebreak import Break

from fieldcard.exports.card_text import to_plain
from fieldcard.exports.formulas import SPREADSHEET, write_number
from fieldcard.exports.programme.text import ProgrammeText
from fieldcard.exports.workbook_tables import LookupSheet
from fieldcard.exports.xlsx_file import (
    BOLD,
    PLAIN,
    TALLEST_ROW,
    count_lines,
    fill_cell,
    name_sheet,
    protect_sheets,
    to_xlsx,
)
from fieldcard.rule.drug import Drug
from fieldcard.rule.programme import KitProduct
from fieldcard.rule.units import convert

_WIDTHS = dict(zip("ABCDEFG", (28, 26, 24, 15, 15, 24, 16), strict=True))
_LINE = Side("thin", color="BBBBBB")
_BOX = Border(_LINE, _LINE, _LINE, _LINE)
_AMOUNT = "#,##0.0"


class _Entry(NamedTuple):
    """This is a number that the user may change, or a yellow cell that waits for one."""

    value: float | None


class _Formula(NamedTuple):
    formula: str
    number_format: str = "General"


class _Treatment(NamedTuple):
    species: str
    drug: Drug
    place: int  # of the drug, in its species' chart


def write_export(texts: Sequence[ProgrammeText]) -> bytes:
    book = Workbook()
    _OrderSheet(texts[0], book).fill()
    protect_sheets(book, texts[0].words.language.rtl)
    return to_xlsx(book)


class _OrderSheet:
    """The products come first. Under them are the species, and then each species' need of each product."""

    def __init__(self, text: ProgrammeText, book: Workbook) -> None:
        self.text, self.say, self.sheet = text, text.words.say, book.worksheets[0]
        self.sheet.title, self.tables = (
            name_sheet(to_plain(self.say("order_title"))),
            LookupSheet.add_to(book),
        )
        self.treatments = [
            _Treatment(name, drug, index)
            for name, card in text.species.items()
            for index, drug in enumerate(card.drugs)
        ]
        self.species = [each for each in text.programme.species if text.species[each.name].drugs]
        self.first_product = 6
        self.wastage_row = self.first_product + len(text.programme.products) + 1
        self.species_rows = {each.name: row for row, each in enumerate(self.species, self.wastage_row + 3)}
        self.first_treatment = self.wastage_row + len(self.species) + 5
        self.numbers = DataValidation(
            "decimal", formula1="0", operator="greaterThanOrEqual", showErrorMessage=True
        )
        self.sheet.add_data_validation(self.numbers)

    def fill(self) -> None:
        text, say, programme = self.text, self.say, self.text.programme
        self._add_line(1, text.title + ": " + say("order_title"), Font(name="Calibri", size=16, bold=True))
        self._add_line(2, text.not_for_use, Font(name="Calibri", size=11, bold=True, color="B00000"))
        self._add_line(3, say("order_help"))
        amounts = say("order_needed"), say("order_with_wastage"), say("order_pack")
        self._add_headings(5, say("order_product"), Markup(), say("order_packs"), *amounts, Markup())
        for row, product in enumerate(programme.products, self.first_product):
            self._add_product(row, product)
        self._add(self.wastage_row, say("order_wastage"), Markup(), _Entry(programme.wastage))
        weight = say("order_weight") + " (kg)"
        headings = say("record_species"), Markup(), say("order_head"), weight, say("order_rounds")
        self._add_headings(self.wastage_row + 2, *headings)
        for each in self.species:
            title, version = (
                text.species[each.name].said.title,
                say("version", code=text.words.proper(each.code)),
            )
            entries = map(_Entry, (each.head, each.usual_kg, each.rounds))
            self._add(self.species_rows[each.name], title, version, *entries)
        keys = "order_product", "record_species", "order_share", "order_dose", "order_course", "order_needed"
        self._add_headings(self.first_treatment - 1, *map(say, keys), Markup())
        for row, treatment in enumerate(self.treatments, self.first_treatment):
            self._add_treatment(row, treatment)
        self._add_line(self.sheet.max_row + 2, Markup(" ").join(text.words.notice()))
        for letter, width in _WIDTHS.items():
            self.sheet.column_dimensions[letter].width = width
        self.sheet.row_breaks.append(Break(self.first_treatment - 2))
        self.sheet.sheet_view.showGridLines = False

    def _add_product(self, row: int, product: KitProduct) -> None:
        own = {
            r: t for r, t in enumerate(self.treatments, self.first_treatment) if t.drug.name == product.name
        }
        first, wastage = next(iter(own.values())), f"$C${self.wastage_row}"
        said = self.text.species[first.species].doses
        assert said
        needs = [f"F{each}" for each in own]
        faults = [(f"ISTEXT(F{each})", f'B{each}&". "&F{each}') for each in own]
        faults += [self._ask_for(wastage, "order_wastage"), self._ask_for(f"F{row}", "order_pack", ">0")]
        is_whole = f"COUNT({','.join(needs)})={len(needs)}"
        self._add(
            row,
            said.drugs[first.place].name,
            said.drugs[first.place].strength,
            # Without ROUND, the binary 1000.0000000000001 mL would take two packs of 1000.
            _Formula(_unless(faults, f"ROUNDUP(ROUND(E{row}/F{row},8),0)"), "#,##0"),
            _Formula(f'IF({is_whole},{"+".join(needs)},"?")', _AMOUNT),
            _Formula(f'IF(COUNT(D{row},{wastage})=2,D{row}*(1+{wastage}/100),"?")', _AMOUNT),
            _Entry(product.pack),
            self._write_unit(first.drug),
            lines=3,
        )
        self.sheet[f"C{row}"].font = BOLD

    def _add_treatment(self, row: int, treatment: _Treatment) -> None:
        card, drug, at = (
            self.text.species[treatment.species],
            treatment.drug,
            self.species_rows[treatment.species],
        )
        rule, (head, kg, rounds), share = card.inputs.rule, (f"${c}${at}" for c in "CDE"), f"C{row}"
        chart = rule.doses
        assert chart
        weight = f"ROUND({kg}*{write_number(convert(1.0, 'kg', rule.target.unit))},8)"
        amounts = self.tables.add([drug.amount_at(band) or "?" for band in range(len(chart.spans))])
        amount = f"INDEX({amounts},MATCH({weight},{self.tables.add(chart.edges[:-1])},1))"
        dose = f'IF(ISNUMBER({kg}),IF({SPREADSHEET.write_has_band(chart, weight)},{amount},"?"),"?")'
        faults = [
            # A 0 is a user's own way to leave a species or a treatment out.
            (f"OR({','.join(f'AND(ISNUMBER({cell}),{cell}=0)' for cell in (head, rounds, share))})", "0"),
            self._ask_for(head, "order_head"),
            self._ask_for(kg, "order_weight", ">0"),
            self._ask_for(rounds, "order_rounds"),
            self._ask_for(share, "order_share"),
            (f"ISTEXT(D{row})", self._keep(self.say("order_no_dose"))),
        ]
        per_sachet = f"/{write_number(drug.powder.makes_ml)}" if drug.powder else ""
        unit = "".join(f"\\{char}" for char in " " + to_plain(self._write_unit(drug, is_mixed=True)))
        self._add(
            row,
            self.text.words.proper(drug.name),
            card.said.title,
            _Entry(100),
            _Formula(dose, f"General{unit}"),
            _Formula(str(drug.course.doses if drug.course else 1)),
            _Formula(_unless(faults, f"{head}*{rounds}*{share}/100*D{row}*E{row}{per_sachet}"), _AMOUNT),
            self._write_unit(drug),
            lines=2,
        )

    def _ask_for(self, cell: str, heading: str, test: str = ">=0") -> tuple[str, str]:
        """Return the test that a cell lacks its number, and the words that ask for it."""
        words = self.say("order_lacks", names=self.say(heading))
        return f"NOT(AND(ISNUMBER({cell}),{cell}{test}))", self._keep(words)

    def _keep(self, words: Markup) -> str:
        """Put words on the hidden sheet, where they need no quoting, and return the reference to them."""
        return self.tables.add([to_plain(words)])

    def _write_unit(self, drug: Drug, *, is_mixed: bool = False) -> Markup:
        if drug.powder and not is_mixed:
            return self.say("order_sachets", amount="")
        return self.text.words.unit("mL") if drug.unit == "mL" else self.say("export_tablets", amount="")

    def _add(self, row: int, *values: Markup | _Entry | _Formula, lines: int = 1) -> None:
        """Fill a row. It is at least so many `lines` tall, for the words that a formula may show."""
        for column, (width, value) in enumerate(zip(_WIDTHS.values(), values, strict=False), 1):
            cell = fill_cell(self.sheet, row, column, to_plain(value) if isinstance(value, Markup) else None)
            cell.font, cell.border = PLAIN, Border(bottom=_LINE)
            cell.alignment = self._align(is_number=2 < column < len(_WIDTHS))
            if isinstance(value, _Formula):
                cell.value, cell.number_format = f"={value.formula}", value.number_format
                red = Font(color="B00000", bold=True)
                is_text = FormulaRule([f"ISTEXT({cell.coordinate})"], font=red)  # type: ignore[no-untyped-call]
                self.sheet.conditional_formatting.add(cell.coordinate, is_text)
            elif isinstance(value, _Entry):
                cell.value, cell.protection = value.value, Protection(locked=False)
                cell.fill, cell.border = PatternFill("solid", fgColor="FFF9DB"), _BOX
                self.numbers.add(cell)
            else:
                lines = max(lines, count_lines(cell.value or "", width - 1))
        self.sheet.row_dimensions[row].height = min(3 + 15 * lines, TALLEST_ROW)

    def _align(self, *, is_number: bool) -> Alignment:
        rtl = self.text.words.language.rtl
        side: Literal["left", "right"] = "right" if is_number != rtl else "left"
        return Alignment(side, "center", wrap_text=True, indent=1, readingOrder=1 + rtl)

    def _add_headings(self, row: int, *headings: Markup) -> None:
        self._add(row, *headings)
        for cell in self.sheet[row][: len(headings)]:
            cell.font, cell.fill = BOLD, PatternFill("solid", fgColor="E1ECED")

    def _add_line(self, row: int, words: Markup, font: Font = PLAIN) -> None:
        cell, size = fill_cell(self.sheet, row, 1, to_plain(words)), font.size or 11
        cell.font, cell.alignment = font, self._align(is_number=False)
        self.sheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=len(_WIDTHS))
        lines = count_lines(to_plain(words), sum(_WIDTHS.values()) * 11 / size)
        self.sheet.row_dimensions[row].height = 1.5 * size * max(lines, 1)


def _unless(faults: Sequence[tuple[str, str]], formula: str) -> str:
    """Write a formula that gives way to the first fault whose test is true."""
    return "".join(f"IF({test},{shown}," for test, shown in faults) + formula + ")" * len(faults)
