"""The workbook's second sheet: what to order, and the card's limits, doses and source."""

from collections.abc import Sequence

from markupsafe import Markup
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.xlsx_file import BOLD, TALLEST_ROW, count_lines, fill_cell

_COLUMNS, _WIDTH = 6, 24  # a lone text takes this many columns


def fill_notes(sheet: Worksheet, text: CardText, totals: Sequence[tuple[str, Markup, str]]) -> None:
    """`totals` has, for each drug, its total's formula, its unit, and a formula that counts undosed rows."""
    say, names, doses, row = text.words.say, text.inputs.names, text.doses, 0

    def add(*cells: Markup, bold: bool = False) -> None:
        """Add a row. A lone text takes the whole width."""
        nonlocal row
        row, width = row + 1, _WIDTH * (_COLUMNS if len(cells) == 1 else 1)
        for column, words in enumerate(cells, 1):
            cell = fill_cell(sheet, row, column, to_plain(words))
            cell.font = Font(name="Calibri", size=16 if row == 1 else 11, bold=bold)
            cell.alignment = Alignment(wrap_text=True, vertical="top")
        if len(cells) == 1:
            sheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=_COLUMNS)
        lines = max((count_lines(to_plain(words), width) for words in cells), default=0)
        sheet.row_dimensions[row].height = min((24 if row == 1 else 17) * max(lines, 1), TALLEST_ROW)

    add(text.said.title, bold=True)
    for line in text.list_limits():
        add(line)
    if doses and (chart := text.inputs.rule.doses):
        add()
        add(say("export_order"), Markup(), Markup(), say("export_undosed"), bold=True)
        for index, (drug, (total, unit, undosed)) in enumerate(zip(doses.drugs, totals, strict=True)):
            add(drug.name, Markup(), unit)
            cell = sheet.cell(row, 2, total)
            cell.font, cell.alignment = BOLD, Alignment(vertical="top")
            cell.number_format = "General" if chart.drugs[index].unit == "mL" else "# ?/?"
            sheet.cell(row, 4, undosed).alignment = Alignment("left", "top")
        add()
        add(say("dose_strength"), bold=True)
        add(say("band") + ": " + doses.weight, *(drug.name for drug in doses.drugs), bold=True)
        for fact in ("strength", "exclusions", "mixing", "route", "site_limit", "note", "label", "given"):
            if any(facts := [getattr(drug, fact) for drug in doses.drugs]):
                add(Markup(), *facts)
        for band, *amounts in zip(doses.bands, *map(text.list_amounts, doses.drugs), strict=True):
            add(Markup("{}: {}").format(band.alt, band.weights), *amounts)
        if doses.foods:
            add(say("withdrawal"), bold=True)
        for index, food in enumerate(doses.foods):
            add(food, *(drug.withdrawal[index] for drug in doses.drugs))
    add()
    for column in list(names.units)[1:]:  # the first is what the card estimates
        if lines := list(filter(None, (text.write_how(column), *text.list_guide(column)))):
            add(names.heading(column), bold=True)
        for line in lines:
            add(line)
    add()
    for line in text.list_notes():
        add(line)
    for column_number in range(1, max(_COLUMNS, sheet.max_column) + 1):
        sheet.column_dimensions[get_column_letter(column_number)].width = _WIDTH
