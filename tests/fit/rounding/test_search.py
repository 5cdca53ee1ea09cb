from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.rounding.grids import NumberGrid
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule import percent_error
from fieldcard.rule.digits import plain
from fieldcard.rule.expression.build import take_out_factor
from fieldcard.rule.expression.tree import list_numbers
from tests.equations import text_of
from tests.fit.herds import BOOK, at, dataset_of, donkey_split, donkeys, fitted, herd, loss_of, spec_of

DONKEYS = spec_of("Weight", ["Girth", "Length"], BOOK, form="linear", loss="anaesthetic")
LOSSES = st.sampled_from(["relative", "anaesthetic", "antibiotic", "least-squares"])


def test_the_donkey_rule(data_dir):
    train, test = donkey_split(DONKEYS, data_dir)
    rule, search = fit_rule(DONKEYS, train)
    assert list_numbers(rule.exact.expression) == approx([1.97, 1.01, 175.25], abs=0.006)
    assert sum(rule.exact.effects, ()) == approx((-6.33, -5.11, 0, 7.36, 20.05, -6.49, -3.47, 0), abs=0.01)
    assert text_of(rule.printed) == "Girth × 2 + Length − 177"
    assert rule.printed.effects == ((-6, -5, 0, 7, 20), (-6, -3, 0))
    assert (loss_of(rule, train), loss_of(rule, test)) == approx((53.28, 57.34), abs=0.005)
    errors = percent_error(test.actual, rule.estimate(test.animals))
    assert (np.sum(np.abs(errors) <= 10), np.sum(errors < -10)) == (100, 1)
    [chosen] = [row for row in search.roundings if row.chosen]
    assert chosen.numbers.startswith("Girth × 2 + Length − 177")
    assert all(row.keystrokes > chosen.keystrokes for row in search.roundings if row.loss < chosen.loss)


def test_girth_in_mm_does_as_well_as_in_cm(data_dir):
    rows = donkeys(data_dir)
    cm, mm = fitted(DONKEYS, rows), fitted(DONKEYS, rows.assign(Girth=rows.Girth * 10))
    assert (text_of(mm.printed), mm.printed.effects) == ("Girth × 0.2 + Length − 177", cm.printed.effects)


def test_the_gas_bill_stays_positive(data_dir):
    spec = spec_of("gasbill", ["temp"], form="polynomial", degree=2, loss="least-squares")
    assert 10 < at(fitted(spec, pd.read_csv(data_dir / "utilities.csv")), 78, exact=False) < 22


def test_a_rounded_exponent_has_the_rest_refitted():
    random = np.random.RandomState(1)
    x = random.uniform(90, 130, 200)
    spec = spec_of("y", ["x"], form="power")
    rule = fitted(spec, {"x": x, "y": x**2.12 / 380 * np.exp(random.normal(0, 0.12, 200))})
    assert list_numbers(rule.exact.expression)[0] == approx(2.12, abs=0.1)
    assert text_of(rule.printed).startswith("x^2 ÷ ")
    assert at(rule, 110, exact=False) == approx(110**2.12 / 380, rel=0.04)


def best_loss(rule, actual, estimates):
    with np.errstate(all="ignore"):
        return np.nanmin(rule.loss.each(actual, estimates, rule.link).mean(axis=-1))


def with_digits(digits, low, high):
    numbers = np.concatenate([np.arange(10 ** (digits - 1), 10**digits) * 10.0**e for e in range(-4, 5)])
    return numbers[(numbers >= low) & (numbers <= high)]


@settings(max_examples=8)
@given(st.integers(0, 10**6), LOSSES)
def test_a_linear_rule_is_the_one_that_brute_force_finds(seed, loss):
    random = np.random.RandomState(seed)
    x, ticked = np.round(random.uniform(20, 60, 40)), np.arange(40) % 3 == 0
    y = (random.uniform(1.2, 2.6) * x + random.uniform(40, 90) + 9 * ticked) * random.normal(1, 0.07, 40)
    spec = spec_of("y", ["x"], [{"column": "t", "groups": [[0], [1]]}], form="linear", loss=loss)
    rows = dataset_of(spec, {"x": x, "y": y, "t": ticked.astype(int)})
    rule, _ = fit_rule(spec, rows)
    constants, effects = np.arange(0, 140)[:, None, None], np.arange(-15, 35)[:, None]
    for digits in (1, 2):
        slopes = with_digits(digits, 0.7, 4)
        best = min(best_loss(rule, y, slope * x + constants + effects * ticked) for slope in slopes)
        if best <= 1.02 * loss_of(rule, rows, exact=True):
            break
    assert loss_of(rule, rows) == approx(best, rel=1e-9)


