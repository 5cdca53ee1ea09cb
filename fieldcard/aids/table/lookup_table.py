"""Lookup tables: a list for one measure, a grid for two, and points to add or a set of grids for more."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Self

import numpy as np

from fieldcard.aids.aid import Unsuitable, find_total_range, is_logarithmic, sweep_measures
from fieldcard.aids.nomogram.rulers import count_points_per_unit
from fieldcard.aids.table.headings import (
    MOST_ROWS,
    can_pair,
    choose_headings,
    choose_point_headings,
    count_digits,
    spread_measure,
    work_out,
)
from fieldcard.aids.table.part_sums import Indices, find_part_sum
from fieldcard.aids.ticks import TICK_GAP, Graduation, list_multiples, round_down
from fieldcard.rule import Animals, Floats, Ints, Measure, Rule
from fieldcard.rule.digits import magnitude, plain

MOST_CELLS = 8000  # in a grid that is not sized to its pages
MOST_COLUMNS = 8  # of final estimates in a list, one for each way to tick the boxes
MOST_FINALS = 400  # in all those columns, or subtotals and one sum take far less paper
MOST_NET_EFFECTS = 240  # a longer grid of them is harder work than one longer sum
SHORTEST_LIST = 56  # rows that even a pocket card has room for
MOST_POINTS = 999  # for one part
LEAST_DIVISIONS = 11  # for a measure that matters little


@dataclass(frozen=True)
class TableAxis:
    """The numbers that head the rows or columns. A reader takes the nearest, unless it `rounds_down`."""

    values: Floats  # at which the cells are worked out
    ties_up: bool
    paired: bool = False  # a value such as 68.5 is headed by the whole numbers on both sides of it
    rounds_down: bool = False  # a reader takes the heading at or below the measurement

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
        """The edges lie halfway between neighbouring headings, and at the two ends."""
        firsts, lasts = self.spans
        return np.concatenate([firsts[:1], (lasts[:-1] + firsts[1:]) / 2, lasts[-1:]])

    def find(self, sought: Floats) -> Ints:
        """Return the index of the heading that a reader takes for each value."""
        if self.rounds_down:
            return np.asarray(np.searchsorted(self.values[1:], sought + 1e-9))
        nudge = 1e-6 * np.diff(self.values).min() * (1 if self.ties_up else -1)
        return np.asarray(np.searchsorted(self.edges[1:-1], sought + nudge))


@dataclass(frozen=True)
class LookupTable:
    """A rule's answers, worked out beforehand for round values of its measures."""

    rule: Rule
    axes: tuple[TableAxis, ...]  # one for each measure
    points: dict[Indices, Floats]  # over the axes of each part, in a points table; otherwise none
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
        return cls._tabulate(rule, lines)

    @classmethod
    def in_grids(cls, rule: Rule, lines: int) -> Self:
        """Make a grid of two measures for each heading of the others, in this many lines in all."""
        if len(rule.measures) < 3 or rule.splits:
            raise Unsuitable("a set of grids is for three measures or more that do not split")
        return cls._tabulate(rule, lines)

    @classmethod
    def in_parts(cls, rule: Rule, lines: int) -> Self:
        """Make a list or a grid of points for each part of the rule, and a list of their totals."""
        # Only one grid can leave the cells of unlikely animals blank.
        is_wide_pair = len(rule.measures) == 2 and not (rule.pair_limits or rule.footprint)
        if rule.splits != is_wide_pair:
            raise Unsuitable("this kind of table is for another kind of formula")
        parts = find_part_sum(rule)

        def add(group: Indices, values: list[Floats]) -> Floats:
            return parts.part(group, np.meshgrid(*(values[index] for index in group), indexing="ij"))

        sweeps = [add(group, [spread_measure(m, 129) for m in rule.measures]) for group in parts.groups]
        if not all(np.isfinite(added).all() and np.ptp(added) for added in sweeps):
            raise Unsuitable("a measure has no effect that can be drawn")
        rate = round_down(MOST_POINTS / max(float(np.ptp(added)) for added in sweeps))
        least = sum(added.min() for added in sweeps)
        tops = [round(rate * np.ptp(added)) for added in sweeps]
        estimates = parts.result(least + np.arange(sum(tops) + 1) / rate)
        if not np.isfinite(estimates).all():
            raise Unsuitable("its estimates are not finite over the whole range")
        *headings, totals = choose_point_headings(rule, parts.groups, lines, estimates)
        axes = _make_axes(rule, headings, listed=[group[0] for group in parts.groups if not group[1:]])
        values = [axis.values for axis in axes]
        points = {
            group: np.clip(np.rint(np.round(rate * (add(group, values) - added.min()), 6)), 0, top)
            for group, added, top in zip(parts.groups, sweeps, tops, strict=True)
        }
        cells, places = _round_cells(estimates[totals.astype(int)], 100)
        return cls(rule, axes, points, TableAxis(totals, axes[0].ties_up), cells, places)

    @classmethod
    def _tabulate(cls, rule: Rule, lines: int) -> Self:
        divisions = min(lines, 100) if lines < 400 or rule.measures[2:] else 400  # decides a cell's digits
        rough = work_out(rule, [np.linspace(m.low, m.high, 9) for m in rule.measures])
        cells, places = _round_cells(rough, divisions)
        ends = (cells.argmin(), cells.argmax(), np.abs(cells).argmin())
        width = max(count_digits(plain(cells.flat[end], int(places.flat[end]))) for end in ends)
        headings = choose_headings(rule, lines, width)
        axes = _make_axes(rule, headings, listed=[] if headings[1:] else [0])
        return cls.on_axes(rule, axes, divisions)

    @classmethod
    def on_axes(
        cls,
        rule: Rule,
        axes: tuple[TableAxis, ...],
        divisions: int,
        most_finals: float = MOST_FINALS,
        extra_places: int = 0,
    ) -> Self:
        """Work out the cells under these headings, with the digits that so many divisions need."""
        bases = work_out(rule, [axis.values for axis in axes])
        boxes = [len(row) for row in rule.printed.effects]
        if len(axes) == 1 and boxes and prod(boxes) <= min(MOST_COLUMNS, most_finals / len(bases)):
            finals = rule.printed.adjusted(bases.reshape(-1, *[1] * len(boxes)), list(np.indices(boxes)))
            return cls(rule, axes, {}, None, *_round_cells(finals, divisions, extra_places), by_boxes=True)
        cells, places = _round_cells(bases, divisions, extra_places)
        net_places = 4 + extra_places if rule.printed.adjust == "multiply" and boxes[1:] else cls.net_places
        cells = _blank_unlikely_cells(rule, axes, cells)
        return cls(rule, axes, {}, None, cells, places, net_places=net_places)

    @classmethod
    def of(cls, rule: Rule, divisions: int, *, fine: bool = False) -> Self:
        """Make a table with up to `divisions` rows for the measure that matters most, and fewer for others.

        A `fine` table crowds its rows at the small end of a wide range.
        """
        curves = sweep_measures(rule)
        divisions *= {1: 4, 2: 1}.get(len(curves), 2)  # a list has more room than a grid
        travel = [float(np.abs(np.diff(curve)).sum()) for curve in curves]
        ties_up = goes_up_at_ties(rule)
        axes = tuple(
            TableAxis.of(
                m,
                max(LEAST_DIVISIONS, divisions * t / max(travel)),
                logarithmic=is_logarithmic(f, m) or (fine and m.high > 2 * m.low > 0),
                ties_up=ties_up,
            )
            for m, f, t in zip(rule.measures, rule.split.parts, travel, strict=True)
        )
        points: dict[Indices, Floats] = {}
        totals = None
        if len(axes) > 2:
            rate = count_points_per_unit(rule, 2 * divisions)
            points = {
                (index,): np.rint(np.round(rate * (part(axes[index].values) - curves[index].min()), 6))
                for index, part in enumerate(rule.split.parts)
            }
            least, most = sum(p.min() for p in points.values()), sum(p.max() for p in points.values())
            step = next(step for step in (1, 2, 5, 10, 20) if most - least < step * (MOST_ROWS - 2))
            totals = TableAxis(np.array([least, *list_multiples(step, least, most), most], float), ties_up)
            bases = rule.split.result(find_total_range(rule)[0] + totals.values / rate)
        elif prod(len(axis.values) for axis in axes) > MOST_CELLS:
            raise Unsuitable(f"it would need over {MOST_CELLS} cells")
        else:
            bases = work_out(rule, [axis.values for axis in axes])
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

    def find_rows(self, readings: list[Floats]) -> tuple[Ints, ...]:
        return tuple(axis.find(x) for axis, x in zip(self.axes, readings, strict=True))

    def find_points(self, readings: list[Floats]) -> list[Floats]:
        rows = self.find_rows(readings)
        return [each[tuple(rows[index] for index in group)] for group, each in self.points.items()]

    def cell(self, readings: list[Floats]) -> tuple[Ints, ...]:
        if not self.totals:
            return self.find_rows(readings)
        return (self.totals.find(np.sum(self.find_points(readings), axis=0)),)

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


