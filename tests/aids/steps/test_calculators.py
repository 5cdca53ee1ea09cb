"""The steps of random equations, typed key by key on calculators that share no code with the product."""

import math
import operator
import random
import re

import numpy as np
import pytest
from tests.aids.test_steps import rule_of

from fieldcard.aids.sample_animals import sample_animals
from fieldcard.aids.steps.keying import Choice
from fieldcard.aids.steps.steps import Steps
from fieldcard.rule import Adjustment, Equation, Factor, Group, Linear, Log, Polynomial

OPERATIONS = {"+": operator.add, "−": operator.sub, "×": operator.mul, "÷": operator.truediv, "xʸ": math.pow}
FUNCTIONS = {"ln": math.log, "eˣ": math.exp}


class Pocket:
    """It works left to right, and its functions are pressed after the number."""

    def __init__(self, repeats):
        self.repeats, self.window, self.left, self.waiting, self.last = repeats, 0.0, 0.0, None, None

    def work(self, line):
        before = None
        for key in re.sub(r"(ln|eˣ) ([\d.]+(?: ±)?)", r"\2 \1", line).split():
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
            text = text.replace("xʸ", "**(").replace("ln", "log(").replace("eˣ", "exp(")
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
        if isinstance(step, Choice):
            lines = next(band.lines for band in step.bands if band.low <= boxes[step.box] <= band.high)
        for line in lines:
            boxes[line.into] = calculator.work(" ".join([*map(typed, line.keys), "="]))
    return boxes[steps.answer]


def random_rule(form, chance):
    def number():
        return chance.choice([-1, 1]) * chance.choice([0.05, 0.3, 0.7, 1, 1, 2])

    def curve(knots=()):
        coefficients = tuple(number() for _ in range(chance.randint(1, 3)))
        return Polynomial(coefficients, chance.choice([0, 4]), knots, tuple(number() for _ in knots))

    link, term = {
        "linear": ("identity", lambda: Linear(Factor(number(), chance.random() < 0.3))),
        "polynomial": ("identity", curve),
        "spline": ("identity", lambda: curve((4, 6.5))),
        "exponential": ("log", lambda: Linear(Factor(number() / 10))),
        "power": ("log", lambda: Log(number())),
        "root-log": ("sqrt", lambda: Log(number())),
        "formula": ("identity", lambda: chance.choice([Log(number()), Linear(Factor(number())), curve()])),
    }[form]
    terms = tuple(term() for _ in range(chance.randint(1, 3)))
    adjust, effects = chance.choice([("add", ()), ("add", ((0, -6),)), ("multiply", ((1, 0.9),))])
    factor = Factor(chance.choice([1, 1, 0.9, 93]), chance.random() < 0.3)
    constant = 15 if link == "sqrt" else chance.choice([0, number(), 2])
    equation = Equation(link, constant, terms, factor=factor, adjust=adjust, effects=effects)
    low = 2 if any(isinstance(each, Log) for each in terms) else chance.choice([2, -8])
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
        (Equation("identity", 50, (Linear(Factor(2)),)), -5, True),  # a temperature
        (Equation("identity", -50, (Linear(Factor(2)),)), 2, False),  # only the answer is negative
        (Equation("log", 0, (Linear(Factor(-0.2)),)), 2, True),  # e to a negative power
        (Equation("identity", 0, (Polynomial((1, 2), 5),)), 2, True),  # the distance from an origin
        (Equation("identity", 1, (Linear(Factor(2)),), effects=((0, -6),)), 2, False),  # "+ −6" works
    ],
)
def test_the_sign_key_is_needed_only_where_the_minus_key_will_not_do(equation, low, needed):
    assert Steps.of(adjusted_rule(equation, low)).needs_sign_key == needed
