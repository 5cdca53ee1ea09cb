"""One link of a chart: a grid and its labelled curves, and how a person reads them."""

from collections.abc import Mapping
from functools import cached_property
from math import ceil

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.nomogram.curves.axis import GridAxis
from fieldcard.aids.nomogram.curves.labels import LevelCurve, label_curves
from fieldcard.aids.nomogram.curves.levels import choose_levels
from fieldcard.aids.nomogram.curves.lines import Points, measure_distances, simplify, trace_contours
from fieldcard.aids.nomogram.curves.links import Values
from fieldcard.aids.nomogram.curves.plans import PanelPlan
from fieldcard.aids.scale import Scale
from fieldcard.aids.ticks import TICK_GAP
from fieldcard.rule import Floats, Ints

QUARTERS = 2  # mm between two curves, from which a person can tell quarters of the gap
IN_SIGHT = 4  # times the gap before it, past which a gap does not look like one between neighbours
FURTHEST = 2  # gaps beyond the last curve that a person can judge, unless they are narrow
MESH = 1.5  # mm between the points at which a curve is worked out
FEWEST_CURVES = 3


class CurvePanel:
    """A panel shows two inputs and an output: one as its family of curves, and the others as its axes."""

    def __init__(
        self, plan: PanelPlan, axes: Mapping[int, GridAxis], scales: Mapping[int, Scale], finest: float
    ) -> None:
        self.link, self.across, self.up, self.family = plan.survey.link, plan.across, plan.up, plan.curves
        self.axes, self.scales = axes, scales
        self.corner = complex(axes[self.across].length, axes[self.up].length)
        self.reads_curves = self.family == self.link.output
        bold = choose_levels(plan, finest)
        levels = list(bold)
        lines = self._trace_outputs(levels[1:-1]) if self.reads_curves else self._trace_inputs(levels)
        self.curves = label_curves([LevelCurve(v, bold[v], line) for v, line in lines], self.corner)
        self.levels = np.array(sorted({curve.value for curve in self.curves}))
        lacks_end = not self.reads_curves and not {min(bold), max(bold)} <= set(self.levels)
        if len(self.levels) < FEWEST_CURVES or lacks_end:
            raise Unsuitable("its curves would be too close together to label")

    @property
    def given(self) -> int:
        """The quantity on the axis at which a reader starts."""
        return self.up if self.across == self.link.output else self.across

    def read(self, values: Values, slips: Floats) -> Floats:
        if self.reads_curves:
            rows = self._find_half_division(self.up, values)
            found = self._read_curves(rows, self._find_half_division(self.across, values, slips))
        else:
            found = self.scales[self.link.output].value_at(self._find_crossing(values) + slips)
        return np.where(np.isnan(sum(values[i] for i in self.link.inputs)), np.nan, found)

    def locate(self, values: Values) -> Points:
        """Return the point at which a reader turns, or reads the curves."""
        other = (
            self.scales[self.up].place(values[self.up]) if self.reads_curves else self._find_crossing(values)
        )
        return self._join(self.scales[self.given].place(values[self.given]), other)

    def _join(self, given: Floats, other: Floats) -> Points:
        return np.asarray(given + 1j * other if self.given == self.across else other + 1j * given)

    def _sweep(self, quantity: int, mesh: float) -> Floats:
        start, end = self.axes[quantity].place(np.array(self.link.spans[quantity]))
        return np.asarray(np.linspace(start, end, ceil((end - start) / mesh) + 1), dtype=np.float64)

    def _value_at(self, quantity: int, places: Floats) -> Floats:
        return self.axes[quantity].value_at(places).clip(*self.link.spans[quantity])

    def _work_out(self, points: Points) -> Floats:
        across, up = self._value_at(self.across, points.real), self._value_at(self.up, points.imag)
        return self.link.function({self.across: across, self.up: up}) + np.zeros(points.shape)

    def _trace_outputs(self, levels: list[float]) -> list[tuple[float, Points]]:
        mesh = self._join(self._sweep(self.across, MESH), self._sweep(self.up, MESH)[:, None])
        return trace_contours(self._work_out, mesh, levels)

    def _trace_inputs(self, levels: list[float]) -> list[tuple[float, Points]]:
        places, values = np.meshgrid(self._sweep(self.given, MESH / 4), levels)
        outputs = self.link.function({self.given: self._value_at(self.given, places), self.family: values})
        output = self.link.output
        lines = self._join(places, self.axes[output].place(outputs.clip(*self.link.spans[output])))
        return list(zip(levels, map(simplify, lines), strict=True))

    def _list_half_divisions(self, quantity: int) -> Floats:
        places = self.scales[quantity].places
        return np.asarray(np.interp(np.arange(2 * len(places) - 1) / 2, range(len(places)), places))

    def _find_half_division(self, quantity: int, values: Values, slips: Floats | float = 0) -> Ints:
        halves = self._list_half_divisions(quantity)
        places = np.nan_to_num(self.scales[quantity].place(values[quantity]) + slips)
        return np.searchsorted((halves[1:] + halves[:-1]) / 2, places)

    @cached_property
    def _crossings(self) -> tuple[Floats, Floats]:
        """Where each curve crosses each half division of the given axis, and how far it is to the next."""
        halves = self._list_half_divisions(self.given)
        lines = [c.line if self.given == self.across else 1j * c.line.conj() for c in self.curves]
        crossings = np.array([np.interp(halves, line.real, line.imag) for line in lines])
        slopes = np.gradient((crossings[1:] + crossings[:-1]) / 2, halves, axis=1)
        return crossings, np.abs(np.diff(crossings, axis=0)) / np.hypot(1, slopes)

    def _find_crossing(self, values: Values) -> Floats:
        (crossings, gaps), column = self._crossings, self._find_half_division(self.given, values)
        among = np.interp(np.nan_to_num(values[self.family]), self.levels, range(len(self.levels)))
        below = np.minimum(among.astype(np.intp), len(self.levels) - 2)
        share = _judge_by_eye(among - below, gaps[below, column])
        return np.asarray((1 - share) * crossings[below, column] + share * crossings[below + 1, column])

    @cached_property
    def _readings(self) -> Floats:
        """What is read at each half division of the grid. It is NaN until it is first asked for."""
        return np.full([2 * len(self.scales[i].ticks) - 1 for i in (self.up, self.across)], np.nan)

    def _read_curves(self, rows: Ints, columns: Ints) -> Floats:
        is_asked = np.zeros(self._readings.shape, bool)
        is_asked[rows, columns] = True
        new = np.nonzero(is_asked & np.isnan(self._readings))
        up, across = self._list_half_divisions(self.up), self._list_half_divisions(self.across)
        self._readings[new] = self._judge_points(self._join(across[new[1]], up[new[0]]))
        return self._readings[rows, columns]

    @np.errstate(all="ignore")
    def _judge_points(self, points: Points) -> Floats:
        """Return what a person reads at each point, from its distances to the curves that are drawn."""
        levels = np.pad(self.levels, 4, "reflect", reflect_type="odd")
        band = np.searchsorted(self.levels, self._work_out(points))
        distances = np.full((8, len(points)), np.inf)  # to four levels below each point, and four above
        for curve in self.curves:
            row = int(np.searchsorted(self.levels, curve.value)) - band + 4
            if len(near := np.flatnonzero((row > 0) & (row < 7))):
                found = measure_distances(points[near], curve.line)
                distances[row[near], near] = np.minimum(distances[row[near], near], found)
        nearest, each = distances.argmin(axis=0).clip(1, 6), np.arange(len(points))
        way = np.where(nearest < 4, 1, -1)
        onwards = (np.arange(8)[:, None] - nearest) * way
        # A curve can be left out in one place, so its neighbour is the nearest that is drawn on each side.
        sides = [np.where(side, distances, np.inf) for side in (onwards > 0, onwards < 0)]
        to_nearest, (ahead, behind) = distances[nearest, each], (side.min(axis=0) for side in sides)
        following = np.where(np.isinf(ahead), nearest + way, sides[0].argmin(axis=0))
        start, next_level, last_level = (
            levels[band + i] for i in (nearest, following, sides[1].argmin(axis=0))
        )
        gap, last_gap = to_nearest + ahead, behind - to_nearest
        between = _judge_by_eye(to_nearest / gap, gap) * (next_level - start)
        # With no next curve in sight, a person carries on at the spacing of the last two, and only by halves.
        onward = _judge_by_eye(to_nearest / last_gap, np.minimum(last_gap, TICK_GAP))
        onward = onward.clip(0, np.where(last_gap >= 2 * TICK_GAP, FURTHEST, 1))
        limit = np.where(np.isinf(ahead), np.inf, np.abs(next_level - start))
        beyond = way * np.minimum(onward * np.abs(start - last_level), limit)
        return np.asarray(start + np.nan_to_num(np.where(gap > IN_SIGHT * last_gap, beyond, between)))


def _judge_by_eye(shares: Floats, gaps: Floats) -> Floats:
    """Round each share of a gap to a quarter, to a half in a narrow gap, or else to the nearer curve."""
    parts = np.where(gaps >= QUARTERS, 4, np.where(gaps >= TICK_GAP, 2, 1))
    return np.asarray(np.rint(np.round(shares * parts, 6)) / parts)
