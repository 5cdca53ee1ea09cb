import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldcard.aids.sample_animals import sample_animals
from fieldcard.aids.steps.calculator import (
    CHEAP,
    KINDS,
    REPEATING,
    SCIENTIFIC,
    Calculator,
    Key,
    cut_to_display,
)
from fieldcard.aids.steps.steps import Steps
from fieldcard.aids.trend import find_trends
from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.parts.names import name_range
from fieldcard.rule import Animals, Equation, Loss, Measure, Rule, Target
from fieldcard.rule.expression.keys import Line
from fieldcard.rule.expression.parser import parse_formula
from fieldcard.rule.expression.simplify import simplify
from fieldcard.rule.expression.tree import list_columns
from fieldcard.rule.wording import ColumnWording, Wording
from tests.equations import curve, linear, logged, make_equation


def rule_of(equation, low=2, high=9, adjustments=()):
    measures = tuple(
        Measure(f"x{i}", "", low, high, 0.5, 5)
        for i in range(int(max(list_columns(equation.expression), default="x0")[1]) + 1)
    )
    return Rule(
        "metric", "any", Loss("relative"), Target("y", "", False), measures, adjustments, equation, equation
    )


def keyed(text):
    return [Key("digits" if word[0].isdigit() else "key", word) for word in text.split()]


def press(text, kind=CHEAP):
    return Calculator(kind).work(keyed(text), {})


def written(rule):
    return [" ".join(key.text for key in line.keys) for line in Steps.of(rule).work]


def test_a_cheap_calculator_works_left_to_right():
    careless = "0 − 175 + 96 + 2 × 116"
    assert (press(careless), press(careless, SCIENTIFIC)) == (-8932, 153)
    assert press("116 × 2 + 96 − 175") == 153


def test_a_bare_equals_repeats_the_last_line_on_one_kind():
    bare, sound = "95 × 0.0216 = eˣ 2.052 = × 93", "95 × 0.0216 = 93 × eˣ 2.052"
    assert [round(float(press(bare, kind)), 2) for kind in KINDS] == [723.86, 723.86, 15.64]
    assert [round(float(press(sound, kind)), 2) for kind in KINDS] == [723.86] * 3


def test_a_function_pressed_before_its_number_takes_all_that_follows():
    assert press("ln 2 × 3", SCIENTIFIC) == pytest.approx(math.log(6))
    assert press("ln 2 × 3", REPEATING) == pytest.approx(3 * math.log(2))


@pytest.mark.parametrize("kind", KINDS)
def test_the_minus_key_is_not_a_sign_key(kind):
    typed = ["8 + − 6", "8 × − 6", "8 × 6 +/−", "4 + 4 = − 6 + 1"]
    assert [press(text, kind) for text in typed] == [2, 2, -48, 3]


def test_steps_that_depend_on_the_calculator_are_counted():
    rule = rule_of(make_equation("log", 0, (linear(0.2),), factor=93))
    steps, animals = Steps.of(rule), Animals({"x0": np.array([2, 5, 99, np.nan])}, {})
    bare = Line((Key("key", "eˣ"), Key("box", "B"), *keyed("= × 93")), "C")
    assert steps.disagreements(animals) == 0
    assert replace(steps, work=(steps.work[0], bare)).disagreements(animals) == 2
    assert Steps.of(rule_of(make_equation("log", 0, (linear(4),)))).disagreements(animals) == 1


def test_a_negative_number_typed_without_the_sign_key_is_counted(monkeypatch):
    steps = Steps.of(rule_of(make_equation("identity", 50, (linear(2),)), -10, 10))
    animals = Animals({"x0": np.array([-4, -1, 0, 3.0])}, {})
    assert steps.needs_sign_key and steps.disagreements(animals) == 0
    monkeypatch.setattr(Steps, "needs_sign_key", False)
    assert steps.disagreements(animals) == 2


@pytest.mark.parametrize(
    ("value", "shown"),
    [(2 / 3, 0.6666666), (-200 / 3, -66.666666), (0.1 + 0.2, 0.3), (99999999.9, 99999999), (1e-8, 0)],
)
def test_the_window_cuts_to_eight_digits(value, shown):
    assert cut_to_display(np.array(value)) == shown


def test_an_overflow_gives_no_answer():
    assert np.isnan(press("50000 × 2000 ÷ 10"))


