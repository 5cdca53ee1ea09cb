"""A straight-edge chart of two measures whose three scales may be curved or slanted."""

import numpy as np

from fieldcard.aids.aid import SAMPLES, Unsuitable
from fieldcard.aids.nomogram.curved_costs import ROOMY, CurveGap
from fieldcard.aids.nomogram.curved_layout import ALONG, find_layout
from fieldcard.aids.nomogram.curved_marks import CLEAR, CurvedScale, is_legible
from fieldcard.aids.nomogram.curves.lines import Points, measure_along, stretch
from fieldcard.aids.nomogram.nomogram import END_ROOM, ChartSize, Nomogram, draw_slips
from fieldcard.aids.scale import TICK_ROOM, Scale
from fieldcard.rule import Animals, Floats, Rule

MOST_ERROR = 0.085  # mm along the answer's scale, which leaves a little of 0.1 mm for the search and the PDF
VERTICES = 2**8 + 1  # of a curve as it is drawn and read, by halving
LABEL_GAPS = (1, 1.2, 1.5, 1.9, 2.4)  # times the usual gap: labels on a slanting curve need more


class CurvedStraightedge(Nomogram):
    """The measures' scales are on the outside, and the ruler crosses the answer's between them."""

    kind = "curved"

    def __init__(self, rule: Rule, size: ChartSize, system: str, gaps: tuple[CurveGap, ...] = ROOMY) -> None:
        super().__init__(rule, size, system)
        if len(rule.measures) != 2:
            raise Unsuitable  # the designs before it give the reason
        ranges = tuple(rule.ranges.items())
        self.layout = find_layout(rule.printed.expression, ranges, rule.error_unit.absolute, gaps)
        if not self.layout.is_orderly:
            raise Unsuitable("no three scales were found on which a straight-edge gives its answer")
        self.height = size.length + 2 * END_ROOM
        # The margins depend on the labels, and the labels on the margins, so it takes a few rounds.
        self.margins = np.array([TICK_ROOM + 1j * END_ROOM] * 2)  # at the lower left and the upper right
        self.scales = [self._graduate(curve) for curve in range(3)]
        while self._widen_margins():
            if min(self.inner.real / size.width, self.inner.imag / self.height) < 0.5:
                raise Unsuitable("its labels are too wide")
            self.scales = [self._graduate(curve) for curve in range(3)]
        self.error = self._measure_error()
        if not self.error <= MOST_ERROR:
            raise Unsuitable("no three scales were found that keep within 0.1 mm of its formula")
        if not is_legible(self.scales, size.width, self.height):
            self.scales[2] = self._graduate(2, side=-1)
            if not is_legible(self.scales, size.width, self.height):
                raise Unsuitable("its scales would stand too close together")
        self.result = self.scales[2].scale

    @property
    def inner(self) -> complex:
        """The width and the height in mm that the curves fill."""
        return complex(complex(self.size.width, self.height) - self.margins.sum())

    def path(self, readings: list[Floats], slip: float = 0) -> list[Floats]:
        """Return the ruler's place on each of the three scales, in mm along it."""
        places = [
            each.scale.place(x) + draw_slips(len(x), slip, seed)
            for seed, (each, x) in enumerate(zip(self.scales, readings, strict=False))
        ]
        return [*places, self._cross(*places)]

    def base(self, readings: list[Floats], slip: float) -> Floats:
        return self.result.value_at(self.path(readings, slip)[2])

    def locate(self, animals: Animals) -> Floats:
        if self.rule.adjustments:  # no band stands beside a subtotal
            return self.read(animals)
        return self.result.exact_value_at(self.path(self.rule.readings(animals))[2])

    def _cross(self, first: Floats, second: Floats) -> Floats:
        left, right, answer = self.scales
        return answer.find_crossings(left.find_points(first), right.find_points(second))

    def _trace(self, curve: int) -> tuple[Points, Floats]:
        """Return a curve's points at the parameters `ALONG`, and how far along it each one is."""
        points = stretch(self.layout.traces[curve], self.inner.real, self.inner.imag) + self.margins[0]
        return points, measure_along(points)

    def _graduate(self, curve: int, side: int = 1) -> CurvedScale:
        (points, places), axis = self._trace(curve), self.layout.axes[curve]
        vertices = np.interp(np.linspace(0, places[-1], VERTICES), places, points)

        def place(values: Floats) -> Floats:
            return np.asarray(np.interp(axis.place(values), ALONG, places))

        for gap in self.size.label_gap * np.array(LABEL_GAPS):
            if curve < 2:
                measure = self.rule.measures[curve]
                scale = Scale.between(
                    measure.low, measure.high, place, self.size.space_ticks(gap, measure.step)
                )
            else:
                at = np.linspace(0, places[-1], SAMPLES)
                scale = Scale.of_curve(
                    at, axis.value_at(np.interp(at, places, ALONG)), self.size.space_ticks(gap)
                )
            found = CurvedScale(scale, places[-1], vertices, side if curve else -1)
            if found.has_labels_apart:
                break
        return found

    def _widen_margins(self) -> bool:
        """Make room for any label that is outside the picture, and say whether there was one."""
        corners = np.concatenate([corner for each in self.scales for corner in each.boxes])
        beyond = np.stack([-corners, corners - complex(self.size.width, self.height)])
        outside = np.stack([beyond.real.max(axis=1), beyond.imag.max(axis=1)])
        more = np.where(outside > 0, np.ceil(10 * outside) / 10 + 2 * CLEAR, 0)
        self.margins = self.margins + more[0] + 1j * more[1]
        return bool(more.any())

    def _measure_error(self) -> float:
        """Return how far, in mm, a ruler between two exact places can cross from the formula's answer."""
        first, second, answer = (
            np.interp(parameters, ALONG, self._trace(curve)[1])
            for curve, parameters in enumerate(self.layout.checks)
        )
        return float(np.abs(self._cross(first, second) - answer).max())
