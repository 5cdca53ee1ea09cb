from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.sense import find_sense_problem
from tests.equations import curve, linear, logged, make_equation
from tests.fit.herds import dataset_of, herd, spec_of

FREE_LENGTH = {"column": "length", "direction": "any"}


def fit(spec, columns):
    rows = dataset_of(spec, columns)
    return fit_rule(spec, rows)[0], rows


def test_the_gas_bill_cut_to_a_few_digits_goes_below_zero(data_dir):
    rule, rows = fit(spec_of("gasbill", ["temp"], form="polynomial"), pd.read_csv(data_dir / "utilities.csv"))
    cut = make_equation("identity", 289, (curve((-6.4, 0.03)),), of=["temp"])
    assert find_sense_problem(replace(rule, printed=cut), rows) == "it gives −27.7 where temp is 78"


@pytest.mark.filterwarnings("ignore:The fit may be poorly conditioned")
def test_degree_15_on_the_gas_bills(data_dir):
    bills = pd.read_csv(data_dir / "utilities.csv")
    rule, rows = fit(spec_of("gasbill", ["temp"], form="linear"), bills)
    constant, *powers = np.polynomial.polynomial.polyfit(bills.temp - 44.0, bills.gasbill, 15)
    wiggly = make_equation("identity", constant, (curve(tuple(powers), origin=44),), of=["temp"])
    assert find_sense_problem(
        replace(rule, printed=wiggly, target=replace(rule.target, positive=False)), rows
    )


def test_the_worst_corner_and_the_worst_adjustment_count():
    rule, rows = fit(spec_of("weight", ["girth", FREE_LENGTH], ["pen"], form="linear"), herd())
    lowest = rule.measures[0].low - rule.measures[1].high
    line = make_equation(
        "identity", 5 - lowest, (linear(1), linear(-1)), ((0, 4, -4),), of=["girth", "length"]
    )
    assert find_sense_problem(replace(rule, printed=line), rows) is None
    assert "it gives −1 where" in find_sense_problem(
        replace(rule, printed=replace(line, effects=((0, 4, -6),))), rows
    )


def test_a_log_of_zero_within_the_range():
    rule, _ = fit(spec_of("weight", [{"column": "girth", "range": (0, 150)}]), herd())
    assert "no number where girth is 0" in find_sense_problem(
        replace(rule, printed=make_equation("identity", 9, (logged(1),), of=["girth"])), None
    )


def test_a_turn_must_be_in_the_data():
    x, noise = np.linspace(0, 10, 200), np.random.RandomState(0).normal(0, 2, 200)
    spec = spec_of("y", ["x"], form="polynomial")
    real, valley = fit(spec, {"x": x, "y": 20 + (x - 6) ** 2 + noise})
    assert find_sense_problem(real, valley) is None
    flat = dataset_of(spec, {"x": x, "y": 20 + np.minimum(x - 6, 0) ** 2 + noise})
    assert "rises as x goes from" in find_sense_problem(real, flat)


def test_a_curve_may_not_run_away_in_a_range_wider_than_the_data():
    x = np.linspace(5, 10, 100)
    spec = spec_of("y", [{"column": "x", "range": (5, 40)}], form="polynomial", degree=3)
    assert "far beyond the data where x is 40" in find_sense_problem(
        *fit(spec, {"x": x, "y": x**3 + np.sin(9 * x)})
    )
