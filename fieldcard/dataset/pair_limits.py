"""Set the limits on pairs of measures, which a reader can check with one sum: as stated, or from data."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import ceil, floor

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.row_filter import RowFilter
from fieldcard.dataset.ranges import round_to_step
from fieldcard.errors import InputError
from fieldcard.rule import Floats, Measure, PairLimit, Rule
from fieldcard.rule.digits import magnitude, significant
from fieldcard.rule.units import convert
from fieldcard.spec import Spec

REACH = 3.3  # standard deviations, which take in 999 of 1,000 real animals
MARGIN = 0.15  # of the spread of 200 animals or more: the furthest that a limit goes beyond them
LEAST_EXCLUDED = 0.03  # of the pairs that the two ranges allow; a limit that rules out less is not printed
RATIO_MUST_GAIN = 1.25  # a ratio takes a calculator, so it must rule out this much more than a difference
MOST_LEFT_OUT = 0.2  # of the rows; what remained would be no fair sample of the herd


def add_stated_limits(rule: Rule, spec: Spec) -> Rule:
    """Give a rule the spec's limits on the measures that it uses. A limit from its data can narrow them."""
    limits = {(each.first, each.sign, each.second): each for each in rule.pair_limits}
    for index, stated in enumerate(_list_stated_limits(spec)):
        if not {stated.first, stated.second} <= rule.ranges.keys():
            continue
        limit, key = _convert_ratio(stated, spec, rule), (stated.first, stated.sign, stated.second)
        if known := limits.get(key):
            limit = replace(limit, low=max(limit.low, known.low), high=min(limit.high, known.high))
        limits[key] = limit
        rule = _move_example_inside(replace(rule, pair_limits=tuple(limits.values())), spec, index)
    return rule


def leave_out_beyond_limits(spec: Spec, measures: Mapping[str, Floats], row_filter: RowFilter) -> None:
    """Leave out the rows for which a stated limit allows no estimate. Stop if they are many."""
    for index, limit in enumerate(_list_stated_limits(spec)):
        beyond, rows = limit.excludes(measures) & row_filter.kept, row_filter.kept.sum()
        if beyond.sum() > MOST_LEFT_OUT * rows:
            cause = (
                f"{limit} in {beyond.sum():,} of {rows:,} rows. "
                "The columns may be swapped, or the animals measured at other landmarks."
            )
            cure = "Correct the file. If it is right, widen this [[limit]] or remove it."
            raise InputError.of("beyond a limit", cause, cure, spec.where("limit", index))
        row_filter.leave_out(beyond, str(limit))


def _list_stated_limits(spec: Spec) -> list[PairLimit]:
    return [PairLimit(each.ratio[0], "÷", each.ratio[1], *each.range) for each in spec.limit]


def _convert_ratio(limit: PairLimit, spec: Spec, rule: Rule) -> PairLimit:
    """Convert a ratio to the rule's units. It changes only if its two measures convert differently."""
    units = {m.column: (spec.column(m.column).unit or m.unit, m.unit) for m in rule.measures}
    factor = convert(1.0, *units[limit.first]) / convert(1.0, *units[limit.second])
    if np.isclose(factor, 1):
        return limit
    return replace(limit, low=significant(limit.low * factor, 3), high=significant(limit.high * factor, 3))


def _move_example_inside(rule: Rule, spec: Spec, index: int) -> Rule:
    """Make the typical animal one that gets an estimate, since the worked example starts from it."""
    typical = {m.column: np.array([m.typical]) for m in rule.measures}
    if not any(limit.excludes(typical)[0] for limit in rule.pair_limits):
        return rule
    count = int(1e5 ** (1 / len(rule.measures)))
    marks = (round_to_step(np.linspace(m.low, m.high, count)[1:-1], m.step) for m in rule.measures)
    grid = {column: x.ravel() for column, x in zip(rule.ranges, np.meshgrid(*marks), strict=True)}
    inside = np.flatnonzero(~np.any([limit.excludes(grid) for limit in rule.pair_limits], axis=0))
    if not inside.size:
        cause = "next to nothing within the measures' ranges meets this limit."
        cure = "Widen it, or check the order of its two measures."
        raise InputError.of("narrow limit", cause, cure, spec.where("limit", index, "range"))
    middle = inside[len(inside) // 2]
    measures = tuple(replace(m, typical=float(grid[m.column][middle])) for m in rule.measures)
    return replace(rule, measures=measures)


def find_pair_limits(rule: Rule, dataset: Dataset) -> tuple[PairLimit, ...]:
    """Limit each later measure against the first. The limits take in every row that is given."""
    first, *others = rule.measures
    best = {}
    for other in others:
        grid, needed = np.meshgrid(*(np.linspace(m.low, m.high, 41) for m in (first, other))), LEAST_EXCLUDED
        for limit in _list_candidates(first, other, dataset):
            if (excluded := limit.excludes({first.column: grid[0], other.column: grid[1]}).mean()) >= needed:
                best[other.column], needed = limit, RATIO_MUST_GAIN * excluded
    return tuple(best.values())


def _list_candidates(first: Measure, second: Measure, dataset: Dataset) -> Iterator[PairLimit]:
    large, small = sorted((first, second), key=lambda measure: -measure.typical)
    if large.unit == small.unit:
        difference = _set_ends(PairLimit(large.column, "−", small.column, 0, 0, large.unit), dataset)
        if difference.low >= 0:
            yield difference
    if min(large.low, small.low) > 0:
        yield _set_ends(PairLimit(large.column, "÷", small.column, 0, 0), dataset)


def _set_ends(limit: PairLimit, dataset: Dataset) -> PairLimit:
    """Set the limit's ends to round numbers beyond the data. The fewer the animals, the further beyond."""
    values = limit.combine(dataset.animals.measures)
    scaled = np.log(values) if limit.sign == "÷" else values
    animals = dataset.count_animals()
    reach = REACH * (1 + 6 / animals) * scaled.std()
    margin = MARGIN * max(1, (200 / animals) ** 0.5) * np.ptp(scaled)
    least, most = scaled.min(), scaled.max()
    ends = np.clip(scaled.mean() + np.array([-reach, reach]), [least - margin, most], [least, most + margin])
    low, high = np.exp(ends) if limit.sign == "÷" else ends
    step = 10.0 ** magnitude(min((high - low) / 10, low if limit.sign == "÷" else high - low))
    low, high = floor(low / step) * step, ceil(high / step) * step
    return replace(limit, low=significant(low, 9), high=significant(high, 9))
