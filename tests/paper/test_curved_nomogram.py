"""Nomograms with curved scales, read from the finished PDF."""

import numpy as np
import pytest

from .random_cards import card
from .reader.curved_chart import CurvedChart

PENDULUM = ("(a^2 + b^2) / (a + b)", [(0.25, 2), (0.25, 2)], lambda a, b: (a * a + b * b) / (a + b))
ROOT = ("(sqrt(a^2 - 4 * b) - a) / 2", [(-10, 10), (-10, -1)], lambda a, b: (np.sqrt(a * a - 4 * b) - a) / 2)
CONE = ("3 * a * sqrt(a^2 + b^2)", [(2, 10), (4, 20)], lambda a, b: 3 * a * np.hypot(a, b))
NAMES = ["Length", "Height at withers"]
DOSE = (
    '[[dose]]\ndrug = "Fictazine"\nroute = "By mouth"\napproved_by = "Nobody"\nwithdrawal = { milk = 2 }\n'
    "mg_per_kg = 2\nmg_per_ml = 50\nsyringe_step = 0.1\nsafe_range = [1.3, 3]\n"
)


def prove_curved(proof, formula, paper):
    name = "pocket nomogram" if paper in ("a6", "4x6", "a5") else "nomogram"
    chart = CurvedChart(next(page for page in proof.pages("nomogram", paper) if page.rings))
    chart.check_legible()
    assert chart.misalignment(formula) <= 0.1
    proof.same_as(name, chart.readings(*proof.values))
    first, _, second = chart.read_titles()
    assert [(title.mark, title.words) for title in (first, second)] == list(zip("AB", NAMES, strict=True))
    for curve, measure in zip((chart.first, chart.second), proof.equation.measures, strict=True):
        assert sorted(curve.scale.values[[0, -1]]) == [measure["low"], measure["high"]]
    start, end, place = chart.lay(*np.reshape(proof.equation.typical, (2, 1)))
    rings = np.array([complex(*ring) for ring in chart.page.rings])
    assert all(np.abs(rings - point).min() < 0.03 for point in (start, end, chart.answer.at(place)))
    return chart


@pytest.mark.parametrize(("case", "paper"), [(PENDULUM, "a6"), (ROOT, "a3")])
def test_a_formula_that_does_not_split_is_true_on_paper(proof_of, case, paper):
    text, ranges, formula = case
    prove_curved(proof_of(card(text, ranges, names=NAMES, unit="")), formula, paper)


def test_dose_bands_follow_the_curve(proof_of):
    text, ranges, formula = CONE
    proof = proof_of(card(text, ranges, names=NAMES, more=DOSE))
    bands = prove_curved(proof, formula, "a4").read_bands()
    assert len(bands) > 3
    assert list(bands) == list(proof.rule.doses.find_bands(np.array(list(bands.values()))) + 1)
