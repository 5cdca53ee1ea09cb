"""The numbers on cards and sheets: coefficients, tick boxes, worked examples and doses."""

from itertools import pairwise

import pytest

from .proofs import PAPERS
from .random_cards import adjustment, card, random_card
from .reader.doses import read_rows
from .reader.working import tick_values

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
    [("add", [-0.2, -0.1, 0, 0.1, 0.2, 0.3]), ("multiply", [0.98, 0.99, 1, 1.01, 1.02, 1.03])],
)
def test_six_nearly_equal_levels_are_all_named(proof_of, paper, how, values):
    levels = dict(zip(["<2", "R&D", "a_b", "Осёл", "5 (%)", "old"], values, strict=True))
    proof = proof_of(card(*DONKEY, more=f'adjust = "{how}"\n' + adjustment("Kind", levels)))
    pages = proof.steps(kind_on(paper), paper)
    assert tick_values(pages, levels) == values == proof.equation.effects[0]


@pytest.mark.parametrize("paper", ["4x6", "letter"])
def test_each_dose_is_the_most_that_is_safe_for_its_whole_band(proof_of, paper):
    pages = proof_of(card(*DONKEY, more=DOSE)).pages(kind_on(paper), paper)
    assert all(words in pages[-1].text for words in ("Fictamol", "2 mg/kg", "50 mg/mL", "360 mg"))
    rows = read_rows(pages, "Fictamol")
    assert rows[0].first <= 71 and rows[-1].last >= 203
    assert all(later.first == earlier.last + 1 for earlier, later in pairwise(rows))
    assert [row.amount for row in rows] == [min(2 * row.first, 360) // 5 / 10 for row in rows]
