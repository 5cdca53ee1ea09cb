"""A shape is an equation whose numbers are not known yet.

Its numbers are kept in one order: the constant, each curve's coefficients, each adjustment's effects.
Whatever multiplies the estimate (a log link's factor, a multiplying effect) is kept as its log.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import floor, log
from typing import Literal, NamedTuple

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Adjustment, Equation, Floats, Ints, Link, Measure
from fieldcard.rule.digits import MAX_DIGITS, magnitude, significant
from fieldcard.rule.expression.build import Term, build_form
from fieldcard.rule.forms import FORMS
from fieldcard.rule.units import convert
from fieldcard.spec import Spec

EXACT_DIGITS = 10
DEFAULT_DEGREE = 2


class Factor(NamedTuple):
    """This is a number to multiply by, or to divide by where that is easier to key, as in "÷ 3800"."""

    value: float
    divides: bool = False


@dataclass(frozen=True)
class MeasureCurve:
    """This says how one measure enters the equation."""

    column: str
    degree: int = 1  # 0 for its log
    origin: float = 0
    knots: tuple[float, ...] = ()
    centre: float = 0  # if it is set, the powers are of ln(measure ÷ centre)

    @property
    def kind(self) -> str:
        if self.centre:
            return "log-polynomial"
        return "spline" if self.knots else {0: "log", 1: "line"}.get(self.degree, "polynomial")

    @property
    def size(self) -> int:
        return max(self.degree, 1) + len(self.knots)

    def expand(self, x: Floats) -> list[Floats]:
        """Return what each of the curve's numbers multiplies."""
        if not self.degree:
            return [np.log(x)]
        counted = np.log(x / self.centre) if self.centre else x - self.origin
        powers = [counted**power for power in range(1, self.degree + 1)]
        return powers + [np.maximum(x - knot, 0) ** self.degree for knot in self.knots]

    def build_term(self, numbers: Sequence[Factor]) -> Term:
        values, count = tuple(number.value for number in numbers), max(self.degree, 1)
        logged, divides = not self.degree, numbers[0].divides
        powers, bends = values[:count], values[count:]
        return Term(self.column, powers, logged, divides, self.origin, self.knots, bends, self.centre)


@dataclass(frozen=True)
class Grouping:
    """These are an adjustment's groups, ready to be fitted. Each group but the baseline takes one number."""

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
        return self.group_of_level[rows.animals.levels[self.column].codes]


@dataclass(frozen=True)
class Shape:
    link: Link
    curves: tuple[MeasureCurve, ...]
    groupings: tuple[Grouping, ...] = ()
    adjust: Literal["add", "multiply"] = "add"

    @property
    def form(self) -> str:
        """A shape is named by its link, and by the least simple of its curves."""
        kinds = {curve.kind for curve in self.curves}
        names = [name for name, parts in FORMS.items() if parts.link == self.link]
        return next((name for name in reversed(names) if FORMS[name].curve in kinds), names[0])

    @property
    def base_size(self) -> int:
        return 1 + sum(curve.size for curve in self.curves)

    @property
    def size(self) -> int:
        return self.base_size + sum(grouping.size for grouping in self.groupings)

    def expand(self, rows: Dataset) -> list[Floats]:
        return [part for curve in self.curves for part in curve.expand(rows.animals.measures[curve.column])]

    def find_groups(self, rows: Dataset) -> list[Ints]:
        return [grouping.find_groups(rows) for grouping in self.groupings]

    @property
    def logged(self) -> list[bool]:
        """Say for each number whether it is kept as its log."""
        effects = [self.adjust == "multiply"] * (self.size - self.base_size)
        return [self.link == "log", *[False] * (self.base_size - 1), *effects]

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


def make_curve(
    form: str, measure: Measure, spec: Spec, rows: Dataset, degree: int | None = None
) -> MeasureCurve:
    link, kind = FORMS[form]
    if kind == "log":
        return MeasureCurve(measure.column, 0)
    if kind == "line":
        # e to the power of a calendar year is beyond any calculator.
        return MeasureCurve(measure.column, 1, _choose_origin(measure, 10 if link == "log" else 1000))
    degree = degree or spec.model.degree or DEFAULT_DEGREE
    if kind == "log-polynomial":
        # Of degree 1 it is a power, which takes fewer keys.
        if degree == 1:
            return MeasureCurve(measure.column, 0)
        return MeasureCurve(measure.column, degree, centre=_choose_centre(measure))
    knots = choose_knots(measure, spec, rows) if kind == "spline" else ()
    return MeasureCurve(measure.column, degree, _choose_origin(measure, 30 ** (1 / degree)), knots)


def choose_knots(measure: Measure, spec: Spec, rows: Dataset) -> tuple[float, ...]:
    """Give the first measure the stated knots, and any other its quartiles."""
    first, stated, x = spec.measure[0], spec.model.knots, rows.animals.measures[measure.column]
    if stated and measure.column == first.column:
        return tuple(sorted({significant(convert(knot, first.unit, measure.unit), 10) for knot in stated}))
    quartiles = {significant(knot, 10) for knot in np.quantile(x, [0.25, 0.5, 0.75])}
    return tuple(sorted(knot for knot in quartiles if x.min() < knot < x.max()))


def _choose_centre(measure: Measure) -> float:
    """Find the roundest number near the middle of the range, on a log scale, so that few terms cancel."""
    if measure.low <= 0:
        return 1  # it has no log, which solving will report
    middle, span = (measure.low * measure.high) ** 0.5, log(measure.high / measure.low)
    rounded = (significant(middle, digits) for digits in range(1, MAX_DIGITS + 1))
    return next((centre for centre in rounded if abs(log(centre / middle)) <= span / 4), middle)


def _choose_origin(measure: Measure, reach: float) -> float:
    """Count from zero, unless that is over `reach` spans away: terms would cancel, and need many digits."""
    span = measure.high - measure.low
    if max(abs(measure.low), abs(measure.high)) <= reach * span:
        return 0
    unit = 10.0 ** magnitude(span)
    return significant(floor(measure.low / unit + 1e-9) * unit, 12)
