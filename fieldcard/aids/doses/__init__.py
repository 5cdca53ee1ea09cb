"""The dose chart: amounts of each drug, by band of weight."""

from dataclasses import dataclass

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.kind import AidKind
from fieldcard.aids.steps.steps import Steps
from fieldcard.rule import Animals, Floats, Rule


@dataclass(frozen=True)
class DoseLookup:
    """The dose chart that is saved with a verified rule, entered with the steps' estimate."""

    rule: Rule

    def __post_init__(self) -> None:
        if not self.rule.doses:
            raise Unsuitable("the rule has no verified dose chart")

    def read(self, animals: Animals) -> Floats:
        """Return a row of amounts for each drug, with NaN where the card gives none."""
        chart = self.rule.doses
        assert chart
        bands = chart.find_bands(Steps.of(self.rule).read(animals))
        return np.array([drug.amount_in(bands) for drug in chart.drugs])


DOSES = AidKind("doses", [{"bands": DoseLookup}], applies=lambda rule, extras: extras.doses, gives="dose")
KINDS = (DOSES,)
