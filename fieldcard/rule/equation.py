"""The one shape that every form shares.

    base     = factor × unlink(constant + term1(measure1) + term2(measure2) + ...)
    estimate = base + adjustments, or base × adjustments

Adjustments come last, so every aid finds the base in its own way and shares the same tick boxes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fieldcard.rule.animals import Floats, Ints
from fieldcard.rule.terms import Factor, Term

Link = Literal["identity", "log", "sqrt"]


def apply_link(link: Link, y: Floats) -> Floats:
    return y if link == "identity" else np.log(y) if link == "log" else np.sqrt(y)


def undo_link(link: Link, total: Floats) -> Floats:
    return total if link == "identity" else np.exp(total) if link == "log" else total * total


@dataclass(frozen=True)
class Equation:
    link: Link
    constant: float  # 0 under a log link, where `factor` carries the size
    terms: tuple[Term, ...]  # one for each of the rule's measures
    effects: tuple[tuple[float, ...], ...] = ()  # for each adjustment, a number for each group
    adjust: Literal["add", "multiply"] = "add"
    factor: Factor = Factor(1)  # noqa: RUF009

    def total(self, measures: Sequence[Floats]) -> Floats:
        return np.asarray(self.constant + sum(f(x) for f, x in zip(self.terms, measures, strict=True)))

    def base_of(self, total: Floats) -> Floats:
        return self.factor.multiplier * undo_link(self.link, total)

    def total_of(self, base: Floats) -> Floats:
        return apply_link(self.link, base / self.factor.multiplier)

    def adjusted(self, base: Floats, groups: Sequence[Ints]) -> Floats:
        """NaN where a group is -1."""
        for effects, group in zip(self.effects, groups, strict=True):
            effect = np.array([*effects, np.nan])[group]
            base = base + effect if self.adjust == "add" else base * effect
        return base

    def __call__(self, measures: Sequence[Floats], groups: Sequence[Ints]) -> Floats:
        with np.errstate(all="ignore"):
            return self.adjusted(self.base_of(self.total(measures)), groups)
