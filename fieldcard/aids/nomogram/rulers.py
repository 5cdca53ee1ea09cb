"""Charts that need no straight-edge: a double-sided scale for one measure, a points chart for more."""

import numpy as np

from fieldcard.aids.aid import (
    SAMPLES,
    Unsuitable,
    find_changes,
    find_total_range,
    is_logarithmic,
    sweep_measure,
    sweep_measures,
)
from fieldcard.aids.axis import ValueAxis
from fieldcard.aids.nomogram.nomogram import ChartSize, Nomogram, draw_slips
from fieldcard.aids.scale import TICK_ROOM, Locator, Ruler, Scale
from fieldcard.aids.ticks import round_down
from fieldcard.rule import Floats, Rule
from fieldcard.rule.digits import magnitude

MOST_POINTS = 99  # for one measure, so that labels stay narrow
EVEN_SHARE = 0.15  # of a spaced ruler is spaced evenly, to leave ticks where the answer is level
SHORT_TICKS = 0.7  # of their usual length, where rulers are crowded


def count_points_per_unit(rule: Rule, most: float) -> float:
    """Choose a round number of points for each unit of the sum, so that no measure gets over `most`."""
    return round_down(most / max(float(np.ptp(added)) for added in sweep_measures(rule)))


class Rulers(Nomogram):
    """Every ruler runs the full height, so a measure that matters little is as easy to read as any."""

    kind = "rulers"

    def __init__(self, rule: Rule, size: ChartSize, system: str) -> None:
        super().__init__(rule, size, system)
        self.rulers: list[Ruler] = []  # from each measure to its points; a lone one goes to the result
        self.total: Ruler | None = None  # from the sum of the points to the result
        along, curves = np.linspace(0, size.length, SAMPLES), sweep_measures(rule)
        rate = count_points_per_unit(rule, MOST_POINTS)
        for index, measure in enumerate(rule.measures):
            place, added = self._space(index, curves[index])
            if len(curves) == 1:
                place, found = self._graduate_answers(place, added)
            else:
                points = rate * (added - added.min())
                # Whole points on a pocket card, unless that would leave this ruler half empty.
                finest = min(1 if size.width < 100 else 0.1, 10.0 ** magnitude(points.max() / 25))
                found = Scale.of_curve(along, points, self.spacing._replace(finest=finest), finest)
            self.rulers.append(Ruler(self._graduate_measure(measure, place), found))
        if len(curves) > 1:
            least, most = find_total_range(rule)
            top = float(np.ceil(rate * (most - least) - 1e-6))
            totals = np.linspace(least, least + top / rate, SAMPLES)
            place, answers = self._graduate_answers(lambda points: size.length * points / top, totals)
            self.total = Ruler(Scale.between(0, top, place, self.spacing), answers)
        self.all = [*self.rulers, self.total] if self.total else self.rulers
        beside = 0 if system == rule.system else type(self)(rule, size, rule.system).least_width
        if self.least_width + beside > size.width:
            raise Unsuitable("its scales do not fit side by side")

    @property
    def least_width(self) -> float:
        """Return the chart's width with its ticks at their shortest."""
        return sum(r.given.widest + r.found.widest + 2 * SHORT_TICKS * TICK_ROOM + 1 for r in self.all)

    def _space(self, index: int, added: Floats) -> tuple[Locator, Floats]:
        """Return where a measure's values stand, and what its part adds at even steps up the ruler."""
        measure = self.rule.measures[index]
        logarithmic = is_logarithmic(self.rule.split.parts[index], measure)
        return ValueAxis(measure.low, measure.high, self.size.length, logarithmic).place, added

    def _graduate_answers(self, place: Locator, totals: Floats) -> tuple[Locator, Scale]:
        """Run a ruler's answers on to round numbers. Return where its given values then stand, too."""
        length = self.size.length
        # Past its ends, a ruler's totals go on at the same slope.
        sums = np.pad(totals, SAMPLES // 8, "reflect", reflect_type="odd")
        places = length * (np.arange(len(sums)) - SAMPLES // 8) / (SAMPLES - 1)

        def find_totals(at: Floats) -> Floats:
            return np.asarray(np.interp(at, places, sums))

        start, stop = self._round_ends(lambda at: self.rule.split.result(find_totals(at)), 0, length)
        if (start, stop) == (0, length):
            return place, self._graduate_result(totals)
        # The same samples are kept, as others would blunt a corner.
        at, shrink = (
            np.r_[start, places[(start < places) & (places < stop)][1:-1], stop],
            length / (stop - start),
        )
        answers = self._graduate_result(find_totals(at), shrink * (at - start))
        return lambda values: shrink * (place(values) - start), answers

    def place_on_rulers(self, readings: list[Floats]) -> list[Floats]:
        """Return the place at which each ruler is read, and NaN for a ruler that is not."""
        given = [*readings, np.sum(self.found(readings), axis=0)]
        return [ruler.given.place(values) for ruler, values in zip(self.all, given, strict=False)]

    def found(self, readings: list[Floats], slip: float = 0) -> list[Floats]:
        return [
            ruler.read(x, draw_slips(len(x), slip, i))
            for i, (ruler, x) in enumerate(zip(self.rulers, readings, strict=True))
        ]

    def base(self, readings: list[Floats], slip: float) -> Floats:
        found = np.sum(self.found(readings, slip), axis=0)
        return self.total.read(found, draw_slips(len(found), slip, len(readings))) if self.total else found


class SpacedRuler(Rulers):
    """This ruler for one measure gives most length to the stretch where the answer changes fastest."""

    def _space(self, index: int, added: Floats) -> tuple[Locator, Floats]:
        part, answers = self.rule.split.parts[index], self.rule.split.result(added)
        changes = np.abs(find_changes(answers, absolute=self.rule.error_unit.absolute))
        if self.rule.measures[1:] or not 0 < changes.sum() < np.inf:
            raise Unsuitable  # the designs before this one give the reason
        x, shares = sweep_measure(part, self.rule.measures[index])[0], np.append(0, changes.cumsum())
        along = np.linspace(0, self.size.length, SAMPLES)
        places = EVEN_SHARE * along + (1 - EVEN_SHARE) * self.size.length * shares / shares[-1]
        return lambda values: np.interp(values, x, places), part(np.interp(along, places, x))
