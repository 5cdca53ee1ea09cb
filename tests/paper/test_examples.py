"""A page's example, step numbers and sentences hold for the card that they are printed on."""

import re

import pdfplumber
import pytest

from fieldcard import api
from tests.herd import GIRTH_SPEC, text

from .random_cards import adjustment, card
from .reader.doses import read_rows
from .reader.page import MM, open_pages

DOSE = """[dose]
drug = "Fictamol"
mg_per_kg = 7.5
percent = 10
route = "By mouth"
syringe_step = 1
approved_by = "Nobody: it is made up"
"""
SEX = 'adjust = "add"\n' + adjustment("Sex", {"F": 0, "M": 17})


def girth_card(more, formula="a^2 / 90"):
    return card(formula, [(90, 134)], units=["cm"], names=["Girth"], more=more)


def read_words(pages):
    return " ".join(page.text for page in pages)


@pytest.mark.parametrize("more", ["", SEX], ids=["plain", "adjusted"])
@pytest.mark.parametrize("kind", ["nomogram", "table"])
def test_an_example_follows_from_its_animal_and_names_the_band_that_holds_it(proof_of, kind, more):
    pages = proof_of(girth_card(more + DOSE)).pages(kind, "a4")
    words = read_words(pages)
    (girth,) = re.findall(r"Girth (\d+) cm", words)
    weight, band = map(float, re.search(r"Weight ([\d.]+) kg Band (\d+)", words).groups())
    assert weight == pytest.approx(int(girth) ** 2 / 90 + 17 * ("Sex M" in words), abs=1)
    (row,) = [row for row in read_rows(pages, "Fictamol") if row.band == band]
    assert row.first <= weight <= row.last


def test_a_chart_in_two_units_says_on_each_side_which_one_gives_the_dose(proof_of):
    pages = proof_of(girth_card(DOSE + "[card]\nboth_units = true\n")).pages("nomogram", "a4")
    assert "(lb)" in pages[0].text
    assert all("For the dose, use only the weight in kg." in page.text for page in pages)


def test_each_of_two_arabic_units_stands_over_its_own_ticks(tmp_path):
    spec = card("a * b / 200", [(90, 134), (60, 85)], units=["cm", "cm"], more="[card]\nboth_units = true\n")
    (tmp_path / "card.toml").write_text(spec, encoding="utf-8")
    outcome = api.build(tmp_path, out=tmp_path / "out", only="nomogram", lang="ar", draft=True)
    (page,) = open_pages(outcome.folder / "ar/nomogram.pdf")
    ends = {run.text: run for run in page.runs if run.drawn}
    cm, inches = ends["134"], ends["52.7"]
    with pdfplumber.open(outcome.folder / "ar/nomogram.pdf") as pdf:
        title = [c for c in pdf.pages[0].chars if 0 < cm.y - c["top"] * MM < 9]
    seen, bar = (
        min((c["x0"] * MM for c in title if letter in c["text"]), key=lambda x: abs(x - cm.x))
        for letter in ("س", "|")  # the first letter of "cm"
    )
    assert (seen < bar) == (cm.x < inches.x)


def test_the_steps_are_numbered_in_the_order_in_which_they_stand(proof_of):
    pages = proof_of(girth_card(DOSE + '[card]\nuses = ["compare"]\n')).pages("sheet", "a4")
    steps = re.findall(r"(\d) (Measure|Calculate|Compare fairly|Find the weight)", read_words(pages))
    assert [number for number, _ in steps] == list("1234")


@pytest.mark.parametrize(("how", "values"), [("add", (0, 7)), ("multiply", (1, 1.07))])
def test_a_table_is_said_to_need_no_calculator_only_if_nothing_is_multiplied(proof_of, how, values):
    more = f'adjust = "{how}"\n' + adjustment("Sex", dict(zip("FM", values, strict=True)))
    proof = proof_of(card("a^1.8 * b / 3000", [(90, 110), (70, 90)], more=more))
    said = "table needs no calculator" in read_words(proof.pages("card", "a6"))
    assert said != ("Multiply" in read_words(proof.pages("table", "a4")))


def test_a_report_translates_the_sentence_that_names_a_place(tmp_path):
    rows = [f"{girth * error / 2:.1f},{girth}" for girth in range(60, 91) for error in (0.98, 1, 1.02)]
    (tmp_path / "goats.csv").write_text("\n".join(["Weight,Girth", *rows]))
    more = '[model]\nform = "linear"\n[card]\nreport_language = "fr"\n'
    (tmp_path / "card.toml").write_text(f'{GIRTH_SPEC}{more}population = "Made for animals in Kajiado."')
    said = text(api.build(tmp_path, out=tmp_path / "out", only="report").folder / "report.pdf")
    assert "Kajiado" in said and "Made for" not in said
