"""What is exported, and how it is kept current. These need no engine."""

import json
import re

import openpyxl
import pytest

from fieldcard import api
from fieldcard.dataset.cases.export_names import name_in_own_unit, name_question
from fieldcard.exports.formulas import XPATH
from fieldcard.exports.registry import EXPORT_FILES
from fieldcard.rule.expression.operations import OPERATIONS
from tests.herd import edit, run, snapshot, write_card

from .engines import read_sheet

HOSTILE = '=A1 </script><img src=x> *b* ${Girth} [a](b) "q"'
EVERY_KIND = [word for kind in EXPORT_FILES for word in ("--to", kind)]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fieldcard.exports.workbook.ROWS", 5)


def write_hostile_card(folder, card=""):
    text = json.dumps(HOSTILE)
    (folder / "card.toml").write_text(
        f'title = {text}\ntarget = {{ column = "Weight", unit = "kg" }}\n'
        f'[[measure]]\ncolumn = "Girth"\nunit = "cm"\nrange = [60, 100]\nhow = {text}\n'
        f'[[adjust]]\ncolumn = "=Kind"\ngroups = [["plain"], [{text}]]\nvalues = [0, 2]\n'
        f'[model]\nformula = "Girth^2 / 100"\nadjust = "add"\n[card]\ncautions = [{text}]\n{card}'
        f"[dose]\ndrug = {text}\nroute = {text}\napproved_by = {text}\n"
        "mg_per_kg = 2\nmg_per_ml = 20\nsyringe_step = 0.5\nsafe_range = [1, 3]\n"
    )


def test_every_operation_can_be_exported():
    for name, operation in OPERATIONS.items():
        assert "x" in XPATH.call(name, *"xy"[: operation.operands])


def test_exports_follow_the_card_and_go_with_its_rule(tmp_path):
    card, folder = write_card(tmp_path), tmp_path / "output/goats"
    assert run("export", card, *EVERY_KIND, "--lang", "en").exit_code == 0
    first, old = snapshot(folder), api.read_rule(folder).rule().code
    assert {*first} == {*EXPORT_FILES.values(), "rule.json", "verification.json", ".manifest.json"}
    assert "up to date" in run("export", card, *EVERY_KIND, "--lang", "en").output

    edit(card / "card.toml", '"anaesthetic"', '"antibiotic"')
    assert "phone.html" in run("build", card, "--only", "nomogram", "--check").output
    assert run("build", card, "--only", "nomogram").exit_code == 0
    new = api.read_rule(folder).rule().code
    assert new != old and new in (folder / "phone.html").read_text("utf-8")
    assert openpyxl.load_workbook(folder / "calculator.xlsx").sheetnames[0] == new
    assert new in read_sheet(folder / "xlsform.xlsx", "settings")[1]

    (folder / ".manifest.json").unlink()
    edit(card / "card.toml", '"antibiotic"', '"anaesthetic"')
    assert run("fit", card).exit_code == 0
    assert not {*snapshot(folder)} & {*EXPORT_FILES.values()}


def test_only_a_verified_card_is_exported(tmp_path):
    assert run("export", write_card(tmp_path / "bad", noise=0.3), "--to", "phone", "-o", "bad").exit_code == 1
    card = write_card(tmp_path)
    run("fit", card)
    refused = run("export", card, "--to", "phone")
    assert refused.exit_code == 1 and "not verified" in refused.output
    assert not list(tmp_path.rglob("phone.html"))


def test_a_workbook_that_was_filled_in_is_never_lost(tmp_path):
    path = api.export("zebu", "workbook").folder / "calculator.xlsx"
    fresh, book = path.read_bytes(), openpyxl.load_workbook(path)
    book.worksheets[0]["B2"] = 150
    book.save(path)
    filled = path.read_bytes()
    api.export("zebu", "workbook")
    assert path.read_bytes() == fresh
    assert [each.read_bytes() for each in path.parent.glob("calculator-edited-*.xlsx")] == [filled]


def test_an_unfinished_language_is_left_out_unless_it_is_named(tmp_path):
    card = write_card(tmp_path, '[card]\ncautions = ["Goats with three horns"]\n')
    done = run("export", card, "--to", "xlsform")
    assert done.exit_code == 0 and "leaves out these unfinished languages: am, ar" in done.output
    header = read_sheet(tmp_path / "output/goats/xlsform.xlsx", "survey")[0]
    assert [name for name in header if name.startswith("label")] == ["label::English (en)"]
    refused = run("export", card, "--to", "phone", "--lang", "sw")
    assert refused.exit_code == 2 and "--exports --lang sw" in refused.output


def test_text_stays_text_in_cells_and_in_a_forms_markup(tmp_path):
    write_hostile_card(tmp_path)
    folder = api.export(tmp_path, ["workbook", "xlsform"]).folder
    for name in ("calculator.xlsx", "xlsform.xlsx"):
        cells = [cell for sheet in openpyxl.load_workbook(folder / name) for row in sheet for cell in row]
        own = [cell for cell in cells if re.search("script|=Kind", str(cell.value))]
        assert len(own) > 4 and {cell.data_type for cell in own} == {"s"}
    for row in read_sheet(folder / "xlsform.xlsx", "survey"):
        for text in (cell for cell in row if "script" in str(cell)):
            assert not re.search(r"</script|<img|\$\{Girth|\]\(| \*b", text)
            assert HOSTILE in text.replace("\u2060", "").replace("\\", "")


@pytest.mark.parametrize(
    ("column", "unit", "header", "question"),
    [
        ("Girth", "in", "Girth", "Girth"),
        ("Heart girth (cm)", "cm", "Heart girth (cm)", "Heart_girth_cm"),
        ("girth_cm", "in", "girth (in)", "girth_in"),
        ("2nd R&D score", "", "2nd R&D score", "_2nd_R_D_score"),
        ("छाती का घेरा", "cm", "छाती का घेरा", "छाती_का_घेरा"),
    ],
)
def test_a_name_never_gives_another_unit_than_the_rules(column, unit, header, question):
    assert (name_in_own_unit(column, unit), name_question(column, unit)) == (header, question)
