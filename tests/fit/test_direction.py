from dataclasses import replace

import numpy as np
import pytest

from fieldcard.fit.directions import with_direction
from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.published import build_formula_rule
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule import Measure
from tests.equations import logged, make_equation
from tests.fit.herds import dataset_of, herd, spec_of


def fit(spec, columns):
    rows = dataset_of(spec, columns)
    rule = fit_rule(spec, rows)[0]
    return rule, find_sense_problem(rule, rows)


def backwards():
    data = herd(120)
    return data | {"weight": data["weight"] - 2.5 * (data["length"] - 90)}


@pytest.mark.parametrize(
    ("target", "measure", "direction"),
    [
        (("y", "kg"), ("x", "cm"), "rises"),
        (("Bodywt", ""), ("Heartgirth", ""), "rises"),
        (("liveWeight", "tonnes"), ("withers", "hands"), "rises"),
        (("weight", "kg"), ("light", ""), ""),
        (("weight", "kg"), ("gestation length", "days"), ""),
        (("weight", "kg"), ("length", "°C"), ""),
        (("weight", "kg/day"), ("girth", "cm"), ""),
        (("time", "s"), ("height", "cm"), ""),
    ],
)
def test_a_weight_and_a_length_are_told_by_unit_and_then_by_name(target, measure, direction):
    spec = spec_of({"column": target[0], "unit": target[1]}, [{"column": measure[0], "unit": measure[1]}])
    assert with_direction(Measure(*measure, 1, 2, 1, 1), spec).direction == direction


def test_a_valley_in_the_data_gives_way_to_a_rule_that_rises():
    data = herd(200, noise=0.02)
    data["weight"] = data["weight"] + 0.15 * (data["length"] - 90) ** 2
    grid = np.linspace(data["length"].min(), data["length"].max(), 50)
    for direction, rises in (("any", False), (None, True)):
        rule, fault = fit(spec_of("weight", ["girth", {"column": "length", "direction": direction}]), data)
        assert fault is None
        assert (
            np.diff(rule.printed(dict(zip(rule.ranges, [np.full(50, 110.0), grid], strict=True)), [])) > 0
        ).all() == rises


def test_a_backwards_measure_is_refused_and_each_cure_works():
    _, fault = fit(spec_of("weight", ["girth", "length"]), backwards())
    assert "length has only a backwards effect" in fault
    for cure in ({"direction": "falls"}, {"direction": "any"}):
        assert fit(spec_of("weight", ["girth", {"column": "length"} | cure]), backwards())[1] is None
    rule, fault = fit(spec_of("weight", ["girth", "length"], optional=True), backwards())
    assert ([measure.column for measure in rule.measures], fault) == (["girth"], None)


def test_a_stated_direction_binds_any_target():
    spec = spec_of("y", [{"column": "x", "direction": "falls"}])
    assert "where it must fall" in fit(spec, {"x": herd()["girth"], "y": herd()["weight"]})[1]


def test_a_formula_that_turns_back_is_refused():
    girth = {"column": "girth", "range": (60, 140)}
    rule = build_formula_rule(spec_of("weight", [girth], formula="300 - (girth - 120)^2 / 20", citation="A"))
    assert find_sense_problem(rule, None) == "it falls as girth goes from 120 to 140, where it must rise"


def test_a_fitted_root_may_not_go_below_zero():
    rule, _ = fit(spec_of("y", ["x"], form="root-log"), {"x": herd()["girth"], "y": herd()["weight"]})
    crossing = replace(rule, printed=make_equation("sqrt", -46, (logged(10),), of=["x"]))
    for positive in (True, False):
        fault = find_sense_problem(replace(crossing, target=replace(rule.target, positive=positive)), None)
        assert fault == "its square root goes below zero where x is 90"
