"""Weigh tapes, cut from the finished PDF and glued together."""

import pdfplumber
import pytest

from fieldcard import api

from .random_cards import adjustment, card
from .reader.counting import Misprint
from .reader.doses import read_rows
from .reader.page import MM, open_pages
from .tape_proof import check_tape, prove_tape

BUILD = {"Fair": 0, "Thin": -3, "Good": 0, "Fat": 4}
BUILD_LANES = {0: ["Fair / Good", "Thin", "Fair / Good", "Fat"]}
SEX = {"Doe": 0, "Buck": 2, "Wether": 1}
DOSE = """
[[dose]]
drug = "Examplazole"
mg_per_ml = 25
mg_per_kg = 7.5
syringe_step = 0.5
safe_range = [6, 12]
withdrawal = { meat = 14, milk = "never" }
route = "By mouth"
approved_by = "Example Animal Aid"
"""


def goat(*adjustments, doses=DOSE):
    more = 'adjust = "add"\n' + "".join(adjustment(*each) for each in adjustments) + doses
    return card("a^2.6 / 2200", [(55, 100)], units=["cm"], more=more)


@pytest.mark.parametrize(
    ("formula", "span", "unit", "paper"),
    [("a^2 / 3 + 40", (0, 30), "in", "a3"), ("900 - (a - 250)^2 / 100", (80, 400), "mm", "letter")],
)
def test_the_joined_tape_is_true(proof_of, formula, span, unit, paper):
    tape = prove_tape(proof_of(card(formula, [span], units=[unit], names=["Size"])), paper)
    assert "Use only for:" in tape.text
    assert "was not checked" in tape.text


def test_strips_and_roll_give_the_weight_the_band_and_the_dose(proof_of):
    proof = proof_of(goat(("Build", BUILD)))
    strips = prove_tape(proof, "a4", lanes=BUILD_LANES)
    path = api.build(proof.card, out=proof.out, only="tape-roll").folder / "en" / "tape-roll.pdf"
    roll = check_tape(proof, open_pages(path), lanes=BUILD_LANES)
    assert len(roll.strips) == 1
    with pdfplumber.open(path) as pdf:
        assert [page.width * MM for page in pdf.pages] == pytest.approx([roll.strips[0].stop + 11], abs=0.1)
    for tape in (strips, roll):
        assert len(tape.lanes) == 3
        assert all(lane.band_ends for lane in tape.lanes)
        assert tape.strips[0].width < 47.1
        for band, amount in enumerate(proof.rule.doses.drugs[0].amounts, 1):
            printed, beside = tape.find_dose("Examplazole", band)
            assert printed == f"{amount:g} mL"
            for text in ("25 mg/mL", "By mouth", "14 days", "Never use", "Test card", proof.rule.code):
                assert text in beside


def test_no_band_stands_beside_a_number_that_is_not_final(proof_of):
    proof = proof_of(goat(("Build", BUILD), ("Sex", SEX), ("Age", {"Kid": -1.5, "Adult": 0})))
    tape = prove_tape(proof, "a4", lanes=BUILD_LANES, summed=[1, 2])
    assert not any(lane.band_ends or lane.band_numbers for lane in tape.lanes)
    assert "Subtotal" in tape.text
    assert "Buck | Kid: +0.5" in tape.text
    rows = read_rows(proof.pages("tape", "a4"), "Examplazole")
    assert "Examplazole" in tape.text
    assert tuple(row.amount for row in rows) == proof.rule.doses.drugs[0].amounts


def test_a_chart_of_many_bands_is_on_the_page(proof_of):
    fine = DOSE.replace("safe_range = [6, 12]\n", "").replace("0.5", "0.1")
    proof = proof_of(goat(doses=fine + "[card]\nscale_from = 2\n"))
    pages = proof.pages("tape", "a4")
    assert "Examplazole" not in check_tape(proof, pages).text
    assert "Examplazole" in pages[-1].text


def test_only_the_capped_drug_is_marked_as_at_its_maximum(proof_of):
    first = DOSE.replace('"never"', "3")
    second = first.replace("Examplazole", "Samplectin") + "max_mg = 450\n"
    proof = proof_of(goat(doses=first + second))
    tape = prove_tape(proof, "a4")
    assert proof.rule.doses.drugs[1].last_is_maximum
    assert tape.text.count("Maximum dose") == 1


def test_a_short_tape_has_a_well_labelled_lane_for_every_pair(proof_of):
    kinds, sexes = {"Small": 0, "Slim": -70, "Large": 890}, {"Female": 0, "Male": 510}
    more = adjustment("Kind", kinds) + adjustment("Sex", sexes)
    proof = proof_of(card("18 * a + 50", [(172, 231)], units=["mm"], unit="g", names=["Flipper"], more=more))
    tape = prove_tape(proof, "a4", lanes={0: list(kinds), 1: list(sexes)})
    assert min(len(lane.scale.labels) for lane in tape.lanes) >= 5


def test_the_reader_catches_a_tape_that_is_1_mm_a_metre_short(proof_of, monkeypatch):
    from fieldcard.render.tape.drawing import StripDrawing

    draw = StripDrawing.draw_lane

    def shrunk(svg, lane, top):
        ticks = tuple(tick._replace(at=tick.at * 0.999) for tick in lane.scale.ticks)
        draw(svg, lane._replace(scale=type(lane.scale)(ticks)), top)

    monkeypatch.setattr(StripDrawing, "draw_lane", shrunk)
    with pytest.raises(Misprint, match=r"the tape is .* mm out"):
        prove_tape(proof_of(card("3 * a - 50", [(30, 50)], units=["cm"], names=["Size"])), "a4")
