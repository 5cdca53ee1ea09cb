"""The ranges that lead from a tape to a band."""

import numpy as np
import pytest

from fieldcard.aids.band_table.measure_ranges import MeasureRanges
from fieldcard.aids.kind import Extras
from fieldcard.aids.pictures import PICTURES
from fieldcard.rule.dose_chart import DoseChart
from tests.aids.made_up import animals, rule_of


def boxes(column, count):
    groups, values = [[level] for level in range(count)], [*range(count)]
    return f'[[adjust]]\ncolumn = "{column}"\ngroups = {groups}\nvalues = {values}\n'


def test_a_measurement_is_taken_down_to_its_tenth():
    aid = MeasureRanges.of(rule_of("2 * a", [(68.5, 134)], units=["cm"]))
    found = aid.read(animals([68.4, 68.5, 103, 103.95, 134, 134.1, np.nan]))
    assert found == pytest.approx([np.nan, 137, 206, 207.8, 268, np.nan, np.nan], nan_ok=True)


def test_a_rule_that_turns_has_two_ranges_in_one_band():
    aid = MeasureRanges.of(rule_of("200 - (a - 100)^2 / 10", [(70, 130)], units=["cm"]))
    (runs,) = aid.list_ranges(DoseChart((100, 111, 112, 160, 191), 1, ()))
    rising = [(70, 70.1, 0), (70.2, 70.3, 1), (70.4, 79.9, 2), (80, 90, 3)]
    assert runs == [
        *rising,
        (90.1, 109.9, -1),
        (110, 120, 3),
        (120.1, 129.6, 2),
        (129.7, 129.8, 1),
        (129.9, 130, 0),
    ]


@pytest.mark.parametrize(
    ("formula", "units", "more", "applies"),
    [
        ("a", ["in"], boxes("Score", 5), True),
        ("a", ["in"], boxes("Score", 6), False),
        ("a", ["cm"], boxes("Score", 2) + boxes("Age", 2), False),
        ("a", ["days"], "", False),
        ("a + b", ["cm", "cm"], "", True),
    ],
)
def test_pictures_apply_to_lengths_and_a_few_boxes(formula, units, more, applies):
    rule = rule_of(formula, [(30, 90)] * len(units), units=units, more=more)
    assert PICTURES.applies(rule, Extras(doses=True)) == applies
    assert not PICTURES.applies(rule, Extras())