@pytest.mark.parametrize(
    ("equation", "lines"),
    [
        (make_equation("identity", -177, (linear(2), linear(1))), ["A × 2 + B − 177"]),
        (make_equation("identity", 208, (linear(-0.7),)), ["A × 0.7", "208 − B"]),
        (make_equation("log", 0, (linear(0.02),), factor=93), ["A × 0.02", "93 × eˣ B"]),
        (make_equation("identity", -5, (logged(20),)), ["20 × ln A", "B − 5"]),
        (make_equation("identity", 290, (curve((-6.4, 0.037)),)), ["A × 6.4", "A × A × 0.037 + 290 − B"]),
        (
            make_equation("log", 0, (logged(2.12), logged(0.688)), factor=3801, divides=True),
            ["A xʸ 2.12", "B xʸ 0.688", "C × D ÷ 3801"],
        ),
    ],
)
def test_lines_are_what_a_person_would_write(equation, lines):
    assert written(rule_of(equation)) == lines


def formula_rule(text, low=50, high=130):
    return rule_of(Equation(simplify(parse_formula(text, ["x0", "x1"]))), low, high)


@pytest.mark.parametrize(
    ("formula", "lines"),
    [
        ("x0^2 * x1 / 300", ["A × A × B ÷ 300"]),
        ("sqrt(x0 * x1 / 3600)", ["A × B ÷ 3600", "1 × √ C"]),
        ("x0^1.5 / 3", ["A × √ A", "B ÷ 3"]),
        ("5 / sqrt(x0)", ["5 ÷ √ A"]),
        ("sqrt(x0) + 3", ["3 + √ A"]),
        ("sqrt(x0) - 3", ["1 × √ A", "B − 3"]),
        ("ln(x0)^2", ["1 × ln A", "B × B"]),
        ("55 * x0 - 0.7 * x0^2 + 4600", ["A × A × 0.7", "A × 55 + 4600 − B"]),
        ("400 * (1 - exp(-0.02 * x0))^3", ["A × 0.02", "1 ÷ eˣ B", "1 − C", "D × D × D × 400"]),
    ],
)
def test_a_formula_reads_like_a_sum(formula, lines):
    rule = formula_rule(formula)
    steps, animals = Steps.of(rule), sample_animals(rule, 40)
    assert written(rule) == lines and steps.disagreements(animals) == 0 and not steps.needs_sign_key
    np.testing.assert_allclose(steps.read(animals), rule.estimate(animals), rtol=1e-5)


@pytest.mark.parametrize(
    ("formula", "low", "high"),
    [
        ("900000 * x0^2 + 30 * x0", 0.00011, 0.00097),
        ("0.001 * x0^2 - 400 * x0", 390000, 410000),
        ("5 - exp(-0.5 * x0)", 1, 90),
        ("sqrt(x0 * x1) / 3000", 1, 3),
    ],
)
def test_a_plainer_shape_is_not_taken_where_it_would_overflow_or_lose_digits(formula, low, high):
    rule = formula_rule(formula, low, high)
    rule = replace(rule, measures=tuple(replace(m, step=low / 11) for m in rule.measures))
    animals = sample_animals(rule, 40)
    np.testing.assert_allclose(Steps.of(rule).read(animals), rule.estimate(animals), rtol=1e-4, atol=2e-7)


def test_the_root_key_is_on_any_calculator_but_may_follow_its_number():
    steps = Steps.of(formula_rule("sqrt(x0 * x1 / 3600)"))
    assert (steps.scientific_keys, steps.function_keys, steps.is_hard_work) == ([], ["√"], False)


def test_no_box_takes_a_letter_that_is_the_name_of_a_measure():
    columns = ColumnWording("y", "Volume"), ColumnWording("x0", "D (cm)"), ColumnWording("x1", "c")
    rule = replace(formula_rule("x0^2.1 * x1^0.7"), wording=Wording("Timber", columns))
    assert [line.into for line in Steps.of(rule).work] == ["E", "F", "G"]


def test_a_formula_with_more_boxes_than_letters_is_marked_too_long():
    rules = (formula_rule("+".join(f"ln(x0+{n})" for n in range(count))) for count in (10, 20))
    assert [Steps.of(rule).is_too_long for rule in rules] == [False, True]


def test_each_value_lies_in_one_band_of_a_spline():
    (choice,) = Steps.of(rule_of(make_equation("identity", 1, (curve((2,), 0, (4, 6), (1, 1)),)))).work
    words = Words(Language())
    named = [name_range(words, b.low, b.high, holds_high=b.holds_high).striptags() for b in choice.bands]
    assert named == ["2 – <4", "4 – <6", "6–9"]


