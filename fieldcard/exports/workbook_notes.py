"""The workbook's second sheet: what to order, and the card's limits, doses and source."""

from collections.abc import Sequence

from markupsafe import Markup
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.worksheet import Worksheet

from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.xlsx_file import count_lines, fill_cell

_COLUMNS, _WIDTH = 7, 18  # room for the bands and six drugs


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
        sheet.row_dimensions[row].height = (24 if row == 1 else 17) * max(lines, 1)

    add(text.said["title"], bold=True)
    for line in text.list_limits():
        add(line)
    if doses:
        add()
        add(say("export_order"), Markup(), Markup(), say("export_undosed"), bold=True)
        for drug, (total, unit, undosed) in zip(doses.drugs, totals, strict=True):
            add(drug.name, Markup(), unit)
            sheet.cell(row, 2, total).font = Font(name="Calibri", size=11, bold=True)
            sheet.cell(row, 4, undosed).alignment = Alignment("left", "top")
        add()
        add(say("dose_strength"), bold=True)
        add(say("band") + ": " + doses.weight, *(drug.name for drug in doses.drugs), bold=True)
        for facts in zip(*((drug.strength, drug.dose, drug.route) for drug in doses.drugs), strict=True):
            add(Markup(), *facts)
        for index, band in enumerate(doses.bands):
            add(
                Markup("{}: {}").format(band.alt, band.weights),
                *(drug.amounts[index] for drug in doses.drugs),
            )
        if doses.foods:
            add(say("withdrawal"), bold=True)
        for index, food in enumerate(doses.foods):
            add(food, *(drug.withdrawal[index] for drug in doses.drugs))
    add()
    for column in text.asked_units:
        if lines := list(filter(None, (text.write_how(column), *text.list_guide(column)))):
            add(names.heading(column), bold=True)
        for line in lines:
            add(line)
    add()
    for line in text.list_notes():
        add(line)
    for letter in "ABCDEFG":
        sheet.column_dimensions[letter].width = _WIDTH
