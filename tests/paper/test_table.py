"""Lookup tables, read from the finished PDF."""

import pytest

from .proofs import PAPERS
from .random_cards import card, fitted_card, random_card
from .reader.counting import Misprint


@pytest.mark.parametrize("seed", [0, 1, 3, 5, 6, 7, 8, 9, 12, 14, 16, 17])
def test_every_cell(proof_of, seed):
    proof_of(random_card(seed, "[verify]\ntolerance = 25\n")).table(list(PAPERS)[seed % 6])


def test_a_long_table_repeats_its_headers_and_leaves_unlikely_cells_blank(proof_of, tmp_path):
    model = 'form = "linear"\nloss = "anaesthetic"'
    proof = proof_of(fitted_card(tmp_path, lambda a, b: 2 * a + b - 177, [(90, 134), (68, 112)], model))
    pages, tables = proof.table("a6")
    assert len(pages) > 2
    assert tables.shape == "grid with blanks"
    assert not tables.ties_up
    rows, columns = (sorted(heads) for heads in tables.heads)
    assert (rows[0], columns[-1]) not in tables.grid
    assert (rows[len(rows) // 2], columns[len(columns) // 2]) in tables.grid


def test_the_reader_catches_one_wrong_cell(proof_of):
    _, tables = proof_of(card("2 * a + b - 177", [(90, 134), (68, 112)])).table("a4")
    tables.grid[110, 90] += 1
    with pytest.raises(Misprint, match="says 134 for 133"):
        tables.check_cells()
