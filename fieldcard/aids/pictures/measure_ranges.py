"""Ranges of one measure, which lead to a dose band with no arithmetic."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.marks import list_fine_marks, make_every_animal
from fieldcard.aids.steps.steps import Steps
from fieldcard.aids.tape.weigh_tape import has_tape
from fieldcard.rule import Animals, Floats, Rule
from fieldcard.rule.dose_chart import DoseChart

MOST_BOXES = 5


class Range(NamedTuple):
    """The marks from the first to the last, both included."""

    first: float
    last: float
    band: int  # -1 where the chart has none


def has_ranges(rule: Rule) -> bool:
    boxes = [len(each.groups) for each in rule.adjustments]
    return has_tape(rule) and len(boxes) <= 1 and sum(boxes) <= MOST_BOXES


@dataclass(frozen=True)
class MeasureRanges:
    """A reader takes the mark at or below the measurement, and the page gives the band of its estimate."""

    steps: Steps
    marks: Floats  # tenths, so that a band starts where it truly does, and both ends of its valid range

    @classmethod
    def of(cls, rule: Rule) -> Self:
        if not has_ranges(rule):
            raise Unsuitable("pictures need one measure, which is a length, and a few boxes at most")
        return cls(Steps.of(rule), list_fine_marks(rule.measures[0]))

    def read(self, animals: Animals) -> Floats:
        (x,) = self.steps.rule.readings(animals)
        below = self.marks[np.searchsorted(self.marks, x + 1e-9, side="right") - 1]
        column = self.steps.rule.measures[0].column
        return self.steps.read(Animals({column: np.where(np.isnan(x), np.nan, below)}, animals.levels))

    def list_ranges(self, chart: DoseChart) -> list[list[Range]]:
        """For each tick box, or once if there are none, divide all the marks into runs of one band."""
        marks, animals = self.marks.tolist(), make_every_animal(self.steps.rule, [self.marks])
        columns = []
        for bands in chart.find_bands(self.read(animals)).reshape(len(marks), -1).T:
            runs = np.split(np.arange(len(marks)), np.flatnonzero(np.diff(bands)) + 1)
            columns.append([Range(marks[run[0]], marks[run[-1]], int(bands[run[0]])) for run in runs])
        return columns
