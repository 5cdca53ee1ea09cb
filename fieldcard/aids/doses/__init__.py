"""Dose tables, by band of weight."""

from dataclasses import dataclass

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.doses.dosing import read_volumes
from fieldcard.aids.kind import AidKind
from fieldcard.aids.steps.steps import Steps
from fieldcard.rule import Animals, Floats, Rule


@dataclass(frozen=True)
class DoseLookup:
    """The dose table that is saved with a verified rule, entered with the steps' estimate."""

    rule: Rule

    def __post_init__(self) -> None:
        if not self.rule.doses:
            raise Unsuitable("the rule has no verified dose table")

    def read(self, animals: Animals) -> Floats:
        """Return each animal's dose in mL, or NaN where the card gives none."""
        return read_volumes(self.rule.doses[0], Steps.of(self.rule).read(animals))


DOSES = AidKind("doses", [{"bands": DoseLookup}], applies=lambda rule, extras: extras.doses, gives="dose")
KINDS = (DOSES,)
