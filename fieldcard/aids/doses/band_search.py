"""Find the bands that a card's drugs share, as the cheapest path through the round weights."""

from dataclasses import replace
from itertools import pairwise
from math import ceil, floor, inf
from typing import NamedTuple, Self

import numpy as np

from fieldcard.aids.doses.dosing import Dosing, count_most_steps
from fieldcard.aids.doses.error_spread import ErrorSpread
from fieldcard.aids.doses.limits import find_dose_limits, find_widest_band
from fieldcard.aids.ticks import list_round_steps
from fieldcard.rule import Floats, Ints
from fieldcard.rule.digits import magnitude, plain
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Drug
from fieldcard.rule.loss import DANGEROUS_SHARE

_MOST_STEPS = 100  # an edge is at most this many times a round step
_TRIED, _TRIED_AT_LAST = 12, 2000  # amounts, in each possible band and in each chosen one
_COARSE = 20  # an amount of fewer steps than this cannot follow the label closely
_FAR_TOO_MANY = 2  # times the misses that the gates allow: no one band may have more for want of finer steps
# Costs, where one band costs 1. All but the first two are for each unit of log weight.
_UNROUND = 0.15  # for each unit of log(edge / its round step)
_DECIMAL = 0.2  # for an edge that is no whole number
_OVERHANG = 4  # by which the chart passes the weights that it must cover
_UNDOSED = 300  # that a drug could serve, and does not
_STRAY = 8  # for each unit of log dose from the label, for the average drug
_PAST_AIM, _PAST_GATES = 10, 60  # for each drug's misses, where 1 is all that the gates allow


class BandAmounts(NamedTuple):
    """Each array has a row for each band. Until one amount is chosen, it has a column for each allowed."""

    steps: Floats  # marks of the syringe, or pieces of a tablet; 0 if no amount is within the limits
    misses: Floats  # the animals outside the safe range, where 1 is all that the gates allow
    stray: Floats  # the log of the ratio between the amount and the stated dose, in the middle of the band

    @classmethod
    def of(
        cls, dosing: Dosing, drug: Drug, spread: ErrorSpread, starts: Floats, ends: Floats, count: int
    ) -> Self:
        """List every allowed amount, or `count` that are evenly spaced if there are more."""
        starts, ends = starts[:, None], ends[:, None]
        per_step = drug.step * drug.strength / dosing.kg  # the dose for each kg, times the weight
        least, most = find_dose_limits(drug)
        fewest = np.ceil(np.round(least * ends / per_step, 9)).clip(1)
        greatest = np.floor(np.round(most * starts / per_step, 9)).clip(max=count_most_steps(drug))
        choices = (greatest - fewest).clip(0)
        steps = fewest + np.rint(choices * np.linspace(0, 1, min(count, int(choices.max()) + 1)))
        misses = np.zeros(steps.shape)
        if drug.safe_range:
            low, high = drug.safe_range
            over = spread.find_share_under(steps * per_step / high, starts, ends)
            under = 1 - spread.find_share_under(steps * per_step / low, starts, ends)
            dangerous = {"low": over, "high": under, None: misses}[drug.safe_side]
            outside = (over + under) / max(100 - dosing.share, 0.5)
            misses = 100 * np.maximum(outside, dangerous / DANGEROUS_SHARE)
            misses *= ends > dosing.lightest  # lighter animals are weighed, so their weight has no error
        stray = np.abs(np.log(steps * per_step / drug.mg_per_kg / np.sqrt(starts * ends)))
        return cls(steps * (fewest <= greatest), misses.round(6), stray)

    def choose(self, aim: float) -> Self:
        """Take the nearest amount whose misses are within the aim, or else the one with the fewest."""
        is_good = self.misses <= np.maximum(self.misses.min(axis=1, keepdims=True), aim)
        best = np.arange(len(self.steps)), np.where(is_good, self.stray, np.inf).argmin(axis=1)
        return type(self)(self.steps[best], self.misses[best], self.stray[best])


