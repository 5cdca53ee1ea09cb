"""A ruler for one measure, cut into pieces that stand side by side, so that it fills the page's width."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from fieldcard.aids.aid import Unsuitable, sweep_measure
from fieldcard.aids.nomogram.nomogram import ChartSize, Nomogram, draw_slips
from fieldcard.aids.nomogram.rulers import Rulers, SpacedRuler
from fieldcard.aids.ticks import list_multiples, list_round_steps
from fieldcard.rule import Floats, Rule

PIECE_WIDTH = 42  # mm, with room for both titles
CUT_SLACK = 0.15  # of a piece: how far a cut may move to be at a round value


class FoldedRuler(SpacedRuler):
    """Each piece starts at the value at which the one before it stops."""

    def __init__(self, rule: Rule, size: ChartSize, system: str) -> None:
        if rule.measures[1:] or system != rule.system:
            raise Unsuitable  # the other designs give the reason
        Nomogram.__init__(self, rule, size, system)
        (measure,), count = rule.measures, int(size.width // PIECE_WIDTH)
        x, added = sweep_measure(rule.split.parts[0], measure)
        # Halfway between even pieces, and pieces over which the answer changes alike.
        pieces = count * (self._space(0, added)[0](x) / size.length + np.linspace(0, 1, len(x))) / 2
        near = (np.interp([cut - CUT_SLACK, cut, cut + CUT_SLACK], pieces, x) for cut in range(1, count))
        self.cuts = [_choose_round_value(*each.tolist()) for each in near]
        ranges = pairwise([measure.low, *self.cuts, measure.high])
        parts = (replace(rule, measures=(replace(measure, low=low, high=high),)) for low, high in ranges)
        self.rulers = self.all = [Rulers(part, size, system).rulers[0] for part in parts]
        self.total = None
        if super().least_width > size.width:
            raise Unsuitable("its scales do not fit side by side")

    @property
    def least_width(self) -> float:
        return self.size.width

    def place_on_rulers(self, readings: list[Floats]) -> list[Floats]:
        piece = np.searchsorted(self.cuts, readings[0], side="right")
        places = (ruler.given.place(readings[0]) for ruler in self.rulers)
        return [np.where(piece == index, at, np.nan) for index, at in enumerate(places)]

    def found(self, readings: list[Floats], slip: float = 0) -> list[Floats]:
        (x,), slips = readings, draw_slips(len(readings[0]), slip, 0)
        piece, found = np.searchsorted(self.cuts, x, side="right"), np.empty(len(x))
        for index, ruler in enumerate(self.rulers):
            found[piece == index] = ruler.read(x[piece == index], slips[piece == index])
        return [found]


def _choose_round_value(low: float, best: float, high: float) -> float:
    steps = list_round_steps(max(abs(low), abs(high)), (high - low) / 10)
    values = next(filter(None, (list_multiples(step, low, high) for step in steps)))
    return min(values, key=lambda value: round(abs(value - best) / (high - low), 6))