def goes_up_at_ties(rule: Rule) -> bool:
    """Halfway between two rows, the reader goes the way that is safer for the strongest measure."""
    if rule.splits:
        curves = sweep_measures(rule)
    else:
        bases = work_out(rule, [np.linspace(m.low, m.high, 9) for m in rule.measures])
        curves = [np.moveaxis(bases, index, 0).reshape(9, -1).mean(axis=1) for index in range(bases.ndim)]
    strongest = max(curves, key=lambda curve: float(np.abs(np.diff(curve)).sum()))
    return (rule.loss.danger == "under") == bool(strongest[-1] > strongest[0])


def _make_axes(rule: Rule, headings: list[Floats], listed: list[int]) -> tuple[TableAxis, ...]:
    """In a grid, but not in the lists, each whole number shares its heading with an unlisted one after it."""
    ties_up = goes_up_at_ties(rule)
    return tuple(
        TableAxis(values + np.append(np.diff(values) - 1, 0) / 2, ties_up, paired=True)
        if index not in listed and can_pair(measure, values)
        else TableAxis(values, ties_up)
        for index, (measure, values) in enumerate(zip(rule.measures, headings, strict=True))
    )


def _round_cells(values: Floats, divisions: int, extra_places: int = 0) -> tuple[Floats, Ints]:
    """Return the cells as they are printed, and each one's decimal places."""
    if not np.isfinite(values).all():
        raise Unsuitable("its estimates are not finite over the whole range")
    places = _places(values, divisions) + extra_places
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
