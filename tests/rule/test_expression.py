"""Each walk over an expression agrees with plain arithmetic."""

from random import Random

import numpy as np
import pytest

from fieldcard.aids.steps.steps import Steps
from fieldcard.errors import InputError
from fieldcard.fit.formula_checks import check_angles
from fieldcard.rule import Equation
from fieldcard.rule.expression.build import multiply_through
from fieldcard.rule.expression.conversion import convert_equation
from fieldcard.rule.expression.parser import FormulaError, parse_formula
from fieldcard.rule.expression.simplify import factor_out, fold_numbers, simplify
from fieldcard.rule.expression.split import split_into_parts
from fieldcard.rule.expression.text import write_expression
from fieldcard.rule.expression.tree import evaluate
from tests.aids.made_up import animals, rule_of
from tests.equations import curve, make_equation

RANGES = {"a": (2, 5), "b": (1, 3)}
VALUES = {
    name: np.random.RandomState(low).uniform(low, high, 12).round(2) for name, (low, high) in RANGES.items()
}
NAMES = {name: getattr(np, name) for name in ("exp", "sqrt", "abs", "sin", "cos", "pi")} | {"ln": np.log}
NAMES |= {"min": np.minimum, "max": lambda *values: np.max(np.broadcast_arrays(*values), axis=0)}


def random_formula(chance, depth=3):
    if not depth:
        return chance.choice(["a", "b", "a", "b", "2", "0.7", "15"])
    x, y = random_formula(chance, depth - 1), random_formula(chance, chance.randrange(depth))
    shapes = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "({})**2", "({})**1.5", "(-{})", "ln({})"]
    others = ["min({}, {})", "max({}, {}, 2)", "abs({})", "sin({})", "cos({} * pi / 180)", "(1.3)**({} / 9)"]
    return chance.choice([*shapes, *shapes, "exp({} / 20)", "sqrt({})", *others]).format(x, y)


@pytest.fixture(scope="module")
def formulas():
    """Each has the answers that Python itself gives."""
    chance, found = Random(0), []
    while len(found) < 150:
        text = random_formula(chance)
        with np.errstate(all="ignore"):
            try:
                answers = eval(text, NAMES | VALUES)
            except ZeroDivisionError:
                continue
        if (
            np.ndim(answers)
            and np.isrealobj(answers)
            and (np.abs(answers) < 1e5).all()
            and np.ptp(answers) > 1e-3
        ):
            found.append((text, answers))
    return found


def test_parsing_simplifying_writing_and_scaling_keep_the_value(formulas):
    for text, answers in formulas:
        tree = parse_formula(text, "ab")
        for each in (
            tree,
            simplify(tree),
            factor_out(tree),
            fold_numbers(tree),
            parse_formula(write_expression(simplify(tree), {}), "ab"),
        ):
            assert evaluate(each, VALUES) == pytest.approx(answers, rel=1e-7, abs=1e-7), text
        assert evaluate(multiply_through(tree, 100), VALUES) == pytest.approx(
            100 * answers, rel=1e-7, abs=1e-7
        )


def test_a_split_adds_up_to_its_expression(formulas):
    splits = [(split_into_parts(simplify(parse_formula(t, "ab")), RANGES), t, a) for t, a in formulas]
    assert sum(split is not None for split, *_ in splits) > 100
    for split, text, answers in splits:
        if split:
            found = split.result(split.total(list(VALUES.values())))
            assert found == pytest.approx(answers, rel=2e-4, abs=1e-4 * np.ptp(answers)), text


@pytest.mark.parametrize(
    ("formula", "splits"),
    [
        ("a * b / (a + b)", True),
        ("a * b + 2 * a - b", True),
        ("(1 + a / 50)^b", True),
        ("(a + b) / (1 + a * b / 100)", True),
        ("(a^2 + b^2) / (a + b)", False),
        ("a * b + a^2", False),
        ("a * b + a^2 / 50", False),
    ],
)
def test_parts_are_found_however_the_formula_hides_them(formula, splits):
    assert (split_into_parts(parse_formula(formula, "ab"), RANGES) is not None) == splits


def test_a_change_of_units_keeps_the_value(formulas):
    units = {"a": ("cm", "in"), "b": ("°C", "°F")}
    given = {"a": VALUES["a"] / 2.54, "b": VALUES["b"] * 1.8 + 32}
    for text, answers in formulas:
        converted = convert_equation(Equation(parse_formula(text, "ab")), ("kg", "lb"), units)
        assert converted(given, []) * 0.45359237 == pytest.approx(answers, rel=1e-6, abs=1e-6), text


def test_the_keys_give_the_value_on_every_calculator(formulas):
    accepted, herd = 0, animals(*VALUES.values())
    for text, answers in formulas:
        try:
            steps = Steps.of(rule_of(text, RANGES.values()))
        except InputError:
            continue
        accepted += 1
        assert steps.read(herd) == pytest.approx(answers, rel=1e-3, abs=1e-3), text
        assert steps.disagreements(herd) == 0, text
    assert accepted > 90


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("b / (a - 3.1234)", "a is 3.123, since it divides by zero"),
        ("b + 1 / (a^2 - 6.2 * a + 9.61)", "a is 3.1, since it divides by zero"),
        ("b * abs(a - 3.3)^-0.5", "a is 3.3, since it divides by zero"),
        ("1 / ((a - 3.3)^2 + (b - 1.7)^2)", "a is 3.3 and b is 1.7, since it divides by zero"),
        ("ln(a - 2) + b", "a is 2, since it takes the log of zero"),
        ("sqrt((a - 3.31)^2 - 0.00001) + b", "a is 3.31, since it takes a root of a negative number"),
        ("a + tan(b)", "b is 1.571, since it takes the tangent of a right angle"),
    ],
)
def test_a_gap_inside_the_ranges_is_refused_by_its_place(formula, message):
    with pytest.raises(InputError, match=f"no number where {message}"):
        rule_of(formula, RANGES.values())


@pytest.mark.parametrize(
    "formula", ["b / (1 + exp(4 * a - 8))", "b / ((a - 3.3)^2 + 0.001)", "b * sqrt(a - 2)"]
)
def test_a_divisor_that_is_small_but_never_zero_is_no_gap(formula):
    assert np.isfinite(rule_of(formula, RANGES.values()).estimate(animals(*VALUES.values()))).all()


def test_degrees_are_never_taken_for_radians():
    check_angles(parse_formula("b * sin(a * pi / 180) + cos(b)", "ab"), {"a": "°", "b": "rad"}, RANGES)
    with pytest.raises(FormulaError, match=r"a is in degrees.* Write a \* pi / 180"):
        check_angles(parse_formula("b * sin(2 * a)", "ab"), {"a": "Degrees", "b": ""}, RANGES)


def test_a_splines_bands_are_the_spline():
    x = np.array([12.0, 27, 50])
    spline = make_equation("identity", 7, [curve((3, -0.5, 0.01), 10, (20, 35), (0.02, -0.04))])
    bends = 0.02 * np.maximum(x - 20, 0) ** 3 - 0.04 * np.maximum(x - 35, 0) ** 3
    assert spline({"x0": x}, []) == pytest.approx(np.polyval([0.01, -0.5, 3, 7], x - 10) + bends)
