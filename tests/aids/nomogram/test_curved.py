"""Nomograms with curved scales."""

import numpy as np
import pytest

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.registry import make_aid
from fieldcard.aids.sample_animals import fingerprint_readings
from fieldcard.verify.aid_results import AidVerifier
from tests.aids.made_up import animals, rule_of

PENDULUM = "(a^2 + b^2) / (a + b)", [(0.25, 2), (0.25, 2)]


def test_another_machines_rounding_gives_the_same_readings():
    """The second formula is the first, but for the last digits of each answer."""
    rules = rule_of(*PENDULUM), rule_of("a * (a / (a + b)) + b / (a / b + 1)", PENDULUM[1])
    charts = [make_aid("nomogram", "curved-190x128", rule) for rule in rules]
    assert charts[0].layout is not charts[1].layout
    assert len(set(map(fingerprint_readings, charts, rules))) == 1


def test_there_is_no_reading_outside_the_ranges():
    chart = make_aid("nomogram", "curved-190x128", rule_of(*PENDULUM))
    read = chart.read(animals([1, 2.1, 1, 0.25, 2], [1.5, 1, np.nan, 0.25, 2]))
    assert read == pytest.approx([1.3, np.nan, np.nan, 0.25, 2], abs=0.006, nan_ok=True)


@pytest.mark.parametrize("formula", ["10 + sin(a) * b + a", "20 + max(a * b, a + 2 * b)"])
def test_a_formula_that_no_straight_edge_can_solve_is_unsuitable(formula):
    with pytest.raises(Unsuitable, match="no three scales"):
        make_aid("nomogram", "curved-190x128", rule_of(formula, [(0, 6), (1, 3)]))


@pytest.mark.parametrize(
    ("ranges", "design"), [([(20, 60), (20, 60)], "straightedge"), ([(1, 100), (1, 100)], "curved")]
)
def test_parallel_scales_give_way_only_when_they_are_too_crowded(ranges, design):
    result = AidVerifier(rule_of("1 / (1 / a + 1 / b)", ranges), None, 10, 95, None).result("nomogram")
    assert result.passed and result.design.startswith(design)
