"""From training rows to a rounded rule."""

from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.sense import nonsense

__all__ = ["fit_rule", "nonsense"]
