"""Dose charts, checked by plain arithmetic and by drawing animals at random."""

from fractions import Fraction
from itertools import pairwise
from math import erf, log, sqrt
from random import Random

import numpy as np
import pytest

from fieldcard.aids.doses.band_search import BandSearch
from fieldcard.aids.doses.dosing import Dosing
from fieldcard.aids.doses.error_spread import ErrorSpread
from fieldcard.rule.drug import Drug

KG = {"kg": 1, "lb": 0.45359237, "g": 0.001}
TAPE = ErrorSpread.assume(12)


def drug(dose, strength, step, safe_range=None, side=None, unit="mL", name="Fictazine", **more):
    return Drug(
        name,
        "By mouth",
        dose,
        strength,
        unit,
        step,
        "Nobody",
        (),
        safe_range=safe_range,
        safe_side=side,
        **more,
    )


def chart_for(lightest, heaviest, *drugs, unit="kg", spread=TAPE, scale_from=None):
    search = BandSearch(Dosing(drugs, KG[unit], lightest, heaviest, scale_from), spread)
    return None if search.unfit else search.make_chart(0.95)


def random_drug(random, light, heavy):
    dose, step = random.choice([0.2, 1.125, 2.0, 7.5, 20.0]), random.choice([0.05, 0.1, 0.25, 1.0])
    side, more = random.choice(["low", "high", None]), {}
    if random.random() < 0.3:
        more["max_mg"] = dose * random.uniform(1.3 * light, 1.2 * heavy)
    if random.random() < 0.2:
        more |= random.choice([{"from_kg": 1.2 * light}, {"to_kg": 0.9 * heavy}])
    ends = dose * random.choice([0.5, 0.7]), dose * random.choice([1.4, 2.5])
    strength = light * dose / step / random.choice([0.7, 2, 10, 40])
    return drug(dose, strength, step, ends if random.random() < 0.7 else None, side, **more)


@pytest.mark.parametrize("seed", range(60))
def test_every_amount_is_within_the_limits_at_every_estimate(seed):
    random = Random(seed)
    unit, light = random.choice(list(KG)), np.exp(random.uniform(-1, 5))
    heavy = light * random.uniform(2.5, 12)
    drugs = [random_drug(random, light, heavy) for _ in range(1 + seed % 12)]
    weights = light / KG[unit], heavy / KG[unit]
    drugs = [each for each in drugs if chart_for(*weights, each, unit=unit)] or [drug(2, 2 * light, 0.1)]
    chart = chart_for(*weights, *drugs, unit=unit)
    assert chart.edges[0] <= weights[0] and chart.spans[-1][1] >= weights[1]
    assert all(first <= last < after for (first, last), (after, _) in pairwise(chart.spans))
    rows = [[each.amount_at(band) for each in chart.drugs] for band in range(len(chart.spans))]
    assert all(one != other for one, other in pairwise(rows))
    widest = 1.15 if any(not each.safe_range and each.safe_side != "high" for each in drugs) else 1.3
    for (start, end), row in zip(pairwise(chart.edges), rows, strict=True):
        # A wider band is two that were joined, so every drug in it must be coarse, or held at its maximum.
        is_coarse = [
            not n or n < 12 * d.step or d.last_is_maximum for n, d in zip(row, chart.drugs, strict=True)
        ]
        assert end <= widest * start * (1 + 1e-9) or all(is_coarse)
    for each in chart.drugs:
        assert all(each.amounts[each.amounts.count(None) :])  # no gap once it has started
        for (start, end), amount in zip(pairwise(chart.edges), each.amounts, strict=False):
            if amount:
                assert Fraction(str(amount)) % Fraction(str(each.step)) == 0
                mg, start, end = amount * each.strength, start * KG[unit], end * KG[unit]
                least, most, (low, high) = (
                    mg / end * (1 + 1e-8),
                    mg / start * (1 - 1e-8),
                    each.safe_range or (0, 1e9),
                )
                assert max(low, 2 / 3 * each.mg_per_kg) <= least and most <= min(high, 1.5 * each.mg_per_kg)
                assert each.safe_side != "low" or most <= each.mg_per_kg
                assert each.safe_side != "high" or least >= each.mg_per_kg
                assert mg <= (each.max_mg or 1e18) * (1 + 1e-9)
                assert (each.from_kg or 0) <= start * (1 + 1e-9) and end <= (each.to_kg or 1e18) * (1 + 1e-9)


