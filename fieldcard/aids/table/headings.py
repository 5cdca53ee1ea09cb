"""Choose the round values that head a table's rows and columns, so that it reads best in the room it has."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from math import ceil, floor, prod
from typing import NamedTuple

import numpy as np

from fieldcard.aids.aid import Unsuitable, find_changes
from fieldcard.aids.ticks import list_multiples, list_round_steps
from fieldcard.rule import Floats, Measure, Rule
from fieldcard.rule.digits import magnitude, plain
from fieldcard.rule.expression.tree import evaluate

LINE = 117  # digits of 8 pt across an A4 page
GAP = 0.7  # digits between two cells
STUB_GAP = 1.4  # digits around a row's heading
HEAD_LINES = 4  # what each further block of a grid spends on its headings
TITLE_LINES = 3  # more, for each block in a set of grids
LISTED = 5  # rows of a list, set side by side, that take the room of one line of a grid
MOST_ROWS = 900
POINTS_WIDTH = 3  # digits
WORTH_KEEPING = {4: 0.9, 5: 0.5}  # by the number of axes; all their choices would make millions of sets
FEWEST = 5  # steps, for a measure that matters little
# A step that changes along the way must cut the squared error by this ratio. A list has rows to spare.
UNEVEN_LIST, UNEVEN_NARROW, UNEVEN_WIDE = 2.5, 1.6, 1.15


class _Headings(NamedTuple):
    values: Floats
    error: float  # the mean square of the share by which one step changes the estimate
    width: float  # of the longest value, in digits
    stub: float  # the same, where two readings share a row


class _HeadingChoices(NamedTuple):
    """Each measure's choices lie along an axis of their own, so that every combination is weighed."""

    headings: Floats
    error: Floats
    width: Floats
    stub: Floats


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


def work_out(rule: Rule, headings: Sequence[Floats]) -> Floats:
    """Return the estimate before adjustments for every combination of the measures' values."""
    mesh = np.meshgrid(*headings, indexing="ij")
    return evaluate(rule.printed.expression, dict(zip(rule.ranges, mesh, strict=True))) + 0 * mesh[0]


def choose_headings(rule: Rule, lines: int, cell_width: float) -> list[Floats]:
    """Return each measure's headings, for a list, a grid or a set of grids of at most this many lines."""
    head = HEAD_LINES + TITLE_LINES * (len(rule.measures) > 2)

    def weigh(sizes: list[_HeadingChoices]) -> tuple[Floats, Floats]:
        cells = np.asarray(prod(each.headings for each in sizes))
        sets = [
            _count_grid_lines(down, across, cell_width, head) * (cells / down.headings / across.headings)
            for down, across in combinations(sizes, 2)
        ]
        return (np.min(np.broadcast_arrays(*sets), axis=0) - HEAD_LINES if sets else cells), cells

    most = lines if len(rule.measures) < 3 else min(lines, 120)
    return _choose([_list_measure_choices(rule, i, most) for i in range(len(rule.measures))], lines, weigh)


def choose_point_headings(
    rule: Rule, groups: Sequence[tuple[int, ...]], lines: int, estimates: Floats
) -> list[Floats]:
    """Return each measure's headings and then the totals', given the estimate for each total from zero up."""

    def weigh(sizes: list[_HeadingChoices]) -> tuple[Floats, Floats]:
        needed = sum(
            _count_grid_lines(sizes[first], sizes[others[0]], POINTS_WIDTH)
            if others
            else sizes[first].headings / LISTED + HEAD_LINES
            for first, *others in (*groups, (-1,))
        )
        return np.asarray(needed - HEAD_LINES), np.asarray(needed)

    most, totals = min(3 * lines, MOST_ROWS), np.arange(len(estimates), dtype=np.float64)
    choices = [_list_measure_choices(rule, index, most) for index in range(len(rule.measures))]
    changes = np.abs(find_changes(estimates, absolute=rule.error_unit.absolute))
    sweep = _Sweep(totals, np.append(0, changes.cumsum()))
    choices.append(list(_list_choices(Measure("", "", 0, totals[-1], 1, 0), sweep, most, UNEVEN_LIST)))
    return _choose(choices, lines, weigh)


