"""The steps of random equations, typed key by key on calculators that share no code with the product."""

import math
import operator
import random
import re
from types import SimpleNamespace

import numpy as np
import pytest

from fieldcard.aids.sample_animals import sample_animals
from fieldcard.aids.steps.steps import Steps
from fieldcard.rule import Adjustment, Group
from fieldcard.rule.expression.keys import BandChoice, write_keys
from fieldcard.rule.expression.tree import Call, evaluate, walk
from tests.aids.steps.test_steps import rule_of
from tests.equations import curve, linear, logged, make_equation

OPERATIONS = {"+": operator.add, "−": operator.sub, "×": operator.mul, "÷": operator.truediv, "xʸ": math.pow}
FUNCTIONS = {"ln": math.log, "eˣ": math.exp, "√": math.sqrt}


class Pocket:
    """It works left to right, and its functions are pressed after the number."""

    def __init__(self, repeats):
        self.repeats, self.window, self.left, self.waiting, self.last = repeats, 0.0, 0.0, None, None

    def work(self, line):
        before = None
        for key in re.sub(r"(ln|eˣ|√) ([\d.]+(?: ±)?)", r"\2 \1", line).split():
            if key in FUNCTIONS:
                self.window = FUNCTIONS[key](self.window)
            elif key == "±":
                self.window = -self.window
            elif key in OPERATIONS or key == "=":
                if self.waiting and before not in OPERATIONS:
                    self.last = self.waiting, self.window
                    self.window = self.waiting(self.left, self.window)
                elif key == "=" and self.repeats and self.last:
                    self.window = self.last[0](self.window, self.last[1])
                self.left, self.waiting = self.window, OPERATIONS.get(key)
            else:
                self.window = float(key)
            before = key
        return self.window


class School:
    """It reads a formula up to each "=". A function or a power opens a bracket that only "=" closes."""

    window = 0.0

    def work(self, line):
        for part in line.split("=")[:-1]:
            text = re.sub(r"([\d.]+) ±", r"(-\1)", part.strip())
            text = f"({self.window!r}) {text}" if text.split()[0] in OPERATIONS else text
            text = text.replace("xʸ", "**(").replace("ln", "log(").replace("eˣ", "exp(").replace("√", "sqrt(")
            text = text.translate(str.maketrans("−×÷", "-*/"))
            self.window = eval(text + ")" * (text.count("(") - text.count(")")), vars(math).copy())
        return self.window


def follow(steps, calculator, boxes):
    """Do as the card says: use the sign key only if it tells you to."""
    negative = "{:.12f} ±" if steps.needs_sign_key else "− {:.12f}"

    def typed(key):
        if key.kind != "box":
            return key.text
        return (negative if boxes[key.text] < 0 else "{:.12f}").format(abs(boxes[key.text]))

    for step in filter(None, (*steps.work, steps.total)):
        lines = [step]
        if isinstance(step, BandChoice):
            lines = next(band.lines for band in step.bands if band.low <= boxes[step.box] <= band.high)
            assert {line.into for line in lines} <= {line.into for line in step.longest}
        for line in lines:
            assert line.into not in boxes and all(key.text != "=" for key in line.keys)
            boxes[line.into] = calculator.work(" ".join([*map(typed, line.keys), "="]))
    return boxes[steps.answer]


def random_rule(form, chance):
    def number():
        return chance.choice([-1, 1]) * chance.choice([0.05, 0.3, 0.7, 1, 1, 2])

    def bent(knots=()):
        coefficients = tuple(number() for _ in range(chance.randint(1, 3)))
        return curve(coefficients, chance.choice([0, 4]), knots, tuple(number() for _ in knots))

    link, term = {
        "linear": ("identity", lambda: linear(number(), chance.random() < 0.3)),
        "polynomial": ("identity", bent),
        "spline": ("identity", lambda: bent((4, 6.5))),
        "exponential": ("log", lambda: linear(number() / 10)),
        "power": ("log", lambda: logged(number())),
        "root-log": ("sqrt", lambda: logged(number())),
        "formula": ("identity", lambda: chance.choice([logged(number()), linear(number()), bent()])),
    }[form]
    terms = tuple(term() for _ in range(chance.randint(1, 3)))
    adjust, effects = chance.choice([("add", ()), ("add", ((0, -6),)), ("multiply", ((1, 0.9),))])
    factor, divides = chance.choice([1, 1, 0.9, 93]), chance.random() < 0.3
    constant = 15 if link == "sqrt" else chance.choice([0, number(), 2])
    equation = make_equation(
        link, constant, terms, factor=factor, divides=divides, adjust=adjust, effects=effects
    )
    low = 2 if any(each.logged for each in terms) else chance.choice([2, -8])
    return adjusted_rule(equation, low)