def share_outside(mg, start, end, low, high):
    """Integrate a normal scatter of 12% over a band's estimates: the shares under and over the range."""

    def below(weight):
        return np.mean(
            [(1 + erf(log(weight / e) / 0.12 / sqrt(2))) / 2 for e in np.geomspace(start, end, 200)]
        )

    return 1 - below(mg / low), below(mg / high)


@pytest.mark.parametrize(("weights", "most_bands"), [((10, 80), 11), ((173, 387), 5), ((130, 950), 10)])
def test_each_amount_is_the_nearest_to_the_label_that_passes(weights, most_bands):
    fine = weights[0] / 400
    stated = [(7.5, 100, (7.5, 15)), (0.2, 10, (0.2, 0.4)), (20, 200, (18, 30))]
    drugs = [
        drug(dose, strength, round(fine * dose / strength * 4, 4), ends, "high")
        for dose, strength, ends in stated
    ]
    chart = chart_for(*weights, *drugs)
    assert len(chart.spans) <= most_bands
    for each in chart.drugs:
        for (start, end), amount in zip(pairwise(chart.edges), each.amounts, strict=True):
            under, over = share_outside(amount * each.strength, start, end, *each.safe_range)
            assert under <= 0.05 and under + over <= 0.1
            less = (amount - 2 * each.step) * each.strength
            assert less < each.mg_per_kg * end or share_outside(less, start, end, *each.safe_range)[0] > 0.045


def test_a_bolus_that_is_too_big_for_a_kid_starts_at_a_heavier_band():
    bolus = drug(10, 300, 0.5, (7.5, 20), "high", "tablet", "Bolusan")
    chart = chart_for(7.5, 91, drug(7.5, 25, 0.5, (6, 15), "high"), bolus)
    drench, bolus = chart.drugs
    # Half a bolus suits 10–15 kg and a whole one 20–30 kg, so an earlier start would leave a gap.
    assert chart.edges[bolus.dosed_bands[0]] == 20 and bolus.amount_at(bolus.dosed_bands[0]) == 1
    assert len(drench.dosed_bands) == len(chart.spans) == bolus.dosed_bands.stop


def test_a_drug_that_must_err_high_ends_at_its_maximum_and_the_others_go_on():
    chart = chart_for(65, 290, drug(20, 200, 0.5, side="high", max_mg=2000), drug(2, 20, 0.1, side="high"))
    capped, other = chart.drugs
    assert (chart.edges[len(capped.amounts)], capped.amounts[-1]) == (100, 10)
    assert capped.ends_at_maximum and capped.last_is_maximum and not other.ends_at_maximum


def test_a_drug_that_is_too_coarse_for_every_animal_fits_no_band():
    assert not chart_for(10, 40, drug(5, 3000, 0.5, unit="tablet"))


@pytest.mark.parametrize(("unit", "scale_from", "first"), [("kg", 3, 3), ("lb", 3 / KG["lb"], 6.7)])
def test_a_scale_adds_light_bands_that_keep_near_the_label(unit, scale_from, first):
    chart = chart_for(
        8 / KG[unit], 90 / KG[unit], drug(7.5, 25, 0.1, (7.5, 15)), unit=unit, scale_from=scale_from
    )
    assert chart.edges[0] == chart.scale_from == first
    # A weighed animal needs no room for error, so its amount is the least that the range allows.
    assert chart.drugs[0].amounts[0] == pytest.approx(np.ceil(chart.edges[1] * KG[unit] * 3 - 1e-9) / 10)


def test_a_spread_gives_the_share_of_a_band_that_weighs_less():
    found = TAPE.find_share_under(np.array([45.0]), np.array([40.0]), np.array([52.0]))
    assert found[0] == pytest.approx(share_outside(45, 40, 52, 1, 1)[1], abs=0.003)
    assert ErrorSpread.assume_between(-10, 20).percentiles[4:6] == pytest.approx([-10.4, -9.6], abs=0.1)
