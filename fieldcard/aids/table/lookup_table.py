"""Lookup tables: a list for one measure, a grid for two, and points to add for more."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Self

import numpy as np

from fieldcard.aids.aid import Unsuitable, find_total_range, is_logarithmic, sweep_measures
from fieldcard.aids.nomogram.rulers import count_points_per_unit
from fieldcard.aids.table.headings import can_pair, choose_headings, count_digits
from fieldcard.aids.ticks import TICK_GAP, Graduation, list_multiples
from fieldcard.rule import Animals, Floats, Ints, Measure, Rule
from fieldcard.rule.digits import magnitude, plain

MOST_CELLS = 8000  # in a grid that is not sized to its pages
MOST_COLUMNS = 8  # of final estimates in a list, one for each way to tick the boxes
MOST_FINALS = 400  # in all those columns, or subtotals and one sum take far less paper
MOST_NET_EFFECTS = 240  # a longer grid of them is harder work than one longer sum
SHORTEST_LIST = 56  # rows that even a pocket card has room for
MOST_ROWS = 900
LEAST_DIVISIONS = 11  # for a measure that matters little


@dataclass(frozen=True)
class TableAxis:
    """The numbers that head the rows or columns. A reader takes the nearest."""

    values: Floats  # at which the cells are worked out
    ties_up: bool
    paired: bool = False  # a value such as 68.5 is headed by the whole numbers on both sides of it

    @classmethod
    def in_pairs(cls, values: Floats, *, ties_up: bool) -> Self:
        """Join each of these whole numbers to the one after it, unless that is a heading itself."""
        return cls(values + np.append(np.diff(values) - 1, 0) / 2, ties_up, paired=True)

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
    def spans(self) -> tuple[Floats, Floats]:
        """The first and the last number of each heading."""
        return (np.floor(self.values), np.ceil(self.values)) if self.paired else (self.values, self.values)

    @property
    def edges(self) -> Floats:
        """Halfway between neighbours, with the two ends."""
        firsts, lasts = self.spans
        return np.concatenate([firsts[:1], (lasts[:-1] + firsts[1:]) / 2, lasts[-1:]])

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
    by_boxes: bool = False  # its cells are final estimates, with one more axis for each adjustment
    net_places: int = 12  # of the number that stands for several boxes

    @classmethod
    def in_lines(cls, rule: Rule, lines: int) -> Self:
        """Make the list or grid that reads best in this many lines of an A4 page."""
        if len(rule.measures) > 2 or (len(rule.measures) == 1 and lines < SHORTEST_LIST):
            raise Unsuitable("this size of table is for another number of measures")
        divisions = min(lines, 100) if lines < 400 else 400  # which decides how many digits a cell has
        rough = _work_out(rule, [np.linspace(m.low, m.high, 9) for m in rule.measures])
        cells, places = _round_cells(rough, divisions)
        ends = (cells.argmin(), cells.argmax(), np.abs(cells).argmin())
        width = max(count_digits(plain(cells.flat[end], int(places.flat[end]))) for end in ends)
        headings, ties_up = choose_headings(rule, lines, width), _goes_up_at_ties(rule, sweep_measures(rule))
        axes = tuple(
            TableAxis.in_pairs(values, ties_up=ties_up)
            if len(headings) == 2 and can_pair(measure, values)
            else TableAxis(values, ties_up)
            for measure, values in zip(rule.measures, headings, strict=True)
        )
        bases = _work_out(rule, [axis.values for axis in axes])
        boxes = [len(row) for row in rule.printed.effects]
        if len(axes) == 1 and boxes and prod(boxes) <= min(MOST_COLUMNS, MOST_FINALS / len(bases)):
            finals = rule.printed.adjusted(bases.reshape(-1, *[1] * len(boxes)), list(np.indices(boxes)))
            return cls(rule, axes, (), None, *_round_cells(finals, divisions), by_boxes=True)
        cells, places = _round_cells(bases, divisions)
        net_places = 4 if rule.printed.adjust == "multiply" and boxes[1:] else cls.net_places
        return cls(
            rule, axes, (), None, _blank_unlikely_cells(rule, axes, cells), places, net_places=net_places
        )

    @classmethod
    def of(cls, rule: Rule, divisions: int, *, fine: bool = False) -> Self:
        """Make a table with up to `divisions` rows for the measure that matters most, and fewer for others.

        A `fine` table crowds its rows at the small end of a wide range.
        """
        curves = sweep_measures(rule)
        divisions *= {1: 4, 2: 1}.get(len(curves), 2)  # a list has more room than a grid
        travel = [float(np.abs(np.diff(curve)).sum()) for curve in curves]
        ties_up = _goes_up_at_ties(rule, curves)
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
        if len(axes) > 2:
            rate = count_points_per_unit(rule, 2 * divisions)
            points = tuple(
                np.rint(np.round(rate * (part(axis.values) - curve.min()), 6))
                for part, axis, curve in zip(rule.split.parts, axes, curves, strict=True)
            )
            least, most = sum(p.min() for p in points), sum(p.max() for p in points)
            step = next(step for step in (1, 2, 5, 10, 20) if most - least < step * (MOST_ROWS - 2))
            totals = TableAxis(np.array([least, *list_multiples(step, least, most), most], float), ties_up)
            bases = rule.split.result(find_total_range(rule)[0] + totals.values / rate)
        elif prod(len(axis.values) for axis in axes) > MOST_CELLS:
            raise Unsuitable(f"it would need over {MOST_CELLS} cells")
        else:
            bases = _work_out(rule, [axis.values for axis in axes])
        if max(len(axis.values) for axis in axes) > MOST_ROWS:
            raise Unsuitable(f"it would need over {MOST_ROWS} rows")
        cells, places = _round_cells(bases, divisions)
        return cls(rule, axes, points, totals, _blank_unlikely_cells(rule, axes, cells), places)

    @property
    def is_final(self) -> bool:
        """Say whether a cell is the answer, with no sum left to do."""
        return self.by_boxes or not self.rule.adjustments

    @cached_property
    def net_effects(self) -> Floats | None:
        """The one number to add to a cell or multiply it by, with an axis for each adjustment."""
        printed = self.rule.printed
        boxes = [len(row) for row in printed.effects]
        if self.is_final or prod(boxes) > MOST_NET_EFFECTS:
            return None
        nothing = np.full(boxes, float(printed.adjust == "multiply"))
        return np.round(printed.adjusted(nothing, list(np.indices(boxes))), self.net_places)

    def cell(self, readings: list[Floats]) -> tuple[Ints, ...]:
        """Return the index of each animal's cell."""
        rows = tuple(axis.nearest(x) for axis, x in zip(self.axes, readings, strict=True))
        if not self.totals:
            return rows
        points = [each[row] for each, row in zip(self.points, rows, strict=True)]
        return (self.totals.nearest(np.sum(points, axis=0)),)

    def read(self, animals: Animals) -> Floats:
        readings, groups = self.rule.readings(animals), self.rule.groups(animals)
        missing = np.any([*np.isnan(readings), *(group < 0 for group in groups)], axis=0)
        if self.by_boxes:
            return np.where(missing, np.nan, self.cells[(*self.cell(readings), *groups)])
        found = np.where(missing, np.nan, self.cells[self.cell(readings)])
        if self.net_effects is None:
            return self.rule.printed.adjusted(found, groups)
        net = self.net_effects[tuple(groups)]
        return found + net if self.rule.printed.adjust == "add" else found * net


