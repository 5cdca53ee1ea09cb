"""Read an animal's dose band from each finished PDF, and hold it against `predict`."""

import re

import numpy as np
import pytest

from fieldcard import api

from .random_cards import adjustment, card
from .reader.equation import Equation
from .reader.page import open_pages
from .reader.tables import Tables
from .table_proof import prove_table

DOSE = """[[dose]]
drug = "Samplectin 1%"
mg_per_ml = 10
mg_per_kg = 0.2
syringe_step = 0.2
safe_range = [0.2, 0.4]
route = "By mouth"
approved_by = "Example Animal Aid"
"""
BUILDS = {"thin": 0.93, "usual": 1, "fat": 1.07}


@pytest.mark.parametrize("system", ["metric", "imperial"])
def test_a_list_gives_the_band_of_predict_at_every_tenth(tmp_path, system):
    more = f'[card]\nunits = ["metric", "imperial"]\n{DOSE}'
    (tmp_path / "card.toml").write_text(card("4.55 * a - 409", [(128, 175)], units=["cm"], more=more))
    built = api.build(tmp_path / "card.toml", out=tmp_path / "out", only="table", units=system)
    (path,) = built.folder.rglob("table.pdf")
    tables = Tables(path.read_bytes(), Equation(built.folder / "rule.json"), ["Heart girth"], [])
    (measure,) = built.rule.rule(system).measures
    girths = np.arange(measure.low, measure.high + 0.01, measure.step / 10).round(2)
    expected = api.predict(built.folder, {"a": girths}, units=system).band.astype(int).astype(str).tolist()
    cells = [tables.find_cell([girth], []) for girth in girths]
    assert [tables.find_band(cell) for cell in cells] == expected
    assert [tables.find_band_in_chart(float(cell.text)) for cell in cells] == expected
    assert len(set(expected)) > 2


def test_a_grid_and_its_one_sum_give_the_band_of_predict_at_every_mark(proof_of):
    more = f'adjust = "multiply"\n{DOSE}{adjustment("Build", BUILDS)}'
    proof = proof_of(card("a^2 * b / 10840", [(100, 124), (80, 99)], units=["cm", "cm"], more=more))
    pages, tables = prove_table(proof, "a4")
    assert re.search(r"round a measurement, and the weight is within [12]%", " ".join(pages[0].text.split()))
    a, b = (each.ravel() for each in np.mgrid[100:125, 80:100])
    for box, build in enumerate(BUILDS):
        expected = api.predict(next(proof.out.rglob("rule.json")), {"a": a, "b": b, "Build": build}).band
        found = [tables.find_band_in_chart(tables.read(pair, [box])) for pair in zip(a, b, strict=True)]
        assert list(map(int, found)) == expected.tolist()


def test_a_chart_says_how_near_an_edge_to_use_the_steps(tmp_path):
    (tmp_path / "card.toml").write_text(card("2 * a + b - 77", [(90, 134), (68, 112)], more=DOSE))
    built = api.build(tmp_path / "card.toml", out=tmp_path / "out", only="nomogram")
    text = " ".join(open_pages(built.folder / "en/nomogram.pdf")[0].text.split())
    assert re.search(r"within [12]% of the edge of a band, use the calculator steps on the", text)
