"""Candidate shapes, scored by cross-validation and by what they ask of the user; and why each one lost."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf, log

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.build_rule import build_fitted_rule
from fieldcard.fit.descent import Unfit, negligible_loss
from fieldcard.fit.direction import find_wrong_direction
from fieldcard.fit.selection.effort import price_effort
from fieldcard.fit.sense import find_fit_problem
from fieldcard.fit.solving import ROUGH, cross_validate, solve
from fieldcard.fit.terms import Curve, Shape
from fieldcard.rule import Link, Loss
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.search import Tried

MAX_LISTED = 36


@dataclass(frozen=True)
class Candidate:
    shape: Shape
    loss: float | None
    score: float  # the log of the loss, plus the effort
    fault: str | None
    backwards: bool = False  # it runs against a measure's direction


class CandidateScores:
    def __init__(self, rows: Dataset, loss: Loss) -> None:
        self.rows, self.loss = rows, loss
        self.entries: dict[Shape, Candidate] = {}
        self._perfect = negligible_loss(loss, "identity", rows.actual, 1e-6)

    def best(self, shapes: Iterable[Shape]) -> Shape:
        """Return the best shape that runs the right way, if any does.

        Other faults are left for last: a straight line that goes below zero may still lead to a good curve.
        """
        return min(map(self._enter, shapes), key=lambda e: (e.loss is None, e.backwards, e.score)).shape

    def ranking(self) -> list[Candidate]:
        return sorted(self.entries.values(), key=lambda entry: (entry.fault is not None, entry.score))

    def _enter(self, shape: Shape) -> Candidate:
        if shape not in self.entries:
            try:
                fit = solve(shape, self.rows, self.loss, ROUGH)
            except Unfit as reason:
                self.entries[shape] = Candidate(shape, None, inf, f"it {reason}")
            else:
                loss = cross_validate(fit, self.rows) * self._stretch(shape.link)
                score = round(log(max(loss, self._perfect)) + price_effort(shape, len(self.rows)), 7)
                rule = build_fitted_rule(fit, self.rows, self.loss)
                fault = find_fit_problem(rule, self.rows, shape.groups(self.rows))
                backwards = bool(fault and find_wrong_direction(rule))
                self.entries[shape] = Candidate(shape, loss, score, fault, backwards)
        return self.entries[shape]

    def _stretch(self, link: Link) -> float:
        """Box and Cox's factor, which puts squares on any link's scale into the target's own units."""
        if self.loss.name != "least-squares" or link == "identity":
            return 1
        middle = float(np.exp(np.mean(np.log(self.rows.actual[self.rows.actual > 0]))))
        return middle**2 if link == "log" else 4 * middle


def list_tried(entries: Iterable[Candidate], winner: Candidate) -> tuple[Tried, ...]:
    """The winner, then the others from best to worst."""
    rows: dict[str, Tried] = {}
    for entry in [winner, *sorted(entries, key=lambda entry: entry.score)]:
        name, loss = _described(entry.shape), None if entry.loss is None else significant(entry.loss, 5)
        rows.setdefault(name, Tried(name, loss, "chosen" if entry is winner else _why_lost(entry, winner)))
    return tuple(rows.values())[:MAX_LISTED]


def _described(shape: Shape) -> str:
    measures = " + ".join(_curve_name(curve) for curve in shape.curves)
    boxes = ", ".join(f"{g.column} ({len(g.slots)} boxes)" for g in shape.groupings)
    return f"{shape.form}: {measures}" + f"; {boxes}" * bool(boxes)


def _curve_name(curve: Curve) -> str:
    if curve.knots:
        return f"{curve.column} (degree {curve.degree}, {len(curve.knots) + 1} bands)"
    return f"{curve.column} (degree {curve.degree})" if curve.degree > 1 else curve.column


def _why_lost(entry: Candidate, winner: Candidate) -> str:
    if entry.fault or entry.loss is None or winner.loss is None:
        return f"refused: {entry.fault}"
    change = 100 * (entry.loss / winner.loss - 1) if winner.loss else inf
    if change > 0.05:
        return f"loss is {plain(significant(change, 2))}% higher" if change < 1000 else "loss is far higher"
    ours, theirs = winner.shape, entry.shape
    used = {part.column for part in ours.curves} | {part.column for part in ours.groupings}
    troubles = [f"measuring {curve.column}" for curve in theirs.curves if curve.column not in used]
    judged = " and ".join(grouping.column for grouping in theirs.groupings if grouping.column not in used)
    troubles += [f"judging {judged}"] * bool(judged)
    troubles += ["a scientific calculator"] * (ours.link == "identity" != theirs.link)
    extra = ", and ".join(troubles) or ("more steps" if theirs.base_size > ours.base_size else "more boxes")
    if change > -0.05:
        return "no better"
    return f"loss is only {plain(significant(-change, 2))}% lower, which is not worth {extra}"
