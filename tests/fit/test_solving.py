import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import least_squares

from fieldcard.dataset.split import make_folds
from fieldcard.errors import InputError
from fieldcard.fit import minimise
from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.sense import find_sense_problem
from fieldcard.fit.solving import cross_validate, solve
from fieldcard.fit.terms import MeasureCurve, Shape
from fieldcard.rule.forms import FORMS
from fieldcard.rule.loss import NAMED_LOSSES
from fieldcard.spec.method import ModelSpec
from tests.fit.herds import BOOK, at, dataset_of, donkey_split, fitted, herd, loss_of, spec_of

EVERY_LEVEL = [
    {"column": "BCS", "groups": [[level] for level in (1.5, 2, 2.5, 3, 3.5, 4)]},
    {"column": "Age", "groups": [[level] for level in ("<2", "2-5", "5-10", "10-15", "15-20", ">20")]},
    {"column": "Sex", "groups": [["female"], ["gelding"], ["stallion"]]},
]
PENS = [{"column": "pen", "groups": [["a"], ["b"], ["c"]], "baseline": "a"}]


@pytest.mark.parametrize(
    ("measures", "adjust", "loss"),
    [
        ("Girth", [], 94.36),
        ("Length", [], 200.55),
        ("Height", [], 268.88),
        ("Girth Length", [], 65.65),
        ("Girth Height", [], 86.18),
        ("Length Height", [], 151.15),
        ("Girth Length Height", [], 63.44),
        ("Girth Length", EVERY_LEVEL, 51.47),
        ("Girth Length", BOOK, 53.20),
    ],
)
def test_donkey_losses(data_dir, measures, adjust, loss):
    spec = spec_of("Weight", measures.split(), adjust, form="linear", loss="anaesthetic")
    train, _ = donkey_split(spec, data_dir)
    assert loss_of(fit_rule(spec, train)[0], train, exact=True) == approx(loss, abs=0.005)


@pytest.mark.parametrize(
    ("file", "y", "x", "model", "expected"),
    [
        ("heartrate", "hrmax", "age", {"form": "linear"}, {0: 207.93, 100: 207.93 - 68.79}),
        ("afc", "Price", "FoodScore", {"form": "linear"}, {0: -6.162, 7.5: 52.91}),
        ("creatinine", "creatclear", "age", {"form": "linear"}, {0: 147.81, 55: 113.72}),
        ("utilities", "gasbill", "temp", {"form": "polynomial", "degree": 2}, {0: 288.84, 78: 15.906}),
        (
            "TenMileRace",
            "net",
            "age",
            {"form": "spline", "degree": 2},
            {20: 5428.4, 30: 5610.7, 40: 5512.4, 50: 5672.9, 60: 5951.6},
        ),
        ("ebola", "totalSus", "Day", {"form": "exponential"}, {0: 93.54, 100: 93.54 * np.exp(2.1579)}),
        ("milk", "sales", "price", {"form": "power"}, {1: 112.24, 2: 112.24 * 2**-1.6186}),
    ],
)
def test_other_equations(data_dir, file, y, x, model, expected):
    spec = spec_of(y, [x], loss="least-squares", **model)
    rows = dataset_of(spec, pd.read_csv(data_dir / f"{file}.csv"))
    rule, _ = fit_rule(spec, rows)
    assert {value: at(rule, value) for value in expected} == approx(expected, rel=1e-4)
    assert loss_of(rule, rows) <= 1.02 * loss_of(rule, rows, exact=True)
    assert find_sense_problem(rule, rows) is None


