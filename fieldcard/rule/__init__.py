"""The rule: one frozen description of an equation, its valid range and its adjustments."""

from fieldcard.rule.adjustments import Adjustment, Group
from fieldcard.rule.animals import Animals, Floats, Ints, Levels
from fieldcard.rule.equation import Equation, Link
from fieldcard.rule.loss import Loss, percent_error
from fieldcard.rule.pair_limits import Footprint, PairLimit
from fieldcard.rule.rule import Measure, Origin, Rule, Target
from fieldcard.rule.terms import Factor, Linear, Log, Polynomial, Term

__all__ = [
    "Adjustment",
    "Animals",
    "Equation",
    "Factor",
    "Floats",
    "Footprint",
    "Group",
    "Ints",
    "Levels",
    "Linear",
    "Link",
    "Log",
    "Loss",
    "Measure",
    "Origin",
    "PairLimit",
    "Polynomial",
    "Rule",
    "Target",
    "Term",
    "percent_error",
]
