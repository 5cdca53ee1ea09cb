"""The bundled cards, read from paper for every real animal."""

import pytest

from fieldcard.bundled import CARDS
from fieldcard.dataset.load import load_dataset
from fieldcard.spec.load import load_spec

from .proofs import Proof
from .reader.working import tick_values
from .table_proof import prove_table
from .tape_proof import prove_tape


@pytest.fixture
def bundled(data_dir, tmp_path):
    def make(name):
        spec = load_spec(CARDS / name / "card.toml")
        names = [measure.name for measure in spec.measure]
        return Proof(name, tmp_path, names, spec.target.name, load_dataset(spec).animals)

    return make


def test_donkeys(bundled):
    proof = bundled("donkeys")
    boxes = ["1.5–2", "2.5", "3", "3.5", "4", "<2", "2–5", ">5"]
    printed = [
        proof.steps("card", "a6"),
        proof.steps("sheet", "a4"),
    ]
    dots = proof.chart(proof.pages("nomogram", "a4"), "nomogram").dots
    assert [list(names) for names in dots.values()] == [boxes[4::-1], boxes[:4:-1]]
    assert len(proof.values[0]) == 541
    for pages in printed:
        assert tick_values(pages, boxes, after="Body") == [v for row in proof.equation.effects for v in row]
    assert len(prove_table(proof, "a4", [boxes[:5], boxes[5:]])[0]) == 1


def test_donkeys_tape(bundled):
    lanes = {0: ["1.5–2.5", "3", "3.5", "4"]}
    tape = prove_tape(bundled("donkeys-tape"), "a4", lanes=lanes, starts=(1, ["<2", "2–5", ">5"]))
    assert len(tape.lanes) == 4
    assert "Subtotal" not in tape.text


def test_race_times_turn_back(bundled):
    proof = bundled("race-times")
    proof.steps("card", "4x6")
    proof.nomogram("letter")


def test_the_nomogram_has_the_dose_bands_against_its_last_scale(bundled):
    proof = bundled("donkeys-dosing")
    chart = proof.chart(proof.pages("nomogram", "a4"), "nomogram")
    assert [number for number, _, _ in chart.find_bands(chart.lines[-1])] == [1, 2, 3, 4, 5]