@pytest.mark.parametrize("loss", NAMED_LOSSES)
@pytest.mark.parametrize("adjust", ["add", "multiply"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_under_every_loss_matches_a_plain_fit_of_its_formula(form, adjust, loss):
    data = herd(120)
    spec = spec_of("weight", ["girth", "length"], PENS, form=form, loss=loss, adjust=adjust)
    rows = dataset_of(spec, data)
    rule, _ = fit_rule(spec, rows)
    columns = [np.ones(len(rows))]
    for x in (data["girth"], data["length"]):
        columns.append(np.log(x / 100) if form in ("power", "log-polynomial", "root-log") else x / 100)
        columns += [np.log(x / 100) ** 2] * (form == "log-polynomial")
        columns += [(x / 100) ** 2] * (form in ("polynomial", "spline"))
        columns += [
            np.maximum(x - k, 0) ** 2 / 1e4 for k in np.percentile(x, [25, 50, 75]) if form == "spline"
        ]
    basis, ticks = np.column_stack(columns), np.column_stack([data["pen"] == pen for pen in "bc"])
    link, unlink = {
        "exponential": (np.log, np.exp),
        "power": (np.log, np.exp),
        "log-polynomial": (np.log, np.exp),
        "root-log": (np.sqrt, np.square),
    }.get(form, (np.asarray, np.asarray))

    def residuals(numbers):
        base, effect = unlink(basis @ numbers[:-2]), ticks @ numbers[-2:]
        estimate = base + effect if adjust == "add" else base * (1 + effect)
        if loss == "least-squares":
            return link(rows.actual) - link(estimate)
        error = 100 * (rows.actual / estimate - 1)
        return error * np.sqrt(np.where(error < 0, rule.loss.over, rule.loss.under))

    start = [*np.linalg.lstsq(basis, link(rows.actual))[0], 0, 0]
    best = least_squares(residuals, start, xtol=1e-12, ftol=1e-12)
    assert loss_of(rule, rows, exact=True) == approx(np.mean(best.fun**2), rel=1e-7)
    assert loss_of(rule, rows) <= 1.02 * loss_of(rule, rows, exact=True)
    assert rule.form == form


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, 2000), (1, 1e8)])
def test_the_scale_of_a_measure_does_not_matter(scale, shift):
    data = herd()
    spec = spec_of("weight", ["girth"], form="polynomial", degree=3)
    moved = fitted(spec, data | {"girth": data["girth"] * scale + shift})
    assert at(moved, 110 * scale + shift) == approx(at(fitted(spec, data), 110), rel=1e-6)


def test_a_target_in_whole_numbers_is_still_a_regression():
    x = np.linspace(10, 50, 200)
    rule = fitted(spec_of("y", ["x"], loss="least-squares"), {"x": x, "y": np.round(x / 10)})
    assert 2.2 < at(rule, 25, exact=False) < 2.8


def test_a_fit_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(minimise, "MAX_EVALUATIONS", 1)
    with pytest.raises(InputError, match="cannot be fitted: it does not converge"):
        fitted(spec_of("weight", ["girth"], form="linear"), herd())


@pytest.mark.parametrize("loss", ["least-squares", "anaesthetic"])
def test_two_adjustments_that_overlap_share_their_effect(loss):
    data = herd()
    farms = [{"column": "farm", "groups": [["near"], ["far"]], "baseline": "far"}]
    spec = spec_of("weight", ["girth", "length"], PENS + farms, form="linear", loss=loss)
    rule = fitted(spec, data | {"farm": np.where(data["pen"] == "a", "near", "far")})
    (_, pen_b, pen_c), (near, _) = rule.exact.effects
    assert (pen_b - near, pen_c - near) == approx((12, -9), abs=2.5)
    assert abs(near) < 12


def test_the_same_rows_give_the_same_numbers_every_time():
    spec, data = spec_of("weight", ["girth", "length"], ["pen"], form="power", adjust="add"), herd(60)
    first, *others = (fitted(spec, data) for _ in range(4))
    assert others == [first] * 3


def test_scipy_is_imported_only_by_a_fit_that_must_iterate():
    code = """
import sys
from tests.fit.herds import fitted, herd, spec_of
for model in (
    {"formula": "2.2 * girth - 90"},
    {"form": "power", "loss": "least-squares"},
    {"form": "spline", "loss": "least-squares"},
    {"form": "linear"},
):
    fitted(spec_of("weight", ["girth"], **model), herd(60))
    print("scipy" in sys.modules)
"""
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=root)
    assert printed.split() == ["False", "False", "False", "True"]


def test_the_spec_and_the_fit_know_the_same_forms():
    assert get_args(ModelSpec.model_fields["form"].annotation) == ("auto", *FORMS)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(("loss", "within"), [("least-squares", 1e-5), ("anaesthetic", 0.02)])
def test_cross_validation_matches_real_refits(loss, within, together):
    rows, loss = dataset_of(spec_of("weight", ["girth"]), herd(60)), NAMED_LOSSES[loss]
    rows = replace(rows, herds=np.arange(60) // 3) if together else rows
    shape, losses = Shape("identity", (MeasureCurve("girth", 2),)), []
    for train, held in make_folds(rows, 10 if together else 60):
        estimates = (
            solve(shape, rows.take(train), loss)
            .build_rule(rows, loss)
            .exact(rows.take(held).animals.measures, [])
        )
        losses += list(loss.each(rows.actual[held], estimates, "identity"))
    assert cross_validate(solve(shape, rows, loss), rows) == approx(np.mean(losses), rel=within)
