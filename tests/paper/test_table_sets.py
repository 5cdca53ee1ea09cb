"""Tables for formulas that do not split, read from the finished PDF."""

from dataclasses import replace

import pytest

from fieldcard.aids.registry import AID_KINDS
from fieldcard.verify import aids_and_doses

from .random_cards import card
from .reader.counting import Misprint
from .reader.table_sets import TableSet
from .table_proof import prove_table

NAMES = ["Depth", "Width", "Speed", "Load"]


@pytest.fixture(autouse=True)
def no_charts(monkeypatch):
    """Charts for these formulas take long to find, and are not read here."""
    monkeypatch.setattr(aids_and_doses, "AID_KINDS", {kind: AID_KINDS[kind] for kind in ("steps", "table")})


def _prove(proof_of, formula, ranges, tolerance, **options):
    proof = proof_of(card(formula, ranges, names=NAMES, more=f"[verify]\ntolerance = {tolerance}\n"))
    proof.names = NAMES[: len(ranges)]
    return prove_table(proof, "a4", **options)


def test_a_formula_of_two_measures_that_turns_is_one_grid(proof_of):
    pages, tables = _prove(proof_of, "(a^2 + b^2) / (a + b)", [(2, 8), (5, 9)], 25)
    assert (len(pages), tables.shape) == (1, "grid")


def test_three_measures_that_do_not_split_are_a_set_of_grids(proof_of):
    _, tables = _prove(proof_of, "a*b + b*c + a*c + 100", [(15, 20), (5, 9), (2, 5)], 25, reader=TableSet)
    assert tables.shape == [(0, 1, 2)]
    cells = tables.parts[0, 1, 2]
    cells[(20,), (9,), (5,)] = cells[(20,), (9,), (5,)]._replace(text="435")
    with pytest.raises(Misprint, match="says 435 for 425"):
        tables.check_cells()


def test_a_formula_that_splits_in_part_takes_points_from_a_grid_and_a_list(proof_of, monkeypatch):
    # Ranges so wide that a set of grids would fail take long to read back.
    monkeypatch.setitem(AID_KINDS, "table", replace(AID_KINDS["table"], designs=()))
    ranges = [(4, 6), (20, 40), (4, 6)]
    _, tables = _prove(proof_of, "9000 / (b * (a^2 + a*c + 9*c))", ranges, 20, reader=TableSet)
    assert tables.shape == [(0, 2), (1,)]