class BandSearch:
    """Holds every band that could be printed, with the amounts that each drug could have in it."""

    def __init__(self, dosing: Dosing, spread: ErrorSpread) -> None:
        self.dosing, self.spread = dosing, spread
        self.edges, self.edge_costs = _list_round_edges(0.75 * dosing.start, 1.3 * dosing.heaviest)
        if dosing.start < dosing.lightest:  # no band may start under the weight that the spec states
            least = min(self._round_up(dosing.start), self.edges[self.edges <= dosing.lightest][-1])
            kept = self.edges >= least
            self.edges, self.edge_costs = self.edges[kept], self.edge_costs[kept]
        ratios = self.edges[None, :] / self.edges[:, None]
        self.first, self.last = np.nonzero((ratios > 1) & (ratios <= find_widest_band(dosing.drugs) + 1e-9))
        self.starts, self.ends = self.edges[self.first], self.edges[self.last]
        self.allowed = [
            BandAmounts.of(dosing, drug, spread, self.starts, self.ends, _TRIED) for drug in dosing.drugs
        ]
        self.reaches = list(map(self._find_reach, dosing.drugs, self.allowed))

    @property
    def unfit(self) -> list[Drug]:
        """The drugs that fit no band. With any such drug, no chart can be made."""
        dosing, pairs = self.dosing, zip(self.dosing.drugs, self.reaches, strict=True)
        return [drug for drug, (low, high) in pairs if max(low, dosing.start) >= min(high, dosing.heaviest)]

    def make_chart(self, aim: float) -> DoseChart:
        """Make the chart whose every band has, where it can, at most this share of the misses allowed."""
        edges = self.edges[self._find_path(aim)]
        pairs = zip(self.dosing.drugs, self.reaches, strict=True)
        rows = [self._dose_bands(drug, reach, edges, aim) for drug, reach in pairs]
        kept = np.flatnonzero(np.diff(rows, prepend=-1).any(axis=0))  # joins neighbours that give the same
        edges = np.append(edges[kept], edges[-1])
        drugs = (_fill_drug(drug, row[kept]) for drug, row in zip(self.dosing.drugs, rows, strict=True))
        lasts = tuple(round(end - _find_resolution(start), 9) for start, end in pairwise(edges.tolist()))
        scale_from = self.dosing.scale_from and self._round_up(self.dosing.scale_from)
        return DoseChart(tuple(edges.tolist()), _find_resolution(edges[0]), tuple(drugs), lasts, scale_from)

    def _round_up(self, weight: float) -> float:
        return float(self.edges[self.edges >= weight * (1 - 1e-9)].min(initial=self.edges[-1]))

    def _find_reach(self, drug: Drug, allowed: BandAmounts) -> tuple[float, float]:
        """Return the edges between which the drug can be dosed with no gap."""
        dosing, most_mg = self.dosing, count_most_steps(drug) * drug.step * drug.strength
        limit = min(drug.to_kg or inf, most_mg / find_dose_limits(drug)[0]) / dosing.kg
        high = self.edges[self.edges <= limit * (1 + 1e-9)].max(initial=0) if limit < self.edges[-1] else inf
        # An amount that suits a band suits any part of it, so the narrowest bands show where gaps must fall.
        needed = (self.ends > dosing.start) & (self.starts <= dosing.heaviest) & (self.ends <= high)
        gaps = self.ends[needed & (self.last == self.first + 1) & (allowed.steps[:, 0] == 0)]
        return float(gaps.max(initial=self._round_up(drug.from_kg / dosing.kg) if drug.from_kg else 0)), high

    def _find_path(self, aim: float) -> Ints:
        dosing, edges = self.dosing, self.edges
        bands = np.full((len(edges), len(edges)), inf)
        bands[self.first, self.last] = 1 + self.edge_costs[self.last]
        for allowed, reach in zip(self.allowed, self.reaches, strict=True):
            bands[self.first, self.last] += self._cost_drug(allowed.choose(aim), reach, aim)
        may_open = edges <= max(dosing.start, edges[0])
        opening = np.where(may_open, _OVERHANG * np.log(dosing.start / edges) + self.edge_costs, inf)
        costs, before = np.full(len(edges), inf), np.zeros(len(edges), np.intp)
        for end in range(1, len(edges)):
            totals = np.where(may_open, opening, costs)[:end] + bands[:end, end]
            before[end], costs[end] = totals.argmin(), totals.min()
        # The last weight that the chart names must not be under any estimate.
        covers = edges - [_find_resolution(edge) for edge in edges] >= dosing.heaviest
        path = [int(np.where(covers, costs + _OVERHANG * np.log(edges / dosing.heaviest), inf).argmin())]
        while not may_open[path[0]]:
            path.insert(0, before[path[0]])
        return np.array(path)

    def _cost_drug(self, chosen: BandAmounts, reach: tuple[float, float], aim: float) -> Floats:
        dosing, starts, ends, (low, high) = self.dosing, self.starts, self.ends, reach
        misses = chosen.misses.clip(max=2 * _FAR_TOO_MANY)
        rate = _STRAY * chosen.stray / len(dosing.drugs)
        rate += _PAST_AIM * (misses - aim).clip(0) + _PAST_GATES * (misses - 1).clip(0)
        lost = np.minimum(ends, min(high, dosing.heaviest)) / np.maximum(starts, max(low, dosing.start))
        # Leaving a band without a dose must cost more than any dose in it could.
        undosed = np.where(lost > 1, 5 + _UNDOSED * np.log(lost.clip(1)), 0)
        dosed = np.where(chosen.steps > 0, rate * np.log(ends / starts), inf)
        return np.where((starts >= low) & (ends <= high), dosed, undosed)

    def _dose_bands(self, drug: Drug, reach: tuple[float, float], edges: Floats, aim: float) -> Floats:
        """Return the drug's steps in each band, with 0 where it gives no dose."""
        starts, ends = edges[:-1], edges[1:]
        allowed = BandAmounts.of(self.dosing, drug, self.spread, starts, ends, _TRIED_AT_LAST)
        steps, misses, _ = allowed.choose(aim)
        bands = np.flatnonzero((starts >= reach[0]) & (ends <= reach[1]))
        # The maximum, or coarse steps, can leave the bands at either end with too many misses.
        while len(bands) > 1 and steps[bands[-1]] == count_most_steps(drug) and misses[bands[-1]] > 1:
            bands = bands[:-1]
        for first, band in enumerate(bands):
            rest = bands[first:]
            usual = np.average(misses[rest], weights=np.log(ends / starts)[rest])
            if misses[rest].max() <= _FAR_TOO_MANY and usual <= 1:
                bands = rest
                break
            if steps[band] >= _COARSE:
                break
        return np.where(np.isin(np.arange(len(steps)), bands), steps, 0)


def _fill_drug(drug: Drug, steps: Floats) -> Drug:
    given = np.trim_zeros(steps, "b")
    at_maximum = bool(given[-1] == count_most_steps(drug))
    return replace(
        drug,
        amounts=tuple(round(count * drug.step, 6) or None for count in given.tolist()),
        last_is_maximum=at_maximum,
        ends_at_maximum=at_maximum and len(given) < len(steps),
    )


def _find_resolution(weight: float) -> float:
    """A weight is named as a whole number from 10 up, and to two digits below that."""
    return min(1.0, 10.0 ** (magnitude(weight) - 1))


def _list_round_edges(low: float, high: float) -> tuple[Floats, Floats]:
    """Return the round weights from low to high, and the cost of each as a band's edge."""
    costs: dict[float, float] = {}
    for step in list_round_steps(high, low / _MOST_STEPS):
        for count in range(ceil(low / step), min(_MOST_STEPS, floor(high / step)) + 1):
            edge = float(plain(count * step))
            if step >= _find_resolution(edge) * (1 - 1e-9):
                costs.setdefault(edge, _UNROUND * np.log(count) + _DECIMAL * bool(edge % 1))
    edges = sorted(costs)
    return np.array(edges), np.array([costs[edge] for edge in edges])
