"""A double-sided scale for one measure, spaced so that a slip costs about the same all along it."""

import numpy as np

from fieldcard.aids.aid import SAMPLES, Unsuitable, sweep_measure
from fieldcard.aids.nomogram.rulers import Rulers
from fieldcard.aids.scale import Place
from fieldcard.rule import Floats

EVEN_SHARE = 0.15  # of the length is spaced evenly, to leave ticks where the answer is level


class SpacedRuler(Rulers):
    """It gives most length to the stretch where the answer changes fastest, as its errors are counted."""

    def _space(self, index: int, added: Floats) -> tuple[Place, Floats]:
        if self.rule.measures[1:]:
            raise Unsuitable("")  # the designs before it give the reason
        (measure,), (part,), length = self.rule.measures, self.rule.split.parts, self.size.length
        x = sweep_measure(part, measure)[0]
        answers = self.rule.split.result(added)
        changes = np.abs(np.diff(answers))
        if not self.rule.error_unit.absolute:
            # Near zero any slip is a large share, so a tenth of the span stands in for the value there.
            least = np.ptp(answers) / 10 if answers.min() <= 0 <= answers.max() else 0
            changes /= np.maximum(np.abs(answers[1:] + answers[:-1]) / 2, least)
        if not 0 < changes.sum() < np.inf:
            raise Unsuitable("")
        along = np.linspace(0, length, SAMPLES)
        places = EVEN_SHARE * along + (1 - EVEN_SHARE) * length * np.append(
            0, changes.cumsum() / changes.sum()
        )
        return lambda values: np.interp(values, x, places), part(np.interp(along, places, x))
