"""Find the fewest round bands of weight whose doses all stay within a drug's safe range."""

from collections.abc import Iterator
from math import ceil, floor, sqrt

import numpy as np

from fieldcard.aids.doses.dosing import Dosing
from fieldcard.aids.ticks import list_round_steps
from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude
from fieldcard.rule.dose_table import DoseTable

# An edge is at most this many times a round step. Each later grid also allows one more decimal.
_GRIDS = (60, 150, 400)
# Costs, where one band costs 1.
_STRAY = 300  # for each unit of log dose by which a band leaves the doses aimed at
_UNROUND = 0.1  # for each unit of log(edge / its round step)
_OVERHANG = 2  # for each unit of log weight by which the table passes the card's estimates
_UNEVEN = 0.02  # for the square of a band's log width, which settles ties
_FINER_GRID = 1.5


def find_safe_tables(dosing: Dosing, bias: float = 1) -> Iterator[tuple[DoseTable, bool]]:
    """Yield tables, best first, that leave more and more room for error in the estimate.

    Each comes with whether it aims to keep to the drug's safe side of the stated dose. Those come first.
    `bias` is the usual ratio of the estimate to the true weight.
    """
    assert dosing.drug.safe_range
    (low, high), stated = dosing.drug.safe_range, dosing.drug.mg_per_kg
    safe_side = {"low": (low, stated), "high": (stated, high), None: (low, high)}[dosing.side]
    seen = set()
    for least, most in dict.fromkeys([safe_side, (low, high)]):
        if most < 1.02 * least and (least, most) != (low, high):
            continue  # the stated dose is at the end of the range, so its safe side has no room
        centre = min(max(sqrt(low * high) / bias, least), most)
        for shrink in np.arange(0, 0.9, 0.1).tolist():
            aim = max(least, low * (centre / low) ** shrink), min(most, high * (centre / high) ** shrink)
            table = _fewest_bands(dosing, aim)
            if not table and not shrink and (least, most) == (low, high):
                return
            if table and table not in seen:
                seen.add(table)
                yield table, (least, most) == safe_side


def _fewest_bands(dosing: Dosing, aim: tuple[float, float]) -> DoseTable | None:
    """Find the shortest safe table that keeps to the doses in `aim` wherever the syringe is fine enough."""
    found = []
    for level, most in enumerate(_GRIDS):
        resolution = 10.0 ** (min(0, magnitude(dosing.heaviest) - 1) - level)
        if plan := _cheapest_table(dosing, aim, most, resolution):
            cost, strays, table = plan
            found.append((cost + level * _FINER_GRID, level, table))
            if level or not strays:
                break
    return min(found)[2] if found else None


def _cheapest_table(
    dosing: Dosing, aim: tuple[float, float], most: int, resolution: float
) -> tuple[float, bool, DoseTable] | None:
    """Find the shortest path through the round edges. Return its cost, whether it strays, and its table."""
    limit = dosing.heaviest_dosed(aim[0])
    edges, unround = _round_edges(0.7 * dosing.lightest, min(limit, 1.3 * dosing.heaviest), most, resolution)
    if len(edges) < 2:
        return None
    covers = edges - resolution >= dosing.heaviest
    if cut := limit < 1.3 * dosing.heaviest and not covers.any():
        covers[-1] = True
    marks, strays = _band_marks(dosing, aim, edges[:, None], edges[None, :])
    widths = np.log(edges[None, :] / edges[:, None])
    bands = 1 + _STRAY * strays + _UNEVEN * widths**2 + _UNROUND * unround
    opening = _OVERHANG * np.log(dosing.lightest / edges) + _UNROUND * unround
    opening[edges > dosing.lightest] = np.inf
    costs, before = np.full(len(edges), np.inf), np.zeros(len(edges), dtype=int)
    for end in range(1, len(edges)):
        totals = np.minimum(opening[:end], costs[:end]) + bands[:end, end]
        before[end] = totals.argmin()
        costs[end] = totals[before[end]]
    closing = np.where(covers, costs + _OVERHANG * np.log(edges / dosing.heaviest), np.inf)
    if np.isinf(closing.min()):
        return None
    path = [int(closing.argmin())]
    while edges[path[0]] > dosing.lightest or len(path) == 1:
        path.insert(0, before[path[0]])
    chosen = path[:-1], path[1:]
    table = dosing.table(edges[path], marks[chosen], resolution, cut=cut)
    return float(closing.min()), bool(strays[chosen].any()), table


def _band_marks(
    dosing: Dosing, aim: tuple[float, float], starts: Floats, ends: Floats
) -> tuple[Floats, Floats]:
    """Return each band's marks, and how far its doses stray from the aim: infinitely, if they are unsafe."""
    assert dosing.drug.safe_range
    low, high = dosing.drug.safe_range
    least, most = dosing.marks(aim[0], ends), dosing.marks(aim[1], starts)
    marks = np.where(
        np.ceil(least) <= np.floor(most),
        np.clip(dosing.stated_marks(starts, ends), np.ceil(least), np.floor(most)),
        {"low": np.floor(most), "high": np.ceil(least), None: np.rint(np.sqrt(least * most))}[dosing.side],
    )
    fewest = np.maximum(1, np.ceil(dosing.marks(low, ends)))
    greatest = np.minimum(np.floor(dosing.marks(high, starts)), dosing.most_marks)
    marks = np.maximum(np.minimum(marks, greatest), fewest)
    strays = np.log(np.maximum(least / marks, 1) * np.maximum(marks / most, 1))
    return marks, np.where(fewest <= greatest, strays, np.inf)


def _round_edges(low: float, high: float, most: int, resolution: float) -> tuple[Floats, Floats]:
    """Return the round weights between the two, and for each the log of its number of round steps."""
    counts: dict[float, int] = {}
    for step in list_round_steps(max(high, resolution), max(resolution, low / most)):
        for count in range(ceil(low / step), min(most, floor(high / step + 1e-9)) + 1):
            counts.setdefault(round(count * step, 9), count)
    edges = sorted(counts)
    return np.array(edges), np.log([counts[edge] for edge in edges])
