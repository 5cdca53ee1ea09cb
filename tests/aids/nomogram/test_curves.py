"""The chains that a formula has, and how a chart of curves is read."""

import numpy as np
import pytest

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.nomogram.curves.axis import GridAxis
from fieldcard.aids.nomogram.curves.lines import trace_contours
from fieldcard.aids.nomogram.curves.links import list_chains
from fieldcard.aids.registry import make_aid
from fieldcard.rule import Animals, Equation, Loss, Measure, Rule, Target
from fieldcard.rule.expression.parser import parse_formula


def make_rule(formula, *ranges):
    measures = tuple(Measure(c, "", *span, 0.1, span[0]) for c, span in zip("abcd", ranges, strict=False))
    equation = Equation(parse_formula(formula, [measure.column for measure in measures]))
    return Rule(
        "metric", "formula", Loss("relative"), Target("y", "", True), measures, (), equation, equation
    )


@pytest.mark.parametrize(
    ("formula", "pairs"),
    [
        pytest.param("a * c + b * c + a * b * c / 10 + c^2", {(0, 1)}, id="hidden in a sum"),
        pytest.param("10^(0.1 * a + 0.2 * b + 0.3 * c - 0.02 * b * c)", {(1, 2)}, id="as in Hadlock's"),
        pytest.param("(a * c - 4 * b)^2 + b", {(0, 2)}, id="only as written, since the rest turns"),
        pytest.param("sin(a) * sin(b) + cos(a) * cos(b) * cos(c)", set(), id="none"),
    ],
)
def test_the_pairs_that_act_through_one_number_are_found(formula, pairs):
    chains = list_chains(make_rule(formula, (1, 4), (1, 3), (1, 5)), True)
    assert {chain[0].inputs for chain in chains} == pairs


def test_a_formula_with_no_chain_says_so():
    rule = make_rule("a * b + b * c + a * c^2", (1, 4), (1, 3), (1, 5))
    with pytest.raises(Unsuitable, match="two quantities at a time"):
        make_aid("nomogram", "curves-190x128", rule)


def test_points_are_carried_where_both_measures_of_a_link_turn():
    rule = make_rule("(abs(a - b) + 6) * c + c^2", (1, 9), (2, 8), (2, 5))
    chart = make_aid("nomogram", "curves-190x128", rule)
    animals = Animals({"a": np.array([2, 8, 9.5]), "b": np.array([7, 4, 4]), "c": np.array([3, 4, 4])}, {})
    assert not chart.is_joined
    assert chart.read(animals) == pytest.approx([42, 56, np.nan], rel=0.02, nan_ok=True)


def test_a_reading_is_no_finer_than_a_quarter_of_the_gap_between_two_curves():
    chart = make_aid(
        "pocket nomogram", "curves-76x90", make_rule("9 + (a - 3)^2 + (b - 2)^2", (0, 6), (0, 5))
    )
    (panel,) = chart.panels
    found = chart.base(list(np.random.RandomState(0).uniform(1, 4, (2, 500))), 0)
    inner = found[found > panel.levels[0]]
    assert np.allclose((4 * np.interp(inner, panel.levels, range(len(panel.levels))) + 0.5) % 1, 0.5)


def test_a_closed_curve_is_traced_whole():
    mesh = np.linspace(-20, 20, 28) + 1j * np.linspace(-20, 20, 28)[:, None]
    ((_, line),) = trace_contours(np.abs, mesh, [15])
    assert line[0] == line[-1]
    assert np.abs(line) == pytest.approx(15, abs=0.01)


def test_a_short_axis_over_many_powers_of_ten_stays_above_zero():
    assert 0 < GridAxis(0.004, 50000, 25, logarithmic=True).widen().low < 0.004


def test_a_steep_corner_is_spread_out_until_it_can_be_read():
    rule = make_rule("20 * a / (a - 0.15) * (exp(-0.15 * b) - exp(-a * b))", (0.4, 2), (1, 12))
    corner = Animals({"a": np.array([0.4]), "b": np.array([1.0])}, {})
    chart = make_aid("nomogram", "fine-curves-194x146", rule)
    assert chart.read(corner) == pytest.approx(32 * (np.exp(-0.15) - np.exp(-0.4)), rel=0.1)
