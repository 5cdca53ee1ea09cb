"""A grid that leads from two measures to a dose band.

Each mark of one measure heads a column, which lists the value of the other measure at which each band starts.
A grid with a band in each cell would be several times as large, or else give some animals another band.
"""

from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.marks import list_marks, make_every_animal
from fieldcard.aids.steps.steps import Steps
from fieldcard.rule import Animals, Floats, Ints, Measure, Rule

MOST_NUMBERS = 1200  # which fill about three sides of a pocket card
_IMPOSSIBLE = -2  # in place of a band, where two measures do not go together


class GridColumn(NamedTuple):
    head: float
    starts: dict[int, float]  # by band, the least value of the other measure that gives it
    stop: float  # from this value up there is no band

    def find_bands(self, values: Floats) -> Ints:
        """Read the column as a person does, by the last number that is not over each value."""
        rows = np.searchsorted([*self.starts.values(), self.stop], values + 1e-9)
        return np.array([-1, *self.starts, -1])[rows]


class GridPlan(NamedTuple):
    """This is the grid as it is printed."""

    across: int  # the index of the measure that heads the columns
    shifts: list[Floats]  # what each tick box adds to the other measure; empty if the boxes choose a grid
    grids: list[list[GridColumn]]  # one for each way to tick the boxes, unless there are shifts

    @property
    def numbers(self) -> int:
        return sum(len(column.starts) + 2 for grid in self.grids for column in grid)


@dataclass(frozen=True)
class BandGrid:
    """A reader rounds both measurements to their steps, and the grid gives the band of that estimate."""

    steps: Steps
    plan: GridPlan | None  # a rule in cross-validation has no bands

    @classmethod
    def of(cls, rule: Rule) -> Self:
        if len(rule.measures) != 2:
            raise Unsuitable("")  # the list's reason is the one to give
        return cls(Steps.of(rule), _choose_plan(rule) if rule.doses else None)

    def read(self, animals: Animals) -> Floats:
        rule = self.steps.rule
        readings = zip(rule.measures, rule.readings(animals), strict=True)
        rounded = Animals({m.column: _round_to_step(m, x) for m, x in readings}, animals.levels)
        return np.where(rule.unlikely(rounded), np.nan, self.steps.read(rounded))


def _round_to_step(measure: Measure, values: Floats) -> Floats:
    return np.round(np.floor(values / measure.step + 0.5 + 1e-9) * measure.step, 9)


def _choose_plan(rule: Rule) -> GridPlan:
    """Work out every animal's band, and take the smallest grid that gives them all."""
    assert rule.doses
    ends = [list_marks(measure, measure.step) for measure in rule.measures]
    marks = [x[np.isclose(_round_to_step(m, x), x)] for m, x in zip(rule.measures, ends, strict=True)]
    animals = make_every_animal(rule, marks)
    bands = np.where(rule.unlikely(animals), _IMPOSSIBLE, rule.doses.find_bands(Steps.of(rule).read(animals)))
    bands, plans = bands.reshape(*map(len, marks), -1), []
    for across, is_shifted in product((0, 1), (False, True) if rule.adjustments else (False,)):
        with suppress(Unsuitable):
            shifts = _find_shifts(rule, 1 - across, marks) if is_shifted else []
            grids = _list_grids(rule, across, marks, np.moveaxis(bands, across, 0), shifts)
            plans.append(GridPlan(across, shifts, grids))
    if not plans:
        raise Unsuitable("its bands do not rise steadily with either measure")
    if (best := min(plans, key=lambda plan: plan.numbers)).numbers > MOST_NUMBERS:
        raise Unsuitable(
            f"to give every animal its dose band, it would need over {MOST_NUMBERS:,} numbers; "
            "fewer tick boxes, narrower ranges or a coarser read_to would need fewer"
        )
    return best


def _find_shifts(rule: Rule, down: int, marks: list[Floats]) -> list[Floats]:
    """Turn each box's effect into whole steps of one measure. The grid then checks that they are exact."""
    probes = [x[:2] if index == down else x[:1] for index, x in enumerate(marks)]
    estimates = rule.estimate(make_every_animal(rule, probes)).reshape(len(probes[down]), -1)
    if rule.printed.adjust != "add" or not (rise := estimates[-1, 0] - estimates[0, 0]) > 0:
        raise Unsuitable("its tick boxes cannot be added to a measure")
    step = rule.measures[down].step
    return [np.round(np.round(np.array(effects) / rise) * step, 9) for effects in rule.printed.effects]


def _list_grids(
    rule: Rule, across: int, marks: list[Floats], bands: Ints, shifts: list[Floats]
) -> list[list[GridColumn]]:
    """`bands` has an axis for the columns, one for the other measure, and one for the ways to tick boxes."""
    values, step = marks[1 - across], rule.measures[1 - across].step
    if shifts:
        # One column serves all boxes, so it cannot show the limits on a pair. The card's words give those.
        shifted = np.round(values[:, None] + [sum(way) for way in product(*shifts)], 9)
        ways = [[(shifted[own != _IMPOSSIBLE], own[own != _IMPOSSIBLE]) for own in bands]]
    else:
        ways = [[(values, own) for own in way] for way in np.moveaxis(bands, 2, 0)]
    return [
        [
            _make_column(head, found, own, step)
            for head, (found, own) in zip(marks[across].tolist(), way, strict=True)
            if (own >= 0).any()
        ]
        for way in ways
    ]


def _make_column(head: float, values: Floats, bands: Ints, step: float) -> GridColumn:
    starts = {band: float(values[bands == band].min()) for band in np.unique(bands[bands >= 0]).tolist()}
    column = GridColumn(head, starts, round(float(values[bands >= 0].max()) + step, 9))
    rises = (np.diff([*starts.values()]) > 0).all()
    if not rises or (column.find_bands(values) != bands.clip(-1)).any():
        raise Unsuitable("a column would give another band than the steps")
    return column
