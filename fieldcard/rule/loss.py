"""A loss says what a miss costs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fieldcard.rule.animals import Floats
from fieldcard.rule.error_unit import ErrorUnit
from fieldcard.rule.forms import Link, apply_link

DANGEROUS_SHARE = 5  # percent of animals that may miss on the side that does more harm
USUAL_SCATTER = 12  # percent: the standard deviation of weights about a published tape formula


@dataclass(frozen=True)
class Loss:
    """A loss is the mean squared error, weighted by side. "least-squares" takes it on the link's scale."""

    name: Literal["relative", "anaesthetic", "antibiotic", "least-squares", "custom"]
    over: float = 1
    under: float = 1
    absolute: bool = False  # errors are plain differences, and not percentages

    @property
    def is_in_percent(self) -> bool:
        return self.name != "least-squares" and not self.absolute

    @property
    def danger(self) -> Literal["over", "under"] | None:
        """Name the side on which a miss does more harm."""
        return None if self.over == self.under else "over" if self.over > self.under else "under"

    def each(self, actual: Floats, estimate: Floats, link: Link) -> Floats:
        with np.errstate(all="ignore"):
            if self.name == "least-squares":
                return (apply_link(link, actual) - apply_link(link, estimate)) ** 2
            error = ErrorUnit(self.absolute).measure(actual, estimate)
            return np.where(error < 0, self.over, self.under) * error**2

    def __call__(self, actual: Floats, estimate: Floats, link: Link) -> float:
        return float(np.mean(self.each(actual, estimate, link)))


NAMED_LOSSES = {
    loss.name: loss
    for loss in (Loss("relative"), Loss("anaesthetic", 3, 1), Loss("antibiotic", 1, 3), Loss("least-squares"))
}
