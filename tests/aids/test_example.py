"""The worked example must show every step at work, on an animal that the card is for."""

from dataclasses import replace

import pytest

from fieldcard.aids.sample_animals import make_example
from fieldcard.rule import Adjustment, Group
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Drug
from fieldcard.rule.pair_limits import PairLimit
from tests.aids.steps.test_steps import rule_of
from tests.equations import curve, linear, make_equation

# Each measure runs from 2 to 9 in steps of 0.5, and its typical value is 5.
ONE = rule_of(make_equation("identity", 3, (linear(2),)))
TWO = rule_of(make_equation("identity", 3, (linear(2), linear(3))))


def measures(rule):
    return [float(values[0]) for values in make_example(rule).measures.values()]


def test_the_typical_animal_is_kept_where_it_will_do():
    assert measures(ONE) == [5]


def test_it_is_off_a_knot_and_multiplies_by_neither_0_nor_1():
    assert measures(rule_of(make_equation("identity", 9, (curve((2, 3), 0, (3.5, 5), (1, 1)),)))) == [5.5]
    assert measures(rule_of(make_equation("identity", 9, (curve((2, 3), 4),)))) == [4.5]


def test_two_measures_differ_and_go_together():
    assert sorted(measures(TWO)) == [4.5, 5]
    first, second = measures(replace(TWO, pair_limits=(PairLimit("x0", "−", "x1", 3, 6),)))
    assert first - second == 3


def test_it_is_well_inside_a_dose_band():
    drug = Drug("Fictamol", "By mouth", 1, 10, "mL", 1, "Nobody", (1, 2))
    assert measures(replace(ONE, doses=DoseChart((7, 12.5, 22), 0.5, (drug,)))) == [4]


@pytest.mark.parametrize(
    ("adjust", "effects", "ticked"),
    [
        ("add", ((0, 0, 4), (-4, 0, 2)), [2, 2]),
        ("add", ((-6, 0, 7), (-3, 0, 2)), [0, 0]),
        ("multiply", ((1, 1, 1.25), (0.8, 1, 1.1)), [2, 2]),
    ],
)
def test_its_boxes_have_effects_that_do_not_cancel(adjust, effects, ticked):
    rows = tuple(Adjustment(column, tuple(Group((level,)) for level in "abc"), 1) for column in "pq")
    equation = make_equation("identity", 30, (linear(2),), adjust=adjust, effects=effects)
    rule = rule_of(equation, adjustments=rows)
    assert [int(group[0]) for group in rule.groups(make_example(rule))] == ticked
