"""The weak-spot gate: no size or level may clearly fall short of what the card says of them all."""

from collections.abc import Sequence
from math import ceil, floor

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Floats, Measure, Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.loss import DANGEROUS_SHARE
from fieldcard.verify.counting import Errors
from fieldcard.verify.gates import accuracy as gates
from fieldcard.verify.intervals import clearly_fails, find_share_interval
from fieldcard.verify.record import Gate, Score, Subgroup, SupportedRange
from fieldcard.verify.subgroups import MOST_LEVELS, RowGroup, divide_rows

MARGIN = 5  # points by which a whole interval must miss a gate's limit


class WeakSpots:
    """This holds one aid's held-out errors in each subgroup."""

    def __init__(
        self, rule: Rule, share: float, groups: Sequence[RowGroup], rows: Dataset, estimates: Floats
    ) -> None:
        """Gather each group's errors. An animal with no estimate is left out, as the card claims nothing."""
        self.rule, self.share, self.danger = rule, share, rule.loss.danger
        self.parts: list[tuple[RowGroup, Errors]] = []
        errors, known = rule.error_unit.measure(rows.actual, estimates), ~np.isnan(estimates)
        for part in groups:
            if len(chosen := part.rows[known[part.rows]]):
                labels = (None if each is None else each[chosen] for each in (rows.individuals, rows.herds))
                self.parts.append((part, Errors.of(errors[chosen], *labels)))

    def subgroups(self, tolerance: float) -> tuple[Subgroup, ...]:
        """Return the subgroups that the report always lists, and the worst of any other weak subgroups."""
        scored = [
            (part.listed, self._describe(part, errors.within(tolerance))) for part, errors in self.parts
        ]
        others: dict[object, Subgroup] = {}
        for each in sorted((s for listed, s in scored if s.weak and not listed), key=self._spare_misses):
            # The ends on one side of a range overlap, so one stands for them all.
            others.setdefault((each.column, each.group.levels, each.group.low is None), each)
        worst = list(others.values())[:MOST_LEVELS]
        return tuple(each for listed, each in scored if listed or each in worst)

    def weak(self, tolerance: float) -> list[Subgroup]:
        """Return the weak subgroups, starting with the one that has the most misses beyond its limit."""
        return sorted((each for each in self.subgroups(tolerance) if each.weak), key=self._spare_misses)

    def gate(self, tolerance: float) -> Gate:
        figure = f"none among {len(self.parts)} sizes and levels"
        if weak := self.weak(tolerance):
            score, danger = weak[0].score, self.danger
            limit = self.rule.error_unit.write(tolerance)
            figure = f"{self._name(weak[0])}: {score.within} of {score.rows} within {limit}"
            figure += f", {gates.count_dangerous(score, danger)} {danger} it" if danger else ""
        return Gate("weak spot", not weak, figure, f"none clearly {MARGIN} points short")

    def find_tolerance_that_holds(self, start: float | None) -> float | None:
        """Return the least round tolerance from `start` up at which no subgroup is weak."""
        for _, errors in self.parts:
            start = start and gates.find_least_tolerance(errors, self.rule.error_unit, self._is_sound, start)
        return start

    def supported_range(self, rows: Dataset, estimates: Floats, tolerance: float) -> SupportedRange | None:
        """Cut one measure's weak ends off, if most rows are left and they then pass."""
        weak, best, most = self.weak(tolerance), None, len(rows) / 2
        for measure in self.rule.measures:
            cut, values = _without_ends(measure, weak), rows.animals.measures[measure.column]
            kept = np.flatnonzero((cut.low <= values) & (values <= cut.high))
            if most < len(kept) < len(rows) and passes_gates(
                self.rule, self.share, rows.take(kept), estimates[kept], tolerance
            ):
                best, most = cut, len(kept)
        return best

    def _describe(self, part: RowGroup, score: Score) -> Subgroup:
        weak, short = not self._is_sound(score), not gates.is_accurate(score, self.danger, self.share)
        return Subgroup(part.kind, part.column, part.group, score, weak, short, find_share_interval(score))

    def _is_sound(self, score: Score) -> bool:
        return not clearly_fails(score, self.danger, self.share, MARGIN, len(self.parts))

    def _spare_misses(self, subgroup: Subgroup) -> float:
        score = subgroup.score
        return min(
            100 * score.within - (self.share - MARGIN) * score.rows,
            (DANGEROUS_SHARE + MARGIN) * score.rows - 100 * gates.count_dangerous(score, self.danger),
        )

    def _name(self, subgroup: Subgroup) -> str:
        group, target = subgroup.group, self.rule.target
        unit = {target.column: target.unit} | {m.column: m.unit for m in self.rule.measures}
        edges = (("from", group.low), ("under", group.high))
        band = " to ".join(f"{word} {plain(edge)}" for word, edge in edges if edge is not None)
        which = " / ".join(group.levels[:3]) or f"{band} {unit.get(subgroup.column, '')}".strip()
        return f"{'estimated ' if subgroup.kind == 'estimate' else ''}{subgroup.column} {which}"


def passes_gates(rule: Rule, share: float, rows: Dataset, estimates: Floats, tolerance: float) -> bool:
    """Say whether these estimates pass the accuracy, safe-side and weak-spot gates."""
    score = Errors.in_unit(rule.error_unit, rows, estimates).within(tolerance)
    spots = WeakSpots(rule, share, divide_rows(rule, rows, estimates), rows, estimates)
    return gates.is_accurate(score, rule.loss.danger, share) and not spots.weak(tolerance)


def _without_ends(measure: Measure, weak: Sequence[Subgroup]) -> SupportedRange:
    """Cut off the weak end with the most misses on each side, which is about where the rule gives out."""
    bands = [each.group for each in weak if each.kind == "measure" and each.column == measure.column]
    low = next((band.high for band in bands if band.low is None and band.high is not None), measure.low)
    high = next((band.low for band in bands if band.high is None and band.low is not None), measure.high)
    steps = ceil(low / measure.step - 1e-9), floor(high / measure.step + 1e-9)
    return SupportedRange(measure.column, measure.unit, *(significant(n * measure.step, 9) for n in steps))
