"""The numbers on cards and sheets: coefficients, tick boxes, worked examples and doses."""

import re
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pytest

from .proofs import PAPERS
from .random_cards import adjustment, card, random_card
from .reader.working import tick_values, worked_example

DONKEY = ("2 * a + b - 177", [(90, 134), (68, 112)])
DOSE = """[dose]
drug = "Fictamol"
mg_per_kg = 2
mg_per_ml = 50
route = "by mouth"
syringe_step = 0.1
max_mg = 360
safe_side = "low"
approved_by = "Nobody: it is made up"
"""


def kind_on(paper):
    return "card" if paper in ("a6", "4x6", "a5") else "sheet"


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 7, 8, 9, 11, 12, 13, 15, 16, 27, 52])
def test_the_printed_keys_give_the_equation(proof_of, seed):
    paper = list(PAPERS)[seed % 6]
    proof_of(random_card(seed, "[verify]\ntolerance = 25\n")).steps(kind_on(paper), paper)


@pytest.mark.parametrize("paper", ["a6", "a4"])
@pytest.mark.parametrize(
    ("how", "values"),
    [("add", [-0.2, -0.1, 0, 0.1, 0.1, 0.3]), ("multiply", [0.98, 0.99, 1, 1.01, 1.01, 1.02])],
)
def test_six_nearly_equal_levels_are_all_named(proof_of, paper, how, values):
    levels = dict(zip(["<2", "R&D", "a_b", "Осёл", "5 (%)", "old"], values, strict=True))
    proof = proof_of(card(*DONKEY, more=f'adjust = "{how}"\n' + adjustment("Kind", levels)))
    for pages in (proof.steps(kind_on(paper), paper), proof.nomogram(paper)):
        assert tick_values(pages, levels) == values == proof.equation.effects[0]
        animal, sums, _ = worked_example(pages, "Weight")
        base, (keys, answer) = proof.equation.base(proof.equation.typical), sums[-1]
        ticked = levels[animal.split("Kind ")[1]]
        assert float(keys[-1]) == abs(ticked)
        assert answer == pytest.approx(base + ticked if how == "add" else base * ticked)


@pytest.mark.parametrize("paper", ["4x6", "letter"])
def test_each_dose_is_the_most_that_is_safe_for_its_whole_band(proof_of, paper):
    pages = proof_of(card(*DONKEY, more=DOSE)).pages(kind_on(paper), paper)
    text = pages[-1].text
    assert all(words in text for words in ("Fictamol", "2 mg/kg", "50 mg/mL", "360 mg"))
    found = re.findall(r"(\d+)(?:–(\d+))? ([\d.]+) mL", text)
    bands = sorted((int(low), int(high or low), Decimal(ml)) for low, high, ml in found)
    assert bands[0][0] <= 71 and bands[-1][1] >= 203
    assert all(later[0] == earlier[1] + 1 for earlier, later in pairwise(bands))
    for low, _, ml in bands:
        assert ml == Decimal(min(2 * low, 360) // 5) / 10
        assert not re.search(r"^\.|\.\d*0$", str(ml))
    assert np.diff([float(ml) for *_, ml in bands]).min() > 0
