"""Choose the round values that head a table's rows and columns, so that it reads best in the room it has."""

from collections.abc import Iterator
from itertools import product
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.ticks import list_multiples, list_round_steps
from fieldcard.rule import Floats, Measure, Rule
from fieldcard.rule.digits import magnitude, plain

LINE = 117  # digits of 8 pt across an A4 page
GAP = 0.7  # digits between two cells
STUB_GAP = 1.4  # digits around a row's heading
HEAD_LINES = 4  # what each further block of a grid spends on its headings
FEWEST = 5  # steps, for a measure that matters little
# A step that changes along the way must cut the squared error by this ratio. A list has rows to spare.
UNEVEN_LIST, UNEVEN_NARROW, UNEVEN_WIDE = 2.5, 1.6, 1.15


class _Choice(NamedTuple):
    values: Floats
    error: float  # the mean square of the share by which one step changes the estimate
    width: float  # of the longest value, in digits
    stub: float  # the same, where two readings share a row


class _Sweep(NamedTuple):
    """How much the estimate changes along one measure."""

    x: Floats
    change: Floats  # since the low end, as a share of the estimate


def count_digits(text: str) -> float:
    """Return a number's width in digits. A decimal mark is half as wide."""
    return len(text) - 0.5 * sum(char in ".,٫" for char in text)


def count_columns(line: float, stub: float, cell: float) -> int:
    """Count the cells that fit a line beside its heading, given each one's width in digits."""
    return max(1, int((line - stub - STUB_GAP) / (cell + GAP)))


def can_pair(measure: Measure, values: Floats) -> bool:
    """Say whether each heading can name every whole reading that it serves, as "68–69" does.

    Otherwise every second reading would lie halfway between two headings, and all would slip the same way.
    """
    return measure.step == 1 and not (values % 1).any() and values[0] >= 0 and np.diff(values).max() == 2


def choose_headings(rule: Rule, lines: int, cell_width: float) -> list[Floats]:
    """Return the headings for each of one or two measures, in a table of at most this many lines."""
    choices = []
    for index, measure in enumerate(rule.measures):
        uneven = UNEVEN_WIDE if measure.high > 2 * measure.low else UNEVEN_NARROW
        uneven = uneven if rule.measures[1:] else UNEVEN_LIST
        choices.append(list(_list_choices(measure, _sweep(rule, index), lines, uneven)))

    def count_lines(down: _Choice, across: _Choice) -> int:
        blocks = ceil(len(across.values) / count_columns(LINE, down.stub, max(cell_width, across.width)))
        return blocks * (len(down.values) + HEAD_LINES) - HEAD_LINES

    def cost(chosen: tuple[_Choice, ...]) -> float:
        # More cells must earn their place, or a measure that matters little would fill the page.
        cells = np.prod([len(each.values) for each in chosen])
        return float(sum(each.error for each in chosen) * cells**0.3)

    fitting = [
        chosen
        for chosen in product(*choices)
        if len(chosen) == 1 or min(count_lines(*chosen), count_lines(*chosen[::-1])) <= lines
    ]
    if not fitting:
        raise Unsuitable(f"it would need over {lines} rows")
    return [each.values for each in min(fitting, key=cost)]


def _spread(measure: Measure, count: int) -> Floats:
    space = np.geomspace if measure.low > 0 else np.linspace
    return np.asarray(space(measure.low, measure.high, count), dtype=np.float64)


def _sweep(rule: Rule, index: int) -> _Sweep:
    spreads = [_spread(m, 513 if i == index else 7) for i, m in enumerate(rule.measures)]
    mesh = [np.moveaxis(x, index, 0).reshape(513, -1) for x in np.meshgrid(*spreads, indexing="ij")]
    with np.errstate(all="ignore"):
        bases = rule.split.result(rule.split.total(mesh))
    if not np.isfinite(bases).all() or not np.ptp(bases, axis=0).any():
        raise Unsuitable(f'"{rule.measures[index].column}" has no effect that can be drawn')
    # Near zero any slip is a large share, so a tenth of the span stands in for the value there.
    least = np.ptp(bases) / 10 if bases.min() <= 0 <= bases.max() else 0
    shares = np.diff(bases, axis=0) / np.maximum(np.abs(bases[1:]), least)
    likely = np.ones(shares.shape)
    for limit in rule.pair_limits:
        likely[limit.excludes(dict(zip(rule.ranges, mesh, strict=True)))[1:]] = 1e-9
    steps = np.sqrt(np.average(shares**2, axis=1, weights=likely))
    return _Sweep(spreads[index], np.concatenate([[0], np.cumsum(steps)]))


def _list_choices(measure: Measure, sweep: _Sweep, most: int, uneven: float) -> Iterator[_Choice]:
    """Yield headings at each even step, and then some that crowd where the estimate changes fastest."""
    low, high = measure.low, measure.high

    def describe(values: Floats, handicap: float) -> _Choice:
        shares = np.diff(values) / (high - low)
        if low > 0:  # small animals count as much as large ones
            shares = (shares + np.diff(np.log(values)) / np.log(high / low)) / 2
        error = float(shares @ np.diff(np.interp(values, *sweep)) ** 2)
        width = max(count_digits(plain(x)) for x in values[[0, 1, -2, -1]])
        return _Choice(values, handicap * error, width, 2 * width + 1 if can_pair(measure, values) else width)

    finest = min(measure.step, (high - low) / 2)
    for step in list_round_steps(max((high - low) / FEWEST, 2.5 * finest), max(finest, (high - low) / most)):
        if len(values := np.array([low, *list_multiples(step, low, high), high], dtype=np.float64)) <= most:
            yield describe(values, 1)
    # Rows must not thin out altogether where a curve turns.
    gaps = np.maximum(np.diff(sweep.change), 0.3 * sweep.change[-1] * np.diff(sweep.x) / (high - low))
    paced = _Sweep(sweep.x, np.concatenate([[0], np.cumsum(gaps)]))
    for count in np.geomspace(1.2 * most**0.5, most, 8 + int(most**0.4)):
        values = _crowd(measure, paced, paced.change[-1] / count)
        if len(values) > most:
            break
        yield describe(values, uneven)


def _crowd(measure: Measure, sweep: _Sweep, most_change: float) -> Floats:
    """Cut each decade into 1, 2, 5 or 10 steps, and each tenth likewise, until no step changes too much."""
    low, high = measure.low, measure.high
    power = magnitude(high - low)
    starts = 10.0**power * np.arange(floor(low / 10.0**power), ceil(high / 10.0**power))
    found = []
    while len(starts):
        width = 10.0**power
        for parts, next_parts in ((1, 2), (2, 5), (5, 10)):
            cuts = starts[:, None] + width / parts * np.arange(parts + 1)
            done = np.diff(np.interp(cuts, *sweep)).max(axis=1) <= most_change
            done |= width / next_parts < measure.step * (1 - 1e-9)
            found.append(cuts[done].ravel())
            starts = starts[~done]
        starts = (starts[:, None] + width / 10 * np.arange(10)).ravel()
        starts, power = starts[(starts < high) & (starts + width / 10 > low)], power - 1
    values = np.unique(np.round(np.concatenate(found), -power))
    slack = 10.0**power * 1e-6
    return np.array([low, *values[(values > low + slack) & (values < high - slack)], high], dtype=np.float64)
