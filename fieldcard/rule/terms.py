"""What one measure adds to the equation. Each term holds the very numbers that are printed."""

from dataclasses import dataclass
from decimal import Decimal
from math import comb
from typing import Literal

import numpy as np

from fieldcard.rule.animals import Floats
from fieldcard.rule.digits import decimal


@dataclass(frozen=True)
class Factor:
    """A number to multiply by, or to divide by where that is easier to key: "÷ 3800"."""

    value: float
    divides: bool = False

    def __post_init__(self) -> None:
        if self.divides and not self.value:
            raise ValueError("cannot divide by 0")

    @property
    def multiplier(self) -> float:
        return 1 / self.value if self.divides else self.value


@dataclass(frozen=True)
class Linear:
    slope: Factor
    type: Literal["linear"] = "linear"

    def __call__(self, x: Floats) -> Floats:
        return self.slope.multiplier * x


@dataclass(frozen=True)
class Log:
    """A multiple of the natural log. Under a log link the coefficient is an exponent."""

    coefficient: float
    type: Literal["log"] = "log"

    def __call__(self, x: Floats) -> Floats:
        return self.coefficient * np.log(x)


@dataclass(frozen=True)
class Polynomial:
    """Powers 1 to degree of (x − origin). With knots it is a spline.

    Past each knot, `bend × (x − knot) ^ degree` is added, so the curve stays joined however it is rounded.
    """

    coefficients: tuple[float, ...]
    origin: float = 0
    knots: tuple[float, ...] = ()
    bends: tuple[float, ...] = ()
    type: Literal["polynomial"] = "polynomial"

    def __post_init__(self) -> None:
        if not self.coefficients or len(self.knots) != len(self.bends):
            raise ValueError("a polynomial needs a coefficient, and one bend for each knot")

    def __call__(self, x: Floats) -> Floats:
        total = np.asarray(np.polyval([*reversed(self.coefficients), 0], x - self.origin), dtype=np.float64)
        for knot, bend in zip(self.knots, self.bends, strict=True):
            total = total + bend * np.maximum(x - knot, 0) ** len(self.coefficients)
        return total

    def pieces(self) -> list[tuple[float, list[float]]]:
        """For each band, its start and its coefficients of (x − start), constant first."""
        start = decimal(self.origin)
        current = [Decimal(0), *map(decimal, self.coefficients)]
        pieces = [(self.origin, [float(c) for c in current])]
        for knot, bend in zip(self.knots, self.bends, strict=True):
            shift, start = decimal(knot) - start, decimal(knot)
            current = [
                sum((c * comb(p, q) * shift ** (p - q) for p, c in enumerate(current) if p > q), current[q])
                for q in range(len(current))
            ]
            current[-1] += decimal(bend)
            pieces.append((knot, [float(c) for c in current]))
        return pieces


Term = Linear | Log | Polynomial
