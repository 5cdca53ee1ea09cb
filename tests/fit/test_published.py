from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from fieldcard.aids.sample_animals import sample_animals
from fieldcard.aids.steps.steps import Steps
from fieldcard.dataset.unit_systems import convert_dataset
from fieldcard.errors import InputError
from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.published import build_formula_rule
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule import percent_error
from fieldcard.spec.method import CompareSpec
from fieldcard.verify.compare_formulas import evaluate_comparison
from tests.equations import text_of
from tests.fit.herds import BOOK, at, dataset_of, donkeys, loss_of, spec_of

PEARSON = "Girth^2.12 * Length^0.688 / 3801"
MILNER = "((-107.0 + 19.91 * ln(Girth) + 7.712 * ln(Length)) / 2 + 1)^2"
KG = {"column": "Weight", "unit": "kg"}
TAPE = [{"column": name, "unit": "cm", "range": (60, 140)} for name in ("Girth", "Length")]


def spec_with(formula, adjust=(), **more):
    """The formula goes in unchecked, so that the fit's own refusals are the ones tested."""
    spec = spec_of(KG, TAPE, adjust, formula="Girth", citation="A book", **more)
    return spec.model_copy(update={"model": spec.model.model_copy(update={"formula": formula})})


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        (PEARSON, "Girth^2.12 × Length^0.688 ÷ 3801"),
        ("girth² × Length ÷ 11877", "Girth^2 × Length ÷ 11877"),
        ("208 − 0.7 * Girth", "208 − Girth × 0.7"),
        ("pi * Girth", "Girth × 3.1416"),
        ("5.67e-8 * Girth⁴ * 2e-1", "(Girth ÷ 100)^4 × 1.134"),
        ("Girth / 3 + Length", "Girth ÷ 3 + Length"),
        (MILNER, "(ln(Girth) × 9.955 + ln(Length) × 3.856 − 52.5)^2"),
    ],
)
def test_the_published_numbers_are_printed(formula, printed):
    rule = build_formula_rule(spec_with(formula))
    assert (text_of(rule.printed), rule.origin.formula, rule.origin.citation) == (printed, formula, "A book")


@pytest.mark.parametrize("system", ["metric", "imperial"])
@pytest.mark.parametrize(
    ("formula", "law"),
    [
        (PEARSON, lambda g, n: g**2.12 * n**0.688 / 3801),
        (MILNER, lambda g, n: ((-107 + 19.91 * np.log(g) + 7.712 * np.log(n)) / 2 + 1) ** 2),
        ("-Girth^2 / -70 + 2 * (Length - 4)", lambda g, n: g**2 / 70 + 2 * (n - 4)),
        ("(Girth - 30) ** 3 / 1e4 + Length", lambda g, n: (g - 30) ** 3 / 1e4 + n),
        ("10^(-3.1 + 2 * log10(Girth)) * sqrt(Length)", lambda g, n: 10**-3.1 * g**2 * n**0.5),
        ("3 * exp(0.02 * Girth) / (Length / 100)^-1.5", lambda g, n: 3 * np.exp(0.02 * g) * (n / 100) ** 1.5),
        ("40 * ln(Girth * Length) - 2^3^2 / 9", lambda g, n: 40 * np.log(g * n) - 512 / 9),
        ("9 * e^(Girth / 50) * e^-0.01 * ln[Length]", lambda g, n: 9 * np.exp(g / 50 - 0.01) * np.log(n)),
        ("1e-20 * Girth¹² * Length⁻¹", lambda g, n: 1e-20 * g**12 / n),
        ("90 + Girth * sin(2 * pi * Length / 24)", lambda g, n: 90 + g * np.sin(np.pi * n / 12)),
        ("0.004 * (Girth + Length)^2", lambda g, n: 0.004 * (g + n) ** 2),
    ],
)
def test_the_rule_is_the_formula_in_any_units(formula, law, system):
    rule = build_formula_rule(spec_with(formula), system)
    cm, kg = (1, 1) if system == "metric" else (2.54, 0.45359237)
    for girth, length in ((95, 70), (130, 110)):
        assert at(rule, girth / cm, length / cm) * kg == approx(law(girth, length), rel=1e-7)
        assert at(rule, girth / cm, length / cm, exact=False) * kg == approx(law(girth, length), rel=3e-4)


@pytest.mark.parametrize("system", ["metric", "imperial"])
@pytest.mark.parametrize(
    ("formula", "law"),
    [
        ("Length + exp(45 - 15000 / (Girth + 273))", lambda g, n: n + np.exp(45 - 15000 / (g + 273))),
        ("1e12 * Length * exp(-9000 / (Girth + 273))", lambda g, n: 1e12 * n * np.exp(-9000 / (g + 273))),
        ("5.67e-8 * Length * (Girth + 273)^4", lambda g, n: 5.67e-8 * n * (g + 273) ** 4),
    ],
)
def test_a_power_too_large_or_small_for_the_display_can_still_be_keyed(formula, law, system):
    rule = build_formula_rule(spec_with(formula), system)
    cm, kg = (1, 1) if system == "metric" else (2.54, 0.45359237)
    steps, animals = Steps.of(rule), sample_animals(rule)
    assert steps.read(animals) * kg == approx(law(*(x * cm for x in rule.readings(animals))), rel=1e-3)
    assert not steps.disagreements(animals)


