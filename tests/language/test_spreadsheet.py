import csv

import pytest
from openpyxl import load_workbook

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")


@pytest.fixture
def sent(folder):
    folder.translate("ar", "--export", "ar.xlsx")
    return folder


def edit(source, column, value, counts=None):
    book = load_workbook("ar.xlsx")
    (row,) = (r for r in book.active if r[0].value.startswith(source) and r[1].value == counts)
    row["ABCD".index(column)].value = value
    book.save("ar.xlsx")


def refusal(folder, *arguments, code="ar"):
    result = folder.run("translate", "card.toml", "--lang", code, *arguments)
    assert result.exit_code == 2
    return result.stderr


def test_an_untouched_sheet_changes_nothing(sent):
    assert sent.translate("ar", "--import", "ar.xlsx")["written"] == []


def test_edits_come_back_and_replaced_text_is_remembered(sent):
    edit("Goat weight", "C", " وزن المعز ")
    edit("Girth", "C", "الصدر")
    edit("Weight", "C", None)
    edit("Example", "D", "x")
    edit("Cut out", "C", "شريطان", "for 2")
    sent.translate("ar", "--import", "ar.xlsx")
    entries = sent.entries("ar")
    assert [entries[s].forms[0] for s in ("Goat weight", "Girth", "Weight")] == [
        "وزن المعز",
        "الصدر",
        "الوزن",
    ]
    assert 'Earlier: "محيط الصدر"' in entries["Girth"].comments
    assert entries["Example"].fuzzy
    assert entries["Cut out the {count} strip."].forms[1:3] == ("قصّ الشريط.", "شريطان")


def test_an_old_sheet_does_not_undo_later_work(sent):
    sent.fill("ar", {"Girth": "الصدر"})
    sent.translate("ar", "--import", "ar.xlsx")
    assert sent.entries("ar")["Girth"].forms == ("الصدر",)


def test_text_is_never_a_formula(folder):
    folder.write_spec(change=("Goat weight", "=SUM(A:A)"))
    folder.translate("so")
    folder.fill("so", {"=SUM(A:A)": '=HYPERLINK("x")', "Girth": "#N/A"})
    folder.translate("so", "--export", "so.xlsx")
    cells = [cell for row in load_workbook("so.xlsx").active for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    (folder.path / "so.po").unlink()
    folder.translate("so", "--import", "so.xlsx")
    assert folder.entries("so")["=SUM(A:A)"].forms == ('=HYPERLINK("x")',)


def test_a_sorted_sheet_saved_as_csv_is_read(sent):
    edit("Goat weight", "C", "وزن المعز")
    head, *rows = load_workbook("ar.xlsx").active.values
    with (sent.path / "ar.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([head, *reversed(rows)])
    sent.translate("ar", "--import", "ar.csv")
    assert sent.entries("ar")["Goat weight"].forms == ("وزن المعز",)


def test_export_does_not_overwrite_work(sent):
    edit("Goat weight", "C", "وزن المعز")
    assert "holds work" in refusal(sent, "--export", "ar.xlsx")
    assert "ar.xlsx" in sent.translate("ar", "--import", "ar.xlsx", "--export", "ar.xlsx")["written"]


def test_a_changed_source_or_another_languages_sheet_is_refused(sent):
    assert "Translation into so" in refusal(sent, "--import", "ar.xlsx", code="so")
    edit("Goat weight", "C", "وزن المعز")
    edit("Goat weight", "A", "Goat wieght")
    assert 'Did you mean "Goat weight"?' in refusal(sent, "--import", "ar.xlsx")