def test_only_power_and_log_keys_are_called_scientific():
    assert Steps.of(rule_of(make_equation("log", 0, (logged(2.1),)))).scientific_keys == ["xʸ"]
    assert Steps.of(rule_of(make_equation("sqrt", 1, (logged(2),)))).scientific_keys == ["ln"]
    assert Steps.of(rule_of(make_equation("identity", 1, (curve((1, 2)),)))).scientific_keys == []


@pytest.mark.parametrize(
    ("terms", "hard"),
    [
        ((linear(2), linear(1)), False),
        ((curve((-6.4, 0.037)),), False),
        ((logged(20),), True),
        ((curve((2,), 0, (5,), (1,)),), True),
        ((curve((-6.4, 0.037)), curve((1.25, 0.012))), True),
    ],
)
def test_bands_scientific_keys_and_many_keys_are_hard_work(terms, hard):
    assert Steps.of(rule_of(make_equation("identity", 290, terms))).is_hard_work == hard


def test_there_is_no_estimate_outside_the_valid_range():
    steps = Steps.of(rule_of(make_equation("identity", 1, (linear(2),))))
    found = steps.read(Animals({"x0": np.array([1.9, 2, 9, 9.1, np.nan])}, {}))
    np.testing.assert_array_equal(found, [np.nan, 5, 19, np.nan, np.nan])


numbers = st.sampled_from([-2, -1, -0.5, -0.25, 0, 0.1, 0.5, 1, 2])


@st.composite
def curves(draw):
    knots = draw(st.sampled_from([(), (5,), (4, 6.5)]))
    coefficients = draw(st.lists(numbers, min_size=1, max_size=3))
    return curve(
        tuple(coefficients), draw(st.sampled_from([0, 2])), knots, tuple(draw(numbers) for _ in knots)
    )


@st.composite
def equations(draw):
    link = draw(st.sampled_from(["identity", "log", "sqrt"]))
    logs = st.builds(logged, numbers)
    term = (
        logs | st.builds(linear, st.sampled_from([-0.2, 0.1]))
        if link == "log"
        else logs | st.builds(linear, numbers.filter(bool), st.booleans()) | curves()
    )
    terms = tuple(draw(st.lists(term, min_size=1, max_size=4)))
    return make_equation(
        link, draw(numbers), terms, factor=draw(st.sampled_from([1, 0.9, 4])), divides=draw(st.booleans())
    )


@given(equations())
def test_any_equation_is_right_on_every_calculator(equation):
    rule = rule_of(equation)
    animals = sample_animals(rule, 40)
    steps, expected = Steps.of(rule), rule.estimate(animals) + np.zeros(40)
    fits = np.abs(expected) < 1e6
    assert steps.disagreements(animals) == np.isnan(steps.read(animals)).sum()
    np.testing.assert_allclose(steps.read(animals)[fits], expected[fits], rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("equation", "kind", "rising", "amount"),
    [
        (make_equation("identity", 148, (linear(-0.6198),)), "step", False, 0.62),
        (make_equation("log", 0, (linear(0.021579),)), "doubling", True, 32),
        (make_equation("log", 0, (logged(-1.6186),)), "percent", False, 1.6),
    ],
)
def test_trends_match_the_published_ones(equation, kind, rising, amount):
    assert find_trends(rule_of(equation))[0][1:4] == (kind, rising, amount)


def test_a_curve_that_turns_has_a_trend_on_each_side():
    found = find_trends(rule_of(make_equation("identity", 0, (curve((-10, 1)),))))
    assert [(t.rising, t.amount, t.end) for t in found] == [(False, 2, 5), (True, 5, 9)]


def test_a_power_law_in_millimetres_does_not_overflow():
    rule = rule_of(
        make_equation("log", 0, (logged(2.12), logged(0.688)), factor=2443000, divides=True), 700, 1340
    )
    animals = sample_animals(rule, 40)
    np.testing.assert_allclose(Steps.of(rule).read(animals), rule.estimate(animals), rtol=1e-5)


@pytest.mark.parametrize("slope", [0.00000142, 3e-12])
def test_a_tiny_slope_is_keyed_in_parts(slope):
    rule = rule_of(make_equation("identity", 0, (linear(slope),)), 1e7, 5e7)
    assert all(len(word.replace(".", "")) <= 8 for line in written(rule) for word in line.split())
    animals = sample_animals(rule, 40)
    np.testing.assert_allclose(Steps.of(rule).read(animals), rule.estimate(animals), rtol=1e-6, atol=2e-7)
