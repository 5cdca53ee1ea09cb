"""Find the fewest round bands of weight whose doses all stay within each drug's safe range."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import ceil, floor, sqrt

import numpy as np

from fieldcard.aids.doses.dosing import Dosing, make_chart
from fieldcard.aids.doses.fine_bands import find_fine_width
from fieldcard.aids.ticks import list_round_steps
from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude
from fieldcard.rule.dose_chart import DoseChart

Aim = tuple[float, float]  # the doses, in mg/kg, that a drug's bands should keep to; zeros without a range

# An edge is at most this many times a round step. Each later grid also allows one more decimal.
_GRIDS = (60, 150, 400)
# Costs, where one band costs 1.
_STRAY = 300  # for each unit of log dose by which a band leaves the doses aimed at
_UNROUND = 0.1  # for each unit of log(edge / its round step)
_OVERHANG = 2  # for each unit of log weight by which the chart passes the card's estimates
_UNDOSED = 30  # for each unit of log weight by which a drug ends before its maximum makes it
_UNEVEN = 0.5  # for the square of a band's log width, so that none is a sliver
_FINER_GRID = 1.5


def find_safe_charts(dosings: Sequence[Dosing], bias: float = 1) -> Iterator[tuple[DoseChart, bool]]:
    """Yield charts, best first, that leave more and more room for error in the estimate.

    Each comes with whether it aims to keep to each drug's safe side of its stated dose. Those come first.
    `bias` is the usual ratio of the estimate to the true weight.
    """
    tried, seen = set(), set()
    for one_sided, shrink in product((True, False), np.arange(0, 0.9, 0.1).tolist()):
        aims = tuple(_choose_aim(dosing, bias, shrink, one_sided=one_sided) for dosing in dosings)
        if aims in tried:
            continue
        tried.add(aims)
        chart = _find_fewest_bands(dosings, aims)
        if not chart and not any(dosing.drug.max_mg for dosing in dosings):
            return  # an aim only moves the weight at which a drug ends
        if chart and chart not in seen:
            seen.add(chart)
            yield chart, one_sided


def _choose_aim(dosing: Dosing, bias: float, shrink: float, *, one_sided: bool) -> Aim:
    if not dosing.drug.safe_range:
        return 0, 0
    (low, high), stated = dosing.drug.safe_range, dosing.drug.dose
    least, most = {"low": (low, stated), "high": (stated, high), None: (low, high)}[dosing.side]
    if not one_sided or most < 1.02 * least:  # a stated dose at the end of the range has no safe side
        least, most = low, high
    centre = min(max(sqrt(low * high) / bias, least), most)
    return max(least, low * (centre / low) ** shrink), min(most, high * (centre / high) ** shrink)


def _find_fewest_bands(dosings: Sequence[Dosing], aims: Sequence[Aim]) -> DoseChart | None:
    """Find the shortest safe chart that keeps to the aims wherever the steps are fine enough."""
    found = []
    for level, most in enumerate(_GRIDS):
        resolution = 10.0 ** (min(0, magnitude(dosings[0].heaviest) - 1) - level)
        if plan := _find_cheapest_chart(dosings, aims, most, resolution):
            cost, strays, chart = plan
            found.append((cost + level * _FINER_GRID, level, chart))
            if level or not strays:
                break
    return min(found)[2] if found else None


def _find_cheapest_chart(
    dosings: Sequence[Dosing], aims: Sequence[Aim], most: int, resolution: float
) -> tuple[float, bool, DoseChart] | None:
    """Find the shortest path through the round edges. Return its cost, whether it strays, and its chart."""
    lightest, heaviest = dosings[0].lightest, dosings[0].heaviest
    limit = max(dosing.find_heaviest_dosed(aim[0]) for dosing, aim in zip(dosings, aims, strict=True))
    edges, unround = _round_edges(0.7 * lightest, min(limit, 1.3 * heaviest), most, resolution)
    if len(edges) < 2:
        return None
    covers = edges - resolution >= heaviest
    covers[-1] |= limit < 1.3 * heaviest
    starts, ends = edges[:, None], edges[None, :]
    steps, faults = zip(
        *(_dose_bands(*pair, starts, ends) for pair in zip(dosings, aims, strict=True)), strict=True
    )
    fault = np.sum(faults, axis=0)
    bands = 1 + fault + _UNEVEN * np.log(ends / starts) ** 2 + _UNROUND * unround
    opening = _OVERHANG * np.log(lightest / edges) + _UNROUND * unround
    opening[edges > lightest] = np.inf
    costs, before = np.full(len(edges), np.inf), np.zeros(len(edges), dtype=int)
    for end in range(1, len(edges)):
        totals = np.minimum(opening[:end], costs[:end]) + bands[:end, end]
        before[end] = totals.argmin()
        costs[end] = totals[before[end]]
    closing = np.where(covers, costs + _OVERHANG * np.log(edges / heaviest), np.inf)
    if np.isinf(closing.min()):
        return None
    path = [int(closing.argmin())]
    while edges[path[0]] > lightest or len(path) == 1:
        path.insert(0, before[path[0]])
    chosen = path[:-1], path[1:]
    chart = make_chart(dosings, edges[path], np.array([each[chosen] for each in steps]), resolution)
    return float(closing.min()), bool(fault[chosen].any()), chart


def _dose_bands(dosing: Dosing, aim: Aim, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Return one drug's steps in each band, or 0 past its maximum, and what its faults there cost."""
    if dosing.drug.safe_range:
        steps, strays = _choose_safe_steps(dosing, aim, starts, ends)
    else:
        steps = dosing.count_stated_steps(*np.broadcast_arrays(starts, ends))
        strays = np.where((ends <= starts * (1 + find_fine_width(dosing) + 1e-9)) & (steps > 0), 0, np.inf)
    limit = dosing.find_heaviest_dosed(aim[0])
    undosed = _UNDOSED * np.log(np.maximum(min(limit, dosing.heaviest) / starts, 1))
    undosed[starts <= dosing.lightest] = np.inf
    return np.where(ends <= limit, steps, 0), np.where(ends <= limit, _STRAY * strays, undosed)


