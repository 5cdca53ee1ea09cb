"""A published formula, rescaled, is set against a fit."""

import numpy as np
import pytest

from fieldcard.errors import InputError
from fieldcard.fit.procedure import fit_rule
from fieldcard.spec.method import CompareSpec
from fieldcard.workflows.pack.fingerprints import fingerprint_fit_settings
from tests.fit.herds import dataset_of, spec_of

PLAIN = spec_of(
    {"column": "weight", "unit": "kg"},
    [{"column": c, "unit": "cm"} for c in ("girth", "length")],
    form="power",
)


def with_formula(rescale=True):
    formula = CompareSpec(formula="girth^2 * length / 10838", citation="Schaeffer", rescale=rescale)
    return PLAIN.model_copy(update={"compare": (formula,)})


def fit(factor, power, rescale=True):
    random = np.random.RandomState(3)
    girth, length = random.uniform(55, 90, 60).round(), random.uniform(50, 75, 60).round()
    weight = factor * 72**2 * (girth / 72) ** power * length / 10838 * random.normal(1, 0.05, 60)
    spec = with_formula(rescale)
    rows = dataset_of(spec, {"girth": girth, "length": length, "weight": weight})
    return *fit_rule(spec, rows), rows


def test_a_true_formula_is_rescaled():
    rule, search, rows = fit(0.85, 2)
    girth, length = rows.animals.measures.values()
    assert rule.estimate(rows.animals) == pytest.approx(0.85 * girth**2 * length / 10838, rel=0.025)
    assert rule.origin.is_rescaled and "so the card uses it" in search.choice


def test_the_formula_wins_a_tie():
    rule, search, _ = fit(1, 2.18)
    formula, own = search.tried
    assert own.loss < formula.loss and rule.origin.is_rescaled and "as well as" in search.choice


def test_a_clearly_better_fit_is_the_one_that_the_spec_gives_without_the_formula():
    rule, search, _ = fit(1, 3)
    assert rule == fit(1, 3, rescale=False)[0] and not rule.origin and "uses your fit" in search.choice


def test_pounds_are_not_rescaled_into_kilograms():
    with pytest.raises(InputError, match="A unit is probably wrong"):
        fit(2.2, 2)


def test_only_a_formula_that_can_be_printed_outdates_a_saved_rule():
    plain, shown, rival = map(fingerprint_fit_settings, (PLAIN, with_formula(False), with_formula()))
    assert plain == shown != rival
