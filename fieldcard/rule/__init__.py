"""The rule: one frozen description of an equation, its valid range and its adjustments."""

from fieldcard.rule.adjustments import Adjustment, Group
from fieldcard.rule.animals import Animals, Floats, Ints, Levels, Mask
from fieldcard.rule.equation import Equation
from fieldcard.rule.error_unit import PERCENT, ErrorUnit, percent_error
from fieldcard.rule.forms import Link
from fieldcard.rule.loss import Loss
from fieldcard.rule.pair_limits import Footprint, PairLimit
from fieldcard.rule.rule import Measure, Origin, Rule, Target
