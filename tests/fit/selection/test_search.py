from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from fieldcard.dataset.split import make_folds
from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule import Levels
from tests.equations import text_of
from tests.fit.herds import dataset_of, donkey_split, fitted, herd, loss_of, spec_of


def columns(rule):
    return [part.column for part in (*rule.measures, *rule.adjustments)]


def boxes(rule):
    return [group.levels for group in rule.adjustments[0].groups]


def with_effect(levels, effects, rows=600, seed=0):
    random = np.random.RandomState(seed)
    x, code = random.uniform(50, 100, rows), random.randint(len(levels), size=rows)
    y = 2 * x + np.array(effects)[code] + random.normal(0, 4, rows)
    return {"x": x, "y": y, "kind": np.array(levels)[code]}


def test_six_optional_donkey_columns(data_dir):
    spec = spec_of(
        "Weight", ["Girth", "Length", "Height"], ["BCS", "Age", "Sex"], optional=True, loss="anaesthetic"
    )
    found = [fit_rule(spec, donkey_split(spec, data_dir, seed)[0]) for seed in range(15)]
    assert sum(columns(rule) == ["Girth", "Length", "BCS", "Age"] for rule, _ in found) > len(found) / 2
    for rule, search in found:
        assert sum(len(adjustment.groups) - 1 for adjustment in rule.adjustments) <= 6
        assert [row.outcome == "chosen" for row in search.tried] == [True] + [False] * (len(search.tried) - 1)
        assert any("not worth measuring Height" in row.outcome for row in search.tried)


@pytest.mark.parametrize("loss", ["relative", "least-squares"])
def test_curvature_in_the_gas_bills_and_a_power_law_in_the_birches(data_dir, loss):
    gas = fitted(spec_of("gasbill", ["temp"], loss=loss), pd.read_csv(data_dir / "utilities.csv"))
    assert gas.form != "linear"
    trees = pd.read_csv(data_dir / "birch_wang1996.csv", skiprows=3).dropna(subset="DBH (cm)")
    for measures in (["DBH (cm)"], ["DBH (cm)", "HEIGHT (m)"]):
        assert fitted(spec_of("TOTAL_ABOVE (kg)", measures, loss=loss), trees).form == "power"


@pytest.mark.parametrize(
    ("form", "law"),
    [
        ("linear", lambda x: 3 * x + 20),
        ("polynomial", lambda x: 40 + (x - 22) ** 2 / 3),
        ("exponential", lambda x: 5 * np.exp(x / 7)),
        ("power", lambda x: x**2.6 / 9),
        ("spline", lambda x: 30 + 4 * np.maximum(x - 21, 0)),
    ],
)
def test_the_true_form_is_found(form, law):
    x = np.linspace(2, 40, 300)
    y = law(x) * np.random.RandomState(0).normal(1, 0.03, 300)
    assert fitted(spec_of("y", ["x"]), {"x": x, "y": y}).form == form


def test_only_the_measure_that_bends_is_curved():
    a, b, noise = np.random.RandomState(0).uniform(10, 50, (3, 400))
    rule = fitted(spec_of("y", ["a", "b"]), {"a": a, "b": b, "y": 50 + (a - 25) ** 2 / 9 + 2 * b + noise / 5})
    assert (text_of(rule.printed).count("a"), text_of(rule.printed).count("b")) == (2, 1)


def test_columns_of_noise_are_left_out():
    kept = []
    for seed in range(10):
        random = np.random.RandomState(100 + seed)
        noise = {"tail": random.uniform(1, 9, 200), "day": random.randint(300, size=200)}
        noise["farm"] = np.char.add("farm ", random.randint(30, size=200).astype(str))
        spec = spec_of("weight", ["girth", "length", "tail"], ["pen", "farm", "day"], optional=True)
        kept.append(columns(fitted(spec, herd(200, seed, noise=0.03) | noise)))
    assert kept.count(["girth", "length", "pen"]) >= 9


def test_only_neighbours_merge_where_levels_have_an_order():
    data = with_effect(["<2", "2-5", "5-10", "10-15", ">15"], [0, 15, 15, 0, 0])
    assert boxes(fitted(spec_of("y", ["x"], ["kind"]), data)) == [("<2",), ("2-5", "5-10"), ("10-15", ">15")]


def test_any_alike_levels_merge_where_they_have_none():
    data = with_effect(["bay", "dun", "grey", "roan"], [0, 15, 0, 15])
    assert boxes(fitted(spec_of("y", ["x"], ["kind"]), data)) == [("bay", "grey"), ("dun", "roan")]


def test_a_category_coded_1_2_3_keeps_its_labels_and_signs():
    rule = fitted(
        spec_of("y", ["x"], [{"column": "kind", "baseline": 1}]), with_effect([1, 2, 3], [0, -20, 10])
    )
    assert boxes(rule) == [("1",), ("2",), ("3",)]
    assert rule.printed.effects[0] == pytest.approx((0, -20, 10), abs=1)


def test_six_nearly_equal_levels_are_each_named_once():
    rule = fitted(spec_of("y", ["x"], ["kind"]), with_effect(list("abcdef"), np.arange(6) / 10))
    assert sorted(sum(boxes(rule), ())) == list("abcdef")


