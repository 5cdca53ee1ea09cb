"""Charts that need no straight-edge: a double-sided scale for one measure, a points chart for more."""

import numpy as np

from fieldcard.aids.aid import SAMPLES, Unsuitable, find_total_range, is_logarithmic, sweep_measures
from fieldcard.aids.nomogram.nomogram import ChartSize, Nomogram, draw_slips
from fieldcard.aids.scale import TICK_ROOM, Place, Ruler, Scale
from fieldcard.aids.ticks import list_round_steps
from fieldcard.rule import Floats, Measure, Rule
from fieldcard.rule.digits import magnitude
from fieldcard.rule.expression.split import Part

MOST_POINTS = 99  # for one measure, so that labels stay narrow
SHORT_TICKS = 0.7  # of their usual length, where rulers are crowded


def count_points_per_unit(rule: Rule, most: float) -> float:
    """Choose a round number of points for each unit of the sum, so that no measure gets over `most`."""
    limit = most / max(float(np.ptp(added)) for added in sweep_measures(rule))
    return next(list_round_steps(limit, limit / 10))


class Rulers(Nomogram):
    """Every ruler runs the full height, so a measure that matters little is as easy to read as any."""

    def __init__(self, rule: Rule, size: ChartSize, system: str) -> None:
        super().__init__(rule, size, system)
        self.rulers: list[Ruler] = []  # from each measure to its points; a lone one goes to the result
        self.total: Ruler | None = None  # from the sum of the points to the result
        along, curves = np.linspace(0, size.length, SAMPLES), sweep_measures(rule)
        rate = count_points_per_unit(rule, MOST_POINTS)
        for index, measure in enumerate(rule.measures):
            place, added = self._space(index, curves[index])
            given = self._graduate_measure(measure, place)
            if len(curves) == 1:
                found = self._graduate_result(added)
            else:
                points = rate * (added - added.min())
                # Whole points on a pocket card, unless that would leave this ruler half empty.
                finest = min(1 if size.width < 100 else 0.1, 10.0 ** magnitude(points.max() / 25))
                found = Scale.of_curve(along, points, size.label_gap, finest)
            self.rulers.append(Ruler(given, found))
        if len(curves) > 1:
            least, most = find_total_range(rule)
            top = float(np.ceil(rate * (most - least) - 1e-6))
            sums = Scale.between(0, top, lambda p: size.length * p / top, size.label_gap)
            self.total = Ruler(sums, self._graduate_result(np.linspace(least, least + top / rate, SAMPLES)))
        self.all = [*self.rulers, self.total] if self.total else self.rulers
        beside = 0 if system == rule.system else type(self)(rule, size, rule.system).least_width
        if self.least_width + beside > size.width:
            raise Unsuitable("its scales do not fit side by side")

    @property
    def least_width(self) -> float:
        """With its ticks at their shortest."""
        return sum(r.given.widest + r.found.widest + 2 * SHORT_TICKS * TICK_ROOM + 1 for r in self.all)

    def _space(self, index: int, added: Floats) -> tuple[Place, Floats]:
        """Return where a measure's values stand, and what its part adds at even steps up the ruler."""
        return _evenly(self.rule.split.parts[index], self.rule.measures[index], self.size.length), added

    def found(self, readings: list[Floats], slip: float = 0) -> list[Floats]:
        return [
            ruler.read(x, draw_slips(len(x), slip, i))
            for i, (ruler, x) in enumerate(zip(self.rulers, readings, strict=True))
        ]

    def base(self, readings: list[Floats], slip: float) -> Floats:
        found = np.sum(self.found(readings, slip), axis=0)
        return self.total.read(found, draw_slips(len(found), slip, len(readings))) if self.total else found


def _evenly(part: Part, measure: Measure, length: float) -> Place:
    spread = np.log if is_logarithmic(part, measure) else np.asarray
    start, end = spread([measure.low, measure.high])
    return lambda x: length * (spread(x) - start) / (end - start)