def _choose_safe_steps(dosing: Dosing, aim: Aim, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Return each band's steps, and how far its doses stray from the aim: infinitely, if they are unsafe."""
    assert dosing.drug.safe_range
    low, high = dosing.drug.safe_range
    least, most = dosing.count_steps(aim[0], ends), dosing.count_steps(aim[1], starts)
    steps = np.where(
        np.ceil(least) <= np.floor(most),
        np.clip(dosing.count_stated_steps(starts, ends), np.ceil(least), np.floor(most)),
        {"low": np.floor(most), "high": np.ceil(least), None: np.rint(np.sqrt(least * most))}[dosing.side],
    )
    fewest = np.maximum(1, np.ceil(dosing.count_steps(low, ends)))
    greatest = np.minimum(np.floor(dosing.count_steps(high, starts)), dosing.most_steps)
    steps = np.maximum(np.minimum(steps, greatest), fewest)
    strays = np.log(np.maximum(least / steps, 1) * np.maximum(steps / most, 1))
    return steps, np.where(fewest <= greatest, strays, np.inf)


def _round_edges(low: float, high: float, most: int, resolution: float) -> tuple[Floats, Floats]:
    """Return the round weights between the two, and for each the log of its number of round steps."""
    counts: dict[float, int] = {}
    for step in list_round_steps(max(high, resolution), max(resolution, low / most)):
        for count in range(ceil(low / step), min(most, floor(high / step + 1e-9)) + 1):
            counts.setdefault(round(count * step, 9), count)
    edges = sorted(counts)
    return np.array(edges), np.log([counts[edge] for edge in edges])
