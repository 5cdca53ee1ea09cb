from contextlib import suppress

import numpy as np
import pytest

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.nomogram import NOMOGRAM, PAGE_SIZES, POCKET_SIZES
from fieldcard.aids.nomogram.rulers import Rulers
from fieldcard.aids.nomogram.straightedge import Straightedge
from fieldcard.aids.registry import make_aid
from fieldcard.aids.sample_animals import sample_animals
from tests.aids.made_up import animals, random_rule, rule_of

DONKEY = rule_of("2 * a + b - 177", [(90, 134), (68, 112)], units=["cm", "cm"])
PAGE = PAGE_SIZES[0]


def test_the_result_stands_nearer_the_measure_that_matters_more():
    chart = Straightedge(DONKEY, PAGE, "metric")
    assert (chart.across, chart.sums) == ((0, 1), pytest.approx((1 / 3,)))


@pytest.mark.parametrize("kind", [Straightedge, Rulers])
def test_it_reads_the_rule_and_nothing_outside_its_range(kind):
    read = kind(DONKEY, PAGE, "metric").read(animals([117, 90, 135, np.nan], [97, 68, 97, 97]))
    np.testing.assert_allclose(read, [154, 71, np.nan, np.nan])


@pytest.mark.parametrize("kind", [Straightedge, Rulers])
def test_pounds_agree_with_kilograms_and_a_slip_costs_accuracy(kind):
    herd, chart = sample_animals(DONKEY), kind(DONKEY, PAGE, "imperial")
    careful, slipped = (np.abs(chart.read(herd, slip) - DONKEY.estimate(herd)) for slip in (0, 2))
    assert careful.max() < 2
    assert slipped.mean() > 2 * careful.mean()


def test_a_straight_edge_cannot_follow_a_curve_that_turns():
    with pytest.raises(Unsuitable, match="never turns"):
        Straightedge(rule_of("b + (a - 100)^2", [(90, 134), (68, 112)]), PAGE, "metric")


def test_a_measure_that_hardly_matters_still_fills_its_ruler():
    rule = rule_of("1000 * a + b", [(10, 30), (10, 30)])
    for ruler in Rulers(rule, POCKET_SIZES[0], "metric").all:
        assert ruler.found.ticks[-1].at - ruler.found.ticks[0].at > 0.95 * POCKET_SIZES[0].length


@pytest.mark.parametrize("seed", range(100, 160))
def test_every_rule_has_a_page_chart_that_reads_to_a_fiftieth_of_its_span(seed):
    rule, errors = random_rule(seed), []
    herd = sample_animals(rule)
    true = rule.estimate(herd)
    for design in (design for level in NOMOGRAM.designs[:2] for design in level):
        with suppress(Unsuitable):
            errors.append(np.abs(make_aid("nomogram", design, rule).read(herd) - true).max())
    assert min(errors) < np.ptp(true) / 50
