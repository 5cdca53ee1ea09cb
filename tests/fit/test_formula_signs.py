import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldcard.errors import InputError
from fieldcard.fit.published import build_formula_rule
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule.expression.parser import parse_formula
from fieldcard.rule.expression.tree import evaluate
from fieldcard.verify.compare_formulas import check_comparisons
from tests.fit.herds import BOOK, at, dataset_of, herd, spec_of


def rule_of(formula, a, b=(1, 2)):
    measures = [{"column": "a", "range": a}, {"column": "b", "range": b}]
    return build_formula_rule(spec_of("y", measures, formula=formula, citation="A"))


@pytest.mark.parametrize(
    ("formula", "a", "b", "point", "answer"),
    [
        ("(a - b)^2", (10, 20), (30, 40), (15, 35), 400),
        ("(a - b)^2", (10, 20), (12, 40), (15, 35), 400),
        ("(a - b)^2", (10, 20), (12, 40), (20, 13), 49),
        ("a^2", (-5, 5), (1, 2), (-3,), 9),
        ("(a - 2)^2", (0, 10), (1, 2), (0,), 4),
        ("a^3", (-5, -1), (1, 2), (-3,), -27),
        ("sqrt(a^2)", (-5, 5), (1, 2), (-3,), 3),
        ("(a^2)^0.5 + b", (-5, 5), (1, 2), (-3, 1), 4),
        ("-(a^2)", (1, 5), (1, 2), (3,), -9),
    ],
)
def test_a_power_of_something_negative(formula, a, b, point, answer):
    rule = rule_of(formula, a, b)
    assert at(rule, *point, exact=False) == pytest.approx(answer)
    assert find_sense_problem(rule, None) is None


@pytest.mark.parametrize("formula", ["ln(a^2)", "sqrt(a)^2", "a + a / a"])
def test_a_law_that_holds_only_above_zero_is_not_used_below_it(formula):
    rule_of(formula, (1, 5))
    with pytest.raises(InputError, match="Narrow the `range`"):
        rule_of(formula, (-5, 5))


FORMULAS = st.recursive(
    st.sampled_from(["a", "b", "a", "2", "(-3)"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("({})^{}".format, inner, st.sampled_from(["2", "3", "0.5", "-1", "-2"]))
        | st.builds("{}({})".format, st.sampled_from(["ln", "sqrt", "-"]), inner)
    ),
    max_leaves=4,
)
RANGES = st.sampled_from([(1, 9), (0, 9), (-4, 9), (-9, -1)])


@settings(max_examples=250, deadline=None)
@given(FORMULAS, RANGES, RANGES)
def test_a_rule_equals_its_formula_whatever_the_signs(formula, a, b):
    try:
        rule = rule_of(formula, a, b)
    except InputError:
        return
    random = np.random.RandomState(0)
    values = {"a": random.uniform(*a, 20), "b": random.uniform(*b, 20)}
    found = rule.exact(values, [])
    assert found == pytest.approx(
        evaluate(parse_formula(formula, "ab"), values), rel=1e-6, abs=1e-5, nan_ok=True
    )


@pytest.mark.parametrize(
    ("compare", "cause"),
    [
        ({"formula": "grith * 2"}, 'Did you mean "girth"'),
        ({"add": {"Aeg": {"<2": 1}}}, "not one of the adjustments"),
        ({"add": {"Age": {"2-6": 1}}}, 'not a level of "Age"'),
    ],
)
def test_a_broken_comparison_is_reported_without_data(compare, cause):
    spec = spec_of("weight", ["girth"], BOOK, compare=[{"formula": "girth", "citation": "A"} | compare])
    with pytest.raises(InputError, match=cause):
        check_comparisons(spec)


def test_a_comparison_of_a_level_that_the_data_lack():
    compare = {"formula": "girth", "citation": "A", "add": {"pen": {"A": 1, "z": 2}}}
    spec = spec_of("weight", ["girth"], ["pen"], compare=[compare])
    check_comparisons(spec)
    with pytest.raises(InputError, match='"z" is not a level'):
        check_comparisons(spec, dataset_of(spec, herd()))


@pytest.mark.parametrize(
    ("formula", "form"),
    [
        ("2 * a + b", "linear"),
        ("a^2 * b / 7", "power"),
        ("a^2 * exp(b)", "power"),
        ("3 * exp(a / 9 - b)", "exponential"),
        ("(10 * ln(a) + ln(b) + 2)^2", "root-log"),
        ("(a + 3) * (b + 1) / 7", "formula"),
        ("a^2 + b", "formula"),
    ],
)
def test_a_formula_is_named_for_a_form_only_if_it_has_that_form(formula, form):
    assert rule_of(formula, (1, 5)).form == form
