"""Graduate a lane as a ruler is: long runs of labels at one round step, with ticks that are easy to count."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fieldcard.aids.scale import Scale, TickSpacing, measure_width
from fieldcard.aids.ticks import TICK_GAP, Graduation, list_round_steps
from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude, plain

ROOMY = 250  # mm: a longer lane has its ticks and labels further apart
TICK_GAPS = {False: 1.0, True: 2.1}  # mm, by whether the lane is roomy
LABEL_GAPS = {False: 7.0, True: 12.0}
LABEL_ROOM = 1.5  # times a label's width, which lets it move aside for a join
BARE = 3  # times the gap between labels: a longer stretch needs more of them
LARGE = 1.7  # times 8 pt, where the lanes are few


class _RulerGraduation(Graduation):
    def _labels(self, a: float, b: float) -> list[float]:
        """Where the lane bends too fast for one step to serve, it is labelled as a chart's scale is."""
        chart, found = Graduation(self.place, self.low, self.high, self.label_gap), []
        walked = sorted([a, *self._walk(a, b), b])
        for (start, stop), gap in zip(pairwise(walked), self._gaps(walked), strict=True):
            found += [*(chart._labels(start, stop) if gap > BARE * self.label_gap else ()), stop]
        return found[:-1]

    def _walk(self, a: float, b: float) -> Iterator[float]:
        """Walk from the crowded end, and take a finer step as soon as it fits and starts on a round value."""
        gaps = self._gaps(np.linspace(a, b, 21))
        way, start, end = (1, a, b) if gaps[0] <= gaps[-1] else (-1, b, a)
        rounds = np.array(list(list_round_steps(b - a, (b - a) / 2000))[::-1])
        # The first round value can be too near the last label, and then the second is taken.
        steps, skips, last = np.repeat(rounds, 2), np.tile([1, 2], len(rounds)), start
        while True:
            counts = way * last / steps
            values = way * (np.floor(counts + 1e-6) + skips) * steps
            # A step that would begin outside the lane is measured on its other side.
            others = values + way * steps * np.where(way * (values - start) < steps, 1, -1)
            places = self.place(np.concatenate([[last, end], values, others]))
            at, beside = places[2:].reshape(2, -1)
            fits = np.minimum(np.abs(at - places[0]), np.abs(at - beside)) >= self.label_gap
            regular = fits & (skips == 1) & (np.abs(counts - np.rint(counts)) < 1e-6)
            chosen = int(np.argmax(regular if last != start and regular.any() else fits))
            if not fits.any() or abs(places[1] - at[chosen]) < self.label_gap:
                return
            yield (last := round(float(values[chosen]), 1 - magnitude(steps[chosen])))


def graduate_lane(at: Floats, values: Floats, *, few: bool, fine: bool) -> Scale:
    """Labels lie along the tape, so their width sets the gap between them."""
    roomy = bool(at[-1] - at[0] > ROOMY)
    spacing = TickSpacing(0, 0, TICK_GAP if fine else TICK_GAPS[roomy], _RulerGraduation)
    end_step = 0 if fine else float(np.abs(values).max()) / 200
    size = LARGE if few and roomy else 1
    gap = max(LABEL_GAPS[roomy], LABEL_ROOM * size * measure_width(plain(int(np.abs(values).max()))))
    scale = Scale.of_curve(at, values, spacing._replace(label_gap=gap), end_step)
    while (needed := LABEL_ROOM * size * scale.widest) > gap:
        scale = Scale.of_curve(at, values, spacing._replace(label_gap=(gap := needed)), end_step)
    return scale
