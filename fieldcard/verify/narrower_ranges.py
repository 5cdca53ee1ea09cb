"""Find the widest round ranges at which a formula's pocket chart passes the reading gate.

The ranges are narrowed by one round value at a time, at the end that gains most for the range it loses.
Charts are then made and read along that path, to find the first that passes.
"""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from math import log

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.nomogram import POCKET_NOMOGRAM, POCKET_SIZES, name_design
from fieldcard.aids.registry import make_aid
from fieldcard.aids.table.headings import spread_measure
from fieldcard.aids.ticks import divides, list_multiples, list_round_steps
from fieldcard.dataset.pair_limits import add_stated_limits
from fieldcard.errors import InputError
from fieldcard.fit.published import build_formula_rule
from fieldcard.rule import Measure, Rule
from fieldcard.rule.digits import magnitude
from fieldcard.rule.expression.tree import Ranges
from fieldcard.spec import Spec
from fieldcard.verify.gates.reading import ReadingTest
from fieldcard.verify.record import SystemResult

ROUND = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # the first digits of the ends of a wide range
LEAST_KEPT = 0.02  # of all that the spec's ranges hold
SURE = 0.94  # of the tolerance: a closer call could go either way in the build's longer test
LOOK_BACK = 3  # steps before the one that was found: ticks change in jumps, so a wider chart can read better
MOST_WIDENINGS = 2  # charts that are tried afterwards, to win back an end that was drawn in needlessly
_Ends = tuple[tuple[int, int], ...]  # for each measure, the places of its low and high among its round values


def find_narrower_ranges(aid: str, spec: Spec, result: SystemResult, system: str) -> Ranges:
    """Return the ranges to change, in the spec's own units, or none if no such change was seen to pass."""
    # With data or doses, other gates would have to be tried again too.
    if aid != POCKET_NOMOGRAM.id or result.rows or spec.dose or not spec.model.formula:
        return {}
    failed = {gate.name for gate in result.aids[aid].gates if not gate.passed}
    if failed - {"reading"} or not (rule := build_formula_rule(spec)).splits:
        return {}
    search = _RangeSearch(spec, rule, system)
    path = list(search.narrow())
    first = bisect_left(path, True, key=search.passes)
    if first == len(path):
        return {}
    found = next(filter(search.passes, path[max(0, first - 1 - LOOK_BACK) : first + 1]))
    return search.list_changes(search.widen(found))


class _RangeSearch:
    def __init__(self, spec: Spec, rule: Rule, system: str) -> None:
        self.spec, self.rule, self.system = spec, rule, system
        self.values = [_list_round_values(measure) for measure in rule.measures]
        self.passes = cache(self._try)
        self.whole: _Ends = tuple((0, len(values) - 1) for values in self.values)
        self.sweeps = [spread_measure(measure, 257) for measure in rule.measures]
        self.added = [part(x) for part, x in zip(rule.split.parts, self.sweeps, strict=True)]
        totals = np.linspace(sum(map(np.min, self.added)), sum(map(np.max, self.added)), 2049)
        answers = rule.split.result(totals)
        least = np.ptp(answers) / 10 if answers.min() <= 0 <= answers.max() else 0
        sizes = 1 if rule.error_unit.absolute else np.maximum(np.abs(answers), least)
        self.totals, self.slopes = totals, np.abs(np.gradient(answers)) / sizes

    def narrow(self) -> Iterator[_Ends]:
        ends = self.whole
        while self._measure_kept(ends) > LEAST_KEPT and (moves := list(self._move_one_end(ends, 1))):
            error, kept = self._guess_error(ends), self._measure_kept(ends)
            worth = [log(error / self._guess_error(to)) / log(kept / self._measure_kept(to)) for to in moves]
            yield (ends := moves[int(np.argmax(np.round(worth, 9)))])

    def widen(self, ends: _Ends) -> _Ends:
        tried = {self.whole}
        for _ in range(MOST_WIDENINGS):
            if not (moves := [to for to in self._move_one_end(ends, -1) if to not in tried]):
                break
            tried.add(wider := min(moves, key=lambda to: self._guess_error(to) / self._measure_kept(to)))
            ends = wider if self.passes(wider) else ends
        return ends

    def _try(self, ends: _Ends) -> bool:
        """Make the rule as a build would, and put its longest chart through the reading gate."""
        changes, spec, size = self.list_changes(ends), self.spec, POCKET_SIZES[-1]
        parts = [
            each.model_copy(update={"range": changes.get(each.column, each.range)}) for each in spec.measure
        ]
        for chart in ("straightedge", "rulers") if ends[1:] else ("spaced-ruler", "rulers"):
            with suppress(Unsuitable, InputError):
                narrowed = spec.model_copy(update={"measure": tuple(parts)})
                rule = add_stated_limits(build_formula_rule(narrowed, self.system), narrowed)
                aid = make_aid(POCKET_NOMOGRAM.id, f"{name_design(chart, size)}-between-steps", rule)
                reading, tolerance = ReadingTest(rule, None).read(aid), spec.tolerance_in(self.system)
                return reading.is_ample(tolerance) and 3 * reading.usual <= SURE * tolerance
        return False

    def list_changes(self, ends: _Ends) -> Ranges:
        return {
            measure.column: (values[low], values[high])
            for measure, values, (low, high) in zip(self.rule.measures, self.values, ends, strict=True)
            if high - low < len(values) - 1
        }

    def _move_one_end(self, ends: _Ends, inward: int) -> Iterator[_Ends]:
        for index, (low, high) in enumerate(ends):
            for moved in ((low + inward, high), (low, high - inward)):
                if 0 <= moved[0] < moved[1] < len(self.values[index]):
                    yield (*ends[:index], moved, *ends[index + 1 :])

    def _measure_kept(self, ends: _Ends) -> float:
        """Return the share of the ranges that is kept. Small values count as much as in the reading gate."""
        kept = 1.0
        for values, (low, high) in zip(self.values, ends, strict=True):
            share = (values[high] - values[low]) / (values[-1] - values[0])
            if values[0] > 0:
                share = (share + log(values[high] / values[low]) / log(values[-1] / values[0])) / 2
            kept *= share
        return kept

    def _guess_error(self, ends: _Ends) -> float:
        """Guess the reading error, which grows with the span of the parts and the slope of the answer."""
        least, most = 0.0, 0.0
        for values, x, added, (low, high) in zip(self.values, self.sweeps, self.added, ends, strict=True):
            within = np.interp(np.clip(x, values[low], values[high]), x, added)
            least, most = least + within.min(), most + within.max()
        steepest = np.interp(np.linspace(least, most, 65), self.totals, self.slopes).max()
        return max(float((most - least) * steepest), 1e-300)


def _list_round_values(measure: Measure) -> list[float]:
    """List the ends of the range, and the round values between them that the measure can be read to."""
    low, high = measure.low, measure.high
    if high > 4 * low > 0:
        powers = range(magnitude(low), magnitude(high) + 1)
        values = [float(f"{first}e{power}") for power in powers for first in ROUND]
    else:
        values = list_multiples(next(list_round_steps((high - low) / 10, (high - low) / 100)), low, high)
    return [low, *(x for x in values if low < x < high and divides(measure.step, x)), high]