def _choose(
    choices: list[list[_Headings]],
    lines: int,
    weigh: Callable[[list[_HeadingChoices]], tuple[Floats, Floats]],
) -> list[Floats]:
    """Take the best combination that fits. `weigh` gives the lines that each needs, and its bulk."""
    if ratio := WORTH_KEEPING.get(len(choices)):
        choices = [_drop_outdone(each, ratio) for each in choices]
    sizes = []
    for each, places in zip(choices, np.ix_(*(range(len(each)) for each in choices)), strict=True):
        facts = np.array([(len(choice.values), *choice[1:]) for choice in each]).reshape(-1, 4)
        sizes.append(_HeadingChoices(*facts.T[:, places]))
    needed, bulk = weigh(sizes)
    if not (needed <= lines).any():
        raise Unsuitable(f"it would need over {lines} rows")
    # More cells must earn their place, or a measure that matters little would fill the page.
    costs = np.where(needed <= lines, sum(each.error for each in sizes) * bulk**0.3, np.inf)
    best = np.unravel_index(costs.argmin(), costs.shape)
    return [each[at].values for each, at in zip(choices, best, strict=True)]


def _drop_outdone(choices: list[_Headings], ratio: float) -> list[_Headings]:
    """Keep only the choices whose error is under this share of every shorter one's."""
    kept: list[_Headings] = []
    for choice in sorted(choices, key=lambda choice: (len(choice.values), choice.error)):
        if not kept or choice.error < ratio * kept[-1].error:
            kept.append(choice)
    return kept


def _count_grid_lines(
    first: _HeadingChoices, second: _HeadingChoices, cell_width: float, head: int = HEAD_LINES
) -> Floats:
    """Count a grid's lines with its headings, whichever way round it is shorter."""

    def count(down: _HeadingChoices, across: _HeadingChoices) -> Floats:
        columns = np.floor((LINE - down.stub - STUB_GAP) / (np.maximum(cell_width, across.width) + GAP))
        return np.asarray(np.ceil(across.headings / np.maximum(1, columns)) * (down.headings + head))

    return np.minimum(count(first, second), count(second, first))


def _list_measure_choices(rule: Rule, index: int, most: int) -> list[_Headings]:
    measure = rule.measures[index]
    uneven = UNEVEN_WIDE if measure.high > 2 * measure.low else UNEVEN_NARROW
    uneven = uneven if rule.measures[1:] else UNEVEN_LIST
    return list(_list_choices(measure, _sweep(rule, index), most, uneven))


def spread_measure(measure: Measure, count: int) -> Floats:
    space = np.geomspace if measure.low > 0 else np.linspace
    return np.asarray(space(measure.low, measure.high, count), dtype=np.float64)


@lru_cache(16)
def _sweep(rule: Rule, index: int) -> _Sweep:
    spreads = [spread_measure(m, 513 if i == index else 7) for i, m in enumerate(rule.measures)]
    bases, *mesh = (
        np.moveaxis(x, index, 0).reshape(513, -1)
        for x in (work_out(rule, spreads), *np.meshgrid(*spreads, indexing="ij"))
    )
    if not np.isfinite(bases).all() or not np.ptp(bases, axis=0).any():
        raise Unsuitable(f'"{rule.measures[index].column}" has no effect that can be drawn')
    shares = find_changes(bases, absolute=rule.error_unit.absolute)
    likely = np.ones(shares.shape)
    for limit in rule.pair_limits:
        likely[limit.excludes(dict(zip(rule.ranges, mesh, strict=True)))[1:]] = 1e-9
    steps = np.sqrt(np.average(shares**2, axis=1, weights=likely))
    return _Sweep(spreads[index], np.concatenate([[0], np.cumsum(steps)]))


def _list_choices(measure: Measure, sweep: _Sweep, most: int, uneven: float) -> Iterator[_Headings]:
    """Yield headings at each even step, and then some that crowd where the estimate changes fastest."""
    low, high = measure.low, measure.high

    def describe(values: Floats, handicap: float) -> _Headings:
        shares = np.diff(values) / (high - low)
        if low > 0:  # small animals count as much as large ones
            shares = (shares + np.diff(np.log(values)) / np.log(high / low)) / 2
        error = float(shares @ np.diff(np.interp(values, *sweep)) ** 2)
        width = max(count_digits(plain(x)) for x in values[[0, 1, -2, -1]])
        stub = 2 * width + 1 if can_pair(measure, values) else width
        return _Headings(values, handicap * error, width, stub)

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