def _goes_up_at_ties(rule: Rule, curves: list[Floats]) -> bool:
    """Halfway between two rows, the reader goes the way that is safer for the strongest measure."""
    strongest = max(curves, key=lambda curve: float(np.abs(np.diff(curve)).sum()))
    return (rule.loss.danger == "under") == bool(strongest[-1] > strongest[0])


def _work_out(rule: Rule, headings: list[Floats]) -> Floats:
    return rule.split.result(rule.split.total(np.meshgrid(*headings, indexing="ij")))


def _round_cells(values: Floats, divisions: int) -> tuple[Floats, Ints]:
    """Return the cells as they are printed, and each one's decimal places."""
    if not np.isfinite(values).all():
        raise Unsuitable("its estimates are not finite over the whole range")
    places = _places(values, divisions)
    # Three decimals are printed as four, so that they cannot pass for thousands. The fourth must be true.
    places += (places == 3) & (np.abs(values[places == 3]) > 0.999).any()
    return np.floor(values * 10.0**places + 0.5 + 1e-7) / 10.0**places, places


def _blank_unlikely_cells(rule: Rule, axes: tuple[TableAxis, ...], cells: Floats) -> Floats:
    """Empty the cells of a two-way table in which every animal would be unlikely."""
    if len(axes) != 2:
        return cells
    corners = np.meshgrid(*(axis.edges for axis in axes), indexing="ij")
    sides = [~rule.footprint.covers(*corners)] if rule.footprint else []
    for limit in rule.pair_limits:
        # Likely animals can pass between a cell's corners, so all four must be beyond the same end.
        values = limit.combine({m.column: x for m, x in zip(rule.measures, corners, strict=True)})
        sides += [values < limit.low, values > limit.high]
    blank = np.zeros([len(axis.values) for axis in axes], bool)
    for out in sides:
        blank |= out[1:, 1:] & out[1:, :-1] & out[:-1, 1:] & out[:-1, :-1]
    return np.where(blank, np.nan, cells)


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
