"""Numbers that change places in a translation need the translator's mark."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from openpyxl import load_workbook

from fieldcard.language.load import load_language
from fieldcard.language.po import read_po
from fieldcard.language.spreadsheet import import_spreadsheet, write_workbook
from fieldcard.workflows.pack.printable import describe_languages

SOURCE, TURNED = "meat 14 days, milk 4", "lait 4 jours, viande 14"


def problem(folder, text=TURNED, comment=""):
    folder.write_po("fr", f'{comment}\nmsgid "{SOURCE}"\nmsgstr "{text}"', "Language: fr")
    return load_language("fr", describe_languages(folder.spec)).unusable.get(SOURCE)


@pytest.fixture
def mark(folder):
    return re.search(r'"(# Checked \w+)"', problem(folder))[1]


def test_not_even_a_draft_prints_swapped_numbers(folder):
    folder.write_spec(change=("Kids under 3 months", SOURCE))
    problem(folder, "viande 4 jours, lait 14")
    built = folder.build("fr", "--draft")
    assert built.exit_code == 2 and "another order: 4 and 14" in built.stderr


def test_the_mark_holds_until_the_translation_is_edited(folder, mark):
    assert problem(folder, comment=mark) is None
    assert problem(folder, comment=f"# {mark}") is None  # pasted whole into Poedit
    assert problem(folder, comment=mark.replace("Checked", "Order checked")) is None
    assert "another order" in problem(folder, "viande 4 jours, lait 14", mark)


def test_a_review_covers_the_mark(folder, mark):
    path = Path("fr.po")
    header = read_po(path).record_review("A. Diallo", date(2027, 1, 1)).header
    assert replace(read_po(path), header=header).find_reviewer()
    problem(folder, comment=mark)
    assert not replace(read_po(path), header=header).find_reviewer()


def test_a_spreadsheet_sets_the_mark_and_does_not_carry_it_over_an_edit(folder, mark):
    def through_sheet(catalogue, **cells):
        Path("fr.xlsx").write_bytes(write_workbook(catalogue, rtl=False))
        book = load_workbook("fr.xlsx")
        for cell, text in cells.items():
            book.active[cell] = text
        book.save("fr.xlsx")
        return import_spreadsheet(catalogue, Path("fr.xlsx"))

    marked = through_sheet(read_po(Path("fr.po")), F2="Yes")
    assert f"# {marked.entries[SOURCE].comments}" == mark
    assert through_sheet(marked) == marked
    edited = through_sheet(marked, C2="viande 4 jours, lait 14").entries[SOURCE]
    assert "another order" in problem(folder, edited.forms[0], "# " + edited.comments.replace("\n", "\n# "))


@pytest.mark.parametrize("code", ["hi", "am"])
def test_the_shipped_sentences_need_no_mark(folder, code):
    assert not load_language(code, describe_languages(folder.spec)).wrong
