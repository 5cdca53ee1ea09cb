"""The sense gate refuses what no card may do, however good its loss."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.wild_rows import leave_out_wild_rows
from fieldcard.rule import Floats, Ints, Measure, Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.expression.split import Part, is_straight
from fieldcard.rule.expression.tree import evaluate, find_least, sample_grid

_POINTS = 401
_OVERSHOOT = 0.5  # of the data's whole spread: how far beyond it a curve may go
_RIPPLE = 0.25  # of the scatter: a rise or fall below this misleads nobody
_SHOWN = 2  # standard errors: a trend that the data show
_BEYOND_DOUBT = 3  # the same, for a stretch that runs against the curve's largest one
_MIN_ROWS = 5
_BACKWARDS = "In these rows {} has only a backwards effect: remove that [[measure]], mark it optional = true"


def find_sense_problem(rule: Rule, train: Dataset | None) -> str | None:
    """Say what is wrong with the printed rule, in plain words; return None if nothing is."""
    fault = find_wrong_direction(rule, cure=True)
    return fault or find_fit_problem(rule, train and leave_out_wild_rows(train))


def find_fit_problem(rule: Rule, rows: Dataset | None, groups: Sequence[Ints] | None = None) -> str | None:
    """Apply the sense gate to rows from which the wild ones have been removed.

    A caller that already has each row's groups can pass them: looking up thousands of levels is slow.
    """
    with np.errstate(all="ignore"):
        fault = _find_impossible(rule) or find_wrong_direction(rule)
        return fault or (_find_unsupported(rule, rows, groups) if rows else None)


@np.errstate(all="ignore")
def find_wrong_direction(rule: Rule, *, cure: bool = False) -> str | None:
    """Say where the printed rule runs against a measure's direction, and return None if it never does."""
    for index, measure in enumerate(rule.measures):
        if not measure.direction:
            continue
        x, bases = _sweep_measure(rule, index)
        steps = np.diff(bases) * (1 if measure.direction == "rises" else -1)
        wrong = np.asarray((steps < -1e-12 * np.abs(bases[:, 1:])).any(axis=0))
        if not wrong.any():
            continue
        start = int(np.argmax(wrong))
        end = start + int(np.argmin(np.append(wrong[start:], False)))
        runs, must = ("falls", "rise") if measure.direction == "rises" else ("rises", "fall")
        fault = f"it {runs} {_quote_stretch(measure, x[start], x[end])}, where it must {must}"
        if not (cure and wrong.all()):
            return fault
        advice = "Check the rule's signs" if rule.origin else _BACKWARDS.format(measure.column)
        return f'{fault}. {advice}, or state direction = "{runs}" for it if that is right'
    return None


def _sweep_measure(rule: Rule, index: int) -> tuple[Floats, Floats]:
    """Return one measure across its range, and a row of estimates along it for some values of the others."""
    column = rule.measures[index].column
    x = np.linspace(*rule.ranges[column], _POINTS)
    if not rule.splits:
        others = sample_grid({name: ends for name, ends in rule.ranges.items() if name != column})
        return x, evaluate(
            rule.printed.expression, {name: y[:, None] for name, y in others.items()} | {column: x}
        )
    # A square turns where its root is zero, so the other terms are tried at both their extremes.
    split = rule.split
    extremes = (np.array([[c.min()], [c.max()]]) for i, c in enumerate(split.curves) if i != index)
    return x, split.result(sum(extremes, np.zeros((2, 1))) + split.curves[index])


def _list_extreme_points(rule: Rule) -> dict[str, Floats]:
    """Return points among which are the rule's least estimate, and any that is no number."""
    if not rule.splits:
        return {
            column: np.array([x]) for column, x in find_least(rule.printed.expression, rule.ranges)[1].items()
        }
    # From where every part is least to where every part is greatest, the total takes all its values.
    return {
        column: np.linspace(x[np.argmin(curve)], x[np.argmax(curve)], len(x))
        for (column, x), curve in zip(rule.split.samples.items(), rule.split.curves, strict=True)
    }


