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
    def size(self) -> int:
        return max(self.degree, 1) + len(self.knots)

    @property
    def straight(self) -> bool:
        return self.degree == 1 and not self.knots and not self.origin

    def basis(self, x: Floats) -> list[Floats]:
        if not self.degree:
            return [np.log(x)]
        powers = [(x - self.origin) ** power for power in range(1, self.degree + 1)]
        return powers + [np.maximum(x - knot, 0) ** self.degree for knot in self.knots]

    def term(self, numbers: Sequence[Factor]) -> Term:
        values, count = tuple(number.value for number in numbers), max(self.degree, 1)
        logged, divides = not self.degree, numbers[0].divides
        return Term(self.column, values[:count], logged, divides, self.origin, self.knots, values[count:])


@dataclass(frozen=True)
class Effects:
    """An adjustment's tick boxes, and which fitted effect each one takes."""

    adjustment: Adjustment
    slots: tuple[int, ...]  # for each group; -1 where it changes nothing
    group_of_level: Ints = field(compare=False)
    hidden: float = 0  # numbers spent on choosing the groups, which cross-validating the result cannot see

    @property
    def column(self) -> str:
        return self.adjustment.column

    @property
    def size(self) -> int:
        return max(self.slots) + 1

    def groups(self, rows: Dataset) -> Ints:
        """Each row's group."""
        return self.group_of_level[rows.animals.levels[self.column].codes]


@dataclass(frozen=True)
class Shape:
    link: Link
    curves: tuple[Curve, ...]
    groupings: tuple[Effects, ...] = ()
    adjust: Literal["add", "multiply"] = "add"

    @property
    def base_size(self) -> int:
        return 1 + sum(curve.size for curve in self.curves)

    @property
    def size(self) -> int:
        return self.base_size + sum(grouping.size for grouping in self.groupings)

    @property
    def form(self) -> str:
        if self.link == "sqrt":
            return "root-log"
        if self.link == "log":
            return "exponential" if all(curve.degree for curve in self.curves) else "power"
        if any(curve.knots for curve in self.curves):
            return "spline"
        return "polynomial" if any(curve.degree > 1 for curve in self.curves) else "linear"

    def groups(self, rows: Dataset) -> list[Ints]:
        return [grouping.groups(rows) for grouping in self.groupings]

    def logged(self) -> list[bool]:
        """For each number, whether it is kept as its log."""
        effects = [self.adjust == "multiply"] * (self.size - self.base_size)
        return [self.link == "log", *[False] * (self.base_size - 1), *effects]

    def exact(self, numbers: Floats) -> Equation:
        values = [exp(v) if log else v for v, log in zip(numbers, self.logged(), strict=True)]
        return self.equation([Factor(significant(value, EXACT_DIGITS)) for value in values])

    def equation(self, printed: Sequence[Factor]) -> Equation:
        """From the numbers as they are printed, none of them a log."""
        rest = iter(printed[1:])
        terms = tuple(curve.term(list(islice(rest, curve.size))) for curve in self.curves)
        effects = []
        for grouping in self.groupings:
            values = [*(number.value for number in islice(rest, grouping.size)), float(self.adjust != "add")]
            effects.append(tuple(values[slot] for slot in grouping.slots))
        constant, factor = (0.0, printed[0]) if self.link == "log" else (printed[0].value, Factor(1))
        return Equation(build_form(self.link, constant, terms, *factor), tuple(effects), self.adjust)
