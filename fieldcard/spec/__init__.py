"""card.toml, read into a checked and frozen Spec."""

from fieldcard.spec.load import load_spec
from fieldcard.spec.schema import Spec

__all__ = ["Spec", "load_spec"]