@settings(max_examples=8)
@given(st.integers(0, 10**6), LOSSES)
def test_a_power_law_is_the_one_that_brute_force_finds(seed, loss):
    random = np.random.RandomState(seed)
    a, b = random.uniform(60, 140, (2, 40))
    y = (
        a ** random.uniform(1.6, 2.4)
        * b ** random.uniform(0.6, 1)
        / 3800
        * np.exp(random.normal(0, 0.12, 40))
    )
    spec = spec_of("y", ["a", "b"], form="power", loss=loss)
    rows = dataset_of(spec, {"a": a, "b": b, "y": y})
    rule, _ = fit_rule(spec, rows)

    def best(digits, divisor_digits):
        divisors = with_digits(divisor_digits, 10, 10**6)[:, None]
        near = [
            with_digits(digits, exponent - 0.25 / digits**2 - 0.15, exponent + 0.3)
            for exponent in list_numbers(rule.exact.expression)[:2]
        ]
        pairs = product(*near) if digits == 2 else product(with_digits(1, 0.1, 4), repeat=2)
        return min(best_loss(rule, y, a**p * b**q / divisors) for p, q in pairs)

    coarsest = best(1, 2)
    expected = coarsest if coarsest <= 1.02 * loss_of(rule, rows, exact=True) else min(best(2, 2), best(1, 3))
    assert loss_of(rule, rows) == approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("grid", "number", "expected"),
    [
        (NumberGrid(1, -3), 1.2, [0.9, 1, 2, 3]),
        (NumberGrid(2, -3), -9.7, [-15, -10, -9.5, -9]),
        (NumberGrid(10, 1), 0.4, [-1, 0, 1, 2]),
        (NumberGrid(10, 0, divides=True), 1 / 3801, [3700, 3800, 3900, 4000]),
    ],
)
def test_neighbours_on_a_grid(grid, number, expected):
    assert list(grid.find_nearest(np.array([number]), 2)[0][0]) == approx(expected)


def test_the_spec_can_ask_for_a_simpler_or_a_finer_rule():
    data, excess, rules = herd(noise=0.08), {}, {}
    for rounding in ("simpler", "standard", "finer"):
        spec = spec_of("weight", ["girth", "length"], ["pen"], form="linear", rounding=rounding)
        rows = dataset_of(spec, data)
        rules[rounding] = rule = fit_rule(spec, rows)[0]
        excess[rounding] = 100 * (loss_of(rule, rows) / loss_of(rule, rows, exact=True) - 1)
    assert 2 >= excess["simpler"] >= excess["standard"] >= excess["finer"]
    assert excess["finer"] <= 0.2
    assert all(
        number % 5 == 0
        for number in (
            list_numbers(rules["simpler"].printed.expression)[-1],
            *rules["simpler"].printed.effects[0],
        )
    )


@pytest.mark.parametrize("loss", ["relative", "least-squares"])
@pytest.mark.parametrize("slope", [2, 0.1, 1 / 3])
def test_data_with_no_scatter_pass_the_gate(slope, loss):
    x = np.arange(10.0, 50)
    spec = spec_of("y", ["x"], loss=loss)
    rows = dataset_of(spec, {"x": x, "y": slope * x + 3})
    rule, _ = fit_rule(spec, rows)
    assert (rule.form, at(rule, 30, exact=False)) == ("linear", approx(slope * 30 + 3, rel=1e-5))
    assert loss_of(rule, rows) <= 1.02 * loss_of(rule, rows, exact=True)


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_every_band_of_a_spline_can_be_keyed(degree):
    random = np.random.RandomState(degree)
    x = random.uniform(300, 1900, 400)
    spec = spec_of("y", ["x"], form="spline", degree=degree)
    rows = dataset_of(spec, {"x": x, "y": (20 + np.sqrt(x)) * random.normal(1, 0.02, 400)})
    rule, _ = fit_rule(spec, rows)
    assert rule.exact.expression.knots == approx(np.percentile(x, [25, 50, 75]))
    numbers = list_numbers(rule.printed.expression)
    assert all(len(plain(abs(number)).replace(".", "")) <= 8 for number in numbers)
    assert loss_of(rule, rows) <= 1.02 * loss_of(rule, rows, exact=True)
    assert find_sense_problem(rule, rows) is None


def test_growth_by_calendar_year_counts_from_a_round_year():
    year = np.arange(1993.0, 2024)
    y = 50 * np.exp(0.07 * (year - 1993) + np.random.RandomState(0).normal(0, 0.03, len(year)))
    rule = fitted(spec_of("y", ["year"], form="exponential"), {"year": year, "y": y})
    assert "(year − 1990)" in text_of(rule.printed)
    assert 30 < take_out_factor(rule.printed.expression)[1] < 50
