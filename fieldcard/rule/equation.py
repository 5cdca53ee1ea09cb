"""An equation is an expression of the measures, followed by the ticked adjustments.

Adjustments come last, so each aid finds the expression's value in its own way, and all share the tick boxes.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from fieldcard.rule.animals import Floats, Ints
from fieldcard.rule.digits import plain
from fieldcard.rule.expression.tree import Expression, Piecewise, evaluate, rewrite


@dataclass(frozen=True)
class Equation:
    expression: Expression
    effects: tuple[tuple[float, ...], ...] = ()  # for each adjustment, a number for each group
    adjust: Literal["add", "multiply"] = "add"

    def __call__(self, measures: Mapping[str, Floats], groups: Sequence[Ints]) -> Floats:
        with np.errstate(all="ignore"):
            return self.adjusted(evaluate(self.expression, measures), groups)

    def adjusted(self, base: Floats, groups: Sequence[Ints]) -> Floats:
        """Apply each animal's ticked effects. The result is NaN where a group is -1."""
        for effects, group in zip(self.effects, groups, strict=True):
            effect = np.array([*effects, np.nan])[group]
            base = base + effect if self.adjust == "add" else base * effect
        return base

    def change_numbers(self, change: Callable[[float], float]) -> Self:
        def changed(node: Expression) -> Expression:
            if isinstance(node, Piecewise):
                return replace(node, knots=tuple(map(change, node.knots)))
            return change(node) if isinstance(node, float) else node

        effects = tuple(tuple(map(change, row)) for row in self.effects)
        return replace(self, expression=rewrite(self.expression, changed), effects=effects)

    def write_effect(self, effect: float) -> str:
        """Write an effect as it stands in its tick box, such as "+7" or "×0.95"."""
        sign = "×" if self.adjust == "multiply" else "+" if effect > 0 else ""
        return sign + plain(effect).replace("-", "−")