def test_a_measure_named_with_a_capital_e_is_not_the_base_of_natural_logs():
    measures = [{"column": name, "range": (1, 9)} for name in "Et"]
    spec = spec_of("y", measures, formula="E * e^(t / 2)", citation="A")
    assert at(build_formula_rule(spec), 3, 2) == approx(3 * np.e)


def test_degrees_have_another_zero():
    temp = {"column": "temp", "unit": "°F", "range": (10, 78)}
    rule = build_formula_rule(
        spec_of("bill", [temp], formula="289 - 6.4*temp + 0.037*temp^2", citation="A"), "metric"
    )
    assert at(rule, 10) == approx(289 - 6.4 * 50 + 0.037 * 50**2)


def test_columns_may_have_any_name():
    names = ["Heart girth (cm)", "Heart girth", "длина", "e"]
    measures = [{"column": name, "range": (1, 9)} for name in names]
    spec = spec_of("y", measures, formula="Heart girth (cm) + 2*Heart girth + 3*длина + 1e1*e", citation="A")
    assert at(build_formula_rule(spec), 1, 10, 100, 1000) == 10321


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("Grith * 2", 'Did you mean "Girth"'),
        ("__import__('os')", "not one of the measures"),
        ("2 Girth", "no operator"),
        ("Girth * cos(45)", "reaches 45, which looks like degrees"),
        ("2 + sin(360 / 365 * Girth)", "reaches 138, which looks like degrees"),
        ("0,7 * Girth", "with a point"),
        ("(Girth", "never closed"),
        ("Girth *", "missing at the end"),
        ("Girth / 0", "divides by zero"),
        ("9^9^9 * Girth", "wild number"),
        ("max(Girth)", "needs two values"),
        ("max(2,5 * Girth, 3)", "put a space after each comma"),
        ("sqrt(Girth, 2)", '"," cannot stand here'),
        ("Girth, Length", '"," cannot stand here'),
        ("Girth - Girth", "uses 0 measures"),
        ("(" * 100 + "Girth" + ")" * 100, "nested"),
        ("Girth" + " + 1" * 200, "characters long"),
    ],
)
def test_a_formula_that_cannot_be_used(formula, cause):
    with pytest.raises(InputError, match=cause):
        build_formula_rule(spec_with(formula))


LEAVES = st.sampled_from(["Girth", "Length", "0", "1", "2", "0.5", "-3", "1e300", "1e-300"])
FORMULAS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/^"), inner)
        | st.builds("{}({})".format, st.sampled_from(["ln", "log10", "exp", "sqrt"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(
    FORMULAS | st.lists(LEAVES | st.sampled_from(list("+-*/^()√²., e"))).map("".join) | st.text(min_size=1)
)
def test_any_text_gives_a_clear_error_or_a_rule_that_agrees_with_plain_arithmetic(formula):
    with suppress(InputError):
        spec = spec_with(formula)
        rows = dataset_of(spec, {"Weight": [99, 150], "Girth": [70, 120], "Length": [130, 80]})
        rule, direct = (
            build_formula_rule(spec),
            evaluate_comparison(spec, CompareSpec(formula=formula, citation="A"), rows),
        )
        known = (
            np.isfinite(direct) & (np.abs(direct) < 1e50) & ("e300" not in formula) & ("e-300" not in formula)
        )
        estimates = rule.estimate(rows.animals, exact=True)
        assert estimates[known] == approx(direct[known], rel=1e-5, abs=1e-6)


def test_with_no_data_the_sense_gate_still_applies():
    assert "it gives −" in find_sense_problem(build_formula_rule(spec_with("3 * Girth - 200")), None)


@pytest.mark.parametrize("system", ["metric", "imperial"])
def test_milner_and_rougier_as_a_rule_and_as_a_comparison(data_dir, system):
    values = [(-10, -6, -5, 0, 6, 14), (-8, -4, 0)]
    scores = {"column": "BCS", "groups": [[1.5], [2], [2.5], [3], [3.5], [4]]}
    add = {"BCS": {"1.5": -10, "2": -6, "2.5": -5, "3.5": 6, "4": 14}, "Age": {"<2": -8, "2-5": -4}}
    adjust = [part | {"values": v} for part, v in zip([scores, BOOK[1]], values, strict=True)]
    spec = spec_with(
        MILNER, adjust, loss="anaesthetic", compare=[{"formula": MILNER, "citation": "M", "add": add}]
    )
    rows = convert_dataset(dataset_of(spec, donkeys(data_dir)), spec, system)
    rule, _ = fit_rule(spec, rows)
    assert rule.estimate(rows.animals, exact=True) == approx(evaluate_comparison(spec, spec.compare[0], rows))
    assert loss_of(rule, rows) <= 1.02 * loss_of(rule, rows, exact=True)
    if system == "metric":
        errors = percent_error(rows.actual, rule.estimate(rows.animals))
        assert loss_of(rule, rows) == approx(59.94, abs=0.005)
        assert (np.sum(np.abs(errors) <= 10), np.sum(errors < -10)) == (502, 20)


def test_the_two_heart_rate_formulas(data_dir):
    spec = spec_of("hrmax", ["age"])
    rows = dataset_of(spec, pd.read_csv(data_dir / "heartrate.csv"))
    for formula, rmse in (("220 - age", 8.3), ("208 - 0.7 * age", 7.5)):
        misses = rows.actual - evaluate_comparison(spec, CompareSpec(formula=formula, citation="A"), rows)
        assert np.sqrt(np.mean(misses**2)) == approx(rmse, abs=0.05)
