from dataclasses import replace

import numpy as np
import pytest

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.sample_animals import sample_animals
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.rule import Footprint, PairLimit
from tests.aids.made_up import animals, random_rule, rule_of
from tests.paper.random_cards import adjustment

RANGES = [(90, 134), (68, 112)]


@pytest.mark.parametrize(
    ("formula", "loss", "expected"),
    [
        ("2 * a + b", "anaesthetic", 300),
        ("2 * a + b", "antibiotic", 304),
        ("400 - 2 * a + b", "anaesthetic", 296),
    ],
)
def test_halfway_between_rows_it_errs_on_the_safe_side(formula, loss, expected):
    table = LookupTable.of(rule_of(formula, RANGES, more=f'loss = "{loss}"'), 25)
    assert np.diff(table.axes[0].values).min() == 2
    assert table.read(animals([101], [100])).tolist() == [expected]


def test_a_format_1_footprint_leaves_far_cells_blank():
    rule = replace(rule_of("2 * a + b - 177", RANGES), footprint=Footprint((90, 134), (60, 104), (76, 120)))
    np.testing.assert_array_equal(LookupTable.of(rule, 50).read(animals([110, 90], [88, 112])), [131, np.nan])


@pytest.mark.parametrize("limit", [PairLimit("a", "−", "b", 21.2, 21.7), PairLimit("a", "÷", "b", 1.1, 1.4)])
def test_a_cell_is_blank_only_if_every_animal_in_it_is_unlikely(limit):
    rule = replace(rule_of("2 * a + b - 177", RANGES), pair_limits=(limit,))
    herd = animals(*(np.random.RandomState(low).uniform(low, high, 20_000) for low, high in RANGES))
    blank = np.isnan(LookupTable.of(rule, 25).read(herd))
    assert rule.unlikely(herd)[blank].all()
    assert blank.sum() > 0.7 * rule.unlikely(herd).sum()


def test_a_design_for_a_grid_never_gives_points_to_add():
    rule = rule_of("a + b", [(1000, 9000), (1000, 9000)])
    with pytest.raises(Unsuitable, match="cells"):
        LookupTable.of(rule, 200)
    assert LookupTable.in_lines(rule, 700).cells.ndim == 2


def test_two_measures_get_points_only_where_no_cell_would_be_blank():
    rule = rule_of("159 / sqrt(a * b)", [(1, 1000), (10, 10000)])
    assert list(LookupTable.in_parts(rule, 110).points) == [(0,), (1,)]
    with pytest.raises(Unsuitable):
        LookupTable.in_parts(replace(rule, pair_limits=(PairLimit("a", "÷", "b", 0.1, 2),)), 110)


@pytest.mark.parametrize(
    ("formula", "groups"),
    [
        ("10^(1 + 0.1*a - 0.01*b*c + 0.05*b^2 + 0.1*c)", [(0,), (1, 2)]),
        ("-b^2 * (a^2 + c^2) / (a + c)", [(0, 2), (1,)]),
        ("100 / sqrt(a^b + b + c^2 * d + d^2 + c)", [(0, 1), (2, 3)]),
        ("a * b * (c^2 + d^2) / (c + d)", [(0,), (1,), (2, 3)]),
    ],
)
def test_the_parts_of_a_formula_that_splits_in_part_give_its_answers(formula, groups):
    rule = rule_of(formula, [(2, 4)] * sum(map(len, groups)))
    table, herd = LookupTable.in_parts(rule, 180), sample_animals(rule)
    assert list(table.points) == groups
    assert table.read(herd) == pytest.approx(rule.estimate(herd), rel=0.06)


def test_measures_that_all_work_together_have_no_parts():
    rule = rule_of("a*b + b*c + a*c + a^2", [(2, 4)] * 3)
    with pytest.raises(Unsuitable, match="does not split into parts"):
        LookupTable.in_parts(rule, 180)


def test_a_heading_that_names_two_readings_has_its_cell_between_them():
    rule = rule_of("4 * a + 2 * b", RANGES)
    table = LookupTable.in_lines(replace(rule, measures=tuple(replace(m, step=1) for m in rule.measures)), 46)
    assert table.cells.shape == (45, 23)
    lengths = [68, 69, 69.5, 69.6, 111.4, 111.6]
    assert table.read(animals([100] * 6, lengths)).tolist() == [537, 537, 537, 541, 621, 624]


def test_the_rows_of_a_wide_range_are_round_and_crowd_at_its_small_end():
    (axis,) = LookupTable.in_lines(rule_of("a^3", [(10, 3000)]), 180).axes
    steps = np.round(np.diff(axis.values), 9)
    assert set(steps) <= {first * 10.0**power for first in (1, 2, 5) for power in range(-1, 3)}
    assert steps[-1] >= 10 * steps[0]
    assert axis.values[:-1] / steps == pytest.approx(np.round(axis.values[:-1] / steps))


def test_a_table_is_read_with_the_rounded_factor_that_it_prints():
    boxes = "".join(adjustment(name, {"usual": 1, "other": 0.93}) for name in ("Coat", "Build", "Sex"))
    rule = rule_of("2 * a + b", RANGES, more='adjust = "multiply"\n' + boxes)
    table, herd = LookupTable.in_lines(rule, 24), sample_animals(rule)
    factors = table.read(herd) / table.cells[table.cell(rule.readings(herd))]
    assert np.unique(factors.round(9)).tolist() == [0.8044, 0.8649, 0.93, 1]


def test_a_cell_has_four_true_decimals_where_three_would_be_padded():
    table = LookupTable.of(rule_of("2 + a / 701", [(10, 90)]), 25)
    assert set(table.places) == {4}
    assert table.cells == pytest.approx(2 + table.axes[0].values / 701, abs=5e-5)


@pytest.mark.parametrize("seed", range(100, 140))
def test_every_rule_has_a_table_that_reads_to_a_fiftieth_of_its_span(seed):
    rule = random_rule(seed)
    herd = sample_animals(rule)
    true = rule.estimate(herd)
    make, sizes = LookupTable.of, (25, 50, 100, 200, 400)
    if len(rule.measures) < 3:
        make, sizes = LookupTable.in_lines, (56, 110, 320, 700)
    errors = (np.abs(make(rule, size).read(herd) - true).max() for size in sizes)
    assert any(error < np.ptp(true) / 50 for error in errors)