def _find_impossible(rule: Rule) -> str | None:
    equation, path = rule.printed, _list_extreme_points(rule)

    def place(point: np.intp | int) -> str:
        return " and ".join(f"{m.column} is {_quote(path[m.column][point], m.unit)}" for m in rule.measures)

    # Squared, a negative root would pass for a real weight. Only a published formula may mean that.
    published = rule.origin and rule.origin.formula
    if rule.link == "sqrt" and rule.split.turns and (rule.target.positive or not published):
        return f"its square root goes below zero where {place(0)}"
    estimates = equation(path, [np.array(np.argmin(effects)) for effects in equation.effects])
    if not np.isfinite(estimates).all():
        return f"it gives no number where {place(np.argmin(np.isfinite(estimates)))}"
    if rule.target.positive and estimates[lowest := np.argmin(estimates)] <= 0:
        adjusted = ", with the lowest adjustments" if equation.effects else ""
        return f"it gives {_quote(estimates[lowest], rule.target.unit, 3)} where {place(lowest)}{adjusted}"
    return None


def _find_unsupported(rule: Rule, train: Dataset, groups: Sequence[Ints] | None) -> str | None:
    """Find where a curved part turns, or runs away, with no support from the rows."""
    if not rule.splits:
        return None
    equation, split = rule.printed, rule.split
    # A multiple of a log cannot turn, but a polynomial in it can.
    logs_can_turn = rule.form == "log-polynomial"
    curved = [
        (part, measure)
        for part, measure, curve in zip(split.parts, rule.measures, split.curves, strict=True)
        if (logs_can_turn or not part.is_logarithmic) and not is_straight(split.samples[part.column], curve)
    ]
    if not curved:
        return None
    measures, groups = train.animals.measures, groups or rule.groups(train.animals)
    totals = split.total([measures[column] for column in rule.ranges])
    # Each row's miss, as a change in its total.
    nudge = 1e-6 * np.ptp(split.totals)
    here, further = (equation.adjusted(split.result(totals + each), groups) for each in (0, nudge))
    residuals = (train.actual - here) * nudge / (further - here)
    known = np.isfinite(residuals)
    for part, measure in curved if known.any() else ():
        if problem := _find_wiggle(part, measure, measures[measure.column][known], residuals[known]):
            return problem
    return None


def _find_wiggle(part: Part, measure: Measure, x: Floats, residuals: Floats) -> str | None:
    scale = np.linspace(measure.low, measure.high, _POINTS)
    curve, seen = part(scale), part(x) + residuals
    beyond = np.maximum(curve - seen.max(), seen.min() - curve)
    if beyond.max() > _OVERSHOOT * np.ptp(seen):
        place = _quote(scale[np.argmax(beyond)], measure.unit)
        return f"it runs far beyond the data where {measure.column} is {place}"
    turns = np.flatnonzero(np.diff(np.diff(curve) > 0)) + 1
    stops = [0, *turns, _POINTS - 1]
    largest = max(np.diff(curve[stops]), key=abs)
    for start, end in pairwise(stops if turns.size else []):
        rise = curve[end] - curve[start]
        inside = (x >= scale[start]) & (x <= scale[end])
        enough = inside.sum() >= _MIN_ROWS
        scatter = np.std(residuals[inside] if enough else residuals)
        if abs(rise) <= max(_RIPPLE * scatter, 0.01 * np.ptp(curve)):
            continue
        needed = _SHOWN if rise * largest > 0 else _BEYOND_DOUBT
        if enough and np.sign(rise) * _measure_trend(x[inside], seen[inside]) >= needed:
            continue
        stretch = _quote_stretch(measure, scale[start], scale[end])
        return f"it {'rises' if rise > 0 else 'falls'} {stretch}, and the data do not show that"
    return None


def _measure_trend(x: Floats, y: Floats) -> float:
    """Return the slope of y on x, in standard errors."""
    correlation = np.corrcoef(x, y)[0, 1]
    return float(correlation * np.sqrt((len(x) - 2) / max(1 - correlation**2, 1e-12)))


def _quote_stretch(measure: Measure, start: float, end: float) -> str:
    return f"as {measure.column} goes from {_quote(start, '')} to {_quote(end, measure.unit)}"


def _quote(value: float, unit: str, digits: int = 4) -> str:
    return f"{plain(significant(value, digits)).replace('-', '−')} {unit}".strip()
