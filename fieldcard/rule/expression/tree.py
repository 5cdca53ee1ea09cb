"""An expression is a tree. These walks evaluate it, look into it and change it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Discriminator, Tag

from fieldcard.rule.animals import Floats
from fieldcard.rule.expression.operations import OPERATIONS


@dataclass(frozen=True)
class Call:
    operation: str
    operands: tuple["Expression", ...]

    def __post_init__(self) -> None:
        if self.operation not in OPERATIONS or len(self.operands) != OPERATIONS[self.operation].operands:
            raise ValueError(f'there is no operation "{self.operation}" on {len(self.operands)} operands')


@dataclass(frozen=True)
class Piecewise:
    """This holds one expression for each band of a measure. A knot belongs to the band above it."""

    column: str
    knots: tuple[float, ...]
    operands: tuple["Expression", ...]

    def __post_init__(self) -> None:
        if len(self.operands) != len(self.knots) + 1:
            raise ValueError("a piecewise expression needs one more piece than it has knots")


# Text is the column of a measure. Trying each class on a saved node would double the work at every level.
Expression = Annotated[
    Annotated[float | str, Tag("leaf")] | Annotated[Call, Tag("call")] | Annotated[Piecewise, Tag("pieces")],
    Discriminator(lambda node: ("pieces" if "knots" in node else "call") if type(node) is dict else "leaf"),
]
Ranges = Mapping[str, tuple[float, float]]  # the least and greatest value of each measure


def call(operation: str, *operands: Expression) -> Call:
    return Call(operation, operands)


def evaluate(expression: Expression, measures: Mapping[str, Floats]) -> Floats:
    """Work the expression out for many animals at once. What has no answer is NaN or infinite."""

    def value(node: Expression) -> Floats:
        match node:
            case Call(operation, operands):
                return OPERATIONS[operation].apply(*map(value, operands))
            case Piecewise(column, knots, (first, *later)):
                found = value(first)
                for knot, piece in zip(knots, later, strict=True):
                    found = np.where(measures[column] < knot, found, value(piece))
                return found
        return np.asarray(measures[node] if isinstance(node, str) else node, dtype=np.float64)

    with np.errstate(all="ignore"):
        return value(expression)


def sample_grid(ranges: Ranges) -> dict[str, Floats]:
    """Return about 2,500 points that take in every corner of the ranges, and zero where a range holds it."""
    count = max(int(2500 ** (1 / len(ranges))), 2)
    axes = [np.append(np.linspace(low, high, count), np.clip(0, low, high)) for low, high in ranges.values()]
    return {column: x.ravel() for column, x in zip(ranges, np.meshgrid(*axes), strict=True)}


def find_least(expression: Expression, ranges: Ranges) -> tuple[float, dict[str, float]]:
    """Return the least value within the ranges and its place, by closing in on the lowest point of a grid."""
    box = dict(ranges)
    count = max(int(2500 ** (1 / len(ranges))), 2)
    for _ in range(int(30 / np.log(max(count - 1, 4) / 3)) + 1):
        points = sample_grid(box)
        values = evaluate(expression, points) + np.zeros_like(next(iter(points.values())))
        lowest = int(np.argmin(values))  # NaN counts as the lowest
        place = {column: float(x[lowest]) for column, x in points.items()}
        for column, (low, high) in box.items():
            reach, (least, most) = 1.5 * (high - low) / (count - 1), ranges[column]
            box[column] = max(least, place[column] - reach), min(most, place[column] + reach)
    return float(values[lowest]), place


def find_extremes(expression: Expression, ranges: Ranges) -> tuple[float, float]:
    return find_least(expression, ranges)[0], -find_least(call("−", 0.0, expression), ranges)[0]


def reaches_zero(least: float, most: float) -> bool:
    """Say whether extremes take in zero. A search stops a hair from a zero that a formula only touches."""
    hair = 1e-9 * (most - least)
    return least - hair <= 0 <= most + hair


def walk(expression: Expression) -> Iterator[Expression]:
    """Yield the expression, and then every part of it."""
    yield expression
    for operand in expression.operands if isinstance(expression, Call | Piecewise) else ():
        yield from walk(operand)


def list_columns(expression: Expression) -> set[str]:
    named = (node.column if isinstance(node, Piecewise) else node for node in walk(expression))
    return {node for node in named if isinstance(node, str)}


def list_numbers(expression: Expression) -> list[float]:
    return [node for node in walk(expression) if isinstance(node, float)]


def rewrite(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """Apply a change to every node, from the leaves up."""
    if isinstance(expression, Call | Piecewise):
        operands = tuple(rewrite(operand, change) for operand in expression.operands)
        expression = replace(expression, operands=operands)
    return change(expression)


def substitute(expression: Expression, parts: Mapping[Expression, Expression]) -> Expression:
    return rewrite(expression, lambda node: parts.get(node, node))
