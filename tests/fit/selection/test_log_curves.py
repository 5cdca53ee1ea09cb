"""Curves in the logs, on simulated herds whose law is known."""

import numpy as np
import pytest
from pytest import approx

from fieldcard.aids.registry import make_aid
from fieldcard.aids.steps.steps import Steps
from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.selection.candidates import count_lost_charts
from fieldcard.fit.sense import find_sense_problem
from fieldcard.verify.gates.reading import ReadingTest
from tests.fit.herds import at, dataset_of, fitted, loss_of, spec_of


def bent(length, girth):
    u, v = np.log(length / 100), np.log(girth / 20)
    return 20 * np.exp(1.2 * u + 0.8 * u**3 + 1.3 * v + 0.4 * v**2)


def grow(law, rows, seed=0, noise=0.04):
    random = np.random.RandomState(seed)
    length = np.exp(random.uniform(np.log(50), np.log(200), rows))
    girth = 2 * length**0.5 * np.exp(random.uniform(-0.35, 0.35, rows))
    return {"weight": law(length, girth) * random.normal(1, noise, rows), "length": length, "girth": girth}


def test_a_known_curve_is_found_with_its_degrees_and_can_be_keyed_and_charted():
    spec = spec_of("weight", ["length", "girth"])
    rows = dataset_of(spec, grow(bent, 800))
    rule, search = fit_rule(spec, rows)
    assert search.tried[0].model == "log-polynomial: length (degree 3) + girth (degree 2)"
    for animal in ((55, 13), (100, 20), (150, 30), (190, 25)):
        assert at(rule, *animal, exact=False) == approx(bent(*animal), rel=0.02)
    assert loss_of(rule, rows) <= 1.02 * loss_of(rule, rows, exact=True)
    steps = Steps.of(rule)
    assert steps.read(rows.animals) == approx(rule.estimate(rows.animals), rel=1e-5)
    assert steps.disagreements(rows.animals) == 0
    assert ReadingTest(rule, rows).read(make_aid("nomogram", "straightedge-190x128", rule)).worst < 4


@pytest.mark.parametrize("unit", [1e-3, 0.01, 1, 1000])
def test_the_named_form_gives_back_its_law_in_any_unit(unit):
    x = np.geomspace(50, 200, 60)
    spec = spec_of("y", ["x"], form="log-polynomial", degree=3)
    columns = {"x": x * unit, "y": bent(x, 20)}
    assert Steps.of(fitted(spec, columns)).read(dataset_of(spec, columns).animals) == approx(
        bent(x, 20), 1e-5
    )


@pytest.mark.parametrize("rows", [30, 300])
def test_a_plain_power_law_keeps_its_simple_rule(rows):
    herd = grow(lambda length, girth: length**1.4 * girth**1.2 / 1000, rows)
    assert fitted(spec_of("weight", ["length", "girth"]), herd).form == "power"


@pytest.mark.parametrize("unit", [0.01, 1])  # the first is centred on 1, and so takes a bare log
def test_a_turn_that_no_rows_show_is_refused(unit):
    x = np.linspace(80, 200, 80)
    measure = {"column": "x", "range": (40 * unit, 250 * unit)}
    spec = spec_of("y", [measure], form="log-polynomial")
    rows = dataset_of(spec, {"x": x * unit, "y": 10 * np.exp(np.log(x / 70) ** 2)})
    assert "the data do not show" in find_sense_problem(fit_rule(spec, rows)[0], rows)


@pytest.mark.parametrize(("form", "lost"), [("polynomial", 2), ("power", 0)])
def test_lost_charts_are_foreseen_as_the_reading_gate_finds_them(form, lost):
    spec = spec_of("weight", ["length", "girth"], form=form)
    rows = dataset_of(spec, grow(lambda length, girth: length**2 / 400 + girth**2 / 20 - 9, 200))
    rule = fit_rule(spec, rows)[0]
    assert count_lost_charts(rule, rows, []) == lost
    reading = ReadingTest(rule, rows).read(make_aid("nomogram", "straightedge-190x128", rule))
    assert (reading.tolerance_needed > 10) == bool(lost)
