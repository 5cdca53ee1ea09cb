"""Lookup tables, read from the finished PDF."""

import re
from io import BytesIO
from itertools import pairwise

import pdfplumber
import pytest
from pypdf import PdfReader
from pypdf.generic import IndirectObject

from fieldcard import api

from .proofs import PAPERS
from .random_cards import adjustment, card, fitted_card, random_card
from .reader.counting import Misprint, number
from .reader.page import NUMBER
from .reader.tables import list_lines, list_words
from .table_proof import prove_table

DOSE = """loss = "antibiotic"
[[dose]]
drug = "Examplazole"
percent = 10
mg_per_kg = 7.5
syringe_step = 1
safe_range = [7.5, 13]
route = "By mouth"
approved_by = "A vet"
"""


@pytest.mark.parametrize("seed", [0, 7, 8, 12, 16])
def test_every_cell(proof_of, seed):
    prove_table(proof_of(random_card(seed, "[verify]\ntolerance = 25\n")), list(PAPERS)[seed % 6])


def test_a_long_table_repeats_its_headers_and_leaves_unlikely_cells_blank(proof_of, tmp_path):
    model = 'form = "linear"\nloss = "anaesthetic"'
    proof = proof_of(fitted_card(tmp_path, lambda a, b: 2 * a + b - 177, [(90, 134), (68, 112)], model))
    pages, tables = prove_table(proof, "a6")
    assert len(pages) > 2
    assert tables.shape == "grid with blanks"
    assert not tables.ties_up
    rows, columns = (sorted(heads) for heads in tables.heads)
    assert (rows[0], columns[-1]) not in tables.grid
    assert (rows[len(rows) // 2], columns[len(columns) // 2]) in tables.grid


def test_schaeffers_formula_is_one_grid_on_one_page_and_the_reader_catches_a_wrong_cell(proof_of):
    proof = proof_of(card("a^2 * b / 300", [(43, 95), (35, 80)], units=["in", "in"], unit="lb"))
    pages, tables = prove_table(proof, "a4")
    assert (len(pages), tables.shape) == (1, "grid")
    tables.grid[(60,), (50,)] = tables.grid[(60,), (50,)]._replace(text="601")
    with pytest.raises(Misprint, match="says 601 for 600"):
        tables.check_cells()


def test_three_adjustments_take_one_sum_and_a_subtotal_has_no_band(proof_of):
    boxes = adjustment("Build", {"thin": -6, "usual": 0, "fat": 7}) + adjustment(
        "Years", {"young": -3, "old": 0}
    )
    boxes += adjustment("Sex", {"jenny": 0, "jack": 2.5})
    proof = proof_of(card("2 * a + b - 177", [(100, 134), (80, 112)], more=DOSE + boxes))
    _, tables = prove_table(proof, "a4")
    assert len(tables.net) == 12
    assert tables.net[0, 0, 1] == -6.5
    assert not any(map(tables.find_band, list(tables.grid.values())[::20]))


@pytest.mark.parametrize("measures", [1, 2])
def test_a_table_of_final_weights_shows_the_band_of_each(proof_of, measures):
    boxes = adjustment("Build", {"thin": 0.93, "usual": 1}) + adjustment("Sex", {"jenny": 1, "jack": 1.06})
    specs = {
        1: card("3 * a - 190", [(90, 134)], more='adjust = "multiply"\n' + DOSE + boxes),
        2: card("3 * a + b - 270", [(100, 125), (80, 105)], units=["cm", "cm"], more=DOSE),
    }
    pages, tables = prove_table(proof_of(specs[measures]), "a4")
    assert len(pages) == 1 and not tables.net and "Subtotal" not in pages[0].text
    cells = [*tables.grid.values(), *(c for row in tables.lists.get(0, {}).values() for c in row.values())]
    bands = [tables.find_band(cell) for cell in cells]
    assert bands == [tables.find_band_in_chart(number(cell.text)) for cell in cells]
    assert len(set(bands)) > 2 and all(bands)
    weight, band = re.search(r"Weight (\d+) kg Band (\d)", tables.read_example()).groups()
    assert tables.find_band_in_chart(int(weight)) == band


@pytest.mark.parametrize("digits", ["latin", "native"])
def test_an_arabic_grid_is_mirrored_with_each_cell_under_its_heading(tmp_path, digits):
    text = card(
        "10 * a + 10 * b - 800",
        [(20, 27), (71, 77)],
        units=["cm", "cm"],
        more=f'[card]\ndigits = "{digits}"\n',
    )
    (tmp_path / "card.toml").write_text(text, encoding="utf-8")
    folder = api.build(
        tmp_path / "card.toml", out=tmp_path / "out", only="table", lang="ar", draft=True
    ).folder
    with pdfplumber.open(folder / "ar" / "table.pdf") as pdf:
        words = [word._replace(text=word.text.replace("٫", ".")) for word in list_words(pdf.pages[0])]
    lines = list_lines(word for word in words if NUMBER.fullmatch(word.text))
    heads, *rows = (line for line in lines if len(line) >= 13)
    assert [float(head.text) for head in heads] == [77 - half / 2 for half in range(13)]
    assert len(rows) == 15
    for *cells, stub in rows:
        for cell in cells:
            head = min(heads, key=lambda head: abs(head.x - cell.x))
            assert float(cell.text) == 10 * float(stub.text) + 10 * float(head.text) - 800


def test_a_wall_sheet_holds_the_whole_of_a_short_table(proof_of):
    proof = proof_of(card("3 * a - 190", [(90, 134)], units=["cm"]))
    proof.pages("sheet", "a4")
    with pdfplumber.open(BytesIO(proof.pdf)) as pdf:
        lines = list_lines(word for word in list_words(pdf.pages[0]) if not word.drawn)
    pairs = {(a.text, b.text) for line in lines for a, b in pairwise(line) if b.bold and not a.bold}
    assert pairs >= {(str(girth), str(3 * girth - 190)) for girth in range(90, 135)}


def test_a_screen_reader_hears_each_number_of_a_line_with_its_row_and_column(proof_of):
    proof = proof_of(card("a^2 * b / 300", [(43, 95), (35, 80)], units=["in", "in"], unit="lb"))
    _, tables = prove_table(proof, "a4")
    heard = []

    def listen(element):
        parts = [kid.get_object() for kid in element.get("/K", ()) if isinstance(kid, IndirectObject)]
        if element.get("/S") == "/TR" and "/Alt" in parts[-1]:
            assert parts[0]["/ID"] in parts[-1]["/A"]["/Headers"]
            heard.extend(pair.split(": ") for cell in parts[1:] for pair in cell["/Alt"].split("; "))
        for part in parts:
            listen(part)

    listen(PdfReader(BytesIO(proof.pdf)).root_object["/StructTreeRoot"])
    for (head, text), (place, cell) in zip(heard, tables.grid.items(), strict=True):
        assert text == cell.text and tuple(map(number, head.split("–"))) in place
