"""Choose one drug's amount for each of some bands: the nearest to its label that passes the gates."""

from typing import NamedTuple, Self

import numpy as np

from fieldcard.aids.doses.dosing import Dosing, count_most_steps
from fieldcard.aids.doses.error_spread import ErrorSpread
from fieldcard.aids.doses.limits import find_dose_limits
from fieldcard.rule import Floats
from fieldcard.rule.drug import Drug
from fieldcard.rule.loss import DANGEROUS_SHARE


class BandAmounts(NamedTuple):
    """Each array has a row for each band. Until one amount is chosen, it has a column for each allowed."""

    steps: Floats  # marks of the syringe, or pieces of a tablet; 0 if no amount is within the limits
    misses: Floats  # the animals outside the safe range, where 1 is all that the gates allow
    stray: Floats  # the log of the ratio between the amount and the stated dose, in the middle of the band

    @classmethod
    def of(
        cls, dosing: Dosing, drug: Drug, spread: ErrorSpread, starts: Floats, ends: Floats, count: int
    ) -> Self:
        """List every allowed amount, or `count` that are evenly spaced if there are more."""
        starts, ends = starts[:, None], ends[:, None]
        per_step = drug.step * drug.strength / dosing.kg  # the dose for each kg, times the weight
        least, most = find_dose_limits(drug)
        fewest = np.ceil(np.round(least * ends / per_step, 9)).clip(1)
        greatest = np.floor(np.round(most * starts / per_step, 9)).clip(max=count_most_steps(drug))
        choices = (greatest - fewest).clip(0)
        steps = fewest + np.rint(choices * np.linspace(0, 1, min(count, int(choices.max()) + 1)))
        misses = np.zeros(steps.shape)
        if drug.safe_range:
            low, high = drug.safe_range
            over = spread.find_share_under(steps * per_step / high, starts, ends)
            under = 1 - spread.find_share_under(steps * per_step / low, starts, ends)
            dangerous = {"low": over, "high": under, None: misses}[drug.safe_side]
            outside = (over + under) / max(100 - dosing.share, 0.5)
            misses = 100 * np.maximum(outside, dangerous / DANGEROUS_SHARE)
            misses *= ends > dosing.lightest  # lighter animals are weighed, so their weight has no error
        stray = np.abs(np.log(steps * per_step / drug.mg_per_kg / np.sqrt(starts * ends)))
        return cls(steps * (fewest <= greatest), misses.round(6), stray)

    def choose(self, aim: float) -> Self:
        """Take the nearest amount whose misses are within the aim, or else the one with the fewest."""
        is_good = self.misses <= np.maximum(self.misses.min(axis=1, keepdims=True), aim)
        best = np.arange(len(self.steps)), np.where(is_good, self.stray, np.inf).argmin(axis=1)
        return type(self)(self.steps[best], self.misses[best], self.stray[best])
