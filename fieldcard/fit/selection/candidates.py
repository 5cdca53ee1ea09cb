"""Score shapes by cross-validation and by what they ask of the user, and say why each one lost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf, log

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.minimise import ROUGH, Unfit, find_negligible_loss
from fieldcard.fit.sense import find_fit_problem, find_wrong_direction
from fieldcard.fit.solving import ShapeFit, cross_validate, solve
from fieldcard.fit.terms import MeasureCurve, Shape
from fieldcard.rule import Ints, Loss, Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.search_record import Tried

CHART_LENGTHS = (104, 190)  # mm of scale on the pocket card and on the page
WORST_READING = 0.65  # mm that the worst reading strays along the answer's scale
USUAL_TOLERANCE = 0.1  # stands in for the spec's, which has no say in a fit
MAX_LISTED = 36
# What a card asks of its user is priced as the share of the loss that it must save to earn its place.
MEASURE = 0.08  # another trip around the animal with the tape
SPECIAL_KEY = 0.05  # a power, log or exponential key, which a cheap calculator lacks
CURVE_NUMBER = 0.02  # each number in a curve beyond a straight line's
LOG_CURVES = 0.05  # logs to write down, some of them negative, and twice the keys of a power
LOG_CURVE_NUMBER = 0.005  # such a rule is mostly read from its chart, which draws any curve at no cost
LOST_CHART = 0.04  # each of two; with neither, the reader has as much to do as for another measure
ADJUSTMENT = 0.02  # another thing to judge
GROUP = 0.0025  # another tick box on the card
# The best of many candidates is also the luckiest. So each number that was free to follow the noise must
# also save this many rows' loss, as in Akaike's criterion.
LUCK = 2
DEGREE_CHOICE = 2  # numbers' worth of luck in picking the degrees of a log-polynomial


@dataclass(frozen=True)
class Candidate:
    """This shape was tried. It has no loss if it could not be fitted, and a fault if it is refused."""

    shape: Shape
    loss: float | None
    score: float  # the log of the loss, plus the effort
    fault: str | None
    backwards: bool = False  # it runs against a measure's direction
    lost_charts: int = 0


class CandidateScores:
    """This fits and scores each shape once, and remembers them all."""

    def __init__(self, rows: Dataset, loss: Loss) -> None:
        self.rows, self.loss = rows, loss
        self.candidates: dict[Shape, Candidate] = {}
        self._perfect = find_negligible_loss(loss, "identity", rows.actual, 1e-6)

    def pick_best(self, shapes: Iterable[Shape]) -> Shape:
        """Return the best shape that runs the right way, if any does.

        Other faults are left for last: a straight line that goes below zero may still lead to a good curve.
        """
        return min(map(self._score, shapes), key=lambda c: (c.loss is None, c.backwards, c.score)).shape

    def rank(self) -> list[Candidate]:
        """List every shape so far from best to worst, with the refused ones last."""
        return sorted(self.candidates.values(), key=lambda c: (c.fault is not None, c.score))

    def could_win(self, shape: Shape) -> bool:
        """Say whether this log-polynomial would be the best if its numbers were free. It is not kept."""
        try:
            loss = self._cross_validate(solve(shape, self.rows, self.loss, ROUGH))
        except Unfit:
            return False
        rows, best = len(self.rows), self.rank()[0]
        numbers = (LOG_CURVE_NUMBER + LUCK / rows) * sum(curve.size - 1 for curve in shape.curves)
        score = log(max(loss, self._perfect)) + _price_effort(shape, rows) - numbers
        return bool(best.fault) or score < best.score

    def _score(self, shape: Shape) -> Candidate:
        if shape not in self.candidates:
            try:
                fit = solve(shape, self.rows, self.loss, ROUGH)
            except Unfit as reason:
                self.candidates[shape] = Candidate(shape, None, inf, f"it {reason}")
            else:
                loss = self._cross_validate(fit)
                rule, groups = fit.build_rule(self.rows, self.loss), shape.find_groups(self.rows)
                fault = find_fit_problem(rule, self.rows, groups)
                lost = count_lost_charts(rule, self.rows, groups)
                effort = _price_effort(shape, len(self.rows)) + LOST_CHART * lost
                score = round(log(max(loss, self._perfect)) + effort, 7)
                backwards = bool(fault and find_wrong_direction(rule))
                self.candidates[shape] = Candidate(shape, loss, score, fault, backwards, lost)
        return self.candidates[shape]

    def _cross_validate(self, fit: ShapeFit) -> float:
        """Squares on a link's scale are put into the target's own units, by the factor of Box and Cox."""
        loss, link = cross_validate(fit, self.rows), fit.shape.link
        if self.loss.name != "least-squares" or link == "identity":
            return loss
        middle = float(np.exp(np.mean(np.log(self.rows.actual[self.rows.actual > 0]))))
        return loss * (middle**2 if link == "log" else 4 * middle)


def _price_effort(shape: Shape, rows: int) -> float:
    """Return the share of the loss that this shape must save."""
    log_curves = shape.form == "log-polynomial"
    return (
        MEASURE * len(shape.curves)
        + SPECIAL_KEY * (shape.link != "identity")
        + (LOG_CURVES + LUCK * DEGREE_CHOICE / rows) * log_curves
        + (LOG_CURVE_NUMBER if log_curves else CURVE_NUMBER) * sum(curve.size - 1 for curve in shape.curves)
        + sum(ADJUSTMENT + GROUP * grouping.size for grouping in shape.groupings)
        + LUCK * (shape.base_size + sum(grouping.hidden_numbers for grouping in shape.groupings)) / rows
    )


def price_group(rows: int) -> float:
    """Return the share that one more group must save, on the very rows that were fitted."""
    return max(GROUP + LUCK / rows, (LUCK + 1) / rows)


def list_tried(candidates: Iterable[Candidate], winner: Candidate) -> tuple[Tried, ...]:
    """List the winner, then the others from best to worst, each with the reason that it lost."""
    rows: dict[str, Tried] = {}
    for candidate in [winner, *sorted(candidates, key=lambda candidate: candidate.score)]:
        name = _describe_shape(candidate.shape)
        loss = None if candidate.loss is None else significant(candidate.loss, 5)
        outcome = "chosen" if candidate is winner else _explain_defeat(candidate, winner)
        rows.setdefault(name, Tried(name, loss, outcome))
    return tuple(rows.values())[:MAX_LISTED]


def _describe_shape(shape: Shape) -> str:
    measures = " + ".join(_describe_curve(curve) for curve in shape.curves)
    boxes = ", ".join(f"{g.column} ({g.size + 1} boxes)" for g in shape.groupings)
    return f"{shape.form}: {measures}" + (f"; {boxes}" if boxes else "")


def _describe_curve(curve: MeasureCurve) -> str:
    if curve.knots:
        return f"{curve.column} (degree {curve.degree}, {len(curve.knots) + 1} bands)"
    return f"{curve.column} (degree {curve.degree})" if curve.degree > 1 else curve.column


def _explain_defeat(candidate: Candidate, winner: Candidate) -> str:
    if candidate.fault or candidate.loss is None or winner.loss is None:
        return f"refused: {candidate.fault}"
    change = 100 * (candidate.loss / winner.loss - 1) if winner.loss else inf
    if change > 0.05:
        return f"loss is {plain(significant(change, 2))}% higher" if change < 1000 else "loss is far higher"
    if change > -0.05:
        return "no better"
    ours, theirs = winner.shape, candidate.shape
    used = {part.column for part in ours.curves} | {part.column for part in ours.groupings}
    troubles = [f"measuring {curve.column}" for curve in theirs.curves if curve.column not in used]
    judged = " and ".join(grouping.column for grouping in theirs.groupings if grouping.column not in used)
    troubles += [f"judging {judged}"] if judged else []
    troubles += ["a scientific calculator"] if ours.link == "identity" != theirs.link else []
    troubles += ["losing a chart"] if candidate.lost_charts > winner.lost_charts else []
    extra = ", and ".join(troubles) or ("more steps" if theirs.base_size > ours.base_size else "more boxes")
    return f"loss is only {plain(significant(-change, 2))}% lower, which is not worth {extra}"


@np.errstate(all="ignore")
def count_lost_charts(rule: Rule, rows: Dataset, groups: Sequence[Ints]) -> int:
    """Count the charts on which some row's reading could stray beyond a tolerance that suits the rule.

    A chart's answers are evenly spaced in the total, so under a plain sum the smallest animals suffer most.
    A lone measure's ruler is spaced by the measure instead, and the form makes no difference to it.
    """
    if len(rule.measures) < 2 or rule.loss.absolute or not (rule.target.positive and rule.splits):
        return 0
    split = rule.split
    totals = split.total([rows.animals.measures[column] for column in rule.ranges])
    slips = np.ptp(split.totals) * WORST_READING / np.array([np.inf, *CHART_LENGTHS])
    answers = rule.printed.adjusted(split.result(totals + slips[:, None]), groups)
    worst = np.abs(answers[1:] / answers[0] - 1).max(axis=1)
    if not (worst > USUAL_TOLERANCE).any():
        return 0
    # A rule that often misses by more than the usual tolerance will be given a wider one.
    tolerance = max(USUAL_TOLERANCE, np.percentile(np.abs(rows.actual / answers[0] - 1), 90))
    return int((worst > tolerance).sum())
