"""Narrow bands, which keep near the stated doses where nothing says how far from them is safe."""

from collections.abc import Sequence
from math import floor, log

import numpy as np

from fieldcard.aids.doses.dosing import Dosing, make_chart
from fieldcard.aids.ticks import list_multiples, list_round_steps
from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude
from fieldcard.rule.dose_chart import DoseChart

BAND_WIDTH = 0.08  # about how much a fine band spans, as a share of its weight
MOST_BANDS = 90
_ON_ONE_SIDE = 52  # bands of one drug, in two columns on the back of a pocket card
_LESS_ROUND_STEPS = (3, 4, 8, 15, 25, 30, 40, 80, 150)


def find_fine_width(dosing: Dosing, width: float = BAND_WIDTH) -> float:
    """Return the width of a fine band, which is more than usual for a vast range of weights."""
    return max(width, 2 * log(dosing.heaviest / dosing.lightest) / MOST_BANDS)


def choose_fine_chart(dosings: Sequence[Dosing]) -> DoseChart:
    """Use the roundest edges, unless less round ones fit a lone drug's chart on one side of the card."""
    roundest = make_fine_chart(dosings)
    if len(dosings) > 1 or len(roundest.spans) <= _ON_ONE_SIDE:
        return roundest
    shorter = make_fine_chart(dosings, more_steps=_LESS_ROUND_STEPS)
    return shorter if len(shorter.spans) <= _ON_ONE_SIDE else roundest


def make_fine_chart(
    dosings: Sequence[Dosing], width: float = BAND_WIDTH, more_steps: Sequence[float] = ()
) -> DoseChart:
    edges = _list_edges(dosings[0], find_fine_width(dosings[0], width), more_steps)
    limits = np.array([dosing.find_heaviest_dosed() for dosing in dosings])
    step = _find_resolution(edges)
    # A drug that ends at its maximum gets an edge there.
    ends = [round(floor(limit / step + 1e-9) * step, 9) for limit in limits if limit < edges[-1]]
    edges = np.unique([*edges, *ends, *(round(end - step, 9) for end in ends if end <= edges[0])])
    edges = edges[edges <= limits.max()]
    steps = np.array([dosing.count_stated_steps(edges[:-1], edges[1:]) for dosing in dosings])
    return make_chart(dosings, edges, steps * (edges[1:] <= limits[:, None]), _find_resolution(edges))


def _find_resolution(edges: Floats) -> float:
    return min(1, 10.0 ** magnitude(np.diff(edges).min()))


def _list_edges(dosing: Dosing, width: float, more_steps: Sequence[float]) -> Floats:
    def step_at(weight: float) -> float:
        roundest = next(list_round_steps(weight * width, weight * width / 10))
        return max([roundest, *(step for step in more_steps if step <= weight * width)])

    first = step_at(dosing.lightest)
    edges = [round(floor(dosing.lightest / first) * first, 9)]
    while edges[-1] <= dosing.heaviest:
        step = step_at(edges[-1])
        edges.append(list_multiples(step, edges[-1] + step / 2, edges[-1] + 2 * step)[0])
    return np.array(edges)
