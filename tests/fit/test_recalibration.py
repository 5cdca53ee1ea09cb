from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar

from fieldcard.errors import InputError
from fieldcard.fit.procedure import fit_rule
from fieldcard.rule.card import FORMAT, Card
from fieldcard.rule.expression.build import take_out_factor
from fieldcard.rule.expression.tree import call
from fieldcard.rule.json_files import to_json
from fieldcard.spec.load import make_spec
from tests.fit.herds import at, dataset_of, fitted, herd, loss_of, spec_of

KG = {"column": "weight", "unit": "kg"}
TAPE = [{"column": name, "unit": "cm"} for name in ("girth", "length")]


def saved_parent(folder, form="linear"):
    parent = fitted(spec_of(KG, TAPE, ["pen"], form=form), herd())
    saved = Card(FORMAT, "Parent", "Hill ponies", "", "", "metric", {"metric": parent}, {})
    (folder / "rule.json").write_bytes(to_json(saved))
    return parent


def local_spec(folder, target=KG, measures=TAPE, adjust=()):
    spec = spec_of(target, measures, adjust, recalibrate="rule.json", loss="anaesthetic")
    return make_spec(spec.model_dump(exclude_unset=True), {"rule.json": (folder / "rule.json").read_bytes()})


def lighter(rows=30):
    data = herd(rows, seed=5)
    return data | {"weight": data["weight"] * 0.88}


@pytest.mark.parametrize("form", ["linear", "power", "root-log"])
def test_one_factor_is_refitted(tmp_path, form):
    parent, spec = saved_parent(tmp_path, form), local_spec(tmp_path, adjust=["pen"])
    rows = dataset_of(spec, lighter())
    rule, _ = fit_rule(spec, rows)
    unscaled, factor = take_out_factor(parent.printed.expression)
    assert (take_out_factor(rule.printed.expression)[0], rule.printed.effects) == (
        unscaled,
        parent.printed.effects,
    )
    assert (rule.origin.population, rule.origin.code, rule.measures) == (
        "Hill ponies",
        parent.code,
        tuple(replace(measure, direction="rises") for measure in rows.measures),
    )

    def loss(scale):
        return loss_of(
            replace(
                rule, printed=replace(rule.printed, expression=call("×", unscaled, float(factor * scale)))
            ),
            rows,
        )

    best = minimize_scalar(loss, bounds=(0.7, 1.1), options={"xatol": 1e-9})
    assert take_out_factor(rule.exact.expression)[1] == approx(factor * best.x, rel=1e-6)
    assert loss_of(rule, rows) <= 1.02 * best.fun


@pytest.mark.parametrize("form", ["linear", "spline", "power", "root-log"])
def test_other_names_other_units_and_no_adjustment(tmp_path, form):
    saved_parent(tmp_path, form)
    data = lighter()
    metric = fitted(local_spec(tmp_path), data)
    inches = [{"column": new, "unit": "in", "was": old} for new, old in (("L", "length"), ("G", "girth"))]
    columns = {"W": data["weight"] / 0.45359237, "G": data["girth"] / 2.54, "L": data["length"] / 2.54}
    rule = fitted(local_spec(tmp_path, {"column": "W", "unit": "lb"}, inches), columns)
    assert not rule.adjustments
    assert at(rule, 110 / 2.54, 90 / 2.54) * 0.45359237 == approx(at(metric, 110, 90), rel=1e-3)


@pytest.mark.parametrize(
    ("measures", "adjust", "changes", "message"),
    [
        (TAPE[:1], [], {}, 'needs "length"'),
        ([TAPE[0], {"column": "lenth"}], [], {"lenth": np.arange(30)}, 'Did you mean "length"'),
        (TAPE, ["pen"], {"pen": ["a", "z"] * 15}, '"z" in some rows'),
        (TAPE, [], {"girth": np.linspace(9, 13, 30)}, "no usable estimate for row 2"),
    ],
)
def test_a_clear_error(tmp_path, measures, adjust, changes, message):
    saved_parent(tmp_path)
    with pytest.raises(InputError, match=message):
        fitted(local_spec(tmp_path, KG, measures, adjust), lighter() | changes)