def adjusted_rule(equation, low):
    sex = Adjustment("Sex", (Group(("doe",)), Group(("buck",))), 0)
    return rule_of(equation, low, adjustments=(sex,) * len(equation.effects))


@pytest.mark.parametrize(
    "form", ["linear", "polynomial", "spline", "exponential", "power", "root-log", "formula"]
)
def test_the_steps_work_as_typed_on_calculators_that_are_never_cleared(form):
    chance, calculators = random.Random(1), [Pocket(repeats=False), Pocket(repeats=True), School()]
    for _ in range(12):
        rule = random_rule(form, chance)
        steps, animals = Steps.of(rule), sample_animals(rule, 6)
        given, expected = steps.boxes(animals), rule.estimate(animals)
        assert steps.disagreements(animals) == 0
        for row in np.flatnonzero(np.isfinite(expected)):
            for calculator in calculators:
                boxes = {letter: float(given[letter][row]) for letter in (*steps.measures, *steps.effects)}
                assert follow(steps, calculator, boxes) == pytest.approx(expected[row], rel=1e-5, abs=1e-5)


@pytest.mark.parametrize(
    ("equation", "low", "needed"),
    [
        (make_equation("identity", 50, (linear(2),)), -5, True),  # a temperature
        (make_equation("identity", -50, (linear(2),)), 2, False),  # only the answer is negative
        (make_equation("log", 0, (linear(-0.2),)), 2, False),  # it divides by e to a positive power
        (make_equation("identity", 290, (curve((-6.4, 0.037)),)), 2, False),  # each term is positive
        (make_equation("identity", 0, (curve((1, 2), 5),)), 2, True),  # the distance from an origin
        (make_equation("identity", 1, (linear(2),), effects=((0, -6),)), 2, False),  # "+ −6" works
    ],
)
def test_the_sign_key_is_needed_only_where_the_minus_key_will_not_do(equation, low, needed):
    assert Steps.of(adjusted_rule(equation, low)).needs_sign_key == needed


def random_tree(chance, depth):
    if not depth:
        return chance.choice(["a", "b", "a", "b", 1.0, 2.0, 0.7, -3.0])
    operation = chance.choice([*"++−−××÷^", "ln", "ln", "exp"])
    sides = [random_tree(chance, depth - 1), random_tree(chance, chance.randrange(depth))]
    if operation == "^":
        return Call("^", (sides[0], chance.choice([2.0, 3.0, 0.5, 1.5, -1.0])))
    chance.shuffle(sides)
    return Call(operation, tuple(sides[: 1 if operation.isalpha() else 2]))


def test_the_keys_of_any_tree_give_its_value():
    chance, point, checked = random.Random(2), {"a": np.array([3.5]), "b": np.array([1.25])}, 0
    for _ in range(1500):
        tree = random_tree(chance, chance.randint(2, 4))
        if not all(1e-3 < abs(np.max(evaluate(node, point))) < 1e4 for node in walk(tree)):
            continue
        working = write_keys(tree, {"a": (3, 4), "b": (1, 2)})
        steps = SimpleNamespace(work=working.work, total=None, answer=working.result, needs_sign_key=True)
        for calculator in (Pocket(repeats=False), Pocket(repeats=True), School()) * bool(working.work):
            found = follow(steps, calculator, {"A": 3.5, "B": 1.25})
            assert found == pytest.approx(np.max(evaluate(tree, point)), rel=1e-6), tree
        checked += 1
    assert checked > 500
