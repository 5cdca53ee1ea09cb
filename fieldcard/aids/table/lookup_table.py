"""Lookup tables: one-way, two-way, and add-up points tables for more measures."""

from dataclasses import dataclass
from math import prod
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fieldcard.aids.aid import Unsuitable, find_total_range, is_logarithmic, sweep_measures
from fieldcard.aids.nomogram.rulers import count_points_per_unit
from fieldcard.aids.ticks import TICK_GAP, Graduation, list_multiples
from fieldcard.rule import Animals, Floats, Ints, Measure, Rule
from fieldcard.rule.digits import magnitude

MOST_CELLS = 8000  # a larger grid gives way to a points table
MOST_ROWS = 900
LEAST_DIVISIONS = 11  # for a measure that matters little


@dataclass(frozen=True)
class TableAxis:
    """The numbers that head the rows or columns. A reader takes the nearest."""

    values: Floats
    ties_up: bool

    @classmethod
    def of(cls, measure: Measure, divisions: float, *, logarithmic: bool, ties_up: bool) -> Self:
        spread = np.log if logarithmic else np.asarray
        start, end = spread([measure.low, measure.high])
        per_unit = TICK_GAP * divisions / (end - start)
        graduation = Graduation(
            lambda x: per_unit * spread(x), measure.low, measure.high, 5 * TICK_GAP, measure.step
        )
        return cls(np.array([tick.value for tick in graduation.ticks()], dtype=np.float64), ties_up)

    @property
    def edges(self) -> Floats:
        """Halfway between neighbours, with the two ends."""
        return np.concatenate([self.values[:1], (self.values[:-1] + self.values[1:]) / 2, self.values[-1:]])

    def nearest(self, sought: Floats) -> Ints:
        nudge = 1e-6 * np.diff(self.values).min() * (1 if self.ties_up else -1)
        return np.asarray(np.searchsorted(self.edges[1:-1], sought + nudge))


@dataclass(frozen=True)
class LookupTable:
    """A rule's answers, worked out beforehand for round values of its measures."""

    rule: Rule
    axes: tuple[TableAxis, ...]  # one for each measure
    points: tuple[Floats, ...]  # for each axis of a points table; otherwise none
    totals: TableAxis | None  # of the points
    cells: Floats  # over the axes, or over the totals; NaN is left blank
    places: Ints  # each cell's decimal places

    @classmethod
    def of(cls, rule: Rule, divisions: int, *, fine: bool = False) -> Self:
        """Make a table with up to `divisions` rows for the measure that matters most, and fewer for others.

        A `fine` table crowds its rows at the small end of a wide range.
        """
        curves = sweep_measures(rule)
        divisions *= {1: 4, 2: 1}.get(len(curves), 2)  # a list has more room than a grid
        travel = [float(np.abs(np.diff(curve)).sum()) for curve in curves]
        # Halfway between two rows, the reader goes the way that is safer for the strongest measure.
        strongest = curves[int(np.argmax(travel))]
        ties_up = (rule.loss.danger == "under") == bool(strongest[-1] > strongest[0])
        axes = tuple(
            TableAxis.of(
                m,
                max(LEAST_DIVISIONS, divisions * t / max(travel)),
                logarithmic=is_logarithmic(f, m) or (fine and m.high > 2 * m.low > 0),
                ties_up=ties_up,
            )
            for m, f, t in zip(rule.measures, rule.split.parts, travel, strict=True)
        )
        points: tuple[Floats, ...] = ()
        totals = None
        if len(axes) > 2 or prod(len(axis.values) for axis in axes) > MOST_CELLS:
            rate = count_points_per_unit(rule, 2 * divisions)
            points = tuple(
                np.rint(np.round(rate * (part(axis.values) - curve.min()), 6))
                for part, axis, curve in zip(rule.split.parts, axes, curves, strict=True)
            )
            least, most = sum(p.min() for p in points), sum(p.max() for p in points)
            step = next(step for step in (1, 2, 5, 10, 20) if most - least < step * (MOST_ROWS - 2))
            totals = TableAxis(np.array([least, *list_multiples(step, least, most), most], float), ties_up)
            bases = rule.split.result(find_total_range(rule)[0] + totals.values / rate)
        else:
            bases = rule.split.result(rule.split.total(np.meshgrid(*(a.values for a in axes), indexing="ij")))
        if max(len(axis.values) for axis in axes) > MOST_ROWS:
            raise Unsuitable(f"it would need over {MOST_ROWS} rows")
        if not np.isfinite(bases).all():
            raise Unsuitable("its estimates are not finite over the whole range")
        places = _places(bases, divisions)
        # Three decimals are printed as four, so that they cannot pass for thousands. The fourth must be true.
        places += (places == 3) & (np.abs(bases[places == 3]) > 0.999).any()
        cells = np.floor(bases * 10.0**places + 0.5 + 1e-7) / 10.0**places
        if cells.ndim == 2:
            cells = np.where(_unlikely_cells(rule, axes), np.nan, cells)
        return cls(rule, axes, points, totals, cells, places)

    def cell(self, readings: list[Floats]) -> tuple[Ints, ...]:
        """Return the index of each animal's cell."""
        rows = tuple(axis.nearest(x) for axis, x in zip(self.axes, readings, strict=True))
        if not self.totals:
            return rows
        points = [each[row] for each, row in zip(self.points, rows, strict=True)]
        return (self.totals.nearest(np.sum(points, axis=0)),)

    def read(self, animals: Animals) -> Floats:
        readings = self.rule.readings(animals)
        bases = np.where(np.isnan(readings).any(axis=0), np.nan, self.cells[self.cell(readings)])
        return self.rule.printed.adjusted(bases, self.rule.groups(animals))


def _unlikely_cells(rule: Rule, axes: tuple[TableAxis, ...]) -> NDArray[np.bool_]:
    """Mark the cells of a two-way table in which every animal would be unlikely."""
    corners = np.meshgrid(*(axis.edges for axis in axes), indexing="ij")
    sides = [~rule.footprint.covers(*corners)] if rule.footprint else []
    for limit in rule.pair_limits:
        # Likely animals can pass between a cell's corners, so all four must be beyond the same end.
        values = limit.combine({m.column: x for m, x in zip(rule.measures, corners, strict=True)})
        sides += [values < limit.low, values > limit.high]
    blank = np.zeros([len(axis.values) for axis in axes], bool)
    for out in sides:
        blank |= out[1:, 1:] & out[1:, :-1] & out[:-1, 1:] & out[:-1, :-1]
    return blank


def _places(bases: Floats, divisions: int) -> Ints:
    """Choose one number of decimals for all cells, or of figures if they differ vastly in size."""
    sizes = np.abs(bases)
    if bases.min() > 0 and sizes.max() > 30 * sizes.min():
        figures = 3 if divisions <= 100 else 4
        return np.asarray(figures - 1 - np.floor(np.log10(sizes) + 1e-9), dtype=np.intp)
    span = np.ptp(bases)
    between = span / divisions * (4 if bases.ndim == 1 and divisions <= 200 else 1)
    power = magnitude(min(between, sizes.max() / 100, max(sizes.min(), span / 10) / 50))
    return np.full(bases.shape, -power, dtype=np.intp)
