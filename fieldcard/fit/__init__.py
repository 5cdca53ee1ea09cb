"""From training rows, or from a published formula, to a rounded rule."""

from fieldcard.fit.comparison import check_comparisons, compared
from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.published import formula_rule
from fieldcard.fit.sense import nonsense

__all__ = ["check_comparisons", "compared", "fit_rule", "formula_rule", "nonsense"]
