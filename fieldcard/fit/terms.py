"""An equation whose numbers are not known yet.

Its numbers are kept in one order: the constant, each curve's coefficients, each adjustment's effects.
Whatever multiplies the estimate (a log link's factor, a multiplying effect) is kept as its log.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import exp
from typing import Literal, NamedTuple

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Adjustment, Equation, Floats, Ints, Link
from fieldcard.rule.digits import significant
from fieldcard.rule.expression.build import Term, build_form

EXACT_DIGITS = 10


class Factor(NamedTuple):
    """A number to multiply by, or to divide by where that is easier to key, as in "÷ 3800"."""

    value: float
    divides: bool = False


@dataclass(frozen=True)
class Curve:
    """How one measure enters the equation."""

    column: str
    degree: int = 1  # 0 for its log
    origin: float = 0
    knots: tuple[float, ...] = ()

    @property
    def kind(self) -> str:
        return "spline" if self.knots else {0: "log", 1: "line"}.get(self.degree, "polynomial")

    @property
    def size(self) -> int:
        return max(self.degree, 1) + len(self.knots)

    @property
    def straight(self) -> bool:
        return self.degree == 1 and not self.knots and not self.origin

    def expand(self, x: Floats) -> list[Floats]:
        """Return what each of the curve's numbers multiplies."""
        if not self.degree:
            return [np.log(x)]
        powers = [(x - self.origin) ** power for power in range(1, self.degree + 1)]
        return powers + [np.maximum(x - knot, 0) ** self.degree for knot in self.knots]

    def build_term(self, numbers: Sequence[Factor]) -> Term:
        values, count = tuple(number.value for number in numbers), max(self.degree, 1)
        logged, divides = not self.degree, numbers[0].divides
        return Term(self.column, values[:count], logged, divides, self.origin, self.knots, values[count:])


@dataclass(frozen=True)
class Grouping:
    """An adjustment's groups, ready to be fitted. Each group but the baseline takes one number."""

    adjustment: Adjustment
    group_of_level: Ints = field(compare=False)
    hidden_numbers: float = 0  # spent on choosing the groups, which cross-validating the result cannot see

    @property
    def column(self) -> str:
        return self.adjustment.column

    @property
    def size(self) -> int:
        return len(self.adjustment.groups) - 1

    @property
    def effect_matrix(self) -> Floats:
        """Each group's effect is its row of this matrix times the numbers."""
        return np.delete(np.eye(self.size + 1), self.adjustment.baseline, axis=1)

    def find_groups(self, rows: Dataset) -> Ints:
        """Return each row's group."""
        return self.group_of_level[rows.animals.levels[self.column].codes]


@dataclass(frozen=True)
class Shape:
    """Everything about an equation but its numbers."""

    link: Link
    curves: tuple[Curve, ...]
    groupings: tuple[Grouping, ...] = ()
    adjust: Literal["add", "multiply"] = "add"

    @property
    def base_size(self) -> int:
        return 1 + sum(curve.size for curve in self.curves)

    @property
    def size(self) -> int:
        return self.base_size + sum(grouping.size for grouping in self.groupings)

    def find_groups(self, rows: Dataset) -> list[Ints]:
        return [grouping.find_groups(rows) for grouping in self.groupings]

    @property
    def logged(self) -> list[bool]:
        """For each number, whether it is kept as its log."""
        effects = [self.adjust == "multiply"] * (self.size - self.base_size)
        return [self.link == "log", *[False] * (self.base_size - 1), *effects]

    def build_exact_equation(self, numbers: Floats) -> Equation:
        values = [exp(v) if log else v for v, log in zip(numbers, self.logged, strict=True)]
        return self.build_equation([Factor(significant(value, EXACT_DIGITS)) for value in values])

    def build_equation(self, printed: Sequence[Factor]) -> Equation:
        """Build the equation from the numbers as they are printed, none of them a log."""
        rest = iter(printed[1:])
        terms = tuple(curve.build_term(list(islice(rest, curve.size))) for curve in self.curves)
        effects = []
        for grouping in self.groupings:
            values = [number.value for number in islice(rest, grouping.size)]
            values.insert(grouping.adjustment.baseline, float(self.adjust != "add"))
            effects.append(tuple(values))
        constant, factor = (0.0, printed[0]) if self.link == "log" else (printed[0].value, Factor(1))
        return Equation(build_form(self.link, constant, terms, *factor), tuple(effects), self.adjust)
