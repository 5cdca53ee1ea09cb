import numpy as np
import pandas as pd
import pytest

from fieldcard.dataset.filters.wild_rows import find_wild_rows, name_wild_test_rows
from fieldcard.dataset.split import split_dataset
from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule import percent_error
from fieldcard.rule.expression.tree import list_numbers
from tests.fit.herds import dataset_of, herd, spec_of

SPEC = spec_of("weight", ["girth", "length"], ["pen"])


@pytest.mark.parametrize(("size", "factors"), [(25, [10]), (60, [0.1, 10, 2.2]), (400, [2.2, 0.4] * 8)])
def test_wild_rows_are_named_and_leave_the_rule_as_it_is_without_them(size, factors):
    data = herd(size, noise=0.04)
    data["weight"][: len(factors)] *= factors
    rows = dataset_of(SPEC, data)
    rule, search = fit_rule(SPEC, rows)
    assert np.flatnonzero(find_wild_rows(rows)).tolist() == list(range(len(factors)))
    assert rule == fit_rule(SPEC, rows.take(np.arange(len(factors), size)))[0]
    assert f"row 2 (girth {data['girth'][0]:g}, length" in search.notes[0]
    assert find_sense_problem(rule, rows) is None


@pytest.mark.parametrize("size", [15, 40, 300])
def test_honest_scatter_is_never_wild(size):
    spec = spec_of("y", ["x"])
    for seed in range(25):
        random = np.random.RandomState(seed)
        x, noise = np.exp(random.uniform(0, 4, size)), random.normal(size=size)
        for y in (
            x**2.5 * np.exp(noise * 0.3 / x**0.4),
            9 + x + 2 * noise,
            x * np.exp(noise),
            noise + x - 20,
        ):
            assert not find_wild_rows(dataset_of(spec, {"x": x, "y": y})).any()


def test_a_level_that_differs_starkly_is_not_wild():
    data = herd(300, noise=0.03)
    data["pen"][:6], data["weight"][:6] = "z", data["weight"][:6] / 2
    assert not find_wild_rows(dataset_of(SPEC, data)).any()


def test_the_trout(data_dir):
    spec = spec_of("weight_g", ["length_1_mm"])
    rows = dataset_of(spec, pd.read_csv(data_dir / "trout.csv"))
    train, test = split_dataset(rows, 20, 42)
    rule, search = fit_rule(spec, train)
    assert list_numbers(rule.printed.expression) == [2.9, 63000]
    within = np.abs(percent_error(test.actual, rule.estimate(test.animals))) <= 10
    assert 100 * within.mean() == pytest.approx(64.4, abs=1.5)
    assert "(length_1_mm 43, weight_g 101)" in search.notes[0]
    assert "(length_1_mm 135, weight_g 0.4)" not in name_wild_test_rows(rows, train)[0]
    assert "(length_1_mm 48, weight_g 7.3)" in name_wild_test_rows(rows, train)[0]
