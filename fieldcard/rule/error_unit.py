"""Count errors in percent of the estimate or, under `within`, in the target's own unit."""

from dataclasses import dataclass
from decimal import ROUND_CEILING
from math import ceil

import numpy as np

from fieldcard.rule.animals import Floats
from fieldcard.rule.digits import decimal, magnitude, plain, significant


def percent_error(actual: Floats, estimate: Floats) -> Floats:
    """The error is a percentage of the estimate, which sets the dose. An overestimate is negative."""
    with np.errstate(all="ignore"):
        return 100 * (actual - estimate) / np.abs(estimate)


@dataclass(frozen=True)
class ErrorUnit:
    """A rule's errors, tolerance, likely range and reading errors are all in this unit."""

    absolute: bool = False
    unit: str = ""  # the target's, if errors are absolute

    @property
    def setting(self) -> str:
        return "within" if self.absolute else "tolerance"

    def measure(self, actual: Floats, estimate: Floats) -> Floats:
        return actual - estimate if self.absolute else percent_error(actual, estimate)

    def add(self, estimate: Floats, error: float | Floats) -> Floats:
        """Return the actual values for which these estimates have this error."""
        return estimate + error * (1 if self.absolute else np.abs(estimate) / 100)

    def round_up(self, error: float, beside: float = 0) -> int | float:
        """Round up to a whole percent. Round an absolute error to two digits of itself or of `beside`."""
        if not self.absolute:
            return ceil(error)
        places = 1 - magnitude(max(abs(error), beside))
        return float(decimal(error).scaleb(places).to_integral_value(ROUND_CEILING).scaleb(-places)) + 0.0

    def write(self, error: float) -> str:
        if not self.absolute:
            return f"{plain(error)}%"
        return f"{plain(error)} {self.unit.replace('Δ°', '°')}".strip()

    def write_rounded(self, error: float) -> str:
        if not self.absolute:
            return f"{error:.2f}%"
        return self.write(significant(round(error, 12), 3) if np.isfinite(error) else error)


PERCENT = ErrorUnit()