def test_a_few_animals_that_differ_starkly_keep_their_own_box():
    data = with_effect(["a", "b"], [0, 10], rows=5000)
    data["kind"][:4], data["y"][:4] = "z", 2 * data["x"][:4] - 12
    assert ("z",) in boxes(fitted(spec_of("y", ["x"], ["kind"]), data))


@pytest.mark.parametrize("whole", [True, False])
def test_a_number_becomes_bands_with_no_gap_or_overlap(whole):
    ages = np.arange(1, 31) if whole else np.round(np.linspace(0.3, 29.9, 900), 2)
    spec = spec_of("y", ["x"], ["kind"])
    rows = dataset_of(spec, with_effect(ages, np.where(ages < 5, -25, np.where(ages < 20, 0, -10)), 2000))
    rule, _ = fit_rule(spec, rows)
    [bands] = rule.adjustments
    assert bands.whole == whole
    assert all(below.high == above.low for below, above in pairwise(bands.groups))
    assert [group.low for group in bands.groups[1:]] == [5, 20]
    assert (bands.group_of(rows.animals.levels["kind"]) >= 0).all()
    assert bands.groups[0].low % 1 == bands.groups[-1].high % 1 == 0


@pytest.mark.parametrize("groups", [None, [["<2"], ["2-5"], [">5"]]])
def test_a_level_with_no_training_row_gets_no_box(groups):
    spec = spec_of("y", ["x"], [{"column": "kind", "groups": groups, "baseline": ">5"}])
    rows = dataset_of(spec, with_effect(["<2", "2-5", ">5"], [-30, -20, 0]))
    levels = rows.animals.levels["kind"]
    rule, _ = fit_rule(spec, rows.take(np.flatnonzero(levels.codes != levels.names.index("<2"))))
    found = rule.adjustments[0].group_of(Levels(("<2", "2-5", ">5"), np.arange(3)))
    assert found[0] == -1
    assert np.array(rule.printed.effects[0])[found[1:]] == pytest.approx([-20, 0], abs=1)


def test_levels_seen_once_never_stop_a_fold():
    data = with_effect(["a", "b"], [0, 10], rows=40)
    data["kind"][0] = "c"
    for groups in (None, [["a"], ["b"], ["c"]]):
        spec = spec_of("y", ["x"], [{"column": "kind", "groups": groups}])
        rows = dataset_of(spec, data)
        for train, _ in make_folds(rows):
            assert np.isfinite(fit_rule(spec, rows.take(train))[0].estimate(rows.animals)[1:]).all()


def test_an_adjustment_with_a_level_for_each_animal_is_reported_as_left_out():
    spec = spec_of("weight", ["girth"], ["name"])
    rule, search = fit_rule(spec, dataset_of(spec, herd(50) | {"name": [f"no. {i}" for i in range(50)]}))
    assert not rule.adjustments
    assert search.tried[-1].outcome.startswith("left out")


def test_a_line_that_goes_below_zero_loses():
    x = np.linspace(1, 30, 200)
    spec = spec_of("y", ["x"], loss="least-squares")
    rows = dataset_of(spec, {"x": x, "y": x**1.3 * np.random.RandomState(0).uniform(0.7, 1.3, 200)})
    rule, search = fit_rule(spec, rows)
    assert find_sense_problem(rule, rows) is None
    assert next(row for row in search.tried if row.model == "linear: x").outcome.startswith(
        "refused: it gives −"
    )


def test_many_rows_are_chosen_on_a_sample_and_fitted_on_all():
    spec = spec_of("weight", ["girth", "length"], ["pen"], loss="least-squares", form="linear")
    data = herd(30_000)
    rows = dataset_of(spec, data)
    design = np.column_stack([data["girth"], data["length"], *(data["pen"] == pen for pen in "abc")])
    best = np.linalg.lstsq(design, data["weight"])[1][0] / len(rows)
    assert loss_of(fit_rule(spec, rows)[0], rows, exact=True) == pytest.approx(best, rel=1e-9)


def test_the_order_of_the_rows_does_not_change_the_rule():
    spec = spec_of("weight", ["girth", "length"], ["pen"], optional=True)
    data = herd()
    assert fitted(spec, data).code == fitted(spec, {name: x[::-1] for name, x in data.items()}).code


def test_two_hundred_levels_sort_into_their_true_groups():
    farms = np.array([f"farm {number}" for number in range(200)])
    rule = fitted(spec_of("y", ["x"], ["kind"]), with_effect(farms, np.arange(200) % 3 * 20, rows=6000))
    assert {frozenset(box) for box in boxes(rule)} == {frozenset(farms[start::3]) for start in range(3)}


def test_a_stated_band_of_temperatures_holds_those_below_zero():
    air = {"column": "kind", "unit": "°C", "groups": [["<5"], ["5-15"], [">15"]]}
    rule = fitted(spec_of("y", ["x"], [air], form="linear"), with_effect([-3, 10, 20], [30, 0, -20]))
    cold, mild, warm = rule.exact.effects[0]
    assert (cold - mild, warm - mild) == pytest.approx((30, -20), abs=2)
